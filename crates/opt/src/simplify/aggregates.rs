//! `extractvalue` and `insertvalue`.

use limpid_ir::{Opcode, Value};
use smallvec::SmallVec;

use crate::analysis::Facts;
use crate::body::Body;

/// A longer chain of inserts is not searched, nor is a constant with more members taken apart.
const MOST_MEMBERS: u64 = 64;

pub(super) fn extract(body: &mut Body<'_>, mut aggregate: Value, indices: &[Value]) -> Option<Value> {
    for _ in 0..MOST_MEMBERS {
        if aggregate.as_const().is_some() {
            return indices.iter().try_fold(aggregate, |value, index| body.member(value, index.to_index().into()));
        }
        let operands = body.operands(body.def(aggregate, Opcode::InsertValue)?);
        let member = operands[1];
        match indices.strip_prefix(&operands[2..]) {
            Some([]) => return Some(member),
            Some(rest) => return extract(body, member, rest),
            None if operands[2..].starts_with(indices) => return None,
            None => aggregate = operands[0],
        }
    }
    None
}

pub(super) fn insert(body: &mut Body<'_>, aggregate: Value, member: Value, indices: &[Value]) -> Option<Value> {
    if body.is_poison(member) || (body.is_undef_or_poison(member) && is_never_poison(body, aggregate)) {
        return Some(aggregate);
    }
    if aggregate.as_const().is_some() && member.as_const().is_some() {
        return insert_constant(body, aggregate, member, indices);
    }
    let extract = body.def(member, Opcode::ExtractValue).filter(|&extract| body.operands(extract)[1..] == *indices)?;
    let source = body.operand(extract, 0);
    let is_source = body.ty(source) == body.ty(aggregate)
        && (aggregate == source || body.is_poison(aggregate) || has_other_members(body, aggregate, source, indices));
    is_source.then_some(source)
}

fn is_never_poison(body: &Body<'_>, value: Value) -> bool {
    matches!(body.constant(value), Some(limpid_ir::Constant::Undef)) || Facts::without_phis(body).is_well_defined(value)
}

/// Whether `aggregate` is a pair into which the other member of `source` was put.
fn has_other_members(body: &Body<'_>, aggregate: Value, source: Value, indices: &[Value]) -> bool {
    let operands = |value, opcode| body.def(value, opcode).map(|inst| body.operands(inst));
    let Some(&[_, member, index]) = operands(aggregate, Opcode::InsertValue) else { return false };
    body.types().member_count(body.ty(source)) == 2
        && matches!(*indices, [other] if other != index)
        && operands(member, Opcode::ExtractValue) == Some(&[source, index])
}

fn insert_constant(body: &mut Body<'_>, aggregate: Value, member: Value, indices: &[Value]) -> Option<Value> {
    let Some((index, rest)) = indices.split_first() else { return Some(member) };
    let ty = body.ty(aggregate);
    let count = Some(body.types().member_count(ty)).filter(|&count| count <= MOST_MEMBERS)?;
    let mut members: SmallVec<[Value; 8]> = (0..count).map(|it| body.member(aggregate, it)).collect::<Option<_>>()?;
    let index = index.to_index() as usize;
    members[index] = insert_constant(body, members[index], member, rest)?;
    Some(body.aggregate(ty, &members))
}
