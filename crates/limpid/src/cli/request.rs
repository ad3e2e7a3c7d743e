//! A command line in `llc`'s style: the job, the files, and the reports that are wanted.

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use limpid_observe::Topic;
use limpid_observe::events::optimizer::RemarkKind;

use super::reports::Wanted;
use crate::driver::Job;
use crate::flags::{Action, Flag, JOB_FLAGS, Refusal, Spelling, choice, flag_table, list, text};
use crate::{Error, Format};

/// How deeply response files may name each other.
const MAX_RESPONSE_DEPTH: u32 = 16;

/// Sees each flag first, with the words after it, and says whether it took it.
type OwnFlags<'a> = dyn FnMut(&OsStr, &mut dyn Iterator<Item = OsString>) -> Result<bool, Error> + 'a;

#[derive(Default)]
pub struct Request {
    pub job: Job,
    pub input: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub reports: Wanted,
    pub help: bool,
    pub version: bool,
}

const DEBUG_TYPES: [(&str, Topic); 6] = [
    ("isel", Topic::DAG.union(Topic::RULES)),
    ("isel-dump", Topic::DAG),
    ("machine-scheduler", Topic::SCHEDULER),
    ("misched", Topic::PRESSURE),
    ("regalloc", Topic::REGALLOC),
    ("reg-values", Topic::VALUES),
];

const REQUEST_FLAGS: &[Flag<Request>] = flag_table! {
    "o" = "FILE" => |request, it| request.output = Some(it.into()),
        "Where to write; - is stdout. The default is beside the input, or stdout for stdin.";
    "split-dwarf-output" = "FILE" => |request, it| request.job.split_dwarf_output = Some(it.into()),
        "Write an object's .dwo sections to FILE. Without it they stay in the object.";
    "help" => |request, on| request.help = on, "Print this help.";
    "h" => |request, on| request.help = on, "The same as -help.";
    "version" => |request, on| request.version = on, "Print the version.";

    "stats" => |request, on| request.reports.statistics = on, "Print the counters.";
    "stats-json" => |request, on| request.reports.json = on, "Print the counters as JSON.";
    "stats-per-function" => |request, on| request.reports.per_function = on, "Print each function's own counters too.";
    "save-stats" => |request, on| request.reports.save_statistics = on, "Write the counters as JSON to INPUT-STEM.stats.";
    "time-passes" => |request, on| request.job.watch.interest.timings = on, "Print the time that each pass took.";
    "info-output-file" = "FILE" => |request, it| request.reports.info_file = Some(it.into()),
        "Append counters and times to FILE, in place of stderr.";
    "stack-usage-file" = "FILE" => |request, it| request.reports.stack_usage_file = Some(it.into()),
        "Write each function's stack usage, as clang's -fstack-usage does.";
    "pass-remarks" = "REGEX" => |request, it| request.reports.choose_remarks(RemarkKind::Passed, pattern(it)?),
        "Print what the optimizer's passes of these names did.";
    "pass-remarks-missed" = "REGEX" => |request, it| request.reports.choose_remarks(RemarkKind::Missed, pattern(it)?),
        "Print what they declined. With isel, each instruction that the fast selector missed.";
    "pass-remarks-analysis" = "REGEX" => |request, it| request.reports.choose_remarks(RemarkKind::Analysis, pattern(it)?),
        "Print their reasons.";
    "pass-remarks-output" = "FILE" => |request, it| request.reports.remarks_file = Some(it.into()),
        "Write the optimizer's remarks and the misses as LLVM's YAML.";
    "pass-remarks-filter" = "REGEX" => |request, it| request.reports.remarks_filter = Some(pattern(it)?),
        "Write only those of these passes.";
    "pass-remarks-format" = "yaml" => |_, it| choice(it, &[("yaml", ())])?,
        "There is one format.";
    "fast-isel-report-on-fallback" => |request, on| request.reports.fallback_warnings = on,
        "Warn of each function that had a miss.";
    "print-demands" => |request, on| request.reports.demands = on,
        "Print whether each attribute, module flag and feature is honoured, ignored or refused, and why.";
    "debug-only" = "TYPE,…" => |request, it| request.reports.printed |= debug_topics(it)?,
        "Print a trace: isel, isel-dump, machine-scheduler, misched, regalloc or reg-values.";
    "dump-sorted-dags" => |request, on| request.job.watch.interest.sorted_dags = on,
        "Order each DAG dump so that a node comes before its users.";
    "print-after" = "PASS,…" => |request, it| request.reports.print_after.extend(pass_names(it)?),
        "Print the IR, or the machine IR, after these passes.";
    "print-after-all" => |request, on| request.reports.print_after_all = on, "Print it after every pass.";
    "print-changed" => |request, on| request.reports.print_changed = on,
        "Print the IR at the start, and after each pass of the optimizer that changes it.";
    "filter-print-funcs" = "NAME,…" => |request, it| request.job.watch.functions.extend(list(it)),
        "Dump and trace only these functions.";
    "dump-dir" = "DIR" => |request, it| request.reports.dump_folder = Some(it.into()),
        "Write dumps to a file for each function, with Graphviz files for DAGs.";
    "trace-json" = "FILE" => |request, it| request.reports.trace_file = Some(it.into()),
        "Write every stage's events as JSON Lines.";
};

impl Request {
    /// Starts from `llc`'s defaults.
    pub fn new() -> Self {
        let mut job = Job { format: Format::Assembly, ..Job::default() };
        // The empty path is the working folder.
        job.codegen.include_folders.push(PathBuf::new());
        Self { job, ..Self::default() }
    }

    /// Applies `words`, apart from the flags that a subcommand has of its `own`.
    pub fn parse(mut self, words: Vec<OsString>, own: &mut OwnFlags) -> Result<Self, Error> {
        let mut words = expand_response_files(words, 0)?.into_iter();
        let mut only_files = false;
        while let Some(word) = words.next() {
            match Spelling::of(&word).filter(|_| !only_files) {
                Some(_) if word == "--" => only_files = true,
                Some(flag) => {
                    if !own(&word, &mut words)?
                        && !flag.apply(JOB_FLAGS, &mut self.job, &mut words)?
                        && !flag.apply(REQUEST_FLAGS, &mut self, &mut words)?
                    {
                        return Err(flag.unknown(flag_rows().map(|row| row.name)));
                    }
                }
                None => {
                    if let Some(first) = self.input.replace(word.clone().into()) {
                        let first = first.display();
                        let second = word.display();
                        return Err(Error::option(format!("only one input can be given, not {first} and {second}")));
                    }
                }
            }
        }
        self.reports.configure(&mut self.job.watch)?;
        Ok(self)
    }

    pub fn input(&self) -> &Path {
        self.input.as_deref().unwrap_or(Path::new("-"))
    }
}

/// A flag as the help describes it.
pub struct FlagRow {
    pub name: &'static str,
    pub placeholder: Option<&'static str>,
    pub help: &'static str,
}

impl FlagRow {
    pub fn of<T>(flag: &Flag<T>) -> FlagRow {
        let placeholder = if let Action::Value(placeholder, _) = flag.action { Some(placeholder) } else { None };
        FlagRow { name: flag.name, placeholder, help: flag.help }
    }

    pub fn synopsis(&self) -> String {
        self.placeholder.map_or(format!("-{}", self.name), |placeholder| format!("-{}={placeholder}", self.name))
    }
}

pub fn flag_rows() -> impl Iterator<Item = FlagRow> {
    let (output, reports) = REQUEST_FLAGS.split_at(2);
    output.iter().map(FlagRow::of).chain(JOB_FLAGS.iter().map(FlagRow::of)).chain(reports.iter().map(FlagRow::of))
}

/// The help for each flag but those `left_out`, which mean something else to the command at hand.
pub fn flag_help(left_out: &[&str]) -> String {
    let mut text =
        String::from("Flags take one dash or two, and a value after = or a space. @FILE reads more from FILE.\n");
    for row in flag_rows().filter(|row| !left_out.contains(&row.name)) {
        let _ = writeln!(text, "  {:37} {}", row.synopsis(), row.help);
    }
    text
}

/// Replaces each `@FILE` by the words in that file.
pub fn expand_response_files(words: Vec<OsString>, depth: u32) -> Result<Vec<OsString>, Error> {
    let mut expanded = Vec::with_capacity(words.len());
    for word in words {
        // As for other compilers, a word that names no file stands for itself.
        let path = word.as_bytes().strip_prefix(b"@").map(|path| Path::new(OsStr::from_bytes(path)));
        let Some(path) = path.filter(|path| path.exists()) else {
            expanded.push(word);
            continue;
        };
        let refuse = |why| Error::option(why).in_file(path.display());
        if depth == MAX_RESPONSE_DEPTH {
            return Err(refuse("response files name each other without end"));
        }
        let mut bytes =
            std::fs::read(path).map_err(|error| Error::io(format_args!("read {}", path.display()), &error))?;
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Err(refuse("the response file is UTF-16; save it as UTF-8"));
        }
        bytes.retain(|&byte| byte != b'\r');
        let inner = shlex::bytes::split(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes));
        let inner = inner.ok_or_else(|| refuse("a quote in the response file is not closed"))?;
        expanded.extend(expand_response_files(inner.into_iter().map(OsString::from_vec).collect(), depth + 1)?);
    }
    Ok(expanded)
}

fn debug_topics(value: &OsStr) -> Result<Topic, Refusal> {
    list(value).iter().map(|name| choice(name.as_ref(), &DEBUG_TYPES)).collect()
}

fn pattern(value: &OsStr) -> Result<regex_lite::Regex, Refusal> {
    regex_lite::Regex::new(&text(value)).map_err(|error| error.to_string())
}

fn pass_names(value: &OsStr) -> Result<Vec<String>, Refusal> {
    let optimizer =
        limpid_opt::pipeline::PASSES.iter().flat_map(|pass| pass.names.iter().map(|&name| (name, pass.name())));
    let codegen = limpid_codegen::preparation_pass_names().chain(crate::driver::pass_names());
    let known: Vec<(&str, &str)> = codegen.map(|name| (name, name)).chain(optimizer).collect();
    list(value).iter().map(|name| choice(name.as_ref(), &known).map(str::to_owned)).collect()
}
