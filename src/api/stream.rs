//! Filters or transforms a signal that arrives in blocks.

use std::fmt;

#[cfg(not(target_family = "wasm"))]
use pollster::block_on;

use super::operand::BufferRange;
use crate::runtime::plan::set_filter;
use crate::runtime::stream::host;
use crate::runtime::stream::runner::{State, StreamRunner, length_of};
use crate::{Element, Result};

/// An FIR filter, an STFT or an inverse STFT of a signal that arrives in blocks.
/// [`Context::stream`](crate::Context::stream) creates one.
///
/// ```
/// use wgfft::{Complex32, Context, Mode, Transform};
///
/// let lowpass = Transform::convolve_complex(&[4096], &[16], Mode::Full).decimate(4);
/// let mut stream = Context::new()?.stream(&lowpass)?;
/// stream.set_filter(&[1.0_f32 / 16.0; 16])?;
/// let mut filtered: Vec<Complex32> = Vec::new();
/// for length in [1000, 1, 10_000] {
///     filtered.extend(stream.push::<_, Complex32>(&vec![Complex32::I; length])?);
/// }
/// filtered.extend(stream.finish::<Complex32>()?);
/// assert_eq!(filtered.len(), (11_001_usize + 15).div_ceil(4));
/// # Ok::<(), wgfft::Error>(())
/// ```
///
/// - Each call returns the results that its block completes. Joined along time, they are those of one
///   plan on the whole signal, up to rounding. A call that fails leaves the stream as it was.
/// - A block may have any *length*, which counts samples or frames along time. The length of the
///   transform's own signal only limits how much of a block is transferred or converted at a time, or
///   with a cap on scratch, transformed.
/// - Each batch entry is a channel. A block has the transform's layout, with its own length along time.
///   A stride or an offset within one sample or frame stays as it is, so channels and planes may be
///   interleaved, with gaps. One that is a multiple of the planned signal scales with the block: the strides
///   `[n, 1]` of signals of length `n` become `[length, 1]`. Any other, such as `[n + 6, 1]`, is an error.
/// - A block ends with its last channel or plane. It includes the gaps of every sample or frame, also of the last.
///   The gaps in a returned vector are zeros.
/// - A side that is planned with a single sample or frame cannot have gaps or planes. Equal strides, which it
///   can have, count as row-major.
/// - A callback's index along time counts from the start of the stream, modulo 2³².
/// - [`Mode::Valid`](crate::Mode::Valid) gives nothing until the signal is as long as the filter.
/// - An inverse STFT cannot know where the signal ended. It returns samples up to the end of its last
///   frame, less the boundary. So they include any zeros that completed that frame, or with
///   [`padded(false)`](crate::Stft::padded) they can end up to a hop early, as `torch.istft`'s do.
#[must_use]
pub struct Stream(pub(super) StreamRunner);

/// # Blocks on the host
impl Stream {
    /// Takes the next block, and waits for the results that it completes. There may be none.
    #[cfg(not(target_family = "wasm"))]
    pub fn push<I: Element, O: Element>(&mut self, block: &[I]) -> Result<Vec<O>> {
        block_on(self.push_async(block))
    }

    /// The async version of [`push`](Self::push).
    pub async fn push_async<I: Element, O: Element>(&mut self, block: &[I]) -> Result<Vec<O>> {
        host::push(&mut self.0, block).await
    }

    /// Ends the signal, and returns the results that depend on its end. The next block starts a new signal.
    #[cfg(not(target_family = "wasm"))]
    pub fn finish<O: Element>(&mut self) -> Result<Vec<O>> {
        block_on(self.finish_async())
    }

    /// The async version of [`finish`](Self::finish).
    pub async fn finish_async<O: Element>(&mut self) -> Result<Vec<O>> {
        host::finish(&mut self.0).await
    }
}

/// # Blocks on the device
impl Stream {
    /// Submits the next block, of this `length`, and returns without waiting. The results go to the
    /// start of `output`, and their length is returned.
    ///
    /// The two buffers are as for [`Plan::bind`](crate::Plan::bind). You may overwrite the block with
    /// any later submit, because the stream keeps its own copy of what it still needs.
    #[cfg(not(target_family = "wasm"))]
    pub fn submit<'a>(
        &mut self,
        block: impl Into<BufferRange<'a>>,
        length: usize,
        output: impl Into<BufferRange<'a>>,
    ) -> Result<usize> {
        block_on(self.submit_async(block, length, output))
    }

    /// The async version of [`submit`](Self::submit).
    pub async fn submit_async<'a>(
        &mut self,
        block: impl Into<BufferRange<'a>>,
        length: usize,
        output: impl Into<BufferRange<'a>>,
    ) -> Result<usize> {
        self.0.submit(Some((block.into().0, length)), output.into().0).await
    }

    /// Like [`finish`](Self::finish), but submits the results to `output`, and returns their length.
    #[cfg(not(target_family = "wasm"))]
    pub fn submit_finish<'a>(&mut self, output: impl Into<BufferRange<'a>>) -> Result<usize> {
        block_on(self.submit_finish_async(output))
    }

    /// The async version of [`submit_finish`](Self::submit_finish).
    pub async fn submit_finish_async<'a>(
        &mut self,
        output: impl Into<BufferRange<'a>>,
    ) -> Result<usize> {
        self.0.submit(None, output.into().0).await
    }

    /// Returns the length of the results that a next block of this length, below 2³², would give.
    pub fn output_length(&self, block_length: usize) -> usize {
        length_of(&self.0.outputs(self.0.state, Some(block_length)))
    }

    /// Returns the length of the results that ending the signal now would give.
    pub fn final_length(&self) -> usize {
        length_of(&self.0.outputs(self.0.state, None))
    }
}

/// # Changing a stream
impl Stream {
    /// Gives a filter its taps, as [`Plan::set_filter`](crate::Plan::set_filter) does. They apply to all
    /// results that later calls return.
    pub fn set_filter<T: Element>(&mut self, filter: &[T]) -> Result<()> {
        set_filter::from_slice(self.0.plans.transform(), filter)
    }

    /// Like [`set_filter`](Self::set_filter), but reads the filter from the start of a buffer.
    pub fn submit_filter<'a>(&mut self, filter: impl Into<BufferRange<'a>>) -> Result<()> {
        set_filter::submit_from_buffer(self.0.plans.transform(), filter.into().0)
    }

    /// Binds a buffer to a variable of the callbacks, as [`Plan::with_binding`](crate::Plan::with_binding) does.
    pub fn set_binding<'a>(
        &mut self,
        name: &str,
        buffer: impl Into<BufferRange<'a>>,
    ) -> Result<()> {
        self.0.plans.set_callback_buffer(name, buffer.into().0)
    }

    /// Forgets the signal so far, so that the next block starts a new one.
    pub fn reset(&mut self) {
        self.0.state = State::default();
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("transform", &self.0.stream.problem.to_string())
            .finish_non_exhaustive()
    }
}
