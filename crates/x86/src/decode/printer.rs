//! Assembly output: decodes an instruction, spells it, and checks that the spelling stands for exactly those bytes.

use std::cell::RefCell;

use limpid_mc::InstrFlags;
use limpid_mc::code::CodeBuffer;
use limpid_object::{Decoded, Disassembler, Operands, RelocKind, SymbolicField, Target};
use limpid_target::AsmSyntax;

use super::syntax::{Name, Speller};
use super::{Instruction, decode};
use crate::encode::{Modifier, Operand, Symbol, encode_written};
use crate::isa::{Kind, NOTRACK, Row, desc_of, op, reg};
use crate::machine::zmm;

/// Below this distance a long jump might become short, once an assembler had shortened every jump that it spans.
const SURELY_FAR: i64 = 400;

/// The x86 [`Disassembler`].
pub struct Printer {
    syntax: AsmSyntax,
    scratch: RefCell<CodeBuffer>,
}

impl Printer {
    pub fn new(syntax: AsmSyntax) -> Printer {
        Printer { syntax, scratch: RefCell::default() }
    }

    /// Whether the encoder, which chooses forms as assemblers do, makes `bytes` and `fields` from `instruction`.
    fn is_canonical(&self, instruction: &Instruction, bytes: &[u8], fields: &[SymbolicField]) -> bool {
        let mut scratch = self.scratch.borrow_mut();
        scratch.clear();
        encode_written(&mut scratch, instruction.opcode, &instruction.operands);
        let mut rest = bytes.to_vec();
        if let Some(at) = bytes.iter().position(|&byte| Some(byte) == instruction.prefix) {
            rest.remove(at);
        }
        let family = |kind: RelocKind| match kind.without_relaxation() {
            RelocKind::PltPcRel32 => RelocKind::PcRel32,
            kind => kind,
        };
        let made = |field: &SymbolicField| scratch.code.relocs.iter().any(|r| family(r.kind) == family(field.kind));
        scratch.bytes() == rest && scratch.code.relocs.len() == fields.len() && fields.iter().all(made)
    }
}

impl Disassembler for Printer {
    fn decode(&self, bytes: &[u8]) -> Option<Decoded> {
        if bytes.starts_with(&zmm::PREFIX) && bytes.len() >= zmm::LENGTH as usize {
            return Some(Decoded { length: zmm::LENGTH, relative: None });
        }
        let instruction = decode(bytes)?;
        let relative = distance(&instruction).map(|distance| distance + instruction.length as i64);
        Some(Decoded { length: instruction.length as u32, relative })
    }

    fn print(&self, bytes: &[u8], operands: Operands, out: &mut Vec<u8>) -> bool {
        let Some(mut instruction) = decode(bytes) else { return false };
        let is_indirect = matches!(instruction.opcode, op::CALL64r | op::CALL64m | op::JMP64r | op::JMP64m);
        let untracked = bytes.strip_prefix(&[NOTRACK]).filter(|_| is_indirect);
        if untracked.is_some() {
            out.extend_from_slice(b"notrack ");
            if let [Operand::Mem(mem)] = &mut instruction.operands[..] {
                mem.segment = None;
            }
        }
        let distance = distance(&instruction);
        let is_branch = is_branch(&instruction);
        let label = operands.label.map(|text| Name { text, modifier: Modifier::None, offset: 0 });
        let mut speller = Speller { intel: self.syntax == AsmSyntax::Intel, address: None, immediate: None, out };
        *(if is_branch { &mut speller.immediate } else { &mut speller.address }) = label;
        for field in operands.fields {
            let (in_address, name) = make_symbolic(&mut instruction, field);
            *(if in_address { &mut speller.address } else { &mut speller.immediate }) = Some(name);
        }
        let might_shrink = !operands.fields.is_empty() || distance.is_some_and(|distance| distance.abs() < SURELY_FAR);
        if matches!(instruction.opcode, op::JMP_4 | op::JCC_4) && might_shrink {
            speller.out.extend_from_slice(b"{disp32} ");
        }
        speller.instruction(&instruction) & is_accepted(&instruction)
            && self.is_canonical(&instruction, untracked.unwrap_or(bytes), operands.fields)
    }
}

fn is_branch(instruction: &Instruction) -> bool {
    Row::of(instruction.opcode).forms().first().is_some_and(|form| matches!(form.kind, Kind::Rel(_)))
}

/// What a relative field holds.
fn distance(instruction: &Instruction) -> Option<i64> {
    instruction.operands.iter().find_map(|operand| match operand {
        Operand::Mem(mem) if mem.base == Some(reg::RIP) => Some(mem.disp.into()),
        &Operand::Imm(distance) if is_branch(instruction) => Some(distance),
        _ => None,
    })
}

/// Puts a symbol in the operand that `field` covers. Returns whether that is the address, and what to call it.
fn make_symbolic<'a>(instruction: &mut Instruction, field: &SymbolicField<'a>) -> (bool, Name<'a>) {
    let kind = field.kind.without_relaxation();
    let modifier =
        Modifier::TABLE.iter().find(|row| [row.2, row.3].contains(&kind)).map_or(Modifier::None, |row| row.0);
    let symbol = Symbol::new(Target::Code, modifier);
    let at = Some(field.offset as usize);
    let in_address = at == instruction.displacement_at;
    let mut is_relative = is_branch(instruction);
    let forms = Row::of(instruction.opcode).forms().iter().filter(|form| form.is_explicit());
    for (form, operand) in forms.zip(&mut instruction.operands) {
        match operand {
            Operand::Mem(mem) if in_address => {
                mem.symbol = Some(symbol);
                is_relative = mem.base == Some(reg::RIP);
            }
            Operand::Imm(_) if at == instruction.immediate_at && form.kind != Kind::Cond => *operand = symbol.into(),
            _ => {}
        }
    }
    let to_end = if is_relative { instruction.length as i64 - i64::from(field.offset) } else { 0 };
    (in_address, Name { text: field.symbol, modifier, offset: field.addend.wrapping_add(to_end) })
}

/// False for forms that no text selects, and for prefixes that an assembler refuses.
fn is_accepted(instruction: &Instruction) -> bool {
    let row = Row::of(instruction.opcode);
    let desc = desc_of(instruction.opcode);
    let has_shorter_twin = match (row.forms(), &instruction.operands[..]) {
        ([first, _], &[Operand::Imm(value)]) if matches!(first.kind, Kind::Fixed(_, 2..)) => {
            i8::try_from(value).is_ok() && !matches!(row.intel(), "test" | "in" | "out")
        }
        (_, [Operand::Reg(reg::RAX)]) => instruction.opcode == op::XCHG64ar,
        _ => false,
    };
    let is_string = row.forms().is_empty() && desc.implicit_defs.intersects([reg::RSI, reg::RDI].into_iter().collect());
    let takes_prefix = match instruction.prefix {
        None => true,
        Some(0xF0) => {
            let is_shift = ["sh", "sa", "ro", "rc"].iter().any(|stem| row.intel().starts_with(stem));
            desc.flags.contains(InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE) && desc.mem_size != 0 && !is_shift
        }
        Some(_) => is_string,
    };
    takes_prefix && !has_shorter_twin
}
