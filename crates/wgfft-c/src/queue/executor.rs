//! Runs commands in order.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::command::Command;
use crate::copy::Copier;
use crate::error::{Error, Result};
use crate::fft::Runner;
use crate::recorder::Recorder;

pub struct Executor {
    copier: Copier,
    runner: Runner,
}

impl Executor {
    pub fn new(recorder: Recorder) -> Self {
        Self { copier: Copier::new(recorder), runner: Runner::default() }
    }

    /// Submits the numbered commands, and stops at the first error. Only those that need the host's
    /// CPU are waited for.
    pub fn submit(&mut self, commands: Vec<(u64, Command)>) -> Result<()> {
        let gpu = self.copier.recorder.gpu.clone();
        let submit_all = || {
            for (number, command) in &commands {
                self.record(command)?;
                self.copier.recorder.end_command(*number);
            }
            self.copier.recorder.flush()
        };
        gpu.with_driver(|| {
            let outcome = catch_unwind(AssertUnwindSafe(submit_all));
            outcome.unwrap_or_else(|panic| Err(Error::from_panic(panic)))
        })
    }

    fn record(&mut self, command: &Command) -> Result<()> {
        match command {
            Command::Transform(call) => self.runner.run(&mut self.copier, call),
            Command::Copy { source, destination, .. } => self.copier.copy(source, destination),
            Command::Fill { destination, value } => self.copier.fill(destination, *value),
            Command::MarkTime(mark) => mark.record(&mut self.copier.recorder),
        }
    }
}
