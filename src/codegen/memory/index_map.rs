//! Applies the ranges of one index map to a load or a store. The caller applies its phases and its
//! window function.

use super::mapped_index::MappedIndex;
use crate::codegen::expressions::{Guard, Index, Value, Writer};
use crate::ir::IndexMap;

/// A value to store at a point or an element of one axis, in the threads where all guards hold.
#[derive(Clone)]
pub struct IndexedStore {
    pub index: Index,
    pub value: Value,
    pub guards: Vec<Guard>,
}

impl IndexedStore {
    pub fn new(index: Index, value: Value) -> Self {
        Self { index, value, guards: Vec::new() }
    }

    /// Restricts the store to the threads where `index < limit`. Returns `None` if there are none.
    pub fn only_if_below(mut self, index: &Index, limit: usize) -> Option<Self> {
        self.guards.extend(index.below(limit));
        (index.least() < limit).then_some(self)
    }
}

/// Loads point `k`. `read` loads an element, and is given the `context`, which owns the writer.
pub fn load_mapped<C: AsMut<Writer>>(
    context: &mut C,
    index_map: &IndexMap,
    k: &Index,
    mut read: impl FnMut(&mut C, &Index) -> Value,
) -> Value {
    let mut components = Vec::new();
    for ranges in index_map.components() {
        components.push(MappedIndex::element_of(ranges, k).map_or(Value::ZERO, |element| {
            let value = read(context, &element.index);
            element.weighted_or_zero(context.as_mut(), value)
        }));
    }
    match components[..] {
        [point] => point,
        _ if index_map.has_parts() => Value { re: components[0].re, im: components[1].re },
        _ => context.as_mut().add(components[0], components[1]),
    }
}

/// Turns the store of a point into the stores of its elements.
pub fn store_mapped(
    code: &mut Writer,
    index_map: &IndexMap,
    point: IndexedStore,
) -> Vec<IndexedStore> {
    let mut stores = Vec::new();
    for (component, ranges) in index_map.components().iter().enumerate() {
        if let Some(element) = MappedIndex::element_of(ranges, &point.index) {
            let value = element.weighted(code, component_of(index_map, component, point.value));
            let guards = [&point.guards[..], &element.exists].concat();
            stores.push(IndexedStore { index: element.index, value, guards });
        }
    }
    stores
}

/// Returns what one of the map's [components](IndexMap::components) holds of a point: all of it, its
/// real part, or its imaginary part.
pub fn component_of(index_map: &IndexMap, component: usize, point: Value) -> Value {
    if index_map.has_parts() { Value::real([point.re, point.im][component]) } else { point }
}
