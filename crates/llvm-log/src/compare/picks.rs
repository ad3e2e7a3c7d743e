//! The first pick that differs, among the regions that two runs give the same instructions.

use std::collections::VecDeque;

use limpid_observe::events::schedule::{Phase, Pick, Side};
use rustc_hash::FxHashMap;

use super::names::canonical;
use super::{Difference, Stage};
use crate::body::Body;
use crate::parse::schedule::ScheduledRegion;

const PHASES: [&str; 2] = ["pre-RA", "post-RA"];

fn instructions(region: &ScheduledRegion) -> String {
    region.schedule.texts.join("\n")
}

/// What identifies a region in both runs.
fn key(region: &ScheduledRegion) -> (usize, String) {
    (region.region.phase as usize, canonical(&instructions(region), &[]))
}

pub(super) fn decision(pick: &Pick) -> String {
    let side = if pick.side == Side::Top { "Top" } else { "Bot" };
    format!("{side} {:10} SU({})", pick.reason.label(), pick.node)
}

/// A pick of another node comes before one for another reason. Failing both, a region that has no partner is a
/// difference, if `counts_unpaired`.
pub(super) fn first_difference(bodies: [&Body; 2], counts_unpaired: bool) -> Option<(Phase, Difference)> {
    let [before, after] =
        bodies.map(|body| Vec::from_iter(body.regions.iter().filter(|it| it.is_whole).map(|it| &it.record)));
    let mut partners: FxHashMap<_, VecDeque<&ScheduledRegion>> = FxHashMap::default();
    after.iter().for_each(|region| partners.entry(key(region)).or_default().push_back(region));
    let pairs =
        Vec::from_iter(before.iter().map(|&old| (old, partners.get_mut(&key(old)).and_then(VecDeque::pop_front))));

    let find = |differ: fn(&Pick, &Pick) -> bool| {
        pairs.iter().find_map(|&(old, new)| {
            Some((old, new?, old.picks.iter().zip(&new?.picks).position(|(old, new)| differ(old, new))?))
        })
    };
    let other_node = find(|old, new| (old.node, old.side) != (new.node, new.side));
    let Some((old, new, index)) = other_node.or_else(|| find(|old, new| old.reason != new.reason)) else {
        let old = pairs.iter().find(|(_, new)| new.is_none()).map(|&(old, _)| old);
        let new = partners.into_values().flatten().min_by_key(|it| it.region.number);
        return other_instructions([old, new]).filter(|_| counts_unpaired);
    };
    let phase = PHASES[old.region.phase as usize];
    // The first run's texts serve for both, so that registers have the same numbers.
    let describe = |pick: &Pick| format!("{} {}", decision(pick), old.schedule.texts[usize::from(pick.node)]);
    let listings = [old, new].map(|region| Vec::from_iter(region.picks.iter().map(describe)));
    let difference = Difference {
        stage: Stage::Schedule,
        pass: phase.to_owned(),
        place: format!("pick {} of {} in a {phase} region of %bb.{}", index + 1, old.picks.len(), old.region.block),
        first: listings.each_ref().map(|lines| lines[index].clone()),
        listings,
    };
    Some((old.region.phase, difference))
}

/// The first region of each run that the other lacks.
fn other_instructions(regions: [Option<&ScheduledRegion>; 2]) -> Option<(Phase, Difference)> {
    let region = &regions[0].or(regions[1])?.region;
    let phase = PHASES[region.phase as usize];
    let place = format!("the instructions of a {phase} region of %bb.{}", region.block);
    let difference = match regions.map(|region| region.map(instructions)) {
        [Some(old), Some(new)] => Difference::between(Stage::Schedule, phase, place, [&old, &new]),
        [old, new] => {
            Difference::in_one_run(Stage::Schedule, phase, &place, old.as_ref().or(new.as_ref())?, old.is_some())
        }
    };
    Some((region.phase, difference))
}
