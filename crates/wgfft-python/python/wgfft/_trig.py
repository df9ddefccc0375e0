"""The cosine and sine transforms of `scipy.fft`, and 2-D forms that SciPy lacks."""

from typing import SupportsIndex

from numpy.typing import ArrayLike

from ._array import Array, as_array
from ._calling import array_function, call
from ._transform import IntsLike, many_axes, one_axis, trig


@array_function
def dct(
    x: ArrayLike,
    type: int = 2,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Computes the discrete cosine transform along one axis, as `scipy.fft.dct` does.

    `type` is 1, 2, 3 or 4. `orthogonalize` weights the end points so that the transform's matrix is
    orthogonal, and is the default for `norm="ortho"`. The two parts of a complex input are
    transformed separately. The other arguments are those of `fft`.
    """
    x = as_array(x)
    transform = trig("dct", x, one_axis(x, n, axis), type, norm, orthogonalize)
    return call(transform, x, workers, None, out)


@array_function
def dct2(
    x: ArrayLike,
    type: int = 2,
    s: IntsLike | None = None,
    axes: IntsLike | None = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Computes the discrete cosine transform along two axes.

    The arguments are those of `dct`, with `s` and `axes` as in `fftn`.
    """
    x = as_array(x)
    transform = trig("dct", x, many_axes(x, s, axes), type, norm, orthogonalize)
    return call(transform, x, workers, None, out)


@array_function
def dctn(
    x: ArrayLike,
    type: int = 2,
    s: IntsLike | None = None,
    axes: IntsLike | None = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    orthogonalize: bool | None = None,
    out: Array | None = None,
) -> Array:
    """Computes the discrete cosine transform along any axes.

    The arguments are those of `dct`, with `s` and `axes` as in `fftn`.
    """
    x = as_array(x)
    transform = trig("dct", x, many_axes(x, s, axes), type, norm, orthogonalize)
    return call(transform, x, workers, None, out)


@array_function
def idct(
    x: ArrayLike,
    type: int = 2,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Computes the inverse of `dct`.

    The arguments are those of `dct`.
    """
    x = as_array(x)
    transform = trig("idct", x, one_axis(x, n, axis), type, norm, orthogonalize)
    return call(transform, x, workers, None, out)


@array_function
def idct2(
    x: ArrayLike,
    type: int = 2,
    s: IntsLike | None = None,
    axes: IntsLike | None = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Computes the inverse of `dct2`.

    The arguments are those of `dct`, with `s` and `axes` as in `fftn`.
    """
    x = as_array(x)
    transform = trig("idct", x, many_axes(x, s, axes), type, norm, orthogonalize)
    return call(transform, x, workers, None, out)


@array_function
def idctn(
    x: ArrayLike,
    type: int = 2,
    s: IntsLike | None = None,
    axes: IntsLike | None = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Computes the inverse of `dctn`.

    The arguments are those of `dct`, with `s` and `axes` as in `fftn`.
    """
    x = as_array(x)
    transform = trig("idct", x, many_axes(x, s, axes), type, norm, orthogonalize)
    return call(transform, x, workers, None, out)


@array_function
def dst(
    x: ArrayLike,
    type: int = 2,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Computes the discrete sine transform along one axis.

    The arguments are those of `dct`.
    """
    x = as_array(x)
    transform = trig("dst", x, one_axis(x, n, axis), type, norm, orthogonalize)
    return call(transform, x, workers, None, out)


@array_function
def dst2(
    x: ArrayLike,
    type: int = 2,
    s: IntsLike | None = None,
    axes: IntsLike | None = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Computes the discrete sine transform along two axes.

    The arguments are those of `dct`, with `s` and `axes` as in `fftn`.
    """
    x = as_array(x)
    transform = trig("dst", x, many_axes(x, s, axes), type, norm, orthogonalize)
    return call(transform, x, workers, None, out)


@array_function
def dstn(
    x: ArrayLike,
    type: int = 2,
    s: IntsLike | None = None,
    axes: IntsLike | None = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Computes the discrete sine transform along any axes.

    The arguments are those of `dct`, with `s` and `axes` as in `fftn`.
    """
    x = as_array(x)
    transform = trig("dst", x, many_axes(x, s, axes), type, norm, orthogonalize)
    return call(transform, x, workers, None, out)


@array_function
def idst(
    x: ArrayLike,
    type: int = 2,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Computes the inverse of `dst`.

    The arguments are those of `dct`.
    """
    x = as_array(x)
    transform = trig("idst", x, one_axis(x, n, axis), type, norm, orthogonalize)
    return call(transform, x, workers, None, out)


@array_function
def idst2(
    x: ArrayLike,
    type: int = 2,
    s: IntsLike | None = None,
    axes: IntsLike | None = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Computes the inverse of `dst2`.

    The arguments are those of `dct`, with `s` and `axes` as in `fftn`.
    """
    x = as_array(x)
    transform = trig("idst", x, many_axes(x, s, axes), type, norm, orthogonalize)
    return call(transform, x, workers, None, out)


@array_function
def idstn(
    x: ArrayLike,
    type: int = 2,
    s: IntsLike | None = None,
    axes: IntsLike | None = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """Computes the inverse of `dstn`.

    The arguments are those of `dct`, with `s` and `axes` as in `fftn`.
    """
    x = as_array(x)
    transform = trig("idst", x, many_axes(x, s, axes), type, norm, orthogonalize)
    return call(transform, x, workers, None, out)
