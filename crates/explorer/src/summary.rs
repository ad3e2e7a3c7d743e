//! What the overview knows of every function, and the choice of those that get full detail.

use std::time::Duration;

use limpid_observe::events::fast::Miss;
use limpid_observe::statistics::Row;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

/// The most misses of one cause in one function that are listed with their text. The counters cover all.
const LISTED_MISSES: usize = 50;
/// The counters that the table of functions shows.
const COLUMNS: [&str; 7] = [
    "NumCodeBytes",
    "NumFastIselFailures",
    "NumFastIselSuccess",
    "NumSpills",
    "NumReloads",
    "NumInstrsScheduledPreRA",
    "NumInstrsInSourceOrderPreRA",
];
/// A function with this share of the module's heat gets detail before all others.
const HOT_PERCENT: u64 = 2;

#[derive(Default)]
pub struct Summary {
    pub name: String,
    pub counters: Vec<Row>,
    pub time: Duration,
    pub misses: Vec<Miss>,
    pub instructions: usize,
    /// LLVM's detailed function properties, in their order, or none.
    pub properties: Vec<u32>,
    /// Its cost in the profile, if that has any for this code.
    pub heat: Option<u64>,
    /// Whether the optimizer ran on the module.
    pub has_history: bool,
    /// Those of a log of LLVM's.
    pub remarks: Vec<String>,
}

impl Summary {
    /// A `FunctionSummary` but for its names. Unless it `is_whole`, it has only what the module's own views show.
    pub fn to_json(&self, is_whole: bool) -> Value {
        let mut listed = FxHashMap::default();
        let misses = self
            .misses
            .iter()
            .filter(|miss| *listed.entry(miss.cause).and_modify(|count| *count += 1).or_insert(1) <= LISTED_MISSES);
        let misses = misses.map(|miss| json!({"inst": miss.inst, "cause": miss.cause, "text": miss.text}));
        let counters =
            self.counters.iter().filter(|row| is_whole || row.group == "log" || COLUMNS.contains(&&*row.name));
        json!({
            "instructions": self.instructions,
            "seconds": self.time.as_secs_f64(),
            "counters": Value::from_iter(counters.map(|row| (row.key(), row.value))),
            "properties": if is_whole { &self.properties[..] } else { &[] },
            "misses": Value::from_iter(misses),
            "heat": self.heat.unwrap_or(0),
            "hasHistory": self.has_history,
        "remarks": if is_whole { &self.remarks[..] } else { &[] },
        })
    }

    fn counter(&self, name: &str) -> u64 {
        self.counters.iter().find(|row| row.name == name).map_or(0, |row| row.value)
    }
}

/// The indices of the functions that matter most, with at most `budget` IR instructions among them.
///
/// The hot functions come first. Then the rankings by heat, spills, misses and size take turns. The very first choice
/// is made whatever its size, and leaves at least a quarter of the budget to the others.
pub fn choose(functions: &[Summary], mut budget: usize) -> Vec<usize> {
    let ranking = |score: &dyn Fn(&Summary) -> u64| {
        let mut indices: Vec<usize> = (0..functions.len()).filter(|&index| score(&functions[index]) > 0).collect();
        indices.sort_by_cached_key(|&index| std::cmp::Reverse(score(&functions[index])));
        indices
    };
    let heat = |function: &Summary| function.heat.unwrap_or(0);
    let hot_from = functions.iter().map(heat).sum::<u64>() / 100 * HOT_PERCENT;
    let rankings = [
        ranking(&heat),
        ranking(&|it| it.counter("NumSpills")),
        ranking(&|it| it.counter("NumFastIselFailures")),
        // A log of LLVM's has no bytes.
        ranking(&|it| it.counter("NumCodeBytes").max(it.instructions as u64) + 1),
    ];
    let hot = rankings[0].iter().take_while(|&&index| heat(&functions[index]) >= hot_from);
    let in_turn = (0..functions.len()).flat_map(|rank| rankings.iter().filter_map(move |ranking| ranking.get(rank)));
    let mut chosen = std::collections::BTreeSet::new();
    for &index in hot.chain(in_turn) {
        let size = functions[index].instructions;
        if budget > 0 && (size <= budget || chosen.is_empty()) && chosen.insert(index) {
            budget = budget.saturating_sub(size).max(if chosen.len() == 1 { budget / 4 } else { 0 });
        }
    }
    chosen.into_iter().collect()
}
