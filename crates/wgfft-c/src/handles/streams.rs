//! Streams. They all use their device's one queue, so a stream only has to remember its latest command.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::devices::{self, Device};
use super::table::Table;
use crate::error::{Error, Result, ensure, error};
use crate::queue::{Command, Ticket};

/// The null stream, `cudaStreamLegacy` and `cudaStreamPerThread` are the handles up to this one.
const LAST_DEFAULT_HANDLE: usize = 2;

/// The value of `cudaStreamNonBlocking`.
const NON_BLOCKING: u32 = 1;

static STREAMS: Table<Stream> = Table::new();

pub struct Stream {
    pub device: Arc<Device>,
    pub flags: u32,
    /// A default stream has none, because it waits for all of its device's work.
    latest: Option<AtomicU64>,
}

pub fn create(flags: u32) -> Result<usize> {
    ensure!(flags <= NON_BLOCKING, InvalidValue, "{flags:#x} is not a valid set of stream flags");
    Ok(STREAMS.insert(Stream { device: devices::current()?, flags, latest: Some(0.into()) }))
}

pub fn get(handle: usize) -> Result<Arc<Stream>> {
    if handle <= LAST_DEFAULT_HANDLE {
        return Ok(Stream::default_of(devices::current()?));
    }
    STREAMS.get(handle).ok_or_else(|| unknown(handle))
}

/// Returns a stream that must belong to `device`, whether or not that is the current device.
pub fn get_on(device: &Arc<Device>, handle: usize) -> Result<Arc<Stream>> {
    if handle <= LAST_DEFAULT_HANDLE {
        return Ok(Stream::default_of(device.clone()));
    }
    let stream = get(handle)?;
    let (own, expected) = (stream.device.number, device.number);
    ensure!(
        stream.device.is(device),
        InvalidHandle,
        "the stream belongs to device {own}, not to device {expected}"
    );
    Ok(stream)
}

/// The stream's unfinished work still runs.
pub fn destroy(handle: usize) -> Result<()> {
    STREAMS.remove(handle).map(drop).ok_or_else(|| unknown(handle))
}

pub fn destroy_all_of(device: &Device) {
    STREAMS.remove_if(|stream| stream.device.is(device));
}

impl Stream {
    pub fn default_of(device: Arc<Device>) -> Arc<Self> {
        Arc::new(Self { device, flags: 0, latest: None })
    }

    /// If the command has pageable memory, use [`run`](Self::run) instead.
    pub fn push(&self, command: Command) -> Result<Ticket> {
        let ticket = self.device.queue.push(command)?;
        self.include(ticket);
        Ok(ticket)
    }

    /// Returns once the command has finished.
    pub fn run(&self, command: Command) -> Result<()> {
        self.device.queue.wait(self.push(command)?)
    }

    /// Makes this command, and all before it, a part of the stream's work.
    pub fn include(&self, ticket: Ticket) {
        if let Some(latest) = &self.latest {
            latest.fetch_max(ticket, Relaxed);
        }
    }

    pub fn synchronize(&self) -> Result<()> {
        self.device.queue.wait(self.latest())
    }

    pub fn has_finished(&self) -> Result<bool> {
        self.device.queue.has_finished(self.latest())
    }

    fn latest(&self) -> Ticket {
        self.latest
            .as_ref()
            .map_or_else(|| self.device.queue.latest(), |latest| latest.load(Relaxed))
    }
}

fn unknown(handle: usize) -> Error {
    error!(InvalidHandle, "the stream {handle:#x} was never created, or has been destroyed")
}
