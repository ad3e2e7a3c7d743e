//! Families of opcodes by size, and second operands in whichever form an instruction can take them.

use super::{SCRATCH, Selector};
use crate::encode::{Emit, Mem};
use crate::isa::op::*;
use crate::isa::reg::RBP;
use limpid_fast::{Address, Anchor, Class, Source};
use limpid_ir::sign_extend;
use limpid_mc::{Opcode, PhysReg};
use limpid_object::Target;

/// One operation at 1, 2, 4 and 8 bytes.
pub type BySize = [Opcode; 4];

#[inline(always)]
pub fn sized(opcodes: BySize, size: u8) -> Opcode {
    opcodes[size.trailing_zeros() as usize & 3]
}

/// The 32-bit opcode, or for 8 bytes the 64-bit one.
#[inline(always)]
pub fn pick(size: u8, narrow: Opcode, wide: Opcode) -> Opcode {
    if size == 8 { wide } else { narrow }
}

/// A two-operand instruction, with its second operand in a register, in memory or immediate.
pub struct Alu {
    pub rr: BySize,
    pub rm: BySize,
    pub ri: BySize,
}

macro_rules! alu {
    ($($name:ident: $($rr:ident)*, $($rm:ident)*, $($ri:ident)*;)*) => {
        $(pub static $name: Alu = Alu { rr: [$($rr),*], rm: [$($rm),*], ri: [$($ri),*] };)*
    };
}

alu! {
    ADD: ADD8rr ADD16rr ADD32rr ADD64rr, ADD8rm ADD16rm ADD32rm ADD64rm, ADD8ri ADD16ri ADD32ri ADD64ri32;
    ADC: ADC8rr ADC16rr ADC32rr ADC64rr, ADC8rm ADC16rm ADC32rm ADC64rm, ADC8ri ADC16ri ADC32ri ADC64ri32;
    SUB: SUB8rr SUB16rr SUB32rr SUB64rr, SUB8rm SUB16rm SUB32rm SUB64rm, SUB8ri SUB16ri SUB32ri SUB64ri32;
    SBB: SBB8rr SBB16rr SBB32rr SBB64rr, SBB8rm SBB16rm SBB32rm SBB64rm, SBB8ri SBB16ri SBB32ri SBB64ri32;
    AND: AND8rr AND16rr AND32rr AND64rr, AND8rm AND16rm AND32rm AND64rm, AND8ri AND16ri AND32ri AND64ri32;
    OR: OR8rr OR16rr OR32rr OR64rr, OR8rm OR16rm OR32rm OR64rm, OR8ri OR16ri OR32ri OR64ri32;
    XOR: XOR8rr XOR16rr XOR32rr XOR64rr, XOR8rm XOR16rm XOR32rm XOR64rm, XOR8ri XOR16ri XOR32ri XOR64ri32;
    CMP: CMP8rr CMP16rr CMP32rr CMP64rr, CMP8rm CMP16rm CMP32rm CMP64rm, CMP8ri CMP16ri CMP32ri CMP64ri32;
}

#[inline(always)]
pub fn mem(address: Address) -> Mem {
    match address.anchor {
        Anchor::Reg(base) => Mem { index: address.index, scale: address.scale, ..Mem::at(base, address.offset) },
        Anchor::Global(global) => Mem::rip(Target::Global(global), address.offset),
    }
}

#[inline(always)]
pub fn frame(offset: i32) -> Mem {
    Mem::at(RBP, offset)
}

/// A constant as a sign-extended 32-bit immediate, if it is one.
#[inline]
pub fn immediate(source: Source, class: Class) -> Option<i64> {
    let Source::Imm(bits) = source else { return None };
    i32::try_from(sign_extend(bits, class.bits.into())).ok().map(i64::from)
}

/// The register that holds `source`, which may be the scratch register.
#[inline]
pub fn in_register(s: &mut Selector, source: Source, class: Class) -> PhysReg {
    if let Source::Reg(register) = source {
        return register;
    }
    s.load_source(SCRATCH, source, class);
    SCRATCH
}

/// Emits `left op= right` at `size` bytes, which is at least the size of `class`.
#[inline]
pub fn apply(s: &mut Selector, alu: &Alu, size: u8, left: PhysReg, right: Source, class: Class) {
    match (right, immediate(right, class)) {
        (_, Some(value)) => s.code.ri(sized(alu.ri, size), left, value),
        (Source::Frame(offset), _) if class.size == size => s.code.frame_rm(sized(alu.rm, size), left, offset),
        _ => {
            let right = in_register(s, right, class);
            s.code.rr(sized(alu.rr, size), left, right);
        }
    }
}
