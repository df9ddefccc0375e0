//! Times spectral jobs on 256 MiB of f32 on the device, and the planning of a new signal length.
//!
//! Arguments select the jobs whose names contain them. `--explain` prints each plan.

use std::time::{Duration, Instant};

use anyhow::Result;
use wgfft::{Basis, Boundary, Callbacks, Context, Detrend, Form, Mode, Reduction, Stft, Transform};
use wgfft_testkit::oracle::noise;
use wgfft_testkit::{clock, copy};

/// The number of f32 in 256 MiB.
const REALS: usize = 1 << 26;

fn main() -> Result<()> {
    let (flags, filters): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it.starts_with("--"));
    let gpu = &Context::new()?;
    eprintln!("adapter: {gpu}");
    let input = gpu.upload(&noise(REALS, 1))?;
    println!("job\tus\tdispatches\tscratch_bytes");
    println!("copy\t{:.1}\t1\t0", clock::time(gpu, copy::prepare(gpu, &input)?)?);
    let is_selected = |name: &str| filters.is_empty() || filters.iter().any(|it| name.contains(it));
    for (name, transform) in jobs().into_iter().filter(|(name, _)| is_selected(name)) {
        let plan = gpu.plan(&transform)?;
        if let Some(filter) = plan.filter() {
            plan.set_filter(&noise(filter.span(), 2))?;
        }
        let bound = plan.bind(&input, &gpu.buffer::<u8>(plan.output().span_bytes() as usize)?)?;
        let time = clock::time(gpu, |pass| bound.dispatch(pass))?;
        println!("{name}\t{time:.1}\t{}\t{}", plan.dispatch_count(), plan.scratch_bytes());
        if flags.iter().any(|flag| flag == "--explain") {
            eprintln!("{plan}\n{}", bound.profile()?);
        }
    }
    report_new_lengths(gpu)
}

fn jobs() -> Vec<(&'static str, Transform)> {
    let frames = |samples, segment| {
        Stft::new(samples, segment)
            .boundary(Boundary::None)
            .padded(false)
            .detrend(Detrend::Constant)
    };
    let welch = |segment| {
        Transform::stft_real(frames(REALS, segment))
            .output_form(Form::Power)
            .reduce_frames(Reduction::Mean)
    };
    let rows = |transform: Transform| transform.batch(REALS / 4096);
    let images = |transform: Transform| transform.batch(REALS >> 20);
    let image = [1024, 1024];
    vec![
        ("welch-1024", welch(1024)),
        ("welch-256", welch(256)),
        ("welch-8192", welch(8192)),
        (
            "csd-1024",
            Transform::stft_real(frames(REALS / 2, 1024))
                .cross_spectrum()
                .reduce_frames(Reduction::Mean),
        ),
        ("stft-1024", Transform::stft_real(Stft::new(REALS, 1024))),
        ("stft-1024-torch", Transform::stft_real(Stft::torch(REALS, 1024).hop(512))),
        ("zoom-4096-1024", rows(Transform::zoom_fft(&[4096], 1024, 0.1..0.2).real_input())),
        (
            "hilbert-4096",
            rows(Transform::convolve_complex(&[4096], &[4096], Mode::Circular).real_input()),
        ),
        ("resample-4096-3072", rows(Transform::r2c(&[4096]).resample(&[3072]))),
        ("fir-129", Transform::convolve_real(&[REALS], &[129], Mode::Valid)),
        ("fir-129-down-8", Transform::convolve_real(&[REALS], &[129], Mode::Valid).decimate(8)),
        ("fir-48000", Transform::convolve_real(&[REALS], &[48_000], Mode::Valid)),
        ("convolve-4096", rows(Transform::convolve_real(&[4096], &[4096], Mode::Circular))),
        ("round-trip-4096", rows(smoothing(Transform::r2c(&[4096]), "vec2<Real>", 2))),
        (
            "round-trip-dct2-4096",
            rows(smoothing(Transform::r2r(&[4096], &[Basis::Dct2]), "Real", 2)),
        ),
        ("convolve-1024x1024", images(Transform::convolve_real(&image, &image, Mode::Circular))),
        ("round-trip-1024x1024", images(smoothing(Transform::r2c(&image), "vec2<Real>", 3))),
        (
            "round-trip-dct2-1024x1024",
            images(smoothing(Transform::r2r(&image, &[Basis::Dct2]), "Real", 3)),
        ),
    ]
}

/// Returns the round trip that divides each bin by a function of its index.
fn smoothing(forward: Transform, element: &str, rank: usize) -> Transform {
    let source = format!(
        "fn smoothed(bin: {element}, index: array<u32, {rank}>) -> {element} {{
            let k = Real(index[1] + index[{rank} - 1]);
            return bin / (1.0 + k * k);
        }}"
    );
    forward.round_trip().callbacks(Callbacks::new(&source).spectrum("smoothed"))
}

/// Prints the median time to plan a length that the context has not seen.
fn report_new_lengths(gpu: &Context) -> Result<()> {
    type Describe = fn(usize) -> Transform;
    let jobs: [(&str, Describe); 2] = [
        ("plan-new-length-stft", |samples| Transform::stft_real(Stft::librosa(samples, 2048))),
        ("plan-new-length-fir", |samples| Transform::convolve_real(&[samples], &[129], Mode::Same)),
    ];
    for (name, describe) in jobs {
        let time_of = |clip: usize| -> Result<Duration> {
            let start = Instant::now();
            gpu.plan(&describe(200_000 + 4321 * clip)).map(|_| Ok(start.elapsed()))?
        };
        let mut times = (0..21).map(time_of).collect::<Result<Vec<_>>>()?;
        times.sort();
        println!("{name}\t{:.1}", times[times.len() / 2].as_secs_f64() * 1e6);
    }
    Ok(())
}
