//! `limpid inline`: inlines small callees, and writes the module and the updater's figures.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, Command, arg, value_parser};
use limpid_properties::report::{Format, Report};
use limpid_properties::{Inliner, Set};

use super::files::{Input, OutputFile};
use super::props::flags::{threshold_flags, thresholds};
use crate::Error;

pub fn command() -> Command {
    Command::new("inline")
        .about("Inline small functions, and keep their properties current")
        .arg(arg!(<FILE> "The module; - is stdin").value_parser(value_parser!(PathBuf)))
        .arg(
            arg!(--"max-size" <N> "Inline callees of at most N instructions")
                .required(true)
                .value_parser(value_parser!(usize)),
        )
        .arg(
            arg!(-o --output <OUTPUT> "Where to write the textual IR; - is stdout")
                .default_value("-")
                .value_parser(value_parser!(PathBuf)),
        )
        .arg(
            arg!(--props <PROPS> "Where to write the final properties, in LLVM's detailed format")
                .value_parser(value_parser!(PathBuf)),
        )
        .args(threshold_flags())
        .after_help("Example:\n  limpid inline main.bc --max-size 30 -o inlined.ll --props inlined.txt")
}

pub fn main(matches: &ArgMatches) -> Result<ExitCode, Error> {
    let path = |name| matches.get_one::<PathBuf>(name);
    let input = Input::open(path("FILE").expect("it is required"))?;
    let opened = limpid_reader::read(input.bytes()).and_then(|parsed| Inliner::new(parsed, thresholds(matches)));
    let mut inliner = opened.map_err(|error| Error::reading(error).in_file(&input.name))?;
    inliner.inline_small_callees(*matches.get_one("max-size").expect("it is required"));

    // Neither file replaces an earlier one until both are written.
    let mut module = OutputFile::create(path("output").expect("it has a default"))?;
    module.write_all(inliner.to_text().as_bytes()).map_err(|error| module.failure(&error))?;
    if let Some(path) = path("props") {
        let mut out = BufWriter::new(OutputFile::create(path)?);
        let columns = Set::Detailed.properties().collect::<Vec<_>>();
        let written = Report::new(Format::Llvm, &columns, None, &mut out).and_then(|mut report| {
            report.add(&input.name, &inliner.rows(Set::Detailed))?;
            report.finish()
        });
        written.and_then(|()| out.flush()).map_err(|error| out.get_ref().failure(&error))?;
        out.into_parts().0.commit()?;
    }
    module.commit().map(|()| ExitCode::SUCCESS)
}
