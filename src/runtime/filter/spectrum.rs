//! The spectrum of one filter, and the status of the commands that compute it.

use std::sync::{Arc, Mutex};

use wgpu::{BufferUsages, MapMode};

use super::submit_hook::{Recorder, SubmitHook};
use crate::Result;
use crate::lock::lock;
use crate::runtime::device::buffer::{self, READ_BACK};
use crate::runtime::device::gpu::Gpu;
use crate::runtime::primitives::error_scope::raise_validation_error;
use crate::runtime::primitives::label::Label;

/// The buffer of a spectrum is written only once. So a later filter affects neither the executions
/// that were recorded with this one, nor the clones of a plan that share it.
#[derive(Clone, Debug)]
pub struct Spectrum {
    pub buffer: wgpu::Buffer,
    /// The filter as the caller gave it, if it is kept. A partitioned run computes its own spectra from it.
    pub filter: Option<Arc<Vec<u8>>>,
    status: Arc<Mutex<Status>>,
    /// This is `Some` if the commands were recorded into the user's encoder.
    hook: Option<SubmitHook>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    /// The commands are in an encoder that the user still holds.
    Recorded,
    /// The user has submitted the commands, but wgpu may have refused the submit.
    Submitted,
    /// wgpu has accepted the commands.
    Accepted,
    /// The encoder was dropped or refused, so the commands will never run.
    Failed,
}

/// Marks the spectrum as failed if the user's encoder, which owns this, is dropped unsubmitted.
struct DropGuard(Spectrum);

impl Spectrum {
    /// Returns a spectrum whose commands the library has submitted.
    pub fn accepted(buffer: wgpu::Buffer, filter: Option<Vec<u8>>) -> Self {
        Self {
            buffer,
            filter: filter.map(Arc::new),
            status: Arc::new(Status::Accepted.into()),
            hook: None,
        }
    }

    /// Returns a spectrum whose commands go into the user's `encoder`. After an error the encoder
    /// is unchanged.
    pub fn recorded(
        gpu: &Gpu,
        plan_label: &Label,
        encoder: &mut wgpu::CommandEncoder,
        buffer: wgpu::Buffer,
    ) -> Result<Self> {
        let label = plan_label.with("filter status");
        let hook = SubmitHook::new(gpu, &label)?;
        let ones = buffer::with_contents(gpu, &label, &[1; 4], BufferUsages::COPY_SRC)?;
        let marker = buffer::allocate(gpu, &label, ones.size(), READ_BACK)?;
        let status = Arc::new(Status::Recorded.into());
        let spectrum = Self { buffer, filter: None, status, hook: Some(hook.clone()) };

        let guard = DropGuard(spectrum.clone());
        hook.add(Recorder::Encoder(encoder), move || guard.submitted());
        // The marker stays zero if wgpu refuses the encoder.
        encoder.copy_buffer_to_buffer(&ones, 0, &marker, 0, ones.size());
        let (watched, mapped) = (spectrum.clone(), marker.clone());
        encoder.map_buffer_on_submit(&marker, MapMode::Read, .., move |outcome| {
            match outcome.ok().and_then(|()| mapped.get_mapped_range(..).ok()) {
                Some(bytes) if bytes[0] == 0 => watched.fail(),
                // The mapping fails only on a lost device, which later calls report.
                _ => *lock(&watched.status) = Status::Accepted,
            }
        });
        Ok(spectrum)
    }

    pub fn status(&self) -> Status {
        *lock(&self.status)
    }

    /// Raises an error on the device if the user submits the recorder's commands before those that
    /// compute this spectrum. Call this when recording an execution that uses the spectrum.
    pub fn require_order(&self, device: &wgpu::Device, recorder: Recorder<'_, '_>) {
        let Some(hook) = self.hook.as_ref().filter(|_| self.status() == Status::Recorded) else {
            return;
        };
        let (device, status) = (device.clone(), self.status.clone());
        hook.add(recorder, move || {
            let is_early = *lock(&status) == Status::Recorded;
            if is_early {
                raise_validation_error(
                    &device,
                    "wgfft: a convolution was submitted before its filter: first submit the encoder that `encode_filter` recorded into",
                );
            }
        });
    }

    /// Other encoders may hold executions that use this spectrum. Destroying the buffer makes wgpu
    /// refuse them. They would otherwise produce zeros.
    fn fail(&self) {
        *lock(&self.status) = Status::Failed;
        self.buffer.destroy();
    }
}

impl DropGuard {
    fn submitted(self) {
        *lock(&self.0.status) = Status::Submitted;
    }
}

impl Drop for DropGuard {
    fn drop(&mut self) {
        if self.0.status() == Status::Recorded {
            self.0.fail();
        }
    }
}
