//! Checks that submitted work really ran, on back ends where a finished wait does not prove it.
//!
//! On Metal each pass has its own command buffer, and wgpu ignores their error status. On OpenGL,
//! fences still signal after a reset, and a device stops drawing once another device of its adapter
//! is dropped. In each case a read-back would return stale data.
//!
//! So the device keeps three words, and the host computes the values that they should have:
//!
//! | Word | Is set by | Proves that |
//! | --- | --- | --- |
//! | `serial` | a write through the queue before each submit | wgpu's own uploads ran |
//! | `copies` | a copy of 1 that follows the copies of data | those copies ran |
//! | `count` | a last dispatch in each pass, which adds the other two to it | all passes so far ran |
//!
//! A [`Receipt`](super::receipt::Receipt) reads the words back. The lost work may have filled a
//! table or a filter, so after one mismatch every later check fails too.

use std::mem;
use std::sync::Mutex;

use wgpu::{Backend, Buffer, Device, Queue};

use super::counter::{COPIES_OFFSET, CountingDispatch, CountingDraw};
use crate::Result;
use crate::lock::lock;
use crate::runtime::primitives::error_scope::catch_now;

pub struct CompletionCheck {
    /// The three words.
    pub state: Buffer,
    /// A word that holds 1.
    one: Buffer,
    counter: Counter,
    host: Mutex<HostState>,
}

#[derive(Default)]
struct HostState {
    expected: Counts,
    /// Whether the last submit returned an error. Its commands may still have run, because the
    /// error may come from a callback that wgpu called during the submit. So the next submit
    /// overwrites the count.
    is_count_unknown: bool,
    has_lost_work: bool,
}

/// The dispatch or the draw that advances the count.
enum Counter {
    Dispatch(CountingDispatch),
    Draw(Box<CountingDraw>),
}

/// The number of passes and of groups of copies in one submit that advance the count.
#[derive(Clone, Copy, Default)]
pub struct Increments {
    pub passes: u32,
    copies: u32,
}

/// The values of the words that the host compares after a submit.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Counts {
    pub serial: u32,
    pub count: u32,
}

impl CompletionCheck {
    /// Returns false for the back ends that report lost work by themselves.
    pub fn is_needed(device: &Device) -> bool {
        matches!(device.adapter_info().backend, Backend::Metal | Backend::Gl)
    }

    pub fn new(device: &Device, state: Buffer, one: Buffer, can_compute: bool) -> Result<Self> {
        let counter = if can_compute {
            Counter::Dispatch(CountingDispatch::new(device, &state)?)
        } else {
            Counter::Draw(Box::new(CountingDraw::new(device, &state)?))
        };
        Ok(Self { state, one, counter, host: Mutex::default() })
    }

    pub fn counting_dispatch(&self) -> Option<&CountingDispatch> {
        if let Counter::Dispatch(dispatch) = &self.counter { Some(dispatch) } else { None }
    }

    /// Counts the copies and the draws that were just recorded. They need a separate pass for
    /// that, because they cannot end with a dispatch as a compute pass does.
    pub fn count_copies_and_draws(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        increments: &mut Increments,
    ) {
        encoder.copy_buffer_to_buffer(&self.one, 0, &self.state, COPIES_OFFSET, self.one.size());
        match &self.counter {
            Counter::Dispatch(dispatch) => dispatch.encode(encoder),
            Counter::Draw(draw) => draw.encode(encoder),
        }
        increments.passes += 1;
        increments.copies += 1;
    }

    /// Writes the next serial number, calls `submit`, and returns the counts to expect afterwards.
    /// The caller must hold the submit lock.
    pub fn submit<T>(
        &self,
        device: &Device,
        queue: &Queue,
        increments: Increments,
        submit: impl FnOnce() -> Result<T>,
    ) -> Result<(T, Counts)> {
        // The mutex is not held during the submit, whose callbacks may also submit.
        let (words, expected) = lock(&self.host).advance(increments);
        let write = || queue.write_buffer(&self.state, 0, bytemuck::cast_slice(&words));
        let outcome = catch_now(device, "taking commands", write).and_then(|()| submit());
        lock(&self.host).is_count_unknown |= outcome.is_err();
        outcome.map(|submission| (submission, expected))
    }

    /// Returns whether the counts match, and have matched in every earlier check.
    pub fn verify(&self, found: Counts, expected: Counts) -> bool {
        let mut host = lock(&self.host);
        host.has_lost_work |= found != expected;
        !host.has_lost_work
    }
}

impl HostState {
    /// Returns the words to write before the next submit, and the counts to expect after it.
    fn advance(&mut self, Increments { passes, copies }: Increments) -> (Vec<u32>, Counts) {
        let serial = self.expected.serial.wrapping_add(1);
        let count = self.expected.count;
        let rewrites_count = mem::take(&mut self.is_count_unknown);
        let words = if rewrites_count { vec![serial, 0, count] } else { vec![serial] };
        let count = count.wrapping_add(serial.wrapping_mul(passes)).wrapping_add(copies);
        self.expected = Counts { serial, count };
        (words, self.expected)
    }
}
