//! Checks that an inverse STFT can restore every sample.
//!
//! The inverse divides each sample by the sum of its squared weights over all frames. Where that sum is
//! nearly 0, the sample is *lost*: the frames do not contain it, and the division only magnifies
//! rounding errors.
//!
//! A *point* is a position counted from the start of the first frame. Its *phase* is its position modulo
//! the hop. Points with the same phase are multiplied by the same subset of the window's weights.

use crate::error::error;
use crate::problem::description::{Description, Kind};
use crate::problem::stft::Stft;
use crate::{Boundary, Precision, Result, Window};

/// Returns an error if the description is an inverse STFT that has a lost sample.
pub fn check_stft_is_invertible(description: &Description) -> Result<()> {
    let stft = match &description.kind {
        Kind::Stft { kind, stft } if kind.is_inverse() && stft.part.is_none() => stft,
        _ => return Ok(()),
    };
    let Some(sample) = lost_sample(stft, description.precision) else { return Ok(()) };
    Err(error!(
        InvalidTransform,
        "this STFT has no inverse, because its segments of {} at a hop of {} give sample {sample} almost no weight in any frame: use {}",
        stft.segment,
        stft.hop_length(),
        remedies(stft, description.precision)
    ))
}

/// Returns the index of a lost sample, if there is one.
fn lost_sample(stft: &Stft, precision: Precision) -> Option<usize> {
    // These thresholds let rounding errors grow a thousandfold in f32, and as much as SciPy does in f64.
    let relative_threshold = match precision {
        Precision::Single => 1e-6,
        Precision::Double | Precision::EmulatedDouble => 1e-10,
    };
    let threshold = relative_threshold * stft.window.peak().powi(2);
    let (window, hop) = (stft.segment_window(), stft.hop_length());
    let lost_at = |phase| first_lost_point(stft, &window, phase, threshold);
    let point = match window.is_bell_shaped() && hop <= stft.segment {
        true => weakest_phases(stft).into_iter().filter_map(lost_at).min(),
        // The phases after the segment's end have no weight at all, so the first of them stands for all.
        false => (0..hop.min(stft.segment + 1)).filter_map(lost_at).min(),
    };
    point.map(|point| point - stft.lead())
}

/// Returns the only phases that need checking for a bell-shaped window, so that a long window is not read in
/// full. Such a window decreases from its middle to both ends, so its sums are smallest at the two ends
/// of the signal and halfway between two frames.
fn weakest_phases(stft: &Stft) -> [usize; 3] {
    let halfway = (stft.segment + stft.hop_length()) / 2;
    [stft.lead(), stft.lead() + stft.samples - 1, halfway].map(|point| point % stft.hop_length())
}

/// Returns the first of the points `phase + i * hop` whose squared weights sum to at most `threshold`.
fn first_lost_point(stft: &Stft, window: &Window, phase: usize, threshold: f64) -> Option<usize> {
    let hops_before = |point: usize| point.saturating_sub(phase).div_ceil(stft.hop_length());
    let points = hops_before(stft.lead())..hops_before(stft.lead() + stft.samples);
    let frames = stft.frame_count();
    let weights = hops_before(stft.segment);

    // In frame `f`, point `i` is multiplied by weight number `i - f` of the weights at this phase.
    let weights_of = |i: usize| (i + 1).saturating_sub(frames).min(weights)..(i + 1).min(weights);
    let first = weights_of(points.start).start;
    let mut prefix_sums = vec![0.0];
    for k in first..points.end.min(weights) {
        let weight = window.weight(phase + k * stft.hop_length(), stft.segment);
        prefix_sums.push(prefix_sums[k - first] + weight * weight);
    }
    let is_lost = |&i: &usize| {
        let range = weights_of(i);
        prefix_sums[range.end - first] - prefix_sums[range.start - first] <= threshold
    };

    // All points in the middle of a long signal have the same weights, so only the first is checked.
    let head = points.start..points.end.min(weights + 1);
    let tail = head.end.max(frames)..points.end;
    head.chain(tail).find(is_lost).map(|i| phase + i * stft.hop_length())
}

/// Lists the single changes that would make this STFT invertible, for the error message.
fn remedies(stft: &Stft, precision: Precision) -> String {
    let is_invertible = |changed: Stft| lost_sample(&changed, precision).is_none();
    let mut remedies = Vec::new();
    let shorter_hops = [2, 4, 8].map(|parts| stft.segment.div_ceil(parts));
    if let Some(hop) = shorter_hops.into_iter().find(|&hop| is_invertible(stft.clone().hop(hop))) {
        remedies.push(format!("`hop({hop})`"));
    }
    let other_changes = [
        ("`padded(true)`", stft.clone().padded(true)),
        ("`boundary(Boundary::Zeros)`", stft.clone().boundary(Boundary::Zeros)),
        ("`window(Window::HAMMING)`", stft.clone().window(Window::HAMMING)),
    ];
    for (call, changed) in other_changes {
        if is_invertible(changed) {
            remedies.push(call.into());
        }
    }
    if remedies.is_empty() {
        return "`padded(true)` together with `window(Window::HAMMING)`".into();
    }
    remedies.join(" or ")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns all lost samples, by adding up the squared weights of every frame.
    fn lost_by_definition(stft: &Stft) -> Vec<usize> {
        let mut sums =
            vec![0.0; stft.frame_count() * stft.hop_length() + stft.segment + stft.samples];
        for frame in 0..stft.frame_count() {
            for j in 0..stft.segment {
                sums[frame * stft.hop_length() + j] += stft.window.weight(j, stft.segment).powi(2);
            }
        }
        let threshold = 1e-6 * stft.window.peak().powi(2);
        (0..stft.samples).filter(|sample| sums[stft.lead() + sample] <= threshold).collect()
    }

    #[test]
    fn a_sample_is_reported_exactly_when_one_is_lost() {
        let (mut random, mut refused) = (fastrand::Rng::with_seed(5), 0);
        for _ in 0..4000 {
            let segment = random.usize(1..=300);
            let sparse = Vec::from_iter((0..segment).map(|_| f64::from(random.u8(..8))));
            let windows = [Window::HANN, Window::BLACKMAN, Window::HAMMING, Window::table(&sparse)];
            let hops = [random.usize(1..=segment), segment - random.usize(..segment.min(8))];
            let boundary = random.choice([Boundary::Zeros, Boundary::None]).unwrap();
            let least = if boundary == Boundary::None { segment } else { 1 };
            let stft = Stft::new(random.usize(least..5 * segment), segment)
                .hop(random.choice(hops).unwrap())
                .window(random.choice(windows).unwrap())
                .boundary(boundary)
                .padded(random.bool());
            let lost = lost_by_definition(&stft);
            match lost_sample(&stft, Precision::Single) {
                Some(sample) => assert!(lost.contains(&sample), "{sample} in {stft:?}"),
                None => assert_eq!(lost, [0; 0], "{stft:?}"),
            }
            refused += usize::from(!lost.is_empty());
        }
        assert!((1000..3000).contains(&refused), "{refused}");
    }
}
