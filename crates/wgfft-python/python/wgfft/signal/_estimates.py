"""Estimates of power spectra and cross spectra."""

from collections.abc import Callable
from functools import partial
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .._array import Array, DeviceArray, HostArray, as_array
from .._dtypes import Dtype, as_real
from ._arrays import checked_axis, empty_like, moved_from_last, moved_last, placed_like, resized
from ._frames import call_detrend, detrended_segments, end_to_end, powers
from ._framing import (
    ESTIMATE_SCALINGS,
    DetrendLike,
    checked_detrend,
    checked_framing,
    chosen,
    frequencies,
    signal_dtype,
)
from ._windows import WindowLike


def periodogram(
    x: ArrayLike,
    fs: float = 1.0,
    window: WindowLike | None = "boxcar",
    nfft: int | None = None,
    detrend: DetrendLike = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: SupportsIndex = -1,
) -> tuple[HostArray, Any]:
    """Returns the frequencies and the power spectrum of a whole signal, as SciPy's `periodogram` does.

    The signal is cropped or padded with zeros to `nfft` points. The other arguments are as for `welch`.
    """
    x = as_array(x)
    samples = None
    if x.size:
        axis = checked_axis(axis, x.ndim)
        samples = x.shape[axis] if nfft is None else min(int(nfft), x.shape[axis])
        if samples < 1:
            raise ValueError(f"nfft is {nfft}, but must be at least 1")
        x = resized(x, axis, samples)
    window = "boxcar" if window is None else window
    return welch(x, fs, window, samples, 0, nfft, detrend, return_onesided, scaling, axis)


def welch(
    x: ArrayLike,
    fs: float = 1.0,
    window: WindowLike = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: DetrendLike = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: SupportsIndex = -1,
    average: str = "mean",
) -> tuple[HostArray, Any]:
    """Returns the frequencies and the average power spectrum of segments, as SciPy's `welch` does.

    Parameters
    ----------
    x
        A device array, or anything that NumPy can convert to an array.
    fs
        The sample rate.
    window
        A name, a tuple of a name and its parameters, or an array of weights.
    nperseg, noverlap, nfft
        The length of a segment, its overlap with the next, and the length that it is padded to. The
        defaults are 256 or the window's length, half a segment, and no padding.
    detrend
        "constant" subtracts each segment's mean, "linear" its least-squares line, and False nothing.
        A function is called on the host for each segment, whose samples are its last axis.
    return_onesided
        Whether a real signal's negative frequencies are added to the positive ones.
    scaling
        "density" gives the power per hertz, and "spectrum" the power of a sinusoid.
    axis
        The axis of time, which the frequencies replace.
    average
        "mean" is computed without storing the segments' spectra. "median" stores them, and selects
        the median on the host.
    """
    return csd(
        x, x, fs, window, nperseg, noverlap, nfft, detrend, return_onesided, scaling, axis, average
    )


def csd(
    x: ArrayLike,
    y: ArrayLike,
    fs: float = 1.0,
    window: WindowLike = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: DetrendLike = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: SupportsIndex = -1,
    average: str = "mean",
) -> tuple[HostArray, Any]:
    """Returns the frequencies and the average of `conj(X) * Y` over segments, as SciPy's `csd` does.

    The shorter signal is padded with zeros, and the other axes broadcast. The result is real if `y` is
    the same object as `x`. The other arguments are as for `welch`.
    """
    signals = [as_array(x)] if y is x else [as_array(x), as_array(y)]
    dtype = signal_dtype(*(signal.dtype for signal in signals))
    if any(signal.size == 0 for signal in signals):
        return _empty_estimate(signals, axis, as_real(dtype))
    signals = [moved_last(signal, checked_axis(axis, signal.ndim)) for signal in signals]
    signal, form = (signals[0], "power") if y is x else (_stacked(signals, dtype), "cross")
    is_mean = chosen("average", average, {"mean": True, "median": False})
    framing = checked_framing(
        window,
        nperseg,
        noverlap,
        nfft,
        fs=fs,
        is_density=chosen("scaling", scaling, ESTIMATE_SCALINGS),
        is_onesided=bool(return_onesided) and dtype.kind != "c",
        samples=signal.shape[-1],
    )._replace(detrend=checked_detrend(detrend))
    if callable(detrend):
        each = partial(_detrend_each_segment, detrend, form)
        signal, framing = detrended_segments(signal, dtype, framing, each), end_to_end(framing)
    frames = powers(signal, dtype, framing, form, averages=is_mean)
    estimate = frames[..., 0, :] if frames.shape[-2] == 1 else _median(frames)
    return frequencies(framing, fs), moved_from_last(estimate, checked_axis(axis, estimate.ndim))


def _outer_shape(signals: list[Array]) -> tuple[int, ...]:
    """Returns the shape that the axes before the last broadcast to."""
    shapes = [signal.shape[:-1] for signal in signals]
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        raise ValueError(
            f"without the axis of time, x and y have the shapes {shapes[0]} and {shapes[1]}, which "
            "do not broadcast"
        ) from None


def _model(signals: list[Array]) -> Array:
    """Returns a signal that is where the result belongs: on a device if any of them is."""
    return next((signal for signal in signals if isinstance(signal, DeviceArray)), signals[0])


def _stacked(signals: list[Array], dtype: Dtype) -> Array:
    """Copies two signals into one array, whose last axis but one tells them apart."""
    shape = (*_outer_shape(signals), 2, max(signal.shape[-1] for signal in signals))
    pair = empty_like(_model(signals), shape, dtype)
    for index, signal in enumerate(signals):
        pair[..., index, : signal.shape[-1]] = signal
        pair[..., index, signal.shape[-1] :] = 0
    return pair


def _empty_estimate(
    signals: list[Array], axis: SupportsIndex, dtype: Dtype
) -> tuple[HostArray, Array]:
    shape = signals[0].shape
    if len(signals) == 2:
        signals = [moved_last(signal, checked_axis(axis, signal.ndim)) for signal in signals]
        outer = _outer_shape(signals)
        position, length = checked_axis(axis, len(outer) + 1), min(s.shape[-1] for s in signals)
        shape = (*outer[:position], length, *outer[position:])
    return np.empty(shape), empty_like(_model(signals), shape, dtype)


def _detrend_each_segment(
    detrend: Callable[[HostArray], Any], form: str, segments: HostArray
) -> HostArray:
    """Calls the function once for each frame of each of the one or two signals."""
    if form == "cross":
        signals = np.moveaxis(segments, -3, 0)
        return np.stack([_detrend_each_segment(detrend, "power", one) for one in signals], -3)
    return np.stack(
        [call_detrend(detrend, segment) for segment in np.moveaxis(segments, -2, 0)], -2
    )


def _median(frames: Array) -> Array:
    """Returns the median over the frames, divided by the ratio of the median to the mean for noise."""
    values = np.asarray(frames)
    median = np.median(values.real, axis=-2)
    if values.dtype.kind == "c":
        median = median + 1j * np.median(values.imag, axis=-2)
    # The power of noise has an exponential distribution. The expected median of an odd number of such
    # values is the alternating harmonic series up to that number, and an even number is rounded down.
    count = values.shape[-2]
    terms = np.arange(1, count + count % 2)
    bias = np.sum(np.where(terms % 2, 1, -1) / terms)
    return placed_like(frames, median / bias, frames.dtype)
