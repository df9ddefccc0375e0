//! A distributed transform that is ready to run.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use wgfft::distributed::{Decomposition, Schedule};
use wgfft::{
    Complex32, Complex64, Context, DeviceArray, Element, ElementType, ErrorKind, Transform,
};

use crate::agreement::{agree, gather, gather_regions};
use crate::error::ensure;
use crate::exchange::Exchanger;
use crate::{Error, LocalBox, Result};

/// One rank's part of a distributed transform, which can run any number of times. Printing it with `{}` shows
/// its [`Schedule`].
///
/// It has its own copy of the communicator, so its messages never mix with yours. Drop it before MPI is
/// finalised. It also holds up to two arrays of the size of a box in host memory.
#[must_use]
pub struct Plan {
    gpu: Context,
    communicator: SimpleCommunicator,
    schedule: Schedule,
    /// This rank's box of each of the schedule's arrays. The first and the last are those that it gave.
    boxes: Vec<LocalBox>,
    /// This rank's transform in each stage. An exchange has none, and neither has an empty box.
    local_plans: Vec<Option<wgfft::Plan>>,
    /// The stages alternate between these. Their type only aligns them.
    work: [Vec<f64>; 2],
    exchanger: Exchanger,
}

impl Plan {
    /// Plans the transform from the boxes that the ranks hold to those that they want. This is collective.
    ///
    /// Every rank gives the same transform, which has to suit a [`Schedule`]. On each side, the boxes must cover
    /// the array without overlapping. A box may exceed the GPU's memory.
    pub fn new(
        gpu: &Context,
        communicator: &impl Communicator,
        transform: &Transform,
        held: &LocalBox,
        wanted: &LocalBox,
    ) -> Result<Self> {
        Self::with_decomposition(
            gpu,
            communicator,
            transform,
            held,
            wanted,
            Decomposition::Automatic,
        )
    }

    /// Like [`new`](Self::new), but you choose between slabs and pencils.
    pub fn with_decomposition(
        gpu: &Context,
        communicator: &impl Communicator,
        transform: &Transform,
        held: &LocalBox,
        wanted: &LocalBox,
        decomposition: Decomposition,
    ) -> Result<Self> {
        let communicator = communicator.duplicate();
        agree(&communicator, held.check_order("input").and(wanted.check_order("output")))?;
        check_ranks_agree(&communicator, transform, decomposition)?;
        // Every rank makes the same schedule from the same boxes, so all of them fail or none.
        let [inputs, outputs] =
            [held, wanted].map(|own| gather_regions(&communicator, own.region()));
        let schedule = Schedule::new(transform, &inputs, &outputs, decomposition)?;
        Self::of_schedule(gpu, communicator, schedule, held, wanted)
    }

    /// Returns the plan that undoes this one, up to the normalisation. It goes from this one's output boxes to
    /// its input boxes. This is collective.
    pub fn inverse(&self) -> Result<Self> {
        let (communicator, schedule) = (self.communicator.duplicate(), self.schedule.inverse()?);
        Self::of_schedule(&self.gpu, communicator, schedule, self.output(), self.input())
    }

    fn of_schedule(
        gpu: &Context,
        communicator: SimpleCommunicator,
        schedule: Schedule,
        held: &LocalBox,
        wanted: &LocalBox,
    ) -> Result<Self> {
        let (rank, stages) = (communicator.rank() as usize, schedule.stage_count());
        let between =
            schedule.arrays()[1..stages].iter().map(|it| LocalBox::new(it.parts[rank].ranges()));
        let boxes =
            Vec::from_iter([held.clone()].into_iter().chain(between).chain([wanted.clone()]));
        let local_plan = |stage: usize| {
            let Some(transform) = schedule.local_transform(stage, rank) else { return Ok(None) };
            let [from, to] = [stage, stage + 1].map(|array| boxes[array].strides());
            Ok(Some(gpu.plan(&transform.input_strides(&from).output_strides(&to))?))
        };
        let prepare = || {
            Ok((
                (0..stages).map(local_plan).collect::<Result<_>>()?,
                allocate_work(&schedule, rank)?,
            ))
        };
        let (local_plans, work) = agree(&communicator, prepare())?;
        let (gpu, exchanger) = (gpu.clone(), Exchanger::default());
        Ok(Self { gpu, communicator, schedule, boxes, local_plans, work, exchanger })
    }

    /// Returns the box that this rank holds before the transform.
    pub fn input(&self) -> &LocalBox {
        &self.boxes[0]
    }

    /// Returns the box that this rank gets.
    pub fn output(&self) -> &LocalBox {
        &self.boxes[self.schedule.stage_count()]
    }

    /// Returns the stages of all ranks.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// Takes this rank's box of the input, and returns its box of the output. This is collective.
    pub fn run<I: Element, O: Element>(&mut self, input: &[I]) -> Result<Vec<O>> {
        let output = self.run_stages(zeros(self.output().len()).map(|output| (input, output)))?;
        agree(&self.communicator, Ok(output))
    }

    /// Like [`run`](Self::run), but writes the result to your slice. The input is never changed.
    pub fn run_into<I: Element, O: Element>(
        &mut self,
        input: &[I],
        output: &mut [O],
    ) -> Result<()> {
        self.run_stages(Ok((input, output)))?;
        agree(&self.communicator, Ok(()))
    }

    /// Like [`run_into`](Self::run_into), for arrays on any device. Each has the
    /// [shape of its box in memory](LocalBox::memory_shape). They are copied to the host and back.
    pub fn run_arrays<I: Element, O: Element>(
        &mut self,
        input: &DeviceArray<I>,
        output: &DeviceArray<O>,
    ) -> Result<()> {
        let to_host = || {
            let (given, needed) = (
                [input.shape(), output.shape()],
                [self.input(), self.output()].map(LocalBox::memory_shape),
            );
            ensure!(
                given == needed,
                InvalidArgument,
                "the arrays have the shapes {given:?}, but the boxes have {needed:?}"
            );
            Ok((input.download()?, zeros(self.output().len())?))
        };
        let result: Vec<O> = self.run_stages(to_host())?;
        agree(&self.communicator, output.write(&result).map_err(Error::from))
    }

    /// Takes this rank's input and output, or its failure to get them, and returns the output.
    ///
    /// Each way to run calls this and then agrees once more, so the ranks may use different ones.
    fn run_stages<I: Element, O: Element, Output: AsMut<[O]>>(
        &mut self,
        sides: Result<(impl AsRef<[I]>, Output)>,
    ) -> Result<Output> {
        let checked = sides.and_then(|(input, mut output)| {
            self.check_slices([I::TYPE, O::TYPE], [input.as_ref().len(), output.as_mut().len()])?;
            Ok((input, output))
        });
        let (input, mut output) = agree(&self.communicator, checked)?;
        let Self { communicator, schedule, boxes, local_plans, work, exchanger, .. } = self;
        let (arrays, last) = (schedule.arrays(), schedule.stage_count() - 1);
        for (stage, local_plan) in local_plans.iter().enumerate() {
            let [even, odd] = work;
            let (earlier, later) = if stage % 2 == 0 { (odd, even) } else { (even, odd) };
            let source = if stage == 0 { cast_slice(input.as_ref()) } else { cast_slice(earlier) };
            let target =
                if stage == last { cast_slice_mut(output.as_mut()) } else { cast_slice_mut(later) };
            if schedule.is_exchange(stage) {
                let (ends, own) =
                    ([&arrays[stage], &arrays[stage + 1]], [&boxes[stage], &boxes[stage + 1]]);
                exchanger.exchange(communicator, ends, own, source, target);
            } else {
                agree(
                    communicator,
                    local_plan.iter().try_for_each(|plan| run_on_bytes(plan, source, target)),
                )?;
            }
        }
        Ok(output)
    }

    fn check_slices(&self, types: [ElementType; 2], lengths: [usize; 2]) -> Result<()> {
        let needed = [self.input(), self.output()].map(LocalBox::len);
        let [input, output] =
            [0, self.schedule.stage_count()].map(|it| self.schedule.arrays()[it].element);
        ensure!(
            types == [input, output],
            InvalidArgument,
            "the call asks for {} in and {} out, but this plan takes {input} and gives {output}",
            types[0],
            types[1]
        );
        ensure!(
            lengths == needed,
            InvalidArgument,
            "the input and the output hold {lengths:?} elements, but their boxes have {needed:?}"
        );
        Ok(())
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.schedule.fmt(f)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("input", self.input())
            .field("output", self.output())
            .finish_non_exhaustive()
    }
}

fn check_ranks_agree(
    communicator: &impl Communicator,
    transform: &Transform,
    decomposition: Decomposition,
) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    format!("{transform:?} {decomposition:?}").hash(&mut hasher);
    let hashes = gather(communicator, &[hasher.finish()]);
    let Some(rank) = hashes.iter().position(|hash| *hash != hashes[0]) else { return Ok(()) };
    let message = format!(
        "ranks 0 and {rank} describe different transforms or decompositions: give every rank the same"
    );
    Err(Error::new(ErrorKind::InvalidArgument, message))
}

/// Allocates the memory for the results of all stages but the last.
fn allocate_work(schedule: &Schedule, rank: usize) -> Result<[Vec<f64>; 2]> {
    let mut bytes = [0; 2];
    for (stage, array) in schedule.arrays()[1..schedule.stage_count()].iter().enumerate() {
        bytes[stage % 2] = bytes[stage % 2].max(array.parts[rank].len() * array.element.bytes());
    }
    let [even, odd] = bytes.map(|bytes| zeros(bytes.div_ceil(size_of::<f64>())));
    Ok([even?, odd?])
}

fn zeros<T: Zeroable>(length: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(length).map_err(|()| {
        let message = format!(
            "the host has no room for a box of {} bytes: use more ranks",
            length * size_of::<T>()
        );
        Error::new(ErrorKind::OutOfMemory, message)
    })
}

/// The slices may be longer than the plan's arrays.
fn run_on_bytes(plan: &wgfft::Plan, source: &[u8], target: &mut [u8]) -> Result<()> {
    let source = &source[..plan.input().span_bytes() as usize];
    let target = &mut target[..plan.output().span_bytes() as usize];
    let run = match (plan.input().element(), plan.output().element()) {
        (ElementType::F32, _) => run_as::<f32, Complex32>,
        (ElementType::F64, _) => run_as::<f64, Complex64>,
        (_, ElementType::F32) => run_as::<Complex32, f32>,
        (_, ElementType::F64) => run_as::<Complex64, f64>,
        (ElementType::Complex32, _) => run_as::<Complex32, Complex32>,
        _ => run_as::<Complex64, Complex64>,
    };
    Ok(run(plan, source, target)?)
}

fn run_as<I: Element, O: Element>(
    plan: &wgfft::Plan,
    source: &[u8],
    target: &mut [u8],
) -> wgfft::Result<()> {
    plan.run_into::<I, O>(cast_slice(source), cast_slice_mut(target))
}
