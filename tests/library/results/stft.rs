//! Tests that the short-time Fourier transform and its inverse match SciPy's.

use bytemuck::{cast_slice, cast_vec};
use fastrand::Rng;
use wgfft::ErrorKind::{InvalidTransform, Unsupported};
use wgfft::{
    Boundary, Callbacks, Complex32, Context, Form, Norm, Plan, Precision, Stft, Storage, Transform,
    Window, wgpu,
};
use wgfft_testkit::assert_error;
use wgfft_testkit::case::{SMALL_SAMPLE_FACTOR, run_on_slices};
use wgfft_testkit::devices::{gpu, is_available, limited, narrow, noop_device, tiny};
use wgfft_testkit::oracle::{Kind, noise, noise_in, relative_error, tolerance, within_promise};
use wgfft_testkit::sampling::affordable;

/// The parameters of one STFT, with a reference implementation of both directions.
#[derive(Clone, Debug)]
pub struct StftCase {
    samples: usize,
    segment: usize,
    hop: usize,
    fft_length: usize,
    boundary: Boundary,
    is_padded: bool,
    /// The number of scalars in a sample: 1 if it is real, and 2 if it is complex.
    width: usize,
    batch: usize,
    precision: Precision,
}

impl StftCase {
    pub fn random(random: &mut Rng, segments: &[usize]) -> Self {
        let segment = *random.choice(segments).unwrap();
        let boundaries = [Boundary::Zeros, Boundary::Even, Boundary::Constant, Boundary::None];
        Self {
            samples: segment + random.usize(..=6 * segment),
            segment,
            hop: random.usize(segment.div_ceil(5)..=segment),
            fft_length: segment + random.choice([0, 0, 1, segment]).unwrap(),
            boundary: random.choice(boundaries).unwrap(),
            is_padded: random.bool(),
            width: random.usize(1..=2),
            batch: random.usize(1..=3),
            precision: if random.u8(..4) == 0 { Precision::Double } else { Precision::Single },
        }
    }

    pub fn lengthened_by(self, samples: usize) -> Self {
        Self { samples: self.samples + samples, ..self }
    }

    pub fn emulated(self) -> Self {
        Self { precision: Precision::EmulatedDouble, ..self }
    }

    /// Checks the forward and the inverse transform separately, on noise.
    pub fn assert_right(&self, gpu: &Context) {
        let precision = self.precision;
        if !is_available(gpu, precision) {
            return;
        }
        let stft = Stft::new(self.samples, self.segment).hop(self.hop).fft_length(self.fft_length);
        let stft = stft
            .window(Window::table(&self.window()))
            .boundary(self.boundary)
            .padded(self.is_padded);
        let transform = [Transform::stft_real, Transform::stft_complex][self.width - 1](stft);
        let forward = gpu
            .plan(&transform.batch(self.batch).precision(precision))
            .unwrap_or_else(|error| panic!("{error}"));
        let (frames, mut plans) = (forward.output().shape()[1], vec![forward.clone()]);
        match (frames - 1) * self.hop + self.segment >= self.leading_samples() + self.samples {
            true => plans.push(forward.inverse().unwrap_or_else(|error| panic!("{error}"))),
            false => assert_error(forward.inverse(), InvalidTransform, &["`padded(true)`"]),
        }

        let numbers = [self.samples * self.width, forward.output().span() / self.batch * 2];
        let oracles = [Self::forward, Self::inverse];
        for ((plan, numbers), oracle) in plans.iter().zip(numbers).zip(oracles) {
            let input = noise_in(precision, numbers * self.batch, 3);
            let expected = Vec::from_iter(input.chunks(numbers).flat_map(|one| oracle(self, one)));
            let error = relative_error(run(plan, input, expected.len()).into_iter().zip(expected));
            let bound = SMALL_SAMPLE_FACTOR * tolerance(precision, &[self.fft_length]);
            assert!(
                error <= within_promise(precision, bound),
                "error {error:.2e} in {self:?}\n{plan}"
            );
        }
    }

    /// Returns a window with no weight near 0, where the inverse would magnify errors.
    fn window(&self) -> Vec<f64> {
        (0..self.segment).map(|j| 0.5 + (j * j % 7) as f64 / 8.0).collect()
    }

    /// Returns the number of samples that the boundary adds before the signal.
    fn leading_samples(&self) -> usize {
        if self.boundary == Boundary::None { 0 } else { self.segment / 2 }
    }

    fn forward(&self, signal: &[f64]) -> Vec<f64> {
        let (last, leading_samples) = (self.samples as isize - 1, self.leading_samples() as isize);
        let sample = |t: isize| match self.boundary {
            _ if (0..=last).contains(&t) => Some(t),
            Boundary::Even => Some(if t < 0 { -t } else { 2 * last - t }),
            Boundary::Constant => Some(t.clamp(0, last)),
            _ => None,
        };
        let mut extended = Vec::from_iter((-leading_samples..=last + leading_samples).map(sample));
        while self.is_padded && !(extended.len() - self.segment).is_multiple_of(self.hop) {
            extended.push(None);
        }
        let (window, mut frames) = (self.window(), Vec::new());
        let sum: f64 = window.iter().sum();
        for segment in extended.windows(self.segment).step_by(self.hop) {
            for (t, weight) in segment.iter().zip(&window) {
                let number = |part| t.map_or(0.0, |t| signal[t as usize * self.width + part]);
                frames.extend((0..self.width).map(|part| number(part) * weight / sum));
            }
            frames.extend(vec![0.0; (self.fft_length - self.segment) * self.width]);
        }
        [Kind::R2c, Kind::C2c][self.width - 1].of_rows(self.fft_length, &frames)
    }

    fn inverse(&self, spectra: &[f64]) -> Vec<f64> {
        let (width, window) = (self.width, self.window());
        let frames = [Kind::C2r, Kind::InverseC2c][width - 1].of_rows(self.fft_length, spectra);
        let frames = frames.chunks(self.fft_length * width);
        let length = (frames.len() - 1) * self.hop + self.segment;
        let mut sums = vec![(0.0, 0.0); length * width];
        for (i, frame) in frames.enumerate() {
            for (j, x) in frame[..self.segment * width].iter().enumerate() {
                let (sum, squares) = &mut sums[i * self.hop * width + j];
                (*sum, *squares) =
                    (*sum + x * window[j / width], *squares + window[j / width].powi(2));
            }
        }
        let gain = window.iter().sum::<f64>() / self.fft_length as f64;
        let kept = &sums[self.leading_samples() * width..][..self.samples * width];
        kept.iter().map(|(sum, squares)| gain * sum / squares).collect()
    }
}

fn run(plan: &Plan, mut memory: Vec<f64>, results: usize) -> Vec<f64> {
    let width = plan.output().span_bytes() as usize / results;
    assert!([4, 8].contains(&width), "{plan} does not give {results} numbers");
    let at = memory.len().next_multiple_of(2);
    memory.resize(at + results + 2, 0.0);
    run_on_slices(plan, &memory, Some(at))[at..][..results].to_vec()
}

pub fn check_stfts(seed: u64, count: usize) {
    let mut random = Rng::with_seed(seed);
    let narrow = wgpu::Limits { max_storage_buffer_binding_size: 4096, ..tiny() };
    for (limits, segments) in [
        (gpu().device().limits(), &[1, 2, 9, 37, 64][..]),
        (tiny(), &[16, 135, 200]),
        (narrow, &[12, 48]),
    ] {
        let gpu = limited(limits);
        let cases = (0..count / 3).map(|_| StftCase::random(&mut random, segments));
        affordable(3, cases, |case| case.width).for_each(|case| case.assert_right(&gpu));
    }
}

#[test]
fn random_stfts_follow_the_definition() {
    check_stfts(23, 24);
}

#[test]
fn a_padded_frame_may_span_more_than_a_binding() {
    let narrow = limited(narrow());
    let stft = Transform::stft_real(Stft::new(20, 6).fft_length(8));
    let signal = noise_in(Precision::Single, 20 * 200, 4);
    let [packed, strided] = [1, 200].map(|stride| {
        let plan = narrow.plan(&stft.clone().input_strides(&[stride])).unwrap();
        let samples = signal.iter().step_by(200 / stride).copied().collect();
        run(&plan, samples, 2 * plan.output().span())
    });
    assert!(relative_error(strided.into_iter().zip(packed)) < 1e-6);
}

/// The expected values come from `scipy.signal.stft(np.arange(1., 8), nperseg=4)`, and from the
/// same call with `fs=50, scaling='psd'`.
#[test]
fn the_defaults_match_scipy() {
    let (signal, stft) = ([1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], Stft::new(7, 4));
    let expected = [
        [1.0, 0.0, -0.5, 0.5, 0.0, 0.0],
        [3.0, 0.0, -1.5, 0.5, 0.0, 0.0],
        [5.0, 0.0, -2.5, 0.5, 0.0, 0.0],
        [5.0, 0.0, -3.5, -1.5, 2.0, 0.0],
        [0.0; 6],
    ];
    for (stft, factor) in [(stft.clone(), 1.0), (stft.density(50.0), 0.2309401076758503)] {
        let plan = gpu().plan(&Transform::stft_real(stft)).unwrap();
        let bins: Vec<Complex32> = plan.run(&signal).unwrap();
        assert_eq!(plan.output().shape(), [5, 3]);
        let pairs = cast_slice::<_, f32>(&bins).iter().zip(expected.as_flattened());
        assert!(relative_error(pairs.map(|(&x, y)| (x, y * factor))) < 2e-7, "{bins:?}");
        let restored: Vec<f32> = plan.inverse().unwrap().run(&bins).unwrap();
        assert!(relative_error(restored.into_iter().zip(signal.map(f64::from))) < 2e-7);
    }
}

fn round_trip(stft: Stft, signal: &[f32]) -> wgfft::Result<Vec<f32>> {
    let plan = gpu().plan(&Transform::stft_real(stft))?;
    plan.inverse()?.run(&plan.run::<_, Complex32>(signal)?)
}

#[track_caller]
fn assert_round_trip(stft: Stft, samples: usize) {
    let signal = noise(samples, 6);
    let restored = round_trip(stft, &signal).unwrap();
    assert_eq!(restored.len(), samples);
    assert!(relative_error(restored.into_iter().zip(signal.into_iter().map(f64::from))) < 1e-6);
}

/// Reported in PyTorch #91309 and #118507.
#[test]
fn an_inverse_that_would_lose_samples_is_refused_with_remedies_that_work() {
    let stft = || Stft::new(16, 8);
    let hamming = "`window(Window::HAMMING)`";
    let without_overlap = round_trip(stft().hop(8), &[1.0; 16]);
    assert_error(without_overlap, InvalidTransform, &["sample 4", "`hop(4)`", hamming]);
    assert_round_trip(stft().hop(4), 16);
    assert_round_trip(stft().hop(8).window(Window::HAMMING), 16);

    let unextended = round_trip(stft().boundary(Boundary::None), &[1.0; 16]);
    assert_error(
        unextended,
        InvalidTransform,
        &["sample 0", "`boundary(Boundary::Zeros)`", hamming],
    );
    assert_round_trip(stft().boundary(Boundary::None).window(Window::HAMMING), 16);

    // In f32, the inverse would recover only two digits of the samples that get the small weight.
    let faint = Window::table(&[1e-5, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
    let planned = gpu().plan(&Transform::stft_complex(stft().hop(8).window(faint)).inverse());
    assert_error(planned, InvalidTransform, &["sample 4", "`hop(4)`"]);
}

#[test]
fn the_scale_of_a_window_does_not_matter() {
    for weight in [1e-6, 1e-30, 1e30] {
        assert_round_trip(Stft::new(16, 8).hop(8).window(Window::table(&[weight; 8])), 16);
    }
}

#[test]
fn without_padding_the_inverse_gives_every_sample_or_is_refused() {
    assert_round_trip(Stft::new(18, 8).padded(false), 18);
    let short = Stft::new(18, 8).padded(false).boundary(Boundary::None).window(Window::HAMMING);
    assert_error(round_trip(short, &[1.0; 18]), InvalidTransform, &["`padded(true)`"]);
}

#[test]
fn a_nan_reaches_only_the_frames_that_cover_it() {
    let stft = Stft::new(40, 8).hop(8).fft_length(32).boundary(Boundary::None);
    let mut signal = [1.0_f32; 40];
    signal[20] = f32::NAN;
    let bins: Vec<Complex32> =
        gpu().plan(&Transform::stft_real(stft)).unwrap().run(&signal).unwrap();
    assert_eq!(
        Vec::from_iter(bins.chunks(17).map(|frame| frame[0].is_nan())),
        [false, false, true, false, false]
    );
}

#[test]
fn an_stft_combines_with_types_layouts_centring_forms_and_callbacks() {
    let stft = Stft::new(32, 8).window(Window::table(&[1.0; 8])).boundary(Boundary::None);
    let callbacks = Callbacks::new(
        "fn by_channel(z: vec2<Real>, index: array<u32, 2>) -> vec2<Real> { return z * Real(index[0] + 1u); }
        fn with_frame(power: Real, index: array<u32, 3>) -> Real { return power + 100.0 * Real(index[1]); }",
    );
    let stereo =
        Transform::stft_complex(stft).batch(2).input_storage(Storage::I8).input_strides(&[1, 2]);
    let transform = stereo.centered().output_form(Form::Power).output_strides(&[56, 1, 7]);
    let plan =
        gpu().plan(&transform.callbacks(callbacks.load("by_channel").store("with_frame"))).unwrap();
    let powers: Vec<f32> =
        plan.run::<wgfft::Complex<i8>, _>(&cast_vec([3_i8, 0].repeat(64))).unwrap();
    let power = |i: usize| if i / 7 % 8 == 4 { [9.0, 36.0][i / 56] } else { 0.0 };
    assert_eq!(powers, Vec::from_iter((0..112).map(|i| power(i) + 100.0 * (i % 7) as f32)));
}

#[test]
fn an_stft_takes_one_pass_and_its_inverse_two() {
    let plan = noop_device(wgpu::Limits::default())
        .plan(&Transform::stft_real(Stft::new(1 << 20, 1024).hop(256)))
        .unwrap();
    assert_eq!([plan.dispatch_count(), plan.inverse().unwrap().dispatch_count()], [1, 2]);
    assert_eq!(plan.scratch_bytes(), 0);
}

#[test]
fn invalid_stft_parameters_are_refused() {
    let refused = |transform: Transform, words: &[&str]| {
        assert_error(gpu().plan(&transform), InvalidTransform, words)
    };
    let (real, stft) = (Transform::stft_real, Stft::new(100, 16));
    refused(real(stft.clone().hop(0)), &["hop", "from 1"]);
    refused(real(stft.clone().fft_length(8)), &["8, 16 and 8"]);
    refused(real(Stft::new(100, 0)), &["from 1"]);
    refused(real(Stft::new(8, 16).boundary(Boundary::Odd)), &["at least 9"]);
    refused(real(Stft::new(8, 16).boundary(Boundary::None)), &["at least 16"]);
    refused(real(stft.clone().window(Window::table(&[1.0; 3]))), &["table of 3", "16"]);
    refused(real(stft.clone().window(Window::table(&[0.0; 16]))), &["scale factor"]);
    refused(real(stft.clone()).normalize(Norm::Ortho), &["normalize"]);
    refused(real(stft.clone().density(f64::INFINITY)), &["sample rate of inf"]);
    refused(real(stft.clone()).centered(), &["stft_complex"]);
    refused(real(Stft::new(0, 4)), &["no samples"]);
    refused(real(stft).in_place(), &["in place"]);
    assert_error(gpu().plan(&real(Stft::new(usize::MAX, 16))), Unsupported, &["in parts"]);

    let narrow =
        noop_device(wgpu::Limits { max_storage_buffer_binding_size: 4096, ..Default::default() });
    assert_error(
        narrow.plan(&real(Stft::new(500, 64).hop(1)).inverse()),
        Unsupported,
        &["longer hop"],
    );
}
