//! Shuffles: one of NEON's fixed permutations if any fits, and else a table lookup.

use limpid_dag::{Dag, NodeId, Op, Val, Vt};
use limpid_mc::Opcode;
use smallvec::SmallVec;

use super::vector::{DUPLICATE_LANE, INSERT_LANE};
use super::{by_width, machine, nodes};
use crate::isa::op::*;

/// For each lane, which lane of the two inputs it takes; negative for any.
type Mask = SmallVec<[i32; 16]>;

/// One instruction: which inputs it reads, and its immediates.
enum Permutation {
    Unary(Opcode, usize, Option<u64>),
    Binary(Opcode, [usize; 2], Option<u64>),
    /// Into an input and at a lane, from an input and a lane.
    Insert(Opcode, (usize, u64), (usize, u64)),
}

/// The same shuffle on lanes twice as wide.
fn widened(mask: &[i32]) -> Option<Mask> {
    let pair = |pair: &[i32]| match *pair {
        [..0, ..0] => Some(-1),
        [low, high]
            if (low < 0 || low % 2 == 0) && (high < 0 || high % 2 == 1) && (low < 0 || high < 0 || high == low + 1) =>
        {
            Some(low.max(high) / 2)
        }
        _ => None,
    };
    mask.chunks(2).map(pair).collect::<Option<Mask>>().filter(|_| mask.len() > 2)
}

fn find(mask: &[i32]) -> Option<Permutation> {
    let lanes = mask.len();
    let bits = 128 / mask.len() as u32;
    let defined = || mask.iter().enumerate().filter(|&(_, &from)| from >= 0).map(|(lane, &from)| (lane, from as usize));
    // The inputs for which a permutation of two gives the mask.
    let inputs_for = |source: &dyn Fn(usize) -> usize| {
        [[0, 1], [1, 0], [0, 0], [1, 1]].into_iter().find(|inputs| {
            defined().all(|(lane, from)| from == inputs[source(lane) / lanes] * lanes + source(lane) % lanes)
        })
    };
    let (first_lane, first) = defined().next()?;
    if defined().all(|(_, from)| from == first) {
        return Some(Permutation::Unary(by_width(bits, DUPLICATE_LANE), first / lanes, Some((first % lanes) as u64)));
    }
    type SourceOf<'a> = &'a dyn Fn(usize) -> usize;
    let interleavings: [([Opcode; 4], SourceOf); 6] = [
        ([ZIP1v16i8, ZIP1v8i16, ZIP1v4i32, ZIP1v2i64], &|lane| lane / 2 + lane % 2 * lanes),
        ([ZIP2v16i8, ZIP2v8i16, ZIP2v4i32, ZIP2v2i64], &|lane| (lane + lanes) / 2 + lane % 2 * lanes),
        ([UZP1v16i8, UZP1v8i16, UZP1v4i32, UZP1v2i64], &|lane| lane * 2),
        ([UZP2v16i8, UZP2v8i16, UZP2v4i32, UZP2v2i64], &|lane| lane * 2 + 1),
        ([TRN1v16i8, TRN1v8i16, TRN1v4i32, TRN1v2i64], &|lane| (lane & !1) + lane % 2 * lanes),
        ([TRN2v16i8, TRN2v8i16, TRN2v4i32, TRN2v2i64], &|lane| (lane | 1) + lane % 2 * lanes),
    ];
    for (opcodes, source) in interleavings {
        if let Some(inputs) = inputs_for(source) {
            return Some(Permutation::Binary(by_width(bits, opcodes), inputs, None));
        }
    }
    let start = (first + lanes - first_lane) % lanes;
    if let Some(inputs) = inputs_for(&|lane| lane + start) {
        return Some(Permutation::Binary(EXTv16i8, inputs, Some((start * 16 / lanes) as u64)));
    }
    let reversals = [
        (8, 2, REV16v16i8),
        (8, 4, REV32v16i8),
        (8, 8, REV64v16i8),
        (16, 2, REV32v8i16),
        (16, 4, REV64v8i16),
        (32, 2, REV64v4i32),
    ];
    for (_, group, opcode) in reversals.into_iter().filter(|reversal| reversal.0 == bits) {
        if let Some([input, _]) = inputs_for(&|lane| lane ^ (group - 1)) {
            return Some(Permutation::Unary(opcode, input, None));
        }
    }
    (0..2).find_map(|input| {
        let mut strays = defined().filter(|&(lane, from)| from != input * lanes + lane);
        let (lane, from) = strays.next().filter(|_| strays.next().is_none())?;
        Some(Permutation::Insert(
            by_width(bits, INSERT_LANE),
            (input, lane as u64),
            (from / lanes, (from % lanes) as u64),
        ))
    })
}

/// Tries wider lanes too.
fn find_at_any_width(mask: &[i32]) -> Option<Permutation> {
    std::iter::successors(Some(Mask::from_slice(mask)), |mask| widened(mask)).find_map(|mask| find(&mask))
}

pub fn is_one_instruction(vt: Vt, mask: &[i32]) -> bool {
    vt.bits() == 128 && matches!(mask.len(), 2 | 4 | 8 | 16) && find_at_any_width(mask).is_some()
}

pub fn lower(dag: &mut Dag, node: NodeId) -> Val {
    let vt = dag[node].vt;
    let inputs = dag.args::<2>(node);
    let mask = Mask::from_slice(dag.shuffle_mask(node));
    // An undefined register would tie the instruction to whatever wrote it last.
    let inputs = if dag.is_undef(inputs[1]) { [inputs[0]; 2] } else { inputs };
    match find_at_any_width(&mask) {
        Some(Permutation::Unary(opcode, input, Some(lane)))
            if opcode == by_width(vt.element_bits(), DUPLICATE_LANE) =>
        {
            dag.multi(nodes::DUP_LANE, &[vt], &[inputs[input]], lane).value()
        }
        Some(Permutation::Unary(opcode, input, lane)) => machine(dag, opcode, vt, &[inputs[input]], lane.as_slice()),
        Some(Permutation::Binary(opcode, which, bytes)) => {
            machine(dag, opcode, vt, &which.map(|input| inputs[input]), bytes.as_slice())
        }
        Some(Permutation::Insert(opcode, (into, lane), (from, source))) => {
            let lane = dag.target_constant(Vt::I64, lane);
            machine(dag, opcode, vt, &[inputs[into], lane, inputs[from]], &[source])
        }
        None => look_up(dag, vt, inputs, &mask),
    }
}

/// An index past the table gives zero in `tbl`, and leaves the lane alone in `tbx`.
fn look_up(dag: &mut Dag, vt: Vt, inputs: [Val; 2], mask: &[i32]) -> Val {
    let size = 16 / mask.len();
    let mut result = None;
    for (input, table) in (0..).zip(inputs) {
        let source = |byte: usize| (mask[byte / size] * size as i32 + (byte % size) as i32 - input * 16) as u8;
        let index = |byte: usize| if mask[byte / size] >= 0 && source(byte) < 16 { source(byte) } else { u8::MAX };
        if (0..16).all(|byte| index(byte) == u8::MAX) {
            continue;
        }
        let indices: Vec<Val> = (0..16).map(|byte| dag.constant(Vt::I8, index(byte).into())).collect();
        let indices = dag.node(Op::BUILD_VECTOR, Vt::V16I8, &indices);
        result = Some(match result {
            None => machine(dag, TBLv16i8One, vt, &[table, indices], &[]),
            Some(so_far) => machine(dag, TBXv16i8One, vt, &[so_far, table, indices], &[]),
        });
    }
    result.unwrap_or_else(|| dag.undef(vt))
}
