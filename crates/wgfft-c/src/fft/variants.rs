//! The wgfft plans behind one cuFFT plan. Each has one direction, one placement and one layout.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use wgfft::wgpu::Buffer;
use wgfft::{BoundPlan, Plan};

use super::attachments::Attachments;
use super::io::Io;
use crate::copy::Copier;
use crate::error::Result;
use crate::memory::Axis;
use crate::recorder::{MAX_SUBMIT_TIME, Recorder, Work};

const MAX_VARIANTS: usize = 16;
const MAX_BOUND_PLANS: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    TwoBuffers,
    SharedBuffer,
    InPlace,
}

/// Everything that distinguishes the variants of a plan.
#[derive(Clone)]
pub struct Key {
    pub axes: Io<Vec<Axis>>,
    pub placement: Placement,
    pub is_inverse: bool,
    /// Whether the outermost axis counts merged calls, each of which must be computed as if alone.
    pub counts_calls: bool,
    /// The program's work area, if this variant may use it as its scratch.
    pub work_area: Option<Buffer>,
}

/// The most recently used variant is last.
#[derive(Default)]
pub struct Variants(Vec<Variant>);

pub struct Variant {
    key: Key,
    plan: Plan,
    /// A plan whose batch exceeds a buffer can only stream host data, even with a shorter batch.
    runs_on_buffers: bool,
    attachments: Option<(Arc<Attachments>, Plan)>,
    /// A loop often repeats its pointers, so it finds its plans here instead of binding them again.
    bound: HashMap<Operands, (BoundPlan, Duration)>,
}

/// The length of the outermost axis, and each side's buffer and offset.
type Operands = (usize, Io<(Buffer, u64)>);

impl Key {
    pub fn count(&self) -> usize {
        self.axes.input[0].length
    }

    /// Returns whether this key's plan, with a shorter batch, is the same as a plan for `other`.
    fn serves(&self, other: &Self) -> bool {
        let have_same_strides = |(own, other): (&Vec<Axis>, &Vec<Axis>)| {
            own[0].stride == other[0].stride && own[1..] == other[1..]
        };
        let options = |key: &Self| (key.placement, key.is_inverse, key.counts_calls);
        // A plan made for a shorter batch could have other kernels, and so other rounding errors. Only a
        // batch of merged calls may therefore reuse the plan of a longer one.
        let has_count =
            self.count() == other.count() || self.counts_calls && self.count() > other.count();
        options(self) == options(other)
            && self.work_area == other.work_area
            && has_count
            && self.axes.as_ref().zip(other.axes.as_ref()).all(have_same_strides)
    }
}

impl Variants {
    pub fn get_or_plan(
        &mut self,
        key: Key,
        plan: impl FnOnce(&Key) -> Result<Plan>,
    ) -> Result<&mut Variant> {
        let variant = match self.0.iter().position(|variant| variant.serves(&key)) {
            Some(index) => self.0.remove(index),
            None => Variant::new(plan(&key)?, key),
        };
        self.0.retain(|other| !variant.serves(&other.key));
        if self.0.len() >= MAX_VARIANTS {
            self.0.remove(0);
        }
        self.0.push(variant);
        Ok(self.0.last_mut().expect("a variant was just added"))
    }
}

impl Variant {
    fn new(plan: Plan, key: Key) -> Self {
        let runs_on_buffers = plan.estimated_time().is_some();
        Self { key, plan, runs_on_buffers, attachments: None, bound: HashMap::new() }
    }

    fn serves(&self, key: &Key) -> bool {
        self.key.serves(key) && (self.runs_on_buffers || self.key.count() == key.count())
    }

    /// Makes the variant use these attachments. This may submit the recorder's work.
    pub fn attach(&mut self, copier: &mut Copier, attachments: &Arc<Attachments>) -> Result<()> {
        if !self.attachments.as_ref().is_some_and(|(current, _)| Arc::ptr_eq(current, attachments))
        {
            self.bound.clear();
            self.attachments = Some((attachments.clone(), attachments.apply(copier, &self.plan)?));
        }
        Ok(())
    }

    /// Returns the plan with its attachments, for `count` entries of the outermost axis.
    pub fn plan_for(&self, count: usize) -> Result<Plan> {
        Ok(self.attachments.as_ref().map_or(&self.plan, |(_, plan)| plan).with_batch(count)?)
    }

    /// Returns the work of one execution and its estimated time. An execution that is too long for
    /// one submit is submitted here instead, which lets the library split it.
    pub fn bind_or_submit(
        &mut self,
        recorder: &mut Recorder,
        count: usize,
        buffers: Io<(&Buffer, u64)>,
    ) -> Result<Option<(Work, Duration)>> {
        let operands = (count, buffers.map(|(buffer, offset)| (buffer.clone(), offset)));
        if let Some((bound, time)) = self.bound.get(&operands) {
            return Ok(Some((Work::Transform(bound.clone()), *time)));
        }
        let (plan, is_in_place) = (self.plan_for(count)?, self.key.placement == Placement::InPlace);
        let Io { input, output } = buffers.map(|(buffer, offset)| buffer.slice(offset..));
        let time = plan.estimated_time().unwrap_or_default();
        if time > MAX_SUBMIT_TIME {
            recorder.flush()?;
            if is_in_place { plan.submit_in_place(input) } else { plan.submit(input, output) }?;
            return Ok(None);
        }
        let bound = if is_in_place { plan.bind_in_place(input) } else { plan.bind(input, output) }?;
        if self.bound.len() >= MAX_BOUND_PLANS {
            self.bound.clear();
        }
        self.bound.insert(operands, (bound.clone(), time));
        Ok(Some((Work::Transform(bound), time)))
    }
}
