//! Takes a record's operands in order, and decodes the small encodings that several kinds of record share.

use super::fault::{OrMalformed, Result, ensure, malformed};
use super::format::{FLOAT_OPERATORS, INTEGER_OPERATORS, cast_code::*};
use limpid_ir::{Align, InstFlags, Opcode, Type, TypeKind, Types};

#[derive(Clone, Copy)]
pub struct Fields<'r>(pub &'r [u64]);

const TOO_SHORT: &str = "a record has too few operands";

impl<'r> Fields<'r> {
    #[inline(always)]
    pub fn next(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().or_malformed(TOO_SHORT)
    }

    #[inline(always)]
    pub fn array<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (&first, rest) = self.0.split_first_chunk().or_malformed(TOO_SHORT)?;
        self.0 = rest;
        Ok(first)
    }

    /// An operand that older versions, or the usual case, leave out.
    #[inline(always)]
    pub fn or_zero(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, count: u64) -> Result<&'r [u64]> {
        self.0.split_off(..count as usize).or_malformed(TOO_SHORT)
    }

    /// A length, and that many bytes.
    pub fn counted_bytes(&mut self) -> Result<Box<[u8]>> {
        let length = self.next()?;
        Ok(self.take(length)?.iter().map(|&byte| byte as u8).collect())
    }

    /// Bytes up to a zero.
    pub fn terminated_bytes(&mut self) -> Result<Box<[u8]>> {
        let length = self.0.iter().position(|&byte| byte == 0).or_malformed(TOO_SHORT)?;
        Ok(self.take(length as u64 + 1)?[..length].iter().map(|&byte| byte as u8).collect())
    }

    /// Appends the two bounds of a range of `bits`-wide integers, each zero-extended to whole words.
    pub fn range(&mut self, bits: u64, words: &mut Vec<u64>) -> Result<()> {
        // Front ends give ranges to machine integers. The bound keeps a short record from asking for many words.
        ensure((1..=4096).contains(&bits), "a range has an impossible width")?;
        let counts = if bits > 64 { self.next().map(|both| [both & 0xffff_ffff, both >> 32])? } else { [1, 1] };
        for count in counts {
            let given = self.take(count)?.iter().map(|&word| unrotate(word) as u64);
            words.extend(given.chain(std::iter::repeat(0)).take(bits.div_ceil(64) as usize));
            if let Some(top) = words.last_mut() {
                *top &= u64::MAX >> (bits.next_multiple_of(64) - bits);
            }
        }
        Ok(())
    }
}

/// Decodes a signed number whose sign is its lowest bit. Minus zero is the lowest number.
#[inline(always)]
pub fn unrotate(encoded: u64) -> i64 {
    match encoded {
        1 => i64::MIN,
        _ if encoded & 1 == 0 => (encoded >> 1) as i64,
        _ => -((encoded >> 1) as i64),
    }
}

/// Decodes one more than the logarithm of an alignment, or zero for none.
#[inline(always)]
pub fn alignment(encoded: u64) -> Result<Option<Align>> {
    match encoded {
        0 => Ok(None),
        1..=33 => Ok(Some(Align::from_log2(encoded as u8 - 1))),
        _ => malformed("an alignment is too large"),
    }
}

#[inline(always)]
pub fn flag(set: u64, flag: InstFlags) -> InstFlags {
    if set != 0 { flag } else { InstFlags::empty() }
}

#[inline(always)]
pub fn fast_math(encoded: u64) -> InstFlags {
    flag(encoded & 1, InstFlags::FAST) | InstFlags::from_bits_retain(encoded as u32) & InstFlags::FAST
}

#[inline(always)]
pub fn wrap_flags(encoded: u64) -> InstFlags {
    flag(encoded & 1, InstFlags::NUW) | flag(encoded & 2, InstFlags::NSW)
}

#[inline(always)]
pub fn gep_flags(encoded: u64) -> InstFlags {
    flag(encoded & 1, InstFlags::INBOUNDS) | flag(encoded & 3, InstFlags::NUSW) | flag(encoded & 4, InstFlags::NUW)
}

/// The operation and flags of a binary operator on values of type `ty`.
#[inline(always)]
pub fn binary(types: &Types, ty: Type, code: u64, flags: u64) -> Result<(Opcode, InstFlags)> {
    use Opcode::*;
    let decoded = match types.kind(types.scalar(ty)) {
        TypeKind::Int(_) => INTEGER_OPERATORS.get(code as usize).map(|&opcode| match opcode {
            Add | Sub | Mul | Shl => (opcode, wrap_flags(flags)),
            UDiv | SDiv | LShr | AShr => (opcode, flag(flags & 1, InstFlags::EXACT)),
            Or => (opcode, flag(flags & 1, InstFlags::DISJOINT)),
            _ => (opcode, InstFlags::empty()),
        }),
        TypeKind::Float(_) => {
            FLOAT_OPERATORS.get(code as usize).copied().flatten().map(|opcode| (opcode, fast_math(flags)))
        }
        _ => None,
    };
    decoded.or_malformed("a binary operator does not apply to its operands' type")
}

/// A type's lanes, if it is a vector, and its scalar.
#[inline(always)]
pub fn shape(types: &Types, ty: Type) -> (Option<(u32, bool)>, &TypeKind) {
    match types.kind(ty) {
        &TypeKind::Vector { element, len, scalable } => (Some((len, scalable)), types.kind(element)),
        scalar => (None, scalar),
    }
}

/// The operation of a cast, after checking that it applies to the types.
#[inline(always)]
pub fn cast(types: &Types, code: u64, from: Type, to: Type) -> Result<Opcode> {
    use {Opcode::*, TypeKind::*};
    let ((from_lanes, source), (to_lanes, target)) = (shape(types, from), shape(types, to));
    let opcode = match (code, source, target) {
        (TRUNC, Int(from), Int(to)) if from > to => Some(Trunc),
        (ZEXT, Int(from), Int(to)) if from < to => Some(ZExt),
        (SEXT, Int(from), Int(to)) if from < to => Some(SExt),
        (FP_TO_UI, Float(_), Int(_)) => Some(FPToUI),
        (FP_TO_SI, Float(_), Int(_)) => Some(FPToSI),
        (UI_TO_FP, Int(_), Float(_)) => Some(UIToFP),
        (SI_TO_FP, Int(_), Float(_)) => Some(SIToFP),
        (FP_TRUNC, Float(from), Float(to)) if from.bits() > to.bits() => Some(FPTrunc),
        (FP_EXT, Float(from), Float(to)) if from.bits() < to.bits() => Some(FPExt),
        // We read the byte types of LLVM 23 as integers, and those reach pointers by `bitcast`.
        (PTR_TO_INT | BIT_CAST, Pointer { .. }, Int(_)) => Some(PtrToInt),
        (INT_TO_PTR | BIT_CAST, Int(_), Pointer { .. }) => Some(IntToPtr),
        (BIT_CAST, Pointer { .. }, Pointer { .. }) if source == target && types.bits(from) == types.bits(to) => {
            return Ok(BitCast);
        }
        (BIT_CAST, Int(_) | Float(_), Int(_) | Float(_)) if types.bits(from) == types.bits(to) => return Ok(BitCast),
        (BIT_CAST, X86Amx, Int(_) | Float(_)) | (BIT_CAST, Int(_) | Float(_), X86Amx) => return Ok(BitCast),
        (ADDR_SPACE_CAST, Pointer { .. }, Pointer { .. }) if source != target => Some(AddrSpaceCast),
        (PTR_TO_ADDR, Pointer { .. }, Int(_)) => Some(PtrToAddr),
        _ => None,
    };
    opcode.filter(|_| from_lanes == to_lanes).or_malformed("a cast does not apply to its types")
}
