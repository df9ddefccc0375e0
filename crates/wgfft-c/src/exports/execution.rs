//! The functions that run a plan, and that say where it runs.

use std::ffi::c_int;

use super::boundary::cufft_call;
use super::descriptions::{C2C, C2R, D2Z, R2C, Z2D, Z2Z, fourier_type};
use crate::error::{Result, ensure, error};
use crate::fft::{Io, Operation};
use crate::handles::plans;

const FORWARD: c_int = -1;
const INVERSE: c_int = 1;

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftExecC2C(
    plan: c_int,
    input: usize,
    output: usize,
    direction: c_int,
) -> c_int {
    execute(plan, Some(C2C), Io { input, output }, direction)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftExecR2C(plan: c_int, input: usize, output: usize) -> c_int {
    execute(plan, Some(R2C), Io { input, output }, FORWARD)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftExecC2R(plan: c_int, input: usize, output: usize) -> c_int {
    execute(plan, Some(C2R), Io { input, output }, INVERSE)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftExecZ2Z(
    plan: c_int,
    input: usize,
    output: usize,
    direction: c_int,
) -> c_int {
    execute(plan, Some(Z2Z), Io { input, output }, direction)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftExecD2Z(plan: c_int, input: usize, output: usize) -> c_int {
    execute(plan, Some(D2Z), Io { input, output }, FORWARD)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftExecZ2D(plan: c_int, input: usize, output: usize) -> c_int {
    execute(plan, Some(Z2D), Io { input, output }, INVERSE)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftXtExec(
    plan: c_int,
    input: usize,
    output: usize,
    direction: c_int,
) -> c_int {
    execute(plan, None, Io { input, output }, direction)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftSetStream(plan: c_int, stream: usize) -> c_int {
    cufft_call(|| plans::with(plan, |plan| plan.set_stream(stream)))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftSetWorkArea(plan: c_int, address: usize) -> c_int {
    cufft_call(|| plans::with(plan, |plan| plan.set_work_area(address)))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftSetAutoAllocation(plan: c_int, allocates: c_int) -> c_int {
    cufft_call(|| plans::with(plan, |plan| plan.set_auto_allocation(allocates != 0)))
}

/// `kind` is the `cufftType` that the program's function is for, if it is for only one.
fn execute(plan: c_int, kind: Option<c_int>, addresses: Io<usize>, direction: c_int) -> c_int {
    cufft_call(|| {
        plans::with(plan, |plan| {
            let description = &plan.made()?.description;
            if let Some((operation, scalar)) = kind.map(fourier_type).transpose()? {
                ensure!(
                    operation == description.operation && scalar == description.scalar,
                    InvalidType,
                    "this function runs {operation} in {scalar}, but the plan is {} in {}",
                    description.operation,
                    description.scalar
                );
            }
            plan.execute(addresses, is_inverse(&description.operation, direction)?)
        })
    })
}

fn is_inverse(operation: &Operation, direction: c_int) -> Result<bool> {
    match (operation, direction) {
        // cuFFT's manual says that a real transform ignores the direction.
        (Operation::R2c | Operation::C2r, _) | (_, FORWARD) => Ok(false),
        (Operation::C2c | Operation::Trig(_), INVERSE) => Ok(true),
        (_, INVERSE) => Err(error!(InvalidValue, "{operation} has no inverse: use CUFFT_FORWARD")),
        _ => Err(error!(
            InvalidValue,
            "`direction` is {direction}, but must be CUFFT_FORWARD or CUFFT_INVERSE"
        )),
    }
}
