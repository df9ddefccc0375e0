"""Chooses and opens the GPU, and holds the settings for emulated f64 and for its memory."""

import operator
import os
import threading
from typing import NamedTuple

from . import _native
from ._dtypes import Dtype, is_double
from ._native import Device, UnsupportedError

EMULATION_VARIABLE = "WGFFT_ALLOW_EMULATED_F64"


class Adapter(NamedTuple):
    """A GPU under one back end. A card that several back ends support is listed once for each."""

    name: str
    backend: str
    """"vulkan", "metal", "dx12" or "gl"."""
    kind: str
    """"discrete", "integrated", "virtual", "software" or "unknown"."""
    driver: str
    has_f64: bool


_device: Device | None = None
_chosen_index: int | None = None
_opening = threading.Lock()
_allows_emulation: bool | None = None
_memory_limit: int | None = None


def adapters() -> list[Adapter]:
    """Returns the available adapters. Discrete GPUs come first, and software drivers last."""
    return [Adapter(*fields) for fields in _native.adapters()]


def get_adapter() -> Adapter:
    """Returns the adapter that transforms run on. This opens it if no call has done so yet."""
    return Adapter(*current_device().adapter)


def set_adapter(adapter: Adapter | int | str | None) -> None:
    """Opens another adapter for all later calls, in every thread.

    Give an entry of `adapters()`, its index, or a part of its name. None chooses the best one.
    Existing device arrays and plans stay on the device that they were created on.
    """
    global _device, _chosen_index
    index = None if adapter is None else _index_of(adapter)
    with _opening:
        _device, _chosen_index = Device(index), index


def allow_emulated_f64(allow: bool = True) -> None:
    """Lets a GPU without f64 transform float64 and complex128, with a relative error up to 1e-13.

    This overrides the environment variable WGFFT_ALLOW_EMULATED_F64. A GPU that has f64 always
    uses that.
    """
    global _allows_emulation
    _allows_emulation = bool(allow)


def set_memory_limit(limit: int | None) -> None:
    """Limits the device memory that each later function call on NumPy arrays takes, in bytes.

    A transform that needs more goes through the GPU in parts. None removes the limit. It does not
    apply to device arrays, to streams, or to a `Plan`.
    """
    global _memory_limit
    if limit is not None and not 0 < operator.index(limit) < 1 << 64:
        raise ValueError(f"limit is {limit}, but must be a positive number of bytes, or None")
    _memory_limit = None if limit is None else operator.index(limit)


def memory_limit() -> int | None:
    return _memory_limit


def synchronize() -> None:
    """Waits until the work on device arrays has finished. Only timing needs this."""
    if _device is not None:
        _device.synchronize()


def current_device() -> Device:
    """Returns the device, and opens it at the first call and after a failure."""
    global _device
    with _opening:
        if _device is None or _device.has_failed:
            _device = Device(_chosen_index)
        return _device


def opened_device() -> Device | None:
    return _device


def check_precision(device: Device, dtype: Dtype) -> None:
    """Raises unless the device can compute with this type, natively or by an allowed emulation."""
    if device.has_f64 or not is_double(dtype):
        return
    by_environment = os.environ.get(EMULATION_VARIABLE, "").lower() in ("1", "true", "yes", "on")
    if not (by_environment if _allows_emulation is None else _allows_emulation):
        raise UnsupportedError(
            f"{device.adapter[0]} has no f64, which float64, complex128 and integer arrays need: "
            "convert them to float32 or complex64, or allow emulated f64 with "
            f"wgfft.allow_emulated_f64() or the environment variable {EMULATION_VARIABLE}=1"
        )


def _index_of(wanted: Adapter | int | str) -> int:
    available = adapters()
    for index, adapter in enumerate(available):
        if isinstance(wanted, str):
            is_match = wanted.lower() in adapter.name.lower()
        else:
            is_match = (
                wanted == adapter
                if isinstance(wanted, Adapter)
                else operator.index(wanted) == index
            )
        if is_match:
            return index
    listing = [f"{i}: {adapter.name} on {adapter.backend}" for i, adapter in enumerate(available)]
    raise ValueError(f"there is no adapter {wanted!r}: the adapters are {listing}")


def _reset_lock() -> None:
    """Replaces the lock in a forked child, where the thread that may hold it does not exist."""
    global _opening
    _opening = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_lock)
