//! Operations that move or combine lanes, done one lane at a time, in halves, or through the stack.

use super::{Rewrite, Term};
use crate::{Dag, MemRef, Op, Val, Vt};

/// A vector of type `vt` whose lane `i` is `lane(i)`, or undefined.
fn build<'t>(like: Term<'t>, vt: Vt, lane: impl Fn(u32) -> Option<Term<'t>>) -> Term<'t> {
    let undefined = like.map(|dag, _| dag.undef(vt.element()));
    let fit = |x: Term<'t>| if vt.is_int() { x.low(vt.element_bits()) } else { x };
    let lanes: Vec<_> = (0..vt.lanes()).map(|index| lane(index).map_or(undefined, fit).val).collect();
    like.map(|dag, _| dag.node(Op::BUILD_VECTOR, vt, &lanes))
}

pub(super) fn single(rewrite: Rewrite) -> Option<Term> {
    let Rewrite { id, node, a, b, c, .. } = rewrite;
    let vt = node.vt;
    let first = node.data as u32;
    let operand = |index: u32| a.map(|dag, _| dag.operand(id, index as usize));
    let converted = |op: Op| build(a, vt, |i| (i < a.vt().lanes()).then(|| a.lane(i).convert(op, vt.element())));
    Some(match node.op {
        Op::VECTOR_SHUFFLE => build(a, vt, |i| {
            let from = u32::try_from(a.dag(|dag| dag.shuffle_mask(id)[i as usize])).ok()?;
            Some(operand(from / vt.lanes()).lane(from % vt.lanes()))
        }),
        Op::CONCAT_VECTORS => build(a, vt, |i| Some(operand(i / a.vt().lanes()).lane(i % a.vt().lanes()))),
        Op::EXTRACT_SUBVECTOR => build(a, vt, |i| Some(a.lane(first + i))),
        Op::INSERT_SUBVECTOR => {
            let inserted = first..first + b.vt().lanes();
            build(a, vt, |i| Some(if inserted.contains(&i) { b.lane(i - first) } else { a.lane(i) }))
        }
        Op::SIGN_EXTEND_VECTOR_INREG => converted(Op::SIGN_EXTEND),
        Op::ZERO_EXTEND_VECTOR_INREG | Op::ANY_EXTEND_VECTOR_INREG => converted(Op::ZERO_EXTEND),
        Op::FP_EXTEND_LOW => converted(Op::FP_EXTEND),
        Op::FP_ROUND_LOW => converted(Op::FP_ROUND),
        Op::SINT_TO_FP_LOW => converted(Op::SINT_TO_FP),
        Op::FP_TO_SINT_LOW => converted(Op::FP_TO_SINT),
        Op::SIGN_BITS => {
            let bit = |i| (a.as_int().lane(i) >> (a.bits() - 1)).zext(32) << i;
            (1..a.vt().lanes()).fold(bit(0), |bits, i| bits | bit(i))
        }
        Op::BUILD_VECTOR | Op::SCALAR_TO_VECTOR => a.map(|dag, _| {
            let lanes = dag.operands(id).to_vec();
            let spilled = Spilled::new(dag, vt);
            let stores: Vec<_> = (0..)
                .zip(lanes)
                .map(|(i, lane)| {
                    let index = dag.constant(Vt::I64, i);
                    spilled.store_lane(dag, Val::ENTRY, lane, index)
                })
                .collect();
            let chain = dag.token_factor(&stores);
            spilled.load(dag, chain)
        }),
        Op::EXTRACT_VECTOR_ELT => {
            let lane = a.map(|dag, vector| {
                let spilled = Spilled::new(dag, dag.vt(vector));
                let chain = spilled.store(dag, vector);
                let (address, mem) = spilled.lane(dag, b.val);
                dag.load(chain, address, mem)
            });
            if vt.is_int() || lane.vt() != vt { lane.low(vt.bits()).cast(vt) } else { lane }
        }
        Op::INSERT_VECTOR_ELT => a.map(|dag, vector| {
            let spilled = Spilled::new(dag, vt);
            let chain = spilled.store(dag, vector);
            let chain = spilled.store_lane(dag, chain, b.val, c.val);
            spilled.load(dag, chain)
        }),
        Op::VECTOR_COMPRESS => compress(rewrite),
        Op::VECREDUCE_SEQ_FADD | Op::VECREDUCE_SEQ_FMUL => {
            let op = if node.op == Op::VECREDUCE_SEQ_FADD { Op::FADD } else { Op::FMUL };
            (0..b.vt().lanes()).fold(a, |total, i| total.binary(op, b.lane(i)))
        }
        _ => reduce(rewrite)?,
    })
}

/// Combines the vector's halves, and reduces that.
fn reduce(Rewrite { node, a, .. }: Rewrite) -> Option<Term> {
    const STEPS: [Op; 15] = [
        Op::ADD,
        Op::MUL,
        Op::AND,
        Op::OR,
        Op::XOR,
        Op::SMAX,
        Op::SMIN,
        Op::UMAX,
        Op::UMIN,
        Op::FADD,
        Op::FMUL,
        Op::FMAXNUM,
        Op::FMINNUM,
        Op::FMAXIMUM,
        Op::FMINIMUM,
    ];
    let step = *STEPS.get(node.op.index().checked_sub(Op::VECREDUCE_ADD.index())?)?;
    let lanes = a.vt().lanes();
    let element = a.vt().element();
    let combine = |x: Term, y: Term| a.map(|dag, _| dag.make(step, dag.vt(x.val), &[x.val, y.val], 0, node.flags));
    let reduced = |x: Term| a.map(|dag, _| dag.make(node.op, element, &[x.val], 0, node.flags));
    let half = lanes.next_power_of_two() / 2;
    let result = match lanes {
        1 => a.lane(0),
        2 if element.is_int() && element.bits() <= 64 => {
            combine(a, a.shuffle(a, |i| if i == 0 { 1 } else { -1 })).lane(0)
        }
        2 => combine(a.lane(0), a.lane(1)),
        _ if lanes.is_power_of_two() => reduced(combine(a.lanes(0, half), a.lanes(half, half))),
        _ => combine(reduced(a.lanes(0, half)), reduced(a.lanes(half, lanes - half))),
    };
    Some(if element.is_int() { result.low(node.vt.bits()) } else { result })
}

/// Writes each lane over the next free one of the passthrough, or to a spare place if it is not selected.
fn compress(Rewrite { node, a, b, c, .. }: Rewrite) -> Term {
    let lanes = node.vt.lanes();
    let roomy = c.map(|dag, passthrough| dag.resize_vector(passthrough, lanes + 1));
    let spilled = a.dag(|dag| Spilled::new(dag, dag.vt(roomy.val)));
    let mut chain = a.dag(|dag| spilled.store(dag, roomy.val));
    let mut next = a.map(|dag, _| dag.zero(Vt::I64));
    for i in 0..lanes {
        let selected = b.lane(i).low(64) & 1;
        let lane = a.lane(i);
        let index = selected.select(next, next.constant(lanes.into()));
        chain = a.dag(|dag| spilled.store_lane(dag, chain, lane.val, index.val));
        next = next + selected;
    }
    a.map(|dag, _| spilled.load(dag, chain)).lanes(0, lanes)
}

/// A stack slot for a vector, in which each lane takes a power of two of bytes.
#[derive(Clone, Copy)]
struct Spilled {
    vt: Vt,
    stored: Vt,
    address: Val,
    mem: MemRef,
}

impl Spilled {
    fn new(dag: &mut Dag, vt: Vt) -> Spilled {
        let bits = vt.element_bits().next_power_of_two().max(8);
        let stored = if bits == vt.element_bits() { vt } else { vt.with_element(Vt::int(bits)) };
        let (address, mem) = dag.stack_temporary(stored.bytes().into(), 16);
        Spilled { vt, stored, address, mem: mem.part(stored, 0) }
    }

    fn widen(dag: &mut Dag, value: Val, to: Vt) -> Val {
        if dag.vt(value) == to {
            return value;
        }
        let bits = dag.bitcast(value, dag.vt(value).to_int());
        dag.anyext_or_trunc(bits, to)
    }

    fn store(self, dag: &mut Dag, vector: Val) -> Val {
        let vector = Spilled::widen(dag, vector, self.stored);
        dag.store(Val::ENTRY, vector, self.address, self.mem)
    }

    fn load(self, dag: &mut Dag, chain: Val) -> Val {
        let vector = dag.load(chain, self.address, self.mem);
        if self.stored == self.vt {
            return vector;
        }
        let bits = dag.anyext_or_trunc(vector, self.vt.to_int());
        dag.bitcast(bits, self.vt)
    }

    /// An index that is out of range gives poison, but must not reach outside the slot.
    fn lane(self, dag: &mut Dag, index: Val) -> (Val, MemRef) {
        let element = self.stored.element();
        let lanes = u64::from(self.vt.lanes());
        let index = dag.binary_imm(if lanes.is_power_of_two() { Op::AND } else { Op::UMIN }, index, lanes - 1);
        let offset = dag.binary_imm(Op::SHL, index, element.bytes().ilog2().into());
        (dag.binary(Op::ADD, self.address, offset), self.mem.indexed(element, element.bytes()))
    }

    fn store_lane(self, dag: &mut Dag, chain: Val, lane: Val, index: Val) -> Val {
        let (address, mem) = self.lane(dag, index);
        let lane = Spilled::widen(dag, lane, mem.vt);
        dag.store(chain, lane, address, mem)
    }
}
