//! Simulates decaying two-dimensional turbulence with a dealiased pseudo-spectral method.
//!
//! Each Runge-Kutta stage is two plans. An inverse transform pads the modes by the 3/2 rule, and gives
//! the velocity and the vorticity's gradient. A forward transform takes their product, and crops its
//! modes. Callbacks do all other arithmetic, so the state stays on the device.

mod common;
mod turbulence {
    pub mod checks;
    pub mod picture;
    pub mod solver;
    pub mod spectrum;
}

use std::path::PathBuf;
use std::process::ExitCode;

use anstream::println;
use anyhow::{Result, ensure};
use clap::Parser;

use turbulence::solver::{RK4, Solver, Steps};
use turbulence::spectrum::Spectrum;
use turbulence::{checks, picture};

/// The number of times that the energy and the enstrophy are printed after the start.
const REPORTS: usize = 5;

/// The wavenumber at which the initial energy spectrum peaks, on grids that are fine enough for it.
const PEAK_WAVENUMBER: f64 = 6.0;

/// Checks a solver of the 2-D Navier-Stokes equations, then draws the vorticity of decaying turbulence.
///
/// The domain is a periodic square with sides of 2π, and the flow starts with an RMS speed of 1.
#[derive(Parser)]
#[command(allow_negative_numbers = true)]
struct Args {
    #[arg(value_name = "OUT.png", default_value = "turbulence.png")]
    output: PathBuf,
    /// The number of grid points along each side
    #[arg(long, value_name = "N", default_value_t = 128)]
    size: usize,
    /// The time to simulate
    #[arg(long, default_value_t = 3.0)]
    time: f64,
    /// The kinematic viscosity [default: 25 / N², which the grid can resolve]
    #[arg(long)]
    viscosity: Option<f64>,
    /// The seed of the random initial flow
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Print the plans
    #[arg(long)]
    explain: bool,
}

fn main() -> ExitCode {
    common::run(turbulence)
}

fn turbulence(Args { output, size, time, viscosity, seed, explain }: Args) -> Result<()> {
    ensure!(
        (16..=4096).contains(&size) && size.is_multiple_of(2),
        "--size is {size}: give an even number from 16 to 4096"
    );
    ensure!((0.0..=1e6).contains(&time), "--time is {time}: give a time from 0 to 1e6");
    let viscosity = viscosity.unwrap_or(25.0 / (size * size) as f64);
    ensure!((0.0..=1.0).contains(&viscosity), "--viscosity is {viscosity}: give one from 0 to 1");
    // This finds a missing folder before the simulation instead of after it.
    common::files::ensure_distinct([&output])?;

    let solver = Solver::new(&common::open_gpu()?, size)?;
    if explain {
        println!("{}\n{}", solver.to_fields, solver.stage);
    }
    checks::run_all(&solver)?;
    solver.set_vorticity(&initial_vorticity(size, seed))?;
    simulate(&solver, viscosity, time)?;

    let title = format!("{size} × {size} points, viscosity {viscosity:.1e}, time {time}");
    let picture = picture::png(&title, &solver.vorticity_on_grid(picture::SIDE)?)?;
    common::files::save(&[(&output, &picture)])?;
    println!("wrote {}", output.display());
    Ok(())
}

/// Returns a random flow whose energy spectrum is proportional to `k⁴ exp(-2 (k / peak)²)`.
fn initial_vorticity(size: usize, seed: u64) -> Spectrum {
    let peak = PEAK_WAVENUMBER.min(size as f64 / 8.0);
    Spectrum::random(size, seed, |k| k.powf(2.5) * f64::exp(-(k / peak).powi(2)))
}

/// Advances the flow by `time` in equal intervals, and chooses a new time step for each.
fn simulate(solver: &Solver, viscosity: f64, time: f64) -> Result<()> {
    println!("{:>10} {:>8} {:>10} {:>10}", "time", "steps", "energy", "enstrophy");
    let (interval, mut total_steps) = (time / REPORTS as f64, 0);
    let mut energy = report(solver, 0.0, 0)?;
    for index in 1..=REPORTS {
        let count = (interval / solver.stable_time_step(viscosity)?).ceil() as usize;
        let time_step = interval / count.max(1) as f64;
        solver.advance(&Steps { method: RK4, viscosity, time_step, count })?;
        total_steps += count;
        let previous = energy;
        energy = report(solver, index as f64 * interval, total_steps)?;
        ensure!(energy <= 1.001 * previous, "the flow became unstable: raise --viscosity");
    }
    Ok(())
}

/// Prints one row of the table, and returns the energy.
fn report(solver: &Solver, time: f64, steps: usize) -> Result<f64> {
    let vorticity = solver.vorticity()?;
    let (energy, enstrophy) = (vorticity.energy(), vorticity.enstrophy());
    println!("{time:10.3} {steps:8} {energy:10.6} {enstrophy:10.4}");
    Ok(energy)
}
