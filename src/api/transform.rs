//! The builder that describes a transform.

use std::ops::Range;

#[cfg(feature = "ndarray")]
use ndarray::{ArrayRef, Dimension};
use wgpu::TextureFormat;

use crate::problem::{
    Conflict, Description, Filter, FourierKind, Kind, Mode, Norm, Placement, ReducedAxis, Stft,
    opposite_direction,
};
#[cfg(test)]
use crate::problem::{Problem, validate};
use crate::runtime::compute::texture::texel_format;
use crate::side::Side;
use crate::storage::{Conversion, TexelFormat};
use crate::{Basis, Callbacks, Contour, Form, Planes, Precision, Reduction, Storage, Window};

/// Describes what to compute and how the data is laid out. Its methods never fail:
/// [`Context::plan`](crate::Context::plan) validates the whole description.
///
/// The input and the output are called the two *sides*, and each has its own offset and strides.
/// The element at index `[i, j, ..]` is at `offset + i * strides[0] + j * strides[1] + ..`,
/// counted in the elements of that side. By default both sides are packed in row-major order, every
/// axis of the shape is transformed, the precision is `f32`, and nothing is normalised.
///
/// Calling a method again replaces the value that it was given before. Different methods may be
/// called in any order, except that [`inverse`](Self::inverse) can swap the two sides.
///
/// The README gives the limits on rank and size. A transform that exceeds the device's buffers or its
/// memory runs in several [trips](crate::Plan::trips), and takes only host data.
///
/// ```
/// use wgfft::Transform;
///
/// // 64 rows of 2048 samples, giving 64 rows of 1025 bins.
/// let rows = Transform::r2c(&[2048]).batch(64);
///
/// // The columns of a 1024 × 256 matrix, each written as a row.
/// let columns = Transform::c2c(&[1024, 256]).axes(&[0]).output_strides(&[1, 1024]);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Transform {
    pub(crate) description: Description,
}

/// # Fourier, cosine and sine transforms
impl Transform {
    /// Describes a forward transform of a complex array, with the kernel `exp(-2πi jk/n)`. The shape
    /// lists the outermost axis first.
    pub fn c2c(shape: &[usize]) -> Self {
        Self::new(Kind::Fourier(FourierKind::C2c { inverse: false }), shape)
    }

    /// Describes a forward transform of a real array of this shape. The last transformed axis is
    /// halved: its `n` points give `n / 2 + 1` bins.
    pub fn r2c(shape: &[usize]) -> Self {
        Self::new(Kind::Fourier(FourierKind::R2c), shape)
    }

    /// Describes the inverse of [`r2c`](Self::r2c). The shape is that of the real output.
    ///
    /// As in NumPy, the imaginary part of bin 0 is ignored. So is that of bin `n / 2` if `n` is even.
    pub fn c2r(shape: &[usize]) -> Self {
        Self::new(Kind::Fourier(FourierKind::C2r), shape)
    }

    /// Describes a cosine or sine transform of a real array. Give one basis for all of the
    /// transformed [`axes`](Self::axes), or one for each of them in the same order.
    ///
    /// ```
    /// use wgfft::{Basis, Norm, Transform};
    ///
    /// let blocks = Transform::r2r(&[8, 8], &[Basis::Dct2]).batch(4096).normalize(Norm::Ortho);
    /// let mixed_boundaries = Transform::r2r(&[255, 128], &[Basis::Dst1, Basis::Dct2]);
    /// ```
    #[doc(alias("dct", "dst"))]
    pub fn r2r(shape: &[usize], bases: &[Basis]) -> Self {
        Self::new(Kind::Trig { bases: bases.to_vec(), is_inverse: false }, shape)
    }

    /// Describes the chirp-z transform of a complex array along one of its [`axes`](Self::axes), as
    /// `scipy.signal.czt` computes it. The output has one value for each point of the contour. It costs
    /// as much as a complex convolution of the input's and the output's lengths together.
    #[doc(alias("chirp_z"))]
    pub fn czt(shape: &[usize], contour: Contour) -> Self {
        Self::new(Kind::ChirpZ(contour), shape)
    }

    /// Describes the spectrum at `bins` evenly spaced frequencies, which is the [`czt`](Self::czt) along
    /// an [arc](Contour::arc). The `band` is in cycles per sample, and its end is left out.
    ///
    /// ```
    /// use wgfft::Transform;
    ///
    /// // 200 bins from 990 Hz to 1010 Hz, of real samples at 48 kHz.
    /// let zoom = Transform::zoom_fft(&[4096], 200, 990.0 / 48e3..1010.0 / 48e3).real_input();
    /// ```
    pub fn zoom_fft(shape: &[usize], bins: usize, band: Range<f64>) -> Self {
        Self::czt(shape, Contour::arc(bins, band))
    }

    /// Returns the transform in the opposite direction, with the same [`Norm`], scale factor and
    /// rules for scratch. To undo a plan, use [`Plan::inverse`](crate::Plan::inverse).
    ///
    /// A C2C or an R2R changes only its direction, as with `CUFFT_INVERSE`. An R2C, a C2R or an STFT
    /// also swaps the layouts and types that were given for its input and its output. A side's own
    /// shape, a conversion and a [`Form`] cannot be swapped, so planning returns an error if one was
    /// given before this call. A convolution has no inverse.
    ///
    /// To describe an inverse transform, call this straight after the constructor. In all later
    /// calls, "input" then means the input of the inverse.
    pub fn inverse(self) -> Self {
        Self { description: opposite_direction(self.description) }
    }

    fn new(kind: Kind, shape: &[usize]) -> Self {
        Self { description: Description::new(kind, shape) }
    }
}

/// # Round trips and resampling
impl Transform {
    /// Follows a forward C2C, an R2C or an R2R with its inverse, so that the output has the input's shape
    /// and type. Change the bins in between with [`Callbacks::spectrum`].
    ///
    /// The [`Norm`] applies to the bins that the callback sees. The inverse always undoes it, so a
    /// callback that changes nothing gives back the input. As in a convolution, the two transforms
    /// share the pass in the middle, unless every axis has a prime factor above 31.
    ///
    /// ```
    /// use wgfft::{Callbacks, Transform};
    ///
    /// let derivative = Callbacks::new(
    ///     "fn times_ik(bin: vec2<Real>, index: array<u32, 1>) -> vec2<Real> {
    ///         return complex_times_i(bin) * Real(index[0]);
    ///     }",
    /// );
    /// let transform = Transform::r2c(&[256]).round_trip().callbacks(derivative.spectrum("times_ik"));
    /// ```
    pub fn round_trip(mut self) -> Self {
        self.description.kind = self.description.kind.into_round_trip(None);
        self
    }

    /// Resamples a periodic signal to this shape, as `scipy.signal.resample` does along each transformed
    /// axis. It is the [round trip](Self::round_trip) of a C2C or an R2C whose spectrum is
    /// [resized](Self::resize_spectrum) after any callback. Amplitudes are preserved.
    pub fn resample(mut self, shape: &[usize]) -> Self {
        self.description.kind = self.description.kind.into_round_trip(Some(shape.to_vec()));
        self
    }
}

/// # Reductions and cross spectra
///
/// A reduction combines the results along one axis as they are computed, so they are never all stored.
/// That axis stays in the output's shape, with a length of 1. The reduction comes after the
/// [output form](Self::output_form), and before your store callback.
///
/// The order of the additions is fixed, so every run gives the same bits. Runs of results are summed
/// separately and then combined, which keeps a sum of millions accurate. A transform has at most one reduction.
///
/// ```
/// use wgfft::{Boundary, Detrend, Form, Reduction, Stft, Transform};
///
/// // Welch's estimate of the power spectral density, without doubling the positive frequencies.
/// let frames = Stft::new(1 << 20, 1024).boundary(Boundary::None).padded(false);
/// let welch = Transform::stft_real(frames.detrend(Detrend::Constant).density(48e3))
///     .output_form(Form::Power)
///     .reduce_frames(Reduction::Mean);
/// ```
impl Transform {
    /// Combines the frames of a forward STFT.
    #[doc(alias("welch", "average"))]
    pub fn reduce_frames(self, reduction: Reduction) -> Self {
        self.with_reduction(ReducedAxis::Frames, reduction)
    }

    /// Combines the entries of the [`batch`](Self::batch).
    pub fn reduce_batch(self, reduction: Reduction) -> Self {
        self.with_reduction(ReducedAxis::Batch, reduction)
    }

    /// Combines the entries along an axis of the shape that is not among the transformed
    /// [`axes`](Self::axes).
    pub fn reduce_axis(self, axis: usize, reduction: Reduction) -> Self {
        self.with_reduction(ReducedAxis::OfShape(axis), reduction)
    }

    /// Transforms two inputs, and gives `conj(X) * Y` of their spectra, as `scipy.signal.csd` does. The
    /// scale factor applies to each spectrum, and any output form to the product.
    ///
    /// The inputs are the two entries of an extra axis, which comes after that of [`batch`](Self::batch).
    /// The output has length 1 there, and lists of strides include it. For inputs in two buffers,
    /// bind both to [`Callbacks::replace_input`].
    #[doc(alias("csd"))]
    pub fn cross_spectrum(mut self) -> Self {
        self.description.is_cross_spectrum = true;
        self
    }

    fn with_reduction(mut self, axis: ReducedAxis, reduction: Reduction) -> Self {
        let earlier = self.description.reduction.replace((axis, reduction));
        if earlier.is_some_and(|(other, _)| other != axis) {
            self.description.conflict = Some(Conflict::Reductions);
        }
        self
    }
}

/// # Convolution and correlation
///
/// ```
/// use wgfft::{Context, Mode, Transform};
///
/// let plan = Context::new()?.plan(&Transform::convolve_real(&[4], &[2], Mode::Full))?;
/// plan.set_filter(&[1.0_f32, -1.0])?;
/// let steps: Vec<f32> = plan.run(&[1.0_f32, 2.0, 4.0, 8.0])?;
/// assert_eq!(Vec::from_iter(steps.iter().map(|x| x.round())), [1.0, 1.0, 2.0, 4.0, -8.0]);
/// # Ok::<(), wgfft::Error>(())
/// ```
impl Transform {
    /// Convolves a real array with a real filter, along each of the transformed [`axes`](Self::axes).
    ///
    /// The filter is a packed array, which you give to [`Plan::set_filter`](crate::Plan::set_filter).
    /// Its shape broadcasts as in NumPy: it lines up with the last axes of the signal, and the axis of
    /// [`batch`](Self::batch) counts as the signal's first. Along a batch axis, the signal and the
    /// filter must have the same length, or one of them must have length 1. So all rows can share one
    /// filter, or one signal can go through a bank of filters. The [`Mode`] applies only to the
    /// transformed axes.
    pub fn convolve_real(shape: &[usize], filter_shape: &[usize], mode: Mode) -> Self {
        Self::with_filter(shape, Filter::real(filter_shape, mode))
    }

    /// Convolves a complex array with a complex filter. See [`convolve_real`](Self::convolve_real).
    pub fn convolve_complex(shape: &[usize], filter_shape: &[usize], mode: Mode) -> Self {
        Self::with_filter(shape, Filter::complex(filter_shape, mode))
    }

    /// Convolves a real array with the reversed filter, as `scipy.signal.correlate` does. In the
    /// circular mode, result `k` is `Σ signal[(j + k) % n] * filter[j]`.
    pub fn correlate_real(shape: &[usize], filter_shape: &[usize], mode: Mode) -> Self {
        Self::with_filter(shape, Filter { correlates: true, ..Filter::real(filter_shape, mode) })
    }

    /// Convolves a complex array with the reversed and conjugated filter, which makes a matched filter.
    pub fn correlate_complex(shape: &[usize], filter_shape: &[usize], mode: Mode) -> Self {
        Self::with_filter(shape, Filter { correlates: true, ..Filter::complex(filter_shape, mode) })
    }

    /// Takes a convolution's filter as a spectrum instead of as taps. The spectrum is the unnormalised
    /// C2C or R2C of the taps, at the filter's own shape and along the same axes as the convolution.
    pub fn filter_as_spectrum(mut self) -> Self {
        match &mut self.description.kind {
            Kind::Convolution { filter, .. } => filter.is_spectrum = true,
            _ => self.description.has_spectrum_without_filter = true,
        }
        self
    }

    /// Keeps only results 0, `factor`, `2 * factor` and so on of a convolution along one axis. With
    /// [`Mode::Full`], this is `scipy.signal.upfirdn(taps, signal, 1, factor)`.
    #[doc(alias("upfirdn", "downsample"))]
    pub fn decimate(mut self, factor: usize) -> Self {
        self.description.decimation = factor;
        self
    }

    fn with_filter(shape: &[usize], filter: Filter) -> Self {
        Self::new(Kind::Convolution { filter, is_inverse: false }, shape)
    }
}

/// # Short-time Fourier transforms
///
/// The signal has the shape `[samples]`, and its spectra have the shape `[frames, bins]`. SciPy
/// returns the transpose of that, which [`output_strides`](Self::output_strides) can give. The axis
/// of [`batch`](Self::batch) comes first on both sides.
///
/// The [`inverse`](Self::inverse) returns as many samples as the signal had, whereas SciPy also
/// returns the padding. It takes one more pass, which adds up the overlapping frames.
///
/// Planning the inverse is an error if some sample has almost no weight in any frame. The squares of
/// each sample's weights must add up to more than 10⁻⁶ of the window's largest square, or 10⁻¹⁰ in
/// `f64`. So a window that tapers to 0 needs overlapping frames and a [`Boundary`](crate::Boundary).
impl Transform {
    /// Describes the short-time Fourier transform of a real signal. Each frame has
    /// `fft_length / 2 + 1` bins.
    pub fn stft_real(stft: Stft) -> Self {
        Self { description: Description::of_stft(FourierKind::R2c, stft) }
    }

    /// Describes the short-time Fourier transform of a complex signal. Each frame has `fft_length` bins.
    pub fn stft_complex(stft: Stft) -> Self {
        Self { description: Description::of_stft(FourierKind::C2c { inverse: false }, stft) }
    }
}

/// # Shape and layout
impl Transform {
    /// Transforms only these axes of the shape. The others become batch axes.
    pub fn axes(mut self, axes: &[usize]) -> Self {
        self.description.axes = Some(axes.to_vec());
        self
    }

    /// Repeats the transform `count` times, along an extra batch axis that comes before the shape.
    ///
    /// The numbers given to [`axes`](Self::axes) do not count this axis. Lists of strides do include
    /// it, as their first entry.
    pub fn batch(mut self, count: usize) -> Self {
        self.description.batch = Some(count);
        self
    }

    /// Chooses the kernels as if the [`batch`](Self::batch) had one entry, so that calls can be combined
    /// into a batch without changing the last bits of their results. A large batch can be slower than
    /// with its own kernels.
    ///
    /// Each entry then goes through the same steps as it would alone. If the entries are interleaved in
    /// memory, as columns are, that holds only for a 1-D FFT of one pass.
    ///
    /// A batch-invariant plan never fuses its passes. If a single entry is nearly as large as the GPU's
    /// cache, give this option to its own plan too.
    pub fn batch_invariant(mut self) -> Self {
        self.description.is_batch_invariant = true;
        self
    }

    /// Takes an input of this shape, and pads it with zeros or crops it along the transformed axes,
    /// as NumPy's `n=` and `s=` do. It needs no pass of its own.
    ///
    /// For a C2R, the shape counts bins. A [centred](Self::centered) input is padded or cropped at
    /// both ends, so that it stays centred. Windows, callbacks and [`Plan::input`](crate::Plan::input)
    /// see only what is left after cropping.
    pub fn input_shape(mut self, shape: &[usize]) -> Self {
        self.description.sides.input.shape = Some(shape.to_vec());
        self
    }

    /// Keeps only an output of this shape, by cropping the result along the transformed axes. It
    /// needs no pass of its own, and the cropped results are never stored.
    ///
    /// For an R2C, the shape counts bins. A [centred](Self::centered) output is cropped at both ends,
    /// so that it stays centred, and any other at its end. No length may exceed that of the result.
    /// A transform that takes several passes needs scratch for what the output can no longer hold.
    /// In place, the output's default strides stay those of the uncropped result.
    pub fn output_shape(mut self, shape: &[usize]) -> Self {
        self.description.sides.output.shape = Some(shape.to_vec());
        self
    }

    /// Puts frequency 0 at index `n / 2` along each transformed axis, except a halved one. This is
    /// `fftshift` after a forward transform, or `ifftshift` before an inverse. It costs no extra pass.
    #[doc(alias("fftshift", "ifftshift", "centred"))]
    pub fn centered(mut self) -> Self {
        self.description.is_centered = true;
        self
    }

    /// Puts point 0 of the signal at index `n / 2` along each transformed axis. This is `ifftshift` before
    /// a forward transform, or `fftshift` after an inverse. It costs no extra pass.
    ///
    /// Together with [`centered`](Self::centered), it gives the centred transform of optics and MRI. A
    /// centred signal is padded or cropped at both ends.
    pub fn centered_signal(mut self) -> Self {
        self.description.is_signal_centered = true;
        self
    }

    /// Pads or crops the spectrum of a C2C, an R2C or a C2R at its highest frequencies, which are in its
    /// middle. The spectrum is the output of a forward transform, and the input of an inverse. It gets
    /// the size that it would have for a signal of this `shape`.
    ///
    /// If the shorter of the two lengths is even, its Nyquist bin is treated as in
    /// `scipy.signal.resample`: padding splits it in halves between the two frequencies that it stands
    /// for, and cropping adds those two. A [`Norm`] counts the points of the transform itself.
    ///
    /// It costs no extra pass, except to pad an output, or to crop an output's line of several passes to
    /// an even length.
    ///
    /// ```
    /// use wgfft::{Norm, Transform};
    ///
    /// // The 3/2 rule: the modes of a 128 × 128 grid go to a finer grid, and products come back.
    /// let to_modes = Transform::r2c(&[192, 192]).resize_spectrum(&[128, 128]).normalize(Norm::Forward);
    /// let to_grid = to_modes.clone().inverse();
    /// ```
    #[doc(alias("dealias"))]
    pub fn resize_spectrum(mut self, shape: &[usize]) -> Self {
        self.description.spectrum_lengths = Some(shape.to_vec());
        self
    }

    /// Sets the distance between neighbouring elements along each axis of the input, in elements.
    ///
    /// Inputs may overlap, as the frames of a spectrogram do. A stride of 0 repeats the same elements.
    pub fn input_strides(self, strides: &[usize]) -> Self {
        self.with_input_strides(strides.to_vec(), false)
    }

    /// Takes the input's strides from an array, such as one in Fortran order. [`Plan::run_array`]
    /// then uploads arrays with that layout without rearranging them. If the array is a view with
    /// gaps or negative strides, the input's strides do not change.
    ///
    /// [`Plan::run_array`]: crate::Plan::run_array
    #[cfg(feature = "ndarray")]
    pub fn input_like<T, D: Dimension>(self, array: &ArrayRef<T, D>) -> Self {
        let is_contiguous = array.as_slice_memory_order().is_some();
        match array.strides().iter().map(|&stride| usize::try_from(stride)).collect() {
            Ok(strides) if is_contiguous => self.with_input_strides(strides, true),
            _ => self,
        }
    }

    /// Sets the distance between neighbouring elements along each axis of the output, in elements.
    ///
    /// No two outputs may have the same address. The gaps between outputs are never written.
    pub fn output_strides(mut self, strides: &[usize]) -> Self {
        self.description.sides.output.strides = Some(strides.to_vec());
        self
    }

    /// Sets the position of the first input, in elements from the start of the slice or buffer range.
    pub fn input_offset(mut self, offset: usize) -> Self {
        self.description.sides.input.offset = Some(offset);
        self
    }

    /// Sets the position of the first output, in elements from the start of the slice or buffer range.
    pub fn output_offset(mut self, offset: usize) -> Self {
        self.description.sides.output.offset = Some(offset);
        self
    }

    fn with_input_strides(mut self, strides: Vec<usize>, are_from_array: bool) -> Self {
        let input = &mut self.description.sides.input;
        if input.strides.is_some() && input.strides_are_from_array != are_from_array {
            self.description.conflict = Some(Conflict::InputStrides);
        }
        input.strides = Some(strides);
        input.strides_are_from_array = are_from_array;
        self
    }
}

/// # Buffers and scratch
impl Transform {
    /// Writes the output over the input. Run the plan with its `_in_place` methods.
    ///
    /// By default, each row of a real side is then padded to `2 * (n / 2 + 1)` reals, so that its bins
    /// fit in it. Give strides for both sides or for neither, and likewise offsets. If the layouts let
    /// one line's output overwrite another line's input, the plan uses scratch.
    pub fn in_place(self) -> Self {
        self.with_placement(Placement::InPlace)
    }

    /// Takes the input and the output as two disjoint ranges of one buffer, such as a pool allocates.
    /// The plan must know this in advance, because wgpu cannot bind one buffer both as read-only and
    /// as writable.
    pub fn shared_buffer(self) -> Self {
        self.with_placement(Placement::SharedBuffer)
    }

    /// Allows the transform to overwrite its input where that saves scratch, which is the case for a
    /// C2R along several axes, and for an [`ArrayPlan`](crate::ArrayPlan). In place, this includes the inputs that are in the gaps of the output.
    /// The gaps between inputs are still never written.
    pub fn overwrite_input(mut self) -> Self {
        self.description.overwrite_input = true;
        self
    }

    /// Limits the plan's scratch to `bytes`. The plan processes the data in chunks to stay within it.
    ///
    /// If even the smallest chunk needs more, planning fails with an error that says how much.
    pub fn max_scratch_bytes(mut self, bytes: u64) -> Self {
        self.description.max_scratch_bytes = Some(bytes);
        self
    }

    fn with_placement(mut self, placement: Placement) -> Self {
        let earlier = self.description.placement;
        if earlier != Placement::TwoBuffers && earlier != placement {
            self.description.conflict = Some(Conflict::Placement);
        }
        self.description.placement = placement;
        self
    }
}

/// # Precision and scaling
impl Transform {
    /// Computes in this precision. By default the input and the output have it too. The default
    /// precision is `f32`.
    pub fn precision(mut self, precision: Precision) -> Self {
        self.description.precision = precision;
        self
    }

    /// Divides the result as `norm` says. It costs no extra pass. As in NumPy, the division comes
    /// last, so a sum that overflows the precision gives infinity or NaN.
    pub fn normalize(mut self, norm: Norm) -> Self {
        self.description.norm = norm;
        self
    }

    /// Multiplies the result by `factor`, in addition to any normalisation. It costs no extra pass.
    pub fn scale(mut self, factor: f64) -> Self {
        self.description.scale = factor;
        self
    }
}

/// # Operations on each element
///
/// These cost no extra pass. A transform applies its steps in this order: the input's conversion, your
/// load callback, windows, padding, the transform itself with any conjugation of its spectrum, the
/// scale factor, centring, cropping, a cross spectrum's product, the output form, a reduction, your store
/// callback, and the output's conversion.
impl Transform {
    /// Conjugates the spectrum, which is the output of a forward C2C or an R2C, and the input of an
    /// inverse C2C or a C2R.
    ///
    /// For a real signal this is the same as reversing the sign of the exponent. So a C2R becomes
    /// NumPy's `hfft`, and an R2C with [`Norm::Forward`] becomes `ihfft`.
    #[doc(alias("hfft", "ihfft"))]
    pub fn conjugate_spectrum(mut self) -> Self {
        self.description.conjugates_spectrum = true;
        self
    }

    /// Multiplies the input by a window function along one of the transformed axes. Each axis may have
    /// its own window. As in [`axes`](Self::axes), the axis of `batch` is not counted.
    ///
    /// For a run on buffers, the window of an R2R, a round trip or a chirp-z transform must fit in one storage binding.
    pub fn window(mut self, axis: usize, window: Window) -> Self {
        self.description.windows.insert(axis, window);
        self
    }

    /// Stores each result's magnitude, power or decibels instead of its value. The output is then
    /// real, and its strides count reals.
    pub fn output_form(mut self, form: Form) -> Self {
        self.description.sides.output.form = form;
        self
    }

    /// Calls your own WGSL functions on each element, as cuFFT's callbacks do.
    pub fn callbacks(mut self, callbacks: Callbacks) -> Self {
        self.description.callbacks = Some(callbacks);
        self
    }
}

/// # Storage formats
///
/// These cost no extra pass. Intermediate results are never stored in such a format, so a transform of
/// several passes uses scratch if its output has one.
impl Transform {
    /// Reads the input in this type. Complex data has I and Q interleaved, unless it is planar.
    ///
    /// ```
    /// use wgfft::{Storage, Transform};
    ///
    /// // An RTL-SDR's bytes, as numbers from -1 to 1.
    /// let radio = Transform::c2c(&[1024]).input_storage(Storage::U8);
    /// let radio = radio.input_conversion(1.0 / 127.5, -1.0);
    /// ```
    pub fn input_storage(mut self, storage: Storage) -> Self {
        self.description.sides.input.storage = storage;
        self
    }

    /// Reads real numbers as the input of a complex transform, such as a C2C, a chirp-z transform or a
    /// complex convolution. The input's strides then count reals.
    pub fn real_input(mut self) -> Self {
        self.description.sides.input.is_real = true;
        self
    }

    /// Writes the output in this type. Where two threads write the same 32-bit word, each changes its
    /// half atomically, so even a gap of a single `f16` keeps its contents.
    pub fn output_storage(mut self, storage: Storage) -> Self {
        self.description.sides.output.storage = storage;
        self
    }

    /// Converts each stored input to `stored * scale + offset`. For complex data, this applies to the
    /// real part and to the imaginary part.
    pub fn input_conversion(mut self, scale: f64, offset: f64) -> Self {
        self.description.sides.input.conversion = Some(Conversion { scale, offset });
        self
    }

    /// Reads the real and imaginary parts of a complex input from separate planes.
    #[doc(alias("planar", "split"))]
    pub fn input_planes(mut self, planes: Planes) -> Self {
        self.description.sides.input.planes = Some(planes);
        self
    }

    /// Writes the real and imaginary parts of a complex output to separate planes.
    pub fn output_planes(mut self, planes: Planes) -> Self {
        self.description.sides.output.planes = Some(planes);
        self
    }
}

/// # Textures
///
/// The array starts at the top left corner of a 2-D texture, which may be larger than the array. Its
/// shape is `[layers.., height, width, channels]`, and the outer axes may be left out.
///
/// The channel axis is present only if a texel can hold several elements, and it may use fewer than
/// all of them. A complex element takes two channels. So `rgba` holds `[h, w, 4]` or `[h, w, 3]` reals,
/// or `[h, w, 2]` complex numbers, and `rg` holds `[h, w]` complex numbers.
///
/// ```
/// use wgfft::wgpu::TextureFormat::Rgba16Float;
/// use wgfft::{Mode, Transform};
///
/// let bloom = Transform::convolve_real(&[1080, 1920, 3], &[255, 255, 1], Mode::Same)
///     .axes(&[0, 1])
///     .input_texture(Rgba16Float)
///     .output_texture(Rgba16Float);
/// ```
impl Transform {
    /// Reads the input from a texture of this format, which may be any colour format that a shader
    /// reads as floats. The texture needs only `TEXTURE_BINDING`. It costs no extra pass.
    pub fn input_texture(self, format: TextureFormat) -> Self {
        self.with_texture(Side::Input, texel_format(format))
    }

    /// Writes the output to a texture with `STORAGE_BINDING`. The format must be `R32Float`,
    /// `Rg32Float`, `Rgba32Float`, `Rgba16Float` or `Rgba8Unorm`.
    ///
    /// Each texel is written whole, so the channel axis must be a batch axis. Unused colour channels
    /// become 0, and an unused alpha channel becomes 1.
    pub fn output_texture(self, format: TextureFormat) -> Self {
        self.with_texture(Side::Output, texel_format(format))
    }

    pub(crate) fn with_texture(mut self, side: Side, format: TexelFormat) -> Self {
        self.description.sides[side].texture = Some(format);
        self
    }
}

#[cfg(test)]
impl Transform {
    /// Validates the description as planning does, but without a device.
    pub(crate) fn check(&self) -> crate::Result<Problem> {
        validate(&self.description)
    }
}
