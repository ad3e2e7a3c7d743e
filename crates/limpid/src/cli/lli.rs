//! `limpid lli` and `limpid run --jit`: runs a program in this process.

#![expect(unsafe_code, reason = "it runs the user's program")]

use std::ffi::{CString, OsStr, OsString, c_char};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use limpid_jit::{Arguments, Library};

use super::files::Input;
use super::request::{FlagRow, Request, flag_help, flag_rows};
use super::{VERSION, llc, mapping, print};
use crate::Error;
use crate::flags::{Flag, Spelling, choice, flag_table, number, text};
use crate::jit::{Jit, Options, link_error};

const USAGE: &str = "\
Compile LLVM IR into this process, and run it. The exit status is the program's.

Usage: limpid lli [FLAGS] [FILE [ARGS]]
       limpid run --jit [FLAGS] FILE [-- ARGS]

The run-time libraries of C and C++ are found by themselves, and Rust's through `rustc`, or RUSTC.
-lNAME loads libNAME.so, from a folder that -LDIR names or from the system's.

Examples:
  limpid run --jit -O0 examples/mandelbrot.ll
  limpid lli -O0 -lazy -extra-module=library.bc main.bc first-argument

";

/// Their symbols are found without being asked for. Several have no file that could be loaded under this name.
const IMPLIED_LIBRARIES: [&str; 9] = ["c", "m", "dl", "rt", "pthread", "util", "atomic", "gcc_s", "stdc++"];

#[derive(Default)]
struct Launch {
    extra_modules: Vec<PathBuf>,
    extra_objects: Vec<PathBuf>,
    libraries: Vec<OsString>,
    library_folders: Vec<PathBuf>,
    entry: Option<String>,
    program_name: Option<OsString>,
    is_lazy: bool,
    interprets: bool,
    debugger: bool,
    perf_map: bool,
}

const LAUNCH_FLAGS: &[Flag<Launch>] = flag_table! {
    "extra-module" = "FILE" => |launch, it| launch.extra_modules.push(it.into()), "Add another module.";
    "extra-object" = "FILE" => |launch, it| launch.extra_objects.push(it.into()), "Add a position-independent object.";
    "load" = "FILE" => |launch, it| launch.libraries.push(it.into()), "Load a shared library first.";
    "dlopen" = "FILE" => |launch, it| launch.libraries.push(it.into()), "The same as -load.";
    "entry-function" = "NAME" => |launch, it| launch.entry = Some(text(it)), "Run this in place of main.";
    "fake-argv0" = "NAME" => |launch, it| launch.program_name = Some(it.into()),
        "The program's argv[0]. The default is the module's path.";
    "lazy" => |launch, on| launch.is_lazy = on, "Compile each function on its first call.";
    "jit-kind" = "orc|orc-lazy|mcjit" =>
        |launch, it| launch.is_lazy = choice(it, &[("orc", false), ("orc-lazy", true), ("mcjit", false)])?,
        "orc-lazy is the same as -lazy.";
    "gdb" => |launch, on| launch.debugger = on, "Tell the debugger of the code, its lines and its variables.";
    "perf-map" => |launch, on| launch.perf_map = on, "List the functions in /tmp/perf-PID.map, for perf.";
    "force-interpreter" => |launch, on| launch.interprets = on, "Refused: there is no interpreter.";
    "jit-linker" = "jitlink|rtdyld" => |_, it| choice(it, &[("default", ()), ("jitlink", ()), ("rtdyld", ())])?,
        "Accepted. There is one linker.";
    "compile-threads" = "N" => |_, it| number(it).map(drop)?, "Accepted. -threads sets the most to use.";
    "disable-lazy-compilation" => |launch, on| launch.is_lazy &= !on, "Undo -lazy.";
};

/// As for `lli`, the words after the module are the program's.
pub fn main(mut words: Vec<OsString>) -> Result<ExitCode, Error> {
    let takes_next = |word: &OsStr| {
        let name = word.as_bytes().strip_prefix(b"--").or(word.as_bytes().strip_prefix(b"-"));
        let mut rows = flag_rows().chain(LAUNCH_FLAGS.iter().map(FlagRow::of));
        rows.any(|row| row.placeholder.is_some() && Some(row.name.as_bytes()) == name)
    };
    let mut end = 0;
    while let Some(word) = words.get(end).filter(|word| Spelling::of(word).is_some()) {
        end += 1 + usize::from(takes_next(word));
    }
    if end >= words.len() {
        words.insert(0, "-".into());
        return run(words, Vec::new());
    }
    let arguments = words.split_off(end + 1);
    run(words, arguments)
}

pub fn run(words: Vec<OsString>, arguments: Vec<OsString>) -> Result<ExitCode, Error> {
    let mut launch = Launch::default();
    let mut linked = Vec::new();
    let mut request = Request::new().parse(words, &mut |word, rest| {
        let Some(flag) = Spelling::of(word) else { return Ok(false) };
        match word.as_bytes() {
            _ if flag.apply(LAUNCH_FLAGS, &mut launch, rest)? => {}
            [b'-', b'L', folder @ ..] => launch.library_folders.push(OsStr::from_bytes(folder).into()),
            [b'-', b'l', name @ ..] if !name.contains(&b'=') => linked.push(text(OsStr::from_bytes(name))),
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    if request.help {
        let own: String =
            LAUNCH_FLAGS.iter().map(|it| format!("  {:37} {}\n", FlagRow::of(it).synopsis(), it.help)).collect();
        return print(&format!("{USAGE}{own}\n{}", flag_help(&["o", "filetype", "relocation-model", "emulated-tls"])));
    }
    if request.version {
        return print(&format!("limpid {VERSION}\n"));
    }
    if launch.interprets {
        return Err(Error::option("-force-interpreter: there is no interpreter"));
    }
    if request.output.is_some() {
        return Err(Error::option("the JIT writes no file, so -o means nothing to it"));
    }
    let path = request.input.clone().ok_or_else(|| Error::option("name the module to run: limpid run --jit FILE"))?;
    for name in linked.iter().filter(|name| !IMPLIED_LIBRARIES.contains(&name.as_str())) {
        let file = format!("lib{name}.so");
        let found =
            launch.library_folders.iter().map(|folder| Path::new(".").join(folder).join(&file)).find(|it| it.exists());
        launch.libraries.push(found.map_or(file.into(), OsString::from));
    }
    let options = Options::of_job(request.job).lazy(launch.is_lazy).debugger(launch.debugger).perf_map(launch.perf_map);
    request.job = options.job.clone();
    let program_name = launch.program_name.take().unwrap_or_else(|| path.clone().into());
    launch.extra_modules.push(path);
    execute(&launch, &request, &options, leak_arguments([program_name].into_iter().chain(arguments)))
}

/// Returns only with an error.
fn execute(launch: &Launch, request: &Request, options: &Options, arguments: Arguments) -> Result<ExitCode, Error> {
    // SAFETY, here and below: the user has asked for this code to run.
    launch.libraries.iter().try_for_each(|path| unsafe { Library::open(path, true) }.map(drop).map_err(link_error))?;
    let jit = Jit::with_options(options.clone());
    let mut modules = Vec::new();
    let mut needs_rust = false;
    for path in &launch.extra_objects {
        let input = Input::open(path)?;
        modules
            .push((unsafe { jit.add_object(input.bytes()) }.map_err(|error| error.in_file(&input.name))?, input.name));
    }
    for path in &launch.extra_modules {
        let input = Input::open(path)?;
        let added = unsafe {
            jit.add_through(input.bytes().into(), options, &mut |source, _| {
                needs_rust |= imports_rust(source.module());
                llc::compile(request, &input.name, source, None)
            })
        };
        modules.push((added.map_err(|error| error.in_file(&input.name))?, input.name));
    }
    mapping::check()?;
    if let Some(library) = needs_rust.then(rust_library).flatten() {
        unsafe { jit.load_library(library)? };
    }
    // Nothing runs until all is linked.
    modules.iter().try_for_each(|(module, name)| module.pin().map(drop).map_err(|error| error.in_file(name)))?;
    // Rust's run-time has changed these, and a program expects them as a process starts with them.
    for signal in [libc::SIGPIPE, libc::SIGSEGV, libc::SIGBUS] {
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    modules.iter().try_for_each(|(module, _)| module.initialize(arguments))?;
    let main = jit.lookup(launch.entry.as_deref().unwrap_or("main"))?;
    // Exit handlers and other threads still need the code.
    std::process::exit(unsafe { arguments.call_main(main.address() as usize) })
}

fn leak_arguments(words: impl Iterator<Item = OsString>) -> Arguments {
    let leak = |word: OsString| CString::new(word.into_vec()).unwrap_or_default().into_raw().cast_const();
    let pointers: Vec<*const c_char> = words.map(leak).chain([std::ptr::null()]).collect();
    Arguments(pointers.len() as i32 - 1, pointers.leak().as_ptr())
}

fn imports_rust(module: &limpid_ir::Module) -> bool {
    let is_rusts =
        |name: &[u8]| ["_R", "_ZN3std", "_ZN4core", "rust_"].iter().any(|it| name.starts_with(it.as_bytes()));
    module.globals.iter().any(|(id, global)| global.is_declaration() && is_rusts(module.name(id)))
}

/// The standard library of the installed `rustc`. Without it, the link names what is missing.
fn rust_library() -> Option<PathBuf> {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let output = Command::new(rustc).args(["--print", "target-libdir"]).output().ok()?;
    let files = std::fs::read_dir(OsStr::from_bytes(output.stdout.trim_ascii_end())).ok()?;
    let is_std = |name: &[u8]| name.starts_with(b"libstd-") && name.ends_with(b".so");
    files.flatten().find(|file| is_std(file.file_name().as_bytes())).map(|file| file.path())
}
