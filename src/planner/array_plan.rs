//! Plans a transform between arrays that each consist of several buffers.
//!
//! Each *stage* is a batched transform from one distribution to the next. It runs once on each *piece*,
//! which is what a part of its input and a part of its output have in common. Both distributions are cut only
//! along the stage's batch axes, so the transpose between them is in the strides, and costs no pass.

use std::fmt;

use super::distribution::Distribution;
use super::exec_plan::write_title;
use crate::error::ensure;
use crate::problem::partition::{on_parts, stages, with_copy};
use crate::problem::{Layout, Placement, Problem};
use crate::side::{Io, Side};
use crate::strides::row_major;
use crate::target::Limits;
use crate::{Region, Result};

/// A piece's range of a buffer starts at a multiple of this size, which suits every precision.
const ALIGNMENT_BYTES: usize = 16;

/// The stages of a transform, as plain data with no GPU object.
pub struct ArrayStages {
    pub stages: Vec<Stage>,
    /// The array before the first stage, and the one after each stage.
    pub arrays: Vec<(Distribution, Storage)>,
    /// The size of each buffer of the two temporaries.
    pub temporaries: [Vec<u64>; 2],
}

/// The buffers that hold the parts of an array.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Side(Side),
    Temporary(usize),
}

pub struct Stage {
    /// The stage on whole arrays.
    problem: Problem,
    /// The distinct problems of the pieces.
    pub templates: Vec<Problem>,
    pub pieces: Vec<Piece>,
}

pub struct Piece {
    /// The index of the piece's problem among the templates.
    pub template: usize,
    /// On each side, the index of a part and the byte at which the template's array starts in it.
    pub places: Io<(usize, u64)>,
    /// The index of the piece's first element in the whole arrays.
    pub start_index: Vec<usize>,
}

impl ArrayStages {
    /// Takes a single stage if the sides are cut only along batch axes, unless `splits_axes` is set.
    pub fn new(problem: &Problem, limits: Limits, splits_axes: bool) -> Result<Self> {
        check_suits_arrays(problem)?;
        let sides = Io::try_from_fn(|side| {
            let layout = problem.layout(side);
            Distribution::of_array(layout.element(), layout.shape(), limits)
        })?;
        let cut_axes = Vec::from_iter(sides.iter().flat_map(Distribution::cut_axes));
        let is_batch = cut_axes.iter().all(|axis| problem.batch_axes().any(|other| other == *axis));
        let problems = if is_batch && !splits_axes {
            vec![problem.clone()]
        } else {
            stages(problem, &cut_axes)?
        };
        let (problems, distributions) = with_distributions(problems, sides, limits)?;
        let placement = if problems.len() == 1 && problem.placement == Placement::InPlace {
            Placement::InPlace
        } else {
            Placement::TwoBuffers
        };
        let stage = |(mut stage, ends): (Problem, &[Distribution])| {
            (stage.placement, stage.overwrite_input) = (placement, false);
            Stage::new(stage, Io::new(&ends[0], &ends[1]))
        };
        let stages = problems.into_iter().zip(distributions.windows(2)).map(stage).collect();
        let (storage, temporaries) = assign_storage(problem, &distributions);
        Ok(Self { stages, arrays: distributions.into_iter().zip(storage).collect(), temporaries })
    }

    pub fn side(&self, side: Side) -> &Distribution {
        &self.arrays[if side == Side::Input { 0 } else { self.stages.len() }].0
    }

    pub fn temporary_bytes(&self) -> u64 {
        self.temporaries.iter().flatten().sum()
    }

    pub fn explain(&self, f: &mut fmt::Formatter<'_>, problem: &Problem) -> fmt::Result {
        write_title(f, problem)?;
        self.explain_stages(f)
    }

    pub fn explain_stages(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stages: {}", self.stages.len())?;
        for ((number, stage), ends) in (1..).zip(&self.stages).zip(self.arrays.windows(2)) {
            let [from, to] = [0, 1].map(|end| describe(&ends[end]));
            write!(
                f,
                "\n  {number}. {from} to {to}, pieces: {}\n     {}",
                stage.pieces.len(),
                stage.problem
            )?;
        }
        Ok(())
    }
}

impl Stage {
    fn new(problem: Problem, ends: Io<&Distribution>) -> Self {
        let mut stage = Self { problem, templates: Vec::new(), pieces: Vec::new() };
        for input in ends.input.parts.iter().enumerate() {
            for output in ends.output.parts.iter().enumerate() {
                let common = input.1.intersection(output.1);
                if !common.is_empty() {
                    stage.add_piece(&common, Io::new(input, output));
                }
            }
        }
        stage
    }

    /// Along the batch axes, `common` has the indices that both parts hold. Along the others it starts at 0.
    fn add_piece(&mut self, common: &Region, parts: Io<(usize, &Region)>) {
        let (start_index, shapes) = (common.start(), parts.map(|(_, part)| part.shape()));
        let offsets = Io::from_fn(|side| {
            let along_axes =
                start_index.iter().zip(parts[side].1.start()).zip(row_major(&shapes[side]));
            let offset: usize =
                along_axes.map(|((index, start), stride)| (index - start) * stride).sum();
            let size = self.problem.layout(side).element().bytes();
            (
                offset * size / ALIGNMENT_BYTES * ALIGNMENT_BYTES,
                offset * size % ALIGNMENT_BYTES / size,
            )
        });
        let problem = on_parts(
            &self.problem,
            &common.shape(),
            Io::from_fn(|side| (&shapes[side][..], offsets[side].1)),
        );
        let template =
            self.templates.iter().position(|known| *known == problem).unwrap_or_else(|| {
                self.templates.push(problem);
                self.templates.len() - 1
            });
        let places = Io::from_fn(|side| (parts[side].0, offsets[side].0 as u64));
        self.pieces.push(Piece { template, places, start_index });
    }
}

fn check_suits_arrays(problem: &Problem) -> Result<()> {
    ensure!(
        problem.operation.convolution().is_none(),
        Unsupported,
        "a plan for arrays has no filter: multiply the spectrum in the callback of a `round_trip`"
    );
    let [input, output] = [&problem.input, &problem.output].map(|it| (it.shape(), it.element()));
    ensure!(
        problem.placement != Placement::InPlace || input == output,
        InvalidTransform,
        "the sides of this {problem} differ in their shape or their type, so they cannot be one array: plan it without `in_place`"
    );
    let is_packed = |layout: &Layout| {
        layout.shape().contains(&0)
            || layout.is_row_major() && layout.span() == Region::whole(layout.shape()).len()
    };
    ensure!(
        is_packed(&problem.input)
            && is_packed(&problem.output)
            && problem.placement != Placement::SharedBuffer,
        InvalidTransform,
        "a device array is packed in row-major order: plan without strides, offsets, planes, textures, `shared_buffer`, an `input_shape` that crops, and callbacks that replace a side. In place, give a real array packed strides"
    );
    Ok(())
}

/// Chooses the distribution after each stage. Where none suits the stages on both sides, a copy comes between.
fn with_distributions(
    mut stages: Vec<Problem>,
    sides: Io<Distribution>,
    limits: Limits,
) -> Result<(Vec<Problem>, Vec<Distribution>)> {
    let suits = |distribution: &Distribution, stage: &Problem| {
        distribution.cut_axes().all(|axis| stage.batch_axes().any(|other| other == axis))
    };
    let split_off_copy = |stages: &mut Vec<Problem>, index: usize, side| {
        stages.splice(index..=index, with_copy(stages[index].clone(), side));
    };
    if !suits(&sides.input, &stages[0]) {
        split_off_copy(&mut stages, 0, Side::Input);
    }
    let last = stages.len() - 1;
    if !suits(&sides.output, &stages[last]) {
        split_off_copy(&mut stages, last, Side::Output);
    }
    let mut distributions = vec![sides.input];
    while let [stage, next, ..] = &stages[distributions.len() - 1..] {
        let axes = Vec::from_iter(
            stage.batch_axes().filter(|&axis| next.batch_axes().any(|other| other == axis)),
        );
        match Distribution::along(&axes, stage.output.element(), stage.output.shape(), limits) {
            Ok(distribution) => distributions.push(distribution),
            Err(error) if stage.axes.is_empty() || next.axes.is_empty() => return Err(error),
            Err(_) => split_off_copy(&mut stages, distributions.len() - 1, Side::Output),
        }
    }
    distributions.push(sides.output);
    Ok((stages, distributions))
}

/// Keeps each intermediate array in the buffers of a side if they can hold it, and otherwise in a temporary.
/// Also returns the sizes of the temporaries' buffers.
fn assign_storage(problem: &Problem, arrays: &[Distribution]) -> (Vec<Storage>, [Vec<u64>; 2]) {
    let (last, is_in_place) = (arrays.len() - 1, problem.placement == Placement::InPlace);
    let input = Storage::Side(if is_in_place { Side::Output } else { Side::Input });
    let (mut storage, mut temporaries) =
        (vec![Storage::Side(Side::Output); last + 1], [Vec::new(), Vec::new()]);
    storage[0] = input;
    for index in (1..last).rev() {
        let holds = |side: &Distribution| {
            side.parts.len() >= arrays[index].parts.len()
                && side.bytes().zip(arrays[index].bytes()).all(|(room, needed)| room >= needed)
        };
        let sides = [
            holds(&arrays[last]).then_some(Storage::Side(Side::Output)),
            (problem.overwrite_input && holds(&arrays[0])).then_some(input),
        ];
        let is_free = |it: &Storage| *it != storage[index + 1] && (index > 1 || *it != input);
        let mut candidates = sides.into_iter().flatten().chain([0, 1].map(Storage::Temporary));
        storage[index] = candidates.find(is_free).expect("one of the temporaries is free");
        if let Storage::Temporary(number) = storage[index] {
            let sizes = &mut temporaries[number];
            sizes.resize(sizes.len().max(arrays[index].parts.len()), 0);
            sizes
                .iter_mut()
                .zip(arrays[index].bytes())
                .for_each(|(size, needed)| *size = needed.max(*size));
        }
    }
    (storage, temporaries)
}

/// Names an array, such as "output (8 parts along axis 0)".
fn describe((distribution, storage): &(Distribution, Storage)) -> String {
    let name = match storage {
        Storage::Side(side) => side.to_string(),
        Storage::Temporary(number) => format!("temporary {}", number + 1),
    };
    match Vec::from_iter(distribution.cut_axes().map(|axis| axis.to_string())).join(" and ") {
        axes if axes.is_empty() => name,
        axes => format!("{name} ({} parts along axis {axes})", distribution.parts.len()),
    }
}
