//! `limpid llvm-config`: tells build scripts where the C API's library and headers are, in the words of LLVM's tool.
//!
//! As there, the prefix is the folder above the program's own, so an installation can be moved.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::print;
use crate::{Error, ErrorKind};

/// The release of LLVM whose C API the library has.
const LLVM_VERSION: &str = "22.1.8";
const SHARED: &str = "liblimpid_llvm.so";
const STATIC: &str = "liblimpid_llvm.a";
/// What Rust's standard library, within the static library, needs.
const SYSTEM_LIBRARIES: &str = "-lpthread -ldl -lm -lrt";
const COMPONENTS: &str = "aarch64 all all-targets analysis bitreader bitwriter core engine executionengine irreader \
    linker mcjit native nativecodegen object orcjit passes support target x86";

const HELP: &str = "\
Tell a build script how to use limpid in place of LLVM's C API

Usage: limpid llvm-config OPTION... [COMPONENT...]

Every component is in one library, so their names are passed over.

Options:
  --version                             The release of LLVM whose C API it has
  --cflags, --cppflags, --cxxflags      Flags that find the headers
  --ldflags                             Flags that find the library
  --libs, --libnames, --libfiles        The library: as a flag, a file's name or a path
  --system-libs                         The other libraries that it needs
  --link-shared, --link-static          Which library is meant; the shared one by default
  --shared-mode                         Which of them that is
  --prefix, --bindir, --includedir, --libdir, --cmakedir, --obj-root
  --quote-paths                         Quote paths for a shell
  --components, --targets-built, --host-target
  --build-mode, --build-system, --assertion-mode, --has-rtti

Example:
  cc main.c $(llvm-config --cflags --ldflags --libs --system-libs)
";

struct Installation {
    prefix: PathBuf,
    is_static: bool,
    quotes: bool,
}

pub fn main(words: Vec<OsString>) -> Result<ExitCode, Error> {
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    let options: Vec<&str> = words.iter().map(|word| &**word).filter(|word| word.starts_with('-')).collect();
    if options.iter().any(|&option| matches!(option, "--help" | "-h")) {
        return print(HELP);
    }
    let program = std::env::current_exe().map_err(|error| Error::io("find this program", &error))?;
    let prefix = program.ancestors().nth(2).unwrap_or(Path::new("/")).to_owned();
    let is_static = options.iter().rev().find_map(|&option| match option {
        "--link-static" | "--ignore-libllvm" => Some(true),
        "--link-shared" => Some(false),
        _ => None,
    });
    let is_static = is_static.unwrap_or(false);
    let installation = Installation { prefix, is_static, quotes: options.contains(&"--quote-paths") };

    let is_modifier =
        |it: &&str| matches!(*it, "--link-static" | "--ignore-libllvm" | "--link-shared" | "--quote-paths");
    let mut questions: Vec<&str> = options.into_iter().filter(|option| !is_modifier(option)).collect();
    if questions.is_empty() {
        return Err(Error::option("llvm-config needs a question, such as --libs; see --help"));
    }
    // Libraries come last, in the order in which a linker needs them.
    let rank =
        |question: &&str| ["--libnames", "--libfiles", "--libs", "--system-libs"].iter().position(|it| it == question);
    questions.sort_by_key(rank);
    let lines = questions.into_iter().map(|question| Ok(installation.answer(question)? + "\n"));
    print(&lines.collect::<Result<String, Error>>()?)
}

impl Installation {
    fn answer(&self, question: &str) -> Result<String, Error> {
        let library = if self.is_static { STATIC } else { SHARED };
        let file = || self.path(&format!("lib/{library}"));
        Ok(match question {
            "--version" => LLVM_VERSION.into(),
            "--prefix" | "--obj-root" => self.path("")?,
            "--bindir" => self.path("bin")?,
            "--includedir" => self.path("include")?,
            "--libdir" => self.path("lib")?,
            "--cmakedir" => self.path("lib/cmake/llvm")?,
            "--cflags" | "--cppflags" | "--cxxflags" => format!("-I{}", self.path("include")?),
            "--ldflags" => format!("-L{}", self.path("lib")?),
            "--libfiles" => file()?,
            "--libnames" => file().map(|_| library.into())?,
            // The two lie side by side, and a linker prefers the shared one.
            "--libs" => file().map(|_| if self.is_static { format!("-l:{STATIC}") } else { "-llimpid_llvm".into() })?,
            "--system-libs" => if self.is_static { SYSTEM_LIBRARIES } else { "" }.into(),
            "--shared-mode" => if self.is_static { "static" } else { "shared" }.into(),
            "--components" => COMPONENTS.into(),
            "--targets-built" => "AArch64 X86".into(),
            "--host-target" => env!("HOST_TRIPLE").into(),
            "--build-mode" => if cfg!(debug_assertions) { "Debug" } else { "Release" }.into(),
            "--assertion-mode" => if cfg!(debug_assertions) { "ON" } else { "OFF" }.into(),
            "--build-system" => "cargo".into(),
            "--has-rtti" => "NO".into(),
            _ => return Err(Error::option(format!("llvm-config has no option {question:?}; see --help"))),
        })
    }

    /// Something in the prefix, which must be there.
    fn path(&self, relative: &str) -> Result<String, Error> {
        let path: PathBuf = self.prefix.join(relative).components().collect();
        let needed = [self.prefix.join("include/llvm-c/Core.h"), path.clone()];
        if let Some(missing) = needed.iter().find(|needed| !needed.exists()) {
            let advice = "`cargo xtask install PREFIX` installs the C API, with its own PREFIX/bin/llvm-config";
            return Err(Error::new(ErrorKind::Io, format!("there is no {}; {advice}", missing.display())));
        }
        let text = path.to_str().ok_or_else(|| Error::option(format!("{} is not UTF-8", path.display())))?;
        Ok(if self.quotes { shlex::try_quote(text).map_err(Error::option)?.into_owned() } else { text.to_owned() })
    }
}
