//! The encoder for any row and any operands.

use limpid_mc::code::{CodeBuffer, Referent, Writer};
use limpid_mc::{Opcode, PhysReg};
use limpid_object::RelocKind;

use super::branch::{REL8, REL32};
use super::fields::{address, direct, legacy_head, narrowed, opcode_plus, rex_for, rex_for_address};
use super::{Emit, Mem, Modifier, Operand, Symbol};
use crate::isa::{Cond, Encoding, Form, Kind, Row, Slot, Traits, desc_of, op, reg};

/// Appends an instruction whose operands are those of its `InstrDesc`, tied ones included. Further ones are ignored.
pub fn encode(buffer: &mut CodeBuffer, opcode: Opcode, operands: &[Operand]) {
    let mut fields = Fields::default();
    for form in Row::of(opcode).forms().iter().filter(|form| form.is_explicit()) {
        fields.place(opcode, form, &operands[usize::from(form.index)]);
    }
    fields.write(buffer, opcode);
}

/// Appends an instruction whose operands are as Intel's syntax writes them, less those that the opcode implies, and
/// with a condition last. If one is missing, as for the VEX twin of a two-operand form, the first counts twice.
#[inline(never)]
pub fn encode_written(buffer: &mut CodeBuffer, opcode: Opcode, operands: &[Operand]) {
    let forms = Row::of(opcode).forms().iter().filter(|form| form.is_explicit());
    let missing = forms.clone().count() - operands.len();
    let mut fields = Fields::default();
    for (at, form) in forms.enumerate() {
        fields.place(opcode, form, &operands[at.saturating_sub(missing)]);
    }
    fields.write(buffer, opcode);
}

/// The operands, sorted by where they are encoded.
#[derive(Default)]
struct Fields<'a> {
    reg: u8,
    rm: Option<u8>,
    mem: Option<&'a Mem>,
    vvvv: u8,
    in_opcode: u8,
    cond: u8,
    value: i64,
    has_is4: bool,
    symbol: Option<Symbol>,
    is_relative: bool,
}

impl<'a> Fields<'a> {
    #[inline(always)]
    fn place(&mut self, opcode: Opcode, form: &Form, operand: &'a Operand) {
        match (form.slot, operand) {
            (Slot::Reg, &Operand::Reg(PhysReg(number))) => self.reg = number,
            (Slot::Reg, &Operand::Imm(number)) if form.kind == Kind::Segment => self.reg = number as u8,
            (Slot::Rm, &Operand::Reg(PhysReg(number))) => self.rm = Some(number),
            (Slot::Rm, Operand::Mem(mem)) => self.mem = Some(mem),
            (Slot::Vvvv, &Operand::Reg(PhysReg(number))) => self.vvvv = number,
            (Slot::RegAndVvvv, &Operand::Reg(PhysReg(number))) => {
                self.reg = number;
                self.vvvv = number;
            }
            (Slot::All, &Operand::Reg(PhysReg(number))) => {
                self.reg = number;
                self.rm = Some(number);
                self.vvvv = number;
            }
            (Slot::Opcode, &Operand::Reg(PhysReg(number))) => self.in_opcode = number,
            (Slot::Opcode, &Operand::Imm(code)) => self.cond = code as u8 & 15,
            (Slot::Is4, &Operand::Reg(PhysReg(number))) => {
                self.value = i64::from(number) << 4;
                self.has_is4 = true;
            }
            (Slot::Other, &Operand::Imm(value)) => self.value = value,
            (Slot::Other, &Operand::Symbol(symbol, offset)) => {
                self.symbol = Some(symbol);
                self.value = offset;
                self.is_relative = matches!(form.kind, Kind::Rel(_));
            }
            _ => panic!("{} cannot take {operand:?} as {:?}", desc_of(opcode).name, form.kind),
        }
    }

    fn write(mut self, buffer: &mut CodeBuffer, mut opcode: Opcode) {
        if let Some(symbol) = self.symbol.filter(|_| self.is_relative) {
            match (opcode, symbol.referent) {
                (op::JMP_1 | op::JMP_4, Referent::Label(label)) if self.value == 0 => return buffer.jmp(label),
                (op::JCC_1 | op::JCC_4, Referent::Label(label)) if self.value == 0 => {
                    return buffer.jcc(Cond::from_code(self.cond), label);
                }
                (op::JMP_1, _) => opcode = op::JMP_4,
                (op::JCC_1, _) => opcode = op::JCC_4,
                _ => {}
            }
        }
        let encoding = Encoding::of(opcode);
        assert!(encoding.opcode_len != 0, "{} has no encoding", desc_of(opcode).name);
        let (code, imm_size) = self.shortest_form(encoding);
        let rex = rex_for(self.reg, 4, encoding.is(Traits::BYTE_REG))
            | rex_for(self.rm.unwrap_or(self.in_opcode), 1, encoding.is(Traits::BYTE_RM))
            | self.mem.map_or(0, rex_for_address);

        let mut out = buffer.writer();
        if let Some(mem) = self.mem {
            if let Some(segment) = mem.segment {
                out.byte([0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65][segment.index() & 7]);
            }
            out.put(0x67, mem.narrow.into());
        }
        if encoding.is(Traits::VEX) {
            vex_head(&mut out, encoding, rex, self.vvvv, code);
        } else {
            legacy_head(&mut out, encoding, rex, code);
        }
        match (self.mem, self.rm) {
            (Some(mem), _) if mem.symbol.is_some() => address(&mut out, self.reg, mem, 0, true),
            (Some(mem), _) => address(&mut out, self.reg, mem, mem.disp, false),
            (None, Some(rm)) => out.byte(direct(self.reg, rm)),
            (None, None) => {}
        }
        let immediate = out.offset();
        out.put(if self.symbol.is_some() { 0 } else { self.value as u64 }, imm_size.into());
        drop(out);

        if let Some(mem @ &Mem { symbol: Some(symbol), .. }) = self.mem {
            let plain = if mem.narrow { RelocKind::Abs32 } else { RelocKind::Abs32Signed };
            if mem.base != Some(reg::RIP) {
                buffer.reloc(immediate - 4, symbol.modifier.relocation(4, plain), symbol.referent, mem.disp.into());
            } else {
                let kind = match symbol.modifier.relocation(4, RelocKind::PcRel32) {
                    RelocKind::GotPcRel32
                        if encoding.is(Traits::GOT) && mem.disp == 0 && encoding.prefix_count == 0 =>
                    {
                        relaxable_got_load(encoding, rex)
                    }
                    kind => kind,
                };
                refer(buffer, immediate - 4, 4, kind, symbol, i64::from(mem.disp) - 4 - i64::from(imm_size));
            }
        }
        match self.symbol {
            Some(symbol) if self.is_relative => {
                let kind = if imm_size == 1 {
                    RelocKind::PcRel8
                } else {
                    symbol.modifier.relocation(4, RelocKind::PltPcRel32)
                };
                refer(buffer, immediate, imm_size, kind, symbol, self.value.wrapping_sub(imm_size.into()));
            }
            Some(symbol) => {
                let plain = match imm_size {
                    1 => RelocKind::Abs8,
                    2 => RelocKind::Abs16,
                    4 if encoding.rex != 0 || opcode == op::PUSH64i32 => RelocKind::Abs32Signed,
                    4 => RelocKind::Abs32,
                    _ => RelocKind::Abs64,
                };
                buffer.reloc(immediate, symbol.modifier.relocation(imm_size, plain), symbol.referent, self.value);
            }
            None => {}
        }
    }

    /// The opcode bytes and the immediate's size, with the register fields changed to suit them.
    #[inline(always)]
    fn shortest_form(&mut self, encoding: &Encoding) -> (u32, u8) {
        if encoding.is(Traits::DIGIT) {
            self.reg = encoding.digit;
        }
        if encoding.is(Traits::VEX) {
            // Only the reg field can name a high register under the two-byte prefix.
            if let Some(rm) = self.rm.filter(|rm| encoding.alternative != 0 && rm & 8 > self.reg & 8) {
                self.rm = Some(self.reg);
                self.reg = rm;
                return (encoding.alternative.into(), 0);
            }
            return (encoding.opcode >> ((encoding.opcode_len - 1) * 8), encoding.imm_size + u8::from(self.has_is4));
        }
        // A lone 0x90 is `nop`, which would not clear the top of `rax` as `xchg eax, eax` does.
        let is_short_exchange = |rm| (rm == 0 || self.reg == 0) && rm | self.reg | encoding.prefix_count != 0;
        if let Some(rm) = self.rm.filter(|&rm| encoding.is(Traits::EXCHANGE) && is_short_exchange(rm)) {
            self.in_opcode = rm | self.reg;
            self.reg = 0;
            self.rm = None;
            return (0x90 | u32::from(self.in_opcode & 7), 0);
        }
        let (code, size) =
            if self.symbol.is_some() { (encoding.opcode, encoding.imm_size) } else { narrowed(encoding, self.value) };
        if self.rm == Some(0) && encoding.alternative != 0 && size == encoding.imm_size {
            self.rm = None;
            return (encoding.alternative.into(), size);
        }
        (opcode_plus(encoding, (self.in_opcode & 7) + self.cond) - encoding.opcode + code, size)
    }
}

fn relaxable_got_load(encoding: &Encoding, rex: u8) -> RelocKind {
    match (encoding.is(Traits::BYTE_REG), rex | encoding.rex) {
        (true, _) => RelocKind::GotPcRel32,
        (false, 0) => RelocKind::X86RelaxableGot,
        (false, _) => RelocKind::X86RelaxableGotRex,
    }
}

/// Fills a field that is relative to the instruction: here if it is a label's distance, and else by the linker.
fn refer(buffer: &mut CodeBuffer, offset: u32, size: u8, kind: RelocKind, symbol: Symbol, addend: i64) {
    match symbol {
        Symbol { referent: Referent::Label(label), modifier: Modifier::None | Modifier::Plt } => {
            buffer.fixup(offset, if size == 1 { &REL8 } else { &REL32 }, label, addend);
        }
        _ => buffer.reloc(offset, kind, symbol.referent, addend),
    }
}

fn vex_head(out: &mut Writer, encoding: &Encoding, rex: u8, vvvv: u8, opcode: u32) {
    let prefix = match encoding.prefixes {
        // The two forms of `vmovq` differ in their prefix too.
        0xF3 if opcode == 0xD6 => 1,
        0x66 if opcode == 0x7E && encoding.alternative == 0x7E => 2,
        0x66 => 1,
        0xF3 => 2,
        0xF2 => 3,
        _ => 0,
    };
    let tail = (!vvvv & 15) << 3 | u8::from(encoding.is(Traits::L)) << 2 | prefix;
    if encoding.map == 1 && encoding.rex == 0 && rex & 3 == 0 {
        out.put(u32::from_le_bytes([0xC5, (!rex & 4) << 5 | tail, opcode as u8, 0]).into(), 3);
    } else {
        let bytes = [0xC4, (!rex & 7) << 5 | encoding.map, (encoding.rex & 8) << 4 | tail, opcode as u8];
        out.put(u32::from_le_bytes(bytes).into(), 4);
    }
}
