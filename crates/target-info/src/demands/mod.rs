//! What limpid does with each name by which a module can ask for something that its instructions do not say.
//!
//! Every name that LLVM acts on is in one row of one table, as honoured, safe to ignore, or refused. Ignoring a
//! permission or a hint only costs speed. Ignoring a demand, such as for retpolines, would give another program than the
//! one asked for. A name that is in no table is one that LLVM ignores too.
//!
//! Each target has the table of its own features.
//! The driver refuses by these tables, and a conformance test compares them with LLVM's own lists.

mod attributes;
mod metadata;

pub use attributes::{ATTRIBUTES, BUNDLES, CALLEE_ATTRIBUTES};
pub use metadata::{ATTACHMENTS, MODULE_FLAGS, NAMED_METADATA};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Honoured,
    /// Why the program is the same without it.
    Ignored(&'static str),
    /// What it comes from, such as a flag of clang's.
    Refused(&'static str),
    /// Honoured with these values, and else as [`Verdict::Refused`].
    Only(&'static [&'static str], &'static str),
}

impl Verdict {
    /// If a name with this value is refused, what it comes from.
    pub fn refusal(self, value: &[u8]) -> Option<&'static str> {
        match self {
            Verdict::Refused(source) => Some(source),
            Verdict::Only(values, source) => values.iter().all(|it| it.as_bytes() != value).then_some(source),
            Verdict::Honoured | Verdict::Ignored(_) => None,
        }
    }
}

/// Names of one kind. Each row has a verdict, and the names that share it with `, ` between them.
pub struct Table {
    /// What the names are, as a noun: "module flag".
    pub kind: &'static str,
    pub rows: &'static [(Verdict, &'static str)],
}

impl Table {
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, Verdict)> {
        self.rows.iter().flat_map(names_of)
    }

    /// The few entries that can refuse, which are all that a compilation has to look for.
    pub fn refusing(&self) -> impl Iterator<Item = (&'static str, Verdict)> {
        self.rows.iter().filter(|row| matches!(row.0, Verdict::Refused(_) | Verdict::Only(..))).flat_map(names_of)
    }

    pub fn verdict(&self, name: &[u8]) -> Option<Verdict> {
        self.entries().find(|entry| entry.0.as_bytes() == name).map(|entry| entry.1)
    }
}

fn names_of(&(verdict, names): &(Verdict, &'static str)) -> impl Iterator<Item = (&'static str, Verdict)> {
    names.split(',').map(move |name| (name.trim_ascii_start(), verdict))
}
