//! Everything that differs between the versions of wgpu.

use wgpu::{Texture, TextureFormat, TextureUsages, TextureViewDimension, WriteOnly};

use crate::Precision;
use crate::runtime::util::threads::ThreadPool;
pub use driver::{Index, is_lost, known_adapter_features, poll, submit};

const IS_30: bool = cfg!(feature = "wgpu-30");

/// Returns the directives that a shader starts with. They contain no line break, so that
/// the line numbers in errors match the user's callback source.
pub fn directives(precision: Precision) -> &'static str {
    if precision == Precision::Double && !IS_30 { "enable wgpu_f64; " } else { "" }
}

/// Whether an error scope may catch internal errors. In a browser, wgpu 30 panics on a caught one.
pub const CATCHES_INTERNAL_ERRORS: bool = !(IS_30 && cfg!(target_family = "wasm"));

/// Whether a wait may have a timeout. In wgpu 30, a wait that times out while another thread
/// retires the awaited work fails an assertion.
pub const MAY_TIME_OUT: bool = !IS_30;

/// Describes a 2-D texture with one mip level and one sample.
pub fn texture_2d(
    label: &str,
    size: wgpu::Extent3d,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    }
}

/// Returns the view dimension that the device requires for this texture, if it requires one.
#[cfg(not(feature = "wgpu-30"))]
pub fn required_view_dimension(texture: &Texture) -> Option<TextureViewDimension> {
    texture.texture_binding_view_dimension()
}

#[cfg(feature = "wgpu-30")]
pub fn required_view_dimension(_: &Texture) -> Option<TextureViewDimension> {
    None
}

/// Calls `fill` with each part of a mapped range, on up to `threads` threads.
#[cfg(not(feature = "wgpu-30"))]
pub fn fill_mapped_parts<'a, T>(
    pool: &ThreadPool,
    parts: impl Iterator<Item = (T, WriteOnly<'a, [u8]>)> + Send,
    threads: usize,
    fill: impl Fn((T, WriteOnly<'a, [u8]>)) + Sync,
) {
    pool.for_each(parts, threads, fill);
}

/// In wgpu 30 a mapped slice is not `Send`, so the calling thread fills all the parts.
#[cfg(feature = "wgpu-30")]
pub fn fill_mapped_parts<'a, T>(
    _pool: &ThreadPool,
    parts: impl Iterator<Item = (T, WriteOnly<'a, [u8]>)>,
    _threads: usize,
    fill: impl Fn((T, WriteOnly<'a, [u8]>)),
) {
    parts.for_each(fill);
}

/// `Device::poll` panics when a driver reports a lost device. wgpu 31 exposes its wgpu-core
/// objects, which return that error instead.
#[cfg(not(any(feature = "wgpu-30", target_family = "wasm")))]
mod driver {
    use wgpu::wgt::PollType;
    use wgpu::{CommandBuffer, Device, Features, PollError, Queue};

    pub type Index = u64;

    pub fn submit(queue: &Queue, commands: CommandBuffer) -> Option<Index> {
        match queue.as_core().zip(commands.as_core()) {
            Some((queue, commands)) => queue.submit(&[commands]),
            None => queue.submit([commands]).and(None),
        }
    }

    /// Returns `None` if the device is lost.
    pub fn poll(device: &Device, how: PollType<Index>) -> Option<Result<(), PollError>> {
        match device.as_core().map(|core| core.poll(how.clone())) {
            Some(Ok(_)) => Some(Ok(())),
            Some(Err(cause)) => cause.to_poll_error().map(Err),
            None => Some(
                device
                    .poll(how.map_index(|_| unreachable!("only wgpu-core has submission indices")))
                    .map(drop),
            ),
        }
    }

    pub fn is_lost(device: &Device) -> bool {
        device.as_core().is_some_and(|core| !core.is_valid())
    }

    /// Returns the features of the device's adapter, including those that were not requested.
    pub fn known_adapter_features(device: &Device) -> Features {
        device.as_core().map_or_else(|| device.features(), |core| core.adapter().features())
    }
}

/// Without access to wgpu-core, the panic of `Device::poll` on a lost device has to be caught.
#[cfg(any(feature = "wgpu-30", target_family = "wasm"))]
mod driver {
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

    use wgpu::{CommandBuffer, Device, Features, PollError, PollType, Queue};

    pub type Index = wgpu::SubmissionIndex;

    #[allow(clippy::useless_conversion, reason = "only wgpu 31 returns an option")]
    pub fn submit(queue: &Queue, commands: CommandBuffer) -> Option<Index> {
        queue.submit([commands]).into()
    }

    pub fn poll(device: &Device, how: PollType) -> Option<Result<(), PollError>> {
        match catch_unwind(AssertUnwindSafe(|| device.poll(how))) {
            Ok(outcome) => Some(outcome.map(drop)),
            Err(_) if is_lost(device) => None,
            Err(callback_panic) => resume_unwind(callback_panic),
        }
    }

    /// A lost device reports no errors, so this creates an invalid buffer and looks for the error.
    #[cfg(not(target_family = "wasm"))]
    pub fn is_lost(device: &Device) -> bool {
        let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let usage = wgpu::BufferUsages::empty();
        let invalid =
            wgpu::BufferDescriptor { label: None, size: 0, usage, mapped_at_creation: false };
        drop(device.create_buffer(&invalid));
        pollster::block_on(scope.pop()).is_none()
    }

    /// A browser reports errors asynchronously, so it cannot be asked.
    #[cfg(target_family = "wasm")]
    pub fn is_lost(_: &Device) -> bool {
        false
    }

    /// The device's adapter cannot be reached, so only the requested features are known.
    pub fn known_adapter_features(device: &Device) -> Features {
        device.features()
    }
}
