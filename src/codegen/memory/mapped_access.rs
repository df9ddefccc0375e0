//! Gets from a point of a line to its elements, by applying the index map of each axis.

use std::slice;

use super::element::LineElements;
use super::index_map::{IndexedStore, component_of, load_mapped, store_mapped};
use super::mapped_index::MappedIndex;
use super::overlap_add::load_sum;
use super::signal::SignalAccess;
use crate::codegen::expressions::{Guard, Index, Value, Writer};
use crate::codegen::tables::{look_up, look_up_two_level, window_weight};
use crate::ir::{IndexMap, IndexMapKind, IoConfig, Table, Tables};

/// The points of one line, seen through its index maps.
pub struct MappedAccess<'a> {
    pub elements: LineElements<'a>,
    pub tables: &'a Tables,
}

/// A value to store in an element, in the threads where all guards hold.
pub struct ElementStore {
    /// The element's index along each axis, innermost first.
    pub indices: Vec<Index>,
    pub value: Value,
    pub guards: Vec<Guard>,
}

impl MappedAccess<'_> {
    pub fn config(&self) -> &IoConfig {
        self.elements.array.config
    }

    pub fn load(&self, code: &mut Writer, point: &Index) -> Value {
        self.load_from_map(code, 0, self.split_by_axis(point))
    }

    /// Turns the store of a point into the stores of its elements.
    pub fn element_stores(&self, code: &mut Writer, point: IndexedStore) -> Vec<ElementStore> {
        let IndexedStore { index, value, guards } = point;
        let mut stores = vec![ElementStore { indices: self.split_by_axis(&index), value, guards }];
        for (axis, index_map) in self.config().index_maps() {
            for ElementStore { indices, value, guards } in std::mem::take(&mut stores) {
                let value = self.apply_phase(code, index_map, value, &indices[axis]);
                let point = IndexedStore { index: indices[axis].clone(), value, guards };
                let elements = match self.signal(code, index_map) {
                    Some(signal) => vec![signal.store(code, point)],
                    None => store_mapped(code, index_map, point),
                };
                for IndexedStore { index, value, guards } in elements {
                    let indices = with_axis(&indices, axis, index);
                    stores.push(ElementStore { indices, value, guards });
                }
            }
        }
        stores
    }

    /// Passes the elements that bin `k` would be stored to through the callback, and returns the bin that
    /// the changed elements make up.
    pub fn call_spectrum(&self, code: &mut Writer, k: &Index, bin: Value) -> Value {
        let Some((_, index_map)) = self.config().index_maps().next() else {
            return self.elements.call_spectrum(code, slice::from_ref(k), bin);
        };
        let bin = self.apply_phase(code, index_map, bin, k);
        let mut changed = Vec::new();
        for (component, ranges) in index_map.components().iter().enumerate() {
            changed.push(MappedIndex::element_of(ranges, k).map_or(Value::ZERO, |element| {
                let value = element.weighted(code, component_of(index_map, component, bin));
                let value =
                    self.elements.call_spectrum(code, slice::from_ref(&element.index), value);
                element.with_reciprocal_weights().weighted_or_zero(code, value)
            }));
        }
        let bin =
            Value { re: changed[0].re, im: changed.get(1).map_or(changed[0].im, |part| part.re) };
        self.apply_phase(code, index_map, bin.conj(), k).conj()
    }

    fn signal(&self, code: &mut Writer, index_map: &IndexMap) -> Option<SignalAccess> {
        let IndexMapKind::Signal(signal) = index_map.kind else { return None };
        Some(SignalAccess::new(code, signal, self.elements.array.component))
    }

    /// Loads through the index maps from number `first_map` on. The earlier ones have already been
    /// applied to `indices`.
    fn load_from_map(&self, code: &mut Writer, first_map: usize, indices: Vec<Index>) -> Value {
        let Some((axis, index_map)) = self.config().index_maps().nth(first_map) else {
            return self.elements.read(code, &indices);
        };
        if index_map.overlap_add().is_some() {
            return load_sum(code, self.config(), self.elements.start, &indices[axis]);
        } else if let Some(signal) = self.signal(code, index_map) {
            let read = |code: &mut Writer, sample: &Index| {
                self.elements.read(code, slice::from_ref(sample))
            };
            return signal.load(code, &indices[axis], read);
        }
        let point = load_mapped(code, index_map, &indices[axis], |code, element| {
            let indices = with_axis(&indices, axis, element.clone());
            let x = self.load_from_map(code, first_map + 1, indices);
            let Some(window) = index_map.window_table() else { return x };
            let weight = window_weight(code, self.tables, &window, element);
            code.multiply(x, Value::real(weight))
        });
        self.apply_phase(code, index_map, point, &indices[axis])
    }

    /// Multiplies point `k` by its phase, if the index map has phases.
    fn apply_phase(&self, code: &mut Writer, index_map: &IndexMap, x: Value, k: &Index) -> Value {
        let phase = match self.config().phase_table(index_map) {
            None => return x,
            Some(Table::TwoLevelPhases(phases)) => {
                look_up_two_level(code, self.tables, phases, k.clone().min(phases.count - 1))
            }
            Some(table) => look_up(code, self.tables, &table, k.clone().min(table.entries() - 1)),
        };
        code.multiply(x, phase)
    }

    /// Returns a point's index along each axis that has a stride of its own, innermost first.
    fn split_by_axis(&self, point: &Index) -> Vec<Index> {
        let mut indices = Vec::new();
        let mut rest = point.clone();
        for &length in &self.config().inner_lengths {
            indices.push(rest.clone() % length);
            rest = rest / length;
        }
        indices.push(rest);
        indices
    }
}

/// Returns a copy of `indices` in which the index along `axis` is `k`.
pub fn with_axis(indices: &[Index], axis: usize, k: Index) -> Vec<Index> {
    [&indices[..axis], &[k], &indices[axis + 1..]].concat()
}
