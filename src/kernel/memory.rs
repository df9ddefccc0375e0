//! Loads and stores: from a point of the tile to its words in a storage buffer.

use super::deal::{Held, Place};
use super::index::Index;
use super::value::{Real, Value};
use super::writer::{Assignment, Name, Writer};
use super::{Port, View, Word};

/// A port, with the names that it goes by in the shader.
#[derive(Clone, Copy)]
pub struct Memory {
    pub port: Port,
    pub array: &'static str,
    /// This side's component of the offsets and strides in the arguments.
    pub side: char,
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
                assignments.extend(line.store(code, position, value, conditions.clone()));
            }
        }
        code.assign(&assignments);
    }

    fn line(self, code: &mut Writer, in_tile: &Index) -> Line {
        let in_tile = code.index(in_tile);
        let number = code.define(format!("first_line + {in_tile}"));
        let start = code.define(format!("line_start({number}).{}", self.side));
        Line { memory: self, number, start }
    }
}

/// One line in a storage buffer.
struct Line {
    memory: Memory,
    number: Name,
    start: Name,
}

impl Line {
    fn load(&self, code: &mut Writer, position: &Index) -> Value {
        match self.memory.port.view {
            View::HalfSpectrum { length } => self.load_bin(code, position, length),
            _ => self.load_element(code, position),
        }
    }

    /// Bin `k` of the whole spectrum of `length` reals.
    fn load_bin(&self, code: &mut Writer, k: &Index, length: usize) -> Value {
        let mut bin = if 2 * k.greatest() <= length {
            self.load_element(code, k)
        } else if 2 * k.least() > length {
            self.load_element(code, &(length - k.clone())).conj()
        } else {
            let stored = k.clone().min(length - k.clone());
            let Value { re, im } = self.load_element(code, &stored);
            let mirrored = format!("{} > {}u", code.index(k), length / 2);
            Value { re, im: code.select(&mirrored, -im, im) }
        };
        // A real line has no imaginary part in these bins, so whatever is stored there is ignored.
        let real_bins = [Some(0), length.is_multiple_of(2).then_some(length / 2)];
        for real_bin in real_bins.into_iter().flatten() {
            if (k.least()..=k.greatest()).contains(&real_bin) {
                let is_real = format!("{} == {real_bin}u", code.index(k));
                bin.im = code.select(&is_real, Real::Zero, bin.im);
            }
        }
        bin
    }

    fn load_element(&self, code: &mut Writer, position: &Index) -> Value {
        let words = self.words(code, position);
        let mut names = words.iter().map(|word| code.read(word));
        let mut scalar = || names.next().map_or(Real::Zero, Real::scalar);
        match self.memory.port.word {
            Word::Pair => Value::pair(code.read(&words[0])),
            Word::Scalar => Value { re: scalar(), im: scalar() },
        }
    }

    fn store(
        &self,
        code: &mut Writer,
        position: &Index,
        value: Value,
        mut conditions: Vec<String>,
    ) -> Vec<Assignment> {
        if let View::HalfSpectrum { length } = self.memory.port.view {
            if 2 * position.least() > length {
                return Vec::new();
            }
            conditions.extend(position.below(length / 2 + 1).map(|stored| code.guard(&stored)));
        }
        let values = match self.memory.port.word {
            Word::Pair => vec![value.to_string()],
            Word::Scalar => vec![value.re.to_string(), value.im.to_string()],
        };
        let words = self.words(code, position).into_iter().zip(values);
        words
            .map(|(target, value)| Assignment { conditions: conditions.clone(), target, value })
            .collect()
    }

    /// The words that hold a point, real part first.
    fn words(&self, code: &mut Writer, position: &Index) -> Vec<String> {
        let Port { view, word, .. } = self.memory.port;
        let k = position.clone();
        let addresses = match (word, view) {
            (Word::Pair, _) | (Word::Scalar, View::Real) => vec![self.address(code, k, 1)],
            (Word::Scalar, View::PairedReals) => {
                vec![self.address(code, k.clone() * 2, 1), self.address(code, k * 2 + 1, 1)]
            }
            (Word::Scalar, View::Complex | View::HalfSpectrum { .. }) => {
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
