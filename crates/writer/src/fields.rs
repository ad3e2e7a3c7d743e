//! The small encodings that several kinds of record share.

use limpid_ir::metadata::NodeKind;
use limpid_ir::{Align, InstFlags, Opcode};
use limpid_reader::format::{FLOAT_OPERATORS, INTEGER_OPERATORS, cast_code};

/// A signed number, with its sign in the lowest bit. The lowest number is minus zero.
#[inline]
pub fn rotate(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

/// The words of a wide integer, without the zeros at its top but at least one.
pub fn active_words(words: &[u64]) -> impl ExactSizeIterator<Item = u64> {
    let last = words.iter().rposition(|&word| word != 0).unwrap_or(0);
    words[..=last].iter().map(|&word| rotate(word as i64))
}

#[inline]
pub fn alignment(align: Align) -> u64 {
    u64::from(align.log2()) + 1
}

/// The flags of any operator but `getelementptr`. Those that share a bit never meet on one opcode.
#[inline]
pub fn operator_flags(flags: InstFlags) -> u64 {
    const LOWEST: InstFlags = InstFlags::NUW
        .union(InstFlags::EXACT)
        .union(InstFlags::DISJOINT)
        .union(InstFlags::NNEG)
        .union(InstFlags::SAMESIGN);
    u64::from((flags & InstFlags::FAST).bits())
        | u64::from(flags.intersects(LOWEST))
        | u64::from(flags.contains(InstFlags::NSW)) << 1
}

#[inline]
pub fn gep_flags(flags: InstFlags) -> u64 {
    u64::from(flags.contains(InstFlags::INBOUNDS))
        | u64::from(flags.intersects(InstFlags::INBOUNDS | InstFlags::NUSW)) << 1
        | u64::from(flags.contains(InstFlags::NUW)) << 2
}

#[inline]
pub fn binary_operator(opcode: Opcode) -> u64 {
    let integer = INTEGER_OPERATORS.iter().position(|&each| each == opcode);
    let code = integer.or_else(|| FLOAT_OPERATORS.iter().position(|&each| each == Some(opcode)));
    code.expect("the opcode is binary") as u64
}

#[inline]
pub fn cast_operator(opcode: Opcode) -> u64 {
    use cast_code::*;
    match opcode {
        Opcode::Trunc => TRUNC,
        Opcode::ZExt => ZEXT,
        Opcode::SExt => SEXT,
        Opcode::FPToUI => FP_TO_UI,
        Opcode::FPToSI => FP_TO_SI,
        Opcode::UIToFP => UI_TO_FP,
        Opcode::SIToFP => SI_TO_FP,
        Opcode::FPTrunc => FP_TRUNC,
        Opcode::FPExt => FP_EXT,
        Opcode::PtrToInt => PTR_TO_INT,
        Opcode::PtrToAddr => PTR_TO_ADDR,
        Opcode::IntToPtr => INT_TO_PTR,
        Opcode::BitCast => BIT_CAST,
        Opcode::AddrSpaceCast => ADDR_SPACE_CAST,
        _ => unreachable!("the opcode is a cast"),
    }
}

pub fn node_code(kind: NodeKind) -> u32 {
    (0..64).find(|&code| NodeKind::from_code(code) == Some(kind)).expect("the node is debug info")
}
