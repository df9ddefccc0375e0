//! Runs a plan on host memory that kernels cannot access, by streaming it through the device.

use wgfft::{Complex, Element, ElementType, Plan, f16};

use super::io::Io;
use crate::copy::HostSpan;
use crate::memory::Region;

/// `plan` must be out of place. The arrays may overlap only within each entry of the batch.
pub fn run_on_host(plan: &Plan, arrays: &Io<Region>) -> wgfft::Result<()> {
    match plan.input().element() {
        ElementType::F16 | ElementType::ComplexF16 => run::<f16>(plan, arrays),
        ElementType::F64 | ElementType::Complex64 => run::<f64>(plan, arrays),
        _ => run::<f32>(plan, arrays),
    }
}

fn run<R: Element>(plan: &Plan, arrays: &Io<Region>) -> wgfft::Result<()>
where
    Complex<R>: Element,
{
    let Io { input, output } = &arrays.as_ref().map(HostSpan::new);
    match (plan.input().element() == R::TYPE, plan.output().element() == R::TYPE) {
        (true, true) => plan.run_with::<R, R>(input, output),
        (true, false) => plan.run_with::<R, Complex<R>>(input, output),
        (false, true) => plan.run_with::<Complex<R>, R>(input, output),
        (false, false) => plan.run_with::<Complex<R>, Complex<R>>(input, output),
    }
}
