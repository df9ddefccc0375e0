//! Takes small axes together, so that they share one pass over memory.
//!
//! Where one axis carries on from another in every array, a block of the two is a single line in
//! memory. Only its kernel's stages know that it has axes.

use super::array::Array;
use super::draft::Draft;
use super::lines::Lines;
use crate::Window;
use crate::transform::Kind;

/// The lengths of the axes outside a block's innermost, from the inside out. A plain line has ones.
pub type Outer = [usize; 2];

pub const NO_OUTER: Outer = [1; 2];

impl Draft<'_> {
    /// Groups complex `axes` into blocks, each with its innermost axis first. The `arrays` are the
    /// input, what holds the data between sweeps, and the output.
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

    /// The product of its axes' windows, if any has one.
    pub fn window_of(&self, block: &[usize]) -> Option<Window> {
        let problem = self.problem;
        if block.len() == 1 || block.iter().all(|&axis| problem.window(axis).is_none()) {
            return problem.window(block[0]).cloned();
        }
        let weights = block.iter().fold(vec![1.0], |inner, &axis| {
            let (window, length) = (problem.window(axis), problem.shape()[axis]);
            let outer = (0..length).map(|i| window.map_or(1.0, |it| it.weight(i, length)));
            outer.flat_map(|outer| inner.iter().map(move |inner| inner * outer)).collect()
        });
        Some(Window::table(&weights))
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
        // A real side belongs to a sweep of its own.
        let [input, between, output] = arrays;
        let [from, to] =
            [input, output].map(|end| if end.element.is_complex() { end } else { between });
        let price = |axes: &[usize], ends: [&Array; 2]| {
            let (kind, ends) = (Kind::C2c { inverse: false }, ends.map(Array::clone));
            let job = Lines::transform(kind, self.problem.precision, shape.to_vec(), axes[0], ends);
            let fit = self.planner.fit(job.with_outer_axes(&axes[1..]).line());
            fit.map_or(f64::INFINITY, |fit| fit.price)
        };
        let apart = || price(block, [from, between]) + price(&[axis], [between, to]);
        carries_on && block.len() <= NO_OUTER.len() && price(&joined, [from, to]) < apart()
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
