//! Moving lanes about, and getting from any type to any other.

use super::Builder;
use crate::program::{Op, Var};
use crate::value::{Scalar, Type};

impl Builder<'_> {
    fn lane_index(&mut self, vector: Type) -> Var {
        let (ty, lanes) = (self.pick(&[Type::I32, Type::I64]), vector.lanes() as u32);
        let beyond = u32::from(self.chance(self.style.poison / 4));
        self.below(ty, lanes + beyond, 80)
    }

    pub(super) fn splat(&mut self, scalar: Var, ty: Type) -> Var {
        let (nothing, zero) = (self.poison(ty), self.number(Type::I64, 0u8));
        let first = self.compute(Op::Insert, ty, &[nothing, scalar, zero]);
        self.shuffle([first, nothing], &vec![0; ty.lanes()])
    }

    /// Some lanes of the mask may become poison.
    fn shuffle(&mut self, inputs: [Var; 2], mask: &[usize]) -> Var {
        let holes = if self.chance(self.style.poison) { 30 } else { 0 };
        let ty = self.ty(inputs[0]).vector(mask.len() as u32);
        let mask = mask.iter().map(|&lane| (!self.chance(holes)).then_some(lane)).collect();
        self.compute(Op::Shuffle(mask), ty, &inputs)
    }

    /// `length` lanes out of `a` and perhaps another vector.
    fn permute(&mut self, a: Var, length: usize) -> Var {
        let (ty, lanes) = (self.ty(a), self.ty(a).lanes());
        let (b, reach) = match self.rng.u8(..5) {
            0 | 1 => (self.poison(ty), lanes),
            2 => (self.number(ty, 0u8), 2 * lanes),
            _ => (self.operand(ty, 20), 2 * lanes),
        };
        let (pattern, start, group) = (self.rng.u8(..11), self.rng.usize(..lanes), self.pick(&[2, 4, 8]));
        let groups: Vec<usize> = (0..length.max(group)).map(|_| self.rng.usize(..reach)).collect();
        let half = start % 2 * lanes / 2;
        let mut lane = |at: usize| match pattern {
            0 => start,
            1 => at + start,
            2 => at + half,
            3 => at / 2 + at % 2 * lanes + half,
            4 => at * 2 + start % 2,
            5 => at ^ (group - 1),
            6 => at + self.rng.usize(..2) * lanes,
            7 => groups[at / group] / group * group + at % group,
            8 => at / group * group + groups[at % group] % group + groups[at % group] / lanes * lanes,
            _ => groups[at],
        };
        let mask: Vec<usize> = (0..length).map(|at| lane(at) % reach).collect();
        self.shuffle([a, b], &mask)
    }

    /// Inserts scalars into some lanes or all.
    fn build(&mut self, ty: Type, mut scalar: Var) -> Var {
        let is_partial = self.chance(self.style.poison * 2);
        let (mut vector, percent) = match self.rng.u8(..3) {
            0 if !is_partial => (self.constant(ty), 30),
            _ if is_partial || ty.lanes() <= 8 => (self.poison(ty), if is_partial { 35 } else { 100 }),
            _ => return self.splat(scalar, ty),
        };
        let (sure, changes) = (self.rng.usize(..ty.lanes()), self.pick(&[0, 80]));
        for lane in 0..ty.lanes() {
            if lane == sure || self.chance(percent) {
                let index = self.size(Type::I32, lane);
                vector = self.compute(Op::Insert, ty, &[vector, scalar, index]);
                if self.chance(changes) {
                    scalar = self.choose(|other| other == ty.element()).unwrap_or_else(|| self.constant(ty.element()));
                }
            }
        }
        vector
    }

    fn scalar_of(&mut self, vector: Var) -> Var {
        let ty = self.ty(vector);
        match self.rng.u8(..4) {
            0 if ty.is_float() => {
                let operands = [self.constant(ty.element()), vector];
                let name = self.pick(&["fadd", "fmul"]);
                self.compute(Op::Reduce(name), ty.element(), &operands)
            }
            0 => {
                let name = self.pick(&["add", "add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]);
                self.compute(Op::Reduce(name), ty.element(), &[vector])
            }
            1 if ty.bits() <= 128 => self.compute(Op::Cast("bitcast"), Type::int(ty.bits()), &[vector]),
            _ => {
                let index = self.lane_index(ty);
                self.compute(Op::Extract, ty.element(), &[vector, index])
            }
        }
    }

    pub(super) fn convert(&mut self, source: Var, to: Type) -> Var {
        let from = self.ty(source);
        let next = match (from.length, to.length) {
            _ if from == to => return source,
            _ if from.bits() == to.bits() && self.chance(if to.is_float() { 30 } else { 70 }) => {
                return self.compute(Op::Cast("bitcast"), to, &[source]);
            }
            (old, new) if old == new => return self.cast(source, to.scalar),
            (Some(_), None) => self.scalar_of(source),
            (Some(_), Some(length)) if from.lane_bits() * length <= 1024 => self.permute(source, length as usize),
            (Some(_), _) => self.scalar_of(source),
            _ if from.is_int() && to.bits() <= 128 && self.chance(15) => {
                let bits = self.cast(source, Scalar::Int(to.bits()));
                self.compute(Op::Cast("bitcast"), to, &[bits])
            }
            _ => {
                let scalar = self.convert(source, to.element());
                if self.chance(50) { self.splat(scalar, to) } else { self.build(to, scalar) }
            }
        };
        self.convert(next, to)
    }

    pub(super) fn move_lanes(&mut self, ty: Type) -> Var {
        match self.rng.u8(..8) {
            0 => {
                let operands = [self.operand(ty, 10), self.operand(ty.element(), 20), self.lane_index(ty)];
                self.compute(Op::Insert, ty, &operands)
            }
            1 => {
                let scalar = self.value(ty.element());
                self.build(ty, scalar)
            }
            2 | 3 => {
                let vector = self.value(ty);
                self.scalar_of(vector)
            }
            4 if ty.bits().is_multiple_of(16) => {
                let bits = self.pick(&[8, 16, 32, 64]).min(1 << ty.bits().trailing_zeros());
                let (vector, other) = (self.value(ty), Type::int(bits).vector(ty.bits() / bits));
                let cast = self.compute(Op::Cast("bitcast"), other, &[vector]);
                let moved = self.permute(cast, other.lanes());
                self.compute(Op::Cast("bitcast"), ty, &[moved])
            }
            _ => {
                let vector = self.value(ty);
                self.permute(vector, ty.lanes())
            }
        }
    }
}
