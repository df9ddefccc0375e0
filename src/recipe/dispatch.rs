//! A pass, aimed at one piece of the data.

use std::ops::Range;

use super::Pass;
use super::draft::packed_bytes;
use super::job::Job;
use super::job::axis::Axis;
use super::schedule::Piece;
use crate::kernel::{Arguments, BatchAxis, Imaginary, MediaArguments};

pub struct Dispatch<'a> {
    /// The pass's number in its recipe.
    pub number: usize,
    pub pass: &'a Pass,
    pub(super) job: Job,
    max_workgroups: usize,
}

impl<'a> Dispatch<'a> {
    pub(super) fn new(
        number: usize,
        pass: &'a Pass,
        corner: &[usize],
        pieces: &[Piece],
        max_workgroups: usize,
    ) -> Self {
        let mut job = pass.job.clone();
        job.relocate(corner);
        for Piece { axis, range, reused } in pieces {
            job.narrow(*axis, range.clone(), *reused);
        }
        Self { number, pass, job, max_workgroups }
    }

    /// The bytes that each port reaches, counted from the start of its role's data.
    pub fn byte_ranges(&self) -> Vec<Range<u64>> {
        self.job.byte_ranges()
    }

    /// Workgroups along x and y, with as few to spare as may be.
    pub fn grid(&self) -> [u32; 2] {
        let workgroups = self.job.count().div_ceil(self.pass.kernel.tile.lines);
        let rows = workgroups.div_ceil(self.max_workgroups);
        [workgroups.div_ceil(rows) as u32, rows as u32]
    }

    /// The bytes that it reads from its input and writes to its output.
    pub fn bytes_moved(&self) -> u64 {
        let job = &self.job;
        let moved = |side: usize| {
            let array = &job.arrays[side];
            let planes = if array.medium.is_planar() { 2.0 } else { 1.0 };
            let share = array.whole.as_ref().map_or(1.0, |whole| {
                let owned = whole.owned.as_ref().map_or(job.length(), Range::len);
                let elements = array.course(whole.axis).filter(|_| whole.owned.is_none());
                let elements = elements.map_or(whole.extent.len(), |course| course.elements);
                (elements as f64 / whole.padded as f64) * (owned as f64 / job.length() as f64)
            });
            (packed_bytes(&job.memory_shape(side), array.stored()) as f64 * share * planes).round()
                as u64
        };
        (0..2).filter(|&side| job.arrays[side].has_memory()).map(moved).sum()
    }

    /// `bases` are the bytes from the start of each port's binding to the start of its role's data.
    pub fn arguments(&self, bases: &[i64]) -> Arguments {
        let (job, kernel) = (&self.job, &self.pass.kernel);
        // Pairs of reals halve a count, and scalar access to complex numbers doubles it.
        let ports = [&kernel.input, &kernel.output].into_iter().chain(&kernel.filter);
        let ports: Vec<_> = job.ports().zip(ports).collect();
        let in_words = |mut counts: [usize; 6], bases: &[i64]| {
            for (i, (array, port)) in ports.iter().enumerate() {
                let bytes = array.bytes(counts[i]) as i64 + bases.get(i).unwrap_or(&0);
                counts[i] = (bytes / port.address_bytes(job.precision) as i64) as usize;
            }
            [0, 1, 2, 3].map(|i| counts[i] as u32)
        };
        let mut offsets = [0, 0, 0, job.origin.offset, 0, 0];
        job.ports().enumerate().for_each(|(i, array)| offsets[i] = array.address.offset);
        self.counting(in_words(offsets, bases), |strides| in_words(strides, &[]))
    }

    /// The bytes from a port's real parts to imaginary ones that it binds apart, if it does. They
    /// count from the start of each plane's buffer.
    pub fn distance_to_own_plane(&self, port: usize) -> Option<u64> {
        let array = self.job.port(port);
        (array.medium.imaginary == Imaginary::OwnBinding).then(|| array.bytes(array.plane_distance))
    }

    /// There are `bases` for each plane.
    pub fn media(&self, bases: &[Vec<i64>; 2], conversion: Option<[f64; 2]>) -> MediaArguments {
        let planes = [0, 1].map(|side| {
            let array = &self.job.arrays[side];
            match array.medium.imaginary {
                Imaginary::OwnBinding => {
                    ((bases[1][side] - bases[0][side]) / array.bytes(1) as i64) as u32
                }
                _ => array.plane_distance as u32,
            }
        });
        MediaArguments { planes, conversion: conversion.unwrap_or_default() }
    }

    /// Its arguments with the numbers of the elements in the place of their addresses.
    pub fn numbering(&self) -> Arguments {
        let [input, output] = self.job.arrays.each_ref().map(|array| array.number.offset as u32);
        self.counting([input, output, 0, 0], |strides| [strides[4] as u32, strides[5] as u32, 0, 0])
    }

    fn counting(&self, offsets: [u32; 4], select: impl Fn([usize; 6]) -> [u32; 4]) -> Arguments {
        let job = &self.job;
        let (mut along, mut batch) = job.axes(&self.pass.shrinking);
        // A short last piece may have fewer axes.
        batch.resize(self.pass.kernel.batch_axes, Axis::UNIT);
        for (i, array) in job.ports().enumerate() {
            if let Some(whole) = &array.whole {
                along.strides[i] = array.stride(whole.axis);
                if i < 2 {
                    along.strides[4 + i] = array.number.stride(whole.axis);
                }
            }
        }
        let outer = |i: usize| job.outer.get(i).map_or(Axis::UNIT, |&it| job.counted(it, &[]));
        let batch_axis =
            |axis: Axis| BatchAxis { strides: select(axis.strides), length: axis.length as u32 };
        Arguments {
            offsets,
            strides: [along, outer(0), outer(1)].map(|axis| select(axis.strides)),
            scale: job.scale,
            inverse: job.inverse,
            lines: job.count() as u32,
            grid_width: self.grid()[0],
            batch: batch.into_iter().map(batch_axis).collect(),
        }
    }
}
