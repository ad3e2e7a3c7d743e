//! A function's IR or machine IR, as `-print-after-all` and the debug output print it.

use std::ops::Range;
use std::rc::Rc;

use limpid_observe::events::machine::{Snapshot, SnapshotBlock};

use super::{BEFORE_SCHEDULING, END_OF_ISEL, Fit, Item, LIVE_INTERVALS, Reader, Record, leading_number};
use crate::vocabulary::intern;

/// The heading under which the lines before a machine function's first block are kept.
const PREAMBLE: &str = "frame and tables";
/// How the lines of a machine block start that are not instructions.
const NOT_CODE: &[&str] = &["successors:", "liveins:", "liveouts:", "DBG_", "}"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Level {
    Ir,
    /// The blocks of one loop or region, after a pass over those.
    Loop,
    Machine,
}

#[derive(Clone)]
pub(crate) struct Dump {
    pub pass: String,
    pub level: Level,
    /// Headings start their lines, and all else is indented. Slot indexes and lists of predecessors are left out.
    pub text: Rc<str>,
    /// The machine function's properties, such as `IsSSA`.
    properties: String,
}

impl Dump {
    /// Whether `-print-after` printed it, and not the debug output.
    pub fn is_named(&self) -> bool {
        ![END_OF_ISEL, LIVE_INTERVALS].iter().chain(&BEFORE_SCHEDULING).any(|name| self.pass.starts_with(name))
    }

    /// Whether it is the debug output's, and `next` shows the same code under its pass's name.
    pub fn is_repeated_by(&self, next: &Dump) -> bool {
        !self.is_named() && next.is_named() && self.text == next.text
    }

    pub fn has_property(&self, name: &str) -> bool {
        self.properties.split(", ").any(|property| property == name)
    }

    /// The lines that are instructions, without their indent.
    pub fn instructions(&self) -> impl Iterator<Item = &str> {
        let blocks = self.text.lines().skip_while(|line| self.level == Level::Machine && !line.starts_with("bb."));
        let indented = blocks.filter_map(|line| line.strip_prefix("  "));
        indented.filter(|line| match self.level {
            Level::Machine => {
                !NOT_CODE.iter().any(|start| line.starts_with(start)) && !line.contains("CFI_INSTRUCTION")
            }
            // A `switch`, an `invoke` and a `landingpad` run over several lines.
            _ => !line.starts_with([' ', ']']),
        })
    }

    /// The stack objects that are not at a fixed place.
    pub fn stack_objects(&self) -> u32 {
        let preamble = self.text.lines().take_while(|line| !line.starts_with("bb."));
        preamble.filter(|line| line.trim_start().strip_prefix("fi#").is_some_and(|it| !it.starts_with('-'))).count()
            as u32
    }

    /// The stores to, and the loads from, these stack objects, outside the prologue and the epilogue.
    pub fn stack_accesses(&self, objects: &Range<u32>) -> [u64; 2] {
        let mut counts = [0; 2];
        for line in self.instructions().filter(|line| !line.contains("frame-setup") && !line.contains("frame-destroy"))
        {
            for (count, marker) in counts.iter_mut().zip([" into %stack.", " from %stack."]) {
                let slots = line.split(marker).skip(1).filter_map(leading_number::<u32>);
                *count += slots.filter(|(slot, _)| objects.contains(slot)).count() as u64;
            }
        }
        counts
    }

    pub fn snapshot(&self, pass: &str) -> Snapshot {
        let mut blocks: Vec<SnapshotBlock> = Vec::new();
        for line in self.text.lines() {
            match (line.strip_prefix("  "), blocks.last_mut()) {
                (Some(text), Some(block)) => block.insts.push((text.to_owned(), None)),
                _ => blocks.push(SnapshotBlock {
                    number: line.strip_prefix("bb.").and_then(leading_number).map_or(0, |(number, _)| number),
                    heading: line.trim_end_matches(':').to_owned(),
                    successors: Vec::new(),
                    insts: Vec::new(),
                }),
            }
        }
        Snapshot { pass: intern(pass), blocks }
    }
}

/// The pass in `# *** IR Dump After Machine code sinking (machine-sink) ***:`. The new pass manager names the function
/// too: `; *** IR Dump After SROAPass on f ***`.
pub(super) fn heading(line: &str) -> Option<(String, Option<String>)> {
    let title = line.trim_start_matches(['#', ';', ' ']).strip_prefix("*** IR Dump ")?;
    let title = title.trim_end_matches(':').strip_suffix(" ***")?;
    let (when, title) = title.split_once(' ')?;
    let (pass, function) = match title.strip_suffix(')').and_then(|title| title.rsplit_once(" (")) {
        Some((name, "")) => (name, None),
        Some((_, argument)) => (argument, None),
        None => title.split_once(" on ").map_or((title, None), |(pass, function)| (pass, Some(function.to_owned()))),
    };
    Some((if when == "Before" { format!("before {pass}") } else { pass.to_owned() }, function))
}

/// Whether the line can stand between the functions of a module.
pub(super) fn is_outside_functions(line: &str) -> bool {
    let keywords = ["declare ", "attributes #", "source_filename = ", "target ", "module asm ", "uselistorder"];
    line.starts_with([';', '@', '%', '$', '!']) || keywords.iter().any(|start| line.starts_with(start))
}

pub(super) struct MachineReader {
    function: String,
    pass: String,
    properties: String,
    text: String,
    is_in_blocks: bool,
}

impl MachineReader {
    pub fn open(line: &str, pass: &str) -> Option<Self> {
        let (function, properties) = line.strip_prefix("# Machine code for function ")?.rsplit_once(':')?;
        Some(Self {
            function: function.to_owned(),
            pass: pass.to_owned(),
            properties: properties.trim().to_owned(),
            text: String::new(),
            is_in_blocks: false,
        })
    }
}

impl Reader for MachineReader {
    fn line(&mut self, line: &str) -> Fit {
        let after_slot = leading_number::<u32>(line).and_then(|(_, rest)| rest.strip_prefix("B\t"));
        let line = after_slot.or(line.strip_prefix('\t')).unwrap_or(line);
        if line.starts_with("# End machine code for function ") {
            return Fit::Last;
        }
        if line.is_empty() || line.starts_with("; predecessors:") {
            return Fit::Inside;
        }
        self.is_in_blocks |= line.starts_with("bb.");
        if !self.is_in_blocks {
            if self.text.is_empty() {
                self.text.extend([PREAMBLE, ":\n"]);
            }
            self.text += "  ";
        } else if !line.starts_with("  ") && !line.starts_with("bb.") {
            return Fit::Stray;
        }
        self.text.extend([line, "\n"]);
        Fit::Inside
    }

    fn finish(self: Box<Self>, saw_last: bool) -> Option<Item> {
        let Self { function, pass, properties, text, .. } = *self;
        let dump = Dump { pass, level: Level::Machine, text: text.into(), properties };
        Some(Item { record: Record::Dump(dump), function: Some(function), is_whole: saw_last })
    }
}

pub(super) struct IrReader {
    function: Option<String>,
    pass: String,
    level: Level,
    /// Whether it started with `define`, and so ends with a brace.
    is_definition: bool,
    text: String,
}

impl IrReader {
    pub fn open(line: &str, pass: &str) -> Option<Self> {
        let (_, name) = line.strip_prefix("define ")?.split_once('@')?;
        let name = match name.strip_prefix('"') {
            Some(quoted) => unescape(quoted.split_once('"')?.0),
            None => name.split_once('(')?.0.to_owned(),
        };
        let text = format!("{}\n", line.trim_end_matches([' ', '{']));
        Some(Self { function: Some(name), pass: pass.to_owned(), level: Level::Ir, is_definition: true, text })
    }

    /// Blocks without a `define`: a loop's or a region's, or all those of the `function` that the heading named.
    pub fn open_blocks(line: &str, pass: &str, function: Option<&str>) -> Option<Self> {
        let (level, function, text) = match line {
            "; Preheader:" | "; Loop:" => (Level::Loop, None, String::new()),
            _ => (
                function.map_or(Level::Loop, |_| Level::Ir),
                function.map(str::to_owned),
                format!("{}\n", label(line)?),
            ),
        };
        Some(Self { function, pass: pass.to_owned(), level, is_definition: false, text })
    }
}

impl Reader for IrReader {
    fn line(&mut self, line: &str) -> Fit {
        if line == "}" {
            return Fit::Last;
        }
        if line.is_empty() || line.starts_with(';') || line.trim_start().starts_with("#dbg_") {
            return Fit::Inside;
        }
        match Some(line).filter(|line| line.starts_with("  ")).or_else(|| label(line)) {
            Some(kept) => self.text.extend([kept, "\n"]),
            None if self.is_definition => return Fit::Stray,
            None => return Fit::Outside,
        }
        Fit::Inside
    }

    fn finish(self: Box<Self>, saw_last: bool) -> Option<Item> {
        let Self { function, pass, level, is_definition, text } = *self;
        let dump = Dump { pass, level, text: text.into(), properties: String::new() };
        Some(Item { record: Record::Dump(dump), function, is_whole: saw_last || !is_definition })
    }
}

/// A label with its colon, and without the comment that lists its predecessors.
fn label(line: &str) -> Option<&str> {
    let length = match line.strip_prefix('"') {
        Some(quoted) => quoted.find('"')? + 2,
        None => line.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(byte)).count(),
    };
    let rest = line[length..].strip_prefix(':')?.trim_start();
    (length > 0 && (rest.is_empty() || rest.starts_with(';'))).then(|| &line[..=length])
}

/// A quoted name spells a byte as `\5C`, and everything else in a log has it raw.
fn unescape(name: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = name;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let byte = escaped.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(plain.bytes().chain([byte.unwrap_or(b'\\')]));
        rest = if byte.is_some() { &escaped[2..] } else { escaped.strip_prefix('\\').unwrap_or(escaped) };
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}
