//! Compiles a target's instruction selection rules into the tables that `limpid_dag::select` interprets.
//!
//! The output is data, not code, so a thousand more rules cost the build next to nothing. Names of opcodes, registers,
//! features and generic nodes are passed through for `rustc` to check. `docs/internals/rules.md` has the language.
//!
//! [`combine`] does the same for the optimizer's rewrite rules.
//!
//! Internal to limpid: this interface changes without notice.

pub mod combine;
mod declarations;
mod families;
mod program;
mod syntax;
pub mod table;
mod tables;

use std::fmt;
use std::fs;
use std::path::Path;

use declarations::Declarations;

/// A fault in a rule file.
#[derive(Debug)]
pub struct Error {
    /// The file and line.
    pub place: String,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.place, self.message)
    }
}

impl std::error::Error for Error {}

/// Compiles every `.rules` file of a directory, in the order of their names, to Rust source.
pub fn compile_directory(directory: &Path) -> Result<String, Error> {
    compile(&read_directory(directory)?)
}

/// The path and text of every `.rules` file of a directory, in the order of their names.
fn read_directory(directory: &Path) -> Result<Vec<(String, String)>, Error> {
    let failed =
        |path: &Path, error: std::io::Error| Error { place: path.display().to_string(), message: error.to_string() };
    let mut files = Vec::new();
    for entry in fs::read_dir(directory).map_err(|error| failed(directory, error))? {
        let path = entry.map_err(|error| failed(directory, error))?.path();
        if path.extension().is_some_and(|extension| extension == "rules") {
            files.push((path.display().to_string(), fs::read_to_string(&path).map_err(|error| failed(&path, error))?));
        }
    }
    files.sort();
    Ok(files)
}

/// Compiles rule files, given as names and texts. A declaration holds in all of them.
pub fn compile(files: &[(String, String)]) -> Result<String, Error> {
    let mut declarations = Declarations::default();
    let mut rule_lines = Vec::new();
    for (file, text) in files {
        for (number, line) in (1..).zip(text.lines()) {
            let (line, comment) = line.split_once('#').unwrap_or((line, ""));
            let place = format!("{file}:{number}");
            match declarations.read(line.trim(), comment.trim()) {
                Ok(true) => {}
                Ok(false) => rule_lines.push((place, line.trim())),
                Err(message) => return Err(Error { place, message }),
            }
        }
    }
    let mut programs = Vec::new();
    for (place, line) in rule_lines {
        let mut add = || -> Result<(), String> {
            for expanded in declarations.families.expand(line)? {
                programs.extend(program::compile(&syntax::parse_rule(&expanded)?, &declarations)?);
            }
            Ok(())
        };
        add().map_err(|message| Error { place, message })?;
    }
    Ok(tables::write(programs, &declarations))
}

#[cfg(test)]
mod tests {
    fn compile(text: &str) -> Result<String, String> {
        super::compile(&[("a.rules".to_owned(), text.to_owned())]).map_err(|error| error.to_string())
    }

    #[test]
    fn a_family_repeats_a_rule_for_each_row() {
        let tables = compile("family int n = i8 8 | i16 16\nneg: (sub:{int} 0 a) => NEG{int.n}r a").unwrap();
        assert!(tables.contains("op::NEG8r") && tables.contains("op::NEG16r"));
    }

    #[test]
    fn a_larger_pattern_is_tried_first() {
        let tables = compile("plain: (sub:i8 a b) => SUB a b\nnegate: (sub:i8 0 a) => NEG a").unwrap();
        assert!(tables.find("op::NEG").unwrap() < tables.find("op::SUB").unwrap());
    }

    #[test]
    fn only_a_lopsided_pattern_is_commuted() {
        let rules =
            |pattern| compile(&format!("commutative and\nr: {pattern} => X a b")).unwrap().matches("Rule {").count();
        assert_eq!(rules("(and:i8 a b)"), 1);
        assert_eq!(rules("(and:i8 (xor a -1) b)"), 2);
    }

    #[test]
    fn faults_name_their_line() {
        assert_eq!(compile("\nr: (add:i8 a b) => ADD a c").unwrap_err(), "a.rules:2: `c` is not bound");
        assert_eq!(compile("r: (add:{x} a b) => ADD a b").unwrap_err(), "a.rules:1: there is no family `x`");
        assert!(compile("r: (add:i8 a b:odd) => ADD a b").unwrap_err().contains("`odd` is no type"));
        assert!(compile("r: (NEW:i8 a) => ADD a").unwrap_err().contains("the node `NEW` is not declared"));
    }
}
