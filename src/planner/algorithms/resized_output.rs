//! A transform whose output is a resized spectrum that an index map alone cannot store.
//!
//! Cropping to an even length adds two bins. One kernel does that itself. But a line of several passes has
//! them in different workgroups, and padding has to write zeros. Those two go through a temporary.

use super::one_axis::{add_axis_transform, add_temporary, decomposition_of, is_scattered};
use super::resizing::{load_resized, map_cropped};
use crate::Result;
use crate::ir::{IndexMap, Step};
use crate::planner::graph::GraphBuilder;
use crate::planner::model::Decomposition;
use crate::planner::subproblem::{Array, Linear, Subproblem, Terms, reordering_copies};
use crate::problem::Spectrum;
use crate::side::{Io, Side};

/// `transform` has one axis. Its results are `points`, and its output holds `elements`.
pub fn add_with_resized_output(
    graph: &mut GraphBuilder<'_>,
    mut transform: Subproblem,
    points: Spectrum,
    elements: Spectrum,
) -> Result<()> {
    if points.length < elements.length {
        return add_through_temporary(graph, &transform, [points, points, elements]);
    }
    let Some(nyquist) = points.shorter_nyquist(elements).filter(|_| !points.is_halved) else {
        return add_axis_transform(graph, transform);
    };
    if decomposition_of(graph, &transform)? != Decomposition::OneKernel {
        let with_both_bins = Spectrum { length: elements.length + 1, ..points };
        return add_through_temporary(graph, &transform, [points, with_both_bins, elements]);
    }
    let (from, to) = (points.index_of(nyquist), points.index_of(-nyquist));
    transform.line_steps.output.push(Step::AddPoint { from, to });
    graph.add(transform);
    Ok(())
}

/// The spectra are those of the results, of the temporary and of the output.
fn add_through_temporary(
    graph: &mut GraphBuilder<'_>,
    transform: &Subproblem,
    [points, stored, elements]: [Spectrum; 3],
) -> Result<()> {
    let (axis, complex) = (transform.axis(), transform.precision.complex());
    let (mut graph, mut chunk, temporary) = add_temporary(graph, transform, complex, stored.bins());
    let index_maps = Vec::from_iter(
        (stored.length < points.length).then(|| (axis, map_cropped(points, stored))),
    );
    let output =
        std::mem::replace(&mut chunk.arrays.output, Array { index_maps, ..temporary.clone() });
    let mut shape = chunk.shape.clone();
    add_axis_transform(&mut graph, chunk)?;

    let mut index_map = load_resized(elements, stored);
    if elements.length < stored.length {
        shape[axis] = 1;
        graph.add(nyquist_sum(transform, &shape, &temporary, stored));
        index_map = map_cropped(elements, stored);
    }
    shape[axis] = elements.bins();
    let arrays = Io::new(temporary, Array { index_maps: Vec::new(), ..output });
    add_mapped_copy(
        &mut graph,
        Subproblem::copy(transform.precision, shape, arrays),
        axis,
        index_map,
    );
    Ok(())
}

/// Returns the copy that adds the highest positive frequency of an odd spectrum to the highest negative one.
fn nyquist_sum(
    transform: &Subproblem,
    shape: &[usize],
    array: &Array,
    spectrum: Spectrum,
) -> Subproblem {
    let highest = spectrum.length as isize / 2;
    let mut bins = Io::new(highest, -highest).map(|frequency| {
        let mut bin = array.clone();
        bin.address.advance(transform.axis(), spectrum.index_of(frequency));
        bin
    });
    bins.output.terms = Some(Terms::added_to_output(1.0));
    Subproblem::copy(transform.precision, shape.to_vec(), bins)
}

/// Adds `copy`, with an index map on its input.
fn add_mapped_copy(
    graph: &mut GraphBuilder<'_>,
    mut copy: Subproblem,
    axis: usize,
    index_map: IndexMap,
) {
    copy.arrays.input.index_maps = vec![(axis, index_map.clone())];
    let lines = Subproblem { line_axis: Some(axis), ..copy.clone() };
    if is_scattered(graph.context, &lines, Side::Input) {
        return graph.add_all(reordering_copies(
            &lines,
            Side::Input,
            &index_map,
            &copy.arrays.output,
        ));
    }
    copy.arrays.input = copy.arrays.input.as_full_lines(axis, copy.shape[axis]);
    graph.add(Subproblem { origin: Linear::index_along(axis), ..copy });
}
