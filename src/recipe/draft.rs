//! A recipe in the making: the passes so far, and the scratch that they have claimed.

use super::choice::Choice;
use super::job::Job;
use super::job::array::{Array, Role};
use super::model::line::Line;
use super::model::pace::Pace;
use super::passes::grouping::Grouping;
use super::schedule::{Cut, Schedule, largest_piece};
use super::{Pass, Planner};
use crate::transform::Problem;
use crate::{ElementType, Result};

pub struct Draft<'a> {
    pub problem: &'a Problem,
    pub planner: &'a Planner,
    /// What measurements prefer to the cost model's choices.
    pub overruling: &'a [Choice],
    /// The choices so far, and the groupings that were priced for one of them.
    pub choices: Vec<Choice>,
    pub groupings: Vec<(f64, Grouping)>,
    pub passes: Vec<Pass>,
    /// The size of each area of scratch.
    pub areas: Vec<u64>,
    /// The most bytes that an area should take.
    pub room: u64,
    /// The axes along which the pieces now being planned are cut.
    pub shrinking: Vec<usize>,
    areas_in_use: usize,
    pace: Pace,
}

/// How a job goes through an area of scratch.
pub struct Claim<'a> {
    pub shape: &'a [usize],
    /// The axes that may be cut to save scratch, the first of them least.
    pub axes: &'a [usize],
    /// The scratch that a piece of some shape takes.
    pub bytes: &'a dyn Fn(&[usize]) -> u64,
    /// A limit of the job's own, beside the draft's.
    pub room: u64,
}

impl<'a> Draft<'a> {
    pub fn new(
        problem: &'a Problem,
        planner: &'a Planner,
        overruling: &'a [Choice],
        pace: Pace,
        room: u64,
    ) -> Self {
        let shrinking = problem.elastic.clone();
        let (choices, groupings, passes, areas) = Default::default();
        Self {
            problem,
            planner,
            overruling,
            choices,
            groupings,
            passes,
            areas,
            room,
            shrinking,
            areas_in_use: 0,
            pace,
        }
    }

    /// The problem's input and its output.
    pub fn sides(&self) -> [Array; 2] {
        [0, 1].map(|side| Array::of(self.problem, side, self.planner.limits))
    }

    /// A job's line, at this problem's pace.
    pub fn line(&self, job: &Job) -> Line {
        job.line(self.pace)
    }

    /// Repeats what `plan` makes of one piece and an area of scratch for it.
    pub fn through_scratch(
        &mut self,
        claim: Claim<'_>,
        plan: impl FnOnce(&mut Self, &[usize], Role) -> Result<Schedule>,
    ) -> Result<Schedule> {
        let (room, area) = (self.room.min(claim.room), self.areas_in_use);
        let piece = largest_piece(claim.shape, claim.axes, |piece| (claim.bytes)(piece) <= room);
        self.areas.resize(self.areas.len().max(area + 1), 0);
        // Whole complex numbers, so that the next area is aligned.
        let complex = self.problem.precision.complex().bytes() as u64;
        let bytes = (claim.bytes)(&piece).checked_next_multiple_of(complex).unwrap_or(u64::MAX);
        self.areas[area] = self.areas[area].max(bytes);

        self.in_pieces(claim.shape, &piece, |draft| {
            draft.areas_in_use += 1;
            let schedule = plan(draft, &piece, Role::Scratch(area));
            draft.areas_in_use -= 1;
            schedule
        })
    }

    /// Repeats what `plan` makes of one `piece`, all over `shape`.
    pub fn in_pieces(
        &mut self,
        shape: &[usize],
        piece: &[usize],
        plan: impl FnOnce(&mut Self) -> Result<Schedule>,
    ) -> Result<Schedule> {
        let cut =
            |axis| Cut { axis, length: shape[axis], step: piece[axis], reused: self.areas_in_use };
        let cuts: Vec<_> = (0..shape.len()).map(cut).filter(|cut| cut.step < cut.length).collect();
        let outside = self.shrinking.len();
        self.shrinking.extend(cuts.iter().map(|cut| cut.axis));
        let body = plan(self)?;
        self.shrinking.truncate(outside);
        Ok(cuts.into_iter().rfold(body, |body, cut| Schedule::Repeat(cut, Box::new(body))))
    }
}

/// The bytes of an array without gaps.
pub fn packed_bytes(shape: &[usize], element: ElementType) -> u64 {
    shape.iter().fold(element.bytes() as u64, |bytes, &length| bytes.saturating_mul(length as u64))
}
