//! The state behind a `cufftHandle`.

use std::ffi::{CString, c_int};
use std::sync::Arc;

use parking_lot::Mutex;

use super::allocations;
use super::copies::{self, Mode, is_on_another_device};
use super::devices::{self, Device};
use super::streams::{self, Stream};
use super::table::Table;
use crate::error::{Error, Result, ensure, error};
use crate::fft::{Attachments, Call, CallbackBuffer, Description, FftPlan, Io};
use crate::memory::{Allocation, Kind, Pointer, Region};
use crate::queue::Command;

static PLANS: Table<Mutex<PlanState>> = Table::new();

pub struct PlanState {
    device: Arc<Device>,
    /// This is `None` between `cufftCreate` and `cufftMakePlan*`.
    made: Option<Arc<FftPlan>>,
    stream: usize,
    allocates_work_area: bool,
    attachments: Arc<Attachments>,
    /// The text that the program was last given, which has to stay valid.
    text: Option<CString>,
}

pub fn create() -> Result<c_int> {
    let handle = PLANS.insert(Mutex::new(PlanState {
        device: devices::current()?,
        made: None,
        stream: 0,
        allocates_work_area: true,
        attachments: Arc::default(),
        text: None,
    }));
    c_int::try_from(handle).map_err(|_| {
        PLANS.remove(handle);
        error!(OutOfMemory, "the process has used all {} handles", c_int::MAX)
    })
}

pub fn with<T>(handle: c_int, work: impl FnOnce(&mut PlanState) -> Result<T>) -> Result<T> {
    work(&mut PLANS.get(handle as usize).ok_or_else(|| unknown(handle))?.lock())
}

/// The plan's unfinished calls still run.
pub fn destroy(handle: c_int) -> Result<()> {
    let plan = PLANS.remove(handle as usize).ok_or_else(|| unknown(handle))?;
    let gpu = plan.lock().device.gpu.clone();
    gpu.with_driver(|| drop(plan));
    Ok(())
}

pub fn destroy_all_of(device: &Device) {
    PLANS.remove_if(|plan| plan.lock().device.is(device));
}

impl PlanState {
    pub fn made(&self) -> Result<&Arc<FftPlan>> {
        self.made
            .as_ref()
            .ok_or_else(|| error!(InvalidPlan, "the plan was created, but never made"))
    }

    /// Plans on the current device, and returns the size of the work area.
    pub fn make(&mut self, description: Description) -> Result<usize> {
        ensure!(self.made.is_none(), InvalidPlan, "the plan has already been made");
        self.device = devices::current()?;
        self.device.queue.check_has_not_failed()?;
        Ok(self.made.insert(Arc::new(FftPlan::new(&self.device.gpu, description)?)).work_bytes)
    }

    /// Plans again with a changed description. After an error the plan is as it was.
    pub fn remake(&mut self, description: Description) -> Result<()> {
        let old = self.made()?.clone();
        let keeps_callbacks = description.callbacks == old.description.callbacks;
        self.made = Some(Arc::new(FftPlan::new(&self.device.gpu, description)?));
        if !keeps_callbacks {
            Arc::make_mut(&mut self.attachments).callback_buffers.clear();
        }
        self.device.gpu.with_driver(|| drop(old));
        Ok(())
    }

    pub fn text(&mut self) -> Result<&CString> {
        let text = CString::new(self.made()?.base.to_string()).ok();
        if self.text != text {
            self.text = text;
        }
        Ok(self.text.get_or_insert_default())
    }

    pub fn set_stream(&mut self, stream: usize) -> Result<()> {
        streams::get(stream).map(|_| self.stream = stream)
    }

    pub fn set_auto_allocation(&mut self, allocates: bool) -> Result<()> {
        // As in cuFFT, a plan that has been made keeps the work area that it allocated.
        self.allocates_work_area = allocates || (self.made.is_some() && self.allocates_work_area);
        Ok(())
    }

    pub fn set_work_area(&mut self, address: usize) -> Result<()> {
        let bytes = self.made.as_ref().map_or(0, |plan| plan.work_bytes);
        // `cudaMalloc` returns null for a work area of 0 bytes.
        let work_area = (address != 0)
            .then(|| allocations::allocated("workArea", address, bytes))
            .transpose()?;
        Arc::make_mut(&mut self.attachments).work_area = work_area;
        Ok(())
    }

    /// Copies the filter from any kind of memory, in the order of the plan's stream.
    pub fn set_filter(&mut self, address: usize, bytes: usize) -> Result<()> {
        let layout = self
            .made()?
            .base
            .filter()
            .ok_or_else(|| error!(InvalidPlan, "the plan is not a convolution"))?;
        let (expected, shape, element) = (layout.span_bytes(), layout.shape(), layout.element());
        ensure!(
            bytes as u64 == expected,
            InvalidValue,
            "`bytes` is {bytes}, but a filter of {shape:?} {element} elements has {expected}"
        );
        let source = Region::contiguous(
            allocations::allocated_or_pageable("filter", address, bytes)?,
            bytes,
        );
        let filter = source.packed_at(Pointer::start_of(Allocation::new(
            &self.device.gpu,
            Kind::Device,
            bytes,
        )?));
        copies::copy(&self.stream()?, source, filter.clone(), Mode::Sync)?;
        Arc::make_mut(&mut self.attachments).filter = Some(filter);
        Ok(())
    }

    pub fn bind_buffer(&mut self, name: &str, address: usize, bytes: usize) -> Result<()> {
        let plan = self.made()?;
        ensure!(bytes > 0, InvalidValue, "the memory for `{name}` has 0 bytes");
        let memory = Region::contiguous(allocations::allocated("memory", address, bytes)?, bytes);
        let mut buffers = self.attachments.callback_buffers.clone();
        buffers.retain(|buffer| buffer.name != name && !buffer.memory.start.is_freed());
        buffers.push(CallbackBuffer { name: name.into(), memory });
        // Binding them here reports a mistake at once, instead of at a later synchronisation.
        let bind = |bound, buffer: &CallbackBuffer| buffer.bind(&plan.gpu, &bound);
        drop(buffers.iter().try_fold(plan.base.clone(), bind)?);
        Arc::make_mut(&mut self.attachments).callback_buffers = buffers;
        Ok(())
    }

    /// Checks everything that the program could have got wrong, and records the call.
    pub fn execute(&self, addresses: Io<usize>, is_inverse: bool) -> Result<()> {
        let (plan, stream) = (self.made()?, self.stream()?);
        let spans = plan.arrays(addresses.input == addresses.output).spans;
        let array = |name, address, span| check_array(plan, &stream, name, address, span);
        let input = array("idata", addresses.input, spans.input)?;
        let output = array("odata", addresses.output, spans.output)?;
        output.check_is_writable("odata")?;
        self.check_work_area(plan)?;
        self.check_attachments(plan)?;
        let call =
            Call::new(plan.clone(), self.attachments.clone(), Io::new(input, output), is_inverse);
        stream.push(Command::Transform(call)).map(drop)
    }

    fn stream(&self) -> Result<Arc<Stream>> {
        streams::get_on(&self.device, self.stream)
    }

    fn check_work_area(&self, plan: &FftPlan) -> Result<()> {
        let bytes = plan.work_bytes;
        match &self.attachments.work_area {
            _ if bytes == 0 => Ok(()),
            Some(start) if start.is_freed() => {
                Err(error!(InvalidValue, "the plan's work area has been freed"))
            }
            Some(start) => allocations::allocated("workArea", start.address, bytes).map(drop),
            None if self.allocates_work_area => Ok(()),
            None => Err(error!(
                NoWorkspace,
                "the plan needs a work area of {bytes} bytes: call cufftSetWorkArea"
            )),
        }
    }

    fn check_attachments(&self, plan: &FftPlan) -> Result<()> {
        let Attachments { filter, callback_buffers, .. } = &*self.attachments;
        let lacks_filter = filter.is_none() && plan.base.filter().is_some();
        ensure!(!lacks_filter, InvalidValue, "the convolution has no filter: call wgfftSetFilter");
        for (name, _) in plan.base.bindings() {
            let is_bound =
                |buffer: &CallbackBuffer| buffer.name == name && !buffer.memory.start.is_freed();
            ensure!(
                callback_buffers.iter().any(is_bound),
                InvalidValue,
                "the callbacks' variable `{name}` has no memory, or that has been freed: call wgfftBindBuffer"
            );
        }
        Ok(())
    }
}

fn check_array(
    plan: &FftPlan,
    stream: &Stream,
    name: &str,
    address: usize,
    span: usize,
) -> Result<Pointer> {
    let (pointer, alignment) =
        (allocations::allocated(name, address, span)?, plan.description.scalar.bytes());
    ensure!(
        address.is_multiple_of(alignment),
        InvalidValue,
        "`{name}` is {address:#x}, which is not a multiple of {alignment}"
    );
    let device = stream.device.number;
    ensure!(
        !is_on_another_device(stream, &pointer),
        InvalidValue,
        "`{name}` is not on the plan's device, which is {device}"
    );
    Ok(pointer)
}

fn unknown(handle: c_int) -> Error {
    error!(InvalidPlan, "the plan {handle} was never created, or has been destroyed")
}
