//! Sorting a dump only moves its lines, and no dump changes the code.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::{llc, programs, scratch};

fn source(name: &str) -> PathBuf {
    let path = scratch(name);
    std::fs::write(&path, programs::functions(7, 25).concat()).unwrap();
    path
}

/// Each DAG's heading, and the lines of its nodes.
fn graphs(log: &[u8]) -> Vec<(&str, Vec<&str>)> {
    let paragraphs = str::from_utf8(log).unwrap().split("\n\n").map(str::trim_start);
    let graphs = paragraphs.filter(|text| text.contains("selection DAG: ")).map(str::lines);
    graphs.map(|mut lines| (lines.next().unwrap(), lines.skip(1).collect())).collect()
}

/// Whether every `tN` that a line uses has had its own line before.
fn defines_before_use(lines: &[&str]) -> bool {
    let mut defined = HashSet::new();
    lines.iter().all(|line| {
        let words = line.split(|letter: char| !letter.is_ascii_alphanumeric());
        let mut nodes = words.filter_map(|word| word.strip_prefix('t')?.parse::<u32>().ok());
        let own = nodes.next().unwrap();
        nodes.all(|used| defined.contains(&used)) && defined.insert(own)
    })
}

#[test]
fn a_sorted_dump_has_the_same_lines_with_each_node_before_its_uses() {
    let source = source("sorted.ll");
    let plain = llc(&source, &["-O2", "-debug-only=isel-dump"]).stderr;
    let sorted = llc(&source, &["-O2", "-debug-only=isel-dump", "-dump-sorted-dags"]).stderr;
    let (plain, sorted) = (graphs(&plain), graphs(&sorted));
    assert_eq!(plain.len(), sorted.len());
    assert!(plain.iter().any(|(_, lines)| !defines_before_use(lines)), "no dump needed sorting");
    for ((heading, mut plain), (sorted_heading, mut sorted)) in plain.into_iter().zip(sorted) {
        assert_eq!(heading, sorted_heading);
        assert!(defines_before_use(&sorted), "{heading}\n{}", sorted.join("\n"));
        assert_eq!(plain.last(), sorted.last(), "{heading}: the root is last");
        plain.sort_unstable();
        sorted.sort_unstable();
        assert_eq!(plain, sorted, "{heading}");
    }
}

#[test]
fn dumps_repeat_exactly_and_leave_the_object_unchanged() {
    let source = source("unchanged.ll");
    let quiet = llc(&source, &["-O2"]).stdout;
    let directory = format!("-dump-dir={}", scratch("dumps").display());
    for flag in ["-dump-sorted-dags", "-filter-print-funcs=f3", "-verify-machineinstrs", &directory] {
        let [first, second] = [(); 2].map(|()| llc(&source, &["-O2", "-debug-only=isel", flag]));
        assert!(first.stdout == quiet, "{flag} changes the object");
        assert!(first.stderr == second.stderr, "{flag} gives two different dumps");
    }
    let names = std::fs::read_dir(scratch("dumps")).unwrap().map(|entry| entry.unwrap().path());
    let drawings: Vec<_> = names.filter(|path| path.extension().is_some_and(|it| it == "dot")).collect();
    assert!(std::fs::read_to_string(&drawings[0]).unwrap().starts_with("digraph"));
}
