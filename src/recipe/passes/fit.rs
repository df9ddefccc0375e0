//! Fits a job within the device's limits on bindings and workgroups.
//!
//! A job that spans more than a binding is cut into windows of whole lines. Where a single line
//! spans too much, copies gather the lines into scratch, or scatter them from it. Each element is a
//! line to a copy, so that can always be cut.

use super::{copy, steps};
use crate::Result;
use crate::error::ensure;
use crate::kernel::Imaginary;
use crate::recipe::Pass;
use crate::recipe::draft::{Claim, Draft, packed_bytes};
use crate::recipe::job::array::{Array, Role};
use crate::recipe::job::reach::hull;
use crate::recipe::job::{Core, Job};
use crate::recipe::schedule::{Schedule, largest_piece};
use crate::transform::{Placement, WORD_BYTES};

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
    pub fn job(&mut self, job: Job) -> Result<Schedule> {
        let window = largest_piece(&job.shape, &job.axes_by_distance(), |piece| {
            self.side_beyond_its_window(&job.with_shape(piece)).is_none()
        });
        let too_wide = self.side_beyond_its_window(&job.with_shape(&window));
        if job.along.is_some() {
            let side = self.side_with_few_lines(&job, &window).or(too_wide);
            if let Some(side) = side.or_else(|| self.side_without_a_binding(&job)) {
                return self.gather(&job, side);
            }
        }
        ensure!(
            too_wide.is_none(),
            Unsupported,
            "the frames that cover one sample of this {} span more than the device binds at once, {} bytes: use a longer hop or a shorter segment",
            self.problem,
            self.planner.limits.binding_bytes
        );
        self.in_pieces(&job.shape, &window, |draft| draft.pass(job.with_shape(&window)))
    }

    pub fn meeting(&self, job: &Job) -> Meeting {
        match job.arrays.each_ref().map(|array| array.role) {
            [from, to] if from == to => Meeting::InPlace,
            [Role::Scratch(_), Role::Scratch(_)] => Meeting::Apart,
            [Role::Scratch(_), _] | [_, Role::Scratch(_)] => Meeting::TwoBuffers,
            _ if self.problem.placement == Placement::TwoBuffers => Meeting::TwoBuffers,
            _ if self.problem.sides_meet() => Meeting::InPlace,
            _ => Meeting::Apart,
        }
    }

    /// The most that a side may span, wherever its buffer's slice starts.
    ///
    /// Two writable bindings must not overlap. Sides that lie apart get half a binding each, so if
    /// alignment brings their windows together, one binding holds both. Two planes that are bound
    /// apart in one buffer get windows that cannot meet.
    pub fn window_bytes(&self, array: &Array, meeting: Meeting) -> u64 {
        let limits = self.planner.limits;
        let share = if meeting == Meeting::Apart { 2 } else { 1 };
        let between_planes = match (array.medium.imaginary, array.plane_distance) {
            (Imaginary::OwnBinding, distance @ 1..) => array.bytes(distance) - WORD_BYTES,
            _ => u64::MAX,
        };
        (limits.binding_bytes / share).min(between_planes) - limits.binding_alignment
    }

    /// The bytes that the windows of the input and of the output cover. The filter's counts with
    /// the side that it is applied on.
    fn spans(&self, job: &Job) -> [u64; 2] {
        let mut ranges = job.widest_byte_ranges();
        if self.meeting(job) == Meeting::InPlace {
            let both = hull(&ranges);
            ranges[..2].fill(both);
        }
        let span = |port: usize| ranges.get(port).map_or(0, |range| range.end - range.start);
        let filtered = job.filtered_side().unwrap_or(0);
        [0, 1].map(|side| span(side).max(if side == filtered { span(2) } else { 0 }))
    }

    fn side_beyond_its_window(&self, job: &Job) -> Option<usize> {
        let spans = self.spans(job);
        (0..2).find(|&side| spans[side] > self.window_bytes(&job.arrays[side], self.meeting(job)))
    }

    fn side_with_few_lines(&self, job: &Job, window: &[usize]) -> Option<usize> {
        let line = self.spans(&job.first_line());
        let too_few = job.with_shape(window).count() < job.count().min(FEWEST_LINES);
        (0..2).filter(|_| too_few).find(|&side| {
            let most = self.window_bytes(&job.arrays[side], self.meeting(job));
            line[side] > most - most / FEWEST_LINES as u64
        })
    }

    /// One whose second plane is a storage buffer too many, or could overlap the other side's binding.
    fn side_without_a_binding(&self, job: &Job) -> Option<usize> {
        let has_plane = |side: &usize| job.arrays[*side].medium.imaginary == Imaginary::OwnBinding;
        let planes = (0..2).filter(has_plane).count();
        let with_tables = job.ports().filter(|array| array.has_buffer()).count() + planes + 1;
        let is_stuck = match self.meeting(job) {
            Meeting::TwoBuffers => with_tables > self.planner.limits.storage_buffers,
            Meeting::Apart => true,
            Meeting::InPlace => false,
        };
        (0..2).find(has_plane).filter(|_| is_stuck)
    }

    fn gather(&mut self, job: &Job, side: usize) -> Result<Schedule> {
        let outside = &job.arrays[side];
        let complex = job.precision.complex();
        let element = match outside.whole {
            // Bluestein's algorithm takes a real line as a complex one.
            Some(_) if job.core == Core::Complex => complex,
            Some(_) => outside.element,
            None => outside.unformed(),
        };
        let limits = self.planner.limits;
        let claim = Claim {
            shape: &job.shape,
            axes: &job.axes_by_distance(),
            bytes: &|piece| packed_bytes(&job.with_shape(piece).memory_shape(side), element),
            // Both sides together then take no more than the job's size.
            room: (packed_bytes(&job.shape, complex) / 2).min(limits.binding_bytes / 3),
        };
        self.through_scratch(claim, |draft, piece, role| {
            let job = job.with_shape(piece);
            draft.jobs(job.with_copy(side, &outside.packed(role, element, &job.memory_shape(side))))
        })
    }

    /// One pass, in as many dispatches as its workgroups need.
    fn pass(&mut self, job: Job) -> Result<Schedule> {
        let limits = self.planner.limits;
        let design = match job.along {
            Some(_) => steps::design(&job, &self.shape(self.line(&job))?, limits),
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
