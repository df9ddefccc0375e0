"""What the public transform functions share: their types, and SciPy's common arguments."""

import operator
import os
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, Protocol, cast, overload

from numpy.typing import ArrayLike

from ._array import Array, DeviceArray, HostArray
from ._execution import execute
from ._plan import check_plan
from ._transform import Transform

P = ParamSpec("P")


class ArrayFunction(Protocol[P]):
    """A function that returns a device array for a device array, and otherwise a NumPy array."""

    __name__: str

    @overload
    def __call__(self, x: DeviceArray, *args: P.args, **kwargs: P.kwargs) -> DeviceArray: ...
    @overload
    def __call__(
        self, x: HostArray | Sequence[Any], *args: P.args, **kwargs: P.kwargs
    ) -> HostArray: ...
    @overload
    def __call__(self, x: ArrayLike, *args: P.args, **kwargs: P.kwargs) -> Any: ...


def array_function(function: Callable[Concatenate[Any, P], Array]) -> ArrayFunction[P]:
    """Tells type checkers that the result is the same kind of array as the first argument."""
    return cast(ArrayFunction[P], function)


def call(
    transform: Transform, x: Array, workers: int | None, plan: object, out: Array | None
) -> Array:
    """Runs a transform. `workers` has no effect, but is checked as SciPy checks it."""
    if workers is not None:
        if operator.index(workers) == 0:
            raise ValueError("workers must not be zero")
        if workers < -(os.cpu_count() or 1):
            raise ValueError(f"workers value out of range; got {workers}")
    if plan is None:
        return execute(transform, x, out)
    return check_plan(plan, transform)(x, out=cast(Any, out))
