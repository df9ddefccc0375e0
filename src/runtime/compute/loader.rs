//! Finds or creates the programs and the tables of a plan.

use std::collections::HashMap;
use std::sync::Arc;

use super::compiled::{CompiledPlan, PassLabels, PassResources};
use super::emulation_probe;
use super::program::{self, Program};
use super::warm_up::warm_up_programs;
use crate::Result;
use crate::codegen::{self, CallbackBinding};
use crate::ir::{Shader, Tables};
use crate::planner::ExecPlan;
use crate::runtime::device::buffer;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::device::table_cache::{self, TableCache};
use crate::runtime::primitives::label::Label;
use crate::runtime::util::cache::Cache;

/// The number of compiled shaders that outlive the plans that used them.
pub const CACHED_KERNELS: usize = 128;

pub type ProgramCache = Cache<Shader, Program>;

/// Looks for each program and table first among those that it holds, then in the caches, and
/// otherwise creates it. What it holds stays available even if the caches evict it.
pub struct ComputeLoader<'a> {
    gpu: &'a Gpu,
    cache: &'a ProgramCache,
    /// The bindings of the plan's callbacks.
    callbacks: &'a [CallbackBinding],
    programs: HashMap<Shader, Program>,
    tables: HashMap<Tables, Arc<wgpu::Buffer>>,
    /// The programs that this loader had to compile.
    new_programs: Vec<(Shader, Program)>,
    has_new_large_tables: bool,
}

impl<'a> ComputeLoader<'a> {
    pub fn new(gpu: &'a Gpu, cache: &'a ProgramCache, callbacks: &'a [CallbackBinding]) -> Self {
        Self {
            gpu,
            cache,
            callbacks,
            programs: HashMap::new(),
            tables: HashMap::new(),
            new_programs: Vec::new(),
            has_new_large_tables: false,
        }
    }

    /// Makes the programs and the tables of another plan available.
    pub fn reuse(&mut self, compiled: &CompiledPlan) {
        let CompiledPlan { exec_plan, resources, fused_programs, .. } = compiled;
        let fused_shaders = exec_plan.fusion.iter().flat_map(|fusion| fusion.shaders());
        self.programs.extend(fused_shaders.zip(fused_programs.iter().flatten().cloned()));
        for (index, (pass, resources)) in exec_plan.passes.iter().zip(resources.clone()).enumerate()
        {
            let [own, distant] = exec_plan.shaders_of(index);
            self.programs.extend(own.zip(resources.program));
            self.programs.extend(distant.zip(resources.for_distant_sides));
            self.tables.extend(resources.tables.map(|buffer| (pass.kernel.tables(), buffer)));
            self.tables.extend(resources.filter_table.map(|buffer| (pass.filter(), buffer)));
        }
    }

    /// Finds or compiles every program of these plans.
    ///
    /// New programs compile in parallel. If enough CPU cores would be idle meanwhile, they compile
    /// the `speculative` shaders, which a later plan may need.
    pub async fn compile(
        &mut self,
        exec_plans: &[&ExecPlan],
        speculative: impl FnOnce() -> Vec<Shader>,
    ) -> Result<()> {
        let mut new = self.missing(exec_plans.iter().flat_map(|exec_plan| exec_plan.shaders()));
        let device = self.gpu.device();
        let has_threads_for = |count| program::compile_threads(device, count) == count;
        if !new.is_empty() && has_threads_for(new.len() + 1) {
            let all = self.missing(new.iter().cloned().chain(speculative()));
            if has_threads_for(all.len()) {
                new = all;
            }
        }
        // The shaders of one problem all have the same precision.
        let exact_product = match new.iter().any(|shader| shader.precision().is_emulated()) {
            true => Some(emulation_probe::exact_product(self.gpu).await?),
            false => None,
        };
        let programs = program::compile_all(device, &new, self.callbacks, exact_product).await?;
        for (shader, program) in new.into_iter().zip(programs) {
            self.programs.insert(shader.clone(), self.cache.insert(&shader, program.clone()));
            self.new_programs.push((shader, program));
        }
        Ok(())
    }

    /// Attaches the programs and the tables to a plan that was given to [`compile`](Self::compile).
    pub fn load(&mut self, exec_plan: ExecPlan, label: &Label) -> Result<CompiledPlan> {
        let mut resources = Vec::new();
        for (index, pass) in exec_plan.passes.iter().enumerate() {
            let [program, for_distant_sides] =
                exec_plan.shaders_of(index).map(|shader| Some(self.programs[&shader?].clone()));
            resources.push(PassResources {
                program,
                for_distant_sides,
                tables: self.table_buffer(pass.kernel.tables())?,
                filter_table: self.table_buffer(pass.filter())?,
            });
        }
        let labels = (0..resources.len()).map(|index| PassLabels::new(label, index)).collect();
        let shaders = exec_plan.fusion.as_ref().map(|fusion| fusion.shaders());
        let fused_programs = shaders.map(|both| both.map(|shader| self.programs[&shader].clone()));
        Ok(CompiledPlan { exec_plan, resources, fused_programs, labels })
    }

    /// Returns whether there are new programs or new large tables. Small tables are quick to upload
    /// with the first execution.
    pub fn needs_warm_up(&self) -> bool {
        self.has_new_large_tables || !self.new_programs.is_empty()
    }

    /// Makes the device finish the work that it would defer to the first use of the new objects.
    pub async fn warm_up(self, label: &Label) -> Result<()> {
        warm_up_programs(self.gpu, &label.with("warm-up"), &self.new_programs).await
    }

    /// Takes from the cache the shaders that it has. Returns the others, without duplicates.
    fn missing(&mut self, shaders: impl Iterator<Item = Shader>) -> Vec<Shader> {
        let mut missing = Vec::new();
        for shader in shaders {
            if self.programs.contains_key(&shader) {
                continue;
            }
            if let Some(program) = self.cache.get(&shader) {
                log::debug!("cache hit for a {}", program::describe(&shader));
                self.programs.insert(shader, program);
            } else if !missing.contains(&shader) {
                missing.push(shader);
            }
        }
        missing
    }

    /// Returns the buffer that holds these tables, or `None` if there are no tables.
    fn table_buffer(&mut self, tables: Tables) -> Result<Option<Arc<wgpu::Buffer>>> {
        if tables.is_empty() {
            return Ok(None);
        }
        if let Some(buffer) = self.tables.get(&tables) {
            return Ok(Some(buffer.clone()));
        }
        if let Some(buffer) = self.gpu.tables().get(&tables) {
            log::debug!("cache hit for a {}", table_cache::describe(&tables));
            return Ok(Some(buffer));
        }
        let contents = codegen::table_bytes(&tables)?;
        let label = Label::new(table_cache::describe(&tables));
        let buffer = buffer::with_contents_in_parts(
            self.gpu,
            &label,
            &contents,
            wgpu::BufferUsages::STORAGE,
        )?;
        let buffer = self.gpu.tables().insert(&tables, buffer);
        self.has_new_large_tables |= TableCache::is_large(&tables);
        self.tables.insert(tables, buffer.clone());
        Ok(Some(buffer))
    }
}
