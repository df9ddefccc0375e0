//! Finds a plan's pipelines and tables: among those at hand, in the context's caches, or anew.

use std::collections::HashMap;

use super::compiled::{Compiled, Resources};
use super::program::Program;
use crate::kernel::{Kernel, Slot, Tables};
use crate::recipe::Recipe;
use crate::{Context, Result};

/// Larger tables live only as long as their plans, so that the cache stays small in bytes too.
const LARGEST_CACHED_TABLES: u64 = 1 << 20;

pub struct Stock<'a> {
    context: &'a Context,
    /// The buffers of the plan's callbacks.
    slots: &'a [Slot],
    programs: HashMap<Kernel, Program>,
    buffers: HashMap<Tables, wgpu::Buffer>,
    /// What had to be compiled, and whether any tables had to be made.
    new_programs: Vec<(Kernel, Program)>,
    has_new_tables: bool,
}

impl<'a> Stock<'a> {
    pub fn new(context: &'a Context, slots: &'a [Slot]) -> Self {
        let (programs, buffers) = Default::default();
        Self { context, slots, programs, buffers, new_programs: Vec::new(), has_new_tables: false }
    }

    /// Takes in what another plan has, whatever the context's caches have forgotten.
    pub fn inherit(&mut self, Compiled { recipe, resources }: &Compiled) {
        for (pass, resources) in recipe.passes.iter().zip(resources.clone()) {
            self.programs.insert(pass.kernel.clone(), resources.program);
            self.programs
                .extend(recipe.kernel_for_distant_sides(pass).zip(resources.for_distant_sides));
            self.buffers.extend(resources.tables.map(|buffer| (pass.kernel.tables(), buffer)));
            self.buffers.extend(resources.factors.map(|buffer| (pass.filter(), buffer)));
        }
    }

    pub async fn compile(&mut self, recipe: Recipe) -> Result<Compiled> {
        let mut resources = Vec::new();
        for pass in &recipe.passes {
            let mut for_distant_sides = None;
            if let Some(kernel) = recipe.kernel_for_distant_sides(pass) {
                for_distant_sides = Some(self.program(kernel).await?);
            }
            resources.push(Resources {
                program: self.program(pass.kernel.clone()).await?,
                for_distant_sides,
                tables: self.buffer(pass.kernel.tables())?,
                factors: self.buffer(pass.filter())?,
            });
        }
        Ok(Compiled { recipe, resources })
    }

    /// Has the device finish what it would put off until all that is new is first used.
    pub async fn warm(self) -> Result<()> {
        match self.has_new_tables || !self.new_programs.is_empty() {
            true => self.context.warm(&self.new_programs).await,
            false => Ok(()),
        }
    }

    async fn program(&mut self, kernel: Kernel) -> Result<Program> {
        let (cache, device) = (&self.context.shared.programs, self.context.device());
        if let Some(program) = self.programs.get(&kernel).cloned().or_else(|| cache.get(&kernel)) {
            return Ok(program);
        }
        let slots = if kernel.callback().is_some() { self.slots } else { &[] };
        let program = Program::new(device, &kernel, slots).await?;
        self.new_programs.push((kernel.clone(), program.clone()));
        Ok(cache.insert(&kernel, program))
    }

    fn buffer(&mut self, tables: Tables) -> Result<Option<wgpu::Buffer>> {
        let cache = &self.context.shared.tables;
        let known = self.buffers.get(&tables).cloned().or_else(|| cache.get(&tables));
        if known.is_some() || tables.is_empty() {
            return Ok(known);
        }
        let buffer =
            self.context.filled("wgfft tables", &tables.compute(), wgpu::BufferUsages::STORAGE)?;
        if tables.bytes() <= LARGEST_CACHED_TABLES {
            cache.insert(&tables, buffer.clone());
        }
        self.buffers.insert(tables, buffer.clone());
        self.has_new_tables = true;
        Ok(Some(buffer))
    }
}
