import os
import subprocess
import sys
import textwrap

import pytest
import wgfft

# The tests use float64 on every GPU.
os.environ["WGFFT_ALLOW_EMULATED_F64"] = "1"


@pytest.fixture
def without_f64():
    """Switches to an adapter that has no f64, such as any on OpenGL."""
    candidates = [adapter for adapter in wgfft.adapters() if not adapter.has_f64]
    if not candidates:
        pytest.fail("this test needs an adapter without f64: install Mesa's OpenGL driver")
    wgfft.set_adapter(candidates[-1])
    yield candidates[-1]
    wgfft.set_adapter(None)


@pytest.fixture(params=["best adapter", "adapter without f64"])
def each_adapter(request):
    if request.param == "adapter without f64":
        request.getfixturevalue("without_f64")


@pytest.fixture
def run_python():
    """Returns a function that runs a program in a new interpreter, and returns what it prints."""

    def run(program, **environment):
        source = "import numpy as np, wgfft\n" + textwrap.dedent(program)
        result = subprocess.run(
            [sys.executable, "-c", source],
            env={**os.environ, **environment},
            capture_output=True,
            text=True,
            timeout=200,
            check=False,
        )
        assert result.returncode == 0, result.stderr
        assert "panicked" not in result.stderr and "Traceback" not in result.stderr, result.stderr
        return result.stdout

    return run
