//! Variables become SSA values: random programs beside an interpreter, and shapes that are hard on the construction.

use fastrand::Rng;
use limpid::ir::{Block, FunctionBuilder, IntPredicate, Module, Type};

use super::{assert_prints, define, define_main, printf, verify_with_llvm};

const VARIABLES: usize = 5;
/// How many blocks a program runs through.
const FUEL: i64 = 40;

#[derive(Clone, Copy)]
enum Statement {
    Constant(usize, i64),
    Copy(usize, usize),
    /// The first becomes three times the second, plus the third.
    Combine(usize, usize, usize),
}

/// Statements, and then a jump that a variable picks. Graphs of these have irreducible loops, repeated edges and blocks
/// that nothing reaches.
struct Node {
    statements: Vec<Statement>,
    selector: usize,
    targets: Vec<usize>,
}

fn random_program(rng: &mut Rng) -> Vec<Node> {
    let count = rng.usize(1..12);
    let statement = |rng: &mut Rng| match (rng.u8(..4), [(); 3].map(|()| rng.usize(..VARIABLES))) {
        (0, [to, ..]) => Statement::Constant(to, rng.i64(-2..3)),
        (1, [to, from, _]) => Statement::Copy(to, from),
        (_, [to, a, b]) => Statement::Combine(to, a, b),
    };
    let node = |_| Node {
        statements: (0..rng.usize(..3)).map(|_| statement(rng)).collect(),
        selector: rng.usize(..VARIABLES),
        targets: (0..rng.usize(1..4)).map(|_| rng.usize(..count)).collect(),
    };
    (0..count).map(node).collect()
}

fn interpret(nodes: &[Node], argument: i64) -> i64 {
    let (mut values, mut at) = ([0; VARIABLES], 0);
    values[0] = argument;
    for fuel in (0..FUEL).rev() {
        for &statement in &nodes[at].statements {
            match statement {
                Statement::Constant(to, value) => values[to] = value,
                Statement::Copy(to, from) => values[to] = values[from],
                Statement::Combine(to, a, b) => values[to] = values[a].wrapping_mul(3).wrapping_add(values[b]),
            }
        }
        let choice = (values[nodes[at].selector] ^ fuel).cast_unsigned() % nodes[at].targets.len() as u64;
        at = nodes[at].targets[choice as usize];
    }
    values.iter().fold(0, |hash, &value| hash.wrapping_mul(31).wrapping_add(value))
}

fn build(b: &FunctionBuilder, nodes: &[Node], rng: &mut Rng) {
    let (values, fuel) = ([(); VARIABLES].map(|()| b.variable(Type::I64)), b.variable(Type::I64));
    let (entry, exit) = (b.current_block(), b.block("exit"));
    let blocks: Vec<Block> = nodes.iter().map(|_| b.block("node")).collect();
    b.switch_to(exit);
    b.ret(values.iter().fold(b.zero(Type::I64), |hash, &value| b.add(b.mul(hash, 31), b.get(value))));
    // The blocks grow a statement at a time, in any order.
    let mut turns: Vec<usize> = (0..nodes.len()).flat_map(|at| vec![at; nodes[at].statements.len() + 1]).collect();
    let mut progress = vec![0; nodes.len()];
    rng.shuffle(&mut turns);
    for at in turns {
        b.switch_to(blocks[at]);
        progress[at] += 1;
        match nodes[at].statements.get(progress[at] - 1) {
            Some(&Statement::Constant(to, value)) => b.set(values[to], value),
            Some(&Statement::Copy(to, from)) => b.set(values[to], b.get(values[from])),
            Some(&Statement::Combine(to, x, y)) => {
                b.set(values[to], b.add(b.mul(b.get(values[x]), 3), b.get(values[y])))
            }
            None => {
                let (Node { selector, targets, .. }, jump) = (&nodes[at], b.block("jump"));
                b.set(fuel, b.sub(b.get(fuel), 1));
                b.cond_br(b.icmp(IntPredicate::Eq, b.get(fuel), 0), exit, jump);
                b.switch_to(jump);
                let cases: Vec<(i64, Block)> = (0..).zip(targets.iter().map(|&to| blocks[to])).collect();
                b.switch(b.urem(b.xor(b.get(values[*selector]), b.get(fuel)), cases.len()), cases[0].1, &cases[1..]);
            }
        }
    }
    b.switch_to(entry);
    b.set(values[0], b.param(0));
    b.set(fuel, FUEL);
    b.br(blocks[0]);
}

#[test]
fn random_programs_agree_with_an_interpreter() {
    let rng = &mut Rng::with_seed(1);
    let programs: Vec<_> = (0..120).map(|_| (random_program(rng), rng.i64(..))).collect();
    let module = || {
        let (module, rng) = (Module::new("random"), &mut Rng::with_seed(2));
        define_main(&module, |main| {
            for (index, (nodes, argument)) in programs.iter().enumerate() {
                let function = main.declare_function(&format!("f{index}"), Type::I64, &[Type::I64]);
                define(main, function, |b| build(b, nodes, rng));
                printf(main, "%ld\n", &[main.call(function, &[main.int(Type::I64, *argument)])]);
            }
        });
        module
    };
    verify_with_llvm(&module());
    let expected: String =
        programs.iter().map(|(nodes, argument)| format!("{}\n", interpret(nodes, *argument))).collect();
    assert_prints(module, &expected);
}

#[test]
fn deep_loops_need_no_stack_and_no_phis_for_what_they_keep() {
    let build = || {
        let module = Module::new("deep");
        define(&module, module.declare_function("f", Type::I32, &[Type::I32, Type::I1]), |b| {
            let (kept, first) = (b.variable(Type::I32), b.block(""));
            // Two blocks set it, so that each block between is asked.
            b.set(kept, 0);
            b.br(first);
            b.switch_to(first);
            b.set(kept, b.set_name(b.param(0), "x"));
            let headers: Vec<Block> = (0..10_000).map(|_| b.block("")).collect();
            for &header in &headers {
                b.br(header);
                b.switch_to(header);
            }
            for &header in headers.iter().rev() {
                let after = b.block("");
                b.cond_br(b.param(1), header, after);
                b.switch_to(after);
            }
            b.ret(b.get(kept));
        });
        module.to_text().unwrap()
    };
    let text = std::thread::Builder::new().stack_size(256 << 10).spawn(build).unwrap().join().unwrap();
    assert!(!text.contains("phi") && text.contains("ret i32 %x"));
}
