//! All the records of one function, and the events that limpid would have emitted in their place.

use limpid_observe::Event;
use limpid_observe::events::machine::Snapshot;
use rustc_hash::FxHashMap;

use crate::parse::code::{Dump, Level};
use crate::parse::dag::Dag;
use crate::parse::schedule::ScheduledRegion;
use crate::parse::{Item, Record};
use crate::vocabulary::intern;

/// A record, and whether it reaches its end.
pub(crate) struct Kept<T> {
    pub record: T,
    pub is_whole: bool,
}

/// Each list is in the log's order.
#[derive(Default)]
pub struct Body {
    pub(crate) ir: Vec<Kept<Dump>>,
    pub(crate) dags: Vec<Kept<Dag>>,
    pub(crate) machine: Vec<Kept<Dump>>,
    pub(crate) regions: Vec<Kept<ScheduledRegion>>,
    /// How often each pass has been seen.
    runs: FxHashMap<String, u32>,
}

impl Body {
    pub(crate) fn add(&mut self, Item { record, is_whole, .. }: Item) {
        match record {
            Record::Dag(record) => self.dags.push(Kept { record, is_whole }),
            Record::Region(mut record) => {
                record.region.number = self.regions.len() as u32;
                self.regions.push(Kept { record, is_whole });
            }
            // The next function's.
            Record::Dump(record) if record.level == Level::Loop && !self.machine.is_empty() => {}
            Record::Dump(mut record) => {
                let is_machine = record.level == Level::Machine;
                let run = self.runs.entry(record.pass.clone()).or_default();
                *run += 1;
                if *run > 1 {
                    record.pass += &format!(" ({run})");
                }
                let dumps = if is_machine { &mut self.machine } else { &mut self.ir };
                // Most passes change nothing, and then share their text.
                if let Some(last) = dumps.last().filter(|last| last.record.text == record.text) {
                    record.text = last.record.text.clone();
                }
                dumps.push(Kept { record, is_whole });
            }
            _ => {}
        }
    }

    /// DAGs are sorted. IR has snapshots as machine IR does, and one after a pass that changed nothing has no blocks.
    pub fn events(&self) -> Vec<Box<dyn Event>> {
        let mut events: Vec<Box<dyn Event>> = Vec::new();
        for Kept { record: dag, .. } in &self.dags {
            events.extend(dag.combines().map(|combine| Box::new(combine) as _));
            events.push(Box::new(dag.sorted()));
        }
        let mut last = None;
        let mut dumps = self.ir.iter().chain(&self.machine).filter(|it| it.record.level != Level::Loop).peekable();
        while let Some(Kept { record: dump, is_whole }) = dumps.next() {
            if dumps.peek().is_some_and(|next| dump.is_repeated_by(&next.record)) {
                continue;
            }
            events.push(Box::new(match last.replace(&dump.text) {
                _ if !is_whole => dump.snapshot(&format!("{} (cut short)", dump.pass)),
                Some(text) if *text == dump.text => Snapshot { pass: intern(&dump.pass), blocks: Vec::new() },
                _ => dump.snapshot(&dump.pass),
            }));
        }
        for Kept { record: ScheduledRegion { region, picks, schedule, .. }, .. } in &self.regions {
            events.push(Box::new(region.clone()));
            events.extend(picks.iter().map(|pick| Box::new(pick.clone()) as _));
            events.push(Box::new(schedule.clone()));
        }
        events
    }
}
