//! Lets several transfers use the same host data at once. Each reads and writes only its own elements.

use super::host::{HostData, HostInput, HostOutput};
use super::locked_bytes::LockedBytes;
use crate::Sink;

pub struct SharedHostData<'a> {
    /// It is `None` if the output is also the input.
    input: Option<HostInput<'a>>,
    output: SharedOutput<'a>,
}

enum SharedOutput<'a> {
    Slice(LockedBytes<'a>),
    Sink(&'a dyn Sink<u8>),
}

impl<'a> SharedHostData<'a> {
    pub fn new(host: HostData<'a>) -> Self {
        let (input, output) = match host {
            HostData::Separate { input, output } => (Some(input), output),
            HostData::InPlace(data) => (None, HostOutput::Slice(data)),
        };
        let output = match output {
            HostOutput::Slice(slice) => SharedOutput::Slice(LockedBytes::new(slice)),
            HostOutput::Sink(sink) => SharedOutput::Sink(sink),
        };
        Self { input, output }
    }

    pub fn get(&self) -> HostData<'_> {
        let sink = match &self.output {
            SharedOutput::Slice(bytes) => bytes,
            SharedOutput::Sink(sink) => *sink,
        };
        let input = self.input.or(sink.as_source().map(HostInput::Source));
        HostData::Separate {
            input: input.expect("a slice can be read"),
            output: HostOutput::Sink(sink),
        }
    }
}
