//! What the optimizer did to one function: its IR and properties after each pass that changed it, and the remarks.
//!
//! Passes times lines can be far more than the function that is left, so each history has an allowance of bytes.

use std::collections::BTreeMap;
use std::path::Path;

use limpid_ir::metadata::Field;
use limpid_ir::{Md, Module, Scope};
use limpid_observe::events::optimizer::{IrSnapshot, Remark};
use limpid_observe::{Event, TextStyle};
use limpid_properties::{Counts, Set, Thresholds, analyse_function};
use serde_json::{Value, json};

use crate::detail::{Texts, typed};
use crate::ir::source_line;
use crate::sources::{Sources, short_names};

/// Roughly the bytes of a line's number in the page, and those of a remark besides its texts.
const BYTES_PER_NUMBER: usize = 5;
const BYTES_PER_REMARK: usize = 100;

/// What must be read from a snapshot while its function is still there.
#[derive(Debug)]
struct Annotation {
    properties: Vec<u32>,
    /// The `DIFile`s of its instructions.
    files: Vec<Md>,
}

impl Event for Annotation {
    fn write_text(&self, _: TextStyle, _: &mut String) {}

    fn to_json(&self) -> Value {
        json!({"event": "properties", "values": self.properties})
    }
}

/// The event that [`history`] expects after each snapshot.
pub fn annotate(scope: Scope<'_>) -> Box<dyn Event> {
    let counts: Counts = analyse_function(scope, &Thresholds::default());
    let mut files = Vec::new();
    for (file, _) in scope.function.body().filter_map(|inst| source_line(scope, inst)) {
        if !files.contains(&file) {
            files.push(file);
        }
    }
    Box::new(Annotation { properties: Set::Detailed.properties().map(|it| counts[it]).collect(), files })
}

/// The JSON text of a `History`, of about `allowance` bytes at most. Remarks may take half of them.
pub fn history(module: &Module, events: &[Box<dyn Event>], allowance: usize, sources: &mut Sources) -> String {
    let files = events.iter().filter_map(|event| typed::<Annotation>(&**event)).flat_map(|it| &it.files);
    let files: BTreeMap<&[u8], Md> =
        files.map(|&file| (module.metadata.node(file).string(Field::Filename), file)).collect();
    let locations = events.iter().filter_map(|event| typed::<Remark>(&**event)?.location.as_ref());
    let file_names = short_names(locations.map(|at| Path::new(&at.file)));
    let mut remarks = Vec::new();
    let mut left_out = 0;
    let mut spent = 0;
    let mut step = 0;
    for event in events {
        step += usize::from(typed::<Annotation>(&**event).is_some());
        let Some(remark) = typed::<Remark>(&**event) else { continue };
        if spent > allowance / 2 {
            left_out += 1;
            continue;
        }
        let location = remark.location.as_ref().filter(|at| at.line != 0);
        let file = location.and_then(|at| files.get(at.file.as_bytes()));
        let text = location.zip(file).map(|(at, &file)| sources.line(module.metadata.node(file), at.line));
        let message = remark.message();
        spent += BYTES_PER_REMARK + message.len() + text.and_then(Result::ok).map_or(0, str::len);
        remarks.push(json!({
            "kind": format!("{:?}", remark.kind).to_lowercase(),
            "pass": remark.pass,
            "message": message,
            "step": step,
            "file": location.map(|at| &file_names[Path::new(&at.file)]),
            "line": location.map(|at| at.line),
            "text": text.and_then(Result::ok),
            "missing": text.and_then(Result::err),
        }));
    }
    let mut texts = Texts::default();
    let steps = steps(events, &mut texts, allowance.saturating_sub(spent));
    json!({"texts": texts.texts, "steps": steps, "remarks": remarks, "remarksLeftOut": left_out}).to_string()
}

/// A step whose lines do not fit has only its properties.
fn steps<'a>(events: &'a [Box<dyn Event>], texts: &mut Texts<'a>, mut allowance: usize) -> Vec<Value> {
    let mut last: &[u32] = &[];
    let mut steps = Vec::new();
    for pair in events.windows(2) {
        let (Some(snapshot), Some(annotation)) = (typed::<IrSnapshot>(&*pair[0]), typed::<Annotation>(&*pair[1]))
        else {
            continue;
        };
        let lines: Vec<&str> = snapshot.text.lines().filter_map(shown_part).collect();
        let cost = lines.iter().map(|line| BYTES_PER_NUMBER + if texts.has(line) { 0 } else { line.len() }).sum();
        let numbers = allowance.checked_sub(cost).map(|left| {
            allowance = left;
            Vec::from_iter(lines.into_iter().map(|line| texts.number(line)))
        });
        let values = annotation.properties.iter().enumerate();
        let changed = Vec::from_iter(values.filter(|&(index, value)| last.get(index).unwrap_or(&0) != value));
        steps.push(json!({"pass": snapshot.pass, "lines": numbers, "properties": changed}));
        last = &annotation.properties;
    }
    steps
}

/// Attachments and debug records are numbers that the page has nothing for.
fn shown_part(line: &str) -> Option<&str> {
    let is_shown = !line.is_empty() && !line.trim_start().starts_with("#dbg_");
    // A string has no quote but those around it.
    let mut ends = line.match_indices(", !").map(|(at, _)| &line[..at]);
    is_shown.then(|| ends.find(|before| before.matches('"').count() % 2 == 0).unwrap_or(line))
}
