//! Branches, switches and loops, and the assignments that become their phis.

use ethnum::U256;

use super::Builder;
use super::memory::Pointer;
use crate::program::{Flags, Label, Op, Statement, Var};
use crate::value::{Scalar, Type, ones};

impl Builder<'_> {
    pub(super) fn label(&mut self) -> Label {
        self.function.label_count += 1;
        self.function.label_count - 1
    }

    pub(super) fn place(&mut self, label: Label) {
        self.function.body.push(Statement::Label(label));
    }

    fn jump(&mut self, to: Label) {
        self.function.body.push(Statement::Jump(to));
    }

    fn branch_when(&mut self, condition: Var, when: bool, to: Label) {
        self.unread.retain(|&var| var != condition);
        self.function.body.push(Statement::Branch { condition, when, to });
    }

    pub(super) fn branch(&mut self, condition: Var, to: Label) {
        let when = self.chance(50);
        self.branch_when(condition, when, to);
    }

    /// Statements that may not run. Few of their values are seen outside, but through assignments.
    fn arm(&mut self, most: usize) {
        let (pool, pointers, first) = (self.pool.len(), self.pointers.len(), self.function.variables.len());
        self.nested(most);
        if self.chance(70) {
            self.reassign_among(pool);
        }
        let (inner, outer) = self.unread.iter().partition::<Vec<Var>, _>(|&&var| var >= first);
        self.unread = outer;
        for var in inner {
            if self.chance(40) { self.unread.push(var) } else { self.observe(var) }
        }
        if self.chance(85) {
            self.pool.truncate(pool);
        }
        self.pointers.truncate(pointers);
    }

    pub(super) fn reassign(&mut self) {
        self.reassign_among(self.pool.len());
    }

    /// Gives one of the pool's first `count` variables a new value, or has several trade places.
    fn reassign_among(&mut self, count: usize) {
        let free: Vec<Var> = self.pool[..count].iter().copied().filter(|var| !self.counters.contains(var)).collect();
        if free.is_empty() {
            return;
        }
        let first = self.pick(&free);
        let ty = self.ty(first);
        let mut ring: Vec<Var> = free.into_iter().filter(|&var| var != first && self.ty(var) == ty).collect();
        self.rng.shuffle(&mut ring);
        ring.truncate(self.pick(&[0, 0, 0, 1, 2, 6]));
        let last_value = match self.rng.u8(..3) {
            0 => self.operand(ty, 30),
            _ if !ring.is_empty() => self.compute(Op::Copy, ty, &[first]),
            _ => {
                let (other, name) = (self.operand(ty, 25), self.pick(&["add", "add", "sub", "xor", "mul"]));
                self.promising(if ty.is_int() { name } else { "fadd" }, first, other)
            }
        };
        ring.insert(0, first);
        for at in 0..ring.len() {
            self.assign(ring[at], ring.get(at + 1).copied().unwrap_or(last_value));
        }
        self.unread.extend(ring);
    }

    pub(super) fn conditional(&mut self) {
        let (condition, otherwise, end) = (self.condition(Type::I1), self.label(), self.label());
        if self.chance(3) {
            self.effect(Op::Assume, &[condition]);
        }
        self.branch(condition, otherwise);
        self.exits.push(end);
        self.arm(3);
        let has_else = self.chance(50);
        if has_else {
            self.jump(end);
        }
        self.place(otherwise);
        if has_else {
            self.arm(3);
        }
        self.exits.pop();
        self.place(end);
    }

    pub(super) fn early_exit(&mut self) {
        let (condition, at) = (self.condition(Type::I1), self.rng.usize(..self.exits.len()));
        self.branch(condition, self.exits[at]);
    }

    pub(super) fn switch(&mut self) {
        let ty = Some(self.any_type().element()).filter(|ty| ty.is_int()).unwrap_or(Type::I32);
        let (range, step) = (self.pick(&[4, 8, 16, 64]), self.pick(&[1u32, 1, 1, 1, 3, 1000]));
        let base = if self.chance(50) { U256::ZERO } else { super::style::edge_bits(self.rng, ty.scalar) };
        let mut value = self.below(ty, range, 0);
        if step != 1 {
            value = self.with_number("mul", value, step);
        }
        if base != 0 {
            value = self.with_number("add", value, base);
        }
        let end = self.label();
        let arms: Vec<Label> = (0..self.rng.usize(1..6)).map(|_| self.label()).collect();
        let targets = [&arms[..], &arms[..], &[end], &self.exits[..self.exits.len().min(1)]].concat();
        let (mut cases, density) = (Vec::<(U256, Label)>::new(), self.pick(&[20, 60, 90]));
        for at in 0..range.min(24) {
            let key = base.wrapping_add((at * step).into()) & ones(ty.bits());
            if self.chance(density) && cases.iter().all(|case| case.0 != key) {
                cases.push((key, self.pick(&targets)));
            }
        }
        self.function.body.push(Statement::Switch { value, cases });
        for arm in arms {
            self.arm(1);
            if self.chance(80) {
                self.jump(end);
            }
            self.place(arm);
        }
        self.arm(1);
        self.place(end);
    }

    /// Runs `body` for each value of a counter that stays within `0..limit`, going up or down.
    fn count(&mut self, limit: u32, body: impl FnOnce(&mut Self, Var, [Label; 2])) {
        let ty = Type::int(self.pick(&[64, 64, 64, 32, 32, 32, 16, 8, 13]));
        let rounds = self.below(ty, limit + 1, 45);
        let (goes_up, tests_first) = (self.chance(70), self.chance(30));
        let step = self.pick(&[1u8, 1, 1, 1, 2, 3]);
        let (zero, step_value) = (self.number(ty, 0u8), self.number(ty, step));
        let (start, end) = if goes_up { (zero, rounds) } else { (rounds, zero) };
        let predicate = match (goes_up, self.rng.u8(..3)) {
            (_, 0) if step == 1 => "ne",
            (true, 1) => "ult",
            (true, _) => "slt",
            (false, _) => "sgt",
        };
        let counter = self.compute(Op::Copy, ty, &[start]);
        let [header, latch, exit] = [(); 3].map(|()| self.label());
        let test = |builder: &mut Self| builder.compute(Op::Compare(predicate), Type::I1, &[counter, end]);
        if !tests_first {
            let enters = test(self);
            self.branch_when(enters, false, exit);
        }
        if !tests_first && self.chance(4) {
            let condition = self.condition(Type::I1);
            self.branch(condition, latch);
        }
        self.place(header);
        if tests_first {
            let stays = test(self);
            self.branch_when(stays, false, exit);
        }
        let index = if goes_up { counter } else { self.with_number("add", counter, U256::MAX) };
        self.counters.push(index);
        self.loop_depth += 1;
        body(self, index, [latch, exit]);
        self.loop_depth -= 1;
        self.place(latch);
        let next = self.promising(if goes_up { "add" } else { "sub" }, counter, step_value);
        self.assign(counter, next);
        if tests_first {
            self.jump(header);
        } else {
            let again = test(self);
            self.branch_when(again, true, header);
        }
        self.place(exit);
    }

    pub(super) fn counted_loop(&mut self) {
        let limit = self.pick(&[3, 7, 7, 15]);
        let outer = self.pool.len();
        self.count(limit, |builder, index, exits| {
            builder.pool.push(index);
            let (known, stride) = (builder.pointers.len(), builder.pick(&[1, 2, 4, 8, 12]));
            let base = builder.base(limit as usize * stride + 8, false);
            if let Some(room) = base.room.checked_sub(limit as usize * stride).filter(|_| builder.chance(50)) {
                let var = builder.offset(base.var, index, stride);
                builder.pointers.push(Pointer { var, room, align: 1, ..base });
            }
            builder.exits.extend(exits);
            builder.arm(7);
            builder.reassign_among(outer);
            builder.exits.truncate(builder.exits.len() - 2);
            builder.pointers.truncate(known);
        });
    }

    /// A loop that carries about as many values as there are registers, narrow ones among them, whose upper bits are
    /// anything. Most are extended afterwards, around a call.
    pub(super) fn crowded_loop(&mut self) {
        let types = [self.any_type(), Type::int(self.pick(&[8, 8, 16, 32])), Type::I64];
        let mut carried = Vec::new();
        for _ in 0..self.rng.usize(6..18) {
            let ty = self.pick(&types);
            let value = if self.chance(60) { self.arithmetic(ty) } else { self.operand(ty, 30) };
            carried.push(self.compute(Op::Copy, ty, &[value]));
        }
        self.count(3, |builder, _, _| {
            for &var in &carried {
                let ty = builder.ty(var);
                let alike: Vec<Var> = carried.iter().copied().filter(|&other| builder.ty(other) == ty).collect();
                let next = if builder.chance(70) { builder.pick(&alike) } else { builder.constant(ty) };
                builder.assign(var, next);
            }
        });
        let call_at = self.rng.usize(..carried.len());
        for (at, &var) in carried.iter().enumerate() {
            if self.ty(var).is_int() && self.ty(var).bits() < 64 && self.chance(70) {
                let bits = self.pick(&[32, 64]);
                let wide = self.cast(var, Scalar::Int(bits));
                self.observe(wide);
            }
            if at == call_at {
                self.fill_by_call();
            }
            self.offer(var);
        }
    }

    /// The kind of loop that is vectorized or replaced: it maps or sums up arrays, which may overlap.
    pub(super) fn array_loop(&mut self) {
        let ty = Some(self.any_type()).filter(|ty| ty.has_plain_bytes() && ty.bytes() <= 32).unwrap_or(Type::I32);
        let limit = (200 / ty.bytes()).min(self.pick(&[8, 31, 70]));
        let size = limit * ty.bytes();
        let sources: Vec<Var> = (0..self.rng.usize(..3)).map(|_| self.address(size, false).var).collect();
        let destination = self.chance(60).then(|| self.address(size, true).var);
        let sum_type =
            Some(ty.with(self.any_type().scalar)).filter(|it| it.bits() <= 512 && self.chance(35)).unwrap_or(ty);
        let (start, invariant) = (self.operand(sum_type, 70), self.operand(ty, 50));
        let sum = (destination.is_none() || self.chance(30)).then(|| self.compute(Op::Copy, sum_type, &[start]));
        let (pool, unread) = (std::mem::take(&mut self.pool), std::mem::take(&mut self.unread));
        let walks = self.chance(25);
        let arrays = sources.iter().chain(&destination);
        let cursors: Vec<Var> = arrays.map(|&array| self.compute(Op::Copy, Type::POINTER, &[array])).collect();
        self.pool.extend(pool.iter().rev().take(3));
        let pointers = self.pointers.len();
        self.count(limit as u32, |builder, counter, _| {
            let index = if builder.ty(counter) == Type::I64 { counter } else { builder.cast(counter, Scalar::Int(64)) };
            let element =
                |builder: &mut Self, cursor| if walks { cursor } else { builder.offset(cursor, index, ty.bytes()) };
            builder.pool.clear();
            builder.unread.clear();
            let mut value = if builder.chance(20) { builder.convert(counter, ty) } else { invariant };
            for &cursor in &cursors[..sources.len()] {
                builder.pool.push(value);
                let place = element(builder, cursor);
                value = builder.load_from(ty, place);
            }
            for _ in 0..builder.rng.usize(..4) {
                builder.offer(value);
                value = match builder.rng.u8(..6) {
                    0 => builder.intrinsic(ty),
                    1 => builder.select(ty),
                    _ => builder.arithmetic(ty),
                };
            }
            if destination.is_some() {
                let place = element(builder, cursors[sources.len()]);
                builder.store_to(value, place);
            }
            if let Some(sum) = sum {
                builder.accumulate(sum, value);
            }
            for &cursor in cursors.iter().filter(|_| walks) {
                let one = builder.number(Type::I64, 1u8);
                let next = builder.offset(cursor, one, ty.bytes());
                builder.assign(cursor, next);
            }
        });
        self.pointers.truncate(pointers);
        self.pool = pool;
        self.unread = unread;
        sum.into_iter().for_each(|sum| _ = self.offer(sum));
    }

    fn accumulate(&mut self, sum: Var, value: Var) {
        let ty = self.ty(sum);
        let value = self.convert(value, ty);
        let next = match self.pick(&["add", "add", "add", "xor", "or", "and", "mul", "smax", "umin"]) {
            _ if ty.is_float() => self.promising("fadd", sum, value),
            name @ ("smax" | "umin") => self.flagged(Op::Intrinsic(name), ty, &[sum, value], Flags::empty()),
            name => self.promising(name, sum, value),
        };
        self.assign(sum, next);
    }
}
