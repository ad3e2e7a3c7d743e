//! The linker that the wrapper gives rustc. It compiles the bitcode among its inputs, then runs the user's linker.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use super::cache::{Cache, in_parallel};
use super::recipe::Recipe;
use super::{archive, folder, link_to_self};
use crate::Error;
use crate::cli::builds::setting;
use crate::cli::files::{self, Input};
use crate::cli::process::{self, WorkFolder, exit_code};
use crate::cli::request::expand_response_files;
use crate::driver::Source;

/// A link to limpid in a folder of this name is the stand-in. It has the real linker's own name, because rustc tells
/// from the name which flags a linker takes.
const LINKS: &str = "limpid-linkers";
const INNER_LINKER: &str = "LIMPID_LINKER";
const RECIPE: &str = "LIMPID_RECIPE";

pub fn is_stand_in(program: &Path) -> bool {
    program.parent().is_some_and(|folder| folder.ends_with(LINKS)) && setting(RECIPE).is_some()
}

/// Has `rustc` link through us, and us through `linker`. Of several `-Clinker` flags, rustc takes the last.
pub(super) fn stand_in(rustc: &mut Command, folder: &Path, linker: &Path, recipe: &Recipe) -> Result<(), Error> {
    let link = link_to_self(&folder.join(LINKS), linker.file_name().unwrap_or(OsStr::new("cc")))?;
    rustc.arg([OsStr::new("-Clinker="), link.as_os_str()].into_iter().collect::<OsString>());
    rustc.env(INNER_LINKER, linker).env(RECIPE, recipe.to_text());
    Ok(())
}

pub fn main(words: Vec<OsString>) -> Result<ExitCode, Error> {
    let recipe = setting(RECIPE).and_then(|text| Recipe::from_text(text.to_str()?));
    let (Some(recipe), Some(linker)) = (recipe, setting(INNER_LINKER)) else {
        return Err(Error::option("only `limpid cargo` runs this"));
    };
    let cache = Cache::open(&folder()?, recipe)?;
    let is_long = words.iter().any(|word| word.as_bytes().starts_with(b"@"));
    let mut words = expand_response_files(words, 0)?;
    // These are for LLVM's linker plugin, which will have nothing to do.
    words.retain(|word| ![&b"-Wl,-plugin-opt="[..], b"-plugin-opt="].iter().any(|it| word.as_bytes().starts_with(it)));

    let is_output = |index: usize| index > 0 && words[index - 1] == "-o";
    let inputs: Vec<usize> = (0..words.len()).filter(|&index| !is_output(index) && is_input(&words[index])).collect();
    let replacements = in_parallel(&inputs, |&index| machine_code(&cache, words[index].as_ref()))?;
    for (index, replacement) in inputs.into_iter().zip(replacements) {
        if let Some(path) = replacement {
            words[index] = path.into();
        }
    }

    let work_folder = is_long.then(WorkFolder::new).transpose()?;
    if let Some(folder) = &work_folder {
        words = vec![response_file(&words, &folder.join("arguments"))?];
    }
    Ok(exit_code(process::status(Command::new(linker).args(words), "install it, or name another linker to Cargo")?))
}

fn is_input(word: &OsStr) -> bool {
    let path = Path::new(word);
    path.extension().is_some_and(|ending| ending == "o" || ending == "rlib" || ending == "a") && path.is_file()
}

/// The file to link in place of one that holds bitcode.
fn machine_code(cache: &Cache, path: &Path) -> Result<Option<PathBuf>, Error> {
    let input = Input::open(path)?;
    match input.bytes() {
        bitcode if Source::is_bitcode(bitcode) => cache.object(path.as_os_str(), bitcode).map(Some),
        bytes if bytes.starts_with(b"!<arch>\n") => archive::compile_to_thin(cache, &input),
        _ => Ok(None),
    }
}

/// Writes `words` to a file, as rustc does when they are too many for a command line, and returns the word for it.
fn response_file(words: &[OsString], path: &Path) -> Result<OsString, Error> {
    let mut text = Vec::new();
    for word in words {
        for &byte in word.as_bytes() {
            if byte.is_ascii_whitespace() || b"\\'\"".contains(&byte) {
                text.push(b'\\');
            }
            text.push(byte);
        }
        text.push(b'\n');
    }
    files::write(path, &text)?;
    Ok([OsStr::new("@"), path.as_os_str()].into_iter().collect())
}
