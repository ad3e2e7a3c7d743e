//! What a reader must know before trusting a log's figures.

use rustc_hash::FxHashMap;

/// The most kinds of line that are told apart, and the most that are listed.
const COUNTED_KINDS: usize = 10_000;
const LISTED_KINDS: usize = 30;
/// The letters of a line that decide its kind, and those that are quoted.
const KIND_LETTERS: usize = 16;
const QUOTED_LETTERS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub text: String,
    /// Lines of the log that show it.
    pub lines: Vec<String>,
}

/// The lines that were not understood. Those that start alike, digits aside, are of one kind.
#[derive(Default)]
pub(crate) struct UnknownLines {
    pub count: u64,
    /// How many there are of each kind, and the first with its place.
    kinds: FxHashMap<String, (u64, String)>,
}

impl UnknownLines {
    pub fn add(&mut self, line: &str, file: &str, number: u64) {
        self.count += 1;
        let kind: String = line.trim().chars().filter(|it| !it.is_ascii_digit()).take(KIND_LETTERS).collect();
        if self.kinds.len() < COUNTED_KINDS || self.kinds.contains_key(&kind) {
            self.kinds.entry(kind).or_insert_with(|| (0, format!("{file}:{number}: {}", quoted(line)))).0 += 1;
        }
    }

    pub fn notice(&self, lines: u64) -> Option<Notice> {
        let mut kinds: Vec<&(u64, String)> = self.kinds.values().collect();
        kinds.sort_by_key(|(count, first)| (std::cmp::Reverse(*count), first));
        kinds.truncate(LISTED_KINDS);
        let rest = self.count - kinds.iter().map(|(count, _)| count).sum::<u64>();
        let listed = kinds.iter().map(|(count, first)| format!("{count} like {first}"));
        let verb = if self.count == 1 { "was" } else { "were" };
        (self.count > 0).then(|| Notice {
            text: format!("{} of {lines} lines {verb} not understood.", self.count),
            lines: listed.chain((rest > 0).then(|| format!("{rest} of other kinds"))).collect(),
        })
    }
}

/// The start of a line, without anything that a terminal would act on.
pub(crate) fn quoted(line: &str) -> String {
    let mut letters = line.chars().map(|it| if it.is_control() { ' ' } else { it });
    let start: String = letters.by_ref().take(QUOTED_LETTERS).collect();
    if letters.next().is_some() { start + "…" } else { start }
}
