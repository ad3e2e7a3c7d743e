//! What there is to say of a module that compiles: warnings, calls that must not survive, and each frame's size.
//!
//! Those about flags come first, and then each function's in the module's order, on any number of threads.

use std::fmt::{self, Write};

use limpid_ir::metadata::Field;
use limpid_ir::{GlobalId, Inst, Md, Module, Scope};
use limpid_object::{FunctionCode, StackUsage};
use limpid_observe::events::fast::SourceLocation;

use crate::Error;

const DONT_CALL_ERROR: &str = "dontcall-error";
const DONT_CALL_WARN: &str = "dontcall-warn";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningKind {
    /// A processor or a feature is unknown.
    OptionIgnored,
    /// A frame is larger than its function's `"warn-stack-size"`.
    FrameLargerThan,
    /// A call of a `"dontcall-warn"` function survives.
    AttributeWarning,
    /// Assembly has a `.warning`.
    InlineAsm,
}

impl WarningKind {
    /// The names are those of clang's `-W` flags.
    pub const NAMES: [(&str, WarningKind); 4] = [
        ("option-ignored", WarningKind::OptionIgnored),
        ("frame-larger-than", WarningKind::FrameLargerThan),
        ("attribute-warning", WarningKind::AttributeWarning),
        ("inline-asm", WarningKind::InlineAsm),
    ];
}

/// What becomes of each kind of warning, by its number.
#[derive(Clone, Copy, Debug, Default)]
pub struct WarningPolicy {
    pub is_fatal: [bool; WarningKind::NAMES.len()],
    /// This wins over `is_fatal`.
    pub is_silenced: [bool; WarningKind::NAMES.len()],
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// `None` for an error.
    kind: Option<WarningKind>,
    location: Option<SourceLocation>,
    message: String,
}

impl Diagnostic {
    pub fn from_assembly(message: String) -> Diagnostic {
        Diagnostic { kind: Some(WarningKind::InlineAsm), location: None, message }
    }

    pub fn ignored_option(message: String) -> Diagnostic {
        Diagnostic { kind: Some(WarningKind::OptionIgnored), location: None, message }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.location {
            Some(SourceLocation { file, line, column: 0 }) => write!(f, "{file}:{line}: ")?,
            Some(SourceLocation { file, line, column }) => write!(f, "{file}:{line}:{column}: ")?,
            None => {}
        }
        f.write_str(&self.message)?;
        match self.kind {
            None | Some(WarningKind::OptionIgnored) => Ok(()),
            Some(kind) => write!(f, " [-W{}]", WarningKind::NAMES[kind as usize].0),
        }
    }
}

impl WarningPolicy {
    /// Gives a compilation's warnings to its result or to its error. Fatal ones make an error of a result.
    pub fn apply<T>(self, outcome: Result<T, Error>, diagnostics: &[Diagnostic]) -> Result<(T, Vec<String>), Error> {
        let mut warnings = Vec::new();
        let mut errors = Vec::new();
        for diagnostic in diagnostics {
            match diagnostic.kind {
                Some(kind) if self.is_silenced[kind as usize] => {}
                Some(kind) if !self.is_fatal[kind as usize] => warnings.push(diagnostic.to_string()),
                _ => errors.push(diagnostic.to_string()),
            }
        }
        match outcome {
            Ok(result) if errors.is_empty() => Ok((result, warnings)),
            Ok(_) => Err(Error::invalid(errors.join("\n")).after_warnings(warnings)),
            Err(error) => Err(error.after_warnings(warnings)),
        }
    }
}

/// Whether the module has a function that is not to be called. Only then need code be traced to its instructions.
pub fn forbids_calls(module: &Module) -> bool {
    module.attributes.sets().any(|set| set.string(DONT_CALL_ERROR).or(set.string(DONT_CALL_WARN)).is_some())
}

/// Reports each such call that has code. One in a block that was found dead has none.
pub fn check_calls(
    scope: Scope,
    code: &FunctionCode,
    mut locate: impl FnMut(Inst) -> Option<SourceLocation>,
    out: &mut Vec<Diagnostic>,
) {
    let origins = code.origins.iter().filter_map(|origin| origin.inst);
    let mut calls: Vec<Inst> = origins.filter(|&inst| scope.function[inst].opcode.is_call()).collect();
    calls.sort_unstable();
    calls.dedup();
    for inst in calls {
        let Some(callee) = scope.call(inst).global else { continue };
        let Some(decl) = scope.module[callee].as_function() else { continue };
        for (key, kind) in [(DONT_CALL_ERROR, None), (DONT_CALL_WARN, Some(WarningKind::AttributeWarning))] {
            let Some(note) = scope.module.attributes.list(decl.attrs).function().string(key) else { continue };
            let [caller, callee, note] = [scope.name(), scope.module.name(callee), note].map(String::from_utf8_lossy);
            let separator = if note.is_empty() { "" } else { ": " };
            let message = format!("in function '{caller}': call to {callee} marked \"{key}\"{separator}{note}");
            out.push(Diagnostic { kind, location: locate(inst), message });
        }
    }
}

#[inline]
pub fn check_frame(scope: Scope, stack: StackUsage, out: &mut Vec<Diagnostic>) {
    if let Some(limit) = scope.attrs().function().number("warn-stack-size").filter(|&it| stack.bytes > it) {
        out.push(large_frame(scope, stack, limit));
    }
}

#[cold]
fn large_frame(scope: Scope, stack: StackUsage, limit: u64) -> Diagnostic {
    let name = String::from_utf8_lossy(scope.name());
    Diagnostic {
        kind: Some(WarningKind::FrameLargerThan),
        location: definition_location(scope.module, scope.function.subprogram()),
        message: format!("stack frame size ({}) exceeds limit ({limit}) in function '{name}'", stack.bytes),
    }
}

/// Appends a function's line of a stack-usage file, in LLVM's format.
pub fn write_stack_usage(module: &Module, id: GlobalId, subprogram: Option<Md>, stack: StackUsage, out: &mut String) {
    let place = match definition_location(module, subprogram) {
        Some(SourceLocation { file, line, .. }) => format!("{file}:{line}"),
        None => String::from_utf8_lossy(module.text(module.source_filename)).into_owned(),
    };
    let name = String::from_utf8_lossy(module.name(id));
    let _ = writeln!(out, "{place}:{name}\t{}\t{}", stack.bytes, if stack.is_dynamic { "dynamic" } else { "static" });
}

fn definition_location(module: &Module, subprogram: Option<Md>) -> Option<SourceLocation> {
    let subprogram = module.metadata.node(subprogram?);
    let file = String::from_utf8_lossy(subprogram.node(Field::File)?.string(Field::Filename)).into_owned();
    Some(SourceLocation { file, line: subprogram.int(Field::Line) as u32, column: 0 })
}
