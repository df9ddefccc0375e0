//! Pointers that a C program passes. Only C can create these values, and it guarantees that each is
//! null or valid.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::slice;

use crate::error::{Error, Result, error};

/// The place for a result.
#[repr(transparent)]
pub struct Out<'a, T>(Option<&'a Cell<MaybeUninit<T>>>);

/// An array with an entry for each axis of a transform.
#[repr(transparent)]
pub struct PerAxis<T>(*const T);

/// A string that ends with a 0.
#[repr(transparent)]
pub struct Text(*const c_char);

/// The number of entries that each [`PerAxis`] of the same call has.
#[derive(Clone, Copy)]
pub struct Rank(usize);

impl<T> Out<'_, T> {
    /// Computes the result, unless the argument `name` is null. After an error nothing is stored.
    pub fn set(&self, name: &str, compute: impl FnOnce() -> Result<T>) -> Result<()> {
        let place = self.0.ok_or_else(|| null(name))?;
        place.set(MaybeUninit::new(compute()?));
        Ok(())
    }

    /// Like [`set`](Self::set), but stores 0 after an error, so that cleaning up is harmless.
    pub fn set_or_clear(&self, name: &str, compute: impl FnOnce() -> Result<T>) -> Result<()>
    where
        T: Default,
    {
        self.set(name, || Ok(T::default()))?;
        self.set(name, compute)
    }

    /// Stores a result that the program may leave out, by passing null.
    pub fn set_if_given(&self, value: T) {
        if let Some(place) = self.0 {
            place.set(MaybeUninit::new(value));
        }
    }
}

impl Rank {
    pub fn new(rank: impl TryInto<usize> + Copy + std::fmt::Display) -> Result<Self> {
        let valid = rank.try_into().ok().filter(|rank| (1..=3).contains(rank));
        valid
            .map(Self)
            .ok_or_else(|| error!(InvalidValue, "`rank` is {rank}, but must be 1, 2 or 3"))
    }
}

impl<T: Copy + Into<i64>> PerAxis<T> {
    pub fn optional(&self, rank: Rank) -> Option<Vec<i64>> {
        // SAFETY: The program guarantees an entry for each axis.
        let entries =
            (!self.0.is_null()).then(|| unsafe { slice::from_raw_parts(self.0, rank.0) })?;
        Some(entries.iter().map(|&entry| entry.into()).collect())
    }

    pub fn required(&self, name: &str, rank: Rank) -> Result<Vec<i64>> {
        self.optional(rank).ok_or_else(|| null(name))
    }
}

impl Text {
    /// Bytes that are not UTF-8, such as Latin-1 in a comment, are replaced.
    pub fn optional(&self) -> Option<String> {
        // SAFETY: The program guarantees a string.
        (!self.0.is_null())
            .then(|| unsafe { CStr::from_ptr(self.0) }.to_string_lossy().into_owned())
    }

    pub fn required(&self, name: &str) -> Result<String> {
        self.optional().ok_or_else(|| null(name))
    }
}

fn null(name: &str) -> Error {
    error!(InvalidValue, "`{name}` is null")
}
