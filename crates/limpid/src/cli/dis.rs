//! `limpid dis`: prints a module as textual IR.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, Command, arg, value_parser};
use limpid_ir::{Detail, print};

use super::files::{Input, OutputFile};
use crate::Error;
use crate::driver::{Source, guarded};

pub fn command() -> Command {
    Command::new("dis")
        .about("Print bitcode or text as LLVM 22's textual IR")
        .arg(arg!([FILE] "The module; - is stdin").default_value("-").value_parser(value_parser!(PathBuf)))
        .arg(
            arg!(-o --output <OUTPUT> "Where to write; - is stdout")
                .default_value("-")
                .value_parser(value_parser!(PathBuf)),
        )
        .after_help("Example:\n  limpid dis main.bc -o main.ll")
}

pub fn main(matches: &ArgMatches) -> Result<ExitCode, Error> {
    let path = |name| matches.get_one::<PathBuf>(name).expect("it has a default");
    let input = Input::open(path("FILE"))?;
    let source = Source::read(input.bytes()).map_err(|error| error.in_file(&input.name))?;
    let mut out = OutputFile::create(path("output"))?;
    let text = guarded(|| print::module(source.module(), &mut *source.decoder(Detail::ALL)).map_err(Error::reading));
    let text = text.map_err(|error| error.in_file(&input.name))?;
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(|error| out.failure(&error))?;
    out.commit()?;
    Ok(ExitCode::SUCCESS)
}
