use std::fmt;
use std::sync::Arc;

use super::bindings::Bindings;
use super::compiled::Compiled;
use super::convoy::Progress;
use super::filter::Filter;
use super::scratch::Scratch;
use super::stock::Stock;
use crate::error::ensure;
use crate::kernel::{Kernel, slots};
use crate::recipe::{Lesson, Menu, Recipe};
use crate::transform::Problem;
use crate::{Context, Layout, Result, Transform};

/// A transform that is ready to run, any number of times and from any number of threads.
///
/// Printing it with `{}` tells what it will do: its dispatches, radices, scratch and traffic.
/// Clones share the device's objects.
#[derive(Clone)]
pub struct Plan {
    pub(super) context: Context,
    pub(super) transform: Transform,
    pub(super) problem: Problem,
    /// What was measured for it, if anything.
    pub(super) lesson: Option<Arc<Lesson>>,
    /// As in the [`Menu`].
    pub(super) whole: Result<Arc<Compiled>>,
    pub(super) piece: Option<Arc<Compiled>>,
    pub(super) filter: Arc<Filter>,
    pub(super) bindings: Bindings,
    pub(super) scratch: Scratch,
    pub(super) progress: Option<Arc<Progress>>,
}

impl Plan {
    /// Shares what it can with a `relative`.
    pub(super) async fn new(
        context: &Context,
        transform: Transform,
        relative: Option<&Plan>,
    ) -> Result<Self> {
        let problem = transform.check()?;
        let slots = slots(&problem.callbacks, problem.precision)?;
        let lesson = match relative {
            Some(plan) => plan.lesson.clone(),
            None => context.lesson(&transform).await?,
        };
        let overruling = lesson.as_ref().map_or(&[][..], |lesson| &lesson.overruling);
        let menu = Menu::new(&problem, &context.shared.planner, overruling)?;
        let mut stock = Stock::new(context, &slots);
        relative.iter().flat_map(|plan| plan.compiled()).for_each(|it| stock.inherit(it));

        stock
            .compile(&menu.recipes(), || counterpart(context, &transform).unwrap_or_default())
            .await?;
        let whole = match menu.whole {
            Ok(recipe) => Ok(Arc::new(stock.equip(recipe)?)),
            Err(too_large) => Err(too_large),
        };
        let piece = menu.piece.map(|recipe| stock.equip(recipe)).transpose()?.map(Arc::new);
        let mut filter = Filter::default();
        for (recipe, bytes) in menu.filter {
            let sink = context.allocate("wgfft filter", bytes, wgpu::BufferUsages::STORAGE)?;
            filter.steps.push((stock.equip(recipe)?, sink));
        }
        // A plan that finds everything in the caches is made without the device.
        if stock.has_anything_new() {
            stock.warm().await?;
            context.stock_pool(&problem).await?;
        }
        Ok(Self {
            context: context.clone(),
            transform,
            problem,
            lesson,
            whole,
            piece,
            filter: Arc::new(filter),
            bindings: Bindings::new(slots),
            scratch: Scratch::default(),
            progress: None,
        })
    }

    pub(super) fn for_buffers(&self) -> Result<&Compiled> {
        self.whole.as_deref().map_err(Clone::clone)
    }

    pub(super) fn compiled(&self) -> impl Iterator<Item = &Compiled> {
        self.whole.iter().chain(&self.piece).map(Arc::as_ref)
    }

    /// The async form of [`inverse`](Self::inverse).
    pub async fn inverse_async(&self) -> Result<Plan> {
        ensure!(
            self.problem.is_plain(),
            InvalidTransform,
            "a window, a form or a callback has no inverse: plan the opposite transform without them"
        );
        let inverse =
            Self::new(&self.context, self.transform.clone().inverse(), Some(self)).await?;
        let inverse = match &self.scratch {
            Scratch::Lent(buffer) => inverse.with_scratch(buffer)?,
            own => Self { scratch: own.clone(), ..inverse },
        };
        match self.problem.outer_count() {
            count if count < inverse.problem.outer_count() => inverse.with_batch(count),
            _ => Ok(inverse),
        }
    }

    /// This plan over only the first `count` entries of its outermost batch axis, as for the last
    /// block of a stream. It is cheap: nothing is compiled, and nothing allocated on the device.
    pub fn with_batch(&self, count: usize) -> Result<Plan> {
        Ok(Self { problem: self.problem.with_outer_count(count)?, ..self.clone() })
    }

    /// Where the input lies: its shape, strides and span.
    pub fn input(&self) -> &Layout {
        &self.problem.input
    }

    /// Where the output lies: its shape, strides and span.
    pub fn output(&self) -> &Layout {
        &self.problem.output
    }

    /// How many dispatches one execution takes: on buffers, or in all its pieces if only the host
    /// can hold its data.
    pub fn dispatches(&self) -> usize {
        let (recipe, parts) = self.execution();
        parts.map(|part| recipe.dispatches(&part)).sum()
    }

    fn execution(&self) -> (&Recipe, impl Iterator<Item = Problem>) {
        let recipe = &self.compiled().next().expect("a plan can run in some way").recipe;
        (recipe, self.problem.blocks(&recipe.problem).map(|block| recipe.problem.holding(&block)))
    }
}

/// A single transform and a batch of them may differ in their kernels. These are the other's.
fn counterpart(context: &Context, transform: &Transform) -> Option<Vec<Kernel>> {
    let problem = transform.counterpart()?.check().ok()?;
    Some(Menu::new(&problem, &context.shared.planner, &[]).ok()?.into_main().kernels().collect())
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (recipe, parts) = self.execution();
        recipe.explain(f, &self.problem, parts)?;
        if let Some(piece) = &self.piece {
            let pieces = self.problem.blocks(&piece.recipe.problem).len();
            let only = if self.whole.is_err() { " only" } else { "" };
            write!(f, "\npieces: {pieces}, from host memory{only}")?;
        }
        let filtering =
            self.filter.steps.iter().map(|(it, _)| it.recipe.dispatches(&it.recipe.problem));
        if let count @ 1.. = filtering.sum::<usize>() {
            write!(f, "\nsetting the filter: {count} more, once")?;
        }
        self.lesson
            .iter()
            .try_for_each(|lesson| writeln!(f).and_then(|()| fmt::Display::fmt(lesson, f)))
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
