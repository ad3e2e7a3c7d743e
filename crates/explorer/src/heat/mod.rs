//! Run-time profiles, and what they say of the code that is compiled here.
//!
//! A profile names programs and addresses. Each address is looked up in its program's symbols, and the function's
//! bytes are kept. A function gets its heat only if it compiles to those bytes, so other code is never blamed.

mod callgrind;
mod perf;
mod program;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Arc;

use limpid_object::{Disassembler, FunctionCode, RelocKind};
use rustc_hash::FxHashMap;

use crate::Notice;
use program::Program;

/// How far around a field that it can relax a linker may rewrite the code, in bytes before and after its start.
const LINKER_REACH: (u32, u32) = (4, 8);

/// Where in a program something ran.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Site {
    /// As the program's file has it.
    Address(u64),
    /// `start` is where the symbol was at run time, of which only the offset in its page is of use.
    InSymbol {
        name: String,
        start: u64,
        offset: u64,
    },
    Symbol(String),
}

/// A profile as its file has it.
#[derive(Default)]
struct Samples {
    unit: String,
    is_exact: bool,
    /// By the path of the program or library.
    costs: BTreeMap<String, FxHashMap<Site, u64>>,
    /// In hexadecimal, by path, where the profile has them.
    build_ids: FxHashMap<String, String>,
    notices: Vec<Notice>,
}

impl Samples {
    fn add(&mut self, path: &str, site: Site, cost: u64) {
        let sum = self.costs.entry(path.to_owned()).or_default().entry(site).or_default();
        *sum = sum.saturating_add(cost);
    }
}

/// What one function of a profiled program cost.
#[derive(Default)]
pub struct Heat {
    pub total: u64,
    /// Empty if the profile has no addresses.
    pub by_offset: BTreeMap<u32, u64>,
    bytes: Vec<u8>,
}

pub struct Profile {
    /// What is counted, such as `cycles`.
    pub unit: String,
    /// The whole run's cost, in any program or library.
    pub total: u64,
    /// Whether each instruction was counted. A sample often lands just after the one that took the time.
    pub is_exact: bool,
    /// By symbol. Local functions of several files may share one.
    functions: FxHashMap<String, Vec<Arc<Heat>>>,
    notices: Vec<Notice>,
}

fn sum(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}

impl Profile {
    /// Reads a `perf.data`, the text of `perf script` or a callgrind file, and the programs that it names.
    pub fn read(path: &Path) -> Result<Profile, String> {
        let cannot_read = |error: std::io::Error| format!("cannot read the profile: {error}");
        let mut file = BufReader::new(File::open(path).map_err(cannot_read)?);
        let written = file.get_ref().metadata().and_then(|it| it.modified()).map_err(cannot_read)?;
        if file.fill_buf().map_err(cannot_read)?.starts_with(b"\xef\xbb\xbf") {
            file.consume(3);
        }
        let samples = match file.fill_buf().map_err(cannot_read)? {
            start if start.starts_with(b"PERFILE2") => perf::read_data(path)?,
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return Err("the profile is UTF-16; save it as UTF-8".to_owned()),
            start if callgrind::is_start(start) => callgrind::read(file)?,
            _ => perf::read_script(file)?,
        };
        let total = sum(samples.costs.values().flat_map(|costs| costs.values().copied()));
        let mut profile = Profile {
            unit: samples.unit,
            total,
            is_exact: samples.is_exact,
            functions: FxHashMap::default(),
            notices: samples.notices,
        };
        // The kernel, and code that no file holds, have names in brackets.
        for (path, costs) in samples.costs.iter().filter(|(path, _)| path.starts_with('/') && !path.starts_with("//")) {
            match Program::heat(Path::new(path), samples.build_ids.get(path), written, costs) {
                Ok(functions) => {
                    functions.into_iter().for_each(|(name, heat)| profile.functions.entry(name).or_default().push(heat))
                }
                Err(why) => {
                    let share = profile.share(sum(costs.values().copied()));
                    let text = format!("{share} of the profile is left out: it ran in {path}, which {why}.");
                    profile.notices.push(Notice { text, lines: Vec::new() });
                }
            }
        }
        Ok(profile)
    }

    fn share(&self, cost: u64) -> String {
        format!("{:.1}%", 100.0 * cost as f64 / self.total.max(1) as f64)
    }

    /// The heat of each of a module's functions, and what must be said of the rest.
    pub fn attribute<'a>(
        &self,
        functions: impl Iterator<Item = (&'a str, &'a FunctionCode)>,
        disassembler: &dyn Disassembler,
    ) -> (Vec<Option<&Heat>>, Vec<Notice>) {
        let mut heats = Vec::new();
        let mut strangers = Vec::new();
        for (name, code) in functions {
            let candidates = self.functions.get(name).map_or(&[][..], Vec::as_slice);
            let matching = candidates.iter().filter(|heat| heat.is_of(code, disassembler));
            let heat = matching.max_by_key(|heat| heat.total).map(|heat| &**heat);
            if heat.is_none() && !candidates.is_empty() {
                strangers.push((sum(candidates.iter().map(|heat| heat.total)), name));
            }
            heats.push(heat);
        }
        let mut notices = self.notices.clone();
        if !strangers.is_empty() {
            strangers.sort_unstable_by(|a, b| b.cmp(a));
            let share = self.share(sum(strangers.iter().map(|stranger| stranger.0)));
            let text = format!(
                "{share} of the profile is left out: it is of other code than this compilation makes. \
                 Profile a program that limpid built from this module, with these flags."
            );
            let lines = strangers.iter().map(|&(cost, name)| format!("{:>6} {name}", self.share(cost))).collect();
            notices.push(Notice { text, lines });
        } else if heats.iter().all(Option::is_none) {
            let text = "The profile has no samples in this module's functions. Is it of another program, or of a stripped one?";
            notices.push(Notice { text: text.to_owned(), lines: Vec::new() });
        }
        (heats, notices)
    }
}

impl Heat {
    fn is_of(&self, code: &FunctionCode, disassembler: &dyn Disassembler) -> bool {
        if self.bytes.len() != code.bytes.len() {
            return false;
        }
        let mut is_linked = vec![false; code.bytes.len()];
        for reloc in &code.relocs {
            let is_plain = matches!(reloc.kind, RelocKind::PcRel32 | RelocKind::Abs32 | RelocKind::Abs32Signed);
            let (before, after) = if is_plain { (0, 4) } else { LINKER_REACH };
            let end = code.bytes.len().min((reloc.offset + after) as usize);
            is_linked[reloc.offset.saturating_sub(before) as usize..end].fill(true);
        }
        let mut is_start = vec![true; code.bytes.len()];
        let mut offset = 0;
        while let Some(decoded) =
            code.bytes.get(offset..).filter(|it| !it.is_empty()).and_then(|it| disassembler.decode(it))
        {
            is_start[offset + 1..offset + decoded.length as usize].fill(false);
            offset += decoded.length as usize;
        }
        // A sample within an instruction shows that the program was built anew since.
        (0..code.bytes.len()).all(|at| is_linked[at] || self.bytes[at] == code.bytes[at])
            && self.by_offset.keys().all(|&at| is_start[at as usize] || is_linked[at as usize])
    }
}
