//! Support.h: the process's symbols, and global flags.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use limpid::driver::{Job, apply_flag};
use limpid_jit::Library;

use super::prelude::*;
use crate::codegen::machine::FLAGS;

/// Execution engines take these before the process's own.
pub static ADDED_SYMBOLS: Mutex<BTreeMap<Vec<u8>, usize>> = Mutex::new(BTreeMap::new());

static SEARCHES_PROCESS: AtomicBool = AtomicBool::new(false);

/// As in LLVM, a search looks in the process only once a library was loaded or an execution engine made.
pub fn open_process() {
    SEARCHES_PROCESS.store(true, Ordering::Relaxed);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMLoadLibraryPermanently(path: *const c_char) -> LLVMBool {
    open_process();
    (!path.is_null() && Library::open(c_path(path).as_os_str(), true).is_err()).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSearchForAddressOfSymbol(name: *const c_char) -> *mut c_void {
    let added = lock(&ADDED_SYMBOLS).get(c_str(name)).copied();
    added
        .or_else(|| Library::PROCESS.find(c_str(name)).filter(|_| SEARCHES_PROCESS.load(Ordering::Relaxed)))
        .unwrap_or(0) as _
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddSymbol(name: *const c_char, address: *mut c_void) {
    lock(&ADDED_SYMBOLS).insert(c_str(name).to_vec(), address as usize);
}

/// Takes the flags of `limpid llc` that bear on the code, each as one word. As in LLVM, any other is passed over, here
/// with a warning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMParseCommandLineOptions(
    argc: c_int,
    argv: *const *const c_char,
    _overview: *const c_char,
) {
    for flag in slice(argv, argc).iter().skip(1).map(|&word| c_text(word)) {
        match apply_flag(&mut Job::default(), &flag) {
            Ok(()) => lock(&FLAGS).push(flag),
            Err(error) => eprintln!("warning: ignoring {flag}: {error}"),
        }
    }
}
