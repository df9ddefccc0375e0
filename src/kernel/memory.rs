//! Loads and stores: from a point of the tile to its words in a storage buffer.

use super::deal::{Held, Place};
use super::index::{Guard, Index};
use super::value::{Real, Value};
use super::writer::{Assignment, Name, Writer};
use super::{Port, View, Word};

/// A port, with the names that it goes by in the shader.
#[derive(Clone, Copy)]
pub struct Memory {
    pub port: Port,
    pub array: &'static str,
    /// This port's component of the offsets and strides in the arguments.
    pub side: char,
}

/// A line's number in the dispatch.
pub fn line_number(code: &mut Writer, in_tile: &Index) -> Name {
    let in_tile = code.index(in_tile);
    code.define(format!("first_line + {in_tile}"))
}

impl Memory {
    pub fn load(self, code: &mut Writer, place: Place) -> Held {
        let line = self.line(code, &place.line);
        let values = place.positions.iter().map(|position| line.load(code, position)).collect();
        Held { place, values }
    }

    pub fn store(self, code: &mut Writer, tile: &[Held]) {
        let mut assignments = Vec::new();
        for Held { place, values } in tile {
            let line = self.line(code, &place.line);
            let mut conditions = vec![format!("{} < arguments.lines", line.number)];
            conditions.extend(place.live.iter().map(|live| code.guard(live)));
            for (position, &value) in place.positions.iter().zip(values) {
                for store in line.stores(code, position, value) {
                    assignments.extend(line.assign(code, store, conditions.clone()));
                }
            }
        }
        code.assign(&assignments);
    }

    fn line(self, code: &mut Writer, in_tile: &Index) -> Line {
        let (number, side) = (line_number(code, in_tile), self.side);
        let start = code.define(format!("line_start({number}).{side}"));
        let Some(spacing) = self.port.spacing else {
            return Line { memory: self, number, start, origin: Index::from(0), spacing: 1 };
        };
        let origin = code.define(format!("line_start({number}).w"));
        let start = code.define(format!("{start} - {origin} * arguments.strides.{side}"));
        Line { memory: self, number, start, origin: Index::named(origin, spacing), spacing }
    }
}

/// One line in a storage buffer. Position `p` of the tile is its point `origin + p * spacing`.
struct Line {
    memory: Memory,
    number: Name,
    start: Name,
    origin: Index,
    spacing: usize,
}

/// A value for a point of a line, in the threads that pass the guards.
#[derive(Clone)]
struct Store {
    point: Index,
    value: Value,
    guards: Vec<Guard>,
}

impl Line {
    fn load(&self, code: &mut Writer, position: &Index) -> Value {
        let Some((k, exists)) = self.point(position) else { return Value::ZERO };
        let value = match self.memory.port.view {
            View::HalfSpectrum { length } | View::FoldedSpectrum { length, .. } => {
                let bin = self.load_bin(code, &k, length);
                as_a_real_lines(code, bin, &k, length)
            }
            View::Complex | View::Real | View::PairedReals => self.load_element(code, &k),
        };
        code.mask(value, exists)
    }

    /// Bin `k` of the whole spectrum of `length` reals.
    fn load_bin(&self, code: &mut Writer, k: &Index, length: usize) -> Value {
        if 2 * k.greatest() <= length {
            self.load_element(code, k)
        } else if 2 * k.least() > length {
            self.load_element(code, &(length - k.clone())).conj()
        } else {
            let stored = k.clone().min(length - k.clone());
            let Value { re, im } = self.load_element(code, &stored);
            let mirrored = format!("{} > {}u", code.index(k), length / 2);
            Value { re, im: code.select(&mirrored, -im, im) }
        }
    }

    fn load_element(&self, code: &mut Writer, k: &Index) -> Value {
        let words = self.words(code, k);
        let mut names = words.iter().map(|word| code.read(word));
        let mut scalar = || names.next().map_or(Real::Zero, Real::scalar);
        match self.memory.port.word {
            Word::Pair => Value::pair(code.read(&words[0])),
            Word::Scalar => Value { re: scalar(), im: scalar() },
        }
    }

    /// Where a value of the tile goes. One that no thread stores has no entry.
    fn stores(&self, code: &mut Writer, position: &Index, value: Value) -> Vec<Store> {
        let Some((point, exists)) = self.point(position) else { return Vec::new() };
        let store = Store { point, value, guards: exists.into_iter().collect() };
        let stores = match self.memory.port.view {
            View::HalfSpectrum { length } => [store.lower_half(code, length), None],
            View::FoldedSpectrum { length, period } => {
                [store.clone().lower_half(code, length), store.upper_half(length, period)]
            }
            View::Complex | View::Real | View::PairedReals => [Some(store), None],
        };
        stores.into_iter().flatten().collect()
    }

    fn assign(
        &self,
        code: &mut Writer,
        store: Store,
        mut conditions: Vec<String>,
    ) -> Vec<Assignment> {
        let Store { point, value, guards } = store;
        conditions.extend(guards.iter().map(|guard| code.guard(guard)));
        let values = match self.memory.port.word {
            Word::Pair => vec![value.to_string()],
            Word::Scalar => vec![value.re.to_string(), value.im.to_string()],
        };
        let words = self.words(code, &point).into_iter().zip(values);
        words
            .map(|(target, value)| Assignment { conditions: conditions.clone(), target, value })
            .collect()
    }

    /// The point at a position of the tile, held within the extent, and whether it really is there.
    /// `None` if it is in no thread.
    fn point(&self, position: &Index) -> Option<(Index, Option<Guard>)> {
        let k = position.clone() * self.spacing + self.origin.clone();
        let Some(extent) = self.memory.port.extent else { return Some((k, None)) };
        (k.least() < extent).then(|| (k.clone().min(extent - 1), k.below(extent)))
    }

    /// The words that hold a point, real part first.
    fn words(&self, code: &mut Writer, k: &Index) -> Vec<String> {
        let Port { view, word, .. } = self.memory.port;
        let k = k.clone();
        let addresses = match (word, view) {
            (Word::Pair, _) | (Word::Scalar, View::Real) => vec![self.address(code, k, 1)],
            (Word::Scalar, View::PairedReals) => {
                vec![self.address(code, k.clone() * 2, 1), self.address(code, k * 2 + 1, 1)]
            }
            (Word::Scalar, _) => {
                let address = self.address(code, k, 2);
                vec![address.clone(), format!("{address} + 1u")]
            }
        };
        addresses.iter().map(|address| format!("{}[{address}]", self.memory.array)).collect()
    }

    /// Where an element of `width` words starts.
    fn address(&self, code: &mut Writer, element: Index, width: usize) -> String {
        let Memory { port, side, .. } = self.memory;
        if port.contiguous {
            format!("{} + {}", self.start, code.index(&(element * width)))
        } else {
            format!("{} + ({}) * arguments.strides.{side}", self.start, code.index(&element))
        }
    }
}

impl Store {
    fn lower_half(self, code: &mut Writer, length: usize) -> Option<Self> {
        let k = self.point.clone();
        let value = as_a_real_lines(code, self.value, &k, length);
        Self { value, ..self }.if_below(&k, length / 2 + 1)
    }

    fn upper_half(self, length: usize, period: usize) -> Option<Self> {
        let (k, opposite) = (self.point.clone(), length - self.point);
        Self { point: opposite.clone(), value: self.value.conj(), guards: self.guards }
            // At the start and in the middle of a period, the opposite bin is stored by itself.
            .if_below(&(period - k * 2 % period), period)?
            .if_below(&opposite, length.div_ceil(2))
    }

    fn if_below(mut self, index: &Index, limit: usize) -> Option<Self> {
        self.guards.extend(index.below(limit));
        (index.least() < limit).then_some(self)
    }
}

/// The spectrum of `length` reals has no imaginary part in bin 0 or bin `length / 2`.
fn as_a_real_lines(code: &mut Writer, mut bin: Value, k: &Index, length: usize) -> Value {
    let real_bins = [Some(0), length.is_multiple_of(2).then_some(length / 2)];
    for real_bin in real_bins.into_iter().flatten() {
        if (k.least()..=k.greatest()).contains(&real_bin) {
            let is_real = format!("{} == {real_bin}u", code.index(k));
            bin.im = code.select(&is_real, Real::Zero, bin.im);
        }
    }
    bin
}
