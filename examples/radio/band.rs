//! Relates the bins of a centred spectrum to frequencies.

use std::ops::Range;

pub struct Band {
    /// The frequency of the middle bin, in hertz.
    pub center: f64,
    /// The sample rate after decimation, in hertz.
    pub rate: f64,
    /// The number of bins.
    pub size: usize,
    /// The fraction of the bins, around the middle one, in which levels are right.
    pub usable_fraction: f64,
}

impl Band {
    /// Returns the frequency of a bin, or of a position between bins.
    pub fn hertz(&self, bin: f64) -> f64 {
        self.center + (bin - (self.size / 2) as f64) * self.rate / self.size as f64
    }

    pub fn usable_bins(&self) -> Range<usize> {
        let margin = ((1.0 - self.usable_fraction) * self.size as f64 / 2.0).round() as usize;
        margin..self.size - margin
    }

    /// Returns the frequencies at the outer edges of the usable bins.
    pub fn edges(&self) -> Range<f64> {
        let bins = self.usable_bins();
        self.hertz(bins.start as f64 - 0.5)..self.hertz(bins.end as f64 - 0.5)
    }
}
