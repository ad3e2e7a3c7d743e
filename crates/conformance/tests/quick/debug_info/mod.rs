//! Debug info: gdb shows for our objects what it shows for `llc-22`'s, and LLVM's verifier accepts them.

use std::path::{Path, PathBuf};
use std::process::Command;

use conformance::producers::{Product, front_end, link};
use conformance::{Run, Scratch, limpid, limpid_path, tool};

const C: (&str, &str) = ("shapes.c", include_str!("shapes.c"));
const COPIES: (&str, &str) = ("copies.c", include_str!("copies.c"));
const CXX: (&str, &str) = ("classes.cpp", include_str!("classes.cpp"));
const RUST: (&str, &str) = ("enums.rs", include_str!("enums.rs.in"));
const OPTIMIZED: (&str, &str) = ("optimized.c", include_str!("optimized.c"));

/// A source file, compiled to IR.
struct Program {
    scratch: Scratch,
    name: &'static str,
    source: &'static str,
    ir: PathBuf,
}

impl Program {
    fn new((name, source): (&'static str, &'static str), compiler: &str, flags: &[&str]) -> Program {
        let scratch = Scratch::default();
        let (path, ir) = (scratch.write(name, source), scratch.path("module.ir"));
        front_end(compiler.as_ref(), &path, Product::Bitcode, &ir).arg("-g").args(flags).succeeds();
        Program { scratch, name, source, ir }
    }

    fn compile(&self, mut llc: Command, ir: &Path, flags: &[&str], output: &str) -> PathBuf {
        let output = self.scratch.path(output);
        llc.args(["-filetype=obj", "-relocation-model=pic"]).args(flags).arg(ir).arg("-o").arg(&output).succeeds();
        output
    }

    fn ours(&self, level: &str) -> PathBuf {
        let object = self.compile(our_llc(), &self.ir, &[level], "ours.o");
        verify(&object);
        self.link(&object)
    }

    fn theirs(&self) -> PathBuf {
        self.link(&self.compile(tool("llc-22"), &self.ir, &["-O0"], "theirs.o"))
    }

    fn link(&self, object: &Path) -> PathBuf {
        link(object, self.name == RUST.0)
    }

    /// Stops at each `show:` comment, and prints the frames and the comment's expressions.
    fn inspect(&self, program: &Path) -> String {
        self.debug(program, &(self.breakpoints() + "run\n"))
    }

    fn inspect_in_jit(&self) -> String {
        let run = format!("run lli -O0 -gdb {}\n", self.ir.display());
        // The debugger cannot find an emulated thread-local.
        let script = self.breakpoints().replace("output per_thread", "").replace("ptype per_thread", "");
        self.debug(&limpid_path(), &format!("set breakpoint pending on\n{script}{run}"))
    }

    fn breakpoints(&self) -> String {
        let mut script = String::new();
        for (index, line) in self.source.lines().enumerate() {
            let Some((_, expressions)) = line.split_once("// show: ") else { continue };
            script += &format!("break {}:{}\ncommands\nsilent\nbacktrace 3\n", self.name, index + 1);
            for expression in expressions.split("; ") {
                script += &format!("echo {expression} is\\040\noutput {expression}\necho \\n\nptype {expression}\n");
            }
            script += "continue\nend\n";
        }
        script
    }

    fn debug(&self, program: &Path, script: &str) -> String {
        let mut gdb = tool("gdb");
        gdb.current_dir(self.scratch.folder()).args(["-batch", "-nx"]);
        for setting in ["auto-load off", "width 0", "debug-file-directory none"] {
            gdb.arg("-iex").arg(format!("set {setting}"));
        }
        gdb.arg("-x");
        let output = gdb.arg(self.scratch.write("script.gdb", script)).arg(program).outcome();
        let (text, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(
            output.status.success(),
            "{program:?}: {errors:.200}\n{:#?}",
            text.lines().rev().take(12).collect::<Vec<_>>()
        );
        let is_noise = |line: &&str| line.starts_with("Breakpoint ") || line.starts_with("[Inferior");
        text.lines().filter(|line| !is_noise(line)).map(|line| without_addresses(line) + "\n").collect()
    }
}

fn our_llc() -> Command {
    let mut command = limpid();
    command.arg("llc");
    command
}

fn verify(object: &Path) {
    let report = tool("llvm-dwarfdump-22").arg("--verify").arg(object).stdout_text();
    assert!(!report.contains("warning"), "{report}");
}

fn without_addresses(line: &str) -> String {
    let mut parts = line.split("0x");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + "ADDRESS" + part.trim_start_matches(|it: char| it.is_ascii_hexdigit()))
}

#[track_caller]
fn assert_same(ours: &str, theirs: &str) {
    let differences: Vec<_> = ours.lines().zip(theirs.lines()).filter(|(ours, theirs)| ours != theirs).collect();
    assert!(ours == theirs, "ours, then theirs: {:#?}\n\n{ours}", &differences[..differences.len().min(8)]);
}

fn assert_same_as_llc(program: &Program) {
    let theirs = program.inspect(&program.theirs());
    let last = program.source.rsplit_once("// show: ").unwrap().1.split([';', '\n']).next().unwrap();
    assert!(theirs.contains(&format!("\n{last} is ")), "the session did not reach its end:\n{theirs}");
    assert_same(&program.inspect(&program.ours("-O0")), &theirs);
}

#[test]
fn c_shows_the_same_in_dwarf_5_and_4() {
    assert_same_as_llc(&Program::new(C, "clang-22", &[]));
    assert_same_as_llc(&Program::new(C, "clang-22", &["-gdwarf-4"]));
}

#[test]
fn the_jit_shows_what_a_linked_program_does() {
    let program = Program::new(C, "clang-22", &[]);
    // The frames below `main` differ, and a linker drops the labels of strings.
    let shown = |text: String| -> String {
        let is_shown = |line: &&str| {
            line.contains(" is ") || line.starts_with("type = ") || line.contains(" at ") && line.contains(C.0)
        };
        text.lines()
            .filter(is_shown)
            .filter(|line| !line.starts_with("per_thread"))
            .map(|line| format!("{line}\n"))
            .collect()
    };
    let script = program.breakpoints().replace("ptype per_thread", "") + "run\n";
    let linked = shown(program.debug(&program.ours("-O0"), &script));
    assert!(linked.lines().count() > 20, "{linked}");
    assert_same(&shown(program.inspect_in_jit().replace(" <.L.str>", "")), &linked);
}

#[test]
fn a_function_and_its_inlined_copies_show_the_same() {
    assert_same_as_llc(&Program::new(COPIES, "clang-22", &[]));
}

#[test]
fn the_bytes_are_the_same_for_any_number_of_threads() {
    let program = Program::new(RUST, "rustc", &[]);
    let text = program.scratch.write("module.ll", tool("llvm-dis-22").arg(&program.ir).arg("-o=-").stdout_text());
    for ir in [&program.ir, &text] {
        let [one, many] = ["-threads=1", "-threads=4"]
            .map(|threads| std::fs::read(program.compile(our_llc(), ir, &["-O0", threads], "out.o")).unwrap());
        assert!(one == many, "{ir:?}");
    }
}

#[test]
fn cxx_shows_the_same() {
    assert_same_as_llc(&Program::new(CXX, "clang-22", &[]));
}

#[test]
fn rust_shows_the_same() {
    assert_same_as_llc(&Program::new(RUST, "rustc", &[]));
}

#[test]
fn debug_intrinsics_show_the_same_from_bitcode_and_text() {
    assert_same_as_llc(&Program::new(C, "clang-14", &["-S"]));
    assert_same_as_llc(&Program::new(CXX, "clang-14", &[]));
}

#[test]
fn stepping_visits_the_same_lines() {
    let program = Program::new(C, "clang-22", &[]);
    // In a variadic function, `llc` has a stop in the prologue, before the arguments are in their places.
    let script = format!("skip sum\nbreak main\nrun\n{}", "step\n".repeat(44));
    assert_same(&program.debug(&program.ours("-O0"), &script), &program.debug(&program.theirs(), &script));
}

#[test]
fn assembly_output_carries_the_same_debug_info() {
    let program = Program::new(C, "clang-22", &[]);
    let assembly = program.compile(our_llc(), &program.ir, &["-O0", "-filetype=asm"], "assembled.s");
    let object = assembly.with_extension("o");
    tool("as").arg(&assembly).arg("-o").arg(&object).succeeds();
    verify(&object);
    assert_same(&program.inspect(&program.link(&object)), &program.inspect(&program.ours("-O0")));
}

#[test]
fn split_dwarf_shows_the_same_as_whole() {
    let cases: [(_, &[&str], _); 4] = [
        (C, &["-gdwarf-4"], "-O0"),
        (CXX, &[], "-O0"),
        (OPTIMIZED, &["-O2"], "-O2"),
        (OPTIMIZED, &["-O2", "-gdwarf-4"], "-O2"),
    ];
    for (source, flags, level) in cases {
        let program = Program::new(source, "clang-22", flags);
        let show = |executable: &Path| match level {
            "-O0" => program.inspect(executable),
            _ => variables_at_checkpoints(&program, executable).concat().join("\n"),
        };
        let dwo = program.scratch.path("split.dwo");
        let [name, output] = ["file", "output"].map(|flag| format!("-split-dwarf-{flag}={}", dwo.display()));
        let object = program.compile(our_llc(), &program.ir, &[level, &name, &output, "-function-sections"], "split.o");
        verify(&object);
        verify(&dwo);
        let sections = |file: &Path| tool("readelf").arg("-SW").arg(file).stdout_text();
        assert!(!sections(&object).contains(".debug_info.dwo") && !sections(&dwo).contains("RELA"));
        let whole = show(&program.ours(level));
        assert!(whole.lines().count() > 20, "{whole}");
        assert_same(&show(&program.link(&object)), &whole);
    }
}

#[test]
fn split_dwarf_can_stay_in_the_object_and_be_packaged() {
    let program = Program::new(C, "clang-22", &[]);
    let name = format!("-split-dwarf-file={}", program.scratch.path("single.o").display());
    let object = program.compile(our_llc(), &program.ir, &["-O0", &name], "single.o");
    verify(&object);
    let executable = program.link(&object);
    assert!(!tool("readelf").arg("-SW").arg(&executable).stdout_text().contains(".debug_info.dwo"));
    let package = executable.with_added_extension("dwp");
    tool("llvm-dwp-22").arg("-e").arg(&executable).arg("-o").arg(&package).succeeds();
    verify(&package);
    std::fs::remove_file(&package).unwrap();
    assert_same(&program.inspect(&executable), &program.inspect(&program.ours("-O0")));
}

#[test]
fn compressed_sections_hold_the_same_debug_info() {
    let program = Program::new(CXX, "clang-22", &[]);
    let dump = |flag: &str| {
        let object = program.compile(our_llc(), &program.ir, &["-O0", flag], "module.o");
        let headers = tool("llvm-readelf-22").arg("-t").arg(&object).stdout_text();
        (headers, tool("llvm-dwarfdump-22").arg("--all").arg(&object).stdout_text())
    };
    let (headers, plain) = dump("-compress-debug-sections=none");
    assert!(!headers.contains("COMPRESSED") && plain.contains("DW_TAG_inheritance"));
    for format in ["zlib", "zstd"] {
        let (headers, entries) = dump(&format!("-compress-debug-sections={format}"));
        assert!(headers.contains(&format.to_uppercase()), "{headers}");
        assert_same(&entries, &plain);
    }
}

#[test]
fn scopes_that_only_wrap_each_other_share_their_ranges() {
    let mut source = String::from("void step(int);\nstatic inline void level0(void) { step(0); }\n");
    for level in 1..=20 {
        source += &format!("static inline void level{level}(void) {{ level{}(); }}\n", level - 1);
    }
    source += "void top(void) { level20(); step(1); step(2); }\n";
    let scratch = Scratch::default();
    let mut front_end = tool("clang-22");
    front_end.args(["-O1", "-g", "-S", "-emit-llvm", "-o-"]).arg(scratch.write("nested.c", source));
    let ir = front_end.stdout_text();
    // Repeating the inlined call after the others gives each of its scopes two ranges.
    let call =
        |argument: &str| ir.lines().find(|line| line.contains(&format!("@step(i32 noundef {argument})"))).unwrap();
    let ir = ir.replace(call("2"), &[call("0"), call("2")].join("\n"));
    let object = scratch.path("nested.o");
    our_llc().args(["-O0", "-filetype=obj"]).arg(scratch.write("nested.ll", ir)).arg("-o").arg(&object).succeeds();
    verify(&object);
    let entries = tool("llvm-dwarfdump-22").arg(&object).stdout_text();
    let lists: Vec<_> = entries.lines().filter_map(|line| line.trim().strip_prefix("DW_AT_ranges")).collect();
    assert_eq!(lists, [lists[0]; 21]);
}

#[test]
fn a_rust_panic_has_files_and_lines() {
    let program = Program::new(RUST, "rustc", &[]);
    let output = tool(program.ours("-O0")).arg("panic").env("RUST_BACKTRACE", "1").outcome();
    let line = RUST.1.lines().position(|line| line.ends_with("// the panic")).unwrap() + 1;
    let report = String::from_utf8_lossy(&output.stderr);
    let frame = report.split_once("enums::main\n").expect(&report).1.lines().next().unwrap();
    assert!(frame.ends_with(&format!("enums.rs:{line}:9")), "{report}");
}

#[test]
fn a_call_that_two_lines_share_names_neither() {
    const SOURCE: &str = "_Noreturn void stop(void);\nint fails(void);\nvoid checks(void) {\n\
                          if (fails())\nstop();\nif (fails())\nstop();\n}\n";
    let program = Program::new(("shared.c", SOURCE), "clang-22", &["-Xclang", "-disable-O0-optnone"]);
    for (level, expected) in [("-O0", &["5", "7"][..]), ("-O2", &["0"])] {
        let object = program.compile(our_llc(), &program.ir, &[level], "shared.o");
        let relocations = tool("readelf").arg("-rW").arg(&object).stdout_text();
        let calls = relocations.lines().filter(|line| line.contains(" stop")).map(|line| format!("0x{}", &line[..16]));
        let places = tool("llvm-symbolizer-22").arg("--obj").arg(&object).args(calls).stdout_text();
        let lines: Vec<_> = places.lines().filter_map(|line| line.rsplit(':').nth(1)).collect();
        assert_eq!(lines, expected, "{places}");
    }
}

#[test]
fn debug_info_never_changes_the_instructions() {
    for (source, compiler, optimize) in [(C, "clang-22", "-O2"), (CXX, "clang-14", "-O2"), (RUST, "rustc", "-O")] {
        for (flags, level) in [(&[][..], "-O0"), (&[optimize], "-O0"), (&[optimize], "-O2")] {
            let program = Program::new(source, compiler, flags);
            let stripped = program.scratch.path("stripped.bc");
            tool("opt-22").arg("-strip-debug").arg(&program.ir).arg("-o").arg(&stripped).succeeds();
            let [with, without] = [&program.ir, &stripped].map(|ir| {
                let object = program.compile(our_llc(), ir, &[level], "module.o");
                verify(&object);
                tool("objdump").arg("-d").arg(object).stdout_text()
            });
            assert_same(&with, &without);
        }
    }
}

/// For each call of `checkpoint`, the frames above it and the variables of the nearest.
fn variables_at_checkpoints(program: &Program, executable: &Path) -> Vec<Vec<String>> {
    let script = "set print frame-arguments none\nset print address off\nbreak checkpoint\ncommands\nsilent\n\
                  echo ===\\n\nbacktrace\nup-silently\ninfo args\ninfo locals\ncontinue\nend\nrun\n";
    let text = program.debug(executable, script);
    text.split("===\n").skip(1).map(|stop| stop.lines().map(str::to_owned).collect()).collect()
}

/// Whether each part of a printed variable is the expected one, or is said to be missing.
fn is_right_or_missing(shown: &str, expected: &str) -> bool {
    let mut parts = shown.split(", ").zip(expected.split(", "));
    parts.all(|(shown, expected)| shown == expected || shown.contains("<optimized out>"))
}

#[test]
fn optimized_code_shows_true_frames_and_no_wrong_value() {
    let plain = Program::new(OPTIMIZED, "clang-22", &[]);
    let truth = variables_at_checkpoints(&plain, &plain.theirs());
    // Of a hundred variables, how many must have their whole value.
    for (compiler, level, least) in [("clang-22", "-O2", 70), ("clang-22", "-O0", 70), ("clang-14", "-O2", 70)] {
        let program = Program::new(OPTIMIZED, compiler, &["-O2", "-fno-unroll-loops"]);
        let stops = variables_at_checkpoints(&program, &program.ours(level));
        assert_eq!(stops.len(), truth.len());
        let (mut shown, mut all) = (0, 0);
        for (stop, expected) in stops.iter().zip(&truth) {
            let frames = |lines: &[String]| -> Vec<_> {
                let frames = lines.iter().filter(|line| line.starts_with('#')).skip(1);
                frames
                    .map(|line| [line.split(" (").next(), line.rsplit('/').next()].map(|it| it.map(str::to_owned)))
                    .collect()
            };
            assert_eq!(frames(stop), frames(expected), "{compiler} {level}");
            for expected in expected.iter().filter(|line| !line.starts_with('#') && line.contains(" = ")) {
                let name = expected.split_inclusive(" = ").next().unwrap();
                let line =
                    stop.iter().find(|line| line.starts_with(name)).unwrap_or_else(|| panic!("{name}: {stop:#?}"));
                assert!(is_right_or_missing(line, expected), "{compiler} {level}: {line}, not {expected}: {stop:#?}");
                shown += usize::from(line == expected);
                all += 1;
            }
        }
        println!("{compiler} {level}: {shown} of {all} variables");
        assert!(shown * 100 >= all * least, "{compiler} {level}: only {shown} of {all}: {stops:#?}");
    }
}
