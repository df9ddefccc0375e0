//! Reads the rows of a benchmark's cases file, and turns each into a transform whose result can be checked.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context as _, Result};
use rayon::prelude::*;
use serde::Deserialize;
use wgfft::{
    Basis, BoundPlan, Context, Layout, Norm, Plan, Planes, Precision, Storage, Transform, f16, wgpu,
};

use crate::cosine::{self, BASES};
use crate::oracle::{Kind, relative_error, tolerance};

/// The number of points that the oracle checks at a time, which saves gigabytes of host memory.
const POINTS_PER_CHUNK: usize = 1 << 16;
/// The number of elements that [`Workload::with_gaps`] adds to a stride.
const GAP: usize = 16;

/// Lists what [`Workload::parse`] accepts, for help texts and errors.
pub const KINDS_AND_PRECISIONS: &str = "The kinds are c2c, r2c, c2r, dct1 to dct4, dst1 to dst4, \
    c2c-inverse, c2c-in-place, c2c-planar, c2c-centered, c2c-columns and c2c-strided. The \
    precisions are f16, f32, f64 and emulated.";

/// A row of a cases file.
#[derive(Deserialize)]
pub struct Case {
    pub kind: String,
    pub precision: String,
    /// The lengths, joined by `x`.
    pub shape: String,
    pub batch: usize,
}

impl Case {
    pub fn read_all(path: &Path) -> csv::Result<Vec<Self>> {
        csv::ReaderBuilder::new()
            .delimiter(b'\t')
            .trim(csv::Trim::All)
            .from_path(path)?
            .deserialize()
            .collect()
    }
}

/// Whether the lines of an array are the rows or the columns of a row-major matrix.
#[derive(Clone, Copy, PartialEq)]
enum Lines {
    Rows,
    Columns,
}

/// A parsed [`Case`].
pub struct Workload {
    kind: Kind,
    /// If this is set, the transform is an R2R and `kind` is ignored.
    basis: Option<Basis>,
    pub precision: Precision,
    pub storage: Storage,
    shape: Vec<usize>,
    pub batch: usize,
    input_lines: Lines,
    output_lines: Lines,
    pub in_place: bool,
    /// Whether the input and the output store all real parts before all imaginary parts.
    is_planar: bool,
    is_centered: bool,
}

impl Workload {
    /// Parses a case. Returns `None` if wgfft has no such kind or precision.
    pub fn parse(case: &Case) -> Result<Option<Self>> {
        let shape = case.shape.split('x').map(str::parse).collect::<Result<_, _>>();
        let shape = shape
            .with_context(|| format!("the shape {:?} is not lengths joined by x", case.shape))?;
        let basis =
            BASES.into_iter().find(|basis| format!("{basis:?}").to_lowercase() == case.kind);
        let (kind, input_lines, output_lines) = match case.kind.as_str() {
            _ if basis.is_some() => (Kind::C2c, Lines::Rows, Lines::Rows),
            "c2c" | "c2c-in-place" | "c2c-planar" | "c2c-centered" => {
                (Kind::C2c, Lines::Rows, Lines::Rows)
            }
            "c2c-inverse" => (Kind::InverseC2c, Lines::Rows, Lines::Rows),
            "c2c-columns" => (Kind::C2c, Lines::Columns, Lines::Rows),
            "c2c-strided" => (Kind::C2c, Lines::Columns, Lines::Columns),
            "r2c" => (Kind::R2c, Lines::Rows, Lines::Rows),
            "c2r" => (Kind::C2r, Lines::Rows, Lines::Rows),
            _ => return Ok(None),
        };
        let (precision, storage) = match case.precision.as_str() {
            "f16" => (Precision::Single, Storage::F16),
            "f32" => (Precision::Single, Storage::Full),
            "f64" => (Precision::Double, Storage::Full),
            "emulated" => (Precision::EmulatedDouble, Storage::Full),
            _ => return Ok(None),
        };
        let [in_place, is_planar, is_centered] =
            ["in-place", "planar", "centered"].map(|suffix| case.kind.ends_with(suffix));
        let batch = case.batch;
        Ok(Some(Self {
            kind,
            basis,
            precision,
            storage,
            shape,
            batch,
            input_lines,
            output_lines,
            in_place,
            is_planar,
            is_centered,
        }))
    }

    pub fn transform(&self, batch: usize) -> Transform {
        let single = self.basis.map_or(self.kind.transform(&self.shape), |basis| {
            Transform::r2r(&self.shape, &[basis])
        });
        let rows = single
            .batch(batch)
            .precision(self.precision)
            .input_storage(self.storage)
            .output_storage(self.storage);
        let planes = Planes::Offset(batch * self.shape.iter().product::<usize>());
        // As columns, the transforms are interleaved, so the batch axis is the innermost in memory.
        let stride = |axis: usize| batch * self.shape[axis + 1..].iter().product::<usize>();
        let columns = Vec::from_iter([1].into_iter().chain((0..self.shape.len()).map(stride)));
        match (self.input_lines, self.output_lines) {
            _ if self.is_planar => rows.input_planes(planes).output_planes(planes),
            _ if self.is_centered => rows.centered(),
            (Lines::Columns, Lines::Columns) => {
                rows.input_strides(&columns).output_strides(&columns)
            }
            (Lines::Columns, Lines::Rows) => rows.input_strides(&columns),
            // Without normalisation, each repetition would grow the data until it was all
            // infinities.
            _ if self.in_place => rows.in_place().normalize(Norm::Ortho),
            _ => rows,
        }
    }

    /// Returns about how many bytes the input of one transform has.
    pub fn input_bytes(&self) -> u64 {
        let number_bytes = match (self.storage, self.precision) {
            (Storage::F16, _) => 2,
            (_, Precision::Single) => 4,
            _ => 8,
        };
        // A half spectrum has about as many numbers as its signal.
        let is_real = self.basis.is_some() || matches!(self.kind, Kind::R2c | Kind::C2r);
        let point_bytes: u64 = if is_real { number_bytes } else { 2 * number_bytes };
        self.shape.iter().fold(point_bytes, |bytes, &length| bytes.saturating_mul(length as u64))
    }

    /// Binds the workload's plan to its input. Also returns the buffer that gets the output.
    pub fn bind(
        &self,
        gpu: &Context,
        plan: &Plan,
        source: &wgpu::Buffer,
    ) -> Result<(BoundPlan, wgpu::Buffer)> {
        if self.in_place {
            return Ok((plan.bind_in_place(source)?, source.clone()));
        }
        let destination = gpu.buffer::<u8>(plan.output().span_bytes() as usize)?;
        Ok((plan.bind(source, &destination)?, destination))
    }

    /// Returns the batch sizes for timing replanning. Columns keep a batch of at least 2, because a
    /// single column is contiguous and would need another kernel.
    pub fn other_batches(&self) -> [usize; 3] {
        [self.batch + 1, 2 * self.batch, if self.input_lines == Lines::Columns { 2 } else { 1 }]
    }

    /// Returns the transform of `plan`, with a larger stride between rows or between transforms.
    pub fn with_gaps(&self, plan: &Plan) -> Transform {
        let widen = |layout: &Layout, lines: Lines| {
            let mut strides = layout.strides().to_vec();
            strides[usize::from(lines == Lines::Columns)] += GAP;
            strides
        };
        let input = widen(plan.input(), self.input_lines);
        let output = widen(plan.output(), self.output_lines);
        // An offset between the planes that suits twice the batch leaves room for the gaps.
        let padded = self.transform(if self.is_planar { 2 * self.batch } else { self.batch });
        padded.batch(self.batch).input_strides(&input).output_strides(&output)
    }

    /// Returns the relative L2 error of the whole output.
    pub fn error<T: Copy + Into<f64> + Sync>(&self, input: &[T], output: &[T]) -> f64 {
        let points: usize = self.shape.iter().product();
        let scale = if self.in_place { (points as f64).sqrt() } else { 1.0 };
        let step = POINTS_PER_CHUNK.div_ceil(points);
        let squares = |first: usize| {
            let chunk = first..self.batch.min(first + step);
            let shape = [&[chunk.len()], &self.shape[..]].concat();
            let input = self.packed(input, self.input_lines, &chunk);
            let expected = self.expected(&shape, &input);
            let actual = self
                .packed(output, self.output_lines, &chunk)
                .into_iter()
                .map(|x| x.into() * scale);
            let norm: f64 = expected.iter().map(|x| x * x).sum();
            (relative_error(actual.zip(expected)).powi(2) * norm, norm)
        };
        let chunks = (0..self.batch).into_par_iter().step_by(step).map(squares);
        let (error, norm) = chunks.reduce(|| (0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        (error / norm).sqrt()
    }

    /// Computes the correct result for a packed input. The first axis of `shape` is the batch.
    fn expected<T: Copy + Into<f64> + Sync>(&self, shape: &[usize], input: &[T]) -> Vec<f64> {
        let axes = Vec::from_iter(1..shape.len());
        if let Some(basis) = self.basis {
            let mut array = Vec::from_iter(input.iter().map(|&x| x.into()));
            axes.iter().for_each(|&axis| cosine::along(basis, false, shape, axis, &mut array));
            return array;
        }
        let mut array = self.kind.of_array(shape, &axes, input);
        for axis in axes.into_iter().filter(|_| self.is_centered) {
            let (n, inner) = (shape[axis], 2 * shape[axis + 1..].iter().product::<usize>());
            array.chunks_mut(n * inner).for_each(|block| block.rotate_right(n / 2 * inner));
        }
        array
    }

    /// Returns a chunk of the batch as packed rows, with real and imaginary parts interleaved.
    fn packed<T: Copy>(&self, numbers: &[T], lines: Lines, chunk: &Range<usize>) -> Vec<T> {
        let per_transform = numbers.len() / self.batch;
        if self.is_planar {
            let (re, im) = numbers.split_at(numbers.len() / 2);
            return (chunk.start * per_transform / 2..chunk.end * per_transform / 2)
                .flat_map(|i| [re[i], im[i]])
                .collect();
        } else if lines == Lines::Rows {
            return numbers[chunk.start * per_transform..chunk.end * per_transform].to_vec();
        }
        let column = |i: usize| numbers.chunks(2).skip(i).step_by(self.batch).flatten();
        chunk.clone().flat_map(column).copied().collect()
    }

    /// Returns the largest acceptable error. A case with a larger error is reported as `wrong`,
    /// without a time.
    pub fn tolerance(&self) -> f64 {
        let length = |&n: &usize| self.basis.map_or(n, |basis| cosine::period(basis, n) / 2);
        let rounding = if self.storage == Storage::F16 { f16::EPSILON.into() } else { 0.0 };
        tolerance(self.precision, &Vec::from_iter(self.shape.iter().map(length))) + rounding
    }
}
