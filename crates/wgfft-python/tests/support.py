"""Random arrays, and the comparison of a result with SciPy's or NumPy's."""

import numpy as np
import wgfft


def noise(shape, dtype=np.float32, seed=0):
    generator = np.random.default_rng(seed)
    values = generator.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * generator.standard_normal(shape)
    elif np.dtype(dtype).kind in "iub":
        values = generator.integers(0, 2 if np.dtype(dtype).kind == "b" else 100, shape)
    return np.asarray(values).astype(dtype)


def assert_matches(actual, expected, on_device=False):
    """Checks the kind of array, the shape, the type, and the relative L2 error."""
    assert isinstance(actual, wgfft.DeviceArray) == on_device
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    tolerance = {"e": 1e-3, "f": 1e-6, "d": 1e-13}.get(expected.dtype.char.lower(), 0)
    difference = actual.astype(complex) - expected.astype(complex)
    assert np.linalg.norm(difference) <= tolerance * np.linalg.norm(expected.astype(complex))


def outcome(function, *args, **kwargs):
    """Returns the function's result, or the type of its exception."""
    try:
        return function(*args, **kwargs)
    except (ValueError, TypeError, IndexError, RuntimeError, MemoryError, OverflowError) as error:
        return type(error)
