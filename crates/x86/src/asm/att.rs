//! Operands in AT&T's syntax.

use limpid_mc::asm::{AsmError, Assembler, Cursor, quoted};

use super::argument::{Address, Argument, Register, is_segment, stack_position};
use crate::isa::reg;

pub(super) fn argument(assembler: &mut Assembler, cursor: &mut Cursor) -> Result<Argument, AsmError> {
    let is_indirect = cursor.eat("*");
    if cursor.eat("$") {
        return assembler.expression(cursor).map(Argument::Imm);
    }
    let mut address = Address::default();
    match register(cursor)? {
        Some((segment, _)) if is_segment(segment) && cursor.eat(":") => address.segment = Some(segment),
        Some(register) => return Ok(Argument::Reg(register)),
        None => {}
    }
    let mut ahead = *cursor;
    if !(ahead.eat("(") && matches!(ahead.peek(), Some(b'%' | b','))) {
        address.displacement = assembler.expression(cursor)?;
    }
    if !cursor.eat("(") {
        let is_bare = !is_indirect && address.segment.is_none();
        return Ok(if is_bare { Argument::Bare(address.displacement) } else { Argument::Mem(address) });
    }
    address.base = register(cursor)?;
    if cursor.eat(",") {
        let index = register(cursor)?.ok_or_else(|| cursor.expected("an index register"))?;
        let has_scale = cursor.eat(",") && cursor.peek() != Some(b')');
        address.index = Some((index, if has_scale { assembler.constant(cursor)? } else { 1 }));
    }
    cursor.expect(")")?;
    Ok(Argument::Mem(address))
}

fn register(cursor: &mut Cursor) -> Result<Option<Register>, AsmError> {
    if !cursor.eat("%") {
        return Ok(None);
    }
    let name = cursor.word();
    let register =
        reg::parse(name).ok_or_else(|| format!("the register {} is unknown or unsupported", quoted(name)))?;
    Ok(Some(stack_position(register, cursor)))
}
