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

/// The distance between stack probes, unless the function or the module gives another.
const PAGE: u64 = 4096;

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

    /// If a function must touch the stack as it grows: at least once in so many bytes.
    pub fn probe_interval(&self, attrs: &AttrSet) -> Option<u64> {
        (self.probes_stack || attrs.string("probe-stack").is_some()).then(|| {
            attrs.number("stack-probe-size").or(self.stack_probe_size).unwrap_or(PAGE).clamp(16, 1 << 20) & !15
        })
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
