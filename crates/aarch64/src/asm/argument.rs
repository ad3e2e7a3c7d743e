//! Operands as assembly wrote them, before a row is chosen.

use limpid_mc::PhysReg;
use limpid_mc::asm::{AsmError, Assembler, Cursor, Value, quoted};

use crate::encode::Modifier;
use crate::isa::{Extend, Shape, Shift, reg};

/// An expression, and the spelling of the `:modifier:` before it, which may be empty.
pub(super) type Expression = (Value, &'static str);

#[derive(Clone, Debug)]
pub(super) enum Argument {
    /// With its size in bytes.
    Reg(PhysReg, u8),
    Vector(PhysReg, Shape),
    List(PhysReg, Shape, u8),
    Index(i64),
    /// If it is one word, that too: it may be a condition or another name, and not a symbol.
    Expression(Expression, Vec<u8>),
    Float(f64),
    Shift(usize, i64),
    Extend(usize, i64),
    Offset(PhysReg, Option<Expression>),
    /// The base, the index with its size, and a shift or an extension.
    Indexed(PhysReg, (PhysReg, u8), Option<Box<Argument>>),
    /// `[base, offset]!`, whose offset is the next argument.
    PreIndexed(PhysReg),
}

impl Argument {
    pub fn number(value: i64) -> Argument {
        Argument::Expression((Value::of(value), ""), Vec::new())
    }

    pub fn shape(&self) -> Option<Shape> {
        if let Argument::Vector(_, shape) | Argument::List(_, shape, _) = self { Some(*shape) } else { None }
    }

    pub fn constant(&self) -> Option<i64> {
        if let Argument::Expression((value, ""), _) = self { value.constant() } else { None }
    }
}

/// Reads one operand, which may make two arguments. `implied` is the shape of a vector register that names none.
pub(super) fn parse(
    assembler: &mut Assembler,
    cursor: &mut Cursor,
    implied: Option<Shape>,
    out: &mut Vec<Argument>,
) -> Result<(), AsmError> {
    if cursor.eat("[") {
        return address(assembler, cursor, out);
    }
    let argument = if cursor.eat("{") { list(cursor, implied)? } else { simple(assembler, cursor, implied)? };
    out.push(argument);
    if cursor.eat("[") {
        out.push(Argument::Index(assembler.constant(cursor)?));
        cursor.expect("]")?;
    }
    Ok(())
}

fn simple(assembler: &mut Assembler, cursor: &mut Cursor, implied: Option<Shape>) -> Result<Argument, AsmError> {
    if let Some(register) = cursor.attempt(|ahead| register(ahead, implied)) {
        return Ok(register);
    }
    let shift = Shift::NAMES.iter().position(|name| cursor.eat_word(name));
    let extend = Extend::NAMES.iter().position(|name| shift.is_none() && cursor.eat_word(name));
    cursor.eat("#");
    if let Some(shift) = shift {
        return Ok(Argument::Shift(shift, assembler.constant(cursor)?));
    }
    if let Some(extend) = extend {
        let has_amount = !matches!(cursor.peek(), None | Some(b',' | b']'));
        return Ok(Argument::Extend(extend, if has_amount { assembler.constant(cursor)? } else { 0 }));
    }
    let float = cursor.attempt(|ahead| {
        let text = ahead.take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        str::from_utf8(text).ok().filter(|text| text.contains('.'))?.parse().ok()
    });
    if let Some(value) = float {
        return Ok(Argument::Float(value));
    }
    let mut spelling = "";
    if cursor.eat(":") {
        let name = cursor.word();
        let known = Modifier::TABLE.iter().find(|row| row.2.as_bytes().eq_ignore_ascii_case(name));
        spelling = known.ok_or_else(|| format!("the modifier {} is unknown or unsupported", quoted(name)))?.2;
        cursor.expect(":")?;
    }
    let mut ahead = *cursor;
    let word = ahead.word();
    let value = assembler.expression(cursor)?;
    Ok(Argument::Expression((value, spelling), if ahead.rest() == cursor.rest() { word.to_vec() } else { Vec::new() }))
}

/// What follows a dot: `4s`, or just `s`.
pub(super) fn shape(text: &[u8]) -> Option<Shape> {
    let (letter, digits) = text.split_last()?;
    let lane = 1 << b"bhsdq".iter().position(|known| known.eq_ignore_ascii_case(letter))?;
    Some(Shape { lane, lanes: if digits.is_empty() { 0 } else { str::from_utf8(digits).ok()?.parse().ok()? } })
}

fn register(cursor: &mut Cursor, implied: Option<Shape>) -> Option<Argument> {
    let mut parts = cursor.word().splitn(2, |&byte| byte == b'.');
    match (reg::parse(parts.next()?)?, parts.next()) {
        ((register, size @ 1..), None) => Some(Argument::Reg(register, size)),
        ((register, 0), suffix) => {
            let Shape { lane, lanes } = suffix.map_or(implied, shape)?;
            // Before an index, the number of lanes means nothing, but for a group of four bytes.
            let is_lane = cursor.peek() == Some(b'[') && (lane, lanes) != (1, 4);
            Some(Argument::Vector(register, Shape { lane, lanes: if is_lane { 0 } else { lanes } }))
        }
        _ => None,
    }
}

fn list(cursor: &mut Cursor, implied: Option<Shape>) -> Result<Argument, AsmError> {
    let vector = |cursor: &mut Cursor| match cursor.attempt(|ahead| register(ahead, implied)) {
        Some(Argument::Vector(register, shape)) => Ok((register, shape)),
        _ => Err(cursor.expected("a vector register")),
    };
    let (first, shape) = vector(cursor)?;
    let mut count = 1;
    while !cursor.eat("}") {
        let is_range = cursor.eat("-") || cursor.expect(",").map(|()| false)?;
        let (next, next_shape) = vector(cursor)?;
        let steps = next.0.wrapping_sub(first.0) & 31;
        if next_shape != shape || !is_range && steps != count {
            return Err("a list must have consecutive registers of one type".into());
        }
        count = steps + 1;
    }
    Ok(Argument::List(first, shape, count))
}

fn address(assembler: &mut Assembler, cursor: &mut Cursor, out: &mut Vec<Argument>) -> Result<(), AsmError> {
    let Some(Argument::Reg(base, 8)) = cursor.attempt(|ahead| register(ahead, None)) else {
        return Err(cursor.expected("a base register"));
    };
    let mut next = |cursor: &mut Cursor| cursor.eat(",").then(|| simple(assembler, cursor, None)).transpose();
    let offset = next(cursor)?;
    let modifier = next(cursor)?;
    cursor.expect("]")?;
    match (offset, modifier, cursor.eat("!")) {
        (Some(offset), None, true) => out.extend([Argument::PreIndexed(base), offset]),
        (None, None, false) => out.push(Argument::Offset(base, None)),
        (Some(Argument::Expression(offset, _)), None, false) => out.push(Argument::Offset(base, Some(offset))),
        (Some(Argument::Reg(index, size)), modifier, false) => {
            out.push(Argument::Indexed(base, (index, size), modifier.map(Box::new)));
        }
        _ => return Err("this is no addressing mode".into()),
    }
    Ok(())
}
