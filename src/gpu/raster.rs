//! A plan's render passes, on a device without compute shaders.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use super::commands::{Commands, Lap, Stamps};
use super::engine::Job;
use super::filter::check_is_set;
use super::scope::{catching, catching_now};
use crate::kernel::Tables;
use crate::raster::{Canvas, Draw, Menu, Pass, Pipeline, Recipe, Sheet, Sheets};
use crate::transform::{Portion, Problem};
use crate::{Context, Result};

pub struct Raster {
    /// As in the [`Menu`].
    whole: Result<Painter>,
    piece: Option<Painter>,
    filter: Option<Painter>,
    has_filter: AtomicBool,
}

/// A recipe, and what it needs on the device.
struct Painter {
    recipe: Recipe,
    /// Each pass's pipeline and tables.
    tools: Vec<(Pipeline, Option<Sheet>)>,
    /// Made at first use. Executions share them, since none leaves anything there for another.
    sheets: std::sync::OnceLock<Sheets>,
}

/// A draw, with the index of its pass and its traffic.
pub struct Stroke(Draw, usize, u64);

impl Raster {
    pub async fn new(context: &Context, problem: &Problem) -> Result<Self> {
        let Menu { whole, piece, filter } = Menu::new(problem, context.limits(), canvas(context))?;
        let mut shop = Shop { context, tables: HashMap::new() };
        let whole = match whole {
            Ok(recipe) => Ok(shop.equip(recipe).await?),
            Err(too_large) => Err(too_large),
        };
        let (piece, filter) = (shop.equip_any(piece).await?, shop.equip_any(filter).await?);
        Ok(Self { whole, piece, filter, has_filter: AtomicBool::new(false) })
    }

    pub fn recipe(&self, portion: Portion) -> Result<&Recipe> {
        portion.of(&self.whole, &self.piece).map(|painter| &painter.recipe)
    }

    pub fn host_recipe(&self) -> &Recipe {
        self.recipe(Portion::Piece).expect("a plan can run in some way")
    }

    pub fn record(&self, context: &Context, job: &Job<'_>, commands: &mut Commands) -> Result<()> {
        let (strokes, [input, output]) = (self.bind(context, job)?, &job.sides);
        let sheets = job.portion.of(&self.whole, &self.piece)?.sheets(context)?;
        if let [first, .., last] = &sheets.0[..] {
            first.fill(commands.encoder(), input.buffer, job.part.input.span());
            strokes.iter().for_each(|stroke| commands.add(stroke, None));
            last.empty(commands.encoder(), output.buffer, job.part.output.span());
        }
        Ok(())
    }

    pub fn bind(&self, context: &Context, job: &Job<'_>) -> Result<Vec<Stroke>> {
        check_is_set(self.filter.is_none() || self.has_filter.load(Ordering::Acquire))?;
        let (mut spectrum, mut first_bin) = (None, 0);
        if let Some(filter) = &self.filter {
            let skipped = job.part.corner.iter().zip(filter.recipe.spectrum_strides());
            first_bin = skipped.map(|(index, stride)| index * stride).sum();
            spectrum = filter.sheets(context)?.0.last();
        }
        let painter = job.portion.of(&self.whole, &self.piece)?;
        painter.bind(context, |pass| pass.texels(job.part), spectrum, first_bin)
    }

    pub fn record_filter(
        &self,
        context: &Context,
        taps: &wgpu::Buffer,
        commands: &mut Commands,
    ) -> Result<()> {
        if let Some(filter) = &self.filter {
            let strokes = filter.bind(context, |pass| pass.target.texels(), None, 0)?;
            let texels = filter.recipe.passes[0].source.texels();
            filter.sheets(context)?.0[0].fill(commands.encoder(), taps, texels);
            strokes.iter().for_each(|stroke| commands.add(stroke, None));
        }
        self.has_filter.store(true, Ordering::Release);
        Ok(())
    }
}

impl Painter {
    fn sheets(&self, context: &Context) -> Result<&Sheets> {
        if let Some(sheets) = self.sheets.get() {
            return Ok(sheets);
        }
        let doing = format!("allocating {} bytes of textures", self.recipe.scratch_bytes());
        let new = || Sheets::new(context.device(), canvas(context), &self.recipe);
        catching_now(context.device(), doing, new).map(|new| self.sheets.get_or_init(|| new))
    }

    fn bind(
        &self,
        context: &Context,
        texels: impl Fn(&Pass) -> usize,
        spectrum: Option<&Sheet>,
        first_bin: usize,
    ) -> Result<Vec<Stroke>> {
        let (Sheets(sheets), uniform) = (self.sheets(context)?, [first_bin as u32, 0, 0, 0]);
        let usage = wgpu::BufferUsages::UNIFORM;
        let uniform = context.filled("wgfft arguments", bytemuck::bytes_of(&uniform), usage)?;
        let stroke = |(i, (pass, (pipeline, tables))): (usize, (&Pass, &(Pipeline, Option<_>)))| {
            // The source stands in for what a pass does not read.
            let read = [None, tables.as_ref(), spectrum].map(|sheet| sheet.unwrap_or(&sheets[i]));
            let draw =
                pipeline.bind(context.device(), (read, &uniform), (&sheets[i + 1], texels(pass)));
            Stroke(draw, i, texels(pass) as u64 * pass.bytes_per_texel())
        };
        Ok(self.recipe.passes.iter().zip(&self.tools).enumerate().map(stroke).collect())
    }
}

impl Lap for Stroke {
    fn pass(&self) -> usize {
        self.1
    }

    fn bytes(&self) -> u64 {
        self.2
    }

    fn record(&self, encoder: &mut wgpu::CommandEncoder, stamps: Option<Stamps<'_>>) {
        let writes = stamps.map(|(query_set, [start, end])| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: start,
            end_of_pass_write_index: end,
        });
        self.0.record(encoder, writes);
    }
}

/// Makes each pipeline and each set of tables of a plan once.
struct Shop<'a> {
    context: &'a Context,
    tables: HashMap<Tables, Sheet>,
}

impl Shop<'_> {
    async fn equip_any(&mut self, recipe: Option<Recipe>) -> Result<Option<Painter>> {
        match recipe {
            Some(recipe) => self.equip(recipe).await.map(Some),
            None => Ok(None),
        }
    }

    async fn equip(&mut self, recipe: Recipe) -> Result<Painter> {
        let mut tools = Vec::new();
        for pass in &recipe.passes {
            tools.push((self.pipeline(pass).await?, self.sheet_of(pass.tables())?));
        }
        Ok(Painter { recipe, tools, sheets: Default::default() })
    }

    async fn pipeline(&self, pass: &Pass) -> Result<Pipeline> {
        let (device, cache) = (self.context.device(), &self.context.shared.pipelines);
        let key = (pass.wgsl(canvas(self.context).width), pass.target.is_complex);
        if let Some(pipeline) = cache.get(&key) {
            return Ok(pipeline);
        }
        let new = || Pipeline::new(device, &key.0, key.1);
        Ok(cache.insert(&key, catching(device, "compiling a render pass".into(), new).await?))
    }

    fn sheet_of(&mut self, tables: Tables) -> Result<Option<Sheet>> {
        if tables.is_empty() || self.tables.contains_key(&tables) {
            return Ok(self.tables.get(&tables).cloned());
        }
        let (context, entries) = (self.context, tables.entries());
        let new = || Sheet::new(context.device(), canvas(context), entries, true);
        let sheet = catching_now(context.device(), "allocating tables".into(), new)?;
        let mut commands = context.commands();
        sheet.fill(commands.encoder(), &context.upload(&tables.compute())?, entries);
        commands.submit()?;
        Ok(Some(self.tables.entry(tables).or_insert(sheet).clone()))
    }
}

fn canvas(context: &Context) -> Canvas {
    Canvas::of(&context.device().limits())
}
