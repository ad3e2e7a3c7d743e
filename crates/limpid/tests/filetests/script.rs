//! The directives in a filetest's comments.

use std::ops::Range;
use std::path::{Path, PathBuf};

const DIRECTIVES: [&str; 14] = [
    "CHECK",
    "CHECK-LABEL",
    "CHECK-NEXT",
    "CHECK-NOT",
    "EXECUTE",
    "EXPECT",
    "FAIL",
    "LINK",
    "NEEDS-CPU",
    "NEEDS-LINKER",
    "ONLY",
    "PRINTS",
    "RUN",
    "UNOPTIMIZED",
];

#[derive(Clone, Copy, PartialEq)]
pub enum CheckKind {
    Later,
    Next,
    Not,
    Label,
}

#[derive(Clone)]
pub struct Check {
    pub kind: CheckKind,
    pub pattern: String,
    /// In the test, from 1.
    line: usize,
}

impl Check {
    pub fn failure(&self, problem: &str) -> String {
        format!("line {}: {problem}: {}", self.line, self.pattern)
    }
}

/// A run of `EXPECT` lines.
pub struct Expectation {
    /// How many commands come before its own.
    pub number: usize,
    /// The test's lines that it takes, from 0.
    pub span: Range<usize>,
    pub lines: Vec<String>,
}

/// A `RUN` or `FAIL` line, with its checks.
pub struct Invocation {
    pub words: Vec<String>,
    pub status: i32,
    pub checks: Vec<Check>,
    pub expectation: Option<Expectation>,
}

impl Invocation {
    pub fn llc_flags(&self) -> Option<&[String]> {
        self.words.split_first().filter(|(subcommand, _)| *subcommand == "llc").map(|(_, flags)| flags)
    }

    fn is_checked(&self) -> bool {
        !self.checks.is_empty() || self.expectation.is_some()
    }
}

/// How a self-checking `main` is built, and what it prints.
#[derive(Clone, Default)]
pub struct Program {
    /// Files beside the test.
    pub companions: Vec<PathBuf>,
    pub linker_flags: Vec<String>,
    pub cpu_features: Vec<String>,
    pub prints: Option<String>,
}

#[derive(Default)]
pub struct Script {
    pub commands: Vec<Invocation>,
    /// The flags of each `EXECUTE` line.
    pub executions: Vec<Vec<String>>,
    pub program: Program,
    /// The one target that `main` is for.
    pub only: Option<String>,
    /// Whether `main` relies on what an optimizer may change.
    pub is_unoptimized: bool,
    /// Whether `main` relies on what only a static linker gives, so that the JIT cannot run it.
    pub needs_linker: bool,
    /// The commands from here on share the checks that follow.
    group: usize,
}

impl Script {
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
        Self::parse(&String::from_utf8_lossy(&bytes))
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let mut script = Self::default();
        for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            let applied =
                directive(line).and_then(|it| it.map_or(Ok(()), |(key, value)| script.add(key, value, index)));
            applied.map_err(|problem| format!("line {}: {problem}: {line}", index + 1))?;
        }
        if !script.commands.iter().all(Invocation::is_checked) {
            return Err("a RUN or FAIL line has no CHECK or EXPECT".to_owned());
        }
        if script.commands.is_empty() && script.executions.is_empty() {
            script.executions.push(Vec::new());
        }
        Ok(script)
    }

    fn add(&mut self, key: &str, value: &str, index: usize) -> Result<(), String> {
        let words = || shlex::split(value).ok_or("a quote is not closed");
        match key {
            "CHECK" => self.add_check(CheckKind::Later, value, index)?,
            "CHECK-NEXT" => self.add_check(CheckKind::Next, value, index)?,
            "CHECK-NOT" => self.add_check(CheckKind::Not, value, index)?,
            "CHECK-LABEL" => self.add_check(CheckKind::Label, value, index)?,
            "EXPECT" => self.add_expected_line(value, index)?,
            "RUN" | "FAIL" => {
                if self.commands.last().is_some_and(Invocation::is_checked) {
                    self.group = self.commands.len();
                }
                let status = (key == "FAIL").into();
                self.commands.push(Invocation { words: words()?, status, checks: Vec::new(), expectation: None });
            }
            "UNOPTIMIZED" | "NEEDS-LINKER" if value.trim().is_empty() => return Err("this needs its reason".to_owned()),
            "UNOPTIMIZED" => self.is_unoptimized = true,
            "NEEDS-LINKER" => self.needs_linker = true,
            "EXECUTE" => self.executions.push(words()?),
            "ONLY" if ["x86_64", "aarch64"].contains(&value.trim()) => self.only = Some(value.trim().to_owned()),
            "ONLY" => return Err("unknown target".to_owned()),
            "NEEDS-CPU" => {
                self.program.cpu_features.extend(words()?);
                self.only = Some("x86_64".to_owned());
            }
            "PRINTS" => *self.program.prints.get_or_insert_default() += &format!("{}\n", value.trim()),
            "LINK" => {
                let (flags, files): (Vec<_>, Vec<_>) = words()?.into_iter().partition(|word| word.starts_with('-'));
                self.program.linker_flags.extend(flags);
                self.program.companions.extend(files.into_iter().map(PathBuf::from));
            }
            _ => unreachable!("each directive is handled"),
        }
        Ok(())
    }

    fn add_check(&mut self, kind: CheckKind, pattern: &str, index: usize) -> Result<(), &'static str> {
        if self.commands.is_empty() {
            return Err("no RUN or FAIL line comes before");
        }
        if pattern.trim().is_empty() {
            return Err("an empty pattern matches anything");
        }
        let check = Check { kind, pattern: pattern.trim().to_owned(), line: index + 1 };
        self.commands[self.group..].iter_mut().for_each(|command| command.checks.push(check.clone()));
        Ok(())
    }

    fn add_expected_line(&mut self, line: &str, index: usize) -> Result<(), &'static str> {
        let number = self.group;
        let [command] = &mut self.commands[number..] else {
            return Err("EXPECT needs one RUN or FAIL line of its own");
        };
        let expectation = command.expectation.get_or_insert(Expectation { number, span: index..index, lines: vec![] });
        if expectation.span.end != index {
            return Err("a command's EXPECT lines must stand together");
        }
        expectation.span.end += 1;
        let line = line.strip_prefix(' ').unwrap_or(line).trim_end();
        expectation.lines.extend((!line.is_empty()).then(|| line.to_owned()));
        Ok(())
    }
}

/// The directive on a line and what follows its colon. Whatever looks like one, and would do nothing, is an error.
fn directive(line: &str) -> Result<Option<(&str, &str)>, String> {
    let Some((code, comment)) = line.split_once(';') else { return Ok(None) };
    let comment = comment.trim_start_matches([';', ' ', '\t']);
    let end = comment.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').unwrap_or(comment.len());
    let (word, rest) = comment.split_at(end);
    let value = rest.trim_start().strip_prefix(':');
    if DIRECTIVES.contains(&word) {
        return match value {
            _ if !code.trim().is_empty() => Err("a directive needs a line of its own".to_owned()),
            None => Err("a colon must follow the directive".to_owned()),
            Some(value) => Ok(Some((word, value))),
        };
    }
    let upper = word.to_uppercase();
    let distances = DIRECTIVES.iter().map(|known| (strsim::damerau_levenshtein(&upper, known), known));
    let (distance, nearest) = distances.min().expect("there are directives");
    let is_shouted = word.len() > 2 && word == upper && word.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_slip = value.is_some() && (is_shouted || distance == 0 || upper.starts_with("CHECK-"));
    match is_slip && code.trim().is_empty() {
        true => Err(format!("unknown directive; did you mean {nearest}?")),
        false => Ok(None),
    }
}
