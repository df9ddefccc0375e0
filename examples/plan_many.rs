//! Runs the equivalent of one `cufftPlanMany` call on raw files, through `wgfft::cufft`.

mod common;

use std::path::PathBuf;
use std::process::ExitCode;

use anstream::println;
use anyhow::{Context as _, Result, anyhow, ensure};
use bytemuck::{cast_slice, cast_slice_mut, pod_collect_to_vec, try_zeroed_vec};
use clap::{Parser, ValueEnum};
use wgfft::cufft::{PlanMany, Type};
use wgfft::{Complex32, Complex64, Element, Plan, Transform};

/// Runs the equivalent of one cufftPlanMany call, from one raw little-endian file to another.
#[derive(Parser)]
struct Args {
    /// The cufftType of the transform
    #[arg(long = "type")]
    kind: Kind,
    /// The lengths of the transform, outermost first
    #[arg(long, required = true, value_delimiter = ',')]
    n: Vec<usize>,
    /// The number of transforms
    #[arg(long, default_value_t = 1)]
    batch: usize,
    /// The lengths of the input array as it is stored [default: null, which means packed]
    #[arg(long, value_delimiter = ',', requires = "onembed")]
    inembed: Vec<usize>,
    /// The distance between neighbouring input elements [default: 1]
    #[arg(long, requires = "inembed")]
    istride: Option<usize>,
    /// The distance between the inputs of consecutive transforms
    /// [default: istride times the product of inembed]
    #[arg(long, requires = "inembed")]
    idist: Option<usize>,
    /// The lengths of the output array as it is stored [default: null, which means packed]
    #[arg(long, value_delimiter = ',', requires = "inembed")]
    onembed: Vec<usize>,
    /// The distance between neighbouring output elements [default: 1]
    #[arg(long, requires = "onembed")]
    ostride: Option<usize>,
    /// The distance between the outputs of consecutive transforms
    /// [default: ostride times the product of onembed]
    #[arg(long, requires = "onembed")]
    odist: Option<usize>,
    /// Compute the inverse transform, as c2r and z2d always do
    #[arg(long)]
    inverse: bool,
    /// Transform in place, and save the whole buffer
    #[arg(long)]
    in_place: bool,
    /// Print the plan
    #[arg(long)]
    explain: bool,
    #[arg(value_name = "IN")]
    input: PathBuf,
    #[arg(value_name = "OUT")]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    C2c,
    R2c,
    C2r,
    Z2z,
    D2z,
    Z2d,
}

fn main() -> ExitCode {
    common::run(plan_many)
}

fn plan_many(args: Args) -> Result<()> {
    let transform = args.transform()?;
    let data = common::files::read(&args.input)?;
    let gpu = common::open_gpu()?;
    let plan = gpu.plan(&transform)?;
    let input = plan.input();
    ensure!(
        data.len() as u64 >= input.span_bytes(),
        "{} holds {} bytes, but the input layout spans {}: {} elements of {}",
        args.input.display(),
        data.len(),
        input.span_bytes(),
        input.span(),
        input.element()
    );
    if args.explain {
        println!("{plan}");
    }

    let run = match args.kind {
        Kind::C2c => run::<Complex32, Complex32>,
        Kind::R2c => run::<f32, Complex32>,
        Kind::C2r => run::<Complex32, f32>,
        Kind::Z2z => run::<Complex64, Complex64>,
        Kind::D2z => run::<f64, Complex64>,
        Kind::Z2d => run::<Complex64, f64>,
    };
    run(&plan, &data, &args)
}

/// Runs the plan on the contents of the input `file`, and saves the result. In place, the bytes
/// that the output layout does not address keep their values from `file`.
fn run<I: Element, O: Element>(plan: &Plan, file: &[u8], args: &Args) -> Result<()> {
    let span = plan.input().span_bytes() as usize;
    let (input, kept) = if args.in_place { (&file[..span], file) } else { (file, &[][..]) };
    let input: Vec<I> = pod_collect_to_vec(input);
    let bytes = kept.len().max(plan.output().span_bytes() as usize);
    let mut output: Vec<O> = try_zeroed_vec(bytes.div_ceil(size_of::<O>()))
        .map_err(|()| anyhow!("the host has no room for an output of {bytes} bytes"))?;
    cast_slice_mut(&mut output)[..kept.len()].copy_from_slice(kept);
    plan.run_into(&input, &mut output)
        .with_context(|| format!("cannot transform {}", args.input.display()))?;
    common::files::save(&[(&args.output, &cast_slice(&output)[..bytes])])
}

impl Args {
    fn transform(&self) -> Result<Transform> {
        let kind = match self.kind {
            Kind::C2c => Type::C2C,
            Kind::R2c => Type::R2C,
            Kind::C2r => Type::C2R,
            Kind::Z2z => Type::Z2Z,
            Kind::D2z => Type::D2Z,
            Kind::Z2d => Type::Z2D,
        };
        let mut call = PlanMany::new(kind, &self.n, self.batch);
        if !self.inembed.is_empty() {
            let (istride, idist) = with_defaults(&self.inembed, self.istride, self.idist);
            let (ostride, odist) = with_defaults(&self.onembed, self.ostride, self.odist);
            call = call.input(&self.inembed, istride, idist).output(&self.onembed, ostride, odist);
        }
        if self.in_place {
            call = call.in_place();
        }
        let inverse = self.inverse || matches!(kind, Type::C2R | Type::Z2D);
        Ok(if inverse { call.inverse()? } else { call.forward()? })
    }
}

/// Returns a stride and a distance, with the defaults for those that were not given.
fn with_defaults(embed: &[usize], stride: Option<usize>, dist: Option<usize>) -> (usize, usize) {
    let stride = stride.unwrap_or(1);
    (stride, dist.unwrap_or_else(|| embed.iter().fold(stride, |a, &b| a.saturating_mul(b))))
}
