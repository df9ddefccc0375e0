//! Translates the Python layer's description of an STFT's frames into a [`wgfft::Stft`].

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use wgfft::{Boundary, Detrend, Stft, Window};

use crate::description::look_up;

/// The fields of `wgfft._transform.Framing`, which documents them.
#[derive(FromPyObject)]
pub struct Framing {
    segment: usize,
    hop: usize,
    fft_length: usize,
    window: Weights,
    pub is_onesided: bool,
    sample_rate: Option<f64>,
    detrend: String,
    boundary: String,
    is_padded: bool,
}

#[derive(FromPyObject)]
enum Weights {
    Named(String),
    Table(PyBackedBytes),
}

impl Framing {
    pub fn stft(&self, samples: usize) -> PyResult<Stft> {
        let boundaries = [
            ("none", Boundary::None),
            ("zeros", Boundary::Zeros),
            ("even", Boundary::Even),
            ("odd", Boundary::Odd),
            ("constant", Boundary::Constant),
        ];
        let detrends = [
            ("none", None),
            ("constant", Some(Detrend::Constant)),
            ("linear", Some(Detrend::Linear)),
        ];
        let mut stft = Stft::new(samples, self.segment)
            .hop(self.hop)
            .fft_length(self.fft_length)
            .window(self.window.window()?)
            .boundary(look_up(&self.boundary, &boundaries)?)
            .padded(self.is_padded);
        if let Some(detrend) = look_up(&self.detrend, &detrends)? {
            stft = stft.detrend(detrend);
        }
        if let Some(sample_rate) = self.sample_rate {
            stft = stft.density(sample_rate);
        }
        Ok(stft)
    }
}

impl Weights {
    fn window(&self) -> PyResult<Window> {
        let windows = [
            ("boxcar", Window::RECTANGULAR),
            ("hann", Window::HANN),
            ("hamming", Window::HAMMING),
            ("blackman", Window::BLACKMAN),
            ("blackmanharris", Window::BLACKMAN_HARRIS),
            ("flattop", Window::FLAT_TOP),
        ];
        match self {
            Self::Named(name) => look_up(name, &windows),
            Self::Table(bytes) => {
                Ok(Window::table(&bytemuck::pod_collect_to_vec::<u8, f64>(bytes)))
            }
        }
    }
}
