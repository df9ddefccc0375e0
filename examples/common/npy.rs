//! Reads and writes NumPy's `.npy` files through memory maps, so that they may exceed the host's memory.

use std::borrow::Cow;
use std::fs::File;
use std::io::Write;
use std::ops::{Deref, Range};
use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;
use bytemuck::{Pod, pod_read_unaligned};
use fs4::FileExt;
use memmap2::{Mmap, MmapMut};
use npyz::{AutoSerialize, DType, Endianness, NpyFile, Order, TypeChar, TypeStr, WriterBuilder};
use wgfft::{Complex64, f16};

type Bytes = Box<dyn Deref<Target = [u8]>>;

/// Converts the bytes of one real number, and swaps them first if asked to.
type Decoder = fn(&[u8], bool) -> f64;

pub struct Array {
    pub shape: Vec<usize>,
    /// Whether the array is in Fortran order, in which the first axis is the innermost.
    pub is_fortran: bool,
    pub is_complex: bool,
    /// Whether the file holds real or complex floats of single precision or less.
    pub is_single: bool,
    file: Bytes,
    /// The bytes of the file that hold the elements.
    data: Range<usize>,
    element: TypeStr,
    decoder: Decoder,
}

pub fn read(path: &Path) -> Result<Array> {
    let file: Bytes = match path.is_file() {
        // SAFETY: As for any mapped file, no other program may change it meanwhile.
        true => Box::new(
            File::open(path)
                .and_then(|file| unsafe { Mmap::map(&file) })
                .with_context(|| format!("cannot read {}", path.display()))?,
        ),
        false => Box::new(super::files::read(path)?),
    };
    decode(file).with_context(|| format!("cannot read {} as a .npy file", path.display()))
}

/// Creates a file of this shape, and lets `fill` write its elements. An existing file is replaced only if
/// that succeeds.
pub fn save<T: AutoSerialize + Pod>(
    path: &Path,
    shape: &[usize],
    fill: impl FnOnce(&mut [T]) -> Result<()>,
) -> Result<()> {
    let header = header::<T>(shape)?;
    let bytes = header.len() + shape.iter().product::<usize>() * size_of::<T>();
    let fill = |file: &mut [u8]| {
        let (mut start, elements) = file.split_at_mut(header.len());
        start.write_all(&header)?;
        fill(bytemuck::cast_slice_mut(elements))
    };
    if super::files::is_special_file(path) {
        let mut contents = MmapMut::map_anon(bytes)?;
        fill(&mut contents)?;
        return super::files::save(&[(path, &contents)]);
    }
    let cannot_write = || format!("cannot write {}", path.display());
    let (file, mut contents) = create_mapped(path, bytes).with_context(cannot_write)?;
    fill(&mut contents)?;
    drop(contents);
    file.commit().with_context(cannot_write)
}

/// Returns the header of a row-major array. Its padding aligns the elements.
pub fn header<T: AutoSerialize>(shape: &[usize]) -> Result<Vec<u8>> {
    let (mut header, shape) = (Vec::new(), Vec::from_iter(shape.iter().map(|&n| n as u64)));
    npyz::WriteOptions::<T>::new().default_dtype().shape(&shape).writer(&mut header).begin_nd()?;
    Ok(header)
}

/// Creates a temporary file that replaces `path` when it is committed.
fn create_mapped(path: &Path, bytes: usize) -> Result<(AtomicWriteFile, MmapMut)> {
    let file = AtomicWriteFile::options().read(true).open(super::files::canonical_path(path)?)?;
    // Without this, a full disk would crash the program when it writes to the map.
    file.as_file().allocate(bytes as u64)?;
    // SAFETY: No other program knows of the temporary file.
    let contents = unsafe { MmapMut::map_mut(file.as_file()) }?;
    Ok((file, contents))
}

fn decode(bytes: Bytes) -> Result<Array> {
    ensure!(!bytes.starts_with(b"PK"), "it is a .npz archive: save one array with numpy.save");
    let file = NpyFile::new(&bytes[..]).context("its header is missing or damaged")?;
    let DType::Plain(element) = file.dtype() else { bail!("it holds records, not numbers") };
    let shape = Vec::from_iter(file.shape().iter().map(|&n| n as usize));
    let is_fortran = file.order() == Order::Fortran;
    let kind = (element.type_char(), element.size_field());
    let decoder: Decoder = match kind {
        // NumPy treats any nonzero byte as true, and Pillow saves 255.
        (TypeChar::Bool, _) => |bytes, _| f64::from(bytes[0] != 0),
        (TypeChar::Int, 1) => |bytes, swaps| number::<i8>(bytes, swaps).into(),
        (TypeChar::Int, 2) => |bytes, swaps| number::<i16>(bytes, swaps).into(),
        (TypeChar::Int, 4) => |bytes, swaps| number::<i32>(bytes, swaps).into(),
        (TypeChar::Int, 8) => |bytes, swaps| number::<i64>(bytes, swaps) as f64,
        (TypeChar::Uint, 1) => |bytes, swaps| number::<u8>(bytes, swaps).into(),
        (TypeChar::Uint, 2) => |bytes, swaps| number::<u16>(bytes, swaps).into(),
        (TypeChar::Uint, 4) => |bytes, swaps| number::<u32>(bytes, swaps).into(),
        (TypeChar::Uint, 8) => |bytes, swaps| number::<u64>(bytes, swaps) as f64,
        (TypeChar::Float, 2) => |bytes, swaps| number::<f16>(bytes, swaps).into(),
        (TypeChar::Float, 4) | (TypeChar::Complex, 8) => {
            |bytes, swaps| number::<f32>(bytes, swaps).into()
        }
        (TypeChar::Float, 8) | (TypeChar::Complex, 16) => number::<f64>,
        _ => bail!(
            "its type is {element}: save it as integers, or as floats or complex numbers of up to double precision"
        ),
    };
    let (size, available) = (
        shape.iter().copied().fold(kind.1 as usize, usize::saturating_mul),
        file.into_inner().len(),
    );
    ensure!(size <= available, "it is truncated, and holds too little for its shape {shape:?}");
    let start = bytes.len() - available;
    let is_single = matches!(kind, (TypeChar::Float, ..=4) | (TypeChar::Complex, 8));
    let is_complex = kind.0 == TypeChar::Complex;
    Ok(Array {
        shape,
        is_fortran,
        is_complex,
        is_single,
        file: bytes,
        data: start..start + size,
        element,
        decoder,
    })
}

fn number<T: Pod>(bytes: &[u8], swaps: bool) -> T {
    let mut number = pod_read_unaligned(bytes);
    if swaps {
        bytemuck::bytes_of_mut(&mut number).reverse();
    }
    number
}

impl Array {
    /// Returns the distance between neighbours along each axis, in elements.
    pub fn strides(&self) -> Vec<usize> {
        let shape = &self.shape;
        let inner_lengths =
            |axis| if self.is_fortran { &shape[..axis] } else { &shape[axis + 1..] };
        let product = |lengths: &[usize]| lengths.iter().copied().fold(1, usize::saturating_mul);
        (0..shape.len()).map(inner_lengths).map(product).collect()
    }

    /// Returns the element at this position in the file's order.
    pub fn value(&self, position: usize) -> Complex64 {
        let size = self.element.size_field() as usize;
        let bytes = &self.file[self.data.start + position * size..][..size];
        let part =
            |bytes| (self.decoder)(bytes, self.element.endianness() != Endianness::of_machine());
        match self.is_complex {
            true => Complex64::new(part(&bytes[..size / 2]), part(&bytes[size / 2..])),
            false => part(bytes).into(),
        }
    }

    /// Returns the elements in the file's order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Complex64> {
        (0..self.data.len() / self.element.size_field() as usize)
            .map(|position| self.value(position))
    }

    /// Returns the file's own elements if they are of type `T`, and otherwise a converted copy.
    pub fn elements<T: AutoSerialize + Pod>(&self, convert: fn(Complex64) -> T) -> Cow<'_, [T]> {
        match bytemuck::try_cast_slice(&self.file[self.data.clone()]) {
            Ok(elements) if T::default_dtype() == DType::Plain(self.element.clone()) => {
                elements.into()
            }
            _ => self.values().map(convert).collect(),
        }
    }

    /// Returns the elements with these indices along each axis, in row-major order.
    pub fn part<T>(&self, ranges: &[Range<usize>], convert: fn(Complex64) -> T) -> Vec<T> {
        let strides = self.strides();
        let position = |mut number: usize| {
            let along = |(range, stride): (&Range<usize>, &usize)| {
                let index = range.start + number % range.len();
                number /= range.len();
                index * stride
            };
            ranges.iter().zip(&strides).rev().map(along).sum()
        };
        (0..ranges.iter().map(Range::len).product())
            .map(|number| convert(self.value(position(number))))
            .collect()
    }
}
