//! The atoms of one loop's expressions, what is known of them, and a prover of linear inequalities.

use limpid_ir::{Value, sign_extend};
use rustc_hash::FxHashMap;

use super::linear::{Atom, LARGEST_FACTOR, Linear};

/// A way to read bits as an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Width {
    /// From 1 to 64.
    pub bits: u32,
    pub is_signed: bool,
}

impl Width {
    pub const U64: Width = Width { bits: 64, is_signed: false };
    pub const I64: Width = Width { bits: 64, is_signed: true };

    pub fn low(self) -> i128 {
        if self.is_signed { -(1 << (self.bits - 1)) } else { 0 }
    }

    pub fn high(self) -> i128 {
        self.low() + (1 << self.bits) - 1
    }

    fn flipped(self) -> Width {
        Width { is_signed: !self.is_signed, ..self }
    }
}

/// What an atom stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// An integer, or a pointer's address.
    Value(Value, Width),
    /// The low bits of a sum.
    Wrapped(Linear, Width),
    /// Rounded down. The dividend fits a `u64`.
    Quotient(Linear, u64),
    /// Both operands fit the width.
    Min(Linear, Linear, Width),
    Max(Linear, Linear, Width),
    /// Modulo 2⁶⁴, as an `i64`.
    Product(Linear, Linear),
}

struct AtomData {
    term: Term,
    low: i128,
    high: i128,
    /// A value outside the loop that equals it, and whether that is read as signed.
    known: Option<(Value, bool)>,
}

#[derive(Default)]
pub struct Solver {
    atoms: Vec<AtomData>,
    by_term: FxHashMap<Term, Atom>,
    /// Sums of several atoms that are not negative.
    facts: Vec<Linear>,
}

/// Atoms.
impl Solver {
    pub fn term(&self, atom: Atom) -> &Term {
        &self.atoms[atom.0 as usize].term
    }

    pub fn known_value(&self, atom: Atom) -> Option<(Value, bool)> {
        self.atoms[atom.0 as usize].known
    }

    /// Notes that a value equals `sum`, so that it need not be computed again.
    pub(super) fn name(&mut self, sum: &Linear, value: Value, is_signed: bool) {
        if let (0, &[(atom, 1)]) = (sum.constant, sum.terms()) {
            self.atoms[atom.0 as usize].known.get_or_insert((value, is_signed));
        }
    }

    fn intern(&mut self, term: Term, (low, high): (i128, i128)) -> Atom {
        *self.by_term.entry(term).or_insert_with_key(|term| {
            self.atoms.push(AtomData { term: term.clone(), low, high, known: None });
            Atom(self.atoms.len() as u32 - 1)
        })
    }

    /// The atom that reads some bits. Once their sign is known to be clear, one atom serves both readings.
    fn reading(&mut self, width: Width, term: impl Fn(Width) -> Term) -> Atom {
        let is_natural = |atom: &Atom| {
            let data = &self.atoms[atom.0 as usize];
            data.low >= 0 && data.high < 1 << (width.bits - 1)
        };
        let find = |is_signed| self.by_term.get(&term(Width { is_signed, ..width })).copied().filter(is_natural);
        find(true).or_else(|| find(false)).unwrap_or_else(|| self.intern(term(width), (width.low(), width.high())))
    }

    pub(super) fn value(&mut self, value: Value, width: Width) -> Linear {
        self.reading(width, |width| Term::Value(value, width)).into()
    }

    /// A simple sum that is congruent to `sum` modulo 2 to the `bits`.
    pub fn reduce(&mut self, sum: &Linear, width: Width) -> Linear {
        let mut reduced = Linear::constant(sum.constant);
        for &(atom, coefficient) in sum.terms() {
            match self.term(atom).clone() {
                Term::Wrapped(inner, own) if own.bits + coefficient.trailing_zeros() >= width.bits => {
                    reduced = reduced.plus_times(coefficient, &self.reduce(&inner, width));
                }
                Term::Value(value, own) if own.bits >= width.bits => {
                    let atom = self.value(value, Width { is_signed: width.is_signed, ..own });
                    reduced = reduced.plus_times(coefficient, &atom);
                }
                _ => reduced.add_term(atom, coefficient),
            }
        }
        reduced.constant = sign_extend(reduced.constant as u64, width.bits).into();
        reduced.terms.retain(|term| {
            term.1 = sign_extend(term.1 as u64, width.bits);
            term.1 != 0
        });
        reduced
    }

    /// The integer that the low bits of `sum` spell.
    pub fn wrap(&mut self, sum: &Linear, width: Width) -> Linear {
        if let Some(constant) = sum.as_constant() {
            return Linear::constant((constant.wrapping_sub(width.low()) & ((1 << width.bits) - 1)) + width.low());
        }
        let reduced = self.reduce(sum, width);
        let (low, high) = self.bounds(&reduced);
        let turns = (low - width.low()) >> width.bits;
        if turns == (high - width.low()) >> width.bits {
            return reduced + -(turns << width.bits);
        }
        if self.fits(&reduced, width) {
            return reduced;
        }
        let other = self.reduce(sum, width.flipped());
        if other != reduced && self.fits(&other, width) {
            return other;
        }
        // Both readings must name the same sum.
        let inner = if width.is_signed { other } else { reduced };
        self.reading(width, |width| Term::Wrapped(inner.clone(), width)).into()
    }

    /// `dividend`, which fits a `u64`, over a positive divisor, rounded down.
    pub fn quotient(&mut self, dividend: &Linear, divisor: u64) -> Linear {
        let wide = i128::from(divisor);
        let variable = dividend.clone() + -dividend.constant;
        if let Some(quotient) = i64::try_from(divisor).ok().and_then(|divisor| variable.divided_exactly(divisor)) {
            return quotient + dividend.constant.div_euclid(wide);
        }
        let (low, high) = self.bounds(dividend);
        let bounds = (low.max(0) / wide, high.clamp(0, u64::MAX.into()) / wide);
        self.intern(Term::Quotient(dividend.clone(), divisor), bounds).into()
    }

    /// The lesser of two sums that fit the width.
    pub fn min(&mut self, left: &Linear, right: &Linear, width: Width) -> Linear {
        self.extreme(left, right, width, false)
    }

    /// The greater of two sums that fit the width.
    pub fn max(&mut self, left: &Linear, right: &Linear, width: Width) -> Linear {
        self.extreme(left, right, width, true)
    }

    fn extreme(&mut self, left: &Linear, right: &Linear, width: Width, is_max: bool) -> Linear {
        for (lesser, greater) in [(left, right), (right, left)] {
            if self.is_at_most(lesser, greater) {
                return if is_max { greater.clone() } else { lesser.clone() };
            }
        }
        let (first, second) = (self.bounds(left), self.bounds(right));
        let pick = |first: i128, second: i128| {
            (if is_max { first.max(second) } else { first.min(second) }).clamp(width.low(), width.high())
        };
        let term = if is_max { Term::Max } else { Term::Min };
        self.intern(term(left.clone(), right.clone(), width), (pick(first.0, second.0), pick(first.1, second.1))).into()
    }

    /// The product modulo 2⁶⁴, and whether it is the exact one.
    pub fn product(&mut self, left: &Linear, right: &Linear) -> (Linear, bool) {
        for (sum, factor) in [(left, right), (right, left)] {
            if let Some(factor) = factor.as_constant() {
                return (sum * factor as i64, sum.is_small() && factor.unsigned_abs() <= LARGEST_FACTOR.into());
            }
        }
        let (first, second) = (self.bounds(left), self.bounds(right));
        let corners = [(first.0, second.0), (first.0, second.1), (first.1, second.0), (first.1, second.1)]
            .map(|(left, right)| left.saturating_mul(right));
        let (low, high) = corners.iter().fold((i128::MAX, i128::MIN), |all, &it| (all.0.min(it), all.1.max(it)));
        let whole = (Width::I64.low(), Width::I64.high());
        let is_exact = low >= whole.0 && high <= whole.1;
        let bounds = if is_exact { (low, high) } else { whole };
        (self.intern(Term::Product(left.clone(), right.clone()), bounds).into(), is_exact)
    }
}

/// Inequalities.
impl Solver {
    /// The least and the greatest that a sum can be, by each atom's own range.
    pub fn bounds(&self, sum: &Linear) -> (i128, i128) {
        if !sum.is_small() {
            return (-1 << 120, 1 << 120);
        }
        sum.terms().iter().fold((sum.constant, sum.constant), |(low, high), &(atom, coefficient)| {
            let data = &self.atoms[atom.0 as usize];
            let (first, second) = (data.low * i128::from(coefficient), data.high * i128::from(coefficient));
            (low + first.min(second), high + first.max(second))
        })
    }

    /// Learns that `lesser ≤ greater`.
    pub(super) fn assume(&mut self, lesser: &Linear, greater: &Linear) {
        const MOST_FACTS: usize = 24;
        let fact = greater - lesser;
        let (low, high) = self.bounds(&fact);
        // One that cannot hold is about code that never runs.
        if low >= 0 || high < 0 || !(lesser.is_small() && greater.is_small() && fact.is_small()) {
            return;
        }
        for &(atom, coefficient) in fact.terms() {
            let data = &mut self.atoms[atom.0 as usize];
            let slack = high / i128::from(coefficient).abs();
            if coefficient > 0 {
                data.low = data.low.max(data.high - slack);
            } else {
                data.high = data.high.min(data.low + slack);
            }
        }
        if fact.terms().len() > 1 && self.facts.len() < MOST_FACTS && !self.facts.contains(&fact) {
            self.facts.push(fact);
        }
    }

    /// Whether `lesser ≤ greater` can be shown.
    pub fn is_at_most(&self, lesser: &Linear, greater: &Linear) -> bool {
        const DEPTH: u32 = 4;
        const STEPS: u32 = 24;
        lesser.is_small() && greater.is_small() && self.proves(&(greater - lesser), DEPTH, &mut { STEPS })
    }

    pub fn fits(&self, sum: &Linear, width: Width) -> bool {
        self.is_at_most(&Linear::constant(width.low()), sum) && self.is_at_most(sum, &Linear::constant(width.high()))
    }

    /// Shows that `goal ≥ 0` by eliminating one atom at a time, with a fact or with its definition.
    fn proves(&self, goal: &Linear, depth: u32, steps: &mut u32) -> bool {
        let (low, high) = self.bounds(goal);
        if low >= 0 || high < 0 || depth == 0 || *steps == 0 || !goal.is_small() {
            return low >= 0;
        }
        *steps -= 1;
        let mut follows = |goal: Linear| self.proves(&goal, depth - 1, steps);
        for &(atom, coefficient) in goal.terms() {
            let rest = || goal.plus_times(-coefficient, &atom.into());
            let is_shown = match self.term(atom) {
                Term::Quotient(dividend, divisor) if *divisor <= LARGEST_FACTOR && dividend.is_small() => {
                    let remainder = if coefficient > 0 { i128::from(*divisor) - 1 } else { 0 };
                    let scaled = (&rest() * *divisor as i64).plus_times(coefficient, &(dividend.clone() + -remainder));
                    // The goal is whole, so it is enough that it exceeds -1.
                    follows(scaled + (i128::from(*divisor) - 1))
                }
                term @ (Term::Min(left, right, _) | Term::Max(left, right, _))
                    if left.is_small() && right.is_small() =>
                {
                    let needs_both = matches!(term, Term::Min(..)) == (coefficient > 0);
                    let first = follows(rest().plus_times(coefficient, left));
                    if first == needs_both { follows(rest().plus_times(coefficient, right)) } else { first }
                }
                Term::Wrapped(inner, width) if coefficient < 0 && inner.is_small() => {
                    follows(inner.clone() + -width.low()) && follows(rest().plus_times(coefficient, inner))
                }
                _ => false,
            };
            if is_shown {
                return true;
            }
        }
        self.facts.iter().any(|fact| {
            let ratios = goal.terms().iter().map(|&(atom, mine)| (mine, fact.coefficient(atom)));
            let mut alike = ratios.filter(|&(mine, theirs)| mine.signum() == theirs.signum());
            alike.next().is_some_and(|(mine, theirs)| follows(goal.plus_times(-(mine / theirs).max(1), fact)))
        })
    }
}
