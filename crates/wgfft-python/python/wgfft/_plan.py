"""Explicit plans, which can be printed, tuned, and given WGSL callbacks."""

import math
import re
import sys
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._array import Array, DeviceArray, HostArray, as_array
from ._bindings import bound_arrays
from ._device import check_precision, current_device
from ._dtypes import Dtype, promoted
from ._execution import PlanSource, execute, region
from ._layout import Ints, packed_strides
from ._plan_cache import Placement, retry_if_full
from ._transform import IntsLike, Transform, fourier, many_axes, trig

_FUNCTION = re.compile(r"(?:(?P<fourier>i?[rh]?fft)|(?P<trig>i?d[cs]t))(?P<form>[2n]?)")
_DEFAULT_AXES = {"": (-1,), "2": (-2, -1), "n": None}
_MAX_MEASURING_SECONDS = 3600


class Callbacks(NamedTuple):
    """WGSL functions that a plan calls on each element as it loads or stores it.

    `load` and `store` name functions in `source`, each with the signature
    `fn(value: T, index: array<u32, RANK>) -> T`. `T` is `Real` or `vec2<Real>`, where `Real` is
    declared for you as f32 or f64. Write the number of axes in place of `RANK`. Declare any buffers
    in `@group(1)`, and pass them as `bindings` when you call the plan. `constants` has numbers that
    are declared for the source under their names.
    """

    source: str
    load: str | None = None
    store: str | None = None
    constants: dict[str, float] | None = None


class _Input(NamedTuple):
    shape: Ints
    dtype: Dtype


class Plan:
    """A transform for arrays of one shape and type, compiled in advance. Print it to see its passes.

    `function` is the name of one of wgfft's transforms, such as "rfft" or "dctn". `s`, `axes`, `norm`,
    `type` and `orthogonalize` are as for its N-D form, but the default axes are those of the
    function. With `measure`, the planner times candidate kernels on the GPU for about that many seconds.

    A plan is not in the plan cache, and can be called from many threads.
    """

    def __init__(
        self,
        function: str,
        shape: IntsLike,
        dtype: DTypeLike,
        *,
        s: IntsLike | None = None,
        axes: IntsLike | None = None,
        norm: str | None = None,
        type: int = 2,
        orthogonalize: bool | None = None,
        callbacks: Callbacks | None = None,
        measure: float = 0.0,
    ) -> None:
        name = _FUNCTION.fullmatch(function) if isinstance(function, str) else None
        if name is None:
            raise ValueError(
                f"function is {function!r}, but must be a name such as 'rfft' or 'dctn'"
            )
        # With one argument, NumPy's function only checks the shape and makes it a tuple.
        any_shape: Any = shape
        self._input = _Input(np.broadcast_shapes(any_shape), np.dtype(dtype))
        extent = many_axes(self._input, s, _DEFAULT_AXES[name["form"]] if axes is None else axes)
        if name["fourier"]:
            transform = fourier(name["fourier"], self._input, extent, norm)
        else:
            transform = trig(name["trig"], self._input, extent, type, norm, orthogonalize)
        if not 0 <= measure <= _MAX_MEASURING_SECONDS:
            raise ValueError(
                f"measure is {measure}, but must be 0 to {_MAX_MEASURING_SECONDS} seconds"
            )
        if any(transform.input_shape[axis] == 0 for axis in transform.axes):
            raise ValueError(f"the shape {shape} has no elements along a transformed axis")
        if math.prod(transform.shape) > sys.maxsize:
            raise ValueError(f"the shape {transform.shape} is larger than any array")
        budget = timedelta(seconds=measure)
        device = current_device()
        check_precision(device, transform.input_dtype)
        placement = Placement(
            packed_strides(transform.input_shape), packed_strides(transform.output_shape)
        )
        self._transform, self._device = transform, device
        self._plan = retry_if_full(
            device, lambda: _native.Plan(device, transform, placement, callbacks, budget)
        )

    @property
    def output_shape(self) -> Ints:
        """The shape of the result."""
        return self._transform.output_shape[: len(self._input.shape)]

    @property
    def scratch_bytes(self) -> int:
        """The device memory that the plan needs for intermediate results."""
        return self._plan.scratch_bytes

    @overload
    def __call__(
        self,
        x: DeviceArray,
        *,
        out: DeviceArray | None = None,
        bindings: Mapping[str, ArrayLike] | None = None,
    ) -> DeviceArray: ...
    @overload
    def __call__(
        self,
        x: ArrayLike,
        *,
        out: HostArray | None = None,
        bindings: Mapping[str, ArrayLike] | None = None,
    ) -> HostArray: ...
    def __call__(
        self,
        x: ArrayLike,
        *,
        out: Array | None = None,
        bindings: Mapping[str, ArrayLike] | None = None,
    ) -> Array:
        """Transforms `x`, which has the plan's shape and precision.

        `bindings` has an array for each buffer that the callbacks declare. A NumPy array is converted
        to the declared type of number, and uploaded. A structured array is uploaded as it is. A device
        array is bound directly, so the callbacks can also write to it.
        """
        x = as_array(x)
        if (x.shape, promoted(x.dtype)) != (self._input.shape, promoted(self._input.dtype)):
            raise ValueError(
                f"x is {x.shape} of {x.dtype}, but this plan takes {self._input.shape} of "
                f"{self._input.dtype}"
            )
        # The list keeps the uploaded arrays allocated until the transform has been submitted.
        arrays = bound_arrays(self._device, dict(self._plan.bindings), bindings or {})
        plan = self._plan
        for name, array in arrays:
            plan = plan.with_binding(name, region(array))
        only_this_plan = PlanSource(lambda *_: plan, self._device, takes_any_placement=False)
        return execute(self._transform, x, out, only_this_plan)

    def __str__(self) -> str:
        return str(self._plan)

    def __repr__(self) -> str:
        return f"<wgfft.Plan: {str(self).splitlines()[0]}>"


def check_plan(plan: object, transform: Transform) -> Plan:
    """Returns the `plan` argument of a function, if it is a plan for the call's transform."""
    if not isinstance(plan, Plan):
        raise NotImplementedError(f"a precomputed plan must be a wgfft.Plan, not {plan!r}")
    if plan._transform != transform:
        raise ValueError(f"{plan!r} was made for other arguments, or for another shape or type")
    return plan
