//! `limpid as`: writes a module as bitcode, with `llvm-as`'s flags.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgMatches, Command, arg, value_parser};
use limpid_ir::{Detail, Function, Scope};

use super::files::{self, Input, is_standard};
use crate::driver::inspect::Verifier;
use crate::driver::{Source, guarded};
use crate::{Error, ErrorKind};

pub fn command() -> Command {
    Command::new("as")
        .about("Write text or bitcode as LLVM 22's bitcode")
        .arg(arg!([FILE] "The module; - is stdin").default_value("-").value_parser(value_parser!(PathBuf)))
        .arg(
            arg!(-o --output <OUTPUT> "Where to write; - is stdout [default: FILE with .bc for .ll]")
                .value_parser(value_parser!(PathBuf)),
        )
        .arg(arg!(-f --force "Write to stdout even if it is a terminal"))
        .arg(arg!(--"disable-output" "Only check the module"))
        .arg(arg!(--"disable-verify" "Accepted for llvm-as's sake; the module is always verified"))
        .after_help("Example:\n  limpid as main.ll -o main.bc")
}

/// LLVM's tools take a long flag after one dash too.
pub fn double_dashes(words: &mut [OsString]) {
    let command = command();
    let mut longs: Vec<&str> = command.get_arguments().filter_map(|argument| argument.get_long()).collect();
    longs.push("help");
    for word in words.iter_mut().take_while(|word| *word != "--") {
        if let Some(name) = word.to_str().and_then(|word| word.strip_prefix('-')).filter(|name| longs.contains(name)) {
            *word = format!("--{name}").into();
        }
    }
}

pub fn main(matches: &ArgMatches) -> Result<ExitCode, Error> {
    let path = matches.get_one::<PathBuf>("FILE").expect("it has a default");
    let output = matches.get_one::<PathBuf>("output").cloned().unwrap_or_else(|| default_output(path));
    let writes = !matches.get_flag("disable-output");
    if writes && is_standard(&output) && std::io::stdout().is_terminal() && !matches.get_flag("force") {
        return Err(Error::option("bitcode would garble the terminal; name a file with -o, or add -f"));
    }
    let input = Input::open(path)?;
    // The reader of text verifies as it goes.
    let bitcode = guarded(|| bitcode(&Source::read(input.bytes())?, Source::is_bitcode(input.bytes())))
        .map_err(|error| error.in_file(&input.name))?;
    if writes {
        files::write(&output, &bitcode)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn default_output(input: &Path) -> PathBuf {
    match input.extension() {
        _ if is_standard(input) => input.into(),
        Some(extension) if extension == "ll" => input.with_extension("bc"),
        _ => input.with_added_extension("bc"),
    }
}

/// A module as bitcode.
pub fn bitcode(source: &Source, verifies: bool) -> Result<Vec<u8>, Error> {
    let module = source.module();
    let mut verifier = verifies.then(Verifier::default);
    if verifier.is_some() {
        source.verify_module()?;
    }
    let mut decoder = source.decoder(Detail::ALL);
    let mut function = Function::default();
    let mut bodies = Vec::new();
    for id in module.definitions() {
        decoder.decode(id, &mut function).map_err(Error::reading)?;
        if let Some(verifier) = &mut verifier {
            verifier.check(Scope::new(module, &function)).map_err(|error| error.in_function(module.name(id)))?;
        }
        bodies.push(function.clone());
    }
    limpid_writer::part(module, &|_| true, &bodies)
        .map_err(|invalid| Error::new(ErrorKind::Unsupported, invalid.message))
}
