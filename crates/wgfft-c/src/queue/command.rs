//! The work of one call, as it waits in a queue.

use std::sync::Arc;

use super::time_mark::TimeMark;
use crate::fft::Call;
use crate::memory::Region;

pub enum Command {
    Transform(Call),
    Copy {
        source: Region,
        destination: Region,
        /// The memory of `source`, if that is the library's own copy of the program's data.
        _snapshot: Vec<u8>,
    },
    Fill {
        destination: Region,
        value: u8,
    },
    MarkTime(Arc<TimeMark>),
}

impl Command {
    pub fn copy(source: Region, destination: Region) -> Self {
        Self::Copy { source, destination, _snapshot: Vec::new() }
    }
}
