//! Unwind rules, as changes to the state at a function's entry.
//!
//! They say where the canonical frame address (CFA) and the saved registers are, and each unwind format encodes them in
//! its own way. Registers have the numbers that the architecture's ABI gives them for DWARF.

use limpid_platform::Arch;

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
    /// AArch64's return address has just been signed, or is so no longer.
    NegateRaState,
    /// One raw byte of a DWARF call frame program. Only assembly makes these.
    Escape(u8),
}

/// What an unwinder assumes at a function's entry.
#[derive(Clone, Copy, Debug)]
pub struct InitialFrameState {
    pub stack_pointer: u16,
    /// The CFA's offset from the stack pointer. If it is not 0, the call has pushed the return address.
    pub cfa_offset: i32,
    pub return_address: u8,
}

impl InitialFrameState {
    pub const fn of(arch: Arch) -> Self {
        match arch {
            Arch::X86_64 => Self { stack_pointer: 7, cfa_offset: 8, return_address: 16 },
            Arch::AArch64 => Self { stack_pointer: 31, cfa_offset: 0, return_address: 30 },
        }
    }

    pub fn rules(self) -> impl Iterator<Item = CfiOp> {
        let cfa = CfiOp::DefCfa { register: self.stack_pointer, offset: self.cfa_offset };
        let pushed = CfiOp::Offset { register: self.return_address.into(), offset: -self.cfa_offset };
        [cfa].into_iter().chain((self.cfa_offset != 0).then_some(pushed))
    }
}
