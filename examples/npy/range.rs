//! Rejects data that is outside the range of single precision, because its results would be zeros
//! or infinities.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use wgfft::Complex64;

use crate::common::npy::Array;

/// The smallest normal f32. GPUs flush smaller numbers to zero.
const MIN_NORMAL: f64 = f32::MIN_POSITIVE as f64;

const ADVICE: &str = "single precision's range, 1.2e-38 to 3.4e38: scale the data, or transform float64 data in double precision";

/// The magnitudes of the numbers in one transform's input.
#[derive(Default)]
struct Magnitudes {
    /// The largest magnitude.
    peak: f64,
    /// The largest magnitude that f32 would flush to zero.
    lost: f64,
}

/// Fails if the signal, or a convolution's kernel or results, would leave the range of f32.
pub fn check_inputs(signal: &Array, kernel: Option<&Array>, axes: &[usize]) -> Result<()> {
    let arrays = || [signal].into_iter().chain(kernel);
    // Ordinary data passes this much faster test. Even the product of two such numbers is normal.
    let is_ordinary = |x: f64| x == 0.0 || (MIN_NORMAL.sqrt()..=f32::MAX.into()).contains(&x.abs());
    if arrays().flat_map(Array::values).all(|z| is_ordinary(z.re) && is_ordinary(z.im)) {
        return Ok(());
    }
    match arrays().map(|array| check_input(array, axes)).collect::<Result<Vec<_>>>()?[..] {
        [signal_peak, kernel_peak] => check_product(signal_peak, kernel_peak),
        _ => Ok(()),
    }
}

/// Fails if a number would overflow in f32, or if one that matters would underflow. Returns the
/// smallest nonzero peak among the transforms of the batch.
///
/// Underflow is harmless next to much larger numbers, as in the tails of a Gaussian. So the input
/// of each transform along `axes` is compared with its own peak.
fn check_input(array: &Array, axes: &[usize]) -> Result<f64> {
    let strides = array.strides();
    // The key is the index of a transform's first element.
    let mut transforms = HashMap::<usize, Magnitudes>::new();
    for (index, z) in array.values().enumerate() {
        let offset_along =
            |&axis: &usize| index / strides[axis] % array.shape[axis] * strides[axis];
        let first = index - axes.iter().map(offset_along).sum::<usize>();
        for size in [z.re.abs(), z.im.abs()].into_iter().filter(|x| x.is_finite() && *x > 0.0) {
            ensure!((size as f32).is_finite(), "the data has {size:e}, which is beyond {ADVICE}");
            let magnitudes = transforms.entry(first).or_default();
            magnitudes.peak = magnitudes.peak.max(size);
            if size < MIN_NORMAL {
                magnitudes.lost = magnitudes.lost.max(size);
            }
        }
    }
    let harmful =
        transforms.values().filter(|sizes| sizes.lost > sizes.peak * f64::from(f32::EPSILON));
    let lost = harmful.map(|sizes| sizes.lost).fold(0.0, f64::max);
    ensure!(lost == 0.0, "the data has {lost:e}, which is below {ADVICE}");
    Ok(transforms.values().map(|sizes| sizes.peak).fold(f64::INFINITY, f64::min))
}

/// Fails if a convolution's results would underflow. The arguments are the peaks that
/// [`check_input`] returned.
fn check_product(signal_peak: f64, kernel_peak: f64) -> Result<()> {
    let product = signal_peak * kernel_peak;
    ensure!(
        product >= MIN_NORMAL,
        "the results would be near {product:e}, which is below {ADVICE}"
    );
    Ok(())
}

/// Fails if finite inputs gave a result that is not finite, which means that a sum overflowed.
pub fn check_result(mut inputs: impl Iterator<Item = Complex64>, result: &[f32]) -> Result<()> {
    ensure!(
        result.iter().all(|x| x.is_finite()) || !inputs.all(|z| z.is_finite()),
        "the result is beyond {ADVICE}"
    );
    Ok(())
}
