"""The four types that the GPU computes with, and the rules that choose among them."""

from typing import Any, TypeAlias

import numpy as np

from ._native import UnsupportedError

Dtype: TypeAlias = np.dtype[Any]

FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
COMPLEX64, COMPLEX128 = np.dtype(np.complex64), np.dtype(np.complex128)

_BY_KIND_AND_SIZE: dict[tuple[str, int], Dtype] = {
    ("f", 2): FLOAT32,
    ("f", 4): FLOAT32,
    ("f", 8): FLOAT64,
    ("c", 8): COMPLEX64,
    ("c", 16): COMPLEX128,
}


def promoted(dtype: Dtype) -> Dtype:
    """Returns the type that SciPy computes with: float32 for float16, and float64 for integers."""
    if dtype.kind not in "fc":
        return FLOAT64
    try:
        return _BY_KIND_AND_SIZE[dtype.kind, dtype.itemsize]
    except KeyError:
        raise UnsupportedError(
            f"no GPU computes in long double, which {dtype} is: convert the array to float64 or "
            "complex128 with astype"
        ) from None


def is_double(dtype: Dtype) -> bool:
    return dtype.char in "dD"


def as_complex(dtype: Dtype) -> Dtype:
    return COMPLEX128 if is_double(dtype) else COMPLEX64


def as_real(dtype: Dtype) -> Dtype:
    return FLOAT64 if is_double(dtype) else FLOAT32
