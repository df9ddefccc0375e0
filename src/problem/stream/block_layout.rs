//! The layout of a stream's blocks, which have the transform's own layout with another length along time.

use crate::Planes;
use crate::problem::description::SideOptions;
use crate::problem::layout::Layout;
use crate::strides::nested_like;

/// A block consists of *rows* that follow one another, and a row has one *unit* for each position in time.
/// Interleaved channels and the bins of a frame share a unit. Other channels each have a row.
#[derive(Clone, Debug, PartialEq)]
pub struct BlockLayout {
    /// The number of elements in a unit, including any gaps.
    pub unit: usize,
    pub rows: usize,
    strides: Vec<Distance>,
    offset: Distance,
    /// The distance from a real part to its imaginary part, if the data is planar.
    plane_offset: Option<Distance>,
}

/// The place where a step starts in a block, which may be longer than the step.
#[derive(Clone, Copy)]
pub struct BlockView {
    /// The length of the whole block along time.
    pub length: usize,
    pub start: usize,
}

/// A stride or an offset, as whole rows and a remainder. Only the rows depend on the block's length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Distance {
    rows: usize,
    elements: usize,
}

impl Distance {
    fn new(elements: usize, row_elements: usize) -> Self {
        Self { rows: elements / row_elements, elements: elements % row_elements }
    }

    fn in_elements(self, row_elements: usize) -> usize {
        self.rows * row_elements + self.elements
    }
}

impl BlockLayout {
    /// Returns `None` unless the elements of each position stay within their units. A layout of one position
    /// does not show where a unit ends and a row begins, so it has to be packed.
    pub fn of(layout: &Layout, time_axis: usize) -> Option<Self> {
        let (shape, packed) = (layout.shape(), Self::packed_like(layout, time_axis));
        let unit = layout.strides()[time_axis];
        if shape[time_axis] == 1 {
            return (unit <= packed.unit && packed.describes_one_position(layout))
                .then_some(packed);
        }
        let plane_offset = match layout.planes() {
            Some(Planes::Buffers) => return None,
            Some(Planes::Offset(offset)) => Some(offset),
            None => None,
        };
        let row = unit.checked_mul(shape[time_axis]).filter(|&row| row > 0)?;
        let split = |elements: usize| Distance::new(elements, row);
        let stride = |axis: usize| match shape[axis] {
            _ if axis == time_axis => Distance { rows: 0, elements: unit },
            1 => packed.strides[axis],
            _ => split(layout.strides()[axis]),
        };
        let (strides, offset) =
            (Vec::from_iter((0..shape.len()).map(stride)), split(layout.offset()));
        let plane_offset = plane_offset.map(split);

        let other_axes = (0..shape.len()).filter(|&axis| axis != time_axis);
        let to_last_element = other_axes
            .map(|axis| (shape[axis] - 1, strides[axis]))
            .chain([offset].into_iter().chain(plane_offset).map(|distance| (1, distance)));
        let last = to_last_element.fold(Distance::default(), |sum, (count, distance)| Distance {
            rows: sum.rows + count * distance.rows,
            elements: sum.elements + count * distance.elements,
        });
        (last.elements < unit).then_some(Self {
            unit,
            rows: last.rows + 1,
            strides,
            offset,
            plane_offset,
        })
    }

    /// Returns the layout that has the same order of axes, but no gaps, offset or planes.
    pub fn packed_like(layout: &Layout, time_axis: usize) -> Self {
        // This takes two positions, because with one a stride of a row would equal a stride of a unit.
        let mut shape = layout.shape().to_vec();
        shape[time_axis] = 2;
        let strides = nested_like(&shape, (0..shape.len()).rev(), |axis| layout.strides()[axis]);
        let (unit, row) = (strides[time_axis], 2 * strides[time_axis]);
        Self {
            unit,
            rows: shape.iter().product::<usize>() / row,
            strides: strides.iter().map(|&stride| Distance::new(stride, row)).collect(),
            offset: Distance::default(),
            plane_offset: None,
        }
    }

    /// Returns the number of elements in a block for each position in time.
    pub fn elements_per_position(&self) -> usize {
        self.rows * self.unit
    }

    /// Makes `options` address a view of a block.
    pub fn place(&self, options: &mut SideOptions, view: BlockView) {
        let elements = |distance: Distance| distance.in_elements(view.length * self.unit);
        options.strides = Some(self.strides.iter().copied().map(elements).collect());
        options.offset = Some(elements(self.offset) + view.start * self.unit);
        options.planes = self.plane_offset.map(elements).map(Planes::Offset);
    }

    /// Returns whether a block of one position has the same addresses as `layout`.
    fn describes_one_position(&self, layout: &Layout) -> bool {
        let has_same_stride = |(axis, stride): (usize, &Distance)| {
            layout.shape()[axis] == 1 || layout.strides()[axis] == stride.in_elements(self.unit)
        };
        layout.offset() == 0
            && layout.planes().is_none()
            && self.strides.iter().enumerate().all(has_same_stride)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Stft, Transform};

    /// A stream transforms such a block where it is, with no copy.
    #[test]
    fn a_layout_without_gaps_equals_the_packed_one() {
        for (frames, channels) in [(1, 1), (1, 3), (7, 1), (7, 3)] {
            let stft = Stft::new(4 * frames, 4).hop(4).boundary(crate::Boundary::None);
            let stft = Transform::stft_complex(stft).batch(channels);
            for strides in [[4 * frames, 4, 1], [4, 4 * channels, 1], [1, 4 * channels, channels]] {
                let output = stft.clone().output_strides(&strides).check().unwrap().output;
                let packed = BlockLayout::packed_like(&output, 1);
                assert_eq!(packed.elements_per_position(), 4 * channels);
                assert_eq!(BlockLayout::of(&output, 1), Some(packed), "{output:?}");
            }
        }
    }
}
