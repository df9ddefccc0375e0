"""The transform functions and their helpers, against SciPy's."""

import inspect
import random

import numpy as np
import pytest
import scipy.fft
import wgfft
from support import assert_matches, noise, outcome

FOURIER = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
TRIG = ["dct", "idct", "dst", "idst"]
NAMES = [name + form for name in FOURIER for form in ("", "2", "n")]
NAMES += [name + form for name in TRIG for form in ("", "n")]
NORMS = [None, "backward", "ortho", "forward"]


def random_call(name, generator):
    shape = [generator.choice([2, 3, 4, 6]) for _ in range(generator.randint(2, 3))]
    is_real = name.startswith(("rfft", "ihfft")) or generator.random() < 0.5
    dtype = generator.choice(["f4", "f8"] if is_real else ["c8", "c16"])
    arguments = {"norm": generator.choice(NORMS)}
    count = {"2": 2, "n": generator.randint(1, len(shape))}.get(name[-1], 1)
    axes = [
        axis - generator.choice([0, len(shape)])
        for axis in generator.sample(range(len(shape)), count)
    ]
    lengths = [generator.choice([2, 3, 5, 8]) for _ in axes] if generator.random() < 0.6 else None
    if name[-1] in "2n":
        arguments.update(axes=axes, s=lengths)
    else:
        arguments.update(axis=axes[0], n=lengths and lengths[0])
    if name.rstrip("n") in TRIG:
        arguments["type"] = generator.randint(1, 4)
        # SciPy ignores this argument for complex input.
        arguments["orthogonalize"] = generator.choice([None, False, True]) if is_real else None
    return noise(shape, dtype), arguments


@pytest.mark.parametrize("name", NAMES)
def test_random_calls_match_scipy(name):
    generator = random.Random(name)
    for _ in range(4):
        x, arguments = random_call(name, generator)
        expected, function = getattr(scipy.fft, name)(x, **arguments), getattr(wgfft, name)
        assert_matches(function(x, **arguments), expected)
        assert_matches(function(wgfft.asarray(x), **arguments), expected, on_device=True)


@pytest.mark.parametrize("name", [*NAMES, "fftfreq", "rfftfreq", "fftshift", "ifftshift"])
def test_signatures_are_scipys_with_out_added(name):
    def parameters(function):
        listed = inspect.signature(function).parameters.values()
        return [(p.name, p.kind, p.default) for p in listed if p.name != "out"]

    assert parameters(getattr(wgfft, name)) == parameters(getattr(scipy.fft, name))
    assert getattr(wgfft, name).__doc__


@pytest.mark.parametrize("name", TRIG)
def test_the_2d_trig_functions_transform_the_last_two_axes(name):
    x = noise((2, 3, 4))
    assert_matches(getattr(wgfft, name + "2")(x), getattr(scipy.fft, name + "n")(x, axes=(1, 2)))


@pytest.mark.parametrize("name", ["dct", "idct"])
@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("orthogonalize", [False, True])
def test_orthogonalize_is_independent_of_the_norm(name, norm, orthogonalize):
    x, arguments = noise(5, "c16"), {"type": 1, "norm": norm, "orthogonalize": orthogonalize}
    re, im = (getattr(scipy.fft, name)(part, **arguments) for part in (x.real, x.imag))
    assert_matches(getattr(wgfft, name)(x, **arguments), re + 1j * im)


EDGE_CASES = [
    ("fft", 3.0, {}),
    ("fft", [], {}),
    ("fft", [], {"n": 4}),
    ("fft", [1, 2], {"n": 0}),
    ("fft", [1, 2], {"n": 2.0}),
    ("fft", [1, 2], {"n": 2**70}),
    ("fft", [1, 2], {"axis": 1}),
    ("fft", [1, 2], {"axis": 0.0}),
    ("fft", [1, 2], {"norm": "none"}),
    ("fft", [1, 2], {"workers": 0}),
    ("fft", [1, 2], {"workers": -(10**6)}),
    ("fft", [1, 2], {"workers": -1, "overwrite_x": True}),
    ("fft", [1, 2], {"plan": "plan"}),
    ("fft", ["a"], {}),
    ("fft", np.array([1, 2], object), {}),
    ("fft", np.ones((0, 3)), {}),
    ("fft", [5], {}),
    ("rfft", [1j, 2], {}),
    ("irfft", [1j], {}),
    ("irfft", [1j], {"n": 1}),
    ("irfft", [1j, 2], {"n": -1}),
    ("irfft", np.ones((2, 0)), {"n": 4}),
    ("fft2", [1, 2], {}),
    ("fftn", np.ones((2, 2)), {"axes": ()}),
    ("fftn", np.ones((2, 2)), {"axes": (0, 0)}),
    ("fftn", np.ones((2, 2)), {"axes": (0.5,)}),
    ("fftn", np.ones((2, 2)), {"axes": 1, "s": -1}),
    ("fftn", np.ones((2, 2)), {"s": (2, 2, 2)}),
    ("fftn", np.ones((2, 2)), {"s": (2,), "axes": (0, 1)}),
    ("fftn", np.ones((2, 0)), {}),
    ("rfftn", np.ones((2, 2)), {"axes": ()}),
    ("irfftn", np.ones((2, 1)), {}),
    ("dct", [1.0], {"type": 1}),
    ("dct", [1.0, 2], {"type": 5}),
    ("dct", [1.0, 2], {"type": 2.0}),
    ("dctn", np.ones((2, 2)), {"axes": ()}),
]


@pytest.mark.parametrize(("name", "x", "arguments"), EDGE_CASES)
def test_edge_cases_give_scipys_result_or_exception(name, x, arguments):
    expected = outcome(getattr(scipy.fft, name), x, **arguments)
    actual = outcome(getattr(wgfft, name), x, **arguments)
    if isinstance(expected, type):
        assert actual is expected
    else:
        assert_matches(actual, expected)


def test_what_no_gpu_can_do_names_the_remedy():
    with pytest.raises(wgfft.UnsupportedError, match="at most 32 axes"):
        wgfft.fft(np.ones((1,) * 32 + (2,)))
    if np.dtype(np.longdouble).itemsize > 8:
        with pytest.raises(wgfft.UnsupportedError, match="convert the array to float64"):
            wgfft.fft(np.ones(4, np.longdouble))


@pytest.mark.parametrize("axes", [None, 0, (-1, 1), (1, 1), ()])
@pytest.mark.parametrize("name", ["fftshift", "ifftshift"])
def test_shifts_match_numpy(name, axes):
    x = noise((3, 4, 5))
    expected = getattr(np.fft, name)(x, axes)
    assert_matches(getattr(wgfft, name)(x, axes), expected)
    assert_matches(getattr(wgfft, name)(wgfft.asarray(x), axes), expected, on_device=True)


def test_frequencies_and_fast_lengths():
    assert_matches(wgfft.fftfreq(5, 0.1), scipy.fft.fftfreq(5, 0.1))
    assert_matches(wgfft.rfftfreq(4, d=0.5), scipy.fft.rfftfreq(4, d=0.5))
    assert [wgfft.next_fast_len(n) for n in (0, 1, 11, 1009)] == [0, 1, 12, 1024]
    assert [wgfft.prev_fast_len(n) for n in (0, 1, 11, 1009, 1024)] == [0, 1, 10, 1008, 1024]
    for target in (-1, 1.5, 2**61, 2**70):
        assert outcome(wgfft.next_fast_len, target) is outcome(scipy.fft.next_fast_len, target)
