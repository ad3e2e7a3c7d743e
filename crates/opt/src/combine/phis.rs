//! Phis that have one value, that merge equal operations, or that merge aggregates.

use limpid_ir::{Block, Inst, InstData, Opcode, Type, Value};
use smallvec::SmallVec;

use super::rewrite::Site;
use crate::analysis::underlying_object;
use crate::body::{At, Body};

pub fn combine(site: &mut Site<'_, '_>) -> Option<Value> {
    only_value(site).or_else(|| split_aggregate(site)).or_else(|| merge_operations(site))
}

/// The one value that reaches a phi, seen through the other phis of a cycle, and but for undef and poison.
fn only_value(site: &mut Site<'_, '_>) -> Option<Value> {
    const MOST_PHIS: usize = 8;
    const MOST_ENTRIES: usize = 16;
    let (body, flow, block) = (&*site.body, site.flow, site.body.block_of(site.inst));
    let mut web: SmallVec<[Inst; MOST_PHIS]> = smallvec::smallvec![site.inst];
    let (mut only, mut undefined, mut next) = (None, None, 0);
    while let Some(&phi) = web.get(next) {
        next += 1;
        for (value, _) in body.incoming(phi) {
            let inner = body.def(value, Opcode::PHI).filter(|&inner| flow.dominates(block, body.block_of(inner)));
            match inner {
                Some(inner) if web.contains(&inner) => {}
                Some(inner) if web.len() < MOST_PHIS && body.incoming(inner).len() <= MOST_ENTRIES => web.push(inner),
                Some(_) => return None,
                None if body.is_poison(value) => _ = undefined.get_or_insert(value),
                None if body.is_undef_or_poison(value) => undefined = Some(value),
                None if *only.get_or_insert(value) == value => {}
                None => return None,
            }
        }
    }
    let Some(only) = only else { return undefined };
    let Some(def) = only.as_inst().filter(|&def| body[def].opcode != Opcode::Argument) else {
        return undefined.is_none_or(|it| body.is_poison(it) || site.facts().is_well_defined(only)).then_some(only);
    };
    let is_valid = match undefined {
        // The dominators may be older than the edges. A cycle that has lost its entry could make an instruction its own
        // operand, which the order rules out.
        None => flow.rpo_index(body.block_of(def)) < flow.rpo_index(block),
        // Poison must not take the place of undef.
        Some(undefined) => {
            body.block_of(def) != block
                && flow.dominates_inst(body, only, site.inst)
                && (body.is_poison(undefined) || site.facts().is_well_defined(only))
        }
    };
    is_valid.then_some(only)
}

/// Adds a phi with these values for the entries of `like`.
fn add_phi(body: &mut Body<'_>, like: Inst, ty: Type, values: &[Value]) -> Value {
    let entries: SmallVec<[Value; 16]> =
        body.incoming(like).zip(values).flat_map(|((_, from), &value)| [value, from.into()]).collect();
    body.insert(At::Before(like), InstData::new(Opcode::PHI, ty), &entries, body.loc(like)).into()
}

/// Makes a phi for each member of a small structure that is put together just before.
fn split_aggregate(site: &mut Site<'_, '_>) -> Option<Value> {
    const MOST_MEMBERS: u64 = 4;
    let (phi, ty, body) = (site.inst, site.ty(), &mut *site.body);
    if !body.types().is_aggregate(ty) || body.types().member_count(ty) > MOST_MEMBERS {
        return None;
    }
    let is_made =
        |(value, _): (Value, Block)| value.as_const().is_some() || body.def(value, Opcode::InsertValue).is_some();
    let comes_too_late = |(value, from): (Value, Block)| value == body.terminator(from).into();
    if !body.incoming(phi).any(is_made) || body.incoming(phi).any(comes_too_late) {
        return None;
    }
    let (entries, mut whole): (SmallVec<[_; 8]>, _) = (body.incoming(phi).collect(), body.poison(ty));
    let start = body.insertion_point(body.block_of(phi));
    for index in 0..body.types().member_count(ty) as u32 {
        let members: SmallVec<[Value; 8]> =
            entries.iter().map(|&(value, from)| body.before_terminator(from).extract_value(value, index)).collect();
        let member = add_phi(body, phi, body.ty(members[0]), &members);
        whole = body.before(start).insert_value(whole, member, index);
    }
    Some(whole)
}

/// Makes one operation on a phi of a phi of operations that differ in one operand.
fn merge_operations(site: &mut Site<'_, '_>) -> Option<Value> {
    let (phi, block, body) = (site.inst, site.body.block_of(site.inst), &mut *site.body);
    let model = body.incoming(phi).find_map(|entry| entry.0.as_inst()).filter(|&model| body.has_one_use(model))?;
    let (mut data, mut loc) = (body[model], body.loc(model));
    let is_mergeable = data.opcode.is_binary()
        || (data.opcode.is_cast() && body.types().bits(body.ty(body.operand(model, 0))) <= 64)
        || matches!(
            data.opcode,
            Opcode::ICmp | Opcode::FCmp | Opcode::GetElementPtr | Opcode::ExtractValue | Opcode::FNeg
        );
    // In a loop this would hide induction variables and reductions.
    if !is_mergeable || site.flow.starts_cycle(block) {
        return None;
    }
    let mut operands: SmallVec<[Value; 4]> = body.operands(model).into();
    let mut differing = None;
    for (value, _) in body.incoming(phi).filter(|entry| entry.0 != model.into()) {
        if data.opcode == Opcode::ZExt && body.as_int(value).is_some() {
            body.as_int(value)?.checked_shr(body.int_bits(body.ty(operands[0]))?).filter(|&high| high == 0)?;
            data.flags = Default::default();
            continue;
        }
        let other = body.def(value, data.opcode).filter(|&other| body.has_one_use(other))?;
        let theirs = body.operands(other);
        if (body[other].detail, body[other].source_type, theirs.len())
            != (data.detail, data.source_type, operands.len())
        {
            return None;
        }
        for (index, (&ours, &theirs)) in operands.iter().zip(theirs).enumerate().filter(|(_, pair)| pair.0 != pair.1) {
            // An operation with a constant is cheaper than one with a phi of constants.
            let are_variables = ours.as_inst().is_some() && theirs.as_inst().is_some();
            if *differing.get_or_insert(index) != index || !are_variables || body.ty(ours) != body.ty(theirs) {
                return None;
            }
        }
        data.flags &= body[other].flags;
    }
    let index = differing.or(body.incoming(phi).all(|entry| entry.0.as_inst().is_some()).then_some(0))?;
    let is_local = |operand: Value| body.def(underlying_object(body, operand), Opcode::Alloca).is_some();
    let is_phi_here = |operand: &Value| operand.as_inst().is_some_and(|def| body.block_of(def) == block);
    let ty = Some(operands[index]).filter(|_| !operands.iter().any(is_phi_here)).map(|operand| body.ty(operand))?;
    let mut values: SmallVec<[Value; 8]> = body.incoming(phi).map(|entry| entry.0).collect();
    // SROA would lose sight of the `alloca`, or `split_aggregate` would undo this.
    let must_stay =
        |operand| if ty == Type::PTR { is_local(operand) } else { body.def(operand, Opcode::InsertValue).is_some() };
    if values.iter().filter_map(|it| it.as_inst()).any(|inst| must_stay(body.operand(inst, index))) {
        return None;
    }
    for value in &mut values {
        *value = match value.as_inst() {
            Some(inst) => {
                loc = body.debug.merged(loc, body.loc(inst));
                body.operand(inst, index)
            }
            None => body.int(ty, body.as_int(*value)?),
        };
    }
    operands[index] = add_phi(body, phi, ty, &values);
    Some(body.insert(At::Before(body.insertion_point(block)), data, &operands, loc).into())
}
