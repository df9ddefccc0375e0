//! A cuFFT plan, which creates the variant that each call needs.

use std::sync::Arc;

use parking_lot::Mutex;
use wgfft::Plan;

use super::description::{Description, Scalar};
use super::io::Io;
use super::planner::{MERGED_SCRATCH_BYTES, Planner};
use super::variants::{Key, Placement, Variant, Variants};
use crate::error::{Result, ensure};
use crate::gpu::Gpu;
use crate::memory::{Axis, span};
use crate::recorder::MAX_SUBMIT_TIME;

/// A larger call fills any GPU by itself, and gains nothing from being merged.
const MAX_MERGED_CALL_BYTES: usize = 8 << 20;

/// With more scratch, a call by itself could have fused passes, and so other rounding errors than in a batch.
const MAX_MERGED_WORK_BYTES: u64 = MERGED_SCRATCH_BYTES / 4;

pub struct FftPlan {
    pub gpu: Arc<Gpu>,
    pub description: Description,
    /// The forward, out-of-place plan for the whole batch.
    pub base: Plan,
    /// Without an in-place plan, a call in place first copies its input.
    pub has_in_place_plan: bool,
    /// The most scratch that one call needs, in either placement.
    pub work_bytes: usize,
    pub is_mergeable: bool,
    out_of_place: Arrays,
    in_place: Arrays,
    planner: Planner,
    variants: Mutex<Variants>,
}

/// The arrays of one call.
pub struct Arrays {
    pub axes: Io<Vec<Axis>>,
    pub spans: Io<usize>,
}

impl FftPlan {
    /// Compiles the kernels of both placements, so that an ordinary call never waits for a compiler.
    pub fn new(gpu: &Arc<Gpu>, description: Description) -> Result<Self> {
        let [out_of_place, in_place] =
            [false, true].map(|is_in_place| Arrays::new(&description, is_in_place));
        let has_small_calls = out_of_place.packed_bytes(description.batch) <= MAX_MERGED_CALL_BYTES;
        let planner = Planner::new(gpu, &description, has_small_calls)?;
        let keys = [(&out_of_place, Placement::TwoBuffers), (&in_place, Placement::InPlace)].map(
            |(arrays, placement)| Key {
                axes: arrays.axes.clone(),
                placement,
                is_inverse: false,
                counts_calls: description.batch == 1,
                work_area: None,
            },
        );
        let [base, in_place_plan] = planner.plan_both(&keys);
        let (base, in_place_plan) =
            (base?, in_place_plan.ok().filter(|plan| plan.trips().is_none()));
        ensure!(
            description.has_interchangeable_entries()
                || base.estimated_time().is_some()
                || base.trips().is_some()
                || !gpu.context().can_compute(),
            NotSupported,
            "with callbacks or a filter for each signal, each array must fit the device's largest buffer, which has {} bytes: plan a smaller batch",
            gpu.limits.buffer
        );

        let plans = [Some(base.clone()), in_place_plan.clone()];
        let work_bytes = plans
            .iter()
            .flatten()
            .filter(|plan| plan.trips().is_none())
            .map(Plan::scratch_bytes)
            .max()
            .unwrap_or(0) as usize;
        let mut variants = Variants::default();
        for (key, plan) in keys.into_iter().zip(plans) {
            plan.map(|plan| variants.get_or_plan(key, |_| Ok(plan))).transpose()?;
        }
        Ok(Self {
            is_mergeable: description.has_interchangeable_entries()
                && has_small_calls
                && base.trips().is_none()
                && work_bytes as u64 <= MAX_MERGED_WORK_BYTES,
            has_in_place_plan: in_place_plan.is_some(),
            variants: Mutex::new(variants),
            gpu: gpu.clone(),
            description,
            base,
            work_bytes,
            out_of_place,
            in_place,
            planner,
        })
    }

    pub fn arrays(&self, is_in_place: bool) -> &Arrays {
        if is_in_place { &self.in_place } else { &self.out_of_place }
    }

    /// Returns the alignment that a kernel needs at the start of each array.
    pub fn alignment(&self) -> usize {
        if self.description.scalar == Scalar::F64 { 16 } else { 8 }
    }

    /// Returns whether merged calls keep their exact results even if their arrays are interleaved.
    pub fn may_interleave(&self) -> bool {
        self.description.is_fourier()
            && self.description.shape.len() == 1
            && self.base.dispatch_count() == 1
    }

    pub fn with_variant<T>(
        &self,
        key: Key,
        work: impl FnOnce(&mut Variant) -> Result<T>,
    ) -> Result<T> {
        let plan = |key: &Key| {
            let plan = self.planner.plan(key)?;
            // The program may keep other data after the bytes that it was asked for. The library
            // can split a long execution only if it owns the scratch.
            let may_borrow = plan.scratch_bytes() <= self.work_bytes as u64
                && plan.estimated_time().is_some_and(|time| time <= MAX_SUBMIT_TIME);
            match key.work_area.as_ref().filter(|_| may_borrow) {
                Some(work_area) => Ok(plan.with_scratch(work_area)?),
                None => Ok(plan),
            }
        };
        work(self.variants.lock().get_or_plan(key, plan)?)
    }
}

impl Arrays {
    fn new(description: &Description, is_in_place: bool) -> Self {
        let axes = description.axes(is_in_place);
        Self { spans: axes.as_ref().map(|axes| span(axes)), axes }
    }

    /// Returns the size of the larger side, for this many entries of the batch and without gaps.
    fn packed_bytes(&self, entries: usize) -> usize {
        let bytes = |axes: &[Axis]| {
            axes[1..].iter().fold(entries, |bytes, axis| bytes.saturating_mul(axis.length))
        };
        bytes(&self.axes.input).max(bytes(&self.axes.output))
    }
}
