use std::ops::Range;

use crate::ElementType;

/// Where one side of a planned transform lies, with every default filled in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    element: ElementType,
    shape: Vec<usize>,
    strides: Vec<usize>,
    offset: usize,
    span: usize,
}

impl Layout {
    /// The type of its elements.
    pub fn element(&self) -> ElementType {
        self.element
    }

    /// The number of elements along each axis, outermost first. It starts with the count given to
    /// [`Transform::batch`](crate::Transform::batch), if any was.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The distance between neighbours along each axis, in elements.
    pub fn strides(&self) -> &[usize] {
        &self.strides
    }

    /// Where the first element lies.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// How many elements a slice or buffer needs to hold it all, the offset and gaps included.
    pub fn span(&self) -> usize {
        self.span
    }

    /// The span in bytes.
    pub fn span_bytes(&self) -> u64 {
        self.span as u64 * self.element.bytes() as u64
    }

    /// `None` if its bytes could not be counted in an `isize`, as those of any allocation can.
    pub(super) fn new(
        element: ElementType,
        shape: Vec<usize>,
        strides: Vec<usize>,
        offset: usize,
    ) -> Option<Self> {
        let fits = |elements: usize| isize::try_from(elements.checked_mul(element.bytes())?).ok();
        let mut span = offset.checked_add(1)?;
        for (length, stride) in shape.iter().zip(&strides) {
            span = span.checked_add(length.saturating_sub(1).checked_mul(*stride)?)?;
        }
        fits(span)?;
        let span = if shape.contains(&0) { 0 } else { span };
        Some(Self { element, shape, strides, offset, span })
    }

    /// The same with only the first `length` elements along `axis`.
    pub(super) fn cut(&self, axis: usize, length: usize) -> Self {
        let mut cut = self.clone();
        cut.shape[axis] = length;
        cut.span = match cut.shape.contains(&0) {
            true => 0,
            false => self.span - (self.shape[axis] - length) * self.strides[axis],
        };
        cut
    }

    /// From the first element's first byte to the last one's last.
    pub(crate) fn byte_range(&self) -> Range<u64> {
        (self.offset.min(self.span) * self.element.bytes()) as u64..self.span_bytes()
    }

    /// Calls `visit` with stretches of adjacent elements that together cover an output layout.
    pub(crate) fn for_each_run(&self, mut visit: impl FnMut(Range<usize>)) {
        let mut axes: Vec<_> =
            self.strides.iter().copied().zip(self.shape.iter().copied()).collect();
        axes.sort();
        let mut run = 1;
        axes.retain(|&(stride, length)| {
            let adjacent = stride == run || length == 1;
            run *= if adjacent { length } else { 1 };
            !adjacent
        });
        if self.span > 0 {
            for_each_start(&axes, self.offset, &mut |start| visit(start..start + run));
        }
    }
}

fn for_each_start(axes: &[(usize, usize)], start: usize, visit: &mut impl FnMut(usize)) {
    match *axes {
        [] => visit(start),
        [ref inner @ .., (stride, length)] => {
            (0..length).for_each(|i| for_each_start(inner, start + i * stride, visit));
        }
    }
}

/// Row-major strides without gaps, or `None` if they overflow.
pub(super) fn packed_strides(shape: &[usize]) -> Option<Vec<usize>> {
    let mut strides = vec![1_usize; shape.len()];
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis].checked_mul(shape[axis].max(1))?;
    }
    Some(strides)
}
