//! An operand as either syntax wrote it, before a row is chosen.

use limpid_mc::PhysReg;
use limpid_mc::asm::{AsmError, Assembler, Cursor, Value};

use super::modifier_numbered;
use crate::encode::{Mem, Operand, Symbol};
use crate::isa::reg;

/// A register and its size in bytes.
pub(super) type Register = (PhysReg, u8);

#[derive(Clone, Copy, Debug)]
pub(super) enum Argument {
    Reg(Register),
    Imm(Value),
    Mem(Address),
    /// An expression alone: where a branch goes, and for any other instruction an absolute address.
    Bare(Value),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Address {
    pub segment: Option<PhysReg>,
    pub base: Option<Register>,
    pub index: Option<(Register, i64)>,
    pub displacement: Value,
    /// What `dword ptr` said.
    pub size: Option<u8>,
}

impl Argument {
    pub fn address(self) -> Option<Address> {
        match self {
            Argument::Mem(address) => Some(address),
            Argument::Bare(displacement) => Some(Address { displacement, ..Address::default() }),
            _ => None,
        }
    }
}

pub(super) fn is_segment(register: PhysReg) -> bool {
    register >= reg::ES
}

fn symbol(assembler: &mut Assembler, value: Value) -> Result<Option<Symbol>, AsmError> {
    Ok(assembler.referent(value)?.map(|referent| Symbol::new(referent, modifier_numbered(value.modifier))))
}

pub(super) fn immediate(assembler: &mut Assembler, value: Value) -> Result<Operand, AsmError> {
    Ok(symbol(assembler, value)?.map_or(Operand::Imm(value.number), |symbol| Operand::Symbol(symbol, value.number)))
}

impl Address {
    /// The size of the index register, if it is a vector.
    pub fn vector_index(&self) -> Option<u8> {
        self.index.and_then(|((register, size), _)| reg::is_vector(register).then_some(size))
    }

    pub fn resolve(&self, assembler: &mut Assembler) -> Result<Mem, AsmError> {
        let base = self.base;
        let index = self.index.map(|(index, _)| index);
        let general = [base, index.filter(|_| self.vector_index().is_none())];
        let narrow = general.iter().flatten().any(|&(_, size)| size == 4);
        let is_valid = |&(register, size): &Register| {
            size == if narrow { 4 } else { 8 } && (reg::is_gpr(register) || register == reg::RIP && index.is_none())
        };
        if !general.iter().flatten().all(is_valid) || matches!(index, Some((reg::RSP, _))) {
            return Err("these registers cannot form an address".into());
        }
        let scale = self.index.map_or(1, |(_, scale)| scale);
        if ![1, 2, 4, 8].contains(&scale) {
            return Err("the scale must be 1, 2, 4 or 8".into());
        }
        let number = self.displacement.number;
        if i32::try_from(number).is_err() && !(narrow && u32::try_from(number).is_ok()) {
            return Err("the displacement does not fit in 32 bits".into());
        }
        let base = base.map(|base| base.0);
        let index = index.map(|index| index.0);
        let symbol = symbol(assembler, self.displacement)?;
        Ok(Mem { base, index, scale: scale as u8, segment: self.segment, narrow, disp: number as i32, symbol })
    }
}

/// Takes the `(n)` that may follow `st`.
pub(super) fn stack_position(register: Register, cursor: &mut Cursor) -> Register {
    let position = cursor.attempt(|ahead| match (register.0 == reg::ST0 && ahead.eat("("), ahead.word()) {
        (true, &[digit @ b'0'..=b'7']) if ahead.eat(")") => Some(digit - b'0'),
        _ => None,
    });
    position.map_or(register, |position| (reg::st(position), register.1))
}
