//! What the overview knows of every function, and the choice of those that get full detail.

use std::time::Duration;

use limpid_observe::events::fast::Miss;
use limpid_observe::statistics::Row;
use limpid_observe::{Counter, Statistics};
use serde_json::{Value, json};

use crate::names::title;

/// The most misses of one function that are listed with their text. The counters cover all.
const LISTED_MISSES: usize = 50;

pub struct Summary {
    pub name: String,
    pub statistics: Statistics,
    pub time: Duration,
    pub misses: Vec<Miss>,
    pub instructions: usize,
    /// LLVM's function properties, by name.
    pub properties: Vec<(&'static str, u64)>,
}

impl Summary {
    pub(crate) fn to_json(&self, has_detail: bool) -> Value {
        let misses = self.misses.iter().take(LISTED_MISSES);
        let misses = misses.map(|miss| json!({"inst": miss.inst, "cause": miss.cause, "text": miss.text}));
        json!({
            "name": self.name,
            "title": title(&self.name),
            "instructions": self.instructions,
            "seconds": self.time.as_secs_f64(),
            "counters": counters(&self.statistics.rows()),
            "properties": self.properties.iter().map(|&(_, value)| value).collect::<Vec<_>>(),
            "misses": misses.collect::<Vec<_>>(),
            "hasDetail": has_detail,
        })
    }
}

pub(crate) fn counters(rows: &[Row]) -> Value {
    rows.iter().map(|row| (row.key(), row.value)).collect()
}

/// The indices of the functions that matter most, with at most `budget` IR instructions among them.
///
/// The rankings by spills, by misses and by size take turns. The very first choice is made whatever its size, and
/// leaves at least a quarter of the budget to the others.
pub fn choose(functions: &[Summary], mut budget: usize) -> Vec<usize> {
    let ranking = |counters: &[Counter]| {
        let score = |&index: &usize| counters.iter().map(|&it| functions[index].statistics.get(it)).sum::<u64>();
        let mut indices: Vec<usize> = (0..functions.len()).filter(|index| score(index) > 0).collect();
        indices.sort_by_key(|index| std::cmp::Reverse(score(index)));
        indices
    };
    let rankings = [
        ranking(&[Counter::NumSpills]),
        ranking(&[Counter::NumFastIselFailures]),
        ranking(&[Counter::NumCodeBytes, Counter::NumFunctions]),
    ];
    let mut chosen = std::collections::BTreeSet::new();
    for &index in (0..functions.len()).flat_map(|rank| rankings.iter().filter_map(move |ranking| ranking.get(rank))) {
        let size = functions[index].instructions;
        if budget > 0 && (size <= budget || chosen.is_empty()) && chosen.insert(index) {
            budget = budget.saturating_sub(size).max(if chosen.len() == 1 { budget / 4 } else { 0 });
        }
    }
    chosen.into_iter().collect()
}
