//! Each kind of operand as bits of a word, and back. The two directions are side by side so that they stay inverses.

use limpid_mc::PhysReg;

use super::{Mem, Operand};
use crate::isa::{Extend, Form, Kind, Mode, logical_immediate, logical_value, reg};

/// `word` with a register in it, if the operand can be that register.
#[inline]
pub fn with_register(word: u32, form: &Form, register: PhysReg) -> Option<u32> {
    let number = u32::from(register.0 & 31);
    let suits = match form.kind {
        Kind::Gpr { sp: false, .. } => reg::is_gpr(register) && register != reg::SP,
        Kind::Gpr { .. } | Kind::Base { .. } => register <= reg::SP,
        Kind::Scalar(_) | Kind::Vector(_) | Kind::List(..) => reg::is_vector(register),
        _ => false,
    };
    let [(first, length), (second, second_length), _] = form.field.0;
    (suits && number >> length == 0)
        .then(|| word | number << first | if second_length == 0 { 0 } else { number << second })
}

fn signed(value: i64, scale: i64, width: u32) -> Option<i64> {
    (value % scale == 0 && matches!((value / scale) >> (width - 1), 0 | -1))
        .then(|| (value / scale) & ((1 << width) - 1))
}

fn sign_extended(bits: i64, width: u32) -> i64 {
    bits << (64 - width) >> (64 - width)
}

fn truncated(value: i64, size: u8) -> i64 {
    if size == 8 { value } else { value & 0xFFFF_FFFF }
}

/// The fields `hw:imm16` for a value with one chunk that is not zero.
fn single_chunk(value: i64) -> Option<i64> {
    let chunk = (value.trailing_zeros() & 63) / 16;
    let rest = (value as u64 >> (chunk * 16)) as i64;
    (rest >> 16 == 0).then_some(i64::from(chunk) << 16 | rest)
}

/// `word`, which has the operands before this one, with an immediate in it, if that fits.
#[inline]
pub fn with_immediate(word: u32, form: &Form, value: i64) -> Option<u32> {
    let width = form.field.width();
    let within = |size: u8| (0..i64::from(size) * 8).contains(&value).then_some(i64::from(size) * 8);
    let bits = match form.kind {
        Kind::Unsigned | Kind::Index | Kind::Float | Kind::Named(_) | Kind::Cond { inverted: false } => value,
        Kind::Cond { .. } => (value < 14).then_some(value ^ 1)?,
        Kind::Signed(scale) | Kind::Rel(scale) => signed(value, scale.into(), width)?,
        Kind::Page => signed(value, 4096, width)?,
        Kind::Reversed => (1i64 << width).checked_sub(value)?,
        Kind::Lsl(scale) => (value % i64::from(scale) == 0).then(|| value / i64::from(scale))?,
        Kind::Shift { size, ror } => (value & 63 < i64::from(size) * 8 && (ror || value >> 6 != 3)).then_some(value)?,
        Kind::Extend { x } => (value & 7 <= 4 && (value >> 3 & 3 == 3) == x).then_some(value)?,
        Kind::Add if value >> 12 == 0 => value,
        Kind::Add => (value & !0xFFF000 == 0).then_some(1 << 12 | value >> 12)?,
        Kind::Logical(size) => logical_immediate(value, size)?.into(),
        Kind::Move { size, inverted: false } => single_chunk(truncated(value, size))?,
        Kind::Move { size, .. } if single_chunk(truncated(value, size)).is_none() => {
            single_chunk(truncated(!value, size))?
        }
        Kind::Bytes => value
            .to_be_bytes()
            .iter()
            .try_fold(0, |bits, &byte| matches!(byte, 0 | 0xFF).then_some(bits << 1 | i64::from(byte & 1)))?,
        Kind::LslAmount(size) => within(size).map(|bits| (-value & (bits - 1)) << (width / 2) | (bits - 1 - value))?,
        Kind::Lsb(size) => within(size).map(|bits| -value & (bits - 1))?,
        Kind::Width { size, insert } => {
            let bits = i64::from(size) * 8;
            let rotation = i64::from(word >> 16 & 63);
            let lowest = if insert { -rotation & (bits - 1) } else { rotation };
            (1..=bits - lowest).contains(&value).then(|| if insert { value - 1 } else { lowest + value - 1 })?
        }
        _ => return None,
    };
    (bits >> width == 0).then(|| word | form.field.scatter(bits as u32))
}

/// `word` with an address in it, if that fits. A symbol's offset is left to its relocation.
#[inline]
pub fn with_address(word: u32, mode: Mode, size: u8, mem: &Mem) -> Option<u32> {
    const SCALED: u32 = 1 << 24;
    let word = (mem.base <= reg::SP).then_some(word | u32::from(mem.base.0) << 5)?;
    let offset = mem.offset;
    let log2 = size.trailing_zeros();
    match (mode, mem.index, mem.symbol.is_some()) {
        (Mode::Scaled, None, true) => Some(word),
        (_, _, true) => None,
        (Mode::Scaled, None, _) if offset & !(0xFFF << log2) == 0 => Some(word | (offset as u32) >> log2 << 10),
        (Mode::Scaled | Mode::Unscaled, None, _) => Some(word & !SCALED | (signed(offset.into(), 1, 9)? as u32) << 12),
        (Mode::Scaled | Mode::IndexW | Mode::IndexX, Some((index, extend, shift)), _) => {
            let is_valid = offset == 0 && extend as u8 & 2 != 0 && [0, log2].contains(&shift.into());
            let fields = u32::from(index.0 & 31) << 16 | (extend as u32) << 13 | u32::from(shift != 0) << 12;
            (is_valid && reg::is_gpr(index) && index != reg::SP)
                .then_some(word & !(SCALED | 0xE000) | 0x20_0800 | fields)
        }
        (Mode::Pair, None, _) => Some(word | (signed(offset.into(), i64::from(size / 2), 7)? as u32) << 15),
        (Mode::Base, None, _) => (offset == 0).then_some(word),
        _ => None,
    }
}

/// What `word` holds for an explicit operand. Not every result encodes as the same bits again.
pub fn operand_of(word: u32, form: &Form) -> Option<Operand> {
    let bits = i64::from(form.field.gather(word));
    let width = form.field.width();
    let number = (word >> form.field.0[0].0 & ((1 << form.field.0[0].1) - 1)) as u8;
    let general = |number| if number == 31 { reg::ZR } else { reg::x(number) };
    Some(Operand::Imm(match form.kind {
        Kind::Gpr { sp: false, .. } => return Some(general(number).into()),
        Kind::Gpr { .. } | Kind::Base { .. } => return Some(reg::x(number).into()),
        Kind::Scalar(_) | Kind::Vector(_) | Kind::List(..) => return Some(reg::v(number).into()),
        Kind::Mem(mode, size) => {
            let base = reg::x((word >> 5) as u8 & 31);
            let offset = match mode {
                Mode::Scaled => bits * i64::from(size),
                Mode::Unscaled => sign_extended(bits, width),
                Mode::Pair => sign_extended(bits, width) * i64::from(size / 2),
                Mode::Base => 0,
                Mode::IndexW | Mode::IndexX => {
                    let extend = [Extend::Uxtw, Extend::Uxtx, Extend::Sxtw, Extend::Sxtx]
                        [(word >> 14 & 2 | word >> 13 & 1) as usize];
                    return Some(
                        Mem::indexed(base, general(number), extend, (bits as u8 & 1) * size.ilog2() as u8).into(),
                    );
                }
            };
            return Some(Mem::at(base, offset as i32).into());
        }
        Kind::Cond { inverted } => bits ^ i64::from(inverted),
        Kind::Signed(scale) | Kind::Rel(scale) => sign_extended(bits, width) * i64::from(scale),
        Kind::Page => sign_extended(bits, width) * 4096,
        Kind::Reversed => (1 << width) - bits,
        Kind::Lsl(scale) => bits * i64::from(scale),
        Kind::Add => (bits & 0xFFF) << ((bits >> 12) * 12),
        Kind::Logical(size) => logical_value(bits as u32, size)?,
        Kind::Move { size, inverted } => {
            sign_extended((bits & 0xFFFF) << (bits >> 16 << 4) ^ -i64::from(inverted), u32::from(size) * 8)
        }
        Kind::Bytes => i64::from_le_bytes(std::array::from_fn(|byte| (bits >> byte & 1) as u8 * 0xFF)),
        Kind::LslAmount(size) => !bits & (i64::from(size) * 8 - 1),
        Kind::Lsb(size) => -bits & (i64::from(size) * 8 - 1),
        Kind::Width { insert, .. } => bits + 1 - if insert { 0 } else { i64::from(word >> 16 & 63) },
        _ => bits,
    }))
}
