//! Times transforms from host memory to host memory, into an existing output and into a new one.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytemuck::cast_slice;
use wgfft::{Complex32, Context, Plan, Transform};
use wgfft_testkit::clock::median_time;
use wgfft_testkit::oracle::{Kind, noise, relative_error};

const RUNS: usize = 15;

/// The shape of each case, and its transformed axes.
const CASES: [(&[usize], &[usize]); 4] = [
    (&[256, 256], &[0, 1]),
    (&[1024, 1024], &[0, 1]),
    (&[4096, 4096], &[0, 1]),
    (&[32768, 1024], &[1]),
];

fn main() -> Result<()> {
    let gpu = Context::new()?;
    eprintln!("adapter: {gpu}");
    println!("shape\taxes\trun_into_us\trun_us");
    for (shape, axes) in CASES {
        let plan = gpu.plan(&Transform::c2c(shape).axes(axes))?;
        let numbers = noise(2 * plan.input().span(), 1);
        let input: &[Complex32] = cast_slice(&numbers);
        let mut output: Vec<Complex32> = plan.run(input)?;
        let results = cast_slice::<_, f32>(&output).iter().copied();
        let error = relative_error(results.zip(Kind::C2c.of_array(shape, axes, &numbers)));
        ensure!(error < 4e-7, "the error is {error:.1e} for {plan}");

        let existing = median_time(RUNS, || plan.run_into(input, &mut output))?;
        let new = median_time_of_run(&plan, input)?;
        println!("{shape:?}\t{axes:?}\t{}\t{}", existing.as_micros(), new.as_micros());
    }
    Ok(())
}

/// Each result is dropped before the next run, as in a user's loop, but that is not timed.
fn median_time_of_run(plan: &Plan, input: &[Complex32]) -> Result<Duration> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        let _result: Vec<Complex32> = plan.run(input)?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[RUNS / 2])
}
