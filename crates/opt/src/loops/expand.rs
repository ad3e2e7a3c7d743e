//! Computes the expressions of an [`Evolution`] in the loop's preheader. Nothing that it adds can trap, or be poison
//! unless an operand is.

use limpid_ir::{InstFlags, Intrinsic, Opcode, Type, Value};

use crate::analysis::evolution::{Atom, Evolution, Linear, Solver, Term, Width};
use crate::body::{Body, Builder, low_mask};

/// The low bits of `sum`, as an integer type of at most 64 bits.
pub fn integer(body: &mut Body<'_>, evolution: &mut Evolution<'_>, sum: &Linear, ty: Type) -> Value {
    expand(&mut body.before_terminator(evolution.shape.preheader), &mut evolution.solver, sum, ty)
}

/// The pointer with this address that is based on `base`, which is invariant: see [`Evolution::base`].
pub fn pointer(body: &mut Body<'_>, evolution: &mut Evolution<'_>, base: Value, address: &Linear) -> Option<Value> {
    let offset = address - &evolution.recurrence(body, base)?.start;
    let offset = integer(body, evolution, &offset, Type::I64);
    Some(body.before_terminator(evolution.shape.preheader).gep(base, offset, 1, InstFlags::empty()))
}

/// The value that `value`, which has a recurrence, takes in an iteration.
pub fn value_at(body: &mut Body<'_>, evolution: &mut Evolution<'_>, value: Value, iteration: &Linear) -> Option<Value> {
    let recurrence = evolution.recurrence(body, value)?;
    let sum = evolution.at(&recurrence, iteration);
    match body.ty(value) {
        Type::PTR => pointer(body, evolution, evolution.base(body, value)?, &sum),
        ty => Some(integer(body, evolution, &sum, ty)),
    }
}

/// About how many instructions it takes to compute `sum`.
pub fn cost(solver: &Solver, sum: &Linear) -> u32 {
    let of_term = |&(atom, coefficient): &(Atom, i64)| {
        let own = match solver.term(atom) {
            _ if solver.known_value(atom).is_some() => 0,
            Term::Value(..) => 0,
            Term::Wrapped(inner, width) => cost(solver, inner) + u32::from(width.bits < 64),
            Term::Quotient(inner, divisor) => cost(solver, inner) + if divisor.is_power_of_two() { 1 } else { 4 },
            Term::Min(left, right, _) | Term::Max(left, right, _) | Term::Product(left, right) => {
                cost(solver, left) + cost(solver, right) + 2
            }
        };
        own + 1 + u32::from(coefficient.unsigned_abs() != 1)
    };
    (sum.terms().iter().map(of_term).sum::<u32>() + u32::from(sum.constant != 0)).saturating_sub(1)
}

fn expand(builder: &mut Builder<'_, '_>, solver: &mut Solver, sum: &Linear, ty: Type) -> Value {
    let bits = builder.body.int_bits(ty).expect("the type is an integer's");
    let sum = solver.reduce(sum, Width { bits, is_signed: false });
    let (added, subtracted) = (sum.terms().iter().filter(|it| it.1 > 0), sum.terms().iter().filter(|it| it.1 < 0));
    let mut constant = sum.constant as i64;
    let mut total = None;
    for &(atom, coefficient) in added.chain(subtracted) {
        let mut term = expand_atom(builder, solver, atom, ty);
        term = match coefficient.unsigned_abs() {
            1 => term,
            factor if factor.is_power_of_two() => builder.with_int(Opcode::Shl, term, factor.ilog2().into()),
            factor => builder.with_int(Opcode::Mul, term, factor as i64),
        };
        total = Some(match total {
            None if coefficient > 0 => term,
            Some(total) if coefficient > 0 => builder.binary(Opcode::Add, total, term),
            _ => {
                let from = total.unwrap_or_else(|| builder.body.signed_int(ty, std::mem::take(&mut constant)));
                builder.binary(Opcode::Sub, from, term)
            }
        });
    }
    match total {
        Some(total) => builder.with_int(Opcode::Add, total, constant),
        None => builder.body.signed_int(ty, constant),
    }
}

fn expand_atom(builder: &mut Builder<'_, '_>, solver: &mut Solver, atom: Atom, ty: Type) -> Value {
    let (value, is_signed) = match (solver.term(atom).clone(), solver.known_value(atom)) {
        (Term::Value(value, width), _) if builder.body.ty(value) == Type::PTR => {
            (builder.cast(Opcode::PtrToInt, value, Type::I64), width.is_signed)
        }
        (Term::Value(value, width), _) => (value, width.is_signed),
        (_, Some(known)) => known,
        (Term::Wrapped(inner, width), _) if !width.is_signed && !width.bits.is_power_of_two() => {
            let whole = expand(builder, solver, &inner, Type::I64);
            (builder.with_int(Opcode::And, whole, low_mask(width.bits) as i64), false)
        }
        (Term::Wrapped(inner, width), _) => {
            let narrow = builder.body.int_type(width.bits);
            (expand(builder, solver, &inner, narrow), width.is_signed)
        }
        (Term::Quotient(dividend, divisor), _) => {
            let dividend = expand(builder, solver, &dividend, Type::I64);
            let (opcode, operand) = if divisor.is_power_of_two() {
                (Opcode::LShr, divisor.ilog2().into())
            } else {
                (Opcode::UDiv, divisor)
            };
            (builder.with_int(opcode, dividend, operand as i64), false)
        }
        (ref term @ (Term::Min(ref left, ref right, width) | Term::Max(ref left, ref right, width)), _) => {
            let own = builder.body.int_type(width.bits);
            // The count of an exit that is not reached may be poison, and must not spoil that of one that is.
            let args = [left, right].map(|sum| {
                let value = expand(builder, solver, sum, own);
                if width == Width::U64 && value.as_const().is_none() { builder.freeze(value) } else { value }
            });
            let intrinsic = match (matches!(term, Term::Min(..)), width.is_signed) {
                (true, true) => Intrinsic::SMin,
                (true, false) => Intrinsic::UMin,
                (false, true) => Intrinsic::SMax,
                (false, false) => Intrinsic::UMax,
            };
            (builder.intrinsic(intrinsic, &[own], own, &args), width.is_signed)
        }
        (Term::Product(left, right), _) => {
            let (left, right) = (expand(builder, solver, &left, ty), expand(builder, solver, &right, ty));
            return builder.binary(Opcode::Mul, left, right);
        }
    };
    builder.resize(value, ty, is_signed)
}
