//! Gives passes the tiles of a [`FusionChoice`], and describes the kernel that runs them together.

use super::candidates::{slabs_for, subproblems};
use crate::ir::{FusedBinding, FusedKernel, FusedPass, Kernel, MAX_AXES_IN_A_SLAB};
use crate::planner::choice::FusionChoice;
use crate::planner::exec_plan::{FusablePasses, Fusion, Pass, tiles_in_a_slab};
use crate::planner::graph::{Node, PlanContext};
use crate::planner::kernels::{make_kernel, transform_body};
use crate::planner::lowering::select_kernels::MAX_DISPATCH_SECONDS;
use crate::planner::model::KernelConfig;
use crate::planner::subproblem::{Slabs, ValueId, buffers_of};

/// Returns the fusion and its passes, or `None` if the choice does not fit these passes or the device.
pub fn fuse(
    context: PlanContext<'_>,
    all_nodes: &[Node<Pass>],
    fusable: &FusablePasses,
    choice: &FusionChoice,
) -> Option<(Fusion, Vec<Pass>)> {
    let nodes = &all_nodes[fusable.passes.clone()];
    let configs = fusable.configs(choice, context.profile())?;
    let tile_lines = Vec::from_iter(configs.iter().map(|config| config.tile.lines));
    let slabs = slabs_for(context, nodes, &tile_lines, fusable)?;
    let with_config =
        |(node, config): (&Node<Pass>, _)| in_slabs(context, &node.work, config, &slabs);
    let passes = Vec::from_iter(nodes.iter().zip(configs).map(with_config));

    // A pass can start on a slab only after the pass before it has run the whole slab.
    let grid_width = passes.iter().map(|pass| tiles_in_a_slab(pass, &slabs)).max()?;
    let lag_in_slabs = 0.5 + choice.lag_bytes as f64 / slabs.bytes(&subproblems(nodes)) as f64;
    let fusion = Fusion {
        passes: fusable.passes.clone(),
        kernel: fused_kernel(context, &passes, &slabs),
        lag: (lag_in_slabs.max(1.0) * grid_width as f64) as usize,
        max_polls: context.profile().fusion.max_polls,
        slabs,
    };
    fits_device(context, &fusion, &passes, grid_width).then_some((fusion, passes))
}

/// Returns a pass with another configuration, whose kernel numbers the lines of one slab.
fn in_slabs(context: PlanContext<'_>, pass: &Pass, config: KernelConfig, slabs: &Slabs) -> Pass {
    let node = &pass.subproblem;
    let body = transform_body(node, &config, context.profile());
    let dynamic_axes = [&pass.dynamic_axes[..], &slabs.axes[..1]].concat();
    let (_, batch_axes) = slabs.first_of(node).kernel_axes(&dynamic_axes);
    let kernel = make_kernel(context.problem, node, body, &pass.dynamic_axes);
    Pass {
        kernel: Kernel { batch_axes: batch_axes.len(), ..kernel },
        config: Some(config),
        ..pass.clone()
    }
}

fn fused_kernel(context: PlanContext<'_>, passes: &[Pass], slabs: &Slabs) -> FusedKernel {
    let mut buffers = Vec::new();
    let mut number_of = |buffer: ValueId| {
        buffers.iter().position(|&known| known == buffer).unwrap_or_else(|| {
            buffers.push(buffer);
            buffers.len() - 1
        })
    };
    let fused_pass = |pass: &Pass| FusedPass {
        kernel: pass.kernel.clone(),
        buffers: buffers_of(context.problem, &pass.subproblem).map(&mut number_of),
    };
    FusedKernel { passes: passes.iter().map(fused_pass).collect(), slab_axes: slabs.axes.len() }
}

fn fits_device(
    context: PlanContext<'_>,
    fusion: &Fusion,
    passes: &[Pass],
    grid_width: usize,
) -> bool {
    let limits = context.limits();
    let slabs = fusion.slabs.count(&passes[0].subproblem);
    let grid_height = slabs + (fusion.lag * (passes.len() - 1)).div_ceil(grid_width);
    let bindings = fusion.kernel.bindings().into_iter();
    let storage_buffers = bindings.filter(|&binding| binding != FusedBinding::Arguments).count();
    let seconds = |pass: &Pass| pass.subproblem.line_count() as f64 * pass.seconds_per_line;
    grid_width.max(grid_height) <= limits.workgroups
        && storage_buffers <= limits.storage_buffers
        && passes.iter().all(|pass| pass.kernel.batch_axes <= MAX_AXES_IN_A_SLAB)
        && passes.iter().map(seconds).sum::<f64>() <= MAX_DISPATCH_SECONDS
}
