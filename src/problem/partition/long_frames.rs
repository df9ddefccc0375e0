//! An STFT whose single frames do not fit the device, such as the periodogram of a long signal. Each frame is
//! a long line.

use super::builder::{Builder, Ending};
use super::chain::Chain;
use super::host_array::HostArray;
use super::line_formula::LineFormula;
use super::long_line::add_long_line;
use super::trends::add_trends;
use crate::error::ensure;
use crate::problem::operation::{FourierKind, Operation};
use crate::problem::stft::Frames;
use crate::problem::validated::Problem;
use crate::{Boundary, Result, Window};

/// `kind` is the forward transform of each frame.
pub fn add_long_frames(
    builder: &mut Builder<'_>,
    kind: FourierKind,
    frames: &Frames,
    ending: &Ending,
) -> Result<HostArray> {
    ensure!(
        matches!(frames.boundary, Boundary::None | Boundary::Zeros),
        Unsupported,
        "a frame that exceeds the device cannot have an even, odd or constant boundary: use `Boundary::Zeros` or `Boundary::None`, a shorter frame, or more memory"
    );
    let (whole, axis) = (builder.whole, builder.whole.axes[0]);
    let signal = add_extended_signal(builder, frames)?;
    let framed = signal.with_split_axis(axis - 1, [frames.count, frames.segment], [frames.hop, 1]);
    let operation = Operation::Fourier {
        kind,
        centered: whole.operation.centered().to_vec(),
        is_signal_centered: false,
        resized: Vec::new(),
        windows: Vec::from_iter(
            (frames.window != Window::RECTANGULAR).then(|| (axis, frames.window.clone())),
        ),
    };
    let transform = Problem { operation, input: framed.layout.clone(), ..whole.clone() };
    let mut line = LineFormula::new(&transform, axis)?;
    line.addends = add_trends(builder, &framed, frames)?;
    add_long_line(builder, &line, framed, ending)
}

/// Returns an array that has a sample for each point of each frame. If the frames reach beyond the signal, a
/// trip copies it to the middle of a temporary.
fn add_extended_signal(builder: &mut Builder<'_>, frames: &Frames) -> Result<HostArray> {
    let (signal, axis) = (builder.input(), builder.whole.axes[0] - 1);
    let points = (frames.count - 1) * frames.hop + frames.segment;
    let samples = signal.shape()[axis].min(points - frames.lead);
    if samples == points {
        return Ok(signal);
    }
    let is_complex = builder.whole.operation.is_complex().input;
    let extended = builder.add_temporary(&signal.shape_with(axis, points), is_complex)?;
    builder.keep_out_of_output(&extended);
    let copy = Chain::new(builder.whole, signal.restricted(axis, 0..samples), &[]);
    let middle = extended.restricted(axis, frames.lead..frames.lead + samples);
    builder.add_trip([copy.copy(is_complex, 1.0).finish(&middle)]);
    Ok(extended)
}
