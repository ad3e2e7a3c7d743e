//! Arithmetic on integers of several `i64` limbs. Only operations whose low bits ignore the high ones come here with a
//! top limb that is not full.

use smallvec::smallvec;

use super::Types;
use crate::legalize::Terms;
use crate::{Cond, Dag, NodeId, Op, Val, Vals, Vt};

/// A carry is put in a register after this many limbs. Flags that were overwritten are computed again from the start
/// of their chain, which must therefore be short.
const LONGEST_CARRY: usize = 8;

impl Types<'_> {
    pub(super) fn on_limbs(&mut self, node: NodeId) -> Option<Vals> {
        let old = self.dag[node];
        let op = old.op;
        let vt = old.vt;
        let a = self.parts(self.dag.operand(node, 0));
        let b = self.parts(self.dag.operand(node, old.operand_count().min(2) - 1));
        let dag = &mut *self.dag;
        let mut limbs: Vals = match op {
            Op::AND | Op::OR | Op::XOR => a.iter().zip(&b).map(|(&a, &b)| dag.binary(op, a, b)).collect(),
            Op::ADD => add(dag, &a, &b),
            Op::SUB => carry_chain(dag, &a, &b, Op::USUBO, Op::USUBO_CARRY).0,
            Op::UADDO | Op::SADDO | Op::USUBO | Op::SSUBO => {
                let (first, last) = match op {
                    Op::UADDO => (op, Op::UADDO_CARRY),
                    Op::USUBO => (op, Op::USUBO_CARRY),
                    Op::SADDO => (Op::UADDO, Op::SADDO_CARRY),
                    _ => (Op::USUBO, Op::SSUBO_CARRY),
                };
                let (limbs, overflow) = carry_chain(dag, &a, &b, first, last);
                let overflow = dag.zext_or_trunc(overflow, dag.types(node)[1]);
                return Some(smallvec![self.join(vt, &limbs), overflow]);
            }
            Op::MUL => multiply(dag, &a, &b),
            Op::UDIV | Op::UREM => short_division(dag, op, &a, &b)?,
            Op::SHL | Op::SRL | Op::SRA => shift(dag, op, a.clone(), b[0]),
            Op::ROTL | Op::ROTR => rotate(dag, op, &a, b[0])?,
            Op::BSWAP | Op::BITREVERSE => a.iter().rev().map(|&limb| dag.unary(op, limb)).collect(),
            Op::SETCC => {
                let holds = compare(dag, &a, &b, old.cond());
                return Some(smallvec![dag.zext_or_trunc(holds, vt)]);
            }
            _ => smallvec![count(dag, op, &a)?],
        };
        limbs.resize(a.len(), self.dag.zero(Vt::I64));
        Some(smallvec![self.join(vt, &limbs)])
    }
}

fn is_zero(dag: &Dag, limb: Val) -> bool {
    dag.as_constant(limb) == Some(0)
}

/// Adds or subtracts by `first` on the lowest limbs, then with carry, and by `last` on the highest.
fn carry_chain(dag: &mut Dag, a: &[Val], b: &[Val], first: Op, last: Op) -> (Vals, Val) {
    let types = [Vt::I64, dag.bool_type];
    let middle = if first == Op::UADDO { Op::UADDO_CARRY } else { Op::USUBO_CARRY };
    let (low, mut carry) = dag.pair(first, types, &[a[0], b[0]]);
    let mut limbs: Vals = smallvec![low];
    for index in 1..a.len() {
        if index.is_multiple_of(LONGEST_CARRY) {
            carry = dag.pair(Op::PIN, [dag.bool_type, Vt::CHAIN], &[Val::ENTRY, carry]).0;
        }
        let step = dag.pair(if index + 1 == a.len() { last } else { middle }, types, &[a[index], b[index], carry]);
        limbs.push(step.0);
        carry = step.1;
    }
    (limbs, carry)
}

/// Low limbs in which either side is zero make no carry.
fn add(dag: &mut Dag, a: &[Val], b: &[Val]) -> Vals {
    let plain = a.iter().zip(b).take_while(|&(&a, &b)| is_zero(dag, a) || is_zero(dag, b)).count();
    let plain = if plain + 1 >= a.len() { a.len() } else { plain };
    let mut limbs: Vals = (0..plain).map(|index| dag.binary(Op::ADD, a[index], b[index])).collect();
    if plain < a.len() {
        limbs.extend(carry_chain(dag, &a[plain..], &b[plain..], Op::UADDO, Op::UADDO_CARRY).0);
    }
    limbs
}

fn multiply(dag: &mut Dag, a: &[Val], b: &[Val]) -> Vals {
    let is_extended = |dag: &Dag, x: &[Val]| match dag.as_signed(x[0]) {
        Some(low) => dag.as_signed(x[1]) == Some(low >> 63),
        None => {
            dag.op(x[1]) == Op::SRA && dag.operand(x[1], 0) == x[0] && dag.as_constant(dag.operand(x[1], 1)) == Some(63)
        }
    };
    if a.len() == 2 && is_extended(dag, a) && is_extended(dag, b) {
        let (low, high) = dag.pair(Op::SMUL_LOHI, [Vt::I64; 2], &[a[0], b[0]]);
        return smallvec![low, high];
    }
    let used = |x: &[Val]| x.iter().filter(|&&limb| !is_zero(dag, limb)).count();
    let (a, b) = if used(a) < used(b) { (b, a) } else { (a, b) };
    let zeros: Vals = smallvec![dag.zero(Vt::I64); a.len()];
    let mut total = zeros.clone();
    for (row, &factor) in b.iter().enumerate() {
        if is_zero(dag, factor) {
            continue;
        }
        let mut lows = zeros.clone();
        let mut highs = zeros.clone();
        for (column, &limb) in (row..a.len()).zip(a) {
            if column + 1 == a.len() {
                lows[column] = dag.binary(Op::MUL, limb, factor);
            } else if !is_zero(dag, limb) {
                (lows[column], highs[column + 1]) = dag.pair(Op::UMUL_LOHI, [Vt::I64; 2], &[limb, factor]);
            }
        }
        let product = add(dag, &lows, &highs);
        total = add(dag, &total, &product);
    }
    total
}

/// Division that the machine's own will do: of one limb by another, or by a constant of half a limb.
fn short_division(dag: &mut Dag, op: Op, a: &[Val], b: &[Val]) -> Option<Vals> {
    let is_short = |x: &[Val]| x[1..].iter().all(|&limb| is_zero(dag, limb));
    if is_short(a) && is_short(b) {
        return Some(smallvec![dag.binary(op, a[0], b[0])]);
    }
    dag.as_constant(b[0]).filter(|&divisor| a.len() > 2 && is_short(b) && divisor >> 32 == 0)?;
    let terms = Terms::new(dag);
    let divisor = terms.of(b[0]);
    let mut remainder = divisor.constant(0);
    let mut quotient = Vals::from_slice(a);
    for limb in quotient.iter_mut().rev() {
        let [high, low] = [terms.of(*limb) >> 32, terms.of(*limb) & 0xffff_ffff].map(|digit| {
            let dividend = (remainder << 32) | digit;
            let digit = dividend.binary(Op::UDIV, divisor);
            remainder = dividend - digit * divisor;
            digit
        });
        *limb = ((high << 32) | low).val;
    }
    Some(if op == Op::UDIV { quotient } else { smallvec![remainder.val] })
}

/// Shifts bits between neighbouring limbs, and then whole limbs: by each power of two in turn, if the amount varies.
fn shift(dag: &mut Dag, op: Op, mut limbs: Vals, amount: Val) -> Vals {
    let count = limbs.len();
    let fill = if op == Op::SRA { dag.binary_imm(Op::SRA, limbs[count - 1], 63) } else { dag.zero(Vt::I64) };
    // Seen from the other end, a left shift also moves limbs toward index 0.
    if op == Op::SHL {
        limbs.reverse();
    }
    let within = dag.binary_imm(Op::AND, amount, 63);
    let known = dag.as_constant(amount).map(|amount| amount as usize);
    let wide_within = dag.zext_or_trunc(within, Vt::I64);
    for index in known.map_or(0, |amount| amount / 64)..count {
        limbs[index] = match limbs.get(index + 1) {
            _ if is_zero(dag, within) => limbs[index],
            None => dag.shift(op, limbs[index], within),
            Some(&next) if is_zero(dag, next) => {
                dag.shift(if op == Op::SHL { op } else { Op::SRL }, limbs[index], within)
            }
            Some(&next) if op == Op::SHL => dag.node(Op::FSHL, Vt::I64, &[limbs[index], next, wide_within]),
            Some(&next) => dag.node(Op::FSHR, Vt::I64, &[next, limbs[index], wide_within]),
        };
    }
    if let Some(amount) = known {
        limbs.drain(..count.min(amount / 64));
        limbs.resize(count, fill);
    } else {
        for step in (0..count.next_power_of_two().ilog2()).map(|bit| 1 << bit) {
            let bit = dag.binary_imm(Op::AND, amount, step as u64 * 64);
            let moves = dag.setcc_imm(bit, 0, Cond::Ne);
            for index in 0..count {
                limbs[index] = dag.select(moves, limbs.get(index + step).copied().unwrap_or(fill), limbs[index]);
            }
        }
    }
    if op == Op::SHL {
        limbs.reverse();
    }
    limbs
}

/// A rotation by a constant.
fn rotate(dag: &mut Dag, op: Op, limbs: &[Val], amount: Val) -> Option<Vals> {
    let count = limbs.len();
    let bits = limbs.len() * 64;
    let amount = dag.as_constant(amount)? as usize % bits;
    let left = if op == Op::ROTL { amount } else { (bits - amount) % bits };
    let within = dag.constant(Vt::I64, left as u64 % 64);
    let limb = |index: usize| {
        let [high, low] = [0, 1].map(|below| limbs[(index + 2 * count - left / 64 - below) % count]);
        if is_zero(dag, within) { high } else { dag.node(Op::FSHL, Vt::I64, &[high, low, within]) }
    };
    Some((0..count).map(limb).collect())
}

fn compare(dag: &mut Dag, a: &[Val], b: &[Val], cond: Cond) -> Val {
    let top = a.len() - 1;
    if cond.is_equality() {
        let mut difference = dag.zero(Vt::I64);
        for (&a, &b) in a.iter().zip(b) {
            let limb = dag.binary(Op::XOR, a, b);
            difference = dag.binary(Op::OR, difference, limb);
        }
        return dag.setcc_imm(difference, 0, cond);
    }
    // Low limbs cannot tip a comparison with the least, or the greatest, that they could hold.
    let is_less = matches!(cond.to_unsigned(), Cond::Ult | Cond::Uge);
    if b[..top].iter().all(|&limb| dag.as_signed(limb) == Some(if is_less { 0 } else { -1 })) {
        return dag.setcc(a[top], b[top], cond);
    }
    let (a, b, cond) = if is_less { (a, b, cond) } else { (b, a, cond.swapped()) };
    let borrow = carry_chain(dag, &a[..top], &b[..top], Op::USUBO, Op::USUBO_CARRY).1;
    dag.node_with(Op::SETCCCARRY, dag.bool_type, &[a[top], b[top], borrow], cond as u64)
}

/// The counts of bits, which fit the lowest limb.
fn count(dag: &mut Dag, op: Op, limbs: &[Val]) -> Option<Val> {
    let terms = Terms::new(dag);
    let mut limbs: Vec<_> = limbs.iter().map(|&limb| terms.of(limb)).collect();
    let of_nonzero = match op {
        Op::CTPOP => return Some(limbs.iter().map(|limb| limb.unary(op)).reduce(|a, b| a + b)?.val),
        Op::PARITY => return Some(limbs.into_iter().reduce(|a, b| a ^ b)?.unary(op).val),
        Op::CTTZ | Op::CTTZ_ZERO_UNDEF => Op::CTTZ_ZERO_UNDEF,
        Op::CTLZ | Op::CTLZ_ZERO_UNDEF => {
            limbs.reverse();
            Op::CTLZ_ZERO_UNDEF
        }
        _ => return None,
    };
    let mut count = limbs.pop()?.unary(op) + 64 * limbs.len() as u64;
    while let Some(limb) = limbs.pop() {
        count = limb.compare_imm(Cond::Ne, 0).select(limb.unary(of_nonzero) + 64 * limbs.len() as u64, count);
    }
    Some(count.val)
}
