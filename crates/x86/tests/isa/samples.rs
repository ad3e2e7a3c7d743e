//! Seeded operands for every row.

use fastrand::Rng;
use limpid_mc::code::CodeBuffer;
use limpid_mc::{InstrFlags, Opcode, PhysReg};
use limpid_x86::encode::{Mem, Operand, encode_written};
use limpid_x86::isa::{Kind, Row, desc_of, opcodes, reg};

pub struct Sample {
    pub opcode: Opcode,
    pub operands: Vec<Operand>,
    pub bytes: Vec<u8>,
}

pub fn samples(per_row: usize) -> Vec<Sample> {
    let (mut rng, mut buffer) = (Rng::with_seed(1), CodeBuffer::new());
    let encodable = opcodes().filter(|&opcode| !desc_of(opcode).is(InstrFlags::PSEUDO));
    let sample = |opcode| {
        // Gathers need three different registers.
        let mut numbers: Vec<u8> = (0..16).collect();
        rng.shuffle(&mut numbers);
        let forms = Row::of(opcode).forms().iter().filter(|form| form.is_explicit());
        let operands: Vec<_> = forms.zip(numbers).map(|(form, number)| operand(form.kind, number, &mut rng)).collect();
        buffer.clear();
        encode_written(&mut buffer, opcode, &operands);
        Sample { opcode, operands, bytes: buffer.bytes().to_vec() }
    };
    encodable.flat_map(|opcode| std::iter::repeat_n(opcode, per_row)).map(sample).collect()
}

fn operand(kind: Kind, number: u8, rng: &mut Rng) -> Operand {
    let values = [0, 1, -1, 127, 128, -128, -129, 0x1234, 0x1234_5678, -0x8000_0000, 0x1234_5678_9ABC];
    let mut value = |size: u8| values[rng.usize(..values.len())] << (64 - size * 8) >> (64 - size * 8);
    match kind {
        Kind::Gpr(_) => PhysReg(number).into(),
        Kind::Xmm | Kind::Ymm => reg::xmm(number).into(),
        Kind::St => reg::st(number % 7 + 1).into(),
        Kind::Segment => reg::FS.into(),
        Kind::Cond => Operand::Imm(number.into()),
        Kind::Byte => Operand::Imm(value(1) & 0xFF),
        Kind::Imm(size) => Operand::Imm(value(size)),
        Kind::Rel(_) => Operand::Imm(0),
        _ => {
            let mut mem = Mem::absolute(value(4) as i32);
            mem.base = (rng.u8(..8) != 0).then(|| PhysReg(rng.u8(..16)));
            mem.index = match kind {
                Kind::Vsib { .. } => Some(reg::xmm(number)),
                _ => Some(PhysReg(number)).filter(|&index| index != reg::RSP && rng.bool()),
            };
            mem.scale = if mem.index.is_some() { 1 << rng.u8(..4) } else { 1 };
            mem.base = mem.base.or((mem.index.is_none() && rng.bool()).then_some(reg::RIP));
            mem.segment = (rng.u8(..10) == 0 && kind != Kind::Mem(0)).then_some(reg::GS);
            mem.into()
        }
    }
}
