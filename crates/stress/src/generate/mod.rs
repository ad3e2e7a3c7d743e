//! Makes a random program from a seed.
//!
//! It aims at defined behaviour, and leaves the rest to the interpreter's repair. Each program has a [`Style`] of its own,
//! with a few types and a few kinds of statement, because faults hide where the same things meet again and again.

mod calls;
mod control;
mod memory;
mod operations;
mod style;
mod vectors;

use ethnum::U256;
use fastrand::Rng;
use memory::Pointer;
use style::{Kind, Style};

use crate::program::{Flags, Function, Global, Initial, Instruction, Op, Passing, Program, Statement, Var, Variable};
use crate::value::{Lane, Scalar, Type, Value, ones};

/// The most bytes of `@results` that one call of the main function fills.
const MAX_RESULTS: usize = 3072;

pub fn program(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ 0x5DEE_CE66);
    let style = Style::random(&mut rng);
    let mut functions = Vec::new();
    let mut results_size = 0;
    let count = 1 + style.helper_count;
    for index in 0..=count {
        let mut builder = Builder::new(&mut rng, &style, &functions, &mut results_size);
        match count - index {
            0 => builder.entry(),
            from_end => builder.function(from_end == 1),
        }
        let function = builder.function;
        functions.push(function);
    }
    Program { functions }
}

/// Makes one function.
struct Builder<'a> {
    rng: &'a mut Rng,
    style: &'a Style,
    callees: &'a [Function],
    results_size: &'a mut usize,
    function: Function,
    /// The numbers and vectors that statements choose from, the newest last.
    pool: Vec<Var>,
    /// Those whose values would be lost unless they are stored.
    unread: Vec<Var>,
    /// Those that steer a loop, and are not to be assigned.
    counters: Vec<Var>,
    pointers: Vec<Pointer>,
    /// Where a branch may go from here.
    exits: Vec<usize>,
    loop_depth: usize,
    depth: usize,
}

impl<'a> Builder<'a> {
    fn new(rng: &'a mut Rng, style: &'a Style, callees: &'a [Function], results_size: &'a mut usize) -> Self {
        let mut builder = Builder {
            rng,
            style,
            callees,
            results_size,
            function: Function::default(),
            pool: Vec::new(),
            unread: Vec::new(),
            counters: Vec::new(),
            pointers: Vec::new(),
            exits: Vec::new(),
            loop_depth: 0,
            depth: 0,
        };
        for global in [Global::Memory, Global::Table] {
            let var = builder.global(global);
            let is_writable = global == Global::Memory;
            builder.pointers.push(Pointer { var, room: global.size(), align: Global::ALIGN, is_writable });
        }
        builder
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn ty(&self, var: Var) -> Type {
        self.function.ty(var)
    }

    fn any_type(&mut self) -> Type {
        self.pick(&self.style.types)
    }

    fn variable(&mut self, ty: Type, initial: Initial) -> Var {
        self.function.variables.push(Variable { ty, initial });
        self.function.variables.len() - 1
    }

    fn global(&mut self, global: Global) -> Var {
        self.variable(Type::POINTER, Initial::Global(global))
    }

    /// A constant with this in each lane.
    fn number(&mut self, ty: Type, bits: impl Into<U256>) -> Var {
        self.variable(ty, Initial::Constant(ty.splat(Lane::Known(bits.into() & ones(ty.lane_bits())))))
    }

    fn size(&mut self, ty: Type, size: usize) -> Var {
        self.number(ty, size as u64)
    }

    fn poison(&mut self, ty: Type) -> Var {
        self.constant_of(ty, ty.splat(Lane::Poison))
    }

    fn constant_of(&mut self, ty: Type, mut value: Value) -> Var {
        if ty.is_vector() && self.chance(self.style.poison) {
            value = value.iter().map(|&lane| if self.chance(25) { Lane::Poison } else { lane }).collect();
        }
        let initial = if self.chance(20) { Initial::Undefined(value) } else { Initial::Constant(value) };
        self.variable(ty, initial)
    }

    fn constant(&mut self, ty: Type) -> Var {
        let value = style::edge_value(self.rng, ty);
        self.constant_of(ty, value)
    }

    /// A variable for a result. What it starts with shows only on paths that go round its definition.
    fn temporary(&mut self, ty: Type) -> Var {
        match ty.scalar {
            Scalar::Pointer => self.global(Global::Memory),
            _ if self.chance(self.style.poison / 2) => self.poison(ty),
            _ => self.constant(ty),
        }
    }

    fn emit(&mut self, op: Op, results: &[Var], operands: &[Var], flags: Flags, align: usize) {
        self.unread.retain(|var| !operands.contains(var));
        let instruction = Instruction { op, results: results.to_vec(), operands: operands.to_vec(), flags, align };
        self.function.body.push(Statement::Do(instruction));
    }

    fn effect(&mut self, op: Op, operands: &[Var]) {
        self.emit(op, &[], operands, Flags::empty(), 1);
    }

    fn flagged(&mut self, op: Op, ty: Type, operands: &[Var], flags: Flags) -> Var {
        let result = self.temporary(ty);
        self.emit(op, &[result], operands, flags, 1);
        result
    }

    fn compute(&mut self, op: Op, ty: Type, operands: &[Var]) -> Var {
        self.flagged(op, ty, operands, Flags::empty())
    }

    fn binary(&mut self, name: &'static str, a: Var, b: Var) -> Var {
        self.compute(Op::Plain(name), self.ty(a), &[a, b])
    }

    fn with_number(&mut self, name: &'static str, a: Var, b: impl Into<U256>) -> Var {
        let b = self.number(self.ty(a), b);
        self.binary(name, a, b)
    }

    fn assign(&mut self, to: Var, from: Var) {
        self.emit(Op::Copy, &[to], &[from], Flags::empty(), 1);
    }

    /// Lets later statements read `var`, and sees to it that something does.
    fn offer(&mut self, var: Var) -> Var {
        self.pool.push(var);
        self.unread.push(var);
        var
    }

    /// A value that no compiler can know.
    fn input(&mut self, ty: Type) -> Var {
        let value = style::input_value(self.rng, ty);
        self.compute(Op::Input(value), ty, &[])
    }

    /// One of the pool's that `fits`: often the newest, so that operations form trees.
    fn choose(&mut self, fits: impl Fn(Type) -> bool) -> Option<Var> {
        let found: Vec<Var> = self.pool.iter().copied().filter(|&var| fits(self.ty(var))).collect();
        let newest = *found.last()?;
        Some(if self.unread.contains(&newest) && self.chance(self.style.locality) { newest } else { self.pick(&found) })
    }

    /// A value that is no constant.
    fn value(&mut self, ty: Type) -> Var {
        let var = match self.choose(|other| other == ty) {
            Some(var) if self.chance(88) => var,
            _ => {
                let var = self.make(ty);
                self.offer(var)
            }
        };
        self.unread.retain(|&other| other != var);
        var
    }

    fn operand(&mut self, ty: Type, constant_percent: u32) -> Var {
        if self.chance(constant_percent) { self.constant(ty) } else { self.value(ty) }
    }

    /// A new value, out of one of another type or out of memory.
    fn make(&mut self, ty: Type) -> Var {
        match self.choose(|other| other != ty) {
            Some(source) if ty.lane_bits() == 1 && self.chance(80) => self.compare(ty.with(self.ty(source).scalar)),
            Some(source) if self.chance(55) => self.convert(source, ty),
            _ if ty.has_plain_bytes() && self.chance(60) => self.load(ty),
            _ => self.input(ty),
        }
    }

    fn statements(&mut self, count: usize) {
        for _ in 0..count {
            let ty = self.any_type();
            match self.pick(&self.style.kinds) {
                Kind::Branch if self.depth < 3 => self.conditional(),
                Kind::Switch if self.depth < 2 => self.switch(),
                Kind::Loop if self.depth < 3 && self.loop_depth < 2 => self.counted_loop(),
                Kind::ArrayLoop if self.loop_depth < 2 => self.array_loop(),
                Kind::CrowdedLoop if self.depth == 0 && self.chance(50) => self.crowded_loop(),
                Kind::Exit if !self.exits.is_empty() => self.early_exit(),
                Kind::Assign => self.reassign(),
                Kind::Call if !self.callees.is_empty() => {
                    let callee = self.rng.usize(..self.callees.len());
                    self.call(callee);
                }
                Kind::Memory => self.access(ty),
                Kind::Bytes => self.copy_or_fill(),
                Kind::Scope if self.depth < 3 => self.scoped_slot(),
                Kind::Stack if self.depth < 3 => self.dynamic_stack(),
                Kind::Freeze if self.depth < 3 => self.frozen_twice(ty),
                kind => {
                    let result = match kind {
                        Kind::Lanes if ty.is_vector() => self.move_lanes(ty),
                        Kind::Convert => self.make(ty),
                        Kind::Select => self.select(ty),
                        Kind::Idiom if ty.is_int() => self.idiom(ty),
                        Kind::Intrinsic => self.intrinsic(ty),
                        _ => self.arithmetic(ty),
                    };
                    self.offer(result);
                }
            }
        }
    }

    /// Makes `var` show in the results. In a loop, each round counts.
    fn observe(&mut self, mut var: Var) {
        let mut ty = self.ty(var);
        if self.loop_depth > 0 && ty.is_int() {
            let sum = self.number(ty, 0u8);
            let next = match self.rng.u8(..3) {
                0 => self.with_number("mul", sum, 31u8),
                _ => sum,
            };
            let name = self.pick(&["add", "add", "xor", "sub"]);
            let next = self.binary(name, next, var);
            self.assign(sum, next);
            return self.unread.push(sum);
        }
        if !ty.has_plain_bytes() {
            ty = ty.with(Scalar::Int(ty.lane_bits().next_power_of_two().max(8)));
            let name = self.pick(&["zext", "sext"]);
            var = self.compute(Op::Cast(name), ty, &[var]);
        }
        let offset = self.results_size.next_multiple_of(ty.element().bytes().next_power_of_two().min(8));
        let offset = if offset + ty.bytes() > MAX_RESULTS { self.rng.usize(..MAX_RESULTS / 4) } else { offset };
        *self.results_size = (offset + ty.bytes()).max(*self.results_size);
        let place = self.in_results(offset);
        self.emit(Op::Store, &[], &[var, place], Flags::empty(), 16);
    }

    fn in_results(&mut self, offset: usize) -> Var {
        let operands = [self.global(Global::Results), self.size(Type::I64, offset)];
        self.flagged(Op::Offset(1), Type::POINTER, &operands, Flags::INBOUNDS)
    }

    fn observe_unread(&mut self) {
        let mut unread = std::mem::take(&mut self.unread);
        unread.sort_unstable();
        unread.dedup();
        self.rng.shuffle(&mut unread);
        unread.into_iter().for_each(|var| self.observe(var));
    }

    fn function(&mut self, is_main: bool) {
        self.signature(is_main);
        for _ in 0..self.rng.usize(..=self.style.pressure) {
            let ty = self.any_type();
            let var = self.make(ty);
            self.offer(var);
        }
        let long_lived = self.pool.clone();
        for _ in 0..self.rng.usize(..3) {
            self.filled_slot();
        }
        let end = self.label();
        self.exits.extend(self.rng.bool().then_some(end));
        // Each function calls the one before it, and perhaps others.
        let length = self.rng.usize(1..=self.style.length);
        let before = self.rng.usize(..=length);
        self.statements(before);
        let last_callee = self.callees.len().checked_sub(1);
        let ends_in_call = last_callee.is_some() && self.chance(15);
        if let Some(callee) = last_callee.filter(|_| !ends_in_call) {
            self.call(callee);
        }
        self.statements(length - before);
        self.exits.clear();
        self.place(end);
        for var in long_lived {
            if self.chance(50) {
                self.unread.push(var);
            }
        }
        self.finish(last_callee.filter(|_| ends_in_call));
    }

    /// The function that calls the main one on two sets of inputs, and gathers what it leaves.
    fn entry(&mut self) {
        let main = self.callees.len() - 1;
        for round in 0..2 {
            let mut arguments = Vec::new();
            for &(var, passing) in &self.callees[main].parameters {
                arguments.push(match (self.callees[main].ty(var), passing) {
                    (_, Passing::ByValue { .. }) => self.global(Global::Table),
                    (Type::POINTER, _) => self.global(Global::Memory),
                    (ty, _) => self.input(ty),
                });
            }
            self.call_with(main, &arguments, Flags::empty());
            self.observe_unread();
            let (from, size) = if round == 0 {
                (Global::Results, *self.results_size)
            } else {
                (Global::Memory, Global::Memory.size())
            };
            let operands = [self.in_results(*self.results_size), self.global(from), self.size(Type::I64, size)];
            self.effect(Op::Bytes("memcpy"), &operands);
            *self.results_size += size;
        }
    }
}
