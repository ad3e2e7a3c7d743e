//! Which protections of its control flow a function asks for.

use limpid_ir::AttrSet;

use crate::Options;

/// Which functions sign their return address, with AArch64's pointer authentication.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReturnSigning {
    #[default]
    Never,
    /// Those that save it on the stack.
    WhereSaved,
    Always,
}

/// A place that an indirect branch may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landing {
    /// The start of a function.
    Call,
    /// A block whose address is taken, a landing pad, or where `longjmp` comes back.
    Jump,
    /// A block in a jump table.
    Case,
}

impl Options {
    /// Whether a function must mark each [`Landing`].
    pub fn marks_landings(&self, attrs: &AttrSet) -> bool {
        self.branch_protection || attrs.string("branch-target-enforcement").is_some_and(|value| value != b"false")
    }

    pub fn signs_returns(&self, attrs: &AttrSet) -> ReturnSigning {
        match attrs.string("sign-return-address") {
            None => self.return_signing,
            Some(b"none") => ReturnSigning::Never,
            Some(b"all") => ReturnSigning::Always,
            Some(_) => ReturnSigning::WhereSaved,
        }
    }
}
