"""Describes a transform from SciPy's arguments, and raises SciPy's exceptions for bad ones."""

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Number
from typing import Any, NamedTuple, Protocol, SupportsIndex, TypeAlias

from numpy.typing import NDArray

from ._dtypes import Dtype, as_complex, as_real, promoted
from ._layout import Ints, with_length

IntsLike: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

_NORMS = {None: "backward", "backward": "backward", "ortho": "ortho", "forward": "forward"}
_OPPOSITE_NORMS = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


class Shaped(Protocol):
    """An array, or only its shape and type."""

    @property
    def shape(self) -> Ints: ...
    @property
    def dtype(self) -> Dtype: ...


class Extent(NamedTuple):
    """The transformed axes of a call, and the lengths that the caller gave for them, if any."""

    axes: Ints
    lengths: Ints | None


class Framing(NamedTuple):
    """How a short-time Fourier transform divides a signal into frames, and scales their spectra."""

    segment: int
    hop: int
    fft_length: int
    window: str | bytes
    """The name of one of the library's windows, or the bytes of its weights in float64."""
    is_onesided: bool
    sample_rate: float | None
    """If this is given, the power of the bins is a density. Otherwise it is that of a sinusoid."""
    detrend: str = "none"
    boundary: str = "none"
    is_padded: bool = False


# These are not tuples, because the plan cache must tell an arc from a spiral with the same numbers.
@dataclass(frozen=True)
class Arc:
    """A chirp-z transform's frequencies, in cycles per sample. The end is excluded."""

    start: float
    end: float


@dataclass(frozen=True)
class Spiral:
    """The points `a * w**-k` of a chirp-z transform."""

    w: complex
    a: complex


class Transform(NamedTuple):
    """What to compute, independently of where the data is."""

    kind: str
    """"c2c", "r2c", "c2r", "convolve", "correlate", "stft", "resample", "czt", or a basis such as "dct2"."""
    shape: Ints
    """The shape after padding and cropping. For "r2c" and "c2r" it is that of the real side.

    For "stft" it is the number of signals and the number of samples in each.
    """
    axes: Ints
    input_shape: Ints
    """The part of the input that is used. It is padded with zeros."""
    output_shape: Ints
    input_dtype: Dtype
    output_dtype: Dtype
    is_inverse: bool = False
    conjugates_spectrum: bool = False
    norm: str = "none"
    scale: float = 1.0
    splits_parts: bool = False
    """Whether the arrays are complex, and the shapes have an extra last axis for their two parts."""
    filter_shape: Ints = ()
    mode: str = ""
    filter_spectrum: Callable[[Ints], NDArray[Any]] | None = None
    """Returns the spectrum of a filter that stays with the plan, given the filter's shape."""
    decimation: int = 1
    resized_from: Ints = ()
    """The shape of the signal whose spectrum an inverse takes, if that is not `shape`."""
    framing: Framing | None = None
    form: str = "value"
    """"value", "magnitude", "power", or "cross" for the cross spectrum of pairs of signals."""
    averages_frames: bool = False
    contour: Arc | Spiral | None = None


def one_axis(x: Shaped, n: SupportsIndex | None, axis: SupportsIndex) -> Extent:
    """Checks the arguments of a 1-D function."""
    rank, index = len(x.shape), operator.index(axis)
    if not -rank <= index < rank:
        raise IndexError(f"axis {index} is out of bounds for an array with {rank} axes")
    return Extent((index % rank,), None if n is None else (operator.index(n),))


def many_axes(x: Shaped, s: IntsLike | None, axes: IntsLike | None) -> Extent:
    """Checks the arguments of an N-D function."""
    rank = len(x.shape)
    lengths = None if s is None else _integers(s, "shape")
    if axes is None:
        if lengths is not None and len(lengths) > rank:
            raise ValueError(f"shape requires more axes than are present: the input has {rank}")
        chosen = tuple(range(0 if lengths is None else rank - len(lengths), rank))
    else:
        chosen = checked_axes(axes, rank)
    if lengths is None or not chosen:
        return Extent(chosen, None)
    if len(lengths) != len(chosen):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    return Extent(chosen, tuple(x.shape[a] if n == -1 else n for n, a in zip(lengths, chosen)))


def checked_axes(axes: IntsLike, rank: int) -> Ints:
    """Returns the axes as distinct non-negative numbers."""
    given = _integers(axes, "axes")
    if not all(-rank <= axis < rank for axis in given):
        raise ValueError(
            f"axes exceeds dimensionality of input: it has {rank}, but axes is {given}"
        )
    chosen = tuple(axis % rank for axis in given)
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"all axes must be unique, but axes is {given}")
    return chosen


def fourier(name: str, x: Shaped, extent: Extent, norm: str | None) -> Transform:
    """Describes "fft", "ifft", "rfft", "irfft", "hfft" or "ihfft" along any number of axes."""
    axes, norm, dtype = extent.axes, _checked_norm(norm), promoted(x.dtype)
    if name in ("fft", "ifft"):
        shape, dtype = _resized(x.shape, extent), as_complex(dtype)
        used = _overlap(x.shape, shape)
        return Transform("c2c", shape, axes, used, shape, dtype, dtype, name == "ifft", False, norm)
    if not axes:
        raise ValueError("at least 1 axis must be transformed")
    # The Hermitian transforms are the real ones with the opposite sign in the exponent.
    is_hermitian = name in ("hfft", "ihfft")
    norm = _OPPOSITE_NORMS[norm] if is_hermitian else norm
    if name in ("rfft", "ihfft"):
        if dtype.kind == "c":
            raise TypeError(f"x must be a real sequence, but its type is {x.dtype}")
        kind, shape, dtypes = "r2c", _resized(x.shape, extent), (dtype, as_complex(dtype))
        shapes = _overlap(x.shape, shape), _halved(shape, axes[-1])
    else:
        kind, shape, dtypes = "c2r", _real_shape(x, extent), (as_complex(dtype), as_real(dtype))
        shapes = _overlap(x.shape, _halved(shape, axes[-1])), shape
    return Transform(kind, shape, axes, *shapes, *dtypes, False, is_hermitian, norm)


def trig(
    name: str, x: Shaped, extent: Extent, type: int, norm: str | None, orthogonalize: bool | None
) -> Transform:
    """Describes "dct", "idct", "dst" or "idst" along any number of axes."""
    norm, dtype, is_inverse = _checked_norm(norm), promoted(x.dtype), name.startswith("i")
    if operator.index(type) not in (1, 2, 3, 4):
        raise ValueError(f"invalid {name[-3:].upper()} type {type}: the types are 1 to 4")
    kind, shape = f"{name[-3:]}{operator.index(type)}", _resized(x.shape, extent)
    if kind == "dct1" and any(shape[axis] < 2 for axis in extent.axes):
        raise RuntimeError(f"a DCT-I needs at least 2 points, but the shape is {shape}")
    scale = 1.0
    if orthogonalize is not None and bool(orthogonalize) != (norm == "ortho"):
        # The library weights the end points only under "ortho", so a factor makes up the difference.
        ends = {"dct1": -1, "dst1": 1}.get(kind, 0)
        period = math.prod(2.0 * (shape[axis] + ends) for axis in extent.axes)
        divides = (norm == "backward") == is_inverse
        scale = period**-0.5 if divides or norm == "ortho" else period**0.5
        norm = "ortho" if orthogonalize else "none"
    parts = (2,) if dtype.kind == "c" else ()
    used, shape, real = _overlap(x.shape, shape) + parts, shape + parts, as_real(dtype)
    transform = Transform(kind, shape, extent.axes, used, shape, real, real, is_inverse)
    return transform._replace(norm=norm, scale=scale, splits_parts=bool(parts))


def _integers(value: Any, name: str) -> Ints:
    values: Any = (value,) if isinstance(value, Number) else value
    try:
        return tuple(map(operator.index, values))
    except TypeError:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from None


def _checked_norm(norm: str | None) -> str:
    if norm not in _NORMS:
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    return _NORMS[norm]


def _resized(shape: Ints, extent: Extent) -> Ints:
    """Returns the shape with the caller's lengths, after checking that no line is empty."""
    lengths = [shape[axis] for axis in extent.axes] if extent.lengths is None else extent.lengths
    resized = list(shape)
    for axis, length in zip(extent.axes, lengths):
        if length < 1:
            shown = length if len(lengths) == 1 else list(lengths)
            raise ValueError(f"invalid number of data points ({shown}) specified")
        resized[axis] = length
    return tuple(resized)


def _real_shape(x: Shaped, extent: Extent) -> Ints:
    """Returns the shape of the real result for a half spectrum. Its default length is even."""
    shape, last = list(_resized(x.shape, extent)), extent.axes[-1]
    if extent.lengths is None:
        shape[last] = max(1, 2 * (shape[last] - 1))
    return tuple(shape)


def _halved(shape: Ints, axis: int) -> Ints:
    return with_length(shape, axis, shape[axis] // 2 + 1)


def _overlap(a: Ints, b: Ints) -> Ints:
    return a if a == b else tuple(map(min, a, b))
