//! The format of Valgrind's callgrind. Only a function's own cost counts, and only that of the first event.

use std::io::BufRead;

use rustc_hash::FxHashMap;

use super::{Samples, Site};
use crate::Notice;

pub fn is_start(bytes: &[u8]) -> bool {
    let starts = ["# callgrind format", "version:", "creator:", "events:", "positions:"];
    starts.iter().any(|start| bytes.trim_ascii_start().starts_with(start.as_bytes()))
}

/// Names that are spelt out once, as `(3) name`, and are `(3)` from then on.
#[derive(Default)]
struct NameTable(FxHashMap<String, String>);

impl NameTable {
    fn resolve(&mut self, text: &str) -> Option<String> {
        let numbered = text.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        match numbered.filter(|(number, _)| number.parse::<u64>().is_ok()) {
            Some((number, "")) => self.0.get(number).cloned(),
            Some((number, name)) => {
                Some(self.0.entry(number.to_owned()).insert_entry(name.trim().to_owned()).get().clone())
            }
            None => Some(text.to_owned()),
        }
    }
}

#[derive(Default)]
struct Reader {
    samples: Samples,
    objects: NameTable,
    functions: NameTable,
    object: String,
    function: String,
    /// The columns before the costs, if the file names them. An address is the first.
    positions: Option<usize>,
    has_addresses: bool,
    address: u64,
    /// The next costs are those of a callee.
    is_call: bool,
    is_complete: bool,
}

pub fn read(text: impl BufRead) -> Result<Samples, String> {
    let mut reader = Reader::default();
    for (line, number) in text.split(b'\n').zip(1..) {
        let line = line.map_err(|error| format!("cannot read the profile: {error}"))?;
        reader
            .line(String::from_utf8_lossy(&line).trim())
            .ok_or_else(|| format!("line {number} is not in callgrind's format"))?;
    }
    let mut samples = Samples { is_exact: true, ..reader.samples };
    if samples.costs.is_empty() {
        return Err("the callgrind file has no costs".to_owned());
    }
    let remarks = [
        (
            reader.has_addresses,
            "The profile ranks only functions. For lines and instructions, give callgrind --dump-instr=yes.",
        ),
        (reader.is_complete, "The profile has no totals at its end, so it may be cut short."),
    ];
    let due = remarks.into_iter().filter(|(is_fine, _)| !is_fine);
    samples.notices.extend(due.map(|(_, text)| Notice { text: text.to_owned(), lines: Vec::new() }));
    Ok(samples)
}

fn number(word: &str) -> Option<u64> {
    word.strip_prefix("0x").map_or_else(|| word.parse().ok(), |digits| u64::from_str_radix(digits, 16).ok())
}

impl Reader {
    fn line(&mut self, line: &str) -> Option<()> {
        if line.is_empty() || line.starts_with('#') {
            return Some(());
        }
        if !line.starts_with(char::is_alphabetic) {
            return self.costs(line);
        }
        let (key, value) = line.split_once(['=', ':'])?;
        let value = value.trim();
        match key {
            "ob" => self.object = self.objects.resolve(value)?,
            "fn" => self.function = self.functions.resolve(value)?,
            "cob" => _ = self.objects.resolve(value),
            "cfn" | "jfn" => _ = self.functions.resolve(value),
            "calls" => self.is_call = true,
            "positions" => {
                self.positions = Some(value.split_whitespace().count());
                self.has_addresses = value.starts_with("instr");
            }
            "events" => {
                let event = value.split_whitespace().next()?;
                self.samples.unit = if event == "Ir" { "instructions executed" } else { event }.to_owned();
            }
            "totals" => self.is_complete = true,
            _ => {}
        }
        Some(())
    }

    fn costs(&mut self, line: &str) -> Option<()> {
        let mut words = line.split_whitespace();
        self.address = match words.clone().next()?.split_at_checked(1)? {
            ("*", _) => self.address,
            ("+", distance) => self.address.wrapping_add(number(distance)?),
            ("-", distance) => self.address.wrapping_sub(number(distance)?),
            _ => number(words.clone().next()?)?,
        };
        let cost = words.nth(self.positions.unwrap_or(1)).map_or(Some(0), number)?;
        if !std::mem::take(&mut self.is_call) && cost > 0 {
            // A recursive call, or a caller's name, follows a quote.
            let name = || self.function.split('\'').next().unwrap_or_default().to_owned();
            let site = if self.has_addresses { Site::Address(self.address) } else { Site::Symbol(name()) };
            self.samples.add(&self.object, site, cost);
        }
        Some(())
    }
}
