//! `limpid dis`: prints a module as textual IR.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, Command, arg, value_parser};

use super::files::{Input, OutputFile};
use crate::Error;
use crate::driver::Source;
use crate::driver::inspect::print_module;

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
    let mut out = BufWriter::new(OutputFile::create(path("output"))?);
    print_module(&source, &mut out).map_err(|error| error.in_file(&input.name))?;
    out.flush().map_err(|error| out.get_ref().failure(&error))?;
    out.into_parts().0.commit()?;
    Ok(ExitCode::SUCCESS)
}
