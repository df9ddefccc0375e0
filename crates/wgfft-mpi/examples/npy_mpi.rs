//! Computes NumPy's `fftn`, `ifftn` or `rfftn` on several ranks. Each reads and writes only its own slab of the
//! files, which therefore have to be on a file system that all ranks share.

#[allow(dead_code, reason = "the other examples use the rest")]
#[path = "../../../examples/common"]
mod common {
    pub mod files;
    pub mod npy;
}

use std::ffi::OsString;
use std::fs::{File, Permissions};
use std::io::Write;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, ensure};
use clap::{Parser, ValueEnum};
use npyz::AutoSerialize;
use tempfile::NamedTempFile;
use wgfft::distributed::Decomposition;
use wgfft::{Complex32, Complex64, Element, ErrorKind, Norm, Precision, Transform};
use wgfft_mpi::mpi::topology::SimpleCommunicator;
use wgfft_mpi::mpi::traits::{Communicator, Root};
use wgfft_mpi::{Error, LocalBox, Plan, Result, agree, mpi, open_gpu};

use common::files;
use common::npy::{self, Array};

/// Computes numpy.fft.fftn, ifftn or rfftn of a 2-D or 3-D .npy file, on the GPUs of all ranks.
#[derive(Parser)]
#[command(bin_name = "run-mpi RANKS")]
struct Args {
    /// The function to compute
    function: Function,
    #[arg(value_name = "IN.npy")]
    input: PathBuf,
    #[arg(value_name = "OUT.npy")]
    output: PathBuf,
    /// Cut a 3-D array along two axes, even if slabs would move less data
    #[arg(long)]
    pencils: bool,
    /// Compute and save in single precision, even if the input has more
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
}

fn main() -> ExitCode {
    let universe = mpi::initialize().expect("MPI is initialised only here");
    let world = universe.world();
    // Every rank has the same outcome, so only the first reports it.
    let is_first = world.rank() == 0;
    match Args::try_parse().map(|args| run(&world, &args)) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            is_first.then(|| eprintln!("error: {error}"));
            ExitCode::FAILURE
        }
        Err(usage) => {
            is_first.then(|| usage.print());
            ExitCode::from(usage.exit_code() as u8)
        }
    }
}

fn run(world: &SimpleCommunicator, args: &Args) -> Result<()> {
    let array = on_every_rank(world, read(args))?;
    let transform = match args.function {
        Function::Fft => Transform::c2c(&array.shape),
        Function::Ifft => Transform::c2c(&array.shape).inverse(),
        Function::Rfft => Transform::r2c(&array.shape),
    };
    let is_single = array.is_single || args.single;
    let transform = transform.normalize(Norm::Backward).precision(if is_single {
        Precision::Single
    } else {
        Precision::Double
    });
    let decomposition =
        if args.pencils { Decomposition::Pencils } else { Decomposition::Automatic };
    let gpu = open_gpu(world)?;
    // One write keeps the lines of different ranks apart.
    let line = format!("adapter: {gpu}, for rank {}\n", world.rank());
    eprint!("{line}");

    let mut shape = array.shape.clone();
    if let (Function::Rfft, Some(last)) = (args.function, shape.last_mut()) {
        *last = *last / 2 + 1;
    }
    let (held, wanted) = (LocalBox::slab(&array.shape, world), LocalBox::slab(&shape, world));
    let plan = Plan::with_decomposition(&gpu, world, &transform, &held, &wanted, decomposition)?;
    if args.explain && world.rank() == 0 {
        println!("{plan}");
    }
    let job = Job { world, plan, array, shape, output: &args.output };
    match (args.function, is_single) {
        (Function::Rfft, true) => job.run::<_, Complex32>(|z| z.re as f32),
        (Function::Rfft, false) => job.run::<_, Complex64>(|z| z.re),
        (_, true) => job.run::<_, Complex32>(|z| Complex32::new(z.re as f32, z.im as f32)),
        (_, false) => job.run::<_, Complex64>(|z| z),
    }
}

fn read(args: &Args) -> anyhow::Result<Array> {
    for path in [&args.input, &args.output] {
        ensure!(
            !files::is_special_file(path),
            "{} is not a regular file, which every rank could open",
            path.display()
        );
    }
    let array = npy::read(&args.input)?;
    ensure!(
        args.function != Function::Rfft || !array.is_complex,
        "{} is complex, but rfft takes reals: use fft",
        args.input.display()
    );
    Ok(array)
}

/// Makes a failure on one rank a failure on all.
fn on_every_rank<T>(world: &SimpleCommunicator, outcome: anyhow::Result<T>) -> Result<T> {
    agree(world, outcome.map_err(|error| Error::new(ErrorKind::Io, format_args!("{error:#}"))))
}

struct Job<'a> {
    world: &'a SimpleCommunicator,
    plan: Plan,
    array: Array,
    /// The shape of the whole result.
    shape: Vec<usize>,
    output: &'a Path,
}

impl Job<'_> {
    /// The ranks fill one temporary file, which replaces the output only when all have succeeded.
    fn run<I: Element, O: Element + AutoSerialize>(
        mut self,
        convert: fn(Complex64) -> I,
    ) -> Result<()> {
        let (world, output) = (self.world, self.output);
        let cannot_write = || format!("cannot write {}", output.display());
        let header = on_every_rank(world, npy::header::<O>(&self.shape))?;
        let temporary = (world.rank() == 0).then(|| create_temporary(output, &header)).transpose();
        let temporary = on_every_rank(world, temporary.with_context(cannot_write))?;
        let path = broadcast_path(world, temporary.as_ref().map(NamedTempFile::path));

        let result: Vec<O> =
            self.plan.run(&self.array.part(self.plan.input().region().ranges(), convert))?;
        let row_bytes = self.shape[1..].iter().product::<usize>() * size_of::<O>();
        let start = header.len() + self.plan.output().region().start()[0] * row_bytes;
        let write = |file: File| {
            file.write_all_at(bytemuck::cast_slice(&result), start as u64)
                .and_then(|()| file.sync_all())
        };
        on_every_rank(
            world,
            File::options().write(true).open(path).and_then(write).with_context(cannot_write),
        )?;

        let commit = |file: NamedTempFile| {
            anyhow::Ok(file.persist(files::canonical_path(output)?).map(drop)?)
        };
        on_every_rank(world, temporary.map_or(Ok(()), commit).with_context(cannot_write))
    }
}

/// Creates a file with this header, in the folder of `output`.
fn create_temporary(output: &Path, header: &[u8]) -> anyhow::Result<NamedTempFile> {
    let folder = files::canonical_path(output)?.with_file_name("");
    let mut file =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(header)?;
    Ok(file)
}

/// Returns the path that the first rank has.
fn broadcast_path(world: &SimpleCommunicator, own: Option<&Path>) -> PathBuf {
    let mut bytes = own.map_or(Vec::new(), |path| path.as_os_str().to_owned().into_vec());
    let (first, mut length) = (world.process_at_rank(0), bytes.len() as u64);
    first.broadcast_into(&mut length);
    bytes.resize(length as usize, 0);
    first.broadcast_into(&mut bytes[..]);
    OsString::from_vec(bytes).into()
}
