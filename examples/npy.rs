//! NumPy's `fftn`, `ifftn`, `rfftn` and `irfftn`, from one `.npy` file to another.

mod common;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use clap::{Parser, ValueEnum};
use npyz::AutoSerialize;
use wgfft::{Complex32, Complex64, Element, ElementType, Norm, Plan, Precision, Transform, wgpu};

use common::npy::{self, Array};

/// Does to a .npy file what numpy.fft.fftn and its kin do, on the GPU.
#[derive(Parser)]
struct Args {
    function: Function,
    #[arg(value_name = "IN.npy")]
    input: PathBuf,
    #[arg(value_name = "OUT.npy")]
    output: PathBuf,
    /// Negative ones count from the end. rfft and irfft halve the last one listed [default: all]
    #[arg(long, value_name = "A[,B..]", value_delimiter = ',', allow_hyphen_values = true)]
    axes: Option<Vec<isize>>,
    /// Which direction is divided by the number of points
    #[arg(long, default_value = "backward")]
    norm: Normalisation,
    /// The real length of irfft's halved axis [default: 2 * (bins - 1)]
    #[arg(long, value_name = "N")]
    last: Option<NonZeroUsize>,
    /// Compute and save in single precision, whatever the file's
    #[arg(long)]
    single: bool,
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
}

#[derive(Clone, Copy, ValueEnum)]
enum Normalisation {
    Backward,
    Ortho,
    Forward,
}

fn main() -> ExitCode {
    common::run(npy)
}

fn npy(args: Args) -> Result<()> {
    let mut array = npy::read(&args.input)?;
    let transform = args.transform(&array)?;
    let gpu = common::open_gpu()?;
    let is_single = args.single || array.is_single;
    ensure!(
        is_single || gpu.device().features().contains(wgpu::Features::SHADER_F64),
        "{} calls for double precision, which this device lacks: add --single",
        args.input.display()
    );
    let precision = if is_single { Precision::Single } else { Precision::Double };
    let plan = gpu.plan(&transform.precision(precision))?;
    array.resize(plan.input().shape());
    if args.explain {
        println!("{plan}");
    }

    let job = Job { plan: &plan, values: &array.values, output: &args.output };
    let narrow = |z: &Complex64| Complex32::new(z.re as f32, z.im as f32);
    match (plan.input().element(), plan.output().element()) {
        (ElementType::F32, _) => job.run::<_, Complex32>(|z| z.re as f32),
        (ElementType::F64, _) => job.run::<_, Complex64>(|z| z.re),
        (_, ElementType::F32) => job.run::<_, f32>(narrow),
        (_, ElementType::F64) => job.run::<_, f64>(|z| *z),
        (_, ElementType::Complex32) => job.run::<_, Complex32>(narrow),
        _ => job.run::<_, Complex64>(|z| *z),
    }
}

struct Job<'a> {
    plan: &'a Plan,
    values: &'a [Complex64],
    output: &'a Path,
}

impl Job<'_> {
    fn run<I: Element, O: Element + AutoSerialize>(
        &self,
        convert: fn(&Complex64) -> I,
    ) -> Result<()> {
        let result: Vec<O> = self.plan.run(&Vec::from_iter(self.values.iter().map(convert)))?;
        npy::save(self.output, self.plan.output().shape(), &result)
    }
}

impl Args {
    fn transform(&self, array: &Array) -> Result<Transform> {
        let (mut shape, axes) = (array.shape.clone(), self.axes(array.shape.len())?);
        let mut input_shape = shape.clone();
        ensure!(
            self.last.is_none() || self.function == Function::Irfft,
            "--last is for irfft only"
        );
        let transform = match self.function {
            Function::Fft => Transform::c2c(&shape),
            Function::Ifft => Transform::c2c(&shape).inverse(),
            Function::Rfft => {
                ensure!(
                    !array.is_complex,
                    "{} is complex, but rfft takes reals: use fft",
                    self.input.display()
                );
                Transform::r2c(&shape)
            }
            Function::Irfft => {
                let (halved, bins) = (axes[axes.len() - 1], shape[axes[axes.len() - 1]]);
                ensure!(bins > 0, "axis {halved} of the shape {shape:?} has no bins");
                ensure!(
                    bins > 1 || self.last.is_some(),
                    "axis {halved} has a single bin: give its real length with --last"
                );
                shape[halved] = self.last.map_or(2 * (bins - 1), NonZeroUsize::get);
                input_shape[halved] = shape[halved] / 2 + 1;
                Transform::c2r(&shape)
            }
        };
        // Fortran order is only a matter of strides.
        let transform = transform.input_strides(&array.strides_for(&input_shape));
        Ok(transform.axes(&axes).normalize(match self.norm {
            Normalisation::Backward => Norm::Backward,
            Normalisation::Ortho => Norm::Ortho,
            Normalisation::Forward => Norm::Forward,
        }))
    }

    fn axes(&self, rank: usize) -> Result<Vec<usize>> {
        ensure!(rank > 0, "{} holds a single number, which has no axis", self.input.display());
        let Some(axes) = &self.axes else { return Ok((0..rank).collect()) };
        let from_the_start = |&axis: &isize| {
            let index = (if axis < 0 { rank } else { 0 }).checked_add_signed(axis);
            index
                .filter(|&index| index < rank)
                .with_context(|| format!("--axes names {axis}, but the array has {rank} axes"))
        };
        axes.iter().map(from_the_start).collect()
    }
}
