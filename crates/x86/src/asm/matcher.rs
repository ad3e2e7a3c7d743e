//! Choosing the row that an instruction's operands fit. Of several, the table's first wins.

use limpid_mc::Opcode;
use limpid_mc::asm::{AsmError, Value};

use super::argument::{Argument, is_segment};
use super::mnemonic::Reading;
use crate::isa::{Form, Kind, Row, reg};

/// A row, and the argument for each operand that the encoder takes.
pub(super) struct Match {
    pub opcode: Opcode,
    pub operands: Vec<(Kind, Argument)>,
}

impl Match {
    fn memory_size(&self) -> Option<u8> {
        self.operands.iter().find_map(|&(kind, _)| if let Kind::Mem(size) = kind { Some(size) } else { None })
    }
}

/// `arguments` are in Intel's order.
pub(super) fn choose(reading: &Reading, arguments: &[Argument]) -> Result<Option<Match>, AsmError> {
    let arguments: Vec<_> =
        arguments.iter().copied().chain(reading.last.map(|n| Argument::Imm(Value::of(n)))).collect();
    let mut matches = reading.rows.iter().filter_map(|&opcode| {
        let forms = Row::of(opcode).forms();
        let is_conditional = forms.last().is_some_and(|form| form.kind == Kind::Cond);
        let suits =
            (reading.last.is_some() || !is_conditional) && reading.size.is_none_or(|size| has_size(forms, size));
        suits.then(|| fit(opcode, &arguments)).flatten()
    });
    let Some(first) = matches.next() else { return Ok(None) };
    // Assemblers take a 32-bit integer for granted in a conversion.
    let is_doubtful = first.memory_size().is_some() && !Row::of(first.opcode).intel().contains("cvtsi2");
    if is_doubtful && matches.any(|other| other.memory_size() != first.memory_size()) {
        return Err("the size of the memory operand is ambiguous".into());
    }
    Ok(Some(first))
}

/// Whether a suffix for `size` bytes suits a row whose mnemonic has none.
fn has_size(forms: &[Form], size: u8) -> bool {
    forms.is_empty() && size == 8
        || forms.iter().any(|form| match form.kind {
            Kind::Mem(0) => size == 8,
            Kind::Gpr(own) | Kind::Mem(own) => own == size,
            Kind::Xmm => size == 16 && forms.iter().all(|form| !matches!(form.kind, Kind::Ymm | Kind::Mem(_))),
            Kind::Ymm => size == 32,
            _ => false,
        })
}

fn fit(opcode: Opcode, arguments: &[Argument]) -> Option<Match> {
    let forms = Row::of(opcode).forms();
    // An operand that can only be one thing may be left out, unless it is the accumulator.
    let is_optional = |form: &Form| !form.is_explicit() && !matches!(form.kind, Kind::Fixed(reg::RAX, _));
    let written: Vec<_> = forms.iter().filter(|form| arguments.len() == forms.len() || !is_optional(form)).collect();
    let size = match forms.first().map(|form| form.kind) {
        Some(Kind::Gpr(size) | Kind::Mem(size) | Kind::Fixed(_, size)) => size,
        Some(Kind::Imm(2)) => 2,
        _ => 8,
    };
    let pairs = || written.iter().zip(arguments);
    let fits = written.len() == arguments.len() && pairs().all(|(form, &argument)| accepts(form.kind, argument, size));
    let explicit = || pairs().filter(|(form, _)| form.is_explicit()).map(|(form, &argument)| (form.kind, argument));
    fits.then(|| Match { opcode, operands: explicit().collect() })
}

/// `size` is that of the operation.
fn accepts(kind: Kind, argument: Argument, size: u8) -> bool {
    match (kind, argument) {
        (Kind::Gpr(size), Argument::Reg((register, own))) => {
            own == size && (reg::is_gpr(register) || reg::is_high_byte(register))
        }
        (Kind::Xmm, Argument::Reg((_, own))) => own == 16,
        (Kind::Ymm, Argument::Reg((_, own))) => own == 32,
        (Kind::St, Argument::Reg((_, own))) => own == 10,
        (Kind::Segment, Argument::Reg((register, _))) => is_segment(register),
        (Kind::Fixed(register, size), Argument::Reg(own)) => own == (register, size),
        (Kind::Mem(size), _) => argument.address().is_some_and(|address| {
            address.vector_index().is_none() && (size == 0 || address.size.is_none_or(|own| own == size))
        }),
        (Kind::Vsib { ymm, .. }, Argument::Mem(address)) => address.vector_index() == Some(if ymm { 32 } else { 16 }),
        (Kind::Rel(_), Argument::Bare(value)) => value.constant().is_none(),
        (Kind::Cond, Argument::Imm(_)) => true,
        (Kind::One, Argument::Imm(value)) => value.constant() == Some(1),
        (Kind::Byte, Argument::Imm(value)) => value.constant().is_none_or(|number| (-128..256).contains(&number)),
        (Kind::Imm(field), Argument::Imm(value)) => match value.constant() {
            Some(number) => holds(field, size, number),
            None => field >= size.min(4),
        },
        _ => false,
    }
}

/// Whether a sign-extended field of `field` bytes can give an operation of `size` bytes the signed or unsigned `number`.
fn holds(field: u8, size: u8, number: i64) -> bool {
    let extended = |value: i64, bytes: u8| value << (64 - bytes * 8) >> (64 - bytes * 8);
    let value = extended(number, size);
    matches!(number.unbounded_shr(u32::from(size) * 8), 0 | -1) && extended(value, field) == value
}
