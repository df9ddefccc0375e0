//! Fits a job within the device's limits on bindings and workgroups.
//!
//! A job that spans more than a binding is cut into windows of whole lines. Where a single line
//! spans too much, copies gather the lines into scratch, or scatter them from it. Each element is a
//! line to a copy, so that can always be cut.

use super::array::Role;
use super::draft::{Claim, Draft, packed_bytes};
use super::lines::{Core, Lines, hull};
use super::schedule::{Schedule, largest_piece};
use super::{Pass, copy, stockham};
use crate::Result;
use crate::transform::Placement;

/// Long lines that fit a window only this few at a time are gathered all the same, since each
/// window is a dispatch.
const FEWEST_LINES: usize = 64;

/// How a job's input and output lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meeting {
    TwoBuffers,
    /// In one buffer, but no byte is in both.
    Apart,
    InPlace,
}

impl Draft<'_> {
    pub fn job(&mut self, job: Lines) -> Result<Schedule> {
        let window = largest_piece(&job.shape, &job.axes_by_distance(), |piece| {
            self.spans(&job.with_shape(piece))
                .into_iter()
                .all(|span| span <= self.window_bytes(&job))
        });
        match self.side_to_gather(&job, &window) {
            Some(side) => self.gather(&job, side),
            None => {
                self.in_pieces(&job.shape, &window, |draft| draft.pass(job.with_shape(&window)))
            }
        }
    }

    pub fn meeting(&self, job: &Lines) -> Meeting {
        match job.arrays.each_ref().map(|array| array.role) {
            [from, to] if from == to => Meeting::InPlace,
            [Role::Scratch(_), Role::Scratch(_)] => Meeting::Apart,
            [Role::Scratch(_), _] | [_, Role::Scratch(_)] => Meeting::TwoBuffers,
            _ if self.problem.placement == Placement::TwoBuffers => Meeting::TwoBuffers,
            _ if self.problem.sides_meet() => Meeting::InPlace,
            _ => Meeting::Apart,
        }
    }

    /// The most that a port may span, wherever its buffer's slice starts.
    ///
    /// Two writable bindings must not overlap. Sides that lie apart get half a binding each, so if
    /// alignment brings their windows together, one binding holds both.
    fn window_bytes(&self, job: &Lines) -> u64 {
        let limits = self.planner.limits;
        let share = if self.meeting(job) == Meeting::Apart { 2 } else { 1 };
        limits.binding_bytes / share - limits.binding_alignment
    }

    /// The bytes that the windows of the input and of the output cover. The filter's counts with
    /// the side that it is applied on.
    fn spans(&self, job: &Lines) -> [u64; 2] {
        // The first window stands for all, so none of it may fall in the padding before a line.
        let mut job = job.clone();
        for whole in job.arrays.iter_mut().filter_map(|array| array.whole.as_mut()) {
            whole.extent = job.origin.offset..job.origin.offset + whole.extent.len();
        }
        let mut ranges = job.byte_ranges();
        if self.meeting(&job) == Meeting::InPlace {
            let both = hull(&ranges);
            ranges[..2].fill(both);
        }
        let span = |port: usize| ranges.get(port).map_or(0, |range| range.end - range.start);
        let filtered = job.filtered_side().unwrap_or(0);
        [0, 1].map(|side| span(side).max(if side == filtered { span(2) } else { 0 }))
    }

    fn side_to_gather(&self, job: &Lines, window: &[usize]) -> Option<usize> {
        let (line, most) = (self.spans(&job.first_line()), self.window_bytes(job));
        let too_few = job.with_shape(window).count() < job.count().min(FEWEST_LINES);
        let longest = if too_few { most - most / FEWEST_LINES as u64 } else { most };
        (0..2).find(|&side| job.along.is_some() && line[side] > longest)
    }

    fn gather(&mut self, job: &Lines, side: usize) -> Result<Schedule> {
        let outside = &job.arrays[side];
        let complex = job.precision.complex();
        // Bluestein's algorithm takes a real line as a complex one.
        let element = if job.core == Core::Complex { complex } else { outside.element };
        let limits = self.planner.limits;
        let claim = Claim {
            shape: &job.shape,
            axes: &job.axes_by_distance(),
            bytes: &|piece| packed_bytes(&job.with_shape(piece).side_shape(side), element),
            // Both sides together then take no more than the job's size.
            room: (packed_bytes(&job.shape, complex) / 2).min(limits.binding_bytes / 3),
        };
        self.through_scratch(claim, |draft, piece, role| {
            let job = job.with_shape(piece);
            draft.jobs(job.with_copy(side, &outside.packed(role, element, &job.side_shape(side))))
        })
    }

    /// One pass, in as many dispatches as its workgroups need.
    fn pass(&mut self, job: Lines) -> Result<Schedule> {
        let limits = self.planner.limits;
        let design = match job.along {
            Some(_) => stockham::design(&job, &self.shape(self.line(&job))?, limits),
            None => copy::design(&job, limits),
        };
        let most_lines = limits.workgroups.saturating_pow(2).saturating_mul(design.tile.lines);
        let fits = |piece: &[usize]| job.with_shape(piece).count() <= most_lines;
        let piece = largest_piece(&job.shape, &job.axes_by_distance(), fits);
        self.in_pieces(&job.shape, &piece, |draft| {
            let meeting = draft.meeting(&job);
            draft.passes.push(Pass::new(job.with_shape(&piece), design, meeting, draft));
            Ok(Schedule::Pass(draft.passes.len() - 1))
        })
    }
}
