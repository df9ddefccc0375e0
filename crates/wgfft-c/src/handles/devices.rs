//! Numbers the GPUs, and opens each at its first use.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use wgfft::wgpu::Adapter;

use crate::error::{Result, ensure, error};
use crate::gpu::{Gpu, list_adapters};
use crate::process;
use crate::queue::Queue;

/// These have the values of `cudaDeviceSchedule*`.
const SCHEDULE_MASK: u32 = 7;
const SCHEDULE_AUTO: u32 = 0;
const SCHEDULE_SPIN: u32 = 1;
const SCHEDULE_YIELD: u32 = 2;
const SCHEDULE_BLOCKING_SYNC: u32 = 4;

static SLOTS: OnceLock<Result<Vec<Slot>>> = OnceLock::new();

thread_local! {
    static CURRENT: Cell<c_int> = const { Cell::new(0) };
}

pub struct Device {
    pub number: c_int,
    pub gpu: Arc<Gpu>,
    pub queue: Arc<Queue>,
    /// The memory that `cudaFreeAsync` has been given since the last synchronisation.
    pub bytes_freed_without_wait: AtomicUsize,
}

struct Slot {
    adapter: Adapter,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    flags: u32,
    device: Option<Arc<Device>>,
}

impl Device {
    pub fn synchronize(&self) -> Result<()> {
        self.bytes_freed_without_wait.store(0, Relaxed);
        self.queue.wait(self.queue.latest())
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

pub fn count() -> Result<usize> {
    Ok(slots()?.len())
}

pub fn adapter(number: c_int) -> Result<&'static Adapter> {
    Ok(&slot(number)?.adapter)
}

pub fn current_number() -> Result<c_int> {
    slots().map(|_| CURRENT.get())
}

pub fn set_current(number: c_int) -> Result<()> {
    slot(number).map(|_| CURRENT.set(number))
}

/// Returns the calling thread's device, and opens it if it is closed.
pub fn current() -> Result<Arc<Device>> {
    let number = CURRENT.get();
    let slot = slot(number)?;
    let mut state = slot.state.lock();
    if let Some(device) = &state.device {
        return Ok(device.clone());
    }
    let gpu = Arc::new(Gpu::open(&slot.adapter)?);
    gpu.set_spinning(spins(state.flags));
    let queue = Queue::start(gpu.clone())?;
    let device = Device { number, gpu, queue, bytes_freed_without_wait: 0.into() };
    Ok(state.device.insert(Arc::new(device)).clone())
}

/// Makes the current device count as closed, and returns it if it was open.
pub fn take_current() -> Result<Option<Arc<Device>>> {
    Ok(std::mem::take(&mut *slot(CURRENT.get())?.state.lock()).device)
}

pub fn open_devices() -> Vec<Arc<Device>> {
    let slots = SLOTS.get().into_iter().flatten().flatten();
    slots.filter_map(|slot| slot.state.lock().device.clone()).collect()
}

pub fn device_of(gpu: &Arc<Gpu>) -> Result<Arc<Device>> {
    let device = open_devices().into_iter().find(|device| Arc::ptr_eq(&device.gpu, gpu));
    device.ok_or_else(|| error!(InvalidValue, "the memory belongs to a device that has been reset"))
}

pub fn flags() -> Result<u32> {
    Ok(slot(CURRENT.get())?.state.lock().flags)
}

pub fn set_flags(flags: u32) -> Result<()> {
    let schedules = [SCHEDULE_AUTO, SCHEDULE_SPIN, SCHEDULE_YIELD, SCHEDULE_BLOCKING_SYNC];
    let is_valid = flags <= 0xff && schedules.contains(&(flags & SCHEDULE_MASK));
    ensure!(is_valid, InvalidValue, "{flags:#x} is not a valid set of device flags");
    let mut state = slot(CURRENT.get())?.state.lock();
    state.flags = flags;
    if let Some(device) = &state.device {
        device.gpu.set_spinning(spins(flags));
    }
    Ok(())
}

fn spins(flags: u32) -> Option<bool> {
    let schedule = flags & SCHEDULE_MASK;
    (schedule != SCHEDULE_AUTO).then_some(schedule == SCHEDULE_SPIN)
}

fn slot(number: c_int) -> Result<&'static Slot> {
    let slots = slots()?;
    let slot = usize::try_from(number).ok().and_then(|index| slots.get(index));
    let last = slots.len() - 1;
    slot.ok_or_else(|| error!(InvalidDevice, "there is no device {number}: they are 0 to {last}"))
}

fn slots() -> Result<&'static [Slot]> {
    let load_drivers = || {
        if std::env::var_os("RUST_LOG").is_some() {
            // This fails only if a Rust program that contains this library has a logger of its own.
            env_logger::try_init().ok();
        }
        let adapters = list_adapters()?;
        process::install_handlers(stop_queues);
        process::before_exit_handlers(finish_work);
        Ok(adapters.into_iter().map(|adapter| Slot { adapter, state: Mutex::default() }).collect())
    };
    SLOTS.get_or_init(load_drivers).as_deref().map_err(Clone::clone)
}

fn finish_work() {
    // Nobody is left to read the results, so an error no longer matters.
    open_devices().iter().for_each(|device| _ = device.synchronize());
}

/// Runs at exit, before the destructors that the driver registered when it was loaded.
extern "C" fn stop_queues() {
    if process::begin_exit() {
        let stop =
            |device: &Arc<Device>| device.queue.stop(error!(Exiting, "the process is exiting"));
        std::panic::catch_unwind(|| open_devices().iter().for_each(stop)).ok();
    }
}
