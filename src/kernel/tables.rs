//! The roots of unity that a kernel looks up. They are computed on the host in f64, because WGSL
//! promises only 11 bits of `sin` and `cos`.

use num_complex::{Complex32, Complex64};

use super::index::Index;
use super::root::root;
use super::value::Value;
use super::writer::Writer;
use super::{Kernel, Stage, Step};

/// The names of a kernel's tables, which lie end to end in one buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tables(Vec<Table>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Table {
    /// A row of `span` twiddles for each tabled power, so neighbouring threads read neighbours.
    Twiddles(Stage),
    /// `exp(-πi k / length)` for each mirrored pair.
    Mirror { length: usize },
}

impl Kernel {
    pub fn tables(&self) -> Tables {
        let needed = self.steps.iter().filter_map(|step| match *step {
            Step::Stage(stage) if stage.span > 1 => Some(Table::Twiddles(stage)),
            Step::Mirror => Some(Table::Mirror { length: self.tile.length }),
            _ => None,
        });
        // In one order whatever the steps', so that a real transform and its inverse can share.
        let mut tables: Vec<_> = needed.collect();
        tables.sort();
        tables.dedup();
        Tables(tables)
    }
}

impl Tables {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|table| table.len()).sum::<usize>() * size_of::<Complex32>()
    }

    /// The contents of the buffer.
    pub fn compute(&self) -> Vec<Complex32> {
        let entries = self.0.iter().flat_map(|table| table.entries());
        entries.map(|entry| Complex32::new(entry.re as f32, entry.im as f32)).collect()
    }

    pub(super) fn look_up(&self, code: &mut Writer, table: Table, entry: Index) -> Value {
        let before = self.0.iter().take_while(|&&other| other != table);
        let index = code.index(&(entry + before.map(|table| table.len()).sum::<usize>()));
        Value::pair(code.define(format!("tables[{index}]")))
    }
}

impl Table {
    fn len(self) -> usize {
        match self {
            Self::Twiddles(stage) => stage.tabled_powers().count() * stage.span,
            Self::Mirror { length } => length / 2 + 1,
        }
    }

    fn entries(self) -> Vec<Complex64> {
        match self {
            Self::Twiddles(stage @ Stage { radix, span }) => stage
                .tabled_powers()
                .flat_map(|power| (0..span).map(move |k| root(power * k, span * radix)))
                .collect(),
            Self::Mirror { length } => (0..self.len()).map(|k| root(k, 2 * length)).collect(),
        }
    }
}
