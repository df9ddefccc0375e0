"""wgfft as SciPy's back end."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import wgfft
from support import assert_matches, noise


def plan_lookups():
    info = wgfft.plan_cache.info()
    return info.hits + info.misses


def test_scipy_and_its_signal_functions_run_on_the_gpu():
    x, before = noise((4, 6)), plan_lookups()
    with scipy.fft.set_backend(wgfft, only=True):
        results = scipy.fft.fft2(x=x), scipy.signal.hilbert(x)
        on_device = scipy.fft.dct(wgfft.asarray(x))
    assert plan_lookups() == before + 4
    assert_matches(results[0], scipy.fft.fft2(x))
    assert_matches(results[1], scipy.signal.hilbert(x))
    assert_matches(on_device, scipy.fft.dct(x), on_device=True)


def test_small_arrays_can_be_left_to_scipy():
    with scipy.fft.set_backend(wgfft.Backend(min_size=8)):
        for x, lookups in [([1.0] * 4, 0), (noise((2, 4)), 1), (wgfft.asarray(noise(4)), 1)]:
            before = plan_lookups()
            assert_matches(
                np.asarray(scipy.fft.fft(x)),
                np.fft.fft(x).astype(np.result_type(np.asarray(x), 1j)),
            )
            assert plan_lookups() == before + lookups


def test_functions_that_wgfft_lacks_are_left_to_scipy():
    expected = scipy.fft.fht(np.ones(4), 0.1, 0.5)
    with scipy.fft.set_backend(wgfft):
        assert_matches(scipy.fft.fht(np.ones(4), 0.1, 0.5), expected)


def test_mistakes_are_not_hidden_by_a_fallback():
    with scipy.fft.set_backend(wgfft), pytest.raises(ValueError, match="norm"):
        scipy.fft.fft([1, 2], norm="none")


FALLBACKS = """
import warnings, scipy.fft
wgfft.set_adapter(next(a for a in wgfft.adapters() if not a.has_f64))
scipy.fft.set_global_backend(wgfft)
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    for _ in range(3):
        assert scipy.fft.rfft(np.full(4, 0.1)).tolist() == [0.4, 0, 0]
    assert scipy.fft.rfft(np.ones(4, np.float32)).dtype == np.complex64
for warning in caught:
    assert (warning.category, warning.filename) == (wgfft.FallbackWarning, "<string>")
    print(warning.message)
print(len(wgfft.plan_cache), "plans")
"""


def test_without_f64_the_first_fallback_warns_and_names_the_setting(run_python):
    warning, plans = run_python(FALLBACKS, WGFFT_ALLOW_EMULATED_F64="").splitlines()
    assert "wgfft.allow_emulated_f64()" in warning and "WGFFT_ALLOW_EMULATED_F64=1" in warning
    assert plans == "1 plans"


def test_the_setting_overrides_the_environment(without_f64, monkeypatch):
    monkeypatch.setattr("wgfft._device._allows_emulation", None)
    x = noise(8, "f8")
    assert_matches(wgfft.rfft(x), scipy.fft.rfft(x))
    wgfft.allow_emulated_f64(False)
    for function in (wgfft.rfft, wgfft.asarray, lambda x: wgfft.asarray(x, "f4") * x):
        with pytest.raises(wgfft.UnsupportedError, match="allow_emulated_f64"):
            function(x)
    monkeypatch.delenv("WGFFT_ALLOW_EMULATED_F64")
    wgfft.allow_emulated_f64()
    assert_matches(wgfft.rfft(x), scipy.fft.rfft(x))


def test_without_any_gpu_scipy_takes_over_and_a_direct_call_raises(run_python):
    program = """
        import scipy.fft
        with scipy.fft.set_backend(wgfft):
            print(scipy.fft.fft([1, 1]).real)
        try:
            wgfft.fft([1, 1])
        except wgfft.UnsupportedError as error:
            print(error)
    """
    result, message = run_python(program, WGPU_ADAPTER_NAME="no such card").splitlines()
    assert result == "[2. 0.]" and "no such card" in message
