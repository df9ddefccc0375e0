"""The short-time Fourier transform, its inverse, and spectrograms."""

from collections.abc import Callable
from functools import partial
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .._array import Array, HostArray, as_array
from .._dtypes import as_real, promoted
from .._execution import execute
from .._transform import Framing
from ._arrays import (
    checked_axis,
    empty_like,
    merged,
    moved_from_last,
    moved_last,
    placed_like,
    resized,
    split,
)
from ._errors import python_remedies
from ._frames import (
    call_detrend,
    detrended_segments,
    end_to_end,
    inverse_transform,
    powers,
    spectra,
)
from ._framing import (
    ESTIMATE_SCALINGS,
    STFT_SCALINGS,
    DetrendLike,
    bin_count,
    checked_boundary,
    checked_detrend,
    checked_framing,
    chosen,
    frame_times,
    frequencies,
    inverse_framing,
    is_onesided_for,
    signal_dtype,
    spectral_axes,
)
from ._windows import WindowLike

# This is the form that the plan stores for each mode of a spectrogram.
_FORMS = {
    "psd": "power",
    "complex": "value",
    "magnitude": "magnitude",
    "angle": "value",
    "phase": "value",
}


def stft(
    x: ArrayLike,
    fs: float = 1.0,
    window: WindowLike = "hann",
    nperseg: int | None = 256,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: DetrendLike = False,
    return_onesided: bool = True,
    boundary: str | None = "zeros",
    padded: bool = True,
    axis: SupportsIndex = -1,
    scaling: str = "spectrum",
) -> tuple[HostArray, HostArray, Any]:
    """Returns the frequencies, the times and the spectra of a signal's frames, as SciPy's `stft` does.

    The frequencies replace `axis`, and the frames are a new last axis. The arguments that are not
    listed here are as for `welch`.

    Parameters
    ----------
    detrend
        As for `welch`, but a function is called once for all segments, with their samples at `axis`.
    boundary
        How the signal is extended by half a segment at each end: "zeros", "even", "odd", "constant",
        or None for not at all.
    padded
        Whether an incomplete last frame is filled with zeros. Otherwise it is left out.
    scaling
        "spectrum" gives the amplitudes of sinusoids, and "psd" the square root of a density.
    """
    x = as_array(x)
    is_density, extension = chosen("scaling", scaling, STFT_SCALINGS), checked_boundary(boundary)
    if x.size == 0:
        return _empty_spectra(x)
    framing = checked_framing(
        window,
        nperseg,
        noverlap,
        nfft,
        fs=fs,
        is_density=is_density,
        is_onesided=is_onesided_for(x.dtype, return_onesided),
        samples=x.shape[checked_axis(axis, x.ndim)],
    )._replace(boundary=extension, is_padded=bool(padded))
    return _short_time(x, fs, framing, detrend, axis, "complex")


def spectrogram(
    x: ArrayLike,
    fs: float = 1.0,
    window: WindowLike = ("tukey", 0.25),
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: DetrendLike = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: SupportsIndex = -1,
    mode: str = "psd",
) -> tuple[HostArray, HostArray, Any]:
    """Returns the frequencies, the times and the spectrum of each segment, as SciPy's function does.

    By default, segments overlap by an eighth. `mode` is "psd", "complex", "magnitude", "angle", or
    "phase" for angles that are unwrapped along the frequencies. The host takes the angles of the GPU's
    spectra. `detrend` and the result's axes are as for `stft`, and the other arguments as for `welch`.
    """
    x = as_array(x)
    chosen("mode", mode, _FORMS)
    if x.size == 0:
        return _empty_spectra(x)
    framing = checked_framing(
        window,
        nperseg,
        noverlap,
        nfft,
        fs=fs,
        is_density=chosen("scaling", scaling, ESTIMATE_SCALINGS),
        is_onesided=is_onesided_for(x.dtype, return_onesided),
        samples=x.shape[checked_axis(axis, x.ndim)],
        overlap_divisor=8,
    )
    return _short_time(x, fs, framing, detrend, axis, mode)


def istft(
    Zxx: ArrayLike,
    fs: float = 1.0,
    window: WindowLike = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    input_onesided: bool = True,
    boundary: bool = True,
    time_axis: SupportsIndex = -1,
    freq_axis: SupportsIndex = -2,
    scaling: str = "spectrum",
) -> tuple[HostArray, Any]:
    """Returns the times and the signal whose `stft` is nearest to `Zxx`, as SciPy's `istft` does.

    Give the arguments that `stft` was given. By default `nperseg` and `nfft` follow from the number of
    bins. `boundary` says whether the signal was extended. The result includes any padding at its end.

    Raises
    ------
    ValueError
        If the window gives some sample almost no weight in every frame, so that it cannot be restored.
    """
    Zxx = as_array(Zxx)
    time_axis, freq_axis = spectral_axes(time_axis, freq_axis, Zxx.shape)
    Zxx = moved_last(Zxx, time_axis, freq_axis)
    frames, bins = Zxx.shape[-2:]
    if frames == 0 or bins == 0:
        raise ValueError(f"Zxx has {frames} frames of {bins} bins: give at least one of each")
    framing = inverse_framing(
        bins, fs, window, nperseg, noverlap, nfft, input_onesided, boundary, scaling
    )
    rows = resized(merged(Zxx, 2), 2, bin_count(framing))
    transform = inverse_transform(rows.shape[0], frames, promoted(Zxx.dtype), framing)
    with python_remedies():
        signal = split(execute(transform, rows, None), Zxx.shape[:-2], 1)
    times = np.arange(signal.shape[-1]) / float(fs)
    return times, moved_from_last(signal, time_axis - (freq_axis < time_axis))


def _short_time(
    x: Array, fs: float, framing: Framing, detrend: DetrendLike, axis: SupportsIndex, mode: str
) -> tuple[HostArray, HostArray, Array]:
    """Returns the results of a spectrogram in this mode, for any boundary and padding."""
    position, dtype = checked_axis(axis, x.ndim), signal_dtype(x.dtype)
    signal, planned = moved_last(x, position), framing._replace(detrend=checked_detrend(detrend))
    if callable(detrend):
        along_axis = partial(_detrend_along, detrend, axis)
        signal, planned = (
            detrended_segments(signal, dtype, framing, along_axis),
            end_to_end(framing),
        )
    if mode == "psd":
        result = powers(signal, dtype, planned, "power", averages=False)
    else:
        result = spectra(signal, dtype, planned, _FORMS[mode])
    if mode in ("angle", "phase"):
        angles = np.angle(np.asarray(result))
        result = placed_like(x, np.unwrap(angles) if mode == "phase" else angles, as_real(dtype))
    times = frame_times(framing, result.shape[-2], fs)
    return frequencies(framing, fs), times, moved_from_last(result, x.ndim, position)


def _detrend_along(
    detrend: Callable[[HostArray], Any], axis: SupportsIndex, segments: HostArray
) -> HostArray:
    position = checked_axis(axis, segments.ndim)
    return np.moveaxis(call_detrend(detrend, np.moveaxis(segments, -1, position)), position, -1)


def _empty_spectra(x: Array) -> tuple[HostArray, HostArray, Array]:
    result = empty_like(x, x.shape, as_real(signal_dtype(x.dtype)))
    return np.empty(x.shape), np.empty(x.shape), result
