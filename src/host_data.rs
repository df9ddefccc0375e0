//! The traits for host data that is not a slice of the plan's element type.

use std::io;
use std::ops::Range;

/// An array that supplies its elements on request, for [`Plan::run_with`](crate::Plan::run_with) and
/// [`Context::write_with`](crate::Context::write_with).
///
/// A source can convert or gather data while it is uploaded, so the data is never copied as a whole.
/// Its methods are called from several threads at once.
///
/// ```
/// use std::{io, ops::Range};
/// use wgfft::{Context, Source};
///
/// struct Pixels(Vec<u16>);
///
/// impl Source<f32> for Pixels {
///     fn length(&self) -> usize {
///         self.0.len()
///     }
///
///     fn read(&self, elements: Range<usize>, consume: &mut dyn FnMut(&[f32])) -> io::Result<()> {
///         for block in self.0[elements].chunks(4096) {
///             consume(&Vec::from_iter(block.iter().map(|&pixel| f32::from(pixel))));
///         }
///         Ok(())
///     }
/// }
///
/// let gpu = Context::new()?;
/// let buffer = gpu.buffer::<f32>(3)?;
/// gpu.write_with(&buffer, &Pixels(vec![1, 2, 3]))?;
/// assert_eq!(gpu.download::<f32>(&buffer)?, [1.0, 2.0, 3.0]);
/// # Ok::<(), wgfft::Error>(())
/// ```
pub trait Source<T>: Sync {
    /// Returns the number of elements.
    fn length(&self) -> usize;

    /// Passes these elements to `consume` in order, in any number of slices.
    ///
    /// An error ends the transfer, which then returns [`ErrorKind::Io`](crate::ErrorKind::Io). That is
    /// also the way to cancel one.
    fn read(&self, elements: Range<usize>, consume: &mut dyn FnMut(&[T])) -> io::Result<()>;
}

/// An array that takes its elements as they arrive, for [`Plan::run_with`](crate::Plan::run_with) and
/// [`Context::read_with`](crate::Context::read_with).
///
/// Its methods are called from several threads at once. The elements arrive in any order. Each is written at
/// most once, unless the sink [can be read](Self::as_source).
pub trait Sink<T>: Sync {
    /// Returns the number of elements.
    fn length(&self) -> usize;

    /// Stores `values` as the elements from `start` on. An error ends the transfer, as a
    /// [source's](Source::read) does.
    fn write(&self, start: usize, values: &[T]) -> io::Result<()>;

    /// Returns a source that gives back exactly what has been written, if there is one. The default is `None`.
    ///
    /// A plan of several [trips](crate::Plan::trips) then keeps its intermediate results in the sink, and
    /// needs no host scratch for them.
    fn as_source(&self) -> Option<&dyn Source<T>> {
        None
    }

    /// Lets newly allocated memory take the page faults of these elements early. The default does nothing.
    ///
    /// Spare threads call this during a transfer of 32 MiB or more. It must not change any element, because they
    /// may already have been written, or be written at the same time.
    fn prepare(&self, elements: Range<usize>) {
        let _ = elements;
    }
}
