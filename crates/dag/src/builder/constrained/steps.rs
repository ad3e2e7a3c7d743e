//! Single operations that are pinned to the chain.

use crate::builder::intrinsics::bad_call;
use crate::builder::{Builder, Result};
use crate::legalize::as_library_call;
use crate::{AsmOperand, AsmRegisters, InlineAsm, Op, Val, Vals, Vt};

/// One operation, which the target has or else the library.
pub fn step(cx: &mut Builder, op: Op, vt: Vt, operands: &[Val]) -> Val {
    let operands = pin_all(cx, operands);
    let result = cx.dag.node(op, vt, &operands);
    let result = pin(cx, result);
    // The x87 traps at its next instruction, and the store that converts a value is the last.
    if cx.dag.vt(operands[0]) == Vt::F80 && vt != Vt::F80 {
        let wait = InlineAsm { template: b"fwait".into(), has_side_effects: true, ..InlineAsm::default() };
        cx.chain.set_root(cx.dag.asm_node(&[Vt::CHAIN], &[cx.chain.root()], wait).value());
    }
    result
}

/// A step for which the library is right, and what the legalizer would do in its place is not.
pub fn library_step(cx: &mut Builder, op: Op, vt: Vt, operands: &[Val]) -> Result<Val> {
    let operands = pin_all(cx, operands);
    let node = cx.dag.node(op, vt, &operands).node();
    let results = as_library_call(cx.dag, cx.lowering, node)?.ok_or_else(bad_call)?;
    Ok(pin(cx, results[0]))
}

/// Raises "invalid" if a boolean holds, by subtracting infinity from itself.
pub fn raise_invalid_if(cx: &mut Builder, condition: Val) {
    let infinity = cx.dag.float(Vt::F32, f64::INFINITY);
    let chosen = or_zero(cx, condition, infinity);
    step(cx, Op::FSUB, Vt::F32, &[chosen, chosen]);
}

/// `value` if a boolean holds, and else a zero, on which no step raises anything.
pub fn or_zero(cx: &mut Builder, condition: Val, value: Val) -> Val {
    let zero = cx.dag.zero(cx.dag.vt(value));
    cx.dag.select(condition, value, zero)
}

pub fn pin_all(cx: &mut Builder, values: &[Val]) -> Vals {
    values.iter().map(|&value| pin(cx, value)).collect()
}

/// Hides a value from folding, and has it computed by this point of the chain. One of an illegal type is pinned
/// in the registers that would carry it between blocks.
pub fn pin(cx: &mut Builder, value: Val) -> Val {
    let vt = cx.dag.vt(value);
    let (part, count) = cx.shape(vt);
    if part == vt {
        return pin_register(cx, value);
    }
    let pin_part = |index: u32| {
        let register = cx.dag.node_with(Op::REG_PART, part, &[value], index.into());
        pin_register(cx, register)
    };
    let parts: Vals = (0..count).map(pin_part).collect();
    cx.dag.node(Op::FROM_REG_PARTS, vt, &parts)
}

/// Passes a value through empty inline assembly, which the passes over machine IR cannot see through either.
fn pin_register(cx: &mut Builder, value: Val) -> Val {
    let vt = cx.dag.vt(value);
    let allowed = AsmRegisters::Any(cx.lowering.selection().all_registers());
    let operands = vec![
        AsmOperand::Output { result: 0, allowed, early_clobber: false },
        AsmOperand::Tied { operand: 1, output: 0 },
    ];
    let asm = InlineAsm { operands, types: vec![vt; 2], has_side_effects: true, ..InlineAsm::default() };
    let chain = cx.ordered_chain();
    let node = cx.dag.asm_node(&[vt, Vt::CHAIN], &[chain, value], asm);
    cx.chain.set_root(node.result(1));
    node.value()
}
