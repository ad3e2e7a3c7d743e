//! `limpid opt`: one module in, and the optimized module out.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use limpid_ir::{Detail, print};
use limpid_opt::{Level, Pipeline};

use super::files::{self, Input};
use super::reports::Reports;
use super::request::Request;
use crate::Error;
use crate::driver::{self, Source, guarded};

pub fn main(words: Vec<OsString>) -> Result<ExitCode, Error> {
    let mut level = None;
    let mut request = Request::new().parse(words, &mut |word, _| {
        let named = word.to_str().and_then(|word| Level::from_name(word.trim_start_matches('-')));
        level = named.or(level);
        Ok(named.is_some() || word == "-S")
    })?;
    let optimizer = &mut request.job.optimizer;
    optimizer.keeps_names = true;
    optimizer.pipeline = optimizer.pipeline.take().or(level.map(Pipeline::standard));
    let input = Input::open(request.input())?;
    let in_input = |error: Error| error.in_file(&input.name);
    let mut source = Source::read(input.bytes()).map_err(in_input)?;
    let mut reports = Reports::open(&request.reports)?;
    driver::optimize(&mut source, &request.job, &mut |report| reports.optimized_function(&report)).map_err(in_input)?;
    reports.close()?;
    let text = guarded(|| print::module(source.module(), &mut *source.decoder(Detail::ALL)).map_err(Error::reading));
    files::write(&request.output.clone().unwrap_or(PathBuf::from("-")), text.map_err(in_input)?.as_bytes())?;
    let timings = request.job.watch.interest.timings.then_some(&source.timings);
    reports.summarize(request.input(), &source.statistics, timings)?;
    Ok(ExitCode::SUCCESS)
}
