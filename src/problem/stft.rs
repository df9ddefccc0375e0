//! The options of a short-time Fourier transform, before and after validation.

use crate::{Boundary, Window};

/// Describes how a short-time Fourier transform divides a signal into frames. The defaults and the
/// results are those of `scipy.signal.stft` and `istft`.
///
/// ```
/// use wgfft::{Complex32, Context, Stft, Transform};
///
/// let plan = Context::new()?.plan(&Transform::stft_real(Stft::new(1000, 256)))?;
/// assert_eq!(plan.output().shape(), [9, 129]); // frames, bins
/// let bins: Vec<Complex32> = plan.run(&[0.5_f32; 1000])?;
/// let samples: Vec<f32> = plan.inverse()?.run(&bins)?;
/// assert!(samples.len() == 1000 && samples.iter().all(|x| (x - 0.5).abs() < 1e-6));
/// # Ok::<(), wgfft::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Stft {
    pub(super) samples: usize,
    pub(super) segment: usize,
    /// The hop, if the caller has set it.
    hop: Option<usize>,
    pub(super) fft_length: usize,
    /// The caller's window, divided by `window_scale`.
    pub(super) window: Window,
    window_scale: f64,
    pub(super) window_length: usize,
    pub(super) boundary: Boundary,
    is_padded: bool,
    pub(super) scaling: Scaling,
    pub(super) detrend: Option<Detrend>,
    convention: Convention,
    /// Set if this covers only a part of a stream.
    pub(super) part: Option<StftPart>,
}

/// What an [`Stft`] subtracts from each segment, before it applies the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Detrend {
    /// The mean of the segment.
    Constant,
    /// The straight line that fits the segment best, by least squares.
    Linear,
}

/// What the bins of the forward transform are divided by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scaling {
    WindowSum,
    Density { sample_rate: f64 },
    None,
}

/// The library whose default hop applies.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Convention {
    Scipy,
    Torch,
    Librosa,
}

/// The frames of a signal that a stream has cut from a longer one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StftPart {
    pub first_point: usize,
    pub frames: usize,
}

/// The frames of a validated [`Stft`].
#[derive(Clone, Debug, PartialEq)]
pub struct Frames {
    /// The number of samples in a frame, before it is padded to the FFT length.
    pub segment: usize,
    /// The number of samples from the start of one frame to the start of the next.
    pub hop: usize,
    pub count: usize,
    pub window: Window,
    pub boundary: Boundary,
    /// The number of points that the boundary adds before the first sample.
    pub lead: usize,
    /// Where the output starts. In a forward transform, this is the start of the first frame within the
    /// extended signal. In an inverse, it is the position of the first sample within the first frame.
    pub first_point: usize,
    /// Whether an incomplete last frame is filled with zeros.
    pub is_padded: bool,
    pub detrend: Option<Detrend>,
}

impl Frames {
    /// Returns how many components are removed from each segment: none, its mean, or its slope too.
    pub fn trend_count(&self) -> usize {
        match self.detrend {
            None => 0,
            Some(Detrend::Constant) => 1,
            // A single sample has no slope.
            Some(Detrend::Linear) => self.segment.min(2),
        }
    }
}

impl Stft {
    /// Divides a signal of `samples` samples into frames of `segment` samples each. SciPy calls the
    /// segment length `nperseg`.
    pub fn new(samples: usize, segment: usize) -> Self {
        Self {
            samples,
            segment,
            hop: None,
            fft_length: segment,
            window: Window::HANN,
            window_scale: 1.0,
            window_length: segment,
            boundary: Boundary::Zeros,
            is_padded: true,
            scaling: Scaling::WindowSum,
            detrend: None,
            convention: Convention::Scipy,
            part: None,
        }
    }

    /// Starts from the defaults of `torch.stft`: a hop of `n_fft / 4`, a rectangular window, a reflected
    /// signal, no incomplete last frame and no scaling.
    ///
    /// PyTorch's `center=False` is [`Boundary::None`]. Its `normalized=True` is a
    /// [`scale`](crate::Transform::scale) of `1 / √n_fft`.
    pub fn torch(samples: usize, n_fft: usize) -> Self {
        let stft = Self { convention: Convention::Torch, ..Self::new(samples, n_fft) };
        stft.window(Window::RECTANGULAR).boundary(Boundary::Even).padded(false).unscaled()
    }

    /// Starts from the defaults of `librosa.stft`: a hop of a quarter of the
    /// [window's length](Self::window_length), a Hann window, zeros at both ends, no incomplete last
    /// frame and no scaling. librosa's `center=False` is [`Boundary::None`].
    pub fn librosa(samples: usize, n_fft: usize) -> Self {
        Self { convention: Convention::Librosa, ..Self::new(samples, n_fft) }
            .padded(false)
            .unscaled()
    }

    /// Sets the distance between the starts of consecutive frames, which is SciPy's
    /// `nperseg - noverlap`. By default, frames overlap by half. A hop that is longer than the segment
    /// skips samples, so it has no inverse.
    pub fn hop(mut self, samples: usize) -> Self {
        self.hop = Some(samples);
        self
    }

    /// Pads each frame with zeros to this length, which is SciPy's `nfft`.
    pub fn fft_length(mut self, points: usize) -> Self {
        self.fft_length = points;
        self
    }

    /// Multiplies each segment by this window function. The default is [`Window::HANN`].
    pub fn window(mut self, window: Window) -> Self {
        // The squares of the weights must not overflow or underflow.
        (self.window, self.window_scale) = window.normalized();
        self
    }

    /// Makes the window cover only the middle `samples` of each segment, and gives the others a weight
    /// of 0. This is `win_length` in PyTorch and librosa.
    pub fn window_length(mut self, samples: usize) -> Self {
        self.window_length = samples;
        self
    }

    /// Subtracts a trend from each segment. It costs no extra pass, unless a frame needs several passes
    /// or its length has a large prime factor. The inverse does not restore the trend.
    pub fn detrend(mut self, detrend: Detrend) -> Self {
        self.detrend = Some(detrend);
        self
    }

    /// Sets how the signal is extended at both ends. The default is zeros.
    pub fn boundary(mut self, boundary: Boundary) -> Self {
        self.boundary = boundary;
        self
    }

    /// Sets whether an incomplete last frame is filled with zeros, as it is by default. Otherwise that
    /// frame is left out, and there is an inverse only if the other frames cover the whole signal.
    pub fn padded(mut self, is_padded: bool) -> Self {
        self.is_padded = is_padded;
        self
    }

    /// Scales the bins so that their power is a density per hertz, as SciPy's `scaling='psd'` does. By
    /// default they are divided by the window's sum, so that their magnitudes are those of the signal's
    /// components.
    pub fn density(mut self, sample_rate: f64) -> Self {
        self.scaling = Scaling::Density { sample_rate };
        self
    }

    /// Leaves the bins as the FFT of each windowed segment gives them.
    pub fn unscaled(mut self) -> Self {
        self.scaling = Scaling::None;
        self
    }

    /// Returns the hop that was set, or else the default.
    pub(super) fn hop_length(&self) -> usize {
        self.hop.unwrap_or(match self.convention {
            Convention::Scipy => self.segment - self.segment / 2,
            Convention::Torch => (self.segment / 4).max(1),
            Convention::Librosa => (self.window_length / 4).max(1),
        })
    }

    /// Returns the window over a whole segment.
    pub(super) fn segment_window(&self) -> Window {
        match self.window_length < self.segment {
            true => self.window.centered(self.window_length),
            false => self.window.clone(),
        }
    }

    /// Returns the number of points that the boundary adds at each end of the signal.
    pub(super) fn lead(&self) -> usize {
        if self.boundary == Boundary::None { 0 } else { self.segment / 2 }
    }

    /// Returns the length of the signal with both boundaries.
    pub(super) fn extended_length(&self) -> usize {
        self.samples.saturating_add(2 * self.lead())
    }

    /// This is called before validation, so it must not panic for any settings.
    pub(super) fn frame_count(&self) -> usize {
        if let Some(part) = self.part {
            return part.frames;
        }
        let (length, hop) = (self.extended_length(), self.hop_length().max(1));
        let after_first = length.saturating_sub(self.segment);
        let hops = if self.is_padded { after_first.div_ceil(hop) } else { after_first / hop };
        // With a long hop, padding could add a frame that starts after the signal's end.
        hops.min(length.saturating_sub(1) / hop).saturating_add(1)
    }

    /// Returns the number that the forward transform divides its result by.
    pub(super) fn gain(&self) -> f64 {
        let sum = |term| self.window.sum(self.window_length, term);
        match self.scaling {
            Scaling::WindowSum => sum(|weight| weight),
            Scaling::Density { sample_rate } => {
                (sample_rate * sum(|weight| weight * weight)).sqrt()
            }
            Scaling::None => 1.0 / self.window_scale,
        }
    }

    /// Returns the factor that the transform in this direction multiplies its result by.
    pub(super) fn scale(&self, is_inverse: bool) -> f64 {
        if is_inverse { self.gain() / self.fft_length as f64 } else { 1.0 / self.gain() }
    }

    pub(super) fn frames(&self, is_inverse: bool) -> Frames {
        let first_point = if is_inverse { self.lead() } else { 0 };
        Frames {
            segment: self.segment,
            hop: self.hop_length(),
            count: self.frame_count(),
            window: self.segment_window(),
            boundary: self.boundary,
            lead: self.lead(),
            first_point: self.part.map_or(first_point, |part| part.first_point),
            is_padded: self.is_padded,
            detrend: self.detrend,
        }
    }
}
