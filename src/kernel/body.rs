//! Walks a kernel's steps, and has each write its code.

use std::fmt;

use super::deal::Held;
use super::exchange::Exchanger;
use super::mirror::mirror;
use super::traffic::Traffic;
use super::writer::Writer;
use super::{Deal, Hand, Kernel, Order, Step, Tables};

/// The entry point so far, and the state in which it leaves the tile.
pub struct Body<'a> {
    kernel: &'a Kernel,
    tables: Tables,
    pub code: Writer,
    pub exchanger: Exchanger,
    held: Vec<Held>,
    /// What the next exchange needs to know of its writers; see [`Traffic`].
    points: usize,
    block: usize,
}

impl<'a> Body<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        Self {
            kernel,
            tables: kernel.tables(),
            code: Writer::default(),
            exchanger: Exchanger::new(kernel.workspace, kernel.precision),
            held: Vec::new(),
            points: 0,
            block: 0,
        }
    }

    pub fn write(&mut self, step: Step) {
        let Self { kernel, tables, code, held, .. } = self;
        let [input, output] = kernel.memories();
        code.heading(step);
        match step {
            Step::Load(deal) => {
                let places = deal.places(kernel.tile).into_iter();
                *held = places.map(|place| input.load(code, place)).collect();
                self.dealt(deal);
            }
            Step::Stage(stage) => {
                held.iter_mut().for_each(|hand| stage.run(code, tables, hand));
                self.block = stage.block();
            }
            Step::Exchange(deal) => self.exchange(deal),
            Step::Mirror { length } => {
                held.iter_mut().for_each(|hand| mirror(code, tables, length, hand));
            }
            Step::Map(map) => held.iter_mut().for_each(|hand| map.run(code, kernel, tables, hand)),
            Step::Store => output.store(code, held),
        }
    }

    fn exchange(&mut self, deal: Deal) {
        let values: Vec<_> = self.held.iter().flat_map(|hand| hand.values.clone()).collect();
        let traffic = self.traffic_to(deal);
        self.held = self.exchanger.exchange(&mut self.code, traffic, &values);
        self.dealt(deal);
    }

    pub fn traffic_to(&self, deal: Deal) -> Traffic {
        let (tile, slices) = (self.kernel.tile, self.kernel.workspace.slices);
        Traffic {
            tile,
            from: self.held.iter().map(|hand| hand.place.clone()).collect(),
            to: deal.places(tile),
            slices,
            points: self.points.max(deal.points(tile)) / slices,
            block: self.block,
        }
    }

    fn dealt(&mut self, deal: Deal) {
        self.points = deal.points(self.kernel.tile);
        self.block = self.points;
    }
}

/// Heads the step's code in the shader, and stands for it in a printed plan.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let manner = |deal: &Deal| match (deal.order, deal.hand) {
            (Order::Across, _) => " across lines",
            (Order::Along, Hand::Single { .. }) => " in one run",
            (Order::Along, _) => "",
        };
        match self {
            Self::Load(deal) => write!(f, "load{}", manner(deal)),
            Self::Stage(stage) => write!(f, "radix {}", stage.radix),
            Self::Exchange(deal) => write!(f, "exchange{}", manner(deal)),
            Self::Mirror { .. } => f.write_str("mirror"),
            Self::Map(map) => map.fmt(f),
            Self::Store => f.write_str("store"),
        }
    }
}
