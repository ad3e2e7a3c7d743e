//! Options in the style of Cargo and rustc: `--name VALUE`, `--name=VALUE`, `-C VALUE` and `-CVALUE`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// One use of an option.
pub struct Use<'a> {
    /// The index of the word that holds the value.
    pub index: usize,
    pub value: &'a OsStr,
}

/// Each use of an option, under any of its names, up to a `--`.
pub fn uses<'a>(words: &'a [OsString], names: &[&str]) -> Vec<Use<'a>> {
    let mut found = Vec::new();
    let mut words = words.iter().enumerate().take_while(|&(_, word)| word != "--");
    while let Some((index, word)) = words.next() {
        for name in names {
            let is_long = name.starts_with("--");
            match word.as_bytes().strip_prefix(name.as_bytes()) {
                Some([]) => found.extend(words.next().map(|(index, value)| Use { index, value })),
                Some([b'=', value @ ..]) => found.push(Use { index, value: OsStr::from_bytes(value) }),
                Some(value) if !is_long => found.push(Use { index, value: OsStr::from_bytes(value) }),
                _ => {}
            }
        }
    }
    found
}

pub fn last_value<'a>(words: &'a [OsString], name: &str) -> Option<&'a OsStr> {
    uses(words, &[name]).pop().map(|it| it.value)
}

/// The two sides of `KEY=VALUE`.
pub fn key_and_value(word: &[u8]) -> (&[u8], Option<&OsStr>) {
    match word.iter().position(|&byte| byte == b'=') {
        Some(equals) => (&word[..equals], Some(OsStr::from_bytes(&word[equals + 1..]))),
        None => (word, None),
    }
}
