//! Where the time of one small transform goes: hardly any of it into the transform.

mod common;

use std::process::ExitCode;
use std::thread::sleep;
use std::time::Duration;

use anstream::println;
use anyhow::Result;
use clap::Parser;
use wgfft::{Complex32, Complex64, Context, Element, Norm, Plan, Transform};

use common::timing::{median, median_time, timed};

const SIZES: [usize; 4] = [2048, 128, 512, 8192];
const WARM_RUNS: usize = 201;
const PAUSED_RUNS: usize = 7;
const PAUSE: Duration = Duration::from_millis(20);

/// Times an R2C and its inverse at several sizes: cold, warm, and after a pause.
#[derive(Parser)]
struct Args {
    /// Wait by sleeping, where the default is to spin
    #[arg(long)]
    sleep: bool,
    /// Print the plans
    #[arg(long)]
    explain: bool,
}

fn main() -> ExitCode {
    common::run(latency)
}

fn latency(args: Args) -> Result<()> {
    let gpu = common::open_gpu()?;
    let gpu = if args.sleep { gpu } else { gpu.spinning() };
    let mut rows = Vec::new();
    for n in SIZES {
        let (forward, planning) =
            timed(|| gpu.plan(&Transform::r2c(&[n]).normalize(Norm::Backward)))?;
        let samples: Vec<f32> = (0..n).map(|i| ((i * i) as f32).sin()).collect();
        let (bins, times) = measure::<_, Complex32>(&gpu, &forward, &samples)?;
        rows.push(row("R2C", n, planning, times));

        let (inverse, planning) = timed(|| forward.inverse())?;
        let (back, times) = measure::<_, f32>(&gpu, &inverse, &bins)?;
        rows.push(row("C2R", n, planning, times));

        let widen = |&x: &f32| Complex64::from(f64::from(x));
        common::check("the round trip", back.iter().map(widen).zip(samples.iter().map(widen)))?;
        if args.explain {
            println!("{forward}\n{inverse}");
        }
    }
    println!("in µs                 |         host to host          |     on the device");
    println!("              planning     first      warm    paused    submit       GPU");
    rows.iter().for_each(|row| println!("{row}"));
    Ok(())
}

/// The result, and the times of the table's last five columns.
fn measure<I: Element, O: Element>(
    gpu: &Context,
    plan: &Plan,
    input: &[I],
) -> Result<(Vec<O>, [Duration; 5])> {
    let (mut output, first) = timed(|| plan.run(input))?;
    let warm = median_time(WARM_RUNS, || plan.run_into(input, &mut output))?;
    let paused = median(PAUSED_RUNS, || {
        sleep(PAUSE);
        Ok(timed(|| plan.run_into(input, &mut output))?.1)
    })?;

    let bound = plan.bind(&gpu.upload(input)?, &gpu.buffer::<O>(output.len())?)?;
    let submit = median_time(WARM_RUNS, || bound.submit().and_then(|()| gpu.wait()))?;
    let own = median(WARM_RUNS, || Ok(bound.profile()?.time()))?;
    Ok((output, [first, warm, paused, submit, own]))
}

fn row(kind: &str, n: usize, planning: Duration, times: [Duration; 5]) -> String {
    let column = |time: Duration| format!("{:10.1}", time.as_secs_f64() * 1e6);
    format!("{kind} {n:5}   {}{}", column(planning), times.map(column).concat())
}
