//! The functions that create and destroy plans, and that ask for the size of a work area.

use std::ffi::c_int;

use super::arguments::Out;
use super::boundary::{cufft_call, cufft_cleanup};
use super::descriptions::basic;
use crate::error::Result;
use crate::fft::{Description, FftPlan};
use crate::handles::{devices, plans};

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftCreate(plan: Out<c_int>) -> c_int {
    cufft_call(|| plan.set_or_clear("plan", plans::create))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftDestroy(plan: c_int) -> c_int {
    cufft_cleanup(|| plans::destroy(plan))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftGetSize(plan: c_int, work_bytes: Out<usize>) -> c_int {
    cufft_call(|| {
        plans::with(plan, |plan| work_bytes.set("workSize", || Ok(plan.made()?.work_bytes)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftXtSetWorkAreaPolicy(
    plan: c_int,
    _policy: c_int,
    work_bytes: Out<usize>,
) -> c_int {
    cufft_call(|| {
        plans::with(plan, |plan| {
            if let Ok(made) = plan.made() {
                work_bytes.set_if_given(made.work_bytes);
            }
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftPlan1d(plan: Out<c_int>, nx: c_int, kind: c_int, batch: c_int) -> c_int {
    create_and_make(plan, || basic(&[nx], kind, batch))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftPlan2d(plan: Out<c_int>, nx: c_int, ny: c_int, kind: c_int) -> c_int {
    create_and_make(plan, || basic(&[nx, ny], kind, 1))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftPlan3d(
    plan: Out<c_int>,
    nx: c_int,
    ny: c_int,
    nz: c_int,
    kind: c_int,
) -> c_int {
    create_and_make(plan, || basic(&[nx, ny, nz], kind, 1))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftMakePlan1d(
    plan: c_int,
    nx: c_int,
    kind: c_int,
    batch: c_int,
    work_bytes: Out<usize>,
) -> c_int {
    make(plan, || basic(&[nx], kind, batch), work_bytes)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftMakePlan2d(
    plan: c_int,
    nx: c_int,
    ny: c_int,
    kind: c_int,
    work_bytes: Out<usize>,
) -> c_int {
    make(plan, || basic(&[nx, ny], kind, 1), work_bytes)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftMakePlan3d(
    plan: c_int,
    nx: c_int,
    ny: c_int,
    nz: c_int,
    kind: c_int,
    work_bytes: Out<usize>,
) -> c_int {
    make(plan, || basic(&[nx, ny, nz], kind, 1), work_bytes)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftGetSize1d(
    plan: c_int,
    nx: c_int,
    kind: c_int,
    batch: c_int,
    work_bytes: Out<usize>,
) -> c_int {
    get_size(plan, || basic(&[nx], kind, batch), work_bytes)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftGetSize2d(
    plan: c_int,
    nx: c_int,
    ny: c_int,
    kind: c_int,
    work_bytes: Out<usize>,
) -> c_int {
    get_size(plan, || basic(&[nx, ny], kind, 1), work_bytes)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftGetSize3d(
    plan: c_int,
    nx: c_int,
    ny: c_int,
    nz: c_int,
    kind: c_int,
    work_bytes: Out<usize>,
) -> c_int {
    get_size(plan, || basic(&[nx, ny, nz], kind, 1), work_bytes)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftEstimate1d(
    nx: c_int,
    kind: c_int,
    batch: c_int,
    work_bytes: Out<usize>,
) -> c_int {
    estimate(|| basic(&[nx], kind, batch), work_bytes)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftEstimate2d(
    nx: c_int,
    ny: c_int,
    kind: c_int,
    work_bytes: Out<usize>,
) -> c_int {
    estimate(|| basic(&[nx, ny], kind, 1), work_bytes)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftEstimate3d(
    nx: c_int,
    ny: c_int,
    nz: c_int,
    kind: c_int,
    work_bytes: Out<usize>,
) -> c_int {
    estimate(|| basic(&[nx, ny, nz], kind, 1), work_bytes)
}

pub fn create_and_make(plan: Out<c_int>, describe: impl FnOnce() -> Result<Description>) -> c_int {
    let create = || {
        let (description, handle) = (describe()?, plans::create()?);
        let made = plans::with(handle, |plan| plan.make(description));
        made.map(|_| handle).inspect_err(|_| _ = plans::destroy(handle))
    };
    cufft_call(|| plan.set_or_clear("plan", create))
}

pub fn make(
    plan: c_int,
    describe: impl FnOnce() -> Result<Description>,
    work_bytes: Out<usize>,
) -> c_int {
    cufft_call(|| plans::with(plan, |plan| work_bytes.set("workSize", || plan.make(describe()?))))
}

pub fn get_size(
    plan: c_int,
    describe: impl FnOnce() -> Result<Description>,
    work_bytes: Out<usize>,
) -> c_int {
    estimate(|| plans::with(plan, |_| describe()), work_bytes)
}

/// The size is exact, because this makes the plan. The device keeps its kernels for the real one.
pub fn estimate(describe: impl FnOnce() -> Result<Description>, work_bytes: Out<usize>) -> c_int {
    let measure = || {
        let (description, gpu) = (describe()?, &devices::current()?.gpu);
        gpu.with_driver(|| Ok(FftPlan::new(gpu, description)?.work_bytes))
    };
    cufft_call(|| work_bytes.set("workSize", measure))
}
