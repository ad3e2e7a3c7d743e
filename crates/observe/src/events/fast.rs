//! The fast selector's one event: an instruction that it handed to the DAG.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{Event, TextStyle, Topic};

/// A place in the source program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLocation {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// A miss. The selector gives the instruction's number and the cause, and the driver fills in the rest.
#[derive(Clone, Debug)]
pub struct Miss {
    /// The index of the IR instruction.
    pub inst: u32,
    /// As in the counter's name: `ShuffleVector`.
    pub opcode: &'static str,
    pub intrinsic: Option<String>,
    pub cause: &'static str,
    /// The instruction as `limpid dis` prints it, without its indent.
    pub text: String,
    pub location: Option<SourceLocation>,
}

impl Miss {
    /// The words with which LLVM reports this kind of miss.
    pub fn heading(&self) -> &'static str {
        match self.opcode {
            "Call" => "FastISel missed call",
            "Ret" | "Br" | "Switch" | "IndirectBr" | "Invoke" | "Resume" | "Unreachable" | "CallBr" => {
                "FastISel missed terminator"
            }
            _ => "FastISel missed",
        }
    }

    /// The remark without its location, as `-fast-isel-abort` also reports it.
    pub fn message(&self, function: &str) -> String {
        format!("{}:   {} (in function: {function}) [cause: {}]", self.heading(), self.text, self.cause)
    }

    /// Appends one document of `-pass-remarks-output`.
    pub fn write_yaml(&self, function: &str, out: &mut String) {
        write_yaml_head("Missed", "sdagisel", "FastISelFailure", self.location.as_ref(), function, out);
        let _ = writeln!(out, "  - String:          {}\n  - String:          ': '", self.heading());
        let _ = writeln!(out, "  - String:          {}", quote(&format!("  {}", self.text)));
        let _ = writeln!(out, "  - Cause:           {}\n...", quote(self.cause));
    }
}

/// A JSON string is a double-quoted YAML scalar, once the characters that YAML does not print are escaped too.
pub(super) fn quote(text: &str) -> String {
    let escape = |it: char| match it {
        '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}' => format!("\\u{:04x}", u32::from(it)),
        _ => it.into(),
    };
    Value::from(text).to_string().chars().map(escape).collect()
}

/// A document of `-pass-remarks-output`, up to its arguments.
pub(super) fn write_yaml_head(
    kind: &str,
    pass: &str,
    name: &str,
    location: Option<&SourceLocation>,
    function: &str,
    out: &mut String,
) {
    let _ = writeln!(out, "--- !{kind}\nPass:            {pass}\nName:            {name}");
    if let Some(SourceLocation { file, line, column }) = location {
        let _ = writeln!(out, "DebugLoc:        {{ File: {}, Line: {line}, Column: {column} }}", quote(file));
    }
    let _ = writeln!(out, "Function:        {}\nArgs:", quote(function));
}

impl Event for Miss {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if style.topics.contains(Topic::MISSES) {
            let (file, line, column) =
                self.location.as_ref().map_or(("<unknown>", 0, 0), |at| (&at.file, at.line, at.column));
            let _ = writeln!(out, "remark: {file}:{line}:{column}: {}", self.message(style.function));
        }
    }

    fn to_json(&self) -> Value {
        let location = self.location.as_ref().map(|at| json!({"file": at.file, "line": at.line, "column": at.column}));
        json!({
            "event": "miss",
            "inst": self.inst,
            "opcode": self.opcode,
            "intrinsic": self.intrinsic,
            "cause": self.cause,
            "text": self.text,
            "location": location,
        })
    }
}
