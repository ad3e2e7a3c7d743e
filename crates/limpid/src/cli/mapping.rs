//! Maps a file into memory, which spares copying it and the page faults of a buffer.

#![allow(unsafe_code)]

use std::fs::File;

use memmap2::{Mmap, MmapOptions};

pub fn map(file: &File) -> std::io::Result<Mmap> {
    // SAFETY: the mapping is read-only. As for any compiler or linker, the file must not change while it is in use.
    unsafe { MmapOptions::new().populate().map(file) }
}
