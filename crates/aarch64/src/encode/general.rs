//! The encoder for any row and any operands.

use limpid_mc::code::{CodeBuffer, Referent};
use limpid_mc::{InstrFlags, Opcode};
use limpid_object::RelocKind;

use super::branch::{BIT_TEST, CONDITIONAL, distance_field};
use super::fields::{with_address, with_immediate, with_register};
use super::{Emit, FixupKind, Modifier, Operand, Symbol};
use crate::isa::{Form, Kind, Row, Usage, desc_of, op};

/// Appends an instruction whose operands are those of its `InstrDesc`, tied ones included. Further ones are ignored.
///
/// The operands must fit, except that an address may have any offset: see [`Emit::access`].
pub fn encode(buffer: &mut CodeBuffer, opcode: Opcode, operands: &[Operand]) {
    let forms = Row::of(opcode).forms().iter().filter(|form| form.is_explicit());
    append(buffer, opcode, forms.map(|form| &operands[usize::from(form.index)]));
}

/// The same, with the operands as assembly writes them.
pub fn encode_written(buffer: &mut CodeBuffer, opcode: Opcode, operands: &[Operand]) {
    append(buffer, opcode, operands.iter());
}

#[inline(always)]
fn append<'a>(buffer: &mut CodeBuffer, opcode: Opcode, operands: impl Iterator<Item = &'a Operand> + Clone) {
    match try_encode(opcode, operands.clone()) {
        Some(word) => word.append_to(buffer),
        None => expand(buffer, opcode, operands.copied().collect()),
    }
}

/// What takes more than one word.
fn expand(buffer: &mut CodeBuffer, opcode: Opcode, mut operands: smallvec::SmallVec<[Operand; 4]>) {
    match (opcode, &mut operands[..]) {
        (op::MOVi32imm, &mut [Operand::Reg(to), Operand::Imm(value)]) => buffer.mov_imm(to, value & 0xFFFF_FFFF),
        (op::MOVi64imm, &mut [Operand::Reg(to), Operand::Imm(value)]) => buffer.mov_imm(to, value),
        (op::MOVaddr, &mut [Operand::Reg(to), Operand::Symbol(symbol, offset)]) => {
            buffer.address(to, symbol.referent, offset)
        }
        (op::LOADgot, &mut [Operand::Reg(to), Operand::Symbol(symbol, 0)]) => {
            let modifier = if symbol.modifier == Modifier::None { Modifier::Got } else { symbol.modifier };
            buffer.load_entry(to, Symbol { modifier, ..symbol });
        }
        (_, [.., Operand::Mem(mem)]) if mem.offset != 0 && mem.symbol.is_none() => {
            *mem = buffer.within_reach(opcode, *mem);
            encode_written(buffer, opcode, &operands);
        }
        _ => panic!("{} cannot take {operands:?}", desc_of(opcode).name),
    }
}

/// An encoded instruction, and the symbol that is still to go into it with its relocation type and addend.
pub(crate) struct Word {
    pub bits: u32,
    pub symbol: Option<(Symbol, FixupKind, RelocKind, i64)>,
}

/// `None` if the operands do not fit the row.
#[inline]
pub(crate) fn try_encode<'a>(opcode: Opcode, mut operands: impl Iterator<Item = &'a Operand>) -> Option<Word> {
    let row = Row::of(opcode);
    let mut word = (row.usage != Usage::Pseudo).then_some(Word { bits: row.bits, symbol: None })?;
    for form in row.forms().iter().filter(|form| form.is_explicit()) {
        let mut refer = |symbol: Symbol, fixup, offset| {
            word.symbol = Some((symbol, fixup, symbol.modifier.relocation(fixup)?, offset));
            Some(())
        };
        word.bits = match (operands.next()?, form.kind) {
            (&Operand::Reg(register), _) => with_register(word.bits, form, register)?,
            (&Operand::Imm(value), _) => with_immediate(word.bits, form, value)?,
            (Operand::Mem(mem), Kind::Mem(mode, size)) => {
                mem.symbol.map_or(Some(()), |symbol| refer(symbol, FixupKind::Access(size), mem.offset.into()))?;
                with_address(word.bits, mode, size, mem)?
            }
            (&Operand::Symbol(symbol, offset), _) => {
                refer(symbol, place_of(opcode, form)?, offset)?;
                word.bits | u32::from(symbol.modifier == Modifier::TpRelHigh) << 22
            }
            _ => return None,
        };
    }
    Some(word)
}

/// Whether the operand at `index` in the instruction's `InstrDesc` can be this number.
pub(crate) fn takes_immediate(opcode: Opcode, index: usize, value: i64) -> bool {
    let row = Row::of(opcode);
    let form = row.forms().iter().find(|form| form.is_explicit() && usize::from(form.index) == index);
    form.is_some_and(|form| with_immediate(row.bits, form, value).is_some())
}

fn place_of(opcode: Opcode, form: &Form) -> Option<FixupKind> {
    Some(match (form.kind, form.field.width()) {
        (Kind::Page, _) => FixupKind::Page,
        (Kind::Add, _) => FixupKind::Add,
        (Kind::Rel(1), _) => FixupKind::Adr,
        (Kind::Rel(_), 26) if opcode == op::BL => FixupKind::Call,
        (Kind::Rel(_), 26) => FixupKind::Jump,
        (Kind::Rel(_), 14) => FixupKind::Branch14,
        (Kind::Rel(_), _) if desc_of(opcode).is(InstrFlags::BRANCH) => FixupKind::Branch19,
        (Kind::Rel(_), _) => FixupKind::Literal,
        _ => return None,
    })
}

impl Word {
    #[inline]
    pub fn append_to(self, buffer: &mut CodeBuffer) {
        if let Some((symbol, fixup, kind, addend)) = self.symbol {
            match (symbol.referent, fixup, distance_field(fixup)) {
                (Referent::Label(label), FixupKind::Branch19 | FixupKind::Branch14, _) if addend == 0 => {
                    let kind = if fixup == FixupKind::Branch19 { &CONDITIONAL } else { &BIT_TEST };
                    return buffer.branch(kind, self.bits, label, false);
                }
                (Referent::Label(label), _, Some(field)) => buffer.fixup(buffer.offset(), field, label, addend),
                (referent, ..) => buffer.reloc(buffer.offset(), kind, referent, addend),
            }
        }
        buffer.put_u32(self.bits);
    }
}
