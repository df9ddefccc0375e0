//! Generates the body of a kernel's entry point, one step at a time.

use crate::codegen::exchange::{AccessPattern, Exchanger};
use crate::codegen::expressions::{Statement, Writer};
use crate::codegen::memory::{ShaderArray, load, store};
use crate::codegen::registers::{
    RegisterValues, point_groups, renumber, skipped_groups, source_groups,
};
use crate::codegen::stages::{
    LineThreads, add_point, apply_map, combine_half_spectra, rader_multiply, real_pre_post,
    remove_trend, short_trig, split_into_half_spectra, stockham_stage,
};
use crate::ir::{Kernel, PointGroup, Renumbering, Stage, Step, Tables, ThreadLayout, ThreadOrder};
use crate::side::Side;

/// The code of the steps so far, and the state in which they leave the tile.
pub struct Body<'a> {
    kernel: &'a Kernel,
    tables: Tables,
    code: Writer,
    exchanger: Exchanger,
    /// The layout of the latest load or exchange.
    layout: ThreadLayout,
    /// The points that each thread holds.
    groups: Vec<RegisterValues>,
    /// The points that skip Rader's convolution. The next renumbering returns them to `groups`.
    skipped: Vec<RegisterValues>,
    /// These two describe the positions of `groups`, for the next exchange's [`AccessPattern`].
    write_period: usize,
    is_scattered: bool,
    /// The number of stages isolated so far. Each branches on its own number, so that the compiler
    /// cannot merge the branches.
    isolated_stages: usize,
}

impl<'a> Body<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        Self {
            kernel,
            tables: kernel.tables(),
            code: Writer::new(kernel.precision),
            exchanger: Exchanger::new(kernel.workgroup_memory, kernel.precision),
            layout: ThreadLayout::new(PointGroup::Single, 0, ThreadOrder::PointsFirst),
            groups: Vec::new(),
            skipped: Vec::new(),
            write_period: 0,
            is_scattered: false,
            isolated_stages: 0,
        }
    }

    pub fn of_all_steps(kernel: &'a Kernel) -> Self {
        let mut body = Self::new(kernel);
        kernel.steps.iter().for_each(|&step| body.write(step));
        body
    }

    /// Appends the code of one step.
    pub fn write(&mut self, step: Step) {
        self.code.heading(step);
        if self.kernel.isolates_stages && matches!(step, Step::Stage(_)) {
            self.isolate_stage();
        }
        let Self { kernel, tables, code, exchanger, groups, skipped, .. } = self;
        match step {
            Step::Load(layout) => self.load(layout),
            Step::Stage(stage) => {
                for group in groups {
                    code.double_single().align(&mut group.values);
                    stockham_stage(code, tables, stage, group);
                }
                self.write_period = stage.combined_points();
            }
            Step::RealStage { stage, is_forward } => self.real_stage(stage, is_forward),
            Step::Trig(stage, trig) => {
                for group in groups {
                    code.double_single().align(&mut group.values);
                    group.values = short_trig(code, trig, &group.values);
                }
                self.write_period = stage.combined_points();
            }
            Step::Exchange(layout) => self.exchange(layout),
            Step::RealPrePost { length, is_forward } => {
                for pair in groups {
                    real_pre_post(code, tables, length, is_forward, pair);
                }
            }
            Step::Map(map) => {
                for group in groups {
                    apply_map(code, kernel, tables, map, group);
                }
            }
            Step::ResetIndices => self.reset_indices(),
            Step::Renumber(renumbering) => self.renumber(renumbering),
            Step::RaderMultiply(rader) => rader_multiply(code, tables, rader, groups, skipped),
            Step::RemoveTrend(trend) => {
                let threads =
                    LineThreads { tile: kernel.tile, order: self.layout.order, exchanger };
                remove_trend(code, tables, threads, trend, groups);
            }
            Step::AddPoint { from, to } => {
                add_point(code, exchanger, kernel.tile, [from, to], groups)
            }
            Step::Store => store(code, tables, ShaderArray::side(kernel, Side::Output), groups),
        }
    }

    /// Returns the length of the workgroup array that the steps so far need.
    pub fn workgroup_words(&self) -> usize {
        self.exchanger.words_used()
    }

    pub fn finish(mut self) -> String {
        if self.kernel.output.accumulation.is_none() {
            return self.code.finish();
        }
        if self.workgroup_words() > 0 {
            // The next iteration writes the words that other threads may still be reading.
            self.code.barrier();
        }
        // A loop that has barriers needs a uniform condition, which a private variable never is.
        self.code
            .finish_as_loop("for (var i = 0u; i < terms.iterations; i++) {\n    iteration = i;")
    }

    /// Returns the accesses of an exchange from the current layout to `next`.
    pub fn access_pattern(&self, next: ThreadLayout) -> AccessPattern {
        let tile = self.kernel.tile;
        let slices = self.kernel.workgroup_memory.slices;
        AccessPattern {
            tile,
            writes: self.groups.iter().map(|group| group.indices.clone()).collect(),
            reads: source_groups(next, tile, &self.tables),
            slices,
            points_per_slice: self.layout.points.max(next.total_points()).div_ceil(slices),
            write_period: self.write_period,
            is_scattered: self.is_scattered || next.source.is_some_and(Renumbering::scatters),
        }
    }

    fn load(&mut self, layout: ThreadLayout) {
        let input = ShaderArray::side(self.kernel, Side::Input);
        self.groups = source_groups(layout, self.kernel.tile, &self.tables)
            .into_iter()
            .map(|indices| load(&mut self.code, &self.tables, input, indices))
            .collect();
        self.set_layout(layout);
    }

    fn real_stage(&mut self, stage: Stage, is_forward: bool) {
        let run = if is_forward { combine_half_spectra } else { split_into_half_spectra };
        for group in &mut self.groups {
            self.code.double_single().align(&mut group.values);
            run(&mut self.code, &self.tables, stage, group);
        }
        (self.layout.points, self.write_period) = match is_forward {
            true => (stage.half_spectra_points(), stage.combined_points() / 2 + 1),
            false => (stage.points, stage.points),
        };
    }

    fn exchange(&mut self, next: ThreadLayout) {
        let pattern = self.access_pattern(next);
        self.groups = self.exchanger.exchange(&mut self.code, pattern, &mut self.groups);
        self.set_layout(next);
    }

    /// Keeps the compiler from sharing values between the next stage and the earlier ones.
    ///
    /// `group.z` is always 0, but the compiler cannot know that. The branch ends a basic block, out of
    /// which loads are not moved. The assignment makes it derive each address from a new value.
    fn isolate_stage(&mut self) {
        self.isolated_stages += 1;
        let conditions = vec![format!("group.z == {}u", self.isolated_stages)];
        let text = "return; /* This is never reached. It ends the basic block. */".into();
        self.code.statements(&[Statement { conditions, text }]);
        let last_thread = self.kernel.tile.threads - 1;
        self.code.assign("thread", &format!("min(thread + group.z, {last_thread}u)"));
    }

    fn set_layout(&mut self, layout: ThreadLayout) {
        self.layout = layout;
        self.write_period = layout.points;
        self.is_scattered = false;
    }

    fn reset_indices(&mut self) {
        let own = point_groups(self.layout, self.kernel.tile);
        let own_count = own.len();
        let all = own.into_iter().chain(skipped_groups(self.layout, self.kernel.tile));
        for (group, indices) in self.groups.iter_mut().zip(all) {
            group.indices = indices;
        }
        self.skipped = self.groups.split_off(own_count);
    }

    fn renumber(&mut self, renumbering: Renumbering) {
        self.groups.append(&mut self.skipped);
        renumber(renumbering, &self.tables, self.groups.iter_mut().map(|group| &mut group.indices));
        self.is_scattered = renumbering.scatters();
        self.layout.points += renumbering.skipped_points();
    }
}
