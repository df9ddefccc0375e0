"""Runs a transform on a NumPy array or on a device array, and delivers its result."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._array import Array, DeviceArray, HostArray, as_parts, empty
from ._device import current_device, memory_limit
from ._dtypes import Dtype, as_complex, promoted
from ._layout import Ints, is_packed, memory_order, packed_strides, span
from ._native import Buffer, Device
from ._plan_cache import Placement, cached_plan, retry_if_full
from ._transform import Transform

# A plan's range of a buffer has to start at a multiple of a complex element.
_REALS_PER_COMPLEX = 2

# The host reorders an array of this size within its cache, so its layout needs no plan of its own.
_MAX_REORDERED_BYTES = 256 << 10


class PlanSource(NamedTuple):
    """Where a call gets its plan: by default from the plan cache."""

    get: Callable[[Device, Transform, Placement], _native.Plan] = cached_plan
    device: Device | None = None
    """The device for NumPy arrays, if it is not the current one."""
    takes_any_placement: bool = True
    """If this is false, both sides have to be row-major, out of place and without an offset."""


CACHED = PlanSource()


def execute(transform: Transform, x: Array, out: Array | None, plans: PlanSource = CACHED) -> Array:
    """Returns the result in `out`, or in a new array of the same kind as `x`."""
    if out is not None:
        _check_output(transform, x, out)
    if not transform.axes:
        return x if out is None else _filled(out, x)
    used = transform.input_shape[: x.ndim]
    if x.shape != used:
        x = x[tuple(slice(length) for length in used)]
    result = _allocate(transform, x) if out is None else out
    if result.size == 0:
        return result
    if x.size == 0:
        return _filled(result, 0)
    if isinstance(x, DeviceArray) and isinstance(result, DeviceArray):
        retry_if_full(x._device, lambda: _submit(transform, x, result, plans))
    else:
        run_on_host(transform, np.asarray(x), np.asarray(result), plans, is_new=out is None)
    return result


def run_on_host(
    transform: Transform, x: HostArray, out: HostArray, plans: PlanSource, *, is_new: bool
) -> None:
    """Transforms between NumPy arrays of any types and strides. The input is already cropped."""
    is_in_place = not is_new and np.may_share_memory(x, out)
    if is_in_place and not _is_same_array(x, out):
        x, is_in_place = x.copy(), False
    if transform.splits_parts:
        x, out = (array[..., None].view(array.real.dtype) for array in (x, out))
    # A large array is transferred in the order of its memory, and the kernels transpose it.
    orders = [_transfer_order(array, plans) for array in (x, out)]
    strides = packed_strides(x.shape, orders[0]), packed_strides(out.shape, orders[1])
    placement = Placement(*strides, memory_limit=memory_limit())
    device = plans.device or current_device()
    plan = retry_if_full(device, lambda: plans.get(device, transform, placement))

    def run() -> None:
        plan.run(x.transpose(orders[0]), out.transpose(orders[1]), is_new)

    if is_in_place:
        # A second attempt could read what the first has written.
        run()
    else:
        retry_if_full(device, run)


def region(x: DeviceArray) -> tuple[Buffer, int, int]:
    """Returns the bytes of an array without negative strides, from an aligned start to its end."""
    size = x._dtype.itemsize
    return x._buffer, (x._layout.offset - misalignment(x)) * size, span(x._layout) * size


def misalignment(x: DeviceArray) -> int:
    """Returns the number of elements between the start of an array's region and its first element."""
    return 0 if x._dtype.kind == "c" else x._layout.offset % _REALS_PER_COMPLEX


def _submit(transform: Transform, x: DeviceArray, out: DeviceArray, plans: PlanSource) -> None:
    """Starts a transform on the device. Arrays that no plan can address go through a copy."""
    if x._dtype != _input_dtype(transform) or not _is_addressable(x, plans):
        x = x.astype(_input_dtype(transform))
    is_in_place = x._buffer is out._buffer
    is_same_array = (x._layout, x._dtype) == (out._layout, out._dtype)
    can_write = is_same_array and plans.takes_any_placement if is_in_place else True
    if not can_write or out._dtype != _output_dtype(transform) or not _is_addressable(out, plans):
        temporary = empty(x._device, out.shape, _output_dtype(transform))
        _submit(transform, x, temporary, plans)
        out[...] = temporary
        return
    if transform.splits_parts:
        x, out = as_parts(x), as_parts(out)
    strides = x._layout.strides, out._layout.strides
    placement = Placement(*strides, misalignment(x), misalignment(out), is_in_place)
    plan = plans.get(x._device, transform, placement)
    plan.submit(region(x), None if is_in_place else region(out))


def _is_addressable(x: DeviceArray, plans: PlanSource) -> bool:
    if plans.takes_any_placement:
        return min(x._layout.strides) >= 0
    return is_packed(x._layout) and misalignment(x) == 0


def _transfer_order(x: HostArray, plans: PlanSource) -> Ints:
    is_small = x.nbytes <= _MAX_REORDERED_BYTES
    is_row_major = is_small or x.flags.c_contiguous or not plans.takes_any_placement
    return tuple(range(x.ndim)) if is_row_major else memory_order(x.shape, x.strides)


def _is_same_array(a: HostArray, b: HostArray) -> bool:
    has_same_layout = (a.shape, a.strides, a.dtype) == (b.shape, b.strides, b.dtype)
    return has_same_layout and a.ctypes.data == b.ctypes.data


def _input_dtype(transform: Transform) -> Dtype:
    return as_complex(transform.input_dtype) if transform.splits_parts else transform.input_dtype


def _output_shape(transform: Transform) -> Ints:
    return transform.output_shape[:-1] if transform.splits_parts else transform.output_shape


def _output_dtype(transform: Transform) -> Dtype:
    return as_complex(transform.output_dtype) if transform.splits_parts else transform.output_dtype


def _allocate(transform: Transform, x: Array) -> Array:
    shape, dtype = _output_shape(transform), _output_dtype(transform)
    return empty(x._device, shape, dtype) if isinstance(x, DeviceArray) else np.empty(shape, dtype)


def _filled(out: Array, value: Any) -> Array:
    out[...] = value
    return out


def _check_output(transform: Transform, x: Array, out: Array) -> None:
    kind = DeviceArray if isinstance(x, DeviceArray) else np.ndarray
    if not isinstance(out, kind):
        raise TypeError(
            f"out is {type(out).__name__}, but for this input it must be {kind.__name__}"
        )
    shape, dtype = _output_shape(transform), _output_dtype(transform)
    if out.shape != shape:
        raise ValueError(f"out has the shape {out.shape}, but the result has the shape {shape}")
    if not np.can_cast(dtype, out.dtype, "same_kind") or out.dtype.kind not in "fc":
        raise TypeError(f"out has the type {out.dtype}, which cannot hold a result of {dtype}")
    # This raises for long double.
    promoted(out.dtype)
    if isinstance(out, np.ndarray) and not out.flags.writeable:
        raise ValueError("out is read-only")
