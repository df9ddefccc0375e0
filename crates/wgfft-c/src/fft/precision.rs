//! Chooses between native and emulated f64.

use std::env;

use parking_lot::Mutex;
use wgfft::Precision;
use wgfft::wgpu::Features;

use super::description::Scalar;
use crate::error::{Result, ensure};
use crate::gpu::Gpu;

const EMULATION_VARIABLE: &str = "WGFFT_ALLOW_EMULATED_F64";

/// The program's own choice, which overrides the environment variable.
static ALLOWS_EMULATION: Mutex<Option<bool>> = Mutex::new(None);

pub fn allow_emulated_f64(allows: bool) {
    *ALLOWS_EMULATION.lock() = Some(allows);
}

pub fn choose_precision(gpu: &Gpu, scalar: Scalar) -> Result<Precision> {
    if scalar != Scalar::F64 {
        return Ok(Precision::Single);
    } else if gpu.device().features().contains(Features::SHADER_F64) {
        return Ok(Precision::Double);
    }
    let is_allowed = ALLOWS_EMULATION.lock().unwrap_or_else(|| {
        let value = env::var(EMULATION_VARIABLE).unwrap_or_default().to_lowercase();
        ["1", "true", "yes", "on"].contains(&value.trim())
    });
    ensure!(
        is_allowed,
        NotSupported,
        "this GPU has no f64. To emulate it, with a relative error of at most 1e-13, call wgfftAllowEmulatedDouble(1) or set {EMULATION_VARIABLE}=1"
    );
    Ok(Precision::EmulatedDouble)
}
