//! Vector operations that name their NEON instructions. Shuffles are in [`super::shuffle`].

use limpid_dag::{Cond, Dag, NodeId, Op, Val, Vt};
use limpid_mc::Opcode;

use super::{by_width, machine, nodes, reinterpret, shuffle, widen};
use crate::isa::op::*;

pub const DUPLICATE_LANE: [Opcode; 4] = [DUPv16i8lane, DUPv8i16lane, DUPv4i32lane, DUPv2i64lane];
pub const INSERT_LANE: [Opcode; 4] = [INSvi8lane, INSvi16lane, INSvi32lane, INSvi64lane];

/// The 128-bit integer vector with lanes of `bits` bits.
pub fn lanes_of(bits: u32) -> Vt {
    Vt::int(bits).vector(128 / bits)
}

/// `None` asks for the generic expansion.
pub fn lower(dag: &mut Dag, node: NodeId) -> Option<Val> {
    let op = dag.op(node);
    let vt = dag[node].vt;
    let a = dag.operand(node, 0);
    let bits = vt.element_bits();
    Some(match op {
        Op::BUILD_VECTOR => return build(dag, node),
        Op::SCALAR_TO_VECTOR => first_lane(dag, a, vt),
        Op::EXTRACT_VECTOR_ELT => {
            let lane = dag.as_constant(dag.operand(node, 1)).filter(|&lane| lane < dag.vt(a).lanes().into())?;
            extract(dag, a, lane, vt)
        }
        Op::INSERT_VECTOR_ELT => {
            let lane = dag.as_constant(dag.operand(node, 2)).filter(|&lane| lane < vt.lanes().into())?;
            insert(dag, a, dag.operand(node, 1), lane)
        }
        Op::VECTOR_SHUFFLE => shuffle::lower(dag, node),
        Op::SETCC if dag.vt(a).is_float() => compare_floats(dag, vt, a, dag.operand(node, 1), dag[node].cond()),
        Op::SETCC => compare_integers(dag, vt, a, dag.operand(node, 1), dag[node].cond()),
        Op::SHL | Op::SRL | Op::SRA => shift(dag, op, a, dag.operand(node, 1)),
        Op::SIGN_EXTEND_VECTOR_INREG | Op::ZERO_EXTEND_VECTOR_INREG | Op::ANY_EXTEND_VECTOR_INREG => {
            widen::extend(dag, node)
        }
        Op::FP_EXTEND_LOW => machine(dag, FCVTLv2i32, vt, &[a], &[]),
        Op::FP_ROUND_LOW => machine(dag, FCVTNv2i32, vt, &[a], &[]),
        Op::SINT_TO_FP_LOW if bits == 64 => {
            let wide = machine(dag, SXTLv2i32, Vt::V2I64, &[a], &[]);
            machine(dag, SCVTFv2f64, vt, &[wide], &[])
        }
        Op::FP_TO_SINT_LOW if bits == 32 => {
            let wide = machine(dag, FCVTZSv2f64, Vt::V2I64, &[a], &[]);
            machine(dag, XTNv2i32, vt, &[wide], &[])
        }
        Op::CTPOP => {
            let counts = machine(dag, CNTv16i8, Vt::V16I8, &[a], &[]);
            let sums = [UADDLPv16i8_v8i16, UADDLPv8i16_v4i32, UADDLPv4i32_v2i64];
            let widths = [8, 16, 32].into_iter().filter(|&from| from < bits);
            widths.fold(counts, |x, from| machine(dag, by_width(from, sums), lanes_of(from * 2), &[x], &[]))
        }
        Op::MULHS | Op::MULHU => high_product(dag, op == Op::MULHS, dag.args(node)),
        Op::SIGN_BITS => sign_bits(dag, a, vt),
        _ => return reduce(dag, op, a, vt),
    })
}

fn first_lane(dag: &mut Dag, scalar: Val, vt: Vt) -> Val {
    if dag.vt(scalar).is_int() {
        dag.multi(nodes::FIRST_LANE, &[vt], &[scalar], 0).value()
    } else {
        reinterpret(dag, scalar, vt)
    }
}

fn extract(dag: &mut Dag, vector: Val, lane: u64, vt: Vt) -> Val {
    let bits = dag.vt(vector).element_bits();
    match (vt.is_int(), lane) {
        (true, _) => dag.multi(nodes::EXTRACT, &[vt], &[vector], lane).value(),
        (false, 0) => reinterpret(dag, vector, vt),
        (false, _) => machine(dag, by_width(bits, [DUPi8, DUPi16, DUPi32, DUPi64]), vt, &[vector], &[lane]),
    }
}

fn insert(dag: &mut Dag, vector: Val, scalar: Val, lane: u64) -> Val {
    let vt = dag.vt(vector);
    if vt.is_int() {
        dag.multi(nodes::INSERT, &[vt], &[vector, scalar], lane).value()
    } else {
        let number = dag.target_constant(Vt::I64, lane);
        machine(dag, by_width(vt.element_bits(), INSERT_LANE), vt, &[vector, number, scalar], &[0])
    }
}

fn build(dag: &mut Dag, node: NodeId) -> Option<Val> {
    let vt = dag[node].vt;
    let value = node.value();
    if dag.is_zero(value) || dag.is_all_ones(value) {
        return Some(value);
    }
    if dag.is_constant(value) {
        return small_constant(dag, dag.as_splat_constant(value).filter(|_| vt.is_int())? & vt.mask(), vt);
    }
    if let Some(scalar) = dag.splat_value(value) {
        return Some(dag.multi(nodes::DUP, &[vt], &[scalar], 0).value());
    }
    let lanes = dag.operands(node).to_vec();
    let first = if dag.is_undef(lanes[0]) { dag.undef(vt) } else { first_lane(dag, lanes[0], vt) };
    Some((1..).zip(&lanes[1..]).fold(first, |vector, (lane, &scalar)| {
        if dag.is_undef(scalar) { vector } else { insert(dag, vector, scalar, lane) }
    }))
}

/// A splat of which one byte alone is not zero, or is not all ones.
fn small_constant(dag: &mut Dag, lane: u64, vt: Vt) -> Option<Val> {
    let opcodes = match vt {
        Vt::V16I8 => return Some(machine(dag, MOVIv16b_ns, vt, &[], &[lane])),
        Vt::V8I16 => [MOVIv8i16, MVNIv8i16],
        Vt::V4I32 => [MOVIv4i32, MVNIv4i32],
        _ => return None,
    };
    let shift_of = |bits: u64| u64::from(bits.trailing_zeros() & 24);
    let (opcode, bits) =
        opcodes.into_iter().zip([lane, !lane & vt.mask()]).find(|&(_, bits)| bits >> shift_of(bits) < 256)?;
    Some(machine(dag, opcode, vt, &[], &[bits >> shift_of(bits), shift_of(bits)]))
}

fn compare_integers(dag: &mut Dag, vt: Vt, a: Val, b: Val, cond: Cond) -> Val {
    let opcodes = match cond {
        Cond::Eq if dag.is_zero(b) => [CMEQv16i8rz, CMEQv8i16rz, CMEQv4i32rz, CMEQv2i64rz],
        Cond::Lt if dag.is_zero(b) => [CMLTv16i8rz, CMLTv8i16rz, CMLTv4i32rz, CMLTv2i64rz],
        Cond::Eq => [CMEQv16i8, CMEQv8i16, CMEQv4i32, CMEQv2i64],
        Cond::Gt => [CMGTv16i8, CMGTv8i16, CMGTv4i32, CMGTv2i64],
        Cond::Ge => [CMGEv16i8, CMGEv8i16, CMGEv4i32, CMGEv2i64],
        Cond::Ugt => [CMHIv16i8, CMHIv8i16, CMHIv4i32, CMHIv2i64],
        Cond::Uge => [CMHSv16i8, CMHSv8i16, CMHSv4i32, CMHSv2i64],
        Cond::Ne if dag.is_zero(b) => {
            let operands = if dag.op(a) == Op::AND { dag.args(a) } else { [a, a] };
            let opcodes = [CMTSTv16i8, CMTSTv8i16, CMTSTv4i32, CMTSTv2i64];
            return machine(dag, by_width(dag.vt(a).element_bits(), opcodes), vt, &operands, &[]);
        }
        Cond::Ne => {
            let equal = compare_integers(dag, vt, a, b, Cond::Eq);
            return dag.not(equal);
        }
        _ => return compare_integers(dag, vt, b, a, cond.swapped()),
    };
    let operands = if matches!(cond, Cond::Eq | Cond::Lt) && dag.is_zero(b) { &[a][..] } else { &[a, b] };
    machine(dag, by_width(dag.vt(a).element_bits(), opcodes), vt, operands, &[])
}

fn compare_floats(dag: &mut Dag, vt: Vt, a: Val, b: Val, cond: Cond) -> Val {
    let opcodes = match cond {
        Cond::Oeq | Cond::Eq => [FCMEQv4f32, FCMEQv2f64],
        Cond::Ogt | Cond::Gt => [FCMGTv4f32, FCMGTv2f64],
        Cond::Oge | Cond::Ge => [FCMGEv4f32, FCMGEv2f64],
        Cond::Olt | Cond::Ole | Cond::Lt | Cond::Le => return compare_floats(dag, vt, b, a, cond.swapped()),
        Cond::One | Cond::Ord => {
            let not_less = if cond == Cond::One { Cond::Ogt } else { Cond::Oge };
            let halves = [Cond::Olt, not_less].map(|cond| compare_floats(dag, vt, a, b, cond));
            return machine(dag, ORRv16i8, vt, &halves, &[]);
        }
        _ => {
            let opposite = compare_floats(dag, vt, a, b, if cond == Cond::Ne { Cond::Oeq } else { cond.inverse(true) });
            return dag.not(opposite);
        }
    };
    machine(dag, opcodes[usize::from(dag.vt(a) == Vt::V2F64)], vt, &[a, b], &[])
}

/// By a register, a negative amount shifts right.
fn shift(dag: &mut Dag, op: Op, x: Val, amounts: Val) -> Val {
    let vt = dag.vt(x);
    let bits = dag.vt(x).element_bits();
    if let Some(amount) = dag.as_splat_constant(amounts).map(|amount| amount % u64::from(bits)) {
        let opcodes = match op {
            _ if amount == 0 => return x,
            Op::SHL => [SHLv16i8_shift, SHLv8i16_shift, SHLv4i32_shift, SHLv2i64_shift],
            Op::SRL => [USHRv16i8_shift, USHRv8i16_shift, USHRv4i32_shift, USHRv2i64_shift],
            _ => [SSHRv16i8_shift, SSHRv8i16_shift, SSHRv4i32_shift, SSHRv2i64_shift],
        };
        return machine(dag, by_width(bits, opcodes), vt, &[x], &[amount]);
    }
    let amounts = if op == Op::SHL { amounts } else { dag.neg(amounts) };
    let opcodes = match op {
        Op::SRA => [SSHLv16i8, SSHLv8i16, SSHLv4i32, SSHLv2i64],
        _ => [USHLv16i8, USHLv8i16, USHLv4i32, USHLv2i64],
    };
    machine(dag, by_width(bits, opcodes), vt, &[x, amounts], &[])
}

/// The odd halves of the double-width products.
fn high_product(dag: &mut Dag, signed: bool, operands: [Val; 2]) -> Val {
    let vt = dag.vt(operands[0]);
    let bits = dag.vt(operands[0]).element_bits();
    let halves = match signed {
        true => [
            [SMULLv8i8_v8i16, SMULLv4i16_v4i32, SMULLv2i32_v2i64],
            [SMULLv16i8_v8i16, SMULLv8i16_v4i32, SMULLv4i32_v2i64],
        ],
        false => [
            [UMULLv8i8_v8i16, UMULLv4i16_v4i32, UMULLv2i32_v2i64],
            [UMULLv16i8_v8i16, UMULLv8i16_v4i32, UMULLv4i32_v2i64],
        ],
    };
    let products = halves.map(|opcodes| machine(dag, by_width(bits, opcodes), vt, &operands, &[]));
    machine(dag, by_width(bits, [UZP2v16i8, UZP2v8i16, UZP2v4i32]), vt, &products, &[])
}

fn reduce(dag: &mut Dag, op: Op, vector: Val, vt: Vt) -> Option<Val> {
    let from = dag.vt(vector);
    let bits = dag.vt(vector).element_bits();
    let opcode = match op {
        Op::VECREDUCE_ADD => by_width(bits, [ADDVv16i8v, ADDVv8i16v, ADDVv4i32v, ADDPv2i64p]),
        Op::VECREDUCE_SMAX => by_width(bits, [SMAXVv16i8v, SMAXVv8i16v, SMAXVv4i32v]),
        Op::VECREDUCE_SMIN => by_width(bits, [SMINVv16i8v, SMINVv8i16v, SMINVv4i32v]),
        Op::VECREDUCE_UMAX => by_width(bits, [UMAXVv16i8v, UMAXVv8i16v, UMAXVv4i32v]),
        Op::VECREDUCE_UMIN => by_width(bits, [UMINVv16i8v, UMINVv8i16v, UMINVv4i32v]),
        _ => return None,
    };
    let result = machine(dag, opcode, from, &[vector], &[]);
    Some(extract(dag, result, 0, vt))
}

/// Each negative lane gives its own bit, and the lanes are added up. Sixteen bytes are first paired into words.
fn sign_bits(dag: &mut Dag, vector: Val, vt: Vt) -> Val {
    let lanes = dag.vt(vector).to_int();
    let vector = dag.bitcast(vector, lanes);
    let zero = dag.zero(lanes);
    let negative = compare_integers(dag, lanes, vector, zero, Cond::Lt);
    let weights: Vec<Val> = (0..lanes.lanes()).map(|lane| dag.constant(lanes.element(), 1 << (lane % 8))).collect();
    let weights = dag.node(Op::BUILD_VECTOR, lanes, &weights);
    let mut bits = machine(dag, ANDv16i8, lanes, &[negative, weights], &[]);
    if lanes == Vt::V16I8 {
        let high = machine(dag, EXTv16i8, lanes, &[bits, bits], &[8]);
        bits = machine(dag, ZIP1v16i8, Vt::V8I16, &[bits, high], &[]);
    }
    reduce(dag, Op::VECREDUCE_ADD, bits, vt).expect("sums are reduced")
}

/// `fcopysign` of any type, and `fneg` and `fabs` of `fp128`, as operations on bits.
pub fn change_sign(dag: &mut Dag, node: NodeId) -> Val {
    let vt = dag[node].vt;
    let x = dag.operand(node, 0);
    let sign = match vt.element_bits() {
        32 => dag.constant(Vt::V4I32, 1 << 31),
        64 => dag.constant(Vt::V2I64, 1 << 63),
        _ => {
            let halves = [0, 1 << 63].map(|half| dag.constant(Vt::I64, half));
            dag.node(Op::BUILD_VECTOR, Vt::V2I64, &halves)
        }
    };
    let bits = match dag.op(node) {
        Op::FNEG => machine(dag, EORv16i8, Vt::V2I64, &[x, sign], &[]),
        Op::FABS => machine(dag, BICv16i8, Vt::V2I64, &[x, sign], &[]),
        _ => machine(dag, BSLv16i8, Vt::V2I64, &[sign, dag.operand(node, 1), x], &[]),
    };
    reinterpret(dag, bits, vt)
}
