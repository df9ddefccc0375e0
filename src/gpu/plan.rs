use std::fmt;

use super::program::Program;
use super::scratch::Scratch;
use super::stock::Stock;
use crate::recipe::Recipe;
use crate::{Context, Layout, Result, Transform};

/// A transform that is ready to run, any number of times and from any number of threads.
///
/// Printing it with `{}` tells what it will do: its dispatches, radices, scratch and traffic.
/// Clones share the device's objects.
#[derive(Clone)]
pub struct Plan {
    pub(super) context: Context,
    pub(super) transform: Transform,
    pub(super) recipe: Recipe,
    /// One for each of the recipe's passes.
    pub(super) resources: Vec<Resources>,
    pub(super) scratch: Scratch,
}

/// What a pass needs on the device.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Resources {
    pub program: Program,
    pub for_distant_sides: Option<Program>,
    pub tables: Option<wgpu::Buffer>,
    pub filter: Option<wgpu::Buffer>,
}

impl Plan {
    /// Takes what it can from a `relative`, whatever the context's caches have forgotten.
    pub(super) async fn new(
        context: &Context,
        transform: Transform,
        relative: Option<&Plan>,
    ) -> Result<Self> {
        let recipe = Recipe::new(transform.check()?, &context.0.planner)?;
        let mut stock = relative.map(Self::stock).unwrap_or_default();
        let mut resources = Vec::new();
        for pass in &recipe.passes {
            let mut for_distant_sides = None;
            if let Some(kernel) = recipe.kernel_for_distant_sides(pass) {
                for_distant_sides = Some(stock.program(context, kernel).await?);
            }
            resources.push(Resources {
                program: stock.program(context, pass.kernel.clone()).await?,
                for_distant_sides,
                tables: stock.buffer(context, pass.kernel.tables())?,
                filter: stock.buffer(context, pass.filter())?,
            });
        }
        Ok(Self {
            context: context.clone(),
            transform,
            recipe,
            resources,
            scratch: Scratch::default(),
        })
    }

    fn stock(&self) -> Stock {
        let mut stock = Stock::default();
        for (pass, resources) in self.recipe.passes.iter().zip(self.resources.clone()) {
            stock.programs.insert(pass.kernel.clone(), resources.program);
            stock.programs.extend(
                self.recipe.kernel_for_distant_sides(pass).zip(resources.for_distant_sides),
            );
            stock.buffers.extend(resources.tables.map(|buffer| (pass.kernel.tables(), buffer)));
            stock.buffers.extend(resources.filter.map(|buffer| (pass.filter(), buffer)));
        }
        stock
    }

    /// The async form of [`inverse`](Self::inverse).
    pub async fn inverse_async(&self) -> Result<Plan> {
        let inverse =
            Self::new(&self.context, self.transform.clone().inverse(), Some(self)).await?;
        let inverse = match &self.scratch {
            Scratch::Lent(buffer) => inverse.with_scratch(buffer)?,
            own => Self { scratch: own.clone(), ..inverse },
        };
        match self.recipe.problem.outer_count() {
            count if count < inverse.recipe.problem.outer_count() => inverse.with_batch(count),
            _ => Ok(inverse),
        }
    }

    /// This plan over only the first `count` entries of its outermost batch axis, as for the last
    /// block of a stream. It is cheap: nothing is compiled, and nothing allocated on the device.
    pub fn with_batch(&self, count: usize) -> Result<Plan> {
        Ok(Self { recipe: self.recipe.with_outer_count(count)?, ..self.clone() })
    }

    /// Where the input lies: its shape, strides and span.
    pub fn input(&self) -> &Layout {
        &self.recipe.problem.input
    }

    /// Where the output lies: its shape, strides and span.
    pub fn output(&self) -> &Layout {
        &self.recipe.problem.output
    }

    /// How many dispatches one execution takes.
    pub fn dispatches(&self) -> usize {
        self.recipe.dispatches()
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.recipe.fmt(f)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("transform", &self.transform)
            .field("dispatches", &self.dispatches())
            .finish_non_exhaustive()
    }
}
