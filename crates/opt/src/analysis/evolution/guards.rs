//! What is known of a loop's invariants: from the branches that lead to the loop, and from their own definitions.

use limpid_ir::metadata::kinds;
use limpid_ir::{Attr, AttrKind, Inst, InstFlags, IntPredicate, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::{Evolution, Linear, Width, bits_of, may_recur};
use crate::analysis::{Flow, Shape};
use crate::body::Body;

/// `left predicate right`, of integers or pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub predicate: IntPredicate,
    pub left: Value,
    pub right: Value,
    /// Both operands have one sign, so either reading gives the answer.
    pub is_same_sign: bool,
}

impl Comparison {
    /// What holds when an `icmp` gives `outcome`.
    pub fn of(body: &Body<'_>, condition: Value, outcome: bool) -> Option<Comparison> {
        let inst = body.def(condition, Opcode::ICmp)?;
        let (predicate, left, right) = (body[inst].int_predicate(), body.operand(inst, 0), body.operand(inst, 1));
        bits_of(body, left)?;
        let is_same_sign = body[inst].flags.contains(InstFlags::SAMESIGN);
        Some(Comparison { predicate: if outcome { predicate } else { predicate.inverse() }, left, right, is_same_sign })
    }

    pub fn swapped(self) -> Comparison {
        Comparison { predicate: self.predicate.swapped(), left: self.right, right: self.left, ..self }
    }

    /// An ordering as `lesser + gap ≤ greater`.
    pub fn ordering(self) -> Option<(Value, i128, Value)> {
        use IntPredicate::*;
        match self.predicate {
            Ult | Slt => Some((self.left, 1, self.right)),
            Ule | Sle => Some((self.left, 0, self.right)),
            Ugt | Sgt => Some((self.right, 1, self.left)),
            Uge | Sge => Some((self.right, 0, self.left)),
            Eq | Ne => None,
        }
    }
}

/// A few conditions, each with an outcome, that all hold exactly when `condition` gives `outcome`.
pub fn conjuncts(body: &Body<'_>, condition: Value, outcome: bool) -> SmallVec<[(Value, bool); 4]> {
    const MOST: usize = 4;
    let mut all: SmallVec<[(Value, bool); 4]> = smallvec::smallvec![(condition, outcome)];
    let mut index = 0;
    while index < all.len() && all.len() < MOST {
        let (condition, outcome) = all[index];
        let is = |value: Value, truth: bool| body.as_int(value) == Some(truth.into());
        let parts = condition.as_inst().and_then(|inst| match (body[inst].opcode, outcome, body.operands(inst)) {
            (Opcode::And, true, &[first, second]) | (Opcode::Or, false, &[first, second]) => Some((first, second)),
            (Opcode::Select, true, &[first, second, other]) if is(other, false) => Some((first, second)),
            (Opcode::Select, false, &[first, other, second]) if is(other, true) => Some((first, second)),
            _ => None,
        });
        match parts {
            Some((first, second)) => {
                all[index] = (first, outcome);
                all.push((second, outcome));
            }
            None => index += 1,
        }
    }
    all
}

/// The values that a loop's counters start from or are compared with, and those that these are computed from. A guard
/// about none of them is not worth reading.
#[derive(Default)]
struct Subjects(SmallVec<[Value; 16]>);

impl Subjects {
    const MOST: usize = 32;

    fn of(body: &Body<'_>, shape: &Shape) -> Subjects {
        let mut subjects = Subjects::default();
        let branches = shape.blocks.iter().filter_map(|&block| body.conditional_branch(block));
        for (condition, if_true, _) in branches.take(Self::MOST) {
            let parts = conjuncts(body, condition, shape.contains(if_true));
            for test in parts.into_iter().filter_map(|part| Comparison::of(body, part.0, true)) {
                let recurs = |value| shape.is_invariant(body, value) || may_recur(body, shape, value);
                if recurs(test.left) && recurs(test.right) {
                    subjects.add(body, test.left, 4);
                    subjects.add(body, test.right, 4);
                }
            }
        }
        if !subjects.0.is_empty() {
            for phi in body.phis(shape.header).filter(|&phi| may_recur(body, shape, phi.into())) {
                subjects.add(body, shape.phi_values(body, phi).0, 4);
            }
        }
        subjects
    }

    fn add(&mut self, body: &Body<'_>, value: Value, depth: u32) {
        if value.as_inst().is_some() && self.0.len() < Self::MOST && !self.0.contains(&value) {
            self.0.push(value);
            parts_of(body, value, depth).iter().for_each(|&part| self.add(body, part, depth - 1));
        }
    }

    fn meets(&self, body: &Body<'_>, value: Value, depth: u32) -> bool {
        self.0.contains(&value) || parts_of(body, value, depth).iter().any(|&part| self.meets(body, part, depth - 1))
    }

    /// Whether a guard is about one of them. What else it is about then counts too.
    fn admit(&mut self, body: &Body<'_>, guard: Comparison) -> bool {
        let is_relevant = self.meets(body, guard.left, 2) || self.meets(body, guard.right, 2);
        if is_relevant {
            self.add(body, guard.left, 1);
            self.add(body, guard.right, 1);
        }
        is_relevant
    }
}

fn parts_of<'b>(body: &'b Body<'_>, value: Value, depth: u32) -> &'b [Value] {
    let is_computed = |&inst: &Inst| depth > 0 && (body[inst].opcode.is_pure() || body.intrinsic(inst).is_some());
    value.as_inst().filter(is_computed).map_or(&[], |inst| body.operands(inst))
}

impl Evolution<'_> {
    pub(super) fn read_guards(&mut self, body: &Body<'_>, flow: &Flow) {
        const MOST_DOMINATORS: usize = 24;
        const MOST_GUARDS: usize = 10;
        let mut subjects = Subjects::of(body, self.shape);
        if subjects.0.is_empty() {
            return;
        }
        let mut guards: SmallVec<[Comparison; MOST_GUARDS]> = SmallVec::new();
        // What loops beside this one tested may no longer dominate it.
        let encloses = |block| flow.innermost(block).is_none_or(|it| flow.contains(it, self.shape.header));
        let dominators = std::iter::successors(flow.idom(self.shape.header), |&block| flow.idom(block));
        for block in dominators.take(MOST_DOMINATORS).filter(|&block| !body.is_erased_block(block)) {
            let Some(from) = body.only_predecessor(block).filter(|&from| flow.idom(block) == Some(from)) else {
                continue;
            };
            let Some((condition, if_true, if_false)) = body.conditional_branch(from) else { continue };
            if if_true != if_false && encloses(from) && guards.len() < MOST_GUARDS {
                let parts = conjuncts(body, condition, block == if_true);
                let tests = parts.into_iter().filter_map(|(part, outcome)| Comparison::of(body, part, outcome));
                guards.extend(tests.filter(|&test| subjects.admit(body, test)));
            }
        }
        // Signs come first, since they decide which atoms the rest are about.
        guards.reverse();
        guards.sort_by_key(|guard| !(guard.predicate.is_signed() && guard.right.as_const().is_some()));
        for guard in guards {
            self.assume(body, guard);
            if guard.predicate.is_signed() {
                self.cache.clear();
            }
        }
        // A sum that had to be wrapped may now be known to fit.
        self.cache.clear();
    }

    fn assume(&mut self, body: &Body<'_>, guard: Comparison) -> Option<()> {
        let is_signed = guard.predicate.is_signed();
        let (left, gap, right) = guard.ordering().unwrap_or((guard.left, 0, guard.right));
        if guard.ordering().is_none() && body.ty(left) == Type::PTR && body.is_zero(right) {
            return None;
        }
        let (left, right) = (self.exact(body, left, is_signed)?.start, self.exact(body, right, is_signed)?.start);
        match guard.predicate {
            IntPredicate::Ne if self.solver.is_at_most(&right, &left) => self.solver.assume(&(right + 1), &left),
            IntPredicate::Ne if self.solver.is_at_most(&left, &right) => self.solver.assume(&(left + 1), &right),
            IntPredicate::Ne => {}
            IntPredicate::Eq => {
                self.solver.assume(&left, &right);
                self.solver.assume(&right, &left);
            }
            _ => {
                let width = Width { bits: bits_of(body, guard.left)?, is_signed };
                self.assume_fits(&left, width);
                self.assume_fits(&right, width);
                self.solver.assume(&(left + gap), &right);
            }
        }
        Some(())
    }

    /// For the exact form of a value that is certainly not poison.
    pub(super) fn assume_fits(&mut self, sum: &Linear, width: Width) {
        self.solver.assume(&Linear::constant(width.low()), sum);
        self.solver.assume(sum, &Linear::constant(width.high()));
    }

    /// The atom of an invariant that is no sum.
    pub(super) fn opaque(&mut self, body: &Body<'_>, value: Value, width: Width) -> Linear {
        let Some((low, high)) = natural_range(body, value, width.bits, 3) else {
            return self.solver.value(value, width);
        };
        let atom = self.solver.value(value, Width { is_signed: false, ..width });
        self.solver.assume(&Linear::constant(low), &atom);
        self.solver.assume(&atom, &Linear::constant(high));
        self.solver.value(value, width)
    }
}

/// The least and the greatest that a value can be, unsigned, if its definition says.
fn natural_range(body: &Body<'_>, value: Value, bits: u32, depth: u32) -> Option<(u64, u64)> {
    if let Some(constant) = body.as_int(value) {
        return Some((constant, constant));
    }
    let inst = value.as_inst().filter(|_| depth > 0)?;
    let all = crate::body::low_mask(bits);
    let of = |index: usize| natural_range(body, body.operand(inst, index), bits, depth - 1);
    let high = |index: usize| of(index).map_or(all, |range| range.1);
    let hull = |first: (u64, u64), second: (u64, u64)| (first.0.min(second.0), first.1.max(second.1));
    let half_open = |low: u64, end: u64| (low < end).then(|| (low, end - 1));
    match body[inst].opcode {
        Opcode::And => Some((0, high(0).min(high(1)))),
        Opcode::URem => Some((0, high(1).saturating_sub(1))),
        Opcode::LShr => Some((0, high(0).checked_shr(of(1).map_or(0, |range| range.0.min(64) as u32))?)),
        Opcode::ZExt => Some((0, crate::body::low_mask(bits_of(body, body.operand(inst, 0))?))),
        Opcode::Select => Some(hull(of(1)?, of(2)?)),
        Opcode::Add if body[inst].flags.contains(InstFlags::NSW) => {
            let (first, second) = (of(0)?, of(1)?);
            let high = first.1.saturating_add(second.1).min(all >> 1);
            (first.1.max(second.1) <= all >> 1).then(|| ((first.0 + second.0).min(high), high))
        }
        Opcode::Call if matches!(body.intrinsic(inst), Some(Intrinsic::Ctlz | Intrinsic::Cttz | Intrinsic::Ctpop)) => {
            Some((0, bits.into()))
        }
        Opcode::Load => {
            let node = body.module.metadata.node(body.attachment(inst, kinds::RANGE)?);
            let bound = |index| body.module.metadata_int(node.element(index)?);
            half_open(bound(0)?, bound(1)?).filter(|_| node.element(2).is_none())
        }
        Opcode::Argument => match body.attrs().param(inst.0 as usize).get(AttrKind::Range)? {
            Attr::Ranges { words, .. } => half_open(words[0] & all, words[1] & all),
            _ => None,
        },
        Opcode::PHI if body.operands(inst).len() == 4 => {
            // An outer loop's counter that rises without overflow stays above its start.
            let rises = |index: usize| {
                body.def(body.operand(inst, index), Opcode::Add).is_some_and(|add| {
                    body[add].flags.contains(InstFlags::NSW)
                        && body.operand(add, 0) == value
                        && body.as_signed(body.operand(add, 1)).is_some_and(|step| step > 0)
                })
            };
            match [(0, 2), (2, 0)].into_iter().find(|&(next, _)| rises(next)) {
                Some((_, start)) => of(start).filter(|range| range.1 <= all >> 1).map(|range| (range.0, all >> 1)),
                None => Some(hull(of(0)?, of(2)?)),
            }
        }
        _ => None,
    }
}
