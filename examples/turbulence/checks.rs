//! Checks the solver against flows whose behaviour is known. Each check fails if its error is too large.

use anstream::println;
use anyhow::Result;
use wgfft::Complex64;

use super::solver::{EULER, RK4, Solver, Steps};
use super::spectrum::{Spectrum, max_wavenumber, norm_squared};
use crate::common::{check, widen};

/// The number of steps in each check that integrates over time.
const STEPS: usize = 20;

pub fn run_all(solver: &Solver) -> Result<()> {
    taylor_green_decay(solver)?;
    nonlinear_term(solver)?;
    inviscid_conservation(solver)
}

/// The Taylor-Green vortex `ω = 2k sin(kx) sin(ky)` keeps its shape, and decays as `exp(-2νk²t)`.
fn taylor_green_decay(solver: &Solver) -> Result<()> {
    let k = solver.size as i32 / 8;
    let vortex = |factor: f64| {
        let amplitude = Complex64::from(factor * f64::from(k));
        Spectrum::of_waves(solver.size, [([k, -k], amplitude), ([k, k], -amplitude)])
    };
    // These values give a decay by a factor of e, in steps that are stable on every grid.
    let (viscosity, time) = (0.5 / f64::from(k), 1.0 / f64::from(k));
    let steps = Steps { method: RK4, viscosity, time_step: time / STEPS as f64, count: STEPS };
    let end = evolve(solver, &vortex(1.0), &steps)?;

    let exact = f64::exp(-viscosity * norm_squared([k, k]) * time);
    let error = compare("the Taylor-Green vortex", &end, &vortex(exact))?;
    let decay = (end.enstrophy() / vortex(1.0).enstrophy()).sqrt();
    println!(
        "Taylor-Green vortex: decay to {decay:.6} (exact: {exact:.6}), relative error {error:.1e}"
    );
    Ok(())
}

/// The nonlinear term of `ω = cos(p·x) + cos(q·x)` has one wave at `p - q`, and one at `p + q`. The
/// second is beyond the grid here, so it has to vanish instead of appearing as an alias.
fn nonlinear_term(solver: &Solver) -> Result<()> {
    let max = max_wavenumber(solver.size);
    let (p, q) = ([max, 1], [max / 2, max / 2]);
    let waves = [(p, Complex64::ONE), (q, Complex64::ONE)];
    // One Euler step of length 1 adds exactly the time derivative.
    let step = Steps { method: EULER, viscosity: 0.0, time_step: 1.0, count: 1 };
    let end = evolve(solver, &Spectrum::of_waves(solver.size, waves), &step)?;

    let cross_product = f64::from(p[0] * q[1] - p[1] * q[0]);
    let amplitude = 0.5 * cross_product * (1.0 / norm_squared(p) - 1.0 / norm_squared(q));
    let difference = ([p[0] - q[0], p[1] - q[1]], amplitude.into());
    let exact = Spectrum::of_waves(solver.size, waves.into_iter().chain([difference]));
    let error = compare("the nonlinear term", &end, &exact)?;
    println!("nonlinear term of two waves: relative error {error:.1e}");
    Ok(())
}

/// Without viscosity, the truncated equation conserves energy and enstrophy, but only if it has no
/// aliases. The field has equal amplitudes in all modes, so that aliases would be strong.
fn inviscid_conservation(solver: &Solver) -> Result<()> {
    let start = Spectrum::random(solver.size, 0, |_| 1.0);
    solver.set_vorticity(&start)?;
    // At this fraction of the stable step, RK4's own damping is close to the rounding error.
    let time_step = 0.1 * solver.stable_time_step(0.0)?;
    solver.advance(&Steps { method: RK4, viscosity: 0.0, time_step, count: STEPS })?;
    let end = solver.vorticity()?;

    let drift =
        |what, of: fn(&Spectrum) -> f64| check(what, [(of(&end).into(), of(&start).into())]);
    let energy = drift("the energy without viscosity", Spectrum::energy)?;
    let enstrophy = drift("the enstrophy without viscosity", Spectrum::enstrophy)?;
    println!(
        "without viscosity: relative change of energy {energy:.1e}, of enstrophy {enstrophy:.1e}"
    );
    Ok(())
}

fn evolve(solver: &Solver, start: &Spectrum, steps: &Steps) -> Result<Spectrum> {
    solver.set_vorticity(start)?;
    solver.advance(steps)?;
    solver.vorticity()
}

fn compare(what: &str, actual: &Spectrum, exact: &Spectrum) -> Result<f64> {
    check(what, actual.modes.iter().map(widen).zip(exact.modes.iter().map(widen)))
}
