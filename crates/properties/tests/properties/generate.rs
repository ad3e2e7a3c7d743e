//! Random modules whose functions call each other from any control flow: loops, irreducible cycles, dead blocks,
//! switches with repeated targets, landing pads with phis, and callees that never return or never throw.

use fastrand::Rng;

const FUNCTIONS: usize = 5;
const SIGNATURE: [&str; 3] = ["i32", "ptr", "ptr byval(i64)"];

pub fn module(rng: &mut Rng) -> String {
    let functions: String = (0..FUNCTIONS).map(|index| function(rng, index)).collect();
    format!(
        "@table = global [2 x ptr] [ptr @f0, ptr @f1]\ndeclare i32 @throws(i32)\ndeclare i32 @quiet(i32) nounwind\n{functions}"
    )
}

struct Block {
    is_pad: bool,
    /// The last target of an `invoke` is its pad.
    targets: Vec<usize>,
    is_invoke: bool,
}

fn blocks(rng: &mut Rng) -> Vec<Block> {
    let count = rng.usize(1..8);
    let is_pad: Vec<bool> = (0..count).map(|index| index > 0 && rng.u8(..4) == 0).collect();
    let only_forward = rng.bool();
    let mut block = |index: usize| {
        let among = |pads| {
            (if only_forward { index + 1 } else { 1 }..count).filter(|&to| is_pad[to] == pads).collect::<Vec<_>>()
        };
        let (plain, pads) = (among(false), among(true));
        let is_invoke = !plain.is_empty() && !pads.is_empty() && rng.bool();
        let edges = if is_invoke { 1 } else { [0, 1, 1, 2, 2, 4][rng.usize(..6)] };
        let mut targets: Vec<usize> = (0..edges).filter_map(|_| rng.choice(&plain).copied()).collect();
        targets.extend(rng.choice(&pads).filter(|_| is_invoke));
        Block { is_pad: is_pad[index], targets, is_invoke }
    };
    (0..count).map(&mut block).collect()
}

fn function(rng: &mut Rng, index: usize) -> String {
    let blocks = blocks(rng);
    let linkage = ["", "internal"][rng.usize(..2)];
    let needs_personality = blocks.iter().any(|block| block.is_pad);
    let personality = if needs_personality { "personality ptr @f0" } else { "" };
    let [x, p, v] = SIGNATURE;
    let mut lines = vec![format!("define {linkage} i32 @f{index}({x} %x, {p} %p, {v} %v) {personality} {{")];
    for (this, block) in blocks.iter().enumerate() {
        lines.push(format!("b{this}:"));
        // Each block ends with a value `%out`, which its successors' phis take.
        let edges = blocks.iter().enumerate().flat_map(|(from, other)| other.targets.iter().map(move |&to| (from, to)));
        let entries: Vec<String> =
            edges.filter(|edge| edge.1 == this).map(|(from, _)| format!("[%out{from}, %b{from}]")).collect();
        let mut value = "%x".to_owned();
        if !entries.is_empty() && rng.bool() {
            value = format!("%in{this}");
            lines.push(format!("{value} = phi i32 {}", entries.join(", ")));
        }
        if block.is_pad {
            lines
                .push(format!("%e{this} = landingpad {{ ptr, i32 }} {}", ["cleanup", "catch ptr @f1"][rng.usize(..2)]));
        }
        for step in 0..rng.usize(..3) {
            let name = format!("%t{this}.{step}");
            lines.push(match rng.u8(..8) {
                0 => format!("{name} = load i32, ptr %v"),
                1 => format!("{name}.slot = alloca i32\n{name} = load i32, ptr {name}.slot"),
                _ => format!("{name} = call {}", call(rng, &value)),
            });
            value = name;
        }
        lines.push(format!("%out{this} = add i32 {value}, 1"));
        lines.push(terminator(rng, this, block, &value));
    }
    lines.join("\n") + "\n}\n"
}

fn call(rng: &mut Rng, value: &str) -> String {
    let (named, [x, p, v]) = (rng.usize(..FUNCTIONS), SIGNATURE);
    let number = [value, "7", &format!("ptrtoint (ptr @f{named} to i32)")][rng.usize(..3)].to_owned();
    let pointer = ["%p", &format!("@f{named}")][rng.usize(..2)].to_owned();
    match rng.u8(..10) {
        0 => format!("i32 @throws(i32 {number})"),
        1 => format!("i32 @quiet(i32 {number})"),
        2 => format!("i32 %p({x} {number}, {p} {pointer}, {v} %v)"),
        _ => format!("i32 @f{}({x} {number}, {p} {pointer}, {v} %v)", rng.usize(..FUNCTIONS)),
    }
}

fn terminator(rng: &mut Rng, this: usize, block: &Block, value: &str) -> String {
    match block.targets[..] {
        [normal, pad] if block.is_invoke => {
            format!("%r{this} = invoke {} to label %b{normal} unwind label %b{pad}", call(rng, value))
        }
        [] if block.is_pad && rng.bool() => format!("resume {{ ptr, i32 }} %e{this}"),
        [] => ["unreachable", "ret i32 3", "ret i32 %x", &format!("ret i32 {value}")][rng.usize(..4)].to_owned(),
        [to] => format!("br label %b{to}"),
        [a, b] => format!("%c{this} = icmp eq i32 {value}, 0\nbr i1 %c{this}, label %b{a}, label %b{b}"),
        [default, ref cases @ ..] => {
            let cases: Vec<String> = (0..).zip(cases).map(|(case, to)| format!("i32 {case}, label %b{to}")).collect();
            format!("switch i32 {value}, label %b{default} [{}]", cases.join(" "))
        }
    }
}
