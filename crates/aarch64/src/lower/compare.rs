//! Conditions: from a boolean to flags, and from flags to a branch, a boolean or a conditional select.

use limpid_dag::{self as dag, Dag, NodeId, Op, Val, Vt};

use super::{machine, nodes, reinterpret};
use crate::isa::{Cond, is_add_immediate, op};

/// The most conditional compares in a row.
const MAX_CHAIN: u32 = 3;

/// A boolean as a condition of some flags.
#[derive(Clone, Copy)]
pub struct Test {
    pub flags: Val,
    pub cond: Cond,
}

pub fn flags_node(dag: &mut Dag, op: Op, operands: &[Val]) -> Val {
    dag.multi(op, &[Vt::FLAGS], operands, 0).value()
}

impl Test {
    /// The test that a `CSET`, `CSEL` or `BRCOND` of the target makes.
    fn of(dag: &Dag, reader: NodeId) -> Test {
        let flags = dag.operand(reader, dag[reader].operand_count() - 1);
        Test { flags, cond: Cond::from_code(dag[reader].data as u8) }
    }

    fn inverted(self) -> Test {
        Test { cond: self.cond.inverted(), ..self }
    }

    pub fn boolean(self, dag: &mut Dag, vt: Vt) -> Val {
        dag.multi(nodes::CSET, &[vt], &[self.flags], self.cond as u64).value()
    }

    pub fn choose(self, dag: &mut Dag, if_true: Val, if_false: Val) -> Val {
        let vt = dag.vt(if_true);
        if vt.bits() == 128 {
            let mask = dag.multi(nodes::CSETM, &[Vt::I32], &[self.flags], self.cond as u64).value();
            let mask = machine(dag, op::DUPv4i32gpr, Vt::V4I32, &[mask], &[]);
            let [if_true, if_false] = [if_true, if_false].map(|value| reinterpret(dag, value, Vt::V4I32));
            let chosen = machine(dag, op::BSLv16i8, Vt::V4I32, &[mask, if_true, if_false], &[]);
            return reinterpret(dag, chosen, vt);
        }
        // Only the second operand can be zero, or be incremented, inverted or negated on its way.
        let folds = |value: Val| match dag.op(value) {
            Op::ADD => dag.as_constant(dag.operand(value, 1)) == Some(1),
            Op::XOR => dag.is_all_ones(dag.operand(value, 1)),
            Op::SUB => dag.is_zero(dag.operand(value, 0)),
            _ => dag.is_zero(value),
        };
        let (test, first, second) = if folds(if_true) && !folds(if_false) {
            (self.inverted(), if_false, if_true)
        } else {
            (self, if_true, if_false)
        };
        dag.multi(nodes::CSEL, &[vt], &[first, second, test.flags], test.cond as u64).value()
    }

    fn jump(self, dag: &mut Dag, chain: Val, block: u32) -> Val {
        dag.effect(nodes::BRCOND, &[chain, self.flags], self.cond as u64, block)
    }
}

pub fn integer_condition(cond: dag::Cond) -> Cond {
    match cond {
        dag::Cond::Eq => Cond::Eq,
        dag::Cond::Gt => Cond::Gt,
        dag::Cond::Ge => Cond::Ge,
        dag::Cond::Lt => Cond::Lt,
        dag::Cond::Le => Cond::Le,
        dag::Cond::Ugt => Cond::Hi,
        dag::Cond::Uge => Cond::Hs,
        dag::Cond::Ult => Cond::Lo,
        dag::Cond::Ule => Cond::Ls,
        _ => Cond::Ne,
    }
}

/// The condition after `fcmp`, and a second that also makes it true.
fn float_condition(cond: dag::Cond) -> (Cond, Option<Cond>) {
    let only = match cond {
        dag::Cond::One => return (Cond::Mi, Some(Cond::Gt)),
        dag::Cond::Ueq => return (Cond::Eq, Some(Cond::Vs)),
        dag::Cond::Oeq | dag::Cond::Eq => Cond::Eq,
        dag::Cond::Ogt | dag::Cond::Gt => Cond::Gt,
        dag::Cond::Oge | dag::Cond::Ge => Cond::Ge,
        dag::Cond::Olt | dag::Cond::Lt => Cond::Mi,
        dag::Cond::Ole | dag::Cond::Le => Cond::Ls,
        dag::Cond::Ord => Cond::Vc,
        dag::Cond::Uno => Cond::Vs,
        dag::Cond::Ugt => Cond::Hi,
        dag::Cond::Uge => Cond::Pl,
        dag::Cond::Ult => Cond::Lt,
        dag::Cond::Ule => Cond::Le,
        dag::Cond::Une | dag::Cond::Ne => Cond::Ne,
    };
    (only, None)
}

/// The value in a whole register.
fn widened(dag: &mut Dag, value: Val, extension: Op) -> Val {
    if dag.vt(value).bits() < 32 { dag.node(extension, Vt::I32, &[value]) } else { value }
}

/// Whether `value` is not zero.
fn nonzero(dag: &mut Dag, value: Val) -> Test {
    let flags = if dag.op(value) == Op::AND && dag.has_one_use(value) {
        let [a, b] = dag.args(value);
        let operands = [widened(dag, a, Op::ANY_EXTEND), widened(dag, b, Op::ZERO_EXTEND)];
        flags_node(dag, nodes::TST, &operands)
    } else {
        let value = widened(dag, value, Op::ZERO_EXTEND);
        let zero = dag.zero(dag.vt(value));
        flags_node(dag, nodes::CMP, &[value, zero])
    };
    Test { flags, cond: Cond::Ne }
}

fn compare_integers(dag: &mut Dag, a: Val, b: Val, cond: dag::Cond) -> Test {
    use dag::Cond::{Eq, Ge, Gt, Le, Lt, Ne, Uge, Ugt, Ule, Ult};
    if matches!(cond, Eq | Ne) && dag.is_zero(b) {
        let test = nonzero(dag, a);
        return if cond == Ne { test } else { test.inverted() };
    }
    let extension = if cond.is_signed() { Op::SIGN_EXTEND } else { Op::ZERO_EXTEND };
    let [a, mut b] = [a, b].map(|value| widened(dag, value, extension));
    let mut cond = cond;
    // A bound one further may fit the instruction. The small ones that fit are far from any end of the range.
    if let Some(bound) = dag.as_signed(b).filter(|bound| !is_add_immediate(bound.wrapping_abs())) {
        let (step, other) = match cond {
            Lt => (-1, Le),
            Ult => (-1, Ule),
            Ge => (-1, Gt),
            Uge => (-1, Ugt),
            Le => (1, Lt),
            Ule => (1, Ult),
            Gt => (1, Ge),
            Ugt => (1, Uge),
            _ => (0, cond),
        };
        if is_add_immediate(bound.wrapping_add(step).wrapping_abs()) {
            b = dag.signed_constant(dag.vt(a), bound + step);
            cond = other;
        }
    }
    Test { flags: flags_node(dag, nodes::CMP, &[a, b]), cond: integer_condition(cond) }
}

/// Values of NZCV under which `cond` holds.
fn flags_for(cond: Cond) -> u64 {
    let negative = 8;
    let zero = 4;
    let carry = 2;
    let overflow = 1;
    match cond {
        Cond::Eq | Cond::Le => zero,
        Cond::Hs | Cond::Hi => carry,
        Cond::Mi | Cond::Lt => negative,
        Cond::Vs => overflow,
        _ => 0,
    }
}

/// Flags for comparisons of integers that `and` and `or` join, each made only if those before leave the outcome open.
fn chained(dag: &mut Dag, value: Val, depth: u32) -> Option<Test> {
    let is_comparison = |dag: &Dag, it: Val| dag.op(it) == Op::SETCC && dag.vt(dag.operand(it, 0)).is_small_int();
    let compare =
        |dag: &mut Dag, it: Val| compare_integers(dag, dag.operand(it, 0), dag.operand(it, 1), dag[it].cond());
    if is_comparison(dag, value) {
        return Some(compare(dag, value));
    }
    let is_and = dag.op(value) == Op::AND;
    let [a, b] = ((is_and || dag.op(value) == Op::OR) && depth < MAX_CHAIN).then(|| dag.args(value))?;
    let (earlier, last) = if is_comparison(dag, b) { (a, b) } else { (b, a) };
    if !is_comparison(dag, last) || !dag.has_one_use(earlier) || !dag.has_one_use(last) {
        return None;
    }
    let earlier = chained(dag, earlier, depth + 1)?;
    let last = compare(dag, last);
    let [a, b] = (dag.op(last.flags) == nodes::CMP).then(|| dag.args(last.flags))?;
    let (is_open, settled) = if is_and { (earlier, last.inverted()) } else { (earlier.inverted(), last) };
    let bits = dag.target_constant(Vt::I32, flags_for(settled.cond));
    let flags = dag.multi(nodes::CCMP, &[Vt::FLAGS], &[a, b, bits, is_open.flags], is_open.cond as u64).value();
    Some(Test { flags, ..last })
}

/// Flags for the boolean `value`, and a second condition of them that also makes it true.
fn test(dag: &mut Dag, value: Val) -> (Test, Option<Test>) {
    if let Some(test) = chained(dag, value, 0) {
        return (test, None);
    }
    if dag.op(value) == Op::SETCC {
        let [a, b] = dag.args(value);
        let cond = dag[value].cond();
        if matches!(dag.vt(a), Vt::F32 | Vt::F64) {
            let flags = flags_node(dag, nodes::FCMP, &[a, b]);
            let (cond, other) = float_condition(cond);
            return (Test { flags, cond }, other.map(|cond| Test { flags, cond }));
        }
    }
    let value = widened(dag, value, Op::ANY_EXTEND);
    let one = dag.constant(dag.vt(value), 1);
    (Test { flags: flags_node(dag, nodes::TST, &[value, one]), cond: Cond::Ne }, None)
}

pub fn set(dag: &mut Dag, node: NodeId) -> Val {
    let vt = dag[node].vt;
    let (test, other) = test(dag, node.value());
    let first = test.boolean(dag, vt);
    let second = other.map(|other| other.boolean(dag, vt));
    second.map_or(first, |second| dag.binary(Op::OR, first, second))
}

pub fn select(dag: &mut Dag, node: NodeId) -> Val {
    let [condition, if_true, if_false] = dag.args(node);
    let (test, other) = test(dag, condition);
    let chosen = test.choose(dag, if_true, if_false);
    other.map_or(chosen, |other| other.choose(dag, if_true, chosen))
}

/// A branch that needs no flags: its node, the value that it tests, and the number of the bit if it tests one.
fn direct_branch(dag: &mut Dag, condition: Val) -> Option<(Op, Val, u64)> {
    if dag.op(condition) != Op::SETCC {
        return Some((nodes::TBNZ, condition, 0));
    }
    let [a, b] = dag.args(condition);
    let cond = dag[condition].cond();
    let sign_bit = u64::from(dag.vt(a).bits() - 1);
    match (cond, dag.as_signed(b)?) {
        (dag::Cond::Lt, 0) | (dag::Cond::Le, -1) => Some((nodes::TBNZ, a, sign_bit)),
        (dag::Cond::Ge, 0) | (dag::Cond::Gt, -1) => Some((nodes::TBZ, a, sign_bit)),
        (dag::Cond::Eq | dag::Cond::Ne, 0) if dag.op(a) == Op::AND && dag.has_one_use(a) => {
            let mask = dag.as_constant(dag.operand(a, 1)).filter(|mask| mask.is_power_of_two())?;
            Some((if cond == dag::Cond::Eq { nodes::TBZ } else { nodes::TBNZ }, dag.operand(a, 0), mask.ilog2().into()))
        }
        (dag::Cond::Eq, 0) => Some((nodes::CBZ, widened(dag, a, Op::ZERO_EXTEND), 0)),
        (dag::Cond::Ne, 0) => Some((nodes::CBNZ, widened(dag, a, Op::ZERO_EXTEND), 0)),
        _ => None,
    }
}

pub fn branch(dag: &mut Dag, node: NodeId) -> Val {
    let [chain, condition] = dag.args(node);
    let taken = dag[node].aux;
    if let Some((op, value, bit)) = direct_branch(dag, condition) {
        return dag.effect(op, &[chain, value], bit, taken);
    }
    let (test, other) = test(dag, condition);
    let chain = other.map_or(chain, |other| other.jump(dag, chain, taken));
    test.jump(dag, chain, taken)
}

/// The test that bit 0 of `value` is the outcome of.
pub fn source_of_bit(dag: &Dag, mut value: Val) -> Option<Test> {
    let mut inverted = false;
    for _ in 0..8 {
        let with_one = || dag.as_constant(dag.operand(value, 1)) == Some(1);
        match dag.op(value) {
            nodes::CSET => {
                let test = Test::of(dag, value.node());
                return Some(if inverted { test.inverted() } else { test });
            }
            Op::ZERO_EXTEND | Op::ANY_EXTEND | Op::TRUNCATE | Op::FREEZE => {}
            Op::AND if with_one() => {}
            Op::XOR if with_one() => inverted = !inverted,
            _ => return None,
        }
        value = dag.operand(value, 0);
    }
    None
}

/// Reads the flags that made a boolean, in place of testing the boolean.
pub fn reuse_flags(dag: &mut Dag, node: NodeId) -> Option<Val> {
    let op = dag.op(node);
    let (boolean, holds_if_set) = match op {
        nodes::TBZ | nodes::TBNZ if dag[node].data == 0 => (dag.operand(node, 1), op == nodes::TBNZ),
        nodes::CSEL | nodes::CSET | nodes::BRCOND => {
            let Test { flags, cond } = Test::of(dag, node);
            let tests_bit = dag.op(flags) == nodes::TST && dag.as_constant(dag.operand(flags, 1)) == Some(1);
            tests_bit.then(|| (dag.operand(flags, 0), cond == Cond::Ne))?
        }
        _ => return None,
    };
    let inner = source_of_bit(dag, boolean)?;
    let test = if holds_if_set { inner } else { inner.inverted() };
    Some(match op {
        nodes::CSEL => test.choose(dag, dag.operand(node, 0), dag.operand(node, 1)),
        nodes::CSET => test.boolean(dag, dag[node].vt),
        _ => test.jump(dag, dag.operand(node, 0), dag[node].aux),
    })
}
