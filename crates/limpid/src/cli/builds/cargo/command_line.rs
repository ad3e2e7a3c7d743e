//! Cargo's command line, for a subcommand that may compile.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::words::{Use, last_value, uses};

/// These neither compile nor look at the build's folders.
const NEVER_BUILD: &str = "add fetch fmt generate-lockfile help info init login logout new remove search tree uninstall \
                           update vendor version";
/// The others of Cargo's own. Any further name is an alias or another program, whose options may mean anything.
const BUILT_IN: &str =
    "b bench build c check clean d doc fix install metadata package publish r run rustc rustdoc t test";

pub struct CommandLine {
    pub words: Vec<OsString>,
    /// The index of the subcommand.
    subcommand: usize,
}

impl CommandLine {
    /// `None` if there is nothing to compile.
    pub fn new(words: &[OsString]) -> Option<Self> {
        let values = uses(words, &["--config", "--color", "--explain", "-C", "-Z"]);
        let is_subcommand = |&index: &usize| {
            !words[index].to_string_lossy().starts_with(['-', '+']) && !values.iter().any(|it| it.index == index)
        };
        let line = Self { words: words.to_vec(), subcommand: (0..words.len()).find(is_subcommand)? };
        (!line.is_one_of(NEVER_BUILD)).then_some(line)
    }

    fn is_one_of(&self, names: &str) -> bool {
        names.split(' ').any(|name| self.words[self.subcommand] == name)
    }

    pub fn is_built_in(&self) -> bool {
        self.is_one_of(BUILT_IN)
    }

    pub fn installs(&self) -> bool {
        self.is_one_of("install")
    }

    /// The `+NAME` that rustup takes.
    pub fn toolchain(&self) -> Option<&OsString> {
        self.words.first().filter(|word| word.to_string_lossy().starts_with('+'))
    }

    pub fn value(&self, name: &str) -> Option<&OsStr> {
        last_value(&self.words, name)
    }

    /// Each use of an option that Cargo takes with any subcommand.
    pub fn global(&self, name: &str) -> Vec<Use<'_>> {
        uses(if self.is_built_in() { &self.words } else { &self.words[..self.subcommand] }, &[name])
    }

    /// Adds a `--config`, where it wins over the user's.
    pub fn set_build_folder(&mut self, folder: &Path) {
        let index = self.global("--config").pop().map_or(0, |it| it.index + 1).max(self.subcommand);
        // A JSON string is a TOML string.
        let path = serde_json::Value::from(folder.to_string_lossy());
        self.words.insert(index, format!("--config=build.build-dir={path}").into());
        if index == self.subcommand {
            self.subcommand += 1;
        }
    }
}
