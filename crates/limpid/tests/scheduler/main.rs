//! The scheduler's counters and traces, on a module with many regions. `tests/scheduler` has a file for each reason.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Output, Stdio};

const DIRECTIONS: [&str; 3] = ["topdown", "bottomup", "bidirectional"];

/// Functions of seeded arithmetic on loaded values, which calls cut into regions.
fn module() -> String {
    let (mut random, mut text) = (fastrand::Rng::with_seed(4), "declare void @boundary()\n".to_owned());
    for function in 0..3 {
        writeln!(text, "define void @f{function}(ptr %p, i64 %v0) {{").unwrap();
        for value in 1..150 {
            let (a, b, slot) = (random.u32(..value), random.u32(..value), random.u32(..40));
            writeln!(text, "  %p{value} = getelementptr i64, ptr %p, i64 {slot}").unwrap();
            match ["add", "mul", "xor", "sub"].get(random.usize(..6)) {
                Some(operation) => writeln!(text, "  %v{value} = {operation} i64 %v{a}, %v{b}"),
                None => writeln!(text, "  %v{value} = load i64, ptr %p{value}"),
            }
            .unwrap();
            match random.u8(..30) {
                0 => text.push_str("  call void @boundary()\n"),
                1..12 => writeln!(text, "  store i64 %v{a}, ptr %p{value}").unwrap(),
                _ => {}
            }
        }
        text.push_str("  ret void\n}\n");
    }
    text
}

fn llc(flags: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_limpid"));
    command.args(["llc", "-mtriple=x86_64-linux-gnu", "-O2", "-filetype=obj", "-verify-misched"]).args(flags);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(module().as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output
}

fn report(flags: &[&str]) -> String {
    String::from_utf8(llc(flags).stderr).unwrap()
}

/// The counters of a group, by their names within it.
fn counters(group: &str, flags: &[&str]) -> BTreeMap<String, u64> {
    let all: BTreeMap<String, u64> =
        serde_json::from_str(&report(&[flags, &["-stats", "-stats-json"]].concat())).unwrap();
    all.into_iter().filter_map(|(name, count)| Some((name.strip_prefix(group)?[1..].to_owned(), count))).collect()
}

/// The `NumInstrs…` counters and those of each queue, from nothing but the text of a trace.
fn recount(trace: &str) -> BTreeMap<String, u64> {
    let (mut counts, mut ends, mut previous) = (BTreeMap::new(), 0..0, "");
    for line in trace.lines() {
        if let Some(count) = line.strip_prefix(" RegionInstrs: ") {
            ends = 0..count.parse::<usize>().unwrap();
        } else if let Some(rest) = line.strip_prefix("Scheduling SU(") {
            let node: usize = rest.split_once(')').unwrap().0.parse().unwrap();
            let ["Pick", side, _, phase] = previous.split_whitespace().collect::<Vec<_>>()[..] else {
                panic!("no pick directly above {line}")
            };
            let index = if side == "Top" { ends.next() } else { ends.next_back() };
            let phase = if phase == "[pre-RA]" { "PreRA" } else { "PostRA" };
            let in_order = (index.unwrap() == node).then_some("InstrsInSourceOrder");
            for name in ["InstrsScheduled", side].into_iter().chain(in_order) {
                *counts.entry(format!("Num{name}{phase}")).or_default() += 1;
            }
        }
        previous = line;
    }
    counts
}

#[test]
fn the_counters_agree_with_the_trace_in_each_direction() {
    for (direction, model) in DIRECTIONS.iter().flat_map(|direction| [(direction, "generic"), (direction, "atom")]) {
        let (pre_ra, post_ra) =
            (format!("-misched-prera-direction={direction}"), format!("-misched-postra-direction={direction}"));
        let flags =
            [&pre_ra, &post_ra, "-enable-post-misched", &format!("-mtune={model}"), "-debug-only=machine-scheduler"];
        let trace = report(&flags);
        assert!(trace.matches("RegionInstrs").count() > 20);
        let (counted, recounted) = (counters("machine-scheduler", &flags[..4]), recount(&trace));
        assert!(recounted["NumInstrsInSourceOrderPreRA"] < recounted["NumInstrsScheduledPreRA"]);
        assert!(recounted["NumInstrsInSourceOrderPostRA"] < recounted["NumInstrsScheduledPostRA"]);
        for (name, count) in recounted {
            assert_eq!(counted[&name], count, "{name}, {direction} for {model}");
        }
    }
}

#[test]
fn traces_do_not_change_the_code() {
    for direction in DIRECTIONS {
        let flags = [&format!("-misched-prera-direction={direction}"), "-mtune=atom"];
        let plain = llc(&flags).stdout;
        for trace in
            ["-debug-only=machine-scheduler", "-debug-only=misched", "-trace-json=/dev/null", "-stats-per-function"]
        {
            assert!(llc(&[flags[0], flags[1], trace]).stdout == plain, "{trace} changes the code, {direction}");
        }
    }
}

#[test]
fn flags_narrow_what_is_scheduled() {
    let scheduled = |flag| counters("machine-scheduler", &[flag]).get("NumInstrsScheduledPreRA").copied().unwrap_or(0);
    let all = scheduled("-enable-misched");
    assert_eq!(scheduled("-enable-misched=false"), 0);
    assert_eq!(scheduled("-misched-cutoff=7"), 3 * 7);
    assert_eq!(scheduled("-misched-only-block=0"), all);
    assert_eq!(scheduled("-misched-only-block=1"), 0);
    let each = ["-misched-only-func=f0", "-misched-only-func=f1", "-misched-only-func=f2"].map(scheduled);
    assert_eq!(each.iter().sum::<u64>(), all);
    assert!(!each.contains(&0));
    assert!(!counters("machine-scheduler", &["-misched-regpressure=false"]).contains_key("NumRegExcessPreRA"));
    assert!(!counters("machine-scheduler", &["-misched-cluster=false"]).contains_key("NumClustered"));
}

#[test]
fn a_pending_node_says_what_it_waits_for() {
    let trace = report(&["-mtune=atom", "-misched-limit=2", "-debug-only=machine-scheduler"]);
    for why in ["): latency, for ", " is busy, for ", "): the available queue is full"] {
        assert!(trace.lines().any(|line| line.starts_with("  Pending SU(") && line.contains(why)), "{why}");
    }
}

#[test]
fn the_compact_trace_has_a_line_for_each_new_best_candidate() {
    let (compact, full) = (report(&["-debug-only=misched"]), report(&["-debug-only=machine-scheduler"]));
    for (label, reason) in [("ACANDBotQ ", "FIRST"), ("PCANDBotQ GPR:", "REG-EXCESS"), ("NCANDBotQ ", "ORDER")] {
        let is_candidate =
            |line: &&str| line.starts_with("  Cand SU(") && line.split_whitespace().nth(2) == Some(reason);
        let count = compact.lines().filter(|line| line.starts_with(label)).count();
        assert!(count > 0, "{label}");
        assert_eq!(count, full.lines().filter(is_candidate).count(), "{label}");
    }
}

#[test]
fn regions_own_up_to_the_spills_that_followed() {
    let trace = report(&["-debug-only=misched"]);
    let spills = trace.lines().filter_map(|line| line.split_once(" got ")?.1.split(' ').next()?.parse::<u64>().ok());
    assert!(spills.sum::<u64>() > 0);
    assert!(trace.lines().any(|line| line.starts_with("Peak pressure GPR: ") && line.contains("live at the peak: %")));
}
