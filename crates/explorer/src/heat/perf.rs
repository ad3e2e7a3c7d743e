//! The samples of Linux's `perf`. Its binary format changes with each version, so `perf script` turns that into text.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use super::{Samples, Site};
use crate::Notice;

const SAMPLE_LINES: usize = 5;

pub fn read_data(path: &Path) -> Result<Samples, String> {
    let perf = |subcommand: &str| {
        let mut command = Command::new("perf");
        command.args([subcommand, "--input"]).arg(path).stdin(Stdio::null());
        command
    };
    let cannot_run = |error| format!("cannot run perf ({error}); give the text of `perf script` in place of its data");
    let listed = perf("buildid-list").output().map_err(cannot_run)?;
    if !listed.status.success() {
        return Err(format!("perf cannot read the profile: {}", String::from_utf8_lossy(&listed.stderr).trim()));
    }
    let mut script = perf("script");
    script.args(["--fields=period,event,ip,sym,symoff,dso", "--hide-call-graph", "--no-demangle"]);
    let mut script = script.stdout(Stdio::piped()).spawn().map_err(cannot_run)?;
    let samples = read_script(BufReader::new(script.stdout.take().expect("it is piped")));
    if !script.wait().map_err(cannot_run)?.success() {
        return Err("`perf script` cannot read the profile".to_owned());
    }
    let listed = String::from_utf8_lossy(&listed.stdout);
    let ids = listed.lines().filter_map(|line| line.split_once(' ')).filter(|(id, _)| !id.is_empty());
    Ok(Samples { build_ids: ids.map(|(id, path)| (path.trim().to_owned(), id.to_owned())).collect(), ..samples? })
}

/// A sample is a heading and a frame on one line, or a heading and then its call chain, innermost first.
pub fn read_script(text: impl BufRead) -> Result<Samples, String> {
    let mut samples = Samples::default();
    let mut first_event: Option<String> = None;
    let mut has_other_events = false;
    let mut strange = Vec::new();
    let mut strange_count = 0;
    // The cost of the sample whose first frame is still to come.
    let mut pending = Some(1);
    // The place of its first frame within a page, whether or not perf adds the load address. Another is a caller's.
    let mut innermost = None;
    for line in text.split(b'\n') {
        let line = line.map_err(|error| format!("cannot read the profile: {error}"))?;
        let line = String::from_utf8_lossy(&line);
        let mut frame = line.trim();
        if frame.is_empty() || frame.starts_with('#') {
            pending = Some(1);
            innermost = None;
            continue;
        }
        if !line.starts_with('\t') {
            let (event, period, rest) = split_heading(frame);
            let is_counted = first_event.get_or_insert_with(|| event.to_owned()) == event;
            has_other_events |= !is_counted && !event.is_empty();
            pending = (is_counted || event.is_empty()).then_some(period);
            innermost = None;
            frame = rest;
        }
        let Some(cost) = pending.filter(|_| !frame.is_empty()) else { continue };
        let place = frame.split(' ').next().and_then(hexadecimal).map(|address| address % 4096);
        let is_innermost = *innermost.get_or_insert(place) == place;
        if is_innermost && frame.ends_with("(inlined)") {
            continue;
        }
        pending = None;
        match split_frame(frame).filter(|_| is_innermost) {
            Some((site, path)) => samples.add(path, site, cost),
            None => {
                strange_count += 1;
                strange.extend((strange.len() < SAMPLE_LINES).then(|| line.trim().to_owned()));
            }
        }
    }
    if samples.costs.is_empty() {
        return Err("found no samples; expected a perf.data, the text of `perf script`, or a callgrind file".to_owned());
    }
    let event = first_event.filter(|event| !event.is_empty());
    samples.unit = event.as_deref().and_then(|event| event.split(':').next()).unwrap_or("samples").to_owned();
    if has_other_events {
        let text = format!("The profile has several events. Only the first, {}, is counted.", samples.unit);
        samples.notices.push(Notice { text, lines: Vec::new() });
    }
    if strange_count > 0 {
        let text = format!("{strange_count} of the profile's lines were not understood, and are left out.");
        samples.notices.push(Notice { text, lines: strange });
    }
    Ok(samples)
}

fn hexadecimal(word: &str) -> Option<u64> {
    u64::from_str_radix(word, 16).ok()
}

/// The event, its period and the frame of `prog 12 3.4: 250000 cycles:u: 401139 main+0x10 (/bin/prog)`.
fn split_heading(line: &str) -> (&str, u64, &str) {
    let ends = line.match_indices(':').map(|(at, _)| at).rev();
    let mut ends = ends.filter(|&at| match line[at + 1..].split_whitespace().next() {
        Some(next) => line[at + 1..].starts_with(' ') && hexadecimal(next).is_some(),
        None => true,
    });
    let Some(end) = ends.next() else { return ("", 1, line) };
    let mut words = line[..end].split_whitespace().rev();
    // Without the event, the heading ends with the time.
    let event = words.next().filter(|word| word.parse::<f64>().is_err()).unwrap_or_default();
    let period = words.next().filter(|_| !event.is_empty()).and_then(|word| word.parse().ok());
    (event, period.unwrap_or(1), line[end + 1..].trim_start())
}

fn split_frame(frame: &str) -> Option<(Site, &str)> {
    let (address, rest) = frame.split_once(' ')?;
    let address = hexadecimal(address)?;
    let at = rest.rfind(" (/").or_else(|| rest.rfind(" ("))?;
    let path = rest[at + 2..].strip_suffix(')')?;
    let symbol = rest[..at].trim();
    let site = match symbol.rsplit_once("+0x").and_then(|(name, offset)| Some((name, hexadecimal(offset)?))) {
        Some((name, offset)) => Site::InSymbol { name: name.to_owned(), start: address.wrapping_sub(offset), offset },
        None => Site::Symbol(symbol.to_owned()),
    };
    Some((site, path))
}
