//! A row of a cases file, and the transform that it stands for.

use std::path::Path;

use anyhow::{Context as _, Result};
use rayon::prelude::*;
use serde::Deserialize;
use wgfft::{Norm, Transform};

use crate::oracle::{Kind, Oracle, relative_error};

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
    shape: Vec<usize>,
    batch: usize,
    /// The input's lines are the columns of a matrix. The output is packed rows all the same.
    columns: bool,
    pub in_place: bool,
}

impl Job {
    /// `None` if the library has no way to say it.
    pub fn of(case: &Case) -> Result<Option<Self>> {
        let shape = case.shape.split('x').map(str::parse).collect::<Result<_, _>>();
        let shape = shape
            .with_context(|| format!("the shape {:?} is not lengths joined by x", case.shape))?;
        let (kind, columns, in_place) = match (case.kind.as_str(), case.precision.as_str()) {
            ("c2c", "f32") => (Kind::C2c, false, false),
            ("c2c-inverse", "f32") => (Kind::InverseC2c, false, false),
            ("c2c-columns", "f32") => (Kind::C2c, true, false),
            ("c2c-in-place", "f32") => (Kind::C2c, false, true),
            ("r2c", "f32") => (Kind::R2c, false, false),
            ("c2r", "f32") => (Kind::C2r, false, false),
            _ => return Ok(None),
        };
        Ok(Some(Self { kind, shape, batch: case.batch, columns, in_place }))
    }

    pub fn transform(&self) -> Transform {
        let rows = self.kind.transform(&self.shape).batch(self.batch);
        if self.columns {
            rows.input_strides(&[1, self.batch])
        } else if self.in_place {
            // Otherwise each repetition would grow the data, until it timed infinities.
            rows.in_place().normalize(Norm::Ortho)
        } else {
            rows
        }
    }

    /// The relative error of the whole output, for a transform along one axis.
    pub fn error(&self, input: &[f32], output: &[f32]) -> f64 {
        let n = self.shape.iter().product();
        let (length, width) = (self.kind.lengths(n)[0], self.kind.widths()[0]);
        let (distance, stride) = if self.columns { (1, self.batch) } else { (length, 1) };
        let scale = if self.in_place { (n as f64).sqrt().recip() } else { 1.0 };
        let oracle = Oracle::new(self.kind, n);
        let expected = |line: usize| {
            let element = |i: usize| &input[(line * distance + i * stride) * width..][..width];
            let bins = oracle.line(&(0..length).flat_map(element).copied().collect::<Vec<_>>());
            bins.into_iter().map(|x| x * scale)
        };
        let expected: Vec<_> = (0..self.batch).into_par_iter().flat_map_iter(expected).collect();
        relative_error(output.iter().copied().zip(expected))
    }
}
