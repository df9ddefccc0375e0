"""Compares the example with NumPy. scripts/test-mpi provides the program and `on_ranks`."""

import os
import subprocess

import numpy as np
import pytest


def run(folder, ranks, *args):
    launcher = ["bash", "-c", 'on_ranks "$@"', "bash", str(ranks)]
    command = [*launcher, os.environ["WGFFT_EXAMPLE"], *args]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("ranks", "function", "shape", "dtype", "order", "options"),
    [
        (3, "fft", (10, 12), "<c8", "C", []),
        (4, "ifft", (7, 12, 10), ">c16", "F", ["--pencils"]),
        (5, "rfft", (3, 35), "<i2", "C", []),
        (1, "rfft", (7, 12, 10), "<f4", "F", []),
    ],
)
def test_the_result_is_numpys(tmp_path, ranks, function, shape, dtype, order, options):
    parts = np.random.default_rng(1).integers(-99, 99, (2, *shape))
    x = np.asarray(parts[0] + 1j * parts[1] if "c" in dtype else parts[0], dtype, order)
    np.save(tmp_path / "x.npy", x)
    expected = getattr(np.fft, f"{function}n")(x.astype("c16" if "c" in dtype else "f8"))
    result = run(tmp_path, ranks, function, "x.npy", "x.npy", *options)
    assert result.returncode == 0 and result.stderr.count("adapter: ") == ranks, result.stderr
    actual, is_single = np.load(tmp_path / "x.npy"), dtype in ("<c8", "<f4")
    assert (actual.shape, actual.dtype) == (expected.shape, "c8" if is_single else "c16")
    error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
    assert error <= (4e-7 if is_single else 2e-15)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("fft missing.npy out.npy", "cannot read missing.npy"),
        ("fft cut.npy out.npy", "truncated"),
        ("fft line.npy out.npy", "2 or 3"),
        ("rfft plane.npy out.npy", "complex"),
        ("fft plane.npy missing/out.npy", "cannot write"),
        ("dct plane.npy out.npy", "invalid value"),
    ],
)
def test_bad_input_is_reported_once_and_changes_nothing(tmp_path, args, cause):
    np.save(tmp_path / "line.npy", np.ones(8, "f4"))
    np.save(tmp_path / "plane.npy", np.ones((10, 12), "c8"))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "plane.npy").read_bytes()[:-1])
    (tmp_path / "out.npy").write_text("precious")
    result = run(tmp_path, 3, *args.split())
    assert result.returncode in (1, 2), result.stderr
    assert result.stderr.count("error: ") == 1 and cause in result.stderr, result.stderr
    assert (tmp_path / "out.npy").read_text() == "precious" and len(os.listdir(tmp_path)) == 4
