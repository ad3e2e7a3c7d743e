//! `getelementptr`, and the differences and compares of pointers that have one base.

use limpid_ir::{AttrKind, Inst, InstFlags, IntPredicate, Opcode, Type, Value};

use super::rewrite::Site;
use crate::analysis::{Address, underlying_object};
use crate::body::Body;
use crate::simplify::{Op, View, absolute_address};

/// `base + index * stride`
#[derive(Clone, Copy)]
struct Gep {
    base: Value,
    index: Value,
    stride: u64,
    flags: InstFlags,
}

impl Gep {
    #[inline]
    fn of(body: &Body<'_>, pointer: Value) -> Option<Gep> {
        let (base, index, stride) = body.as_gep(pointer)?;
        Some(Gep { base, index, stride, flags: body[pointer.as_inst()?].flags })
    }

    fn build(self, site: &mut Site<'_, '_>) -> Value {
        site.builder().gep(self.base, self.index, self.stride, self.flags)
    }

    /// The offset in bytes.
    fn offset(self, site: &mut Site<'_, '_>) -> Value {
        let mut flags = self.flags & InstFlags::NUW;
        flags.set(InstFlags::NSW, self.flags.intersects(InstFlags::INBOUNDS | InstFlags::NUSW));
        let stride = site.body.int(Type::I64, self.stride);
        site.builder().flagged(Opcode::Mul, flags, self.index, stride)
    }
}

/// The flags of one step that stands for two.
fn joined(first: InstFlags, second: InstFlags) -> InstFlags {
    let both = first & second;
    if both.contains(InstFlags::INBOUNDS) { both } else { both & InstFlags::NUW }
}

/// Whether this is the commonest `getelementptr`, to which nothing applies: a constant offset from a pointer of which
/// nothing is known.
#[inline]
pub fn is_plain_field(body: &Body<'_>, gep: Inst) -> bool {
    let &[base, offset] = body.operands(gep) else { return false };
    let is_opaque =
        |base: Inst| matches!(body[base].opcode, Opcode::Argument | Opcode::Load | Opcode::Call | Opcode::Alloca);
    body[gep].source_type == Type::I8
        && base.as_inst().is_some_and(is_opaque)
        && body.as_int(offset).is_some_and(|it| it != 0)
}

#[inline]
pub fn gep(site: &mut Site<'_, '_>) -> Option<Value> {
    let gep = Gep::of(site.body, site.inst.into())?;
    let Some(offset) = site.body.as_int(gep.index) else { return with_variable_index(site, gep) };
    if gep.stride != 1 {
        return Some(gep.build(site));
    }
    let inner = Gep::of(site.body, gep.base)?;
    let sum = site.body.as_int(inner.index)?.wrapping_mul(inner.stride).wrapping_add(offset);
    let index = site.body.int(Type::I64, sum);
    Some(Gep { base: inner.base, index, stride: 1, flags: joined(gep.flags, inner.flags) }.build(site))
}

fn with_variable_index(site: &mut Site<'_, '_>, gep: Gep) -> Option<Value> {
    let View { op, flags, operands: [first, second, _] } = site.view(gep.index)?;
    let (constant, is_only_user) = (site.body.as_int(second), site.has_one_use(gep.index));
    // The unsigned offset of the new index may differ.
    let signed_flags = gep.flags - InstFlags::NUW;
    match (op, constant) {
        (Op::AShr | Op::LShr | Op::SDiv | Op::UDiv, Some(constant)) if flags.contains(InstFlags::EXACT) => {
            let divisor = if matches!(op, Op::AShr | Op::LShr) { 1u64.checked_shl(constant as u32)? } else { constant };
            let flags = if matches!(op, Op::AShr | Op::SDiv) { signed_flags } else { gep.flags };
            (divisor == gep.stride).then(|| Gep { index: first, stride: 1, flags, ..gep }.build(site))
        }
        (Op::Shl | Op::Mul, Some(constant)) if flags.contains(InstFlags::NSW) && is_only_user => {
            const LONGEST_STRIDE: u64 = 1 << 24;
            let factor = if op == Op::Shl { 1u64.checked_shl(constant as u32)? } else { constant };
            let stride = gep.stride.checked_mul(factor).filter(|stride| (1..LONGEST_STRIDE).contains(stride))?;
            let flags = signed_flags | gep.flags & flags;
            Some(Gep { index: first, stride, flags, ..gep }.build(site))
        }
        (Op::Add, Some(constant)) if is_only_user => split_sum(site, gep, first, constant as i64, flags),
        (Op::SExt, _) if is_only_user && site.has_one_use(first) => {
            let sum = site.view(first).filter(|sum| sum.op == Op::Add && sum.flags.contains(InstFlags::NSW))?;
            split_sum(site, gep, sum.operands[0], site.body.as_signed(sum.operands[1])?, InstFlags::NSW)
        }
        (Op::Sub, _) if gep.stride == 1 => {
            let (end, start) = (address_of(site, first)?, address_of(site, second)?);
            let is_end = start == gep.base && underlying_object(site.body, end) == underlying_object(site.body, start);
            is_end.then_some(end)
        }
        _ => None,
    }
}

/// `p[i + C]` becomes a constant offset from `p[i]`, which its neighbours share. `flags` are the sum's.
fn split_sum(site: &mut Site<'_, '_>, gep: Gep, index: Value, constant: i64, flags: InstFlags) -> Option<Value> {
    const MOST_USERS: usize = 4;
    let only_ascends = (gep.flags & flags).contains(InstFlags::NUW)
        || (flags.contains(InstFlags::NSW) && constant >= 0 && site.facts().is_non_negative(index));
    // Without `inbounds`, a pointer that is handed on is no longer known not to be null.
    let is_access = |user: Inst| matches!(site.body[user].opcode, Opcode::Load | Opcode::Store | Opcode::GetElementPtr);
    if !only_ascends && !site.body.users(site.inst).take(MOST_USERS).all(is_access) {
        return None;
    }
    let flags = if only_ascends { gep.flags } else { InstFlags::empty() };
    let index = site.builder().resize(index, Type::I64, true);
    let base = Gep { index, flags, ..gep }.build(site);
    let index = site.body.signed_int(Type::I64, constant);
    Some(Gep { base, index, flags, ..gep }.build(site))
}

/// The pointer whose whole address an integer is.
fn address_of(site: &Site<'_, '_>, value: Value) -> Option<Value> {
    let pointer = site.source(value, Opcode::PtrToInt).or_else(|| site.source(value, Opcode::PtrToAddr))?;
    (site.body.ty(value) == Type::I64 && site.body.ty(pointer) == Type::PTR).then_some(pointer)
}

/// The `i64` of which a pointer was made.
fn number_of(site: &mut Site<'_, '_>, pointer: Value) -> Option<Value> {
    match pointer.as_const() {
        Some(_) => Some(absolute_address(site.body, pointer)?.to_value(site.body, Type::I64)),
        None => site.source(pointer, Opcode::IntToPtr).filter(|&number| site.body.ty(number) == Type::I64),
    }
}

pub fn to_int(site: &mut Site<'_, '_>) -> Option<Value> {
    let (pointer, ty) = (site.operand(0), site.ty());
    if site.body.ty(pointer) != Type::PTR {
        return None;
    }
    if ty != Type::I64 && pointer.as_inst().is_some() {
        let address = site.builder().cast(Opcode::PtrToInt, pointer, Type::I64);
        return Some(site.builder().resize(address, ty, false));
    }
    let gep = Gep::of(site.body, pointer).filter(|_| site.has_one_use(pointer))?;
    let (start, offset) = (number_of(site, gep.base)?, gep.offset(site));
    Some(site.builder().binary(Opcode::Add, start, offset))
}

/// A `sub` of two addresses.
#[inline]
pub fn difference(site: &mut Site<'_, '_>, view: &View) -> Option<Value> {
    let (left, right) = (address_of(site, view.operands[0])?, address_of(site, view.operands[1])?);
    if let Some(gep) = Gep::of(site.body, left).filter(|gep| gep.base == right) {
        // An offset within an object that does not lead downwards is not negative.
        let ascends = view.flags.contains(InstFlags::NUW) && gep.flags.contains(InstFlags::INBOUNDS);
        return Some(Gep { flags: if ascends { gep.flags | InstFlags::NUW } else { gep.flags }, ..gep }.offset(site));
    }
    let (mut left, right) = (Address::of(site.body, left), Address::of(site.body, right));
    if left.base != right.base {
        return None;
    }
    for (index, scale) in right.terms {
        match left.terms.iter_mut().find(|term| term.0 == index) {
            Some(term) => term.1 = term.1.wrapping_sub(scale),
            None => left.terms.push((index, scale.wrapping_neg())),
        }
    }
    left.terms.retain(|term| term.1 != 0);
    let mut builder = site.builder();
    let variable = match left.terms[..] {
        [] => builder.body.zero(Type::I64),
        [(index, scale)] => builder.with_int(Opcode::Mul, index, scale),
        [(end, scale), (start, opposite)] if scale.wrapping_neg() == opposite => {
            let distance = builder.binary(Opcode::Sub, end, start);
            builder.with_int(Opcode::Mul, distance, scale)
        }
        _ => return None,
    };
    Some(builder.with_int(Opcode::Add, variable, left.offset.wrapping_sub(right.offset)))
}

/// An `icmp` of integers that were pointers.
#[inline]
pub fn compare_addresses(site: &mut Site<'_, '_>, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
    let left = address_of(site, left)?;
    let right = if site.body.is_zero(right) { site.body.zero(Type::PTR) } else { address_of(site, right)? };
    Some(site.builder().icmp(predicate, left, right))
}

/// An `icmp` of pointers.
pub fn compare(site: &mut Site<'_, '_>, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
    let is_equality = predicate <= IntPredicate::Ne;
    if left.as_inst().is_some()
        && let Some(left) = number_of(site, left)
        && let Some(right) = number_of(site, right)
    {
        return Some(site.builder().icmp(predicate, left, right));
    }
    let geps = (Gep::of(site.body, left), Gep::of(site.body, right));
    if site.body.is_zero(right) {
        if is_equality && site.facts().is_non_zero(left) {
            return Some(site.answer(predicate == IntPredicate::Ne));
        }
        let gep = geps.0.filter(|gep| is_equality && gep.flags.contains(InstFlags::INBOUNDS))?;
        return (!site.body.has_attr(AttrKind::NullPointerIsValid))
            .then(|| site.builder().icmp(predicate, gep.base, right));
    }
    let mut start = |other: Gep| Gep { index: site.body.zero(Type::I64), ..other };
    let (first, second) = match geps {
        _ if predicate.is_signed() => return None,
        (Some(first), _) if first.base == right => (first, start(first)),
        (_, Some(second)) if second.base == left => (start(second), second),
        (Some(first), Some(second)) => (first, second),
        _ => return None,
    };
    let is_inside = (first.flags & second.flags).contains(InstFlags::INBOUNDS);
    if first.base != second.base {
        let is_parallel = (first.index, first.stride) == (second.index, second.stride) && (is_equality || is_inside);
        return is_parallel.then(|| site.builder().icmp(predicate, first.base, second.base));
    }
    let is_alike = first.stride == second.stride && first.stride != 0;
    let has_constant = first.index.as_const().is_some() || second.index.as_const().is_some();
    let indices = match is_inside {
        _ if is_alike && (is_inside || (is_equality && first.stride == 1)) => (first.index, second.index),
        true if has_constant => (first.offset(site), second.offset(site)),
        _ => return None,
    };
    // Offsets within an object are signed.
    let signed =
        predicate as usize + if is_equality { 0 } else { IntPredicate::Sgt as usize - IntPredicate::Ugt as usize };
    Some(site.builder().icmp(IntPredicate::ALL[signed], indices.0, indices.1))
}
