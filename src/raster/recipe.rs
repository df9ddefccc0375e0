//! Gives the links of a chain their arrays, and a batch its pieces.

use super::Canvas;
use super::chain::{Chain, Link, Step};
use crate::error::ensure;
use crate::kernel::Tables;
use crate::recipe::Limits;
use crate::transform::{Placement, Problem};
use crate::{Layout, Precision, Result};

/// All the recipes of one plan, as the compute engine has them.
pub struct Menu {
    pub whole: Result<Recipe>,
    pub piece: Option<Recipe>,
    /// From a convolution's filter to its spectrum.
    pub filter: Option<Recipe>,
}

pub struct Recipe {
    /// As it lies on the device: its output has no gaps.
    pub problem: Problem,
    pub passes: Vec<Pass>,
}

pub struct Pass {
    pub source: Array,
    pub steps: Vec<Step>,
    pub target: Array,
}

#[derive(Clone)]
pub struct Array {
    pub shape: Vec<usize>,
    pub strides: Vec<usize>,
    pub is_complex: bool,
}

impl Menu {
    pub fn new(problem: &Problem, limits: Limits, canvas: Canvas) -> Result<Self> {
        limits.admit(problem)?;
        let convolution = problem.convolution.as_ref().filter(|_| !problem.is_empty());
        let filter = convolution.map(|convolution| {
            let (chain, given) = (Chain::of_filter(problem, convolution), convolution.given());
            let passes = passes(chain, Array::of(given), given.strides(), true);
            Recipe { problem: problem.clone(), passes }.fitting(canvas)
        });
        let filter = filter.transpose()?;
        let spectrum = filter.as_ref().map_or(Vec::new(), Recipe::spectrum_strides);
        let recipe = |piece: &Problem| {
            Recipe::new(piece, &spectrum).fitting(canvas).and_then(Recipe::within_its_cap)
        };

        // The arrays in between can be far larger than the sides, as when inputs overlap.
        let is_small = |recipe: Recipe| recipe.scratch_bytes() <= 8 * limits.leg_bytes();
        let piece = limits.piece(problem, |piece| recipe(piece).is_ok_and(is_small));
        let piece = piece.as_ref().map(recipe).transpose()?;
        match recipe(&problem.piece(problem.shape(), limits.buffer_bytes)) {
            Err(error) if piece.is_none() => Err(error),
            whole => Ok(Self { whole, piece, filter }),
        }
    }
}

impl Recipe {
    fn new(piece: &Problem, filter: &[usize]) -> Self {
        let output = piece.output.dense();
        let problem = Problem { output, placement: Placement::TwoBuffers, ..piece.clone() };
        if problem.is_empty() {
            return Self { problem, passes: Vec::new() };
        }
        let (chain, output) = (Chain::of_problem(&problem, filter), &problem.output);
        let is_complex = output.element().is_complex();
        let passes = passes(chain, Array::of(&problem.input), output.strides(), is_complex);
        Self { problem, passes }
    }

    /// The input, and then what each pass draws.
    pub fn arrays(&self) -> impl Iterator<Item = &Array> {
        let input = self.passes.first().map(|pass| &pass.source);
        input.into_iter().chain(self.passes.iter().map(|pass| &pass.target))
    }

    /// The size of each texture that the arrays take turns in. See [`Array::sheet`].
    pub fn sheet_texels(&self) -> [usize; 4] {
        let mut texels = [0; 4];
        for (i, array) in self.arrays().enumerate() {
            texels[array.sheet(i)] = array.texels().max(texels[array.sheet(i)]);
        }
        texels
    }

    pub fn scratch_bytes(&self) -> u64 {
        let sheets = self.sheet_texels().into_iter().zip([4, 4, 8, 8]);
        sheets.map(|(texels, bytes)| texels as u64 * bytes).sum()
    }

    /// Of a filter's recipe. A spectrum of length 1 serves the whole of its axis.
    pub fn spectrum_strides(&self) -> Vec<usize> {
        let Array { shape, strides, .. } = &self.passes[self.passes.len() - 1].target;
        shape.iter().zip(strides).map(|(&n, &stride)| if n > 1 { stride } else { 0 }).collect()
    }

    fn fitting(self, canvas: Canvas) -> Result<Self> {
        let tables = self.passes.iter().map(|pass| pass.tables().entries());
        let most = self.arrays().map(Array::texels).chain(tables).max().unwrap_or(0);
        ensure!(
            most <= canvas.texels(),
            Unsupported,
            "this {} needs an array of {most} points, but the device has no compute shaders, and its largest texture holds {}: plan a smaller transform",
            self.problem,
            canvas.texels()
        );
        Ok(self)
    }

    fn within_its_cap(self) -> Result<Self> {
        let (problem, need) = (&self.problem, self.scratch_bytes());
        let cap = problem.max_scratch_bytes.unwrap_or(u64::MAX);
        ensure!(
            need <= cap,
            InvalidArgument,
            "`max_scratch_bytes` is {cap}, but this {problem} needs at least {need} bytes of textures on a device without compute shaders"
        );
        Ok(self)
    }
}

/// Every array that is drawn has no gaps, and nests its axes as the `model` strides do.
fn passes(chain: Chain, mut source: Array, model: &[usize], ends_complex: bool) -> Vec<Pass> {
    let mut inside_out = Vec::from_iter(0..model.len());
    inside_out.sort_by_key(|&axis| model[axis]);
    let links = chain.finished.into_iter().map(|link| (link, true));
    let pass = |(Link { steps, shape }, is_complex)| {
        let (mut strides, mut next) = (vec![0; shape.len()], 1_usize);
        for &axis in &inside_out {
            (strides[axis], next) = (next, next.saturating_mul(shape[axis]));
        }
        let target = Array { shape, strides, is_complex };
        Pass { source: std::mem::replace(&mut source, target.clone()), steps, target }
    };
    links.chain([(chain.last, ends_complex)]).map(pass).collect()
}

impl Pass {
    pub fn tables(&self) -> Tables {
        Tables::new(Precision::Single, self.steps.iter().filter_map(Step::table).collect())
    }

    /// How far into its target it has to draw, for a `part` of the batch.
    pub fn texels(&self, part: &Problem) -> usize {
        if part.is_empty() {
            return 0;
        }
        let mut drawn = self.target.clone();
        part.batch_axes().for_each(|axis| drawn.shape[axis] = part.shape()[axis]);
        drawn.texels()
    }

    /// What a fragment fetches and writes. Each fetches all the inputs of its butterfly.
    pub fn bytes_per_texel(&self) -> u64 {
        let radix = self.steps.iter().find_map(Step::radix).unwrap_or(1);
        (radix * self.source.element_bytes() + self.target.element_bytes()) as u64
    }
}

impl Array {
    fn of(layout: &Layout) -> Self {
        let (shape, strides) = (layout.shape().to_vec(), layout.strides().to_vec());
        Self { shape, strides, is_complex: layout.element().is_complex() }
    }

    /// Which of four textures holds it as the `i`th array. A pass cannot read what it draws, so
    /// there are two for reals and two for complex numbers.
    pub fn sheet(&self, i: usize) -> usize {
        2 * usize::from(self.is_complex) + i % 2
    }

    pub fn texels(&self) -> usize {
        let reaches = self.shape.iter().zip(&self.strides).map(|(n, s)| s.saturating_mul(n - 1));
        reaches.fold(1, usize::saturating_add)
    }

    fn element_bytes(&self) -> usize {
        Precision::Single.element(self.is_complex).bytes()
    }
}
