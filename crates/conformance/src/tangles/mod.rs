//! Seeded functions that tangle the register allocator: more live values than registers, irreducible control flow,
//! values that trade places on edges, calls, exceptions and computed jumps. Each is also run by an interpreter here, so
//! its result is known without any compiler.

mod text;

use std::fmt::Write;

use fastrand::Rng;

use crate::{Run, Scratch, limpid, tool};

/// How many blocks a function runs before it returns.
const FUEL: u64 = 200;

#[derive(Clone, Copy)]
enum Input {
    Variable(usize),
    /// A value that is computed once, at the entry.
    Fixed(usize),
    Constant(u64),
}

#[derive(Clone, Copy)]
enum Operation {
    Copy,
    Add,
    Sub,
    Mul,
    Xor,
    /// In 32 bits, and extended with zeros.
    NarrowAdd,
    /// These three need particular registers on x86-64.
    Shift,
    Remainder,
    Call,
    Min,
    /// Goes through a vector register, where the value then stays.
    VectorAdd,
}

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Jump,
    Branch,
    Switch,
    ComputedGoto,
    /// Throws for one value in four.
    Invoke,
}

struct Block {
    steps: Vec<(usize, Operation, Input, Input)>,
    exit: Exit,
    chooser: usize,
    /// All different.
    targets: Vec<usize>,
    /// Counts the fuel down, and leaves when it is gone. Every cycle has such a block.
    burns_fuel: bool,
}

struct Tangle {
    variables: usize,
    /// The variables below this one live in vector registers.
    vectors: usize,
    fixed: usize,
    blocks: Vec<Block>,
}

fn mix(a: u64, b: u64) -> u64 {
    a.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(23) ^ b
}

const HELPERS: &str = r#"
#include <cstdint>
extern "C" uint64_t mix(uint64_t a, uint64_t b) {
  a *= 0x9E3779B97F4A7C15;
  return (a << 23 | a >> 41) ^ b;
}
extern "C" void may_throw(uint64_t a) {
  if (a % 4 == 1) throw 0;
}
"#;

impl Tangle {
    fn random(rng: &mut Rng) -> Tangle {
        let (variables, fixed, count) = (rng.usize(2..40), rng.usize(1..16), rng.usize(4..24));
        let vectors = if rng.bool() { 0 } else { rng.usize(..variables) };
        let call_share = [0, 2, 10][rng.usize(..3)];
        let input = |rng: &mut Rng| match rng.u8(..8) {
            0 => Input::Constant(rng.u64(..) >> rng.u32(..64)),
            1 | 2 => Input::Fixed(rng.usize(..fixed)),
            _ => Input::Variable(rng.usize(..variables)),
        };
        let step = |rng: &mut Rng| {
            use Operation::*;
            let result = rng.usize(..variables);
            let operation = match [Copy, Copy, Add, Sub, Mul, Xor, NarrowAdd, Shift, Remainder, Min][rng.usize(..10)] {
                _ if rng.u8(..100) < call_share => Call,
                Add | Sub | Mul | Xor if result < vectors => VectorAdd,
                operation => operation,
            };
            (result, operation, input(rng), input(rng))
        };
        let block = |index: usize| {
            let exit = [Exit::Jump, Exit::Branch, Exit::Branch, Exit::Switch, Exit::ComputedGoto, Exit::Invoke]
                [rng.usize(..6)];
            let mut targets: Vec<usize> = (0..count).collect();
            rng.shuffle(&mut targets);
            // Going on to the next block most of the time gives loops a shape.
            targets.sort_by_key(|&target| target != index + 1);
            targets.truncate(match exit {
                Exit::Jump => 1,
                Exit::Branch | Exit::Invoke => 2,
                Exit::Switch | Exit::ComputedGoto => rng.usize(2..=count.min(7)),
            });
            let steps = (0..rng.usize(..12)).map(|_| step(rng)).collect();
            let burns_fuel = targets.iter().any(|&target| target <= index);
            Block { steps, exit, chooser: rng.usize(..variables), targets, burns_fuel }
        };
        Tangle { variables, vectors, fixed, blocks: (0..count).map(block).collect() }
    }

    fn run(&self, seed: u64) -> u64 {
        let start = |index: usize| seed.wrapping_mul(2 * index as u64 + 3);
        let mut values: Vec<u64> = (0..self.variables).map(start).collect();
        let (mut block, mut fuel) = (&self.blocks[0], FUEL);
        loop {
            for &(result, operation, a, b) in &block.steps {
                let [a, b] = [a, b].map(|input| match input {
                    Input::Variable(index) => values[index],
                    Input::Fixed(index) => start(self.variables + index),
                    Input::Constant(value) => value,
                });
                values[result] = match operation {
                    Operation::Copy => a,
                    Operation::Add | Operation::VectorAdd => a.wrapping_add(b),
                    Operation::Sub => a.wrapping_sub(b),
                    Operation::Mul => a.wrapping_mul(b | 1),
                    Operation::Xor => a ^ b,
                    Operation::NarrowAdd => (a as u32).wrapping_add(b as u32).into(),
                    Operation::Shift => a >> (b & 7),
                    Operation::Remainder => a % (b | 1),
                    Operation::Call => mix(a, b),
                    Operation::Min => a.min(b),
                };
            }
            fuel -= u64::from(block.burns_fuel);
            if fuel == 0 {
                return values.iter().fold(0, |sum, &value| sum.wrapping_mul(31).wrapping_add(value));
            }
            let chooser = (values[block.chooser] >> 3).wrapping_add(fuel);
            let choice = if block.exit == Exit::Invoke { u64::from(chooser % 4 == 1) } else { chooser };
            block = &self.blocks[block.targets[(choice % block.targets.len() as u64) as usize]];
        }
    }
}

/// Compiles the tangles of `seeds` with each list of flags, under the checkers, and compares their results.
pub fn check(seeds: std::ops::Range<u64>, flag_lists: &[&[&str]]) {
    let (mut module, mut main, mut expected) = (text::DECLARATIONS.to_owned(), String::new(), String::new());
    for seed in seeds {
        let tangle = Tangle::random(&mut Rng::with_seed(seed));
        module += &text::function(&tangle, seed);
        let _ = writeln!(main, "%r{seed} = call i64 @tangle{seed}(i64 {})", mix(seed, 1) as i64);
        let _ = writeln!(main, "call i32 (ptr, ...) @printf(ptr @format, i64 {seed}, i64 %r{seed})");
        let _ = writeln!(expected, "{seed} {}", tangle.run(mix(seed, 1)));
    }
    let _ = writeln!(module, "define i32 @main() {{\n{main}ret i32 0\n}}");
    let scratch = Scratch::default();
    let (source, helpers) = (scratch.write("tangles.ll", module), scratch.write("helpers.cpp", HELPERS));
    let (object, program) = (scratch.path("tangles.o"), scratch.path("tangles"));
    for flags in flag_lists {
        let common = ["-filetype=obj", "-relocation-model=pic", "-verify-machineinstrs", "-o"];
        limpid().arg("llc").args(*flags).args(common).arg(&object).arg(&source).succeeds();
        tool("c++").arg(&object).arg(&helpers).arg("-o").arg(&program).succeeds();
        let printed = tool(&program).stdout_text();
        let wrong = printed.lines().zip(expected.lines()).find(|(got, wanted)| got != wanted);
        assert_eq!(wrong, None, "with {flags:?}, a line has the seed and the result");
        assert_eq!(printed.len(), expected.len());
    }
}
