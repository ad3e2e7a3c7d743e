//! A log in the explorer's terms: a summary of every function, and the detail of any.

use limpid_explorer::{Names, Notice, Report, Sources, Summary, Traced, choose, detail, diff};
use limpid_llvm_log::{Log, Remark, outcome};
use limpid_observe::Timings;
use limpid_observe::statistics::Row;

use super::cannot_read;
use crate::Error;
use crate::cli::serve::Subject;
use crate::explorer::find;

/// The most remarks of no known function that are listed.
const LISTED_REMARKS: usize = 1000;

/// Its functions have the indices of the log's.
pub struct Exploration {
    title: String,
    log: Log,
    functions: Vec<Summary>,
    names: Names,
    counters: Vec<Row>,
    notices: Vec<Notice>,
    timings: Timings,
}

impl Exploration {
    pub fn new(title: String, log: Log) -> Self {
        let summaries = log.functions.iter().map(|function| Summary {
            name: function.name.clone(),
            counters: function.counters(),
            misses: function.remarks.iter().filter_map(Remark::miss).collect(),
            instructions: function.tally.ir_instructions as usize,
            ..Summary::default()
        });
        let mut notices = notices(&log);
        if !log.remarks.is_empty() {
            let all = log.remarks.len();
            let cut =
                if all > LISTED_REMARKS { format!(" The first {LISTED_REMARKS} are listed.") } else { String::new() };
            notices.push(Notice {
                text: format!("The function of {all} of the remarks is not known; -pass-remarks-output names it.{cut}"),
                lines: log.remarks.iter().take(LISTED_REMARKS).map(Remark::to_string).collect(),
            });
        }
        Self {
            title,
            functions: summaries.collect(),
            names: Names::new(log.functions.iter().map(|function| function.name.as_str())),
            counters: log.counters(),
            notices,
            timings: Timings::default(),
            log,
        }
    }

    /// The offline page, with detail for the functions with these names, or else within the budget.
    pub fn page(&mut self, names: &[String], budget: usize) -> Result<String, Error> {
        let chosen = if names.is_empty() { self.choose(budget) } else { find(&self.names, names)? };
        chosen.iter().for_each(|&index| self.add_remarks(index));
        let mut page = self.report(&chosen, names.is_empty().then_some(budget)).start();
        for &index in &chosen {
            page.add_detail(index, &self.detail(index)?);
        }
        Ok(page.finish())
    }

    /// A log need not have the IR, so the budget is spent by what it does have.
    fn choose(&self, budget: usize) -> Vec<usize> {
        let sized = self.functions.iter().zip(&self.log.functions).map(|(summary, function)| Summary {
            counters: summary.counters.clone(),
            instructions: function.size() as usize,
            ..Summary::default()
        });
        choose(&Vec::from_iter(sized), budget)
    }

    fn add_remarks(&mut self, index: usize) {
        self.functions[index].remarks = self.log.functions[index].remarks.iter().map(Remark::to_string).collect();
    }

    fn report<'r>(&'r self, chosen: &'r [usize], budget: Option<usize>) -> Report<'r> {
        Report {
            input: &self.title,
            flags: "",
            is_log: true,
            counters: &self.counters,
            timings: &self.timings,
            functions: &self.functions,
            names: &self.names,
            chosen,
            budget,
            notices: &self.notices,
            profile: None,
        }
    }

    fn detail(&self, index: usize) -> Result<String, Error> {
        let events = self.log.body(&self.log.functions[index]).map_err(cannot_read)?.events();
        Ok(detail(&Traced { scope: None, events: &events, assembly: &[] }, &mut Sources::new(&[])))
    }
}

pub fn notices(log: &Log) -> Vec<Notice> {
    log.notices.iter().map(|notice| Notice { text: notice.text.clone(), lines: notice.lines.clone() }).collect()
}

pub fn counters(rows: &[Row]) -> diff::Counters {
    rows.iter().map(|row| (row.key(), row.value)).collect()
}

impl Subject for Exploration {
    fn symbols(&self) -> Vec<String> {
        self.functions.iter().map(|function| function.name.clone()).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.notices.iter().map(|notice| notice.text.clone()).collect()
    }

    fn overview(&self) -> String {
        self.report(&[], None).to_json(true)
    }

    fn function(&mut self, index: usize) -> Result<String, Error> {
        self.add_remarks(index);
        Ok(format!(r#"{{"summary":{},"detail":{}}}"#, self.functions[index].to_json(true), self.detail(index)?))
    }

    fn history(&mut self, _: usize) -> Result<String, Error> {
        Ok("null".to_owned())
    }

    fn compared(&mut self, indices: &[usize]) -> diff::Run {
        let mut run =
            diff::Run { label: self.title.clone(), counters: counters(&self.counters), ..diff::Run::default() };
        for &index in indices {
            let function = &self.log.functions[index];
            let listings = match self.log.body(function) {
                Ok(body) => outcome(&body),
                Err(error) => vec![("Error".to_owned(), vec![cannot_read(error).to_string()])],
            };
            run.functions.insert(function.name.clone(), counters(&self.functions[index].counters));
            run.listings.insert(function.name.clone(), listings);
        }
        run
    }
}
