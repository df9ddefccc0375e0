//! Chooses how to cut a problem that is too large for the device, and plans the chunks of its steps.

use std::fmt;

use super::chunking::{cut_order, largest_chunk};
use super::exec_plan::write_title;
use super::model::CostModel;
use super::plan_set::PlanSet;
use crate::error::ensure;
use crate::problem::chunks::{MAX_CHUNKS, largest_side};
use crate::problem::partition::{Partition, Step, partitions};
use crate::problem::{Placement, Problem};
use crate::target::MemoryBudget;
use crate::{Error, Result};

/// The smallest chunks that are tried are this many times smaller than one transfer.
const SMALLEST_CHUNKS_PER_TRANSFER: u64 = 16;

/// An estimate of what submitting a chunk costs, as a fraction of a full transfer.
const CHUNK_OVERHEAD_IN_TRANSFERS: f64 = 1.0 / 32.0;

/// A partition with the size of each step's chunks. It is plain data, with no GPU object.
pub struct PartitionPlan {
    pub partition: Partition,
    /// For each step, the template of each link.
    pub templates: Vec<Vec<Problem>>,
}

/// What one device needs for its chunks of a partition.
pub struct DevicePlans {
    /// For each step, the execution plans of each link.
    pub links: Vec<Vec<PlanSet>>,
    pub memory: DeviceMemory,
}

/// The sizes of the buffers that all steps share.
#[derive(Clone, Copy, Default)]
pub struct DeviceMemory {
    /// The links of a step alternate between two buffers.
    pub data: [u64; 2],
    pub coefficients: u64,
    pub scratch: u64,
    /// The tables and the filters.
    pub fixed: u64,
}

impl PartitionPlan {
    /// Returns the cheapest partition whose chunks fit each of the devices, which are given by their cost
    /// models and their budgets. There is at least one.
    pub fn new(
        problem: &Problem,
        devices: &[(&CostModel, MemoryBudget)],
    ) -> Result<(Self, Vec<DevicePlans>)> {
        let (mut largest, mut transfer_bytes) = (u64::MAX, u64::MAX);
        for (cost_model, budget) in devices {
            largest = largest.min(cost_model.profile.limits.buffer_bytes).min(budget.bytes);
            transfer_bytes = transfer_bytes.min(budget.transfer_bytes);
        }
        let smallest = (transfer_bytes / SMALLEST_CHUNKS_PER_TRANSFER).max(1);
        let capacities =
            (0..u64::BITS).map(|power| 1 << power).filter(|it| (smallest..largest).contains(it));
        let (mut candidates, mut failure) = (Vec::new(), None);
        for capacity in capacities.chain([largest]) {
            for partition in partitions(problem, capacity) {
                let plan = partition.and_then(|partition| Self::with_chunks(partition, capacity));
                failure = plan.as_ref().err().cloned();
                candidates
                    .extend(plan.map(|it| (it.cost(problem, transfer_bytes, devices.len()), it)));
            }
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self::first_that_fits(candidates.into_iter().map(|(_, plan)| plan), devices, failure)
    }

    /// If none fits, the error names the least memory that would do. If memory is not the cause, it is the
    /// `failure` of the most general partition, or else that of the first candidate.
    fn first_that_fits(
        candidates: impl Iterator<Item = Self>,
        devices: &[(&CostModel, MemoryBudget)],
        mut failure: Option<Error>,
    ) -> Result<(Self, Vec<DevicePlans>)> {
        let mut over_budget = Vec::new();
        for plan in candidates {
            let planned = devices.iter().map(|(cost_model, _)| plan.on_device(cost_model));
            let on_devices: Vec<DevicePlans> = match planned.collect() {
                Ok(on_devices) => on_devices,
                Err(error) => {
                    failure.get_or_insert(error);
                    continue;
                }
            };
            let sizes = on_devices.iter().map(|plans| plans.memory.total());
            match sizes
                .zip(devices)
                .find_map(|(bytes, (_, budget))| Some((bytes, budget.check(bytes).err()?)))
            {
                Some(excess) => over_budget.push(excess),
                None => return Ok((plan, on_devices)),
            }
        }
        let least = over_budget.into_iter().min_by_key(|(bytes, _)| *bytes).map(|(_, error)| error);
        Err(least.or(failure).expect("there is a candidate or a failure"))
    }

    /// Returns each step with the templates of its links.
    pub fn steps(&self) -> impl Iterator<Item = (&Step, &[Problem])> {
        self.partition.steps().zip(self.templates.iter().map(Vec::as_slice))
    }

    /// Returns the cost of each step's transfers in bytes, on the busiest of this many devices.
    pub fn step_costs(&self, devices: usize) -> impl Iterator<Item = f64> {
        self.steps().map(move |(step, templates)| {
            let last = &templates[templates.len() - 1];
            step.chunk_count(last).div_ceil(devices) as f64 * step.chunk_cost(last.shape())
        })
    }

    /// Prints the trips. `problem` is the one that was planned, or the same with a smaller batch.
    pub fn explain(&self, f: &mut fmt::Formatter<'_>, problem: &Problem) -> fmt::Result {
        write_title(f, problem)?;
        writeln!(f, "trips: {}, from host memory only", self.partition.trips.len())?;
        let numbers =
            (1..).zip(&self.partition.trips).flat_map(|(number, trip)| vec![number; trip.len()]);
        for (number, (step, templates)) in numbers.zip(self.steps()) {
            let names = step.places.map(|place| self.partition.storage_of(place));
            let count = step.chunk_count(&templates[templates.len() - 1]);
            writeln!(f, "  {number}. {} to {}, chunks: {count}", names.input, names.output)?;
            templates.iter().try_for_each(|template| writeln!(f, "     {template}"))?;
        }
        write!(f, "host scratch: {} bytes", self.partition.host_scratch_bytes(problem))
    }

    /// Gives each step the largest chunks that have at most `capacity` bytes in any of its arrays.
    fn with_chunks(partition: Partition, capacity: u64) -> Result<Self> {
        let templates = |step: &Step| {
            let fits = |shape: &[usize]| {
                step.templates(shape).iter().all(|it| largest_side(it) <= capacity)
            };
            step.templates(&largest_chunk(step.batch().shape(), &cut_order(step.batch()), fits))
        };
        let templates = partition.steps().map(templates).collect();
        let plan = Self { partition, templates };
        ensure!(
            plan.chunk_count() <= MAX_CHUNKS,
            Unsupported,
            "it would take more than {MAX_CHUNKS} chunks: allow more memory"
        );
        Ok(plan)
    }

    fn chunk_count(&self) -> usize {
        let counts =
            self.steps().map(|(step, templates)| step.chunk_count(&templates[templates.len() - 1]));
        counts.fold(0, usize::saturating_add)
    }

    /// Estimates the time of a run, in bytes transferred. The first upload and the last download overlap
    /// with no other work, so a large chunk counts once more. Host scratch costs its page faults.
    fn cost(&self, problem: &Problem, transfer_bytes: u64, devices: usize) -> f64 {
        let largest_chunk = self.templates.iter().flatten().map(largest_side).max().unwrap_or(0);
        let overhead = CHUNK_OVERHEAD_IN_TRANSFERS * transfer_bytes as f64 / devices as f64;
        self.step_costs(devices).sum::<f64>()
            + self.chunk_count() as f64 * overhead
            + (largest_chunk + self.partition.host_scratch_bytes(problem)) as f64
    }

    fn on_device(&self, cost_model: &CostModel) -> Result<DevicePlans> {
        let (mut memory, mut plan_sets) = (DeviceMemory::default(), Vec::new());
        for (step, templates) in self.steps() {
            let mut of_step = Vec::new();
            for (index, (link, template)) in step.links.iter().zip(templates).enumerate() {
                let plan_set = PlanSet::of_template(template, cost_model)?;
                let coefficients =
                    link.coefficients.as_ref().map(|it| it.on_device(template).span_bytes());
                memory.make_room_for(index, &plan_set, coefficients.unwrap_or(0));
                of_step.push(plan_set);
            }
            plan_sets.push(of_step);
        }
        Ok(DevicePlans { links: plan_sets, memory })
    }
}

impl DeviceMemory {
    pub fn total(self) -> u64 {
        self.data[0] + self.data[1] + self.coefficients + self.scratch + self.fixed
    }

    /// Returns which of the two buffers hold the input and the output of the link with this index.
    pub fn buffers_of(index: usize, template: &Problem) -> [usize; 2] {
        [index % 2, (index + usize::from(template.placement != Placement::InPlace)) % 2]
    }

    fn make_room_for(&mut self, index: usize, plan_set: &PlanSet, coefficients: u64) {
        let exec_plan = plan_set.for_host_data();
        let template = &exec_plan.problem;
        for (buffer, layout) in
            Self::buffers_of(index, template).into_iter().zip([&template.input, &template.output])
        {
            self.data[buffer] = self.data[buffer].max(layout.word_range().end);
        }
        self.coefficients = self.coefficients.max(coefficients);
        self.scratch = self.scratch.max(exec_plan.scratch_bytes());
        self.fixed += plan_set.fixed_bytes();
    }
}
