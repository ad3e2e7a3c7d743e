//! An operation on a `select` or a phi is done on each of its values, if that makes it simpler there.

use limpid_ir::metadata::kinds;
use limpid_ir::{Inst, InstData, Opcode, Type, Value};
use smallvec::SmallVec;

use super::rewrite::Site;
use crate::analysis::is_speculatable;
use crate::simplify::{Op, simplify};

#[inline]
pub fn fold_into_operand(site: &mut Site<'_, '_>, data: &InstData, operands: &[Value]) -> Option<Value> {
    let mut variables = operands.iter().enumerate().filter_map(|(index, operand)| Some((index, operand.as_inst()?)));
    let (index, merge) = variables.next()?;
    match site.body[merge].opcode {
        Opcode::Select if variables.next().is_none() => into_select(site, data, operands, index, merge),
        Opcode::PHI if variables.next().is_none() => into_phi(site, data, operands, index, merge),
        _ => None,
    }
}

fn with_operand(operands: &[Value], index: usize, value: Value) -> SmallVec<[Value; 4]> {
    let mut operands = SmallVec::from_slice(operands);
    operands[index] = value;
    operands
}

fn into_select(
    site: &mut Site<'_, '_>,
    data: &InstData,
    operands: &[Value],
    index: usize,
    select: Inst,
) -> Option<Value> {
    let &[condition, if_true, if_false] = site.body.operands(select) else { return None };
    let (is_compare, is_only_user) = (data.opcode == Opcode::ICmp, site.body.has_one_use(select));
    // A select of booleans is an `and` or an `or`, which is better left whole.
    if site.body.ty(condition) != Type::I1 || site.body[select].ty == Type::I1 || !(is_compare || is_only_user) {
        return None;
    }
    let arms = [if_true, if_false].map(|arm| with_operand(operands, index, arm));
    let simpler = [0, 1].map(|arm| simplify(site.body, data, &arms[arm]));
    let is_constant = |arm: Option<Value>| arm.is_some_and(|arm| arm.as_const().is_some());
    let is_table = |arm| {
        site.body
            .def(arm, Opcode::Select)
            .is_some_and(|it| site.body.operands(it)[1..].iter().all(|arm| arm.as_const().is_some()))
    };
    let may_copy =
        (is_only_user || is_table(if_true) || is_table(if_false)) && is_compare && simpler.into_iter().any(is_constant);
    if simpler.contains(&None) && !may_copy {
        return None;
    }
    let [if_true, if_false] = [0, 1].map(|arm| simpler[arm].unwrap_or_else(|| site.builder().value(*data, &arms[arm])));
    let first_new = site.body.inst_limit();
    let result = site.builder().select(condition, if_true, if_false);
    if let Some(new) = result.as_inst().filter(|new| new.0 as usize >= first_new) {
        site.body.copy_attachments(select, new);
        site.body.retain_attachments(new, |kind, _| matches!(kind, kinds::PROF | kinds::UNPREDICTABLE));
    }
    Some(result)
}

fn into_phi(site: &mut Site<'_, '_>, data: &InstData, operands: &[Value], index: usize, phi: Inst) -> Option<Value> {
    const MOST_ENTRIES: usize = 64;
    let block = site.body.block_of(phi);
    if !site.body.has_one_use(phi) || site.body.incoming(phi).len() > MOST_ENTRIES || site.flow.starts_cycle(block) {
        return None;
    }
    let mut entries: SmallVec<[Value; 16]> = site.body.operands(phi).into();
    // One entry may need a copy of the operation, at the end of a predecessor that leads nowhere else. A compare of a
    // three-way compare takes the place of that, and so does not count.
    let mut copies: SmallVec<[usize; 4]> = SmallVec::new();
    let mut has_costly_copy = false;
    for entry in (0..entries.len()).step_by(2) {
        let (value, from) = (entries[entry], entries[entry + 1].to_block());
        if let Some(simpler) = simplify(site.body, data, &with_operand(operands, index, value)) {
            entries[entry] = simpler;
            continue;
        }
        let is_three_way = site.view(value).is_some_and(|view| matches!(view.op, Op::SCmp | Op::UCmp));
        let is_free = data.opcode == Opcode::ICmp && is_three_way && site.has_one_use(value);
        if !is_free && (std::mem::replace(&mut has_costly_copy, true) || site.body.jump_target(from).is_none()) {
            return None;
        }
        copies.push(entry);
    }
    // An offset is free where it is used, and a phi of addresses would hide the base from SROA.
    let may_copy = || {
        site.body.block_of(site.inst) == block
            && !matches!(data.opcode, Opcode::GetElementPtr | Opcode::Call | Opcode::Load)
            && is_speculatable(site.body, site.inst)
    };
    if has_costly_copy && !may_copy() {
        return None;
    }
    for entry in copies {
        let operands = with_operand(operands, index, entries[entry]);
        entries[entry] = site.body.before_terminator(entries[entry + 1].to_block()).value(*data, &operands);
    }
    let merged = site.body.insert_phi(block, data.ty);
    site.body.set_operands(merged, &entries);
    Some(merged.into())
}
