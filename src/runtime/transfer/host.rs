//! The host's side of a transfer, as bytes: a slice, or the user's source or sink.

use std::io;
use std::ops::Range;

use bytemuck::{Pod, cast_slice, pod_collect_to_vec, try_cast_slice};

use crate::{Sink, Source};

/// The host memory that uploads read and downloads write.
pub enum HostData<'a> {
    Separate { input: HostInput<'a>, output: HostOutput<'a> },
    InPlace(&'a mut [u8]),
}

#[derive(Clone, Copy)]
pub enum HostInput<'a> {
    Slice(&'a [u8]),
    Source(&'a dyn Source<u8>),
}

pub enum HostOutput<'a> {
    Slice(&'a mut [u8]),
    Sink(&'a dyn Sink<u8>),
}

/// Presents a source or a sink as one of bytes. Every range has to consist of whole elements.
pub struct AsBytes<'a, T: ?Sized>(pub &'a T);

impl<'a> HostData<'a> {
    pub fn slices(input: &'a [u8], output: &'a mut [u8]) -> Self {
        Self::Separate { input: HostInput::Slice(input), output: HostOutput::Slice(output) }
    }

    pub fn reborrow(&mut self) -> HostData<'_> {
        match self {
            Self::Separate { input, output } => {
                HostData::Separate { input: *input, output: output.reborrow() }
            }
            Self::InPlace(data) => HostData::InPlace(data),
        }
    }

    pub fn input(&self) -> HostInput<'_> {
        match self {
            Self::Separate { input, .. } => *input,
            Self::InPlace(data) => HostInput::Slice(data),
        }
    }

    pub fn output(&mut self) -> HostOutput<'_> {
        match self {
            Self::Separate { output, .. } => output.reborrow(),
            Self::InPlace(data) => HostOutput::Slice(data),
        }
    }
}

impl HostInput<'_> {
    pub fn bytes(self) -> usize {
        match self {
            Self::Slice(slice) => slice.len(),
            Self::Source(source) => source.length(),
        }
    }
}

impl<'a> HostOutput<'a> {
    /// Returns the output for reading, unless it is a sink that cannot be read.
    pub fn into_input(self) -> Option<HostInput<'a>> {
        match self {
            Self::Slice(slice) => Some(HostInput::Slice(slice)),
            Self::Sink(sink) => sink.as_source().map(HostInput::Source),
        }
    }

    /// Returns the output as both sides of a transfer, unless it is a sink that cannot be read.
    pub fn into_both_sides(self) -> Option<HostData<'a>> {
        match self {
            Self::Slice(slice) => Some(HostData::InPlace(slice)),
            Self::Sink(sink) => Some(HostData::Separate {
                input: HostInput::Source(sink.as_source()?),
                output: self,
            }),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Slice(slice) => slice.len(),
            Self::Sink(sink) => sink.length(),
        }
    }

    fn reborrow(&mut self) -> HostOutput<'_> {
        match self {
            Self::Slice(slice) => HostOutput::Slice(slice),
            Self::Sink(sink) => HostOutput::Sink(*sink),
        }
    }
}

impl<T: Pod> Source<u8> for AsBytes<'_, dyn Source<T> + '_> {
    fn length(&self) -> usize {
        self.0.length().saturating_mul(size_of::<T>())
    }

    fn read(&self, bytes: Range<usize>, consume: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        self.0.read(elements_of::<T>(bytes), &mut |values| consume(cast_slice(values)))
    }
}

impl<T: Pod> Sink<u8> for AsBytes<'_, dyn Sink<T> + '_> {
    fn length(&self) -> usize {
        self.0.length().saturating_mul(size_of::<T>())
    }

    fn write(&self, start: usize, bytes: &[u8]) -> io::Result<()> {
        let start = start / size_of::<T>();
        match try_cast_slice(bytes) {
            Ok(values) => self.0.write(start, values),
            // Mapped memory need not be aligned for `T`.
            Err(_) => self.0.write(start, &pod_collect_to_vec(bytes)),
        }
    }

    fn as_source(&self) -> Option<&dyn Source<u8>> {
        self.0.as_source().map(|_| self as _)
    }

    fn prepare(&self, bytes: Range<usize>) {
        self.0.prepare(elements_of::<T>(bytes));
    }
}

/// Reads a sink back.
impl<T: Pod> Source<u8> for AsBytes<'_, dyn Sink<T> + '_> {
    fn length(&self) -> usize {
        Sink::length(self)
    }

    fn read(&self, bytes: Range<usize>, consume: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        AsBytes(self.0.as_source().ok_or(io::ErrorKind::Unsupported)?).read(bytes, consume)
    }
}

fn elements_of<T>(bytes: Range<usize>) -> Range<usize> {
    bytes.start / size_of::<T>()..bytes.end / size_of::<T>()
}
