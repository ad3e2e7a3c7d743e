//! Which passes `-start-after`, `-stop-after` and `-run-pass` choose.
//!
//! A required pass runs exactly once on every function, in however many steps that is compiled. Flags that would skip
//! or repeat one are refused, since the code would be wrong.

use limpid_target::PassRange;

use super::table::{FREQUENCIES, PassTable};
use crate::passes::verify::Form;
use crate::text::MirFile;

/// Indices into a [`PassTable`].
#[derive(Clone, Copy, Debug)]
pub struct PassSelection {
    /// A bit for each pass that runs.
    pub(super) passes: u64,
    /// The last pass that the input has been through, and the last that the output has.
    pub(super) input: usize,
    pub(super) output: usize,
}

/// How far a function has come.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    /// `None` for selection's own output.
    pub form: Option<Form>,
    pub has_frequencies: bool,
}

impl PassTable {
    fn index(&self, name: &str) -> Result<usize, String> {
        self.names().position(|known| known == name).ok_or_else(|| format!("this target has no pass {name}"))
    }

    pub(super) fn progress(&self, index: usize) -> Progress {
        let has_frequencies = self.names().take(index + 1).any(|name| name == FREQUENCIES);
        Progress { form: (index > 0).then_some(self.0[index].leaves), has_frequencies }
    }

    /// The name of the last pass that the output has been through.
    pub fn last_of(&self, selection: PassSelection) -> &'static str {
        self.0[selection.output].name
    }

    /// `file` is the input, if that is machine IR. If it does not say where it stopped, that is where the flags start.
    pub fn select(&self, range: &PassRange, file: Option<&MirFile>) -> Result<PassSelection, String> {
        let index = |name: Option<&str>| name.map(|name| self.index(name)).transpose();
        let start = index(range.start_after.as_deref())?;
        let stop = index(range.stop_after.as_deref())?;
        let stated = index(file.and_then(|file| file.after))?;
        let mut chosen: Vec<usize> = range.only.iter().map(|name| self.index(name)).collect::<Result<_, _>>()?;
        if file.is_none() && (start.is_some() || !chosen.is_empty()) {
            return Err("-start-after and -run-pass read machine IR, which -stop-after=PASS writes".to_owned());
        }
        let input = stated.or(start).unwrap_or(chosen.first().map_or(0, |first| first.saturating_sub(1)));
        if chosen.is_empty() {
            let first = start.unwrap_or(input);
            let last = stop.unwrap_or(self.0.len() - 1);
            if last < first {
                return Err(format!(
                    "{} comes before {}, where the input starts",
                    self.0[last].name, self.0[first].name
                ));
            }
            chosen.extend(first + 1..=last);
            self.check_required(input, first + 1, &chosen)?;
        } else if start.is_some() || stop.is_some() {
            return Err("-run-pass goes with neither -start-after nor -stop-after".to_owned());
        } else if !chosen.is_sorted_by(|a, b| a < b) {
            return Err("-run-pass takes passes in the pipeline's order, and each once".to_owned());
        } else {
            self.check_required(input, chosen[0], &chosen)?;
        }
        let passes = chosen.iter().fold(0, |bits, index| bits | 1 << index);
        Ok(PassSelection { passes, input, output: input.max(chosen.last().copied().unwrap_or(0)) })
    }

    /// `chosen` are the passes that run, from `first` on.
    fn check_required(&self, input: usize, first: usize, chosen: &[usize]) -> Result<(), String> {
        let after = self.0[input].name;
        let end = chosen.last().map_or(first, |last| last + 1);
        for (index, pass) in self.0.iter().enumerate().filter(|(_, pass)| !pass.is_optimization) {
            if (first..=input).contains(&index) {
                return Err(format!("the input is from after {after}, so it has been through {} already", pass.name));
            }
            if (input + 1..end).contains(&index) && !chosen.contains(&index) {
                return Err(format!("the input is from after {after}, so it must go through {} too", pass.name));
            }
        }
        Ok(())
    }
}
