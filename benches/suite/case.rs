//! A row of a cases file, and the transform that it stands for.

use std::path::Path;

use anyhow::{Context as _, Result};
use serde::Deserialize;
use wgfft::{Norm, Plan, Precision, Transform};

use crate::oracle::{Kind, relative_error, tolerance};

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
        let (kind, columns, in_place) = match case.kind.as_str() {
            "c2c" => (Kind::C2c, false, false),
            "c2c-inverse" => (Kind::InverseC2c, false, false),
            "c2c-columns" => (Kind::C2c, true, false),
            "c2c-in-place" => (Kind::C2c, false, true),
            "r2c" => (Kind::R2c, false, false),
            "c2r" => (Kind::C2r, false, false),
            _ => return Ok(None),
        };
        let precision = match case.precision.as_str() {
            "f32" => Precision::Single,
            "f64" => Precision::Double,
            _ => return Ok(None),
        };
        Ok(Some(Self { kind, precision, shape, batch: case.batch, columns, in_place }))
    }

    pub fn transform(&self) -> Transform {
        let rows = self.kind.transform(&self.shape).batch(self.batch).precision(self.precision);
        if self.columns {
            rows.input_strides(&[1, self.batch])
        } else if self.in_place {
            // Otherwise each repetition would grow the data, until it timed infinities.
            rows.in_place().normalize(Norm::Ortho)
        } else {
            rows
        }
    }

    /// The numbers in the input, where a complex element is two.
    pub fn numbers(&self, plan: &Plan) -> usize {
        plan.input().span() * self.kind.widths()[0]
    }

    /// The relative error of the whole output.
    pub fn error(&self, input: &[f64], output: &[f64]) -> f64 {
        let (batch, points) = (self.batch, self.shape.iter().product());
        let expected = if self.columns {
            let columns = self.kind.of_array(&[points, batch], &[0], input);
            (0..input.len())
                .map(|i| columns[(i / 2 % points * batch + i / 2 / points) * 2 + i % 2])
                .collect()
        } else {
            let axes = Vec::from_iter(1..=self.shape.len());
            self.kind.of_array(&[&[batch], &self.shape[..]].concat(), &axes, input)
        };
        let scale = if self.in_place { (points as f64).sqrt() } else { 1.0 };
        relative_error(output.iter().map(|x| x * scale).zip(expected))
    }

    /// A result further than this from the oracle's gets no time.
    pub fn tolerance(&self) -> f64 {
        tolerance(self.precision, &self.shape)
    }
}
