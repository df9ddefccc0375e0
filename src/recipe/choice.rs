//! What a recipe has to decide. The cost model does, unless a measurement has overruled it.

use std::fmt;

use super::draft::Draft;
use super::job::Core;
use super::job::array::Array;
use super::model::demand::{Algorithm, Demand};
use super::model::line::Line;
use super::model::method::Method;
use super::model::price::cheapest;
use super::model::shape::Shape;
use super::passes::grouping::Grouping;
use crate::error::error;
use crate::kernel::Word;
use crate::{Error, Result};

/// Lines are [forward](Line::forward), so a transform's choices serve its inverse too.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    Grouping(Grouping),
    Method(Line, Method),
    Shape(Shape),
}

impl Choice {
    /// Whether the two decide the same thing, so that a recipe can have only one of them.
    pub fn excludes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Grouping(_), Self::Grouping(_)) => true,
            (Self::Method(a, _), Self::Method(b, _)) => a == b,
            (Self::Shape(a), Self::Shape(b)) => a.demand.line == b.demand.line,
            _ => false,
        }
    }
}

impl Draft<'_> {
    pub fn grouping(&mut self, arrays: [&Array; 3]) -> Grouping {
        self.groupings = self.groupings(arrays);
        let is_overruling =
            |(_, it): &&(f64, Grouping)| self.overruling.contains(&Choice::Grouping(it.clone()));
        let measured =
            self.groupings.iter().filter(|(price, _)| price.is_finite()).find(is_overruling);
        let best = measured.cloned().or_else(|| cheapest(self.groupings.iter().cloned().map(Some)));
        let (_, grouping) = best.expect("the axes can always go apart");
        self.choices.push(Choice::Grouping(grouping.clone()));
        grouping
    }

    pub fn method(&mut self, line: Line) -> Result<Method> {
        let models = self.planner.method(line).ok_or_else(|| self.no_kernel(line))?.1;
        let Choice::Method(_, mut method) = self.decide(Choice::Method(line.forward(), models))
        else {
            unreachable!("only a method excludes a method")
        };
        if let (Method::FourStep(digits), Core::ToReal) = (&mut method, line.core) {
            digits.reverse();
        }
        Ok(method)
    }

    pub fn shape(&mut self, line: Line) -> Result<Shape> {
        let models = self.planner.fit(line).ok_or_else(|| self.no_kernel(line))?.1;
        let Choice::Shape(shape) = self.decide(Choice::Shape(models)) else {
            unreachable!("only a shape excludes a shape")
        };
        Ok(if line.core == Core::ToReal {
            shape.reversed(Demand { line, ..shape.demand })
        } else {
            shape
        })
    }

    fn decide(&mut self, models: Choice) -> Choice {
        let choice =
            self.overruling.iter().find(|it| it.excludes(&models)).cloned().unwrap_or(models);
        self.choices.push(choice.clone());
        choice
    }

    fn no_kernel(&self, line: Line) -> Error {
        error!(
            Unsupported,
            "no kernel for a line of {} points fits this device's {} bytes of workgroup memory: ask for the adapter's own limits",
            line.length,
            self.planner.limits.workgroup_bytes
        )
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let product =
            |factors: &[usize]| Vec::from_iter(factors.iter().map(usize::to_string)).join(" × ");
        match self {
            Self::Grouping(grouping) => grouping.fmt(f),
            Self::Method(line, Method::OneKernel) => write!(f, "{line}: one pass"),
            Self::Method(line, Method::FourStep(digits)) => {
                write!(f, "{line}: passes of {}", product(digits))
            }
            Self::Method(line, Method::Bluestein(digits)) => {
                write!(f, "{line}: Bluestein, passes of {}", product(digits))
            }
            Self::Shape(shape @ Shape { demand, radices, tile, slices, .. }) => {
                let algorithm = match demand.algorithm {
                    Algorithm::Stockham => "",
                    Algorithm::Rader { .. } => "Rader, ",
                    Algorithm::Bluestein { .. } => "Bluestein, ",
                };
                let split = if shape.word == Word::Scalar { "split " } else { "" };
                write!(f, "{}: {algorithm}radices {}, ", demand.line, product(radices))?;
                write!(
                    f,
                    "{} lines of {} threads, {split}exchanges in {slices}",
                    tile.lines,
                    shape.team()
                )
            }
        }
    }
}
