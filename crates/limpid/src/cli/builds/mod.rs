//! limpid inside another tool's build: clang or rustc makes the IR, and we make the objects.
//!
//! A build system owns the command line, so our own settings come from the environment.

pub mod cargo;
pub mod clang;

mod flags;
mod optimizer;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use limpid_observe::Statistics;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::files::Input;
use super::reports::{counters, statistics_json};
use super::request::Request;
use super::{files, llc};
use crate::Error;
use crate::driver::Source;

const FLAGS: &str = "LIMPID_FLAGS";
const KEEP_IR: &str = "LIMPID_KEEP_IR";
const STATISTICS: &str = "LIMPID_STATS";

const ENVIRONMENT_HELP: &str = "\
Environment:
  LIMPID_FLAGS     more flags of `limpid llc`, for every module
  LIMPID_OPTIMIZER whose optimizer runs from -O1 up: limpid (the default) or llvm
  LIMPID_KEEP_IR   a folder that gets each module's bitcode
  LIMPID_STATS     a JSON file to which each module's counters are added
";

fn setting(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// `request`, with the flags of the environment.
fn with_user_flags(request: Request) -> Result<Request, Error> {
    let words = shlex::split(&setting(FLAGS).unwrap_or_default().to_string_lossy());
    let words = words.ok_or_else(|| Error::option(format!("a quote in {FLAGS} is not closed")))?;
    let words = words.into_iter().map(OsString::from).collect();
    request.parse(words, &mut |_, _| Ok(false)).map_err(|error| error.in_file(FLAGS))
}

/// Stands for all that decides what we make of a module and its flags: this program, and the environment's settings.
fn fingerprint() -> Result<u64, Error> {
    static FINGERPRINT: OnceLock<Result<u64, Error>> = OnceLock::new();
    let compute = || {
        let program = std::env::current_exe().map_err(|error| Error::io("find limpid's own file", &error))?;
        let flags =
            xxh3_64_with_seed(setting(FLAGS).unwrap_or_default().as_encoded_bytes(), optimizer::is_ours()?.into());
        Ok(xxh3_64_with_seed(Input::open(&program)?.bytes(), flags))
    };
    FINGERPRINT.get_or_init(compute).clone()
}

/// Keeps a module, if that is wanted. Its hash tells it from others with the same name.
fn keep(name: &OsStr, bitcode: &[u8]) -> Result<(), Error> {
    let Some(folder) = setting(KEEP_IR).map(PathBuf::from) else { return Ok(()) };
    files::create_folder(&folder)?;
    let stem = Path::new(name).file_stem().unwrap_or_default();
    let path = folder.join(stem).with_added_extension(format!("{:016x}.bc", xxh3_64(bitcode)));
    files::write(&path, bitcode)
}

/// Compiles one module of a build, with these flags of `limpid llc` and then the environment's.
/// Returns whether its assembly included a file.
fn compile(flags: Vec<OsString>, mut source: Source, output: &Path) -> Result<bool, Error> {
    let module = source.module();
    let request = with_user_flags(Request::new().parse(flags, &mut |_, _| Ok(false))?)?;
    let name = String::from_utf8_lossy(module.text(module.source_filename)).into_owned();
    let compiled = llc::compile(&request, &name, &mut source, Some(output))?;
    if let Some(path) = setting(STATISTICS) {
        add_statistics(path.as_ref(), &compiled.statistics)
            .map_err(|error| Error::io(format_args!("add to {}", path.display()), &error))?;
    }
    Ok(compiled.reads_files)
}

/// The jobs of a parallel build take turns at the file.
fn add_statistics(path: &Path, statistics: &Statistics) -> std::io::Result<()> {
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    let mut sums: BTreeMap<String, u64> = if text.is_empty() { BTreeMap::new() } else { serde_json::from_str(&text)? };
    for (name, value) in counters(&statistics.rows()) {
        *sums.entry(name).or_default() += value.as_u64().unwrap_or(0);
    }
    let text = statistics_json(sums.into_iter().map(|(name, sum)| (name, sum.into())));
    file.rewind()?;
    file.write_all(text.as_bytes())?;
    file.set_len(text.len() as u64)
}
