"""Tests of transforms that go through the GPU in parts."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import wgfft
from support import assert_matches, noise


@pytest.fixture
def little_memory():
    wgfft.plan_cache.clear()
    wgfft.set_memory_limit(1 << 16)
    yield
    wgfft.set_memory_limit(None)
    assert "trips: " in str(wgfft.plan_cache)


@pytest.mark.parametrize(
    ("name", "shape", "dtype"),
    [
        ("fftn", (24, 32, 32), "c8"),
        ("rfftn", (24, 32, 32), "f4"),
        ("irfftn", (24, 32, 17), "c8"),
        ("dctn", (128, 128), "f4"),
        ("fft", (128 * 128,), "c8"),
    ],
)
def test_a_transform_may_exceed_the_limit_on_memory(little_memory, name, shape, dtype):
    x = noise(shape, dtype)
    assert_matches(getattr(wgfft, name)(x), getattr(scipy.fft, name)(x))


def test_a_long_signal_is_filtered_and_averaged_in_parts(little_memory):
    x, taps = noise(50_000), noise(31)
    assert_matches(wgfft.signal.fftconvolve(x, taps), scipy.signal.fftconvolve(x, taps))
    assert_matches(wgfft.signal.welch(x, nperseg=64)[1], scipy.signal.welch(x, nperseg=64)[1])


def test_a_long_signal_has_an_stft_and_its_inverse(little_memory):
    x = noise(50_000)
    spectra = wgfft.signal.stft(x, nperseg=64)[2]
    assert_matches(spectra, scipy.signal.stft(x, nperseg=64)[2])
    assert_matches(wgfft.signal.istft(spectra)[1][: x.size], x)


@pytest.mark.parametrize(
    "call",
    [
        lambda signal, x: signal.hilbert(x),
        lambda signal, x: signal.periodogram(x, window="hann")[1],
        lambda signal, x: signal.resample(x, 96 * 96),
        lambda signal, x: signal.zoom_fft(x, [0.25, 0.5], 512),
    ],
)
def test_one_line_of_a_spectral_job_may_exceed_the_limit(little_memory, call):
    x = noise(128 * 128) + 1
    expected = call(scipy.signal, x.astype("f8"))
    assert_matches(
        call(wgfft.signal, x), expected.astype("c8" if np.iscomplexobj(expected) else "f4")
    )


def test_a_mapped_file_is_transformed_in_place(little_memory, tmp_path):
    x = noise((128, 128), "c8")
    np.save(tmp_path / "x.npy", x)
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r+")
    wgfft.fft2(mapped, out=mapped)
    mapped.flush()
    assert_matches(np.load(tmp_path / "x.npy"), scipy.fft.fft2(x))


@pytest.mark.parametrize("limit", [0, -1, 1 << 64])
def test_a_limit_must_be_positive(limit):
    with pytest.raises(ValueError, match="positive number of bytes"):
        wgfft.set_memory_limit(limit)
