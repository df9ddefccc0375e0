//! A line of any length as a convolution, when that is too long for one kernel.
//!
//! Since `2jk = j² + k² - (k - j)²`, a DFT is a product with a chirp, a convolution with the
//! conjugate chirp, and a product with the chirp again. The convolution may be padded to a length
//! with small factors. It goes down that length's digits and up again, in place, so its spectrum is
//! never sorted. The two ways share the innermost pass.

use crate::kernel::{Map, Table, View};
use crate::recipe::job::array::{Array, Role, Whole};
use crate::recipe::job::digits::falling;
use crate::recipe::job::{Core, Job};
use crate::recipe::model::method::long_chirp;
use crate::recipe::model::pace::Pace;

pub fn jobs(sweep: &Job, digits: &[usize], work: &Array) -> Vec<Job> {
    let weights = falling(digits);
    let (shape, first) = sweep.shape_with(digits);
    let work = work.with_digits(sweep.axis(), &weights);
    let in_place = Job::copy(sweep.precision, shape, [work.clone(), work]);
    let along_digit = |i: usize, twiddled_side: usize| {
        let mut job = Job { core: Core::Complex, along: Some(first + i), ..in_place.clone() };
        job.origin = sweep.origin_of(&weights, |digit| digit >= i);
        job.maps[twiddled_side].push(Map::Twiddle {
            origins: weights[i],
            points: digits[i],
            stride: 1,
        });
        job
    };
    let innermost = digits.len() - 1;
    let spectrum = Table::ChirpSpectrum {
        chirp: long_chirp(sweep.line(Pace::Throughput)),
        digits: digits.to_vec(),
    };
    let middle = Job {
        core: Core::Convolution,
        along: Some(first + innermost),
        filter: Some(table_array(sweep, &weights)),
        table: Some(spectrum),
        ..in_place.clone()
    };

    let mut jobs: Vec<_> = (0..innermost).map(|i| along_digit(i, 1)).collect();
    jobs.push(middle);
    jobs.extend((0..innermost).rev().map(|i| along_digit(i, 0)));
    add_chirp(&mut jobs[0], sweep, digits, 0);
    add_chirp(&mut jobs[2 * innermost], sweep, digits, 1);
    jobs
}

/// Makes a job read the sweep's input, or write its output.
fn add_chirp(job: &mut Job, sweep: &Job, digits: &[usize], side: usize) {
    let (length, weights, outside) = (sweep.length(), falling(digits), &sweep.arrays[side]);
    let line = sweep.line(Pace::Throughput);
    let is_one_sided = side == 0 && long_chirp(line).is_one_sided();
    let extent = 0..if is_one_sided { line.bins() } else { length };
    let whole =
        |view| Some(Whole::new(view, sweep.axis(), extent.clone(), digits.iter().product()));
    let view = match sweep.core {
        Core::Complex => View::Complex,
        _ if outside.element.is_complex() => View::HalfSpectrum { length },
        _ => View::Real,
    };
    job.arrays[side] = Array { whole: whole(view), ..outside.with_digits(sweep.axis(), &weights) };
    job.filter = Some(Array { whole: whole(View::Complex), ..table_array(sweep, &weights) });
    job.table = Some(match sweep.table.clone() {
        Some(Table::Window { window, .. }) if side == 0 => Table::WindowedChirp { window, length },
        _ => Table::Chirp { length, is_one_sided },
    });
    job.maps[side] = match side {
        0 => vec![Map::Orient, Map::Filter],
        _ => vec![Map::Conjugate, Map::Filter, Map::Orient, Map::Scale],
    };
    (job.inverse, job.scale) = (sweep.inverse, sweep.scale);
}

/// A table with an entry for each point of a line.
fn table_array(sweep: &Job, weights: &[usize]) -> Array {
    let strides = (0..sweep.shape.len()).map(|axis| usize::from(axis == sweep.axis()));
    Array::new(Role::Table, sweep.precision.complex(), strides.collect())
        .with_digits(sweep.axis(), weights)
}
