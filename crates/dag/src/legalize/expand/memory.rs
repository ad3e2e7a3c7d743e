//! Loads and stores that change width or go by a mask, and values that pass through memory.

use smallvec::smallvec;

use super::Rewrite;
use crate::{Dag, Extension, MemBase, MemFlags, MemRef, Op, Val, Vals, Vt};

/// Loads a scalar or vector constant from the constant pool.
pub(in crate::legalize) fn pooled_constant(dag: &mut Dag, value: Val) -> Val {
    let vt = dag.vt(value);
    let size = vt.element().bytes() as usize;
    let lanes = if vt.is_vector() { dag.operands(value) } else { std::slice::from_ref(&value) };
    let mut bytes = Vec::new();
    for &lane in lanes {
        let limbs = if dag.is_undef(lane) { &[0] } else { dag.limbs(lane) };
        bytes.extend(limbs.iter().flat_map(|limb| limb.to_le_bytes()).take(size));
    }
    dag.load_constant(vt, &bytes)
}

/// The bits of `value` as a `vt`, by way of a stack slot.
pub(in crate::legalize) fn through_memory(dag: &mut Dag, value: Val, vt: Vt) -> Val {
    let size = vt.bytes().next_power_of_two();
    let (address, mem) = dag.stack_temporary(size.into(), size.min(16));
    let chain = dag.store(Val::ENTRY, value, address, mem.part(dag.vt(value), 0));
    dag.load(chain, address, mem.part(vt, 0))
}

pub(super) fn access(rewrite: Rewrite) -> Option<Vals> {
    let Rewrite { id, node, a: chain, b, c, .. } = rewrite;
    let mem = chain.dag(|dag| node.has_memory().then(|| *dag.mem(id)))?;
    match node.op {
        Op::LOAD if mem.vt != node.vt => {
            let extend = match node.extension() {
                Extension::Sign => Op::SIGN_EXTEND,
                Extension::Zero => Op::ZERO_EXTEND,
                Extension::Any | Extension::None => Op::ANY_EXTEND,
            };
            let narrow = b.map(|dag, address| dag.load(chain.val, address, mem));
            Some(smallvec![narrow.resize(extend, node.vt.element_bits()).val, narrow.val.node().result(1)])
        }
        Op::STORE if mem.vt != b.vt() => {
            let narrow = b.low(mem.vt.element_bits());
            Some(smallvec![chain.dag(|dag| dag.store(chain.val, narrow.val, c.val, mem))])
        }
        op if (Op::MLOAD..=Op::COMPRESS_STORE).contains(&op) && mem.address_space == 0 => Some(masked(rewrite, mem)),
        _ => None,
    }
}

/// A block cannot branch, so a lane that is not selected is sent to a spare stack slot instead of being skipped.
fn masked(Rewrite { id, node, a: chain, .. }: Rewrite, mem: MemRef) -> Vals {
    let loads = matches!(node.op, Op::MLOAD | Op::MGATHER | Op::EXPAND_LOAD);
    let order = if loads { [3, 1, 2] } else { [1, 2, 3] };
    let [value, mut place, mask] = order.map(|index| chain.map(|dag, _| dag.operand(id, index)));
    let vt = value.vt();
    let element = value.vt().element();
    let stride = element.bytes().next_power_of_two();
    let spare = chain.map(|dag, _| dag.stack_temporary(stride.into(), stride.min(16)).0);
    // The lanes of a vector lie side by side, unlike the elements of an array.
    let align = mem.align.min(1 << element.bytes().trailing_zeros()).min(16);
    let mem = MemRef { flags: mem.flags & MemFlags::VOLATILE, base: MemBase::Unknown, ..MemRef::new(element, align) };
    let bits = (vt.lanes() <= 64).then(|| mask.low(1).cast(Vt::int(vt.lanes())).low(64));
    let mut last = chain.val;
    let mut lanes = Vec::new();
    for lane in 0..vt.lanes() {
        let selected = bits.map_or_else(|| mask.lane(lane).low(64), |bits| bits >> lane) & 1;
        let own = if place.vt().is_vector() { place.lane(lane) } else { place };
        match node.op {
            Op::MLOAD | Op::MSTORE => place = place + u64::from(element.bytes()),
            Op::EXPAND_LOAD | Op::COMPRESS_STORE => place = place + (selected << stride.ilog2()),
            _ => {}
        }
        let address = selected.compare_imm(crate::Cond::Ne, 0).select(own, spare).val;
        if loads {
            lanes.push(chain.dag(|dag| dag.load(chain.val, address, mem)));
        } else {
            let lane = value.lane(lane).val;
            last = chain.dag(|dag| dag.store(last, lane, address, mem));
        }
    }
    if !loads {
        return smallvec![last];
    }
    let loaded = chain.map(|dag, _| dag.node(Op::BUILD_VECTOR, vt, &lanes));
    let chains: Vec<_> = lanes.iter().map(|lane| lane.node().result(1)).collect();
    smallvec![mask.select(loaded, value).val, chain.dag(|dag| dag.token_factor(&chains))]
}
