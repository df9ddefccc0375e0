"""The Python programs in the READMEs and in the manual."""

import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent
PAGES = [PACKAGE / "README.md", PACKAGE / "../../README.md", PACKAGE / "../../docs/python.md"]


@pytest.mark.parametrize("page", PAGES, ids=["package", "project", "manual"])
def test_each_program_runs_without_a_fallback(page, run_python):
    programs = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    assert programs
    for program in programs:
        run_python(program, PYTHONWARNINGS="error::RuntimeWarning")
