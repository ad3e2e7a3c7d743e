//! C programs that use LLVM's C API, built against libLLVM and against our library.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::{Run, Scratch, limpid_path, root, tool};

/// The folder of `liblimpid_llvm.so`. Cargo builds no shared library for a test, so this asks for it, with the packages
/// and features of the running test so that nothing else is built again.
pub fn library_folder() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = limpid_path().parent().expect("it is in the profile's folder").to_owned();
        let targets = match folder.ends_with("debug") {
            true => "--workspace --lib --test quick",
            false => "--release --package conformance --package limpid-capi --lib",
        };
        tool(env!("CARGO")).current_dir(root()).args(["build", "--quiet"]).args(targets.split(' ')).succeeds();
        folder
    });
    &FOLDER
}

/// One object file, compiled with LLVM's headers and linked with each library.
pub struct Program {
    pub ours: PathBuf,
    pub theirs: PathBuf,
    _scratch: Scratch,
}

impl Program {
    /// Builds `NAME.c` of this folder.
    pub fn build(name: &str) -> Program {
        let scratch = Scratch::default();
        let [object, ours, theirs] = ["program.o", "ours", "theirs"].map(|file| scratch.path(file));
        let llvm = |question| tool("llvm-config-22").arg(question).stdout_text().trim().to_owned();
        let source = root().join(format!("crates/conformance/src/c_api/{name}.c"));
        tool("cc").args(["-c", "-I", &llvm("--includedir")]).arg(source).arg("-o").arg(&object).succeeds();
        let link = |output: &Path, folder: &str, library| {
            let flags: [&str; 4] = [&format!("-L{folder}"), &format!("-Wl,-rpath,{folder}"), library, "-o"];
            tool("cc").arg(&object).args(flags).arg(output).succeeds();
        };
        link(&ours, &library_folder().to_string_lossy(), "-llimpid_llvm");
        link(&theirs, &llvm("--libdir"), "-lLLVM-22");
        Program { ours, theirs, _scratch: scratch }
    }

    /// Fails unless it prints the same with both libraries.
    #[track_caller]
    pub fn compare(&self, args: &[&Path]) {
        let [ours, theirs] = [&self.ours, &self.theirs].map(|program| tool(program).args(args).stdout_text());
        assert!(!theirs.is_empty());
        crate::round_trip::assert_same(&ours, &theirs, args.first().unwrap_or(&&*self.ours));
    }

    /// Runs it with our library under Valgrind, which fails it for a bad access or a leak.
    pub fn under_valgrind(&self) -> Command {
        let mut command = tool("valgrind");
        command.args([
            "--quiet",
            "--error-exitcode=1",
            "--leak-check=full",
            "--errors-for-leak-kinds=definite,indirect",
        ]);
        command.arg(&self.ours);
        command
    }
}

/// Installs what the tests are built with in `scratch`, and then moves it. Returns the prefix.
pub fn install(scratch: &Scratch) -> PathBuf {
    let link = |target: PathBuf, name| std::os::unix::fs::symlink(target, scratch.path(name)).expect("a new link");
    link(limpid_path(), "limpid");
    for name in ["liblimpid_llvm.so", "liblimpid_llvm.a"] {
        link(library_folder().join(name), name);
    }
    let mut xtask = tool(env!("CARGO"));
    xtask.current_dir(root()).args(["xtask", "install"]).arg(scratch.path("first")).arg("--from").arg(scratch.folder());
    xtask.succeeds();
    std::fs::rename(scratch.path("first"), scratch.path("prefix")).expect("the scratch folder is writable");
    scratch.path("prefix")
}

/// What `installed.c` prints.
pub const INSTALLED_OUTPUT: &str = "22.1.8 22.1.8 42\n";
