//! Smooths 50 samples with 11 taps: one dispatch, and no transfer that you did not ask for.

mod common;

use std::process::ExitCode;

use anstream::println;
use anyhow::Result;
use clap::Parser;
use wgfft::{Complex64, Mode, Transform};

const SAMPLES: usize = 50;
const TAPS: usize = 11;

/// Convolves a short signal with a filter, checks the result and profiles the plan.
#[derive(Parser)]
struct Args {
    /// Print the plan
    #[arg(long)]
    explain: bool,
}

fn main() -> ExitCode {
    common::run(convolution)
}

fn convolution(Args { explain }: Args) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let signal: Vec<f32> = (0..SAMPLES).map(|_| random.f32()).collect();
    let taps: Vec<f32> = (0..TAPS).map(|i| (i + 1).min(TAPS - i) as f32 / 36.0).collect();

    let plan =
        common::open_gpu()?.plan(&Transform::convolve_real(&[SAMPLES], &[TAPS], Mode::Same))?;
    if explain {
        println!("{plan}");
    }
    plan.set_filter(&taps)?;
    let smoothed: Vec<f32> = plan.run(&signal)?;

    let direct_sum = |k: usize| {
        let term =
            |(j, tap): (usize, &f32)| Some(tap * signal.get((k + TAPS / 2).checked_sub(j)?)?);
        taps.iter().enumerate().filter_map(term).map(f64::from).sum::<f64>()
    };
    let pair = |k: usize| (Complex64::from(f64::from(smoothed[k])), direct_sum(k).into());
    let error = common::check("the convolution", (0..SAMPLES).map(pair))?;
    println!("checked against the direct sum: relative error {error:.1e}");
    println!("{}", plan.profile()?);
    Ok(())
}
