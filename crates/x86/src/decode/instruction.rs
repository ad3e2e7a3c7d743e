//! The decoder. It reads the same table as the encoder, and tolerates prefixes that mean nothing.

use std::sync::LazyLock;

use limpid_mc::{Opcode, PhysReg};
use smallvec::SmallVec;

use crate::encode::{Mem, Operand};
use crate::isa::{Encoding, Kind, Row, Slot, Traits, op, opcodes, reg};

/// A decoded instruction.
#[derive(Clone, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    /// As `encode_written` takes them. A branch has its distance from the instruction's end.
    pub operands: SmallVec<[Operand; 4]>,
    pub length: usize,
    /// A `lock` or `rep` prefix that is not part of the opcode.
    pub prefix: Option<u8>,
    /// Where a 32-bit displacement starts.
    pub displacement_at: Option<usize>,
    pub immediate_at: Option<usize>,
}

/// What comes before the opcode byte.
#[derive(Default)]
struct Head {
    size_prefix: bool,
    repeat: Option<u8>,
    lock: bool,
    segment: Option<PhysReg>,
    narrow: bool,
    /// As a REX prefix, or 0.
    rex: u8,
    vex: bool,
    l: bool,
    vvvv: u8,
    map: u8,
}

fn key(vex: bool, map: u8, byte: u8) -> usize {
    usize::from(vex) << 10 | usize::from(map) << 8 | usize::from(byte)
}

/// The opcode byte, and the fixed byte after it if there is one.
fn opcode_bytes(encoding: &Encoding) -> (u8, Option<u8>) {
    let bytes = encoding.opcode.to_le_bytes();
    let escape = usize::from(encoding.map.min(2));
    (bytes[escape], (usize::from(encoding.opcode_len) > escape + 1).then(|| bytes[escape + 1]))
}

/// The rows that may start with each opcode byte.
static CANDIDATES: LazyLock<Vec<Vec<Opcode>>> = LazyLock::new(|| {
    let mut candidates = vec![Vec::new(); 2048];
    for opcode in opcodes().filter(|&opcode| !Row::of(opcode).internal) {
        let encoding = Encoding::of(opcode);
        let variants = Row::of(opcode).forms().iter().filter(|form| form.slot == Slot::Opcode);
        let count = variants.map(|form| match form.kind {
            Kind::Cond => 16,
            Kind::St => 1,
            _ => 8,
        });
        let first = key(encoding.is(Traits::VEX), encoding.map, opcode_bytes(encoding).0);
        candidates[first..first + count.max().unwrap_or(1)].iter_mut().for_each(|list| list.push(opcode));
    }
    candidates
});

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Reader<'_> {
    fn peek(&self) -> Option<u8> {
        self.bytes.get(self.at).copied()
    }

    fn byte(&mut self) -> Option<u8> {
        self.signed(1).map(|value| value as u8)
    }

    fn signed(&mut self, size: u8) -> Option<i64> {
        let bytes = self.bytes.get(self.at..self.at + usize::from(size))?;
        self.at += bytes.len();
        let value = bytes.iter().fold(0, |value, &byte| value >> 8 | u64::from(byte) << 56);
        Some(value as i64 >> ((64 - size * 8) & 63))
    }
}

/// The instruction at the start of `bytes`, if the table has it.
pub fn decode(bytes: &[u8]) -> Option<Instruction> {
    let mut reader = Reader { bytes: &bytes[..bytes.len().min(15)], at: 0 };
    let head = read_head(&mut reader)?;
    let byte = reader.byte()?;
    let candidates = CANDIDATES[key(head.vex, head.map, byte)].iter().rev();
    let scored = candidates.filter_map(|&opcode| Some((fit(opcode, &head, byte, reader.peek())?, opcode)));
    let (_, opcode) = scored.max_by_key(|&(score, _)| score)?;
    read_operands(opcode, &head, byte, reader)
}

fn read_head(reader: &mut Reader) -> Option<Head> {
    let mut head = Head::default();
    loop {
        match reader.peek()? {
            0x66 => head.size_prefix = true,
            0x67 => head.narrow = true,
            0xF0 => head.lock = true,
            byte @ (0xF2 | 0xF3) => head.repeat = Some(byte),
            byte @ (0x26 | 0x2E | 0x36 | 0x3E) => head.segment = Some(PhysReg(reg::ES.0 + (byte >> 3 & 3))),
            byte @ (0x64 | 0x65) => head.segment = Some(PhysReg(reg::FS.0 + (byte & 1))),
            _ => break,
        }
        reader.at += 1;
    }
    if let first @ (0xC4 | 0xC5) = reader.peek()? {
        reader.at += 1;
        let second = reader.byte()?;
        let last = if first == 0xC4 { reader.byte()? } else { second & 0x7F };
        (head.map, head.rex) = if first == 0xC4 { (second & 31, !second >> 5) } else { (1, !second >> 5 & 4) };
        head.rex |= 0x40 | last >> 7 << 3;
        head.vex = true;
        head.l = last & 4 != 0;
        head.vvvv = !last >> 3 & 15;
        head.size_prefix = last & 3 == 1;
        head.repeat = [None, None, Some(0xF3), Some(0xF2)][usize::from(last & 3)];
        return (head.map <= 3).then_some(head);
    }
    if reader.peek()? & 0xF0 == 0x40 {
        head.rex = reader.byte()?;
    }
    if reader.peek()? == 0x0F {
        reader.at += 1;
        head.map = match reader.peek()? {
            0x38 => 2,
            0x3A => 3,
            _ => 1,
        };
        reader.at += usize::from(head.map > 1);
    }
    Some(head)
}

fn has_prefix(encoding: &Encoding, prefix: u8) -> bool {
    encoding.prefixes.to_le_bytes().contains(&prefix)
}

/// `None` if the row cannot be this instruction, and else how much of it the row accounts for.
fn fit(opcode: Opcode, head: &Head, byte: u8, next: Option<u8>) -> Option<u8> {
    let encoding = Encoding::of(opcode);
    let forms = Row::of(opcode).forms();
    let present = u8::from(head.size_prefix && has_prefix(encoding, 0x66))
        + u8::from(head.repeat.is_some_and(|prefix| has_prefix(encoding, prefix)));
    let wide = head.rex & 8 != 0;
    let wants_wide = encoding.rex != 0;
    let exact = present == u8::from(head.size_prefix) + u8::from(head.repeat.is_some()) && wide == wants_wide;
    let mut fits = present == encoding.prefix_count && (wide || !wants_wide) && head.l == encoding.is(Traits::L);
    fits &= exact || !head.vex;
    fits &= match opcode {
        op::NOOP | op::PAUSE => head.rex & 1 == 0,
        op::XCHG32ar => byte != 0x90 || head.rex & 1 != 0,
        _ => true,
    };
    if let Some(fixed) = opcode_bytes(encoding).1 {
        let mask = if forms.iter().any(|form| form.kind == Kind::St) { 0xF8 } else { 0xFF };
        fits &= next? & mask == fixed;
    }
    if let Some(form) = forms.iter().find(|form| form.slot == Slot::Rm) {
        fits &= (next? < 0xC0) == matches!(form.kind, Kind::Mem(_) | Kind::Vsib { .. });
        fits &= !encoding.is(Traits::DIGIT) || next? >> 3 & 7 == encoding.digit;
    }
    fits.then_some(present + 2 * u8::from(wants_wide))
}

fn read_operands(opcode: Opcode, head: &Head, byte: u8, mut reader: Reader) -> Option<Instruction> {
    let encoding = Encoding::of(opcode);
    let forms = Row::of(opcode).forms();
    let has_modrm = opcode_bytes(encoding).1.is_some() || forms.iter().any(|form| form.slot == Slot::Rm);
    let modrm = if has_modrm { reader.byte()? } else { 0 };
    let prefix = head.lock.then_some(0xF0).or(head.repeat.filter(|&prefix| !has_prefix(encoding, prefix)));
    let mut operands = SmallVec::<[Operand; 4]>::new();
    let mut displacement_at = None;
    let mut immediate_at = None;
    let mut is4_operand = None;
    for form in forms.iter().filter(|form| form.is_explicit()) {
        let number = match form.slot {
            Slot::Reg => modrm >> 3 & 7 | (head.rex & 4) << 1,
            Slot::Rm => modrm & 7 | (head.rex & 1) << 3,
            Slot::Opcode => byte & 7 | (head.rex & 1) << 3,
            Slot::Is4 => {
                is4_operand = Some(operands.len());
                0
            }
            _ => head.vvvv,
        };
        operands.push(match form.kind {
            Kind::Gpr(1) if head.rex == 0 && number >= 4 => PhysReg(reg::AH.0 + number - 4).into(),
            Kind::Gpr(_) => PhysReg(number).into(),
            Kind::Xmm | Kind::Ymm => reg::xmm(number).into(),
            Kind::St => reg::st(modrm & 7).into(),
            Kind::Segment => (number < 6).then_some(PhysReg(reg::ES.0 + number))?.into(),
            Kind::Cond => Operand::Imm(i64::from(byte & 15)),
            Kind::Mem(_) | Kind::Vsib { .. } => {
                let (mem, at) = read_address(&mut reader, head, modrm, matches!(form.kind, Kind::Vsib { .. }))?;
                displacement_at = at;
                mem.into()
            }
            _ => {
                immediate_at = Some(reader.at);
                let value = reader.signed(encoding.imm_size)?;
                Operand::Imm(if form.kind == Kind::Byte { value & 0xFF } else { value })
            }
        });
    }
    // Its byte comes last, wherever the operand stands.
    if let Some(index) = is4_operand {
        operands[index] = reg::xmm(reader.byte()? >> 4).into();
    }
    Some(Instruction { opcode, operands, length: reader.at, prefix, displacement_at, immediate_at })
}

fn read_address(reader: &mut Reader, head: &Head, modrm: u8, vector_index: bool) -> Option<(Mem, Option<usize>)> {
    let mut mem = Mem { segment: head.segment, narrow: head.narrow, ..Mem::absolute(0) };
    let mode = modrm >> 6;
    let has_sib = modrm & 7 == 4;
    let sib = if has_sib { reader.byte()? } else { modrm };
    let index = sib >> 3 & 7 | (head.rex & 2) << 2;
    if has_sib && (vector_index || index != 4) {
        mem.index = Some(if vector_index { reg::xmm(index) } else { PhysReg(index) });
        mem.scale = 1 << (sib >> 6);
    } else if vector_index {
        return None;
    }
    let no_base = mode == 0 && sib & 7 == 5;
    mem.base = if no_base { (!has_sib).then_some(reg::RIP) } else { Some(PhysReg(sib & 7 | (head.rex & 1) << 3)) };
    let at = reader.at;
    let size = if no_base || mode == 2 { 4 } else { mode };
    mem.disp = reader.signed(size)? as i32;
    Some((mem, (size == 4).then_some(at)))
}
