//! The description of a distributed transform.

use std::fmt;

use wgfft::{ElementType, Norm, Precision};

use crate::Result;
use crate::error::ensure;

/// The most elements in an array. Counting its bytes then cannot overflow.
const MAX_ELEMENTS: usize = usize::MAX / 64;

/// Describes the transform of a whole array, along all of its axes. Every rank gives the same one.
///
/// By default the precision is `f32`, and nothing is normalised.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Transform {
    pub(crate) kind: Kind,
    /// For a real transform, this is the shape of the real side.
    pub(crate) shape: Vec<usize>,
    pub(crate) precision: Precision,
    pub(crate) norm: Norm,
    pub(crate) decomposition: Decomposition,
}

/// How a 3-D array is cut between the transforms along its axes. A 2-D array is always cut into slabs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decomposition {
    /// The plan chooses what moves the least data through the busiest rank.
    #[default]
    Automatic,
    /// The array is cut along one axis, and takes two stages. At most as many ranks as that axis is long have work.
    Slabs,
    /// The array is cut along two axes, and takes three stages.
    Pencils,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    C2c,
    InverseC2c,
    R2c,
    C2r,
}

impl Transform {
    /// Describes a forward transform of a complex array. The shape lists the outermost axis first.
    pub fn c2c(shape: &[usize]) -> Self {
        Self::new(Kind::C2c, shape)
    }

    /// Describes a forward transform of a real array of this shape. The `n` points of the last axis give
    /// `n / 2 + 1` bins.
    pub fn r2c(shape: &[usize]) -> Self {
        Self::new(Kind::R2c, shape)
    }

    /// Describes the inverse of [`r2c`](Self::r2c). The shape is that of the real output.
    pub fn c2r(shape: &[usize]) -> Self {
        Self::new(Kind::C2r, shape)
    }

    /// Returns the transform in the opposite direction.
    pub fn inverse(self) -> Self {
        let kind = match self.kind {
            Kind::C2c => Kind::InverseC2c,
            Kind::InverseC2c => Kind::C2c,
            Kind::R2c => Kind::C2r,
            Kind::C2r => Kind::R2c,
        };
        Self { kind, ..self }
    }

    /// Computes in this precision, which the input and the output have too.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Divides the result as `norm` says, by the points of the whole array.
    pub fn normalize(self, norm: Norm) -> Self {
        Self { norm, ..self }
    }

    /// Chooses between slabs and pencils.
    pub fn decomposition(self, decomposition: Decomposition) -> Self {
        Self { decomposition, ..self }
    }

    /// Returns the shape of the whole input.
    pub fn input_shape(&self) -> Vec<usize> {
        self.shape_of_side(self.kind == Kind::C2r)
    }

    /// Returns the shape of the whole output.
    pub fn output_shape(&self) -> Vec<usize> {
        self.shape_of_side(self.kind == Kind::R2c)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let shape = &self.shape;
        ensure!(
            (2..=3).contains(&shape.len()),
            Unsupported,
            "the shape has {} axes, but a distributed transform has 2 or 3",
            shape.len()
        );
        ensure!(
            !shape.contains(&0),
            InvalidTransform,
            "the shape {shape:?} has a length of 0: a transform needs at least one point"
        );
        ensure!(
            shape.iter().copied().fold(1, usize::saturating_mul) <= MAX_ELEMENTS,
            Unsupported,
            "the shape {shape:?} has more than {MAX_ELEMENTS} points"
        );
        Ok(())
    }

    /// Returns the types of the input and of the output.
    pub(crate) fn elements(&self) -> [ElementType; 2] {
        let [real, complex] = match self.precision {
            Precision::Single => [ElementType::F32, ElementType::Complex32],
            _ => [ElementType::F64, ElementType::Complex64],
        };
        [Kind::R2c, Kind::C2r].map(|real_kind| if self.kind == real_kind { real } else { complex })
    }

    fn new(kind: Kind, shape: &[usize]) -> Self {
        let (precision, norm, decomposition) =
            (Precision::Single, Norm::None, Decomposition::Automatic);
        Self { kind, shape: shape.to_vec(), precision, norm, decomposition }
    }

    fn shape_of_side(&self, is_halved: bool) -> Vec<usize> {
        let mut shape = self.shape.clone();
        if let Some(last) = shape.last_mut().filter(|_| is_halved) {
            *last = *last / 2 + 1;
        }
        shape
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.kind {
            Kind::C2c => "C2C",
            Kind::InverseC2c => "inverse C2C",
            Kind::R2c => "R2C",
            Kind::C2r => "C2R",
        };
        write!(
            f,
            "{name} of {} points",
            Vec::from_iter(self.shape.iter().map(usize::to_string)).join(" × ")
        )
    }
}
