//! Chooses the spectrum that an execution uses.

use std::sync::{Arc, Mutex};

use super::spectrum::{Spectrum, Status};
use crate::Result;
use crate::error::error;
use crate::lock::lock;
use crate::runtime::device::commands::Submitter;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::device::wait;

/// The last spectrum that wgpu is known to have accepted, followed by those recorded after it.
#[derive(Debug, Default)]
pub struct FilterSlot(Arc<Mutex<Vec<Spectrum>>>);

impl FilterSlot {
    /// Returns another handle to this slot. Unlike a clone, it sees the filters that are set later.
    pub fn share(&self) -> Self {
        Self(Arc::clone(&self.0))
    }

    pub fn set(&self, spectrum: Spectrum) {
        let mut spectra = lock(&self.0);
        spectra.push(spectrum);
        remove_outdated(&mut spectra);
    }

    /// Returns the newest spectrum that will be ready when an execution of this `submitter` runs.
    pub fn current(&self, gpu: &Gpu, submitter: Submitter) -> Result<Spectrum> {
        let is_unconfirmed =
            lock(&self.0).iter().any(|spectrum| spectrum.status() == Status::Submitted);
        if is_unconfirmed && submitter == Submitter::Library {
            // A refused submit has no work to wait for, so one poll reveals the refusal.
            wait::poll_once(gpu)?;
        }
        let mut spectra = lock(&self.0);
        remove_outdated(&mut spectra);
        let is_usable = |spectrum: &&Spectrum| {
            submitter == Submitter::User || spectrum.status() != Status::Recorded
        };
        spectra.iter().rfind(is_usable).cloned().ok_or_else(|| {
            let remedy = if spectra.is_empty() {
                "call `set_filter` first. A plan that runs on buffers also has `submit_filter`, and `encode_filter` with an encoder that you submit"
            } else {
                "first submit the encoder that `encode_filter` recorded into"
            };
            error!(InvalidArgument, "this convolution has no filter yet: {remedy}")
        })
    }
}

/// A clone is an independent slot that starts with the same filter.
impl Clone for FilterSlot {
    fn clone(&self) -> Self {
        Self(Arc::new(Mutex::new(lock(&self.0).clone())))
    }
}

fn remove_outdated(spectra: &mut Vec<Spectrum>) {
    spectra.retain(|spectrum| spectrum.status() != Status::Failed);
    let last_accepted = spectra.iter().rposition(|spectrum| spectrum.status() == Status::Accepted);
    spectra.drain(..last_accepted.unwrap_or(0));
}
