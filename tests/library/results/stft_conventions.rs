//! Tests that `Stft::torch` and `Stft::librosa` give those libraries' results.
//! `tests/data/README.md` describes the recorded calls.

use bytemuck::cast_slice;
use serde::Deserialize;
use wgfft::{Boundary, Complex32, Context, Plan, Stft, Transform, Window};
use wgfft_testkit::devices::gpu;
use wgfft_testkit::oracle::relative_error;

/// A few times the rounding error of an FFT in `f32`.
const MAX_ERROR: f64 = 5e-7;

#[derive(Deserialize)]
struct Recording {
    signal: Vec<f32>,
    cases: Vec<Call>,
}

#[derive(Deserialize)]
struct Call {
    library: String,
    samples: usize,
    arguments: Arguments,
    shape: [usize; 2],
    spectra: Vec<f64>,
    inverse: Option<Vec<f64>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    n_fft: usize,
    hop_length: Option<usize>,
    win_length: Option<usize>,
    window: Option<String>,
    center: Option<bool>,
    pad_mode: Option<String>,
    normalized: Option<bool>,
    onesided: Option<bool>,
}

impl Arguments {
    /// Changes only what the call gave, so that the constructors' defaults are tested too.
    fn apply_to(&self, mut stft: Stft) -> Stft {
        if let Some(hop) = self.hop_length {
            stft = stft.hop(hop);
        }
        if let Some(length) = self.win_length {
            stft = stft.window_length(length);
        }
        stft = match self.window.as_deref() {
            None => stft,
            Some("hann") => stft.window(Window::HANN),
            Some("hamming") => stft.window(Window::HAMMING),
            Some(other) => panic!("{other} is no recorded window"),
        };
        match (self.center, self.pad_mode.as_deref()) {
            (Some(false), _) => stft.boundary(Boundary::None),
            (_, None) => stft,
            (_, Some("constant")) => stft.boundary(Boundary::Zeros),
            (_, Some("reflect")) => stft.boundary(Boundary::Even),
            (_, Some("replicate" | "edge")) => stft.boundary(Boundary::Constant),
            (_, Some(other)) => panic!("{other} is no recorded mode of padding"),
        }
    }
}

impl Call {
    fn plan(&self, gpu: &Context, constructor: fn(usize, usize) -> Stft) -> Plan {
        let arguments = &self.arguments;
        let stft = arguments.apply_to(constructor(self.samples, arguments.n_fft));
        let mut transform = match arguments.onesided {
            Some(false) => Transform::stft_complex(stft).real_input(),
            _ => Transform::stft_real(stft),
        };
        if arguments.normalized == Some(true) {
            transform = transform.scale((arguments.n_fft as f64).powf(-0.5));
        }
        gpu.plan(&transform).unwrap_or_else(|error| panic!("{error} for {arguments:?}"))
    }

    fn assert_matches(&self, plan: &Plan, signal: &[f32]) {
        assert_eq!(plan.output().shape(), self.shape, "{:?}", self.arguments);
        let spectra: Vec<Complex32> = plan.run(&signal[..self.samples]).unwrap();
        self.assert_close("spectra", cast_slice(&spectra), &self.spectra);
        if let Some(expected) = &self.inverse {
            let samples = plan.inverse().and_then(|inverse| inverse.run(&self.weighted_spectra()));
            let samples =
                samples.unwrap_or_else(|error| panic!("{error} for {:?}", self.arguments));
            self.assert_close("inverse", &samples, expected);
        }
    }

    /// Returns the input of the recorded inverse.
    fn weighted_spectra(&self) -> Vec<Complex32> {
        let bins = self.shape[1];
        let weighted = |(i, parts): (usize, &[f64])| {
            let weight = 1 + (i / bins + i % bins) % 3;
            Complex32::new(parts[0] as f32, parts[1] as f32) * weight as f32
        };
        self.spectra.chunks(2).enumerate().map(weighted).collect()
    }

    fn assert_close(&self, name: &str, actual: &[f32], expected: &[f64]) {
        assert_eq!(actual.len(), expected.len(), "the {name} of {:?}", self.arguments);
        let error = relative_error(actual.iter().zip(expected).map(|(&a, &b)| (f64::from(a), b)));
        assert!(error <= MAX_ERROR, "error {error:.2e} in the {name} of {:?}", self.arguments);
    }
}

fn assert_matches_library(library: &str, constructor: fn(usize, usize) -> Stft) {
    let text = include_str!("../../data/stft-conventions.json");
    let Recording { signal, mut cases } = serde_json::from_str(text).unwrap();
    cases.retain(|call| call.library == library);
    assert!(!cases.is_empty(), "no call of {library} was recorded");
    for call in cases {
        call.assert_matches(&call.plan(gpu(), constructor), &signal);
    }
}

#[test]
fn torch_conventions_match_recorded_calls() {
    assert_matches_library("torch", Stft::torch);
}

#[test]
fn librosa_conventions_match_recorded_calls() {
    assert_matches_library("librosa", Stft::librosa);
}
