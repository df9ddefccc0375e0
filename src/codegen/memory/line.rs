//! The load and store steps. They get from a position in the tile to a point of the line in memory.

use super::accumulate::IS_LAST_ITERATION;
use super::array::ShaderArray;
use super::element::{LineElements, OutputElement, store_statements};
use super::index_map::IndexedStore;
use super::mapped_access::{ElementStore, MappedAccess};
use crate::codegen::expressions::{Guard, Index, Name, Statement, Value, Writer, arguments};
use crate::codegen::hermitian;
use crate::codegen::registers::{RegisterValues, TileIndices};
use crate::ir::{IoConfig, Tables, View};

/// One line of the tile, and where it lies in an array.
struct Line<'a> {
    points: MappedAccess<'a>,
    /// The point of the full line at which this [sub-line](crate::ir::SubLine) starts.
    origin: Index,
}

/// An element that is stored in the threads where all the conditions hold.
struct ConditionalStore {
    conditions: Vec<String>,
    element: OutputElement,
}

/// Loads one point group.
pub fn load(
    code: &mut Writer,
    tables: &Tables,
    array: ShaderArray<'_>,
    indices: TileIndices,
) -> RegisterValues {
    let line = Line::new(code, tables, array, &indices.line);
    let values = indices.positions.iter().map(|position| line.load(code, position)).collect();
    RegisterValues { indices, values }
}

/// Passes each bin of a group through the callback of `spectrum`, which only numbers the bins.
pub fn call_spectrum(
    code: &mut Writer,
    tables: &Tables,
    spectrum: ShaderArray<'_>,
    group: &mut RegisterValues,
) {
    let line = Line::new(code, tables, spectrum, &group.indices.line);
    for (bin, position) in group.values.iter_mut().zip(&group.indices.positions) {
        let (k, _) = line.point_at(position).expect("a spectrum has every bin");
        *bin = match spectrum.config.view {
            View::HalfSpectrum { length } => {
                let stored = hermitian::bin(code, *bin, &k, length);
                let changed =
                    line.points.call_spectrum(code, &hermitian::stored(&k, length), stored);
                hermitian::bin(code, changed, &k, length)
            }
            _ => line.points.call_spectrum(code, &k, *bin),
        };
    }
}

/// Stores all the point groups. Those that [share texels](crate::ir::PointGroup::Texel) are stored
/// together, under the first one's conditions.
pub fn store(
    code: &mut Writer,
    tables: &Tables,
    array: ShaderArray<'_>,
    groups: &[RegisterValues],
) {
    let mut statements = Vec::new();
    for together in groups.chunks(array.config.storage_format.lines_per_texel()) {
        let stores: Vec<_> =
            together.iter().map(|group| prepare_group(code, tables, array, group)).collect();
        for (i, first) in stores[0].iter().enumerate() {
            let elements: Vec<_> = stores.iter().map(|of_group| &of_group[i].element).collect();
            for text in store_statements(array, &elements) {
                statements.push(Statement { conditions: first.conditions.clone(), text });
            }
        }
    }
    code.statements(&statements);
}

/// Computes the elements that one group stores.
fn prepare_group(
    code: &mut Writer,
    tables: &Tables,
    array: ShaderArray<'_>,
    group: &RegisterValues,
) -> Vec<ConditionalStore> {
    let line = Line::new(code, tables, array, &group.indices.line);
    let mut group_conditions = vec![format!("{} < line_count", line.points.elements.line)];
    group_conditions.extend(array.config.accumulation.map(|_| IS_LAST_ITERATION.into()));
    group_conditions.extend(group.indices.active.iter().map(|active| code.guard(active)));
    let mut stores = Vec::new();
    for store in position_stores(array.config, group) {
        for ElementStore { indices, value, guards } in line.element_stores(code, store) {
            let mut conditions = group_conditions.clone();
            conditions.extend(guards.iter().map(|guard| code.guard(guard)));
            let element = line.points.elements.prepare_store(code, &indices, value);
            stores.push(ConditionalStore { conditions, element });
        }
    }
    stores
}

/// Returns a store for each point of a group, or for each real if the reals are paired.
fn position_stores(config: &IoConfig, group: &RegisterValues) -> Vec<IndexedStore> {
    let RegisterValues { indices, values } = group;
    let mut stores = Vec::new();
    for (position, &value) in indices.positions.iter().zip(values) {
        if config.view == View::PairedReals {
            stores.push(IndexedStore::new(position.clone() * 2, Value::real(value.re)));
            stores.push(IndexedStore::new(position.clone() * 2 + 1, Value::real(value.im)));
        } else {
            stores.push(IndexedStore::new(position.clone(), value));
        }
    }
    // The middle pair has one bin twice. That is harmless in memory, but a callback or a sum must see it once.
    let is_counted = config.callback.is_some() || config.reduction().is_some();
    let stores_once = is_counted && config.view != View::PairedReals;
    if let Some(length) = indices.pair_sum.filter(|_| stores_once) {
        let opposite = stores.remove(1);
        stores.extend(opposite.only_if_below(&indices.positions[0], length.div_ceil(2)));
    }
    stores
}

impl<'a> Line<'a> {
    fn new(code: &mut Writer, tables: &'a Tables, array: ShaderArray<'a>, in_tile: &Index) -> Self {
        let ShaderArray { config, component, .. } = array;
        let origins = config.sub_line.origins;
        let number = arguments::line_number(code, in_tile);
        let origin = (origins > 1).then(|| aligned_origin(code, config, number));
        // The shader's function gives the start of the sub-line, but points count from the full line's.
        let mut full_line_start = |function: &str, uniform: &str| {
            let start = code.define(format!("{function}({number}).{component}"));
            let Some(origin) = origin else { return start };
            code.define(format!("{start} - {origin} * {uniform}.strides[0].{component}"))
        };
        let start = full_line_start("line_start", "arguments");
        let first_number =
            config.callback.is_some().then(|| full_line_start("first_number", "numbering"));
        Self {
            points: MappedAccess {
                elements: LineElements { array, line: number, start, first_number },
                tables,
            },
            origin: origin.map_or(Index::from(0), |origin| Index::named(origin, origins)),
        }
    }

    fn load(&self, code: &mut Writer, position: &Index) -> Value {
        if self.points.config().view != View::PairedReals {
            return self.load_point(code, position);
        }
        Value {
            re: self.load_point(code, &(position.clone() * 2)).re,
            im: self.load_point(code, &(position.clone() * 2 + 1)).re,
        }
    }

    fn load_point(&self, code: &mut Writer, position: &Index) -> Value {
        let Some((k, exists)) = self.point_at(position) else { return Value::ZERO };
        let value = match self.points.config().view {
            View::HalfSpectrum { length } | View::FoldedSpectrum { length, .. } => {
                let stored = self.points.load(code, &hermitian::stored(&k, length));
                hermitian::bin(code, stored, &k, length)
            }
            View::Complex | View::Real | View::PairedReals => self.points.load(code, &k),
        };
        code.mask(value, exists)
    }

    /// Turns a store at a position of the tile into stores of elements. There are none if no thread
    /// stores that position.
    fn element_stores(&self, code: &mut Writer, store: IndexedStore) -> Vec<ElementStore> {
        let Some((k, exists)) = self.point_at(&store.index) else { return Vec::new() };
        let store =
            IndexedStore { index: k, value: store.value, guards: [store.guards, exists].concat() };
        let stores = match self.points.config().view {
            View::HalfSpectrum { length } => [lower_half(code, store, length), None],
            View::FoldedSpectrum { length, period } => {
                [lower_half(code, store.clone(), length), upper_half(store, length, period)]
            }
            View::Complex | View::Real | View::PairedReals => [Some(store), None],
        };
        let points = stores.into_iter().flatten();
        points.flat_map(|point| self.points.element_stores(code, point)).collect()
    }

    /// Returns the point at a position of the tile, and the guards under which memory has it. The
    /// point is counted from the start of the extent, and clamped to the extent. Returns `None` if
    /// memory has it in no thread.
    fn point_at(&self, position: &Index) -> Option<(Index, Vec<Guard>)> {
        let IoConfig { sub_line, extent, .. } = self.points.config();
        let mut guards = match &sub_line.owned {
            Some(owned) => position.within(owned)?,
            None => Vec::new(),
        };
        let k = position.clone() * sub_line.spacing + self.origin.clone();
        let Some(extent) = extent else { return Some((k, guards)) };
        guards.extend(k.within(extent)?);
        Some((k.clamped_offset(extent), guards))
    }
}

/// Returns a line's origin. Clearing the low bits that are known to be 0 shows them to the compiler.
fn aligned_origin(code: &mut Writer, config: &IoConfig, line: Name) -> Name {
    let origin = arguments::line_origin(code, line);
    match config.sub_line.origin_alignment {
        1 => origin,
        alignment => code.define(format!("{origin} & ~{}u", alignment - 1)),
    }
}

/// Stores a bin as it is, if it lies in the lower half of a real line's spectrum.
fn lower_half(code: &mut Writer, bin: IndexedStore, length: usize) -> Option<IndexedStore> {
    let k = bin.index.clone();
    let value = hermitian::force_real_bins(code, bin.value, &k, length);
    IndexedStore { value, ..bin }.only_if_below(&k, length / 2 + 1)
}

/// Stores the conjugate of bin `k` at `length - k`, if the bin lies in the upper half.
fn upper_half(bin: IndexedStore, length: usize, period: usize) -> Option<IndexedStore> {
    let k = bin.index;
    let opposite = length - k.clone();
    IndexedStore { index: opposite.clone(), value: bin.value.conj(), guards: bin.guards }
        // At the start and in the middle of a period, the kernel computes the opposite bin too.
        .only_if_below(&(period - k * 2 % period), period)?
        .only_if_below(&opposite, length.div_ceil(2))
}
