//! Turns a transform along one axis into jobs that each fit a kernel, and finds room between them.

use super::array::Array;
use super::draft::{Claim, Draft, packed_bytes};
use super::line::Line;
use super::lines::{Core, Lines};
use super::method::Method;
use super::schedule::Schedule;
use super::windows::Meeting;
use super::{bluestein, four_step};
use crate::kernel::Order;
use crate::{ElementType, Result};

impl Draft<'_> {
    pub fn sweep(&mut self, sweep: Lines) -> Result<Schedule> {
        let line = self.line(&sweep);
        let method = if self.takes_one_pass(line) { Method::OneKernel } else { self.method(line)? };
        let in_place = self.meeting(&sweep) == Meeting::InPlace;
        let (lines_collide, complex) = (self.lines_collide(&sweep), sweep.precision.complex());
        match (&method, sweep.arrays[1].as_work()) {
            (Method::OneKernel, _) => self.in_one_kernel(sweep),
            (Method::FourStep(digits), Some(output))
                if sweep.core == Core::Complex && !in_place =>
            {
                self.jobs(four_step::jobs(&sweep, digits, &output))
            }
            (Method::FourStep(digits), _) => {
                let length = four_step::stored(sweep.core, digits).iter().product();
                let jobs = |piece: &Lines, work: &Array| four_step::jobs(piece, digits, work);
                self.by_way_of(&sweep, lines_collide, (complex, length), jobs)
            }
            (Method::Bluestein(digits), _) => {
                let jobs = |piece: &Lines, work: &Array| bluestein::jobs(piece, digits, work);
                self.by_way_of(&sweep, lines_collide, (complex, digits.iter().product()), jobs)
            }
        }
    }

    /// Whether a line goes through one kernel, whatever the price.
    fn takes_one_pass(&self, line: Line) -> bool {
        let Some((_, shape)) = self.planner.fit(line) else { return false };
        // A problem that is this sweep alone is promised one dispatch where its line fits. A strided
        // line with a large prime factor leaves too little room for its neighbours.
        let is_promised = self.problem.axes.len() == 1
            && shape.tile.length <= self.planner.limits.longest_unsliced_line(line.precision)
            && (!shape.demand.convolves() || line.orders == [Order::Along; 2]);
        is_promised || line.is_block() || self.room == 0
    }

    pub fn in_one_kernel(&mut self, job: Lines) -> Result<Schedule> {
        if !self.lines_collide(&job) {
            return self.job(job);
        }
        let line = (job.arrays[1].element, job.side_shape(1)[job.axis()]);
        self.by_way_of(&job, true, line, |piece, work| piece.with_copy(1, work))
    }

    /// Then all of the input has to be read before any output is written.
    fn lines_collide(&self, job: &Lines) -> bool {
        self.meeting(job) == Meeting::InPlace && !job.keep_to_themselves()
    }

    /// Runs `jobs` with a work array in scratch, which has `length` elements for each line.
    fn by_way_of(
        &mut self,
        sweep: &Lines,
        all_at_once: bool,
        (element, length): (ElementType, usize),
        jobs: impl Fn(&Lines, &Array) -> Vec<Lines>,
    ) -> Result<Schedule> {
        let work_shape = |piece: &[usize]| {
            let mut shape = piece.to_vec();
            shape[sweep.axis()] = length;
            shape
        };
        let claim = Claim {
            shape: &sweep.shape,
            axes: &if all_at_once { Vec::new() } else { sweep.axes_by_distance() },
            bytes: &|piece| packed_bytes(&work_shape(piece), element),
            room: u64::MAX,
        };
        self.through_scratch(claim, |draft, piece, role| {
            let work = sweep.arrays[1].packed(role, element, &work_shape(piece));
            draft.jobs(jobs(&sweep.with_shape(piece), &work))
        })
    }

    pub fn jobs(&mut self, jobs: Vec<Lines>) -> Result<Schedule> {
        jobs.into_iter().map(|job| self.job(job)).collect::<Result<_>>().map(Schedule::Sequence)
    }
}
