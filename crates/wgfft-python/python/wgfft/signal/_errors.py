"""Rewords the library's errors, whose remedies name the Rust API."""

from collections.abc import Iterator
from contextlib import contextmanager

# Each key occurs in the description of a fault, and its value is the remedy in SciPy's terms.
_REMEDIES = {
    "has no inverse": "a larger noverlap, a boundary, or a window that does not taper to 0",
    "the contour's |": "a spiral nearer to the unit circle, fewer points, or double precision",
}


@contextmanager
def python_remedies() -> Iterator[None]:
    """Replaces the remedy of a ValueError for the faults that only the library can detect."""
    try:
        yield
    except ValueError as error:
        fault = str(error).rpartition(": use ")[0]
        for words, remedy in _REMEDIES.items():
            if words in fault:
                raise ValueError(f"{fault}: use {remedy}") from None
        raise
