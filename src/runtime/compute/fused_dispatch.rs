//! Binds the dispatch that runs several passes, and its clean-up.

use wgpu::BufferUsages;

use super::dispatch::{Binder, BindingRanges, BoundDispatch, Plane, bases};
use crate::Result;
use crate::ir::{FusedBinding, FusedKernel};
use crate::planner::FusedDispatch;
use crate::runtime::device::buffer;
use crate::runtime::primitives::region::BufferRegion;
use crate::side::Side;

/// Returns the fused dispatch and its clean-up, which must be recorded one straight after the other.
pub(super) fn bind_fused(
    binder: &Binder<'_>,
    dispatch: &FusedDispatch<'_>,
) -> Result<[BoundDispatch; 2]> {
    let (kernel, first) = (&dispatch.fusion.kernel, dispatch.fusion.passes.start);
    let (labels, resources) = (&binder.compiled.labels[first], &binder.compiled.resources[first..]);
    let ranges = dispatch.passes.iter().map(|pass| binder.binding_ranges(pass, Plane::Main));
    let mut ranges = Vec::from_iter(ranges);
    let data = join_by_buffer(kernel, &mut ranges);
    let arguments = dispatch.arguments(&Vec::from_iter(ranges.iter().map(bases)));

    let contents = arguments.bytes(kernel.precision());
    let uniform =
        buffer::with_contents(binder.gpu, &labels.arguments, &contents, BufferUsages::UNIFORM)?;
    // The counters start as zeros, and each clean-up resets them. Nothing else can access them.
    let bytes = arguments.progress_bytes();
    let progress = buffer::allocate(binder.gpu, &labels.arguments, bytes, BufferUsages::STORAGE)?;
    let resource = |binding| match binding {
        FusedBinding::Arguments => Some(uniform.as_entire_binding()),
        FusedBinding::Progress => Some(progress.as_entire_binding()),
        FusedBinding::Data(buffer) => Some(data[buffer].binding()),
        FusedBinding::Tables(pass) => Some(resources[pass].tables.as_ref()?.as_entire_binding()),
        FusedBinding::Filter(pass) => Some(ranges[pass].filter.as_ref()?.region.binding()),
    };
    let bound = Vec::from_iter(kernel.bindings().into_iter().filter_map(resource));

    let [fused, clean_up] = binder.compiled.fused_programs.as_ref().expect("the plan has a fusion");
    let fused = BoundDispatch {
        bytes: dispatch.bytes_moved(),
        estimated_time: dispatch.estimated_time(),
        ..binder.bind_program(fused, first, bound.clone(), arguments.grid())?
    };
    let clean_up = BoundDispatch {
        is_clean_up: true,
        ..binder.bind_program(clean_up, first, bound, [arguments.slabs(), 1])?
    };
    Ok([fused, clean_up])
}

/// Widens the ranges of all the sides in each data buffer to one common range, and returns those.
fn join_by_buffer<'a>(
    kernel: &FusedKernel,
    ranges: &mut [BindingRanges<'a>],
) -> Vec<BufferRegion<'a>> {
    let sides =
        || (0..kernel.passes.len()).flat_map(|pass| Side::both().map(move |side| (pass, side)));
    let mut joined: Vec<BufferRegion<'a>> = Vec::new();
    for (pass, side) in sides() {
        let own = &ranges[pass][side].as_ref().expect("fused passes have buffers").region;
        match joined.get_mut(kernel.passes[pass].buffers[side]) {
            Some(region) => *region = region.hull(own),
            None => joined.push(own.clone()),
        }
    }
    for (pass, side) in sides() {
        let region = &joined[kernel.passes[pass].buffers[side]];
        ranges[pass][side].iter_mut().for_each(|range| range.region = region.clone());
    }
    joined
}
