"""The back end for `scipy.fft.set_backend`, which implements SciPy's uarray protocol."""

import importlib
import operator
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from . import _fourier, _trig
from ._array import DeviceArray
from ._native import UnsupportedError

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    name + form: getattr(module, name + form)
    for module, names in [
        (_fourier, ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]),
        (_trig, ["dct", "idct", "dst", "idst"]),
    ]
    for name in names
    for form in ("", "2", "n")
}

# Each cause warns once. Its first words identify it, because the rest has the call's sizes.
_CAUSE_WORDS = 3
_reported_causes: set[tuple[str, ...]] = set()


class FallbackWarning(RuntimeWarning):
    """The GPU could not run a call to `scipy.fft`, so SciPy computes it on the CPU."""


class Backend:
    """A back end for `scipy.fft.set_backend` that leaves small arrays to SciPy.

    A NumPy array with fewer than `min_size` elements stays on the CPU, where it is faster. The
    module `wgfft` is itself the back end that takes every size.
    """

    __ua_domain__ = "numpy.scipy.fft"

    def __init__(self, min_size: int = 1 << 16) -> None:
        self.min_size = operator.index(min_size)

    def __repr__(self) -> str:
        return f"wgfft.Backend(min_size={self.min_size})"

    def __ua_function__(self, method: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        function = _FUNCTIONS.get(method.__name__)
        x = args[0] if args else kwargs.get("x")
        if function is not None and isinstance(x, DeviceArray):
            return function(*args, **kwargs)
        if function is not None and self._takes(x):
            try:
                return function(*args, **kwargs)
            except (UnsupportedError, MemoryError) as error:
                _warn_once(str(error))
        _register_scipy()
        return NotImplemented

    def _takes(self, x: Any) -> bool:
        # SciPy may return the arrays of other libraries as their own type, and wgfft cannot.
        is_foreign = hasattr(x, "__dlpack__") and not isinstance(x, np.ndarray)
        return not is_foreign and (self.min_size <= 0 or np.size(x) >= self.min_size)


def _warn_once(message: str) -> None:
    cause = tuple(message.split()[:_CAUSE_WORDS])
    if cause not in _reported_causes:
        _reported_causes.add(cause)
        warnings.warn(f"SciPy computes this on the CPU: {message}", FallbackWarning, stacklevel=3)


@cache
def _register_scipy() -> None:
    """Lets SciPy take over even after `set_global_backend(wgfft)`, which removes its back end."""
    importlib.import_module("scipy.fft").register_backend("scipy")
