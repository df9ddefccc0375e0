//! Strides for arrays without gaps.

/// With the last axis innermost.
pub fn row_major(shape: &[usize]) -> Vec<usize> {
    nested(shape, (0..shape.len()).rev())
}

/// With these axes from the inside out, and a stride of 0 along any other. A stride that would
/// overflow is `usize::MAX`, which no layout admits.
pub fn nested(shape: &[usize], inside_out: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let (mut strides, mut next) = (vec![0; shape.len()], 1_usize);
    for axis in inside_out {
        (strides[axis], next) = (next, next.saturating_mul(shape[axis].max(1)));
    }
    strides
}

/// With these `axes` nesting as they do under the strides of a `model`.
pub fn nested_like(
    shape: &[usize],
    axes: impl IntoIterator<Item = usize>,
    model: impl Fn(usize) -> usize,
) -> Vec<usize> {
    let mut axes = Vec::from_iter(axes);
    axes.sort_by_key(|&axis| model(axis));
    nested(shape, axes)
}
