//! Mapped memory against copies, with each step timed apart from the others.
//!
//! A failed or unfinished transform is very fast, so each way is checked before it is timed.

mod common;

use std::process::ExitCode;
use std::time::Duration;

use anstream::println;
use anyhow::Result;
use clap::Parser;
use rustfft::FftPlanner;
use wgfft::wgpu::{Buffer, Features, MapMode};
use wgfft::{Complex32, Context, ContextOptions, Plan, Transform};

use common::timing::median_time;

const POINTS: usize = 1024;
const RUNS: usize = 5;

/// Times the upload, the transform and the read-back of a batch, through copies and mapped memory.
#[derive(Parser)]
struct Args {
    /// The size of the batch
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u16).range(1..=1024))]
    mib: u16,
    /// Print the plan
    #[arg(long)]
    explain: bool,
}

struct Job {
    gpu: Context,
    plan: Plan,
    input: Vec<Complex32>,
    expected: Vec<Complex32>,
}

fn main() -> ExitCode {
    common::run(transfers)
}

fn transfers(Args { mib, explain }: Args) -> Result<()> {
    let gpu =
        Context::open(&ContextOptions::default().features(Features::MAPPABLE_PRIMARY_BUFFERS))?;
    eprintln!("adapter: {gpu}");
    let length = (usize::from(mib) << 20) / size_of::<Complex32>();
    let plan = gpu.plan(&Transform::c2c(&[POINTS]).batch(length / POINTS))?;
    if explain {
        println!("{plan}");
    }
    let mut random = fastrand::Rng::with_seed(1);
    let input: Vec<_> =
        (0..length).map(|_| Complex32::new(random.f32() - 0.5, random.f32() - 0.5)).collect();
    let mut expected = input.clone();
    FftPlanner::new().plan_fft_forward(POINTS).process(&mut expected);
    let job = &Job { gpu: gpu.clone(), plan, input, expected };

    println!("{mib} MiB, in ms     upload  transform  read-back      total");
    job.in_steps("copies", &gpu.buffer::<Complex32>(length)?, &gpu.buffer::<Complex32>(length)?)?;
    if gpu.device().features().contains(Features::MAPPABLE_PRIMARY_BUFFERS) {
        let mappable = |mode| gpu.mappable_buffer::<Complex32>(length, mode);
        job.in_steps("mapped", &mappable(MapMode::Write)?, &mappable(MapMode::Read)?)?;
    } else {
        println!("mapped: this device has no mappable storage buffers");
    }
    job.streamed()
}

impl Job {
    fn in_steps(&self, way: &str, source: &Buffer, sink: &Buffer) -> Result<()> {
        let Self { gpu, plan, input, .. } = self;
        let (bound, mut output) = (plan.bind(source, sink)?, vec![Complex32::ZERO; input.len()]);
        gpu.write(source, input)?;
        bound.submit()?;
        gpu.read(sink, &mut output)?;
        self.check(way, &output)?;

        let steps = [
            median_time(RUNS, || gpu.write(source, input))?,
            median_time(RUNS, || bound.submit().and_then(|()| gpu.wait()))?,
            median_time(RUNS, || gpu.read(sink, &mut output))?,
        ];
        println!("{way:12}{}{}", steps.map(column).concat(), column(steps.iter().sum()));
        Ok(())
    }

    /// The same copies, but in pieces, so that the three steps overlap.
    fn streamed(&self) -> Result<()> {
        let mut output = self.plan.run(&self.input)?;
        self.check("streamed", &output)?;
        let total = median_time(RUNS, || self.plan.run_into(&self.input, &mut output))?;
        println!("{:45}{}", "streamed", column(total));
        Ok(())
    }

    fn check(&self, way: &str, output: &[Complex32]) -> Result<f64> {
        let pairs = output.iter().map(common::widen).zip(self.expected.iter().map(common::widen));
        common::check(&format!("the result of `{way}`"), pairs)
    }
}

fn column(time: Duration) -> String {
    format!("{:11.2}", time.as_secs_f64() * 1e3)
}
