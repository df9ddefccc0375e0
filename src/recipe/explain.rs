//! What a plan prints.

use std::collections::HashSet;
use std::fmt;

use super::job::array::Array;
use super::{Pass, Recipe, Role};
use crate::Storage;
use crate::kernel::{Course, Kernel, Port, Step, Strands, Tables, Tile, Word, Workspace};
use crate::transform::{Placement, Problem};

#[cfg(test)]
impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.explain(f, &self.problem, [(self.problem.clone(), 1)].into_iter())
    }
}

impl Recipe {
    /// What it does for a `problem`, which it takes as so many `parts`.
    pub fn explain(
        &self,
        f: &mut fmt::Formatter<'_>,
        problem: &Problem,
        parts: impl Iterator<Item = (Problem, usize)>,
    ) -> fmt::Result {
        let placement = match problem.placement {
            Placement::TwoBuffers => "out of place",
            Placement::SharedBuffer => "out of place within one buffer",
            Placement::InPlace => "in place",
        };
        writeln!(f, "{problem}, {placement}")?;
        let (mut dispatches, mut moved) = (vec![0; self.passes.len()], 0);
        for (part, repeats) in parts {
            self.for_each_dispatch(&part, |dispatch| {
                dispatches[dispatch.number] += repeats;
                moved += dispatch.bytes_moved() * repeats as u64;
            });
        }
        writeln!(f, "dispatches: {}", dispatches.iter().sum::<usize>())?;
        for (i, (pass, count)) in self.passes.iter().zip(dispatches).enumerate() {
            let pieces = if count == 1 { String::new() } else { format!("in {count} pieces, ") };
            writeln!(f, "  {}. {pieces}{pass}", i + 1)?;
        }
        let tables = self.passes.iter().flat_map(|pass| [pass.kernel.tables(), pass.filter()]);
        let distinct: HashSet<_> = tables.collect();
        writeln!(f, "tables: {} bytes", distinct.iter().map(Tables::bytes).sum::<u64>())?;
        writeln!(f, "scratch: {} bytes", self.scratch_bytes())?;
        write!(f, "moved: {moved} bytes")
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (from, to) = self.ends();
        let Tile { length, lines, threads } = self.kernel.tile;
        write!(f, "{from} to {to}: {} × {threads} threads, ", self.job.count().div_ceil(lines))?;
        write!(f, "each workgroup on {lines} × {length} points")?;
        if !self.job.outer.is_empty() {
            write!(f, " along {} axes", self.job.own_axes().count())?;
        }

        let steps = &self.kernel.steps;
        let exchanges = steps.iter().any(|step| matches!(step, Step::Exchange(_)));
        let Workspace { word, slices, .. } = self.kernel.workspace;
        let split = if word == Word::Scalar { "split " } else { "" };
        if exchanges && slices > 1 {
            write!(f, ", with {split}exchanges in {slices} slices")?;
        } else if exchanges && word == Word::Scalar {
            f.write_str(", with split exchanges")?;
        }
        write!(f, "\n     {}", self.steps())
    }
}

impl Pass {
    /// Where it reads and where it writes.
    fn ends(&self) -> (&'static str, &'static str) {
        let name = |array: &Array| match array.role {
            _ if !array.has_memory() => "callback",
            _ if !array.has_buffer() => "texture",
            Role::Input => "input",
            Role::Output => "output",
            Role::Table | Role::Filter => "filter",
            Role::Scratch(_) => "scratch",
        };
        self.job.arrays.each_ref().map(name).into()
    }

    fn steps(&self) -> String {
        let Kernel { steps, input, output, .. } = &self.kernel;
        let mut names: Vec<_> = steps.iter().map(Step::to_string).collect();
        let call = |port: &Port| port.callback.as_ref().map(|call| format!("`{}`", call.function));
        let form = output.form.function().map(String::from);
        let store = names.len() - 1;
        names.splice(
            store..store,
            courses(output).chain(form).chain(call(output)).chain(medium(output)),
        );
        names.splice(1..1, medium(input).chain(call(input)).chain(courses(input)));
        names.join(", ")
    }
}

fn courses(port: &Port) -> impl Iterator<Item = String> {
    let name = |course: &Course| match course.strands {
        Strands::Frames(_) => "overlap and add",
        _ if course.phases.is_some() => "arrange with phases",
        _ => "arrange",
    };
    port.courses().map(move |(_, course)| name(course).into())
}

fn medium(Port { medium, .. }: &Port) -> impl Iterator<Item = String> {
    let converts = medium.storage != Storage::Full || medium.converts;
    let names = [medium.is_planar().then_some("planes"), converts.then_some("convert")];
    names.into_iter().flatten().map(String::from)
}
