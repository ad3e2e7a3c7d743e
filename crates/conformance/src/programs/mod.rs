//! C programs that nobody here chose, built by clang and then by limpid and by `llc-22`, and run.

pub mod csmith;
pub mod signatures;
pub mod torture;

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Output};

use crate::{Run, limpid, tool};

/// A target, and how its programs are linked and run on an x86-64 host.
#[derive(Clone, Copy, Debug)]
pub struct Platform {
    pub triple: &'static str,
    gcc: &'static str,
    emulator: &'static [&'static str],
}

pub const X86_64: Platform = Platform { triple: "x86_64-linux-gnu", gcc: "gcc", emulator: &[] };
pub const AARCH64: Platform = Platform {
    triple: "aarch64-linux-gnu",
    gcc: "aarch64-linux-gnu-gcc",
    emulator: &["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"],
};

/// What turns bitcode into an object.
#[derive(Clone, Copy, Debug)]
pub enum Compiler {
    Limpid,
    /// limpid's optimizer and then its back end, on IR that none of LLVM's passes has seen.
    Optimizer,
    Llc,
    /// LLVM's optimizer and then its back end.
    Clang,
}

impl Compiler {
    /// The flags with which clang writes this compiler's input.
    fn front_end_flags(self) -> &'static [&'static str] {
        match self {
            Self::Optimizer | Self::Clang => &["-Xclang", "-disable-llvm-passes"],
            Self::Limpid | Self::Llc => &[],
        }
    }
}

/// The output of a step that succeeded, or the step's name and complaint.
fn step(name: &str, command: &mut Command) -> Result<Output, String> {
    let output = command.outcome();
    let complaint = || format!("{name}: {}: {:.300}", output.status, String::from_utf8_lossy(&output.stderr).trim());
    if output.status.success() { Ok(output) } else { Err(complaint()) }
}

impl Platform {
    pub fn gcc(self) -> Command {
        tool(self.gcc)
    }

    /// Compiles C to bitcode.
    pub fn front_end(self, source: &Path, level: u8, flags: &[&str], bitcode: &Path) -> Result<(), String> {
        let mut clang = tool("clang-22");
        clang.args([&format!("--target={}", self.triple), &format!("-O{level}"), "-w", "-fPIE", "-c", "-emit-llvm"]);
        step("clang", clang.args(flags).arg(source).arg("-o").arg(bitcode)).map(drop)
    }

    pub fn back_end(self, compiler: Compiler, bitcode: &Path, level: u8, object: &Path) -> Result<(), String> {
        let object_flags = ["-filetype=obj", "-relocation-model=pic"];
        let mut command = match compiler {
            Compiler::Limpid | Compiler::Optimizer => limpid(),
            Compiler::Llc => tool("llc-22"),
            Compiler::Clang => tool("clang-22"),
        };
        match compiler {
            Compiler::Limpid | Compiler::Optimizer => {
                command.args(["llc", "-verify-machineinstrs", "-verify-misched"]).args(object_flags)
            }
            Compiler::Llc => command.args(object_flags),
            Compiler::Clang => command.args(["-c", "-fPIE", &format!("--target={}", self.triple)]),
        };
        if let Compiler::Optimizer = compiler {
            command.args(["-optimize", "-verify-each"]);
        }
        command.arg(format!("-O{level}"));
        step("compiling", command.arg(bitcode).arg("-o").arg(object)).map(drop)
    }

    /// Links objects and runs the program for at most `seconds` of CPU time. Returns what it printed.
    pub fn link_and_run(self, objects: &[impl AsRef<OsStr>], program: &Path, seconds: u32) -> Result<Vec<u8>, String> {
        step("linking", self.gcc().args(objects).args(["-lm", "-latomic", "-Wl,--as-needed", "-o"]).arg(program))?;
        let mut run = tool("prlimit");
        run.args([&format!("--cpu={seconds}"), "--core=0"]).args(self.emulator).arg(program);
        Ok(step("running", run.current_dir(program.parent().expect("the program is in a folder")))?.stdout)
    }

    /// Builds one module with `compiler`, in the module's own folder, and runs it.
    pub fn run_module(self, compiler: Compiler, bitcode: &Path, level: u8, seconds: u32) -> Result<Vec<u8>, String> {
        let object = bitcode.with_extension("o");
        self.back_end(compiler, bitcode, level, &object)?;
        self.link_and_run(&[object], &bitcode.with_extension("exe"), seconds)
    }
}

/// How a run over many programs went.
#[derive(Debug)]
pub enum Verdict {
    Passed,
    /// It fails with LLVM too, so it says nothing about limpid.
    NoReference,
    Failed(String),
}

/// Prints the tally, and fails the test if any program failed or fewer than `at_least` passed.
#[track_caller]
pub fn report(what: &str, verdicts: &[Verdict], at_least: usize) {
    let passed = verdicts.iter().filter(|verdict| matches!(verdict, Verdict::Passed)).count();
    let failures: Vec<&str> = verdicts
        .iter()
        .filter_map(|verdict| if let Verdict::Failed(why) = verdict { Some(why.as_str()) } else { None })
        .collect();
    let without = verdicts.len() - passed - failures.len();
    println!("{what}: {passed} passed, {} failed, {without} do not work with LLVM either", failures.len());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(passed >= at_least, "only {passed} programs could be compared");
}
