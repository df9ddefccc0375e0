//! Loads and stores the samples of a signal whose length is in the kernel's arguments.

use super::index_map::IndexedStore;
use crate::Boundary;
use crate::codegen::expressions::{Guard, Index, Name, Value, Writer};
use crate::ir::Signal;

/// Every sample's index is below this.
const SAMPLE_LIMIT: usize = 1 << 31;

/// A signal with the name of its length.
pub struct SignalAccess {
    signal: Signal,
    length: Name,
}

impl SignalAccess {
    /// `component` is that of the array in the vectors of the arguments.
    pub fn new(code: &mut Writer, signal: Signal, component: char) -> Self {
        Self { signal, length: code.define(format!("arguments.signal_lengths.{component}")) }
    }

    /// Loads point `k`. `read` loads a sample.
    pub fn load(
        &self,
        code: &mut Writer,
        k: &Index,
        mut read: impl FnMut(&mut Writer, &Index) -> Value,
    ) -> Value {
        let (Signal { lead, boundary, .. }, length) = (self.signal, self.length);
        let (point, time) = (code.index(k), self.time(code, k));
        let is_inside = guard(code, format!("{time} < {length}"));
        if matches!(boundary, Boundary::Zeros | Boundary::None) {
            let sample = self.nearest_sample(code, time);
            let value = read(code, &sample);
            return code.mask(value, [is_inside]);
        }
        let sample = match boundary {
            Boundary::Constant => self.nearest_sample(code, time),
            _ => self.reflected_sample(code, time),
        };
        let mut value = read(code, &sample);
        if boundary == Boundary::Odd {
            let end = self.nearest_sample(code, time);
            let end = read(code, &end);
            let mirrored = code.weighted_sum(&[(2.0, end), (-1.0, value)]);
            value = code.choose(Some(&is_inside), value, mirrored);
        }
        let is_extended = guard(code, format!("{point} < {length} + {}u", 2 * lead));
        code.mask(value, [is_extended])
    }

    /// Turns the store of a point into the store of its sample, in the threads where it has one.
    pub fn store(&self, code: &mut Writer, point: IndexedStore) -> IndexedStore {
        let (mut guards, mut sample) = (point.guards, self.time(code, &point.index));
        if let factor @ 2.. = self.signal.decimation {
            guards.push(guard(code, format!("{sample} % {factor}u == 0u")));
            sample = code.define(format!("{sample} / {factor}u"));
        }
        guards.push(guard(code, format!("{sample} < {}", self.length)));
        IndexedStore { index: Index::named(sample, SAMPLE_LIMIT), value: point.value, guards }
    }

    /// Returns a point's distance from the first sample. Before that sample it wraps around, and so is
    /// beyond any signal's length too.
    fn time(&self, code: &mut Writer, k: &Index) -> Name {
        let point = code.index(k);
        code.define(format!("{point} - {}u", self.signal.lead))
    }

    fn nearest_sample(&self, code: &mut Writer, time: Name) -> Index {
        let sample =
            code.define(format!("min(u32(max(bitcast<i32>({time}), 0)), {} - 1u)", self.length));
        Index::named(sample, SAMPLE_LIMIT)
    }

    fn reflected_sample(&self, code: &mut Writer, time: Name) -> Index {
        let sample = format!("reflected_sample(bitcast<i32>({time}), {})", self.length);
        Index::named(code.define(sample), SAMPLE_LIMIT)
    }
}

fn guard(code: &mut Writer, condition: String) -> Guard {
    Guard::Named(code.define(condition))
}
