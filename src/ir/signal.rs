//! A signal whose length is an argument of the kernel, so that one kernel serves every length.

use crate::Boundary;

/// Maps point `lead + decimation * j` to sample `j`. The points outside the signal load as the boundary
/// says, and are not stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signal {
    pub lead: usize,
    /// It extends the signal by `lead` points at each end. Any later points are zeros.
    pub boundary: Boundary,
    /// Only a store can have a decimation above 1.
    pub decimation: usize,
}

impl Signal {
    /// Returns the lowest and the highest of the `samples` that the points from `first` to `last` access.
    pub(super) fn element_bounds(self, samples: usize, [first, last]: [usize; 2]) -> [usize; 2] {
        let clamped =
            [first, last].map(|k| (k.saturating_sub(self.lead) / self.decimation).min(samples - 1));
        match self.boundary {
            Boundary::Even => self.reflected_bounds(samples, [first, last]),
            Boundary::Odd => {
                let [low, high] = self.reflected_bounds(samples, [first, last]);
                [low.min(clamped[0]), high.max(clamped[1])]
            }
            Boundary::Zeros | Boundary::Constant | Boundary::None => clamped,
        }
    }

    /// Returns an upper bound on the number of samples that any `points` consecutive points span.
    pub(super) fn max_span(self, points: usize) -> usize {
        match self.boundary {
            // Each point of the extension also reads the sample at the end.
            Boundary::Odd => points + self.lead,
            _ => (points - 1).div_ceil(self.decimation) + 1,
        }
    }

    fn reflected_bounds(self, samples: usize, points: [usize; 2]) -> [usize; 2] {
        let end = samples as i64 - 1;
        let period = (2 * end).max(1);
        let [first, last] = points.map(|k| k as i64 - self.lead as i64);
        let reflected = [first, last].map(|t| t.rem_euclid(period).min((-t).rem_euclid(period)));
        let reaches = |sample: i64| first + (sample - first).rem_euclid(period) <= last;
        let low = if reaches(0) { 0 } else { reflected[0].min(reflected[1]) };
        let high = if reaches(end) { end } else { reflected[0].max(reflected[1]) };
        [low as usize, high as usize]
    }
}
