//! Finds or creates the pipelines and the tables of a raster plan.

use std::collections::HashMap;

use web_time::Instant;

use super::compiled::{CompiledRaster, DrawResources};
use crate::ir::Tables;
use crate::raster::{self, Pass, RasterPlan};
use crate::runtime::device::buffer::{self, GENERAL};
use crate::runtime::device::gpu::Gpu;
use crate::runtime::device::table_cache;
use crate::runtime::primitives::capabilities::texture_limits;
use crate::runtime::primitives::draw::DrawPipeline;
use crate::runtime::primitives::error_scope::catch;
use crate::runtime::primitives::label::Label;
use crate::runtime::util::cache::Cache;
use crate::{Result, codegen};

pub type DrawPipelineCache = Cache<Shader, DrawPipeline>;

/// Everything that determines a render pipeline.
#[derive(Clone, PartialEq)]
pub struct Shader {
    wgsl: String,
    draws_complex: bool,
}

/// Takes pipelines from the cache where it can, and creates each buffer of tables once.
pub struct RasterLoader<'a> {
    gpu: &'a Gpu,
    cache: &'a DrawPipelineCache,
    tables: HashMap<Tables, wgpu::Buffer>,
}

impl<'a> RasterLoader<'a> {
    pub fn new(gpu: &'a Gpu, cache: &'a DrawPipelineCache) -> Self {
        Self { gpu, cache, tables: HashMap::new() }
    }

    pub async fn load(&mut self, exec_plan: RasterPlan, label: Label) -> Result<CompiledRaster> {
        let mut resources = Vec::new();
        for (number, pass) in (1..).zip(&exec_plan.passes) {
            let pipeline = self.pipeline(pass).await?;
            let tables = self.table_buffer(pass.tables())?;
            let label = label.with(format_args!("pass {number}"));
            resources.push(DrawResources { label, pipeline, tables });
        }
        Ok(CompiledRaster::new(label, exec_plan, resources))
    }

    async fn pipeline(&self, pass: &Pass) -> Result<DrawPipeline> {
        let device = self.gpu.device();
        let wgsl = raster::wgsl(pass, texture_limits(device).width);
        let shader = Shader { wgsl, draws_complex: pass.target.is_complex };
        if let Some(pipeline) = self.cache.get(&shader) {
            log::debug!("cache hit for a {}", describe(pass));
            return Ok(pipeline);
        }
        let start = Instant::now();
        let label = Label::new(describe(pass));
        let compile = || DrawPipeline::new(device, &label, &shader.wgsl, shader.draws_complex);
        let pipeline = catch(device, "compiling a render pass", compile).await?;
        log::debug!("compiled a {} in {:.1?}", describe(pass), start.elapsed());
        Ok(self.cache.insert(&shader, pipeline))
    }

    /// Returns the buffer that holds these tables, or `None` if there are no tables.
    fn table_buffer(&mut self, tables: Tables) -> Result<Option<wgpu::Buffer>> {
        if tables.is_empty() || self.tables.contains_key(&tables) {
            return Ok(self.tables.get(&tables).cloned());
        }
        let contents = codegen::table_bytes(&tables)?;
        let label = Label::new(table_cache::describe(&tables));
        let buffer = buffer::with_contents_in_parts(self.gpu, &label, &contents, GENERAL)?;
        self.tables.insert(tables, buffer.clone());
        Ok(Some(buffer))
    }
}

/// Describes a pass by its size and its steps, for labels and for the log.
fn describe(pass: &Pass) -> String {
    let steps = Vec::from_iter(pass.steps.iter().map(ToString::to_string)).join(", ");
    format!("render pipeline for {} fragments ({steps})", pass.target.texels())
}
