//! The one pass over a log's files, and what it leaves: every function's counts, the totals, and the notices.

use std::collections::BTreeMap;
use std::io;

use limpid_observe::statistics::Row;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::Body;
use crate::file::LogFile;
use crate::function::{Function, Span, remark_counters};
use crate::notices::{Notice, UnknownLines, quoted};
use crate::parse::code::{Dump, Level};
use crate::parse::dag::LAST_STAGE;
use crate::parse::remark::{Form, Remark};
use crate::parse::{Item, Parser, Record, is_closing};

/// The keys of the counters that only a log has.
pub const LOG_COUNTERS: [&str; 9] = [
    "log.NumDAGs",
    "log.NumDAGDumps",
    "log.NumRegions",
    "log.NumPicks",
    "log.NumIRDumps",
    "log.NumMachineDumps",
    "log.NumMachineInstrs",
    "log.NumRemarks",
    "log.NumLinesNotUnderstood",
];

/// The kinds of record that any function of a log has.
#[derive(Default)]
pub(crate) struct Kinds {
    pub dags: bool,
    pub regions: bool,
    pub remarks: bool,
}

/// All that one run of the compiler printed.
#[derive(Default)]
pub struct Log {
    files: Vec<LogFile>,
    /// In the order in which the log first names them.
    pub functions: Vec<Function>,
    /// The remarks whose function the log does not tell.
    pub remarks: Vec<Remark>,
    /// That it is cut short, and the like.
    pub notices: Vec<Notice>,
    /// Whether a file stops before the compiler did, or the compiler before the module's end.
    pub is_cut_short: bool,
    pub(crate) kinds: Kinds,
    indices: FxHashMap<String, usize>,
    /// What `-stats` printed, by key. Several reports add up.
    stated: BTreeMap<String, Row>,
    lines: u64,
    unknown: UnknownLines,
}

impl Log {
    pub fn read(files: Vec<LogFile>) -> io::Result<Self> {
        let mut log = Self::default();
        for (index, file) in files.iter().enumerate() {
            Indexer::new(&mut log, index, file).run()?;
        }
        log.files = files;
        log.functions.iter_mut().for_each(Function::merge_remarks);
        for function in &log.functions {
            log.kinds.dags |= function.tally.dags > 0;
            log.kinds.regions |= function.tally.regions > 0;
            log.kinds.remarks |= !function.remarks.is_empty();
        }
        log.notices.extend(log.unknown.notice(log.lines));
        Ok(log)
    }

    /// Whether nothing in it was a record.
    pub fn is_empty(&self) -> bool {
        self.functions.is_empty() && self.remarks.is_empty() && self.stated.is_empty()
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.indices.get(name).map(|&index| &self.functions[index])
    }

    /// Reads a function's records again.
    pub fn body(&self, function: &Function) -> io::Result<Body> {
        let mut body = Body::default();
        for span in &function.spans {
            let mut parser = Parser::resume(span.pass.as_deref());
            self.files[span.file].for_each_line(span.bytes.clone(), |line| {
                parser.feed(&line);
                parser.items.drain(..).for_each(|(item, _)| body.add(item));
            })?;
            parser.finish();
            parser.items.drain(..).for_each(|(item, _)| body.add(item));
        }
        Ok(body)
    }

    /// The counters of `-stats`, and for those that it lacks, the sums over the functions.
    pub fn counters(&self) -> Vec<Row> {
        let mut sums = BTreeMap::new();
        let rows = self.functions.iter().flat_map(Function::counters).chain(remark_counters(&self.remarks));
        rows.for_each(|row| add_row(&mut sums, row));
        let mut stated = self.stated.clone();
        for phase in ["PreRA", "PostRA"] {
            let [all, in_order] =
                ["Scheduled", "InSourceOrder"].map(|name| format!("machine-scheduler.NumInstrs{name}{phase}"));
            // LLVM numbers the top picks from the function's start, so it miscounts after the first region.
            if sums.get(&all).map(|row| row.value) == stated.get(&all).map(|row| row.value)
                && let Some(row) = stated.remove(&in_order)
            {
                let description = "The same, as LLVM counts it: without starting afresh at the top of a region".into();
                add_row(&mut sums, Row { name: format!("{}AsStated", row.name).into(), description, ..row });
            }
        }
        sums.extend(stated);
        let unknown = Row {
            group: "log",
            name: "NumLinesNotUnderstood".into(),
            description: "Number of lines that were not understood".into(),
            value: self.unknown.count,
        };
        add_row(&mut sums, unknown);
        sums.into_values().filter(|row| row.value > 0).collect()
    }

    fn index_of(&mut self, name: String) -> usize {
        let name = if name.is_empty() { "(unnamed)".to_owned() } else { name };
        *self.indices.entry(name).or_insert_with_key(|name| {
            self.functions.push(Function::new(name.clone()));
            self.functions.len() - 1
        })
    }
}

fn add_row(sums: &mut BTreeMap<String, Row>, row: Row) {
    let value = row.value;
    sums.entry(row.key()).and_modify(|sum| sum.value = sum.value.saturating_add(value)).or_insert(row);
}

/// The state of the pass over one file.
struct Indexer<'a> {
    log: &'a mut Log,
    index: usize,
    file: &'a LogFile,
    /// The function whose span is open.
    current: Option<usize>,
    /// Its last whole dumps of IR and of machine IR in that span.
    last_dumps: [Option<Dump>; 2],
    /// The remarks since its last record that name no function. They are its own if the next record is too.
    remarks: Vec<Remark>,
    /// What the last record is, if more of it must follow.
    unfinished: Option<String>,
    /// The records that stop early although the file goes on.
    damaged: Vec<String>,
    /// The functions whose selection is over, and those that were selected again after that.
    selected: FxHashSet<usize>,
    repeated: Vec<String>,
    is_selected: bool,
    /// The records of no known function.
    orphans: u64,
}

impl<'a> Indexer<'a> {
    fn new(log: &'a mut Log, index: usize, file: &'a LogFile) -> Self {
        Self {
            log,
            index,
            file,
            current: None,
            last_dumps: [None, None],
            remarks: Vec::new(),
            unfinished: None,
            damaged: Vec::new(),
            selected: FxHashSet::default(),
            repeated: Vec::new(),
            is_selected: false,
            orphans: 0,
        }
    }

    fn run(mut self) -> io::Result<()> {
        let file = self.file;
        let mut parser = Parser::default();
        let mut number = 0;
        let mut cut_line = None;
        file.for_each_line(0..u64::MAX, |line| {
            number += 1;
            if !parser.feed(&line) {
                self.log.unknown.add(line.text, &file.name, number);
            }
            if !line.is_terminated && !is_closing(line.text) {
                cut_line = Some(format!("{}:{number}: {}", file.name, quoted(line.text)));
            }
            parser.items.drain(..).for_each(|(item, offset)| self.add(item, offset));
        })?;
        self.log.lines += number;
        let is_open = parser.finish();
        parser.items.drain(..).for_each(|(item, offset)| self.add(item, offset));
        if self.unfinished.is_some() || cut_line.is_some() || is_open || file.is_truncated {
            let place = self.stop();
            let text = format!("{} is cut short{place}. What comes before the cut is shown.", file.name);
            self.log.notices.push(Notice { text, lines: Vec::from_iter(cut_line) });
        }
        self.close_span(u64::MAX);
        self.log.remarks.append(&mut self.remarks);
        if self.orphans > 0 {
            let text = format!(
                "{} has loops or regions of no known function, which are left out: {}.",
                file.name, self.orphans
            );
            self.log.notices.push(Notice { text, lines: Vec::new() });
        }
        let lists = [
            (self.damaged, "has records that stop before their end"),
            (self.repeated, "compiles these functions more than once, and each one's records are put together"),
        ];
        for (lines, text) in lists.into_iter().filter(|(lines, _)| !lines.is_empty()) {
            self.log.notices.push(Notice { text: format!("{} {text}.", file.name), lines });
        }
        Ok(())
    }

    /// Notes that the compiler's output stops here, and says where that is.
    fn stop(&mut self) -> String {
        self.log.is_cut_short = true;
        let function = self.current.map(|index| &mut self.log.functions[index]);
        let name = function.map(|function| {
            function.is_cut_short = true;
            format!(", after it reached {}", quoted(&function.name))
        });
        let unfinished = self.unfinished.take();
        self.damaged.pop_if(|last| Some(&*last) == unfinished.as_ref());
        unfinished.map(|record| format!(", in {record}")).or(name).unwrap_or_default()
    }

    fn add(&mut self, item: Item, offset: u64) {
        if let Record::Crash(lines) = &item.record {
            let place = self.stop();
            let text = format!("{} ends with an error or a crash of the compiler{place}.", self.file.name);
            self.log.notices.push(Notice { text, lines: lines.iter().map(|line| quoted(line)).collect() });
            return;
        }
        self.unfinished = describe_unfinished(&item);
        self.damaged.extend(self.unfinished.clone().filter(|_| !item.is_whole));
        let function = item.function.map(|name| self.log.index_of(name));
        match (item.record, function) {
            (Record::Counters(rows), _) => rows.into_iter().for_each(|row| add_row(&mut self.log.stated, row)),
            (Record::Remark(remark), Some(function)) => self.log.functions[function].remarks.push(remark),
            // Selection prints these between its dumps, and LLVM names the function when it starts.
            (Record::Remark(remark), None) => match self.current.filter(|_| remark.form == Form::Debug) {
                Some(function) => self.log.functions[function].remarks.push(remark),
                None => self.remarks.push(remark),
            },
            (record, function) => {
                // A loop names no function. It belongs to the one whose IR is being printed, if there is one.
                let is_in_ir = matches!(self.last_dumps, [Some(_), None]);
                match function.or(self.current.filter(|_| is_in_ir)) {
                    Some(function) => self.add_record(record, function, offset, item.is_whole),
                    None => self.orphans += 1,
                }
            }
        }
    }

    fn add_record(&mut self, record: Record, index: usize, offset: u64, is_whole: bool) {
        if self.current != Some(index) {
            self.close_span(offset);
            self.log.remarks.append(&mut self.remarks);
            let pass = if let Record::Dump(dump) = &record { Some(dump.pass.clone()) } else { None };
            self.log.functions[index].spans.push(Span { file: self.index, bytes: offset..u64::MAX, pass });
            self.current = Some(index);
        }
        let function = &mut self.log.functions[index];
        function.remarks.append(&mut self.remarks);
        function.count(&record);
        match record {
            Record::Selection if !std::mem::replace(&mut self.is_selected, true) && !self.selected.insert(index) => {
                self.repeated.push(quoted(&function.name));
            }
            Record::Dump(dump) if is_whole && dump.level != Level::Loop => {
                let slot = usize::from(dump.level == Level::Machine);
                self.last_dumps[slot] = Some(dump);
            }
            _ => {}
        }
    }

    fn close_span(&mut self, end: u64) {
        let Some(index) = self.current.take() else { return };
        let function = &mut self.log.functions[index];
        if let Some(span) = function.spans.last_mut() {
            span.bytes.end = end;
        }
        self.last_dumps.iter_mut().filter_map(Option::take).for_each(|dump| function.measure(&dump));
        self.is_selected = false;
    }
}

/// What the record is, if a log cannot end with it.
fn describe_unfinished(item: &Item) -> Option<String> {
    let what = match &item.record {
        Record::Selection => "the selection".to_owned(),
        Record::Dag(dag) if dag.stage != LAST_STAGE || !item.is_whole => format!("the DAG of %bb.{}", dag.owner.block),
        _ if item.is_whole => return None,
        Record::Dump(dump) => format!("the dump after {}", dump.pass),
        Record::Region(it) => format!("a region in %bb.{}", it.region.block),
        Record::Counters(_) => "the counters".to_owned(),
        _ => "a remark".to_owned(),
    };
    Some(item.function.as_ref().map_or(what.clone(), |name| format!("{what} of {}", quoted(name))))
}
