//! Says which outputs a stream's inputs so far determine, and which inputs those outputs need.

use std::ops::Range;

use crate::problem::stft::Frames;

pub enum Timing {
    /// Output `j` is the valid convolution of the taps with the samples from `j * decimation - lead` on.
    /// There are `lead` zeros before the signal, and `trail` zeros after it.
    Filter {
        taps: i64,
        decimation: i64,
        lead: i64,
        trail: i64,
    },
    Stft(FrameTiming),
    InverseStft(FrameTiming),
}

/// Frame `f` covers `segment` samples, from `f * hop - lead` on.
#[derive(Clone, Copy)]
pub struct FrameTiming {
    pub segment: i64,
    pub hop: i64,
    pub lead: i64,
    is_padded: bool,
}

impl FrameTiming {
    pub fn new(frames: &Frames) -> Self {
        let [segment, hop, lead] = [frames.segment, frames.hop, frames.lead].map(|n| n as i64);
        Self { segment, hop, lead, is_padded: frames.is_padded }
    }
}

impl Timing {
    /// Returns the number of outputs that no input after the first `inputs` can change.
    pub fn outputs(&self, inputs: i64) -> i64 {
        match *self {
            Self::Filter { taps, decimation, lead, .. } => {
                windows_in(lead + inputs, taps, decimation)
            }
            // A reflection at the start needs one sample more than its length.
            Self::Stft(FrameTiming { lead, .. }) if inputs <= lead => 0,
            Self::Stft(FrameTiming { segment, hop, lead, .. }) => {
                windows_in(lead + inputs, segment, hop)
            }
            Self::InverseStft(FrameTiming { hop, lead, .. }) => {
                (inputs * hop - lead).clamp(0, self.final_outputs(inputs))
            }
        }
    }

    /// Returns the number of outputs of a stream that ends after these `inputs`.
    pub fn final_outputs(&self, inputs: i64) -> i64 {
        match *self {
            _ if inputs == 0 => 0,
            Self::Filter { taps, decimation, lead, trail } => {
                windows_in(lead + inputs + trail, taps, decimation)
            }
            Self::Stft(FrameTiming { segment, hop, lead, is_padded }) => {
                let padding = if is_padded { hop.min(segment) - 1 } else { 0 };
                windows_in(inputs + 2 * lead + padding, segment, hop)
            }
            Self::InverseStft(FrameTiming { segment, hop, lead, .. }) => {
                (inputs - 1) * hop + segment - 2 * lead
            }
        }
    }

    /// Returns the first input that later outputs may need, once the stream has had these `inputs`. It is
    /// negative while a filter still needs the zeros before the signal.
    pub fn first_needed(&self, inputs: i64) -> i64 {
        let next = self.outputs(inputs);
        match *self {
            Self::Filter { decimation, lead, .. } => (next * decimation - lead).min(inputs),
            // The signal may end now, and then its last samples are reflected.
            Self::Stft(FrameTiming { hop, lead, .. }) => {
                (next * hop - lead).min(inputs - lead - 1).max(0)
            }
            Self::InverseStft(FrameTiming { segment, hop, lead, .. }) => {
                windows_in(next + lead, segment, hop)
            }
        }
    }

    /// Returns the inputs from which a step computes these `outputs`. The stream had `inputs.start` inputs
    /// before the step, and has `inputs.end` after it. A filter's range includes its zeros.
    pub fn inputs_of(&self, outputs: &Range<i64>, inputs: &Range<i64>) -> Range<i64> {
        match *self {
            Self::Filter { taps, decimation, lead, .. } => {
                outputs.start * decimation - lead..(outputs.end - 1) * decimation - lead + taps
            }
            _ => self.first_needed(inputs.start)..inputs.end,
        }
    }

    /// Returns how many inputs give at most about `outputs`, and are no more than that themselves.
    pub fn max_inputs(&self, outputs: usize) -> usize {
        match *self {
            Self::InverseStft(FrameTiming { hop, .. }) => outputs.div_ceil(hop as usize),
            _ => outputs,
        }
    }

    /// Returns an upper bound on the number of inputs that a stream keeps between two blocks.
    pub fn max_history(&self) -> usize {
        (match *self {
            Self::Filter { taps, .. } => taps,
            Self::Stft(FrameTiming { segment, .. }) => segment + 1,
            Self::InverseStft(FrameTiming { segment, hop, .. }) => 2 * (segment / hop + 1) + 1,
        }) as usize
    }
}

/// Returns how many windows of this width, `step` apart, fit in `length`.
fn windows_in(length: i64, width: i64, step: i64) -> i64 {
    if length < width { 0 } else { (length - width) / step + 1 }
}
