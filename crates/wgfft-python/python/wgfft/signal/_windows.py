"""Window functions, from the names and tuples that `scipy.signal.get_window` takes."""

from functools import lru_cache
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._array import HostArray, as_host_array

WindowLike: TypeAlias = str | tuple[Any, ...] | ArrayLike

# Term k has the sign (-1)**k and k periods. The library knows these windows by the same names.
_COSINE_SUMS = {
    "boxcar": (1.0,),
    "hann": (0.5, 0.5),
    "hamming": (0.54, 0.46),
    "blackman": (0.42, 0.5, 0.08),
    "blackmanharris": (0.35875, 0.48829, 0.14128, 0.01168),
    "flattop": (0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368),
}

# A longer table is not cached, because it would hold on to much memory.
_MAX_CACHED_LENGTH = 1 << 16


def is_named(window: WindowLike) -> bool:
    """Returns whether the window is a name, or a tuple of a name and its parameters."""
    return isinstance(window, str | tuple)


def given_weights(window: WindowLike) -> HostArray:
    """Checks a window that is given as an array."""
    array = as_host_array(window)
    if array.ndim != 1 or array.size == 0:
        raise ValueError(
            f"window has the shape {array.shape}: give a name, a tuple of a name and its "
            "parameters, or a 1-D array of weights"
        )
    if array.dtype.kind == "c" or not np.isfinite(array).all():
        raise ValueError("window has complex, infinite or NaN weights: give finite real ones")
    return array.astype(np.float64, copy=False)


def library_window(window: Any, length: int) -> str | bytes:
    """Returns a named window as `Framing.window` takes it."""
    name, parameters, is_symmetric = _parsed(window)
    if name in _COSINE_SUMS and not parameters and not is_symmetric:
        return name
    if length <= _MAX_CACHED_LENGTH and all(isinstance(value, Real) for value in parameters):
        return _cached_table(window, length)
    return named_weights(window, length).tobytes()


def named_weights(window: Any, length: int) -> HostArray:
    """Returns the weights in float64. The window is periodic unless its name ends in "_symmetric"."""
    name, parameters, is_symmetric = _parsed(window)
    # A position runs from 0 to 1. The only point of a window of length 1 is its middle.
    positions = np.linspace(0, 1, length, endpoint=is_symmetric) if length > 1 else np.array([0.5])
    weights = _common_weights(name, parameters, positions)
    if weights is None:
        return _weights_from_scipy(window, length)
    return weights if length > 1 else np.ones(1)


@lru_cache(maxsize=32)
def _cached_table(window: Any, length: int) -> bytes:
    return named_weights(window, length).tobytes()


def _parsed(window: Any) -> tuple[str, tuple[Any, ...], bool]:
    """Returns the name without its suffix, the parameters, and whether the window is symmetric."""
    parts = window if isinstance(window, tuple) else (window,)
    if isinstance(window, Real):
        parts = ("kaiser", window)
    if not parts or not isinstance(parts[0], str):
        raise ValueError(
            f"window is {window!r}, but must start with a name: give weights as an array"
        )
    name = parts[0].removesuffix("_periodic")
    return name.removesuffix("_symmetric"), parts[1:], name.endswith("_symmetric")


def _common_weights(
    name: str, parameters: tuple[Any, ...], positions: HostArray
) -> HostArray | None:
    """Returns None for a window that only SciPy has, and for the wrong number of parameters."""
    to_nearest_end = np.minimum(positions, 1 - positions)
    match (name, *parameters):
        case (_,) if name in _COSINE_SUMS:
            terms = enumerate(_COSINE_SUMS[name])
            return np.asarray(
                sum(a * (-1) ** k * np.cos(2 * np.pi * k * positions) for k, a in terms)
            )
        case ("bartlett",):
            return np.asarray(2 * to_nearest_end)
        case ("tukey",):
            return _tukey(to_nearest_end, 0.5)
        case ("tukey", alpha):
            return _tukey(to_nearest_end, float(alpha))
        case ("kaiser", beta):
            radii = 2 * np.sqrt(positions * (1 - positions))
            return np.asarray(np.i0(float(beta) * radii) / np.i0(float(beta)))
    return None


def _tukey(to_nearest_end: HostArray, alpha: float) -> HostArray:
    """`alpha` is the share of the window that its two tapers take."""
    if alpha <= 0:
        return np.ones_like(to_nearest_end)
    along_taper = np.minimum(2 * to_nearest_end / min(alpha, 1), 1)
    return np.asarray(0.5 - 0.5 * np.cos(np.pi * along_taper))


def _weights_from_scipy(window: Any, length: int) -> HostArray:
    try:
        from scipy.signal import get_window
    except ImportError:
        raise ValueError(
            f"window is {window!r}, but without SciPy the windows are {', '.join(_COSINE_SUMS)}, "
            "bartlett, ('tukey', alpha) and ('kaiser', beta): install SciPy, or give the weights"
        ) from None
    return np.asarray(get_window(window, length), np.float64)
