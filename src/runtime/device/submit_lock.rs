//! Keeps the submits of one execution together.

use std::sync::Mutex;
use std::thread::{self, ThreadId};

use crate::Result;
use crate::error::ensure;
use crate::lock::lock;

/// A lock that its holder can take again during its last submit.
///
/// That is needed because wgpu runs the user's callbacks at the end of a submit, and those may
/// submit too.
#[derive(Default)]
pub struct SubmitLock {
    mutex: Mutex<()>,
    holder: Mutex<Option<Holder>>,
}

#[derive(Clone, Copy)]
struct Holder {
    thread: ThreadId,
    /// Whether more submits of the same execution follow the current one.
    has_more_submits: bool,
}

/// Restores the previous holder when it is dropped, even if a callback panics.
struct RestoreHolder<'a> {
    submit_lock: &'a SubmitLock,
    previous: Option<Holder>,
}

impl SubmitLock {
    /// Calls `submit` with each of the `parts`, with no other submit between them. Returns the
    /// last result.
    pub fn submit_all<P, T: Default>(
        &self,
        parts: Vec<P>,
        submit: impl Fn(P) -> Result<T>,
    ) -> Result<T> {
        let thread = thread::current().id();
        // This is `Some` if the call comes from a callback, within a submit of this thread.
        let outer = lock(&self.holder).filter(|holder| holder.thread == thread);
        ensure!(
            !outer.is_some_and(|holder| holder.has_more_submits),
            InvalidArgument,
            "one of wgpu's callbacks called wgfft between the submits of a long execution: make that call outside the callback"
        );
        let _guard = outer.is_none().then(|| lock(&self.mutex));
        let _restore = RestoreHolder { submit_lock: self, previous: outer };
        let count = parts.len();
        let mut result = T::default();
        for (index, part) in parts.into_iter().enumerate() {
            *lock(&self.holder) = Some(Holder { thread, has_more_submits: index + 1 < count });
            result = submit(part)?;
        }
        Ok(result)
    }
}

impl Drop for RestoreHolder<'_> {
    fn drop(&mut self) {
        *lock(&self.submit_lock.holder) = self.previous;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_callback_may_submit_only_after_the_last_part() {
        let (submit_lock, outcomes) = (SubmitLock::default(), Mutex::new(Vec::new()));
        let submit_nested = |()| {
            let outcome = submit_lock.submit_all(vec![1, 2], Ok).ok();
            lock(&outcomes).push(outcome);
            Ok(())
        };
        for _ in 0..2 {
            submit_lock.submit_all(vec![(); 2], submit_nested).unwrap();
        }
        assert_eq!(*lock(&outcomes), [None, Some(2), None, Some(2)]);
    }
}
