//! `llc`'s flags: one or two dashes, and a value after `=` or in the next word.
//!
//! A flag is a row of a table, which also gives the help text and the suggestion for a misspelling. The table here
//! holds those that shape a [`Job`]; the command line has another for files and reports.

mod table;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

pub use table::JOB_FLAGS;

use crate::Error;
use crate::driver::Job;

/// Why a value was refused, as the end of a sentence that starts with the flag.
pub type Refusal = String;

pub enum Action<T> {
    /// Takes no value, or `=true` or `=false`.
    Switch(fn(&mut T, bool)),
    /// Needs a value, which the help calls by this name.
    Value(&'static str, fn(&mut T, &OsStr) -> Result<(), Refusal>),
}

pub struct Flag<T> {
    pub name: &'static str,
    pub action: Action<T>,
    #[cfg(feature = "cli")]
    pub help: &'static str,
}

/// A word that starts with a dash, taken apart.
#[derive(Clone, Copy)]
pub struct Spelling<'a> {
    pub name: &'a [u8],
    value: Option<&'a OsStr>,
}

impl<'a> Spelling<'a> {
    /// `None` for a word that is no flag, such as a file's name or a lone dash.
    pub fn of(word: &'a OsStr) -> Option<Self> {
        let (name, value) = match word.as_bytes() {
            [b'-', b'-', rest @ ..] | [b'-', rest @ ..] if !rest.is_empty() => {
                match (rest, rest.iter().position(|&byte| byte == b'=')) {
                    ([b'O', _], None) => (&rest[..1], Some(&rest[1..])),
                    (_, Some(equals)) => (&rest[..equals], Some(&rest[equals + 1..])),
                    (_, None) => (rest, None),
                }
            }
            _ => return None,
        };
        Some(Self { name, value: value.map(OsStr::from_bytes) })
    }

    /// Applies the flag if `table` has it, and says whether it has. A missing value is taken from `rest`.
    pub fn apply<T>(
        self,
        table: &[Flag<T>],
        target: &mut T,
        rest: &mut dyn Iterator<Item = OsString>,
    ) -> Result<bool, Error> {
        let Some(flag) = table.iter().find(|flag| flag.name.as_bytes() == self.name) else { return Ok(false) };
        let refused = |value: &OsStr, why| Error::option(format!("-{}={}: {why}", flag.name, value.display()));
        match flag.action {
            Action::Switch(set) => {
                let value = self.value.unwrap_or(OsStr::new("true"));
                let choices = [("true", true), ("false", false), ("1", true), ("0", false)];
                set(target, choice(&value.to_ascii_lowercase(), &choices).map_err(|why| refused(value, why))?);
            }
            Action::Value(placeholder, set) => {
                let missing = || Error::option(format!("-{0} needs a value: -{0}={placeholder}", flag.name));
                let value = self.value.map(OsStr::to_owned).or_else(|| rest.next()).ok_or_else(missing)?;
                set(target, &value).map_err(|why| refused(&value, why))?;
            }
        }
        Ok(true)
    }

    pub fn unknown(self, known: impl Iterator<Item = &'static str>) -> Error {
        let name = String::from_utf8_lossy(self.name);
        match nearest(&name, known) {
            Some(nearest) => Error::option(format!("unknown flag -{name}; did you mean -{nearest}?")),
            None => Error::option(format!("unknown flag -{name}; `limpid llc --help` lists the flags")),
        }
    }
}

pub fn apply_one(job: &mut Job, flag: &str) -> Result<(), Error> {
    let spelling = Spelling::of(flag.as_ref()).ok_or_else(|| Error::option(format!("{flag:?} is not a flag")))?;
    if spelling.apply(JOB_FLAGS, job, &mut std::iter::empty())? {
        Ok(())
    } else {
        Err(spelling.unknown(JOB_FLAGS.iter().map(|flag| flag.name)))
    }
}

/// The known name that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distances = known.map(|name| (strsim::damerau_levenshtein(&word.to_lowercase(), &name.to_lowercase()), name));
    distances.min().filter(|&(distance, _)| 3 * distance <= word.len()).map(|(_, name)| name)
}

pub fn text(value: &OsStr) -> String {
    value.to_string_lossy().into_owned()
}

/// The items of a value such as `a,b`.
pub fn list(value: &OsStr) -> Vec<String> {
    value.to_string_lossy().split(',').filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

pub fn number(value: &OsStr) -> Result<u32, Refusal> {
    value.to_string_lossy().parse().map_err(|_| "expected a number".to_owned())
}

pub fn choice<T: Copy>(value: &OsStr, choices: &[(&str, T)]) -> Result<T, Refusal> {
    let names = || choices.iter().map(|&(name, _)| name);
    match choices.iter().find(|(name, _)| value == *name) {
        Some(&(_, chosen)) => Ok(chosen),
        None => Err(match nearest(&value.to_string_lossy(), names()) {
            Some(nearest) => format!("unknown value; did you mean {nearest}?"),
            None => format!("the supported values are {}", names().collect::<Vec<_>>().join(", ")),
        }),
    }
}

/// Builds a table's rows: `"name" => |target, on| …, "help";` for a switch, and `"name" = "VALUE" => …` for a value.
macro_rules! flag_table {
    ($($name:literal $(= $placeholder:literal)? => |$target:pat_param, $value:pat_param| $body:expr, $help:literal;)*) => {
        &[$($crate::flags::Flag {
            name: $name,
            action: $crate::flags::flag_table!(@action $($placeholder)?, $target, $value, $body),
            #[cfg(feature = "cli")]
            help: $help,
        },)*]
    };
    (@action, $target:pat_param, $value:pat_param, $body:expr) => {
        $crate::flags::Action::Switch(|$target, $value| $body)
    };
    (@action $placeholder:literal, $target:pat_param, $value:pat_param, $body:expr) => {
        $crate::flags::Action::Value($placeholder, |$target, $value| {
            $body;
            Ok(())
        })
    };
}
pub(crate) use flag_table;
