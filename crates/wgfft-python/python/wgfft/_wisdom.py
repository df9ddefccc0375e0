"""Stores what measuring plans have found, as FFTW's wisdom does."""

from ._device import current_device
from ._plan_cache import plan_cache


def export_wisdom() -> str:
    """Returns what has been measured on the current device, or imported for it, as text to store."""
    return current_device().export_wisdom()


def import_wisdom(text: str) -> int:
    """Makes later calls and plans use the kernels in text from `export_wisdom`.

    Returns the number of problems that the text has results for on the current device. Results for
    another adapter or driver are skipped. Damaged or edited text raises ValueError.
    """
    count = current_device().import_wisdom(text)
    if count > 0:
        plan_cache.clear()
    return count
