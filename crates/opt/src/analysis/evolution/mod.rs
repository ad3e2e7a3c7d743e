//! Scalar evolution of one loop: values as `start + step × iteration`, and how many iterations there are.
//!
//! Expressions are [`Linear`] sums over the true integers, so extending one changes nothing, and wrapping is an explicit
//! [`Term`]. Whatever is defined outside the loop and is no sum is an atom, an outer loop's induction variable too.
//! Integers have at most 64 bits, and a pointer is its address.
//!
//! What is said of a value holds wherever that value is not poison. An `Evolution` is not told of changes: it may be
//! used until an instruction that it has seen is erased.

mod counts;
mod guards;
mod linear;
mod solver;

use limpid_ir::{Inst, InstFlags, Intrinsic, Opcode, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Flow, Shape};
use crate::body::Body;
pub use counts::ExitCount;
pub use guards::{Comparison, conjuncts};
pub use linear::{Atom, Linear};
pub use solver::{Solver, Term, Width};

/// A value that is `start + step × k` in iteration `k`, counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recurrence {
    pub start: Linear,
    pub step: Linear,
}

impl Recurrence {
    fn fixed(start: Linear) -> Recurrence {
        Recurrence { start, step: Linear::default() }
    }

    fn plus_times(&self, factor: i64, other: &Recurrence) -> Recurrence {
        Recurrence {
            start: self.start.plus_times(factor, &other.start),
            step: self.step.plus_times(factor, &other.step),
        }
    }

    pub fn is_invariant(&self) -> bool {
        self.step.is_zero()
    }

    pub fn constant_step(&self) -> Option<i64> {
        self.step.as_constant()?.try_into().ok()
    }

    fn is_small(&self) -> bool {
        self.start.is_small() && self.step.is_small()
    }
}

/// How a value's bits relate to its recurrence.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reading {
    /// They are its low bits.
    Modular,
    Signed,
    Unsigned,
}

impl Reading {
    fn exact(is_signed: bool) -> Reading {
        if is_signed { Reading::Signed } else { Reading::Unsigned }
    }

    /// Whether an operation with these flags gives the true result of its operands, so read.
    fn survives(self, flags: InstFlags) -> bool {
        match self {
            Reading::Modular => true,
            Reading::Signed => flags.intersects(InstFlags::NSW | InstFlags::DISJOINT),
            Reading::Unsigned => flags.intersects(InstFlags::NUW | InstFlags::DISJOINT),
        }
    }
}

pub struct Evolution<'s> {
    pub shape: &'s Shape,
    pub solver: Solver,
    /// One for each of the shape's exits.
    pub exits: SmallVec<[ExitCount; 2]>,
    cache: FxHashMap<(Value, Reading), Option<Recurrence>>,
    depth: u32,
}

/// The width of an integer of at most 64 bits, or of a plain pointer.
pub fn bits_of(body: &Body<'_>, value: Value) -> Option<u32> {
    let ty = body.ty(value);
    if ty == Type::PTR { Some(64) } else { body.int_bits(ty).filter(|&bits| bits <= 64) }
}

impl<'s> Evolution<'s> {
    /// Reads the conditions that guard the loop, and counts its exits. Loops beside it may have changed since `flow`
    /// was updated.
    pub fn new(body: &Body<'_>, flow: &Flow, shape: &'s Shape) -> Evolution<'s> {
        let mut evolution = Evolution::empty(shape);
        evolution.read_guards(body, flow);
        evolution.count_exits(body);
        evolution
    }

    /// Cheaper than [`new`](Self::new), and as good at constant counts.
    pub fn without_guards(body: &Body<'_>, shape: &'s Shape) -> Evolution<'s> {
        let mut evolution = Evolution::empty(shape);
        evolution.count_exits(body);
        evolution
    }

    fn empty(shape: &'s Shape) -> Evolution<'s> {
        let (solver, exits, cache) = Default::default();
        Evolution { shape, solver, exits, cache, depth: 0 }
    }

    /// A recurrence whose low bits are the value's.
    pub fn recurrence(&mut self, body: &Body<'_>, value: Value) -> Option<Recurrence> {
        self.read(body, value, Reading::Modular)
    }

    /// The value as a signed or an unsigned integer, if it does not wrap while the loop runs.
    pub fn exact(&mut self, body: &Body<'_>, value: Value, is_signed: bool) -> Option<Recurrence> {
        self.read(body, value, Reading::exact(is_signed))
    }

    /// What a recurrence is in an iteration, modulo 2⁶⁴.
    pub fn at(&mut self, recurrence: &Recurrence, iteration: &Linear) -> Linear {
        &recurrence.start + &self.solver.product(&recurrence.step, iteration).0
    }

    /// The pointer outside the loop on which a pointer with a recurrence is based.
    pub fn base(&self, body: &Body<'_>, mut pointer: Value) -> Option<Value> {
        while let Some(inst) = pointer.as_inst().filter(|_| !self.shape.is_invariant(body, pointer)) {
            pointer = match body[inst].opcode {
                Opcode::GetElementPtr => body.operand(inst, 0),
                Opcode::PHI if body.block_of(inst) == self.shape.header => self.shape.phi_values(body, inst).0,
                _ => return None,
            };
        }
        Some(pointer)
    }

    fn read(&mut self, body: &Body<'_>, value: Value, reading: Reading) -> Option<Recurrence> {
        const DEEPEST: u32 = 12;
        let width = Width { bits: bits_of(body, value)?, is_signed: reading != Reading::Unsigned };
        if let Some(constant) = body.as_int(value).or_else(|| body.is_zero(value).then_some(0)) {
            return Some(Recurrence::fixed(self.solver.wrap(&Linear::constant(constant), width)));
        }
        let is_invariant = self.shape.is_invariant(body, value);
        if !is_invariant && !may_recur(body, self.shape, value) {
            return None;
        }
        if let Some(known) = self.cache.get(&(value, reading)) {
            return known.clone();
        }
        if self.cache.capacity() == 0 {
            const USUAL_VALUES: usize = 28;
            self.cache.reserve(USUAL_VALUES);
        }
        let mut found = None;
        if self.depth < DEEPEST {
            self.depth += 1;
            found = self.derive(body, value, reading, width).filter(|it| reading == Reading::Modular || it.is_small());
            if found.is_none() && reading != Reading::Modular {
                found = self.unwrapped(body, value, width);
            }
            self.depth -= 1;
        }
        const MOST_TERMS: usize = 6;
        found = found.filter(|it| it.start.terms().len() <= MOST_TERMS && it.step.terms().len() <= MOST_TERMS);
        match &found {
            // Each use of `undef` may differ.
            None if is_invariant && !body.is_undef_or_poison(value) => {
                let width = Width { is_signed: reading == Reading::Signed, ..width };
                found = Some(Recurrence::fixed(self.opaque(body, value, width)));
            }
            Some(found)
                if is_invariant
                    && reading != Reading::Modular
                    && body.ty(value) != Type::PTR
                    && adds_no_poison(body, value, 4) =>
            {
                self.solver.name(&found.start, value, width.is_signed);
            }
            _ => {}
        }
        self.cache.insert((value, reading), found.clone());
        found
    }

    /// The recurrence that follows from the value's instruction and its flags.
    fn derive(&mut self, body: &Body<'_>, value: Value, reading: Reading, width: Width) -> Option<Recurrence> {
        let Some(inst) = value.as_inst() else {
            let (base, offset, _) = body.split_address(value).filter(|_| reading == Reading::Modular)?;
            return Some(Recurrence::fixed(self.read(body, base, reading)?.start + offset.into()));
        };
        let (data, operands) = (&body[inst], body.operands(inst));
        if let Some((left, factor, right, right_reading)) = as_sum(body, inst, reading) {
            let (left, right) = (self.read(body, left, reading)?, self.read(body, right, right_reading)?);
            return Some(left.plus_times(factor, &right));
        }
        match data.opcode {
            Opcode::PHI if body.block_of(inst) == self.shape.header => self.induction(body, inst, reading),
            Opcode::Mul if reading.survives(data.flags) => {
                let (left, right) = (self.read(body, operands[0], reading)?, self.read(body, operands[1], reading)?);
                let is_constant = |it: &Recurrence| it.is_invariant() && it.start.as_constant().is_some();
                match (left.is_invariant(), right.is_invariant()) {
                    (true, true) if !is_constant(&right) && self.shape.is_invariant(body, value) => None,
                    (_, true) => self.scaled(&left, &right.start, reading),
                    (true, _) => self.scaled(&right, &left.start, reading),
                    _ => None,
                }
            }
            Opcode::Shl if reading.survives(data.flags) => {
                let amount = body.as_int(operands[1]).filter(|&amount| amount < width.bits.into())?;
                let shifted = self.read(body, operands[0], reading)?;
                self.scaled(&shifted, &Linear::constant(1u64 << amount), reading)
            }
            Opcode::Xor if reading != Reading::Unsigned && body.as_signed(operands[1]) == Some(-1) => {
                Some(Recurrence::fixed(Linear::constant(-1)).plus_times(-1, &self.read(body, operands[0], reading)?))
            }
            Opcode::SExt if reading != Reading::Unsigned => self.read(body, operands[0], Reading::Signed),
            Opcode::ZExt if data.flags.contains(InstFlags::NNEG) => self
                .read(body, operands[0], Reading::Signed)
                .or_else(|| self.read(body, operands[0], Reading::Unsigned)),
            Opcode::ZExt => self.read(body, operands[0], Reading::Unsigned),
            Opcode::Trunc if reading.survives(data.flags) => self.read(body, operands[0], reading),
            Opcode::PtrToInt if width.bits == 64 => self.read(body, operands[0], reading),
            Opcode::And if !self.shape.is_invariant(body, value) => {
                // What a `zext` of a `trunc` is combined to.
                let mask =
                    body.as_int(operands[1]).filter(|mask| mask.wrapping_add(1).is_power_of_two() && *mask != 0)?;
                let whole = self.read(body, operands[0], Reading::Modular)?;
                self.within(&whole, Width { bits: mask.count_ones(), is_signed: false }, None)
            }
            _ if self.shape.is_invariant(body, value) => {
                self.nonlinear(body, inst, reading, width).map(Recurrence::fixed)
            }
            _ => None,
        }
    }

    fn scaled(&mut self, recurrence: &Recurrence, factor: &Linear, reading: Reading) -> Option<Recurrence> {
        let (start, step) =
            (self.solver.product(&recurrence.start, factor), self.solver.product(&recurrence.step, factor));
        (reading == Reading::Modular || (start.1 && step.1)).then_some(Recurrence { start: start.0, step: step.0 })
    }

    /// An invariant quotient, multiple, minimum or maximum.
    fn nonlinear(&mut self, body: &Body<'_>, inst: Inst, reading: Reading, width: Width) -> Option<Linear> {
        use Intrinsic::*;
        if let Some(kind @ (SMin | SMax | UMin | UMax)) = body.intrinsic(inst) {
            let width = Width { is_signed: matches!(kind, SMin | SMax), ..width };
            let own =
                Some(Reading::exact(width.is_signed)).filter(|&it| reading == it || reading == Reading::Modular)?;
            let left = self.read(body, body.operand(inst, 1), own)?.start;
            let right = self.read(body, body.operand(inst, 2), own)?.start;
            let pick = if matches!(kind, SMin | UMin) { Solver::min } else { Solver::max };
            let extreme = pick(&mut self.solver, &left, &right, width);
            if adds_no_poison(body, inst.into(), 4) {
                self.solver.name(&extreme, inst.into(), width.is_signed);
            }
            return Some(extreme);
        }
        let opcode = Some(body[inst].opcode).filter(|opcode| opcode.is_binary() && reading != Reading::Signed)?;
        let constant = body.as_int(body.operand(inst, 1))?;
        let cleared = (!constant & crate::body::low_mask(width.bits)).wrapping_add(1);
        let (divisor, multiple) = match opcode {
            Opcode::LShr if constant < width.bits.into() => (1 << constant, 1),
            Opcode::UDiv => (constant, 1),
            Opcode::And if cleared.is_power_of_two() => (cleared, cleared as i64),
            _ => return None,
        };
        if !(1..=linear::LARGEST_FACTOR).contains(&divisor) {
            return None;
        }
        let dividend = self.read(body, body.operand(inst, 0), Reading::Unsigned)?.start;
        Some(&self.solver.quotient(&dividend, divisor) * multiple)
    }

    /// A phi of the header to which each iteration adds invariants.
    fn induction(&mut self, body: &Body<'_>, phi: Inst, reading: Reading) -> Option<Recurrence> {
        const LONGEST_CHAIN: usize = 8;
        let (start, mut next) = self.shape.phi_values(body, phi);
        let mut step = Linear::default();
        for _ in 0..LONGEST_CHAIN {
            if next == phi.into() {
                return Some(Recurrence { start: self.read(body, start, reading)?.start, step });
            }
            let (mut left, factor, mut right, right_reading) = as_sum(body, next.as_inst()?, reading)?;
            if self.shape.is_invariant(body, left) && factor == 1 && body.ty(left) != Type::PTR {
                std::mem::swap(&mut left, &mut right);
            }
            if !self.shape.is_invariant(body, right) {
                return None;
            }
            step = step.plus_times(factor, &self.read(body, right, right_reading)?.start);
            next = left;
            if reading != Reading::Modular && !step.is_small() {
                return None;
            }
        }
        None
    }

    /// The exact recurrence of a value that no flag vouches for.
    fn unwrapped(&mut self, body: &Body<'_>, value: Value, width: Width) -> Option<Recurrence> {
        if body.ty(value) != Type::PTR {
            // A signed value that rises from zero is the same unsigned, and so is one that is small anyway.
            let other = Width { is_signed: !width.is_signed, ..width };
            if let Some(it) =
                self.derive(body, value, Reading::exact(other.is_signed), other).filter(Recurrence::is_small)
            {
                let (low, high) = self.solver.bounds(&it.step);
                let is_leaving_edge = if width.is_signed { high <= 0 } else { low >= 0 };
                let is_inside = match width.is_signed {
                    true => self.solver.is_at_most(&it.start, &Linear::constant(width.high())),
                    false => self.solver.is_at_most(&Linear::default(), &it.start),
                };
                if is_leaving_edge && is_inside {
                    return Some(it);
                }
            }
        }
        let modular = self.read(body, value, Reading::Modular)?;
        self.within(&modular, width, None)
    }

    /// A recurrence's low bits as integers, if they do not wrap up to the iteration `last`, or before the loop ends.
    pub fn within(&mut self, modular: &Recurrence, width: Width, last: Option<&Linear>) -> Option<Recurrence> {
        let step = self.solver.wrap(&Linear::constant(modular.step.as_constant()?), Width { is_signed: true, ..width });
        let exact = Recurrence { start: self.solver.wrap(&modular.start, width), step };
        let step = exact.constant_step().filter(|_| exact.is_small() && exact.step.constant.abs() < 1 << 30)?;
        let stays = |last: &Linear| {
            let end = exact.start.plus_times(step, last);
            last.is_small()
                && match step > 0 {
                    true => self.solver.is_at_most(&end, &Linear::constant(width.high())),
                    false => self.solver.is_at_most(&Linear::constant(width.low()), &end),
                }
        };
        let holds = step == 0
            || match last {
                Some(last) => stays(last),
                None => self.bounds_on_count().any(stays),
            };
        holds.then_some(exact)
    }
}

/// A quick test that most of the loop's values without a recurrence fail.
pub fn may_recur(body: &Body<'_>, shape: &Shape, value: Value) -> bool {
    use Opcode::*;
    value.as_inst().is_some_and(|inst| match body[inst].opcode {
        PHI if body.block_of(inst) == shape.header => {
            let next = body.incoming_value(inst, shape.latch).as_inst();
            next.is_some_and(|next| matches!(body[next].opcode, Add | Sub | Or | GetElementPtr))
        }
        opcode => {
            matches!(opcode, Add | Sub | Or | GetElementPtr | Mul | Shl | Xor | And | SExt | ZExt | Trunc | PtrToInt)
        }
    })
}

/// Whether no flag of the arithmetic that gives `value` can make it poison, so that it can stand for its expression.
fn adds_no_poison(body: &Body<'_>, value: Value, depth: u32) -> bool {
    let is_arithmetic = |&inst: &Inst| body[inst].opcode.is_pure() || body.intrinsic(inst).is_some();
    value.as_inst().filter(is_arithmetic).is_none_or(|inst| {
        depth > 0
            && !body.has_poison_flags(inst)
            && body.operands(inst).iter().all(|&operand| adds_no_poison(body, operand, depth - 1))
    })
}

/// An instruction as `left + factor × right`, with the way to read `right`, if it is exactly that.
fn as_sum(body: &Body<'_>, inst: Inst, reading: Reading) -> Option<(Value, i64, Value, Reading)> {
    let data = &body[inst];
    let factor = match data.opcode {
        Opcode::Add => 1,
        Opcode::Or if data.flags.contains(InstFlags::DISJOINT) => 1,
        Opcode::Sub => -1,
        Opcode::GetElementPtr => {
            let (base, index, stride) = body.as_gep(inst.into())?;
            let index_reading = match reading {
                Reading::Modular => reading,
                _ if reading == Reading::Signed || stride > linear::LARGEST_FACTOR => return None,
                _ if data.flags.contains(InstFlags::NUW) => Reading::Unsigned,
                _ if data.flags.intersects(InstFlags::NUSW | InstFlags::INBOUNDS) => Reading::Signed,
                _ => return None,
            };
            return Some((base, stride as i64, index, index_reading));
        }
        _ => return None,
    };
    reading.survives(data.flags).then(|| (body.operand(inst, 0), factor, body.operand(inst, 1), reading))
}
