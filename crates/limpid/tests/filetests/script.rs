//! The directives in a filetest's comments.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
pub enum CheckKind {
    Later,
    Next,
    Not,
}

#[derive(Clone)]
pub struct Check {
    pub kind: CheckKind,
    pub pattern: String,
}

/// A `RUN` or `FAIL` line, with its checks.
pub struct Invocation {
    pub words: Vec<String>,
    pub status: i32,
    pub checks: Vec<Check>,
}

/// How a self-checking `main` is built, and what it prints.
#[derive(Clone, Default)]
pub struct Program {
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
}

impl Script {
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
        let mut script = Self::default();
        // The commands from here on share the checks that follow.
        let mut group = 0;
        for line in String::from_utf8_lossy(&bytes).lines() {
            let Some((key, value)) = line.trim().strip_prefix("; ").and_then(|rest| rest.split_once(':')) else {
                continue;
            };
            let words = || shlex::split(value).ok_or_else(|| format!("a quote is not closed in: {line}"));
            let mut check = |kind| {
                let commands = script.commands.get_mut(group..).filter(|commands| !commands.is_empty());
                let commands = commands.ok_or_else(|| format!("no RUN or FAIL line comes before: {line}"))?;
                commands.iter_mut().for_each(|it| it.checks.push(Check { kind, pattern: value.trim().to_owned() }));
                Ok::<(), String>(())
            };
            match key {
                "CHECK" => check(CheckKind::Later)?,
                "CHECK-NEXT" => check(CheckKind::Next)?,
                "CHECK-NOT" => check(CheckKind::Not)?,
                _ if key.starts_with("CHECK") => return Err(format!("unknown directive: {line}")),
                "RUN" | "FAIL" => {
                    if script.commands.last().is_some_and(|last| !last.checks.is_empty()) {
                        group = script.commands.len();
                    }
                    script.commands.push(Invocation {
                        words: words()?,
                        status: (key == "FAIL").into(),
                        checks: Vec::new(),
                    });
                }
                "UNOPTIMIZED" if value.trim().is_empty() => return Err(format!("this needs its reason: {line}")),
                "UNOPTIMIZED" => script.is_unoptimized = true,
                "EXECUTE" => script.executions.push(words()?),
                "ONLY" if ["x86_64", "aarch64"].contains(&value.trim()) => script.only = Some(value.trim().to_owned()),
                "ONLY" => return Err(format!("unknown target: {line}")),
                "NEEDS-CPU" => {
                    script.program.cpu_features.extend(words()?);
                    script.only = Some("x86_64".to_owned());
                }
                "PRINTS" => *script.program.prints.get_or_insert_default() += &format!("{}\n", value.trim()),
                "LINK" => {
                    let (flags, files): (Vec<_>, Vec<_>) = words()?.into_iter().partition(|word| word.starts_with('-'));
                    script.program.linker_flags.extend(flags);
                    script.program.companions.extend(files.iter().map(|file| path.with_file_name(file)));
                }
                _ => {}
            }
        }
        if script.commands.iter().any(|command| command.checks.is_empty()) {
            return Err("a RUN or FAIL line has no CHECK".to_owned());
        }
        if script.commands.is_empty() && script.executions.is_empty() {
            script.executions.push(Vec::new());
        }
        Ok(script)
    }
}
