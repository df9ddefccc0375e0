//! A row of a cases file, and the transform that it stands for.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context as _, Result};
use rayon::prelude::*;
use serde::Deserialize;
use wgfft::{Norm, Plan, Precision, Transform};

use crate::oracle::{Kind, relative_error, tolerance};

const POINTS_AT_A_TIME: usize = 1 << 16;
const GAP: usize = 16;

#[derive(Deserialize)]
pub struct Case {
    pub kind: String,
    pub precision: String,
    /// Lengths joined by `x`.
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

pub struct Job {
    kind: Kind,
    pub precision: Precision,
    shape: Vec<usize>,
    pub batch: usize,
    /// On which sides the lines are the columns of a matrix.
    columns: [bool; 2],
    pub in_place: bool,
}

impl Job {
    /// `None` if the library has no way to say it.
    pub fn of(case: &Case) -> Result<Option<Self>> {
        let shape = case.shape.split('x').map(str::parse).collect::<Result<_, _>>();
        let shape = shape
            .with_context(|| format!("the shape {:?} is not lengths joined by x", case.shape))?;
        let (kind, columns) = match case.kind.as_str() {
            "c2c" | "c2c-in-place" => (Kind::C2c, [false; 2]),
            "c2c-inverse" => (Kind::InverseC2c, [false; 2]),
            "c2c-columns" => (Kind::C2c, [true, false]),
            "c2c-strided" => (Kind::C2c, [true; 2]),
            "r2c" => (Kind::R2c, [false; 2]),
            "c2r" => (Kind::C2r, [false; 2]),
            _ => return Ok(None),
        };
        let precision = match case.precision.as_str() {
            "f32" => Precision::Single,
            "f64" => Precision::Double,
            _ => return Ok(None),
        };
        let in_place = case.kind.ends_with("in-place");
        Ok(Some(Self { kind, precision, shape, batch: case.batch, columns, in_place }))
    }

    pub fn transform(&self, batch: usize) -> Transform {
        let rows = self.kind.transform(&self.shape).batch(batch).precision(self.precision);
        match self.columns {
            [true, true] => rows.input_strides(&[1, batch]).output_strides(&[1, batch]),
            [true, false] => rows.input_strides(&[1, batch]),
            // Otherwise each repetition would grow the data, until it timed infinities.
            _ if self.in_place => rows.in_place().normalize(Norm::Ortho),
            _ => rows,
        }
    }

    /// A single column is no strided line, and would take another kernel.
    pub fn other_batches(&self) -> [usize; 3] {
        [self.batch + 1, 2 * self.batch, if self.columns[0] { 2 } else { 1 }]
    }

    /// The same as its `plan`, with a longer pitch from one row or transform to the next.
    pub fn with_gaps(&self, plan: &Plan) -> Transform {
        let [input, output] = [(0, plan.input()), (1, plan.output())].map(|(side, layout)| {
            let mut strides = layout.strides().to_vec();
            strides[usize::from(self.columns[side])] += GAP;
            strides
        });
        self.transform(self.batch).input_strides(&input).output_strides(&output)
    }

    /// The relative error of the whole output.
    pub fn error<T: Copy + Into<f64> + Sync>(&self, input: &[T], output: &[T]) -> f64 {
        let points: usize = self.shape.iter().product();
        let scale = if self.in_place { (points as f64).sqrt() } else { 1.0 };
        // A part of the batch at a time, which spares the host gigabytes.
        let step = POINTS_AT_A_TIME.div_ceil(points);
        let squares = |first: usize| {
            let part = first..self.batch.min(first + step);
            let shape = [&[part.len()], &self.shape[..]].concat();
            let input = self.packed(input, 0, &part);
            let expected = self.kind.of_array(&shape, &Vec::from_iter(1..shape.len()), &input);
            let actual = self.packed(output, 1, &part).into_iter().map(|x| x.into() * scale);
            let norm: f64 = expected.iter().map(|x| x * x).sum();
            (relative_error(actual.zip(expected)).powi(2) * norm, norm)
        };
        let parts = (0..self.batch).into_par_iter().step_by(step).map(squares);
        let (error, norm) = parts.reduce(|| (0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        (error / norm).sqrt()
    }

    /// The numbers of a part of the batch on one side, as rows.
    fn packed<T: Copy>(&self, numbers: &[T], side: usize, part: &Range<usize>) -> Vec<T> {
        let each = numbers.len() / self.batch;
        if !self.columns[side] {
            return numbers[part.start * each..part.end * each].to_vec();
        }
        let column = |i: usize| numbers.chunks(2).skip(i).step_by(self.batch).flatten();
        part.clone().flat_map(column).copied().collect()
    }

    /// A result further than this from the oracle's gets no time.
    pub fn tolerance(&self) -> f64 {
        tolerance(self.precision, &self.shape)
    }
}
