//! Spreads the ranks of a node over its GPUs.

use mpi::traits::Communicator;
use wgfft::{Context, ContextOptions, wgpu};

use crate::{Error, Result, agree};

/// Opens a GPU for this rank. This is collective.
///
/// The candidates are the adapters that have the same type and back end as the one that
/// [`Context::new`] opens, such as all discrete cards under Vulkan. The ranks of a node take them in turn.
pub fn open_gpu(communicator: &impl Communicator) -> Result<Context> {
    let rank_in_node = communicator.split_shared(0).rank() as usize;
    agree(communicator, open_numbered(rank_in_node).map_err(Error::from))
}

fn open_numbered(number: usize) -> wgfft::Result<Context> {
    let best = Context::new()?;
    let info = best.device().adapter_info();
    let class = |info: &wgpu::AdapterInfo| (info.device_type, info.backend);
    let mut candidates = Context::adapters();
    candidates.retain(|adapter| class(&adapter.get_info()) == class(&info));
    // A user who names an adapter gets only cards of that name.
    if std::env::var_os("WGPU_ADAPTER_NAME").is_some() {
        candidates.retain(|adapter| adapter.get_info().name == info.name);
    }
    if candidates.len() < 2 {
        return Ok(best);
    }
    drop(best);
    Context::open(&ContextOptions::default().adapter(&candidates[number % candidates.len()]))
}
