//! Assembly output: decodes a word, and puts names where its relocations and distances are.

use limpid_object::{Decoded, Disassembler, Operands, RelocKind, Target};

use super::syntax::spell;
use super::{Instruction, decode};
use crate::encode::{Modifier, Operand, Symbol, try_encode};
use crate::isa::{Kind, Row, op, reg};

/// The AArch64 [`Disassembler`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Printer;

impl Disassembler for Printer {
    fn decode(&self, bytes: &[u8]) -> Option<Decoded> {
        let instruction = decode(u32::from_le_bytes(*bytes.first_chunk()?));
        let relative = instruction.and_then(|Instruction { opcode, operands }| {
            match (Row::of(opcode).forms().last()?.kind, operands.last()?) {
                (Kind::Rel(_), &Operand::Imm(distance)) => Some(distance),
                _ => None,
            }
        });
        Some(Decoded { length: 4, relative })
    }

    fn print(&self, bytes: &[u8], operands: Operands, out: &mut Vec<u8>) -> bool {
        let Ok(word) = bytes.try_into().map(u32::from_le_bytes) else { return false };
        let (field, instruction) = match (operands.fields, word) {
            ([], _) => (None, decode(word)),
            // With no immediate, `add …, lsl #12` has no plain value that would stand for it.
            ([field], _) if field.offset == 0 => (Some(field), decode(word).or_else(|| decode(word & !(1 << 22)))),
            _ => return false,
        };
        let Some(mut instruction) = instruction else { return false };
        let Some(field) = field else {
            spell(&instruction, operands.label, out);
            return instruction.opcode != op::ADRP;
        };
        if field.kind == RelocKind::TlsDescCall {
            out.extend([b".tlsdesccall ", field.symbol, b"\n\t"].concat());
            spell(&instruction, None, out);
            return true;
        }
        let Some(&(modifier, _, spelling, _)) = Modifier::TABLE.iter().find(|row| row.3 == field.kind) else {
            return false;
        };
        let symbol = Symbol::new(Target::Code, modifier);
        match instruction.operands.last_mut() {
            Some(Operand::Mem(mem)) => mem.symbol = Some(symbol),
            Some(last) => *last = symbol.into(),
            None => return false,
        }
        let prefix = if spelling.is_empty() { String::new() } else { format!(":{spelling}:") };
        let offset = if field.addend == 0 { String::new() } else { format!("{:+}", field.addend) };
        spell(&instruction, Some(&[prefix.as_bytes(), field.symbol, offset.as_bytes()].concat()), out);
        let again = try_encode(instruction.opcode, instruction.operands.iter());
        again.is_some_and(|again| again.bits == word && again.symbol.is_some_and(|symbol| symbol.2 == field.kind))
            && reg::parse(field.symbol).is_none()
    }
}
