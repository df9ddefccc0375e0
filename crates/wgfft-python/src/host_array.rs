//! Reads and writes a NumPy array of any dtype, strides and alignment, in row-major order.
//!
//! The elements are converted on their way to and from the staging buffers, so the array is never
//! copied as a whole.
//!
//! As with NumPy's own functions that release the GIL, the result is undefined if another thread
//! changes an array during the call.

use std::ops::Range;
use std::{io, ptr, slice};

use bytemuck::bytes_of_mut;
use numpy::npyffi::{_PyArray_GET_ITEM_DATA, NPY_ARRAY_WRITEABLE};
use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use wgfft::{Complex64, Sink, Source};

use crate::call::Cancellation;
use crate::scalar::{Dtype, Scalar, Value, with_scalar_type};

/// This many converted elements stay in the CPU's first-level cache.
const BLOCK_LENGTH: usize = 1024;

#[cfg(target_os = "linux")]
const PAGE_BYTES: usize = 4096;

/// The memory of a NumPy array, which can be used without the GIL.
pub struct HostArray {
    /// This reference keeps the memory allocated.
    _owner: Py<PyUntypedArray>,
    data: *mut u8,
    dtype: Dtype,
    is_writable: bool,
    /// The axes, innermost first. Those that continue one another are merged, and there is at least one.
    axes: Vec<Axis>,
}

// SAFETY: The pointer is to memory that `_owner` keeps allocated, and that is tied to no thread.
unsafe impl Send for HostArray {}
// SAFETY: Threads write only through a `Writer`. Its elements do not overlap, and `Sink`'s contract gives
// each thread different ones.
unsafe impl Sync for HostArray {}

#[derive(Clone, Copy)]
struct Axis {
    length: usize,
    stride_bytes: isize,
}

/// Evenly spaced elements of an array.
#[derive(Clone, Copy)]
struct Row {
    first: *mut u8,
    axis: Axis,
    dtype: Dtype,
}

/// An array as the source of a transfer.
pub struct Reader<'a> {
    array: &'a HostArray,
    cancellation: &'a Cancellation,
}

/// A writable array as the sink of a transfer.
pub struct Writer<'a> {
    reader: Reader<'a>,
    /// Whether the array is newly allocated, so that it has no gaps and no pages yet.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    is_new: bool,
}

impl FromPyObject<'_, '_> for HostArray {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let array = object.cast::<PyUntypedArray>()?.to_owned();
        // SAFETY: The pointer is to a live array object, and the GIL is held.
        let fields = unsafe { &*_PyArray_GET_ITEM_DATA(array.as_array_ptr()) };
        Ok(Self {
            data: fields.data.cast(),
            dtype: array.dtype().extract()?,
            is_writable: fields.flags & NPY_ARRAY_WRITEABLE != 0,
            axes: merged_axes(array.shape(), array.strides()),
            _owner: array.unbind(),
        })
    }
}

impl HostArray {
    pub fn length(&self) -> usize {
        self.axes.iter().map(|axis| axis.length).product()
    }

    pub fn reader<'a>(&'a self, cancellation: &'a Cancellation) -> Reader<'a> {
        Reader { array: self, cancellation }
    }

    pub fn writer<'a>(
        &'a self,
        cancellation: &'a Cancellation,
        is_new: bool,
    ) -> PyResult<Writer<'a>> {
        if !self.is_writable {
            return Err(PyValueError::new_err("the output array is read-only"));
        }
        if !self.has_nested_axes() {
            let message =
                "the elements of the output array may overlap: give one whose strides nest";
            return Err(PyValueError::new_err(message));
        }
        Ok(Writer { reader: self.reader(cancellation), is_new })
    }

    /// Returns the elements, converted to `T`.
    pub fn to_vec<T: Value>(&self) -> PyResult<Vec<T>> {
        let mut values = Vec::new();
        if values.try_reserve_exact(self.length()).is_err() {
            return Err(PyMemoryError::new_err("the host has no memory for a copy of the array"));
        }
        let mut append = |part: &[T]| values.extend_from_slice(part);
        self.reader(&Cancellation::default()).read(0..self.length(), &mut append)?;
        Ok(values)
    }

    /// Writes all the elements of a new array.
    pub fn fill_from<T: Value>(&self, values: &[T]) -> PyResult<()> {
        assert_eq!(values.len(), self.length(), "the array has an element for each value");
        if !values.is_empty() {
            self.writer(&Cancellation::default(), true)?.write(0, values)?;
        }
        Ok(())
    }

    /// Returns whether each axis steps over all those with smaller strides, so that no elements overlap.
    fn has_nested_axes(&self) -> bool {
        let mut axes = Vec::from_iter(self.axes.iter().filter(|axis| axis.length > 1));
        axes.sort_by_key(|axis| axis.stride_bytes.unsigned_abs());
        let mut span = self.dtype.bytes;
        axes.into_iter().all(|axis| {
            let (stride, inner_span) = (axis.stride_bytes.unsigned_abs(), span);
            span += (axis.length - 1) * stride;
            stride >= inner_span
        })
    }

    /// Returns the rows that these elements consist of. Each lies within the array.
    fn rows(&self, mut elements: Range<usize>) -> impl Iterator<Item = Row> {
        assert!(elements.end <= self.length(), "a transfer stays within its array");
        std::iter::from_fn(move || {
            let row =
                (!elements.is_empty()).then(|| self.row_at(elements.start, elements.len()))?;
            elements.start += row.axis.length;
            Some(row)
        })
    }

    fn row_at(&self, element: usize, max_length: usize) -> Row {
        let mut offset = 0;
        let mut rest = element;
        for axis in &self.axes {
            offset += (rest % axis.length) as isize * axis.stride_bytes;
            rest /= axis.length;
        }
        let inner = self.axes[0];
        let length = max_length.min(inner.length - element % inner.length);
        let axis = Axis { length, ..inner };
        Row { first: self.data.wrapping_offset(offset), axis, dtype: self.dtype }
    }
}

impl Row {
    /// Returns a pointer to the row as an array of `T`, if that is what it is.
    fn as_pointer<T: Value>(self) -> Option<*mut T> {
        let is_packed = self.axis.length == 1 || self.axis.stride_bytes == size_of::<T>() as isize;
        let first = self.first.cast::<T>();
        (self.dtype == T::DTYPE && is_packed && first.is_aligned()).then_some(first)
    }

    /// Returns the pointer to each element's first scalar. They may be unaligned.
    fn elements<S: Scalar>(self) -> impl Iterator<Item = *mut S> {
        assert!(S::TYPE == self.dtype.scalar, "a row is accessed as its own type");
        let offsets = (0..self.axis.length as isize).map(move |i| i * self.axis.stride_bytes);
        offsets.map(move |offset| self.first.wrapping_offset(offset).cast())
    }

    fn append_to<S: Scalar, T: Value>(self, block: &mut Vec<T>) {
        let load = |pointer: *mut S| {
            // SAFETY: The pointer is to a scalar of this type in the array, and any bits are a valid `S`.
            self.in_other_order(unsafe { pointer.read_unaligned() }).to_f64()
        };
        block.extend(self.elements::<S>().map(|element| {
            let im = if self.dtype.is_complex { load(element.wrapping_add(1)) } else { 0.0 };
            T::from_complex(Complex64::new(load(element), im))
        }));
    }

    /// The row must belong to a [`Writer`].
    fn fill_from<S: Scalar, T: Value>(self, values: &[T]) {
        let store = |pointer: *mut S, value: f64| {
            // SAFETY: The pointer is to a scalar of this type in a writable array.
            unsafe { pointer.write_unaligned(self.in_other_order(S::from_f64(value))) }
        };
        for (element, value) in self.elements().zip(values) {
            let value = value.to_complex();
            store(element, value.re);
            if self.dtype.is_complex {
                store(element.wrapping_add(1), value.im);
            }
        }
    }

    /// Converts between the array's byte order and the host's.
    fn in_other_order<S: Scalar>(self, mut scalar: S) -> S {
        if self.dtype.is_swapped {
            bytes_of_mut(&mut scalar).reverse();
        }
        scalar
    }
}

impl<T: Value> Source<T> for Reader<'_> {
    fn length(&self) -> usize {
        self.array.length()
    }

    fn read(&self, elements: Range<usize>, consume: &mut dyn FnMut(&[T])) -> io::Result<()> {
        self.cancellation.check()?;
        let whole_row = self.array.rows(elements.clone()).next();
        let whole_row = whole_row.filter(|row| row.axis.length == elements.len());
        if let Some(first) = whole_row.and_then(Row::as_pointer::<T>) {
            // SAFETY: The row lies within the array, and holds this many aligned, adjacent `T`.
            consume(unsafe { slice::from_raw_parts(first, elements.len()) });
            return Ok(());
        }
        let mut block = Vec::with_capacity(elements.len().min(BLOCK_LENGTH));
        for start in elements.clone().step_by(BLOCK_LENGTH) {
            for row in self.array.rows(start..elements.end.min(start + BLOCK_LENGTH)) {
                with_scalar_type!(row.dtype.scalar, S => row.append_to::<S, T>(&mut block));
            }
            consume(&block);
            block.clear();
        }
        Ok(())
    }
}

impl<T: Value> Sink<T> for Writer<'_> {
    fn length(&self) -> usize {
        self.reader.array.length()
    }

    fn write(&self, start: usize, mut values: &[T]) -> io::Result<()> {
        self.reader.cancellation.check()?;
        for row in self.reader.array.rows(start..start + values.len()) {
            let part = values.split_off(..row.axis.length).expect("the rows cover the values");
            match row.as_pointer::<T>() {
                // SAFETY: The row is writable and holds this many `T`. The values are in a staging buffer.
                Some(first) => unsafe {
                    ptr::copy_nonoverlapping(part.as_ptr(), first, part.len())
                },
                None => with_scalar_type!(row.dtype.scalar, S => row.fill_from::<S, T>(part)),
            }
        }
        Ok(())
    }

    /// An array of another type would round the intermediate results.
    fn as_source(&self) -> Option<&dyn Source<T>> {
        (self.reader.array.dtype == T::DTYPE).then_some(&self.reader)
    }

    /// Only Linux can give a range its pages without a write, which could overwrite a result.
    #[cfg(target_os = "linux")]
    fn prepare(&self, elements: Range<usize>) {
        if !self.is_new {
            return;
        }
        for Row { first, axis, dtype } in self.reader.array.rows(elements) {
            let to_page_start = first.addr() % PAGE_BYTES;
            let start = first.wrapping_sub(to_page_start).cast();
            let bytes = to_page_start + axis.length * dtype.bytes;
            // SAFETY: This advice changes no contents. If the kernel refuses it, nothing happens.
            unsafe { libc::madvise(start, bytes, libc::MADV_POPULATE_WRITE) };
        }
    }
}

fn merged_axes(shape: &[usize], strides: &[isize]) -> Vec<Axis> {
    let mut axes: Vec<Axis> = Vec::new();
    for (&length, &stride_bytes) in shape.iter().zip(strides).rev() {
        match axes.last_mut() {
            _ if length == 1 => {}
            Some(inner) if inner.stride_bytes * inner.length as isize == stride_bytes => {
                inner.length *= length;
            }
            _ => axes.push(Axis { length, stride_bytes }),
        }
    }
    if axes.is_empty() {
        axes.push(Axis { length: 1, stride_bytes: 0 });
    }
    axes
}
