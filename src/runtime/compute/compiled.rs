//! An execution plan with the pipelines and tables that its passes need.

use std::sync::Arc;

use super::program::Program;
use crate::planner::ExecPlan;
use crate::runtime::primitives::label::Label;

pub struct CompiledPlan {
    pub exec_plan: ExecPlan,
    /// The resources of each pass. Other plans may share them.
    pub resources: Vec<PassResources>,
    /// The program of the fused passes and that of their clean-up, if the plan has a fusion.
    pub fused_programs: Option<[Program; 2]>,
    /// The labels of each pass.
    pub labels: Vec<PassLabels>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PassResources {
    /// It is `None` for a fused pass.
    pub program: Option<Program>,
    /// The variant for an input and an output that are too far apart in their buffer to share one
    /// binding.
    pub for_distant_sides: Option<Program>,
    pub tables: Option<Arc<wgpu::Buffer>>,
    /// The contents of the filter port if they are known during planning, as a window function is.
    pub filter_table: Option<Arc<wgpu::Buffer>>,
}

/// The labels of the objects that are created each time a pass is bound.
pub struct PassLabels {
    pub arguments: Label,
    pub bind_group: Label,
}

impl PassLabels {
    /// Passes are numbered from 1, as in the printed plan.
    pub fn new(plan: &Label, index: usize) -> Self {
        let number = index + 1;
        Self {
            arguments: plan.with(format_args!("pass {number} arguments")),
            bind_group: plan.with(format_args!("pass {number} bind group")),
        }
    }
}
