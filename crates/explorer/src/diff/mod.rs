//! Compares two runs: which counters changed most, and which functions.

mod gate;
mod meaning;
mod pairs;
mod render;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::Notice;
pub use gate::Gate;
pub use meaning::Meanings;
pub use pairs::side_by_side;

pub type Counters = BTreeMap<String, u64>;

/// Lines of text about one function, under a title such as `Assembly`.
pub type Listing = (String, Vec<String>);

#[derive(Default)]
pub struct Run {
    /// A file's name, or flags.
    pub label: String,
    pub counters: Counters,
    pub functions: BTreeMap<String, Counters>,
    /// By function, if the run is more than counters.
    pub listings: BTreeMap<String, Vec<Listing>>,
    /// By function: where it differs from the other run, earliest first. One of the two runs has them.
    pub partings: BTreeMap<String, Vec<Parting>>,
    pub notices: Vec<Notice>,
    /// Whether the run, or the record of it, stopped early.
    pub is_partial: bool,
}

/// The first difference between two logs at one stage of the pipeline.
pub struct Parting {
    pub stage: &'static str,
    pub pass: String,
    /// It completes "The runs part at …".
    pub place: String,
    /// The first lines that differ, before and after.
    pub lines: [String; 2],
}

impl Run {
    /// Reads what `-stats-json` writes, ours or LLVM's. Objects that were appended to one file add up.
    pub fn from_json(label: String, bytes: &[u8]) -> Result<Self, String> {
        fn add(sums: &mut Counters, object: &Value) {
            let members = object.as_object().into_iter().flatten();
            // Times are not counts, and differ in every run.
            for (name, value) in members.filter(|(name, _)| name.contains('.') && !name.starts_with("time.")) {
                let sum = sums.entry(name.clone()).or_default();
                *sum = sum.saturating_add(value.as_u64().unwrap_or(0));
            }
        }
        let mut run = Self { label, ..Self::default() };
        for object in serde_json::Deserializer::from_slice(bytes).into_iter::<Value>() {
            let object = object.map_err(|error| format!("not the JSON that -stats-json writes: {error}"))?;
            if !object.is_object() || object.get("format").is_some() {
                return Err("not the JSON that -stats-json writes: it is no object of counters".to_owned());
            }
            if object["version"].as_u64().is_some_and(|version| version > 1) {
                return Err("the counters were written by a newer limpid".to_owned());
            }
            add(&mut run.counters, &object);
            for (name, counters) in object["functions"].as_object().into_iter().flatten() {
                add(run.functions.entry(name.clone()).or_default(), counters);
            }
        }
        Ok(run)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change<'a> {
    pub counter: &'a str,
    pub before: u64,
    pub after: u64,
}

impl Change<'_> {
    pub fn difference(self) -> f64 {
        self.after as f64 - self.before as f64
    }

    /// Infinite for a counter that was zero and is no longer.
    pub fn percent(self) -> f64 {
        if self.before == self.after { 0.0 } else { 100.0 * self.difference() / self.before as f64 }
    }
}

pub struct FunctionChange<'a> {
    pub name: &'a str,
    pub changes: Vec<Change<'a>>,
    /// Each listing that differs: its title, and its lines before and after.
    pub listings: Vec<(&'a str, [&'a [String]; 2])>,
    pub partings: &'a [Parting],
}

pub struct Comparison<'a> {
    pub before: &'a Run,
    pub after: &'a Run,
    /// Largest relative change first.
    pub counters: Vec<Change<'a>>,
    /// Those whose size and spill code changed most come first.
    pub functions: Vec<FunctionChange<'a>>,
}

impl<'a> Comparison<'a> {
    pub fn new(before: &'a Run, after: &'a Run) -> Self {
        static NONE: Counters = Counters::new();
        let mut functions = Vec::new();
        if !before.functions.is_empty() && !after.functions.is_empty() {
            for name in before.functions.keys().chain(after.functions.keys()).collect::<BTreeSet<_>>() {
                let of = |run: &'a Run| run.functions.get(name).unwrap_or(&NONE);
                let changes = changes(of(before), of(after));
                let listings = changed_listings([before, after], name);
                let partings = after.partings.get(name).or(before.partings.get(name)).map_or(&[][..], Vec::as_slice);
                if !changes.is_empty() || !listings.is_empty() || !partings.is_empty() {
                    functions.push(FunctionChange { name, changes, listings, partings });
                }
            }
        }
        functions.sort_by_cached_key(|function| {
            let distance = |weigh: fn(&str) -> u64| {
                let changes = function.changes.iter();
                changes.fold(0_u64, |sum, it| {
                    sum.saturating_add(weigh(it.counter).saturating_mul(it.before.abs_diff(it.after)))
                })
            };
            std::cmp::Reverse((distance(weight), distance(|_| 1)))
        });
        Self { before, after, counters: changes(&before.counters, &after.counters), functions }
    }
}

fn changed_listings<'a>(runs: [&'a Run; 2], function: &str) -> Vec<(&'a str, [&'a [String]; 2])> {
    if runs.iter().any(|run| run.listings.is_empty()) {
        return Vec::new();
    }
    let [old, new] = runs.map(|run| run.listings.get(function).map_or(&[][..], Vec::as_slice));
    let lines = |listings: &'a [Listing], title: &str| listings.iter().find(|it| it.0 == title).map(|it| &it.1[..]);
    let titles = old.iter().chain(new.iter().filter(|it| lines(old, &it.0).is_none())).map(|it| it.0.as_str());
    let pairs = titles.map(|title| (title, [old, new].map(|listings| lines(listings, title).unwrap_or_default())));
    pairs.filter(|(_, [old, new])| old != new).collect()
}

/// How much one unit of a counter says about the code, in bytes or so.
fn weight(counter: &str) -> u64 {
    match counter {
        "asm-printer.NumCodeBytes" => 1,
        "regalloc.NumSpills" | "regalloc.NumReloads" | "isel.NumFastIselFailures" => 8,
        _ => 0,
    }
}

fn changes<'a>(before: &'a Counters, after: &'a Counters) -> Vec<Change<'a>> {
    let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let value = |counters: &Counters, name| counters.get(name).copied().unwrap_or(0);
    let all =
        names.into_iter().map(|name| Change { counter: name, before: value(before, name), after: value(after, name) });
    let mut changes: Vec<Change> = all.filter(|change| change.before != change.after).collect();
    // A counter that appears or vanishes says only that a stage was turned on or off, so those come last.
    let rank = |change: &Change| if change.before.min(change.after) == 0 { 0.0 } else { change.percent().abs() };
    changes.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    changes
}
