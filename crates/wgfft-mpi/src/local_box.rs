//! The part of a distributed array that one rank has.

use std::ops::Range;

use mpi::traits::Communicator;
use wgfft::Region;

use crate::Result;
use crate::error::ensure;

/// The elements of an array that one rank has, and their order in its memory. They are packed without gaps.
/// A box may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct LocalBox {
    region: Region,
    order: Vec<usize>,
}

impl LocalBox {
    /// Takes the indices along each axis of the whole array. The elements are in row-major order.
    pub fn new(ranges: &[Range<usize>]) -> Self {
        Self { region: Region::new(ranges), order: (0..ranges.len()).collect() }
    }

    /// Puts the axes in this order in memory, outermost first. Fortran's order is `[2, 1, 0]`.
    pub fn with_order(self, order: &[usize]) -> Self {
        Self { order: order.to_vec(), ..self }
    }

    /// Returns this rank's box in FFTW-MPI's default layout. Axis 0 is cut into blocks of `⌈n / ranks⌉`, so the
    /// last ranks may get less or nothing. Unlike in FFTW, the rows of a real array are not padded.
    pub fn slab(shape: &[usize], communicator: &impl Communicator) -> Self {
        Self::block_along(0, shape, communicator)
    }

    /// Returns this rank's box in the layout of `FFTW_MPI_TRANSPOSED_OUT`. Axis 1 is cut into blocks, and comes
    /// first in memory. As the output of a plan whose input is a [`slab`](Self::slab), it saves one of two
    /// exchanges.
    pub fn transposed_slab(shape: &[usize], communicator: &impl Communicator) -> Self {
        let mut slab = Self::block_along(1, shape, communicator);
        slab.order.iter_mut().take(2).for_each(|axis| *axis = 1 - *axis);
        slab
    }

    /// Returns the indices along each axis of the whole array.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// Returns the number of elements.
    pub fn len(&self) -> usize {
        self.region.len()
    }

    /// Returns whether the box has no element.
    pub fn is_empty(&self) -> bool {
        self.region.is_empty()
    }

    /// Returns the axes in their order in memory, outermost first.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// Returns the length of each axis, in their order in memory. A device array needs this shape.
    pub fn memory_shape(&self) -> Vec<usize> {
        let shape = self.region.shape();
        self.order.iter().filter_map(|&axis| shape.get(axis).copied()).collect()
    }

    /// Returns the distance between neighbours along each axis of the whole array. The order must be valid.
    pub(crate) fn strides(&self) -> Vec<usize> {
        let (shape, mut stride) = (self.region.shape(), 1);
        let mut strides = vec![0; shape.len()];
        for &axis in self.order.iter().rev() {
            strides[axis] = stride;
            stride *= shape[axis];
        }
        strides
    }

    /// `name` names the array in the error.
    pub(crate) fn check_order(&self, name: &str) -> Result<()> {
        let (order, axes) = (&self.order, self.region.ranges().len());
        ensure!(
            order.len() == axes && (0..axes).all(|axis| order.contains(&axis)),
            InvalidArgument,
            "the order of the {name}'s box is {order:?}: name each of its {axes} axes once"
        );
        Ok(())
    }

    fn block_along(axis: usize, shape: &[usize], communicator: &impl Communicator) -> Self {
        let (rank, ranks) = (communicator.rank() as usize, communicator.size() as usize);
        let mut ranges = Region::whole(shape).ranges().to_vec();
        if let Some(range) = ranges.get_mut(axis) {
            let (length, block) = (range.end, range.end.div_ceil(ranks));
            *range =
                length.min(block.saturating_mul(rank))..length.min(block.saturating_mul(rank + 1));
        }
        Self::new(&ranges)
    }
}
