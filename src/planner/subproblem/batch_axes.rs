//! Merges and sorts the batch axes of a pass, so that its kernel counts along as few axes as possible
//! and its memory accesses coalesce.

use super::port::PerPort;
use crate::ir::ThreadOrder;
use crate::side::Side;

/// An axis as a kernel sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelAxis {
    pub length: usize,
    pub strides: Strides,
    /// Whether a dispatch may cover only a part of this axis.
    pub is_dynamic: bool,
}

/// How each quantity that a kernel tracks changes with one step along an axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Strides {
    pub addresses: PerPort<usize>,
    pub origin: usize,
    pub element_numbers: PerPort<usize>,
}

impl Strides {
    fn to_array(self) -> [usize; 7] {
        let Self { addresses: PerPort { input, output, filter }, origin, element_numbers: numbers } =
            self;
        [input, output, filter, origin, numbers.input, numbers.output, numbers.filter]
    }
}

impl KernelAxis {
    /// Returns an axis of one element, for where a kernel expects an axis and there is none.
    pub fn unit() -> Self {
        Self { length: 1, strides: Strides::default(), is_dynamic: false }
    }

    /// Returns the thread order that coalesces on `side`, if the lines of a tile follow one another
    /// along this axis. Adjacent threads take adjacent lines if those are nearer than adjacent points.
    pub fn thread_order(self, line_axis: Self, side: Side) -> ThreadOrder {
        let to_next_point = line_axis.strides.addresses[side];
        let is_nearer = (1..to_next_point).contains(&self.strides.addresses[side]);
        if is_nearer { ThreadOrder::LinesFirst } else { ThreadOrder::PointsFirst }
    }

    /// Returns whether this axis and `outer` can be counted as one.
    fn can_merge_with(self, outer: Self) -> bool {
        let at_end = self.strides.to_array().map(|stride| stride.checked_mul(self.length));
        !self.is_dynamic && at_end == outer.strides.to_array().map(Some)
    }
}

/// Returns the fewest axes that cover the same lines, innermost first. There is always at least one.
///
/// The axes are sorted by the output's strides. If only the input is strided, they are sorted by its
/// strides instead, so that the lines of a tile are adjacent there.
pub fn merge_and_sort(mut axes: Vec<KernelAxis>, line_axis: KernelAxis) -> Vec<KernelAxis> {
    axes.retain(|axis| axis.length != 1);
    axes.sort_by_key(|axis| axis.strides.addresses.output);
    axes.dedup_by(|outer, inner| {
        let merges = inner.can_merge_with(*outer);
        if merges {
            inner.length *= outer.length;
            inner.is_dynamic = outer.is_dynamic;
        }
        merges
    });
    let Some(first) = axes.first() else { return vec![KernelAxis::unit()] };
    let is_lines_first =
        |axis: &KernelAxis, side| axis.thread_order(line_axis, side) == ThreadOrder::LinesFirst;
    if !is_lines_first(first, Side::Output)
        && axes.iter().any(|axis| is_lines_first(axis, Side::Input))
    {
        axes.sort_by_key(|axis| (!is_lines_first(axis, Side::Input), axis.strides.addresses.input));
    }
    axes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn axis(length: usize, input: usize, output: usize, is_dynamic: bool) -> KernelAxis {
        let addresses = PerPort { input, output, filter: 0 };
        KernelAxis { length, strides: Strides { addresses, ..Strides::default() }, is_dynamic }
    }

    fn merged(axes: &[KernelAxis]) -> Vec<KernelAxis> {
        merge_and_sort(axes.to_vec(), axis(8, 1, 1, false))
    }

    #[test]
    fn axes_merge_only_if_no_side_has_a_gap_between_them() {
        let (rows, single) = (axis(5, 8, 8, false), axis(1, 999, 40, false));
        assert_eq!(merged(&[axis(3, 40, 40, true), single, rows]), [axis(15, 8, 8, true)]);
        let gapped = axis(3, 41, 40, true);
        assert_eq!(merged(&[gapped, single, rows]), [rows, gapped]);
    }

    #[test]
    fn a_dynamic_axis_never_becomes_the_inner_part_of_another() {
        let axes = [axis(3, 8, 8, true), axis(5, 24, 24, false)];
        assert_eq!(merged(&axes), axes);
    }
}
