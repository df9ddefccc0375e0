//! Presents a slice as a sink, which several threads can use at once.

use std::io;
use std::ops::Range;
use std::sync::Mutex;

use crate::lock::lock;
use crate::{Sink, Source};

/// Each part has its own lock. The parts are small, so that a copy seldom waits for one.
const PART_BYTES: usize = 256 << 10;

/// The smallest page of any supported system.
pub const PAGE_BYTES: usize = 4096;

/// Memory that several threads can access at the same time. Only memory that holds zeros may be prepared.
pub struct LockedBytes<'a> {
    parts: Vec<Mutex<Part<'a>>>,
    length: usize,
}

struct Part<'a> {
    bytes: &'a mut [u8],
    has_results: bool,
}

impl<'a> LockedBytes<'a> {
    pub fn new(memory: &'a mut [u8]) -> Self {
        let length = memory.len();
        let part = |bytes| Mutex::new(Part { bytes, has_results: false });
        Self { parts: memory.chunks_mut(PART_BYTES).map(part).collect(), length }
    }
}

impl Sink<u8> for LockedBytes<'_> {
    fn length(&self) -> usize {
        self.length
    }

    fn write(&self, mut start: usize, mut values: &[u8]) -> io::Result<()> {
        while !values.is_empty() {
            let (mut part, offset) = (lock(&self.parts[start / PART_BYTES]), start % PART_BYTES);
            let (fitting, rest) = values.split_at(values.len().min(PART_BYTES - offset));
            part.bytes[offset..offset + fitting.len()].copy_from_slice(fitting);
            part.has_results = true;
            (start, values) = (start + fitting.len(), rest);
        }
        Ok(())
    }

    fn as_source(&self) -> Option<&dyn Source<u8>> {
        Some(self)
    }

    fn prepare(&self, bytes: Range<usize>) {
        for part in &self.parts[bytes.start / PART_BYTES..bytes.end.div_ceil(PART_BYTES)] {
            let mut part = lock(part);
            if !part.has_results {
                part.bytes.iter_mut().step_by(PAGE_BYTES).for_each(|byte| *byte = 0);
            }
        }
    }
}

impl Source<u8> for LockedBytes<'_> {
    fn length(&self) -> usize {
        self.length
    }

    fn read(&self, mut bytes: Range<usize>, consume: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        while !bytes.is_empty() {
            let (part, offset) =
                (lock(&self.parts[bytes.start / PART_BYTES]), bytes.start % PART_BYTES);
            let length = bytes.len().min(PART_BYTES - offset);
            consume(&part.bytes[offset..offset + length]);
            bytes.start += length;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn preparing_keeps_what_has_been_written_across_parts() {
        let mut memory = vec![0; 2 * PART_BYTES + 5];
        let output = LockedBytes::new(&mut memory);
        output.write(PART_BYTES - 1, &vec![7; PART_BYTES + 3]).unwrap();
        output.prepare(0..2 * PART_BYTES + 5);
        assert!(memory == [vec![0; PART_BYTES - 1], vec![7; PART_BYTES + 3], vec![0; 3]].concat());
    }
}
