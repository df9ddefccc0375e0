//! The steps of a kernel that transforms or convolves whole lines.
//!
//! The kernel is first laid out as a list of [`Phase`]s. An exchange through workgroup memory then goes
//! between each two.

use super::body::KernelBody;
use crate::ir::{
    Map, PointGroup, Rader, Renumbering, Stage, Step, ThreadLayout, ThreadOrder, Trig, View,
};
use crate::planner::model::{Algorithm, KernelConfig, KernelSpec, Line, LineOperation};
use crate::planner::subproblem::{Array, Subproblem};
use crate::side::Io;
use crate::target::DeviceProfile;

/// The steps that run while each thread keeps the same points.
#[derive(Clone)]
struct Phase {
    /// Its thread order is a placeholder until [`join_phases`] sets it.
    layout: ThreadLayout,
    steps: Vec<Step>,
}

impl Phase {
    fn new(group: PointGroup, points: usize, steps: Vec<Step>) -> Self {
        Self { layout: ThreadLayout::new(group, points, ThreadOrder::PointsFirst), steps }
    }

    /// Makes the load or exchange before this phase fetch its points in another order.
    fn read_renumbered(&mut self, source: Renumbering) {
        self.layout.source = Some(source);
        self.steps.insert(0, Step::ResetIndices);
    }
}

pub fn transform_body(
    node: &Subproblem,
    config: &KernelConfig,
    profile: &DeviceProfile,
) -> KernelBody {
    let spec = config.spec;
    let has_callback = node.filter.as_ref().is_some_and(|filter| filter.callback.is_some());
    let mut phases = phases(config, if has_callback { Map::Callback } else { Map::Filter });
    add_maps(&mut phases, &node.maps.input, &node.maps.output);
    add_steps(&mut phases, node.line_steps.clone());
    let mut views = node.arrays.as_ref().map(|array| view(config, array));
    if would_store_every_fourth_real(node, config) {
        phases.push(one_real_at_a_time(config));
        views.output = View::Real;
    }
    KernelBody {
        tile: config.tile,
        steps: join_phases(phases, config),
        views,
        points_in_memory: spec.is_bluestein().then(|| spec.points_moved()),
        workgroup_memory: config.workgroup_memory(profile),
        isolates_stages: config.must_isolate_stages(profile),
    }
}

fn view(config: &KernelConfig, array: &Array) -> View {
    let line = config.spec.line;
    match (array.point_type.is_complex(), line.operation) {
        (false, _) if line.packs_reals() => View::PairedReals,
        (false, _) => View::Real,
        (true, LineOperation::FromReal)
            if config.spec.has_real_stages() && !config.staged.output =>
        {
            View::FoldedSpectrum { length: line.length, period: config.last_stage().span }
        }
        (true, LineOperation::FromReal | LineOperation::ToReal) if !line.is_block() => {
            View::HalfSpectrum { length: line.length }
        }
        (true, _) => View::Complex,
    }
}

/// Returns whether this ends in the C2R of a DCT-III or a DST-III of rows. Each thread holds two adjacent reals,
/// and the index map puts them at a distance of two, so each store would write a quarter of each sector.
fn would_store_every_fourth_real(node: &Subproblem, config: &KernelConfig) -> bool {
    let (line, output) = (config.spec.line, &node.arrays.output);
    let has_whole_lines =
        output.full_line.as_ref().is_none_or(|full| full.padded_length == line.length);
    matches!(line.operation, LineOperation::ToReal | LineOperation::RealConvolution)
        && line.packs_reals()
        && line.orders.output == ThreadOrder::PointsFirst
        && !config.staged.output
        && !config.spec.is_bluestein()
        && has_whole_lines
        && output.index_maps.first().is_some_and(|(_, index_map)| index_map.max_step() == Some(2))
}

/// Gives adjacent threads adjacent reals, so that each store writes half of each sector.
fn one_real_at_a_time(config: &KernelConfig) -> Phase {
    let steps = vec![Step::Map(Map::SelectPart)];
    let mut phase = Phase::new(PointGroup::Real, config.tile.length, steps);
    phase.read_renumbered(Renumbering::Paired);
    phase
}

/// `product` is what a convolution applies to its spectrum.
fn phases(config: &KernelConfig, product: Map) -> Vec<Phase> {
    let (KernelSpec { line, algorithm }, stages) = (config.spec, &config.stages[..]);
    if let LineOperation::ShortTrig(trigs) = line.operation {
        return short_trig(stages, trigs);
    }
    let mut phases = match algorithm {
        Algorithm::Bluestein { .. } => bluestein(config),
        Algorithm::Rader { prime } => rader(config, prime),
        Algorithm::RealStockham if line.operation == LineOperation::ToReal => odd_c2r(stages),
        Algorithm::RealStockham => odd_r2c(config),
        _ if line.is_real() && line.is_block() => return real_block(config),
        _ if line.operation == LineOperation::RealConvolution && line.packs_reals() => {
            return even_real_convolution(config, product);
        }
        _ if config.spec.convolves() => convolution(stages, &conjugated_product(product)),
        _ => stockham(stages),
    };
    if line.packs_reals() {
        let position = if line.operation == LineOperation::ToReal { 0 } else { phases.len() };
        phases.insert(position, real_pre_post(config));
    }
    phases
}

fn stockham(stages: &[Stage]) -> Vec<Phase> {
    let phase = |&stage: &Stage| {
        let group = PointGroup::Butterfly { radix: stage.radix, segment: stage.segment() };
        Phase::new(group, stage.points, vec![Step::Stage(stage)])
    };
    stages.iter().map(phase).collect()
}

/// Each stage's results are folded into half spectra for the next exchange. A store does its own folding.
fn odd_r2c(config: &KernelConfig) -> Vec<Phase> {
    let mut phases = stockham(&config.stages);
    for (phase, &stage) in phases.iter_mut().zip(&config.stages) {
        let length = stage.combined_points();
        phase.steps = vec![Step::RealStage { stage, is_forward: true }];
        if stage != config.last_stage() || config.staged.output {
            phase.steps.push(Step::Map(Map::Hermitian { length, bins: length }));
            phase.steps.push(Step::Renumber(Renumbering::Folded { length }));
        }
    }
    phases
}

/// Each stage takes the upper bins of its butterflies from their conjugates in the half spectra.
fn odd_c2r(stages: &[Stage]) -> Vec<Phase> {
    let phase = |&stage: &Stage| {
        let (Stage { radix, span, .. }, length) = (stage, stage.combined_points());
        let steps = vec![
            Step::Map(Map::Hermitian { length, bins: length }),
            Step::RealStage { stage, is_forward: false },
        ];
        let group = PointGroup::HalfSpectrumButterfly { radix, span };
        let mut phase = Phase::new(group, stage.half_spectra_points(), steps);
        phase.read_renumbered(Renumbering::Folded { length });
        phase
    };
    stages.iter().map(phase).collect()
}

/// Each axis has one stage, whose radix is the axis's whole length.
fn short_trig(stages: &[Stage], trigs: [Trig; 3]) -> Vec<Phase> {
    let mut phases = stockham(stages);
    for ((phase, &stage), trig) in phases.iter_mut().zip(stages).zip(trigs) {
        phase.steps = vec![Step::Trig(stage, trig)];
    }
    phases
}

/// Returns the post-processing of an R2C of even length, or the pre-processing of such a C2R.
fn real_pre_post(config: &KernelConfig) -> Phase {
    let line = config.spec.line;
    let (length, is_forward) = (line.points(), line.operation != LineOperation::ToReal);
    let group = PointGroup::SymmetricPair { length, rows: line.rows() };
    Phase::new(group, config.tile.length, vec![Step::RealPrePost { length, is_forward }])
}

/// A forward transform after these steps gives the conjugate of the product's inverse transform.
fn conjugated_product(product: Map) -> [Step; 2] {
    [product, Map::Conjugate].map(Step::Map)
}

/// Puts `product` between the two halves of `stages`. No exchange is needed there, since the last
/// forward butterfly leaves each thread with the inputs of its first inverse one.
fn convolution(stages: &[Stage], product: &[Step]) -> Vec<Phase> {
    let (mut phases, middle) = (stockham(stages), stages.len() / 2);
    let first_inverse = phases.remove(middle);
    phases[middle - 1].steps.extend([product, &first_inverse.steps].concat());
    phases
}

/// Convolves a real line of even length. The product with the filter goes between the
/// post-processing and the pre-processing.
fn even_real_convolution(config: &KernelConfig, product: Map) -> Vec<Phase> {
    let mut middle = real_pre_post(config);
    middle.steps.extend(conjugated_product(product));
    middle.steps.push(Step::RealPrePost { length: config.spec.line.points(), is_forward: false });
    let mut phases = stockham(&config.stages);
    phases.insert(config.stages.len() / 2, middle);
    phases
}

/// Bluestein's algorithm within one kernel. `algorithms/bluestein.rs` explains it.
fn bluestein(config: &KernelConfig) -> Vec<Phase> {
    let (chirp, points) = (config.spec.line.chirp(), config.spec.points_moved());
    let length = chirp.length;
    let before =
        Map::Chirp { length, keep: points.input.min(length), is_one_sided: chirp.is_one_sided() };
    let after = Map::Chirp { length, keep: points.output, is_one_sided: false };
    let mut phases = convolution(&config.stages, &conjugated_product(Map::ChirpSpectrum(chirp)));
    add_maps(&mut phases, &[before], &[Map::Conjugate, after]);
    phases
}

/// Rader's convolution takes the place of a first stage of radix `prime`, and leaves its results where
/// that stage would.
fn rader(config: &KernelConfig, prime: usize) -> Vec<Phase> {
    let line = config.spec.line;
    let count = 2 * config.stages.iter().filter(|stage| stage.is_inverse).count();
    // If each transform has one stage, the product is in Rader's first phase. That is the kernel's
    // first phase too, unless a C2R's pre-processing precedes it.
    let has_pre_processing = line.packs_reals() && line.operation == LineOperation::ToReal;
    let order = thread_order(line, count / 2 - 1 + usize::from(has_pre_processing));
    let rader = Rader { prime, columns: line.points() / prime, order };
    let generator_order =
        |row_stride, column_stride| Renumbering::Rader { rader, row_stride, column_stride };
    let mut phases = convolution(&config.stages[..count], &[Step::RaderMultiply(rader)]);
    phases[0].read_renumbered(generator_order(rader.columns, 1));
    phases[count - 2].steps.push(Step::Renumber(generator_order(1, prime)));
    [phases, stockham(&config.stages[count..])].concat()
}

/// A block whose innermost axis is real. The stages of the outer axes work on rows of `n / 2 + 1` bins,
/// and those of the inner axis on rows of another length, so the points are renumbered between them.
fn real_block(config: &KernelConfig) -> Vec<Phase> {
    let line @ Line { length, .. } = config.spec.line;
    let inner_stages = (1..)
        .find(|&count| config.radices[..count].iter().product::<usize>() == line.points())
        .expect("the first radices are those of the innermost axis");
    let (mut phases, bins) = (stockham(&config.stages), line.bins());
    let is_forward = line.operation == LineOperation::FromReal;
    let position = if is_forward { inner_stages } else { phases.len() - inner_stages };
    if line.packs_reals() {
        phases.insert(position, real_pre_post(config));
    }
    let (phase, rows) =
        (&mut phases[position], Renumbering::Rows { from: bins, to: line.points() });
    if is_forward {
        phase.read_renumbered(rows);
    } else if line.packs_reals() {
        phase.steps.insert(0, Step::Map(Map::Hermitian { length, bins }));
        phase.steps.push(Step::Renumber(rows));
    } else {
        phase.steps.insert(0, Step::Map(Map::Hermitian { length, bins: length }));
        phase.read_renumbered(Renumbering::Folded { length });
    }
    phases
}

/// Adds pointwise steps at the start of the first phase and at the end of the last.
fn add_maps(phases: &mut [Phase], before: &[Map], after: &[Map]) {
    add_steps(
        phases,
        Io::new(before, after).map(|maps| maps.iter().copied().map(Step::Map).collect()),
    );
}

fn add_steps(phases: &mut [Phase], Io { input: before, output: after }: Io<Vec<Step>>) {
    phases[0].steps.splice(..0, before);
    phases[phases.len() - 1].steps.extend(after);
}

/// Returns the order of the threads in the phase with this index. If the two sides need different
/// orders, the first exchange transposes at no extra cost.
fn thread_order(line: Line, phase: usize) -> ThreadOrder {
    if phase == 0 { line.orders.input } else { line.orders.output }
}

/// Starts with a load, puts an exchange between each two phases, and ends with a store.
fn join_phases(mut phases: Vec<Phase>, config: &KernelConfig) -> Vec<Step> {
    let (line, points) = (config.spec.line, config.spec.points_moved());
    for (i, phase) in phases.iter_mut().enumerate() {
        phase.layout.order = thread_order(line, i);
    }
    // A side with `config.staged` is accessed in memory order, which takes one more exchange.
    let groups = Io::new(PointGroup::Single, PointGroup::for_texels(line.lines_per_texel));
    if config.staged.input {
        phases.insert(0, Phase::new(groups.input, points.input, Vec::new()));
    }
    if config.staged.output {
        phases.push(Phase::new(groups.output, points.output, Vec::new()));
    }
    let mut steps = Vec::new();
    for (i, phase) in phases.into_iter().enumerate() {
        steps.push(if i == 0 { Step::Load(phase.layout) } else { Step::Exchange(phase.layout) });
        steps.extend(phase.steps);
    }
    steps.push(Step::Store);
    steps
}
