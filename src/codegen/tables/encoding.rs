//! How a table stores its numbers.

use bytemuck::{bytes_of, pod_read_unaligned};
use num_complex::Complex64;

use crate::Precision;
use crate::codegen::expressions::split;
use crate::ir::Table;

/// The format of both parts of a table's entries.
#[derive(Clone, Copy)]
pub enum Encoding {
    F32,
    F64,
    /// A high and a low f32, which an emulated kernel uses without decoding them.
    DoubleSingle,
    /// A `u64`, of which an emulated kernel reads the low word.
    Integer,
}

impl Encoding {
    pub fn of(table: &Table, precision: Precision) -> Self {
        match (precision, table) {
            (Precision::Single, _) => Self::F32,
            // The user's weights may lie outside the range of f32.
            (Precision::Double, _)
            | (_, Table::Window { .. } | Table::WindowedChirp { .. } | Table::ChirpZInput { .. }) => {
                Self::F64
            }
            (_, Table::GeneratorPowers { .. }) => Self::Integer,
            _ => Self::DoubleSingle,
        }
    }

    pub fn entry_bytes(self) -> usize {
        if matches!(self, Self::F32) { 8 } else { 16 }
    }

    /// Fills `bytes` with as many entries as it has room for.
    pub fn write(self, bytes: &mut [u8], entries: impl IntoIterator<Item = Complex64>) {
        for (place, Complex64 { re, im }) in bytes.chunks_exact_mut(self.entry_bytes()).zip(entries)
        {
            match self {
                Self::F32 => place.copy_from_slice(bytes_of(&[re as f32, im as f32])),
                Self::F64 => place.copy_from_slice(bytes_of(&[re, im])),
                Self::DoubleSingle => place.copy_from_slice(bytes_of(&[re, im].map(split))),
                Self::Integer => place.copy_from_slice(bytes_of(&[re as u64, im as u64])),
            }
        }
    }

    pub fn read(self, bytes: &[u8]) -> impl ExactSizeIterator<Item = Complex64> {
        bytes.chunks_exact(self.entry_bytes()).map(move |entry| {
            let sum = |[high, low]: [f32; 2]| f64::from(high) + f64::from(low);
            let [re, im] = match self {
                Self::F32 => pod_read_unaligned::<[f32; 2]>(entry).map(f64::from),
                Self::F64 => pod_read_unaligned(entry),
                Self::DoubleSingle => pod_read_unaligned::<[[f32; 2]; 2]>(entry).map(sum),
                Self::Integer => pod_read_unaligned::<[u64; 2]>(entry).map(|part| part as f64),
            };
            Complex64::new(re, im)
        })
    }
}
