//! The counters that `-stats` prints at exit, as a table or as JSON.

use limpid_observe::TABLE;
use limpid_observe::statistics::Row;
use serde_json::{Map, Value};

use super::{Fit, Item, Reader, Record, leading_number};
use crate::vocabulary::intern;

/// JSON has names alone, and the table descriptions alone. Where limpid has the same counter, it knows the other.
fn row(group: &str, name: Option<&str>, description: Option<&str>, value: u64) -> Row {
    let known = TABLE.iter().find(|it| it.0 == group && (Some(it.1) == name || Some(it.2) == description));
    let name = known.map(|it| it.1).or(name).or(description).unwrap_or_default();
    let description = known.map(|it| it.2).or(description).unwrap_or_default();
    Row { group: intern(group), name: name.to_owned().into(), description: description.to_owned().into(), value }
}

/// LLVM writes one member a line, so an object that is cut short still has those before the cut.
pub(super) struct JsonReader {
    rows: Vec<Row>,
    is_closed: bool,
}

impl JsonReader {
    pub fn open(line: &str) -> Option<Self> {
        line.strip_prefix('{')?;
        let mut reader = Self { rows: Vec::new(), is_closed: line != "{" };
        if reader.is_closed {
            reader.add(line)?;
        }
        Some(reader)
    }

    fn add(&mut self, object: &str) -> Option<()> {
        let members: Map<String, Value> = serde_json::from_str(object).ok()?;
        // Times are not counts.
        for (key, value) in members.iter().filter(|(key, _)| !key.starts_with("time.")) {
            if let (Some((group, name)), Some(value)) = (key.split_once('.'), value.as_u64()) {
                self.rows.push(row(group, Some(name), None, value));
            }
        }
        Some(())
    }
}

impl Reader for JsonReader {
    fn line(&mut self, line: &str) -> Fit {
        match line.trim() {
            _ if self.is_closed => Fit::Outside,
            "}" => Fit::Last,
            member => self.add(&format!("{{{}}}", member.trim_end_matches(','))).map_or(Fit::Stray, |()| Fit::Inside),
        }
    }

    fn finish(self: Box<Self>, saw_last: bool) -> Option<Item> {
        Some(Item { is_whole: saw_last || self.is_closed, record: Record::Counters(self.rows), function: None })
    }
}

#[derive(Default)]
pub(super) struct TableReader(Vec<Row>);

impl Reader for TableReader {
    /// ` 59 isel        - Number of blocks selected using DAG`
    fn line(&mut self, line: &str) -> Fit {
        let cells = leading_number(line.trim_start()).and_then(|(value, rest)| Some((value, rest.split_once(" - ")?)));
        match cells {
            Some((value, (group, description))) => {
                self.0.push(row(group.trim(), None, Some(description), value));
                Fit::Inside
            }
            None if line.is_empty() && !self.0.is_empty() => Fit::Last,
            None => Fit::Stray,
        }
    }

    fn finish(self: Box<Self>, saw_last: bool) -> Option<Item> {
        Some(Item { is_whole: saw_last || self.0.is_empty(), record: Record::Counters(self.0), function: None })
    }
}
