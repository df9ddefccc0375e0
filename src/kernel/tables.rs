//! The numbers that a kernel looks up. They are computed on the host in f64, because WGSL promises
//! only 11 bits of `sin` and `cos`.

use num_complex::Complex64;

use super::index::Index;
use super::root::root;
use super::value::Value;
use super::writer::Writer;
use super::{Chirp, Kernel, Phases, Rader, Stage, Step, chirp, rader};
use crate::Precision;
use crate::integers::generator_powers;
use crate::window::Weights;

/// The names of some tables, which lie end to end in one buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tables {
    precision: Precision,
    list: Vec<Table>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Table {
    /// A row of `span` twiddles for each tabled power, so neighbouring threads read neighbours.
    Twiddles(Stage),
    /// `exp(-πi k / length)` for each mirrored pair.
    Mirror {
        length: usize,
    },
    /// Two factors make each of these.
    Roots(Phases),
    Phases(Phases),
    Chirp {
        length: usize,
        is_one_sided: bool,
    },
    ChirpSpectrum {
        chirp: Chirp,
        digits: Vec<usize>,
    },
    /// Rader's order of the indices, as real parts.
    Powers {
        prime: usize,
    },
    RootSpectrum {
        prime: usize,
    },
    /// Two weights to an entry.
    Window {
        window: Weights,
        length: usize,
    },
    WindowedChirp {
        window: Weights,
        length: usize,
    },
}

impl Kernel {
    pub fn tables(&self) -> Tables {
        let needed = self.steps.iter().flat_map(|step| match *step {
            Step::Stage(stage) => Vec::from_iter(stage.table()),
            Step::Mirror { length } => vec![Table::Mirror { length }],
            Step::Map(map) => Vec::from_iter(map.table(self)),
            Step::Turn(Rader { prime, .. }) => {
                vec![Table::Powers { prime }, Table::RootSpectrum { prime }]
            }
            _ => Vec::new(),
        });
        let of_courses = self.input.tables().chain(self.output.tables());
        Tables::new(self.precision, needed.chain(of_courses).collect())
    }
}

impl Tables {
    /// They go in one order whatever the list's, so that a real transform and its inverse can share.
    pub fn new(precision: Precision, mut list: Vec<Table>) -> Self {
        list.sort();
        list.dedup();
        Self { precision, list }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn entries(&self) -> usize {
        self.list.iter().map(Table::len).fold(0, usize::saturating_add)
    }

    pub fn bytes(&self) -> u64 {
        self.entries() as u64 * self.precision.complex().bytes() as u64
    }

    /// The contents of the buffer.
    pub fn compute(&self) -> Vec<u8> {
        let reals =
            self.list.iter().flat_map(Table::entries).flat_map(|entry| [entry.re, entry.im]);
        let mut bytes = Vec::with_capacity(self.bytes() as usize);
        reals.for_each(|real| bytes.extend(self.precision.encode(real)));
        bytes
    }

    pub fn look_up(&self, code: &mut Writer, table: &Table, entry: Index) -> Value {
        let index = code.index(&(entry + self.start(table)));
        Value::pair(code.table_entry(&index))
    }

    pub(super) fn start(&self, table: &Table) -> usize {
        self.list.iter().take_while(|&other| other != table).map(Table::len).sum()
    }
}

impl Table {
    pub(super) fn len(&self) -> usize {
        match *self {
            Self::Twiddles(stage) => stage.tabled_powers().count() * stage.span,
            Self::Mirror { length } => length / 2 + 1,
            Self::Roots(phases) => phases.factor_count(),
            Self::Phases(phases) => phases.count,
            Self::Chirp { length, .. } => length + 1,
            Self::Powers { prime } | Self::RootSpectrum { prime } => prime - 1,
            Self::ChirpSpectrum { ref digits, .. } => digits.iter().product(),
            Self::Window { length, .. } => length.div_ceil(2),
            Self::WindowedChirp { length, .. } => length,
        }
    }

    fn entries(&self) -> Vec<Complex64> {
        match *self {
            Self::Twiddles(stage @ Stage { radix, span, .. }) => stage
                .tabled_powers()
                .flat_map(|power| (0..span).map(move |k| root(power * k, span * radix)))
                .collect(),
            Self::Mirror { length } => (0..self.len()).map(|k| root(k, 2 * length)).collect(),
            Self::Roots(phases) => phases.factors(),
            Self::Phases(phases) => (0..phases.count).map(|k| phases.at(k)).collect(),
            Self::Chirp { length, is_one_sided } => chirp::chirp(length, is_one_sided),
            Self::ChirpSpectrum { chirp, ref digits } => chirp.spectrum(digits),
            Self::Powers { prime } => {
                generator_powers(prime).into_iter().map(|power| (power as f64).into()).collect()
            }
            Self::RootSpectrum { prime } => rader::root_spectrum(prime),
            Self::Window { ref window, length } => {
                let weight = |point: usize| window.at(point.min(length - 1), length);
                (0..self.len()).map(|i| Complex64::new(weight(2 * i), weight(2 * i + 1))).collect()
            }
            Self::WindowedChirp { ref window, length } => (0..length)
                .zip(chirp::chirp(length, false))
                .map(|(i, z)| z * window.at(i, length))
                .collect(),
        }
    }
}
