//! Constrained floating point: each operation obeys the rounding mode, and raises exactly its own exceptions.
//!
//! The legalizer's rewrites promise neither: they compute both sides of a choice, and fill spare lanes with anything.
//! So a call is broken down here into *steps*, each one instruction or one call of the library. A step's operands and
//! result are pinned to the chain, so it is neither folded, nor dropped, nor moved past a change of the environment.

mod bfloat;
mod convert;
mod scalar;

use limpid_ir::{Call, FloatPredicate, InstData, Intrinsic, Type};
use limpid_target::Error;

use super::intrinsics::{bad_call, plain_op};
use super::{Builder, Result};
use crate::legalize::as_library_call;
use crate::{AsmOperand, AsmRegisters, Cond, InlineAsm, Op, Val, Vals, Vt};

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

impl Builder<'_> {
    pub(super) fn constrained(&mut self, call: Call, data: &InstData) -> Result<()> {
        let operation = self.constrained_operation(call)?;
        let count = call.args().iter().take_while(|&&it| self.scope.ty(it) != Type::METADATA).count();
        let operands = self.exact_all(&call.args()[..count])?;
        let result = self.in_steps(operation, self.vt(data.ty)?, &operands)?;
        self.define_exact(call.inst, result);
        Ok(())
    }

    /// For what has no constrained intrinsic, but is constrained by its function: an `atomicrmw`.
    pub(super) fn constrained_node(&mut self, op: Op, vt: Vt, operands: &[Val]) -> Result<Val> {
        self.in_steps(Operation::Node(op), vt, operands)
    }

    fn in_steps(&mut self, operation: Operation, vt: Vt, operands: &[Val]) -> Result<Val> {
        match operation {
            _ if !vt.is_vector() => self.strict_scalar(operation, vt, operands),
            Operation::Node(op) if self.fills_instructions(op, vt, operands) => Ok(self.step(op, vt, operands)),
            _ => self.lane_by_lane(operation, vt, operands),
        }
    }

    fn constrained_operation(&self, call: Call) -> Result<Operation> {
        let full_name = call.global.map_or(&[][..], |global| self.scope.module.name(global));
        let name = full_name.strip_prefix(PREFIX).and_then(|rest| rest.split(|&byte| byte == b'.').next());
        match name.ok_or_else(bad_call)? {
            name @ (b"fcmp" | b"fcmps") => {
                let predicate = self.metadata_text(*call.args().get(2).ok_or_else(bad_call)?)?;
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
    fn fills_instructions(&self, op: Op, vt: Vt, operands: &[Val]) -> bool {
        let (part, count) = self.shape(vt);
        operands.iter().all(|&operand| self.dag.vt(operand) == vt)
            && part.element() == vt.element()
            && part.lanes() * count == vt.lanes()
            && self.lowering.is_legal(op, part)
    }

    fn lane_by_lane(&mut self, operation: Operation, vt: Vt, operands: &[Val]) -> Result<Val> {
        let mut lanes = Vals::new();
        for lane in 0..vt.lanes() {
            let scalar = |&it: &Val| if self.dag.vt(it).is_vector() { self.dag.extract_lane(it, lane) } else { it };
            let scalars: Vals = operands.iter().map(scalar).collect();
            lanes.push(self.strict_scalar(operation, vt.element(), &scalars)?);
        }
        Ok(self.dag.node(Op::BUILD_VECTOR, vt, &lanes))
    }

    /// One operation, which the target has or else the library.
    fn step(&mut self, op: Op, vt: Vt, operands: &[Val]) -> Val {
        let operands = self.pin_all(operands);
        let result = self.dag.node(op, vt, &operands);
        let result = self.pin(result);
        // The x87 traps at its next instruction, and the store that converts a value is the last.
        if self.dag.vt(operands[0]) == Vt::F80 && vt != Vt::F80 {
            let wait = InlineAsm { template: b"fwait".into(), has_side_effects: true, ..InlineAsm::default() };
            self.chain = self.dag.asm_node(&[Vt::CHAIN], &[self.chain], wait).value();
        }
        result
    }

    /// A step for which the library is right, and what the legalizer would do in its place is not.
    fn library_step(&mut self, op: Op, vt: Vt, operands: &[Val]) -> Result<Val> {
        let operands = self.pin_all(operands);
        let node = self.dag.node(op, vt, &operands).node();
        let results = as_library_call(self.dag, self.lowering, node)?.ok_or_else(bad_call)?;
        Ok(self.pin(results[0]))
    }

    /// Raises "invalid" if a boolean holds, by subtracting infinity from itself.
    fn raise_invalid_if(&mut self, condition: Val) {
        let infinity = self.dag.float(Vt::F32, f64::INFINITY);
        let chosen = self.or_zero(condition, infinity);
        self.step(Op::FSUB, Vt::F32, &[chosen, chosen]);
    }

    /// `value` if a boolean holds, and else a zero, on which no step raises anything.
    fn or_zero(&mut self, condition: Val, value: Val) -> Val {
        let zero = self.dag.zero(self.dag.vt(value));
        self.dag.select(condition, value, zero)
    }

    pub(super) fn pin_all(&mut self, values: &[Val]) -> Vals {
        values.iter().map(|&value| self.pin(value)).collect()
    }

    /// Hides a value from folding, and has it computed by this point of the chain. One of an illegal type is pinned
    /// in the registers that would carry it between blocks.
    pub(super) fn pin(&mut self, value: Val) -> Val {
        let vt = self.dag.vt(value);
        let (part, count) = self.shape(vt);
        if part == vt {
            return self.pin_register(value);
        }
        let pin_part = |index: u32| {
            let register = self.dag.node_with(Op::REG_PART, part, &[value], index.into());
            self.pin_register(register)
        };
        let parts: Vals = (0..count).map(pin_part).collect();
        self.dag.node(Op::FROM_REG_PARTS, vt, &parts)
    }

    /// Passes a value through empty inline assembly, which the passes over machine IR cannot see through either.
    fn pin_register(&mut self, value: Val) -> Val {
        let (vt, allowed) = (self.dag.vt(value), AsmRegisters::Any(self.lowering.selection().all_registers()));
        let operands = vec![
            AsmOperand::Output { result: 0, allowed, early_clobber: false },
            AsmOperand::Tied { operand: 1, output: 0 },
        ];
        let asm = InlineAsm { operands, types: vec![vt; 2], has_side_effects: true, ..InlineAsm::default() };
        let chain = self.ordered_chain();
        let node = self.dag.asm_node(&[vt, Vt::CHAIN], &[chain, value], asm);
        self.chain = node.result(1);
        node.value()
    }
}
