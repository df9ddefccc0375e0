//! Prints an execution plan.

use std::fmt;
use std::ops::Range;

use super::fused::Fusion;
use super::pass::Pass;
use super::plan::{ExecPlan, table_bytes};
use crate::Storage;
use crate::ir::{
    IndexMap, IndexMapKind, IoConfig, Kernel, Step, Tile, Word, WorkgroupMemory, form_name,
};
use crate::planner::subproblem::{Array, ValueId};
use crate::problem::{Placement, Problem};

/// Prints what `plan` does for `problem`, which it runs as `chunks`. Each of those comes with the number
/// of times that it occurs.
pub fn explain(
    f: &mut fmt::Formatter<'_>,
    plan: &ExecPlan,
    problem: &Problem,
    chunks: impl Iterator<Item = (Problem, usize)>,
) -> fmt::Result {
    write_title(f, problem)?;
    let (mut total, mut dispatches, mut moved) = (0, vec![0; plan.passes.len()], 0);
    for (chunk, repeats) in chunks {
        total += plan.dispatches(&chunk) * repeats;
        plan.for_each_dispatch(&chunk, |dispatch| {
            dispatches[dispatch.number] += repeats;
            moved += dispatch.bytes_moved() * repeats as u64;
        });
    }
    writeln!(f, "dispatches: {total}")?;
    for (i, (pass, count)) in plan.passes.iter().zip(dispatches).enumerate() {
        let chunks = if count == 1 { String::new() } else { format!("in {count} chunks, ") };
        writeln!(f, "  {}. {chunks}{pass}", i + 1)?;
    }
    if let Some(fusion) = &plan.fusion {
        explain_fusion(f, plan, fusion)?;
    }
    writeln!(f, "tables: {} bytes", table_bytes(&[plan]))?;
    writeln!(f, "scratch: {} bytes", plan.scratch_bytes())?;
    writeln!(f, "moved: {moved} bytes")?;
    write!(f, "profile: {}", plan.profile.family)
}

/// Prints the first line of a plan.
pub fn write_title(f: &mut fmt::Formatter<'_>, problem: &Problem) -> fmt::Result {
    let placement = match problem.placement {
        Placement::TwoBuffers => "out of place",
        Placement::SharedBuffer => "out of place within one buffer",
        Placement::InPlace => "in place",
    };
    writeln!(f, "{problem}, {placement}")
}

fn explain_fusion(f: &mut fmt::Formatter<'_>, plan: &ExecPlan, fusion: &Fusion) -> fmt::Result {
    let Range { start, end } = fusion.passes;
    let passes = Vec::from_iter(plan.passes[start..end].iter().map(|pass| &pass.subproblem));
    let count = fusion.slabs.count(passes[0]);
    write!(
        f,
        "fused: passes {} to {end} share one dispatch, which a clean-up follows. ",
        start + 1
    )?;
    writeln!(f, "It takes {count} slabs of {} bytes", fusion.slabs.bytes(&passes))
}

#[cfg(test)]
impl fmt::Display for ExecPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        explain(f, self, &self.problem, [(self.problem.clone(), 1)].into_iter())
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (subproblem, kernel) = (&self.subproblem, &self.kernel);
        let names = subproblem.arrays.as_ref().map(array_name);
        let Tile { length, lines, threads } = kernel.tile;
        let workgroups = subproblem.kernel_line_count().div_ceil(lines);
        write!(f, "{} to {}: {workgroups} × {threads} threads, ", names.input, names.output)?;
        write!(f, "each workgroup on {lines} × {length} points")?;
        if !subproblem.outer_axes.is_empty() {
            write!(f, " along {} axes", subproblem.transformed_axes().count())?;
        }

        let exchanges = kernel.steps.iter().any(|step| matches!(step, Step::Exchange(_)));
        let WorkgroupMemory { word, slices, .. } = kernel.workgroup_memory;
        let split = if word == Word::Scalar { "split " } else { "" };
        if exchanges && slices > 1 {
            write!(f, ", with {split}exchanges in {slices} slices")?;
        } else if exchanges && word == Word::Scalar {
            f.write_str(", with split exchanges")?;
        }
        if let Some(terms) = subproblem.arrays.output.terms.filter(|terms| terms.axis.is_some()) {
            write!(f, ", for each of {} terms", terms.run_length)?;
        }
        if kernel.isolates_stages {
            f.write_str(", in isolated stages")?;
        }
        write!(f, "\n     {}", step_names(kernel).join(", "))
    }
}

fn array_name(array: &Array) -> &'static str {
    match array.value {
        _ if !array.has_memory() => "callback",
        _ if !array.has_buffer() => "texture",
        ValueId::Input => "input",
        ValueId::Output => "output",
        ValueId::Table | ValueId::Filter => "filter",
        ValueId::Temporary(_) => "scratch",
        ValueId::Registers => "registers",
    }
}

/// Lists the kernel's steps, with the parts of the load after it and the parts of the store before it.
fn step_names(Kernel { steps, input, output, .. }: &Kernel) -> Vec<String> {
    let callback =
        |config: &IoConfig| config.callback.as_ref().map(|it| format!("`{}`", it.function));
    let form = form_name(output.form).map(String::from);
    let after_load =
        storage_format_names(input).chain(callback(input)).chain(index_map_names(input));
    let before_store = index_map_names(output)
        .chain(output.accumulation.filter(|it| it.has_pairs).map(|_| "cross spectrum".into()))
        .chain(form)
        .chain(output.reduction().map(|reduction| reduction.name().into()))
        .chain(callback(output))
        .chain(storage_format_names(output));

    let mut names = Vec::from_iter(steps.iter().map(Step::to_string));
    let store = names.len() - 1;
    names.splice(store..store, before_store);
    names.splice(1..1, after_load);
    names
}

fn index_map_names(config: &IoConfig) -> impl Iterator<Item = String> {
    let name = |index_map: &IndexMap| match index_map.kind {
        IndexMapKind::Frames(_) => Some("overlap and add"),
        IndexMapKind::Signal(signal) if signal.decimation > 1 => Some("decimate"),
        IndexMapKind::Signal(_) => config.reflects_signal().then_some("reflect"),
        _ if index_map.chirp.is_some() => Some("chirp"),
        _ if index_map.phases.is_some() => Some("map indices with phases"),
        _ => Some("map indices"),
    };
    config.index_maps().filter_map(move |(_, index_map)| name(index_map).map(String::from))
}

fn storage_format_names(
    IoConfig { storage_format, .. }: &IoConfig,
) -> impl Iterator<Item = String> {
    let converts = storage_format.storage != Storage::Full || storage_format.converts;
    let names = [
        storage_format.is_planar().then_some("planes"),
        converts.then_some("convert"),
        storage_format.is_conjugated.then_some("conjugate"),
    ];
    names.into_iter().flatten().map(String::from)
}
