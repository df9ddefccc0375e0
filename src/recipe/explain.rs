//! What a plan prints.

use std::collections::HashSet;
use std::fmt;

use super::array::Whole;
use super::draft::packed_bytes;
use super::lines::Lines;
use super::{Pass, Recipe, Role};
use crate::kernel::{Step, Tables, Tile, Word};
use crate::transform::Placement;

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let placement = match self.problem.placement {
            Placement::TwoBuffers => "out of place",
            Placement::SharedBuffer => "out of place within one buffer",
            Placement::InPlace => "in place",
        };
        writeln!(f, "{}, {placement}", self.problem)?;
        let (mut dispatches, mut moved) = (vec![0; self.passes.len()], 0);
        self.for_each_dispatch(|dispatch| {
            dispatches[dispatch.number] += 1;
            moved += dispatch.lines.bytes_moved();
        });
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

impl Lines {
    fn bytes_moved(&self) -> u64 {
        let moved = |side: usize| {
            let array = &self.arrays[side];
            let bytes = packed_bytes(&self.side_shape(side), array.element);
            let unpadded = |whole: Whole| bytes as f64 * whole.extent as f64 / whole.padded as f64;
            array.whole.map_or(bytes, |whole| unpadded(whole) as u64)
        };
        moved(0) + moved(1)
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [from, to] = [0, 1].map(|side| match self.lines.arrays[side].role {
            Role::Input => "input",
            Role::Output => "output",
            Role::Filter => "filter",
            Role::Scratch(_) => "scratch",
        });
        let Tile { length, lines, threads } = self.kernel.tile;
        write!(f, "{from} to {to}: {} × {threads} threads, ", self.lines.count().div_ceil(lines))?;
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
