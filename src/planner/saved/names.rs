//! Names problems and choices. Users store these names, so they must never change, unlike the text of
//! a printed plan.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::Display;

use crate::ir::{ThreadOrder, Word};
use crate::planner::choice::{Choice, FusionChoice, Grouping, Padding, SplitAxis};
use crate::planner::exec_plan::ExecPlan;
use crate::planner::model::{
    Algorithm, Decomposition, FusedTiles, KernelConfig, Line, LineOperation,
};
use crate::problem::{FourierKind, Operation, Placement, Problem};
use crate::side::{Io, Side};
use crate::{Basis, Mode, Precision, Storage};

/// Names the class of problems that share wisdom, or returns `None` if the problem is empty.
///
/// Its members have the same lengths, the same order of axes in memory, and about the same size. A
/// C2R has the name of the R2C that it undoes. Nothing here depends on the cost model, so a name
/// outlives any change to that.
pub fn problem_name(problem: &Problem) -> Option<String> {
    let problem = &problem.for_choosing_kernels();
    // This rounds up, so that a batch that just fits the limit for latency shares no name with larger ones.
    let points = problem.shape().iter().product::<usize>();
    let log2_points = usize::BITS - points.checked_sub(1)?.leading_zeros();
    let sides = Io::from_fn(|side| side_name(problem, side));
    let is_c2r = problem.operation.fourier_kind() == Some(FourierKind::C2r);
    let Io { input, output } = if is_c2r { sides.swapped() } else { sides };
    let precision = match problem.precision {
        Precision::Single => "f32",
        Precision::Double => "f64",
        Precision::EmulatedDouble => "emulated-f64",
    };
    let placement = if problem.placement == Placement::InPlace { " in place" } else { "" };
    let count = if problem.is_single() { "single" } else { "batch" };
    let mut operation = operation_name(problem, &problem.operation);
    if problem.reduction.is_some() || problem.pair_axis.is_some() {
        operation += " with combined results";
    }
    Some(format!(
        "{operation}, {precision}, {input} to {output}{placement}, {count} of 2^{log2_points}"
    ))
}

/// Names each of the plan's choices once.
pub fn choice_names(exec_plan: &ExecPlan) -> Vec<String> {
    let mut names = Vec::new();
    for name in exec_plan.choices.iter().map(choice_name) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

pub fn choice_name(choice: &Choice) -> String {
    let value = match choice {
        Choice::Grouping(grouping) => grouping_name(grouping),
        Choice::Padding(Padding { factors, is_segmented, .. }) => {
            format!("{} {}", if *is_segmented { "segments" } else { "whole" }, joined(factors, "x"))
        }
        Choice::Decomposition(_, Decomposition::OneKernel) => "one kernel".into(),
        Choice::Decomposition(_, Decomposition::FourStep(factors)) => {
            format!("four-step {}", joined(factors, "x"))
        }
        Choice::Decomposition(_, Decomposition::Bluestein(factors)) => {
            format!("bluestein {}", joined(factors, "x"))
        }
        Choice::KernelConfig(config) => kernel_name(config),
        Choice::Fusion(fusion) => fusion.as_ref().map_or("none".into(), fusion_name),
    };
    subject_name(choice) + &value
}

/// Names what a choice decides. The name of the choice starts with this.
pub fn subject_name(choice: &Choice) -> String {
    match choice {
        Choice::Grouping(_) => "axes: ".into(),
        Choice::Padding(Padding { level, .. }) => format!("padding {}: ", level + 1),
        Choice::Fusion(_) => "fusion: ".into(),
        Choice::Decomposition(line, _) => format!("passes of {}: ", line_name(*line)),
        Choice::KernelConfig(config) => format!("kernel of {}: ", line_name(config.spec.line)),
    }
}

fn operation_name(problem: &Problem, operation: &Operation) -> String {
    let field = if problem.operation.reals_per_point() == 2 { "complex" } else { "real" };
    match operation {
        Operation::RoundTrip(trip) => {
            format!("round trip of {}", operation_name(problem, &trip.forward))
        }
        Operation::ChirpZ { .. } => "chirp-z".into(),
        Operation::Copy { .. } => format!("{field} copy"),
        Operation::Product { .. } => "product".into(),
        Operation::Sum { .. } => "sum".into(),
        Operation::Fourier { .. } => format!("{field} fft"),
        Operation::Trig { bases, .. } => {
            joined(bases.iter().map(|&(_, basis)| basis_name(basis)), " ")
        }
        Operation::Stft { kind, frames, .. } => {
            let direction = if kind.is_inverse() { "inverse " } else { "" };
            format!(
                "{field} {direction}stft with segment {} and hop {}",
                frames.segment, frames.hop
            )
        }
        Operation::Convolution(convolution) => {
            let mode = match convolution.mode {
                Mode::Circular => "circular",
                Mode::Full => "full",
                Mode::Same => "same",
                Mode::Valid => "valid",
            };
            let taps = problem.axes.iter().map(|&axis| convolution.taps.shape()[axis]);
            format!("{field} {mode} convolution with {}", joined(taps, "x"))
        }
    }
}

/// Lists a side's axes in memory order. A star stands for batch axes inside a transformed axis.
fn side_name(problem: &Problem, side: Side) -> String {
    let layout = problem.layout(side);
    // An STFT's signal has one axis less than the problem, and its frames lie along that axis.
    let last_axis = layout.strides().len() - 1;
    let mut axes =
        Vec::from_iter((0..problem.shape().len()).filter(|&axis| problem.shape()[axis] > 1));
    axes.sort_by_key(|&axis| Reverse(layout.strides()[axis.min(last_axis)]));
    let lengths = axes
        .into_iter()
        .map(|axis| problem.axes.contains(&axis).then(|| problem.points(side, axis)));
    let mut lengths = Vec::from_iter(lengths.skip_while(Option::is_none));
    lengths.dedup_by(|a, b| a.is_none() && b.is_none());
    let names = lengths.iter().map(|length| length.map_or("*".into(), |length| length.to_string()));
    let shape = if lengths.is_empty() { "1".into() } else { joined(names, "x") };
    let storage = match problem.formats[side].storage {
        Storage::Full => "",
        Storage::F16 => " f16",
        Storage::Bf16 => " bf16",
        Storage::I16 => " i16",
        Storage::I8 => " i8",
        Storage::U8 => " u8",
    };
    format!("{shape}{storage}{}", if layout.planes().is_some() { " planar" } else { "" })
}

fn basis_name(basis: Basis) -> &'static str {
    match basis {
        Basis::Dct1 => "dct1",
        Basis::Dct2 => "dct2",
        Basis::Dct3 => "dct3",
        Basis::Dct4 => "dct4",
        Basis::Dst1 => "dst1",
        Basis::Dst2 => "dst2",
        Basis::Dst3 => "dst3",
        Basis::Dst4 => "dst4",
    }
}

/// Axes are numbered without the batch axes, because the problems that share a name differ in those.
fn grouping_name(Grouping { blocks, split }: &Grouping) -> String {
    let axes =
        BTreeSet::from_iter(blocks.iter().flatten().chain(split.iter().map(|split| &split.axis)));
    let number = |axis: &usize| axes.range::<&usize, _>(..axis).count();
    let blocks = joined(blocks.iter().map(|block| joined(block.iter().map(number), "+")), " then ");
    match split {
        Some(SplitAxis { axis, factors }) => {
            format!("{blocks}, with {} split {}", number(axis), joined(factors, "x"))
        }
        None => blocks,
    }
}

fn line_name(line: Line) -> String {
    let operation = match line.operation {
        LineOperation::Copy => "copy",
        LineOperation::Complex => "c2c",
        LineOperation::FromReal => "r2c",
        LineOperation::ToReal => "c2r",
        LineOperation::Convolution => "complex convolution",
        LineOperation::RealConvolution => "real convolution",
        LineOperation::ShortTrig(_) => "r2r",
    };
    let outer = line.outer.into_iter().rev().filter(|&length| length > 1);
    let Io { input, output } = Io::from_fn(|side| {
        let order = if line.orders[side] == ThreadOrder::PointsFirst { "rows" } else { "columns" };
        match line.storage_ratio[side] {
            1 => order.into(),
            ratio => format!("{order}/{ratio}"),
        }
    });
    format!("{operation} {} from {input} to {output}", joined(outer.chain([line.length]), "x"))
}

fn kernel_name(config: &KernelConfig) -> String {
    let algorithm = match config.spec.algorithm {
        Algorithm::Stockham => "stockham",
        Algorithm::RealStockham => "real stockham",
        Algorithm::Rader { .. } => "rader",
        Algorithm::Bluestein { .. } => "bluestein",
    };
    let word = word_name(config.word);
    let (radices, lines, threads) =
        (joined(&config.radices, "x"), config.tile.lines, config.tile.threads);
    format!(
        "{algorithm} {radices}, lines {lines}, threads {threads}, {word}, slices {}",
        config.slices
    )
}

fn fusion_name(FusionChoice { first_pass, workgroup, lag_bytes }: &FusionChoice) -> String {
    let FusedTiles { threads, word, tiles } = workgroup;
    let (lines, slices) =
        (tiles.iter().map(|tile| tile.lines), tiles.iter().map(|tile| tile.slices));
    format!(
        "passes {}, lines {}, threads {threads}, {}, slices {}, lag {lag_bytes}",
        joined((first_pass + 1..).take(tiles.len()), "+"),
        joined(lines, "+"),
        word_name(*word),
        joined(slices, "+")
    )
}

fn word_name(word: Word) -> &'static str {
    if word == Word::Scalar { "scalars" } else { "pairs" }
}

fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}
