//! Completes a kernel's body with the way it addresses its arrays.

use super::body::KernelBody;
use super::io_config::io_config;
use crate::ir::{Kernel, Sharing, View, Word};
use crate::planner::model::LineOperation;
use crate::planner::subproblem::{Aliasing, Array, Port, Subproblem, aliasing};
use crate::problem::Problem;

/// `dynamic_axes` are those along which a dispatch may be shorter than the node.
pub fn make_kernel(
    problem: &Problem,
    node: &Subproblem,
    body: KernelBody,
    dynamic_axes: &[usize],
) -> Kernel {
    let KernelBody { tile, steps, views, points_in_memory, workgroup_memory, isolates_stages } =
        body;
    let config = |port: Port, view| {
        io_config(node, port, view, points_in_memory.map(|points| points[port.side()]))
    };
    let mut input = config(Port::Input, views.input);
    let mut output = config(Port::Output, views.output);
    let filter = node
        .filter
        .as_ref()
        .map(|array| config(Port::Filter, filter_view(node, array, views.input)));
    let sharing = match aliasing(problem, node) {
        Aliasing::TwoBuffers => Sharing::TwoBuffers,
        Aliasing::Disjoint | Aliasing::InPlace => Sharing::OneBinding,
    };
    // A binding is an array of one type of word.
    let are_plain = input.storage_format.is_plain() && output.storage_format.is_plain();
    if sharing == Sharing::OneBinding && are_plain && input.word != output.word {
        input.word = Word::Scalar;
        output.word = Word::Scalar;
    }
    Kernel {
        precision: node.precision,
        tile,
        steps,
        input,
        output,
        filter,
        sharing,
        batch_axes: batch_axis_count(problem, node, dynamic_axes),
        workgroup_memory,
        isolates_stages,
    }
}

fn filter_view(node: &Subproblem, filter: &Array, input_view: View) -> View {
    match (filter.point_type.is_complex(), node.operation) {
        (true, LineOperation::RealConvolution) => View::HalfSpectrum { length: node.length() },
        (true, _) => View::Complex,
        (false, _) if input_view == View::PairedReals => View::PairedReals,
        (false, _) => View::Real,
    }
}

/// The problem's batch always gets an axis of its own, even if it has one entry or could be merged with
/// another axis. Plans that differ only in their batch count or distance then share a kernel. Likewise,
/// a signal's frames or segments get an axis even if there is only one.
fn batch_axis_count(problem: &Problem, node: &Subproblem, dynamic_axes: &[usize]) -> usize {
    let mut node = node.clone();
    for axis in Vec::from_iter(node.batch_axes().filter(|&axis| node.origin.stride(axis) > 0)) {
        node.shape[axis] = node.shape[axis].max(2);
    }
    let mut one_transform = node.clone();
    problem.batch_axes().for_each(|axis| one_transform.shape[axis] = 1);
    let (_, within_one) = one_transform.kernel_axes(dynamic_axes);
    let (_, all) = node.kernel_axes(dynamic_axes);
    all.len().max(within_one.iter().filter(|axis| axis.length > 1).count() + 1)
}
