//! The flags of `clang -cc1`, as clang lists them and as limpid sorts them.

use crate::{Run, limpid};

/// The table from which clang's own option parser is built. `--help` leaves some of it out.
const OPTIONS: &str = "/usr/lib/llvm-22/include/clang/Options/Options.inc";

pub struct ClangFlag {
    pub name: String,
    /// Where its value is: `Flag` for none, `Joined`, `Separate`, `JoinedOrSeparate`, and a few more.
    pub kind: String,
}

pub fn listed_by_clang() -> Vec<ClangFlag> {
    let text = std::fs::read_to_string(OPTIONS).expect("libclang-22-dev is installed");
    // OPTION(PREFIXES, OFFSET /* NAME */, ID, KIND, GROUP, ALIAS, ALIAS_ARGS, FLAGS, VISIBILITY, …
    let flag = |line: &str| {
        let (name, fields) = line.strip_prefix("OPTION(")?.split_once("/* ")?.1.split_once(" */, ")?;
        let kind = fields.split(", ").nth(1)?;
        fields.contains("CC1Option").then(|| ClangFlag { name: name.to_owned(), kind: kind.to_owned() })
    };
    text.lines().filter_map(flag).collect()
}

/// The patterns of `limpid cc --help-codegen`.
pub fn table() -> Vec<String> {
    let help = limpid().args(["cc", "--help-codegen"]).stdout_text();
    help.lines().filter(|line| line.starts_with("  -")).map(|line| line.trim().to_owned()).collect()
}

/// The names of the flags that the code generator need not hear of.
pub fn front_end() -> Vec<&'static str> {
    let lines = include_str!("front_end.txt").lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).collect()
}

impl ClangFlag {
    /// Whether this is the name, or has the start before a `*`. Some flags take one dash or two.
    pub fn is_named(&self, name: &str) -> bool {
        let (own, name) = (self.name.trim_start_matches('-'), name.trim_start_matches('-'));
        name.strip_suffix('*').map_or(own == name, |start| own.starts_with(start))
    }

    /// Whether a pattern of limpid's table is about this flag, and expects its value where clang puts it.
    pub fn fits(&self, pattern: &str) -> bool {
        match pattern.split_once(' ') {
            Some((name, _)) => self.kind.ends_with("Separate") && self.is_named(name),
            None if self.kind == "Joined" && pattern.starts_with(&self.name) => true,
            None => self.kind != "Separate" && self.is_named(pattern),
        }
    }
}
