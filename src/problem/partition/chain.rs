//! Builds a step from the operations that its chunks go through.

use super::coefficients::Coefficients;
use super::host_array::{HostArray, Place};
use super::step::{Link, Step};
use crate::Reduction;
use crate::problem::description::Placement;
use crate::problem::layout::Layout;
use crate::problem::operation::Operation;
use crate::problem::validated::{Problem, SideFormat};
use crate::side::Io;

/// The operations of a step, from its source on.
pub struct Chain<'a> {
    /// The problem that is partitioned.
    whole: &'a Problem,
    source: HostArray,
    /// The axes that the step transforms. Chunks are cut along the others.
    axes: Vec<usize>,
    operations: Vec<Pending>,
}

/// An operation whose layouts are not known yet.
struct Pending {
    operation: Operation,
    shape: Vec<usize>,
    result_shape: Vec<usize>,
    scale: f64,
    coefficients: Option<Coefficients>,
}

impl<'a> Chain<'a> {
    pub fn new(whole: &'a Problem, source: HostArray, axes: &[usize]) -> Self {
        Self { whole, source, axes: axes.to_vec(), operations: Vec::new() }
    }

    /// Multiplies the data by each of the arrays, which may be larger than it.
    pub fn multiply(self, all: impl IntoIterator<Item = Coefficients>) -> Self {
        all.into_iter()
            .fold(self, |chain, it| chain.combine(it, |strides| Operation::Product { strides }))
    }

    /// Adds each of the arrays to the data. Another operation has to follow.
    pub fn plus(self, all: impl IntoIterator<Item = Coefficients>) -> Self {
        all.into_iter()
            .fold(self, |chain, it| chain.combine(it, |strides| Operation::Sum { strides }))
    }

    /// Transforms the data. For each of the step's axes, `lengths` has the length of the transform, to
    /// which the data is padded, and the number of results that are kept.
    pub fn transform(mut self, operation: Operation, lengths: &[[usize; 2]], scale: f64) -> Self {
        let (mut shape, mut result_shape) = (self.shape().to_vec(), self.shape().to_vec());
        for (&axis, &[points, results]) in self.axes.iter().zip(lengths) {
            (shape[axis], result_shape[axis]) = (points, results);
        }
        self.operations.push(Pending { operation, shape, result_shape, scale, coefficients: None });
        self
    }

    /// Only multiplies the data by `scale`. The step must have no axes.
    pub fn copy(self, is_complex: bool, scale: f64) -> Self {
        self.transform(Operation::Copy { is_complex }, &[], scale)
    }

    /// Like [`finish`](Self::finish), but combines the results along an axis, on which `target` has one element.
    /// This replaces the whole problem's own reduction and cross spectrum.
    pub fn finish_with_reduction(self, target: &HostArray, axis: usize, kind: Reduction) -> Step {
        let mut step = self.finish(target);
        let last = &mut step.links.last_mut().expect("a step has an operation").problem;
        (last.reduction, last.pair_axis) = (Some((axis, kind)), None);
        step
    }

    /// Returns the step that stores the result in `target`. A real target gets the real parts of a product.
    pub fn finish(self, target: &HostArray) -> Step {
        let mut input = (self.source.layout.clone(), self.source.format.clone());
        // The data takes the order of the target in its first transform.
        let mut order = &self.source.layout;
        let mut links = Vec::new();
        for (index, pending) in self.operations.iter().enumerate() {
            if pending.coefficients.is_none() {
                order = &target.layout;
            }
            let output = match index + 1 == self.operations.len() {
                true => (target.layout.clone(), target.format.clone()),
                false => self.intermediate(pending, order),
            };
            let sides = Io::new(std::mem::replace(&mut input, output.clone()), output);
            let problem = self.problem(pending, sides);
            links.push(Link { problem, coefficients: pending.coefficients.clone() });
        }
        let is_alone = links.len() == 1;
        let last = &mut links.last_mut().expect("a step has an operation").problem;
        if target.place == Place::Output {
            (last.reduction, last.pair_axis) = (self.whole.reduction, self.whole.pair_axis);
        } else if is_alone && target.place == self.source.place && last.input == last.output {
            last.placement = Placement::InPlace;
        }
        Step { links, places: Io::new(self.source.place, target.place), repeats: Vec::new() }
    }

    fn combine(
        mut self,
        coefficients: Coefficients,
        operation: fn(Vec<usize>) -> Operation,
    ) -> Self {
        let shape = self.shape().to_vec();
        let layout = coefficients.layout.part(&[], &shape);
        self.operations.push(Pending {
            operation: operation(layout.strides().to_vec()),
            result_shape: shape.clone(),
            shape,
            scale: 1.0,
            coefficients: Some(Coefficients { layout, ..coefficients }),
        });
        self
    }

    fn shape(&self) -> &[usize] {
        self.operations.last().map_or(self.source.shape(), |last| &last.result_shape)
    }

    fn intermediate(&self, pending: &Pending, order: &Layout) -> (Layout, SideFormat) {
        let is_complex = pending.operation.is_complex().output;
        let element = self.whole.precision.element(is_complex);
        (
            order
                .packed_like(element, &pending.result_shape)
                .expect("a temporary of the step is as large"),
            SideFormat::plain(is_complex),
        )
    }

    fn problem(&self, pending: &Pending, sides: Io<(Layout, SideFormat)>) -> Problem {
        Problem {
            operation: pending.operation.clone(),
            scale: pending.scale,
            shape: pending.shape.clone(),
            axes: self.axes.clone(),
            reduction: None,
            pair_axis: None,
            input: sides.input.0,
            output: sides.output.0,
            formats: Io::new(sides.input.1, sides.output.1),
            placement: Placement::TwoBuffers,
            // The device has only a copy of the input.
            overwrite_input: true,
            ..self.whole.clone()
        }
    }
}
