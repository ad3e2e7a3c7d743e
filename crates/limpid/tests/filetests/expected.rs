//! `EXPECT` lines: a command's whole output, which `cargo xtask update` writes.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use libtest_mimic::Failed;

use crate::script::{Expectation, Script};

/// If this is set, a difference changes the file in place of failing.
const UPDATE_VARIABLE: &str = "LIMPID_UPDATE_EXPECTED";

/// The runs of one file may be on several threads.
static REWRITING: Mutex<()> = Mutex::new(());

pub fn compare(path: &Path, expectation: &Expectation, output: &str) -> Result<(), Failed> {
    let lines: Vec<String> = output.lines().map(|line| line.replace('\t', " ").trim_end().to_owned()).collect();
    let lines: Vec<&str> = lines.iter().map(String::as_str).filter(|line| !line.is_empty()).collect();
    if lines == expectation.lines {
        return Ok(());
    }
    if std::env::var_os(UPDATE_VARIABLE).is_some() {
        let _guard = REWRITING.lock().unwrap_or_else(PoisonError::into_inner);
        let text = rewritten(&std::fs::read_to_string(path)?, expectation.number, &lines)?;
        return Ok(std::fs::write(path, text)?);
    }
    let same = lines.iter().zip(&expectation.lines).take_while(|(printed, expected)| printed == expected).count();
    Err(format!(
        "line {}: expected: {}\n printed: {}\nIf that is right, run `cargo xtask update`.\n{output:.6000}",
        expectation.span.start + same + 1,
        expectation.lines.get(same).map_or("(no more)", String::as_str),
        lines.get(same).unwrap_or(&"(no more)"),
    )
    .into())
}

/// `text` with other `lines` in its run of `EXPECT`s of this number.
pub fn rewritten(text: &str, number: usize, lines: &[&str]) -> Result<String, String> {
    let script = Script::parse(text)?;
    let mut expectations = script.commands.iter().filter_map(|command| command.expectation.as_ref());
    let span = &expectations.find(|it| it.number == number).ok_or("the file has changed")?.span;
    let mut all: Vec<String> = text.lines().map(str::to_owned).collect();
    let lines = if lines.is_empty() { &[""] } else { lines };
    all.splice(span.clone(), lines.iter().map(|line| format!("; EXPECT: {line}").trim_end().to_owned()));
    Ok(all.join("\n") + "\n")
}
