"""Convolution and correlation on the GPU, with the arguments of `scipy.signal`.

The padding, both transforms, the product and the cropping are one plan. If either input is a device
array, the result is one too.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._array import Array, DeviceArray, HostArray, as_array, packed, upload
from .._device import current_device
from .._dtypes import Dtype, promoted
from .._execution import PlanSource, execute, misalignment, region, run_on_host
from .._layout import Ints
from .._native import Device
from .._plan_cache import Placement, cached_plan
from .._transform import IntsLike, Transform, checked_axes

_MODES = ("full", "same", "valid")

# A signal of this size may fill the device. It can then run in parts, if its filter is on the host.
_MIN_LARGE_ELEMENTS = 1 << 22

# A sum of integers up to these sizes has a rounding error well below 0.5.
_MAX_EXACT_SUM_IN_F64 = 2.0**46
_MAX_EXACT_SUM_IN_EMULATED_F64 = 2.0**40


def fftconvolve(
    in1: ArrayLike, in2: ArrayLike, mode: str = "full", axes: IntsLike | None = None
) -> Any:
    """Convolves two arrays that have the same number of axes, as `scipy.signal.fftconvolve` does.

    Parameters
    ----------
    in1, in2
        Device arrays, or anything that NumPy can convert to an array.
    mode
        "full" keeps every result, "same" the middle ones in the shape of `in1`, and "valid" those
        that need no padding.
    axes
        The axes to convolve along, which are all by default. The other axes broadcast. Unlike in
        SciPy, the mode does not crop them, so one signal can go through a bank of filters.
    """
    a, b = _checked_inputs(in1, in2, mode)
    if a.size == 0 or b.size == 0:
        return _empty_result(a, b)
    chosen = tuple(range(a.ndim)) if axes is None else checked_axes(axes, a.ndim)
    if axes is not None and not chosen:
        raise ValueError("when provided, axes cannot be empty")
    return _convolve("convolve", a, b, mode, chosen, None)


def oaconvolve(
    in1: ArrayLike, in2: ArrayLike, mode: str = "full", axes: IntsLike | None = None
) -> Any:
    """Does what `fftconvolve` does. Both cut a long signal into blocks whenever that is faster."""
    return fftconvolve(in1, in2, mode, axes)


def correlate(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> Any:
    """Cross-correlates two arrays along all axes, as `scipy.signal.correlate` does.

    `mode` is as for `fftconvolve`. Every `method` computes with FFTs, so a NaN spreads further than
    with SciPy's "direct". Integers give exact integers, or a ValueError if they are too large for that.
    """
    a, b = _checked_inputs(in1, in2, mode)
    if method not in ("auto", "direct", "fft"):
        raise ValueError(f"method is {method!r}, but must be 'auto', 'direct' or 'fft'")
    if a.size == 0 or b.size == 0:
        raise ValueError(
            f"neither input may be empty, but their shapes are {a.shape} and {b.shape}"
        )
    axes, dtype = tuple(range(a.ndim)), np.result_type(a.dtype, b.dtype)
    if mode == "valid":
        _check_one_is_larger(a.shape, b.shape, axes)
    if b.dtype.kind == "c":
        return _convolve("correlate", a, b, mode, axes, dtype)
    return _convolve("convolve", a, _reversed(b), mode, axes, dtype)


def _checked_inputs(in1: ArrayLike, in2: ArrayLike, mode: str) -> tuple[Array, Array]:
    a, b = as_array(in1), as_array(in2)
    if a.ndim != b.ndim:
        raise ValueError(
            f"in1 and in2 should have the same dimensionality, but are {a.shape} and {b.shape}"
        )
    if mode not in _MODES:
        raise ValueError(f"mode is {mode!r}, but the acceptable mode flags are {_MODES}")
    return a, b


def _convolve(kind: str, a: Array, b: Array, mode: str, axes: Ints, dtype: Dtype | None) -> Any:
    """`dtype` is the type of the result, if that is not simply the type of the computation."""
    shape = _result_shape(a.shape, b.shape, mode, axes)
    if all(1 in (a.shape[axis], b.shape[axis]) for axis in axes):
        product = a * (_reversed(b).conj() if kind == "correlate" else b)
        return _middle(product, shape)
    if kind == "convolve" and mode != "same" and b.size > a.size:
        # The plan is fastest with the smaller array as its filter.
        a, b = b, a
    # Along an axis with one tap, the convolution only multiplies, as it does along a batch axis.
    axes = tuple(sorted(axis for axis in axes if b.shape[axis] > 1))
    computed = np.result_type(promoted(a.dtype), promoted(b.dtype))
    if dtype is not None and dtype.kind in "fc":
        computed = promoted(dtype)
    transform = Transform(
        kind, a.shape, axes, a.shape, shape, computed, computed, filter_shape=b.shape, mode=mode
    )
    device = next((x._device for x in (a, b) if isinstance(x, DeviceArray)), None)
    if device is not None:
        signal = a if isinstance(a, DeviceArray) else upload(device, a, computed)
        return execute(transform, signal, None, _plans_with_filter(b))
    a, b = np.asarray(a), np.asarray(b)
    result = np.empty(shape, computed if dtype is None else dtype)
    if result.dtype.kind in "iub":
        _check_is_exact(a, b)
    run_on_host(transform, a, result, _plans_with_filter(b), is_new=True)
    return result


def _plans_with_filter(taps: Array) -> PlanSource:
    def plan(device: Device, transform: Transform, placement: Placement) -> _native.Plan:
        convolution, dtype = cached_plan(device, transform, placement), transform.input_dtype
        is_large = math.prod(transform.shape) >= _MIN_LARGE_ELEMENTS
        if isinstance(taps, DeviceArray):
            on_device = packed(taps.astype(dtype, copy=misalignment(taps) != 0))
        elif device.can_compute and not (is_large or convolution.is_partitioned):
            on_device = upload(device, taps, dtype)
        else:
            return convolution.with_host_filter(np.asarray(taps, dtype))
        return convolution.with_filter(region(on_device))

    return PlanSource(plan)


def _result_shape(a: Ints, b: Ints, mode: str, axes: Ints) -> Ints:
    if any(n != m and 1 not in (n, m) for axis, (n, m) in enumerate(zip(a, b)) if axis not in axes):
        raise ValueError(f"incompatible shapes for in1 and in2: {a} and {b}")
    if mode == "valid":
        _check_one_is_larger(a, b, [axis for axis in axes if 1 not in (a[axis], b[axis])])
    return tuple(
        {"full": n + m - 1, "same": n, "valid": abs(n - m) + 1}[mode] if axis in axes else max(n, m)
        for axis, (n, m) in enumerate(zip(a, b))
    )


def _check_one_is_larger(a: Ints, b: Ints, axes: Sequence[int]) -> None:
    if any(a[axis] < b[axis] for axis in axes) and any(a[axis] > b[axis] for axis in axes):
        raise ValueError(
            "For 'valid' mode, one must be at least as large as the other in every dimension, but "
            f"the shapes are {a} and {b}"
        )


def _check_is_exact(a: HostArray, b: HostArray) -> None:
    """No result exceeds the product of the two norms, and the rounding error is relative to that."""
    axes = list(range(a.ndim))
    energies = (np.einsum(x, axes, x, axes, [], dtype=np.float64) for x in (a, b))
    bound = math.sqrt(math.prod(energies))
    limit = _MAX_EXACT_SUM_IN_F64 if current_device().has_f64 else _MAX_EXACT_SUM_IN_EMULATED_F64
    if bound > limit:
        raise ValueError(
            f"the results could reach {bound:.1e}, which an FFT cannot give as exact integers: "
            "convert the inputs to float64"
        )


def _empty_result(a: Array, b: Array) -> Array:
    for x in (a, b):
        if isinstance(x, DeviceArray):
            return upload(x._device, np.empty(0), x.dtype)
    return np.empty(0)


def _reversed(x: Array) -> Array:
    return x[(slice(None, None, -1),) * x.ndim] if x.ndim else x


def _middle(x: Any, shape: Ints) -> Any:
    if x.shape == shape:
        return x
    starts = [(full - kept) // 2 for full, kept in zip(x.shape, shape)]
    return x[tuple(slice(start, start + kept) for start, kept in zip(starts, shape))].copy()
