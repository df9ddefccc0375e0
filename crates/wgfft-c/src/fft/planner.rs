//! Creates the wgfft plan for each variant of a cuFFT plan.

use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use wgfft::{Context, Plan, Precision, Transform, next_fast_len};

use super::description::Description;
use super::precision::choose_precision;
use super::variants::{Key, Placement};
use crate::error::Result;
use crate::gpu::Gpu;

/// Merged calls run in chunks to keep their scratch within this size.
pub const MERGED_SCRATCH_BYTES: u64 = 128 << 20;

/// Above this length, computing a line's tables can take more time than compiling its kernels.
const LONG_LINE: usize = 1 << 18;

static MEASURING_BUDGET: Mutex<Duration> = Mutex::new(Duration::ZERO);
static MEMORY_LIMIT: Mutex<Option<u64>> = Mutex::new(None);

pub struct Planner {
    gpu: Arc<Gpu>,
    description: Description,
    precision: Precision,
    budget: Duration,
    memory_limit: Option<u64>,
    /// Whether the calls are small enough to be merged, so that they need the same kernels in any number.
    has_small_calls: bool,
    /// A context with the wisdom of the first two variants, so that later ones have the same kernels.
    later_context: OnceLock<Context>,
}

pub fn set_measuring_budget(budget: Duration) {
    *MEASURING_BUDGET.lock() = budget;
}

pub fn set_memory_limit(bytes: Option<u64>) {
    *MEMORY_LIMIT.lock() = bytes;
}

impl Planner {
    pub fn new(gpu: &Arc<Gpu>, description: &Description, has_small_calls: bool) -> Result<Self> {
        let (precision, budget) =
            (choose_precision(gpu, description.scalar)?, *MEASURING_BUDGET.lock());
        Ok(Self {
            gpu: gpu.clone(),
            description: description.clone(),
            precision,
            budget,
            memory_limit: *MEMORY_LIMIT.lock(),
            has_small_calls,
            later_context: OnceLock::new(),
        })
    }

    /// Plans the first two variants. Only these may measure.
    pub fn plan_both(&self, keys: &[Key; 2]) -> [Result<Plan>; 2] {
        let plans = self.plan_in_parallel(keys);
        self.later_context.get_or_init(|| self.gpu.context().with_own_wisdom());
        plans
    }

    /// Plans a later variant, which uses what the first two have measured.
    pub fn plan(&self, key: &Key) -> Result<Plan> {
        let context = self.later_context.get().expect("the first two variants have been planned");
        self.plan_within(context, key, Duration::ZERO)
    }

    fn plan_in_parallel(&self, keys: &[Key; 2]) -> [Result<Plan>; 2] {
        let plan = |key| self.plan_within(self.gpu.context(), key, self.budget / 2);
        // Two plans at once would both compute the same tables, or disturb each other's measurements.
        if !self.gpu.allows_threads() || self.may_have_large_tables() || !self.budget.is_zero() {
            return self.gpu.with_driver(|| keys.each_ref().map(plan));
        }
        let mut second_plan = None;
        let first_plan = thread::scope(|scope| {
            scope.spawn(|| second_plan = Some(plan(&keys[1])));
            plan(&keys[0])
        });
        [first_plan, second_plan.expect("the scope has joined its thread")]
    }

    /// A line with a large prime factor needs tables that are longer than itself.
    fn may_have_large_tables(&self) -> bool {
        self.description
            .shape
            .iter()
            .any(|&length| length > LONG_LINE && next_fast_len(length) != length)
    }

    fn plan_within(&self, context: &Context, key: &Key, budget: Duration) -> Result<Plan> {
        let context =
            if self.budget.is_zero() { context.clone() } else { context.measuring(budget) };
        let context = match self.memory_limit {
            Some(bytes) => context.with_memory_limit(bytes),
            None => context,
        };
        Ok(context.plan(&self.transform(key))?)
    }

    fn transform(&self, key: &Key) -> Transform {
        let axes = key.axes.as_ref().map(Vec::as_slice);
        let mut transform = self.description.transform(axes, self.precision);
        if key.is_inverse {
            transform = transform.inverse();
        }
        if key.counts_calls && self.has_small_calls {
            transform = transform.batch_invariant();
        }
        if key.counts_calls && key.count() > 1 {
            transform = transform.max_scratch_bytes(MERGED_SCRATCH_BYTES);
        }
        match key.placement {
            Placement::TwoBuffers => transform,
            Placement::SharedBuffer => transform.shared_buffer(),
            Placement::InPlace => transform.in_place(),
        }
    }
}
