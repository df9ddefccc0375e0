//! A distributed transform that is ready to run.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use wgfft::{Complex32, Complex64, Context, DeviceArray, Element, ElementType, ErrorKind};

use crate::agreement::{agree, gather};
use crate::error::ensure;
use crate::exchange::Exchanger;
use crate::schedule::Step;
use crate::transform::Kind;
use crate::{Error, LocalBox, Result, Schedule, Transform};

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
    /// The boxes of the input and of the output that this rank gave.
    boxes: [LocalBox; 2],
    /// This rank's transform in each step. An exchange has none, and neither has an empty box.
    local_plans: Vec<Option<wgfft::Plan>>,
    /// The steps alternate between these. Their type only aligns them.
    work: [Vec<f64>; 2],
    exchanger: Exchanger,
}

impl Plan {
    /// Plans the transform from the boxes that the ranks hold to those that they want. This is collective.
    ///
    /// On each side, the boxes must cover the array without overlapping. A box may exceed the GPU's memory.
    pub fn new(
        gpu: &Context,
        communicator: &impl Communicator,
        transform: &Transform,
        held: &LocalBox,
        wanted: &LocalBox,
    ) -> Result<Self> {
        let communicator = communicator.duplicate();
        let schedule = gather_schedule(&communicator, transform, held, wanted)?;
        let rank = communicator.rank() as usize;
        let prepare = || {
            let local_plans =
                schedule.steps.iter().map(|step| plan_step(gpu, transform, step, rank));
            Ok((local_plans.collect::<Result<_>>()?, allocate_work(&schedule, rank)?))
        };
        let (local_plans, work) = agree(&communicator, prepare())?;
        let (gpu, boxes) = (gpu.clone(), [held.clone(), wanted.clone()]);
        Ok(Self {
            gpu,
            communicator,
            schedule,
            boxes,
            local_plans,
            work,
            exchanger: Exchanger::default(),
        })
    }

    /// Returns the plan in the opposite direction, from this one's output boxes to its input boxes. This is
    /// collective.
    pub fn inverse(&self) -> Result<Self> {
        let transform = self.schedule.transform.clone().inverse();
        Self::new(&self.gpu, &self.communicator, &transform, self.output(), self.input())
    }

    /// Returns the box that this rank holds before the transform.
    pub fn input(&self) -> &LocalBox {
        &self.boxes[0]
    }

    /// Returns the box that this rank gets.
    pub fn output(&self) -> &LocalBox {
        &self.boxes[1]
    }

    /// Returns the steps of all ranks.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// Takes this rank's box of the input, and returns its box of the output. This is collective.
    pub fn run<I: Element, O: Element>(&mut self, input: &[I]) -> Result<Vec<O>> {
        let output = self.run_steps(zeros(self.output().len()).map(|output| (input, output)))?;
        agree(&self.communicator, Ok(output))
    }

    /// Like [`run`](Self::run), but writes the result to your slice. The input is never changed.
    pub fn run_into<I: Element, O: Element>(
        &mut self,
        input: &[I],
        output: &mut [O],
    ) -> Result<()> {
        self.run_steps(Ok((input, output)))?;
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
                self.boxes.each_ref().map(LocalBox::memory_shape),
            );
            ensure!(
                given == needed,
                InvalidArgument,
                "the arrays have the shapes {given:?}, but the boxes have {needed:?}"
            );
            Ok((input.download()?, zeros(self.output().len())?))
        };
        let result: Vec<O> = self.run_steps(to_host())?;
        agree(&self.communicator, output.write(&result).map_err(Error::from))
    }

    /// Takes this rank's input and output, or its failure to get them, and returns the output.
    ///
    /// Each way to run calls this and then agrees once more, so the ranks may use different ones.
    fn run_steps<I: Element, O: Element, Output: AsMut<[O]>>(
        &mut self,
        sides: Result<(impl AsRef<[I]>, Output)>,
    ) -> Result<Output> {
        let checked = sides.and_then(|(input, mut output)| {
            self.check_slices([I::TYPE, O::TYPE], [input.as_ref().len(), output.as_mut().len()])?;
            Ok((input, output))
        });
        let (input, mut output) = agree(&self.communicator, checked)?;
        let Self { communicator, schedule, local_plans, work, exchanger, .. } = self;
        let last = schedule.steps.len() - 1;
        for (index, (step, local_plan)) in schedule.steps.iter().zip(local_plans).enumerate() {
            let [even, odd] = work;
            let (earlier, later) = if index % 2 == 0 { (odd, even) } else { (even, odd) };
            let source = if index == 0 { cast_slice(input.as_ref()) } else { cast_slice(earlier) };
            let target =
                if index == last { cast_slice_mut(output.as_mut()) } else { cast_slice_mut(later) };
            if step.axes.is_empty() {
                let element_bytes = element_after(schedule, index).bytes();
                exchanger.exchange(
                    communicator,
                    [&step.from, &step.to],
                    element_bytes,
                    source,
                    target,
                );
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
        let (transform, needed) =
            (&self.schedule.transform, self.boxes.each_ref().map(LocalBox::len));
        let [input, output] = transform.elements();
        ensure!(
            types == [input, output],
            InvalidArgument,
            "the call asks for {} in and {} out, but this {transform} takes {input} and gives {output}",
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
            .field("transform", &self.schedule.transform)
            .field("boxes", &self.boxes)
            .finish_non_exhaustive()
    }
}

/// Every rank makes the same schedule from the same boxes, so all of them fail or none.
fn gather_schedule(
    communicator: &impl Communicator,
    transform: &Transform,
    held: &LocalBox,
    wanted: &LocalBox,
) -> Result<Schedule> {
    let check_own = || {
        transform.check()?;
        held.check("input", &transform.input_shape())?;
        wanted.check("output", &transform.output_shape())
    };
    agree(communicator, check_own())?;
    let mut hasher = DefaultHasher::new();
    format!("{transform:?}").hash(&mut hasher);
    let hashes = gather(communicator, &[hasher.finish()]);
    if let Some(rank) = hashes.iter().position(|hash| *hash != hashes[0]) {
        let message = format!(
            "ranks 0 and {rank} describe different transforms: give every rank the same one"
        );
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    let gather_boxes = |own: &LocalBox| {
        Vec::from_iter(
            gather(communicator, &Vec::from_iter(own.to_numbers()))
                .iter()
                .map(|it| LocalBox::from_numbers(it)),
        )
    };
    Schedule::new(transform, &gather_boxes(held), &gather_boxes(wanted))
}

fn plan_step(
    gpu: &Context,
    transform: &Transform,
    step: &Step,
    rank: usize,
) -> Result<Option<wgfft::Plan>> {
    let (from, to) = (&step.from.boxes[rank], &step.to.boxes[rank]);
    if step.axes.is_empty() || from.is_empty() {
        return Ok(None);
    }
    let (shape, has_last_axis) =
        (from.region().shape(), step.axes.contains(&(transform.shape.len() - 1)));
    let local = match transform.kind {
        Kind::R2c if has_last_axis => wgfft::Transform::r2c(&shape),
        Kind::C2r if has_last_axis => wgfft::Transform::c2r(&to.region().shape()),
        Kind::C2c | Kind::R2c => wgfft::Transform::c2c(&shape),
        Kind::InverseC2c | Kind::C2r => wgfft::Transform::c2c(&shape).inverse(),
    };
    // Each stage divides by its own points, and together those are the whole array's.
    let local = local.axes(&step.axes).precision(transform.precision).normalize(transform.norm);
    Ok(Some(gpu.plan(&local.input_strides(&from.strides()).output_strides(&to.strides()))?))
}

/// Returns the type of the data after the step with this index.
fn element_after(schedule: &Schedule, index: usize) -> ElementType {
    let stages_done = schedule.steps[..=index].iter().filter(|step| !step.axes.is_empty()).count();
    let [input, output] = schedule.transform.elements();
    match stages_done {
        0 => input,
        done if done == schedule.stages() || schedule.transform.kind != Kind::C2r => output,
        _ => input,
    }
}

fn allocate_work(schedule: &Schedule, rank: usize) -> Result<[Vec<f64>; 2]> {
    let mut bytes = [0; 2];
    for (index, step) in schedule.steps.iter().enumerate().rev().skip(1) {
        bytes[index % 2] = bytes[index % 2]
            .max(step.to.boxes[rank].len() * element_after(schedule, index).bytes());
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
