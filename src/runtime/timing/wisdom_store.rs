//! Keeps what a context has measured or imported.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::Result;
use crate::lock::lock;
use crate::planner::saved::{self, Entries, Entry};
use crate::planner::{CostModel, Search, Wisdom};
use crate::problem::Problem;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::util::cache::Cache;

/// The trials of one problem take some tens of kilobytes.
const CACHED_WISDOM: usize = 256;

/// Each problem is identified by its [name](saved::problem_name).
pub struct WisdomStore(Mutex<State>);

struct State {
    /// The winning choices. They are small and take seconds to measure, so all of them are kept.
    entries: Entries,
    /// The problems whose wisdom applies even to plans that do not measure.
    imported: HashSet<String>,
    /// The entries that were used last, in the planner's own form and with their trials. That form can differ
    /// between the problems that share an entry, so each has its own.
    cache: Cache<(String, Problem), Arc<Wisdom>>,
}

impl Default for WisdomStore {
    fn default() -> Self {
        let (entries, imported) = Default::default();
        Self(Mutex::new(State { entries, imported, cache: Cache::new(CACHED_WISDOM) }))
    }
}

impl WisdomStore {
    /// Returns a store with the same entries, which changes independently of this one.
    pub fn copy(&self) -> Self {
        let State { entries, imported, .. } = &*lock(&self.0);
        let (entries, imported) = (entries.clone(), imported.clone());
        Self(Mutex::new(State { entries, imported, cache: Cache::new(CACHED_WISDOM) }))
    }

    pub fn export(&self, gpu: &Gpu) -> String {
        saved::write(&device_name(gpu), &lock(&self.0).entries)
    }

    /// Returns the number of entries for this device. After an error nothing has changed.
    pub fn import(&self, gpu: &Gpu, text: &str) -> Result<usize> {
        let entries = saved::read(&device_name(gpu), text)?;
        let (count, mut state) = (entries.len(), lock(&self.0));
        state.imported.extend(entries.keys().cloned());
        state.entries.extend(entries);
        state.cache.clear();
        Ok(count)
    }

    pub fn has_imports(&self) -> bool {
        !lock(&self.0).imported.is_empty()
    }

    pub fn is_imported(&self, name: &str) -> bool {
        lock(&self.0).imported.contains(name)
    }

    /// Returns the problem's wisdom and the budget that has gone into it. Both are empty at first.
    pub fn get(
        &self,
        name: &str,
        problem: &Problem,
        cost_model: &CostModel,
    ) -> Result<(Arc<Wisdom>, Duration)> {
        let state = lock(&self.0);
        let Some(Entry { budget, choices }) = state.entries.get(name) else {
            return Ok(Default::default());
        };
        let key = (name.to_owned(), problem.clone());
        let wisdom = match state.cache.get(&key) {
            Some(wisdom) => wisdom,
            None => {
                state.cache.insert(&key, Arc::new(saved::restore(problem, cost_model, choices)?))
            }
        };
        Ok((wisdom, *budget))
    }

    /// Stores the result of a search.
    pub fn insert(&self, name: String, search: Search<'_>, budget: Duration) -> Arc<Wisdom> {
        let mut state = lock(&self.0);
        let key = (name.clone(), search.problem.clone());
        state.cache.remove_where(|(cached, _)| *cached == name);
        state.entries.insert(name, Entry { budget, choices: saved::choice_names(&search.best) });
        state.cache.insert(&key, Arc::new(search.wisdom))
    }
}

/// Names everything about the device that decides which kernel is fastest.
fn device_name(gpu: &Gpu) -> String {
    let (info, family) = (gpu.device().adapter_info(), gpu.profile().family);
    let (name, backend, driver, version) = (info.name, info.backend, info.driver, info.driver_info);
    let text = format!("{name} | {backend} | {driver} {version} | {family}");
    Vec::from_iter(text.split_whitespace()).join(" ")
}
