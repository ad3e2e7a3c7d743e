//! Translates the flags that a front end gives LLVM's passes and code generator directly, since they do not travel in the IR.
//!
//! The words are those of a `clang -cc1` line, where the driver has already settled defaults, negations and aliases.
//! rustc's `-Cllvm-args` are read as `-mllvm`.

mod table;
mod warnings;

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;

use limpid_ir::Module;

use crate::{Error, ErrorKind};
use table::{ROWS, TAKE_A_VALUE};

/// What becomes of a flag.
enum Treatment {
    /// It becomes this flag of `limpid llc`, where `*` is what the pattern's `*` matched.
    Passed(&'static str),
    /// The same, for a module whose functions do not name their own processor and features.
    PassedAsDefault(&'static str),
    /// The same, if our optimizer runs. Otherwise LLVM's passes have heeded it.
    Steers(&'static str),
    /// LLVM's passes run in place of our optimizer, for this reason.
    NeedsLlvm(&'static str),
    /// The program is the same without it, for this reason.
    Ignored(&'static str),
    /// It asks for this, which limpid does not do.
    Refused(&'static str),
    /// The same, but only a module that passes the test is affected.
    RefusedIf(fn(&Module) -> bool, &'static str),
}

/// A pattern is one word, or a flag and its value. It may end in `*`, which matches any rest.
struct Row {
    patterns: &'static [&'static str],
    treatment: Treatment,
}

/// One flag of the line, with its value if that is a word of its own.
struct Flag<'a> {
    word: &'a [u8],
    value: Option<&'a [u8]>,
}

impl<'a> Flag<'a> {
    /// What the pattern's `*` stands for, if the flag matches.
    fn matches(&self, pattern: &str) -> Option<&'a [u8]> {
        let (pattern, text) = match (pattern.split_once(' '), self.value) {
            (Some((name, pattern)), Some(value)) if name.as_bytes() == self.word => (pattern, value),
            (None, None) => (pattern, self.word),
            _ => return None,
        };
        match pattern.strip_suffix('*') {
            Some(start) => text.strip_prefix(start.as_bytes()),
            None => (pattern.as_bytes() == text).then_some(&[]),
        }
    }

    /// The first row that matches, and what its `*` stands for.
    fn row(&self) -> Option<(&'static Row, &'a [u8])> {
        ROWS.iter().find_map(|row| Some((row, row.patterns.iter().find_map(|pattern| self.matches(pattern))?)))
    }

    fn refuse(&self, what: &str) -> Error {
        let words: Vec<&[u8]> = [self.word].into_iter().chain(self.value).collect();
        let spelling = String::from_utf8_lossy(&words.join(&b' ')).into_owned();
        Error::new(ErrorKind::Unsupported, format!("{spelling} is not supported: it asks for {what}"))
    }
}

fn split(words: &[OsString]) -> Vec<Flag<'_>> {
    let in_rows = ROWS.iter().flat_map(|row| row.patterns).filter_map(|pattern| Some(pattern.split_once(' ')?.0));
    let take_a_value: Vec<&[u8]> = in_rows.chain(TAKE_A_VALUE.iter().copied()).map(str::as_bytes).collect();
    let mut words = words.iter().map(|word| word.as_bytes());
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        let mut value = if take_a_value.contains(&word) { words.next() } else { None };
        // LLVM's own options take one dash or two.
        if word == b"-mllvm" {
            value = value.map(|option| if option.starts_with(b"--") { &option[1..] } else { option });
        }
        flags.push(Flag { word, value });
    }
    flags
}

/// Whether a flag among `words` asks for something that only LLVM's passes do.
pub fn need_llvm(words: &[OsString]) -> bool {
    split(words).iter().filter_map(Flag::row).any(|(row, _)| matches!(row.treatment, Treatment::NeedsLlvm(_)))
}

/// The level of a line's last `-O`, as in `default<O2>`. `None` for `-O0`.
pub fn level(words: &[OsString]) -> Option<&'static str> {
    match split(words).iter().rev().find_map(|flag| flag.word.strip_prefix(b"-O"))? {
        b"0" => None,
        b"" | b"1" | b"g" => Some("O1"),
        b"2" => Some("O2"),
        b"s" => Some("Os"),
        b"z" => Some("Oz"),
        _ => Some("O3"),
    }
}

/// The flags of `limpid llc` that do for `module` what `words` ask of LLVM. `optimizes` says if our optimizer runs.
pub fn translate(words: &[OsString], module: &Module, optimizes: bool) -> Result<Vec<OsString>, Error> {
    let takes_defaults = takes_defaults(module);
    let flags = split(words);
    let mut translated = warnings::translate(&Vec::from_iter(flags.iter().map(|flag| flag.word)));
    if takes_defaults {
        // clang lists all of a processor's features, most of which code generation never asks about.
        translated.push("-Wno=option-ignored".into());
    }
    for flag in flags {
        let Some((row, rest)) = flag.row() else { continue };
        match row.treatment {
            Treatment::Passed(template) => translated.push(fill(template, rest)),
            Treatment::PassedAsDefault(template) if takes_defaults => translated.push(fill(template, rest)),
            Treatment::Steers(template) if optimizes => translated.push(fill(template, rest)),
            Treatment::Refused(what) => return Err(flag.refuse(what)),
            Treatment::RefusedIf(affects, what) if affects(module) => return Err(flag.refuse(what)),
            Treatment::Steers(_)
            | Treatment::NeedsLlvm(_)
            | Treatment::PassedAsDefault(_)
            | Treatment::Ignored(_)
            | Treatment::RefusedIf(..) => {}
        }
    }
    Ok(translated)
}

fn fill(template: &str, rest: &[u8]) -> OsString {
    match template.strip_suffix('*') {
        Some(start) => [OsStr::new(start), OsStr::from_bytes(rest)].into_iter().collect(),
        None => template.into(),
    }
}

/// A function's own features win over clang's command line, but `-mattr` would win over them.
fn takes_defaults(module: &Module) -> bool {
    let names_its_own = |id| {
        let attrs = module.attributes.list(module.function(id).attrs).function();
        attrs.string("target-cpu").or(attrs.string("target-features")).is_some()
    };
    module.definitions().next().is_some() && !module.definitions().any(names_its_own)
}

/// The table, for `limpid cc --help-codegen`.
pub fn help() -> String {
    let mut text = String::from(
        "The flags of `clang -cc1` that do not travel in the IR. `limpid cc -### …` shows the ones of a command.\n\
         The first match counts, and * matches any rest. -w and the -W flags are honoured too.\n",
    );
    for Row { patterns, treatment } in ROWS {
        text.push('\n');
        for pattern in *patterns {
            let _ = writeln!(text, "  {pattern}");
        }
        let _ = match treatment {
            Treatment::Passed(flag) | Treatment::Steers(flag) => writeln!(text, "      Honoured, as {flag}"),
            Treatment::PassedAsDefault(flag) => {
                writeln!(text, "      Honoured, as {flag}, unless functions name their own")
            }
            Treatment::NeedsLlvm(reason) => writeln!(text, "      Selects LLVM's optimizer: {reason}"),
            Treatment::Ignored(reason) => writeln!(text, "      Ignored: {reason}"),
            Treatment::Refused(what) => writeln!(text, "      Refused: it asks for {what}"),
            Treatment::RefusedIf(_, what) => writeln!(text, "      Refused where it matters: it asks for {what}"),
        };
    }
    text
}
