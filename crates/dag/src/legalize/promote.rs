//! Does an operation on wider elements than it was asked for, and narrows the result.

use smallvec::{SmallVec, smallvec};

use super::expand::{Rewrite, odd_sum};
use super::shape::is_soft;
use super::unroll::remake;
use super::{Term, Terms};
use crate::{Cond, Dag, NodeId, Op, Vals, Vt};

/// Does an integer operation on elements of `wide` bits. `None` if there is no way to.
pub(super) fn integer(dag: &mut Dag, node: NodeId, wide: u32) -> Option<Vals> {
    let terms = Terms::new(dag);
    let Rewrite { node: old, second, a, b, c, .. } = Rewrite::of(&terms, node)?;
    let op = old.op;
    let bits = old.vt.element_bits();
    let spare = wide.saturating_sub(bits);
    let extend = extension(op, old.data);
    let x = || a.resize(extend, wide);
    let y = || b.resize(extend, wide);
    let result = match op {
        Op::ADD | Op::SUB | Op::MUL | Op::AND | Op::OR | Op::XOR => x().binary(op, y()),
        Op::SDIV | Op::UDIV | Op::SREM | Op::UREM | Op::SMIN | Op::SMAX | Op::UMIN | Op::UMAX => x().binary(op, y()),
        Op::AVGFLOORS | Op::AVGFLOORU | Op::AVGCEILS | Op::AVGCEILU | Op::ABDS | Op::ABDU => x().binary(op, y()),
        Op::USUBSAT => x().binary(op, y()),
        Op::SHL | Op::SRL | Op::SRA => x().shift(op, b),
        Op::MULHS | Op::MULHU if spare >= bits => (x() * y()) >> bits,
        Op::SADDSAT | Op::UADDSAT | Op::SSUBSAT => (x() << spare).binary(op, y() << spare) >> spare,
        Op::SSHLSAT | Op::USHLSAT => (x() << spare).binary(op, b.zext(wide)) >> spare,
        Op::ABS | Op::CTPOP | Op::PARITY | Op::CTTZ_ZERO_UNDEF => x().unary(op),
        Op::CTTZ => (x() | x().ones(bits..bits + 1)).unary(Op::CTTZ_ZERO_UNDEF),
        Op::CTLZ => x().unary(op) - u64::from(spare),
        Op::CTLZ_ZERO_UNDEF => (x() << spare).unary(op),
        Op::BSWAP | Op::BITREVERSE => x().unary(op) >> spare,
        Op::SIGN_EXTEND_INREG => x().map(|dag, x| dag.sign_extend_in_reg(x, old.inner_type().bits())),
        Op::SELECT => a.select(b.low(wide), c.low(wide)),
        Op::SETCC if a.vt().is_int() => return Some(smallvec![x().compare(old.cond(), y()).boolean_as(old.vt).val]),
        Op::SDIVREM | Op::UDIVREM => {
            let (quotient, remainder) = x().pair(op, x().vt(), y());
            return Some(smallvec![quotient.low(bits).val, remainder.low(bits).val]);
        }
        Op::SADDO | Op::UADDO | Op::SSUBO | Op::USUBO | Op::SMULO | Op::UMULO => {
            let changed =
                |exact: Term| exact.low(bits).resize(extend, wide).compare(Cond::Ne, exact).boolean_as(second).val;
            let exact = match op {
                Op::SADDO | Op::UADDO => x() + y(),
                Op::SSUBO | Op::USUBO => x() - y(),
                _ if spare >= bits => x() * y(),
                _ => {
                    let (product, overflow) = x().pair(op, second, y());
                    return Some(smallvec![product.low(bits).val, (overflow | a.of(changed(product))).val]);
                }
            };
            return Some(smallvec![exact.low(bits).val, changed(exact)]);
        }
        _ => return None,
    };
    Some(smallvec![result.low(bits).val])
}

/// What an operation needs in the bits that its operands gain.
fn extension(op: Op, data: u64) -> Op {
    match op {
        Op::SETCC if Cond::from_bits(data as u8).is_signed() => Op::SIGN_EXTEND,
        Op::SDIV | Op::SREM | Op::SDIVREM | Op::SMIN | Op::SMAX | Op::SRA | Op::MULHS | Op::ABS => Op::SIGN_EXTEND,
        Op::AVGFLOORS | Op::AVGCEILS | Op::ABDS | Op::SADDO | Op::SSUBO | Op::SMULO => Op::SIGN_EXTEND,
        Op::UDIV | Op::UREM | Op::UDIVREM | Op::UMIN | Op::UMAX | Op::SRL | Op::MULHU | Op::SETCC => Op::ZERO_EXTEND,
        Op::AVGFLOORU | Op::AVGCEILU | Op::ABDU | Op::UADDO | Op::USUBO | Op::UMULO | Op::USUBSAT => Op::ZERO_EXTEND,
        Op::CTPOP | Op::PARITY | Op::CTLZ => Op::ZERO_EXTEND,
        _ => Op::ANY_EXTEND,
    }
}

/// Does an operation on 16-bit floats in a wider format. `f32` has more than twice their precision, so rounding twice
/// changes no basic operation's result.
pub(super) fn float(dag: &mut Dag, node: NodeId) -> Vals {
    let op = dag[node].op;
    let wide = if matches!(op, Op::FMA | Op::FLDEXP) { Vt::F64 } else { Vt::F32 };
    let mut operands = Vals::from_slice(dag.operands(node));
    for operand in &mut operands {
        if is_soft(dag.vt(*operand)) {
            *operand = dag.node(Op::FP_EXTEND, dag.vt(*operand).with_element(wide), &[*operand]);
        }
    }
    let narrow: SmallVec<[Vt; 2]> = dag.types(node).into();
    let types: SmallVec<[Vt; 2]> =
        narrow.iter().map(|&vt| if is_soft(vt) { vt.with_element(wide) } else { vt }).collect();
    let results = if op == Op::FMA {
        let terms = Terms::new(dag);
        let [a, b, c] = [0, 1, 2].map(|index| terms.of(operands[index]));
        smallvec![odd_sum(a.binary(Op::FMUL, b), c).val]
    } else {
        remake(dag, node, &types, &operands)
    };
    results
        .into_iter()
        .zip(narrow)
        .map(|(x, vt)| if is_soft(vt) { dag.node(Op::FP_ROUND, vt, &[x]) } else { x })
        .collect()
}
