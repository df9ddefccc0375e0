//! The steps of a kernel that transforms whole lines.

use super::lines::{Core, Lines};
use super::pass::Design;
use super::planner::{Fit, Line, Planner};
use crate::Result;
use crate::error::error;
use crate::kernel::{Deal, Hand, Map, Order, Stage, Step, View};

/// What is done to the tile while it is dealt out in one kind of hand.
type Phase = (Hand, Vec<Step>);

pub fn design(job: &Lines, planner: &Planner) -> Result<Design> {
    let line = job.line();
    let fit = planner.fit(line).ok_or_else(|| {
        error!(
            Unsupported,
            "no kernel for {} points fits this device's workgroups: ask for the adapter's own limits",
            line.length
        )
    })?;
    let view = |side: usize| match (job.arrays[side].element.is_complex(), job.core) {
        (false, _) if line.mirrors() => View::PairedReals,
        (false, _) => View::Real,
        (true, Core::FromReal | Core::ToReal) => View::HalfSpectrum { length: line.length },
        (true, _) => View::Complex,
    };
    Ok(Design {
        tile: fit.shape.tile,
        steps: steps(phases(job, line, &fit), line, &fit),
        views: [view(0), view(1)],
        extents: fit.is_padded.then(|| line.moved()),
        workspace: fit.shape.workspace(&fit.demand, planner.limits),
        gain: if line.mirrors() && job.core != Core::ToReal { 2.0 } else { 1.0 },
    })
}

fn phases(job: &Lines, line: Line, fit: &Fit) -> Vec<Phase> {
    let length = line.points();
    let mut phases = if fit.is_padded {
        // Bluestein's algorithm, as `bluestein.rs` explains it.
        let chirp = |keep| Map::Chirp { length, keep };
        let mut phases = convolution(fit, Map::ChirpSpectrum { length });
        surround(&mut phases, &[chirp(length)], &[Map::Conjugate, chirp(line.moved()[1])]);
        phases
    } else if job.core == Core::RealConvolution && line.mirrors() {
        paired_convolution(fit, length)
    } else if fit.demand.convolves {
        convolution(fit, Map::Filter)
    } else {
        stages(fit, false)
    };
    if line.mirrors() && job.core != Core::RealConvolution {
        let at = if job.core == Core::ToReal { 0 } else { phases.len() };
        phases.insert(at, (Hand::MirroredPair { length }, vec![Step::Mirror { length }]));
    }
    surround(&mut phases, &job.maps[0], &job.maps[1]);
    phases
}

/// A transform that `returns` takes the radices in reverse.
fn stages(fit: &Fit, returns: bool) -> Vec<Phase> {
    let mut radices = fit.shape.radices.clone();
    if returns {
        radices.reverse();
    }
    let (mut radices, mut phases, mut stride) = (radices.into_iter(), Vec::new(), 1);
    for length in fit.demand.axes() {
        let mut span = 1;
        for radix in radices.by_ref() {
            let stage = Stage { radix, span, length, stride, returns };
            phases.push((
                Hand::Butterfly { radix, segment: stage.segment() },
                vec![Step::Stage(stage)],
            ));
            span *= radix;
            if span == length {
                break;
            }
        }
        stride *= length;
    }
    phases
}

/// Leaves the result's conjugate. Each thread already holds the inputs of its first butterfly on
/// the way back.
fn convolution(fit: &Fit, product: Map) -> Vec<Phase> {
    let (mut there, mut back) = (stages(fit, false), stages(fit, true));
    surround(&mut there, &[], &[product, Map::Conjugate]);
    let (_, first_back) = back.remove(0);
    there[back.len()].1.extend(first_back);
    [there, back].concat()
}

/// The same for reals in pairs, whose spectrum is there only between two mirrors.
fn paired_convolution(fit: &Fit, length: usize) -> Vec<Phase> {
    let mirror = Step::Mirror { length };
    let product = vec![mirror, Step::Map(Map::Filter), Step::Map(Map::Conjugate), mirror];
    let middle = (Hand::MirroredPair { length }, product);
    [stages(fit, false), vec![middle], stages(fit, true)].concat()
}

fn surround(phases: &mut [Phase], before: &[Map], after: &[Map]) {
    phases[0].1.splice(..0, before.iter().copied().map(Step::Map));
    phases[phases.len() - 1].1.extend(after.iter().copied().map(Step::Map));
}

/// Joins the phases with exchanges, between a load and a store.
fn steps(phases: Vec<Phase>, line: Line, fit: &Fit) -> Vec<Step> {
    // Where the two sides' orders differ, the first exchange transposes for free.
    let order = |i: usize| line.orders[i.min(1)];
    let working = (0..).zip(phases).map(|(i, (hand, work))| (Deal { hand, order: order(i) }, work));
    let [before, after] = [0, 1].map(|side| {
        let hand = Hand::Single { points: line.moved()[side] };
        fit.shape.staged[side].then_some((Deal { hand, order: Order::Along }, Vec::new()))
    });
    let mut steps = Vec::new();
    for (deal, work) in before.into_iter().chain(working).chain(after) {
        steps.push(if steps.is_empty() { Step::Load(deal) } else { Step::Exchange(deal) });
        steps.extend(work);
    }
    steps.push(Step::Store);
    steps
}
