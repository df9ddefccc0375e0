//! Times one C2C of a cube in f32 that exceeds a buffer: on the device, from host to host, with a limit on
//! the device's memory, and on two contexts.

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Parser;
use wgfft::{Complex32, Context, Plan, Precision, Region, Transform};
use wgfft_testkit::clock::median_time;
use wgfft_testkit::cube::Cube;
use wgfft_testkit::oracle::tolerance;

const DEVICE_RUNS: usize = 21;
const HOST_RUNS: usize = 5;

#[derive(Parser)]
struct Args {
    /// The number of points along each axis
    #[arg(long, default_value_t = 1024)]
    edge: usize,
    /// The limit on the device's memory in the limited case
    #[arg(long, value_name = "MIB", default_value_t = 1024)]
    memory_limit: u64,
    /// Print each plan
    #[arg(long)]
    explain: bool,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

struct Benchmark {
    shape: [usize; 3],
    input: Vec<Complex32>,
    output: Vec<Complex32>,
    expected: Cube,
    explain: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (gpu, shape) = (Context::new()?, [args.edge; 3]);
    eprintln!("adapter: {gpu}");
    let (cube, expected) = Cube::with_spectrum(args.edge);
    let input = cube.to_vec(&Region::whole(&shape));
    let mut benchmark =
        Benchmark { shape, output: input.clone(), input, expected, explain: args.explain };
    let transform = Transform::c2c(&shape);

    println!("case\tms\terror\thost_scratch_bytes");
    benchmark.on_the_device(&gpu, &transform)?;
    benchmark.on_the_host("host", &gpu.plan(&transform)?)?;
    benchmark.on_the_host(
        "limited",
        &gpu.with_memory_limit(args.memory_limit << 20).plan(&transform)?,
    )?;
    benchmark
        .on_the_host("two-contexts", &Context::plan_across(&[gpu, Context::new()?], &transform)?)
}

impl Benchmark {
    fn on_the_device(&mut self, gpu: &Context, transform: &Transform) -> Result<()> {
        let plan = gpu.plan_arrays(transform)?;
        let (input, output) = (gpu.array(&self.shape)?, gpu.array(&self.shape)?);
        input.write(&self.input)?;
        let time =
            median_time(DEVICE_RUNS, || plan.submit(&input, &output).and_then(|()| gpu.wait()))?;
        output.read(&mut self.output)?;
        self.report("device", &plan, time, 0)
    }

    fn on_the_host(&mut self, name: &str, plan: &Plan) -> Result<()> {
        self.output.fill(Complex32::ZERO);
        let time = median_time(HOST_RUNS, || plan.run_into(&self.input, &mut self.output))?;
        self.report(name, plan, time, plan.host_scratch_bytes())
    }

    fn report(
        &self,
        name: &str,
        plan: &dyn std::fmt::Display,
        time: Duration,
        host_scratch: u64,
    ) -> Result<()> {
        if self.explain {
            eprintln!("{plan}");
        }
        let error = self.expected.error_of(&self.output, &Region::whole(&self.shape));
        ensure!(error <= tolerance(Precision::Single, &self.shape), "{name} is off by {error:.1e}");
        println!("{name}\t{:.2}\t{error:.1e}\t{host_scratch}", 1e3 * time.as_secs_f64());
        Ok(())
    }
}
