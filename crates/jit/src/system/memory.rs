//! Virtual memory.

use std::io;
use std::ops::Range;
use std::sync::LazyLock;

/// No value allows both writing and executing.
#[derive(Clone, Copy)]
pub enum Protection {
    None,
    Read,
    ReadWrite,
    ReadExecute,
}

impl Protection {
    fn bits(self) -> i32 {
        match self {
            Protection::None => libc::PROT_NONE,
            Protection::Read => libc::PROT_READ,
            Protection::ReadWrite => libc::PROT_READ | libc::PROT_WRITE,
            Protection::ReadExecute => libc::PROT_READ | libc::PROT_EXEC,
        }
    }
}

pub fn page_size() -> usize {
    // SAFETY: it only reads a setting.
    static SIZE: LazyLock<usize> = LazyLock::new(|| unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize);
    *SIZE
}

/// The address of new pages of zeros.
pub fn map(size: usize, protection: Protection) -> io::Result<usize> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the kernel chooses a place that is free.
    let start = unsafe { libc::mmap(std::ptr::null_mut(), size, protection.bits(), flags, -1, 0) };
    if start == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(start as usize) }
}

/// # Safety
/// The pages are the caller's, and nothing uses them in a way that `protection` forbids.
pub unsafe fn protect(pages: Range<usize>, protection: Protection) -> io::Result<()> {
    if pages.is_empty() || unsafe { libc::mprotect(pages.start as _, pages.len(), protection.bits()) } == 0 {
        Ok(())
    } else {
        Err(io::Error::last_os_error())
    }
}

/// Gives the pages' memory back, and keeps their addresses. Returns whether they are zeros now.
///
/// # Safety
/// The pages are the caller's, and nothing uses them.
pub unsafe fn discard(pages: Range<usize>) -> bool {
    unsafe { libc::madvise(pages.start as _, pages.len(), libc::MADV_DONTNEED) == 0 }
}

/// # Safety
/// As for [`discard`].
pub unsafe fn unmap(pages: Range<usize>) {
    unsafe { libc::munmap(pages.start as _, pages.len()) };
}

/// Makes new instructions visible to every thread that learns their address afterwards. x86 does that by itself.
#[cfg(not(target_arch = "aarch64"))]
pub fn publish_code(_: Range<usize>) {}

#[cfg(target_arch = "aarch64")]
pub fn publish_code(code: Range<usize>) {
    unsafe extern "C" {
        fn __clear_cache(start: usize, end: usize);
    }
    // SAFETY: a barrier touches no memory.
    let barrier = |command: libc::c_int| unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) };
    // SAFETY: the range is mapped and readable.
    unsafe { __clear_cache(code.start, code.end) };
    // Other cores may have fetched what was here before. A process must register first, and again after a fork.
    if barrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE) != 0 {
        barrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE);
        barrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
    }
}
