"""Computes shapes, strides and offsets. Strides and offsets count elements, not bytes."""

import operator
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

Ints: TypeAlias = tuple[int, ...]


class Layout(NamedTuple):
    """Where the elements of an array are in its buffer."""

    shape: Ints
    strides: Ints
    offset: int


@lru_cache(maxsize=256)
def packed_strides(shape: Ints, order: Ints | None = None) -> Ints:
    """Returns strides without gaps. `order` lists the axes, outermost first."""
    strides, stride = [0] * len(shape), 1
    for axis in reversed(order or range(len(shape))):
        strides[axis] = stride
        stride *= shape[axis]
    return tuple(strides)


@lru_cache(maxsize=256)
def span(layout: Layout) -> int:
    """Returns the position after the last element, for an array without negative strides."""
    reaches = ((length - 1) * stride for length, stride in zip(layout.shape, layout.strides))
    return layout.offset + sum(reaches) + 1


def with_length(shape: Ints, axis: int, length: int) -> Ints:
    """Returns the shape with another length along one axis, which must not be negative."""
    return (*shape[:axis], length, *shape[axis + 1 :])


def memory_order(shape: Ints, strides: Ints) -> Ints:
    """Returns the axes from the largest stride to the smallest.

    An axis of length 1 or with a stride of 0 has no place in memory, and keeps its position.
    """
    movable = [axis for axis in range(len(shape)) if shape[axis] > 1 and strides[axis] != 0]
    by_stride = iter(sorted(movable, key=lambda axis: -abs(strides[axis])))
    return tuple(next(by_stride) if axis in movable else axis for axis in range(len(shape)))


def is_packed(layout: Layout) -> bool:
    """Returns whether the elements are in row-major order, without gaps."""
    triples = zip(layout.shape, layout.strides, packed_strides(layout.shape))
    return all(length <= 1 or stride == packed for length, stride, packed in triples)


def broadcast_strides(layout: Layout, shape: Ints) -> Ints:
    """Returns the strides that repeat an array so that it has this shape."""
    if layout.shape == shape:
        return layout.strides
    extra = len(shape) - len(layout.shape)
    if extra < 0 and layout.shape[0] == 1:
        return broadcast_strides(indexed(layout, 0), shape)
    if extra < 0 or any(own not in (1, n) for own, n in zip(layout.shape, shape[extra:])):
        raise ValueError(f"could not broadcast an array of shape {layout.shape} to {shape}")
    own = (stride if length > 1 else 0 for length, stride in zip(layout.shape, layout.strides))
    return (0,) * extra + tuple(own)


def indexed(layout: Layout, key: Any) -> Layout:
    """Applies NumPy's basic indexing: integers, slices, None and an ellipsis."""
    shape: list[int] = []
    strides: list[int] = []
    offset, axis = layout.offset, 0
    for index in _one_index_per_axis(key if isinstance(key, tuple) else (key,), len(layout.shape)):
        if index is None:
            shape.append(1)
            strides.append(0)
            continue
        length, stride = layout.shape[axis], layout.strides[axis]
        if isinstance(index, slice):
            selected = range(length)[index]
            shape.append(len(selected))
            strides.append(stride * selected.step if len(selected) > 1 else stride)
            offset += stride * selected.start if selected else 0
        else:
            offset += stride * _position(index, length, axis)
        axis += 1
    return Layout(tuple(shape), tuple(strides), offset)


def _one_index_per_axis(key: Sequence[Any], rank: int) -> list[Any]:
    """Replaces the ellipsis, or the missing last indices, with whole slices."""
    ellipses = [i for i, index in enumerate(key) if index is Ellipsis]
    given = sum(index is not None for index in key) - len(ellipses)
    if len(ellipses) > 1:
        raise IndexError("an index can have only one ellipsis")
    if given > rank:
        raise IndexError(f"too many indices: the array has {rank} axes, but {given} were indexed")
    position = ellipses[0] if ellipses else len(key)
    return [*key[:position], *[slice(None)] * (rank - given), *key[position + 1 :]]


def _position(index: Any, length: int, axis: int) -> int:
    if (
        isinstance(index, bool)
        or not hasattr(index, "__index__")
        or getattr(index, "shape", ()) != ()
    ):
        raise IndexError(
            "a device array takes only integers, slices, None and ... as indices: for a mask or "
            "a list of indices, multiply by the mask, or copy the array back with numpy.asarray"
        )
    position = operator.index(index)
    if not -length <= position < length:
        raise IndexError(f"index {position} is out of bounds for axis {axis} with size {length}")
    return position % length
