"""Device arrays, against the same expressions in NumPy."""

import copy
import operator
import pickle
import random

import numpy as np
import pytest
import scipy.fft
import wgfft
from support import assert_matches, noise

BINARY = [operator.add, operator.sub, operator.mul, operator.truediv]
DTYPES = ["f4", "f8", "c8", "c16"]


def check(expression, *arrays):
    """Evaluates the expression on the device and in NumPy."""
    actual = expression(*map(wgfft.asarray, arrays))
    assert_matches(actual, expression(*(x.copy() for x in arrays)), on_device=True)


def test_a_filter_never_leaves_the_device():
    x, h = noise((3, 8), "c8"), noise(8, "c8", seed=1)
    result = wgfft.ifft(wgfft.fft(wgfft.asarray(x)) * wgfft.asarray(h))
    assert_matches(result, scipy.fft.ifft(scipy.fft.fft(x) * h), on_device=True)


@pytest.mark.parametrize(
    ("given", "stored"), [("?", "f8"), (">i2", "f8"), ("f2", "f4"), (">c8", "c8"), ("c16", "c16")]
)
def test_asarray_promotes_as_a_transform_does(given, stored):
    x = noise((3, 4), given).T[::-1]
    array = wgfft.asarray(x)
    assert np.array_equal(np.asarray(array), x) and wgfft.asarray(array) is array
    assert (array.dtype, array.shape, array.ndim, array.size, len(array)) == (
        stored,
        (4, 3),
        2,
        12,
        4,
    )


@pytest.mark.parametrize("operation", BINARY)
@pytest.mark.parametrize(
    ("left", "right"), [("f4", "f4"), ("c8", "f8"), ("f8", "c16"), ("c8", "c8")]
)
def test_arithmetic_broadcasts_and_promotes(each_adapter, operation, left, right):
    check(operation, noise((3, 1, 5), left), noise((4, 1), right, seed=1))


@pytest.mark.parametrize("other", [3, 0.1, 2 - 1j, np.float32(3), np.arange(1, 5), [1.5, 2, 3, 4]])
@pytest.mark.parametrize("operation", [operator.sub, operator.truediv])
def test_the_other_operand_may_be_a_number_or_a_host_array(operation, other):
    check(lambda x: operation(x, other), noise((3, 4)))
    check(lambda x: operation(other, x), noise((3, 4)))


@pytest.mark.parametrize("dtype", DTYPES)
def test_unary_operations(each_adapter, dtype):
    expressions = [abs, np.abs, operator.neg, np.conj, np.real, np.imag, lambda x: x.conj()]
    expressions += [lambda x, n=n: x**n for n in (0, 1, 2, 5.0, -1, -2, np.float32(2))]
    expressions += [lambda x: x.astype("c8"), lambda x: x.real.astype("f8")]
    for expression in expressions:
        check(expression, noise((3, 4), dtype))


def test_magnitudes_and_quotients_neither_overflow_nor_underflow(each_adapter):
    for dtype, size in [("c8", 1e30), ("c16", 1e300)]:
        x = np.array([3 + 4j, 0, 1j, 1 - 1j], dtype) * np.array([[size], [1 / size]], dtype)
        array, epsilon = wgfft.asarray(x), 8 * np.finfo(dtype).eps
        np.testing.assert_allclose(np.asarray(abs(array)), abs(x), rtol=epsilon)
        np.testing.assert_allclose(np.asarray(array / array[:, :1]), x / x[:, :1], rtol=epsilon)


@pytest.mark.parametrize("operation", BINARY)
def test_f64_in_integers_is_within_one_unit_over_the_whole_range(without_f64, operation):
    generator = np.random.default_rng(1)
    a, b = generator.integers(0, 1 << 64, (2, 20_000), np.uint64).view("f8")
    a, b = (np.where(np.isfinite(x), x, 0) for x in (a, b))
    with np.errstate(all="ignore"):
        # These have similar sizes, are subnormal, or are zero.
        b[:8000] = a[:8000] * generator.uniform(-1, 1, 8000)
        a[8000:9000], b[8500:9500] = generator.uniform(-1, 1, (2, 1000)) * 1e-310
        a[9500:9520], b[9510:9530], b[9530:9540] = 0, 0, a[9530:9540]
        expected = operation(a, b)
    actual = np.asarray(operation(wgfft.asarray(a), wgfft.asarray(b)))
    is_finite = np.isfinite(expected)
    np.testing.assert_array_equal(actual[~is_finite], expected[~is_finite])
    np.testing.assert_array_max_ulp(actual[is_finite], expected[is_finite], maxulp=1)
    assert np.mean(actual == expected) > 0.99


def test_f64_in_integers_copies_exactly_and_rounds_as_numpy_does(without_f64):
    x = np.array(
        [0.0, -0.0, np.inf, -np.inf, np.nan, 5e-324, 1e300, 1 + 2**-24, 1 + 3 * 2**-24, 0.1]
    )
    assert np.asarray(wgfft.asarray(x).copy()).tobytes() == x.tobytes()
    with np.errstate(over="ignore"):
        assert np.asarray(wgfft.asarray(x).astype("f4")).tobytes() == x.astype("f4").tobytes()
    assert np.isnan(np.asarray(wgfft.asarray(x[2:5]) * 0)).all()


def random_index(shape, generator):
    def bound(length):
        return generator.choice([None, generator.randint(-length - 1, length + 1)])

    def entry(length):
        whole = slice(bound(length), bound(length), generator.choice([None, 1, 2, -1, -3]))
        return generator.choice([whole, whole, generator.randrange(-length, length)])

    key = [entry(length) for length in shape]
    start = generator.randint(0, len(key))
    key[start : generator.randint(start, len(key))] = [...]
    key.insert(generator.randint(0, len(key)), None)
    return tuple(key)


def test_random_slices_read_and_write_as_in_numpy():
    generator = random.Random(2)
    for _ in range(150):
        x, key = (
            noise((4, 5, 6), generator.choice(["f4", "c8"])),
            random_index((4, 5, 6), generator),
        )
        array = wgfft.asarray(x)
        assert_matches(array[key], x[key], on_device=True)
        array[key], x[key] = 2 * array[key][::-1], 2 * x[key][::-1]
        assert_matches(array, x, on_device=True)


def test_views_share_their_memory():
    def change(x):
        rows, imaginary = x.reshape(2, -1), x.imag
        rows[0] *= 2
        imaginary += np.arange(8, dtype="f4")
        x[1:] = x[:-1]
        np.multiply(x, x, out=x)
        x[::3] = 0
        x[:2] = np.ones((1, 1, 2))
        return x[::-1].reshape((4, 2))

    check(change, noise(8, "c8"))


@pytest.mark.parametrize("key", [np.s_[1], np.s_[:, 1:], np.s_[::2, ::2], np.s_[::-1]])
@pytest.mark.parametrize(("name", "dtype"), [("rfft", "f4"), ("fft", "f4"), ("dct", "c8")])
def test_transforms_read_and_write_views(key, name, dtype):
    x = noise((3, 5), dtype)
    expected = getattr(scipy.fft, name)(x[key])
    memory = wgfft.asarray(np.zeros((*expected.shape, 2), expected.dtype))
    out = memory[..., 1]
    assert getattr(wgfft, name)(wgfft.asarray(x)[key], out=out) is out
    assert_matches(memory, np.stack([0 * expected, expected], -1), on_device=True)


def test_out_may_be_the_input_or_overlap_it():
    x = noise((3, 4), "c8")
    for source, target in [(np.s_[:], np.s_[:]), (np.s_[:2], np.s_[1:]), (np.s_[:], np.s_[::-1])]:
        array, expected = wgfft.asarray(x), x.copy()
        wgfft.fft(array[source], out=array[target])
        expected[target] = scipy.fft.fft(x[source])
        assert_matches(array, expected, on_device=True)


def test_a_long_loop_reuses_buffers_without_mixing_up_results():
    array, kept = wgfft.asarray(np.zeros(4, "c8")), []
    for step in range(1500):
        array = wgfft.ifft(wgfft.fft(array)) + 1
        if step % 5 == 0:
            kept.append(array)
    assert [complex(x[0]) for x in kept] == list(range(1, 1501, 5))


def test_an_array_may_exceed_one_binding_and_one_dispatch():
    # Lavapipe's bindings have 128 MiB, and a dispatch has fewer than 2²⁴ elements.
    rows, columns = np.arange(4200, dtype="f4")[:, None], np.arange(4100, dtype="f4") * 1j
    grid = wgfft.asarray(rows) + wgfft.asarray(columns)
    assert np.array_equal(np.asarray(grid[::-599, ::-41]), (rows + columns)[::-599, ::-41])
    assert np.array_equal(np.asarray(grid), rows + columns)


def test_empty_arrays_and_arrays_without_axes():
    check(lambda x: abs(x * 2)[:, ::-1].reshape(0, 7), np.ones((0, 3), "c8"))
    check(lambda x: x * x + 1, np.array(3, "f4"))
    assert_matches(wgfft.fft(wgfft.asarray(np.ones((2, 0))), 3), np.zeros((2, 3), "c16"), True)
    assert float(wgfft.asarray([1.5, 2])[0]) == 1.5


def test_copies_and_pickles_are_independent():
    array = wgfft.asarray([1.0, 2.0])
    copies = [copy.copy(array), copy.deepcopy(array), pickle.loads(pickle.dumps(array)), +array]
    array[0] = 5
    assert [list(np.asarray(x)) for x in copies] == [[1, 2]] * 4


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda x: x + np.ones(5), ValueError, "broadcast"),
        (lambda x: x + "a", TypeError, "str"),
        (lambda x: x**0.5, TypeError, "whole number"),
        (lambda x: x == 0, TypeError, "numpy.asarray"),
        (lambda x: np.exp(x), TypeError, "numpy.asarray"),
        (lambda x: operator.iadd(np.ones((3, 4)), x), TypeError, "numpy.asarray"),
        (lambda x: operator.imul(x, 1j), TypeError, "real parts"),
        (lambda x: operator.iadd(x[0], x), ValueError, "broadcast"),
        (lambda x: x[3], IndexError, "out of bounds"),
        (lambda x: x[0, 0, 0], IndexError, "too many"),
        (lambda x: x[[0, 1]], IndexError, "only integers"),
        (lambda x: x[np.ones(3, bool)], IndexError, "only integers"),
        (lambda x: x.reshape(5), ValueError, "reshape"),
        (lambda x: x.astype(int), TypeError, "float32"),
        (lambda x: (x * 1j).astype("f4"), TypeError, "real parts"),
        (lambda x: wgfft.fft(x, out=np.ones((3, 4), "c8")), TypeError, "DeviceArray"),
        (lambda x: wgfft.fft(x, 1 << 50), wgfft.UnsupportedError, "largest"),
    ],
)
def test_mistakes_raise_clear_errors(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake(wgfft.asarray(noise((3, 4))))
