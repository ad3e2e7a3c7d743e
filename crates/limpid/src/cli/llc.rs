//! `limpid llc`: one module in, an object file or assembly out.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use super::files::{Input, OutputFile, is_standard};
use super::reports::Reports;
use super::request::{Request, flag_help};
use super::{VERSION, print, say};
use crate::driver::{self, Compiled, Job, Source};
use crate::{Error, ErrorKind, Format};

const USAGE: &str = "\
Compile LLVM IR, as bitcode or text, to an object file or assembly.

Usage: limpid llc [FLAGS] [FILE]

Examples:
  limpid llc -O0 -filetype=obj -relocation-model=pic main.bc -o main.o
  limpid llc -O0 -filetype=null -stats -pass-remarks-missed=isel main.bc
  limpid llc -filter-print-funcs=f -debug-only=isel-dump -dump-sorted-dags main.ll
";

pub fn main(words: Vec<OsString>) -> Result<ExitCode, Error> {
    let request = Request::new().parse(words, &mut |_, _| Ok(false))?;
    if request.help {
        return print(&format!("{USAGE}\n{}", flag_help(&[])));
    }
    if request.version {
        return print(&format!("limpid {VERSION}\n"));
    }
    let output = request.output.clone().unwrap_or_else(|| default_output(request.input(), &request.job));
    if request.job.format == Format::Object && is_standard(&output) && std::io::stdout().is_terminal() {
        return Err(Error::option("an object file would garble the terminal; name a file with -o"));
    }
    // The process ends with this compile, which frees a large module faster than dropping it would.
    let input = Box::leak(Box::new(Input::open(request.input())?));
    if input.bytes().is_empty() {
        say(format_args!("warning: {} is empty, so the output defines nothing", input.name));
    }
    let mut source =
        ManuallyDrop::new(Source::read_lasting(input.bytes()).map_err(|error| error.in_file(&input.name))?);
    std::mem::forget(compile(&request, &input.name, &mut source, Some(&output))?);
    Ok(ExitCode::SUCCESS)
}

/// Compiles `source`, to `output` if there is one, with all the reports that were asked for.
pub fn compile<'m>(
    request: &Request,
    name: &str,
    source: &'m mut Source,
    output: Option<&Path>,
) -> Result<Compiled<'m>, Error> {
    let in_input = |error: Error| match error.kind() {
        ErrorKind::Io | ErrorKind::InvalidOption => error,
        _ => error.in_file(name),
    };
    if request.job.dwo_output().is_some_and(|dwo| Some(&**dwo) == output) {
        return Err(Error::option("-split-dwarf-output names the object itself; leave it out to get a single file"));
    }
    if request.reports.demands {
        super::reports::to_stderr(&driver::list_demands(source, &request.job))?;
    }
    let mut reports = Reports::open(&request.reports)?;
    driver::optimize(source, &request.job, &mut |report| reports.optimized_function(&report)).map_err(in_input)?;
    let mut compiled =
        driver::compile(source, &request.job, &mut |report| reports.function(report)).map_err(in_input)?;
    reports.close()?;
    compiled.warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    if let Some(output) = output.filter(|_| request.job.format != Format::Nothing) {
        let start = Instant::now();
        let mut file = OutputFile::create(output)?;
        compiled.write(&mut file).map_err(|error| in_input(error).in_file(output.display()))?;
        if let Some(path) = request.job.dwo_output() {
            let mut dwo = OutputFile::create(path)?;
            compiled.write_dwo(&mut dwo).map_err(|error| error.in_file(path.display()))?;
            dwo.commit()?;
        }
        file.commit()?;
        compiled.timings.add("write output", start.elapsed());
    }
    if let Some(path) = &request.reports.stack_usage_file {
        super::files::write(path, compiled.stack_usage.as_bytes())?;
    }
    let timings = request.job.watch.interest.timings.then_some(&compiled.timings);
    reports.summarize(request.input(), &compiled.statistics, timings)?;
    Ok(compiled)
}

/// `x.ll`, `x.bc` and `x.mir` give `x.s`, `x.o` or `x.mir`. Any other name keeps its ending, and so does one that would
/// not change, so that the input is never overwritten.
fn default_output(input: &Path, job: &Job) -> PathBuf {
    let ending = match job.format {
        _ if job.codegen.passes.stops_early() => "mir",
        Format::Object => "o",
        _ => "s",
    };
    match input.extension() {
        _ if is_standard(input) => input.into(),
        Some(known) if known != ending && ["ll", "bc", "mir"].iter().any(|it| known == *it) => {
            input.with_extension(ending)
        }
        _ => input.with_added_extension(ending),
    }
}
