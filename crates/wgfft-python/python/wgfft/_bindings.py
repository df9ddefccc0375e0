"""Checks and uploads the arrays for the buffers that a plan's callbacks declare."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ._array import DeviceArray, HostArray, upload
from ._dtypes import FLOAT32, FLOAT64, Dtype, as_complex, as_real
from ._layout import is_packed
from ._native import Device

_DTYPES: dict[str, Dtype] = {
    "f32": FLOAT32,
    "f64": FLOAT64,
    "i32": np.dtype(np.int32),
    "u32": np.dtype(np.uint32),
}


def bound_arrays(
    device: Device, declared: Mapping[str, str | None], given: Mapping[str, ArrayLike]
) -> list[tuple[str, DeviceArray]]:
    """`declared` has the WGSL type of each buffer's numbers, or None if they have several types."""
    if set(given) != set(declared):
        raise ValueError(f"bindings has {list(given)}, but the callbacks declare {list(declared)}")
    return [(name, _on_device(device, name, declared[name], given[name])) for name in declared]


def _on_device(device: Device, name: str, scalar: str | None, value: ArrayLike) -> DeviceArray:
    if np.size(value) == 0:
        raise ValueError(f"the binding {name!r} is empty")
    if isinstance(value, DeviceArray):
        _check_device_array(name, scalar, value)
        return value
    array = np.asarray(value)
    if array.dtype.names is not None and not array.dtype.hasobject:
        return _upload_bits(device, array)
    if scalar is None:
        raise ValueError(f"the binding {name!r} mixes types of number: give a structured array")
    dtype = _DTYPES[scalar]
    if array.dtype.kind not in ("biufc" if dtype.kind == "f" else "biu"):
        raise ValueError(f"the binding {name!r} holds {scalar}, but was given {array.dtype}")
    if dtype.kind == "f":
        return upload(device, array, as_complex(dtype) if array.dtype.kind == "c" else dtype)
    integers = array.astype(dtype)
    if not np.array_equal(integers, array):
        raise ValueError(f"the binding {name!r} has integers that do not fit in {scalar}")
    return _upload_bits(device, integers)


def _check_device_array(name: str, scalar: str | None, array: DeviceArray) -> None:
    if scalar is None or _DTYPES[scalar] != as_real(array.dtype):
        raise ValueError(
            f"the binding {name!r} holds {scalar or 'several types'}, but was given a device array "
            f"of {array.dtype}: convert it with astype, or give a NumPy array"
        )
    if not is_packed(array._layout) or array._layout.offset != 0:
        raise ValueError(f"the binding {name!r} is a slice or is not row-major: give a copy of it")


def _upload_bits(device: Device, array: HostArray) -> DeviceArray:
    """Uploads the bytes as aligned float32, which is transferred without a conversion."""
    data = array.tobytes()
    return upload(device, np.frombuffer(data + bytes(-len(data) % 4), FLOAT32).copy(), FLOAT32)
