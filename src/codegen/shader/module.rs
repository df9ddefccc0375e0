//! The generator's entry point.

use super::emulation::ExactProduct;
use super::fused::{clean_up_wgsl, fused_wgsl};
use super::plain::plain_wgsl;
use crate::ir::Shader;

/// Returns the source of a compute shader. One in emulated f64 needs an `exact_product`.
pub fn wgsl(shader: &Shader, exact_product: Option<ExactProduct>) -> String {
    match shader {
        Shader::Plain(kernel) => plain_wgsl(kernel, exact_product),
        Shader::Fused(fused) => fused_wgsl(fused),
        Shader::CleanUp(fused) => clean_up_wgsl(fused),
    }
}

/// Returns the source of a compute shader, in the form that is right on every device.
#[cfg(test)]
pub fn wgsl_for_any_device(shader: &Shader) -> String {
    wgsl(shader, shader.precision().is_emulated().then_some(ExactProduct::Split))
}
