//! Turns lines into records. This file finds where each section starts and ends; the others read one kind each.
//!
//! The line that opens a section is known without context, and closes the section before it. So a damaged section costs
//! only itself, and reading can start at any record.

mod chatter;
pub(crate) mod code;
pub(crate) mod dag;
pub(crate) mod remark;
pub(crate) mod schedule;
mod statistics;

use limpid_observe::events::schedule::Phase;
use limpid_observe::statistics::Row;

use self::code::{Dump, IrReader, MachineReader};
use self::dag::{Dag, DagReader, Rewrites};
use self::remark::{Remark, TextReader, YamlReader};
use self::schedule::{RegionReader, ScheduledRegion};
use self::statistics::{JsonReader, TableReader};
use crate::file::Line;

/// The most lines of a crash report that are kept.
const CRASH_LINES: usize = 60;
/// The most bytes of inline assembly in one node, which bounds what a stray quote can swallow.
const MAX_ASSEMBLY_BYTES: usize = 1 << 20;

/// The names of the dumps that debug output has, where no pass is named.
pub(crate) const END_OF_ISEL: &str = "instruction selection";
pub(crate) const BEFORE_SCHEDULING: [&str; 2] = ["before pre-RA scheduling", "before post-RA scheduling"];
const LIVE_INTERVALS: &str = "the pass that printed live intervals";
const UNTITLED: &str = "an unnamed pass";

pub(crate) enum Record {
    /// `=== f`, which opens a function's selection.
    Selection,
    Dag(Dag),
    Dump(Dump),
    Region(ScheduledRegion),
    Remark(Remark),
    Counters(Vec<Row>),
    Crash(Vec<String>),
}

pub(crate) struct Item {
    pub record: Record,
    /// `None` if the record does not say.
    pub function: Option<String>,
    /// False if the section stops before its end.
    pub is_whole: bool,
}

/// Where a line stands to the open section.
enum Fit {
    Inside,
    /// It is the section's last line.
    Last,
    /// The section ended before it.
    Outside,
    /// The section cannot read it, but goes on.
    Stray,
}

trait Reader {
    fn line(&mut self, line: &str) -> Fit;

    /// `None` if there is nothing to keep. `saw_last` says whether a line was [`Fit::Last`].
    fn finish(self: Box<Self>, saw_last: bool) -> Option<Item>;

    fn is_crash_report(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub(crate) struct Parser {
    /// The open section, and its offset.
    section: Option<(Box<dyn Reader>, u64)>,
    /// The pass that the last heading named.
    pass: Option<String>,
    /// Whether that heading can have IR under it, and the function that it named.
    ir_heading: Option<Option<String>>,
    is_post_ra: bool,
    /// The function and block of the last DAG, for a heading that names neither.
    last_dag: dag::Owner,
    rewrites: Rewrites,
    /// A node's line so far, while its inline assembly runs over several.
    unfinished_node: Option<String>,
    /// The finished records, each with its offset.
    pub items: Vec<(Item, u64)>,
}

impl Parser {
    /// For reading from the start of a record. A dump's pass is named on a line before that.
    pub fn resume(pass: Option<&str>) -> Self {
        let is_post_ra = pass == Some(BEFORE_SCHEDULING[Phase::PostRa as usize]);
        Self { pass: pass.map(str::to_owned), ir_heading: pass.map(|_| None), is_post_ra, ..Self::default() }
    }

    /// Returns whether the line is understood. A last line without its ending is read only if it is surely whole.
    pub fn feed(&mut self, line: &Line) -> bool {
        if !line.is_terminated && !is_closing(line.text) {
            return true;
        }
        let text = match self.unfinished_node.take() {
            Some(mut start) if start.len() < MAX_ASSEMBLY_BYTES && !dag::is_heading(line.text) => {
                start.extend(["\\n", line.text]);
                if !dag::closes_symbol(line.text) {
                    self.unfinished_node = Some(start);
                    return true;
                }
                return self.read(&start, line.offset);
            }
            _ => line.text,
        };
        if dag::has_open_symbol(text) {
            self.unfinished_node = Some(text.to_owned());
            return true;
        }
        self.read(text, line.offset)
    }

    /// Returns whether something was announced or begun that gave no record.
    pub fn finish(&mut self) -> bool {
        let count = self.items.len() + usize::from(self.section.is_some());
        self.close(false);
        self.items.len() < count || self.unfinished_node.is_some() || self.pass.is_some() && self.ir_heading.is_none()
    }

    fn read(&mut self, line: &str, offset: u64) -> bool {
        if !line.is_empty() && !line.starts_with([' ', '\t']) && self.open(line, offset) {
            return true;
        }
        match self.section.as_mut().map(|(reader, _)| reader.line(line)) {
            Some(Fit::Inside) => true,
            Some(Fit::Last) => {
                self.close(true);
                true
            }
            Some(Fit::Stray) => chatter::is_known(line),
            Some(Fit::Outside) | None => {
                self.close(false);
                self.between_sections(line, offset)
            }
        }
    }

    fn close(&mut self, saw_last: bool) {
        if let Some((reader, offset)) = self.section.take() {
            self.items.extend(reader.finish(saw_last).map(|item| (item, offset)));
        }
    }

    fn start(&mut self, reader: impl Reader + 'static, offset: u64) {
        self.close(false);
        self.section = Some((Box::new(reader), offset));
    }

    /// Acts on a line that opens a section or names the next, and says whether this is one.
    fn open(&mut self, line: &str, offset: u64) -> bool {
        if let Some((pass, function)) = code::heading(line) {
            self.close(false);
            self.pass = Some(pass);
            self.ir_heading = (!line.starts_with('#')).then_some(function);
        } else if let Some(pass) = self.debug_heading(line) {
            self.close(false);
            self.pass = Some(pass.to_owned());
            self.ir_heading = None;
        } else if let Some(reader) = MachineReader::open(line, self.pass.as_deref().unwrap_or(UNTITLED)) {
            self.start(reader, offset);
            self.pass = None;
            self.ir_heading = None;
        } else if let Some(reader) = self.ir_heading.as_ref().and_then(|_| IrReader::open(line, self.pass.as_ref()?)) {
            self.start(reader, offset);
        } else if let Some(function) = line.strip_prefix("=== ") {
            self.close(false);
            self.pass = None;
            self.ir_heading = None;
            self.is_post_ra = false;
            self.last_dag = dag::Owner { function: function.to_owned(), ..dag::Owner::default() };
            let item = Item { record: Record::Selection, function: Some(function.to_owned()), is_whole: true };
            self.items.push((item, offset));
        } else if let Some(reader) = DagReader::open(line, &mut self.last_dag, &mut self.rewrites) {
            self.start(reader, offset);
        } else if line == "********** MI Scheduling **********" {
            self.start(RegionReader::new(if self.is_post_ra { Phase::PostRa } else { Phase::PreRa }), offset);
        } else if let Some(reader) = TextReader::open(line) {
            self.start(reader, offset);
        } else if let Some(reader) = YamlReader::open(line) {
            self.start(reader, offset);
        } else if let Some(reader) = JsonReader::open(line) {
            self.start(reader, offset);
        } else if is_crash(line) {
            // The lines of one report are one section.
            if !self.section.as_ref().is_some_and(|(reader, _)| reader.is_crash_report()) {
                self.start(CrashReader(Vec::new()), offset);
            }
            return false;
        } else {
            return false;
        }
        true
    }

    fn debug_heading(&mut self, line: &str) -> Option<&'static str> {
        match line {
            "*** MachineFunction at end of ISel ***" => Some(END_OF_ISEL),
            "********** INTERVALS **********" if self.pass.is_none() => Some(LIVE_INTERVALS),
            "Before MISched:" | "Before post-MI-sched:" => {
                self.is_post_ra = line.contains("post");
                Some(BEFORE_SCHEDULING[usize::from(self.is_post_ra)])
            }
            _ => None,
        }
    }

    fn between_sections(&mut self, line: &str, offset: u64) -> bool {
        if line.trim() == "... Statistics Collected ..." {
            self.start(TableReader::default(), offset);
            return true;
        }
        if let (Some(function), Some(pass)) = (&self.ir_heading, &self.pass) {
            if let Some(reader) = IrReader::open_blocks(line, pass, function.as_deref()) {
                self.start(reader, offset);
                return true;
            }
            if code::is_outside_functions(line) {
                return true;
            }
        }
        self.rewrites.read(line) || chatter::is_known(line)
    }
}

/// Whether a line ends a section, and so cannot be the start of a longer one.
pub(crate) fn is_closing(line: &str) -> bool {
    line.is_empty()
        || matches!(line, "}" | "...")
        || line.starts_with('{') && line.ends_with('}')
        || line.starts_with("# End machine code") && line.ends_with('.')
}

fn is_crash(line: &str) -> bool {
    let starts =
        ["LLVM ERROR: ", "PLEASE submit a bug report", "Stack dump:", "UNREACHABLE executed", "*** Bad machine"];
    starts.iter().any(|start| line.starts_with(start)) || line.ends_with("' failed.") && line.contains("Assertion `")
}

struct CrashReader(Vec<String>);

impl Reader for CrashReader {
    fn line(&mut self, line: &str) -> Fit {
        if self.0.len() == CRASH_LINES {
            return Fit::Stray;
        }
        self.0.push(line.to_owned());
        Fit::Inside
    }

    fn finish(self: Box<Self>, _: bool) -> Option<Item> {
        Some(Item { record: Record::Crash(self.0), function: None, is_whole: true })
    }

    fn is_crash_report(&self) -> bool {
        true
    }
}

/// Splits off the number that `text` starts with.
fn leading_number<T: std::str::FromStr>(text: &str) -> Option<(T, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}
