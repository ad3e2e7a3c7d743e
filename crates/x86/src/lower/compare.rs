//! Conditions: from a boolean to flags, and from flags to a branch, a boolean or a conditional move.

use limpid_dag::{self as dag, Dag, NodeId, Op, Val, Vt};
use limpid_mc::Opcode;

use super::{float, machine, nodes, update, x87};
use crate::isa::Cond;

/// A boolean as a condition of some flags.
#[derive(Clone, Copy)]
pub struct Test {
    pub flags: Val,
    pub cond: Cond,
}

/// How the parity flag, which marks unordered floats, changes a [`Test`].
#[derive(Clone, Copy, PartialEq)]
pub enum Unordered {
    AsTested,
    IsTrue,
    IsFalse,
}

pub fn flags_node(dag: &mut Dag, op: Op, operands: &[Val]) -> Val {
    dag.multi(op, &[Vt::FLAGS], operands, 0).value()
}

impl Test {
    /// The test that a `SETCC`, `CMOV` or `BRCOND` of the target makes.
    pub fn of(dag: &Dag, reader: NodeId) -> Test {
        Test {
            flags: dag.operand(reader, dag[reader].operand_count() - 1),
            cond: Cond::from_code(dag[reader].data as u8),
        }
    }

    pub fn inverted(self) -> Test {
        Test { cond: self.cond.inverted(), ..self }
    }

    fn unordered(self) -> Test {
        Test { cond: Cond::P, ..self }
    }

    pub fn boolean(self, dag: &mut Dag, vt: Vt) -> Val {
        let byte = dag.multi(nodes::SETCC, &[Vt::I8], &[self.flags], self.cond as u64).value();
        dag.zext_or_trunc(byte, vt)
    }

    pub fn choose(self, dag: &mut Dag, if_true: Val, if_false: Val) -> Val {
        // Only the second operand can come from memory.
        let is_load = |value| dag.op(value) == Op::LOAD && dag.has_one_use(value);
        let (test, operands) = match is_load(if_false) && !is_load(if_true) {
            true => (self.inverted(), [if_true, if_false, self.flags]),
            false => (self, [if_false, if_true, self.flags]),
        };
        dag.multi(nodes::CMOV, &[dag.vt(if_true)], &operands, test.cond as u64).value()
    }

    pub fn jump(self, dag: &mut Dag, chain: Val, block: u32) -> Val {
        dag.effect(nodes::BRCOND, &[chain, self.flags], self.cond as u64, block)
    }
}

pub fn integer_condition(cond: dag::Cond) -> Cond {
    match cond {
        dag::Cond::Eq => Cond::E,
        dag::Cond::Gt => Cond::G,
        dag::Cond::Ge => Cond::Ge,
        dag::Cond::Lt => Cond::L,
        dag::Cond::Le => Cond::Le,
        dag::Cond::Ugt => Cond::A,
        dag::Cond::Uge => Cond::Ae,
        dag::Cond::Ult => Cond::B,
        dag::Cond::Ule => Cond::Be,
        _ => Cond::Ne,
    }
}

/// The condition after `ucomisd`, and whether its operands have to change places.
pub fn float_condition(cond: dag::Cond) -> (Cond, Unordered, bool) {
    let swap = matches!(cond, dag::Cond::Olt | dag::Cond::Ole | dag::Cond::Ugt | dag::Cond::Uge);
    let (cond, unordered) = match if swap { cond.swapped() } else { cond } {
        dag::Cond::Oeq => (Cond::E, Unordered::IsFalse),
        dag::Cond::Une => (Cond::Ne, Unordered::IsTrue),
        dag::Cond::Ogt => (Cond::A, Unordered::AsTested),
        dag::Cond::Oge => (Cond::Ae, Unordered::AsTested),
        dag::Cond::Ult => (Cond::B, Unordered::AsTested),
        dag::Cond::Ule => (Cond::Be, Unordered::AsTested),
        dag::Cond::Ueq => (Cond::E, Unordered::AsTested),
        dag::Cond::One => (Cond::Ne, Unordered::AsTested),
        dag::Cond::Ord => (Cond::Np, Unordered::AsTested),
        _ => (Cond::P, Unordered::AsTested),
    };
    (cond, unordered, swap)
}

/// The value and the bit's number, if `masked` is one bit of a value and `test` cannot pick it.
fn single_bit(dag: &mut Dag, masked: Val) -> Option<[Val; 2]> {
    let [a, b] = (dag.op(masked) == Op::AND && dag.has_one_use(masked)).then(|| dag.args(masked))?;
    let untruncated = if dag.op(a) == Op::TRUNCATE { dag.operand(a, 0) } else { a };
    let is_one_shifted = |value| dag.op(value) == Op::SHL && dag.as_constant(dag.operand(value, 0)) == Some(1);
    let (value, number) = match dag.as_constant(b) {
        Some(1) if dag.op(untruncated) == Op::SRL => (dag.operand(untruncated, 0), dag.operand(untruncated, 1)),
        Some(mask) if mask.is_power_of_two() && mask >> 32 != 0 => {
            (a, dag.constant(Vt::I8, mask.trailing_zeros().into()))
        }
        _ if is_one_shifted(b) => (a, dag.operand(b, 1)),
        _ if is_one_shifted(a) => (b, dag.operand(a, 1)),
        _ => return None,
    };
    Some([if dag.vt(value).bits() < 32 { dag.node(Op::ANY_EXTEND, Vt::I32, &[value]) } else { value }, number])
}

/// Whether `value` is not zero.
pub fn nonzero(dag: &mut Dag, value: Val) -> Test {
    match single_bit(dag, value) {
        Some(operands) => Test { flags: flags_node(dag, nodes::BT, &operands), cond: Cond::B },
        None => Test { flags: flags_node(dag, nodes::TEST_ZERO, &[value]), cond: Cond::Ne },
    }
}

/// The low parts of `x & 0xff` and a constant, which compare as the whole values do and need no masking.
fn unmasked(dag: &mut Dag, a: Val, b: Val) -> Option<(Val, Val)> {
    let [x, mask] = (dag.op(a) == Op::AND).then(|| dag.args(a))?;
    let mask = dag.as_constant(mask)?;
    let bound = dag.as_constant(b)?;
    let vt = [Vt::I8, Vt::I16, Vt::I32].into_iter().find(|vt| vt.mask() == mask && bound <= mask)?;
    (dag.has_one_use(a) || bound >= 1 << 31).then(|| (dag.zext_or_trunc(x, vt), dag.constant(vt, bound)))
}

fn compare_integers(dag: &mut Dag, a: Val, b: Val, cond: dag::Cond) -> Test {
    use dag::Cond::{Eq, Ge, Gt, Le, Lt, Ne, Uge, Ugt, Ult};
    let (a, b) = if cond.is_signed() { (a, b) } else { unmasked(dag, a, b).unwrap_or((a, b)) };
    let sign = |dag: &mut Dag, cond| Test { flags: flags_node(dag, nodes::TEST_SIGN, &[a]), cond };
    let (b, cond) = match (cond, dag.as_signed(b)) {
        (Ne, Some(0)) => return nonzero(dag, a),
        (Eq, Some(0)) => return nonzero(dag, a).inverted(),
        (Lt, Some(0)) | (Le, Some(-1)) => return sign(dag, Cond::S),
        (Ge, Some(0)) | (Gt, Some(-1)) => return sign(dag, Cond::Ns),
        (Lt, Some(1)) => (dag.zero(dag.vt(a)), Le),
        (Ge, Some(1)) => (dag.zero(dag.vt(a)), Gt),
        // Only the most negative number overflows when it is negated.
        (Eq | Ne, Some(i64::MIN)) => {
            let zero = dag.zero(Vt::I64);
            let (_, flags) = dag.pair(nodes::SUB, [Vt::I64, Vt::FLAGS], &[zero, a]);
            return Test { flags, cond: if cond == Eq { Cond::O } else { Cond::No } };
        }
        // One less fits a shorter immediate.
        (Lt | Ge | Ult | Uge, Some(bound @ (0x80 | 0x8000_0000))) => {
            (dag.constant(dag.vt(a), bound as u64 - 1), dag::Cond::from_bits(cond as u8 ^ 1))
        }
        // A shift saves loading a 64-bit constant.
        (Ult | Ugt, Some(bound)) if bound >= 1 << 31 && (bound as u64 + u64::from(cond == Ugt)).is_power_of_two() => {
            let high = dag.binary_imm(Op::SRL, a, (bound as u64 + u64::from(cond == Ugt)).trailing_zeros().into());
            return if cond == Ugt { nonzero(dag, high) } else { nonzero(dag, high).inverted() };
        }
        (_, None) if dag.existing(nodes::CMP, &[Vt::FLAGS], &[b, a], 0).is_some() => {
            return Test { flags: flags_node(dag, nodes::CMP, &[b, a]), cond: integer_condition(cond.swapped()) };
        }
        _ => (b, cond),
    };
    Test { flags: flags_node(dag, nodes::CMP, &[a, b]), cond: integer_condition(cond) }
}

/// Flags for the boolean `value`.
fn test(dag: &mut Dag, value: Val) -> (Test, Unordered) {
    if dag.op(value) == Op::SETCC {
        let [a, b] = dag.args(value);
        let cond = dag[value].cond();
        if dag.vt(a).is_small_int() {
            return (compare_integers(dag, a, b, cond), Unordered::AsTested);
        }
        if matches!(dag.vt(a), Vt::F32 | Vt::F64) {
            // Whether `a` is a NaN shows just as well against itself.
            let b = if matches!(cond, dag::Cond::Ord | dag::Cond::Uno) && dag.is_zero(b) { a } else { b };
            let (cond, unordered, swap) = float_condition(cond);
            let flags = flags_node(dag, nodes::UCOMI, &if swap { [b, a] } else { [a, b] });
            return (Test { flags, cond }, unordered);
        }
    }
    (nonzero(dag, value), Unordered::AsTested)
}

pub fn set(dag: &mut Dag, node: NodeId) -> Val {
    let vt = dag[node].vt;
    if dag.vt(dag.operand(node, 0)) == Vt::F80 {
        return x87::compare(dag, node);
    }
    let (test, unordered) = test(dag, node.value());
    boolean(dag, test, unordered, vt)
}

/// Compares two floats with the instruction `opcode`.
pub fn float_test(dag: &mut Dag, opcode: Opcode, [a, b]: [Val; 2], cond: dag::Cond) -> Val {
    let (cond, unordered, swap) = float_condition(cond);
    let flags = machine(dag, opcode, Vt::FLAGS, &if swap { [b, a] } else { [a, b] });
    boolean(dag, Test { flags, cond }, unordered, Vt::I8)
}

fn boolean(dag: &mut Dag, test: Test, unordered: Unordered, vt: Vt) -> Val {
    let (op, parity) = match unordered {
        Unordered::AsTested => return test.boolean(dag, vt),
        Unordered::IsTrue => (Op::OR, test.unordered()),
        Unordered::IsFalse => (Op::AND, test.unordered().inverted()),
    };
    let tested = test.boolean(dag, vt);
    let parity = parity.boolean(dag, vt);
    dag.binary(op, tested, parity)
}

/// Two conditional moves are shorter than two booleans, their combination and one move.
fn select_twice(dag: &mut Dag, condition: Val, if_true: Val, if_false: Val) -> Option<Val> {
    let is_single = |op, value| dag.op(value) == op && dag.has_one_use(value);
    let is_both = is_single(Op::AND, condition);
    let [first, second] = (is_both || is_single(Op::OR, condition)).then(|| dag.args(condition))?;
    if !dag.vt(if_true).is_scalar_int() || !is_single(Op::SETCC, first) || !is_single(Op::SETCC, second) {
        return None;
    }
    let inner = dag.select(first, if_true, if_false);
    Some(if is_both { dag.select(second, inner, if_false) } else { dag.select(second, if_true, inner) })
}

pub fn select(dag: &mut Dag, node: NodeId) -> Val {
    let [condition, if_true, if_false] = dag.args(node);
    if let Some(value) = float::select_by_mask(dag, condition, if_true, if_false) {
        return value;
    }
    if let Some(value) = select_twice(dag, condition, if_true, if_false) {
        return value;
    }
    let (test, unordered) = test(dag, condition);
    let chosen = test.choose(dag, if_true, if_false);
    match unordered {
        Unordered::AsTested => chosen,
        Unordered::IsTrue => test.unordered().choose(dag, if_true, chosen),
        Unordered::IsFalse => test.unordered().choose(dag, if_false, chosen),
    }
}

pub fn branch(dag: &mut Dag, node: NodeId) -> Val {
    let [chain, condition] = dag.args(node);
    let taken = dag[node].aux;
    if dag.op(condition) == Op::SETCC
        && let Some(fused) = update::and_branch(dag, node)
    {
        return fused;
    }
    let (test, unordered) = test(dag, condition);
    let chain = match unordered {
        Unordered::AsTested => chain,
        Unordered::IsTrue => test.unordered().jump(dag, chain, taken),
        Unordered::IsFalse => {
            let otherwise = dag.uses(node).map(|slot| slot.user).find(|&user| dag.op(user) == Op::BR);
            let otherwise = dag[otherwise.expect("a jump follows each conditional branch")].aux;
            test.unordered().jump(dag, chain, otherwise)
        }
    };
    test.jump(dag, chain, taken)
}
