//! The sinks: where counters, timings, remarks and traces go, and in which format.

use std::any::Any;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use limpid_observe::events::fast::Miss;
use limpid_observe::events::optimizer::{Remark, RemarkKind};
use limpid_observe::statistics::{Row, write_table};
use limpid_observe::{Counter, Event, Statistics, TextStyle, Timings, Topic};
use regex_lite::Regex;
use serde_json::{Map, Value, json};

use super::files::{self, OutputFile};
use crate::Error;
use crate::driver::{FunctionReport, Watch};

/// The version of `-trace-json`'s schema, and of the part of `-stats-json` that LLVM lacks.
const TRACE_VERSION: u32 = 1;
const STATISTICS_VERSION: u32 = 1;
/// The most bytes of a function's name that go into a file's name.
const MAX_STEM: usize = 120;

/// The reports that the flags ask for.
#[derive(Clone, Default)]
pub struct Wanted {
    pub statistics: bool,
    pub json: bool,
    pub per_function: bool,
    pub save_statistics: bool,
    pub fallback_warnings: bool,
    pub demands: bool,
    /// The topics that are printed as text.
    pub printed: Topic,
    /// By kind: the passes whose remarks are printed.
    pub remark_patterns: [Option<Regex>; 3],
    pub print_after: Vec<String>,
    pub print_after_all: bool,
    pub print_changed: bool,
    /// The passes whose remarks go to `remarks_file`, if not all.
    pub remarks_filter: Option<Regex>,
    pub info_file: Option<PathBuf>,
    pub remarks_file: Option<PathBuf>,
    pub trace_file: Option<PathBuf>,
    pub dump_folder: Option<PathBuf>,
    pub stack_usage_file: Option<PathBuf>,
}

impl Wanted {
    pub fn choose_remarks(&mut self, kind: RemarkKind, passes: Regex) {
        if kind == RemarkKind::Missed {
            // LLVM's name for the pass that reports the fast selector's misses.
            self.printed.set(Topic::MISSES, passes.is_match("sdagisel"));
        }
        self.remark_patterns[kind as usize] = Some(passes);
    }

    fn prints_after(&self, pass: &str) -> bool {
        self.print_after.is_empty() || self.print_after.iter().any(|name| name == pass)
    }

    fn saves_remarks_of(&self, pass: &str) -> bool {
        self.remarks_file.is_some() && self.remarks_filter.as_ref().is_none_or(|filter| filter.is_match(pass))
    }

    /// Has the driver record what these reports need.
    pub fn configure(&mut self, watch: &mut Watch) -> Result<(), Error> {
        if self.print_after_all {
            self.print_after.clear();
        }
        self.printed.set(Topic::MACHINE | Topic::IR, self.print_after_all || !self.print_after.is_empty());
        if self.print_changed {
            self.printed |= Topic::IR;
        }
        watch.interest.only_changes = self.print_changed || !self.printed.contains(Topic::IR);
        if self.dump_folder.is_some() && self.printed.difference(Topic::MISSES).is_empty() {
            self.printed |= Topic::DAG;
        }
        watch.interest.topics = if self.trace_file.is_some() { Topic::all() } else { self.printed - Topic::MISSES };
        if self.trace_file.is_none() {
            watch.interest.after_passes.clone_from(&self.print_after);
        }
        watch.unfiltered.set(Topic::MISSES, self.printed.contains(Topic::MISSES) || self.remarks_file.is_some());
        watch
            .unfiltered
            .set(Topic::REMARKS, self.remark_patterns.iter().any(Option::is_some) || self.remarks_file.is_some());
        watch.stack_usage = self.stack_usage_file.is_some();
        watch.every_function |= self.per_function || self.fallback_warnings;
        Ok(())
    }
}

/// The open sinks of one compilation.
pub struct Reports<'a> {
    wanted: &'a Wanted,
    trace: Option<BufWriter<OutputFile>>,
    remarks: String,
    functions: Vec<(String, Vec<Row>)>,
    /// The first failure to write, after which nothing more is tried.
    failure: Option<Error>,
}

impl<'a> Reports<'a> {
    pub fn open(wanted: &'a Wanted) -> Result<Self, Error> {
        if let Some(folder) = &wanted.dump_folder {
            files::create_folder(folder)?;
        }
        let trace = wanted.trace_file.as_deref().map(OutputFile::create).transpose()?.map(BufWriter::new);
        let mut reports = Self { wanted, trace, remarks: String::new(), functions: Vec::new(), failure: None };
        reports.trace(&json!({"format": "limpid-trace", "version": TRACE_VERSION}))?;
        Ok(reports)
    }

    pub fn function(&mut self, report: FunctionReport) {
        if self.failure.is_none() {
            self.failure = self.write_function(&report).err();
        }
    }

    /// What the optimizer said of a function.
    pub fn optimized_function(&mut self, report: &limpid_opt::FunctionReport) {
        if self.failure.is_none() {
            self.failure = self.write_optimized_function(report).err();
        }
    }

    fn write_optimized_function(&mut self, report: &limpid_opt::FunctionReport) -> Result<(), Error> {
        let wanted = self.wanted;
        let name = &report.name;
        let style = TextStyle { topics: wanted.printed | Topic::REMARKS, function: name };
        let mut remarks = String::new();
        let mut dumps = String::new();
        for event in &report.events {
            match ((&**event as &dyn Any).downcast_ref::<Remark>(), event.after_pass()) {
                (Some(remark), _) => {
                    if wanted.remark_patterns[remark.kind as usize].as_ref().is_some_and(|it| it.is_match(remark.pass))
                    {
                        remark.write_text(style, &mut remarks);
                    }
                    if wanted.saves_remarks_of(remark.pass) {
                        remark.write_yaml(name, &mut self.remarks);
                    }
                }
                (_, Some(pass)) if !wanted.prints_after(pass) => {}
                (_, Some(_)) => event.write_text(style, &mut dumps),
                (_, None) => event.write_text(style, &mut remarks),
            }
            self.trace_event(&**event, name)?;
        }
        match wanted.dump_folder.as_ref().filter(|_| !dumps.is_empty()) {
            Some(folder) => {
                files::write(&folder.join(format!("{}.opt.txt", file_stem(name, report.source_id))), dumps.as_bytes())?
            }
            None => to_stderr(&dumps)?,
        }
        to_stderr(&remarks)
    }

    fn trace_event(&mut self, event: &dyn Event, function: &str) -> Result<(), Error> {
        if self.trace.is_none() {
            return Ok(());
        }
        let mut record = event.to_json();
        record["function"] = function.into();
        self.trace(&record)
    }

    fn write_function(&mut self, report: &FunctionReport) -> Result<(), Error> {
        let wanted = self.wanted;
        let name = report.name;
        if wanted.per_function {
            self.functions.push((name.to_owned(), report.statistics.rows()));
        }
        let mut remarks = String::new();
        let mut dumps = String::new();
        let style = TextStyle { topics: wanted.printed, function: name };
        for event in &report.events {
            let miss = (&**event as &dyn Any).downcast_ref::<Miss>();
            if event.after_pass().is_none_or(|pass| wanted.prints_after(pass)) {
                event.write_text(style, if miss.is_some() { &mut remarks } else { &mut dumps });
            }
            if let Some(miss) = miss.filter(|_| wanted.saves_remarks_of("sdagisel")) {
                miss.write_yaml(name, &mut self.remarks);
            }
            self.trace_event(&**event, name)?;
        }
        if wanted.fallback_warnings && report.statistics.get(Counter::NumFastIselFailures) != 0 {
            remarks += &format!("warning: Instruction selection used fallback path for {name}\n");
        }
        match &wanted.dump_folder {
            Some(folder) => dump(folder, report, &dumps)?,
            None => to_stderr(&dumps)?,
        }
        to_stderr(&remarks)
    }

    fn trace(&mut self, record: &Value) -> Result<(), Error> {
        let Some(trace) = &mut self.trace else { return Ok(()) };
        writeln!(trace, "{record}").map_err(|error| trace.get_ref().failure(&error))
    }

    /// Completes the files that hold events.
    pub fn close(&mut self) -> Result<(), Error> {
        self.failure.take().map_or(Ok(()), Err)?;
        if let Some(mut trace) = self.trace.take() {
            trace.flush().map_err(|error| trace.get_ref().failure(&error))?;
            trace.into_parts().0.commit()?;
        }
        self.wanted.remarks_file.as_deref().map_or(Ok(()), |path| files::write(path, self.remarks.as_bytes()))
    }

    /// Prints the counters, and the timings if there are any to print.
    pub fn summarize(&self, input: &Path, statistics: &Statistics, timings: Option<&Timings>) -> Result<(), Error> {
        let wanted = self.wanted;
        let mut text = String::new();
        if wanted.json {
            text = self.json(statistics, timings);
        } else {
            if wanted.statistics || wanted.per_function {
                for (name, rows) in &self.functions {
                    write_table(&format!("... Statistics for {} ...", name.escape_debug()), rows, &mut text);
                }
                write_table("... Statistics Collected ...", &statistics.rows(), &mut text);
            }
            timings.inspect(|timings| timings.write_table(&mut text));
        }
        if wanted.save_statistics {
            let name = Path::new(input.file_name().unwrap_or_default()).with_extension("stats");
            files::write(&name, self.json(statistics, timings).as_bytes())?;
        }
        match wanted.info_file.as_deref() {
            Some(path) if files::is_standard(path) => files::write(path, text.as_bytes()),
            Some(path) if !text.is_empty() => std::fs::File::options()
                .append(true)
                .create(true)
                .open(path)
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .map_err(|error| Error::io(format_args!("write {}", path.display()), &error)),
            _ => to_stderr(&text),
        }
    }

    fn json(&self, statistics: &Statistics, timings: Option<&Timings>) -> String {
        let mut members: Vec<(String, Value)> = counters(&statistics.rows()).collect();
        for (pass, time) in timings.map(Timings::rows).unwrap_or_default() {
            members.push((format!("time.pass.{pass}.wall"), time.as_secs_f64().into()));
        }
        if self.wanted.per_function {
            let functions = self.functions.iter().map(|(name, rows)| (name.clone(), Value::from_iter(counters(rows))));
            members.push(("version".to_owned(), STATISTICS_VERSION.into()));
            members.push(("functions".to_owned(), Map::from_iter(functions).into()));
        }
        statistics_json(members)
    }
}

/// Rows under the names that `-stats-json` gives them.
pub fn counters(rows: &[Row]) -> impl Iterator<Item = (String, Value)> {
    rows.iter().map(|row| (row.key(), row.value.into()))
}

/// An object laid out as LLVM's `-stats-json` is: one member a line.
pub fn statistics_json(members: impl IntoIterator<Item = (String, Value)>) -> String {
    let lines: Vec<String> =
        members.into_iter().map(|(key, value)| format!("\t{}: {value}", Value::from(key))).collect();
    format!("{{\n{}\n}}\n", lines.join(",\n"))
}

pub fn to_stderr(text: &str) -> Result<(), Error> {
    std::io::stderr().write_all(text.as_bytes()).map_err(|error| Error::io("write to stderr", &error))
}

/// Writes a function's dumps as `NAME.txt`, and each of its graphs as `NAME.PART.dot`.
fn dump(folder: &Path, report: &FunctionReport, text: &str) -> Result<(), Error> {
    let stem = file_stem(report.name, report.id);
    if !text.is_empty() {
        files::write(&folder.join(format!("{stem}.txt")), text.as_bytes())?;
    }
    for (part, graph) in report.events.iter().filter_map(|event| event.to_graphviz(report.name)) {
        files::write(&folder.join(format!("{stem}.{part}.dot")), graph.as_bytes())?;
    }
    Ok(())
}

fn file_stem(name: &str, id: limpid_ir::GlobalId) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut stem: String = name.chars().take(MAX_STEM).map(|it| if is_plain(it) { it } else { '_' }).collect();
    // No plain name has a dash, so the number keeps altered names apart from all others.
    if stem != name || stem.is_empty() {
        stem += &format!("-{}", id.0);
    }
    stem
}
