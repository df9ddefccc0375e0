//! The ways to extend a signal beyond its ends.

/// How an [`Stft`](crate::Stft) extends the signal by half a segment at each end, so that the first
/// frame is centred on the first sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Boundary {
    /// Adds zeros: `0 0 | a b c | 0 0`.
    #[default]
    Zeros,
    /// Reflects the signal: `c b | a b c | b a`. PyTorch calls this `reflect`. A signal that is shorter
    /// than the extension is reflected repeatedly, as in NumPy and librosa.
    Even,
    /// Repeats the first and the last sample: `a a | a b c | c c`.
    Constant,
    /// Adds nothing, so the first frame starts at the first sample.
    None,
    /// Reflects the signal through its end points: `2a-c 2a-b | a b c | 2c-b 2c-a`.
    Odd,
}
