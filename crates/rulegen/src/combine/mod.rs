//! Compiles the optimizer's rewrite rules into the tables that `limpid_opt::simplify::rules` interprets.
//!
//! Patterns and results become data. Only guards and computed constants become Rust, which `rustc` checks.
//! `docs/manual/optimizer.md` describes the language.

mod operations;
mod syntax;
mod tables;
mod types;

use std::path::Path;

use crate::Error;
use crate::families::Families;

/// Compiles every `.rules` file of a directory, in the order of their names, to Rust source.
pub fn compile_directory(directory: &Path) -> Result<String, Error> {
    compile(&crate::read_directory(directory)?)
}

fn compile(files: &[(String, String)]) -> Result<String, Error> {
    let mut families = Families::default();
    let mut lines = Vec::new();
    for (file, text) in files {
        for (number, line) in (1..).zip(text.lines()) {
            let line = line.split_once('#').map_or(line, |(code, _)| code).trim();
            let place = format!("{file}:{number}");
            match line.strip_prefix("family ") {
                Some(family) => families.declare(family).map_err(|message| Error { place, message })?,
                None if line.is_empty() => {}
                None => lines.push((place, line)),
            }
        }
    }
    let mut tables = tables::Tables::default();
    for (place, line) in lines {
        let mut add = || -> Result<(), String> {
            for alternative in alternatives(line)? {
                for text in families.expand(&alternative)? {
                    let rule = syntax::parse(&text)?;
                    tables.add(&rule, &types::infer(&rule)?, format!("{place}: {text}"));
                }
            }
            Ok(())
        };
        add().map_err(|message| Error { place: place.clone(), message })?;
    }
    Ok(tables.write())
}

/// Expands each `{a|b}`. All those of a line go in step: the first line has the first choice of each.
fn alternatives(line: &str) -> Result<Vec<String>, String> {
    let mut pieces: Vec<Vec<&str>> = Vec::new();
    let mut rest = line;
    while let Some((open, close)) = rest.find('{').zip(rest.find('}')).filter(|(open, close)| open < close) {
        match rest[open + 1..close].contains('|') {
            true => pieces.extend([vec![&rest[..open]], rest[open + 1..close].split('|').collect()]),
            false => pieces.push(vec![&rest[..=close]]),
        }
        rest = &rest[close + 1..];
    }
    pieces.push(vec![rest]);
    let count = pieces.iter().map(Vec::len).max().unwrap_or(1);
    if pieces.iter().any(|piece| piece.len() != 1 && piece.len() != count) {
        return Err(format!("each `{{…|…}}` of this line needs {count} choices"));
    }
    Ok((0..count).map(|index| pieces.iter().map(|piece| piece[index % piece.len()]).collect()).collect())
}

#[cfg(test)]
mod tests {
    fn fault(text: &str) -> String {
        super::compile(&[("a.rules".to_owned(), text.to_owned())]).unwrap_err().to_string()
    }

    #[test]
    fn alternatives_go_in_step() {
        assert_eq!(super::alternatives("{a|b} {c} {d|}").unwrap(), ["a {c} d", "b {c} "]);
    }

    #[test]
    fn faults_name_their_line() {
        assert_eq!(fault("\n(add x 0) => y"), "a.rules:2: `y` is not bound");
        assert_eq!(fault("(add x) => x"), "a.rules:1: `add` takes 2 operands");
        assert!(fault("(shl x 1) => (add x x)").contains("`x` may be undef"));
        assert!(fault("(eq x y) => (eq (zext x) (zext y))").contains("type"));
    }
}
