//! Calls of C library functions that are better done inline.

use limpid_lowering::libcalls::{FloatFormat, FloatFunction, Libcall};
use limpid_ir::{AttrKind, Call, InstData, Scope, Type};

use super::bytes::pieces;
use super::{Builder, Result};
use crate::{Cond, Extension, MemRef, Op, Val, Vals, Vt};

/// The most bytes that are compared inline for equality.
const MAX_COMPARED: u64 = 32;

/// Whether a call may be of `sqrt` or `sqrtf`, which needs the library only to set `errno`.
#[inline]
pub(super) fn is_errno_sqrt(scope: Scope, call: &InstData) -> bool {
    (call.ty == Type::DOUBLE || call.ty == Type::FLOAT)
        && match *scope.function.operands_of(call) {
            [callee, argument] if scope.ty(argument) == call.ty => {
                let name: &[u8] = if call.ty == Type::DOUBLE { b"sqrt" } else { b"sqrtf" };
                scope.as_global(callee).is_some_and(|global| scope.module.name(global) == name)
            }
            _ => false,
        }
}

impl Builder<'_> {
    /// Builds a direct call inline, if its callee is known and that pays.
    #[inline]
    pub(super) fn inline_library_call(&mut self, call: Call, data: &InstData) -> Result<bool> {
        let Some(global) = call.global.filter(|_| call.decl.is_some_and(|decl| !decl.has_body)) else {
            return Ok(false);
        };
        let name = self.scope.module.name(global);
        let is_compare = data.ty == Type::I32 && matches!(name, b"memcmp" | b"bcmp");
        if !is_compare && !is_errno_sqrt(self.scope, data) {
            return Ok(false);
        }
        let own = self.scope.attrs().function();
        let is_forbidden = own.string("no-builtins").is_some()
            || own.string(&format!("no-builtin-{}", name.escape_ascii())).is_some()
            || [AttrKind::NoBuiltin, AttrKind::StrictFP].into_iter().any(|kind| call.has_attr(kind))
            || is_compare && self.lowering.has_strict_alignment()
            || data.tail_kind() == limpid_ir::TailKind::MustTail;
        match is_forbidden {
            true => Ok(false),
            false if is_compare => self.compare_bytes(call, name == b"bcmp"),
            false => self.square_root(call, data),
        }
    }

    fn compare_bytes(&mut self, call: Call, is_equality: bool) -> Result<bool> {
        let &[left, right, length] = call.args() else { return Ok(false) };
        let is_equality = is_equality || self.plan[call.inst].is_only_tested_for_zero();
        let fits = |&size: &u64| {
            size != 0 && if is_equality { size <= MAX_COMPARED } else { size <= 8 && size.is_power_of_two() }
        };
        let are_pointers = self.scope.ty(left) == Type::PTR && self.scope.ty(right) == Type::PTR;
        let Some(size) = self.scope.as_int(length).filter(fits).filter(|_| are_pointers) else { return Ok(false) };
        let places = [self.place(left, 1)?, self.place(right, 1)?];
        let wide = if size >= 8 { Vt::I64 } else { Vt::I32 };
        let mut differences = Vals::new();
        for (vt, offset) in pieces(size, Vt::I64, true) {
            let [a, b] = places.map(|place| self.compared_piece(place, vt, offset, wide));
            if !is_equality {
                let [a, b] = [a, b].map(|piece| self.dag.unary(Op::BSWAP, piece));
                differences.push(self.dag.node(Op::UCMP, Vt::I32, &[a, b]));
            } else {
                differences.push(self.dag.binary(Op::XOR, a, b));
            }
        }
        let mut result = differences[1..].iter().fold(differences[0], |all, &one| self.dag.binary(Op::OR, all, one));
        if is_equality {
            let differs = self.dag.setcc_imm(result, 0, Cond::Ne);
            result = self.dag.zext_or_trunc(differs, Vt::I32);
        }
        self.define(call.inst, result);
        Ok(true)
    }

    fn compared_piece(&mut self, (address, mem): (Val, MemRef), vt: Vt, offset: u64, wide: Vt) -> Val {
        let address = self.add_offset(address, offset as i64);
        match self.constant_at(address, vt) {
            Some(constant) => self.dag.zext_or_trunc(constant, wide),
            None => self.read_extending(Extension::Zero, wide, address, mem.part(vt, offset)),
        }
    }

    /// Takes the root inline, and calls the library only for a negative operand.
    fn square_root(&mut self, call: Call, data: &InstData) -> Result<bool> {
        let vt = self.vt(data.ty)?;
        if !self.lowering.is_legal(Op::FSQRT, vt) {
            return Ok(false);
        }
        let operand = self.value(call.args()[0])?;
        let zero = self.dag.zero(vt);
        let is_negative = self.dag.setcc(operand, zero, Cond::Olt);
        let operand = self.export(operand);
        let (slow, fast, done) = (self.new_block(), self.new_block(), self.new_block());
        self.branch(is_negative, [slow, fast], [1, 2000])?;

        let libcall = Libcall::Float(FloatFunction::Sqrt, if vt == Vt::F64 { FloatFormat::F64 } else { FloatFormat::F32 });
        let mut inputs = [(0, fast), (0, slow)];
        for (register, block) in &mut inputs {
            self.start_block(*block);
            let operand = self.read_registers(operand, vt, 0);
            let root = match *block == fast {
                true => self.dag.unary(Op::FSQRT, operand),
                false => self.call_library(libcall, &[operand], &[vt])?[0],
            };
            *register = self.export(root);
            self.jump(done)?;
        }
        self.start_block(done);
        let joined = self.new_registers(vt);
        self.join(joined, vt, inputs);
        let root = self.read_registers(joined, vt, 0);
        self.define(call.inst, root);
        Ok(true)
    }
}
