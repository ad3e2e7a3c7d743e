//! What the conformance tests share: scratch folders, tools, and the benchmark's programs.
//!
//! Tests are modules of two binaries, a file or folder for each topic: `tests/quick` runs in CI, and `tests/long` from
//! `cargo xtask long`. Code that both use belongs in this library. A missing tool fails a test; nothing is skipped.

pub mod abi;
pub mod c_api;
pub mod clang_flags;
pub mod explorer;
pub mod intrinsics;
pub mod mutation;
pub mod producers;
pub mod programs;
pub mod round_trip;
pub mod stress;
pub mod tangles;
pub mod vector_loops;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Mutex;

/// The repository's root.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is two folders down")
}

/// The `limpid` command line, which Cargo builds along with these tests.
pub fn limpid_path() -> PathBuf {
    let test = std::env::current_exe().expect("a test knows its own path");
    test.ancestors().nth(2).expect("tests are in PROFILE/deps").join("limpid-under-test")
}

pub fn limpid() -> Command {
    Command::new(limpid_path())
}

/// Another program, such as `llc-22`. Its package belongs in `xtask/debian-packages.txt`.
pub fn tool(program: impl AsRef<OsStr>) -> Command {
    Command::new(program)
}

/// Ways to run a command in a test.
pub trait Run {
    /// Runs it, however it ends.
    fn outcome(&mut self) -> Output;
    /// Runs it, and fails the test unless it succeeds.
    fn succeeds(&mut self) -> Output;
    /// As [`Run::succeeds`], and returns what it printed.
    fn stdout_text(&mut self) -> String {
        String::from_utf8_lossy(&self.succeeds().stdout).into_owned()
    }
    /// As [`Run::succeeds`], and returns what it printed to stderr.
    fn stderr_text(&mut self) -> String {
        String::from_utf8_lossy(&self.succeeds().stderr).into_owned()
    }
}

impl Run for Command {
    #[track_caller]
    fn outcome(&mut self) -> Output {
        match self.output() {
            Ok(output) => output,
            Err(error) => panic!("cannot start {self:?}: {error}; `cargo xtask test` installs the tools"),
        }
    }

    #[track_caller]
    fn succeeds(&mut self) -> Output {
        let output = self.outcome();
        let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(output.status.success(), "{self:?}: {}\n{stdout:.2000}\n{stderr:.4000}", output.status);
        output
    }
}

/// A folder that is removed when the test ends.
pub struct Scratch(tempfile::TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }
}

impl Scratch {
    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::write(&path, contents).expect("the scratch folder is writable");
        path
    }
}

/// The benchmark's driver, `bench/yardstick`.
pub fn yardstick() -> Command {
    let mut command = tool("python3");
    command.arg(root().join("bench/yardstick"));
    command
}

/// The bitcode of one of the benchmark's programs, built at front-end level 0 or 2 on first use and then cached.
pub fn benchmark_module(program: &str, level: u8, debug_info: bool) -> PathBuf {
    benchmark_module_for("x86_64", program, level, debug_info)
}

/// The same for any of the yardstick's targets.
pub fn benchmark_module_for(target: &str, program: &str, level: u8, debug_info: bool) -> PathBuf {
    // Builds share their working folders.
    static BUILDING: Mutex<()> = Mutex::new(());
    let _guard = BUILDING.lock();
    let mut command = yardstick();
    command
        .args(["build", "--target", target, "--only", program, &format!("-O{level}")])
        .args(debug_info.then_some("-g"));
    command.stdout_text().lines().next().expect("the module's path").into()
}

/// Maps `items` on every core, in order.
pub fn parallel_map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let queue = Mutex::new(items.iter().enumerate());
    let results = Mutex::new(Vec::new());
    let next = || queue.lock().expect("taking an item does not panic").next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((index, item)) = next() {
                    let result = work(item);
                    results.lock().expect("storing a result does not panic").push((index, result));
                }
            });
        }
    });
    let mut results = results.into_inner().expect("no worker panicked");
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
