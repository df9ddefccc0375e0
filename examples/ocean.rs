//! Renders an ocean surface, and shows how to use wgfft with your own wgpu device and shaders.
//!
//! A compute shader fills a buffer with the spectrum of the waves. The plan transforms that buffer
//! into a texture of heights and slopes, and a render pass draws the texture. All three steps run
//! in one submit.

mod common;
mod ocean {
    pub mod passes;
}

use std::path::PathBuf;
use std::process::ExitCode;

use anstream::println;
use anyhow::{Context as _, Result};
use clap::Parser;
use wgfft::{Complex32, Context, Transform, wgpu};

use ocean::passes::{self, PICTURE, SIDE, SURFACE_FORMAT};

/// Draws an ocean surface from a wave spectrum.
#[derive(Parser)]
struct Args {
    #[arg(value_name = "OUT.png", default_value = "ocean.png")]
    output: PathBuf,
    /// Print the plan
    #[arg(long)]
    explain: bool,
}

fn main() -> ExitCode {
    common::run(ocean)
}

fn ocean(Args { output, explain }: Args) -> Result<()> {
    let (device, queue) = pollster::block_on(open_device())?;
    let gpu = Context::from_device(device.clone(), queue.clone())?;
    eprintln!("adapter: {gpu}");

    // The last axis holds two complex channels. Each packs two real fields as its real and
    // imaginary parts, so the four fields fill one RGBA texel.
    let side = SIDE as usize;
    let fields = Transform::c2c(&[side, side, 2]).axes(&[0, 1]).inverse().centered();
    let plan = gpu.plan(&fields.output_texture(SURFACE_FORMAT))?;
    if explain {
        println!("{plan}");
    }

    let spectrum = gpu.buffer::<Complex32>(plan.input().span())?;
    let surface = passes::surface(&device);
    let pixels = gpu.buffer::<[u8; 4]>((PICTURE.0 * PICTURE.1) as usize)?;
    let mut encoder = device.create_command_encoder(&Default::default());
    passes::fill_spectrum(&device, &mut encoder, &spectrum);
    plan.encode(&mut encoder, &spectrum, &surface)?;
    passes::draw(&device, &mut encoder, &surface, &pixels);
    queue.submit([encoder.finish()]);

    let pixels: Vec<[u8; 4]> = gpu.download(&pixels)?;
    let colours = Vec::from_iter(pixels.into_iter().flat_map(|[r, g, b, _]| [r, g, b]));
    common::files::save(&[(&output, &common::png(PICTURE, &colours)?)])?;
    println!("drew {SIDE} × {SIDE} waves into {}", output.display());
    Ok(())
}

/// Opens a device as a renderer would. wgfft needs no optional features.
async fn open_device() -> Result<(wgpu::Device, wgpu::Queue)> {
    // A real renderer already has an adapter. This example uses the one that wgfft would choose.
    let best = Context::new_async().await?.device().adapter_info();
    let mut adapters = Context::adapters_async().await.into_iter();
    let adapter =
        adapters.find(|adapter| adapter.get_info() == best).context("the adapter is gone")?;
    let descriptor =
        wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
    adapter.request_device(&descriptor).await.context("the adapter could not be opened")
}
