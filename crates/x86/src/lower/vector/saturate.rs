//! Truncations of clamped lanes, which the pack instructions do in one step.

use limpid_codegen::dag::{Dag, NodeId, Op, Val, Vt, sign_extend};

use crate::isa::op;
use crate::lower::machine;

/// `x`, if `value` is `x` kept within `low..=high`.
fn clamped(dag: &Dag, value: Val, [low, high]: [i64; 2]) -> Option<Val> {
    let bound = |value: Val, op: Op, limit: i64| {
        let [x, constant] = (dag.op(value) == op).then(|| dag.args(value))?;
        (sign_extend(dag.as_splat_constant(constant)?, dag.vt(value).element_bits()) == limit).then_some(x)
    };
    let orders = [(Op::SMIN, high, Op::SMAX, low), (Op::SMAX, low, Op::SMIN, high), (Op::UMIN, high, Op::SMAX, low)];
    let orders = &orders[..if low == 0 { 3 } else { 2 }];
    orders.iter().find_map(|&(outer, last, inner, first)| bound(bound(value, outer, last)?, inner, first))
}

/// The pack instruction that `shuffle` and its operands amount to.
pub fn saturating_pack(dag: &mut Dag, shuffle: NodeId) -> Option<Val> {
    let vt = dag[shuffle].vt;
    let (wide, forms): (Vt, &[_]) = match vt {
        Vt::V16I8 => (Vt::V8I16, &[(op::PACKSSWBrr, [-128, 127]), (op::PACKUSWBrr, [0, 255])]),
        Vt::V8I16 => (Vt::V4I32, &[(op::PACKSSDWrr, [-32768, 32767])]),
        _ => return None,
    };
    let [a, b] = dag.args(shuffle).map(|operand| dag.peek_bitcasts(operand));
    let inputs = [a, if dag.is_undef(b) { a } else { b }];
    let takes_even_lanes = dag.shuffle_mask(shuffle).iter().zip(0..).all(|(&lane, at)| lane < 0 || lane == 2 * at);
    if !takes_even_lanes || inputs.iter().any(|&input| dag.vt(input) != wide) {
        return None;
    }
    let unclamped = |range| Some([clamped(dag, inputs[0], range)?, clamped(dag, inputs[1], range)?]);
    let (opcode, inputs) = forms.iter().find_map(|&(opcode, range)| Some((opcode, unclamped(range)?)))?;
    Some(machine(dag, opcode, vt, &inputs))
}
