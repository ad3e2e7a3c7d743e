//! `limpid run`: compiles a module, links it with the system's compiler driver, and runs it.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, ExitCode};

use limpid_ir::Module;
use limpid_platform::Platform;
use limpid_target::RelocationModel;

use super::files::Input;
use super::process::{self, WorkFolder};
use super::request::{Request, flag_help};
use super::{llc, print};
use crate::driver::{self, Source};
use crate::{Error, ErrorKind, Format};

const USAGE: &str = "\
Compile LLVM IR, link it and run it. The exit status is the program's.

Usage: limpid run [FLAGS] FILE [-- ARGS]

The linker is `cc`, or `c++` for a module that needs the C++ runtime; CC and CXX name others.
-lNAME, -LDIR and -Wl,… go to the linker. -o FILE keeps the executable.
A module for another architecture is linked by its cross compiler and runs under qemu.
With --jit it runs in this process, and needs no linker: see `limpid lli --help`.

Example:
  limpid run -O0 examples/mandelbrot.ll
";

pub fn main(mut words: Vec<OsString>) -> Result<ExitCode, Error> {
    let arguments = words.iter().position(|word| word == "--").map(|at| words.split_off(at)).unwrap_or_default();
    #[cfg(jit)]
    if words.extract_if(.., |word| word == "--jit" || word == "-jit").count() > 0 {
        return super::lli::run(words, arguments.into_iter().skip(1).collect());
    }
    let mut request = Request::new();
    request.job.codegen.relocation_model = RelocationModel::Pic;
    let mut linker_flags = Vec::new();
    let mut request = request.parse(words, &mut |word, _| {
        let for_linker = ["-l", "-L", "-Wl,"].iter().any(|start| word.as_bytes().starts_with(start.as_bytes()));
        linker_flags.extend(for_linker.then(|| word.to_owned()));
        Ok(for_linker)
    })?;
    if request.help {
        return print(&format!("{USAGE}\n{}", flag_help(&["o", "filetype"])));
    }
    if request.input.is_none() {
        return Err(Error::option("name the module to run: limpid run FILE [-- ARGS]"));
    }
    request.job.format = Format::Object;

    let input = Input::open(request.input())?;
    let mut source = Source::read(input.bytes()).map_err(|error| error.in_file(&input.name))?;
    let platform = driver::platform(&request.job, source.module()).and_then(runnable);
    let platform = platform.map_err(|error| error.in_file(&input.name))?;
    let folder = WorkFolder::new()?;
    let object = folder.join("module.o");
    llc::compile(&request, &input.name, &mut source, Some(&object))?;

    let program = request.output.as_deref().map_or(Ok(folder.join("program")), std::path::absolute);
    let program = program.map_err(|error| Error::io("use the path after -o", &error))?;
    let foreign = Some(platform.arch.name()).filter(|&name| name != std::env::consts::ARCH);
    let mut linker = linker(source.module(), foreign);
    linker.arg(object).arg("-o").arg(&program).args(linker_flags).args(["-lm", "-pthread"]);
    linker.args((!request.job.codegen.is_pic()).then_some("-no-pie"));
    linker.args(["-Wl,--as-needed", "-latomic"]);
    if !process::status(&mut linker, "install a C compiler to link with, or name one in CC or CXX")?.success() {
        return Err(Error::new(ErrorKind::Io, "the program did not link").in_file(&input.name));
    }
    let mut command = Command::new(&program);
    if let Some(name) = foreign {
        command = Command::new(format!("qemu-{name}"));
        command.args(["-L", &format!("/usr/{name}-linux-gnu")]).arg(program);
    }
    let child = command.args(arguments.iter().skip(1)).spawn();
    let mut child = child.map_err(|error| process::cannot_start(&command, &error, "install qemu-user"))?;
    // A native program needs its file no longer, and from here on an interrupt should end us at once.
    let _kept_for_the_emulator = foreign.and(Some(folder));
    Ok(process::exit_code(child.wait().map_err(|error| Error::io("wait for the program", &error))?))
}

/// Another system's code would be linked with this one's C library, which may have another ABI.
fn runnable(platform: Platform) -> Result<Platform, Error> {
    if driver::is_for_host_system(&platform) {
        return Ok(platform);
    }
    let message =
        concat!("the module is for another system; to run it here all the same, add -mtriple=", env!("HOST_TRIPLE"));
    Err(Error::new(ErrorKind::Unsupported, message))
}

/// `foreign` is the architecture, if it is not this machine's.
fn linker(module: &Module, foreign: Option<&str>) -> Command {
    let is_cxx = |name: &[u8]| ["_Z", "__cxa_", "__gxx_"].iter().any(|start| name.starts_with(start.as_bytes()));
    let needs_cxx = module.globals.iter().any(|(id, global)| global.is_declaration() && is_cxx(module.name(id)));
    let (variable, default) = match (needs_cxx, foreign) {
        (false, None) => ("CC", "cc".to_owned()),
        (true, None) => ("CXX", "c++".to_owned()),
        (false, Some(name)) => ("CC", format!("{name}-linux-gnu-gcc")),
        (true, Some(name)) => ("CXX", format!("{name}-linux-gnu-g++")),
    };
    let words = std::env::var(variable).ok().and_then(|value| shlex::split(&value)).unwrap_or_default();
    let mut command = Command::new(words.first().unwrap_or(&default));
    command.args(words.iter().skip(1));
    command
}
