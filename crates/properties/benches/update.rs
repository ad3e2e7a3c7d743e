//! What one inlining costs, with the update and a read of all properties, as the caller grows tenfold.
//!
//! The caller is a chain of loops, each with a `call` and an `invoke` of a callee that branches. No block dies and no
//! loop changes. Run it with `cargo bench -p limpid-properties`; it fails if the cost more than doubles.

use std::fmt::Write;
use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use limpid_properties::{Inliner, Thresholds};

/// How many calls are timed, spread evenly over the caller.
const SAMPLES: usize = 400;
const ROUNDS: usize = 15;

const CALLEE: &str = "
declare i32 @external(i32)
declare i32 @personality(...)
define internal i32 @callee(i32 %x) {
  %slot = alloca i32
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %slow, label %done
slow:
  %y = call i32 @external(i32 %x)
  store i32 %y, ptr %slot
  ret i32 %y
done:
  ret i32 %x
}
";

fn module(loops: usize) -> String {
    let mut text = format!("{CALLEE}define void @caller(i32 %x) personality ptr @personality {{\n  br label %head0\n");
    for (this, next) in (0..loops).zip(1..) {
        let _ = writeln!(
            text,
            "head{this}:
               %a{this} = call i32 @callee(i32 %x)
               %b{this} = invoke i32 @callee(i32 %a{this}) to label %latch{this} unwind label %pad
             latch{this}:
               %more{this} = icmp eq i32 %b{this}, 0
               br i1 %more{this}, label %head{this}, label %head{next}"
        );
    }
    text + &format!(
        "head{loops}:\n ret void\npad:\n %e = landingpad {{ ptr, i32 }} cleanup\n resume {{ ptr, i32 }} %e\n}}"
    )
}

/// The median time of one step, in microseconds. The median leaves out the rare step at which a table doubles.
fn step_time(text: &str) -> f64 {
    let parsed = limpid_reader::read(text.as_bytes()).expect("the module is valid");
    let mut inliner = Inliner::new(parsed, Thresholds::default()).expect("the module is valid");
    let caller = inliner.module().find_global(b"caller").expect("the module has a caller");
    let sites = inliner.call_sites(caller);
    let pairs = sites.chunks(2).step_by(sites.len() / SAMPLES);
    let mut times: Vec<f64> = Vec::new();
    for pair in pairs {
        let start = Instant::now();
        for &site in pair {
            inliner.inline(site).expect("the call may be inlined");
            black_box(inliner.properties(caller));
        }
        times.push(start.elapsed().as_secs_f64() * 1e6 / pair.len() as f64);
    }
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() -> ExitCode {
    let sizes = [1_000, 10_000];
    let modules = sizes.map(module);
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        best = [0, 1].map(|index| best[index].min(step_time(&modules[index])));
    }
    for (loops, time) in sizes.iter().zip(best) {
        println!("{:>6} instructions: {time:.2} µs for each inlining", 4 * loops + 4);
    }
    println!("ratio: {:.2}", best[1] / best[0]);
    if best[1] <= 2.0 * best[0] { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
