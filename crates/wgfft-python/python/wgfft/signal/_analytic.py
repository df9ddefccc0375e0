"""The analytic signal."""

import math
import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .._array import HostArray, as_array
from .._dtypes import as_complex, promoted
from .._execution import execute
from .._layout import Ints, with_length
from .._transform import Transform
from ._arrays import checked_axis, resized


def hilbert(x: ArrayLike, N: SupportsIndex | None = None, axis: SupportsIndex = -1) -> Any:
    """Returns the analytic signal of a real signal, as `scipy.signal.hilbert` does.

    Its real part is `x`, and its imaginary part is the Hilbert transform of `x`. The signal is first
    cropped or padded with zeros to `N` samples along `axis`.
    """
    x = as_array(x)
    if x.dtype.kind == "c":
        raise ValueError(f"x is {x.dtype}, but must be real: take its real part")
    axis, dtype = checked_axis(axis, x.ndim), promoted(x.dtype)
    length = x.shape[axis] if N is None else operator.index(N)
    if length < 1:
        raise ValueError(f"the signal would have {length} samples, but N must be at least 1")
    x = resized(x, axis, length)
    transform = Transform(
        "convolve",
        x.shape,
        (axis,),
        x.shape,
        x.shape,
        dtype,
        as_complex(dtype),
        filter_shape=with_length((1,) * x.ndim, axis, length),
        mode="circular",
        filter_spectrum=_analytic_gains,
    )
    return execute(transform, x, None)


def _analytic_gains(shape: Ints) -> HostArray:
    """Returns 2 for positive frequencies, 0 for negative ones, and 1 for those that are neither."""
    length = math.prod(shape)
    gains = np.zeros(length, np.float32)
    gains[: length // 2 + 1] += 1
    gains[1 : (length + 1) // 2] += 1
    return gains
