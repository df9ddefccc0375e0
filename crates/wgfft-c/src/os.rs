//! The operating system's calls for virtual memory. Each range is a whole number of pages.

pub use system::*;

#[cfg(unix)]
mod system {
    use std::io;
    use std::ops::Range;

    use libc::{MAP_ANON, MAP_FAILED, MAP_FIXED, MAP_PRIVATE, PROT_NONE, PROT_READ, PROT_WRITE};

    /// Reserves addresses that have no memory behind them, and returns the first.
    pub fn reserve(bytes: usize) -> Option<usize> {
        // SAFETY: Without `MAP_FIXED`, this replaces no mapping.
        let start = unsafe { libc::mmap(0 as _, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0) };
        (start != MAP_FAILED).then_some(start as usize)
    }

    /// Puts zeroed memory behind reserved addresses. Returns false if there is not enough.
    ///
    /// # Safety
    /// The caller must have reserved the range.
    pub unsafe fn commit(range: Range<usize>) -> bool {
        // SAFETY: The range belongs to the caller.
        unsafe { libc::mprotect(range.start as _, range.len(), PROT_READ | PROT_WRITE) == 0 }
    }

    /// Frees the memory of a range, and keeps its addresses reserved.
    ///
    /// # Safety
    /// The caller must have reserved the range, and must no longer access it.
    pub unsafe fn decommit(range: Range<usize>) {
        let flags = MAP_PRIVATE | MAP_ANON | MAP_FIXED;
        // SAFETY: The range belongs to the caller.
        unsafe { libc::mmap(range.start as _, range.len(), PROT_NONE, flags, -1, 0) };
    }

    /// # Safety
    /// The range must be the whole of one reservation, and nothing may use it any longer.
    pub unsafe fn release(range: Range<usize>) {
        // SAFETY: The range belongs to the caller.
        unsafe { libc::munmap(range.start as _, range.len()) };
    }

    /// Returns whether the process has memory at all of these addresses, which need not be whole pages.
    /// The range must not be empty.
    pub fn has_memory(range: Range<usize>) -> bool {
        is_mapped(range.clone()) && is_readable(range.start) && is_readable(range.end - 1)
    }

    /// Addresses that are only reserved, such as real CUDA's device pointers, are mapped but not readable.
    #[cfg(target_os = "linux")]
    fn is_readable(address: usize) -> bool {
        const INVALID_ACTION: libc::c_int = -1;
        const SET_BYTES: usize = 8;
        let set = address - address % SET_BYTES;
        // SAFETY: The kernel reads the signal set, and then refuses the action without changing anything.
        unsafe { libc::syscall(libc::SYS_rt_sigprocmask, INVALID_ACTION, set, 0_usize, SET_BYTES) };
        io::Error::last_os_error().raw_os_error() != Some(libc::EFAULT)
    }

    #[cfg(not(target_os = "linux"))]
    fn is_readable(_: usize) -> bool {
        true
    }

    fn is_mapped(range: Range<usize>) -> bool {
        // SAFETY: `sysconf` has no precondition, and an asynchronous `msync` changes no memory.
        let status = unsafe {
            let start = range.start - range.start % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::msync(start as _, range.end - start, libc::MS_ASYNC)
        };
        status == 0 || io::Error::last_os_error().raw_os_error() != Some(libc::ENOMEM)
    }

    pub fn physical_memory_bytes() -> Option<usize> {
        // SAFETY: `sysconf` has no precondition.
        let query = |name| usize::try_from(unsafe { libc::sysconf(name) }).ok();
        Some(query(libc::_SC_PHYS_PAGES)?.saturating_mul(query(libc::_SC_PAGESIZE)?))
    }
}

/// These functions have the same contracts as those for Unix.
#[cfg(windows)]
mod system {
    use std::ops::Range;

    use windows_sys::Win32::System::Memory::{
        MEM_COMMIT, MEM_DECOMMIT, MEM_RELEASE, MEM_RESERVE, MEMORY_BASIC_INFORMATION,
        PAGE_NOACCESS, PAGE_READWRITE, VirtualAlloc, VirtualFree, VirtualQuery,
    };
    use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};

    pub fn reserve(bytes: usize) -> Option<usize> {
        // SAFETY: Without an address, this replaces no mapping.
        let start = unsafe { VirtualAlloc(0 as _, bytes, MEM_RESERVE, PAGE_NOACCESS) };
        (!start.is_null()).then_some(start as usize)
    }

    pub unsafe fn commit(range: Range<usize>) -> bool {
        // SAFETY: The range belongs to the caller.
        !unsafe { VirtualAlloc(range.start as _, range.len(), MEM_COMMIT, PAGE_READWRITE) }
            .is_null()
    }

    pub unsafe fn decommit(range: Range<usize>) {
        // SAFETY: The range belongs to the caller.
        unsafe { VirtualFree(range.start as _, range.len(), MEM_DECOMMIT) };
    }

    pub unsafe fn release(range: Range<usize>) {
        // SAFETY: The range belongs to the caller.
        unsafe { VirtualFree(range.start as _, 0, MEM_RELEASE) };
    }

    pub fn has_memory(mut range: Range<usize>) -> bool {
        while !range.is_empty() {
            let mut pages = MEMORY_BASIC_INFORMATION::default();
            // SAFETY: The structure is valid, and has the given size.
            let written =
                unsafe { VirtualQuery(range.start as _, &mut pages, size_of_val(&pages)) };
            if written == 0 || pages.State != MEM_COMMIT {
                return false;
            }
            range.start = pages.BaseAddress as usize + pages.RegionSize;
        }
        true
    }

    pub fn physical_memory_bytes() -> Option<usize> {
        let size = size_of::<MEMORYSTATUSEX>() as u32;
        let mut status = MEMORYSTATUSEX { dwLength: size, ..Default::default() };
        // SAFETY: The structure is valid, and holds its own size.
        (unsafe { GlobalMemoryStatusEx(&mut status) } != 0).then_some(status.ullTotalPhys as usize)
    }
}
