//! Computes the entries of each kind of table.

use num_complex::Complex64;
use rustfft::FftPlanner;

use super::chirp::{chirp_at, write_chirp_spectrum, write_spectrum_of_lags};
use super::encoding::Encoding;
use super::roots::{phase, root};
use crate::integers::generator_powers;
use crate::ir::{Phases, Stage, Table, Tables};
use crate::parallel::{at_most, for_each_parallel};
use crate::side::Io;
use crate::{Result, host_memory};

/// A thread computes this many entries at a time.
const ENTRIES_PER_PART: usize = 1 << 14;

/// Returns the contents of the buffer that holds these tables.
pub fn table_bytes(tables: &Tables) -> Result<Vec<u8>> {
    let length = usize::try_from(tables.bytes()).unwrap_or(usize::MAX);
    let mut bytes = host_memory::zeros(length, "a copy of the plan's tables")?;
    let mut rest = &mut bytes[..];
    for table in tables.iter() {
        let encoding = Encoding::of(table, tables.precision());
        let (own, later) = rest.split_at_mut(table.entries() * encoding.entry_bytes());
        write_table(table, encoding, own)?;
        rest = later;
    }
    Ok(bytes)
}

fn write_table(table: &Table, encoding: Encoding, bytes: &mut [u8]) -> Result<()> {
    match *table {
        Table::Twiddles(stage @ Stage { radix, span, .. }) => {
            let row = move |power| (0..span).map(move |k| root(power * k, span * radix));
            encoding.write(bytes, stage.tabled_powers().flat_map(row));
        }
        Table::RealPrePost { length } => write_each(encoding, bytes, |k| root(k, 2 * length)),
        Table::TwoLevelPhases(phases) => encoding.write(bytes, two_level(phases)),
        Table::Phases(phases) => write_each(encoding, bytes, |k| phase(phases, k)),
        Table::Chirp { length, is_one_sided } => {
            write_each(encoding, bytes, |k| chirp_at(length, is_one_sided, k))
        }
        Table::ChirpSpectrum { chirp, ref factors } => {
            write_chirp_spectrum(chirp, factors, encoding, bytes)?
        }
        Table::ChirpZInput { spiral, .. } => {
            write_each(encoding, bytes, |j| spiral.first_point_power(j) * spiral.chirp(j));
        }
        Table::ChirpZOutput(spiral) => write_each(encoding, bytes, |k| spiral.chirp(k)),
        Table::ChirpZSpectrum { spiral, inputs, ref factors } => {
            let (tap, points) = (|lag| spiral.chirp(lag).inv(), Io::new(inputs, spiral.points));
            write_spectrum_of_lags(tap, points, factors, encoding, bytes)?;
        }
        Table::GeneratorPowers { prime } => {
            encoding.write(
                bytes,
                generator_powers(prime).into_iter().map(|power| (power as f64).into()),
            );
        }
        Table::RaderSpectrum { prime } => encoding.write(bytes, rader_spectrum(prime)),
        Table::Window { ref window, length } => {
            let weight = |point: usize| window.at(point.min(length - 1), length);
            write_each(encoding, bytes, |i| Complex64::new(weight(2 * i), weight(2 * i + 1)));
        }
        Table::WindowedChirp { ref window, length } => {
            write_each(encoding, bytes, |k| chirp_at(length, false, k) * window.at(k, length));
        }
    }
    Ok(())
}

/// Computes each entry from its index. A long table is divided among threads.
fn write_each(encoding: Encoding, bytes: &mut [u8], entry: impl Fn(usize) -> Complex64 + Sync) {
    let parts = bytes.chunks_mut(ENTRIES_PER_PART * encoding.entry_bytes());
    let threads = at_most(parts.len());
    for_each_parallel(parts.enumerate(), threads, |(index, part)| {
        encoding.write(part, (index * ENTRIES_PER_PART..).map(&entry));
    });
}

/// Returns the fine phases and then the coarse ones. A fine phase is near 1, so it is stored minus 1
/// to keep more significant bits.
fn two_level(phases: Phases) -> impl Iterator<Item = Complex64> {
    let fine = Phases { first: 0, ..phases };
    let half_angle = Phases { order: 2 * phases.order, ..fine };
    // cos θ - 1 = -2 sin²(θ / 2), which has no cancellation.
    let fine_minus_one =
        move |k| Complex64::new(-2.0 * phase(half_angle, k).im.powi(2), phase(fine, k).im);
    let coarse = (0..phases.count).step_by(phases.fine_count()).map(move |k| phase(phases, k));
    (0..phases.fine_count()).map(fine_minus_one).chain(coarse)
}

/// Returns the spectrum of the roots of unity in the generator's order. It is reversed and scaled, so
/// that a forward transform of the product completes Rader's correlation.
fn rader_spectrum(prime: usize) -> Vec<Complex64> {
    let scaled_root = |power| root(power, prime) / (prime - 1) as f64;
    let mut roots: Vec<_> = generator_powers(prime).into_iter().map(scaled_root).collect();
    FftPlanner::new().plan_fft_inverse(prime - 1).process(&mut roots);
    roots
}
