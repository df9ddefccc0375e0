//! Finds a plan's pipelines and tables: among those at hand, in the context's caches, or anew.

use std::collections::HashMap;

use super::program::{Program, compile};
use super::scope::catching;
use crate::kernel::{Kernel, Tables};
use crate::{Context, Result};

/// Larger tables live only as long as their plans, so that the cache stays small in bytes too.
const LARGEST_CACHED_TABLES: u64 = 1 << 20;

#[derive(Default)]
pub struct Stock {
    pub programs: HashMap<Kernel, Program>,
    pub buffers: HashMap<Tables, wgpu::Buffer>,
}

impl Stock {
    pub async fn program(&mut self, context: &Context, kernel: Kernel) -> Result<Program> {
        let (cache, device) = (&context.0.programs, context.device());
        if let Some(program) = self.programs.get(&kernel).cloned().or_else(|| cache.get(&kernel)) {
            return Ok(program);
        }
        let doing = format!("compiling a kernel for {} points", kernel.tile.length);
        let program = catching(device, doing, || compile(device, &kernel)).await?;
        Ok(cache.insert(&kernel, program))
    }

    pub fn buffer(&mut self, context: &Context, tables: Tables) -> Result<Option<wgpu::Buffer>> {
        let cache = &context.0.tables;
        let known = self.buffers.get(&tables).cloned().or_else(|| cache.get(&tables));
        if known.is_some() || tables.is_empty() {
            return Ok(known);
        }
        let buffer =
            context.filled("wgfft tables", &tables.compute(), wgpu::BufferUsages::STORAGE)?;
        if tables.bytes() <= LARGEST_CACHED_TABLES {
            cache.insert(&tables, buffer.clone());
        }
        self.buffers.insert(tables, buffer.clone());
        Ok(Some(buffer))
    }
}
