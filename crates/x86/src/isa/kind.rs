//! The kinds of operands, and their places in an encoding. The build script includes this file too.

use super::FixedRegister;

/// What an operand is. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Gpr(u8),
    Xmm,
    Ymm,
    St,
    Segment,
    /// Size 0 is an address alone.
    Mem(u8),
    /// Memory with a vector of indices.
    Vsib {
        ymm: bool,
        size: u8,
    },
    /// Sign-extended to the size of the operation.
    Imm(u8),
    /// An immediate byte that is not extended.
    Byte,
    Rel(u8),
    /// Spelled as part of the mnemonic.
    Cond,
    /// A register that assembly names, and the opcode implies.
    Fixed(FixedRegister, u8),
    /// The count of a shift by one.
    One,
}

/// Where an operand is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Reg,
    Rm,
    Vvvv,
    RegAndVvvv,
    /// Every register field, for idioms such as `xor eax, eax`.
    All,
    Opcode,
    /// The top of the immediate byte.
    Is4,
    Other,
}
