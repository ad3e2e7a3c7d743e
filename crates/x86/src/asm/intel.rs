//! Operands in Intel's syntax: a sum of registers, scaled registers and expressions, some of it in brackets.

use limpid_mc::asm::{AsmError, Assembler, Cursor};

use super::argument::{Address, Argument, Register, is_segment, stack_position};
use crate::decode::SIZE_NAMES;
use crate::isa::reg;

pub(super) fn argument(assembler: &mut Assembler, cursor: &mut Cursor) -> Result<Argument, AsmError> {
    if cursor.eat_word("offset") {
        cursor.attempt(|ahead| (ahead.eat_word("flat") && ahead.eat(":")).then_some(()));
        return assembler.expression(cursor).map(Argument::Imm);
    }
    cursor.eat_word("short");
    let size = cursor.attempt(|ahead| {
        let &(_, size) = SIZE_NAMES.iter().find(|entry| ahead.eat_word(entry.0))?;
        (ahead.eat_word("ptr") || ahead.peek() == Some(b'[')).then_some(size)
    });
    let mut address = Address { size, ..Address::default() };
    match register(cursor) {
        Some((segment, _)) if is_segment(segment) && cursor.eat(":") => address.segment = Some(segment),
        Some(register) => return Ok(Argument::Reg(register)),
        None => {}
    }
    let is_memory = terms(assembler, cursor, &mut address)? || size.is_some() || address.segment.is_some();
    Ok(match address.displacement.constant() {
        _ if is_memory => Argument::Mem(address),
        Some(_) => Argument::Imm(address.displacement),
        None => Argument::Bare(address.displacement),
    })
}

/// Adds up the terms. Returns whether there were brackets.
fn terms(assembler: &mut Assembler, cursor: &mut Cursor, address: &mut Address) -> Result<bool, AsmError> {
    let mut depth = 0;
    let mut had_brackets = false;
    loop {
        while cursor.eat("[") {
            depth += 1;
            had_brackets = true;
        }
        let negative = cursor.eat("-");
        match scaled_register(assembler, cursor)? {
            Some((segment, None)) if is_segment(segment.0) && cursor.eat(":") => {
                address.segment = Some(segment.0);
                continue;
            }
            Some(_) if negative || depth == 0 => return Err("a register can only be added, inside brackets".into()),
            Some((register, scale)) => add_register(address, register, scale)?,
            None => {
                let term = assembler.term(cursor)?;
                let term = if negative { term.negated() } else { term };
                address.displacement = assembler.sum(address.displacement, term)?;
            }
        }
        while depth > 0 && cursor.eat("]") {
            depth -= 1;
        }
        if !cursor.eat("+") && !matches!(cursor.peek(), Some(b'-' | b'[')) {
            return if depth == 0 { Ok(had_brackets) } else { Err(cursor.expected("`]`")) };
        }
    }
}

fn scaled_register(
    assembler: &mut Assembler,
    cursor: &mut Cursor,
) -> Result<Option<(Register, Option<i64>)>, AsmError> {
    if let Some(register) = register(cursor) {
        let scale = cursor.eat("*").then(|| assembler.term(cursor)?.require_constant()).transpose()?;
        return Ok(Some((register, scale)));
    }
    Ok(cursor.attempt(|ahead| {
        let scale = assembler.factor(ahead).ok()?.constant().filter(|_| ahead.eat("*"))?;
        Some((register(ahead)?, Some(scale)))
    }))
}

fn add_register(address: &mut Address, register: Register, scale: Option<i64>) -> Result<(), AsmError> {
    match (address.base, address.index, scale) {
        (None, _, None) if !reg::is_vector(register.0) => address.base = Some(register),
        (Some(base), None, None) if register.0 == reg::RSP => {
            address.base = Some(register);
            address.index = Some((base, 1));
        }
        (_, None, _) => address.index = Some((register, scale.unwrap_or(1))),
        _ => return Err("an address has too many registers".into()),
    }
    Ok(())
}

fn register(cursor: &mut Cursor) -> Option<Register> {
    let register = cursor.attempt(|ahead| {
        ahead.eat("%");
        reg::parse(ahead.word())
    })?;
    Some(stack_position(register, cursor))
}
