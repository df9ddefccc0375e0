"""The helpers of `scipy.fft`: frequencies, shifts and fast lengths."""

import itertools
import operator
import sys
from bisect import bisect_right
from collections.abc import Callable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._array import Array, DeviceArray, HostArray, empty
from ._calling import array_function
from ._transform import IntsLike


def fftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> HostArray:
    """Returns the frequency of each bin of `fft`, for `n` samples that are `d` apart.

    The result is a NumPy array, unless `xp` is another array library that has the `device`.
    """
    return _frequencies("fftfreq", n, d, xp, device)


def rfftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> HostArray:
    """Returns the frequency of each of the `n // 2 + 1` bins of `rfft`. See `fftfreq`."""
    return _frequencies("rfftfreq", n, d, xp, device)


@array_function
def fftshift(x: ArrayLike, axes: IntsLike | None = None) -> Array:
    """Moves frequency 0 to the middle of each of the `axes`, which are all by default."""
    return _shifted(x, axes, lambda length: length // 2)


@array_function
def ifftshift(x: ArrayLike, axes: IntsLike | None = None) -> Array:
    """Undoes `fftshift`. The two differ for odd lengths."""
    return _shifted(x, axes, lambda length: -(length // 2))


def next_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """Returns the smallest length of at least `target` that is fast on the GPU.

    These lengths differ from SciPy's. They suit both real and complex data, so `real` has no effect.
    """
    length = _checked_target(target)
    return _native.next_fast_len(length) if length else 0


def prev_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """Returns the largest length of at most `target` that is fast. See `next_fast_len`."""
    length = _checked_target(target)
    return bisect_right(range(length + 1), length, key=next_fast_len) - 1


def _checked_target(target: SupportsIndex) -> int:
    length = operator.index(target)
    if length < 0:
        raise ValueError(f"the target length is {length}, but must not be negative")
    if length > sys.maxsize:
        raise OverflowError(f"the target length {length} is larger than any array")
    if length > sys.maxsize // 8:
        raise ValueError(f"the target length {length} is too large for a transform")
    return length


def _frequencies(name: str, n: int, d: float, xp: Any, device: Any) -> HostArray:
    if xp not in (None, np):
        return getattr(xp.fft, name)(n, d=d, device=device)  # type: ignore[no-any-return]
    if device is not None:
        raise ValueError("device needs an xp: for a device array, pass the result to wgfft.asarray")
    return np.fft.fftfreq(n, d) if name == "fftfreq" else np.fft.rfftfreq(n, d)


def _shifted(x: ArrayLike, axes: Any, shift_of: Callable[[int], int]) -> Array:
    array = x if isinstance(x, DeviceArray) else np.asarray(x)
    shifts = [0] * array.ndim
    for axis in range(array.ndim) if axes is None else np.atleast_1d(axes):
        shifts[axis] += shift_of(array.shape[axis])
    if not isinstance(array, DeviceArray):
        return np.roll(array, shifts, tuple(range(array.ndim))) if shifts else array.copy()
    result = empty(array._device, array.shape, array.dtype)
    for moves in itertools.product(*map(_moves, array.shape, shifts)):
        result[tuple(target for _, target in moves)] = array[tuple(source for source, _ in moves)]
    return result


def _moves(length: int, shift: int) -> list[tuple[slice, slice]]:
    """Returns the source and the target of each part of an axis that is rotated by `shift`."""
    shift %= max(length, 1)
    if shift == 0:
        return [(slice(None), slice(None))]
    return [(slice(None, -shift), slice(shift, None)), (slice(-shift, None), slice(None, shift))]
