//! `x86_fp80`. Its 80 bits live in a vector register, and reach the x87 unit through a stack slot.
//!
//! Each expression is one chain of instructions that finds the x87 stack empty, and leaves it so.

use limpid_dag::{Cond, Dag, Extension, MemRef, NodeId, Op, Val, Vals, Vt};
use limpid_mc::Opcode;
use smallvec::{SmallVec, smallvec};

use super::compare::{Unordered, float_condition};
use super::{machine, machine_effect, nodes, reinterpret};
use crate::isa::{self, Features, op};

/// An expression of this many levels needs one more of the eight registers.
const MAX_LEVELS: u32 = 6;

/// The rounding field of the control word, whose highest value means "toward zero".
const ROUNDING_SHIFT: u64 = 10;
const ROUNDING_FIELD: u64 = 3 << ROUNDING_SHIFT;

pub fn is_involved(dag: &Dag, node: NodeId) -> bool {
    dag.op(node) != Op::CONSTANT_FP
        && (dag[node].vt == Vt::F80 || dag.operands(node).iter().any(|&value| dag.vt(value) == Vt::F80))
}

/// Puts `value` in memory. Returns the chain and the address.
fn spill(dag: &mut Dag, value: Val) -> (Val, Val) {
    if dag.op(value) == Op::CONSTANT_FP && dag.vt(value) == Vt::F80 {
        return (Val::ENTRY, dag.constant_pool(&dag.float_bits(value).to_le_bytes(), 16));
    }
    let value = if dag.vt(value) == Vt::F80 { reinterpret(dag, value, Vt::V2I64) } else { value };
    let vt = dag.vt(value);
    let (address, slot) = dag.stack_temporary(vt.bytes().into(), vt.bytes());
    (dag.store(Val::ENTRY, value, address, slot.part(vt, 0)), address)
}

fn arithmetic_opcode(operation: Op) -> Option<Opcode> {
    Some(match operation {
        Op::FADD => op::ADD_FPrST0,
        Op::FSUB => op::SUB_FPrST0,
        Op::FMUL => op::MUL_FPrST0,
        Op::FDIV => op::DIV_FPrST0,
        Op::FSQRT => op::SQRT_F,
        _ => return None,
    })
}

/// Instructions that leave one value on the stack. All their inputs are in memory before the first runs.
#[derive(Default)]
struct Expression {
    inputs: Vals,
    steps: SmallVec<[(Opcode, Option<Val>); 8]>,
}

impl Expression {
    /// Adds a float or an `i64` as it is.
    fn load(&mut self, dag: &mut Dag, value: Val) {
        let opcode = match dag.vt(value) {
            Vt::F32 => op::LD_F32m,
            Vt::F64 => op::LD_F64m,
            Vt::F80 => op::LD_F80m,
            _ => op::ILD_F64m,
        };
        let (stored, address) = spill(dag, value);
        self.inputs.push(stored);
        self.steps.push((opcode, Some(address)));
    }

    /// Adds an operand, and up to `levels` levels of the arithmetic that only it needs.
    fn operand(&mut self, dag: &mut Dag, value: Val, levels: u32) {
        let source = dag.operands(value).first().copied().filter(|_| dag.vt(value) == Vt::F80);
        match (dag.op(value), source.map(|source| (source, dag.vt(source)))) {
            (Op::FP_EXTEND, Some((source, Vt::F32 | Vt::F64))) | (Op::SINT_TO_FP, Some((source, Vt::I64))) => {
                self.load(dag, source)
            }
            (operation, Some(_)) if levels > 0 && dag.has_one_use(value) && arithmetic_opcode(operation).is_some() => {
                self.arithmetic(dag, value.node(), levels - 1)
            }
            _ => self.load(dag, value),
        }
    }

    fn arithmetic(&mut self, dag: &mut Dag, node: NodeId, levels: u32) {
        let operands = Vals::from_slice(dag.operands(node));
        operands.iter().for_each(|&operand| self.operand(dag, operand, levels));
        let second = (operands.len() == 2).then(|| dag.target_constant(Vt::I8, 1));
        self.steps.extend(arithmetic_opcode(dag.op(node)).map(|opcode| (opcode, second)));
    }

    /// Returns the chain after the last instruction.
    fn emit(mut self, dag: &mut Dag, chain: Val) -> Val {
        self.inputs.push(chain);
        let chain = dag.token_factor(&self.inputs);
        self.steps.iter().fold(chain, |chain, (opcode, input)| machine_effect(dag, *opcode, chain, input.as_slice()))
    }
}

/// Pushes a value above whatever is on the stack.
pub fn push(dag: &mut Dag, chain: &mut Val, value: Val) {
    let mut expression = Expression::default();
    expression.load(dag, value);
    *chain = expression.emit(dag, *chain);
}

/// Computes a value on the empty stack. Returns the chain after that.
fn evaluate(dag: &mut Dag, value: Val) -> Val {
    let mut expression = Expression::default();
    expression.operand(dag, value, MAX_LEVELS);
    expression.emit(dag, Val::ENTRY)
}

/// Pops the top of the stack as a float of type `vt`.
pub fn pop(dag: &mut Dag, chain: &mut Val, vt: Vt) -> Val {
    let (opcode, size) = match vt {
        Vt::F32 => (op::ST_FP32m, 4),
        Vt::F64 => (op::ST_FP64m, 8),
        _ => (op::ST_FP80m, 16),
    };
    let (address, slot) = dag.stack_temporary(size.into(), size);
    *chain = machine_effect(dag, opcode, *chain, &[address]);
    // A load of more than was stored would wait for the store.
    if vt == Vt::F80 { load(dag, *chain, address, slot)[0] } else { dag.load(*chain, address, slot.part(vt, 0)) }
}

fn convert(dag: &mut Dag, value: Val, vt: Vt) -> Val {
    let mut chain = evaluate(dag, value);
    pop(dag, &mut chain, vt)
}

pub fn lower(features: Features, dag: &mut Dag, node: NodeId) -> Option<Vals> {
    let vt = dag[node].vt;
    let x = dag.operand(node, 0);
    let value = match dag.op(node) {
        Op::LOAD => return Some(load(dag, x, dag.operand(node, 1), *dag.mem(node))),
        Op::STORE => store(dag, node),
        Op::FP_EXTEND | Op::FP_ROUND if [vt, dag.vt(x)].iter().all(|vt| matches!(*vt, Vt::F32 | Vt::F64 | Vt::F80)) => {
            convert(dag, x, vt)
        }
        Op::UINT_TO_FP if dag.vt(x) == Vt::I64 => {
            let signed = convert(dag, x, vt);
            let is_large = dag.setcc_imm(x, 0, Cond::Lt);
            let bias = dag.float(vt, 2f64.powi(64));
            let zero = dag.zero(vt);
            let bias = dag.select(is_large, bias, zero);
            dag.binary(Op::FADD, signed, bias)
        }
        op @ (Op::SINT_TO_FP | Op::UINT_TO_FP) => {
            let wide = dag.resize(if op == Op::SINT_TO_FP { Op::SIGN_EXTEND } else { Op::ZERO_EXTEND }, x, Vt::I64);
            convert(dag, wide, vt)
        }
        Op::FP_TO_UINT if vt == Vt::I64 => {
            let limit = dag.float(Vt::F80, 2f64.powi(63));
            let zero = dag.zero(Vt::F80);
            let is_large = dag.setcc(x, limit, Cond::Oge);
            let bias = dag.select(is_large, limit, zero);
            let rest = dag.binary(Op::FSUB, x, bias);
            let rest = truncate(features, dag, rest);
            let top = dag.zext_or_trunc(is_large, vt);
            let top = dag.binary_imm(Op::SHL, top, 63);
            dag.binary(Op::XOR, rest, top)
        }
        Op::FP_TO_SINT | Op::FP_TO_UINT => {
            let wide = truncate(features, dag, x);
            dag.zext_or_trunc(wide, vt)
        }
        operation => {
            arithmetic_opcode(operation)?;
            let mut expression = Expression::default();
            expression.arithmetic(dag, node, MAX_LEVELS - 1);
            let mut chain = expression.emit(dag, Val::ENTRY);
            pop(dag, &mut chain, vt)
        }
    };
    Some(smallvec![value])
}

/// Only ten bytes may be touched: the significand, and then the sign and exponent.
fn load(dag: &mut Dag, chain: Val, address: Val, memory: MemRef) -> Vals {
    let low = dag.load(chain, address, memory.part(Vt::F64, 0));
    let high_address = dag.offset_address(address, 8);
    let high = dag.extending_load(Extension::Any, Vt::I32, chain, high_address, memory.part(Vt::I16, 8));
    let lane = dag.target_constant(Vt::I8, 4);
    smallvec![
        machine(dag, op::PINSRWrri, Vt::F80, &[low, high, lane]),
        dag.token_factor(&[dag.chain_of(low), dag.chain_of(high)])
    ]
}

fn store(dag: &mut Dag, node: NodeId) -> Val {
    let [chain, value, address] = dag.args(node);
    let memory = *dag.mem(node);
    let low = reinterpret(dag, value, Vt::F64);
    let lane = dag.target_constant(Vt::I8, 4);
    let high = machine(dag, op::PEXTRWrri, Vt::I32, &[value, lane]);
    let high_address = dag.offset_address(address, 8);
    let stores = [
        dag.store(chain, low, address, memory.part(Vt::F64, 0)),
        dag.store(chain, high, high_address, memory.part(Vt::I16, 8)),
    ];
    dag.token_factor(&stores)
}

/// Stores the control word in a new slot. Returns its value, and the slot.
fn read_control_word(dag: &mut Dag, chain: &mut Val) -> (Val, Val, MemRef) {
    let (address, slot) = dag.stack_temporary(4, 4);
    *chain = machine_effect(dag, op::FNSTCW16m, *chain, &[address]);
    let word = dag.extending_load(Extension::Zero, Vt::I32, *chain, address, slot.part(Vt::I16, 0));
    *chain = dag.chain_of(word);
    (word, address, slot)
}

/// `x` as an `i64`, rounded toward zero.
fn truncate(features: Features, dag: &mut Dag, x: Val) -> Val {
    let (address, slot) = dag.stack_temporary(8, 8);
    let mut chain = evaluate(dag, x);
    if features.contains(Features::SSE3) {
        chain = machine_effect(dag, op::ISTT_FP64m, chain, &[address]);
    } else {
        let (word, saved, _) = read_control_word(dag, &mut chain);
        let chopping = dag.binary_imm(Op::OR, word, ROUNDING_FIELD);
        chain = dag.store(chain, chopping, address, slot.part(Vt::I16, 0));
        for (opcode, address) in [(op::FLDCW16m, address), (op::IST_FP64m, address), (op::FLDCW16m, saved)] {
            chain = machine_effect(dag, opcode, chain, &[address]);
        }
    }
    dag.load(chain, address, slot.part(Vt::I64, 0))
}

pub fn compare(dag: &mut Dag, node: NodeId) -> Val {
    let (cond, unordered, swap) = float_condition(dag[node].cond());
    let [(first, a), (second, b)] = dag.args(node).map(|value| spill(dag, value));
    let chain = dag.token_factor(&[first, second]);
    let operands = if swap { [chain, b, a] } else { [chain, a, b] };
    let mut holds =
        |cond: isa::Cond| dag.multi(nodes::X87_COMPARE, &[Vt::I8, Vt::CHAIN], &operands, cond as u64).value();
    let tested = holds(cond);
    let parity = match unordered {
        Unordered::AsTested => None,
        Unordered::IsTrue => Some((Op::OR, holds(isa::Cond::P))),
        Unordered::IsFalse => Some((Op::AND, holds(isa::Cond::Np))),
    };
    let boolean = parity.map_or(tested, |(op, parity)| dag.binary(op, tested, parity));
    dag.zext_or_trunc(boolean, dag[node].vt)
}

/// Looks up `index` in a table of 2-bit entries.
fn look_up(dag: &mut Dag, table: u64, index: Val) -> Val {
    let table = dag.constant(Vt::I32, table);
    let position = dag.binary_imm(Op::SHL, index, 1);
    let shifted = dag.shift(Op::SRL, table, position);
    dag.binary_imm(Op::AND, shifted, 3)
}

/// `FLT_ROUNDS` counts toward zero, nearest, up, down; the hardware counts nearest, down, up, toward zero.
pub fn rounding(dag: &mut Dag, node: NodeId) -> Vals {
    let mut chain = dag.operand(node, 0);
    let (word, address, slot) = read_control_word(dag, &mut chain);
    if dag.op(node) == Op::GET_ROUNDING {
        let field = dag.binary_imm(Op::AND, word, ROUNDING_FIELD);
        let mode = dag.binary_imm(Op::SRL, field, ROUNDING_SHIFT);
        return smallvec![look_up(dag, 0b00_10_11_01, mode), chain];
    }
    let mode = look_up(dag, 0b01_10_00_11, dag.operand(node, 1));
    let slot = slot.part(Vt::I32, 0);
    let update = |dag: &mut Dag, chain, old, shift: u64, opcode| {
        let kept = dag.binary_imm(Op::AND, old, !(3 << shift));
        let field = dag.binary_imm(Op::SHL, mode, shift);
        let new = dag.binary(Op::OR, kept, field);
        let stored = dag.store(chain, new, address, slot);
        machine_effect(dag, opcode, stored, &[address])
    };
    chain = update(dag, chain, word, ROUNDING_SHIFT, op::FLDCW16m);
    chain = machine_effect(dag, op::STMXCSR, chain, &[address]);
    let status = dag.load(chain, address, slot);
    smallvec![update(dag, dag.chain_of(status), status, 13, op::LDMXCSR)]
}
