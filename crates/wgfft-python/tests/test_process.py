"""Importing, threads, Ctrl-C, fork and exit."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
import wgfft
from support import assert_matches, noise

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc or fork")


@linux_only
def test_importing_loads_no_driver_and_no_scipy(run_python):
    program = """
        import sys
        wgfft.next_fast_len(5), wgfft.fftfreq(4), wgfft.synchronize(), wgfft.plan_cache.clear()
        libraries = open("/proc/self/maps").read()
        print([name for name in ("libvulkan", "libEGL") if name in libraries], "scipy" in sys.modules)
    """
    assert run_python(program) == "[] False\n"


def test_many_threads_get_their_own_results(each_adapter):
    plan = wgfft.Plan("fft", (5, 8), "c8")

    def work(seed):
        x, taps = noise((5, 8), "c8", seed), noise((1, 3), "c8", seed)
        for _ in range(10):
            spectrum = wgfft.fft(wgfft.asarray(x)) * seed
            assert_matches(spectrum, scipy.fft.fft(x) * seed, on_device=True)
            assert_matches(plan(x), scipy.fft.fft(x))
            assert_matches(wgfft.signal.fftconvolve(x, taps)[0], np.convolve(x[0], taps[0]))
        wgfft.plan_cache.clear()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(1, 13)))


def test_a_call_releases_the_gil():
    # With this interval, the other thread runs only if a call gives up the GIL.
    x, may_start, has_run = noise((100_000, 4), "c8"), threading.Lock(), []
    wgfft.fft(x)
    may_start.acquire()
    thread = threading.Thread(target=lambda: has_run.append(may_start.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        may_start.release()
        wgfft.fft(x)
        assert has_run
    finally:
        sys.setswitchinterval(interval)
        thread.join()


@posix_only
def test_ctrl_c_ends_a_long_call_and_later_calls_work(run_python):
    program = """
        import os, signal, threading, time
        # A job that a shell starts in the background ignores this signal.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        x = np.broadcast_to(np.ones(4, np.float32), (1 << 26, 4))
        out = np.zeros((1 << 26, 3), np.complex64)

        def interrupt_once_it_has_begun():
            while out[0, 0] == 0:
                time.sleep(0.001)
            os.kill(os.getpid(), signal.SIGINT)

        threading.Thread(target=interrupt_once_it_has_begun).start()
        try:
            wgfft.rfft(x, out=out)
        except KeyboardInterrupt:
            print("interrupted")
        print(wgfft.rfft(x[0]).real, out[-1, 0].real)
    """
    assert run_python(program) == "interrupted\n[4. 0. 0.] 0.0\n"


@linux_only
def test_a_child_that_is_forked_before_the_first_call_works(run_python):
    program = """
        import os
        child = os.fork()
        assert wgfft.rfft(np.ones(4, "f4"))[0] == 4
        if child:
            print(os.waitpid(child, 0)[1])
    """
    assert run_python(program) == "0\n"


@linux_only
def test_a_child_that_is_forked_later_gets_an_error_or_scipy(run_python):
    program = """
        import ctypes, os, signal, sys, threading, scipy.fft
        x = np.ones(4, "f4")
        array, plan = wgfft.asarray(x), wgfft.Plan("rfft", 4, "f4")

        def keep_busy():
            while True:
                np.asarray(wgfft.rfft(array) * 2)

        threading.Thread(target=keep_busy, daemon=True).start()
        for _ in range(5):
            if child := os.fork():
                code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
                print(code, plan(x)[0].real, flush=True)
                continue
            signal.alarm(30)
            # This stands for a driver's destructor that waits for one of the parent's threads.
            libc = ctypes.CDLL(None)
            libc.on_exit(libc.pause, None)
            uses = [wgfft.adapters, wgfft.synchronize, array.copy, array.__array__, plan.__str__]
            for use in [*uses, lambda: wgfft.rfft(x), lambda: wgfft.set_adapter(None)]:
                try:
                    use()
                    sys.exit(1)
                except wgfft.UnsupportedError as error:
                    assert "spawn" in str(error)
            with scipy.fft.set_backend(wgfft):
                assert scipy.fft.rfft(x)[0] == 4
            del array, plan, uses
            wgfft.plan_cache.clear()
            sys.exit(7)
    """
    assert run_python(program) == "7 4.0\n" * 5


def test_exit_is_clean_with_busy_threads_and_unfinished_work(run_python):
    program = """
        import atexit, itertools, threading
        array = wgfft.asarray(np.ones((1 << 20, 4), "c8"))
        started = threading.Barrier(3)

        def keep_planning(first):
            started.wait()
            for n in itertools.count(first):
                wgfft.fft(np.ones(n, "c8"))

        for first in (100, 200):
            threading.Thread(target=keep_planning, args=(first,), daemon=True).start()
        started.wait()
        pending = wgfft.fft(array)[0] * 2
        atexit.register(lambda: print(complex(pending[0])))
    """
    assert run_python(program) == "(8+0j)\n"


def test_exit_handlers_and_the_threads_that_they_wait_for_may_still_transform(run_python):
    program = """
        import atexit, queue, threading
        jobs = queue.Queue()
        atexit.register(lambda: (jobs.put([1, 1]), jobs.join(), print(wgfft.rfft([2, 2]).real)))
        wgfft.rfft([0, 0])

        def work():
            print(wgfft.rfft(jobs.get()).real)
            jobs.task_done()

        threading.Thread(target=work, daemon=True).start()
    """
    assert run_python(program) == "[2. 0.]\n[4. 0.]\n"


@posix_only
def test_ctrl_c_ends_measuring_so_that_the_process_can_exit(run_python):
    program = """
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        wgfft.get_adapter()
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            for n in range(360, 3600, 24):
                wgfft.Plan("fft2", (n, n), "c8", measure=3600)
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert run_python(program) == "interrupted\n"


@linux_only
def test_a_gpu_without_compute_shaders_takes_numpy_arrays(run_python):
    program = """
        x = np.arange(4, dtype="f4")
        print(wgfft.ihfft(x).imag.tolist(), wgfft.signal.fftconvolve(x, x[:2]).round().astype(int))
        try:
            wgfft.asarray(x)
        except wgfft.UnsupportedError as error:
            print(str(error).split(": ")[-1])
    """
    opengl_33 = {"MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLSL_VERSION_OVERRIDE": "330"}
    output = run_python(program, WGPU_BACKEND="gl", LIBGL_ALWAYS_SOFTWARE="1", **opengl_33)
    assert output.replace("-0.0", "0.0") == "[0.0, -0.5, 0.0] [0 0 1 2 3]\nuse NumPy arrays\n"
