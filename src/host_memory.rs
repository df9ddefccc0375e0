//! Allocates large arrays on the host. If memory runs out, these functions return an error, whereas
//! `vec!` and `collect` would abort the program. Each takes a `purpose`, which names the array in the error.

use std::fmt::Display;

use bytemuck::Zeroable;

use crate::error::error;
use crate::{Error, Result};

/// A smaller array is not worth asking the system how much memory it has.
const MIN_CHECKED_BYTES: u64 = 256 << 20;

pub fn zeros<T: Zeroable>(length: usize, purpose: impl Display) -> Result<Vec<T>> {
    // The check comes first, because some allocators write the zeros at once.
    let has_room = check_has_room(bytes_of::<T>(length), &purpose).is_ok();
    let array = has_room.then(|| bytemuck::allocation::try_zeroed_vec(length).ok()).flatten();
    array.ok_or_else(|| {
        // bytemuck gives no cause. Repeating the request through `Vec` gives one for the error's source.
        let repeated = with_capacity::<T>(length, &purpose);
        repeated.err().unwrap_or_else(|| out_of_memory(bytes_of::<T>(length), &purpose))
    })
}

pub fn with_capacity<T>(length: usize, purpose: impl Display) -> Result<Vec<T>> {
    let mut array = Vec::new();
    array
        .try_reserve_exact(length)
        .map_err(|cause| out_of_memory(bytes_of::<T>(length), &purpose).with_source(cause))?;
    check_has_room(bytes_of::<T>(length), purpose).map(|()| array)
}

pub fn collect<T>(
    items: impl ExactSizeIterator<Item = T>,
    purpose: impl Display,
) -> Result<Vec<T>> {
    let mut array = with_capacity(items.len(), purpose)?;
    array.extend(items);
    Ok(array)
}

/// Checks that this much new memory can be written. An allocation that succeeds does not prove that, because
/// Linux grants more memory than it has, and kills the process when it uses too much of it.
pub fn check_has_room(bytes: u128, purpose: impl Display) -> Result<()> {
    let is_checked = cfg!(target_os = "linux") && bytes >= MIN_CHECKED_BYTES.into();
    let read = |path: &str| std::fs::read_to_string(path).unwrap_or_default();
    if is_checked && room_on_linux(read).is_some_and(|room| bytes > room.into()) {
        return Err(out_of_memory(bytes, purpose));
    }
    Ok(())
}

/// Returns an upper bound on the memory that is left in the system, and in a container if it has a limit.
fn room_on_linux(read: impl Fn(&str) -> String) -> Option<u64> {
    let (system, container) = (read("/proc/meminfo"), read("/sys/fs/cgroup/memory.stat"));
    let in_system = |name| number_after(name, &system).map(|kibibytes| kibibytes << 10);
    // `MemAvailable` would leave out caches that can shrink, such as that of ZFS.
    let used = in_system("AnonPages:")? + in_system("Shmem:")?;
    let unused = in_system("MemTotal:")?.saturating_sub(used);

    let limit = read("/sys/fs/cgroup/memory.max").trim().parse().unwrap_or(u64::MAX);
    let used = ["anon ", "shmem "].iter().filter_map(|name| number_after(name, &container)).sum();
    Some(unused.min(limit.saturating_sub(used)) + in_system("SwapFree:")?)
}

fn number_after(name: &str, statistics: &str) -> Option<u64> {
    let rest_of_line = statistics.lines().find_map(|line| line.strip_prefix(name))?;
    rest_of_line.split_whitespace().next()?.parse().ok()
}

fn bytes_of<T>(length: usize) -> u128 {
    length as u128 * size_of::<T>() as u128
}

fn out_of_memory(bytes: u128, purpose: impl Display) -> Error {
    error!(
        OutOfMemory,
        "the host has no room for {purpose}, which takes {bytes} bytes: free some memory, or use a smaller size"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_room_is_the_memory_that_no_process_holds_and_the_free_swap() {
        let room = |limit: &str| {
            room_on_linux(|path| {
                String::from(match path {
                    "/proc/meminfo" => {
                        "MemTotal: 100 kB\nSwapFree: 5 kB\nAnonPages: 30 kB\nShmem: 10 kB\n"
                    }
                    "/sys/fs/cgroup/memory.stat" => "anon 2048\nanon_thp 9\nshmem 1024\n",
                    _ => limit,
                })
            })
        };
        assert_eq!([room("max\n"), room("20480\n")], [Some(65 << 10), Some(22 << 10)]);
        assert_eq!(room_on_linux(|_| String::new()), None);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn linux_is_asked_for_its_room() {
        assert!(check_has_room(MIN_CHECKED_BYTES.into(), "an array").is_ok());
        let error = check_has_room(1 << 50, "an array").unwrap_err();
        assert_eq!(error.kind(), crate::ErrorKind::OutOfMemory);
    }
}
