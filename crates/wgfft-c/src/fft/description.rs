//! What a plan computes, and how its arrays are laid out.

use std::fmt;

use wgfft::{Basis, Callbacks, Mode, Norm, Precision, Storage, Transform};

use super::io::Io;
use crate::memory::Axis;

/// As in cuFFT, this has no direction and no placement. Each call chooses those.
#[derive(Clone)]
pub struct Description {
    pub operation: Operation,
    pub scalar: Scalar,
    /// The lengths of the transformed axes, outermost first. For an R2C or a C2R they count reals.
    pub shape: Vec<usize>,
    pub batch: usize,
    /// The arrays are packed if this is `None`.
    pub embeddings: Option<Io<Embedding>>,
    pub norm: Norm,
    pub callbacks: Option<Callbacks>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    C2c,
    R2c,
    C2r,
    /// A DCT or a DST along each axis.
    Trig(Vec<Basis>),
    Convolution(Convolution),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Convolution {
    pub filter_shape: Vec<usize>,
    pub mode: Mode,
    pub is_complex: bool,
    pub correlates: bool,
    pub takes_spectrum: bool,
    pub has_filter_per_signal: bool,
}

/// The type of a real number in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    F16,
    F32,
    F64,
}

/// One side's layout in cuFFT's advanced form, in elements.
#[derive(Clone, Debug)]
pub struct Embedding {
    /// The embed without its first entry, which cuFFT never uses.
    pub inner_lengths: Vec<usize>,
    pub stride: usize,
    pub distance: usize,
}

impl Scalar {
    pub fn bytes(self) -> usize {
        match self {
            Self::F16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "f{}", 8 * self.bytes())
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::C2c => "a C2C",
            Self::R2c => "an R2C",
            Self::C2r => "a C2R",
            Self::Trig(_) => "a DCT or a DST",
            Self::Convolution(_) => "a convolution",
        })
    }
}

impl Description {
    pub fn new(operation: Operation, scalar: Scalar, shape: Vec<usize>, batch: usize) -> Self {
        Self {
            operation,
            scalar,
            shape,
            batch,
            embeddings: None,
            norm: Norm::None,
            callbacks: None,
        }
    }

    pub fn is_fourier(&self) -> bool {
        matches!(self.operation, Operation::C2c | Operation::R2c | Operation::C2r)
    }

    /// Returns whether each entry of the batch is computed without regard to its index, so that a
    /// batch can be cut into pieces or joined to another.
    pub fn has_interchangeable_entries(&self) -> bool {
        self.callbacks.is_none()
            && !matches!(&self.operation, Operation::Convolution(c) if c.has_filter_per_signal)
    }

    /// Returns the axes of each side: the batch, the transformed axes and the bytes of an element.
    pub fn axes(&self, is_in_place: bool) -> Io<Vec<Axis>> {
        let shapes = self.shapes();
        let embeddings = self.embeddings.clone().unwrap_or_else(|| {
            let sides = shapes.as_ref().zip(self.is_complex());
            sides.map(|(shape, is_complex)| {
                // In place, a real row is padded so that its bins fit in it.
                Embedding::packed(shape, is_in_place && self.is_fourier() && !is_complex)
            })
        });
        let element_bytes =
            self.is_complex().map(|is_complex| self.scalar.bytes() << u8::from(is_complex));
        let sides = embeddings.zip(shapes).zip(element_bytes);
        sides.map(|((embedding, shape), bytes)| embedding.axes(self.batch, &shape, bytes))
    }

    /// Describes the transform of two arrays with these axes. The arrays may have two batch axes.
    pub fn transform(&self, axes: Io<&[Axis]>, precision: Precision) -> Transform {
        let batch_rank = axes.input.len() - self.shape.len() - 1;
        let inner_batch = axes.input[1..batch_rank].iter().map(|axis| axis.length);
        let shape = Vec::from_iter(inner_batch.chain(self.shape.iter().copied()));
        let strides = axes.map(|axes| {
            let (element, axes) = axes.split_last().expect("an array has an axis of bytes");
            Vec::from_iter(axes.iter().map(|axis| axis.stride / element.length))
        });
        let storage = if self.scalar == Scalar::F16 { Storage::F16 } else { Storage::Full };
        let transform = match &self.operation {
            Operation::C2c => Transform::c2c(&shape),
            Operation::R2c => Transform::r2c(&shape),
            Operation::C2r => Transform::c2r(&shape),
            Operation::Trig(bases) => Transform::r2r(&shape, bases),
            Operation::Convolution(convolution) => convolution.transform(&shape, self.batch),
        };
        let transform = transform
            .axes(&Vec::from_iter(batch_rank - 1..shape.len()))
            .batch(axes.input[0].length)
            .input_strides(&strides.input)
            .output_strides(&strides.output)
            .input_storage(storage)
            .output_storage(storage)
            .precision(precision)
            .normalize(self.norm);
        self.callbacks.iter().cloned().fold(transform, Transform::callbacks)
    }

    fn is_complex(&self) -> Io<bool> {
        match &self.operation {
            Operation::C2c => Io::new(true, true),
            Operation::R2c => Io::new(false, true),
            Operation::C2r => Io::new(true, false),
            Operation::Trig(_) => Io::new(false, false),
            Operation::Convolution(Convolution { is_complex, .. }) => {
                Io::new(*is_complex, *is_complex)
            }
        }
    }

    fn shapes(&self) -> Io<Vec<usize>> {
        let (whole, mut halved) = (self.shape.clone(), self.shape.clone());
        let last = halved.len() - 1;
        halved[last] = halved[last] / 2 + 1;
        match &self.operation {
            Operation::C2c | Operation::Trig(_) => Io::new(whole.clone(), whole),
            Operation::R2c => Io::new(whole, halved),
            Operation::C2r => Io::new(halved, whole),
            Operation::Convolution(convolution) => {
                Io::new(whole, convolution.output_shape(&self.shape))
            }
        }
    }
}

impl Convolution {
    fn transform(&self, shape: &[usize], batch: usize) -> Transform {
        let constructor = match (self.correlates, self.is_complex) {
            (false, false) => Transform::convolve_real,
            (false, true) => Transform::convolve_complex,
            (true, false) => Transform::correlate_real,
            (true, true) => Transform::correlate_complex,
        };
        let filters = self.has_filter_per_signal.then_some(batch);
        let filter_shape = Vec::from_iter(filters.into_iter().chain(self.filter_shape.clone()));
        let transform = constructor(shape, &filter_shape, self.mode);
        if self.takes_spectrum { transform.filter_as_spectrum() } else { transform }
    }

    fn output_shape(&self, signal_shape: &[usize]) -> Vec<usize> {
        let length = |(&signal, &taps): (&usize, &usize)| match self.mode {
            Mode::Full => signal + taps - 1,
            Mode::Valid => signal.abs_diff(taps) + 1,
            _ => signal,
        };
        signal_shape.iter().zip(&self.filter_shape).map(length).collect()
    }
}

impl Embedding {
    fn packed(shape: &[usize], pads_rows: bool) -> Self {
        let mut lengths = shape.to_vec();
        if let Some(row) = lengths.last_mut().filter(|_| pads_rows) {
            *row = 2 * (*row / 2 + 1);
        }
        Self { distance: product(&lengths), inner_lengths: lengths.split_off(1), stride: 1 }
    }

    fn axes(&self, batch: usize, shape: &[usize], element_bytes: usize) -> Vec<Axis> {
        let axis =
            |length, stride: usize| Axis { length, stride: stride.saturating_mul(element_bytes) };
        let stride = |i: usize| self.stride.saturating_mul(product(&self.inner_lengths[i..]));
        let mut axes = vec![axis(batch, self.distance)];
        axes.extend(shape.iter().enumerate().map(|(i, &length)| axis(length, stride(i))));
        axes.push(Axis::bytes(element_bytes));
        axes
    }
}

/// Planning rejects a product that saturates, as an array that is too large to address.
fn product(lengths: &[usize]) -> usize {
    lengths.iter().fold(1, |product, &length| product.saturating_mul(length))
}
