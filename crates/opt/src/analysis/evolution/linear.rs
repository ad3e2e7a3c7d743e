//! Sums of multiples of atoms, in the integers.

use std::ops::{Add, Mul, Neg, Sub};

use smallvec::SmallVec;

/// An integer that is fixed while a loop runs. Its [`Solver`](super::Solver) says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(pub(super) u32);

/// `constant + Σ coefficient × atom`. Arithmetic is always right modulo 2⁶⁴, and exact on operands that are
/// [small](Self::is_small).
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    pub constant: i128,
    /// Sorted by atom. No coefficient is 0.
    pub(super) terms: SmallVec<[(Atom, i64); 2]>,
}

/// The largest coefficient or factor with which arithmetic is exact.
pub(super) const LARGEST_FACTOR: u64 = 1 << 30;

impl Linear {
    pub fn constant(constant: impl Into<i128>) -> Linear {
        Linear { constant: constant.into(), terms: SmallVec::new() }
    }

    pub fn terms(&self) -> &[(Atom, i64)] {
        &self.terms
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn is_zero(&self) -> bool {
        self.as_constant() == Some(0)
    }

    pub fn is_small(&self) -> bool {
        const MOST_TERMS: usize = 8;
        self.constant.unsigned_abs() < 1 << 90
            && self.terms.len() <= MOST_TERMS
            && self.terms.iter().all(|term| term.1.unsigned_abs() <= LARGEST_FACTOR)
    }

    pub(super) fn coefficient(&self, atom: Atom) -> i64 {
        self.terms.iter().find(|term| term.0 == atom).map_or(0, |term| term.1)
    }

    pub(super) fn add_term(&mut self, atom: Atom, coefficient: i64) {
        match self.terms.binary_search_by_key(&atom, |term| term.0) {
            Ok(index) if self.terms[index].1.wrapping_add(coefficient) == 0 => _ = self.terms.remove(index),
            Ok(index) => self.terms[index].1 = self.terms[index].1.wrapping_add(coefficient),
            Err(index) if coefficient != 0 => self.terms.insert(index, (atom, coefficient)),
            Err(_) => {}
        }
    }

    /// `self + factor × other`.
    pub fn plus_times(&self, factor: i64, other: &Linear) -> Linear {
        let constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor.into()));
        let mut sum = Linear { constant, terms: SmallVec::from_slice(&self.terms) };
        other.terms.iter().for_each(|term| sum.add_term(term.0, term.1.wrapping_mul(factor)));
        sum
    }

    /// The quotient, if the divisor goes into the constant and each coefficient.
    pub fn divided_exactly(&self, divisor: i64) -> Option<Linear> {
        let terms = self.terms.iter().map(|&(atom, it)| (it.checked_rem(divisor)? == 0).then(|| (atom, it / divisor)));
        let terms = terms.collect::<Option<_>>()?;
        let divisor = i128::from(divisor);
        (self.constant.checked_rem(divisor)? == 0).then(|| Linear { constant: self.constant / divisor, terms })
    }
}

impl Clone for Linear {
    #[inline]
    fn clone(&self) -> Linear {
        // A `SmallVec`'s own `clone` goes element by element.
        Linear { constant: self.constant, terms: SmallVec::from_slice(&self.terms) }
    }
}

impl From<Atom> for Linear {
    fn from(atom: Atom) -> Linear {
        Linear { constant: 0, terms: smallvec::smallvec![(atom, 1)] }
    }
}

impl Add for &Linear {
    type Output = Linear;

    fn add(self, other: &Linear) -> Linear {
        self.plus_times(1, other)
    }
}

impl Sub for &Linear {
    type Output = Linear;

    fn sub(self, other: &Linear) -> Linear {
        self.plus_times(-1, other)
    }
}

impl Add<i128> for Linear {
    type Output = Linear;

    fn add(self, constant: i128) -> Linear {
        Linear { constant: self.constant.wrapping_add(constant), ..self }
    }
}

impl Mul<i64> for &Linear {
    type Output = Linear;

    fn mul(self, factor: i64) -> Linear {
        Linear::default().plus_times(factor, self)
    }
}

impl Neg for &Linear {
    type Output = Linear;

    fn neg(self) -> Linear {
        self * -1
    }
}
