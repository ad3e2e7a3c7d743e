//! The parts of an instruction's bytes, shared by the typed emitters and the general encoder.

use limpid_mc::PhysReg;
use limpid_mc::code::Writer;

use super::Mem;
use crate::isa::{Encoding, Traits, reg};

/// The REX bits that `register` asks for in the field whose extension bit is `bit`. `spl` to `dil` need a bare prefix.
#[inline(always)]
pub fn rex_for(register: u8, bit: u8, is_byte: bool) -> u8 {
    let extended = if register & 8 != 0 { 0x40 | bit } else { 0 };
    extended | if is_byte & (register >> 2 == 1) { 0x40 } else { 0 }
}

#[inline(always)]
pub fn rex_for_address(mem: &Mem) -> u8 {
    let bits = |register: Option<PhysReg>, bit| register.map_or(0, |register| rex_for(register.0, bit, false));
    bits(mem.base, 1) | bits(mem.index, 2)
}

/// Writes the legacy prefixes, REX if it is needed, and `opcode`.
#[inline(always)]
pub fn legacy_head(out: &mut Writer, encoding: &Encoding, rex: u8, opcode: u32) {
    let rex = rex | encoding.rex;
    out.put(encoding.prefixes.into(), encoding.prefix_count.into());
    out.put(rex.into(), usize::from(rex != 0));
    out.put(opcode.into(), encoding.opcode_len.into());
}

/// The opcode with `number` added to its last byte.
#[inline(always)]
pub fn opcode_plus(encoding: &Encoding, number: u8) -> u32 {
    encoding.opcode + (u32::from(number) << ((encoding.opcode_len - 1) * 8))
}

#[inline(always)]
pub fn direct(reg: u8, rm: u8) -> u8 {
    0xC0 | (reg & 7) << 3 | rm & 7
}

/// Writes ModRM, SIB and the displacement. With `full` the displacement has 32 bits.
#[inline(always)]
pub fn address(out: &mut Writer, reg: u8, mem: &Mem, disp: i32, full: bool) {
    let reg = (reg & 7) << 3;
    let index = || {
        debug_assert!(mem.index != Some(reg::RSP) && mem.scale.is_power_of_two() && mem.scale <= 8);
        mem.index.map_or(0x20, |index| (mem.scale.trailing_zeros() as u8) << 6 | (index.0 & 7) << 3)
    };
    let disp_size = match mem.base {
        Some(reg::RIP) => {
            out.byte(reg | 5);
            4
        }
        Some(PhysReg(base)) => {
            let base = base & 7;
            let (mode, disp_size) = match i8::try_from(disp) {
                Ok(0) if base != 5 && !full => (0, 0),
                Ok(_) if !full => (0x40, 1),
                _ => (0x80, 4),
            };
            if mem.index.is_some() || base == 4 {
                out.put(u64::from(mode | reg | 4) | u64::from(index() | base) << 8, 2);
            } else {
                out.byte(mode | reg | base);
            }
            disp_size
        }
        None => {
            out.put(u64::from(reg | 4) | u64::from(index() | 5) << 8, 2);
            4
        }
    };
    out.put(disp as u64, disp_size);
}

/// The opcode and the immediate's size in the shortest form that holds `value`.
#[inline(always)]
pub fn narrowed(encoding: &Encoding, value: i64) -> (u32, u8) {
    let value = if encoding.imm_size == 2 { value as i16 as i32 } else { value as i32 };
    if encoding.is(Traits::IMM8) && i8::try_from(value).is_ok() {
        (encoding.opcode | 2, 1)
    } else if encoding.is(Traits::ONE) && value as u8 == 1 {
        (encoding.opcode | 0x10, 0)
    } else {
        (encoding.opcode, encoding.imm_size)
    }
}
