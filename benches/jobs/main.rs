//! Times the example workloads in `docs/guide.md`, after checking each one's result. They need 7
//! GiB of host memory and 3 GiB of device memory. `scripts/compare_jobs.py` compares these times
//! with CUDA's.

mod spot_check;

use anyhow::{Result, ensure};
use bytemuck::{cast_slice, cast_slice_mut};
use wgfft::cufft::{PlanMany, Type};
use wgfft::wgpu::{Buffer, Features, MapMode};
use wgfft::{Complex32, Complex64, Context, ContextOptions, Mode, Norm, Plan, Stft, Transform};
use wgfft_testkit::clock::{self, median_time};
use wgfft_testkit::copy;
use wgfft_testkit::oracle::{self, Kind, relative_error};

/// The number of complex f32 values in 256 MiB.
const POINTS: usize = 1 << 25;

fn main() -> Result<()> {
    let gpu =
        &Context::open(&ContextOptions::default().features(Features::MAPPABLE_PRIMARY_BUFFERS))?;
    eprintln!("adapter: {gpu}");
    println!("job\twgfft_us");
    for (job, shape) in [("1024", &[1024][..]), ("4096", &[4096]), ("1024x1024", &[1024, 1024])] {
        report(&format!("convolve-{job}"), convolve(gpu, shape)?);
    }
    inverse_stfts(gpu)?;
    report("host-to-host", host_to_host(gpu)?);
    radar(gpu)?;
    report("seismic-lines", seismic(gpu, 1)?);
    report("seismic-planes", seismic(gpu, 84)?);
    latency(&gpu.spinning())
}

fn report(job: &str, microseconds: f64) {
    println!("{job}\t{microseconds:.1}");
}

fn convolve(gpu: &Context, shape: &[usize]) -> Result<f64> {
    let (points, axes) = (shape.iter().product::<usize>(), Vec::from_iter(0..shape.len()));
    let plan = gpu
        .plan(&Transform::convolve_complex(shape, shape, Mode::Circular).batch(POINTS / points))?;
    let taps = oracle::noise(2 * points, 2);
    plan.set_filter::<Complex32>(cast_slice(&taps))?;
    let filter = Kind::C2c.of_array(shape, &axes, &taps);
    check_and_time(gpu, &plan, shape.len(), Some(&gpu.buffer::<Complex32>(POINTS)?), |signal| {
        let mut spectrum = Kind::C2c.of_array(shape, &axes, signal);
        let pairs = cast_slice_mut::<_, Complex64>(&mut spectrum)
            .iter_mut()
            .zip(cast_slice::<_, Complex64>(&filter));
        pairs.for_each(|(bin, factor)| *bin *= factor / points as f64);
        Kind::InverseC2c.of_array(shape, &axes, &spectrum)
    })
}

/// Times inverse STFTs whose spectra have 256 MiB, and a copy of as many bytes.
fn inverse_stfts(gpu: &Context) -> Result<()> {
    for (segment, hop) in [(1024, 512), (1024, 256), (400, 160)] {
        let signal = spot_check::samples(2 * POINTS / segment * hop);
        let forward = gpu.plan(&Transform::stft_real(Stft::new(signal.len(), segment).hop(hop)))?;
        let spectra = gpu.buffer::<Complex32>(forward.output().span())?;
        forward.submit(&gpu.upload(&signal)?, &spectra)?;

        let restored = gpu.buffer::<f32>(signal.len())?;
        let inverse = forward.inverse()?.bind(&spectra, &restored)?;
        inverse.submit()?;
        let expected = signal.iter().map(|&sample| f64::from(sample));
        let error = relative_error(gpu.download::<f32>(&restored)?.into_iter().zip(expected));
        ensure!(error <= 6e-7, "the error is {error:.1e} in the inverse of\n{forward}");
        report(&format!("istft-{segment}-{hop}"), clock::time(gpu, |pass| inverse.dispatch(pass))?);
    }
    let source = gpu.buffer::<Complex32>(POINTS)?;
    let copy = copy::prepare(gpu, &source)?;
    report("copy", clock::time(gpu, copy)?);
    Ok(())
}

fn host_to_host(gpu: &Context) -> Result<f64> {
    let plan = gpu.plan(&Transform::c2c(&[1024]).batch(POINTS / 1024))?;
    let input = spot_check::samples(2 * POINTS);
    let mut output: Vec<Complex32> = plan.run::<Complex32, _>(cast_slice(&input))?;
    spot_check::check(&plan, 1, &input, cast_slice(&output), |row| Kind::C2c.of_rows(1024, row))?;
    let time = median_time(5, || plan.run_into::<Complex32, _>(cast_slice(&input), &mut output))?;
    Ok(time.as_secs_f64() * 1e6)
}

/// Times the Doppler transform of `radar --full` in three layouts: with contiguous rows, with the
/// example's strides, and in place as the original CUDA program had it.
fn radar(gpu: &Context) -> Result<()> {
    let rows = Transform::c2c(&[96, 256, 1024]).axes(&[2]);
    let of_row = |row: &[f32]| Kind::C2c.of_rows(1024, row);
    for (job, transform) in
        [("contiguous", rows.clone()), ("strided", rows.input_strides(&[512, 1, 49152]))]
    {
        let plan = gpu.plan(&transform)?;
        let mut sources = vec![("", gpu.buffer::<Complex32>(plan.input().span())?)];
        match gpu.mappable_buffer::<Complex32>(plan.input().span(), MapMode::Read) {
            Ok(in_host_memory) => sources.push(("-mapped", in_host_memory)),
            Err(error) => eprintln!("doppler-{job}-mapped: {error}"),
        }
        for (suffix, source) in sources {
            report(
                &format!("doppler-{job}{suffix}"),
                check_and_time(gpu, &plan, 1, Some(&source), of_row)?,
            );
        }
    }
    let call =
        PlanMany::new(Type::C2C, &[1024], 24576).input(&[1024], 24576, 1).output(&[1024], 1, 1024);
    let plan = gpu.plan(&call.in_place().forward()?.normalize(Norm::Ortho))?;
    let time =
        check_and_time(gpu, &plan, 1, None, |row| of_row(row).iter().map(|x| x / 32.0).collect())?;
    report("doppler-in-place", time);
    Ok(())
}

/// Times the inverse transform of the first `rows` rows of each plane, for frequencies 1 to 271.
fn seismic(gpu: &Context, rows: usize) -> Result<f64> {
    let (shape, plane) = ([rows, 1680], 84 * 1680);
    let all = (Transform::c2c(&shape).batch(2710).inverse().normalize(Norm::Ortho).in_place())
        .input_strides(&[plane, 1680, 1])
        .output_strides(&[plane, 1680, 1])
        .input_offset(10 * plane)
        .output_offset(10 * plane);
    let scale = ((rows * 1680) as f64).sqrt();
    check_and_time(gpu, &gpu.plan(&all)?, 2, None, |plane| {
        Kind::InverseC2c.of_array(&shape, &[0, 1], plane).iter().map(|x| x / scale).collect()
    })
}

fn latency(gpu: &Context) -> Result<()> {
    let (plan, samples) = (gpu.plan(&Transform::r2c(&[2048]))?, oracle::noise(2048, 3));
    let mut bins: Vec<Complex32> = plan.run(&samples)?;
    let error = relative_error(
        cast_slice::<_, f32>(&bins).iter().copied().zip(Kind::R2c.of_rows(2048, &samples)),
    );
    ensure!(error <= 3e-7, "the error is {error:.1e} in\n{plan}");

    let bound = plan.bind(&gpu.upload(&samples)?, &gpu.upload(&bins)?)?;
    let submit = median_time(5001, || bound.submit().and_then(|()| gpu.wait()))?;
    report("small-submit-and-wait", submit.as_secs_f64() * 1e6);
    report(
        "small-host-to-host",
        median_time(5001, || plan.run_into(&samples, &mut bins))?.as_secs_f64() * 1e6,
    );
    Ok(())
}

/// Checks a complex plan on noise, and returns its time in microseconds. The plan transforms its
/// last `rank` axes, and runs in place if there is no `source`.
fn check_and_time(
    gpu: &Context,
    plan: &Plan,
    rank: usize,
    source: Option<&Buffer>,
    expected: impl Fn(&[f32]) -> Vec<f64>,
) -> Result<f64> {
    let input = spot_check::samples(2 * plan.input().span());
    let destination = gpu.buffer::<Complex32>(plan.output().span())?;
    gpu.write(source.unwrap_or(&destination), &input)?;
    let bound = source.map_or_else(
        || plan.bind_in_place(&destination),
        |source| plan.bind(source, &destination),
    )?;
    bound.submit()?;
    spot_check::check(plan, rank, &input, &gpu.download(&destination)?, expected)?;
    Ok(clock::time(gpu, |pass| bound.dispatch(pass))?)
}
