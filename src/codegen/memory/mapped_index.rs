//! Looks an index up in the strided ranges of an index map.

use crate::codegen::expressions::{Guard, Index, Value, Writer};
use crate::ir::StridedRange;

/// The result of a look-up, which may differ between threads.
pub struct MappedIndex {
    /// The mapped index. It is within bounds even where it does not exist, so loads need no branch.
    pub index: Index,
    /// The guards under which some range contains the index that was looked up.
    pub exists: Vec<Guard>,
    /// The candidate ranges. The weight of the first whose guard holds applies.
    ranges: Vec<(Option<Guard>, StridedRange)>,
}

impl MappedIndex {
    /// Returns the element of a point, or `None` if no thread's point is in any range.
    ///
    /// Usually the point's bounds overlap only one range. Its element is then as cheap to address as
    /// without an index map.
    pub fn element_of(ranges: &[StridedRange], point: &Index) -> Option<Self> {
        let candidates: Vec<_> =
            ranges.iter().filter(|range| point.within(&range.points).is_some()).collect();
        let last = candidates.last()?;
        let mut index = element_in(last, point);
        let mut exists = point.within(&(candidates[0].points.start..last.points.end))?;
        for pair in candidates.windows(2).rev() {
            let gap = pair[0].points.end..pair[1].points.start;
            index = point.select_below(gap.start, element_in(pair[0], point), index);
            if !gap.is_empty() {
                let is_before_end = point.select_below(gap.end, 1.into(), 0.into());
                let is_in_gap = point.select_below(gap.start, 0.into(), is_before_end);
                exists.extend(is_in_gap.below(1));
            }
        }
        let ranges = candidates
            .iter()
            .map(|&range| (point.below(range.points.end), range.clone()))
            .collect();
        Some(Self { index, exists, ranges })
    }

    /// Returns the point that an element belongs to, or `None` if no thread's element is in the range.
    pub fn point_of(range: &StridedRange, element: &Index) -> Option<Self> {
        let [first, last] = range.end_elements()?;
        let elements = first.min(last)..first.max(last) + 1;
        let step = range.step.unsigned_abs();
        let mut exists = element.within(&elements)?;
        let offset = element.clone().clamped_offset(&elements);
        exists.extend((offset.clone() % step).below(1));
        let index = match range.step {
            1.. => offset / step + range.points.start,
            _ => (range.points.end - 1) - offset / step,
        };
        Some(Self { index, exists, ranges: vec![(None, range.clone())] })
    }

    pub fn with_reciprocal_weights(self) -> Self {
        let ranges =
            self.ranges.into_iter().map(|(guard, range)| (guard, range.with_reciprocal_weight()));
        Self { ranges: ranges.collect(), ..self }
    }

    /// Multiplies `x` by the weight of the range that applies.
    pub fn weighted(&self, code: &mut Writer, x: Value) -> Value {
        let mut result = None;
        for (guard, range) in self.ranges.iter().rev() {
            let kept = if range.is_real { Value::real(x.re) } else { x };
            let product = code.weighted_sum(&[(range.weight(), kept)]);
            result =
                Some(result.map_or(product, |later| code.choose(guard.as_ref(), product, later)));
        }
        result.expect("a mapped index has at least one range")
    }

    /// Multiplies `x` by the weight, and zeroes it where the index does not exist.
    pub fn weighted_or_zero(&self, code: &mut Writer, x: Value) -> Value {
        let x = self.weighted(code, x);
        code.mask(x, self.exists.iter().cloned())
    }
}

/// Returns the element of the range's point that is nearest to `point`.
fn element_in(range: &StridedRange, point: &Index) -> Index {
    let distance = point.clone().clamped_offset(&range.points) * range.step.unsigned_abs();
    if range.step < 0 { range.first - distance } else { distance + range.first }
}
