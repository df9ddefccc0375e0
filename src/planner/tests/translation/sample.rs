//! Samples of kernels of every kind, planned for a back end's limits.

use std::collections::HashSet;

use fastrand::Rng;
use wgpu::TextureFormat::{R8Unorm, R32Float, Rgba16Float};

use super::super::{KINDS, METAL, cost_model_for, layouts};
use crate::ir::{IndexMapKind, Kernel, Map, Sharing, Step, View, Word};
use crate::planner::PlanSet;
use crate::target::Limits;
use crate::{
    Basis, Boundary, Callbacks, Detrend, Form, Mode, Planes, Precision, Reduction, Stft, Storage,
    Transform, Window,
};

/// Callbacks whose names are keywords of MSL or HLSL, and that bind every kind of buffer.
const CALLBACKS: &str = "
    struct cbuffer { half: f32, matrix: mat2x2<f32> }
    @group(1) @binding(0) var<uniform> constant: cbuffer;
    @group(1) @binding(1) var<storage> device: array<Real>;
    @group(1) @binding(7) var<storage, read_write> threadgroup: array<vec2<Real>>;

    fn kernel(sample: Real, point: array<u32, 2>) -> Real {
        return constant.half * sample * device[point[0]];
    }

    fn vertex(float2: vec2<Real>, line: array<u32, 2>) {
        threadgroup[line[1]] = constant.matrix * float2;
    }";

/// Returns a few kernels that together use every part of the generator.
pub fn chosen(limits: Limits) -> Vec<Kernel> {
    let transforms = [
        lengths(),
        arrangements(),
        convolutions(),
        pointwise(),
        index_maps(),
        storage_formats(),
        spectral_jobs(),
        emulated_f64(),
    ]
    .concat();
    // Only the profiles with few registers isolate stages.
    let filters = kernels_of(&convolutions()[..1], limits).into_iter();
    let isolated = filters.map(|kernel| Kernel { isolates_stages: true, ..kernel });
    kernels_of(&transforms, limits).into_iter().chain(isolated).collect()
}

/// Returns the kernels of several hundred random problems.
pub fn random(limits: Limits) -> Vec<Kernel> {
    let random = &mut Rng::with_seed(18);
    let makers = [random_line, random_line, random_array, random_convolution];
    let transforms = makers.iter().cycle().take(400).map(|make| make(random));
    kernels_of(&Vec::from_iter(transforms), limits)
}

fn kernels_of(transforms: &[Transform], limits: Limits) -> Vec<Kernel> {
    let (cost_model, mut kernels) = (cost_model_for(limits), Vec::new());
    for transform in transforms {
        let plan_set =
            transform.check().and_then(|problem| PlanSet::new(&problem, &cost_model, &[]));
        let plan_set = plan_set.unwrap_or_else(|error| panic!("{error}"));
        for shader in plan_set.exec_plans().into_iter().flat_map(|exec_plan| exec_plan.shaders()) {
            kernels.extend(shader.kernels().into_iter().cloned());
        }
    }
    let mut seen = HashSet::new();
    kernels.retain(|kernel| seen.insert(kernel.clone()));
    kernels
}

/// Covers powers of two, mixed radices, Rader, Bluestein, sliced exchanges and long lines.
fn lengths() -> Vec<Transform> {
    let complex = [1, 16, 1024, 31, 360, 127, 166, 12288, 1 << 16, 20_011].map(|n| [n]);
    let real = [2048, 135, 37, 1 << 16].map(|n| [n]);
    let complex = complex.iter().map(|shape| Transform::c2c(shape));
    let real = real.iter().flat_map(|shape| [Transform::r2c(shape), Transform::c2r(shape)]);
    complex.chain(real).map(|transform| transform.batch(2)).collect()
}

/// Covers strides, blocks, batch axes and shared buffers.
fn arrangements() -> Vec<Transform> {
    let mut transforms = Vec::from(layouts(Transform::c2c(&[60])));
    transforms.extend(KINDS.map(|kind| kind(&[12, 16]).batch(100)));
    transforms.extend([
        Transform::c2r(&[8, 9]).batch(100),
        Transform::c2c(&[8, 8, 8]).batch(100).in_place(),
        Transform::c2c(&[3, 5, 32, 7]).axes(&[2]).input_strides(&[2000, 300, 8, 1]),
        Transform::r2c(&[64]).batch(4).input_offset(1),
        Transform::c2c(&[64]).batch(4).shared_buffer(),
    ]);
    transforms
}

fn convolutions() -> Vec<Transform> {
    vec![
        Transform::convolve_complex(&[256], &[256], Mode::Circular),
        Transform::convolve_real(&[50_000], &[33], Mode::Same),
        Transform::correlate_real(&[40, 30], &[5, 5], Mode::Valid),
    ]
}

fn pointwise() -> Vec<Transform> {
    let rows = Transform::r2c(&[64]).batch(96);
    let forms = [Form::Magnitude, Form::Power, Form::Decibels];
    let mut transforms = Vec::from(forms.map(|form| rows.clone().output_form(form)));
    transforms.push(rows.clone().window(0, Window::HANN));
    transforms
        .push(rows.callbacks(Callbacks::new(CALLBACKS).load("kernel").replace_output("vertex")));
    transforms
}

fn index_maps() -> Vec<Transform> {
    let stft = Transform::stft_real(Stft::new(1000, 48).fft_length(64).boundary(Boundary::Even));
    vec![
        Transform::r2r(&[8, 8], &[Basis::Dct2, Basis::Dst1]).batch(100),
        Transform::r2r(&[64], &[Basis::Dct3]).window(0, Window::HANN),
        Transform::r2r(&[1024], &[Basis::Dst3]).batch(100),
        Transform::r2r(&[1 << 16], &[Basis::Dst4]).batch(2),
        Transform::c2c(&[9, 12]).inverse().centered().input_shape(&[4, 5]),
        stft.clone().inverse(),
        stft,
    ]
}

fn storage_formats() -> Vec<Transform> {
    let (line, image) = (Transform::c2c(&[16]), Transform::r2r(&[2, 8, 4], &[Basis::Dct2]));
    let narrow = [Storage::F16, Storage::I16, Storage::I8, Storage::U8];
    let mut transforms = Vec::from(
        narrow.map(|storage| line.clone().input_storage(storage).output_storage(Storage::F16)),
    );
    transforms.extend([
        Transform::c2r(&[9]).input_storage(Storage::F16).output_storage(Storage::F16).in_place(),
        line.input_planes(Planes::Buffers)
            .output_planes(Planes::Offset(16))
            .input_conversion(2.0, 1.0),
        image.clone().input_texture(R8Unorm).output_texture(R32Float),
        image.axes(&[0, 1]).input_texture(Rgba16Float).output_texture(Rgba16Float),
    ]);
    transforms
}

/// Covers reductions, trends, signals, resized spectra, round trips and the helpers of callbacks.
fn spectral_jobs() -> Vec<Transform> {
    let stft = Stft::new(100_000, 256).boundary(Boundary::Odd).detrend(Detrend::Linear);
    let shift = Callbacks::new(
        "fn shift(bin: vec2<Real>, index: array<u32, 1>) -> vec2<Real> {
            let phase = complex_from_turns(signed_frequency(index[0], input_shape[0]) * DELAY);
            return complex_divide(complex_multiply(bin, phase), complex_conjugate(phase));
        }",
    );
    vec![
        Transform::stft_real(stft)
            .cross_spectrum()
            .reduce_frames(Reduction::Mean)
            .output_storage(Storage::Bf16),
        Transform::c2c(&[64]).batch(9).output_form(Form::Power).reduce_batch(Reduction::Max),
        Transform::c2c(&[96]).resize_spectrum(&[64]).input_storage(Storage::Bf16),
        Transform::c2c(&[96]).resample(&[64]).output_storage(Storage::I16),
        Transform::r2c(&[128])
            .round_trip()
            .callbacks(shift.spectrum("shift").constant("DELAY", 0.01)),
        Transform::zoom_fft(&[100], 20, 0.1..0.2).real_input(),
        Transform::convolve_real(&[50_000], &[33], Mode::Full).decimate(4),
    ]
}

/// Covers every handwritten function of emulated f64, and the exchange of exponents.
fn emulated_f64() -> Vec<Transform> {
    let rows = Transform::r2c(&[32]).batch(96);
    let inverse_stft = Transform::stft_complex(Stft::new(16, 2).window(Window::table(&[1.0; 2])));
    [
        Transform::c2c(&[360]).batch(2),
        rows.output_form(Form::Decibels).reduce_batch(Reduction::Max),
        inverse_stft.inverse(),
    ]
    .map(|transform| transform.precision(Precision::EmulatedDouble))
    .into()
}

/// Returns a length below `2^octaves` whose logarithm is uniformly distributed.
fn random_length(random: &mut Rng, octaves: f64) -> usize {
    (octaves * random.f64()).exp2() as usize
}

fn random_line(random: &mut Rng) -> Transform {
    let kind = random.usize(..KINDS.len());
    let (rows, is_c2r) = (KINDS[kind](&[random_length(random, 17.0)]), kind == 2);
    let transform = random.choice(layouts(rows)).unwrap().input_offset(random.usize(..2));
    match random.u8(..6) {
        0 => transform.shared_buffer(),
        1 if !is_c2r => transform.window(0, Window::BLACKMAN),
        _ => transform,
    }
}

fn random_array(random: &mut Rng) -> Transform {
    let rank = random.usize(2..=3);
    let shape = Vec::from_iter((0..rank).map(|_| random_length(random, 20.0 / rank as f64)));
    let transform = random.choice(KINDS).unwrap()(&shape).batch(random.usize(1..=3));
    if random.bool() { transform.in_place() } else { transform }
}

fn random_convolution(random: &mut Rng) -> Transform {
    let rank = random.usize(1..=2);
    let shape = Vec::from_iter((0..rank).map(|_| random_length(random, 18.0 / rank as f64)));
    let taps = Vec::from_iter(shape.iter().map(|&n| random_length(random, (n as f64).log2())));
    let mode = random.choice([Mode::Circular, Mode::Full, Mode::Same, Mode::Valid]).unwrap();
    let kind = if random.bool() { Transform::convolve_real } else { Transform::correlate_complex };
    kind(&shape, &taps, mode)
}

#[test]
fn the_chosen_kernels_use_every_part_of_the_generator() {
    let kernels = chosen(METAL);
    macro_rules! assert_has {
        ($part:expr, $($pattern:pat),+) => {$(
            let mut parts = kernels.iter().flat_map($part);
            assert!(parts.any(|part| matches!(part, $pattern)), "{}", stringify!($pattern));
        )+};
    }
    assert_has!(
        |kernel| &kernel.steps,
        Step::Exchange(_),
        Step::RealPrePost { .. },
        Step::RealStage { is_forward: true, .. },
        Step::RealStage { is_forward: false, .. },
        Step::Trig(..),
        Step::ResetIndices,
        Step::Renumber(_),
        Step::RaderMultiply(_),
        Step::Map(Map::Twiddle { .. }),
        Step::Map(Map::Chirp { .. }),
        Step::Map(Map::ChirpSpectrum(_)),
        Step::Map(Map::Hermitian { .. }),
        Step::Map(Map::SelectPart),
        Step::RemoveTrend(_),
        Step::AddPoint { .. },
        Step::Map(Map::Filter),
        Step::Map(Map::Callback),
        Step::Map(Map::Window)
    );
    assert_has!(
        |kernel| [kernel.input.view, kernel.output.view],
        View::Real,
        View::PairedReals,
        View::HalfSpectrum { .. },
        View::FoldedSpectrum { .. }
    );
    assert_has!(
        |kernel| kernel.input.index_maps().map(|(_, index_map)| &index_map.kind),
        IndexMapKind::Points(_),
        IndexMapKind::Parts(_),
        IndexMapKind::Frames(_),
        IndexMapKind::Sums(_),
        IndexMapKind::Signal(_)
    );
    assert_has!(|kernel| [kernel.output.storage_format.lines_per_texel()], 4);
    assert_has!(|kernel| [kernel.sharing], Sharing::OneBinding, Sharing::TwoBindings);
    assert_has!(|kernel| [kernel.workgroup_memory.word], Word::Scalar, Word::Pair);
    assert_has!(|kernel| [kernel.workgroup_memory.slices], 2..);
    assert_has!(|kernel| [kernel.batch_axes], 3..);
    assert!(kernels.iter().any(|kernel| kernel.callback().is_some()));
}
