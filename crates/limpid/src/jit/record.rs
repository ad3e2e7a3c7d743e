//! What has been said of a module, over all its compilations.

use std::sync::{Mutex, MutexGuard, PoisonError};

use limpid_observe::{Event, Statistics, TextStyle, Topic};

#[derive(Default)]
pub struct Record {
    pub statistics: Statistics,
    pub remarks: Vec<String>,
    pub warnings: Vec<String>,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Record {
    pub fn add(&mut self, statistics: &Statistics, warnings: Vec<String>) {
        self.statistics.merge(statistics);
        self.warnings.extend(warnings);
    }

    pub fn add_events(&mut self, function: &str, events: &[Box<dyn Event>]) {
        for event in events {
            let mut text = String::new();
            event.write_text(TextStyle { topics: Topic::REMARKS | Topic::MISSES, function }, &mut text);
            // That byte only says that a name is not to be mangled.
            self.remarks.extend((!text.is_empty()).then(|| text.trim_end().replace('\u{1}', "")));
        }
    }
}
