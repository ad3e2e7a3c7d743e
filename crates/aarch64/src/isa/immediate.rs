//! Which constants fit in an instruction, and how the others are built.

use limpid_mc::Opcode;
use smallvec::{SmallVec, smallvec};

use super::op;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    Lsl,
    Lsr,
    Asr,
    Ror,
}

impl Shift {
    pub const NAMES: [&str; 4] = ["lsl", "lsr", "asr", "ror"];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extend {
    Uxtb,
    Uxth,
    Uxtw,
    /// All 64 bits: no extension.
    Uxtx,
    Sxtb,
    Sxth,
    Sxtw,
    Sxtx,
}

impl Extend {
    pub const NAMES: [&str; 8] = ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"];
}

/// The last operand of an `rs` form.
#[inline]
pub const fn shifted(shift: Shift, amount: u32) -> i64 {
    (shift as i64) << 6 | amount as i64
}

/// The last operand of an `rx` form. The amount is at most 4.
#[inline]
pub const fn extended(extend: Extend, amount: u32) -> i64 {
    (extend as i64) << 3 | amount as i64
}

/// Whether `add`, `sub` and `cmp` take it.
#[inline]
pub const fn is_add_immediate(value: i64) -> bool {
    value & !0xFFF == 0 || value & !0xFFF000 == 0
}

#[inline]
const fn low_bits(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}

/// The fields `N:immr:imms` for a logical instruction of `size` bytes, of whose width alone `value` counts.
#[inline]
pub fn logical_immediate(value: i64, size: u8) -> Option<u32> {
    let value = if size == 8 { value as u64 } else { u64::from(value as u32) * 0x1_0000_0001 };
    if value == 0 || value == u64::MAX {
        return None;
    }
    // Rotated so that a run of ones starts at bit 0, the pattern's period is the ones below plus the zeros on top.
    let rotation = (value & value.wrapping_add(1)).trailing_zeros() & 63;
    let rotated = value.rotate_right(rotation);
    let ones = rotated.trailing_ones();
    let period = ones + rotated.leading_zeros();
    let immr = rotation.wrapping_neg() & (period - 1);
    let imms = ((period * 2).wrapping_neg() | (ones - 1)) & 63;
    (value.rotate_right(period) == value).then_some(period >> 6 << 12 | immr << 6 | imms)
}

/// The inverse of [`logical_immediate`].
pub fn logical_value(fields: u32, size: u8) -> Option<i64> {
    let period = 1 << (fields >> 12 << 6 | !fields & 63).checked_ilog2()?;
    let ones = (fields & (period - 1)) + 1;
    let value = (low_bits(ones) * (u64::MAX / low_bits(period))).rotate_right(fields >> 6 & 63);
    Some((value & low_bits(u32::from(size) * 8)) as i64)
}

/// The eight bits with which `fmov` makes `value`.
pub fn float_immediate(value: f64) -> Option<i64> {
    let bits = value.to_bits();
    let code = (bits >> 56 & 0x80 | bits >> 48 & 0x7F) as u8;
    (float_value(code).to_bits() == bits).then_some(code.into())
}

pub fn float_value(code: u8) -> f64 {
    let exponent = if code & 0x40 == 0 { 0x4000 } else { 0x3FC0 };
    f64::from_bits((u64::from(code & 0x80) << 8 | exponent | u64::from(code & 0x3F)) << 48)
}

/// An opcode that writes the register, with its immediate and that one's shift.
pub type ConstantStep = (Opcode, i64, u32);

/// The instructions that put the low `size` bytes, 4 or 8, of `value` in a register, and clear the rest.
#[inline]
pub fn constant_steps(value: i64, size: u8) -> SmallVec<[ConstantStep; 4]> {
    let (value, size) = if size == 8 && u32::try_from(value).is_err() { (value, 8) } else { (value & 0xFFFF_FFFF, 4) };
    let [zero, not, keep, or] = match size {
        8 => [op::MOVZXi, op::MOVNXi, op::MOVKXi, op::ORRXimm],
        _ => [op::MOVZWi, op::MOVNWi, op::MOVKWi, op::ORRWimm],
    };
    let chunks = || (0..u32::from(size) * 8).step_by(16).map(|shift| (value >> shift & 0xFFFF, shift));
    let differing = |background| chunks().filter(move |&(chunk, _)| chunk != background);
    let (first, background) = if differing(0xFFFF).count() < differing(0).count() { (not, 0xFFFF) } else { (zero, 0) };
    if differing(background).count() > 1 && logical_immediate(value, size).is_some() {
        return smallvec![(or, value, 0)];
    }
    let mut rest = differing(background);
    let (chunk, shift) = rest.next().unwrap_or((background, 0));
    std::iter::once((first, chunk ^ background, shift)).chain(rest.map(|(chunk, shift)| (keep, chunk, shift))).collect()
}
