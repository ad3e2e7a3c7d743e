//! What is known at one point of a walk over the dominator tree: a range for each integer and pointer, and how some
//! pairs compare. A fact holds unless the value is poison.

use limpid_ir::{Inst, InstFlags, IntPredicate, Intrinsic, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use crate::analysis::Range;
use crate::body::Body;

/// The ways in which two values can compare: equal, or less or greater as unsigned and as signed.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Outcomes(u8);

impl Outcomes {
    const ANY: Outcomes = Outcomes(31);

    fn of(predicate: IntPredicate) -> Outcomes {
        const EQUAL: u8 = 1;
        const BELOW: u8 = 2 | 4;
        const ABOVE: u8 = 8 | 16;
        const LESS: u8 = 2 | 8;
        const GREATER: u8 = 4 | 16;
        let all = [
            EQUAL,
            BELOW | ABOVE,
            ABOVE,
            ABOVE | EQUAL,
            BELOW,
            BELOW | EQUAL,
            GREATER,
            GREATER | EQUAL,
            LESS,
            LESS | EQUAL,
        ];
        Outcomes(all[predicate as usize])
    }

    /// For two values of the same sign.
    const SAME_SIGN: Outcomes = Outcomes(1 | 2 | 16);

    fn and(self, other: Outcomes) -> Outcomes {
        Outcomes(self.0 & other.0)
    }

    fn decide(self, predicate: IntPredicate) -> Option<bool> {
        let common = self.and(Outcomes::of(predicate));
        if common == self { Some(true) } else { (common.0 == 0).then_some(false) }
    }
}

enum Undo {
    Range(Inst, Option<Range>),
    Outcomes((Value, Value), Outcomes),
    /// The last of `bounds`.
    Bound,
}

#[derive(Default)]
pub(super) struct Facts {
    /// By instruction.
    ranges: Vec<Option<Range>>,
    /// Each pair both ways round.
    outcomes: FxHashMap<(Value, Value), Outcomes>,
    /// Pairs of which the first is at most the second, as unsigned, newest last.
    bounds: Vec<(Value, Value)>,
    log: Vec<Undo>,
}

/// The width of the integers and pointers that have ranges.
#[inline]
pub(super) fn tracked_bits(body: &Body<'_>, ty: Type) -> Option<u32> {
    if ty == Type::PTR { Some(64) } else { body.int_bits(ty).filter(|&bits| bits <= 64) }
}

impl Facts {
    pub fn reset(&mut self, body: &Body<'_>) {
        self.ranges.clear();
        self.ranges.resize(body.inst_limit(), None);
        self.outcomes.clear();
        self.outcomes.shrink_to(super::KEPT_ENTRIES);
        self.bounds.clear();
        self.log.clear();
    }

    pub fn mark(&self) -> usize {
        self.log.len()
    }

    /// Forgets what was learnt since `mark`.
    pub fn rewind(&mut self, mark: usize) {
        for undo in self.log.drain(mark..).rev() {
            match undo {
                Undo::Range(inst, range) => self.ranges[inst.0 as usize] = range,
                Undo::Outcomes(pair, outcomes) => _ = self.outcomes.insert(pair, outcomes),
                Undo::Bound => _ = self.bounds.pop(),
            }
        }
    }

    /// The range of an instruction, if anything is known of it.
    #[inline]
    pub fn known(&self, inst: Inst) -> Option<Range> {
        self.ranges.get(inst.0 as usize).copied().flatten()
    }

    /// `None` for a type that has no ranges.
    #[inline]
    pub fn range(&self, body: &Body<'_>, value: Value) -> Option<Range> {
        if let Some(range) = value.as_inst().and_then(|inst| self.known(inst)) {
            return Some(range);
        }
        let bits = tracked_bits(body, body.ty(value))?;
        let is_there = |global| body.module[global].linkage != limpid_ir::Linkage::ExternWeak;
        Some(match body.as_int(value) {
            Some(number) => Range::single(bits, number),
            None if body.is_zero(value) => Range::single(bits, 0),
            None if body.as_global(value).is_some_and(is_there) && null_is_invalid(body) => {
                Range::new(bits, 1, u64::MAX)
            }
            None => Range::full(bits),
        })
    }

    /// Sets the range that an instruction has wherever it is defined.
    pub fn define(&mut self, inst: Inst, range: Range) {
        if let Some(slot) = self.ranges.get_mut(inst.0 as usize) {
            *slot = Some(range).filter(|range| !range.is_full());
        }
    }

    /// Sets a range until the next rewind.
    pub fn set(&mut self, inst: Inst, range: Range) {
        if let Some(slot) = self.ranges.get_mut(inst.0 as usize) {
            self.log.push(Undo::Range(inst, slot.replace(range)));
        }
    }

    /// Learns that `value` lies in `range`, and what follows for the values that it is made of.
    pub fn restrict(&mut self, body: &Body<'_>, value: Value, range: Range, depth: u32) {
        const MOST_LEVELS: u32 = 6;
        let Some(inst) = value.as_inst().filter(|_| depth < MOST_LEVELS && !range.is_full()) else { return };
        let old = self.known(inst).unwrap_or(Range::full(range.bits()));
        let Some(new) = old.intersect(range).filter(|new| new.span() < old.span()) else { return };
        self.set(inst, new);
        let (data, truth) = (&body[inst], new.as_single().filter(|_| new.bits() == 1).map(|bit| bit == 1));
        let mut both = |parts: [Value; 2]| parts.into_iter().for_each(|part| self.restrict(body, part, new, depth + 1));
        match (data.opcode, body.operands(inst), truth) {
            (Opcode::And, &[left, right], Some(true)) | (Opcode::Or, &[left, right], Some(false)) => {
                both([left, right])
            }
            (Opcode::Select, &[left, right, other], Some(true)) if body.is_zero(other) => both([left, right]),
            (Opcode::Select, &[left, other, right], Some(false)) if body.as_int(other) == Some(1) => {
                both([left, right])
            }
            (Opcode::ICmp, &[left, right], Some(truth)) => {
                let predicate = if truth { data.int_predicate() } else { data.int_predicate().inverse() };
                self.relate(body, predicate, left, right, depth + 1);
            }
            (Opcode::Xor, &[operand, one], Some(_)) if body.as_int(one) == Some(1) => {
                self.restrict(body, operand, new.shifted(1), depth + 1)
            }
            (Opcode::Add, &[operand, constant], _) if let Some(constant) = body.as_int(constant) => {
                self.restrict(body, operand, new.shifted(constant.wrapping_neg()), depth + 1);
            }
            (Opcode::ZExt | Opcode::SExt, &[operand], _) if let Some(bits) = body.int_bits(body.ty(operand)) => {
                self.restrict(body, operand, new.truncated(bits), depth + 1);
            }
            (Opcode::Trunc, &[operand], _)
                if data.flags.contains(InstFlags::NUW)
                    && let Some(bits) = tracked_bits(body, body.ty(operand)) =>
            {
                self.restrict(body, operand, Range::new(bits, new.unsigned().0, new.unsigned().1), depth + 1);
            }
            _ => {}
        }
    }

    /// Learns that a condition is true, or false.
    pub fn assume(&mut self, body: &Body<'_>, condition: Value, truth: bool) {
        self.restrict(body, condition, Range::single(1, truth.into()), 0);
    }

    fn relate(&mut self, body: &Body<'_>, predicate: IntPredicate, left: Value, right: Value, depth: u32) {
        for (predicate, left, right) in [(predicate, left, right), (predicate.swapped(), right, left)] {
            let right_range = self.range(body, right);
            if let Some(range) = right_range.and_then(|range| Range::satisfying(predicate, range)) {
                self.restrict(body, left, range, depth);
            }
            let is_in_range =
                |value: Value| right_range.is_some() && (body.as_int(value).is_some() || body.is_zero(value));
            let is_constant = (is_in_range(left) || is_in_range(right)) && predicate != IntPredicate::Ne;
            if !is_constant {
                let outcomes = self.outcomes.entry((left, right)).or_insert(Outcomes::ANY);
                self.log.push(Undo::Outcomes(
                    (left, right),
                    std::mem::replace(outcomes, outcomes.and(Outcomes::of(predicate))),
                ));
            }
            if !is_constant && matches!(predicate, IntPredicate::Ult | IntPredicate::Ule | IntPredicate::Eq) {
                self.bounds.push((left, right));
                self.log.push(Undo::Bound);
            }
        }
    }

    fn outcomes(&self, left: Value, right: Value) -> Outcomes {
        if left == right {
            Outcomes::of(IntPredicate::Eq)
        } else {
            self.outcomes.get(&(left, right)).copied().unwrap_or(Outcomes::ANY)
        }
    }

    /// The result of a comparison, if the facts decide it. `ranges` are those of the two, if they have any.
    pub fn compare(
        &self,
        body: &Body<'_>,
        predicate: IntPredicate,
        [left, right]: [Value; 2],
        ranges: Option<[Range; 2]>,
    ) -> Option<bool> {
        let mut outcomes = self.outcomes(left, right);
        if let Some([left_range, right_range]) = ranges {
            if let Some(answer) = left_range.compare(predicate, right_range) {
                return Some(answer);
            }
            if left_range.is_non_negative() && right_range.is_non_negative() {
                outcomes = outcomes.and(Outcomes::SAME_SIGN);
            }
        }
        if left.as_inst().is_some() && right.as_inst().is_some() && outcomes.decide(predicate).is_none() {
            for (lesser, greater, strict) in [(left, right, IntPredicate::Ult), (right, left, IntPredicate::Ugt)] {
                match self.order(body, lesser, greater, 2) {
                    Some(true) => outcomes = outcomes.and(Outcomes::of(strict)),
                    Some(false) => outcomes = outcomes.and(Outcomes::of(strict.swapped().inverse())),
                    None => {}
                }
            }
        }
        outcomes.decide(predicate)
    }

    /// Whether `lesser` is at most `greater`, as unsigned: `Some(true)` if it is below.
    pub fn order(&self, body: &Body<'_>, lesser: Value, greater: Value, depth: u32) -> Option<bool> {
        const MOST_BOUNDS: usize = 12;
        let direct = self.outcomes(lesser, greater);
        let mut best =
            (direct.decide(IntPredicate::Ule) == Some(true)).then(|| direct.decide(IntPredicate::Ult) == Some(true));
        if depth == 0 || best == Some(true) || lesser == greater {
            return best;
        }
        let mut through =
            |step: Option<bool>, rest: Option<bool>| best = best.max(step.zip(rest).map(|(step, rest)| step || rest));
        for &(_, middle) in
            self.bounds.iter().rev().take(MOST_BOUNDS).filter(|bound| bound.0 == lesser && bound.1 != greater)
        {
            through(self.order(body, lesser, middle, 0), self.order(body, middle, greater, depth - 1));
        }
        let is_positive = |value| self.range(body, value).is_some_and(|range| !range.contains(0));
        let above = |value| self.order(body, value, greater, depth - 1);
        if let Some(inst) = lesser.as_inst() {
            let is_nuw = body[inst].flags.contains(InstFlags::NUW);
            match (body[inst].opcode, body.operands(inst)) {
                (Opcode::Call, &[_, left, right]) if body.intrinsic(inst) == Some(Intrinsic::UMin) => {
                    through(Some(false), above(left).max(above(right)))
                }
                (Opcode::And, &[left, right]) => through(Some(false), above(left).max(above(right))),
                (Opcode::LShr | Opcode::UDiv, &[left, _]) => through(Some(false), above(left)),
                (Opcode::URem, &[_, right]) => through(Some(true), above(right)),
                (Opcode::Sub, &[left, right]) if is_nuw => through(Some(is_positive(right)), above(left)),
                (Opcode::Add, &[left, right]) if body.as_signed(right) == Some(-1) && is_positive(left) => {
                    through(Some(true), above(left))
                }
                (Opcode::Add, &[left, right]) if body.as_int(right) == Some(1) && above(left) == Some(true) => {
                    through(Some(false), Some(false))
                }
                _ => {}
            }
        }
        if let Some(sum) = body.def(greater, Opcode::Add).filter(|&sum| body[sum].flags.contains(InstFlags::NUW)) {
            for (part, other) in
                [(0, 1), (1, 0)].map(|(part, other)| (body.operand(sum, part), body.operand(sum, other)))
            {
                through(self.order(body, lesser, part, depth - 1), Some(is_positive(other)));
            }
        }
        best
    }
}

pub(super) fn null_is_invalid(body: &Body<'_>) -> bool {
    !body.has_attr(limpid_ir::AttrKind::NullPointerIsValid)
}
