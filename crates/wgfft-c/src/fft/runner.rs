//! Turns a call into dispatches.
//!
//! A kernel needs each array within one buffer, at an aligned offset. So a batch is cut into pieces
//! along its outermost axis. A side of a piece that still does not qualify is *staged*: it is copied
//! to or from a packed temporary.

use std::ops::Range;

use super::call::Call;
use super::description::Scalar;
use super::host_run::run_on_host;
use super::io::Io;
use super::variants::{Key, Placement};
use crate::copy::{Copier, Temporary, longest_prefix};
use crate::error::Result;
use crate::memory::{Region, span};

#[derive(Default)]
pub struct Runner {
    temporaries: Io<Temporary>,
}

impl Runner {
    pub fn run(&mut self, copier: &mut Copier, call: &Call) -> Result<()> {
        if let Some(mut singles) = call.split_if_short() {
            return singles.try_for_each(|single| self.run(copier, &single));
        }
        let (mut arrays, gpu) = (call.regions(), &call.plan.gpu);
        if call.plan.base.trips().is_some() {
            return run_partitioned(copier, call, &arrays);
        }
        if could_overwrite_unread_input(call, &arrays) {
            let copy = Temporary::default().like(gpu, &arrays.input)?;
            copier.copy(&arrays.input, &copy)?;
            arrays.input = copy;
        }
        if arrays.as_ref().all(|array| !array.start.has_buffers_on(gpu)) {
            return stream(copier, call, &arrays);
        }
        let (mut start, count) = (0, arrays.input.axes[0].length);
        while start < count {
            let end = start + piece_length(call, &slice(&arrays, start..count));
            self.run_piece(copier, call, slice(&arrays, start..end))?;
            start = end;
        }
        Ok(())
    }

    fn run_piece(&mut self, copier: &mut Copier, call: &Call, piece: Io<Region>) -> Result<()> {
        let (is_direct, gpu) = (are_direct(call, &piece), &call.plan.gpu);
        let mut operands = piece.clone();
        if !is_direct.input {
            operands.input = self.temporaries.input.like(gpu, &piece.input)?;
            copier.copy(&piece.input, &operands.input)?;
        }
        if !is_direct.output {
            operands.output = self.temporaries.output.like(gpu, &piece.output)?;
        }
        dispatch(copier, call, &operands)?;
        if is_direct.output { Ok(()) } else { copier.copy(&operands.output, &piece.output) }
    }
}

/// Returns whether all of the input has to be copied before any output is written.
fn could_overwrite_unread_input(call: &Call, arrays: &Io<Region>) -> bool {
    let Io { input, output } = arrays;
    if !input.overlaps(output) {
        return false;
    }
    let (outer, stride) = (input.axes[0], output.axes[0].stride);
    let entry_fits_stride = |array: &Region| span(&array.axes[1..]) <= stride;
    let entries_are_independent = outer.length == 1
        || input.axes == output.axes
        || (outer.stride == stride && arrays.as_ref().all(entry_fits_stride));
    // One in-place plan protects its own input, whatever the layouts are.
    let is_one_piece = are_direct(call, arrays).all(|is_direct| is_direct);
    let is_in_place = input.start.address == output.start.address && call.plan.has_in_place_plan;
    !(is_in_place && (entries_are_independent || is_one_piece))
}

/// Returns whether the kernels can access each array where it is.
fn are_direct(call: &Call, arrays: &Io<Region>) -> Io<bool> {
    let plan = &call.plan;
    let is_accessible = |array: &Region| {
        array.buffer(&plan.gpu).is_some()
            && array.start.address.is_multiple_of(plan.alignment())
            && !call.attachments.binds_allocation_of(&array.start)
    };
    // Later passes would use an output in host memory for their intermediate results, across the bus.
    // An f16 store may rewrite a whole word, whose other half the program may be using.
    let avoids_host_output = || {
        plan.description.scalar == Scalar::F16
            || (plan.gpu.is_discrete && plan.base.dispatch_count() > 1)
    };
    let output_suits = !(arrays.output.start.is_on_host() && avoids_host_output());
    Io::new(is_accessible(&arrays.input), is_accessible(&arrays.output) && output_suits)
}

/// Returns the number of entries at the start of the arrays that can run together.
fn piece_length(call: &Call, arrays: &Io<Region>) -> usize {
    let count = arrays.input.axes[0].length;
    if count == 1 || !call.plan.description.has_interchangeable_entries() {
        return count;
    }
    let sides_of = |entries| are_direct(call, &slice(arrays, entries));
    let first = sides_of(0..1);
    let length = longest_prefix(count, |length| sides_of(0..length) == first);
    if first.all(|is_direct| is_direct) {
        return length;
    }
    let entry_bytes = arrays.input.packed_bytes().max(arrays.output.packed_bytes()) / count;
    let length = length.min(call.plan.gpu.limits.staging / entry_bytes).max(1);
    // A staged piece ends where the entries no longer need that staging.
    longest_prefix(length, |length| sides_of(length - 1..length) == first).max(1)
}

fn slice(arrays: &Io<Region>, entries: Range<usize>) -> Io<Region> {
    arrays.as_ref().map(|array| array.slice(0, entries.clone()))
}

/// Each array must be in one buffer.
fn dispatch(copier: &mut Copier, call: &Call, arrays: &Io<Region>) -> Result<()> {
    let gpu = &call.plan.gpu;
    let buffers =
        arrays.as_ref().map(|array| array.buffer(gpu).expect("the array is in one buffer"));
    let placement = if buffers.input == buffers.output {
        Placement::InPlace
    } else if buffers.input.0 == buffers.output.0 {
        Placement::SharedBuffer
    } else {
        Placement::TwoBuffers
    };
    // A plan takes a whole buffer as its scratch, and that buffer can hold nothing else that it uses.
    let work_area = call.attachments.work_area.as_ref().filter(|start| {
        call.plan.work_bytes > 0
            && !start.is_on_host()
            && !call.attachments.binds_allocation_of(start)
            && arrays.as_ref().all(|array| !array.start.is_in_allocation_of(start))
    });
    let work_area = work_area.and_then(|start| start.buffer(gpu, call.plan.work_bytes));
    let work_area = work_area.filter(|&(_, offset)| offset == 0).map(|(buffer, _)| buffer.clone());
    let key = Key { work_area, ..key(call, arrays, placement) };
    let count = key.count();
    let work = call.plan.with_variant(key, |variant| {
        variant.attach(copier, &call.attachments)?;
        variant.bind_or_submit(&mut copier.recorder, count, buffers)
    })?;
    let recorder = &mut copier.recorder;
    recorder.declare(&arrays.input, false);
    recorder.declare(&arrays.output, true);
    call.attachments
        .callback_buffers
        .iter()
        .for_each(|buffer| recorder.declare(&buffer.memory, true));
    work.map_or(Ok(()), |(work, time)| recorder.push(work, time))
}

/// Runs a transform that is too large to be on the device at once. An array that is not in host memory is
/// copied there first, and so is an input that the output overlaps.
fn run_partitioned(copier: &mut Copier, call: &Call, arrays: &Io<Region>) -> Result<()> {
    let (gpu, mut on_host) = (&call.plan.gpu, arrays.clone());
    if !arrays.input.start.is_on_host() || arrays.input.overlaps(&arrays.output) {
        on_host.input = Temporary::on_host_like(gpu, &arrays.input)?;
        copier.copy(&arrays.input, &on_host.input)?;
    }
    if !arrays.output.start.is_on_host() {
        on_host.output = Temporary::on_host_like(gpu, &arrays.output)?;
    }
    copier.recorder.finish()?;
    stream(copier, call, &on_host)?;
    if arrays.output.start.is_on_host() {
        Ok(())
    } else {
        copier.copy(&on_host.output, &arrays.output)
    }
}

/// Both arrays must be in host memory.
fn stream(copier: &mut Copier, call: &Call, arrays: &Io<Region>) -> Result<()> {
    let key = key(call, arrays, Placement::TwoBuffers);
    let count = key.count();
    copier.recorder.flush()?;
    call.plan.with_variant(key, |variant| {
        variant.attach(copier, &call.attachments)?;
        Ok(run_on_host(&variant.plan_for(count)?, arrays)?)
    })
}

fn key(call: &Call, arrays: &Io<Region>, placement: Placement) -> Key {
    Key {
        axes: arrays.as_ref().map(|array| array.axes.clone()),
        placement,
        is_inverse: call.is_inverse,
        counts_calls: call.has_axis_of_calls(),
        work_area: None,
    }
}
