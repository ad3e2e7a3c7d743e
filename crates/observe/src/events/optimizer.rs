//! The optimizer's events: remarks, and a function's IR after a pass.

use std::fmt::{Display, Write};

use serde_json::{Value, json};

use super::fast::{SourceLocation, quote, write_yaml_head};
use super::{Event, TextStyle, Topic};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    /// Something that a pass did.
    Passed,
    /// Something that it declined.
    Missed,
    /// The reason, or figures behind it.
    Analysis,
}

/// An optimization remark, as in LLVM: its message is its arguments' values, one after another.
#[derive(Clone, Debug)]
pub struct Remark {
    pub kind: RemarkKind,
    pub pass: &'static str,
    /// What kind of remark this is, such as `TooCostly`.
    pub name: &'static str,
    pub location: Option<SourceLocation>,
    /// Keys and values. Plain text has the key `String`.
    pub args: Vec<(&'static str, String)>,
}

impl Remark {
    /// Appends plain text to the message.
    pub fn text(&mut self, text: impl Display) -> &mut Remark {
        self.arg("String", text)
    }

    /// Appends a value that tools can find by its key.
    pub fn arg(&mut self, key: &'static str, value: impl Display) -> &mut Remark {
        self.args.push((key, value.to_string()));
        self
    }

    /// Appends one document of `-pass-remarks-output`.
    pub fn write_yaml(&self, function: &str, out: &mut String) {
        write_yaml_head(&format!("{:?}", self.kind), self.pass, self.name, self.location.as_ref(), function, out);
        for (key, value) in &self.args {
            let _ = writeln!(out, "  - {:16} {}", format!("{key}:"), quote(value));
        }
        out.push_str("...\n");
    }

    pub fn message(&self) -> String {
        self.args.iter().map(|(_, value)| value.as_str()).collect()
    }
}

impl Event for Remark {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if style.topics.contains(Topic::REMARKS) {
            let (file, line, column) =
                self.location.as_ref().map_or(("<unknown>", 0, 0), |at| (&at.file, at.line, at.column));
            let _ = writeln!(out, "remark: {file}:{line}:{column}: {}", self.message());
        }
    }

    fn to_json(&self) -> Value {
        let location = self.location.as_ref().map(|at| json!({"file": at.file, "line": at.line, "column": at.column}));
        json!({
            "event": "remark",
            "kind": format!("{:?}", self.kind).to_lowercase(),
            "pass": self.pass,
            "name": self.name,
            "message": self.message(),
            "args": self.args,
            "location": location,
        })
    }
}

/// A function's IR after a pass, or as it came in.
#[derive(Clone, Debug)]
pub struct IrSnapshot {
    pub pass: &'static str,
    pub changed: bool,
    pub text: String,
}

impl IrSnapshot {
    /// What stands for the pass in the snapshot of a function as it came in.
    pub const START: &str = "start";
}

impl Event for IrSnapshot {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if style.topics.contains(Topic::IR) {
            let when = if self.pass == Self::START { "At Start".to_owned() } else { format!("After {}", self.pass) };
            let _ = writeln!(out, "; *** IR Dump {when} on {} ***\n{}", style.function, self.text);
        }
    }

    fn to_json(&self) -> Value {
        json!({"event": "ir", "pass": self.pass, "changed": self.changed, "text": self.text})
    }

    fn after_pass(&self) -> Option<&str> {
        Some(self.pass)
    }
}

/// A pass that came up under `-opt-bisect-limit`.
#[derive(Clone, Debug)]
pub struct Bisection {
    pub number: u64,
    pub pass: &'static str,
    pub runs: bool,
}

impl Event for Bisection {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        let not = if self.runs { "" } else { "NOT " };
        let _ = writeln!(out, "BISECT: {not}running pass ({}) {} on {}", self.number, self.pass, style.function);
    }

    fn to_json(&self) -> Value {
        json!({"event": "bisection", "number": self.number, "pass": self.pass, "runs": self.runs})
    }
}
