//! What a plan prints.

use std::fmt;

use super::{Pass, Recipe, Role};
use crate::kernel::{Step, Tile, Word};
use crate::transform::Placement;

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let placement = match self.problem.placement {
            Placement::TwoBuffers => "out of place",
            Placement::SharedBuffer => "out of place within one buffer",
            Placement::InPlace => "in place",
        };
        writeln!(f, "{}, {placement}", self.problem)?;
        writeln!(f, "dispatches: {}", self.passes.len())?;
        for (i, pass) in self.passes.iter().enumerate() {
            writeln!(f, "  {}. {pass}", i + 1)?;
        }
        let tables: usize = self.passes.iter().map(|pass| pass.kernel.tables().bytes()).sum();
        writeln!(f, "tables: {tables} bytes")?;
        writeln!(f, "scratch: {} bytes", self.scratch_bytes)?;
        write!(f, "moved: {} bytes", self.passes.iter().map(Pass::bytes_moved).sum::<u64>())
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [from, to] = self.roles().map(|role| match role {
            Role::Input => "input",
            Role::Output => "output",
            Role::Scratch => "scratch",
        });
        let Tile { length, lines, threads } = self.kernel.tile;
        write!(f, "{from} to {to}: {} × {threads} threads, ", self.workgroups())?;
        write!(f, "each workgroup on {lines} × {length} points")?;

        let steps = &self.kernel.steps;
        let exchanges = steps.iter().any(|step| matches!(step, Step::Exchange(_)));
        if exchanges && self.kernel.workspace.word == Word::Scalar {
            f.write_str(", with split exchanges")?;
        }
        let steps: Vec<_> = steps.iter().map(Step::to_string).collect();
        write!(f, "\n     {}", steps.join(", "))
    }
}
