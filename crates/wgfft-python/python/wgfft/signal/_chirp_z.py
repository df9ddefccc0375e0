"""The chirp-z transform and the zoom FFT."""

import cmath
import math
from numbers import Integral
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .._array import Array, as_array
from .._dtypes import as_complex, promoted
from .._execution import execute
from .._layout import with_length
from .._transform import Arc, Spiral, Transform
from ._arrays import checked_axis
from ._errors import python_remedies


def czt(
    x: ArrayLike,
    m: int | None = None,
    w: complex | None = None,
    a: complex = 1 + 0j,
    *,
    axis: SupportsIndex = -1,
) -> Any:
    """Evaluates the z-transform at the `m` points `a * w**-k`, as `scipy.signal.czt` does.

    By default `m` is the length of `axis`, and the points are spaced evenly around a circle.

    Raises
    ------
    ValueError
        If the spiral is so far from the unit circle that rounding errors would dominate the result.
    """
    x = as_array(x)
    axis = checked_axis(axis, x.ndim)
    points, start = _checked_points(x.shape[axis], m), _checked_point("a", a)
    if w is not None:
        return _chirp_z(x, axis, points, Spiral(_checked_point("w", w), start))
    if abs(start) != 1:
        return _chirp_z(x, axis, points, Spiral(cmath.exp(-2j * math.pi / points), start))
    # An arc has no rounded `w`, whose error would grow with the square of the length.
    frequency = cmath.phase(start) / math.tau
    return _chirp_z(x, axis, points, Arc(frequency, frequency + 1))


def zoom_fft(
    x: ArrayLike,
    fn: ArrayLike,
    m: int | None = None,
    *,
    fs: float = 2,
    endpoint: bool = False,
    axis: SupportsIndex = -1,
) -> Any:
    """Evaluates the Fourier transform at `m` frequencies of a band, as `scipy.signal.zoom_fft` does.

    `fn` is the pair of the band's first and last frequency, or only the last for a band from 0. `fs` is
    the sample rate. The last frequency is included only with `endpoint`. By default `m` is the length
    of `axis`.
    """
    x = as_array(x)
    axis = checked_axis(axis, x.ndim)
    points, band = _checked_points(x.shape[axis], m), np.asarray(fn, np.float64).ravel().tolist()
    if len(band) not in (1, 2) or not all(map(math.isfinite, band)):
        raise ValueError(f"fn is {fn!r}, but must be one or two finite frequencies")
    if not 0 < fs < math.inf:
        raise ValueError(f"fs is {fs}, but must be positive and finite")
    first, last = band if len(band) == 2 else (0.0, band[0])
    if endpoint and points > 1:
        last += (last - first) / (points - 1)
    return _chirp_z(x, axis, points, Arc(first / float(fs), last / float(fs)))


def _chirp_z(x: Array, axis: int, points: int, contour: Arc | Spiral) -> Array:
    dtype, shape = promoted(x.dtype), with_length(x.shape, axis, points)
    transform = Transform(
        "czt", x.shape, (axis,), x.shape, shape, dtype, as_complex(dtype), contour=contour
    )
    with python_remedies():
        return execute(transform, x, None)


def _checked_points(samples: int, m: int | None) -> int:
    if samples < 1:
        raise ValueError("x has no samples along the transformed axis: give at least 1")
    if m is not None and (not isinstance(m, Integral) or m < 1):
        raise ValueError(f"m is {m!r}, but must be an integer of at least 1")
    return samples if m is None else int(m)


def _checked_point(name: str, value: complex) -> complex:
    point = complex(value)
    if point == 0 or not cmath.isfinite(point):
        raise ValueError(f"{name} is {value}, but must be finite and not 0")
    return point
