//! The chirp-z transform, by Bluestein's algorithm.
//!
//! Since `2jk = j² + k² - (k - j)²`, it is a convolution with a chirp. A product with a chirp
//! comes before that, and another after it.

use super::convolution::{FactorSearch, Multiplier, add_line_convolution};
use crate::Result;
use crate::contour::Spiral;
use crate::error::error;
use crate::ir::{IndexMap, Table};
use crate::planner::graph::GraphBuilder;
use crate::planner::subproblem::{Array, Subproblem};
use crate::problem::FourierKind;
use crate::side::{Io, Side};

pub fn add_chirp_z(
    graph: &mut GraphBuilder<'_>,
    mut sides: Io<Array>,
    spiral: Spiral,
) -> Result<()> {
    let (problem, axis) = (graph.context.problem, graph.context.problem.axes[0]);
    let elements = Io::from_fn(|side| problem.layout(side).shape()[axis]);
    let spiral = spiral.with_points(elements.output);
    for side in Side::both() {
        let window = problem.operation.window(axis).filter(|_| side == Side::Input).cloned();
        sides[side]
            .index_maps
            .push((axis, IndexMap { window, ..IndexMap::padded(elements[side]) }));
    }
    let kind = FourierKind::C2c { inverse: false };
    let mut lines =
        Subproblem::transform(kind, problem.precision, problem.shape().to_vec(), axis, sides);
    lines.scale = problem.scale;

    let search = FactorSearch::for_lines(graph.context, &lines);
    let (_, factors) = search.padded_factors(elements.input + elements.output - 1).ok_or_else(|| {
        error!(Unsupported, "no kernels for this {problem} fit the device's workgroups: ask for the adapter's own limits")
    })?;
    lines.shape[axis] = factors.iter().product();
    let spectrum =
        Table::ChirpZSpectrum { spiral, inputs: elements.input, factors: factors.clone() };
    let chirps =
        Io::new(Table::ChirpZInput { spiral, count: elements.input }, Table::ChirpZOutput(spiral));
    add_line_convolution(
        graph,
        &lines,
        factors,
        Multiplier::Chirps { spectrum, chirps: chirps.into() },
    );
    Ok(())
}
