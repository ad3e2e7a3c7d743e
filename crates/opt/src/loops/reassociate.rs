//! `reassociate`: regroups an inner loop's addresses and sums so that their invariant parts are computed before it.
//!
//! The new instructions promise nothing about wrapping, which would blind scalar evolution. So it runs after the
//! vectorizer.

use limpid_ir::{Inst, InstFlags, Opcode, Type, Value};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;
use smallvec::SmallVec;

use super::for_each_innermost_loop;
use crate::analysis::Shape;
use crate::body::{Body, Builder, Loc};
use crate::pipeline::Context;

/// In a larger loop most blocks run seldom, and each hoisted value takes a register all the way round.
const MOST_BLOCKS: usize = 24;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    for_each_innermost_loop(body, cx, |body, cx, shape| {
        let mut changed = false;
        for &block in shape.blocks.iter().filter(|_| shape.blocks.len() <= MOST_BLOCKS) {
            let mut cursor = body.cursor(block);
            while let Some(inst) = cursor.next(body) {
                let regrouped = match body[inst].opcode {
                    Opcode::GetElementPtr => address(body, shape, inst),
                    Opcode::Add | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor => chain(body, shape, inst),
                    _ => None,
                };
                let Some(value) = regrouped else { continue };
                cx.observer.count(Counter::NumReassociated);
                cx.remark(body, inst, RemarkKind::Passed, "Reassociated", |remark| {
                    remark.text("hoisting the invariant part of this ").arg("Inst", body[inst].opcode.spelling());
                });
                body.replace_all_uses(inst, value);
                body.erase_with_operands(inst);
                changed = true;
            }
        }
        changed
    })
}

fn before_loop<'b, 'p>(body: &'b mut Body<'p>, shape: &Shape) -> Builder<'b, 'p> {
    Builder { loc: Loc::NONE, ..body.before_terminator(shape.preheader) }
}

/// An index that is `variant ± invariant`, after both are extended.
struct Sum {
    variant: Value,
    invariant: Value,
    is_subtracted: bool,
    is_signed: bool,
}

impl Sum {
    fn of(body: &Body<'_>, shape: &Shape, index: Inst) -> Option<Sum> {
        let is_signed = body[index].opcode != Opcode::ZExt || body[index].flags.contains(InstFlags::NNEG);
        let (sum, needed) = match body[index].opcode {
            Opcode::SExt | Opcode::ZExt => {
                let sum = body.operand(index, 0).as_inst().filter(|&sum| body.has_one_use(sum))?;
                (sum, if is_signed { InstFlags::NSW } else { InstFlags::NUW })
            }
            _ => (index, InstFlags::empty()),
        };
        let is_subtracted = body[sum].opcode == Opcode::Sub;
        let &[left, right] = body.operands(sum) else { return None };
        if !(is_subtracted || body[sum].opcode == Opcode::Add) || !body[sum].flags.contains(needed) {
            return None;
        }
        let (variant, invariant) = match [left, right].map(|value| shape.is_invariant(body, value)) {
            [false, true] => (left, right),
            [true, false] if !is_subtracted => (right, left),
            _ => return None,
        };
        // A constant is free in an address.
        invariant.as_inst().map(|_| Sum { variant, invariant, is_subtracted, is_signed })
    }
}

/// `p[i + n]` becomes `(p + n)[i]`, and `p[i][n]` becomes `(&p[0][n])[i]`.
fn address(body: &mut Body<'_>, shape: &Shape, gep: Inst) -> Option<Value> {
    /// Each takes a register of its own in place of the sum's one.
    const MOST_ADDRESSES: usize = 6;
    let (base, index, stride) = body.as_gep(gep.into())?;
    let none = InstFlags::empty();
    if !shape.is_invariant(body, base) {
        let (array, row, row_stride) = body.as_gep(base)?;
        let is_column = index.as_inst().is_some() && shape.is_invariant(body, index) && shape.is_invariant(body, array);
        if !is_column || !body.has_one_use(base.as_inst()?) {
            return None;
        }
        let column = before_loop(body, shape).gep(array, index, stride, none);
        return Some(body.before(gep).gep(column, row, row_stride, none));
    }
    let index = index.as_inst()?;
    let sum = Sum::of(body, shape, index)?;
    let is_address = |user: Inst| body.as_gep(user.into()).is_some_and(|gep| shape.is_invariant(body, gep.0));
    if body.users(index).nth(MOST_ADDRESSES).is_some() || !body.users(index).all(is_address) {
        return None;
    }
    let mut builder = before_loop(body, shape);
    let mut offset = builder.resize(sum.invariant, Type::I64, sum.is_signed);
    if sum.is_subtracted {
        let zero = builder.body.zero(Type::I64);
        offset = builder.binary(Opcode::Sub, zero, offset);
    }
    let start = builder.gep(base, offset, stride, none);
    let mut builder = body.before(gep);
    let index = builder.resize(sum.variant, Type::I64, sum.is_signed);
    Some(builder.gep(start, index, stride, none))
}

/// `a + x + b` becomes `x + (a + b)`.
fn chain(body: &mut Body<'_>, shape: &Shape, root: Inst) -> Option<Value> {
    const MOST_TERMS: usize = 8;
    let opcode = body[root].opcode;
    let is_link = |inst: Inst| {
        let is_inside = |inst: Inst| body[inst].opcode == opcode && shape.contains(body.block_of(inst));
        is_inside(inst) && body.only_user(inst).is_some_and(is_inside)
    };
    if is_link(root) || !body.operands(root).iter().any(|operand| operand.as_inst().is_some_and(is_link)) {
        return None;
    }
    let mut work: SmallVec<[Value; MOST_TERMS]> = body.operands(root).into();
    let mut invariants: SmallVec<[Value; MOST_TERMS]> = SmallVec::new();
    let mut variants: SmallVec<[Value; MOST_TERMS]> = SmallVec::new();
    while let Some(term) = work.pop() {
        let has_room = work.len() + invariants.len() + variants.len() + 2 <= MOST_TERMS;
        match term.as_inst() {
            Some(link) if has_room && is_link(link) => work.extend_from_slice(body.operands(link)),
            // `instcombine` would move an added constant back to the end.
            Some(_) if shape.is_invariant(body, term) => invariants.push(term),
            None if opcode != Opcode::Add => invariants.push(term),
            _ => variants.push(term),
        }
    }
    if invariants.len() < 2 || variants.is_empty() {
        return None;
    }
    let mut builder = before_loop(body, shape);
    let hoisted = invariants.into_iter().rev().reduce(|left, right| builder.binary(opcode, left, right))?;
    // What the loop carries comes last, so that the next iteration waits for one operation alone.
    variants.reverse();
    variants.sort_by_key(|&term| (term.as_const().is_some(), body.def(term, Opcode::PHI).is_some()));
    let mut builder = body.before(root);
    Some(variants.into_iter().fold(hoisted, |total, term| builder.binary(opcode, total, term)))
}
