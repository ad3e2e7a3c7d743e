//! The first pass after which two runs' IR or machine IR differs.

use std::rc::Rc;

use limpid_observe::events::schedule::Phase;
use rustc_hash::FxHashMap;

use super::names::are_same;
use super::{Difference, Stage};
use crate::body::Kept;
use crate::parse::code::{Dump, Level};
use crate::parse::{BEFORE_SCHEDULING, END_OF_ISEL};

/// The scheduler's passes, by phase.
const SCHEDULERS: [&str; 2] = ["machine-scheduler", "postmisched"];

pub(super) fn whole(dumps: &[Kept<Dump>]) -> Vec<&Dump> {
    dumps.iter().filter(|it| it.is_whole).map(|it| &it.record).collect()
}

/// What identifies a dump in both runs: its pass, its level, and whether it has the function's signature.
fn key(dump: &Dump) -> (&str, Level, bool) {
    // limpid's name for that pass.
    (if dump.pass == END_OF_ISEL { "isel" } else { &dump.pass }, dump.level, dump.text.starts_with("define "))
}

/// The index of the first dump that the scheduler can have changed.
pub(super) fn scheduler_index(dumps: &[&Dump], phase: Phase) -> usize {
    let find = |name: &str| dumps.iter().position(|dump| dump.pass == name);
    let after_start = find(BEFORE_SCHEDULING[phase as usize]).map(|index| index + 1);
    after_start.or(find(SCHEDULERS[phase as usize])).unwrap_or(0)
}

/// The first difference, and its index among the first run's dumps.
///
/// Dumps are paired by their passes. If `both_end`, what the last pair leaves over can make a difference too.
pub(super) fn first_difference([before, after]: &[Vec<&Dump>; 2], both_end: bool) -> Option<(usize, Difference)> {
    let indices: FxHashMap<_, usize> = after.iter().enumerate().map(|(index, dump)| (key(dump), index)).collect();
    let mut pairs: Vec<[usize; 2]> = Vec::new();
    for (old, dump) in before.iter().enumerate() {
        let is_next = |new: &&usize| pairs.last().is_none_or(|last| **new > last[1]);
        pairs.extend(indices.get(&key(dump)).filter(is_next).map(|&new| [old, new]));
    }
    let ends = [before, after].map(|dumps| dumps.len().checked_sub(1).filter(|&last| dumps[last].is_named()));
    if let ([Some(old), Some(new)], true) = (ends, both_end) {
        pairs.extend(Some([old, new]).filter(|ends| pairs.last() != Some(ends)));
    }

    let mut agreed: Option<[usize; 2]> = None;
    for [old, new] in pairs {
        let is_unchanged = |[last_old, last_new]: [usize; 2]| {
            Rc::ptr_eq(&before[last_old].text, &before[old].text) && Rc::ptr_eq(&after[last_new].text, &after[new].text)
        };
        if agreed.is_some_and(is_unchanged) || are_same(&before[old].text, &after[new].text) {
            agreed = Some([old, new]);
            continue;
        }
        let is_repeated =
            |dumps: &[&Dump], at: usize| dumps.get(at + 1).is_some_and(|next| dumps[at].is_repeated_by(next));
        if is_repeated(before, old) && is_repeated(after, new) && key(before[old + 1]) == key(after[new + 1]) {
            continue;
        }
        // A pass that only one run has is the cause, if it changed the code since they last agreed.
        let extra = agreed.and_then(|[last_old, last_new]| {
            let end = usize::from(key(before[old]) != key(after[new]));
            let in_second = first_change(&after[last_new..new + end]).map(|dump| (dump, "second"));
            in_second.or(first_change(&before[last_old..old + end]).map(|dump| (dump, "first")))
        });
        let is_machine = before[old].level == Level::Machine;
        let level = if is_machine { "machine IR" } else { "IR" };
        let (pass, place) = match extra {
            Some((dump, run)) => (&dump.pass, format!("the {level} {}, which only the {run} log has", when(dump))),
            None => (&before[old].pass, format!("the {level} {}", when(before[old]))),
        };
        let stage = if is_machine { Stage::Machine } else { Stage::Ir };
        return Some((old, Difference::between(stage, pass, place, [&before[old].text, &after[new].text])));
    }
    None
}

fn when(dump: &Dump) -> String {
    if dump.pass.starts_with("before ") { dump.pass.clone() } else { format!("after {}", dump.pass) }
}

fn first_change<'a>(dumps: &[&'a Dump]) -> Option<&'a Dump> {
    let changes = |pair: &&[&Dump]| pair[0].level == pair[1].level && !are_same(&pair[0].text, &pair[1].text);
    dumps.windows(2).find(changes).map(|pair| pair[1]).filter(|dump| dump.is_named())
}

/// How the runs end, unless `first` shows that already.
pub(super) fn last_difference([before, after]: &[Vec<&Dump>; 2], first: &Difference) -> Option<Difference> {
    let [old, new] = [*before.last()?, *after.last()?];
    let is_comparable = key(old) == key(new) || old.is_named() && new.is_named();
    let is_new = is_comparable && !are_same(&old.text, &new.text) && !old.text.lines().eq(&first.listings[0]);
    is_new
        .then(|| Difference::between(Stage::Code, &old.pass, "the last machine IR".to_owned(), [&old.text, &new.text]))
}
