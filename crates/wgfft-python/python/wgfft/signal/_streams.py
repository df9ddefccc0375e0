"""Filters and STFTs that take a signal in blocks, and keep their state on the GPU."""

import math
import operator
import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._array import Array, DeviceArray, as_array, as_host_array, empty, packed
from .._device import check_precision, current_device
from .._dtypes import Dtype, as_complex, promoted
from .._execution import misalignment, region
from .._layout import Ints
from .._native import Buffer, Device
from .._plan_cache import retry_if_full
from .._transform import Transform
from ._arrays import checked_axis, moved_from_last, moved_last, resized
from ._errors import python_remedies
from ._frames import forward_transform, inverse_transform
from ._framing import (
    STFT_SCALINGS,
    DetrendLike,
    checked_boundary,
    checked_detrend,
    checked_framing,
    chosen,
    inverse_framing,
    is_onesided_for,
    signal_dtype,
    spectral_axes,
)
from ._windows import WindowLike

# A NumPy block is transferred in parts of about this many elements.
_STEP_ELEMENTS = 1 << 22


@dataclass
class _OpenStream:
    """A stream on a device, with what its first block has fixed."""

    native: _native.Stream
    device: Device
    transform: Transform
    channels: Ints
    """The shape of the axes before the axis of time."""
    trailing: Ints
    """The shape of a block's axes after the axis of time."""
    was_on_device: bool = False
    """Whether the latest block was a device array."""

    def allocate(self, length: int, on_device: bool) -> Array:
        shape = (*self.channels, length, *self.transform.output_shape[2:])
        dtype = self.transform.output_dtype
        return empty(self.device, shape, dtype) if on_device else np.empty(shape, dtype)


class Stream(ABC):
    """What the streams share. The first block fixes the device, the precision and the channels."""

    def __init__(self) -> None:
        self._open: _OpenStream | None = None
        self._lock = threading.Lock()

    def push(self, block: ArrayLike) -> Any:
        """Takes the next block, of any length, and returns the results that it completes.

        The result is a device array exactly if the block is one. If the block is refused, the stream
        keeps its state.
        """
        with self._lock, python_remedies():
            x, time_axis = self._arranged(as_array(block))
            stream = self._open or self._opened(x, time_axis)
            self._check_matches(stream, x, time_axis)
            on_device, length = isinstance(x, DeviceArray), x.shape[time_axis]
            output = stream.allocate(stream.native.output_length(length), on_device)
            if length > 0:
                self._transform_block(stream, x, output)
            self._open, stream.was_on_device = stream, on_device
            return self._restored(output)

    def finish(self) -> Any:
        """Ends the signal, and returns the remaining results in the same kind of array as the last.

        The stream can then take another signal with the same precision and channels.
        """
        with self._lock, python_remedies():
            if (stream := self._open) is None:
                raise ValueError(
                    "the stream has had no block, so its results have no shape or type"
                )
            output = stream.allocate(stream.native.final_length(), stream.was_on_device)
            if isinstance(output, DeviceArray):
                stream.native.submit_finish(_output_region(output))
            else:
                stream.native.finish(output)
            return self._restored(output)

    def reset(self) -> None:
        """Drops the signal so far. The precision and the channels stay fixed."""
        with self._lock:
            if self._open is not None:
                self._open.native.reset()

    @abstractmethod
    def _arranged(self, block: Array) -> tuple[Array, int]:
        """Returns a view whose channels come first, and the position of its axis of time."""

    @abstractmethod
    def _restored(self, output: Array) -> Array:
        """Returns a view of an output with its axes where the caller expects them."""

    @abstractmethod
    def _described(self, rows: int, length: int, block: Array) -> Transform:
        """Describes a step of this length along time, for a first block that has been arranged."""

    def _computed_dtype(self, block: Array) -> Dtype:
        return promoted(block.dtype)

    def _prepare(self, stream: _native.Stream) -> None:
        """Gives a new stream what it needs besides its description."""

    def _opened(self, x: Array, time_axis: int) -> _OpenStream:
        channels, trailing = x.shape[:time_axis], x.shape[time_axis + 1 :]
        width = math.prod(channels + trailing)
        if width == 0:
            raise ValueError("the block has no channels or no bins: only its length may be 0")
        transform = self._described(math.prod(channels), max(1, _STEP_ELEMENTS // width), x)
        device = x._device if isinstance(x, DeviceArray) else current_device()
        check_precision(device, transform.input_dtype)
        native = retry_if_full(device, lambda: _native.Stream(device, transform))
        self._prepare(native)
        return _OpenStream(native, device, transform, channels, trailing)

    def _check_matches(self, stream: _OpenStream, x: Array, time_axis: int) -> None:
        others, expected = x.shape[:time_axis] + x.shape[time_axis + 1 :], stream.channels
        if others != expected + stream.trailing:
            raise ValueError(
                f"without its axis of time the block has the shape {others}, but the first had "
                f"{expected + stream.trailing}: use another stream for other channels"
            )
        dtype = stream.transform.input_dtype
        if not np.can_cast(self._computed_dtype(x), dtype):
            raise TypeError(
                f"the block is {x.dtype}, but since its first block the stream takes {dtype}: "
                "convert the block with astype, or use another stream"
            )

    def _transform_block(self, stream: _OpenStream, x: Array, output: Array) -> None:
        time_axis = len(stream.channels)
        if stream.trailing:
            x = resized(x, time_axis + 1, stream.transform.input_shape[2])
        if isinstance(x, DeviceArray) and isinstance(output, DeviceArray):
            block = packed(x.astype(stream.transform.input_dtype, copy=misalignment(x) != 0))
            stream.native.submit(region(block), x.shape[time_axis], _output_region(output))
        else:
            stream.native.push(np.asarray(x), np.asarray(output))


class FirStream(Stream):
    """An FIR filter with optional decimation. Its joined results are `upfirdn(h, x, 1, down, axis)`.

    `h` has the real or complex taps, which are converted to the precision of the blocks. With the
    `mode` "same" or "valid", the results are every `down`-th one of that convolution instead.
    """

    def __init__(
        self, h: ArrayLike, down: SupportsIndex = 1, axis: SupportsIndex = -1, mode: str = "full"
    ) -> None:
        super().__init__()
        self._taps, self._down = as_host_array(h).copy(), operator.index(down)
        if self._taps.ndim != 1 or self._taps.size == 0:
            raise ValueError(f"h has the shape {self._taps.shape}, but must be 1-D and not empty")
        if self._down < 1:
            raise ValueError(f"down is {down}, but must be at least 1")
        promoted(self._taps.dtype)
        self._mode = chosen("mode", mode, {name: name for name in ("full", "same", "valid")})
        self._axis = operator.index(axis)

    def _arranged(self, block: Array) -> tuple[Array, int]:
        return moved_last(block, checked_axis(self._axis, block.ndim)), block.ndim - 1

    def _restored(self, output: Array) -> Array:
        return moved_from_last(output, checked_axis(self._axis, output.ndim))

    def _described(self, rows: int, length: int, block: Array) -> Transform:
        shape, dtype = (rows, max(length, self._taps.size)), promoted(block.dtype)
        result = as_complex(dtype) if self._taps.dtype.kind == "c" else dtype
        transform = Transform("convolve", shape, (1,), shape, shape, dtype, result)
        return transform._replace(
            filter_shape=self._taps.shape, mode=self._mode, decimation=self._down
        )

    def _prepare(self, stream: _native.Stream) -> None:
        stream.set_filter(self._taps)


class StftStream(Stream):
    """A short-time Fourier transform. Its results, joined along their last axis, are those of `stft`.

    The arguments are those of `stft`, except that `detrend` cannot be a function.
    """

    def __init__(
        self,
        fs: float = 1.0,
        window: WindowLike = "hann",
        nperseg: int | None = 256,
        noverlap: int | None = None,
        nfft: int | None = None,
        detrend: DetrendLike = False,
        return_onesided: bool = True,
        boundary: str | None = "zeros",
        padded: bool = True,
        axis: SupportsIndex = -1,
        scaling: str = "spectrum",
    ) -> None:
        super().__init__()
        if callable(detrend):
            raise TypeError("a stream cannot call a function: give detrend a name, or False")
        self._framing = checked_framing(
            window,
            nperseg,
            noverlap,
            nfft,
            fs=fs,
            is_density=chosen("scaling", scaling, STFT_SCALINGS),
            is_onesided=bool(return_onesided),
        )._replace(
            detrend=checked_detrend(detrend),
            boundary=checked_boundary(boundary),
            is_padded=bool(padded),
        )
        self._axis = operator.index(axis)

    def _arranged(self, block: Array) -> tuple[Array, int]:
        return moved_last(block, checked_axis(self._axis, block.ndim)), block.ndim - 1

    def _restored(self, output: Array) -> Array:
        return moved_from_last(output, output.ndim - 1, checked_axis(self._axis, output.ndim - 1))

    def _computed_dtype(self, block: Array) -> Dtype:
        return signal_dtype(block.dtype)

    def _described(self, rows: int, length: int, block: Array) -> Transform:
        is_onesided = is_onesided_for(block.dtype, self._framing.is_onesided)
        framing = self._framing._replace(is_onesided=is_onesided)
        return forward_transform(
            rows, max(length, framing.segment), signal_dtype(block.dtype), framing
        )


class IstftStream(Stream):
    """An inverse short-time Fourier transform. Its joined results are the signal of `istft`.

    The arguments are those of `istft`. A block has any number of frames along `time_axis`.
    """

    def __init__(
        self,
        fs: float = 1.0,
        window: WindowLike = "hann",
        nperseg: int | None = None,
        noverlap: int | None = None,
        nfft: int | None = None,
        input_onesided: bool = True,
        boundary: bool = True,
        time_axis: SupportsIndex = -1,
        freq_axis: SupportsIndex = -2,
        scaling: str = "spectrum",
    ) -> None:
        super().__init__()
        self._framing_for = partial(
            inverse_framing,
            fs=fs,
            window=window,
            nperseg=nperseg,
            noverlap=noverlap,
            nfft=nfft,
            input_onesided=input_onesided,
            boundary=boundary,
            scaling=scaling,
        )
        self._axes = operator.index(time_axis), operator.index(freq_axis)

    def _arranged(self, block: Array) -> tuple[Array, int]:
        return moved_last(block, *spectral_axes(*self._axes, block.shape)), block.ndim - 2

    def _restored(self, output: Array) -> Array:
        time_axis, freq_axis = (checked_axis(axis, output.ndim + 1) for axis in self._axes)
        return moved_from_last(output, time_axis - (freq_axis < time_axis))

    def _described(self, rows: int, length: int, block: Array) -> Transform:
        framing = self._framing_for(block.shape[-1])
        return inverse_transform(rows, max(length, 2), promoted(block.dtype), framing)


def _output_region(output: DeviceArray) -> tuple[Buffer, int, int]:
    """Returns the bytes of a new array. A region cannot be empty, and no array's buffer is."""
    return output._buffer, 0, max(output.nbytes, output.dtype.itemsize)
