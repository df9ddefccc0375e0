//! The functions of streams and events.

use std::ffi::{c_int, c_uint};

use super::arguments::Out;
use super::boundary::{cuda_call, cuda_cleanup};
use crate::error::{Result, ensure};
use crate::handles::{events, streams};

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaStreamCreate(stream: Out<usize>) -> c_int {
    wgfft_cudaStreamCreateWithFlags(stream, 0)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaStreamCreateWithFlags(stream: Out<usize>, flags: c_uint) -> c_int {
    cuda_call(|| stream.set("pStream", || streams::create(flags)))
}

/// There is one priority, and CUDA clamps any other to the device's range.
#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaStreamCreateWithPriority(
    stream: Out<usize>,
    flags: c_uint,
    _priority: c_int,
) -> c_int {
    wgfft_cudaStreamCreateWithFlags(stream, flags)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaDeviceGetStreamPriorityRange(
    least: Out<c_int>,
    greatest: Out<c_int>,
) -> c_int {
    least.set_if_given(0);
    greatest.set_if_given(0);
    0
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaStreamGetFlags(stream: usize, flags: Out<c_uint>) -> c_int {
    cuda_call(|| flags.set("flags", || Ok(streams::get(stream)?.flags)))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaStreamGetPriority(stream: usize, priority: Out<c_int>) -> c_int {
    cuda_call(|| priority.set("priority", || streams::get(stream).map(|_| 0)))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaStreamDestroy(stream: usize) -> c_int {
    cuda_cleanup(|| streams::destroy(stream))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaStreamSynchronize(stream: usize) -> c_int {
    cuda_call(|| streams::get(stream)?.synchronize())
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaStreamQuery(stream: usize) -> c_int {
    cuda_call(|| check_is_ready(streams::get(stream)?.has_finished()?))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaStreamWaitEvent(stream: usize, event: usize, flags: c_uint) -> c_int {
    cuda_call(|| {
        ensure!(flags == 0, InvalidValue, "`flags` is {flags}, but must be 0");
        events::get(event)?.precede(&*streams::get(stream)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaEventCreate(event: Out<usize>) -> c_int {
    wgfft_cudaEventCreateWithFlags(event, 0)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaEventCreateWithFlags(event: Out<usize>, flags: c_uint) -> c_int {
    cuda_call(|| event.set("event", || events::create(flags)))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaEventDestroy(event: usize) -> c_int {
    cuda_cleanup(|| events::destroy(event))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaEventRecord(event: usize, stream: usize) -> c_int {
    wgfft_cudaEventRecordWithFlags(event, stream, 0)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaEventRecordWithFlags(event: usize, stream: usize, flags: c_uint) -> c_int {
    cuda_call(|| {
        ensure!(flags == 0, InvalidValue, "`flags` is {flags}, but must be 0");
        events::get(event)?.record(stream)
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaEventSynchronize(event: usize) -> c_int {
    cuda_call(|| events::get(event)?.synchronize())
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaEventQuery(event: usize) -> c_int {
    cuda_call(|| check_is_ready(events::get(event)?.has_finished()?))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaEventElapsedTime(
    milliseconds: Out<f32>,
    start: usize,
    end: usize,
) -> c_int {
    cuda_call(|| {
        milliseconds.set("ms", || events::get(start)?.milliseconds_until(&*events::get(end)?))
    })
}

fn check_is_ready(has_finished: bool) -> Result<()> {
    ensure!(has_finished, NotReady, "the work has not finished");
    Ok(())
}
