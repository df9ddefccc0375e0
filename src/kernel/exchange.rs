//! Moves a tile from one deal to another through workgroup memory.

use super::banks::Arrangement;
use super::deal::{Held, Place};
use super::traffic::Traffic;
use super::value::{Real, Value};
use super::writer::{Name, Statement, Writer};
use super::{Word, Workspace};
use crate::Precision;

/// The workgroup array, and how much of it the exchanges so far have used.
pub struct Exchanger {
    workspace: Workspace,
    precision: Precision,
    pub words_used: usize,
}

/// The words of the array that an exchange writes, each with its conditions, and those it reads.
struct Route {
    writes: Vec<(String, Vec<String>)>,
    reads: Vec<String>,
}

impl Exchanger {
    pub fn new(workspace: Workspace, precision: Precision) -> Self {
        Self { workspace, precision, words_used: 0 }
    }

    /// Takes `values`, in the order of the places that the traffic comes from, to where it goes.
    pub fn exchange(&mut self, code: &mut Writer, traffic: Traffic, values: &[Value]) -> Vec<Held> {
        let arrangement = Arrangement::choose(&traffic, self.workspace, self.precision);
        let route = Route::new(code, &traffic, &arrangement);
        let mut cross = |text: fn(&Value) -> String| {
            if self.words_used > 0 {
                // Some threads may still be reading what crossed last.
                code.barrier();
            }
            self.words_used = self.words_used.max(arrangement.words(&traffic));
            route.carry(code, values.iter().map(text))
        };
        let arrived: Vec<_> = match self.workspace.word {
            Word::Pair => cross(Value::to_string).into_iter().map(Value::pair).collect(),
            Word::Scalar => {
                let re = cross(|value| value.re.to_string()).into_iter().map(Real::scalar);
                let im = cross(|value| value.im.to_string()).into_iter().map(Real::scalar);
                re.zip(im).map(|(re, im)| Value { re, im }).collect()
            }
        };
        let mut arrived = arrived.into_iter();
        let hold = |place: Place| {
            let values = arrived.by_ref().take(place.positions.len()).collect();
            Held { place, values }
        };
        traffic.to.into_iter().map(hold).collect()
    }
}

impl Route {
    fn new(code: &mut Writer, traffic: &Traffic, arrangement: &Arrangement) -> Self {
        let words = |code: &mut Writer, place: &Place| -> Vec<_> {
            let slots = place.positions.iter().map(|position| {
                arrangement.slot(place.line.clone(), position.clone() % traffic.points)
            });
            slots.map(|slot| format!("workspace[{}]", code.index(&slot))).collect()
        };
        let mut writes = Vec::new();
        for place in &traffic.from {
            let live: Vec<_> = place.live.iter().map(|live| code.guard(live)).collect();
            writes.extend(words(code, place).into_iter().map(|word| (word, live.clone())));
        }
        let reads = traffic.to.iter().flat_map(|place| words(code, place)).collect();
        Self { writes, reads }
    }

    fn carry(&self, code: &mut Writer, values: impl Iterator<Item = String>) -> Vec<Name> {
        let writes: Vec<_> = (self.writes.iter().cloned().zip(values))
            .map(|((word, conditions), value)| Statement {
                conditions,
                text: format!("{word} = {value};"),
            })
            .collect();
        code.perform(&writes);
        code.barrier();
        self.reads.iter().map(|word| code.read(word)).collect()
    }
}
