//! Finds the strongest tones in a power spectrum that was taken with a Blackman-Harris window.

use super::band::Band;

const MAX_PEAKS: usize = 5;

/// The number of bins that the window's main lobe extends to each side of a tone.
const MAIN_LOBE: isize = 4;

/// The window's equivalent noise bandwidth in bins, which is the sum of the bins of a unit tone.
const NOISE_BANDWIDTH: f64 = 2.0044;

/// The least ratio of a peak to the median bin, which stands for the noise.
const MIN_OVER_NOISE: f64 = 10.0;

/// The least ratio of a peak to the strongest bin. Weaker ones may be side lobes or aliases.
const MIN_OVER_STRONGEST: f64 = 1e-7;

pub struct Peak {
    pub hertz: f64,
    /// The level in dBFS, which is 0 for a complex tone of amplitude 1.
    pub level: f64,
}

/// Returns the strongest peaks among the band's usable bins, in order of falling level.
pub fn strongest(power: &[f64], band: &Band) -> Vec<Peak> {
    let mut sorted = power[band.usable_bins()].to_vec();
    sorted.sort_by(f64::total_cmp);
    let (median, max) = (sorted[sorted.len() / 2], sorted[sorted.len() - 1]);
    let threshold = f64::max(MIN_OVER_NOISE * median, MIN_OVER_STRONGEST * max);
    let is_peak = |&bin: &usize| power[bin] > threshold && is_local_maximum(power, bin);
    let bins = band.usable_bins().filter(is_peak);
    let mut peaks: Vec<_> = bins.map(|bin| measure(power, bin, band)).collect();
    peaks.sort_by(|a, b| b.level.total_cmp(&a.level));
    peaks.truncate(MAX_PEAKS);
    peaks
}

/// Of several equal bins, only the first counts as a maximum.
fn is_local_maximum(power: &[f64], bin: usize) -> bool {
    main_lobe(power, bin)
        .all(|(offset, other)| other < power[bin] || other == power[bin] && offset >= 0.0)
}

/// Uses the sum and the centroid of the main lobe, which are right for a tone between two bins too.
fn measure(power: &[f64], bin: usize, band: &Band) -> Peak {
    let sum: f64 = main_lobe(power, bin).map(|(_, power)| power).sum();
    let moment: f64 = main_lobe(power, bin).map(|(offset, power)| offset * power).sum();
    let level = 10.0 * (sum / NOISE_BANDWIDTH).log10();
    Peak { hertz: band.hertz(bin as f64 + moment / sum), level }
}

/// Returns the offset and the power of each bin around `bin`. The spectrum is periodic.
fn main_lobe(power: &[f64], bin: usize) -> impl Iterator<Item = (f64, f64)> {
    (-MAIN_LOBE..=MAIN_LOBE).map(move |offset| {
        (offset as f64, power[(bin as isize + offset).rem_euclid(power.len() as isize) as usize])
    })
}
