//! Times one C2C of a cube in f32 that exceeds a buffer: on the device, from host to host, with a limit on
//! the device's memory, and on two contexts.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use clap::{Parser, ValueEnum};
use wgfft::{Complex32, Context, Plan, Precision, Region, Transform};
use wgfft_testkit::clock::median_time;
use wgfft_testkit::cube::Cube;
use wgfft_testkit::oracle::tolerance;

const DEVICE_RUNS: usize = 21;
const HOST_RUNS: usize = 5;
const MEMORY_SAMPLES: f64 = 8.0;

#[derive(Parser)]
struct Args {
    /// The cases to run
    #[arg(default_values = ["device", "host", "limited", "two-contexts"])]
    cases: Vec<Case>,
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

#[derive(Clone, Copy, ValueEnum)]
enum Case {
    Device,
    Host,
    Limited,
    TwoContexts,
}

struct Benchmark {
    shape: [usize; 3],
    input: Vec<Complex32>,
    output: Vec<Complex32>,
    expected: Cube,
    explain: bool,
}

/// The memory in use, in bytes.
#[derive(Clone, Copy)]
struct Memory {
    /// The resident memory of the whole process.
    host: u64,
    /// The blocks that wgpu has taken from the driver, including their unused parts. Only Vulkan and DX12
    /// report them.
    device: u64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let shape = [args.edge; 3];
    eprintln!("adapter: {}", Context::new()?);
    let (cube, expected) = Cube::with_spectrum(args.edge);
    let input = cube.to_vec(&Region::whole(&shape));
    let mut benchmark =
        Benchmark { shape, output: input.clone(), input, expected, explain: args.explain };

    println!("case\tms\terror\tdevice_mib\textra_host_mib");
    for case in args.cases {
        // A new context holds no memory from the previous case.
        let gpu = Context::new()?;
        benchmark.output.fill(Complex32::ZERO);
        match case {
            Case::Device => benchmark.on_the_device(gpu)?,
            Case::Host => benchmark.on_the_host("host", &[gpu])?,
            Case::Limited => benchmark
                .on_the_host("limited", &[gpu.with_memory_limit(args.memory_limit << 20)])?,
            Case::TwoContexts => benchmark.on_the_host("two-contexts", &[gpu, Context::new()?])?,
        }
    }
    Ok(())
}

impl Benchmark {
    fn on_the_device(&mut self, gpu: Context) -> Result<()> {
        let plan = gpu.plan_arrays(&Transform::c2c(&self.shape))?;
        let (input, output) = (gpu.array(&self.shape)?, gpu.array(&self.shape)?);
        input.write(&self.input)?;
        let time =
            median_time(DEVICE_RUNS, || plan.submit(&input, &output).and_then(|()| gpu.wait()))?;
        output.read(&mut self.output)?;
        let memory = Memory::now(&[gpu]).context("the system does not report its memory")?;
        self.report("device", &plan, time, memory)
    }

    fn on_the_host(&mut self, name: &str, gpus: &[Context]) -> Result<()> {
        let transform = Transform::c2c(&self.shape);
        let plan = match gpus {
            [gpu] => gpu.plan(&transform)?,
            several => Context::plan_across(several, &transform)?,
        };
        let time = median_time(HOST_RUNS, || plan.run_into(&self.input, &mut self.output))?;
        let memory = self.peak_memory(&plan, gpus)?;
        self.report(name, &plan, time, memory)
    }

    /// Runs the plan once more, and samples the memory at even steps of its progress.
    fn peak_memory(&mut self, plan: &Plan, gpus: &[Context]) -> Result<Memory> {
        let samples = Arc::new(Mutex::new(Vec::new()));
        let (taken, gpus) = (Arc::clone(&samples), gpus.to_vec());
        let sample = move |done: f64| {
            let mut taken = taken.lock().unwrap();
            if done * MEMORY_SAMPLES >= taken.len() as f64 {
                taken.extend(Memory::now(&gpus));
            }
        };
        plan.with_progress(sample).run_into(&self.input, &mut self.output)?;
        let peak = samples.lock().unwrap().iter().copied().reduce(Memory::max);
        peak.context("the system does not report its memory")
    }

    fn report(
        &self,
        name: &str,
        plan: &dyn std::fmt::Display,
        time: Duration,
        memory: Memory,
    ) -> Result<()> {
        if self.explain {
            eprintln!("{plan}");
        }
        let error = self.expected.error_of(&self.output, &Region::whole(&self.shape));
        ensure!(error <= tolerance(Precision::Single, &self.shape), "{name} is off by {error:.1e}");
        let extra_host = memory.host.saturating_sub(2 * size_of_val(&self.input[..]) as u64);
        let milliseconds = 1e3 * time.as_secs_f64();
        println!(
            "{name}\t{milliseconds:.2}\t{error:.1e}\t{}\t{}",
            memory.device >> 20,
            extra_host >> 20
        );
        Ok(())
    }
}

impl Memory {
    fn now(gpus: &[Context]) -> Option<Self> {
        let reports = gpus.iter().filter_map(|gpu| gpu.device().generate_allocator_report());
        Some(Self {
            host: memory_stats::memory_stats()?.physical_mem as u64,
            device: reports.map(|report| report.total_reserved_bytes).sum(),
        })
    }

    fn max(self, other: Self) -> Self {
        Self { host: self.host.max(other.host), device: self.device.max(other.device) }
    }
}
