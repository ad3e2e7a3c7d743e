//! `extractvalue`, `insertvalue`, and the pairs that the overflow intrinsics return.

use limpid_ir::{InstFlags, IntPredicate, Intrinsic, Opcode, Value};
use smallvec::SmallVec;

use super::bits::{never_wraps_signed, never_wraps_unsigned};
use super::rewrite::Site;
use crate::simplify::{Int, Op, View};

pub fn extract(site: &mut Site<'_, '_>) -> Option<Value> {
    let (data, mut operands) =
        (site.body[site.inst], SmallVec::<[Value; 4]>::from_slice(site.body.operands(site.inst)));
    let insert = site.body.def(operands[0], Opcode::InsertValue)?;
    // What was inserted is another member, or else simplifying would have found it, or a part of this one.
    let inserted = site.body.operands(insert);
    if inserted[2..].starts_with(&operands[1..]) {
        return None;
    }
    operands[0] = match operands[1..].starts_with(&inserted[2..]) {
        true => {
            let member = inserted[1];
            operands.drain(1..inserted.len() - 1);
            member
        }
        false => inserted[0],
    };
    Some(site.builder().value(data, &operands))
}

/// Skips an insert whose member the next one replaces.
pub fn insert(site: &mut Site<'_, '_>) -> Option<Value> {
    const MOST_STEPS: usize = 8;
    let body = &*site.body;
    let next = |&inst: &_| {
        body.only_user(inst)
            .filter(|&user| body[user].opcode == Opcode::InsertValue && body.operand(user, 0) == Value::inst(inst))
    };
    let mut later = std::iter::successors(Some(site.inst), next).skip(1).take(MOST_STEPS);
    later.any(|other| body.operands(other)[2..] == body.operands(site.inst)[2..]).then(|| site.operand(0))
}

/// An overflow intrinsic whose flag is known or unused, or whose value is unused.
pub fn overflow(site: &mut Site<'_, '_>) -> Option<Value> {
    let (op, is_signed) = match site.body.intrinsic(site.inst)? {
        Intrinsic::SAddWithOverflow => (Op::Add, true),
        Intrinsic::UAddWithOverflow => (Op::Add, false),
        Intrinsic::SSubWithOverflow => (Op::Sub, true),
        Intrinsic::USubWithOverflow => (Op::Sub, false),
        Intrinsic::SMulWithOverflow => (Op::Mul, true),
        Intrinsic::UMulWithOverflow => (Op::Mul, false),
        _ => return None,
    };
    let (left, right, pair) = (site.operand(1), site.operand(2), site.ty());
    if op != Op::Sub && left.as_const().is_some() && right.as_inst().is_some() {
        return Some(site.swap_operands(1));
    }
    let (facts, ty) = (site.facts(), site.body.ty(left));
    let known = [(left, facts.known_bits(left)?), (right, facts.known_bits(right)?)];
    let is_identity = site.int(right).is_some_and(|it| it.is_zero() || (op == Op::Mul && it.signed() == 1));
    let never_wraps = is_identity
        || if is_signed {
            never_wraps_signed(facts, op, known)
        } else {
            never_wraps_unsigned(op, known[0].1, known[1].1)
        };
    let needs_only = |index| {
        site.body.users(site.inst).all(|user| {
            site.body[user].opcode == Opcode::ExtractValue && site.body.operand(user, 1) == Value::index(index)
        })
    };
    let (value, flag) = if never_wraps || needs_only(0) {
        let promise = if is_signed { InstFlags::NSW } else { InstFlags::NUW };
        let view = View {
            op,
            flags: if never_wraps { promise } else { InstFlags::empty() },
            operands: [left, right, View::ABSENT],
        };
        (view.build(&mut site.builder(), ty), site.body.zero(site.body.types().member(pair, 1)?.0))
    } else if needs_only(1) || (op == Op::Mul && !is_signed && right.as_const().is_some()) {
        let is_needed = !needs_only(1);
        let (predicate, bound) = match (op, is_signed) {
            (Op::Sub, false) => (IntPredicate::Ult, right),
            _ => overflow_bound(op, is_signed, site.int(right)?).map(|it| (it.0, it.1.to_value(site.body, ty)))?,
        };
        // Both must see one value, though it be undef.
        let left = if is_needed { site.builder().freeze(left) } else { left };
        let value = if is_needed { site.builder().binary(Opcode::Mul, left, right) } else { site.body.poison(ty) };
        (value, site.builder().icmp(predicate, left, bound))
    } else {
        return None;
    };
    let empty = site.body.poison(pair);
    let half = site.builder().insert_value(empty, value, 0);
    Some(site.builder().insert_value(half, flag, 1))
}

/// The compare of the first operand that says whether an operation with a constant overflows.
fn overflow_bound(op: Op, is_signed: bool, constant: Int) -> Option<(IntPredicate, Int)> {
    let (smin, smax) = (Int::smin(constant.bits()), Int::smax(constant.bits()));
    Some(match (op, is_signed, constant.is_negative()) {
        (Op::Add, false, _) => (IntPredicate::Ugt, !constant),
        (Op::Mul, false, _) => (IntPredicate::Ugt, Int::ones(constant.bits()) / constant),
        (Op::Add, true, false) => (IntPredicate::Sgt, smax - constant),
        (Op::Add, true, true) => (IntPredicate::Slt, smin - constant),
        (Op::Sub, true, false) => (IntPredicate::Slt, smin + constant),
        (Op::Sub, true, true) => (IntPredicate::Sgt, smax + constant),
        _ => return None,
    })
}
