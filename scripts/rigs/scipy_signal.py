"""Makes SciPy's installed tests call the functions of wgfft.signal in place of SciPy's own."""

import inspect
import re
import sys
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

import pytest
import scipy.signal
import wgfft

NAMES = (
    "csd",
    "czt",
    "hilbert",
    "istft",
    "periodogram",
    "resample",
    "spectrogram",
    "stft",
    "welch",
    "zoom_fft",
)

# This matches a use of one of the functions, or of a test's helper that is named after one.
_USE = re.compile(rf"\b(check_)?({'|'.join(NAMES)})[(,]")

Function = Callable[..., Any]


def is_relevant(item: pytest.Item) -> bool:
    """Returns whether a test's source uses one of the functions."""
    return isinstance(item, pytest.Function) and _uses_a_function(item.function)


def replace_functions(patch: pytest.MonkeyPatch, wrap: Callable[[Function], Function]) -> None:
    """Replaces the functions in `scipy.signal`, and in the test modules that have imported them."""
    for name in NAMES:
        _replace(patch, scipy.signal, name, wrap(getattr(wgfft.signal, name)))


def ignore_wording(patch: pytest.MonkeyPatch) -> None:
    """Lets tests check the type of an exception but not its message, since wgfft words its own."""
    raises = pytest.raises

    def raises_any_message(*args: Any, match: object = None, **kwargs: Any) -> Any:
        return raises(*args, **kwargs)

    _replace(patch, pytest, "raises", raises_any_message)


@cache
def _uses_a_function(test: Function) -> bool:
    return _USE.search(inspect.getsource(test).partition("def ")[2]) is not None


def _replace(patch: pytest.MonkeyPatch, home: ModuleType, name: str, replacement: Function) -> None:
    original = getattr(home, name)
    patch.setattr(home, name, replacement)
    for module_name, module in sys.modules.copy().items():
        if module_name.startswith("scipy.signal.tests."):
            for alias in [alias for alias, value in vars(module).items() if value is original]:
                patch.setattr(module, alias, replacement)
