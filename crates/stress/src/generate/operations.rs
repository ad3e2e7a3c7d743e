//! Operations on numbers, which work on vectors lane by lane too.

use ethnum::U256;

use super::Builder;
use crate::program::{Flags, Op, Var};
use crate::value::{Lane, Scalar, Type, ones};

const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const FLOAT_PREDICATES: [&str; 14] =
    ["oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult", "ule", "ugt", "uge", "uno"];

impl Builder<'_> {
    /// Some of `allowed`.
    pub(super) fn promises(&mut self, allowed: Flags) -> Flags {
        let flags: Flags = allowed.iter().filter(|_| self.chance(self.style.promises)).collect();
        if self.chance(self.style.poison / 4) { flags | Flags::RECKLESS } else { flags }
    }

    pub(super) fn promising(&mut self, name: &'static str, a: Var, b: Var) -> Var {
        let flags = self.promises(match name {
            "add" | "sub" | "mul" | "shl" => Flags::NUW | Flags::NSW,
            "lshr" | "ashr" | "udiv" | "sdiv" => Flags::EXACT,
            "or" => Flags::DISJOINT,
            "fadd" | "fsub" | "fmul" | "fdiv" => Flags::NNAN | Flags::NINF,
            _ => Flags::empty(),
        });
        self.flagged(Op::Plain(name), self.ty(a), &[a, b], flags)
    }

    /// A value that is less than `limit`.
    pub(super) fn below(&mut self, ty: Type, limit: u32, constant_percent: u32) -> Var {
        let limit = limit.min(1 << ty.lane_bits().min(20));
        if self.chance(constant_percent) {
            let (first, is_uniform) = (self.rng.u32(..limit), self.chance(60));
            let lanes = (0..ty.lanes()).map(|_| if is_uniform { first } else { self.rng.u32(..limit) });
            let value = lanes.map(|lane| Lane::Known(lane.into())).collect();
            return self.constant_of(ty, value);
        }
        if ty.is_vector() && self.chance(30) {
            let scalar = self.below(ty.element(), limit, 0);
            return self.splat(scalar, ty);
        }
        let value = self.value(ty);
        match limit.is_power_of_two() || self.chance(70) {
            true => self.with_number("and", value, ones(limit.ilog2())),
            false => self.with_number("urem", value, limit),
        }
    }

    pub(super) fn arithmetic(&mut self, ty: Type) -> Var {
        let a = self.operand(ty, 6);
        if ty.is_float() {
            let name = self.pick(&["fadd", "fadd", "fsub", "fmul", "fmul", "fdiv", "fneg"]);
            if name == "fneg" {
                return self.compute(Op::Plain(name), ty, &[a]);
            }
            let b = self.operand(ty, 30);
            return self.promising(name, a, b);
        }
        let (name, b) = match self.rng.u8(..16) {
            0..4 => (self.pick(&["shl", "lshr", "ashr"]), self.below(ty, ty.lane_bits(), 65)),
            4 => {
                let divisor = match self.chance(60) {
                    true => {
                        let bits = super::style::edge_bits(self.rng, ty.scalar);
                        self.number(ty, bits.max(U256::ONE))
                    }
                    false => {
                        let value = self.operand(ty, 15);
                        self.with_number("or", value, 1u8)
                    }
                };
                (self.pick(&["udiv", "sdiv", "urem", "srem"]), divisor)
            }
            _ => (self.pick(&["add", "add", "sub", "sub", "mul", "and", "or", "xor"]), self.operand(ty, 35)),
        };
        self.promising(name, a, b)
    }

    pub(super) fn intrinsic(&mut self, ty: Type) -> Var {
        let (a, bits) = (self.value(ty), ty.lane_bits());
        if ty.is_float() {
            let (name, count) = match self.rng.u8(..8) {
                0 => ("fabs", 1),
                1 => ("copysign", 2),
                2 if bits == 32 || bits == 64 => self.pick(&[("sqrt", 1), ("fma", 3)]),
                2..5 if bits <= 64 => (self.pick(&["floor", "ceil", "trunc", "round", "rint", "roundeven"]), 1),
                _ => (self.pick(&["minnum", "maxnum", "minimum", "maximum"]), 2),
            };
            let operands: Vec<Var> = (0..count).map(|at| if at == 0 { a } else { self.operand(ty, 25) }).collect();
            let flags = self.promises(Flags::NNAN);
            return self.flagged(Op::Intrinsic(name), ty, &operands, flags);
        }
        let (name, operands) = match self.rng.u8(..13) {
            0 | 1 => {
                let (name, flags) = (self.pick(&["abs", "ctlz", "cttz"]), self.promises(Flags::EDGE_IS_POISON));
                return self.flagged(Op::Intrinsic(name), ty, &[a], flags);
            }
            2 if bits.is_multiple_of(16) => ("bswap", vec![a]),
            2 | 3 => (self.pick(&["ctpop", "bitreverse"]), vec![a]),
            4 | 5 => {
                let b = if self.chance(40) { a } else { self.operand(ty, 15) };
                (self.pick(&["fshl", "fshr"]), vec![a, b, self.operand(ty, 50)])
            }
            6 | 7 => (self.pick(&["sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"]), vec![a, self.operand(ty, 30)]),
            8 if self.chance(50) => (self.pick(&["sshl.sat", "ushl.sat"]), vec![a, self.below(ty, bits, 50)]),
            8 if bits > 1 => {
                let other = ty.with(self.any_type().scalar);
                let other = if other.is_int() { other } else { ty };
                (self.pick(&["scmp", "ucmp"]), vec![self.value(other), self.operand(other, 25)])
            }
            9 | 10 => return self.with_overflow(a),
            _ => (self.pick(&["smin", "smax", "umin", "umax"]), vec![a, self.operand(ty, 35)]),
        };
        self.compute(Op::Intrinsic(name), ty, &operands)
    }

    fn with_overflow(&mut self, a: Var) -> Var {
        let ty = self.ty(a);
        let name = self.pick(&[
            "sadd.with.overflow",
            "uadd.with.overflow",
            "ssub.with.overflow",
            "usub.with.overflow",
            "smul.with.overflow",
            "umul.with.overflow",
        ]);
        let (b, results) = (self.operand(ty, 30), [self.temporary(ty), self.temporary(ty.mask())]);
        self.emit(Op::Intrinsic(name), &results, &[a, b], Flags::empty(), 1);
        self.offer(results[1]);
        results[0]
    }

    pub(super) fn compare(&mut self, ty: Type) -> Var {
        let operands = [self.value(ty), self.operand(ty, 45)];
        self.compare_these(operands)
    }

    fn compare_these(&mut self, operands: [Var; 2]) -> Var {
        let ty = self.ty(operands[0]);
        let (predicate, flags) = match ty.is_float() {
            true => (self.pick(&FLOAT_PREDICATES), self.promises(Flags::NNAN)),
            false => (self.pick(&PREDICATES), self.promises(Flags::SAMESIGN)),
        };
        self.flagged(Op::Compare(predicate), ty.mask(), &operands, flags)
    }

    /// `mask` is `i1` or a vector of it.
    pub(super) fn condition(&mut self, mask: Type) -> Var {
        let ty = mask.with(self.any_type().scalar);
        match self.rng.u8(..10) {
            0 | 1 => self.value(mask),
            2 => {
                let (a, b) = (self.compare(ty), self.condition(mask));
                let (yes, no) = (self.number(mask, 1u8), self.number(mask, 0u8));
                match self.pick(&["and", "or", "xor", "both", "either"]) {
                    "both" => self.compute(Op::Select, mask, &[a, b, no]),
                    "either" => self.compute(Op::Select, mask, &[a, yes, b]),
                    name => self.binary(name, a, b),
                }
            }
            3 if ty.is_int() => {
                let (value, bit) = (self.value(ty), self.rng.u32(..ty.lane_bits()));
                let operands = [self.with_number("and", value, U256::ONE << bit), self.number(ty, 0u8)];
                let predicate = self.pick(&["eq", "ne"]);
                self.compute(Op::Compare(predicate), mask, &operands)
            }
            _ => {
                let result = self.compare(ty);
                self.pool.push(result);
                result
            }
        }
    }

    pub(super) fn select(&mut self, ty: Type) -> Var {
        let (a, b) = (self.operand(ty, 25), self.operand(ty, 35));
        let condition = match self.rng.u8(..4) {
            0 => self.compare_these([a, b]),
            1 => self.condition(Type::I1),
            _ => self.condition(ty.mask()),
        };
        let arms = if self.chance(50) { [a, b] } else { [b, a] };
        self.compute(Op::Select, ty, &[condition, arms[0], arms[1]])
    }

    /// `source` with each lane turned into a `scalar`.
    pub(super) fn cast(&mut self, source: Var, scalar: Scalar) -> Var {
        let from = self.ty(source);
        let to = from.with(scalar);
        let (name, allowed) = match (from.scalar, scalar) {
            _ if from == to => return self.compute(Op::Freeze, to, &[source]),
            (Scalar::Int(old), Scalar::Int(new)) if old > new => ("trunc", Flags::NUW | Flags::NSW),
            (Scalar::Int(_), Scalar::Int(_)) => self.pick(&[("zext", Flags::NNEG), ("sext", Flags::empty())]),
            (Scalar::Float(old), Scalar::Float(new)) => (if old > new { "fptrunc" } else { "fpext" }, Flags::empty()),
            (Scalar::Int(129..), _) | (_, Scalar::Int(129..)) => {
                let narrow = self.cast(source, Scalar::Int(128));
                return self.cast(narrow, scalar);
            }
            (Scalar::Int(_), _) => (self.pick(&["sitofp", "uitofp"]), Flags::empty()),
            _ if self.chance(60) => {
                let name = self.pick(&["fptosi.sat", "fptoui.sat"]);
                return self.compute(Op::Intrinsic(name), to, &[source]);
            }
            _ => (self.pick(&["fptosi", "fptosi", "fptoui"]), Flags::empty()),
        };
        let flags = self.promises(allowed);
        self.flagged(Op::Cast(name), to, &[source], flags)
    }

    /// Shapes that selectors and optimizers look for, and their near misses.
    pub(super) fn idiom(&mut self, ty: Type) -> Var {
        let (a, bits) = (self.value(ty), ty.lane_bits());
        let amount = self.rng.u32(..bits);
        match self.rng.u8(..8) {
            // A rotation or a funnel shift.
            0 => {
                let b = if self.chance(60) { a } else { self.value(ty) };
                let back = if self.chance(85) { (bits - amount) % bits } else { self.rng.u32(..bits) };
                let parts = [self.with_number("shl", a, amount), self.with_number("lshr", b, back)];
                let name = self.pick(&["or", "or", "add", "xor"]);
                self.promising(name, parts[0], parts[1])
            }
            // A field.
            1 => {
                let (first, second) = (self.pick(&["shl", "lshr", "ashr"]), self.pick(&["shl", "lshr", "ashr"]));
                let (shifted, other) = (self.with_number(first, a, amount), self.rng.u32(..bits));
                match self.rng.u8(..3) {
                    0 => self.with_number("and", shifted, ones(other + 1)),
                    1 => self.with_number(second, shifted, amount),
                    _ => self.with_number(second, shifted, other),
                }
            }
            // An insertion under a mask.
            2 => {
                let (mask, b) = (self.operand(ty, 70), self.value(ty));
                let inverse = self.with_number("xor", mask, U256::MAX);
                let parts = [self.binary("and", a, mask), self.binary("and", b, inverse)];
                self.promising("or", parts[0], parts[1])
            }
            3 | 4 if ty.bits() <= 256 && bits <= 128 => self.widened(a),
            // The lowest set bit, and its kin.
            5 => {
                let zero = self.number(ty, 0u8);
                let b =
                    if self.chance(50) { self.binary("sub", zero, a) } else { self.with_number("add", a, U256::MAX) };
                let name = self.pick(&["and", "xor", "or"]);
                self.binary(name, a, b)
            }
            // A carry, or any other condition, as a number.
            6 if bits > 1 => {
                let b = self.operand(ty, 30);
                let sum = self.binary("add", a, b);
                let carry = match self.chance(50) {
                    true => self.compute(Op::Compare("ult"), ty.mask(), &[sum, a]),
                    false => self.condition(ty.mask()),
                };
                let (carry, name) = (self.cast(carry, ty.scalar), self.pick(&["add", "sub", "and", "or"]));
                self.promising(name, sum, carry)
            }
            _ => {
                let narrow = self.pick(&[1, 8, 16, 32, amount + 1]).min(bits);
                let narrow = self.cast(a, Scalar::Int(narrow));
                self.cast(narrow, ty.scalar)
            }
        }
    }

    /// Works at twice the width, and comes back: high products, averages and saturation.
    fn widened(&mut self, a: Var) -> Var {
        let (ty, extension) = (self.ty(a), self.pick(&["zext", "sext"]));
        let (b, bits) = (self.operand(ty, 25), ty.lane_bits());
        let wide = ty.with(Scalar::Int(bits * 2));
        let [a, b] = [a, b].map(|it| self.compute(Op::Cast(extension), wide, &[it]));
        let name = self.pick(&["mul", "mul", "add", "sub"]);
        let mut result = self.promising(name, a, b);
        let shift = self.pick(&["lshr", "ashr"]);
        match self.rng.u8(..4) {
            0 => result = self.with_number(shift, result, bits),
            1 => {
                let bias = self.rng.u8(..2);
                result = self.with_number("add", result, bias);
                result = self.with_number(shift, result, 1u8);
            }
            2 => {
                let (low, high) =
                    if self.chance(50) { (!ones(bits - 1), ones(bits - 1)) } else { (U256::ZERO, ones(bits)) };
                for (name, limit) in [("smax", low), ("smin", high)] {
                    let limit = self.number(wide, limit);
                    result = self.compute(Op::Intrinsic(name), wide, &[result, limit]);
                }
            }
            _ => return result,
        }
        self.cast(result, ty.scalar)
    }

    /// Something that is likely to be poison, in some lanes at least.
    fn poisonous(&mut self, ty: Type) -> Var {
        let value = self.value(ty);
        let source = match self.rng.u8(..6) {
            0 => self.poison(ty),
            1 => {
                let amount = self.operand(ty, 60);
                let name = self.pick(&["shl", "lshr", "ashr"]);
                self.binary(name, value, amount)
            }
            2 => {
                let (other, name) = (self.operand(ty, 30), self.pick(&["add", "sub", "mul"]));
                self.flagged(Op::Plain(name), ty, &[value, other], Flags::NUW | Flags::NSW | Flags::RECKLESS)
            }
            3 => {
                let (result, condition) = (self.poison(ty), self.condition(Type::I1));
                let end = self.label();
                self.branch(condition, end);
                self.assign(result, value);
                self.place(end);
                result
            }
            4 if ty.is_vector() => {
                let mask = (0..ty.lanes()).map(|lane| self.chance(60).then_some(lane)).collect();
                self.compute(Op::Shuffle(mask), ty, &[value, value])
            }
            _ if ty.has_plain_bytes() => {
                let (slot, result) = (self.slot(ty.bytes(), false), self.temporary(ty));
                self.emit(Op::Load, &[result], &[slot.var], Flags::empty(), 1);
                result
            }
            _ => self.poison(ty),
        };
        self.pool.push(source);
        self.unread.push(source);
        let result = match self.rng.u8(..5) {
            0 | 1 => source,
            2 => self.compare_these([source, value]),
            3 => {
                let other = self.below(ty, ty.lane_bits(), 80);
                let name = self.pick(&["and", "or", "shl", "lshr", "ashr", "mul"]);
                self.binary(name, source, other)
            }
            _ => {
                let bits = self.pick(&[1, 8, 16, 32, 64]);
                self.cast(source, Scalar::Int(bits))
            }
        };
        self.pool.retain(|&var| var != source);
        result
    }

    /// Whatever `freeze` makes of poison, all its users must see the same: the difference between two is observed.
    pub(super) fn frozen_twice(&mut self, ty: Type) {
        let source = self.poisonous(if ty.is_int() { ty } else { ty.with(Scalar::Int(ty.lane_bits())) });
        let ty = self.ty(source);
        let frozen = self.compute(Op::Freeze, ty, &[source]);
        let (slot, copy) = (self.slot(ty.bytes(), false), self.temporary(ty));
        self.emit(Op::Store, &[], &[frozen, slot.var], Flags::VOLATILE, 1);
        self.depth += 1;
        let count = self.rng.usize(..3);
        let exits = std::mem::take(&mut self.exits);
        self.statements(count);
        self.exits = exits;
        self.depth -= 1;
        self.emit(Op::Load, &[copy], &[slot.var], Flags::VOLATILE, 1);
        let wide = ty.with(Scalar::Int(self.pick(&[8, 16, 32, 64])));
        let (op, result, others) = match self.rng.u8(..5) {
            0 | 1 if ty.lane_bits() == 1 => (Op::Select, wide, vec![self.input(wide), self.operand(wide, 50)]),
            0 => (Op::Plain(self.pick(&["and", "add", "or"])), ty, vec![self.constant(ty)]),
            1 => (Op::Plain(self.pick(&["lshr", "ashr"])), ty, vec![self.below(ty, ty.lane_bits(), 100)]),
            2 => (Op::Compare(self.pick(&PREDICATES)), ty.mask(), vec![self.operand(ty, 70)]),
            3 if wide.bits() > ty.bits() => (Op::Cast(self.pick(&["zext", "sext"])), wide, Vec::new()),
            _ => (Op::Copy, ty, Vec::new()),
        };
        let [a, b] = [frozen, copy].map(|first| self.compute(op.clone(), result, &[&[first], &others[..]].concat()));
        let difference = self.binary("xor", a, b);
        self.offer(difference);
    }
}
