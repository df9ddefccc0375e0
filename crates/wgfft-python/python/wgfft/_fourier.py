"""The Fourier transforms of `scipy.fft`."""

from typing import SupportsIndex

from numpy.typing import ArrayLike

from ._array import Array, as_array
from ._calling import array_function, call
from ._plan import Plan
from ._transform import Extent, IntsLike, fourier, many_axes, one_axis


@array_function
def fft(
    x: ArrayLike,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the discrete Fourier transform along one axis, as `scipy.fft.fft` does.

    Parameters
    ----------
    x
        A device array, or anything that NumPy can convert to an array. It is never changed.
    n
        The length of the transform. The input is cropped or padded with zeros to this length.
    axis
        The axis to transform.
    norm
        Which direction is divided by the length: "backward" (the default), "forward", or "ortho"
        for both by its square root.
    overwrite_x, workers
        These are accepted for SciPy's sake, and have no effect.
    plan
        A `wgfft.Plan` that was made for the same arguments.
    out
        The array for the result, which may be `x`. It is a device array exactly if `x` is one.

    Returns
    -------
    A device array for a device array, and otherwise a NumPy array. It is complex64 for float16,
    float32 and complex64, and complex128 for everything else.

    Raises
    ------
    UnsupportedError
        If the GPU cannot compute in the input's precision, or the transform exceeds its limits.
    """
    x = as_array(x)
    return call(fourier("fft", x, one_axis(x, n, axis), norm), x, workers, plan, out)


@array_function
def fft2(
    x: ArrayLike,
    s: IntsLike | None = None,
    axes: IntsLike | None = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the discrete Fourier transform along two axes.

    The arguments are those of `fftn`.
    """
    x = as_array(x)
    return call(fourier("fft", x, many_axes(x, s, axes), norm), x, workers, plan, out)


@array_function
def fftn(
    x: ArrayLike,
    s: IntsLike | None = None,
    axes: IntsLike | None = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the discrete Fourier transform along any axes, as `scipy.fft.fftn` does.

    `s` has a length for each of the `axes`, or -1 to keep the input's. By default the last `len(s)`
    axes are transformed, or all of them. The other arguments are those of `fft`.
    """
    x = as_array(x)
    return call(fourier("fft", x, many_axes(x, s, axes), norm), x, workers, plan, out)


@array_function
def ifft(
    x: ArrayLike,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the inverse discrete Fourier transform along one axis.

    The arguments are those of `fft`.
    """
    x = as_array(x)
    return call(fourier("ifft", x, one_axis(x, n, axis), norm), x, workers, plan, out)


@array_function
def ifft2(
    x: ArrayLike,
    s: IntsLike | None = None,
    axes: IntsLike | None = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the inverse discrete Fourier transform along two axes.

    The arguments are those of `fftn`.
    """
    x = as_array(x)
    return call(fourier("ifft", x, many_axes(x, s, axes), norm), x, workers, plan, out)


@array_function
def ifftn(
    x: ArrayLike,
    s: IntsLike | None = None,
    axes: IntsLike | None = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the inverse discrete Fourier transform along any axes.

    The arguments are those of `fftn`.
    """
    x = as_array(x)
    return call(fourier("ifft", x, many_axes(x, s, axes), norm), x, workers, plan, out)


@array_function
def rfft(
    x: ArrayLike,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the Fourier transform of real input along one axis.

    The last transformed axis keeps its `n // 2 + 1` non-negative frequencies.
    The arguments are those of `fft`.
    """
    x = as_array(x)
    return call(fourier("rfft", x, one_axis(x, n, axis), norm), x, workers, plan, out)


@array_function
def rfft2(
    x: ArrayLike,
    s: IntsLike | None = None,
    axes: IntsLike | None = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the Fourier transform of real input along two axes.

    The last transformed axis keeps its `n // 2 + 1` non-negative frequencies.
    The arguments are those of `fftn`.
    """
    x = as_array(x)
    return call(fourier("rfft", x, many_axes(x, s, axes), norm), x, workers, plan, out)


@array_function
def rfftn(
    x: ArrayLike,
    s: IntsLike | None = None,
    axes: IntsLike | None = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the Fourier transform of real input along any axes.

    The last transformed axis keeps its `n // 2 + 1` non-negative frequencies.
    The arguments are those of `fftn`.
    """
    x = as_array(x)
    return call(fourier("rfft", x, many_axes(x, s, axes), norm), x, workers, plan, out)


@array_function
def irfft(
    x: ArrayLike,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the inverse of `rfft`.

    The result is real. For `m` bins along the last axis, its default length is `2 * (m - 1)`.
    The arguments are those of `fft`.
    """
    x = as_array(x)
    return call(fourier("irfft", x, _half_spectrum_axis(x, n, axis), norm), x, workers, plan, out)


@array_function
def irfft2(
    x: ArrayLike,
    s: IntsLike | None = None,
    axes: IntsLike | None = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the inverse of `rfft2`.

    The result is real. For `m` bins along the last axis, its default length is `2 * (m - 1)`.
    The arguments are those of `fftn`.
    """
    x = as_array(x)
    return call(fourier("irfft", x, many_axes(x, s, axes), norm), x, workers, plan, out)


@array_function
def irfftn(
    x: ArrayLike,
    s: IntsLike | None = None,
    axes: IntsLike | None = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the inverse of `rfftn`.

    The result is real. For `m` bins along the last axis, its default length is `2 * (m - 1)`.
    The arguments are those of `fftn`.
    """
    x = as_array(x)
    return call(fourier("irfft", x, many_axes(x, s, axes), norm), x, workers, plan, out)


@array_function
def hfft(
    x: ArrayLike,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the Fourier transform of a signal with Hermitian symmetry along one axis.

    The result is real. For `m` points along the last axis, its default length is `2 * (m - 1)`.
    The arguments are those of `fft`.
    """
    x = as_array(x)
    return call(fourier("hfft", x, _half_spectrum_axis(x, n, axis), norm), x, workers, plan, out)


@array_function
def hfft2(
    x: ArrayLike,
    s: IntsLike | None = None,
    axes: IntsLike | None = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the Fourier transform of a signal with Hermitian symmetry along two axes.

    The result is real. For `m` points along the last axis, its default length is `2 * (m - 1)`.
    The arguments are those of `fftn`.
    """
    x = as_array(x)
    return call(fourier("hfft", x, many_axes(x, s, axes), norm), x, workers, plan, out)


@array_function
def hfftn(
    x: ArrayLike,
    s: IntsLike | None = None,
    axes: IntsLike | None = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the Fourier transform of a signal with Hermitian symmetry along any axes.

    The result is real. For `m` points along the last axis, its default length is `2 * (m - 1)`.
    The arguments are those of `fftn`.
    """
    x = as_array(x)
    return call(fourier("hfft", x, many_axes(x, s, axes), norm), x, workers, plan, out)


@array_function
def ihfft(
    x: ArrayLike,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the inverse of `hfft`.

    The input is real, and the last transformed axis keeps `n // 2 + 1` points.
    The arguments are those of `fft`.
    """
    x = as_array(x)
    return call(fourier("ihfft", x, one_axis(x, n, axis), norm), x, workers, plan, out)


@array_function
def ihfft2(
    x: ArrayLike,
    s: IntsLike | None = None,
    axes: IntsLike | None = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the inverse of `hfft2`.

    The input is real, and the last transformed axis keeps `n // 2 + 1` points.
    The arguments are those of `fftn`.
    """
    x = as_array(x)
    return call(fourier("ihfft", x, many_axes(x, s, axes), norm), x, workers, plan, out)


@array_function
def ihfftn(
    x: ArrayLike,
    s: IntsLike | None = None,
    axes: IntsLike | None = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the inverse of `hfftn`.

    The input is real, and the last transformed axis keeps `n // 2 + 1` points.
    The arguments are those of `fftn`.
    """
    x = as_array(x)
    return call(fourier("ihfft", x, many_axes(x, s, axes), norm), x, workers, plan, out)


def _half_spectrum_axis(x: Array, n: SupportsIndex | None, axis: SupportsIndex) -> Extent:
    """Unlike the N-D functions, SciPy's 1-D ones have no default length for a single bin."""
    extent = one_axis(x, n, axis)
    if n is None and x.shape[extent.axes[0]] == 1:
        raise ValueError("Invalid number of data points (0) specified: give n for a single bin")
    return extent
