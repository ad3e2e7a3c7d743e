//! Loads and stores by themselves, and the `memcpy` and `memset` that are one of each.

use limpid_ir::metadata::kinds;
use limpid_ir::{Align, Inst, InstData, Opcode, Type, Value};

use super::merges;
use super::rewrite::{ERASED, Site};
use crate::body::Body;
use crate::simplify::load_from_constant;

/// A structure with more members or bytes is loaded and stored whole.
const MOST_MEMBERS: u64 = 8;
const MOST_BYTES: u64 = 128;

/// Gives an access the attachments of another that do not depend on the type.
fn inherit(body: &mut Body<'_>, from: Inst, to: Inst) {
    body.copy_attachments(from, to);
    body.retain_attachments(to, |kind, _| {
        matches!(kind, kinds::TBAA | kinds::ALIAS_SCOPE | kinds::NOALIAS | kinds::NONTEMPORAL | kinds::INVARIANT_LOAD)
    });
}

/// Whether memory holds a type as just its bits.
fn is_plain(body: &Body<'_>, ty: Type) -> bool {
    let bits = body.types().bits(body.types().scalar(ty));
    body.types()[ty].sized && bits >= 8 && bits.is_power_of_two()
}

#[inline]
fn is_small_aggregate(body: &Body<'_>, ty: Type) -> bool {
    let types = body.types();
    types.is_aggregate(ty)
        && types[ty].sized
        && types.member_count(ty) <= MOST_MEMBERS
        && types.store_size(ty) <= MOST_BYTES
}

#[inline]
pub fn load(site: &mut Site<'_, '_>) -> Option<Value> {
    let (data, pointer) = (site.body[site.inst], site.operand(0));
    if !data.is_simple_access() {
        return None;
    }
    match pointer.as_inst().map(|inst| site.body[inst].opcode) {
        None => load_from_constant(site.body, pointer, 0, data.ty),
        Some(Opcode::Select | Opcode::PHI) => merges::fold_into_operand(site, &data, &[pointer]),
        _ => None,
    }
    .or_else(|| load_members(site, &data, pointer))
}

#[inline]
fn load_members(site: &mut Site<'_, '_>, data: &InstData, pointer: Value) -> Option<Value> {
    if !is_small_aggregate(site.body, data.ty) || site.body.ty(pointer) != Type::PTR {
        return None;
    }
    let mut whole = site.body.poison(data.ty);
    for index in 0..site.body.types().member_count(data.ty) {
        let (ty, offset) = site.body.types().member(data.ty, index).expect("the member exists");
        let address = site.builder().offset(pointer, offset as i64);
        let member = site.builder().load(ty, address, data.align().at_offset(offset));
        whole = site.builder().insert_value(whole, member.into(), index as u32);
    }
    Some(whole)
}

/// A `bitcast` of a load becomes a load of the other type.
pub fn cast_of_load(site: &mut Site<'_, '_>) -> Option<Value> {
    let (ty, body) = (site.ty(), &mut *site.body);
    let load = body.def(body.operand(site.inst, 0), Opcode::Load)?;
    if !body.has_one_use(load)
        || !body[load].is_simple_access()
        || !is_plain(body, ty)
        || !is_plain(body, body[load].ty)
    {
        return None;
    }
    let (pointer, align) = (body.operand(load, 0), body[load].align());
    let new = body.before(load).load(ty, pointer, align);
    inherit(body, load, new);
    Some(new.into())
}

#[inline]
pub fn store(site: &mut Site<'_, '_>) -> Option<Value> {
    let (data, value, pointer) = (site.body[site.inst], site.operand(0), site.operand(1));
    if !data.is_simple_access() {
        return None;
    }
    match value.as_inst().map(|inst| site.body[inst].opcode) {
        None if site.body.is_undef_or_poison(value) => return Some(ERASED),
        Some(Opcode::BitCast) => {
            let source = site.source(value, Opcode::BitCast)?;
            let are_plain = is_plain(site.body, site.body.ty(source)) && is_plain(site.body, site.body.ty(value));
            return are_plain.then(|| site.set_operand(0, source));
        }
        None | Some(Opcode::InsertValue) => {}
        Some(_) => return None,
    }
    let ty = site.body.ty(value);
    if !is_small_aggregate(site.body, ty) || site.body.ty(pointer) != Type::PTR {
        return None;
    }
    for index in 0..site.body.types().member_count(ty) {
        let (_, offset) = site.body.types().member(ty, index).expect("the member exists");
        let member = site.builder().extract_value(value, index as u32);
        let address = site.builder().offset(pointer, offset as i64);
        site.builder().store(member, address, data.align().at_offset(offset));
    }
    Some(ERASED)
}

/// The two arguments and the size of a `memcpy`, `memmove` or `memset` that is not volatile.
fn plain_arguments(site: &Site<'_, '_>) -> Option<(Value, Value, Option<u64>)> {
    let &[to, from, size, is_volatile] = site.body.call_args(site.inst) else { return None };
    site.body.is_zero(is_volatile).then(|| (to, from, site.body.as_int(size)))
}

fn register_type(size: u64) -> Option<Type> {
    [(1, Type::I8), (2, Type::I16), (4, Type::I32), (8, Type::I64)].iter().find(|row| row.0 == size).map(|row| row.1)
}

fn argument_alignment(site: &Site<'_, '_>, index: usize) -> Align {
    site.body.call(site.inst).site_attrs().param(index).align().unwrap_or_default()
}

pub fn transfer(site: &mut Site<'_, '_>) -> Option<Value> {
    let (to, from, size) = plain_arguments(site)?;
    if size == Some(0) || to == from {
        return Some(ERASED);
    }
    let (ty, to_align, from_align) = (register_type(size?)?, argument_alignment(site, 0), argument_alignment(site, 1));
    let load = site.builder().load(ty, from, from_align);
    let store = site.builder().store(load.into(), to, to_align);
    inherit(site.body, site.inst, load);
    inherit(site.body, site.inst, store);
    Some(ERASED)
}

pub fn fill(site: &mut Site<'_, '_>) -> Option<Value> {
    let (to, byte, size) = plain_arguments(site)?;
    if size == Some(0) || site.body.is_undef_or_poison(byte) {
        return Some(ERASED);
    }
    let (ty, align) = (register_type(size?)?, argument_alignment(site, 0));
    let value = if ty == Type::I8 { byte } else { site.body.int(ty, site.body.as_int(byte)? * (u64::MAX / 0xff)) };
    let store = site.builder().store(value, to, align);
    inherit(site.body, site.inst, store);
    Some(ERASED)
}
