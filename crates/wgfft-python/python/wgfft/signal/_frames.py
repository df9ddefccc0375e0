"""Runs the short-time Fourier transform and its inverse on arrays whose last axes are transformed."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._array import Array, HostArray
from .._dtypes import Dtype, as_complex, as_real
from .._execution import execute
from .._layout import Ints
from .._transform import Framing, Transform
from ._arrays import merged, placed_like, split
from ._framing import bin_count, frame_count, lead

_PADDINGS: dict[str, dict[str, Any]] = {
    "none": {},
    "zeros": {},
    "constant": {"mode": "edge"},
    "even": {"mode": "reflect"},
    "odd": {"mode": "reflect", "reflect_type": "odd"},
}


def forward_transform(
    rows: int, samples: int, dtype: Dtype, framing: Framing, form: str = "value"
) -> Transform:
    """Describes the spectra of `rows` signals of `dtype`, or of that many pairs for "cross"."""
    shape, spectra = (rows, samples), (frame_count(framing, samples), bin_count(framing))
    sides: tuple[Ints, Ints] = shape, (rows, *spectra)
    if form == "cross":
        sides = (rows, 2, samples), (rows, 1, *spectra)
    result = as_complex(dtype) if form in ("value", "cross") else as_real(dtype)
    return Transform("stft", shape, (1,), *sides, dtype, result, framing=framing, form=form)


def inverse_transform(rows: int, frames: int, dtype: Dtype, framing: Framing) -> Transform:
    """Describes the signals that these frames cover, without their boundaries."""
    shape = rows, max(0, framing.segment + (frames - 1) * framing.hop - 2 * lead(framing))
    spectra = rows, frames, bin_count(framing)
    dtypes = as_complex(dtype), as_real(dtype) if framing.is_onesided else as_complex(dtype)
    return Transform("stft", shape, (1,), spectra, shape, *dtypes, is_inverse=True, framing=framing)


def spectra(x: Array, dtype: Dtype, framing: Framing, form: str) -> Array:
    """Returns each frame's "value" or "magnitude", with the frames and the bins as the last axes."""
    rows = merged(x, 1)
    result = execute(
        forward_transform(rows.shape[0], rows.shape[1], dtype, framing, form), rows, None
    )
    return split(result, x.shape[:-1], 2)


def powers(x: Array, dtype: Dtype, framing: Framing, form: str, *, averages: bool) -> Array:
    """Returns each frame's "power" or "cross" spectrum, or their mean as a single frame.

    For "cross", the last axis but one of `x` has the two signals. A one-sided result includes the
    power of the negative frequencies.
    """
    signal_axes = 2 if form == "cross" else 1
    rows = merged(x, signal_axes)
    transform = forward_transform(rows.shape[0], rows.shape[-1], dtype, framing, form)
    *outer, frames, bins = transform.output_shape
    transform = transform._replace(
        output_shape=(*outer, 1 if averages else frames, bins),
        averages_frames=averages and frames > 1,
        scale=math.sqrt(2) if framing.is_onesided else 1.0,
    )
    result = execute(transform, rows, None)
    if framing.is_onesided:
        # Bin 0 and the Nyquist bin have no negative counterpart. An odd length has no Nyquist bin.
        result[..., :: (framing.fft_length + 1) // 2] *= 0.5
    return split(result, x.shape[:-signal_axes], 2)


def detrended_segments(
    x: Array, dtype: Dtype, framing: Framing, detrend: Callable[[HostArray], HostArray]
) -> Array:
    """Returns the segments end to end, after a function has been applied to them on the host.

    The function gets an array whose last two axes are the frames and their samples.
    """
    signal, before = np.asarray(x, dtype), [(0, 0)] * (x.ndim - 1)
    signal = np.pad(signal, [*before, (lead(framing),) * 2], **_PADDINGS[framing.boundary])
    covered = (frame_count(framing, x.shape[-1]) - 1) * framing.hop + framing.segment
    signal = np.pad(signal, [*before, (0, max(0, covered - signal.shape[-1]))])
    segments = sliding_window_view(signal, framing.segment, -1)[..., :: framing.hop, :].copy()
    return placed_like(x, detrend(segments).reshape(*x.shape[:-1], -1), dtype)


def call_detrend(detrend: Callable[[HostArray], Any], segments: HostArray) -> HostArray:
    """Calls the user's function, and checks its result."""
    result = np.asarray(detrend(segments))
    if result.shape != segments.shape or not np.can_cast(result.dtype, segments.dtype, "same_kind"):
        raise ValueError(
            f"detrend turned segments {segments.shape} of {segments.dtype} into {result.shape} of "
            f"{result.dtype}, but must keep their shape, and keep real ones real"
        )
    return result


def end_to_end(framing: Framing) -> Framing:
    """Returns the framing for the result of `detrended_segments`."""
    return framing._replace(hop=framing.segment, boundary="none", is_padded=False)
