//! Events, each of which marks a point in its device's queue.

use std::sync::Arc;

use parking_lot::Mutex;
use wgfft::wgpu::QuerySet;

use super::devices::{self, Device};
use super::streams::{self, Stream};
use super::table::Table;
use crate::error::{Error, Result, ensure, error};
use crate::queue::{Command, Ticket, TimeMark};
use crate::timestamp::Timestamp;

/// These have the values of `cudaEventBlockingSync` and `cudaEventDisableTiming`.
const BLOCKING_SYNC: u32 = 1;
const DISABLE_TIMING: u32 = 2;

static EVENTS: Table<Event> = Table::new();

pub struct Event {
    device: Arc<Device>,
    is_timed: bool,
    query_set: Option<QuerySet>,
    latest_record: Mutex<Record>,
}

/// The default is that of an event that was never recorded, which counts as finished.
#[derive(Clone, Default)]
struct Record {
    ticket: Ticket,
    time: Option<Arc<TimeMark>>,
}

pub fn create(flags: u32) -> Result<usize> {
    let is_valid = flags & !(BLOCKING_SYNC | DISABLE_TIMING) == 0;
    ensure!(is_valid, InvalidValue, "{flags:#x} is not a valid set of event flags");
    let (device, is_timed) = (devices::current()?, flags & DISABLE_TIMING == 0);
    let query_set = is_timed.then(|| Timestamp::create_query_set(&device.gpu)).flatten();
    Ok(EVENTS.insert(Event { device, is_timed, query_set, latest_record: Mutex::default() }))
}

pub fn get(handle: usize) -> Result<Arc<Event>> {
    EVENTS.get(handle).ok_or_else(|| unknown(handle))
}

pub fn destroy(handle: usize) -> Result<()> {
    EVENTS.remove(handle).map(drop).ok_or_else(|| unknown(handle))
}

pub fn destroy_all_of(device: &Device) {
    EVENTS.remove_if(|event| event.device.is(device));
}

impl Event {
    pub fn record(&self, stream: usize) -> Result<()> {
        let (stream, queue) = (streams::get_on(&self.device, stream)?, &self.device.queue);
        let mut record = self.latest_record.lock();
        let time =
            self.is_timed.then(|| Arc::new(TimeMark::new(self.query_set.clone(), queue.is_idle())));
        let ticket = match &time {
            Some(time) => stream.push(Command::MarkTime(time.clone()))?,
            None => queue.check_has_not_failed().map(|()| queue.latest())?,
        };
        stream.include(ticket);
        *record = Record { ticket, time };
        Ok(())
    }

    pub fn synchronize(&self) -> Result<()> {
        self.device.queue.wait(self.ticket())
    }

    pub fn has_finished(&self) -> Result<bool> {
        self.device.queue.has_finished(self.ticket())
    }

    /// Makes the stream's later work start after this event.
    pub fn precede(&self, stream: &Stream) -> Result<()> {
        if !stream.device.is(&self.device) {
            return self.synchronize();
        }
        stream.include(self.ticket());
        Ok(())
    }

    pub fn milliseconds_until(&self, end: &Self) -> Result<f32> {
        ensure!(
            self.device.is(&end.device),
            InvalidHandle,
            "the events belong to different devices"
        );
        let [start, end] = [self, end].map(Self::finished_time);
        let (start, end, gpu) = (start?, end?, &self.device.gpu);
        Ok((1e3 * gpu.with_driver(|| start.seconds_until(&end, gpu))?) as f32)
    }

    fn finished_time(&self) -> Result<Arc<TimeMark>> {
        let Record { ticket, time } = self.latest_record.lock().clone();
        let time = time.ok_or_else(|| {
            error!(InvalidHandle, "an event has not been recorded, or has cudaEventDisableTiming")
        })?;
        ensure!(self.device.queue.has_finished(ticket)?, NotReady, "an event has not finished");
        Ok(time)
    }

    fn ticket(&self) -> Ticket {
        self.latest_record.lock().ticket
    }
}

fn unknown(handle: usize) -> Error {
    error!(InvalidHandle, "the event {handle:#x} was never created, or has been destroyed")
}
