//! Plans the stages of a transform on one device, between arrays that each consist of several buffers.
//!
//! A stage runs once on each *piece*, which is what a part of its input and a part of its output have in common.
//! The transpose between the two distributions is in the strides of the pieces.

use std::fmt;

use super::exec_plan::write_title;
use super::stages::{
    Distribution, STAGES_OF_AN_INPUT_CHUNK, Stages, stages_for_buffers, stages_for_host_data,
};
use crate::error::ensure;
use crate::problem::partition::on_parts;
use crate::problem::{Layout, Placement, Problem};
use crate::side::{Io, Side};
use crate::strides::nested;
use crate::target::Limits;
use crate::{Region, Result};

/// A piece's range of a buffer starts at a multiple of this size, which suits every precision.
const ALIGNMENT_BYTES: usize = 16;

/// When the axes of an intermediate array are reordered, the last ones stay in place until they hold this
/// many contiguous bytes.
const MIN_RUN_BYTES: usize = 1024;

/// The stages of a transform with their pieces and their buffers, as plain data with no GPU object.
pub struct ArrayStages {
    list: Stages,
    pub stages: Vec<StagePieces>,
    /// Where each of the arrays between the stages is.
    pub storage: Vec<Storage>,
    /// The size of each buffer of the two temporaries.
    pub temporaries: [Vec<u64>; 2],
    /// The size of each chunk buffer. Only a plan for host data has any.
    pub chunk_buffers: Vec<u64>,
}

/// The buffers that hold the parts of an array.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Side(Side),
    Temporary(usize),
    /// A single buffer, which holds one part after another.
    ChunkBuffer(usize),
}

pub struct StagePieces {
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

/// An array whose parts all have their axes in the same order in memory.
struct OrderedArray<'a> {
    parts: &'a [Region],
    innermost_first: Vec<usize>,
}

impl ArrayStages {
    /// Takes a single stage if the sides are cut only along batch axes, unless `splits_axes` is set.
    pub fn new(problem: &Problem, limits: Limits, splits_axes: bool) -> Result<Self> {
        check_suits_arrays(problem)?;
        let list = stages_for_buffers(problem, limits, splits_axes)?;
        let is_in_place = list.problems.len() == 1 && problem.placement == Placement::InPlace;
        let placement = if is_in_place { Placement::InPlace } else { Placement::TwoBuffers };
        let storage = assign_storage(problem, &list.arrays);
        Ok(Self::with_storage(list, placement, storage))
    }

    /// Plans a run whose sides pass through chunk buffers. `problem` has packed sides.
    pub fn for_host_data(problem: &Problem, limits: Limits) -> Result<Self> {
        check_suits_arrays(problem)?;
        let list = stages_for_host_data(problem, limits)?;
        // All uploads are done before the first download, so the output can reuse the second chunk buffer.
        let storage = (0..list.arrays.len()).map(|index| match index {
            _ if index < STAGES_OF_AN_INPUT_CHUNK => Storage::ChunkBuffer(index),
            _ if index == list.problems.len() => Storage::ChunkBuffer(1),
            _ => Storage::Temporary(index % 2),
        });
        let storage = storage.collect();
        Ok(Self::with_storage(list, Placement::TwoBuffers, storage))
    }

    fn with_storage(mut list: Stages, placement: Placement, storage: Vec<Storage>) -> Self {
        for stage in &mut list.problems {
            (stage.placement, stage.overwrite_input) = (placement, false);
        }
        let ordered =
            |(index, array)| OrderedArray::new(array, index == 0 || index == list.problems.len());
        let arrays = Vec::from_iter(list.arrays.iter().enumerate().map(ordered));
        let with_ends = list.problems.iter().zip(arrays.windows(2));
        let stages = with_ends
            .map(|(stage, ends)| StagePieces::new(stage, Io::new(&ends[0], &ends[1])))
            .collect();
        let (mut temporaries, mut chunk_buffers) = ([Vec::new(), Vec::new()], Vec::new());
        for (array, &storage) in list.arrays.iter().zip(&storage) {
            for (part, bytes) in array.bytes().enumerate() {
                match storage {
                    Storage::Side(_) => {}
                    Storage::Temporary(number) => make_room(&mut temporaries[number], part, bytes),
                    Storage::ChunkBuffer(number) => make_room(&mut chunk_buffers, number, bytes),
                }
            }
        }
        Self { list, stages, storage, temporaries, chunk_buffers }
    }

    pub fn side(&self, side: Side) -> &Distribution {
        if side == Side::Input { &self.list.arrays[0] } else { self.list.output() }
    }

    /// Returns the size of all buffers but those of the sides.
    pub fn temporary_bytes(&self) -> u64 {
        self.temporaries.iter().flatten().chain(&self.chunk_buffers).sum()
    }

    pub fn explain(&self, f: &mut fmt::Formatter<'_>, problem: &Problem) -> fmt::Result {
        write_title(f, problem)?;
        self.explain_stages(f)
    }

    pub fn explain_stages(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.list.explain(f, Problem::to_string, |array| match self.storage[array] {
            Storage::Side(side) => format!("in the {side}"),
            Storage::Temporary(number) => format!("in temporary {}", number + 1),
            Storage::ChunkBuffer(number) => {
                format!("in reused buffer {}, one at a time", number + 1)
            }
        })
    }
}

impl<'a> OrderedArray<'a> {
    /// A side is row-major. In any other array, the axes that it is cut along move to the outside. The other
    /// axes then have shorter strides, so a kernel along them misses the GPU's TLB less often.
    ///
    /// Parts of [1024, 128, 1024] get the order 1, 0, 2. Parts of [1024, 1024, 128] stay row-major, because
    /// the innermost axes have to remain a contiguous run.
    fn new(array: &'a Distribution, is_side: bool) -> Self {
        let mut innermost_first = Vec::from_iter((0..array.shape.len()).rev());
        if !is_side {
            let (part, cut_axes) = (array.largest_part().shape(), Vec::from_iter(array.cut_axes()));
            let is_in_innermost_run = |&axis: &usize| {
                part[axis + 1..].iter().product::<usize>() * array.element.bytes() < MIN_RUN_BYTES
            };
            innermost_first
                .sort_by_key(|axis| !is_in_innermost_run(axis) && cut_axes.contains(axis));
        }
        Self { parts: &array.parts, innermost_first }
    }

    fn strides(&self, part: usize) -> Vec<usize> {
        nested(&self.parts[part].shape(), self.innermost_first.iter().copied())
    }
}

impl StagePieces {
    fn new(problem: &Problem, ends: Io<&OrderedArray<'_>>) -> Self {
        let mut stage = Self { templates: Vec::new(), pieces: Vec::new() };
        for (input_part, input) in ends.input.parts.iter().enumerate() {
            for (output_part, output) in ends.output.parts.iter().enumerate() {
                let common = input.intersection(output);
                if !common.is_empty() {
                    stage.add_piece(problem, &common, ends, Io::new(input_part, output_part));
                }
            }
        }
        // The pieces are now in the order of the input's parts. If the output has the longer stride, they are sorted
        // by its parts instead, so that consecutive pieces find the same pages in the TLB.
        let line_stride = |side: Side| {
            let strides = stage.templates.first()?.layout(side).strides();
            problem.axes.iter().filter_map(|&axis| strides.get(axis).copied()).max()
        };
        if line_stride(Side::Output) >= line_stride(Side::Input) {
            stage.pieces.sort_by_key(|piece| piece.places.output.0);
        }
        stage
    }

    /// Along the batch axes, `common` has the indices that both parts hold. Along the others it starts at 0.
    fn add_piece(
        &mut self,
        stage: &Problem,
        common: &Region,
        ends: Io<&OrderedArray<'_>>,
        parts: Io<usize>,
    ) {
        let (start_index, strides) =
            (common.start(), Io::from_fn(|side| ends[side].strides(parts[side])));
        let offsets = Io::from_fn(|side| {
            let part_start = ends[side].parts[parts[side]].start();
            let along_axes = start_index.iter().zip(part_start).zip(&strides[side]);
            let offset: usize =
                along_axes.map(|((index, start), stride)| (index - start) * stride).sum();
            let size = stage.layout(side).element().bytes();
            (
                offset * size / ALIGNMENT_BYTES * ALIGNMENT_BYTES,
                offset * size % ALIGNMENT_BYTES / size,
            )
        });
        let problem = on_parts(
            stage,
            &common.shape(),
            Io::from_fn(|side| (&strides[side][..], offsets[side].1)),
        );
        let template =
            self.templates.iter().position(|known| *known == problem).unwrap_or_else(|| {
                self.templates.push(problem);
                self.templates.len() - 1
            });
        let places = Io::from_fn(|side| (parts[side], offsets[side].0 as u64));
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

/// Keeps each intermediate array in the buffers of a side if they can hold it, and otherwise in a temporary.
fn assign_storage(problem: &Problem, arrays: &[Distribution]) -> Vec<Storage> {
    let (last, is_in_place) = (arrays.len() - 1, problem.placement == Placement::InPlace);
    let input = Storage::Side(if is_in_place { Side::Output } else { Side::Input });
    let mut storage = vec![Storage::Side(Side::Output); last + 1];
    storage[0] = input;
    for index in (1..last).rev() {
        let holds = |side: &Distribution| {
            side.parts.len() >= arrays[index].parts.len()
                && side
                    .buffer_bytes()
                    .zip(arrays[index].bytes())
                    .all(|(room, needed)| room >= needed)
        };
        let sides = [
            holds(&arrays[last]).then_some(Storage::Side(Side::Output)),
            (problem.overwrite_input && holds(&arrays[0])).then_some(input),
        ];
        let is_free = |it: &Storage| *it != storage[index + 1] && (index > 1 || *it != input);
        let mut candidates = sides.into_iter().flatten().chain([0, 1].map(Storage::Temporary));
        storage[index] = candidates.find(is_free).expect("one of the temporaries is free");
    }
    storage
}

/// Lets the buffer with this index hold at least `bytes`.
fn make_room(sizes: &mut Vec<u64>, index: usize, bytes: u64) {
    sizes.resize(sizes.len().max(index + 1), 0);
    sizes[index] = sizes[index].max(bytes);
}
