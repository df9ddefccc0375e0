//! Transforms whole lines in one kernel.

use super::Limits;
use super::lines::Lines;
use super::pass::Design;
use super::shape::{Demand, Shape};
use crate::kernel::{Deal, Hand, Map, Order, Stage, Step, View};
use crate::transform::Kind;
use crate::{ElementType, Result};

/// Where the mirror step goes, if reals ride two to a point. An odd real line has no such trick,
/// and goes as a complex one: pairing two lines would let a NaN in one reach the other.
#[derive(Clone, Copy, PartialEq)]
enum Mirror {
    None,
    First,
    Last,
}

pub fn design(kind: Kind, lines: &Lines, limits: Limits) -> Result<Design> {
    let elements = lines.along.length;
    let mirror = match (kind, elements % 2) {
        (Kind::R2c, 0) => Mirror::Last,
        (Kind::C2r, 0) => Mirror::First,
        _ => Mirror::None,
    };
    let view = |element| match (element, kind) {
        (ElementType::F32, _) if mirror == Mirror::None => View::Real,
        (ElementType::F32, _) => View::PairedReals,
        (_, Kind::C2c { .. }) => View::Complex,
        (_, Kind::R2c | Kind::C2r) => View::HalfSpectrum { length: elements },
    };
    let demand = demand(lines, mirror);
    let shape = if kind == Kind::C2r {
        // It takes the shape of the R2C that it undoes, so that the two share their tables.
        let mut shape = Shape::choose(&demand.reversed(), limits)?;
        shape.staged.reverse();
        shape
    } else {
        Shape::choose(&demand, limits)?
    };
    Ok(Design {
        tile: shape.tile,
        steps: steps(kind, deals(&shape, &demand, mirror)),
        views: [view(lines.input.element), view(lines.output.element)],
        workspace: shape.workspace(&demand, limits),
        gain: if mirror == Mirror::Last { 2.0 } else { 1.0 },
    })
}

fn demand(lines: &Lines, mirror: Mirror) -> Demand {
    let elements = lines.along.length;
    let length = if mirror == Mirror::None { elements } else { elements / 2 };
    let sides = lines.sides();
    Demand {
        elements,
        length,
        points: [Mirror::First, Mirror::Last].map(|end| length + usize::from(mirror == end)),
        orders: sides.each_ref().map(|side| side.order()),
        mirrors: mirror != Mirror::None,
        element_bytes: sides.each_ref().map(|side| side.operand.element.bytes()),
    }
}

/// The deals that the tile goes through, each with the work that is done in it.
fn deals(shape: &Shape, demand: &Demand, mirror: Mirror) -> Vec<(Deal, Option<Step>)> {
    let mut span = 1;
    let mut work = Vec::new();
    work.extend((mirror == Mirror::First).then_some((Hand::MirroredPair, Step::Mirror)));
    for &radix in &shape.radices {
        work.push((Hand::Butterfly { radix }, Step::Stage(Stage { radix, span })));
        span *= radix;
    }
    work.extend((mirror == Mirror::Last).then_some((Hand::MirroredPair, Step::Mirror)));

    // Where the two sides' orders differ, the first exchange transposes for free.
    let order = |i: usize| demand.orders[i.min(1)];
    let working =
        (0..).zip(work).map(|(i, (hand, step))| (Deal { hand, order: order(i) }, Some(step)));
    let [before, after] = [0, 1].map(|side| {
        let hand = Hand::Single { points: demand.points[side] };
        shape.staged[side].then_some((Deal { hand, order: Order::Along }, None))
    });
    before.into_iter().chain(working).chain(after).collect()
}

fn steps(kind: Kind, deals: Vec<(Deal, Option<Step>)>) -> Vec<Step> {
    let orient = (kind != Kind::R2c).then_some(Step::Map(Map::Orient));
    let mut steps = Vec::new();
    for (deal, work) in deals {
        if steps.is_empty() {
            steps.push(Step::Load(deal));
            steps.extend(orient);
        } else {
            steps.push(Step::Exchange(deal));
        }
        steps.extend(work);
    }
    steps.extend(orient);
    steps.extend([Step::Map(Map::Scale), Step::Store]);
    steps
}
