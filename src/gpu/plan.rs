use std::fmt;

use super::program::Program;
use crate::recipe::{Pass, Recipe};
use crate::{Context, Layout, Result, Transform};

/// A transform that is ready to run, any number of times and from any number of threads.
///
/// Printing it with `{}` tells what it will do: its dispatches, radices, scratch and traffic.
/// Clones share the device's objects.
#[derive(Clone)]
pub struct Plan {
    pub(super) context: Context,
    transform: Transform,
    pub(super) recipe: Recipe,
    /// One for each of the recipe's passes.
    pub(super) resources: Vec<Resources>,
    pub(super) scratch: Option<wgpu::Buffer>,
}

/// What a pass needs on the device.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Resources {
    pub program: Program,
    pub tables: Option<wgpu::Buffer>,
}

impl Plan {
    /// Takes what it can from a `relative`, whatever the context's caches have forgotten.
    pub(super) async fn new(
        context: &Context,
        transform: Transform,
        relative: Option<&Plan>,
    ) -> Result<Self> {
        let recipe = Recipe::new(transform.check()?, context.planning_limits())?;
        let mut resources = Vec::new();
        for Pass { kernel, .. } in &recipe.passes {
            let inherited = |suits: &dyn Fn(&Pass) -> bool| {
                let relative = relative?;
                let index = relative.recipe.passes.iter().position(suits)?;
                Some(relative.resources[index].clone())
            };
            let same_kernel = inherited(&|pass| pass.kernel == *kernel);
            let same_tables = inherited(&|pass| pass.kernel.tables() == kernel.tables());
            resources.push(Resources {
                program: match same_kernel {
                    Some(same) => same.program,
                    None => context.program(kernel).await?,
                },
                tables: match same_tables {
                    Some(same) => same.tables,
                    None => context.table_buffer(&kernel.tables())?,
                },
            });
        }
        let inherited = relative.and_then(|relative| relative.scratch.clone());
        let scratch = match (recipe.scratch_bytes, inherited) {
            (0, _) => None,
            (bytes, Some(scratch)) if scratch.size() >= bytes => Some(scratch),
            (bytes, _) => {
                Some(context.allocate("wgfft scratch", bytes, wgpu::BufferUsages::STORAGE)?)
            }
        };
        Ok(Self { context: context.clone(), transform, recipe, resources, scratch })
    }

    /// The async form of [`inverse`](Self::inverse).
    pub async fn inverse_async(&self) -> Result<Plan> {
        let inverse =
            Self::new(&self.context, self.transform.clone().inverse(), Some(self)).await?;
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

    /// How many dispatches one execution takes. Each is one pass over the data.
    pub fn dispatches(&self) -> usize {
        self.recipe.passes.len()
    }

    /// How much device memory the plan needs for intermediate results.
    pub fn scratch_bytes(&self) -> u64 {
        self.recipe.scratch_bytes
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
