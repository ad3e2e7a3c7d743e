//! `limpid explain`: writes the HTML report, or serves it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::files::{self, Input};
use super::request::{Request, flag_help};
use super::{llvm_log, print, say, serve};
use crate::Error;
use crate::driver::{Job, Loading};
use crate::explorer::{Choice, explain};
use crate::flags::{Flag, JOB_FLAGS, Refusal, Spelling, flag_table, number, text};

const USAGE: &str = "\
Explain the code that `limpid llc` makes with the same flags, in one HTML page or live.

Usage: limpid explain FILE [FLAGS] [-o report.html]
       limpid explain --serve FILE [FLAGS]
       limpid explain --llvm-log FILE...   For what LLVM's llc printed; add --help for more.

The page's overview covers every function. Detail is kept for the hottest, and those with most spills, misses and code.
  --function=NAME   Keep detail for this function instead. It may be repeated.
  --budget=N        The IR instructions that get detail. The default is 12000.
  --serve           Serve the page to this machine, with any function's detail, and follow FILE as it changes.
  --port=N          The port for that. The default is any that is free.
  --profile=FILE    Rank by run-time cost, from a perf.data, the text of `perf script`, or a callgrind file.
  --jit             Explain the code that the JIT makes.
  --source-root=DIR Embed source files from under DIR even without a checksum, as those
                    under the working folder are. It may be repeated.

Examples:
  limpid explain main.bc -O2 -o report.html
  limpid explain main.bc -O0 --function=parse
  limpid explain --serve main.bc -O2 --profile perf.data
";

#[derive(Default)]
struct Wanted {
    choice: Choice,
    has_budget: bool,
    is_served: bool,
    is_for_jit: bool,
    port: Option<u16>,
    profile: Option<PathBuf>,
    job: Job,
    /// What the page cannot change of the job.
    fixed_job: Job,
    /// The words of the other flags that shape the job.
    flags: Vec<String>,
}

const OWN_FLAGS: &[Flag<Wanted>] = flag_table! {
    "function" = "NAME" => |wanted, it| wanted.choice.names.push(text(it)), "";
    "budget" = "N" => |wanted, it| (wanted.choice.budget, wanted.has_budget) = (number(it)? as usize, true), "";
    "serve" => |wanted, on| wanted.is_served = on, "";
    "jit" => |wanted, on| wanted.is_for_jit = on, "";
    "port" = "N" => |wanted, it| wanted.port = Some(text(it).parse().map_err(|_| "expected a number below 65536")?), "";
    "profile" = "FILE" => |wanted, it| wanted.profile = Some(it.into()), "";
    "source-root" = "DIR" => |wanted, it| wanted.choice.source_roots.push(folder(it)?), "";
};

fn folder(value: &OsStr) -> Result<PathBuf, Refusal> {
    std::fs::canonicalize(value).ok().filter(|path| path.is_dir()).ok_or_else(|| "there is no such folder".to_owned())
}

impl Wanted {
    /// Takes a flag of this command, or one that shapes the job, and says whether `word` is either.
    fn take(&mut self, word: &OsStr, rest: &mut dyn Iterator<Item = OsString>) -> Result<bool, Error> {
        let Some(flag) = Spelling::of(word) else { return Ok(false) };
        if flag.apply(OWN_FLAGS, self, rest)? {
            return Ok(true);
        }
        let mut words = vec![text(word)];
        let is_taken = flag.apply(JOB_FLAGS, &mut self.job, &mut rest.inspect(|value| words.push(text(value))))?;
        match flag.name {
            b"I" => self.fixed_job.codegen.include_folders.clone_from(&self.job.codegen.include_folders),
            _ if is_taken => self.flags.extend(words),
            _ => {}
        }
        Ok(is_taken)
    }

    /// The flags as a shell would take them.
    fn shown_flags(&self) -> String {
        let is_plain =
            |word: &str| !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "-+=,._".contains(it));
        let quoted = |word: &String| match is_plain(word) {
            true => word.clone(),
            false => shlex::try_quote(word).unwrap_or_default().into_owned(),
        };
        Vec::from_iter(self.flags.iter().map(quoted)).join(" ")
    }
}

pub fn main(words: Vec<OsString>) -> Result<ExitCode, Error> {
    if words.iter().any(|word| llvm_log::is_flag(word)) {
        return llvm_log::explain(words);
    }
    let request = Request::new();
    let mut wanted = Wanted { job: request.job.clone(), fixed_job: request.job.clone(), ..Wanted::default() };
    let request = request.parse(words, &mut |word, rest| wanted.take(word, rest))?;
    if request.help {
        return print(&format!("{USAGE}\n{}", flag_help(&["o", "filetype"])));
    }
    let path = request.input.ok_or_else(|| Error::option("name the module: limpid explain FILE"))?;
    let mut flags = wanted.shown_flags();
    if wanted.is_for_jit {
        wanted.job.set_loading(Loading::Whole);
        wanted.fixed_job.loading = wanted.job.loading;
    }
    if wanted.is_served {
        if request.output.is_some() || wanted.has_budget || !wanted.choice.names.is_empty() {
            return Err(Error::option(
                "-o, --function and --budget are for a page in a file; --serve has every function",
            ));
        }
        let module = serve::Module::new(path, wanted.fixed_job, wanted.choice.source_roots, wanted.profile)?;
        return serve::run(module, &flags, wanted.port.unwrap_or(0));
    }
    if wanted.port.is_some() {
        return Err(Error::option("--port needs --serve"));
    }
    if wanted.is_for_jit {
        flags.insert_str(0, "--jit ");
    }
    wanted.choice.profile = wanted.profile.as_deref().map(serve::read_profile).transpose()?;
    let input = Input::open(&path)?;
    let name = input.name.rsplit('/').next().unwrap_or_default();
    let (html, warnings) = explain(input.bytes(), name, &wanted.job, &wanted.choice, &flags)
        .map_err(|error| error.in_file(&input.name))?;
    let output = request.output.as_deref().unwrap_or(Path::new("report.html"));
    files::write(output, html.as_bytes())?;
    warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    if request.output.is_none() {
        say(format_args!("wrote {}", output.display()));
    }
    Ok(ExitCode::SUCCESS)
}
