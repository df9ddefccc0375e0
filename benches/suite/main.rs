//! Times the transforms of a TSV file beside a plain copy. `docs/performance.md` has the method.

mod case;
mod clock;
mod copy;
#[path = "../../tests/support/oracle.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod oracle;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use clap::Parser;
use wgfft::{Context, ErrorKind};

use case::{Case, Job};

#[derive(Parser)]
struct Args {
    /// Files with the columns `kind`, `precision`, `shape` and `batch`
    #[arg(default_value = "benches/suite.tsv")]
    cases: Vec<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

enum Outcome {
    Unsupported(String),
    Ran {
        microseconds: Option<f64>,
        copy_microseconds: f64,
        error: f64,
        plan_ms: f64,
        dispatches: usize,
    },
}

fn main() -> Result<()> {
    let mut cases = Vec::new();
    for path in Args::parse().cases {
        cases.extend(
            Case::read_all(&path).with_context(|| format!("cannot read {}", path.display()))?,
        );
    }
    let gpu = Context::new()?;
    eprintln!("adapter: {gpu}");

    println!("kind\tprecision\tshape\tbatch\twgfft_us\tcopy_us\terror\tplan_ms\tdispatches");
    let mut wrong = 0;
    for case in &cases {
        let Case { kind, precision, shape, batch } = case;
        let figures = match measure(&gpu, case)? {
            Outcome::Unsupported(why) => {
                eprintln!("{kind} {precision} {shape}: {why}");
                "unsupported\t\t\t\t".into()
            }
            Outcome::Ran { microseconds, copy_microseconds, error, plan_ms, dispatches } => {
                wrong += usize::from(microseconds.is_none());
                let time = microseconds.map_or("wrong".into(), |time| format!("{time:.1}"));
                format!("{time}\t{copy_microseconds:.1}\t{error:.2e}\t{plan_ms:.1}\t{dispatches}")
            }
        };
        println!("{kind}\t{precision}\t{shape}\t{batch}\t{figures}");
    }
    ensure!(wrong == 0, "{wrong} cases gave a wrong result");
    Ok(())
}

fn measure(gpu: &Context, case: &Case) -> Result<Outcome> {
    let Some(job) = Job::of(case)? else {
        return Ok(Outcome::Unsupported("wgfft has no such kind or precision".into()));
    };
    let start = Instant::now();
    let plan = match gpu.plan(&job.transform()) {
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            return Ok(Outcome::Unsupported(error.to_string()));
        }
        plan => plan?,
    };
    let plan_ms = start.elapsed().as_secs_f64() * 1e3;

    let input = oracle::noise_in(job.precision, job.numbers(&plan), 1);
    let source = oracle::upload(gpu, job.precision, &input);
    let (bound, sink) = if job.in_place {
        (plan.bind_in_place(&source)?, source.clone())
    } else {
        let sink = gpu.buffer::<u8>(plan.output().span_bytes() as usize)?;
        (plan.bind(&source, &sink)?, sink)
    };
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    bound.encode(&mut encoder);
    gpu.queue().submit([encoder.finish()]);
    let error = job.error(&input, &oracle::download(gpu, job.precision, &sink));

    let copy_microseconds = clock::time(gpu, copy::of(gpu, &source)?)?;
    let microseconds =
        (error <= job.tolerance()).then(|| clock::time(gpu, |pass| bound.dispatch(pass)));
    Ok(Outcome::Ran {
        microseconds: microseconds.transpose()?,
        copy_microseconds,
        error,
        plan_ms,
        dispatches: plan.dispatches(),
    })
}
