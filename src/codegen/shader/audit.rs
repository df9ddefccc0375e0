//! Simulates every access of a kernel's exchanges on the host, for the tests.

use std::collections::HashMap;

use super::body::Body;
use crate::codegen::exchange::{AccessPattern, BankLayout, PairedSlices, bank_count};
use crate::codegen::registers::TileIndices;
use crate::ir::{Kernel, Step};

/// Returns the mean number of words that an access needs from its busiest bank. It is 1 if there are
/// no bank conflicts.
pub fn mean_conflict_degree(kernel: &Kernel) -> f64 {
    let banks = bank_count(kernel.workgroup_memory.word, kernel.precision);
    let (mut access_count, mut conflicts) = (0, 0);
    for (pattern, layout) in exchanges(kernel) {
        let accesses = pattern.sample(banks, usize::MAX);
        access_count += accesses.len();
        conflicts += layout.conflicts_below(usize::MAX, &accesses, banks).unwrap();
    }
    1.0 + conflicts as f64 / access_count.max(1) as f64
}

/// Returns whether two threads write the same word between two barriers. Running the kernel would
/// seldom show that, because the right thread may happen to write last.
pub fn has_data_race(kernel: &Kernel) -> bool {
    for (pattern, layout) in exchanges(kernel) {
        let mut writers = HashMap::new();
        for (group, position) in pattern.writes.iter().flat_map(TileIndices::points) {
            let slice = pattern.slice_of(position);
            for thread in (0..kernel.tile.threads).filter(|&thread| group.is_active_in(thread)) {
                let (line, position) = pattern.point_in_thread(group, position, thread);
                let word = (slice.value_in_thread(thread), layout.address(line, position));
                if *writers.entry(word).or_insert(thread) != thread {
                    return true;
                }
            }
        }
    }
    false
}

fn exchanges(kernel: &Kernel) -> Vec<(AccessPattern, BankLayout)> {
    let mut body = Body::new(kernel);
    let mut exchanges = Vec::new();
    for &step in &kernel.steps {
        if let Step::Exchange(next) = step {
            let pattern = body.access_pattern(next);
            let paired = PairedSlices::of(&pattern, kernel.workgroup_memory);
            let pattern = paired.map(|paired| paired.pattern(&pattern)).unwrap_or(pattern);
            let layout = BankLayout::choose(&pattern, kernel.workgroup_memory, kernel.precision);
            exchanges.push((pattern, layout));
        }
        body.write(step);
    }
    exchanges
}
