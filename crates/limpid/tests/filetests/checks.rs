//! Runs a command, and matches what it printed against `CHECK` and `EXPECT` lines.

use std::path::Path;

use libtest_mimic::Failed;

use crate::pattern::{Captures, Pattern, squeeze};
use crate::script::{Check, CheckKind, Invocation};
use crate::{expected, finish, limpid};

pub fn run(path: &Path, invocation: &Invocation) -> Result<(), Failed> {
    let mut command = limpid();
    // So that messages name the file alike on every machine.
    command.current_dir(path.parent().expect("a test is in a folder"));
    command.args(&invocation.words).arg(path.file_name().expect("a test is a file"));
    if invocation.llc_flags().is_some_and(|flags| !flags.iter().any(|word| word == "-o")) {
        command.args(["-o", "-"]);
    }
    let output = finish(&mut command, invocation.status)?;
    let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    let text = without_embedded_ir(&text);
    check(text, &invocation.checks).map_err(|message| format!("{message}\n{command:?}\n{text:.6000}"))?;
    invocation.expectation.as_ref().map_or(Ok(()), |expectation| expected::compare(path, expectation, text))
}

/// Of a file of machine IR, only the machine functions are matched.
fn without_embedded_ir(text: &str) -> &str {
    match text.find("\n--- @") {
        Some(end) if text.starts_with("; limpid machine IR") => &text[end + 1..],
        _ => text,
    }
}

/// Labels are found first, and the checks between two of them see only the lines between their matches.
pub fn check(text: &str, checks: &[Check]) -> Result<(), String> {
    let lines: Vec<String> = text.lines().map(squeeze).collect();
    let mut captures = Captures::new();
    let mut start = 0;
    for group in checks.split_inclusive(|check| check.kind == CheckKind::Label) {
        match group.split_last().filter(|(last, _)| last.kind == CheckKind::Label) {
            Some((label, before)) => {
                let pattern = Pattern::compile(&label.pattern, &Captures::new())?;
                let skipped = lines[start..].iter().position(|line| pattern.find(line).is_some());
                let end = start + skipped.ok_or_else(|| label.failure(&format!("not found after line {start}")))?;
                check_section(&lines[..end], start, before, &mut captures)?;
                start = end + 1;
            }
            None => check_section(&lines, start, group, &mut captures)?,
        }
    }
    Ok(())
}

fn check_section(lines: &[String], mut next: usize, checks: &[Check], captures: &mut Captures) -> Result<(), String> {
    let mut forbidden: Vec<(Pattern, &Check)> = Vec::new();
    for check in checks {
        let pattern = Pattern::compile(&check.pattern, captures)?;
        if check.kind == CheckKind::Not {
            forbidden.push((pattern, check));
            continue;
        }
        let reach = if check.kind == CheckKind::Next { 1 } else { usize::MAX };
        let found = lines[next..].iter().take(reach).enumerate().find_map(|(at, line)| Some((at, pattern.find(line)?)));
        let (skipped, captured) = found.ok_or_else(|| check.failure(&format!("not found after line {next}")))?;
        refuse(&std::mem::take(&mut forbidden), &lines[next..next + skipped])?;
        captures.extend(captured);
        next += skipped + 1;
    }
    refuse(&forbidden, &lines[next..])
}

fn refuse(forbidden: &[(Pattern, &Check)], lines: &[String]) -> Result<(), String> {
    let found = forbidden.iter().find(|(pattern, _)| lines.iter().any(|line| pattern.find(line).is_some()));
    found.map_or(Ok(()), |(_, check)| Err(check.failure("found what CHECK-NOT forbids")))
}
