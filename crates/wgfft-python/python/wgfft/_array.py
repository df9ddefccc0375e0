"""Arrays that stay on the GPU, with the operations that go between two transforms."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._device import check_precision, current_device
from ._dtypes import COMPLEX64, COMPLEX128, FLOAT32, FLOAT64, Dtype, as_real, promoted
from ._layout import (
    Ints,
    Layout,
    broadcast_strides,
    indexed,
    is_packed,
    memory_order,
    packed_strides,
)
from ._native import Buffer, Device, UnsupportedError
from ._plan_cache import retry_if_full

if TYPE_CHECKING:
    from typing_extensions import Self

HostArray: TypeAlias = NDArray[Any]

_UNARY = ("negative", "conjugate", "absolute")
_BINARY = ("add", "subtract", "multiply", "divide")


class DeviceArray:
    """An array of float32, float64, complex64 or complex128 in the GPU's memory.

    `wgfft.asarray` creates one, and `numpy.asarray` copies it back. Operations return before the GPU
    has finished them. They follow NumPy's rules for broadcasting and result types, and a slice is a
    view. The other operand of `+`, `-`, `*` and `/` may also be a number or a NumPy array.
    """

    __slots__ = ("__weakref__", "_buffer", "_device", "_dtype", "_layout")

    def __init__(self, device: Device, buffer: Buffer, dtype: Dtype, layout: Layout) -> None:
        self._device, self._buffer, self._dtype, self._layout = device, buffer, dtype, layout

    @property
    def shape(self) -> Ints:
        """The length of each axis."""
        return self._layout.shape

    @property
    def dtype(self) -> Dtype:
        """The type of the elements."""
        return self._dtype

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._layout.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self._layout.shape)

    @property
    def nbytes(self) -> int:
        """The size of the elements in bytes."""
        return self.size * self._dtype.itemsize

    @property
    def real(self) -> DeviceArray:
        """A view of the real parts."""
        return as_parts(self)[..., 0] if self._dtype.kind == "c" else self

    @property
    def imag(self) -> DeviceArray:
        """A view of the imaginary parts, or new zeros if the array is real."""
        if self._dtype.kind == "c":
            return as_parts(self)[..., 1]
        return _compute("copy", [0.0], empty(self._device, self.shape, self._dtype))

    def conj(self) -> DeviceArray:
        """Returns the complex conjugate."""
        return _apply("conjugate", self)

    conjugate = conj

    def copy(self) -> DeviceArray:
        """Returns a copy in row-major order."""
        return self.astype(self._dtype)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> DeviceArray:
        """Returns the array in another of the four types. Use `real` to drop imaginary parts."""
        dtype = _device_dtype(dtype)
        if dtype == self._dtype and not copy:
            return self
        result = empty(self._device, self.shape, dtype)
        result[...] = self
        return result

    def reshape(self, *shape: int | Sequence[int]) -> DeviceArray:
        """Returns the elements in another shape: as a view if they are row-major, else as a copy."""
        # NumPy checks the shape and resolves a -1, on a stand-in that takes no memory.
        stand_in: Any = np.broadcast_to(False, self.shape)
        resolved = stand_in.reshape(*shape).shape
        source = packed(self)
        return source._view(Layout(resolved, packed_strides(resolved), source._layout.offset))

    def transpose(self, *axes: int | Sequence[int]) -> DeviceArray:
        """Returns a view with the axes in this order, or by default in reverse order."""
        # NumPy checks the axes, on an empty stand-in whose shape numbers them.
        stand_in: Any = np.empty(range(self.ndim))
        order = stand_in.transpose(*axes).shape
        shape, strides, offset = self._layout
        return self._view(
            Layout(tuple(shape[i] for i in order), tuple(strides[i] for i in order), offset)
        )

    def __getitem__(self, key: Any) -> DeviceArray:
        return self._view(indexed(self._layout, key))

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        target, operand = self[key], _as_operand(value)
        if np.result_type(_promotion_key(operand), FLOAT32).kind == "c" and self._dtype.kind != "c":
            raise TypeError(f"complex values do not fit in {self._dtype}: take their real parts")
        if isinstance(operand, DeviceArray) and operand._buffer is self._buffer:
            if (operand._layout, operand._dtype) == (target._layout, target._dtype):
                return
            # A kernel cannot read the buffer that it writes.
            operand = operand.copy()
        _compute("copy", [operand], target)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            raise ValueError("a device array cannot be read on the host without a copy")
        source, result = packed(self), np.empty(self.shape, self._dtype)
        if result.size:
            source._buffer.read(source._layout.offset * result.itemsize, result, self._dtype)
        return result if dtype is None else result.astype(dtype, copy=False)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """Keeps `numpy.abs(x)` and `numpy_array * x` on the device."""
        (out,) = options.pop("out", (None,))
        is_supported = method == "__call__" and ufunc.__name__ in _UNARY + _BINARY and not options
        has_device_input = any(isinstance(value, DeviceArray) for value in inputs)
        if not (is_supported and has_device_input and isinstance(out, DeviceArray | None)):
            raise TypeError(
                f"this use of numpy.{ufunc.__name__} does not run on the device: copy the array "
                "back with numpy.asarray first"
            )
        result = _apply(ufunc.__name__, *inputs)
        return result if out is None else out._assign(result)

    def __neg__(self) -> DeviceArray:
        return _apply("negative", self)

    def __pos__(self) -> DeviceArray:
        return self.copy()

    def __abs__(self) -> DeviceArray:
        return _apply("absolute", self)

    def __add__(self, other: ArrayLike) -> DeviceArray:
        return _apply("add", self, other)

    def __radd__(self, other: ArrayLike) -> DeviceArray:
        return _apply("add", other, self)

    def __iadd__(self, other: ArrayLike) -> Self:
        return self._assign(self + other)

    def __sub__(self, other: ArrayLike) -> DeviceArray:
        return _apply("subtract", self, other)

    def __rsub__(self, other: ArrayLike) -> DeviceArray:
        return _apply("subtract", other, self)

    def __isub__(self, other: ArrayLike) -> Self:
        return self._assign(self - other)

    def __mul__(self, other: ArrayLike) -> DeviceArray:
        return _apply("multiply", self, other)

    def __rmul__(self, other: ArrayLike) -> DeviceArray:
        return _apply("multiply", other, self)

    def __imul__(self, other: ArrayLike) -> Self:
        return self._assign(self * other)

    def __truediv__(self, other: ArrayLike) -> DeviceArray:
        return _apply("divide", self, other)

    def __rtruediv__(self, other: ArrayLike) -> DeviceArray:
        return _apply("divide", other, self)

    def __itruediv__(self, other: ArrayLike) -> Self:
        return self._assign(self / other)

    def __pow__(self, exponent: float) -> DeviceArray:
        if not isinstance(exponent, int | float | np.integer | np.floating) or exponent % 1 != 0:
            raise TypeError(
                f"a device array takes only a whole number as exponent, not {exponent!r}"
            )
        dtype = promoted(np.result_type(self._dtype, _promotion_key(_as_operand(exponent))))
        if exponent == 0:
            return _compute("copy", [1.0], empty(self._device, self.shape, dtype))
        result = base = self.astype(dtype, copy=exponent == 1)
        # This is exponentiation by squaring, over the bits that follow the exponent's highest.
        for bit in bin(abs(int(exponent)))[3:]:
            result = result * result * base if bit == "1" else result * result
        return 1 / result if exponent < 0 else result

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[DeviceArray]:
        return (self[i] for i in range(len(self)))

    def __float__(self) -> float:
        return float(np.asarray(self).item())

    def __complex__(self) -> complex:
        return complex(np.asarray(self).item())

    def __bool__(self) -> bool:
        return bool(np.asarray(self))

    def __eq__(self, other: object) -> NoReturn:
        # Python's default would compare the objects, and silently answer False.
        raise TypeError("device arrays cannot be compared: copy them back with numpy.asarray first")

    def __reduce__(self) -> tuple[Any, ...]:
        return asarray, (np.asarray(self),)

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self._dtype})"

    def _view(self, layout: Layout) -> DeviceArray:
        return DeviceArray(self._device, self._buffer, self._dtype, layout)

    def _assign(self, value: DeviceArray) -> Self:
        self[...] = value
        return self


Array: TypeAlias = HostArray | DeviceArray
_Operand: TypeAlias = Array | complex


def asarray(x: ArrayLike, dtype: DTypeLike | None = None) -> DeviceArray:
    """Copies an array to the GPU. A device array of the right type is returned as it is.

    `dtype` is float32, float64, complex64 or complex128. By default it is the type that a transform
    would compute with: float16 becomes float32, and integers and booleans become float64.
    """
    if isinstance(x, DeviceArray):
        return x if dtype is None else x.astype(dtype, copy=False)
    source = as_host_array(x)
    dtype = promoted(source.dtype) if dtype is None else _device_dtype(dtype)
    if source.dtype.kind == "c" and dtype.kind != "c":
        raise TypeError(f"complex values do not fit in {dtype}: take their real parts")
    if source.dtype.char in "gG":
        source = source.astype(dtype)
    return upload(current_device(), source, dtype, memory_order(source.shape, source.strides))


def as_host_array(x: ArrayLike) -> HostArray:
    """Returns a NumPy array of numbers. As in SciPy, objects and strings are read as float64."""
    array = np.asarray(x)
    return array if array.dtype.kind in "biufc" else array.astype(np.float64)


def as_array(x: ArrayLike) -> Array:
    return x if isinstance(x, DeviceArray) else as_host_array(x)


def empty(device: Device, shape: Ints, dtype: Dtype, order: Ints | None = None) -> DeviceArray:
    """Allocates an array without gaps, whose contents are undefined."""
    check_precision(device, dtype)
    size = math.prod(shape) * dtype.itemsize
    if size >= 1 << 63:
        raise ValueError(f"an array of shape {shape} is too large")
    buffer = retry_if_full(device, lambda: device.allocate(size))
    return DeviceArray(device, buffer, dtype, Layout(shape, packed_strides(shape, order), 0))


def upload(device: Device, x: HostArray, dtype: Dtype, order: Ints | None = None) -> DeviceArray:
    """Copies a NumPy array to the device, with its axes in this order, outermost first."""
    if not device.can_compute:
        raise UnsupportedError(
            f"{device.adapter[0]} has no compute shaders, which device arrays need: use NumPy arrays"
        )
    result = empty(device, x.shape, dtype, order)
    if x.size:
        retry_if_full(
            device, lambda: result._buffer.write(x.transpose(order) if order else x, dtype)
        )
    return result


def packed(x: DeviceArray) -> DeviceArray:
    """Returns the array in row-major order without gaps. It is copied only if it has to be."""
    return x if is_packed(x._layout) else x.copy()


def as_parts(x: DeviceArray) -> DeviceArray:
    """Views a complex array as a real one, with an extra last axis for the two parts."""
    shape, strides, offset = x._layout
    layout = Layout((*shape, 2), (*(2 * stride for stride in strides), 1), 2 * offset)
    return DeviceArray(x._device, x._buffer, as_real(x._dtype), layout)


def _device_dtype(dtype: DTypeLike) -> Dtype:
    for candidate in (FLOAT32, FLOAT64, COMPLEX64, COMPLEX128):
        if np.dtype(dtype) == candidate:
            return candidate
    raise TypeError(
        f"a device array holds float32, float64, complex64 or complex128, not {np.dtype(dtype)}: "
        "convert the array after numpy.asarray has copied it back"
    )


def _as_operand(value: Any) -> _Operand:
    # NumPy's scalars are subclasses of Python's, but unlike those they have a precision.
    if isinstance(value, DeviceArray | int | float | complex) and not isinstance(value, np.generic):
        return value
    array = np.asarray(value)
    if array.dtype.kind not in "biufc":
        raise TypeError(f"a device array cannot be combined with {type(value).__name__}")
    return array


def _promotion_key(operand: _Operand) -> Dtype | complex:
    """Returns what `numpy.result_type` needs. A Python number does not widen an array's type."""
    return operand.dtype if isinstance(operand, DeviceArray | np.ndarray) else operand


def _apply(operation: str, *values: Any) -> DeviceArray:
    """Returns the result of one of NumPy's functions, in a new array."""
    operands = [_as_operand(value) for value in values]
    dtype = promoted(np.result_type(*map(_promotion_key, operands)))
    shapes = {getattr(operand, "shape", ()) for operand in operands}
    shape = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    device = next(x._device for x in operands if isinstance(x, DeviceArray))
    result = empty(device, shape, as_real(dtype) if operation == "absolute" else dtype)
    return _compute(operation, operands, result)


def _compute(operation: str, operands: Sequence[_Operand], out: DeviceArray) -> DeviceArray:
    """Starts an elementwise kernel. No operand may share the buffer of `out`."""
    shape = out.shape

    def as_input(operand: _Operand) -> tuple[Buffer, Dtype, int, Ints] | complex:
        if isinstance(operand, np.ndarray) and operand.ndim > 0:
            dtype = out._dtype if operand.dtype.kind == "c" else as_real(out._dtype)
            operand = upload(out._device, operand, dtype)
        if not isinstance(operand, DeviceArray):
            return complex(operand)
        strides = broadcast_strides(operand._layout, shape)
        return operand._buffer, operand._dtype, operand._layout.offset, strides

    inputs = [as_input(operand) for operand in operands]
    if out.size:
        output = out._buffer, out._dtype, out._layout.offset, out._layout.strides
        out._device.elementwise(operation, shape, output, inputs)
    return out
