//! A long line as one pass for each digit of its index, with twiddles in between.
//!
//! The first pass takes the input's most significant digit, and gives the output's least
//! significant one. One pass reverses the digits as it stores, and the others need not move them.
//!
//! An R2C starts with an R2C along its first digit, and so has only half of that digit's values to
//! carry on with. Its last pass folds them into the half spectrum. A C2R does the same backwards.

use crate::kernel::{Map, View};
use crate::recipe::job::array::{Array, Whole};
use crate::recipe::job::digits::{falling, rising};
use crate::recipe::job::{Core, Job};
use crate::transform::Kind;

/// How many values of each digit lie in the work array.
pub fn stored(core: Core, digits: &[usize]) -> Vec<usize> {
    let mut stored = digits.to_vec();
    if let Some(real) = real_digit(core, digits) {
        stored[real] = digits[real] / 2 + 1;
    }
    stored
}

/// `work` holds the lines between the passes. A complex transform's output can serve.
pub fn jobs(sweep: &Job, digits: &[usize], work: &Array) -> Vec<Job> {
    let [input, work, output] = arrays(sweep, digits, work);
    let last = digits.len() - 1;
    let job = |i: usize| {
        let (mut shape, first) = sweep.shape_with(&stored(sweep.core, digits));
        shape[first + i] = digits[i];
        let kind = match sweep.core {
            Core::FromReal if i == 0 => Kind::R2c,
            Core::ToReal if i == last => Kind::C2r,
            _ => Kind::C2c { inverse: sweep.inverse },
        };
        let arrays = [if i == 0 { &input } else { &work }, if i == last { &output } else { &work }];
        let mut job =
            Job::transform(kind, sweep.precision, shape, first + i, arrays.map(Array::clone));
        if let Some(window) = sweep.filter.as_ref().filter(|_| i == 0) {
            job.filter = Some(window.with_digits(sweep.axis(), &falling(digits)));
            job.table = sweep.table.clone();
            job.maps[0].push(Map::Window);
        }
        // The first pass counts the input's points, and the last the output's.
        for (side, weights) in [(0, falling(digits)), (1, rising(digits))] {
            if job.arrays[side].whole.is_some() {
                job.origin = sweep.origin_of(&weights, |_| true);
            }
        }
        let scale = if i == last { sweep.scale } else { 1.0 };
        with_twiddle(Job { scale, ..job }, sweep, digits, i)
    };
    (0..=last).map(job).collect()
}

fn real_digit(core: Core, digits: &[usize]) -> Option<usize> {
    match core {
        Core::FromReal => Some(0),
        Core::ToReal => Some(digits.len() - 1),
        _ => None,
    }
}

/// The input, the work array and the output, with an axis for each digit.
fn arrays(sweep: &Job, digits: &[usize], work: &Array) -> [Array; 3] {
    let (axis, length) = (sweep.axis(), sweep.length());
    let mut input = sweep.arrays[0].with_digits(axis, &falling(digits));
    let mut output = sweep.arrays[1].with_digits(axis, &rising(digits));
    for array in [&mut input, &mut output].into_iter().filter(|array| !array.courses.is_empty()) {
        *array = array.as_whole(axis, length);
    }
    let fold = |array: &mut Array, view| {
        array.whole = Some(Whole::new(view, axis, 0..length, length));
    };
    match sweep.core {
        Core::FromReal => fold(&mut output, View::FoldedSpectrum { length, period: digits[0] }),
        Core::ToReal => fold(&mut input, View::HalfSpectrum { length }),
        _ => {}
    }
    // The work array's digits lie as the spectrum's do, so that folding coalesces.
    let weights = if sweep.core == Core::ToReal { falling } else { rising };
    [input, work.with_digits(axis, &weights(&stored(sweep.core, digits))), output]
}

/// A twiddle goes with the store before it. In an R2C it goes with the load after it, so that the
/// real pass has none.
fn with_twiddle(mut job: Job, sweep: &Job, digits: &[usize], i: usize) -> Job {
    let on_load = sweep.core == Core::FromReal;
    let weights = if on_load { rising(digits) } else { falling(digits) };
    if weights[i] > 1 {
        job.origin = sweep.origin_of(&weights, |digit| weights[digit] <= weights[i]);
        let twiddle = Map::Twiddle { origins: weights[i], points: digits[i], stride: 1 };
        if on_load { job.maps[0].push(twiddle) } else { job.maps[1].insert(0, twiddle) }
    }
    job
}
