//! Fitting an instruction's arguments to a row.

use limpid_mc::Opcode;
use limpid_mc::asm::{AsmError, Assembler};

use super::argument::{Argument, Expression};
use crate::encode::{Mem, Modifier, Operand, Symbol, Word, try_encode};
use crate::isa::{Cond, Extend, Kind, Row, float_immediate, reg};

/// The word for `opcode` with these arguments, if they fit it.
pub(super) fn fit(
    assembler: &mut Assembler,
    opcode: Opcode,
    mut arguments: &[Argument],
) -> Result<Option<Word>, AsmError> {
    let mut operands = Vec::new();
    let mut spelling = "";
    for form in Row::of(opcode).forms() {
        let operand = match (form.kind, arguments.split_off_first()) {
            (Kind::Lsl(_), None) => Some(Operand::Imm(0)),
            (Kind::Next, Some(&Argument::Reg(register, 8))) => match operands.last() {
                Some(&Operand::Reg(first)) if first.0 % 2 == 0 && first.0 + 1 == register.0 => continue,
                _ => None,
            },
            (Kind::Literal(value), Some(argument)) if argument.constant() == Some(value.into()) => continue,
            (Kind::FloatZero, Some(argument)) if float(argument) == Some(0.0) => continue,
            (Kind::Literal(_) | Kind::FloatZero | Kind::Next, _) => None,
            (Kind::Add, Some(argument)) if matches!(arguments, [Argument::Shift(0, 0 | 12)]) => {
                let is_high = matches!(arguments.split_off_first(), Some(Argument::Shift(_, 12)));
                match argument.constant() {
                    Some(value) => {
                        (value >> 12 == 0).then_some(Operand::Imm(if is_high { value << 12 } else { value }))
                    }
                    None => symbolic(assembler, form.kind, argument, &mut spelling)?,
                }
            }
            (kind, Some(argument)) => match plain(kind, argument) {
                Some(operand) => Some(operand),
                None => symbolic(assembler, kind, argument, &mut spelling)?,
            },
            (_, None) => None,
        };
        let Some(operand) = operand else { return Ok(None) };
        operands.push(operand);
    }
    let is_spelled_so = |kind| Modifier::TABLE.iter().any(|row| (row.2, row.3) == (spelling, kind));
    let word = try_encode(opcode, operands.iter()).filter(|_| arguments.is_empty());
    Ok(word.filter(|word| word.symbol.is_none_or(|symbol| is_spelled_so(symbol.2))))
}

fn float(argument: &Argument) -> Option<f64> {
    if let &Argument::Float(value) = argument { Some(value) } else { argument.constant().map(|value| value as f64) }
}

/// The operand for an argument that has no symbol in it.
fn plain(kind: Kind, argument: &Argument) -> Option<Operand> {
    let value = match (kind, argument) {
        (Kind::Gpr { size, .. } | Kind::Scalar(size), &Argument::Reg(register, own)) if own == size => {
            return Some(register.into());
        }
        (Kind::Vector(shape), &Argument::Vector(register, own)) if own == shape => return Some(register.into()),
        (Kind::List(shape, count), &Argument::List(first, own, length)) if (own, length) == (shape, count) => {
            return Some(first.into());
        }
        (Kind::Base { pre: true }, &Argument::PreIndexed(base))
        | (Kind::Base { pre: false }, &Argument::Offset(base, None)) => {
            return Some(base.into());
        }
        (Kind::Mem(..), _) => return address(argument).map(Operand::Mem),
        (Kind::Index, &Argument::Index(value)) | (Kind::Lsl(_), &Argument::Shift(0, value)) => value,
        (Kind::Shift { .. }, &Argument::Shift(shift, amount @ 0..64)) => (shift as i64) << 6 | amount,
        (Kind::Extend { .. }, &Argument::Extend(extend, amount @ 0..8)) => (extend as i64) << 3 | amount,
        (Kind::Extend { x: true }, &Argument::Shift(0, amount @ 0..8)) => (Extend::Uxtx as i64) << 3 | amount,
        (Kind::Float, _) => float_immediate(float(argument)?)?,
        (Kind::Cond { .. }, Argument::Expression(_, word)) => Cond::parse(word)? as i64,
        (Kind::Named(names), Argument::Expression(_, word)) => {
            names.parse(word).map(i64::from).or(argument.constant().filter(|_| names.takes_numbers()))?
        }
        (Kind::Logical(4) | Kind::Move { size: 4, .. }, _) => {
            argument.constant().filter(|value| matches!(value >> 32, 0 | -1))?
        }
        (Kind::Index | Kind::Lsl(_) | Kind::Shift { .. } | Kind::Extend { .. }, _) => return None,
        _ => argument.constant()?,
    };
    Some(Operand::Imm(value))
}

fn address(argument: &Argument) -> Option<Mem> {
    match *argument {
        Argument::Offset(base, None) => Some(Mem::at(base, 0)),
        Argument::Offset(base, Some((offset, ""))) => Some(Mem::at(base, offset.constant()?.try_into().ok()?)),
        Argument::Indexed(base, (index, size), ref modifier) if reg::is_gpr(index) => {
            let (extend, shift) = match (modifier.as_deref(), size) {
                (None, 8) => (Extend::Uxtx, 0),
                (Some(&Argument::Shift(0, shift)), 8) => (Extend::Uxtx, shift),
                (Some(&Argument::Extend(2, shift)), 4) => (Extend::Uxtw, shift),
                (Some(&Argument::Extend(6, shift)), 4) => (Extend::Sxtw, shift),
                (Some(&Argument::Extend(7, shift)), 8) => (Extend::Sxtx, shift),
                _ => return None,
            };
            Some(Mem::indexed(base, index, extend, shift.try_into().ok()?))
        }
        _ => None,
    }
}

/// The operand for an argument with a symbol, whose modifier's spelling is noted.
fn symbolic(
    assembler: &mut Assembler,
    kind: Kind,
    argument: &Argument,
    spelling: &mut &str,
) -> Result<Option<Operand>, AsmError> {
    let mut symbol = |(value, written): Expression| {
        *spelling = written;
        let modifier = Modifier::TABLE.iter().find(|row| row.2 == written).map_or(Modifier::None, |row| row.0);
        assembler.referent(value).map(|referent| referent.map(|referent| Symbol::new(referent, modifier)))
    };
    Ok(match (kind, argument) {
        (Kind::Rel(_) | Kind::Page | Kind::Add, &Argument::Expression(expression, _)) => {
            symbol(expression)?.map(|symbol| Operand::Symbol(symbol, expression.0.number))
        }
        (Kind::Mem(..), &Argument::Offset(base, Some(expression))) => {
            let offset = expression.0.number.try_into().ok();
            symbol(expression)?.zip(offset).map(|(symbol, offset)| Mem::in_page(base, symbol, offset).into())
        }
        _ => None,
    })
}
