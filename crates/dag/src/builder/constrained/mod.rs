//! Constrained floating point: each operation obeys the rounding mode, and raises exactly its own exceptions.
//!
//! The legalizer's rewrites promise neither: they compute both sides of a choice, and fill spare lanes with anything.
//! So a call is broken down here into *steps*, each one instruction or one call of the library. A step's operands and
//! result are pinned to the chain, so it is neither folded, nor dropped, nor moved past a change of the environment.

mod bfloat;
mod convert;
mod scalar;
pub mod steps;

use limpid_ir::{Call, FloatPredicate, InstData, Intrinsic, Type};
use limpid_target::Error;

use super::intrinsics::plain_op;
use super::{Builder, Result, intrinsics};
use crate::builder::intrinsics::bad_call;
use crate::{Cond, Op, Val, Vals, Vt};

const PREFIX: &[u8] = b"llvm.experimental.constrained.";

#[derive(Clone, Copy)]
enum Operation {
    Node(Op),
    Compare {
        cond: Cond,
        is_signalling: bool,
    },
    /// `fmuladd`, which may round once or twice.
    MultiplyAdd,
}

fn node_named(name: &[u8]) -> Option<Op> {
    Some(match name {
        b"fadd" => Op::FADD,
        b"fsub" => Op::FSUB,
        b"fmul" => Op::FMUL,
        b"fdiv" => Op::FDIV,
        b"frem" => Op::FREM,
        b"fptosi" => Op::FP_TO_SINT,
        b"fptoui" => Op::FP_TO_UINT,
        b"sitofp" => Op::SINT_TO_FP,
        b"uitofp" => Op::UINT_TO_FP,
        b"fptrunc" => Op::FP_ROUND,
        b"fpext" => Op::FP_EXTEND,
        b"powi" => Op::FPOWI,
        _ => plain_op(Intrinsic::from_name(&[b"llvm.", name].concat())?)?.0,
    })
}

pub fn lower(cx: &mut Builder, call: Call, data: &InstData) -> Result<()> {
    let operation = constrained_operation(cx, call)?;
    let count = call.args().iter().take_while(|&&it| cx.scope.ty(it) != Type::METADATA).count();
    let operands = cx.exact_all(&call.args()[..count])?;
    let result = in_steps(cx, operation, cx.vt(data.ty)?, &operands)?;
    cx.define_exact(call.inst, result);
    Ok(())
}

/// For what has no constrained intrinsic, but is constrained by its function: an `atomicrmw`.
pub fn constrained_node(cx: &mut Builder, op: Op, vt: Vt, operands: &[Val]) -> Result<Val> {
    in_steps(cx, Operation::Node(op), vt, operands)
}

fn in_steps(cx: &mut Builder, operation: Operation, vt: Vt, operands: &[Val]) -> Result<Val> {
    match operation {
        _ if !vt.is_vector() => scalar::strict_scalar(cx, operation, vt, operands),
        Operation::Node(op) if fills_instructions(cx, op, vt, operands) => Ok(steps::step(cx, op, vt, operands)),
        _ => lane_by_lane(cx, operation, vt, operands),
    }
}

fn constrained_operation(cx: &Builder, call: Call) -> Result<Operation> {
    let full_name = call.global.map_or(&[][..], |global| cx.scope.module.name(global));
    let name = full_name.strip_prefix(PREFIX).and_then(|rest| rest.split(|&byte| byte == b'.').next());
    match name.ok_or_else(bad_call)? {
        name @ (b"fcmp" | b"fcmps") => {
            let predicate = intrinsics::metadata_text(cx, *call.args().get(2).ok_or_else(bad_call)?)?;
            let predicate = FloatPredicate::from_spelling(predicate.as_bytes());
            let predicate = predicate.filter(|it| !matches!(it, FloatPredicate::False | FloatPredicate::True));
            let cond = Cond::from_bits(predicate.ok_or_else(bad_call)? as u8);
            Ok(Operation::Compare { cond, is_signalling: name == b"fcmps" })
        }
        b"fmuladd" => Ok(Operation::MultiplyAdd),
        name => {
            let unsupported = || Error::unsupported(format!("the intrinsic {}", full_name.escape_ascii()));
            node_named(name).map(Operation::Node).ok_or_else(unsupported)
        }
    }
}

/// Whether the target does `op` on whole registers of this vector type, with no lane to spare.
fn fills_instructions(cx: &Builder, op: Op, vt: Vt, operands: &[Val]) -> bool {
    let (part, count) = cx.shape(vt);
    operands.iter().all(|&operand| cx.dag.vt(operand) == vt)
        && part.element() == vt.element()
        && part.lanes() * count == vt.lanes()
        && cx.lowering.is_legal(op, part)
}

fn lane_by_lane(cx: &mut Builder, operation: Operation, vt: Vt, operands: &[Val]) -> Result<Val> {
    let mut lanes = Vals::new();
    for lane in 0..vt.lanes() {
        let scalar = |&it: &Val| if cx.dag.vt(it).is_vector() { cx.dag.extract_lane(it, lane) } else { it };
        let scalars: Vals = operands.iter().map(scalar).collect();
        lanes.push(scalar::strict_scalar(cx, operation, vt.element(), &scalars)?);
    }
    Ok(cx.dag.node(Op::BUILD_VECTOR, vt, &lanes))
}
