//! Properties as columns, in the layout that Arrow takes without copying.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use limpid_properties::corpus::{self, Outcome, Request, Source};
use limpid_properties::{Rows, Set, Thresholds};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

/// How often a long run takes the GIL to see whether it has been interrupted.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

/// Big block, medium block, many arguments.
pub type Limits = (u32, u32, u32);

pub fn thresholds((big_block, medium_block, many_arguments): Limits) -> Thresholds {
    Thresholds { big_block, medium_block, many_arguments }
}

/// Python gets this as a tuple.
#[derive(Default, IntoPyObject)]
pub struct Columns(
    /// Each module's name, and how many rows are its.
    Vec<(String, usize)>,
    /// The functions' names.
    Vec<String>,
    /// For each property, its values as 32-bit integers.
    Vec<Vec<u8>>,
);

impl Columns {
    pub fn new(set: Set) -> Columns {
        Columns(Vec::new(), Vec::new(), vec![Vec::new(); set.properties().len()])
    }

    pub fn add(&mut self, name: String, rows: &Rows) {
        self.0.push((name, rows.iter().len()));
        for (function, values) in rows.iter() {
            self.1.push(String::from_utf8_lossy(function).into_owned());
            self.2.iter_mut().zip(values).for_each(|(column, value)| column.extend(value.to_ne_bytes()));
        }
    }
}

#[derive(FromPyObject)]
pub enum Input {
    Named(String, PyBackedBytes),
    Path(PathBuf),
}

/// The name and meaning of each column.
#[pyfunction]
pub fn columns(detailed: bool, extended: bool) -> Vec<(&'static str, &'static str)> {
    Set::new(detailed, extended).properties().map(|property| (property.name(), property.meaning())).collect()
}

/// The columns, and the name and message of each input that could not be read.
#[pyfunction]
pub fn analyse(
    py: Python<'_>,
    inputs: Vec<Input>,
    detailed: bool,
    extended: bool,
    limits: Limits,
    threads: usize,
) -> PyResult<(Columns, Vec<(String, String)>)> {
    let threads = if threads == 0 { std::thread::available_parallelism().map_or(1, usize::from) } else { threads };
    let request = Request { set: Set::new(detailed, extended), thresholds: thresholds(limits), threads };
    let sources = inputs.iter().map(|input| match input {
        Input::Named(name, bytes) => Source::Bytes(name, bytes),
        Input::Path(path) => Source::Path(path),
    });
    let (mut columns, mut failures, mut checked) = (Columns::new(request.set), Vec::new(), Instant::now());
    py.detach(|| {
        corpus::analyse(sources, &request, &mut |Outcome { name, rows, .. }| {
            match rows {
                Ok(rows) => columns.add(name, &rows),
                Err(failure) => failures.push((name, failure.to_string())),
            }
            if checked.elapsed() < SIGNAL_INTERVAL {
                return Ok(());
            }
            checked = Instant::now();
            Python::attach(|py| py.check_signals())
        })
    })?;
    Ok((columns, failures))
}
