//! Maps a file into memory, which spares copying it and the page faults of a buffer.
//!
//! Another process may change the file meanwhile. Reading past its new end raises `SIGBUS`; we put zeros there, so the
//! command goes on to its usual end and cleans up. Whatever it made of them, [`check`] then turns into an error.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use memmap2::{Mmap, MmapOptions};

use crate::{Error, ErrorKind};

/// What is known of a file that is or was mapped. The signal handler uses only the atomics.
struct Record {
    name: String,
    start: usize,
    /// Zero once it is unmapped.
    length: AtomicUsize,
    has_changed: AtomicBool,
    /// The file while it is mapped, and its stamp from before.
    file: Mutex<Option<(File, Stamp)>>,
}

/// A file's length and time of change.
type Stamp = (u64, SystemTime);

/// Reading this list takes no lock, as a signal handler requires.
static RECORDS: boxcar::Vec<Record> = boxcar::Vec::new();

/// Set before any file is mapped, along with the handler.
static PAGE_SIZE: LazyLock<usize> = LazyLock::new(|| {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the signature that `SA_SIGINFO` calls for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = fill_with_zeros as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut());
        libc::sysconf(libc::_SC_PAGESIZE) as usize
    }
});

pub struct Mapping {
    memory: Mmap,
    record: &'static Record,
}

/// `name` is what messages call the file.
pub fn map(file: File, name: &str) -> std::io::Result<Mapping> {
    LazyLock::force(&PAGE_SIZE);
    let before = stamp(&file)?;
    // SAFETY: the mapping is read-only. Its readers check every index, and nothing that they make of a file that
    // changed is kept.
    let memory = unsafe { MmapOptions::new().populate().map(&file)? };
    let index = RECORDS.push(Record {
        name: name.to_owned(),
        start: memory.as_ptr().addr(),
        length: memory.len().into(),
        has_changed: false.into(),
        file: Mutex::new(Some((file, before))),
    });
    Ok(Mapping { memory, record: &RECORDS[index] })
}

/// Fails if any file has changed while it was mapped.
pub fn check() -> Result<(), Error> {
    match RECORDS.iter().find(|(_, record)| record.has_changed()) {
        Some((_, record)) => Err(Error::new(ErrorKind::Io, "the file changed while it was read").in_file(&record.name)),
        None => Ok(()),
    }
}

fn stamp(file: &File) -> std::io::Result<Stamp> {
    let metadata = file.metadata()?;
    Ok((metadata.len(), metadata.modified()?))
}

impl Record {
    fn file(&self) -> MutexGuard<'_, Option<(File, Stamp)>> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A file that is cut within a page, or written anew, raises no signal.
    fn has_changed(&self) -> bool {
        let differs = self.file().as_ref().is_some_and(|(file, before)| stamp(file).is_ok_and(|now| now != *before));
        self.has_changed.fetch_or(differs, SeqCst) || differs
    }
}

impl AsRef<[u8]> for Mapping {
    fn as_ref(&self) -> &[u8] {
        &self.memory
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.record.has_changed();
        self.record.length.store(0, SeqCst);
        self.record.file().take();
    }
}

extern "C" fn fill_with_zeros(signal: c_int, info: *mut libc::siginfo_t, _context: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t`.
    let address = unsafe { (*info).si_addr() }.addr();
    let holds_it = |record: &&Record| address.wrapping_sub(record.start) < record.length.load(SeqCst);
    if let Some(record) = RECORDS.iter().map(|(_, record)| record).find(holds_it) {
        record.has_changed.store(true, SeqCst);
        let page = address - address % *PAGE_SIZE;
        let rest = record.start + record.length.load(SeqCst) - page;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
        // SAFETY: these pages are the end of a live mapping of ours, which unmaps them with the rest.
        if unsafe { libc::mmap(page as *mut c_void, rest, libc::PROT_READ, flags, -1, 0) } != libc::MAP_FAILED {
            return;
        }
    }
    // SAFETY: both calls may be made in a handler. The signal then ends the process as it would have without us.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
