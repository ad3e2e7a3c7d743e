//! Prepares the C library's heap for one compile.
//!
//! A compile touches most of its memory once, so at `-O0` page faults are a fifth of its time. A heap in huge pages
//! takes 512 times fewer. This is only advice: where it is refused, the heap works as before.

#![allow(unsafe_code)]

/// A smaller input would not fill one huge page.
const SMALLEST_INPUT: usize = 128 << 10;
/// The address space that is set aside, for each byte of input and at most. Only what is touched costs memory.
const ROOM_PER_BYTE: usize = 32;
const MOST_ROOM: usize = 1 << 30;

/// `shared` puts every thread on this heap, which suits threads that seldom allocate.
pub fn prepare(input_size: usize, shared: bool) {
    if input_size >= SMALLEST_INPUT {
        use_huge_pages(input_size.saturating_mul(ROOM_PER_BYTE).min(MOST_ROOM), shared);
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn use_huge_pages(room: usize, shared: bool) {
    use libc::{M_ARENA_MAX, M_MMAP_MAX, M_TRIM_THRESHOLD, MADV_HUGEPAGE, madvise, malloc, mallopt, realloc};
    const HUGE_PAGE: usize = 2 << 20;
    const DEFAULT_MMAP_MAX: i32 = 65536;
    // SAFETY: the settings and the advice change where memory lies, never what it holds. The block is not accessed.
    unsafe {
        if shared {
            mallopt(M_ARENA_MAX, 1);
        }
        // The block must extend the heap itself, and the heap must keep that room when the block shrinks.
        mallopt(M_TRIM_THRESHOLD, i32::MAX);
        mallopt(M_MMAP_MAX, 0);
        let block = malloc(room + HUGE_PAGE);
        mallopt(M_MMAP_MAX, DEFAULT_MMAP_MAX);
        if !block.is_null() {
            let gap = HUGE_PAGE - block.addr() % HUGE_PAGE;
            madvise(block.byte_add(gap), room, MADV_HUGEPAGE);
            // What is left of the block fills the gap for good, so the next allocation is in a huge page.
            realloc(block, gap);
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn use_huge_pages(_room: usize, _shared: bool) {}
