"""The choice of adapter, the plan cache, and explicit plans."""

import numpy as np
import pytest
import scipy.fft
import wgfft
from support import assert_matches, noise

CALIBRATE = """
    @group(1) @binding(0) var<storage> gains: array<Real>;
    @group(1) @binding(1) var<storage> shifts: array<i32>;
    @group(1) @binding(2) var<storage, read_write> first_bins: array<Real>;

    fn calibrated(sample: Real, index: array<u32, 2>) -> Real {
        return sample * gains[index[0]] + Real(shifts[0]);
    }

    fn recorded(bin: vec2<Real>, index: array<u32, 2>) -> vec2<Real> {
        if index[1] == 0 { first_bins[index[0]] = bin.x; }
        return bin;
    }
"""


def test_an_adapter_is_chosen_by_entry_index_or_name():
    listed = wgfft.adapters()
    try:
        for choice, expected in [(listed[-1], -1), (0, 0), (listed[0].name[1:].upper(), 0)]:
            wgfft.set_adapter(choice)
            assert wgfft.get_adapter() == listed[expected]
        for missing in ("no such card", len(listed)):
            with pytest.raises(ValueError, match="the adapters are"):
                wgfft.set_adapter(missing)
    finally:
        wgfft.set_adapter(None)


def test_arrays_stay_on_their_device():
    old = wgfft.asarray(noise(4))
    wgfft.set_adapter(None)
    assert_matches(wgfft.rfft(old * np.ones(4, "f4")), scipy.fft.rfft(noise(4)), on_device=True)
    with pytest.raises(ValueError, match="one device"):
        old + wgfft.asarray(noise(4))


def test_the_cache_keeps_the_most_recent_plans_within_its_limits():
    cache = wgfft.plan_cache
    limits = cache.info()
    cache.clear()
    try:
        cache.set_limits(max_plans=2)
        for rows in (2, 3, 2, 4, 2):
            wgfft.fft(noise((rows, 4)))
        assert cache.info()[:4] == (2, 3, 2, 2)
        assert "batch of 4" in str(cache) and "batch of 3" not in str(cache)

        cache.set_limits(max_scratch_bytes=0)
        for rows in (2, 3):
            wgfft.irfft2(noise((rows, 300, 300), "c8"))
        assert len(cache) == 1 and cache.info().scratch_bytes > 0
        with pytest.raises(ValueError, match="negative"):
            cache.set_limits(max_plans=-1)
    finally:
        cache.set_limits(limits.max_plans, limits.max_scratch_bytes)
    cache.clear()
    assert cache.info()[:3] == (0, 0, 0)


@pytest.mark.parametrize(
    ("name", "dtype", "arguments"),
    [
        ("rfft", "i2", {}),
        ("ifft2", "c8", {"s": (2, 6)}),
        ("dctn", "c8", {"type": 3, "norm": "ortho"}),
    ],
)
def test_a_plan_computes_what_its_function_does(name, dtype, arguments):
    x = noise((2, 3, 4), dtype)
    plan, expected = (
        wgfft.Plan(name, x.shape, dtype, **arguments),
        getattr(scipy.fft, name)(x, **arguments),
    )
    assert plan.output_shape == expected.shape and "dispatches:" in str(plan)
    assert_matches(plan(np.asfortranarray(x)), expected)
    assert_matches(plan(wgfft.asarray(np.asfortranarray(x))), expected, on_device=True)


def test_a_plan_works_in_place_and_as_scipys_plan_argument():
    x, plan = noise(4, "c8"), wgfft.Plan("fft", 4, "c8", measure=0.1)
    array = wgfft.asarray(x)
    assert_matches(plan(array, out=array), scipy.fft.fft(x), on_device=True)
    with scipy.fft.set_backend(wgfft):
        result = scipy.fft.fft(x, plan=plan)
        with pytest.raises(ValueError, match="other arguments"):
            scipy.fft.ifft(x, plan=plan)
    assert_matches(result, scipy.fft.fft(x))


@pytest.mark.parametrize("on_device", [False, True])
def test_callbacks_read_and_write_their_bindings(on_device):
    callbacks = wgfft.Callbacks(CALIBRATE, load="calibrated", store="recorded")
    plan = wgfft.Plan("rfft", (3, 8), "f4", callbacks=callbacks)
    x, gains, first_bins = noise((3, 8)), np.array([1, 2, 3]), wgfft.asarray(np.zeros(3, "f4"))
    # The bits of this integer are a signalling NaN, which a conversion would change.
    shift = -5_000_000
    bindings = {"gains": gains * 10**7, "shifts": [shift], "first_bins": first_bins}
    expected = scipy.fft.rfft(x * gains[:, None] * 1e7 + shift).astype("c8")
    assert_matches(
        plan(wgfft.asarray(x) if on_device else x, bindings=bindings), expected, on_device
    )
    assert_matches(first_bins, expected[:, 0].real, on_device=True)


def test_callbacks_have_named_constants():
    source = "fn load(x: Real, index: array<u32, 1>) -> Real { return x * GAIN + Real(index[0] * STEP); }"
    callbacks = wgfft.Callbacks(source, load="load", constants={"GAIN": 0.5, "STEP": 3})
    assert wgfft.Plan("rfft", 2, "f4", callbacks=callbacks)(np.ones(2, "f4"))[0] == 4


def test_a_struct_of_several_types_takes_a_structured_array():
    source = """
        struct Gain { factor: f32, repeats: u32 }
        @group(1) @binding(0) var<uniform> gain: Gain;
        fn load(x: Real, index: array<u32, 1>) -> Real { return x * gain.factor * f32(gain.repeats); }
    """
    plan = wgfft.Plan("rfft", 2, "f4", callbacks=wgfft.Callbacks(source, load="load"))
    gain = np.array([(0.5, 6), (0, 0)], "f4,u4")
    assert plan(np.ones(2, "f4"), bindings={"gain": gain})[0] == 6
    with pytest.raises(ValueError, match="structured array"):
        plan(np.ones(2, "f4"), bindings={"gain": [0.5, 6]})


def test_mistakes_with_plans_raise_clear_errors():
    plan = wgfft.Plan("rfft", (3, 8), "f4", callbacks=wgfft.Callbacks(CALIBRATE, load="calibrated"))
    x = noise((3, 8))

    def call(**changes):
        return plan(x, bindings={"gains": [1, 1, 1], "shifts": [0], "first_bins": x, **changes})

    mistakes = {
        "name such as": lambda: wgfft.Plan("fourier", 4, "f4"),
        "seconds": lambda: wgfft.Plan("fft", 4, "f4", measure=-1),
        "oops": lambda: wgfft.Plan("fft", 4, "f4", callbacks=wgfft.Callbacks("oops", load="f")),
        "this plan takes": lambda: plan(x.astype("f8")),
        "the callbacks declare": lambda: plan(x, bindings={"volume": [1.0]}),
        "fit in i32": lambda: call(shifts=[1 << 31]),
        "holds i32, but was given float64": lambda: call(shifts=[0.5]),
        "device array of float64": lambda: call(gains=wgfft.asarray(np.ones(3))),
        "is a slice": lambda: call(gains=wgfft.asarray(np.ones(9, "f4"))[2:]),
        "no elements": lambda: wgfft.Plan("fft", 0, "c8", s=4),
        "larger than any": lambda: wgfft.Plan("fft", 4, "c8", s=2**70),
    }
    for words, mistake in mistakes.items():
        with pytest.raises(ValueError, match=words):
            mistake()
