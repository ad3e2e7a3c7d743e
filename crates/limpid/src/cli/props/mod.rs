//! `limpid props`: the properties of every function under some paths. A bad file is named, and the rest go on.

pub(super) mod flags;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ArgMatches;
use indicatif::{ProgressBar, ProgressStyle};
use limpid_properties::corpus::{self, Failure, Outcome, Request, Source};
use limpid_properties::report::{self, Format, Report, Totals};
use limpid_properties::{Rows, Set};

use super::files::{Input, OutputFile, is_standard};
use super::{STATUS_BUG, print, say};
use crate::{Error, ErrorKind};
use flags::Flags;

pub use flags::command;

pub fn main(matches: &ArgMatches) -> Result<ExitCode, Error> {
    if matches.get_flag("list") {
        let lines =
            Set::Extended.properties().map(|property| format!("{}\n    {}\n", property.name(), property.meaning()));
        return print(&lines.collect::<String>());
    }
    let flags = Flags::new(matches)?;
    let paths = || matches.get_many::<PathBuf>("PATH").into_iter().flatten().map(PathBuf::as_path);
    let is_on_screen = is_standard(flags.output) && io::stdout().is_terminal();
    if is_on_screen && flags.format == Format::Parquet {
        return Err(Error::option("Parquet is not text; name a file with -o"));
    }
    let stdin = paths().find(|path| is_standard(path)).map(Input::open).transpose()?;
    // Rows that scroll past are progress enough.
    let shows_progress = io::stderr().is_terminal() && (!is_on_screen || flags.compare || flags.ranking.is_some());
    let progress = shows_progress.then(|| progress_bar(paths().map(corpus::count_files).sum()));
    let mut survey = Survey { request: flags.request, stdin, progress, modules: 0, failures: 0, has_bug: false };

    let mut out = BufWriter::with_capacity(1 << 16, OutputFile::create(flags.output)?);
    let written =
        if flags.compare { survey.compare(paths(), &flags, &mut out) } else { survey.list(paths(), &flags, &mut out) };
    survey.progress.iter().for_each(ProgressBar::finish_and_clear);
    written.and_then(|()| out.flush()).map_err(|error| out.get_ref().failure(&error))?;
    if survey.modules > 0 {
        out.into_parts().0.commit()?;
    }
    survey.status()
}

fn progress_bar(files: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left").expect("the template is valid");
    ProgressBar::new(files).with_style(style)
}

struct Survey {
    request: Request,
    stdin: Option<Input>,
    progress: Option<ProgressBar>,
    modules: u64,
    failures: u64,
    has_bug: bool,
}

impl Survey {
    fn list<'a>(
        &mut self,
        paths: impl Iterator<Item = &'a Path>,
        flags: &Flags,
        out: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        let mut report = Report::new(flags.format, &flags.columns, flags.ranking, out)?;
        self.run(paths, &mut |file, rows| report.add(file, rows))?;
        self.progress.iter().for_each(ProgressBar::finish_and_clear);
        report.finish()
    }

    fn compare<'a>(
        &mut self,
        paths: impl Iterator<Item = &'a Path>,
        flags: &Flags,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut corpora = Vec::new();
        for path in paths {
            let mut totals = Totals::new(path.display().to_string());
            self.run([path].into_iter(), &mut |_, rows| {
                totals.add(rows);
                Ok(())
            })?;
            corpora.push(totals);
        }
        self.progress.iter().for_each(ProgressBar::finish_and_clear);
        report::compare(&corpora, &flags.columns, flags.format, out)
    }

    /// Gives `take` each module's rows, and reports those that have none.
    fn run<'a>(
        &mut self,
        paths: impl Iterator<Item = &'a Path>,
        take: &mut dyn FnMut(&str, &Rows) -> io::Result<()>,
    ) -> io::Result<()> {
        let Survey { request, stdin, progress, modules, failures, has_bug } = self;
        let sources = paths.map(|path| match stdin.as_ref().filter(|_| is_standard(path)) {
            Some(input) => Source::Bytes(&input.name, input.bytes()),
            None => Source::Path(path),
        });
        let earlier = progress.as_ref().map_or(0, ProgressBar::position);
        corpus::analyse(sources, request, &mut |Outcome { name, rows, files_seen }| {
            progress.iter().for_each(|bar| bar.set_position(earlier + files_seen));
            let error = match rows {
                Ok(rows) => {
                    *modules += 1;
                    return take(&name, &rows);
                }
                Err(Failure::Input(cause)) => Error::reading(cause),
                Err(Failure::Panic) => {
                    Error::new(ErrorKind::Internal, "this is a bug in limpid; please report it with the file")
                }
            };
            *failures += 1;
            *has_bug |= error.kind() == ErrorKind::Internal;
            let tell = || say(format_args!("error: {}", error.in_file(name.replace(char::is_control, "?"))));
            match progress {
                Some(bar) => bar.suspend(tell),
                None => tell(),
            }
            Ok(())
        })
    }

    fn status(&self) -> Result<ExitCode, Error> {
        match (self.modules, self.failures) {
            (0, 0) => return Err(Error::invalid("no modules were found: no bitcode, and no .ll, .o or archive files")),
            (_, 0) => return Ok(ExitCode::SUCCESS),
            (0, 1) => {}
            (modules, failures) => say(format_args!("{failures} of {} inputs could not be read", modules + failures)),
        }
        Ok(if self.has_bug { STATUS_BUG.into() } else { ExitCode::FAILURE })
    }
}
