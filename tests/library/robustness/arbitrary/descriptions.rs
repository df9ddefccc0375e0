//! Generates transforms from any constructor and any sequence of builder calls, with any arguments.

use fastrand::Rng;
use wgfft::cufft::{PlanMany, Type};
use wgfft::wgpu::TextureFormat;
use wgfft::{
    Boundary, Callbacks, Complex64, Contour, Detrend, Form, Mode, Norm, Planes, Precision,
    Reduction, Stft, Storage, Transform, Window,
};
use wgfft_testkit::cosine::BASES;

use super::{accepted, any_size};

pub const FORMATS: [TextureFormat; 7] = {
    use TextureFormat::*;
    [R32Float, Rg32Float, Rgba16Float, Rgba8Unorm, R8Uint, Depth32Float, Bc1RgbaUnorm]
};

/// The numbers of axes of a transform that is being built.
struct Ranks {
    shape: usize,
    /// The layouts have one more axis than the shape once there is a batch.
    layout: usize,
}

pub fn any_transform(random: &mut Rng) -> Option<Transform> {
    let rank = if random.u8(..30) == 0 { random.usize(..40) } else { random.usize(1..=3) };
    let shape = Vec::from_iter((0..rank).map(|_| any_size(random)));
    let transform = any_kind(random, &shape)?;
    let mut ranks = Ranks { shape: rank, layout: rank };
    Some(
        (0..random.usize(..7))
            .fold(transform, |builder, _| any_option(random, builder, &mut ranks)),
    )
}

pub fn any_number(random: &mut Rng) -> f64 {
    let unusual = [0.0, -1.0, 1e-320, 1e-40, 1e300, f64::INFINITY, f64::NAN];
    if random.bool() { random.f64() } else { random.choice(unusual).unwrap() }
}

fn any_kind(random: &mut Rng, shape: &[usize]) -> Option<Transform> {
    let modes = [Mode::Circular, Mode::Full, Mode::Same, Mode::Valid];
    let filtering = [
        Transform::convolve_real,
        Transform::convolve_complex,
        Transform::correlate_real,
        Transform::correlate_complex,
    ];
    Some(match random.u8(..9) {
        0 | 1 => Transform::c2c(shape),
        2 => Transform::r2c(shape),
        3 => Transform::c2r(shape),
        4 => Transform::r2r(shape, &list(random, 1, |random| random.choice(BASES).unwrap())),
        5 => {
            let (taps, mode) = (list(random, shape.len(), any_size), random.choice(modes).unwrap());
            random.choice(filtering).unwrap()(shape, &taps, mode)
        }
        6 if random.bool() => Transform::stft_real(any_stft(random)),
        6 => Transform::stft_complex(any_stft(random)),
        7 => Transform::czt(shape, any_contour(random)),
        _ => return any_cufft_call(random, shape),
    })
}

/// Applies one random builder call.
fn any_option(random: &mut Rng, builder: Transform, ranks: &mut Ranks) -> Transform {
    let storages =
        [Storage::Full, Storage::F16, Storage::Bf16, Storage::I16, Storage::I8, Storage::U8];
    let axis = |random: &mut Rng| match random.u8(..10) {
        0 => any_size(random),
        _ => random.usize(..ranks.shape.max(1)),
    };
    let planes = if random.bool() { Planes::Buffers } else { Planes::Offset(any_size(random)) };
    let count = random.usize(1..=2);
    match random.u8(..37) {
        0 | 1 => builder.axes(&list(random, count, axis)),
        2..=4 => {
            ranks.layout = ranks.shape + 1;
            builder.batch(any_size(random))
        }
        5 if random.bool() => builder.output_shape(&list(random, ranks.shape, any_size)),
        5 => builder.input_shape(&list(random, ranks.shape, any_size)),
        6 => builder.input_strides(&list(random, ranks.layout, any_size)),
        7 => builder.output_strides(&list(random, ranks.layout, any_size)),
        8 => builder.input_offset(any_size(random)),
        9 => builder.output_offset(any_size(random)),
        10 => builder.centered(),
        11 => builder.in_place(),
        12 => builder.shared_buffer(),
        13 => {
            builder.normalize(random.choice([Norm::Backward, Norm::Ortho, Norm::Forward]).unwrap())
        }
        14 => builder.scale(any_number(random)),
        15 => builder.precision(Precision::Double),
        16 => builder.overwrite_input(),
        17 => builder.max_scratch_bytes(any_size(random) as u64),
        18 => builder.inverse(),
        19 => builder.window(axis(random), any_window(random)),
        20 => builder
            .output_form(random.choice([Form::Magnitude, Form::Power, Form::Decibels]).unwrap()),
        21 => builder.callbacks(any_callbacks(random, ranks.layout)),
        22 => builder.input_storage(random.choice(storages).unwrap()),
        23 => builder.output_storage(random.choice(storages).unwrap()),
        24 if random.bool() => builder.filter_as_spectrum(),
        24 => builder.input_conversion(any_number(random), any_number(random)),
        25 => builder.input_planes(planes),
        26 => builder.output_planes(planes),
        27 => builder.input_texture(random.choice(FORMATS).unwrap()),
        28 => builder.output_texture(random.choice(FORMATS).unwrap()),
        _ => any_spectral_option(random, builder, ranks),
    }
}

fn any_spectral_option(random: &mut Rng, builder: Transform, ranks: &mut Ranks) -> Transform {
    let reduction = random.choice([Reduction::Sum, Reduction::Mean, Reduction::Max]).unwrap();
    match random.u8(..10) {
        0 => builder.reduce_frames(reduction),
        1 => builder.reduce_batch(reduction),
        2 => builder.reduce_axis(random.usize(..=ranks.shape), reduction),
        3 => {
            ranks.layout += 1;
            builder.cross_spectrum()
        }
        4 => builder.round_trip(),
        5 => builder.resample(&list(random, ranks.shape, any_size)),
        6 => builder.resize_spectrum(&list(random, ranks.shape, any_size)),
        7 => builder.decimate(any_size(random)),
        8 => builder.centered_signal(),
        _ => builder.real_input(),
    }
}

fn any_contour(random: &mut Rng) -> Contour {
    let (points, [a, b, c]) = (any_size(random), [(); 3].map(|()| any_number(random)));
    match random.bool() {
        true => Contour::arc(points, a..b),
        false => Contour::spiral(points, Complex64::from_polar(1.0, a), Complex64::new(b, c)),
    }
}

/// Returns a list of random entries, whose length is `usual` most of the time.
fn list<T>(random: &mut Rng, usual: usize, entry: impl Fn(&mut Rng) -> T) -> Vec<T> {
    let length = if random.u8(..10) == 0 { random.usize(..5) } else { usual };
    (0..length).map(|_| entry(random)).collect()
}

fn any_window(random: &mut Rng) -> Window {
    let weights = Vec::from_iter((0..random.usize(..6)).map(|_| any_number(random)));
    let [kaiser, tukey] = [Window::kaiser, Window::tukey].map(|window| window(any_number(random)));
    random.choice([Window::HANN, Window::FLAT_TOP, kaiser, tukey, Window::table(&weights)]).unwrap()
}

fn any_stft(random: &mut Rng) -> Stft {
    let boundaries = [Boundary::Even, Boundary::Odd, Boundary::Constant, Boundary::None];
    let convention = random.choice([Stft::new, Stft::new, Stft::torch, Stft::librosa]).unwrap();
    let stft = convention(any_size(random), any_size(random));
    (0..random.usize(..4)).fold(stft, |builder, _| match random.u8(..8) {
        0 => builder.hop(any_size(random)),
        1 => builder.fft_length(any_size(random)),
        2 => builder.window(any_window(random)),
        3 => builder.boundary(random.choice(boundaries).unwrap()),
        4 => builder.padded(false),
        5 => builder.window_length(any_size(random)),
        6 => builder.detrend(random.choice([Detrend::Constant, Detrend::Linear]).unwrap()),
        _ => builder.density(any_number(random)),
    })
}

fn any_cufft_call(random: &mut Rng, n: &[usize]) -> Option<Transform> {
    let kind = random.choice([Type::C2C, Type::R2C, Type::C2R, Type::Z2Z, Type::D2Z, Type::Z2D]);
    let mut call = PlanMany::new(kind.unwrap(), n, any_size(random));
    let sides = [PlanMany::input, PlanMany::output];
    for side in &sides[..random.usize(..=2)] {
        call = side(call, &list(random, n.len(), any_size), any_size(random), any_size(random));
    }
    accepted(if random.bool() { call.forward() } else { call.inverse() })
}

fn any_callbacks(random: &mut Rng, rank: usize) -> Callbacks {
    let (value, index) =
        (random.choice(["Real", "vec2<Real>"]).unwrap(), format!("array<u32, {rank}>"));
    let mut wgsl = format!(
        "@group(1) @binding(0) var<uniform> gain: Real;
        fn through(x: {value}, i: {index}) -> {value} {{ return x * gain; }}
        fn from_index(i: {index}) -> {value} {{ return {value}(Real(i[0])); }}
        fn away(x: {value}, i: {index}) {{}}"
    );
    if random.u8(..8) == 0 {
        wgsl.remove(random.usize(..wgsl.len()));
    }
    (0..random.usize(..3)).fold(Callbacks::new(&wgsl), |builder, _| match random.u8(..7) {
        0 => builder.load("through"),
        1 => builder.store("through"),
        2 => builder.replace_input("from_index"),
        3 => builder.replace_output("away"),
        4 => builder.spectrum("through"),
        5 => builder.constant(random.choice(["c", "gain", "", "fn"]).unwrap(), any_number(random)),
        _ => builder.load(random.choice(["", "away", "gain", "é("]).unwrap()),
    })
}
