//! One call of a plan, or several at evenly spaced pointers that have been merged into a batch.

use std::ops::Range;
use std::sync::Arc;

use super::attachments::Attachments;
use super::io::Io;
use super::plan::{Arrays, FftPlan};
use crate::copy::longest_prefix;
use crate::memory::{Axis, Pointer, Region, are_nested};

/// Any two calls are evenly spaced, and a new spacing needs a new plan. That takes about as long as
/// binding this many calls one by one.
const MIN_MERGED_CALLS: usize = 8;

const MAX_MERGED_CALLS: usize = 1 << 20;

pub struct Call {
    pub plan: Arc<FftPlan>,
    pub attachments: Arc<Attachments>,
    /// Whether this is the inverse of a C2C, a DCT or a DST. Other operations have one direction.
    pub is_inverse: bool,
    /// The pointers of the first call.
    pointers: Io<Pointer>,
    count: usize,
    /// The distance in bytes from each call's pointers to the next call's.
    steps: Io<isize>,
    /// The number of calls at those distances that are independent of one another.
    max_count: usize,
}

impl Call {
    /// The pointers must be in allocations that hold the plan's arrays.
    pub fn new(
        plan: Arc<FftPlan>,
        attachments: Arc<Attachments>,
        pointers: Io<Pointer>,
        is_inverse: bool,
    ) -> Self {
        Self {
            plan,
            attachments,
            is_inverse,
            pointers,
            count: 1,
            steps: Io::default(),
            max_count: 1,
        }
    }

    /// Merges the single call `next` into this one, if the two can run at the same time as a batch.
    pub fn try_merge(&mut self, next: &Self) -> bool {
        let sides = self.pointers.as_ref().zip(next.pointers.as_ref());
        let is_alike = self.plan.is_mergeable
            && Arc::ptr_eq(&self.plan, &next.plan)
            && Arc::ptr_eq(&self.attachments, &next.attachments)
            && self.is_inverse == next.is_inverse
            && sides.all(|(own, next)| own.is_in_allocation_of(next))
            && !next.crosses_buffers();
        if !is_alike {
            return false;
        }
        let distances = sides.map(|(own, next)| next.address.wrapping_sub(own.address) as isize);
        if self.count == 1 && !self.crosses_buffers() && self.are_independent(2, distances) {
            self.steps = distances;
            self.max_count =
                longest_prefix(MAX_MERGED_CALLS, |count| self.are_independent(count, distances));
        }
        let continues = self.count < self.max_count
            && distances == self.steps.map(|step| step * self.count as isize);
        self.count += usize::from(continues);
        continues
    }

    /// Returns the single calls, if too few have been merged to gain from running as a batch.
    pub fn split_if_short(&self) -> Option<impl Iterator<Item = Self>> {
        let single = |index: usize| {
            let pointers = self.pointers.clone().zip(self.steps).map(|(first, step)| Pointer {
                address: first.address.wrapping_add_signed(step * index as isize),
                ..first
            });
            Self::new(self.plan.clone(), self.attachments.clone(), pointers, self.is_inverse)
        };
        (2..MIN_MERGED_CALLS).contains(&self.count).then(|| (0..self.count).map(single))
    }

    /// Returns whether the two give the same results in either order.
    pub fn commutes_with(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|call| call.ranges(call.count, call.steps));
        [self, other].iter().all(|call| call.attachments.callback_buffers.is_empty())
            && !overlap(&own.output, &others.output)
            && !overlap(&own.output, &others.input)
            && !overlap(&own.input, &others.output)
    }

    /// Returns whether the outermost axis of the [arrays](Self::regions) counts calls. Otherwise it is
    /// the plan's own batch.
    pub fn has_axis_of_calls(&self) -> bool {
        self.count > 1 || self.plan.description.batch == 1
    }

    /// Returns the arrays of all the calls together.
    pub fn regions(&self) -> Io<Region> {
        let starts = self.ranges(self.count, self.steps).map(|range| range.start);
        let sides =
            self.pointers.clone().zip(starts).zip(self.arrays().axes.clone()).zip(self.steps);
        sides.map(|(((pointer, address), mut axes), step)| {
            if self.count > 1 {
                let replaced = usize::from(self.plan.description.batch == 1);
                axes.splice(..replaced, [Axis { length: self.count, stride: step.unsigned_abs() }]);
            }
            Region { start: Pointer { address, ..pointer }, axes }
        })
    }

    /// Returns whether an array of the first call lies in two buffers. In a batch, all of that call
    /// would be staged instead of only the entries that cross, which could change their last bits.
    fn crosses_buffers(&self) -> bool {
        let (sides, gpu) = (self.pointers.as_ref().zip(self.arrays().spans), &self.plan.gpu);
        !sides.all(|(start, span)| !start.has_buffers_on(gpu) || start.buffer(gpu, span).is_some())
    }

    fn is_in_place(&self) -> bool {
        self.pointers.input.address == self.pointers.output.address
    }

    fn arrays(&self) -> &Arrays {
        self.plan.arrays(self.is_in_place())
    }

    /// Returns the addresses that `count` calls span on each side.
    fn ranges(&self, count: usize, steps: Io<isize>) -> Io<Range<usize>> {
        self.pointers.as_ref().zip(self.arrays().spans).zip(steps).map(|((pointer, span), step)| {
            let first = pointer.address;
            let last = first.saturating_add_signed(step.saturating_mul(count as isize - 1));
            first.min(last)..first.max(last).saturating_add(span)
        })
    }

    /// Returns whether `count` calls form a batch in which none accesses another's output.
    fn are_independent(&self, count: usize, steps: Io<isize>) -> bool {
        let (arrays, strides) = (self.arrays(), steps.map(isize::unsigned_abs));
        let is_one_batch = strides.output > 0
            && steps.input.signum() * steps.output.signum() >= 0
            && strides.all(|stride| stride.is_multiple_of(self.plan.alignment()))
            && (strides.zip(arrays.spans).all(|(stride, span)| stride >= span)
                || self.plan.may_interleave());
        let outputs_are_distinct = || {
            let calls = Axis { length: count, stride: strides.output };
            strides.output >= arrays.spans.output
                || are_nested(&[&arrays.axes.output[..], &[calls]].concat())
        };
        let all = self.ranges(count, steps);
        is_one_batch
            && (!overlap(&all.input, &all.output) || self.each_call_has_its_own_memory(steps))
            && outputs_are_distinct()
    }

    /// Returns whether a call's input is no other call's output, given that the outputs are distinct.
    fn each_call_has_its_own_memory(&self, steps: Io<isize>) -> bool {
        let (Io { input, output }, axes) = (self.ranges(1, steps), &self.arrays().axes);
        let both_sides = input.end.max(output.end) - input.start.min(output.start);
        let fits_step = both_sides <= steps.output.unsigned_abs();
        // Out of place, such a batch runs on a packed copy of its input. That could change the kernels
        // of a strided input, and so the last bits of the results.
        let is_packed = self.plan.description.embeddings.is_none();
        steps.input == steps.output
            && if self.is_in_place() {
                fits_step || axes.input == axes.output
            } else {
                fits_step && is_packed
            }
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
