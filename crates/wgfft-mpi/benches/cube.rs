//! Times a C2C of a cube in f32 from host memory to host memory, in FFTW-MPI's two layouts.
//! `scripts/fftw_mpi.c` times FFTW in the same way.

use anyhow::{Context as _, Result, ensure};
use clap::Parser;
use wgfft::{Complex32, Precision, Region, Transform};
use wgfft_mpi::mpi::traits::{Communicator, CommunicatorCollectives};
use wgfft_mpi::{LocalBox, Plan, mpi, open_gpu};
use wgfft_testkit::cube::Cube;
use wgfft_testkit::oracle::tolerance;

const RUNS: usize = 7;

#[derive(Parser)]
struct Args {
    /// The number of points along each axis
    #[arg(default_value_t = 512)]
    edge: usize,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let edge = Args::parse().edge;
    let universe = mpi::initialize().context("MPI was already initialised")?;
    let (world, shape) = (universe.world(), [edge; 3]);
    let (gpu, slab) = (open_gpu(&world)?, LocalBox::slab(&shape, &world));
    let (cube, spectrum) = Cube::with_spectrum(edge);
    let input = cube.to_vec(slab.region());

    // A cube's transposed slab has the same shape in memory as its slab.
    let layouts = [
        ("slabs", slab.clone(), spectrum),
        (
            "transposed",
            LocalBox::transposed_slab(&shape, &world),
            Cube::with_spectrum(edge).1.transposed(),
        ),
    ];
    for (name, wanted, expected) in layouts {
        let mut plan = Plan::new(&gpu, &world, &Transform::c2c(&shape), &slab, &wanted)?;
        let (mut output, mut seconds) = (vec![Complex32::ZERO; wanted.len()], Vec::new());
        for _ in 0..RUNS {
            world.barrier();
            let start = mpi::time();
            plan.run_into(&input, &mut output)?;
            world.barrier();
            seconds.push(mpi::time() - start);
        }
        check(&expected, &output, slab.region(), &shape)?;
        seconds.sort_by(f64::total_cmp);
        if world.rank() == 0 {
            println!("wgfft\t{name}\t{:.1} ms", 1e3 * seconds[RUNS / 2]);
        }
    }
    Ok(())
}

fn check(expected: &Cube, output: &[Complex32], region: &Region, shape: &[usize]) -> Result<()> {
    let error = if region.is_empty() { 0.0 } else { expected.error_of(output, region) };
    ensure!(error <= tolerance(Precision::Single, shape), "the result is off by {error:.1e}");
    Ok(())
}
