//! Runs of pages, each of which holds one object.
//!
//! Short runs come from shared chunks and are used again, so that a small module costs two changes of protection and no
//! page fault. A free run is writable, and never executable.

use std::io;
use std::ops::Range;
use std::sync::Mutex;

use crate::lock;
use crate::system::memory::{self, Protection, page_size};

/// In pages: the longest run that is pooled, a chunk, and how much of the free runs may stay in memory.
const MAX_POOLED: usize = 16;
const CHUNK: usize = 1024;
const MAX_RESIDENT: usize = 256;

struct Pool {
    /// What is left of the newest chunk, which is inaccessible.
    unused: Range<usize>,
    /// By length: the runs that hold old bytes, and those that were given back and hold zeros.
    dirty: [Vec<usize>; MAX_POOLED + 1],
    clean: [Vec<usize>; MAX_POOLED + 1],
    dirty_pages: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool {
    unused: 0..0,
    dirty: [const { Vec::new() }; _],
    clean: [const { Vec::new() }; _],
    dirty_pages: 0,
});

pub struct Pages {
    run: Range<usize>,
    /// The end of the part that is not writable.
    sealed_end: usize,
}

impl Pages {
    /// At least `size` writable zeros.
    pub fn new(size: usize) -> io::Result<Pages> {
        let count = size.div_ceil(page_size()).max(1);
        let size = count * page_size();
        let start = if count > MAX_POOLED { memory::map(size, Protection::ReadWrite)? } else { take(count)? };
        Ok(Pages { run: start..start + size, sealed_end: start })
    }

    pub fn start(&self) -> usize {
        self.run.start
    }

    /// Makes the pages of `code` executable, and those of `read_only` that. Each starts at a page, in that order.
    pub fn seal(&mut self, code: Range<usize>, read_only: Range<usize>) -> io::Result<()> {
        let pages = |range: Range<usize>| range.start..range.end.next_multiple_of(page_size());
        self.sealed_end = pages(read_only.clone()).end;
        // SAFETY: nothing writes to them from here on.
        unsafe {
            memory::protect(pages(read_only), Protection::Read)?;
            memory::protect(pages(code), Protection::ReadExecute)
        }
    }
}

fn take(count: usize) -> io::Result<usize> {
    let size = count * page_size();
    let mut pool = lock(&POOL);
    if let Some(start) = pool.dirty[count].pop() {
        pool.dirty_pages -= count;
        drop(pool);
        // SAFETY: the run is writable, and is ours now.
        unsafe { std::ptr::write_bytes(start as *mut u8, 0, size) };
        return Ok(start);
    }
    if let Some(start) = pool.clean[count].pop() {
        return Ok(start);
    }
    if pool.unused.len() < size {
        // Without a page between, the kernel would join the first run to its neighbour and part them again at each use.
        let chunk = memory::map(CHUNK * page_size(), Protection::None)?;
        pool.unused = chunk + page_size()..chunk + CHUNK * page_size();
    }
    let start = pool.unused.start;
    // SAFETY: nobody has had these pages.
    unsafe { memory::protect(start..start + size, Protection::ReadWrite)? };
    pool.unused.start += size;
    Ok(start)
}

impl Drop for Pages {
    fn drop(&mut self) {
        let count = self.run.len() / page_size();
        // SAFETY: whoever drops the pages has made sure that nothing reaches them.
        unsafe {
            if count > MAX_POOLED || memory::protect(self.run.start..self.sealed_end, Protection::ReadWrite).is_err() {
                return memory::unmap(self.run.clone());
            }
            let mut pool = lock(&POOL);
            if pool.dirty_pages + count > MAX_RESIDENT && memory::discard(self.run.clone()) {
                pool.clean[count].push(self.run.start);
            } else {
                pool.dirty[count].push(self.run.start);
                pool.dirty_pages += count;
            }
        }
    }
}
