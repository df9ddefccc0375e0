//! Turns a transform along one axis into jobs that each fit a kernel, and finds room between them.

use super::fit::Meeting;
use super::{bluestein, four_step};
use crate::kernel::{Course, Order};
use crate::recipe::draft::{Claim, Draft, packed_bytes};
use crate::recipe::job::array::{Array, Role};
use crate::recipe::job::{Core, Job};
use crate::recipe::model::line::Line;
use crate::recipe::model::method::Method;
use crate::recipe::schedule::Schedule;
use crate::{ElementType, Result};

impl Draft<'_> {
    pub fn sweep(&mut self, sweep: Job) -> Result<Schedule> {
        let method = self.method_of(&sweep)?;
        let jumping = (0..2).find_map(|side| Some((side, self.course_that_jumps(&sweep, side)?)));
        let (lines_collide, complex) = (self.lines_collide(&sweep), sweep.precision.complex());
        match (&method, jumping) {
            (Method::OneKernel, _) => self.in_one_kernel(sweep),
            (_, Some((side, course))) => self.rearranged(&sweep, side, course),
            (Method::FourStep(digits), _) => match self.output_as_work(&sweep, digits) {
                Some(output) => self.jobs(four_step::jobs(&sweep, digits, &output)),
                None => {
                    let length = four_step::stored(sweep.core, digits).iter().product();
                    self.by_way_of(
                        &sweep,
                        lines_collide,
                        (complex, length),
                        |draft, piece, work| draft.jobs(four_step::jobs(piece, digits, work)),
                    )
                }
            },
            (Method::Bluestein(digits), _) => {
                let line = (complex, digits.iter().product());
                self.by_way_of(&sweep, lines_collide, line, |draft, piece, work| {
                    draft.jobs(bluestein::jobs(piece, digits, work))
                })
            }
        }
    }

    pub fn method_of(&mut self, sweep: &Job) -> Result<Method> {
        let line = self.line(sweep);
        if self.takes_one_pass(line) { Ok(Method::OneKernel) } else { self.method(line) }
    }

    /// The last pass then works in place, so a course has to keep each point within its line.
    fn output_as_work(&self, sweep: &Job, digits: &[usize]) -> Option<Array> {
        let (output, length) = (&sweep.arrays[1], sweep.length());
        let spacing = length / digits[digits.len() - 1];
        let stays = output.course(sweep.axis()).is_none_or(|it| it.moves_by(spacing, length));
        let is_free = sweep.core == Core::Complex && self.meeting(sweep) != Meeting::InPlace;
        output.as_work(sweep.precision.complex()).filter(|_| stays && is_free)
    }

    /// One under which neighbouring points lie further apart than a binding reaches.
    fn course_that_jumps<'a>(&self, sweep: &'a Job, side: usize) -> Option<&'a Course> {
        let (array, course) = (&sweep.arrays[side], sweep.arrays[side].course(sweep.axis())?);
        let line = &sweep.first_line().byte_ranges()[side];
        // The passes have their work array in scratch too.
        let meeting =
            if let Role::Scratch(_) = array.role { Meeting::Apart } else { self.meeting(sweep) };
        let is_wide = line.end - line.start > self.window_bytes(array, meeting);
        (is_wide && course.longest_step().is_none()).then_some(course)
    }

    /// Has copies put a side's points in order in scratch, where only the course's phases are left.
    fn rearranged(&mut self, sweep: &Job, side: usize, course: &Course) -> Result<Schedule> {
        let (axis, points) = (sweep.axis(), sweep.side_shape(side)[sweep.axis()]);
        let line = (sweep.arrays[side].element, points);
        self.by_way_of(sweep, self.lines_collide(sweep), line, |draft, piece, work| {
            let (copies, mut rest) = (piece.copies_by_run(side, course, work), piece.clone());
            let in_order = Course { phases: course.phases, ..Course::padded(points) };
            rest.arrays[side] = Array { courses: vec![(axis, in_order)], ..work.clone() };
            Ok(Schedule::Sequence(match side {
                0 => vec![draft.jobs(copies)?, draft.sweep(rest)?],
                _ => vec![draft.sweep(rest)?, draft.jobs(copies)?],
            }))
        })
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

    pub fn in_one_kernel(&mut self, job: Job) -> Result<Schedule> {
        if !self.lines_collide(&job) {
            return self.job(job);
        }
        let line = (job.arrays[1].unformed(), job.memory_shape(1)[job.axis()]);
        self.by_way_of(&job, true, line, |draft, piece, work| draft.jobs(piece.with_copy(1, work)))
    }

    /// Then all of the input has to be read before any output is written.
    fn lines_collide(&self, job: &Job) -> bool {
        self.meeting(job) == Meeting::InPlace && !job.keep_to_themselves()
    }

    /// Repeats what `plan` makes of a piece of the sweep and a work array in scratch, which has
    /// `length` elements for each line.
    fn by_way_of(
        &mut self,
        sweep: &Job,
        all_at_once: bool,
        (element, length): (ElementType, usize),
        plan: impl FnOnce(&mut Self, &Job, &Array) -> Result<Schedule>,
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
            plan(draft, &sweep.with_shape(piece), &work)
        })
    }

    pub fn jobs(&mut self, jobs: Vec<Job>) -> Result<Schedule> {
        jobs.into_iter().map(|job| self.job(job)).collect::<Result<_>>().map(Schedule::Sequence)
    }
}
