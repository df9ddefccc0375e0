"""Rearranges NumPy arrays and device arrays alike."""

import math
import operator
from itertools import pairwise
from typing import SupportsIndex

import numpy as np
from numpy.exceptions import AxisError

from .._array import Array, DeviceArray, HostArray, empty, upload
from .._dtypes import Dtype
from .._layout import Ints, Layout, packed_strides, with_length


def checked_axis(axis: SupportsIndex, rank: int) -> int:
    """Returns the axis as a number that is not negative."""
    index = operator.index(axis)
    if not -rank <= index < rank:
        raise AxisError(index, rank)
    return index % rank


def moved_last(x: Array, *axes: int) -> Array:
    """Returns a view in which these axes are the last ones, in this order."""
    order = _order_with_last(axes, x.ndim)
    return x if order == sorted(order) else x.transpose(order)


def moved_from_last(x: Array, *axes: int) -> Array:
    """Undoes `moved_last`: returns a view in which the last axes are at these positions."""
    order = _order_with_last(axes, x.ndim)
    return x if order == sorted(order) else x.transpose([order.index(i) for i in range(x.ndim)])


def merged(x: Array, kept: int) -> Array:
    """Merges all but the last `kept` axes into one. This copies only if their strides need that."""
    outer = x.ndim - kept
    shape = (math.prod(x.shape[:outer]), *x.shape[outer:])
    if isinstance(x, DeviceArray):
        _, strides, offset = x._layout
        axes = [(n, stride) for n, stride in zip(x.shape[:outer], strides) if n > 1]
        if all(stride == n * inner for (_, stride), (n, inner) in pairwise(axes)):
            stride = axes[-1][1] if axes else math.prod(shape)
            return x._view(Layout(shape, (stride, *strides[outer:]), offset))
    return x.reshape(shape)


def split(x: Array, outer: Ints, kept: int) -> Array:
    """Undoes `merged` for a new row-major array: gives the axes before the last `kept` this shape."""
    shape = (*outer, *x.shape[-kept:])
    if isinstance(x, DeviceArray):
        return x._view(Layout(shape, packed_strides(shape), 0))
    return x.reshape(shape)


def resized(x: Array, axis: int, length: int) -> Array:
    """Crops an axis at its end, as a view, or pads it with zeros in a copy."""
    if x.shape[axis] == length:
        return x
    common = (*[slice(None)] * axis, slice(min(length, x.shape[axis])))
    if length < x.shape[axis]:
        return x[common]
    result = empty_like(x, with_length(x.shape, axis, length), x.dtype)
    result[common] = x
    result[(*common[:-1], slice(x.shape[axis], None))] = 0
    return result


def empty_like(model: Array, shape: Ints, dtype: Dtype) -> Array:
    """Allocates an array where `model` is: on the host, or on its device."""
    if isinstance(model, DeviceArray):
        return empty(model._device, shape, dtype)
    return np.empty(shape, dtype)


def placed_like(model: Array, x: HostArray, dtype: Dtype) -> Array:
    """Returns a NumPy array in this type where `model` is: on the host, or on its device."""
    if isinstance(model, DeviceArray):
        return upload(model._device, x, dtype)
    return x.astype(dtype, copy=False)


def _order_with_last(axes: Ints, rank: int) -> list[int]:
    return [*(axis for axis in range(rank) if axis not in axes), *axes]
