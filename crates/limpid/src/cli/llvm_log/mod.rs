//! `limpid explain --llvm-log`: the explorer, on what LLVM's `llc` printed.

pub mod compare;
mod exploration;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use limpid_llvm_log::{Log, LogFile};

use super::serve::{self, Subject, Watched};
use super::{files, print, say};
use crate::Error;
use crate::explorer::Choice;
use crate::flags::{Flag, Spelling, flag_table, number, text};
use exploration::Exploration;

const FLAG: &str = "llvm-log";

const USAGE: &str = "\
Explain what LLVM's llc printed, in one HTML page or live.

Usage: limpid explain --llvm-log FILE... [-o report.html]
       limpid explain --llvm-log FILE... --serve

The files are those of one run; `-` is standard input. They may hold the output of -debug-only=isel-dump, isel and
machine-scheduler, -print-after-all, -stats, -stats-json, -pass-remarks and -pass-remarks-output, in any mix.
  --function=NAME   Keep detail for this function. It may be repeated.
  --budget=N        Or keep it for about this many instructions. The default is 12000.
  --serve           Serve the page to this machine, with any function's detail, and follow the files as they change.
  --port=N          The port for that. The default is any that is free.

Examples:
  llc main.ll -debug-only=isel-dump,machine-scheduler -print-after-all -stats 2> main.log
  limpid explain --llvm-log main.log -o report.html
  limpid diff --llvm-log old.log new.log
";

#[derive(Default)]
struct Wanted {
    paths: Vec<PathBuf>,
    output: Option<PathBuf>,
    names: Vec<String>,
    budget: Option<usize>,
    is_served: bool,
    port: Option<u16>,
    help: bool,
}

const FLAGS: &[Flag<Wanted>] = flag_table! {
    "llvm-log" = "FILE" => |wanted, it| wanted.paths.push(it.into()), "";
    "o" = "FILE" => |wanted, it| wanted.output = Some(it.into()), "";
    "function" = "NAME" => |wanted, it| wanted.names.push(text(it)), "";
    "budget" = "N" => |wanted, it| wanted.budget = Some(number(it)? as usize), "";
    "serve" => |wanted, on| wanted.is_served = on, "";
    "port" = "N" => |wanted, it| wanted.port = Some(text(it).parse().map_err(|_| "expected a number below 65536")?), "";
    "help" => |wanted, on| wanted.help = on, "";
    "h" => |wanted, on| wanted.help = on, "";
};

/// Whether this word of `limpid explain` makes it read logs.
pub fn is_flag(word: &OsStr) -> bool {
    Spelling::of(word).is_some_and(|flag| flag.name == FLAG.as_bytes())
}

fn parse(words: Vec<OsString>) -> Result<Wanted, Error> {
    let mut wanted = Wanted::default();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        match Spelling::of(&word) {
            None => wanted.paths.push(word.into()),
            // Without `=`, the files may stand anywhere.
            Some(_) if text(&word).trim_start_matches('-') == FLAG => {}
            Some(flag) if flag.apply(FLAGS, &mut wanted, &mut words)? => {}
            Some(_) => {
                let advice = "`limpid explain --llvm-log --help` lists the flags that do";
                return Err(Error::option(format!("{} does not apply to a log; {advice}", word.display())));
            }
        }
    }
    Ok(wanted)
}

pub fn explain(words: Vec<OsString>) -> Result<ExitCode, Error> {
    let Wanted { paths, output, names, budget, is_served, port, help } = parse(words)?;
    if help {
        return print(USAGE);
    }
    if paths.is_empty() {
        return Err(Error::option("name the log: limpid explain --llvm-log FILE"));
    }
    if is_served {
        if output.is_some() || budget.is_some() || !names.is_empty() {
            return Err(Error::option(
                "-o, --function and --budget are for a page in a file; --serve has every function",
            ));
        }
        if paths.iter().any(|path| files::is_standard(path) || path.metadata().is_ok_and(|it| !it.is_file())) {
            return Err(Error::option("--serve needs files that it can read again"));
        }
        return serve::run(Served(paths), "", port.unwrap_or(0));
    }
    if port.is_some() {
        return Err(Error::option("--port needs --serve"));
    }
    let mut exploration = Exploration::new(title(&paths), read(&paths, LogFile::open)?);
    let html = exploration.page(&names, budget.unwrap_or(Choice::default().budget))?;
    let path = output.as_deref().unwrap_or(Path::new("report.html"));
    files::write(path, html.as_bytes())?;
    exploration.warnings().iter().for_each(|warning| say(format_args!("warning: {warning}")));
    if output.is_none() {
        say(format_args!("wrote {}", path.display()));
    }
    Ok(ExitCode::SUCCESS)
}

fn title(paths: &[PathBuf]) -> String {
    let name = |path: &PathBuf| {
        if files::is_standard(path) { "<stdin>".into() } else { text(path.file_name().unwrap_or_default()) }
    };
    Vec::from_iter(paths.iter().map(name)).join(", ")
}

/// Reads the files of one run. It is an error if nothing in them is known.
fn read(paths: &[PathBuf], open: fn(&Path) -> std::io::Result<LogFile>) -> Result<Log, Error> {
    let open = |path: &PathBuf| match files::is_standard(path) {
        true => LogFile::from_stream("<stdin>".to_owned(), std::io::stdin().lock()),
        false => open(path),
    };
    let opened =
        paths.iter().map(|path| open(path).map_err(|error| Error::io(format_args!("read {}", path.display()), &error)));
    let log = Log::read(opened.collect::<Result<_, _>>()?).map_err(cannot_read)?;
    if log.is_empty() {
        let sample = log.notices.iter().find_map(|notice| notice.lines.first());
        let sample = sample.map(|line| format!("\n  Its lines: {line}")).unwrap_or_default();
        let advice = "llc prints them to stderr, and only a build with assertions has -debug-only and -stats";
        return Err(
            Error::invalid(format!("there are no dumps, counters or remarks; {advice}{sample}")).in_file(title(paths))
        );
    }
    Ok(log)
}

fn cannot_read(cause: std::io::Error) -> Error {
    Error::io("read the log", &cause)
}

/// The files of a log that is served.
struct Served(Vec<PathBuf>);

impl Watched for Served {
    fn name(&self) -> String {
        title(&self.0)
    }

    fn files(&self) -> Vec<PathBuf> {
        self.0.clone()
    }

    fn load(&self, flags: &str, work: &mut dyn FnMut(&mut dyn Subject)) -> Result<(), Error> {
        if !flags.trim().is_empty() {
            return Err(Error::option("a log takes no flags; run llc again, and the page follows"));
        }
        // A copy, since the file may be written anew while its offsets are in use.
        let copy = |path: &Path| LogFile::from_stream(path.display().to_string(), BufReader::new(File::open(path)?));
        work(&mut Exploration::new(self.name(), read(&self.0, copy)?));
        Ok(())
    }
}
