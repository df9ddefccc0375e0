"""Resampling of periodic signals, by padding or cropping their spectra."""

import operator
from collections.abc import Callable
from numbers import Real
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .._array import Array, HostArray, as_array, as_host_array
from .._dtypes import as_complex, as_real, promoted
from .._execution import execute
from .._fourier import fft, rfft
from .._layout import Ints, with_length
from .._transform import Transform
from ._arrays import checked_axis
from ._framing import chosen
from ._windows import WindowLike, is_named, named_weights


def resample(
    x: ArrayLike,
    num: SupportsIndex,
    t: ArrayLike | None = None,
    axis: SupportsIndex = 0,
    window: WindowLike | Callable[[HostArray], Any] | None = None,
    domain: str = "time",
) -> Any:
    """Resamples a periodic signal to `num` samples along `axis`, as `scipy.signal.resample` does.

    Parameters
    ----------
    x
        A device array, or anything that NumPy can convert to an array.
    t
        The evenly spaced times of the samples. If they are given, the result is a pair of the new
        samples and their times.
    window
        Gains for the spectrum of `x`: a window as for `welch`, which is centred on frequency 0, a
        number as the β of a Kaiser window, an array in the order of `fftfreq`, or a function of
        those frequencies. With a window, the two transforms are separate plans.
    domain
        "time" if `x` is the signal, or "freq" if it is the signal's `fft`.
    """
    x, length = as_array(x), operator.index(num)
    is_signal = chosen("domain", domain, {"time": True, "freq": False})
    axis = checked_axis(axis, x.ndim)
    if min(x.shape[axis], length) < 1:
        raise ValueError(f"x has {x.shape[axis]} samples and num is {num}: each must be at least 1")
    times = None if t is None else _new_times(t, x.shape[axis], length)
    shape = with_length(x.shape, axis, length)
    if is_signal and window is None:
        dtype = promoted(x.dtype)
        result = execute(
            Transform("resample", x.shape, (axis,), x.shape, shape, dtype, dtype), x, None
        )
    else:
        result = _through_spectrum(x, shape, axis, window, is_signal)
    return result if times is None else (result, times)


def _through_spectrum(x: Array, shape: Ints, axis: int, window: Any, is_signal: bool) -> Array:
    samples, dtype = x.shape[axis], as_complex(promoted(x.dtype))
    is_real = is_signal and x.dtype.kind != "c"
    gains = None if window is None else _gains(window, samples, is_real)
    spectrum: Array = (rfft if is_real else fft)(x, axis=axis) if is_signal else x
    if gains is not None:
        gains = gains.astype(dtype if gains.dtype.kind == "c" else as_real(dtype))
        spectrum = spectrum * gains.reshape(with_length((1,) * x.ndim, axis, gains.size))
    inverse = Transform(
        "c2r" if is_real else "c2c",
        shape,
        (axis,),
        spectrum.shape,
        shape,
        dtype,
        as_real(dtype) if is_real else dtype,
        is_inverse=not is_real,
        scale=1 / samples,
        resized_from=x.shape,
    )
    return execute(inverse, spectrum, None)


def _gains(window: Any, samples: int, is_real: bool) -> HostArray:
    """Returns the gain of each bin. A real signal's bin gets the mean of its two frequencies' gains."""
    if callable(window):
        gains = as_host_array(window(np.fft.fftfreq(samples)))
    elif is_named(window) or isinstance(window, Real):
        gains = np.fft.fftshift(named_weights(window, samples))
    else:
        gains = as_host_array(window)
    if gains.shape != (samples,):
        raise ValueError(f"window has the shape {gains.shape}, but the spectrum has {samples} bins")
    if not is_real:
        return gains
    bins = np.arange(samples // 2 + 1)
    return np.asarray(gains[bins] / 2 + gains[-bins] / 2)


def _new_times(t: ArrayLike, samples: int, length: int) -> HostArray:
    times = np.asarray(t)
    if times.ndim != 1 or times.size < 2:
        raise ValueError(f"t has the shape {times.shape}, but must list at least two times")
    return np.asarray(times[0] + (times[1] - times[0]) * (samples / length) * np.arange(length))
