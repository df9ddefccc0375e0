//! Takes small axes together, so that they share one pass over memory.
//!
//! Where one axis carries on from another in every array, a block of the two is a single line in
//! memory. Only its kernel's stages know that it has axes.

use super::array::Array;
use super::draft::Draft;
use super::lines::Lines;
use crate::transform::Kind;

/// The lengths of the axes outside a block's innermost, from the inside out. A plain line has ones.
pub type Outer = [usize; 2];

pub const NO_OUTER: Outer = [1; 2];

impl Draft<'_> {
    /// Groups complex `axes` into blocks, each with its innermost axis first.
    pub fn blocks(&self, shape: &[usize], axes: &[usize], arrays: [&Array; 3]) -> Vec<Vec<usize>> {
        let mut axes = axes.to_vec();
        axes.sort_by_key(|&axis| arrays[1].stride(axis));
        let mut blocks: Vec<Vec<usize>> = Vec::new();
        for axis in axes {
            match blocks.last_mut() {
                Some(block) if self.should_join(block, axis, shape, arrays) => block.push(axis),
                _ => blocks.push(vec![axis]),
            }
        }
        blocks
    }

    fn should_join(
        &self,
        block: &[usize],
        axis: usize,
        shape: &[usize],
        arrays: [&Array; 3],
    ) -> bool {
        let (last, joined) = (block[block.len() - 1], [block, &[axis]].concat());
        let mut linears = arrays.into_iter().flat_map(|array| [&array.address, &array.number]);
        let carries_on =
            linears.all(|it| it.stride(last).checked_mul(shape[last]) == Some(it.stride(axis)));
        let has_window = joined.iter().any(|&axis| self.problem.window(axis).is_some());
        let price = |axes: &[usize]| {
            let (kind, work) = (Kind::C2c { inverse: false }, [0; 2].map(|_| arrays[1].clone()));
            let job = Lines::transform(kind, self.problem.precision, shape.to_vec(), axes[0], work);
            let fit = self.planner.fit(job.with_outer_axes(&axes[1..]).line());
            fit.map_or(f64::INFINITY, |fit| fit.price)
        };
        carries_on
            && !has_window
            && block.len() <= NO_OUTER.len()
            && price(&joined) < price(block) + price(&[axis])
    }
}

impl Lines {
    /// The job along these axes too, which carry on from its own.
    pub fn with_outer_axes(mut self, axes: &[usize]) -> Self {
        let inner = self.axis();
        for (outer, &axis) in self.outer.iter_mut().zip(axes) {
            *outer = std::mem::replace(&mut self.shape[axis], 1);
            self.shape[inner] *= *outer;
        }
        self
    }
}
