"""A pytest plugin that runs SciPy's installed tests with wgfft as the global back end.

It counts the calls that wgfft takes and those that it leaves to SciPy, and can run a seeded sample.
"""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scipy.fft
import wgfft

# Each line has the start of a test's name, a tab, and the reason why that test fails.
KNOWN_FAILURES = Path(__file__).with_name("scipy_failures.tsv")

_calls: Counter[str] = Counter()
_dispatch = wgfft.__ua_function__


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--sample", type=int, help="run only this many tests, drawn at random")
    parser.addoption("--sample-seed", type=int, default=0)
    parser.addoption("--max-plans", type=int, help="skip the rest of a test that needs more plans")


def pytest_configure(config: pytest.Config) -> None:
    max_plans = config.getoption("max_plans")

    def counting(method: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if max_plans is not None and _calls["new plans"] > max_plans:
            pytest.skip(f"it needs more than {max_plans} plans, which this driver compiles slowly")
        misses = wgfft.plan_cache.info().misses
        _calls["calls"] += 1
        result = _dispatch(method, args, kwargs)
        _calls["new plans"] += wgfft.plan_cache.info().misses - misses
        if result is NotImplemented:
            _calls[f"fell back: {_cause(method.__name__, args[0] if args else kwargs['x'])}"] += 1
        return result

    wgfft.__ua_function__ = counting
    scipy.fft.set_global_backend(wgfft)
    config.addinivalue_line("filterwarnings", "ignore::wgfft.FallbackWarning")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    count = config.getoption("sample")
    if count is not None:
        items[:] = _sample(items, count, random.Random(config.getoption("sample_seed")))
    known = [line.split("\t") for line in KNOWN_FAILURES.read_text().splitlines()]
    for item in items:
        name = f"{item.path.name}::{item.nodeid.partition('::')[2]}"
        for start, reason in known:
            if name.startswith(start):
                item.add_marker(pytest.mark.xfail(reason=reason))


@pytest.fixture(autouse=True)
def _count_calls(request: pytest.FixtureRequest) -> Iterator[None]:
    _calls.clear()
    yield
    request.node.user_properties.append(("wgfft", dict(_calls)))


def pytest_terminal_summary(terminalreporter: Any) -> None:
    totals: Counter[str] = Counter()
    for reports in terminalreporter.stats.values():
        for report in reports:
            if getattr(report, "when", None) == "teardown":
                calls = dict(report.user_properties).get("wgfft", {})
                totals.update(calls)
                totals["tests that reached the back end"] += bool(calls)
    terminalreporter.section(f"wgfft on {wgfft.get_adapter().name}, SciPy {scipy.__version__}")
    for name, count in sorted(totals.items()):
        terminalreporter.line(f"{name}: {count}")


def _cause(function: str, x: Any) -> str:
    if not hasattr(wgfft, function):
        return f"wgfft has no {function}"
    return "long double" if np.asarray(x).dtype.char in "gG" else "another reason"


def _sample(items: list[pytest.Item], count: int, generator: random.Random) -> list[pytest.Item]:
    """Draws from the test functions in turn, so that those with many parameters do not dominate."""
    seen: Counter[str] = Counter()
    ranks = {}
    for item in generator.sample(items, len(items)):
        function = item.nodeid.partition("[")[0]
        seen[function] += 1
        ranks[item] = (seen[function], generator.random())
    chosen = set(sorted(items, key=ranks.__getitem__)[:count])
    return [item for item in items if item in chosen]
