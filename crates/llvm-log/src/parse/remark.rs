//! Remarks, as diagnostics and as the YAML of `-pass-remarks-output`.

use limpid_observe::events::fast::Miss;
use yaml_rust2::{Yaml, YamlLoader};

use super::{Fit, Item, Reader, Record, chatter};

/// How the fast selector's remarks start, and what we call the cause of each.
const MISSES: [(&str, &str); 4] = [
    ("FastISel missed call", "call"),
    ("FastISel missed terminator", "terminator"),
    ("FastISel missed", "instruction"),
    ("FastISel didn't lower all arguments", "arguments"),
];
const NOWHERE: &str = "<unknown>:0:0";

#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    /// `main.c:3:14`
    pub location: Option<String>,
    /// Only YAML and clang name the pass.
    pub pass: Option<String>,
    pub message: String,
    pub(crate) form: Form,
}

/// One remark can be in a log in each of these forms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Diagnostic,
    /// The line that `-debug-only=isel` prints for a miss.
    Debug,
    Yaml,
}

impl Remark {
    /// A log does not number instructions, so `inst` is 0.
    pub fn miss(&self) -> Option<Miss> {
        let (rest, cause) =
            MISSES.iter().find_map(|&(start, cause)| Some((self.message.strip_prefix(start)?, cause)))?;
        let text = rest.trim_start_matches([':', ' ']).lines().next();
        let text = text.or(self.location.as_deref()).unwrap_or("(the log does not say which)");
        Some(Miss { inst: 0, opcode: "", intrinsic: None, cause, text: text.to_owned(), location: None })
    }
}

impl std::fmt::Display for Remark {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.location.iter().chain(&self.pass).try_for_each(|part| write!(f, "{part}: "))?;
        f.write_str(&self.message)
    }
}

pub(super) struct TextReader {
    remark: Remark,
    /// Whether lines that are not indented belong to it too, up to an empty one.
    is_listing: bool,
}

impl TextReader {
    /// llc prints `remark: main.c:3:14: …`, and clang `main.c:3:14: remark: … [-Rpass=name]`.
    pub fn open(line: &str) -> Option<Self> {
        let (location, message, form) = if let Some(rest) = line.strip_prefix("remark: ") {
            // A label in IR can be called `remark` too.
            let (location, message) = rest.split_once(": ").filter(|_| !rest.starts_with(' '))?;
            (location, message, Form::Diagnostic)
        } else if MISSES.iter().any(|(start, _)| line.starts_with(start)) {
            (NOWHERE, line, Form::Debug)
        } else {
            let (location, message) = line.split_once(": remark: ").filter(|_| !line.starts_with(['@', '!']))?;
            (location, message, Form::Diagnostic)
        };
        let flagged = message.strip_suffix(']').and_then(|it| it.rsplit_once(" [-Rpass"));
        let pass = flagged.and_then(|(_, flag)| Some(flag.split_once('=')?.1.to_owned()));
        let message = flagged.map_or(message, |(message, _)| message);
        let location = (location != NOWHERE).then(|| location.to_owned());
        let is_listing = message.is_empty() || message.starts_with("BasicBlock: ");
        Some(Self { remark: Remark { location, pass, message: message.to_owned(), form }, is_listing })
    }
}

impl Reader for TextReader {
    fn line(&mut self, line: &str) -> Fit {
        if !self.is_listing && !line.starts_with("  ") || chatter::is_known(line) && !line.contains("to label") {
            return Fit::Outside;
        }
        self.remark.message.extend(["\n", line]);
        Fit::Inside
    }

    fn finish(self: Box<Self>, _: bool) -> Option<Item> {
        let mut remark = self.remark;
        let between = |start, end| Some(remark.message.split_once(start)?.1.split(end).next()?.to_owned());
        let suffixed = between(" (in function: ", ")");
        let function = suffixed.clone().or(between(" in function '", "'")).or(between("\nFunction: ", "\n"));
        let function = function.or(between(": Function: ", ": "));
        if let Some(name) = suffixed {
            remark.message = remark.message.replace(&format!(" (in function: {name})"), "");
        }
        remark.message = remark.message.trim().to_owned();
        Some(Item { record: Record::Remark(remark), function, is_whole: true })
    }
}

pub(super) struct YamlReader(String);

impl YamlReader {
    pub fn open(line: &str) -> Option<Self> {
        line.starts_with("--- !").then(|| Self(String::new()))
    }

    fn parse(&self) -> Option<(Remark, Option<String>)> {
        let document = YamlLoader::load_from_str(&self.0).ok()?.pop()?;
        let at = &document["DebugLoc"];
        let location = ["File", "Line", "Column"].map(|key| scalar(&at[key])).into_iter().collect::<Option<Vec<_>>>();
        // An argument is its one value, and may have a location of its own after that.
        let arguments = document["Args"].as_vec().into_iter().flatten();
        let message: String = arguments.filter_map(|it| scalar(it.as_hash()?.front()?.1)).collect();
        let function = scalar(&document["Function"]);
        let suffix = format!(" (in function: {})", function.as_deref().unwrap_or_default());
        let remark = Remark {
            location: location.map(|parts| parts.join(":")),
            pass: Some(scalar(&document["Pass"])?),
            message: message.replace(&suffix, "").trim().to_owned(),
            form: Form::Yaml,
        };
        Some((remark, function))
    }
}

fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(truth) => Some(truth.to_string()),
        _ => None,
    }
}

impl Reader for YamlReader {
    fn line(&mut self, line: &str) -> Fit {
        if line == "..." {
            return Fit::Last;
        }
        self.0.extend([line, "\n"]);
        Fit::Inside
    }

    fn finish(self: Box<Self>, saw_last: bool) -> Option<Item> {
        // What is not a remark is shown as it stands.
        let (remark, function) = self.parse().unwrap_or_else(|| {
            (Remark { location: None, pass: None, message: self.0.trim().to_owned(), form: Form::Yaml }, None)
        });
        Some(Item { record: Record::Remark(remark), function, is_whole: saw_last })
    }
}
