//! Turns a transform along one axis into jobs that each fit a kernel, and finds room between them.

use super::array::Array;
use super::draft::{Claim, Draft, packed_bytes};
use super::lines::{Core, Lines};
use super::method::Method;
use super::schedule::Schedule;
use super::windows::Meeting;
use super::{bluestein, four_step};
use crate::{ElementType, Result};

impl Draft<'_> {
    pub fn sweep(&mut self, sweep: Lines) -> Result<Schedule> {
        let is_alone = self.problem.axes.len() == 1;
        let method = self.planner.method(&sweep, is_alone)?;
        let in_place = self.meeting(&sweep) == Meeting::InPlace;
        // Then all of the input has to be read before any output is written.
        let lines_collide = in_place && !sweep.keep_to_themselves();
        let complex = sweep.precision.complex();
        match &method {
            Method::OneKernel if !lines_collide => self.job(sweep),
            Method::OneKernel => {
                let length = sweep.side_shape(1)[sweep.axis()];
                self.by_way_of(&sweep, lines_collide, (sweep.arrays[1].element, length), then_copy)
            }
            Method::FourStep(digits) if sweep.core == Core::Complex && !in_place => {
                self.jobs(four_step::jobs(&sweep, digits, &sweep.arrays[1]))
            }
            Method::FourStep(digits) => {
                let length = four_step::stored(sweep.core, digits).iter().product();
                let jobs = |piece: &Lines, work: &Array| four_step::jobs(piece, digits, work);
                self.by_way_of(&sweep, lines_collide, (complex, length), jobs)
            }
            Method::Bluestein(digits) => {
                let jobs = |piece: &Lines, work: &Array| bluestein::jobs(piece, digits, work);
                self.by_way_of(&sweep, lines_collide, (complex, digits.iter().product()), jobs)
            }
        }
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

fn then_copy(sweep: &Lines, work: &Array) -> Vec<Lines> {
    let [input, output] = sweep.arrays.clone();
    vec![
        Lines { arrays: [input, work.clone()], ..sweep.clone() },
        Lines::copy(sweep.precision, sweep.side_shape(1), [work.clone(), output]),
    ]
}
