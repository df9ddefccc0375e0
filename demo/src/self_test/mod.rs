//! Runs a sample of transforms on the browser's WebGPU, and compares each with an f64 oracle.

mod case;
#[path = "../../../tests/support/direct.rs"]
mod direct;
mod extra;
#[allow(dead_code, reason = "the library's tests use the rest")]
#[path = "../../../tests/support/oracle.rs"]
mod oracle;
mod route;
mod sample;

use wasm_bindgen::prelude::*;
use wgfft::{Context, wgpu};

use crate::Gpu;
use case::{Case, Device};

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

#[wasm_bindgen]
pub struct SelfTest {
    fullest: Context,
    plainest: Context,
    cases: Vec<Case>,
}

/// How one case went.
#[wasm_bindgen(getter_with_clone)]
pub struct Outcome {
    pub name: String,
    /// The printed plan, or why there is no result.
    pub detail: String,
    /// Relative, in the L2 norm. NaN if there is no result.
    pub error: f64,
    pub bound: f64,
}

#[wasm_bindgen]
impl SelfTest {
    pub async fn open(gpu: &Gpu, is_thorough: bool) -> Result<SelfTest, JsError> {
        let cases = if is_thorough { sample::thorough() } else { sample::quick() };
        Ok(Self { fullest: gpu.0.clone(), plainest: plainest_device().await?, cases })
    }

    pub fn count(&self) -> usize {
        self.cases.len()
    }

    pub async fn run(&self, number: usize) -> Outcome {
        let case = &self.cases[number];
        let gpu = match case.device {
            Device::Fullest => &self.fullest,
            Device::Plainest => &self.plainest,
        };
        let (detail, error) =
            case.measure(gpu).await.unwrap_or_else(|failure| (failure.to_string(), f64::NAN));
        Outcome { name: case.to_string(), detail, error, bound: case.bound() }
    }
}

async fn plainest_device() -> Result<Context, JsError> {
    let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await?;
    let (device, queue) = adapter.request_device(&Default::default()).await?;
    Ok(Context::from_device(device, queue)?)
}
