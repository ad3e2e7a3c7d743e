//! Values with operators, so that a rewrite reads like the formula that it builds: `(a ^ b) & !mask`.

use std::cell::{RefCell, RefMut};
use std::ops;

use crate::{Cond, Dag, Op, Val, Vt};

/// Lends a DAG to any number of [`Term`]s.
pub struct Terms<'d>(RefCell<&'d mut Dag>);

/// Hides the DAG's lifetime from [`Term`].
trait Lender {
    fn lend(&self) -> RefMut<'_, Dag>;
}

impl Lender for Terms<'_> {
    fn lend(&self) -> RefMut<'_, Dag> {
        RefMut::map(self.0.borrow_mut(), |dag| &mut **dag)
    }
}

impl<'d> Terms<'d> {
    pub fn new(dag: &'d mut Dag) -> Terms<'d> {
        Terms(RefCell::new(dag))
    }

    pub fn of(&self, val: Val) -> Term<'_> {
        Term { val, lender: self }
    }
}

/// A value that can make further nodes. A `u64` beside an operator is a constant of the term's type, and `>>` is
/// the logical shift.
#[derive(Clone, Copy)]
pub struct Term<'t> {
    pub val: Val,
    lender: &'t dyn Lender,
}

impl<'t> Term<'t> {
    /// Runs `read` on the DAG. It must not use a term's methods.
    pub fn dag<T>(self, read: impl FnOnce(&mut Dag) -> T) -> T {
        read(&mut self.lender.lend())
    }

    /// Another value of the same DAG.
    pub fn of(self, val: Val) -> Term<'t> {
        Term { val, ..self }
    }

    /// The value that `make` gives for this one. It must not use a term's methods.
    pub fn map(self, make: impl FnOnce(&mut Dag, Val) -> Val) -> Term<'t> {
        self.of(self.dag(|dag| make(dag, self.val)))
    }

    pub fn vt(self) -> Vt {
        self.dag(|dag| dag.vt(self.val))
    }

    /// The width of an element.
    pub fn bits(self) -> u32 {
        self.vt().element_bits()
    }

    pub fn as_constant(self) -> Option<u64> {
        self.dag(|dag| dag.as_splat_constant(self.val))
    }

    pub fn constant(self, value: u64) -> Term<'t> {
        self.map(|dag, x| dag.constant(dag.vt(x), value))
    }

    /// The constant of this type with exactly these bits of each element set.
    pub fn ones(self, range: ops::Range<u32>) -> Term<'t> {
        self.map(|dag, x| dag.bit_range_constant(dag.vt(x), range))
    }

    pub fn sign_bit(self) -> Term<'t> {
        self.ones(self.bits() - 1..self.bits())
    }

    pub fn float(self, value: f64) -> Term<'t> {
        self.map(|dag, x| dag.float(dag.vt(x), value))
    }

    /// Any node that has this value as its first operand.
    pub fn node(self, op: Op, vt: Vt, rest: &[Term]) -> Term<'t> {
        let operands: crate::Vals = [self.val].into_iter().chain(rest.iter().map(|term| term.val)).collect();
        self.map(|dag, _| dag.node(op, vt, &operands))
    }

    pub fn unary(self, op: Op) -> Term<'t> {
        self.map(|dag, x| dag.unary(op, x))
    }

    pub fn binary(self, op: Op, other: Term) -> Term<'t> {
        self.map(|dag, x| dag.binary(op, x, other.val))
    }

    pub fn binary_imm(self, op: Op, constant: u64) -> Term<'t> {
        self.map(|dag, x| dag.binary_imm(op, x, constant))
    }

    /// A node with two results, the first of this type.
    pub fn pair(self, op: Op, second: Vt, other: Term) -> (Term<'t>, Term<'t>) {
        let (first, second) = self.dag(|dag| dag.pair(op, [dag.vt(self.val), second], &[self.val, other.val]));
        (self.of(first), self.of(second))
    }

    /// A shift or rotate by an amount of any width.
    pub fn shift(self, op: Op, amount: Term) -> Term<'t> {
        self.map(|dag, x| dag.shift(op, x, amount.val))
    }

    pub fn sra(self, amount: u32) -> Term<'t> {
        self.binary_imm(Op::SRA, amount.into())
    }

    /// All ones where negative, and zero elsewhere.
    pub fn sign(self) -> Term<'t> {
        self.sra(self.bits() - 1)
    }

    pub fn compare(self, cond: Cond, other: Term) -> Term<'t> {
        self.map(|dag, x| dag.setcc(x, other.val, cond))
    }

    pub fn compare_imm(self, cond: Cond, constant: u64) -> Term<'t> {
        self.compare(cond, self.constant(constant))
    }

    pub fn is_nan(self) -> Term<'t> {
        self.compare(Cond::Uno, self)
    }

    /// Chooses by this boolean, or vector of booleans of any width.
    pub fn select(self, if_true: Term, if_false: Term) -> Term<'t> {
        let condition = if self.vt().is_vector() { self.boolean_as(if_true.vt().to_int()) } else { self };
        condition.map(|dag, condition| dag.select(condition, if_true.val, if_false.val))
    }

    /// This boolean, or vector of booleans, in another integer type.
    pub fn boolean_as(self, vt: Vt) -> Term<'t> {
        self.resize(if vt.is_vector() { Op::SIGN_EXTEND } else { Op::ZERO_EXTEND }, vt.element_bits())
    }

    /// This boolean, or vector of booleans, as 0 or 1 in elements of `bits` bits.
    pub fn boolean_digit(self, bits: u32) -> Term<'t> {
        if self.vt().is_vector() { self.sext(bits) & 1 } else { self.zext(bits) }
    }

    /// Widens each element to `bits` bits by `extend`, or truncates it.
    pub fn resize(self, extend: Op, bits: u32) -> Term<'t> {
        self.map(|dag, x| dag.resize(extend, x, dag.vt(x).with_element(Vt::int(bits))))
    }

    pub fn zext(self, bits: u32) -> Term<'t> {
        self.resize(Op::ZERO_EXTEND, bits)
    }

    pub fn sext(self, bits: u32) -> Term<'t> {
        self.resize(Op::SIGN_EXTEND, bits)
    }

    /// Truncates each element, or widens it with undefined bits.
    pub fn low(self, bits: u32) -> Term<'t> {
        self.resize(Op::ANY_EXTEND, bits)
    }

    /// A conversion to the same shape with elements of type `element`.
    pub fn convert(self, op: Op, element: Vt) -> Term<'t> {
        let vt = self.vt().with_element(element);
        if vt == self.vt() { self } else { self.node(op, vt, &[]) }
    }

    pub fn cast(self, vt: Vt) -> Term<'t> {
        self.map(|dag, x| dag.bitcast(x, vt))
    }

    pub fn as_int(self) -> Term<'t> {
        self.cast(self.vt().to_int())
    }

    pub fn lane(self, lane: u32) -> Term<'t> {
        self.map(|dag, x| dag.extract_lane(x, lane))
    }

    pub fn lanes(self, first: u32, count: u32) -> Term<'t> {
        self.map(|dag, x| dag.extract_subvector(x, first, count))
    }

    /// Lane `i` of the result is lane `pick(i)` of the two vectors, or undefined for -1.
    pub fn shuffle(self, other: Term, pick: impl Fn(i32) -> i32) -> Term<'t> {
        let mask: smallvec::SmallVec<[i32; 32]> = (0..self.vt().lanes() as i32).map(pick).collect();
        self.map(|dag, x| dag.shuffle(x, other.val, &mask))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $op:ident),*) => {$(
        impl<'t> ops::$operator for Term<'t> {
            type Output = Term<'t>;
            fn $method(self, other: Term<'t>) -> Term<'t> {
                self.binary(Op::$op, other)
            }
        }

        impl<'t> ops::$operator<u64> for Term<'t> {
            type Output = Term<'t>;
            fn $method(self, constant: u64) -> Term<'t> {
                self.binary_imm(Op::$op, constant)
            }
        }
    )*};
}

operators!(Add add ADD, Sub sub SUB, Mul mul MUL, BitAnd bitand AND, BitOr bitor OR, BitXor bitxor XOR);

impl<'t> ops::Shl<u32> for Term<'t> {
    type Output = Term<'t>;
    fn shl(self, amount: u32) -> Term<'t> {
        self.binary_imm(Op::SHL, amount.into())
    }
}

impl<'t> ops::Shr<u32> for Term<'t> {
    type Output = Term<'t>;
    fn shr(self, amount: u32) -> Term<'t> {
        self.binary_imm(Op::SRL, amount.into())
    }
}

impl<'t> ops::Not for Term<'t> {
    type Output = Term<'t>;
    fn not(self) -> Term<'t> {
        self.map(Dag::not)
    }
}

impl<'t> ops::Neg for Term<'t> {
    type Output = Term<'t>;
    fn neg(self) -> Term<'t> {
        self.map(Dag::neg)
    }
}
