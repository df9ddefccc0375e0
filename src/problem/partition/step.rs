//! One batch of a partition, and its chunks.

use super::coefficients::Coefficients;
use super::host_array::Place;
use crate::problem::chunks;
use crate::problem::layout::Layout;
use crate::problem::operation::Operation;
use crate::problem::validated::Problem;
use crate::side::{Io, Side};

/// Starting to copy a run of bytes on the host costs a cache miss. This is an estimate of the bytes that
/// could be copied in that time.
const BYTES_PER_RUN: f64 = 256.0;

/// A batch that goes through the device in chunks. Each chunk is uploaded, passes through the links in
/// order, and is downloaded.
#[derive(Clone, Debug)]
pub struct Step {
    /// The first link's input layout and the last link's output layout address host memory. The layouts in
    /// between only give the order of the axes on the device.
    pub links: Vec<Link>,
    pub places: Io<Place>,
    /// The axes along which the whole step is repeated. Only a step of one link has any.
    pub repeats: Vec<Repeat>,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub problem: Problem,
    /// Set if the problem is a product or a sum.
    pub coefficients: Option<Coefficients>,
}

/// Equal segments along one axis, whose inputs may overlap.
#[derive(Clone, Copy, Debug)]
pub struct Repeat {
    pub axis: usize,
    pub count: usize,
    /// The number of elements along the axis from one segment to the next.
    pub distances: Io<usize>,
}

impl Step {
    /// Returns the step of one problem that is not repeated.
    pub fn of(problem: Problem, places: Io<Place>) -> Self {
        Self { links: vec![Link { problem, coefficients: None }], places, repeats: Vec::new() }
    }

    /// Returns the problem whose batch axes the chunks are cut along. It is the last, because that may
    /// reduce an axis.
    pub fn batch(&self) -> &Problem {
        &self.links[self.links.len() - 1].problem
    }

    /// Returns the template of each link, for chunks with the lengths of `shape` along the batch axes.
    pub fn templates(&self, shape: &[usize]) -> Vec<Problem> {
        let template = |link: &Link| {
            let mut template = chunks::template(&link.problem, shape, 0);
            let on_device = link.coefficients.as_ref().map(|it| it.on_device(&template));
            if let Some(layout) = on_device
                && let Operation::Product { strides } | Operation::Sum { strides } =
                    &mut template.operation
            {
                *strides = layout.strides().to_vec();
            }
            template
        };
        self.links.iter().map(template).collect()
    }

    pub fn repeat_count(&self) -> usize {
        self.repeats.iter().map(|repeat| repeat.count).fold(1, usize::saturating_mul)
    }

    /// Returns the problem of each link in one repeat. Their batch is no longer than that of `whole`.
    pub fn problems(&self, mut repeat_number: usize, whole: &Problem) -> Vec<Problem> {
        let mut problems = Vec::from_iter(self.links.iter().map(|link| link.problem.clone()));
        for Repeat { axis, count, distances } in self.repeats.iter().rev() {
            for side in Side::both() {
                problems[0].advance(side, *axis, repeat_number % count * distances[side]);
            }
            repeat_number /= count;
        }
        for problem in &mut problems {
            for &axis in &whole.dynamic_axes {
                problem.set_batch_length(axis, whole.shape[axis].min(problem.shape[axis]));
            }
        }
        problems
    }

    /// Returns the number of chunks, for the template of the last link.
    pub fn chunk_count(&self, template: &Problem) -> usize {
        chunks::split(self.batch(), template).len().saturating_mul(self.repeat_count())
    }

    /// Returns the cost of the transfers of one chunk of this shape, as [`transfer_cost`] counts it.
    pub fn chunk_cost(&self, shape: &[usize]) -> f64 {
        let chunk = |link: &Link| link.problem.sub_batch(&[], shape);
        let coefficients = self.links.iter().filter_map(|link| {
            Some(transfer_cost(&link.coefficients.as_ref()?.layout.part(&[], chunk(link).shape())))
        });
        transfer_cost(&chunk(&self.links[0]).input)
            + transfer_cost(&self.batch().sub_batch(&[], shape).output)
            + coefficients.sum::<f64>()
    }
}

/// Returns the bytes of an array in host memory, with a penalty for each contiguous run of them.
pub fn transfer_cost(layout: &Layout) -> f64 {
    let bytes = layout.compact(0).span_bytes() as f64;
    bytes + bytes / layout.contiguous_bytes() as f64 * BYTES_PER_RUN
}
