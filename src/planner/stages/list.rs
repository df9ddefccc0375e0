//! The stages of a transform, and the arrays between them.

use std::fmt;

use super::distribution::Distribution;
use crate::problem::Problem;
use crate::side::Io;

/// Each *stage* is a batched transform or a copy from one distribution to the next. Both are cut only along
/// its batch axes. This is plain data, with no GPU object.
#[derive(Clone, Debug)]
pub struct Stages {
    /// Each stage on whole arrays.
    pub problems: Vec<Problem>,
    /// The array before the first stage, and the one after each stage.
    pub arrays: Vec<Distribution>,
}

impl Stages {
    /// Returns a list that has no stage yet.
    pub(super) fn starting_with(input: Distribution) -> Self {
        Self { problems: Vec::new(), arrays: vec![input] }
    }

    pub(super) fn push(&mut self, problem: Problem, output: Distribution) {
        self.problems.push(problem);
        self.arrays.push(output);
    }

    /// Adds the stages of a list whose input is this one's output.
    pub(super) fn append(&mut self, later: Self) {
        self.problems.extend(later.problems);
        self.arrays.extend(later.arrays.into_iter().skip(1));
    }

    /// Returns the array after the last stage.
    pub fn output(&self) -> &Distribution {
        &self.arrays[self.problems.len()]
    }

    /// Returns each stage with the arrays that it reads and writes.
    pub fn iter(&self) -> impl Iterator<Item = (&Problem, Io<&Distribution>)> {
        self.problems.iter().zip(self.arrays.windows(2).map(|ends| Io::new(&ends[0], &ends[1])))
    }

    /// Prints the stages. `name` describes a stage, and `place` says where the array with a given index is.
    pub fn explain(
        &self,
        f: &mut fmt::Formatter<'_>,
        name: impl Fn(&Problem) -> String,
        place: impl Fn(usize) -> String,
    ) -> fmt::Result {
        write!(f, "stages: {}, from {} {}", self.problems.len(), self.arrays[0], place(0))?;
        for (number, (problem, ends)) in (1..).zip(self.iter()) {
            write!(f, "\n  {number}. {}, to {} {}", name(problem), ends.output, place(number))?;
        }
        Ok(())
    }
}
