//! The names of passes, stages, opcodes and pressure sets, which events hold as `&'static str`.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// Each word is kept once until the process ends. A compiler has only so many.
pub(crate) fn intern(word: &str) -> &'static str {
    static WORDS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut words = WORDS.lock().unwrap_or_else(PoisonError::into_inner);
    words.get(word).copied().unwrap_or_else(|| {
        let word: &'static str = String::from(word).leak();
        words.insert(word);
        word
    })
}
