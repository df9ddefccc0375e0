#!/usr/bin/env python3
"""Time CuPy's C2C of a cube in f32, on the device and from host to host, as benches/large.rs times wgfft's."""

import argparse

import cupy
import cupyx.scipy.fft
import numpy as np
from host_clock import microseconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edge", type=int, default=1024, help="the points along each axis")
    edge = parser.parse_args().edge

    numbers = cupy.random.default_rng(0).standard_normal((edge, edge, 2 * edge), cupy.float32)
    cube = numbers.view(cupy.complex64)
    spectrum, plan = cupy.empty_like(cube), cupyx.scipy.fft.get_fft_plan(cube)
    on_device = microseconds(
        lambda: plan.fft(cube, spectrum, cupy.cuda.cufft.CUFFT_FORWARD),
        cupy.cuda.Device().synchronize,
    )
    host_input = cube.get()
    host_output = np.copy(host_input)
    on_host = microseconds(lambda: cupy.fft.fftn(cupy.asarray(host_input)).get(out=host_output))
    print(f"case\tms\ndevice\t{on_device / 1e3:.2f}\nhost\t{on_host / 1e3:.2f}")


if __name__ == "__main__":
    main()
