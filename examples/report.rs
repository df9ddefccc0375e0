//! Checks and times some transforms on this machine's GPU, and prints a report to paste into a bug
//! report. It takes its reference results and its timers from the benchmarks' test kit.

#[path = "report/cases.rs"]
mod cases;
mod common;
#[path = "report/measure.rs"]
mod measure;
#[path = "report/system.rs"]
mod system;

use std::process::ExitCode;

use anstream::println;
use anyhow::{Result, ensure};
use clap::Parser;
use wgfft::{Context, ErrorKind};
use wgfft_testkit::workload::KINDS_AND_PRECISIONS;

use cases::{DEFAULT_CASES, ReportCase};
use measure::Measurement;

/// Checks the accuracy and the speed of the GPU, and prints a report to paste into a bug report.
#[derive(Parser)]
#[command(after_help = KINDS_AND_PRECISIONS)]
struct Args {
    /// Transforms to run instead of the usual ones, such as c2c:f32:1000, r2c:f64:64x64 or dct2:f32:8
    #[arg(value_name = "KIND:PRECISION:SHAPE", default_values = DEFAULT_CASES, hide_default_value = true)]
    cases: Vec<ReportCase>,
    /// Print each plan
    #[arg(long)]
    explain: bool,
}

/// The number of cases with each outcome.
#[derive(Default)]
struct Tally {
    right: usize,
    wrong: usize,
    failed: usize,
    skipped: usize,
}

fn main() -> ExitCode {
    common::run(report)
}

fn report(Args { cases, explain }: Args) -> Result<()> {
    let mut gpu = common::open_gpu()?;
    system::print(&gpu);
    println!("\n{:<27} {}", "case", Measurement::headings());

    let mut tally = Tally::default();
    for case in &cases {
        match measure_within_memory(&gpu, case) {
            Ok(measurement) => {
                println!("{:<27} {measurement}", case.to_string());
                *if measurement.is_right() { &mut tally.right } else { &mut tally.wrong } += 1;
                if explain {
                    println!("{}\n", measurement.plan);
                }
            }
            Err(error) => {
                let kind = kind_of(&error);
                let (outcome, count) = match kind {
                    Some(ErrorKind::Unsupported | ErrorKind::OutOfMemory) => {
                        ("skipped", &mut tally.skipped)
                    }
                    _ => ("FAILED", &mut tally.failed),
                };
                println!("{:<27} {outcome}: {error}", case.to_string());
                *count += 1;
                if kind == Some(ErrorKind::DeviceLost) {
                    gpu = Context::new()?;
                }
            }
        }
    }

    let Tally { right, wrong, failed, skipped } = tally;
    println!("\n{right} right, {wrong} wrong, {failed} failed, {skipped} skipped");
    ensure!(
        wrong + failed == 0,
        "{} of {} cases were wrong or failed",
        wrong + failed,
        cases.len()
    );
    Ok(())
}

/// Measures a case with a batch that suits the GPU, and halves the batch while memory runs out.
fn measure_within_memory(gpu: &Context, case: &ReportCase) -> Result<Measurement> {
    let mut batch = case.batch_for(gpu);
    loop {
        match measure::run(gpu, &case.workload(batch)?) {
            Err(error) if kind_of(&error) == Some(ErrorKind::OutOfMemory) && batch > 1 => {
                batch /= 2
            }
            outcome => return outcome,
        }
    }
}

fn kind_of(error: &anyhow::Error) -> Option<ErrorKind> {
    error.downcast_ref().map(wgfft::Error::kind)
}
