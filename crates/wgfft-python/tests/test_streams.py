"""The streams of `wgfft.signal`, against SciPy's results for the whole signal."""

import numpy as np
import pytest
import scipy.signal
import wgfft
from support import assert_matches, noise
from wgfft.signal import FirStream, IstftStream, StftStream


def streamed(stream, x, axis, result_axis, seed=0):
    """Pushes blocks of random lengths, some empty and some on the device, and joins the results."""
    generator, results = np.random.default_rng(seed), []
    cuts = np.sort(generator.integers(0, x.shape[axis], 5))
    for block in np.split(x, [1, 1, *(cuts + 1)], axis):
        on_device = generator.random() < 0.5
        results.append(stream.push(wgfft.asarray(block) if on_device else block))
        assert isinstance(results[-1], wgfft.DeviceArray) == on_device
    results.append(stream.finish())
    assert type(results[-1]) is type(results[-2])
    return np.concatenate([np.asarray(result) for result in results], result_axis)


@pytest.mark.parametrize(
    ("shape", "dtype", "taps_dtype", "down", "axis"),
    [((300,), "f", "d", 4, -1), ((200, 2), "F", "f", 3, 0), ((2, 2, 90), "d", "D", 1, -1)],
)
def test_a_filter_gives_the_results_of_upfirdn(shape, dtype, taps_dtype, down, axis):
    x, taps = noise(shape, dtype), noise(9, taps_dtype, seed=1)
    expected = scipy.signal.upfirdn(taps.astype(np.result_type(taps, "d")), x, 1, down, axis)
    expected = expected.astype(dtype.upper() if expected.dtype.kind == "c" else dtype)
    stream = FirStream(taps, down, axis)
    # The second signal checks that `finish` has reset the stream.
    for seed in (0, 1):
        assert_matches(streamed(stream, x, axis, axis, seed), expected)


def test_a_single_tap_only_scales_and_decimates():
    x = noise((101, 3))
    assert_matches(streamed(FirStream([2.0], 3, axis=0), x, 0, 0), 2 * x[::3])


@pytest.mark.parametrize("mode", ["same", "valid"])
def test_a_filter_has_the_modes_of_a_convolution(mode):
    x, taps = noise(300), noise(9, seed=1)
    expected = scipy.signal.convolve(x, taps, mode)[::4]
    assert_matches(streamed(FirStream(taps, 4, mode=mode), x, 0, 0), expected)


@pytest.mark.parametrize(
    ("shape", "dtype", "options"),
    [
        ((150,), "f", {}),
        ((150, 2), "F", {"axis": 0, "return_onesided": False, "boundary": "even", "noverlap": 5}),
        ((2, 150), "d", {"boundary": None, "padded": False, "detrend": "constant", "noverlap": -3}),
        ((146,), "f", {"boundary": None, "noverlap": -12}),
    ],
)
def test_an_stft_gives_the_results_of_stft(shape, dtype, options):
    x = noise(shape, dtype)
    expected = scipy.signal.stft(x, nperseg=8, **options)[2]
    assert_matches(
        streamed(StftStream(nperseg=8, **options), x, options.get("axis", -1), -1), expected
    )


@pytest.mark.parametrize(
    ("shape", "options"),
    [((5, 40), {}), ((40, 2, 5), {"time_axis": 0, "freq_axis": 2, "nperseg": 7, "noverlap": 5})],
)
def test_an_inverse_stft_gives_the_results_of_istft(shape, options):
    spectra, axis = noise(shape, "F"), options.get("time_axis", -1)
    expected = scipy.signal.istft(spectra, **options)[1]
    assert_matches(streamed(IstftStream(**options), spectra, axis, axis), expected)


def test_a_long_block_may_start_at_any_element(monkeypatch):
    monkeypatch.setattr(wgfft.signal._streams, "_STEP_ELEMENTS", 3000)
    x, taps = noise(10_000), noise(9, seed=1)
    stream = FirStream(taps, 4)
    for convert in (np.asarray, lambda block: wgfft.asarray(x)[3:]):
        parts = [stream.push(x[:3]), stream.push(convert(x[3:])), stream.finish()]
        joined = np.concatenate([np.asarray(part) for part in parts])
        assert_matches(joined, scipy.signal.upfirdn(taps, x, 1, 4))


def test_a_refused_block_leaves_the_state_unchanged():
    x, taps = noise(300), noise(9, seed=1)
    stream = FirStream(taps, 4)
    stream.push(x[::-1])
    stream.reset()
    first = stream.push(x[:101])
    with pytest.raises(ValueError, match="channels"):
        stream.push(noise((2, 10)))
    for dtype in "dF":
        with pytest.raises(TypeError, match="float32"):
            stream.push(noise(10, dtype))
    joined = np.concatenate([first, stream.push(x[101:]), stream.finish()])
    assert_matches(joined, scipy.signal.upfirdn(taps, x, 1, 4))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FirStream([]), "not empty"),
        (lambda: FirStream([1.0], down=0), "at least 1"),
        (lambda: FirStream([1.0], mode="circular"), "must be one of"),
        (lambda: FirStream([1.0]).push(noise((0, 4))), "no channels"),
        (lambda: FirStream([1.0]).finish(), "no block"),
        (lambda: IstftStream().push(noise(5, "F")), "bins and frames"),
        (lambda: IstftStream(noverlap=0).push(noise((5, 4), "F")), "noverlap"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_function_cannot_detrend_a_stream():
    with pytest.raises(TypeError, match="cannot call a function"):
        StftStream(detrend=np.sin)
