//! Calls of C library functions that are better done inline.

use limpid_ir::{AttrKind, Call, InstData, TailKind, Type};
use limpid_lowering::libcalls::{FloatFormat, FloatFunction, Libcall};

use super::libcalls;
use crate::builder::bytes::pieces;
use crate::builder::{Builder, MemOperand, Result, bytes, memory, phis};
use crate::prepare::is_errno_sqrt;
use crate::{Cond, Extension, Op, Val, Vals, Vt};

/// The most bytes that are compared inline for equality.
const MAX_COMPARED: u64 = 32;

/// Builds a direct call inline, if its callee is known and that pays.
#[inline]
pub fn try_inline(cx: &mut Builder, call: Call, data: &InstData) -> Result<bool> {
    let Some(global) = call.global.filter(|_| call.decl.is_some_and(|decl| !decl.has_body)) else {
        return Ok(false);
    };
    let name = cx.scope.module.name(global);
    let is_compare = data.ty == Type::I32 && matches!(name, b"memcmp" | b"bcmp");
    if !is_compare && !is_errno_sqrt(cx.scope, data) {
        return Ok(false);
    }
    let own = cx.scope.attrs().function();
    let is_forbidden = own.string("no-builtins").is_some()
        || own.string(&format!("no-builtin-{}", name.escape_ascii())).is_some()
        || [AttrKind::NoBuiltin, AttrKind::StrictFP].into_iter().any(|kind| call.has_attr(kind))
        || is_compare && cx.lowering.has_strict_alignment()
        || data.tail_kind() == TailKind::MustTail;
    match is_forbidden {
        true => Ok(false),
        false if is_compare => compare_bytes(cx, call, name == b"bcmp"),
        false => square_root(cx, call, data),
    }
}

fn compare_bytes(cx: &mut Builder, call: Call, is_equality: bool) -> Result<bool> {
    let &[left, right, length] = call.args() else { return Ok(false) };
    let is_equality = is_equality || cx.prepared.codegenprepare.is_only_tested_for_zero(call.inst);
    let fits =
        |&size: &u64| size != 0 && if is_equality { size <= MAX_COMPARED } else { size <= 8 && size.is_power_of_two() };
    let are_pointers = cx.scope.ty(left) == Type::PTR && cx.scope.ty(right) == Type::PTR;
    let Some(size) = cx.scope.as_int(length).filter(fits).filter(|_| are_pointers) else { return Ok(false) };
    let memories = [memory::mem_operand(cx, left, 1)?, memory::mem_operand(cx, right, 1)?];
    let wide = if size >= 8 { Vt::I64 } else { Vt::I32 };
    let mut differences = Vals::new();
    for (vt, offset) in pieces(size, Vt::I64, true) {
        let [a, b] = memories.map(|memory| compared_piece(cx, memory, vt, offset, wide));
        if !is_equality {
            let [a, b] = [a, b].map(|piece| cx.dag.unary(Op::BSWAP, piece));
            differences.push(cx.dag.node(Op::UCMP, Vt::I32, &[a, b]));
        } else {
            differences.push(cx.dag.binary(Op::XOR, a, b));
        }
    }
    let mut result = differences[1..].iter().fold(differences[0], |all, &one| cx.dag.binary(Op::OR, all, one));
    if is_equality {
        let differs = cx.dag.setcc_imm(result, 0, Cond::Ne);
        result = cx.dag.zext_or_trunc(differs, Vt::I32);
    }
    cx.define(call.inst, result);
    Ok(true)
}

fn compared_piece(cx: &mut Builder, (address, mem): MemOperand, vt: Vt, offset: u64, wide: Vt) -> Val {
    let address = cx.add_offset(address, offset as i64);
    match bytes::constant_at(cx, address, vt) {
        Some(constant) => cx.dag.zext_or_trunc(constant, wide),
        None => cx.read_extending(Extension::Zero, wide, address, mem.part(vt, offset)),
    }
}

/// Takes the root inline, and calls the library only for a negative operand.
fn square_root(cx: &mut Builder, call: Call, data: &InstData) -> Result<bool> {
    let vt = cx.vt(data.ty)?;
    if !cx.lowering.is_legal(Op::FSQRT, vt) {
        return Ok(false);
    }
    let operand = cx.value(call.args()[0])?;
    let zero = cx.dag.zero(vt);
    let is_negative = cx.dag.setcc(operand, zero, Cond::Olt);
    let operand = cx.export(operand);
    let slow = cx.new_block();
    let fast = cx.new_block();
    let done = cx.new_block();
    cx.branch(is_negative, [slow, fast], [1, 2000])?;

    let libcall = Libcall::Float(FloatFunction::Sqrt, if vt == Vt::F64 { FloatFormat::F64 } else { FloatFormat::F32 });
    let mut inputs = [(0, fast), (0, slow)];
    for (register, block) in &mut inputs {
        cx.start_block(*block);
        let operand = cx.read_registers(operand, vt, 0);
        let root = match *block == fast {
            true => cx.dag.unary(Op::FSQRT, operand),
            false => libcalls::call(cx, libcall, &[operand], &[vt])?[0],
        };
        *register = cx.export(root);
        cx.jump(done)?;
    }
    cx.start_block(done);
    let joined = cx.new_registers(vt);
    phis::join_values(cx, joined, vt, inputs);
    let root = cx.read_registers(joined, vt, 0);
    cx.define(call.inst, root);
    Ok(true)
}
