#!/usr/bin/env python3
"""Record STFTs from PyTorch and librosa in tests/data/stft-conventions.json. Needs both libraries."""

import json
import warnings
from pathlib import Path
from typing import Any

import librosa
import numpy as np
import torch

OUTPUT = Path(__file__).parent.parent / "tests/data/stft-conventions.json"

# Each case has its library, its number of samples, whether it has an inverse, and its arguments.
CASES: list[tuple[str, int, bool, dict[str, Any]]] = [
    ("torch", 30, True, {"n_fft": 16}),
    ("torch", 30, True, {"n_fft": 16, "win_length": 11}),
    ("torch", 30, True, {"n_fft": 16, "win_length": 10, "window": "hann", "hop_length": 5}),
    ("torch", 24, True, {"n_fft": 15, "window": "hamming"}),
    ("torch", 30, True, {"n_fft": 15, "win_length": 12, "hop_length": 5}),
    ("torch", 32, True, {"n_fft": 16, "center": False}),
    ("torch", 35, False, {"n_fft": 16, "center": False, "window": "hann"}),
    ("torch", 40, False, {"n_fft": 8, "hop_length": 11}),
    ("torch", 30, True, {"n_fft": 12, "window": "hann", "normalized": True}),
    ("torch", 20, True, {"n_fft": 8, "pad_mode": "constant"}),
    ("torch", 20, True, {"n_fft": 8, "pad_mode": "replicate"}),
    ("torch", 20, False, {"n_fft": 8, "hop_length": 4, "onesided": False}),
    ("librosa", 30, True, {"n_fft": 16}),
    ("librosa", 20, True, {"n_fft": 16, "win_length": 11}),
    ("librosa", 24, True, {"n_fft": 15}),
    ("librosa", 30, True, {"n_fft": 15, "win_length": 12, "hop_length": 5}),
    ("librosa", 32, True, {"n_fft": 16, "center": False, "window": "hamming"}),
    ("librosa", 35, False, {"n_fft": 16, "center": False}),
    ("librosa", 40, False, {"n_fft": 8, "hop_length": 11}),
    ("librosa", 20, True, {"n_fft": 8, "pad_mode": "reflect"}),
    ("librosa", 5, True, {"n_fft": 32, "hop_length": 2, "pad_mode": "reflect"}),
    ("librosa", 5, True, {"n_fft": 16}),
    ("librosa", 20, True, {"n_fft": 8, "pad_mode": "edge"}),
]


def weighted(spectra: Any) -> Any:
    """Returns spectra that no signal has, so that an inverse depends on how it weights its frames."""
    bins, frames = np.indices(spectra.shape)
    return spectra * (1 + (bins + frames) % 3)


def with_torch(signal: Any, has_inverse: bool, arguments: dict[str, Any]) -> tuple[Any, Any]:
    """Returns the spectra as bins by frames, and the inverse of the weighted spectra or None."""
    arguments = dict(arguments)
    if "window" in arguments:
        make_window = getattr(torch, f"{arguments['window']}_window")
        length = arguments.get("win_length", arguments["n_fft"])
        arguments["window"] = make_window(length, dtype=torch.float64)
    spectra = torch.stft(torch.from_numpy(signal), return_complex=True, **arguments).numpy()
    if not has_inverse:
        return spectra, None
    arguments.pop("pad_mode", None)
    changed = torch.from_numpy(weighted(spectra))
    return spectra, torch.istft(changed, length=signal.size, **arguments).numpy()


def with_librosa(signal: Any, has_inverse: bool, arguments: dict[str, Any]) -> tuple[Any, Any]:
    """Returns what `with_torch` does."""
    spectra = librosa.stft(signal, **arguments)
    if not has_inverse:
        return spectra, None
    arguments = {name: value for name, value in arguments.items() if name != "pad_mode"}
    return spectra, librosa.istft(weighted(spectra), length=signal.size, **arguments)


def rounded(values: Any) -> list[float]:
    return [float(f"{value:.8g}") for value in np.ravel(values).round(12)]


def recorded(signal: Any, library: str, has_inverse: bool, arguments: dict[str, Any]) -> str:
    compute = {"torch": with_torch, "librosa": with_librosa}[library]
    spectra, inverse = compute(signal, has_inverse, arguments)
    case = {
        "library": library,
        "samples": signal.size,
        "arguments": arguments,
        "shape": spectra.T.shape,
        "spectra": rounded(np.ascontiguousarray(spectra.T).view(np.float64)),
        "inverse": None if inverse is None else rounded(inverse),
    }
    return json.dumps(case, separators=(",", ":"))


def main() -> None:
    # The libraries warn about a default window, and about a signal that is shorter than a frame.
    warnings.simplefilter("ignore", UserWarning)
    signal = np.random.default_rng(0).integers(-64, 65, max(case[1] for case in CASES)) / 64
    cases = ",\n".join(
        recorded(signal[:samples], name, has_inverse, arguments)
        for name, samples, has_inverse, arguments in CASES
    )
    versions = json.dumps({"torch": torch.__version__, "librosa": librosa.__version__})
    OUTPUT.write_text(
        f'{{"versions": {versions},\n"signal": {signal.tolist()},\n"cases": [\n{cases}\n]}}\n'
    )


if __name__ == "__main__":
    main()
