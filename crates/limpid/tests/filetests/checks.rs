//! Runs a command, and matches what it printed against `CHECK` lines.

use std::path::Path;

use libtest_mimic::Failed;
use regex_lite::Regex;

use crate::script::{Check, CheckKind, Invocation};
use crate::{finish, limpid};

pub fn run(path: &Path, invocation: &Invocation) -> Result<(), Failed> {
    let mut command = limpid();
    command.args(&invocation.words).arg(path);
    if invocation.words.first().is_some_and(|word| word == "llc") && !invocation.words.iter().any(|word| word == "-o") {
        command.args(["-o", "-"]);
    }
    let output = finish(&mut command, invocation.status)?;
    let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    check(&text, &invocation.checks).map_err(|message| format!("{message}\n{command:?}\n{text:.6000}").into())
}

fn check(text: &str, checks: &[Check]) -> Result<(), String> {
    let lines: Vec<String> = text.lines().map(squeeze).collect();
    let mut next = 0;
    let mut forbidden: Vec<(Regex, &str)> = Vec::new();
    let refuse = |forbidden: &[(Regex, &str)], lines: &[String]| {
        let found = forbidden.iter().find(|(regex, _)| lines.iter().any(|line| regex.is_match(line)));
        found.map_or(Ok(()), |(_, pattern)| Err(format!("found what CHECK-NOT forbids: {pattern}")))
    };
    for Check { kind, pattern } in checks {
        let regex = compile(pattern)?;
        if *kind == CheckKind::Not {
            forbidden.push((regex, pattern));
            continue;
        }
        let reach = if *kind == CheckKind::Next { 1 } else { usize::MAX };
        let skipped = lines[next..].iter().take(reach).position(|line| regex.is_match(line));
        let skipped = skipped.ok_or_else(|| format!("not found after line {next}: {pattern}"))?;
        refuse(&std::mem::take(&mut forbidden), &lines[next..next + skipped])?;
        next += skipped + 1;
    }
    refuse(&forbidden, &lines[next..])
}

/// Any run of blanks counts as one space.
fn squeeze(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A pattern is literal text, except for regular expressions between `{{` and `}}`.
fn compile(pattern: &str) -> Result<Regex, String> {
    let pattern = squeeze(pattern);
    let (mut rest, mut regex) = (pattern.as_str(), String::new());
    while let Some((literal, (inner, after))) = rest.split_once("{{").and_then(|(a, b)| Some((a, b.split_once("}}")?)))
    {
        regex += &format!("{}(?:{inner})", regex_lite::escape(literal));
        rest = after;
    }
    Regex::new(&(regex + &regex_lite::escape(rest))).map_err(|error| format!("{pattern}: {error}"))
}
