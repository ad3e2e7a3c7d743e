//! Truncations of clamped lanes, which the pack instructions do in one step or two.

use limpid_dag::{Dag, NodeId, Op, Val, Vals, Vt, sign_extend};

use super::with_lanes;
use crate::isa::{Features, op};
use crate::lower::{X86Lowering, machine};

/// A longer vector is left to be split first.
const MAX_BITS: u32 = 2048;

/// `x`, if `value` is `x` kept within `low..=high`.
fn clamped(x86: &X86Lowering, dag: &Dag, value: Val, [low, high]: [i64; 2]) -> Option<Val> {
    let bound = |value: Val, op: Op, limit: i64| {
        let [x, constant] = (dag.op(value) == op).then(|| dag.args(value))?;
        (sign_extend(dag.as_splat_constant(constant)?, dag.vt(value).element_bits()) == limit).then_some(x)
    };
    let at_least_low =
        |x: Val| bound(x, Op::SMAX, low).or_else(|| (low == 0 && dag.is_non_negative(x86, x)).then_some(x));
    let at_most_high = || bound(value, Op::SMIN, high).or_else(|| bound(value, Op::UMIN, high).filter(|_| low == 0));
    at_most_high().and_then(at_least_low).or_else(|| bound(bound(value, Op::SMAX, low)?, Op::SMIN, high))
}

/// The pack instructions that a truncation and its operand amount to.
pub fn saturating_pack(x86: &X86Lowering, dag: &mut Dag, truncation: NodeId) -> Option<Val> {
    let vt = dag[truncation].vt;
    let source = dag.operand(truncation, 0);
    let wide = dag.vt(source);
    if !vt.is_vector() || !vt.lanes().is_power_of_two() || wide.bits() > MAX_BITS {
        return None;
    }
    let signed_bytes = [-128, 127];
    let unsigned_bytes = [0, 255];
    let forms: &[(&[_], _)] = match (wide.element(), vt.element()) {
        (Vt::I16, Vt::I8) => &[(&[op::PACKSSWBrr], signed_bytes), (&[op::PACKUSWBrr], unsigned_bytes)],
        (Vt::I32, Vt::I8) => {
            &[(&[op::PACKSSDWrr, op::PACKSSWBrr], signed_bytes), (&[op::PACKSSDWrr, op::PACKUSWBrr], unsigned_bytes)]
        }
        (Vt::I32, Vt::I16) => &[(&[op::PACKSSDWrr], [-32768, 32767]), (&[op::PACKUSDWrr], [0, 65535])],
        _ => return None,
    };
    let (steps, input) = forms.iter().find_map(|&(steps, range)| Some((steps, clamped(x86, dag, source, range)?)))?;
    if steps == [op::PACKUSDWrr] && !x86.features.contains(Features::SSE41) {
        return None;
    }
    let lanes = 128 / wide.element_bits();
    let mut parts: Vals = match vt.lanes() / lanes {
        0 | 1 => Vals::from_slice(&[dag.resize_vector(input, lanes)]),
        count => (0..count).map(|part| dag.extract_subvector(input, part * lanes, lanes)).collect(),
    };
    for &opcode in steps {
        let packed = with_lanes(dag.vt(parts[0]), dag.vt(parts[0]).element_bits() / 2);
        parts = parts.chunks(2).map(|pair| machine(dag, opcode, packed, &[pair[0], pair[pair.len() - 1]])).collect();
    }
    Some(if let [only] = parts[..] { dag.resize_vector(only, vt.lanes()) } else { dag.concat(&parts) })
}
