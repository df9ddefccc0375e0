"""A device that is lost or runs out of memory. `scripts/test-rigs failing` runs these tests."""

import pytest

pytestmark = pytest.mark.failing_driver


def test_a_lost_device_raises_and_the_next_call_opens_another(run_python):
    program = """
        x = np.ones(4, "f4")
        array, plan = wgfft.asarray(x), wgfft.Plan("rfft", 4, "f4")
        queued = wgfft.rfft(array)

        def reset():
            # The failing driver loses the device once a buffer has this array's size.
            wgfft.fft(np.ones((0xDEA00 // 16, 2), "c8"))

        for use in (reset, queued.__array__, array.copy, lambda: plan(x)):
            try:
                use()
            except wgfft.DeviceError:
                print("raised")
        print(wgfft.rfft(x).real)
    """
    assert run_python(program) == "raised\n" * 4 + "[4. 0. 0.]\n"


def test_cached_memory_is_freed_before_the_device_is_reported_full(run_python):
    program = """
        def allocate(mebibytes):
            return wgfft.fft(wgfft.asarray(np.ones((0, 1), "c8")), n=mebibytes << 17, axis=0)

        # The failing driver has 1600 MiB. The first array is dropped, but its buffer is cached.
        allocate(700)
        kept = allocate(800)
        try:
            allocate(900)
        except MemoryError:
            print("full")
        print(complex(kept[-1, 0]), wgfft.rfft([1, 1]).real)
    """
    assert run_python(program) == "full\n0j [2. 0.]\n"
