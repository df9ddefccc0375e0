"""A pytest plugin that runs SciPy's installed tests with wgfft as the global back end.

With --signal it instead runs the tests of wgfft.signal's functions on those functions.
It counts the calls that wgfft takes and those that it leaves to SciPy, and can run a seeded sample.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scipy.fft
import scipy_signal
import wgfft

# Each line has the start of a test's name, a tab, and the reason why that test fails.
KNOWN_FAILURES = Path(__file__).with_name("scipy_failures.tsv")
KNOWN_SIGNAL_FAILURES = Path(__file__).with_name("scipy_signal_failures.tsv")

_calls: Counter[str] = Counter()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--signal", action="store_true", help="test wgfft.signal, not the back end")
    parser.addoption("--sample", type=int, help="run only this many tests, drawn at random")
    parser.addoption("--sample-seed", type=int, default=0)
    parser.addoption("--max-plans", type=int, help="skip the rest of a test that needs more plans")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("signal"):
        return
    dispatch = _counting(wgfft.__ua_function__, config)

    def counting_fallbacks(method: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        result = dispatch(method, args, kwargs)
        if result is NotImplemented:
            _calls[f"fell back: {_cause(method.__name__, args[0] if args else kwargs['x'])}"] += 1
        return result

    wgfft.__ua_function__ = counting_fallbacks
    scipy.fft.set_global_backend(wgfft)
    config.addinivalue_line("filterwarnings", "ignore::wgfft.FallbackWarning")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    failures, count = KNOWN_FAILURES, config.getoption("sample")
    if config.getoption("signal"):
        failures, items[:] = KNOWN_SIGNAL_FAILURES, filter(scipy_signal.is_relevant, items)
    if count is not None:
        items[:] = _sample(items, count, random.Random(config.getoption("sample_seed")))
    known = [line.split("\t") for line in failures.read_text().splitlines()]
    for item in items:
        name = f"{item.path.name}::{item.nodeid.partition('::')[2]}"
        for start, reason in known:
            if name.startswith(start):
                item.add_marker(pytest.mark.xfail(reason=reason))


@pytest.fixture(autouse=True)
def _count_calls(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    if request.config.getoption("signal"):
        scipy_signal.replace_functions(monkeypatch, lambda own: _counting(own, request.config))
        scipy_signal.ignore_wording(monkeypatch)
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
                totals["tests that reached wgfft"] += bool(calls)
    terminalreporter.section(f"wgfft on {wgfft.get_adapter().name}, SciPy {scipy.__version__}")
    for name, count in sorted(totals.items()):
        terminalreporter.line(f"{name}: {count}")


def _counting(function: Callable[..., Any], config: pytest.Config) -> Callable[..., Any]:
    """Counts a function's calls and new plans, and skips the test once it has had too many plans."""
    max_plans = config.getoption("max_plans")

    def counting(*args: Any, **kwargs: Any) -> Any:
        if max_plans is not None and _calls["new plans"] > max_plans:
            pytest.skip(f"it needs more than {max_plans} plans, which this driver compiles slowly")
        misses = wgfft.plan_cache.info().misses
        _calls["calls"] += 1
        result = function(*args, **kwargs)
        _calls["new plans"] += wgfft.plan_cache.info().misses - misses
        return result

    return counting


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
