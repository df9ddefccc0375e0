//! Computes NumPy's and SciPy's transforms and convolutions, from one `.npy` file to another.

mod common;
mod npy {
    pub mod filtering;
    pub mod fourier;
    pub mod range;
}

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::println;
use anyhow::{Context as _, Result, ensure};
use clap::{Parser, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use npyz::AutoSerialize;
use wgfft::{Complex, Complex32, Complex64, Element, ElementType, Plan, Precision, wgpu};

use common::npy::Array;
use npy::{filtering, fourier, range};

/// Computes numpy.fft.fftn, scipy.fft.dctn, scipy.signal.fftconvolve or a related function of a
/// .npy file on the GPU.
#[derive(Parser)]
struct Args {
    /// The function to compute
    function: Function,
    #[arg(value_name = "IN.npy")]
    input: PathBuf,
    #[arg(value_name = "OUT.npy")]
    output: PathBuf,
    /// The axes to transform, where negative ones count from the end; rfft and irfft halve the last
    /// one listed [default: all]
    #[arg(long, value_name = "A[,B..]", value_delimiter = ',', allow_hyphen_values = true)]
    axes: Option<Vec<isize>>,
    /// The direction that is divided by the number of points [default: backward]
    #[arg(long)]
    norm: Option<NormOption>,
    /// The length of irfft's output along the last transformed axis [default: 2 * (bins - 1)]
    #[arg(long, value_name = "N")]
    last: Option<NonZeroUsize>,
    /// The type of a DCT or a DST [default: 2]
    #[arg(long = "type", value_name = "1..4", value_parser = clap::value_parser!(u8).range(1..=4))]
    r2r_type: Option<u8>,
    /// The array to convolve or correlate with
    #[arg(long, value_name = "K.npy")]
    kernel: Option<PathBuf>,
    /// The part of a convolution or correlation to keep [default: full]
    #[arg(long)]
    mode: Option<ModeOption>,
    /// Compute and save in single precision, even if the input has more
    #[arg(long)]
    single: bool,
    /// Compute double precision with pairs of f32, which needs no f64 on the device
    #[arg(long, conflicts_with = "single")]
    emulated: bool,
    /// The most memory to use on the GPU; a larger transform goes through it in parts
    #[arg(long, value_name = "MIB")]
    memory_limit: Option<NonZeroU32>,
    /// Print the plan
    #[arg(long)]
    explain: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Function {
    Fft,
    Ifft,
    Rfft,
    Irfft,
    Dct,
    Idct,
    Dst,
    Idst,
    Convolve,
    Correlate,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModeOption {
    Full,
    Same,
    Valid,
}

#[derive(Clone, Copy, ValueEnum)]
enum NormOption {
    Backward,
    Ortho,
    Forward,
}

/// The number of steps of the progress bar.
const PROGRESS_STEPS: u64 = 1000;

fn main() -> ExitCode {
    common::run(npy)
}

fn npy(args: Args) -> Result<()> {
    ensure!(args.last.is_none() || args.function == Function::Irfft, "--last is for irfft only");
    let is_r2r =
        matches!(args.function, Function::Dct | Function::Idct | Function::Dst | Function::Idst);
    ensure!(args.r2r_type.is_none() || is_r2r, "--type is for dct, idct, dst and idst only");
    let array = common::npy::read(&args.input)?;
    let is_filtering = matches!(args.function, Function::Convolve | Function::Correlate);
    let kernel = is_filtering.then(|| filtering::read_kernel(&args)).transpose()?;
    let transform = match &kernel {
        Some(kernel) => filtering::transform(&args, &array, kernel)?,
        None => fourier::transform(&args, &array)?,
    };
    let gpu = common::open_gpu()?;
    let is_single =
        args.single || array.is_single && kernel.as_ref().is_none_or(|kernel| kernel.is_single);
    ensure!(
        is_single || args.emulated || gpu.device().features().contains(wgpu::Features::SHADER_F64),
        "the data calls for double precision, which this device lacks: add --single or --emulated"
    );
    let double = if args.emulated { Precision::EmulatedDouble } else { Precision::Double };
    let precision = if is_single { Precision::Single } else { double };
    let gpu = match args.memory_limit {
        Some(mib) => gpu.with_memory_limit(u64::from(mib.get()) << 20),
        None => gpu,
    };
    let plan = gpu.plan(&transform.precision(precision))?;
    if is_single {
        range::check_inputs(&array, kernel.as_ref(), &args.axes(array.shape.len())?)?;
    }
    if args.explain {
        println!("{plan}");
    }

    let job = Job {
        plan: &with_progress_bar(&plan)?,
        array: &array,
        kernel: kernel.as_ref(),
        output: &args.output,
    };
    let narrow = |z: Complex64| Complex32::new(z.re as f32, z.im as f32);
    match (plan.input().element(), plan.output().element()) {
        (ElementType::F32, _) if is_r2r && array.is_complex => job.run_on_each_part(|x| x as f32),
        (_, _) if is_r2r && array.is_complex => job.run_on_each_part(|x| x),
        (ElementType::F32, ElementType::F32) => job.run::<_, f32>(|z| z.re as f32),
        (ElementType::F64, ElementType::F64) => job.run::<_, f64>(|z| z.re),
        (ElementType::F32, _) => job.run::<_, Complex32>(|z| z.re as f32),
        (ElementType::F64, _) => job.run::<_, Complex64>(|z| z.re),
        (_, ElementType::F32) => job.run::<_, f32>(narrow),
        (_, ElementType::F64) => job.run::<_, f64>(|z| z),
        (_, ElementType::Complex32) => job.run::<_, Complex32>(narrow),
        _ => job.run::<_, Complex64>(|z| z),
    }
}

/// The bar appears only on a terminal.
fn with_progress_bar(plan: &Plan) -> Result<Plan> {
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")?;
    let bar =
        ProgressBar::new(PROGRESS_STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
    Ok(plan.with_progress(move |done| bar.set_position((done * PROGRESS_STEPS as f64) as u64)))
}

/// A plan, its inputs, and the file for its result.
struct Job<'a> {
    plan: &'a Plan,
    array: &'a Array,
    kernel: Option<&'a Array>,
    output: &'a Path,
}

impl Job<'_> {
    /// Runs the plan from one mapped file to the other. An input of another type is converted in memory.
    fn run<I: Element + AutoSerialize, O: Element + AutoSerialize>(
        &self,
        convert: fn(Complex64) -> I,
    ) -> Result<()> {
        if let Some(kernel) = self.kernel {
            let all = Vec::from_iter(kernel.shape.iter().map(|&length| 0..length));
            self.plan.set_filter(&kernel.part(&all, convert))?;
        }
        self.save(|result: &mut [O]| {
            Ok(self.plan.run_into(&self.array.elements(convert), result)?)
        })
    }

    /// Transforms the real and the imaginary parts separately, as SciPy does for a cosine or sine
    /// transform of complex data.
    fn run_on_each_part<T: Element>(&self, convert: fn(f64) -> T) -> Result<()>
    where
        Complex<T>: Element + AutoSerialize,
    {
        let run = |part: fn(Complex64) -> f64| {
            self.plan.run(&Vec::from_iter(self.array.values().map(part).map(convert)))
        };
        self.save(|result| {
            let parts = run(|z| z.re)?.into_iter().zip(run(|z| z.im)?);
            result.iter_mut().zip(parts).for_each(|(z, (re, im))| *z = Complex::<T>::new(re, im));
            Ok(())
        })
    }

    fn save<T: Element + AutoSerialize>(
        &self,
        compute: impl FnOnce(&mut [T]) -> Result<()>,
    ) -> Result<()> {
        common::npy::save(self.output, self.plan.output().shape(), |result| {
            compute(result)?;
            if matches!(T::TYPE, ElementType::F32 | ElementType::Complex32) {
                let inputs = self.kernel.into_iter().chain([self.array]).flat_map(Array::values);
                range::check_result(inputs, bytemuck::cast_slice(result))?;
            }
            Ok(())
        })
    }
}

impl Args {
    /// Returns the axes to transform, with negative ones converted to indices from the start.
    fn axes(&self, rank: usize) -> Result<Vec<usize>> {
        ensure!(rank > 0, "{} holds a single number, which has no axis", self.input.display());
        let Some(axes) = &self.axes else { return Ok((0..rank).collect()) };
        let to_index = |&axis: &isize| {
            let index = (if axis < 0 { rank } else { 0 }).checked_add_signed(axis);
            index
                .filter(|&index| index < rank)
                .with_context(|| format!("--axes names {axis}, but the array has {rank} axes"))
        };
        axes.iter().map(to_index).collect()
    }
}
