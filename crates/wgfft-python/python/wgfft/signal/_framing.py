"""Checks the arguments with which SciPy's functions divide a signal into frames."""

import math
import sys
import warnings
from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any, Literal, SupportsIndex, TypeAlias, TypeVar

import numpy as np

from .._array import HostArray
from .._dtypes import FLOAT32, Dtype, promoted
from .._layout import Ints
from .._transform import Framing
from ._arrays import checked_axis
from ._windows import WindowLike, given_weights, is_named, library_window

T = TypeVar("T")

DetrendLike: TypeAlias = str | Callable[[HostArray], Any] | Literal[False] | None

# These tell whether each value of `scaling` asks for a density.
ESTIMATE_SCALINGS = {"density": True, "spectrum": False}
STFT_SCALINGS = {"spectrum": False, "psd": True}

_DETRENDS = {"constant": "constant", "c": "constant", "linear": "linear", "l": "linear"}
_BOUNDARIES = {"zeros": "zeros", "even": "even", "odd": "odd", "constant": "constant", None: "none"}
_DEFAULT_SEGMENT = 256


def checked_framing(
    window: WindowLike,
    nperseg: int | None,
    noverlap: int | None,
    nfft: int | None,
    *,
    fs: float,
    is_density: bool,
    is_onesided: bool,
    samples: int | None = None,
    overlap_divisor: int = 2,
) -> Framing:
    """Returns frames without a boundary, padding or detrending, which fit in `samples` samples.

    By default, the overlap is the segment's length over `overlap_divisor`.
    """
    segment, weights = _segment_and_window(window, nperseg, samples)
    fft_length = segment if nfft is None else int(nfft)
    if fft_length < segment:
        raise ValueError(f"nfft is {fft_length}, but must be at least nperseg, which is {segment}")
    overlap = segment // overlap_divisor if noverlap is None else int(noverlap)
    if overlap >= segment:
        raise ValueError(f"noverlap is {overlap}, but must be below nperseg, which is {segment}")
    if not 0 < fs < math.inf:
        raise ValueError(f"fs is {fs}, but must be positive and finite")
    sample_rate = float(fs) if is_density else None
    return Framing(segment, segment - overlap, fft_length, weights, is_onesided, sample_rate)


def inverse_framing(
    bins: int,
    fs: float,
    window: WindowLike,
    nperseg: int | None,
    noverlap: int | None,
    nfft: int | None,
    input_onesided: bool,
    boundary: bool,
    scaling: str,
) -> Framing:
    """Returns the frames for the arguments of `istft`, whose defaults follow from the bins."""
    points = 2 * (bins - 1) if input_onesided else bins
    segment = points if nperseg is None else int(nperseg)
    if nfft is None:
        # An odd length has as many one-sided bins as the even length below it.
        nfft = segment if input_onesided and segment == points + 1 else points
    return checked_framing(
        window,
        segment,
        noverlap,
        nfft,
        fs=fs,
        is_density=chosen("scaling", scaling, STFT_SCALINGS),
        is_onesided=bool(input_onesided),
    )._replace(boundary="zeros" if boundary else "none")


def spectral_axes(
    time_axis: SupportsIndex, freq_axis: SupportsIndex, shape: Ints
) -> tuple[int, int]:
    """Checks the axes of the frames and of the bins, and returns them as non-negative numbers."""
    if len(shape) < 2:
        raise ValueError(f"the spectra have the shape {shape}, but need axes for bins and frames")
    axes = checked_axis(time_axis, len(shape)), checked_axis(freq_axis, len(shape))
    if axes[0] == axes[1]:
        raise ValueError(f"time_axis and freq_axis are both axis {axes[0]}, but must differ")
    return axes


def chosen(name: str, value: Any, options: Mapping[Any, T]) -> T:
    """Returns what `options` has for the value of the argument `name`."""
    if not isinstance(value, str | None) or value not in options:
        raise ValueError(f"{name} is {value!r}, but must be one of {list(options)}")
    return options[value]


def checked_detrend(detrend: DetrendLike) -> str:
    """Returns the detrending that the plan does. A function has to be applied beforehand."""
    return "none" if not detrend or callable(detrend) else chosen("detrend", detrend, _DETRENDS)


def checked_boundary(boundary: str | None) -> str:
    return chosen("boundary", boundary, _BOUNDARIES)


def signal_dtype(*dtypes: Dtype) -> Dtype:
    """Returns the type to compute with. As in SciPy, integers of up to 16 bits give float32."""
    return promoted(np.result_type(*dtypes, FLOAT32))


def is_onesided_for(dtype: Dtype, return_onesided: bool) -> bool:
    """Returns whether spectra are one-sided, and warns if a complex signal prevents that."""
    if return_onesided and dtype.kind == "c":
        _warn("a complex signal has a two-sided spectrum: pass return_onesided=False")
    return bool(return_onesided) and dtype.kind != "c"


def lead(framing: Framing) -> int:
    """Returns the number of points that the boundary adds at each end of the signal."""
    return 0 if framing.boundary == "none" else framing.segment // 2


def frame_count(framing: Framing, samples: int) -> int:
    """Returns the number of frames. Padding adds none that would start after the signal's end."""
    length = samples + 2 * lead(framing)
    padding = min(framing.hop, framing.segment) - 1 if framing.is_padded else 0
    return 1 + (length + padding - framing.segment) // framing.hop


def bin_count(framing: Framing) -> int:
    return framing.fft_length // 2 + 1 if framing.is_onesided else framing.fft_length


def frequencies(framing: Framing, fs: float) -> HostArray:
    function = np.fft.rfftfreq if framing.is_onesided else np.fft.fftfreq
    return function(framing.fft_length, 1 / float(fs))


def frame_times(framing: Framing, frames: int, fs: float) -> HostArray:
    """Returns the time of each frame's middle."""
    first = framing.segment / 2 if framing.boundary == "none" else 0.0
    return (first + framing.hop * np.arange(frames)) / float(fs)


def _segment_and_window(
    window: WindowLike, nperseg: int | None, samples: int | None
) -> tuple[int, str | bytes]:
    if nperseg is not None and int(nperseg) < 1:
        raise ValueError(f"nperseg is {nperseg}, but must be at least 1")
    if is_named(window):
        segment = _DEFAULT_SEGMENT if nperseg is None else int(nperseg)
        if samples is not None and segment > samples:
            _warn(f"nperseg is {segment}, but is reduced to the signal's length of {samples}")
            segment = samples
        return segment, library_window(window, segment)
    weights = given_weights(window)
    if nperseg is not None and int(nperseg) != weights.size:
        raise ValueError(f"window has {weights.size} weights, but a segment has {nperseg} samples")
    if samples is not None and weights.size > samples:
        raise ValueError(
            f"window has {weights.size} weights, but the signal only {samples} samples"
        )
    return weights.size, weights.tobytes()


def _warn(message: str) -> None:
    """Gives a warning that points to the first caller outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
