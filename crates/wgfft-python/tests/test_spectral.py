"""The spectral estimates, STFTs, resampling and chirp-z transforms, against `scipy.signal`."""

import warnings

import numpy as np
import pytest
import scipy.signal
import wgfft
from support import assert_matches, noise, outcome
from wgfft.signal._windows import named_weights


def remove_first(segments):
    return segments - segments[..., :1]


# Each case has a function, the shape and the type of its input, and its other arguments.
CASES = [
    ("welch", (300,), "f", {"nperseg": 16}),
    ("welch", (2, 70, 3), "d", {"nperseg": 9, "noverlap": -2, "axis": 1, "detrend": "linear"}),
    ("welch", (2, 70), "f", {"nperseg": 8, "nfft": 12, "fs": 48e3, "window": ("kaiser", 4)}),
    ("welch", (2, 70), "F", {"nperseg": 8, "return_onesided": False}),
    ("welch", (70,), "f", {"nperseg": 8, "return_onesided": False, "scaling": "spectrum"}),
    ("welch", (2, 68), "f", {"nperseg": 8, "average": "median"}),
    ("welch", (2, 68), "f", {"nperseg": 8, "detrend": remove_first}),
    ("periodogram", (3, 20), "f", {"nfft": 15, "window": np.arange(1.0, 16)}),
    ("spectrogram", (2, 70), "f", {"nperseg": 16}),
    ("spectrogram", (70, 2), "f", {"nperseg": 8, "axis": 0, "mode": "magnitude"}),
    ("stft", (2, 2, 50), "f", {"nperseg": 8, "fs": 10}),
    ("stft", (50, 2), "d", {"nperseg": 7, "boundary": "odd", "axis": 0, "scaling": "psd"}),
    ("stft", (50,), "F", {"nperseg": 8, "boundary": "even", "return_onesided": False}),
    ("stft", (51,), "f", {"nperseg": 4, "noverlap": -5, "boundary": None, "detrend": "constant"}),
    ("stft", (50,), "f", {"nperseg": 8, "boundary": "odd", "detrend": remove_first}),
    ("istft", (5, 9), "F", {}),
    ("istft", (6, 2, 8), "D", {"input_onesided": False, "time_axis": 0, "freq_axis": 2}),
    ("istft", (4, 6), "F", {"nperseg": 5, "nfft": 8, "window": "hamming", "boundary": False}),
    ("resample", (16, 3), "f", {"num": 12}),
    ("resample", (2, 8), "D", {"num": 13, "axis": -1, "t": np.arange(8) / 4}),
    ("resample", (8, 2), "f", {"num": 12, "window": "hann"}),
    ("resample", (9,), "F", {"num": 4, "window": np.cos, "domain": "freq"}),
    ("hilbert", (3, 16), "f", {}),
    ("hilbert", (7, 2), "d", {"N": 9, "axis": 0}),
    ("czt", (2, 11), "F", {}),
    ("czt", (9, 2), "d", {"m": 5, "w": 0.99 * np.exp(-0.2j), "a": 1.1j, "axis": 0}),
    ("zoom_fft", (2, 20), "f", {"fn": [0.6, 0.1], "m": 7, "endpoint": True}),
]


def assert_results_match(actual, expected, dtype, on_device):
    """Compares with SciPy's results in f64. The data has the precision of `dtype`, unlike any axes."""
    if not isinstance(expected, tuple):
        actual, expected = (actual,), (expected,)
    assert len(actual) == len(expected)
    # Only `resample` returns its data before an axis.
    data = 0 if len(expected) == 2 and expected[0].ndim > expected[1].ndim else len(expected) - 1
    for index, (own, reference) in enumerate(zip(actual, expected)):
        if index == data:
            precision = dtype.upper() if reference.dtype.kind == "c" else dtype.lower()
            reference = reference.astype(precision)
        assert_matches(own, reference, on_device and index == data)


def widened(x):
    return x.astype(np.result_type(x, np.float64))


@pytest.mark.parametrize(("name", "shape", "dtype", "options"), CASES)
def test_results_are_scipys(name, shape, dtype, options):
    x, function = noise(shape, dtype), getattr(wgfft.signal, name)
    expected = getattr(scipy.signal, name)(widened(x), **options)
    assert_results_match(function(x, **options), expected, dtype, False)
    assert_results_match(function(wgfft.asarray(x), **options), expected, dtype, True)


@pytest.mark.parametrize("options", [{}, {"average": "median", "detrend": remove_first}])
def test_cross_spectra_broadcast_and_pad(options):
    x, y = noise((2, 60)), noise((1, 50), seed=1)
    padded = np.pad(y, [(0, 0), (0, 10)])
    expected = scipy.signal.csd(widened(x), widened(padded), nperseg=8, **options)
    assert_results_match(wgfft.signal.csd(x, y, nperseg=8, **options), expected, "f", False)
    on_device = wgfft.signal.csd(x, wgfft.asarray(y), nperseg=8, **options)
    assert_results_match(on_device, expected, "f", True)


@pytest.mark.parametrize("mode", ["angle", "phase"])
def test_angles_are_scipys(mode):
    x, options = noise((2, 40), "D"), {"nperseg": 8, "return_onesided": False, "mode": mode}
    expected = scipy.signal.spectrogram(x, **options)
    assert_results_match(wgfft.signal.spectrogram(wgfft.asarray(x), **options), expected, "d", True)


def test_views_of_device_arrays_are_transformed():
    x = noise((3, 2, 101))
    for view in (lambda x: x[::-1, :, 1::2], lambda x: x.transpose(1, 0, 2)[..., 1:51]):
        expected = scipy.signal.stft(widened(view(x)), nperseg=8)
        assert_results_match(
            wgfft.signal.stft(view(wgfft.asarray(x)), nperseg=8), expected, "f", True
        )


def test_short_integers_give_single_precision():
    x = noise(300, np.int16)
    assert_matches(
        wgfft.signal.welch(x, nperseg=16)[1],
        scipy.signal.welch(widened(x), nperseg=16)[1].astype("f"),
    )


def test_each_job_is_one_cached_plan():
    x = wgfft.asarray(noise((3, 16)))
    jobs = [
        lambda: wgfft.signal.welch(x, nperseg=8),
        lambda: wgfft.signal.hilbert(x),
        lambda: wgfft.signal.resample(x, 12, axis=1),
        lambda: wgfft.signal.zoom_fft(x, 0.5),
    ]
    for job in jobs:
        wgfft.plan_cache.clear()
        job()
        job()
        assert wgfft.plan_cache.info()[:3] == (1, 1, 1)


def test_welch_does_not_store_its_frames():
    x = wgfft.asarray(noise(1 << 22))
    wgfft.plan_cache.clear()
    _, density = wgfft.signal.welch(x, nperseg=64)
    assert wgfft.plan_cache.info().scratch_bytes <= 0.02 * x.nbytes
    assert np.allclose(np.asarray(density)[2:-1], 2, rtol=0.02)


def test_double_precision_works_without_f64(without_f64):
    x = noise((2, 40), "d")
    assert_matches(wgfft.signal.hilbert(x, 8), scipy.signal.hilbert(x, 8))
    assert_matches(wgfft.signal.welch(x, nperseg=4)[1], scipy.signal.welch(x, nperseg=4)[1])


WINDOWS = ["boxcar", "hann", "hamming", "blackman", "blackmanharris", "flattop", "bartlett"]
WINDOWS += [
    "tukey",
    ("tukey", 0),
    ("tukey", 0.3),
    ("tukey", 2),
    ("kaiser", 8),
    5.0,
    ("gaussian", 2),
]


@pytest.mark.parametrize("window", WINDOWS, ids=str)
def test_windows_are_scipys(window):
    for length in (1, 2, 9, 16):
        expected = scipy.signal.get_window(window, length)
        assert np.allclose(named_weights(window, length), expected, rtol=0, atol=1e-15)


def test_a_suffix_makes_a_window_symmetric():
    expected = scipy.signal.windows.tukey(9, 0.6)
    assert np.allclose(named_weights(("tukey_symmetric", 0.6), 9), expected, rtol=0, atol=1e-15)


def test_common_windows_need_no_scipy(run_python):
    program = """
        import sys
        sys.modules["scipy"] = None
        print(wgfft.signal.spectrogram(np.ones(70, "f"), nperseg=16)[2].shape)
        try:
            wgfft.signal.welch(np.ones(300), window="parzen")
        except ValueError as error:
            print("install SciPy" in str(error))
    """
    assert run_python(program).split("\n") == ["(9, 4)", "True", ""]


BAD_CALLS = [
    ("welch", (20,), {"nperseg": 0}),
    ("welch", (20,), {"nperseg": 8, "noverlap": 8}),
    ("welch", (20,), {"nperseg": 8, "nfft": 4}),
    ("welch", (20,), {"nperseg": 8, "window": "unknown"}),
    ("welch", (20,), {"nperseg": 8, "window": "kaiser"}),
    ("welch", (20,), {"nperseg": 8, "window": np.ones(7)}),
    ("welch", (20,), {"nperseg": 8, "detrend": "cubic"}),
    ("welch", (20,), {"nperseg": 8, "average": "mode"}),
    ("welch", (2, 20), {"axis": 2}),
    ("periodogram", (20,), {"scaling": "psd"}),
    ("spectrogram", (20,), {"window": np.ones(21)}),
    ("spectrogram", (20,), {"mode": "power"}),
    ("stft", (20,), {"boundary": "reflect"}),
    ("istft", (20,), {}),
    ("istft", (5, 4), {"time_axis": 0, "freq_axis": 0}),
    ("resample", (20,), {"num": 4, "window": np.ones(4)}),
    ("resample", (20,), {"num": 4, "domain": "space"}),
    ("hilbert", (20,), {"N": 0}),
    ("czt", (0,), {}),
    ("czt", (20,), {"m": 2.0}),
    ("zoom_fft", (20,), {"fn": [1, 2, 3]}),
]


@pytest.mark.parametrize(("name", "shape", "options"), BAD_CALLS)
def test_bad_arguments_raise_scipys_exceptions(name, shape, options):
    with pytest.raises(outcome(getattr(scipy.signal, name), noise(shape), **options)):
        getattr(wgfft.signal, name)(noise(shape), **options)


def test_results_that_would_be_wrong_are_refused():
    with pytest.raises(ValueError, match="noverlap"):
        wgfft.signal.istft(noise((5, 9), "F"), noverlap=0)
    with pytest.raises(ValueError, match="unit circle"):
        wgfft.signal.czt(noise(200), w=0.9)
    with pytest.raises(ValueError, match="positive"):
        wgfft.signal.welch(noise(20), nperseg=8, fs=0)
    with pytest.raises(ValueError, match="real"):
        wgfft.signal.welch(noise(20), window=np.full(8, 1j))
    with pytest.raises(ValueError, match="keep their shape"):
        wgfft.signal.stft(noise(20), nperseg=8, detrend=np.sum)


def test_warnings_point_to_the_caller():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        _, _, spectra = wgfft.signal.stft(noise(8, "F"))
    assert spectra.shape == (8, 3)
    assert [(warning.category, warning.filename) for warning in caught] == [
        (UserWarning, __file__)
    ] * 2


def test_empty_batches_give_empty_results():
    for x in (noise((0, 8)), wgfft.asarray(noise((0, 8)))):
        results = [
            wgfft.signal.welch(x)[1],
            wgfft.signal.stft(x)[2],
            wgfft.signal.hilbert(x),
            wgfft.signal.resample(x, 8, axis=1),
            wgfft.signal.czt(x),
        ]
        assert [(type(result), result.shape) for result in results] == [(type(x), (0, 8))] * 5
