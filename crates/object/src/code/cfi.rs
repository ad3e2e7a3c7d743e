//! Unwind rules, as changes to the state at a function's entry.
//!
//! Registers have their DWARF numbers. At entry the canonical frame address (CFA) is `rsp + 8` on x86-64, with the
//! return address below it, and `sp` on AArch64, with the return address in `x30`.

/// A rule that holds from `offset` on: the offset just after the instruction that caused it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cfi {
    pub offset: u32,
    pub op: CfiOp,
}

/// Each is the `.cfi_` directive of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CfiOp {
    DefCfa {
        register: u16,
        offset: i32,
    },
    DefCfaRegister(u16),
    DefCfaOffset(i32),
    /// `register` is saved at CFA + `offset`.
    Offset {
        register: u16,
        offset: i32,
    },
    /// `register` is saved in the register `holder`.
    Register {
        register: u16,
        holder: u16,
    },
    Restore(u16),
    SameValue(u16),
    Undefined(u16),
    RememberState,
    RestoreState,
    /// One raw byte of a DWARF call frame program.
    Escape(u8),
}
