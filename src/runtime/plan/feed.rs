//! The state behind the public `Feed`.

use std::collections::VecDeque;

use bytemuck::{cast_slice, cast_slice_mut};

use super::runtime_plan::RuntimePlan;
use super::slices::{Call, check_input};
use crate::error::ensure;
use crate::host_memory::zeros;
use crate::problem::{BatchScope, Problem, chunks};
use crate::runtime::device::commands::Submitter;
use crate::runtime::device::wait;
use crate::runtime::filter::slot::FilterSlot;
use crate::runtime::transfer::chunk_buffers::ChunkBuffers;
use crate::runtime::transfer::device_buffers::Execution;
use crate::runtime::transfer::host::{HostInput, HostOutput};
use crate::runtime::transfer::runs::Runs;
use crate::runtime::transfer::staged_submit::{CopyRegion, PendingSubmit, StagedSubmit};
use crate::side::Side;
use crate::{Element, Result};

/// The blocks of a feed that are in flight, each as one submit.
pub struct FeedQueue {
    pub plan: RuntimePlan,
    /// The device's layout of a block that has all the plan's rows.
    largest: Problem,
    buffers: ChunkBuffers,
    /// The limit on the number of blocks in flight.
    depth: usize,
    /// The oldest block comes first.
    blocks: VecDeque<Block>,
}

struct Block {
    submit: PendingSubmit,
    /// The number of elements in the block's result.
    output_length: usize,
}

impl FeedQueue {
    pub fn new(plan: &RuntimePlan, depth: usize) -> Result<Self> {
        ensure!(
            depth > 0,
            InvalidArgument,
            "a feed's `depth` is 0: allow at least one block in flight"
        );
        let largest = chunks::on_device(plan.engine.problem(BatchScope::All)?, &plan.problem);
        // A block is never cut into chunks.
        let methods = plan.engine.transfer_methods(&plan.gpu, BatchScope::All, 1)?;
        let buffers = ChunkBuffers::new(&plan.gpu, &largest, methods)?;
        // A feed uses the filters that its plan gets later, which a plain clone would not.
        let filter = plan.filter.as_ref().map(FilterSlot::share);
        let plan = RuntimePlan { filter, ..plan.clone() };
        Ok(Self { plan, largest, buffers, depth, blocks: VecDeque::new() })
    }

    /// Submits the upload, the transform and the read-back of one block.
    pub fn push<I: Element>(&mut self, rows: usize, input: &[I]) -> Result<()> {
        let Self { plan, largest, buffers, depth, .. } = &*self;
        ensure!(
            !self.is_full(),
            Full,
            "the feed holds {depth} blocks already: pop one, or make a deeper feed"
        );
        let on_host = if rows == plan.problem.outer_count() {
            &plan.problem
        } else {
            &plan.problem.with_outer_count(rows)?
        };
        check_input(plan, on_host, input, Call::Push)?;
        let spectrum = plan.spectrum(Submitter::Library)?;
        let on_device = &chunks::on_device(largest, on_host);
        let buffers = &buffers.next_chunk(&plan.gpu)?;
        let sides = buffers.sides();

        let mut submit = StagedSubmit::new(&plan.gpu, &plan.label);
        if let Some(region) = self.copy_region(Side::Input, on_host, on_device) {
            submit.upload(HostInput::Slice(cast_slice(input)), region, &sides.input)?;
        }
        let spectrum = spectrum.as_ref();
        let execution = Execution { scope: BatchScope::All, problem: on_device, buffers, spectrum };
        plan.record(&execution, &mut submit.commands)?;
        if let Some(region) = self.copy_region(Side::Output, on_host, on_device) {
            submit.read_back(&sides.output, region)?;
        }
        let block = Block { submit: submit.submit()?, output_length: on_host.output.span() };
        self.blocks.push_back(block);
        Ok(())
    }

    /// Returns the oldest block's result if it is ready, without waiting.
    pub fn try_pop<O: Element>(&mut self) -> Result<Option<Vec<O>>> {
        wait::poll_once(&self.plan.gpu)?;
        self.pop_if_done()
    }

    /// Waits for the oldest block's result. Returns `None` if no block is in flight.
    pub async fn pop<O: Element>(&mut self) -> Result<Option<Vec<O>>> {
        if let Some(block) = self.blocks.front() {
            block.submit.wait(&self.plan.gpu).await?;
        }
        self.pop_if_done()
    }

    pub fn in_flight(&self) -> usize {
        self.blocks.len()
    }

    pub fn is_full(&self) -> bool {
        self.in_flight() == self.depth
    }

    /// Describes the copy of one side of a block, or returns `None` if that side has no data.
    fn copy_region(
        &self,
        side: Side,
        on_host: &Problem,
        on_device: &Problem,
    ) -> Option<CopyRegion> {
        let (host, device) = (on_host.layout(side), on_device.layout(side));
        let bytes = device.word_range();
        if bytes.is_empty() {
            return None;
        }
        let runs = match side {
            Side::Input => Runs::allowing_gaps(host, device),
            Side::Output => Runs::without_gaps(host, device),
        };
        Some(CopyRegion { bytes, runs, staging_bytes: self.largest.layout(side).span_bytes() })
    }

    fn pop_if_done<O: Element>(&mut self) -> Result<Option<Vec<O>>> {
        let Some(block) = self.blocks.front().filter(|block| block.submit.is_done()) else {
            return Ok(None);
        };
        // If this allocation fails, the block stays in the queue.
        let mut result = zeros(block.output_length, "the result")?;
        let block = self.blocks.pop_front().expect("the queue has a first block");
        block.submit.finish(&self.plan.gpu, HostOutput::Slice(cast_slice_mut(&mut result)))?;
        Ok(Some(result))
    }
}
