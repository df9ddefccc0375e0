"""`wgfft.signal`, against `scipy.signal`."""

import numpy as np
import pytest
import scipy.signal
import wgfft
from support import assert_matches, noise, outcome

MODES = ["full", "same", "valid"]
SHAPES = [
    ((9,), (4,)),
    ((4,), (9,)),
    ((6, 5), (3, 2)),
    ((1, 7), (4, 3)),
    ((5, 1), (1, 4)),
    ((), ()),
]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("first", "second"), SHAPES)
@pytest.mark.parametrize(("name", "dtype"), [("fftconvolve", "f4"), ("correlate", "c8")])
def test_shapes_and_modes_match_scipy(name, dtype, first, second, mode):
    a, b = noise(first, dtype), noise(second, dtype, seed=1)
    expected = outcome(getattr(scipy.signal, name), a, b, mode)
    function = getattr(wgfft.signal, name)
    if expected is ValueError:
        assert outcome(function, a, b, mode) is ValueError
        return
    assert_matches(function(a, b, mode), expected)
    assert_matches(function(wgfft.asarray(a), b, mode), expected, on_device=True)
    assert_matches(function(a, wgfft.asarray(b), mode), expected, on_device=True)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("i2", "i2"),
        ("?", "?"),
        ("u1", "f4"),
        ("f2", "f2"),
        ("f4", "f8"),
        ("f4", "c8"),
        ("c16", "i8"),
    ],
)
@pytest.mark.parametrize("name", ["fftconvolve", "oaconvolve", "correlate"])
def test_result_types_match_scipy(name, first, second):
    a, b = noise(9, first), noise(4, second, seed=1)
    function = getattr(scipy.signal, name)
    # SciPy transforms each input in its own precision, so it is the reference only for the type.
    exact, dtype = function(a.astype("c16"), b.astype("c16")), function(a, b).dtype
    exact = {"c": exact, "f": exact.real}.get(dtype.kind, exact.real.round().astype(int))
    assert_matches(getattr(wgfft.signal, name)(a, b), exact.astype(dtype))


def test_a_long_signal_and_a_view_as_the_filter():
    a, b = noise(100_000), noise(63, seed=1)
    expected = scipy.signal.oaconvolve(a, b[1::2], "same")
    assert_matches(wgfft.signal.oaconvolve(a, wgfft.asarray(b)[1::2], "same"), expected, True)


@pytest.mark.parametrize("mode", MODES)
def test_the_mode_does_not_crop_a_bank_of_filters(mode):
    signal, bank = noise((1, 20)), noise((8, 5), seed=1)
    rows = [scipy.signal.fftconvolve(signal[0], taps, mode) for taps in bank]
    assert_matches(wgfft.signal.fftconvolve(signal, bank, mode, axes=1), np.array(rows))


def test_integers_are_exact_or_refused():
    a = noise(9, "i8") * 1000 - 50_000
    assert np.array_equal(wgfft.signal.correlate(a, a[:4]), np.correlate(a, a[:4], "full"))
    with pytest.raises(ValueError, match="convert the inputs to float64"):
        wgfft.signal.correlate(a * 10**6, a[:4])


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("fftconvolve", ([], [1])),
        ("fftconvolve", ([1, 2], [[1]])),
        ("fftconvolve", ([1, 2], [1, 2], "middle")),
        ("fftconvolve", (np.ones((2, 3)), np.ones((3, 2)), "valid")),
        ("fftconvolve", (np.ones((2, 3)), np.ones((3, 2)), "full", 0)),
        ("fftconvolve", ([1, 2], [1, 2], "full", ())),
        ("fftconvolve", ([1, 2], [1, 2], "full", 1)),
        ("correlate", ([1, 2], [1, 2], "full", "fast")),
    ],
)
def test_edge_cases_give_scipys_result_or_exception(name, arguments):
    expected = outcome(getattr(scipy.signal, name), *arguments)
    actual = outcome(getattr(wgfft.signal, name), *arguments)
    if isinstance(expected, type):
        assert actual is expected
    else:
        assert_matches(actual, expected)
