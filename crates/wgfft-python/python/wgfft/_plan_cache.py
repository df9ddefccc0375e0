"""Keeps the plans of recent calls, and frees what is cached when the GPU runs out of memory."""

import operator
from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple, TypeVar

from . import _native
from ._device import check_precision, opened_device
from ._layout import Ints
from ._native import Device
from ._transform import Transform

T = TypeVar("T")


class Placement(NamedTuple):
    """Where a plan finds its input and its output. Strides and offsets count elements."""

    input_strides: Ints
    output_strides: Ints
    input_offset: int = 0
    output_offset: int = 0
    is_in_place: bool = False
    memory_limit: int | None = None
    """The most bytes of device memory for a run on NumPy arrays."""


class CacheInfo(NamedTuple):
    """The state of the plan cache. The counts start again when it is cleared."""

    hits: int
    misses: int
    plans: int
    max_plans: int
    scratch_bytes: int
    max_scratch_bytes: int


class _Entry(NamedTuple):
    plan: _native.Plan
    scratch_bytes: int
    text: str


class PlanCache:
    """The plans that the functions have used most recently. `wgfft.plan_cache` is the only one.

    Printing it lists the plans. Two threads that miss at once may both create the same plan.
    """

    def __init__(self) -> None:
        # There is no lock, because each operation on a dict is atomic. The newest entry is last.
        self._entries: dict[tuple[Device, Transform, Placement], _Entry] = {}
        self._hits = self._misses = 0
        self._max_plans, self._max_scratch_bytes = 64, 1 << 30

    def info(self) -> CacheInfo:
        """Returns the numbers of hits, misses and plans, the plans' scratch, and the limits."""
        scratch = [entry.scratch_bytes for entry in self._entries.copy().values()]
        counts = self._hits, self._misses, len(scratch), self._max_plans
        return CacheInfo(*counts, sum(scratch), self._max_scratch_bytes)

    def set_limits(
        self, max_plans: int | None = None, max_scratch_bytes: int | None = None
    ) -> None:
        """Changes the limits that are given, and drops the oldest plans that exceed them.

        The newest plan is kept whatever its scratch is, unless `max_plans` is 0.
        """
        plans = self._max_plans if max_plans is None else max_plans
        scratch = self._max_scratch_bytes if max_scratch_bytes is None else max_scratch_bytes
        if operator.index(plans) < 0 or operator.index(scratch) < 0:
            raise ValueError(f"the limits are {plans} and {scratch}, but neither may be negative")
        self._max_plans, self._max_scratch_bytes = plans, scratch
        self._evict()

    def clear(self) -> None:
        """Drops all plans, and the device memory that is kept for new arrays."""
        self._entries.clear()
        self._hits = self._misses = 0
        if (device := opened_device()) is not None:
            device.release_memory()

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return repr(self.info())

    def __str__(self) -> str:
        return "\n\n".join([repr(self), *(entry.text for entry in self._entries.copy().values())])

    def _plan(self, device: Device, transform: Transform, placement: Placement) -> _native.Plan:
        check_precision(device, transform.input_dtype)
        key = device, transform, placement
        entry = self._entries.get(key)
        if entry is not None:
            self._hits += 1
            self._entries[key] = self._entries.pop(key, entry)
            return entry.plan
        self._misses += 1
        plan = _native.Plan(device, transform, placement, None, timedelta(0))
        if transform.filter_spectrum is not None:
            plan.set_filter(transform.filter_spectrum(transform.filter_shape))
        self._entries[key] = _Entry(plan, plan.scratch_bytes, str(plan))
        self._evict()
        return plan

    def _evict(self) -> None:
        scratch = 0
        for age, (key, entry) in enumerate(reversed(self._entries.copy().items())):
            scratch += entry.scratch_bytes
            if age >= self._max_plans or (age > 0 and scratch > self._max_scratch_bytes):
                self._entries.pop(key, None)


plan_cache = PlanCache()
cached_plan = plan_cache._plan


def retry_if_full(device: Device, attempt: Callable[[], T]) -> T:
    """Calls `attempt`. If memory runs out, this frees everything cached and calls it once more."""
    try:
        return attempt()
    except MemoryError:
        plan_cache._entries.clear()
        device.release_memory()
    return attempt()
