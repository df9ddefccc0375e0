//! The one queue of a device, which all of its streams share.
//!
//! Running everything in the order of the calls satisfies every dependency between streams. A command
//! waits here until a thread waits for it, and that thread then submits it. If none does, a background
//! thread submits it after a short delay.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::command::Command;
use super::executor::Executor;
use crate::error::{Code, Error, Result, error};
use crate::fft::Call;
use crate::gpu::Gpu;
use crate::recorder::{POLL_INTERVAL, Progress, Recorder};

/// The time that a command waits for others to join it.
const SUBMIT_DELAY: Duration = Duration::from_micros(800);

/// For this long after a command, the background thread looks for new ones by itself. Waking it
/// would cost a call more than all its other work.
const WATCH_TIME: Duration = Duration::from_millis(100);

/// At this limit the calling thread submits the commands itself.
const MAX_PENDING: usize = 4096;

/// A call can be merged into one of this many latest commands, so that a loop over several plans merges too.
const MERGE_WINDOW: usize = 4;

/// The number of a command, counted from 1. When one has finished, so have all before it.
pub type Ticket = u64;

pub struct Queue {
    gpu: Arc<Gpu>,
    progress: Arc<Progress>,
    state: Mutex<State>,
    executor_returned: Condvar,
    wake_background: Condvar,
    background: Mutex<Option<JoinHandle<()>>>,
}

struct State {
    pending: VecDeque<(Ticket, Command)>,
    latest: Ticket,
    submitted: Ticket,
    /// The time at which the background thread should submit the pending commands.
    deadline: Instant,
    /// This is `None` while a thread is submitting.
    executor: Option<Executor>,
    /// After an error the device's memory cannot be trusted, so nothing runs any longer.
    failure: Option<Error>,
    background_is_asleep: bool,
    is_stopped: bool,
}

impl Queue {
    pub fn start(gpu: Arc<Gpu>) -> Result<Arc<Self>> {
        let progress = Arc::new(Progress::default());
        let state = Mutex::new(State {
            pending: VecDeque::new(),
            latest: 0,
            submitted: 0,
            deadline: Instant::now(),
            executor: Some(Executor::new(Recorder::new(gpu.clone(), progress.clone()))),
            failure: None,
            background_is_asleep: false,
            is_stopped: false,
        });
        let (executor_returned, wake_background, background) = Default::default();
        let queue =
            Arc::new(Self { gpu, progress, state, executor_returned, wake_background, background });
        let clone = queue.clone();
        let thread = thread::Builder::new()
            .name("wgfft queue".into())
            .spawn(move || clone.submit_when_due());
        let thread = thread
            .map_err(|cause| error!(OutOfMemory, "a thread could not be started: {cause}"))?;
        *queue.background.lock() = Some(thread);
        Ok(queue)
    }

    /// Returns the ticket to wait for. If the command has pageable memory, the caller must do that.
    pub fn push(&self, command: Command) -> Result<Ticket> {
        let mut state = self.state.lock();
        state.check_has_not_failed()?;
        if let Command::Transform(call) = &command
            && state.merge(call)
        {
            // A program that waits for this call may rely on all the calls before it.
            return Ok(state.latest);
        }
        if state.pending.is_empty() {
            state.deadline = Instant::now() + SUBMIT_DELAY;
        }
        let ticket = state.latest + 1;
        state.latest = ticket;
        state.pending.push_back((ticket, command));
        if state.background_is_asleep {
            self.wake_background.notify_one();
        }
        if state.pending.len() >= MAX_PENDING {
            self.submit_through(&mut state, ticket);
        }
        Ok(ticket)
    }

    pub fn latest(&self) -> Ticket {
        self.state.lock().latest
    }

    /// Returns whether every command is known to have finished. This does not ask the GPU.
    pub fn is_idle(&self) -> bool {
        self.progress.has_finished(self.latest())
    }

    pub fn check_has_not_failed(&self) -> Result<()> {
        self.state.lock().check_has_not_failed()
    }

    pub fn wait(&self, ticket: Ticket) -> Result<()> {
        self.submit_through(&mut self.state.lock(), ticket);
        while !self.poll(ticket, POLL_INTERVAL)? {}
        Ok(())
    }

    /// Returns whether the command has finished, without waiting. If it has not started, it now does.
    pub fn has_finished(&self, ticket: Ticket) -> Result<bool> {
        let mut state = self.state.lock();
        if state.submitted < ticket && !self.progress.has_finished(ticket) {
            state.deadline = Instant::now();
            self.wake_background.notify_one();
            return state.check_has_not_failed().map(|()| false);
        }
        drop(state);
        self.poll(ticket, Duration::ZERO)
    }

    /// Discards the pending commands, and waits for the others. Every later call fails with `reason`.
    pub fn stop(&self, reason: Error) {
        let mut state = self.state.lock();
        (state.is_stopped, state.failure) = (true, Some(reason));
        let latest = state.latest;
        self.submit_through(&mut state, latest);
        self.wake_background.notify_one();
        drop(state);
        // Nobody is left to read the results, so an error no longer matters.
        self.background.lock().take().map(JoinHandle::join);
        self.gpu.with_driver(|| self.gpu.context().wait()).ok();
    }

    /// Waits up to `timeout` for a command that has been submitted, and returns whether it has finished.
    fn poll(&self, ticket: Ticket, timeout: Duration) -> Result<bool> {
        self.check_has_not_failed()?;
        if !self.progress.has_finished(ticket) {
            match self.gpu.with_driver(|| self.gpu.context().wait_for(timeout)) {
                Ok(true) => self.progress.set_finished(ticket),
                Ok(false) => {}
                Err(error) => self.state.lock().fail(error.into()),
            }
        }
        self.check_has_not_failed().map(|()| self.progress.has_finished(ticket))
    }

    /// Returns once the host has no more work to do for this command or any before it. After a failure,
    /// this discards them.
    fn submit_through(&self, state: &mut MutexGuard<'_, State>, ticket: Ticket) {
        while state.submitted < ticket && !self.progress.has_finished(ticket) {
            let Some(mut executor) = state.executor.take() else {
                self.executor_returned.wait_for(state, POLL_INTERVAL);
                continue;
            };
            let count = (ticket - state.submitted) as usize;
            let (commands, has_failed) =
                (Vec::from_iter(state.pending.drain(..count)), state.failure.is_some());
            let submit = || if has_failed { Ok(()) } else { executor.submit(commands) };
            if let Err(error) = MutexGuard::unlocked(state, submit) {
                state.fail(error);
            }
            (state.executor, state.submitted) = (Some(executor), ticket);
            self.executor_returned.notify_all();
        }
    }

    /// The background thread's loop.
    fn submit_when_due(&self) {
        let mut state = self.state.lock();
        while !state.is_stopped {
            let (now, deadline, latest) = (Instant::now(), state.deadline, state.latest);
            if !state.pending.is_empty() && now >= deadline {
                self.submit_through(&mut state, latest);
            } else if !state.pending.is_empty() {
                self.wake_background.wait_until(&mut state, deadline);
            } else if now < deadline + WATCH_TIME {
                self.wake_background.wait_for(&mut state, SUBMIT_DELAY);
            } else {
                state.background_is_asleep = true;
                self.wake_background.wait(&mut state);
                state.background_is_asleep = false;
            }
        }
    }
}

impl State {
    /// Merges the call into a pending one, and returns whether that was possible.
    fn merge(&mut self, call: &Call) -> bool {
        for (_, command) in self.pending.iter_mut().rev().take(MERGE_WINDOW) {
            let Command::Transform(earlier) = command else { break };
            if earlier.try_merge(call) {
                return true;
            } else if !earlier.commutes_with(call) {
                break;
            }
        }
        false
    }

    fn fail(&mut self, Error { code, message }: Error) {
        log::error!("{message}");
        let code = if code == Code::OutOfMemory { code } else { Code::DeviceFailed };
        let message =
            format!("earlier work on this device failed, and it needs cudaDeviceReset: {message}");
        self.failure.get_or_insert(Error { code, message });
    }

    fn check_has_not_failed(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }
}
