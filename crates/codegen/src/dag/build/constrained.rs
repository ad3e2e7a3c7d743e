//! Constrained floating point. The operation is the usual node, with its operands and result pinned to the chain, so
//! that it is neither folded nor moved past a change of the rounding mode or a test of the exception flags.

use limpid_ir::{Call, FloatPredicate, InstData, Intrinsic, Type};

use super::intrinsics::{bad_call, plain_op};
use super::{Builder, Result};
use crate::Error;
use crate::dag::{AsmOperand, AsmPlace, Cond, InlineAsm, NodeFlags, Op, Val, Vals, Vt};

const PREFIX: &[u8] = b"llvm.experimental.constrained.";

fn instruction_op(name: &[u8]) -> Option<Op> {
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
        _ => return None,
    })
}

impl Builder<'_> {
    /// Passes a value through empty inline assembly, which the passes over machine IR cannot see through either.
    fn pin_register(&mut self, value: Val) -> Val {
        let (vt, place) = (self.dag.vt(value), AsmPlace::Any(self.lowering.selection().all_registers()));
        let operands = vec![
            AsmOperand::Output { result: 0, place, early_clobber: false },
            AsmOperand::Tied { operand: 1, output: 0 },
        ];
        let asm = InlineAsm { operands, types: vec![vt; 2], has_side_effects: true, ..InlineAsm::default() };
        let chain = self.ordered_chain();
        let node = self.dag.asm_node(&[vt, Vt::CHAIN], &[chain, value], asm);
        self.chain = node.result(1);
        node.value()
    }

    /// A value of an illegal type is pinned in the registers that would carry it between blocks.
    fn pin(&mut self, value: Val) -> Val {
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

    /// Raises "invalid" if either operand is a NaN, as a signalling compare does: by subtracting infinity from itself.
    fn signal_if_unordered(&mut self, a: Val, b: Val) {
        let vt = self.dag.vt(a);
        let is_unordered = self.dag.setcc(a, b, Cond::Uno);
        let (infinity, zero) = (self.dag.float(vt, f64::INFINITY), self.dag.zero(vt));
        let chosen = self.dag.select(is_unordered, infinity, zero);
        let difference = self.dag.binary(Op::FSUB, chosen, chosen);
        self.pin(difference);
    }

    /// Compares lane by lane. Most vector compares raise "invalid" for any NaN, and scalar ones do not.
    fn compare_lanes(&mut self, ty: Type, predicate: FloatPredicate, vectors: [Val; 2]) -> Result<Val> {
        let (vt, mut lanes) = (self.held_vt(ty)?, Vals::new());
        for lane in 0..vt.lanes() {
            let [a, b] = vectors.map(|vector| self.dag.extract_lane(vector, lane));
            let holds = self.float_compare(Type::I1, predicate, a, b, NodeFlags::empty())?;
            let holds = self.pin(holds);
            lanes.push(self.dag.zext_or_trunc(holds, vt.element()));
        }
        Ok(self.dag.node(Op::BUILD_VECTOR, vt, &lanes))
    }

    /// Converts to an unsigned integer by one signed conversion. The usual way does two, and one raises false flags.
    fn exact_fptoui(&mut self, x: Val, vt: Vt) -> Val {
        let (float, top) = (self.dag.vt(x), vt.element_bits() - 1);
        let (limit, nothing) = (self.dag.float(float, f64::from(top).exp2()), self.dag.zero(float));
        let is_large = self.dag.setcc(x, limit, Cond::Oge);
        let excess = self.dag.select(is_large, limit, nothing);
        let reduced = self.dag.binary(Op::FSUB, x, excess);
        let low = self.dag.node(Op::FP_TO_SINT, vt, &[reduced]);
        let carry = self.dag.anyext_or_trunc(is_large, vt);
        let high = self.dag.binary_imm(Op::SHL, carry, top.into());
        self.dag.binary(Op::XOR, low, high)
    }

    pub(super) fn constrained(&mut self, call: Call, data: &InstData) -> Result<()> {
        let full_name = call.global.map_or(&[][..], |global| self.scope.module.name(global));
        let name = full_name.strip_prefix(PREFIX).and_then(|rest| rest.split(|&byte| byte == b'.').next());
        let name = name.ok_or_else(bad_call)?;
        let mut operands = Vals::new();
        for &argument in call.args().iter().take_while(|&&it| self.scope.ty(it) != Type::METADATA).collect::<Vec<_>>() {
            let value = self.exact(argument)?;
            operands.push(self.pin(value));
        }
        let flags = NodeFlags::empty();
        let result = match (name, &operands[..]) {
            (b"fcmp" | b"fcmps", &[a, b]) => {
                let predicate = self.metadata_text(*call.args().get(2).ok_or_else(bad_call)?)?;
                let predicate = FloatPredicate::from_spelling(predicate.as_bytes()).ok_or_else(bad_call)?;
                if name == b"fcmps" {
                    self.signal_if_unordered(a, b);
                }
                match self.dag.vt(a).is_vector() && name == b"fcmp" {
                    true => self.compare_lanes(data.ty, predicate, [a, b])?,
                    false => self.float_compare(data.ty, predicate, a, b, flags)?,
                }
            }
            (b"fptoui", &[x]) if (32..=64).contains(&self.vt(data.ty)?.element_bits()) => {
                self.exact_fptoui(x, self.vt(data.ty)?)
            }
            (b"uitofp", [_]) => {
                // A conversion by subtraction gives -0 for 0 when rounding down.
                let converted = self.operation(Op::UINT_TO_FP, data.ty, &operands, flags)?[0];
                self.dag.unary(Op::FABS, converted)
            }
            (b"fmuladd", &[a, b, c]) => self.multiply_add([a, b, c], flags),
            (b"powi", &[x, exponent]) => self.integer_power(x, exponent, flags),
            _ => {
                let like_intrinsic = || Some(plain_op(Intrinsic::from_name(&[b"llvm.", name].concat())?)?.0);
                let unsupported = || Error::unsupported(format!("the intrinsic {}", full_name.escape_ascii()));
                let op = instruction_op(name).or_else(like_intrinsic).ok_or_else(unsupported)?;
                self.operation(op, data.ty, &operands, flags)?[0]
            }
        };
        let pinned = self.pin(result);
        self.define(call.inst, pinned);
        Ok(())
    }
}
