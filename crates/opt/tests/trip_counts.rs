//! Random counting loops over `i8`, optimized with unknown bounds and then called with known ones. What each call folds
//! to must be what running the loop gives.

use std::fmt::Write;

use limpid_ir::{Bodies, Detail};
use limpid_opt::{Options, Pipeline, optimize};

const PREDICATES: [&str; 9] = ["ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

fn holds(predicate: &str, left: u8, right: u8) -> bool {
    let order = if predicate.starts_with('s') { (left as i8).cmp(&(right as i8)) } else { left.cmp(&right) };
    match &predicate[predicate.len() - 2..] {
        "ne" => order.is_ne(),
        "lt" => order.is_lt(),
        "le" => order.is_le(),
        "gt" => order.is_gt(),
        _ => order.is_ge(),
    }
}

struct Loop {
    guard: Option<&'static str>,
    predicate: &'static str,
    step: i8,
    flag: &'static str,
    tests_next: bool,
    must_progress: bool,
}

impl Loop {
    fn random(random: &mut fastrand::Rng) -> Loop {
        let predicate = random.choice(PREDICATES).unwrap();
        let stride = random.choice([1, 1, 1, 2, 3, 4, 7, 64]).unwrap();
        let falls = if predicate == "ne" { random.bool() } else { predicate.contains('g') };
        let other = random.choice(PREDICATES);
        Loop {
            guard: random.choice([None, Some(predicate), other]).unwrap(),
            predicate,
            step: if falls { -stride } else { stride },
            flag: random.choice(["", "nsw", "nuw"]).unwrap(),
            tests_next: random.bool(),
            must_progress: random.bool(),
        }
    }

    /// A function that returns how many iterations ran.
    fn text(&self, name: usize) -> String {
        let Loop { predicate, step, flag, .. } = self;
        let guard = self.guard.map_or("eq i8 0, 0".to_owned(), |guard| format!("{guard} i8 %start, %limit"));
        let tested = if self.tests_next { "%next" } else { "%i" };
        let progress = if self.must_progress { "mustprogress" } else { "" };
        format!(
            "define internal i32 @loop{name}(i8 %start, i8 %limit) alwaysinline {progress} {{
             entry:
               %enters = icmp {guard}
               br i1 %enters, label %loop, label %exit
             loop:
               %i = phi i8 [%start, %entry], [%next, %loop]
               %count = phi i32 [0, %entry], [%counted, %loop]
               %counted = add i32 %count, 1
               %next = add {flag} i8 %i, {step}
               %more = icmp {predicate} i8 {tested}, %limit
               br i1 %more, label %loop, label %exit
             exit:
               %trips = phi i32 [0, %entry], [%counted, %loop]
               ret i32 %trips
             }}\n"
        )
    }

    /// `None` if it does not end, or branches on poison.
    fn run(&self, start: u8, limit: u8) -> Option<u32> {
        if self.guard.is_some_and(|guard| !holds(guard, start, limit)) {
            return Some(0);
        }
        let mut counter = Some(start);
        for trips in 1..=257 {
            let next = counter.and_then(|counter| match self.flag {
                "nsw" => (counter as i8).checked_add(self.step).map(|sum| sum as u8),
                "nuw" => counter.checked_add(self.step as u8),
                _ => Some(counter.wrapping_add(self.step as u8)),
            });
            if !holds(self.predicate, if self.tests_next { next } else { counter }?, limit) {
                return Some(trips);
            }
            counter = next;
        }
        None
    }
}

fn optimized(text: &str, passes: &str) -> String {
    let mut parsed = limpid_reader::read(text.as_bytes()).unwrap();
    let options = Options { detail: Detail::ALL, threads: 1, ..Options::default() };
    let pipeline = Pipeline::parse(passes).unwrap();
    let done = optimize(&mut parsed.module, &*parsed.bodies, &pipeline, &options, &mut |_| {}).unwrap();
    limpid_ir::print::module(&parsed.module, &mut *done.decoder(&parsed.module, Detail::ALL)).unwrap()
}

#[test]
fn computed_trip_counts_are_those_of_running_the_loop() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = "declare void @compare(i32, i32)\n".to_owned();
    let mut calls = 0;
    for name in 0..400 {
        let it = Loop::random(&mut random);
        text += &it.text(name);
        writeln!(text, "define void @calls{name}() {{").unwrap();
        for call in 0..16 {
            let [start, limit] = [(); 2].map(|()| match random.bool() {
                true => random.u8(..),
                false => random.choice([0u8, 128]).unwrap().wrapping_add_signed(random.i8(-4..4)),
            });
            let Some(trips) = it.run(start, limit) else { continue };
            writeln!(text, "%r{call} = call i32 @loop{name}(i8 {}, i8 {})", start as i8, limit as i8).unwrap();
            writeln!(text, "call void @compare(i32 {trips}, i32 %r{call})").unwrap();
            calls += 1;
        }
        text += "ret void\n}\n";
    }
    let closed_forms = optimized(&text, "indvars,loop-deletion");
    let folded = optimized(&closed_forms, "always-inline,instcombine,simplifycfg,instcombine");
    let (mut function, mut computed) = ("", 0);
    for line in folded.lines() {
        if line.starts_with("define") {
            function = line;
        }
        let Some((_, args)) = line.split_once("call void @compare(i32 ") else { continue };
        let (expected, found) = args.trim_end_matches(')').split_once(", i32 ").unwrap();
        if !found.starts_with('%') {
            assert_eq!(expected, found, "in {function}");
            computed += 1;
        }
    }
    assert!(computed > calls * 3 / 4, "only {computed} of {calls} trip counts were computed");
}
