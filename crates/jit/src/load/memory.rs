//! The memory of one object: the loader's own pages, or what a client has allocated.

use std::ops::Range;
use std::sync::Arc;

use super::layout::Layout;
use super::pages::Pages;
use crate::Error;
use crate::system::memory::{page_size, publish_code};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Segment {
    Code,
    ReadOnly,
    Writable,
}

/// A client's source of memory.
///
/// # Safety
/// What it allocates is writable until `finalize`, then allows what its segment needs, and lasts as long as it does.
pub unsafe trait Allocator: Send + Sync {
    fn allocate(&self, segment: Segment, size: usize, align: usize) -> Option<usize>;

    /// Is called when all that has been allocated is relocated.
    fn finalize(&self) -> Result<(), String>;
}

enum Owner {
    Loader(Pages),
    Client(Arc<dyn Allocator>),
}

pub struct Memory {
    owner: Owner,
    segments: [Range<usize>; 3],
    is_sealed: bool,
}

impl Memory {
    /// Writable zeros for each segment. The layout then holds addresses.
    pub fn new(layout: &mut Layout, allocator: Option<&Arc<dyn Allocator>>) -> Result<Memory, Error> {
        let offsets = layout.segments.clone();
        let mut segments = offsets.clone();
        let owner = if let Some(allocator) = allocator {
            for segment in [Segment::Code, Segment::ReadOnly, Segment::Writable] {
                let range = &mut segments[segment as usize];
                // There is always code, since its address tells the object from others.
                let size = range.len().max((segment == Segment::Code).into());
                let start = if size == 0 { Some(0) } else { allocator.allocate(segment, size, layout.align) };
                let start =
                    start.ok_or_else(|| Error::System(format!("the memory manager has not got {size} bytes")))?;
                if size > 0 {
                    // SAFETY: the allocator has promised so many writable bytes.
                    unsafe { std::ptr::write_bytes(start as *mut u8, 0, size) };
                }
                *range = start..start + size;
            }
            Owner::Client(allocator.clone())
        } else {
            let size = offsets[2].end.max(1) + layout.align.saturating_sub(page_size());
            let pages = Pages::new(size).map_err(|cause| Error::System(format!("cannot map {size} bytes: {cause}")))?;
            let base = pages.start().next_multiple_of(layout.align);
            segments = segments.map(|range| base + range.start..base + range.end);
            Owner::Loader(pages)
        };
        layout.rebase(segments.clone().map(|range| range.start));
        Ok(Memory { owner, segments, is_sealed: false })
    }

    /// An address that no other object has.
    pub fn identity(&self) -> usize {
        self.segments[0].start
    }

    /// The bytes from `address` to the end of its segment.
    pub fn at(&mut self, address: usize) -> &mut [u8] {
        assert!(!self.is_sealed, "sealed memory cannot be written");
        let Some(segment) = self.segments.iter().find(|segment| segment.contains(&address)) else { return &mut [] };
        // SAFETY: the segment is writable, and no code in it has run.
        unsafe { std::slice::from_raw_parts_mut(address as *mut u8, segment.end - address) }
    }

    /// A client may protect all its memory at once, so objects that are linked together are all written first.
    pub fn seal(&mut self) -> Result<(), Error> {
        self.is_sealed = true;
        let [code, read_only, _] = self.segments.clone();
        let sealed = match &mut self.owner {
            Owner::Loader(pages) => pages.seal(code.clone(), read_only).map_err(|cause| cause.to_string()),
            Owner::Client(allocator) => allocator.finalize(),
        };
        sealed.map_err(|cause| Error::System(format!("cannot make code executable: {cause}")))?;
        publish_code(code);
        Ok(())
    }
}
