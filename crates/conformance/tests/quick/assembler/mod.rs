//! The assembler beside LLVM's: the same directives, and the same objects from the same text.

mod directives;
mod objects;

use std::path::Path;
use std::process::Command;

use conformance::{Run, Scratch, limpid, parallel_map, tool};
use objects::describe;

const TARGETS: [&str; 2] = ["x86_64", "aarch64"];

fn module_assembly(text: &str) -> String {
    let escaped: String = text.bytes().map(|byte| format!("\\{byte:02X}")).collect();
    format!("module asm \"{escaped}\"\n")
}

fn our_llc() -> Command {
    let mut command = limpid();
    command.arg("llc");
    command
}

fn compile<'a>(llc: &'a mut Command, scratch: &Scratch, target: &str, output: &str) -> &'a mut Command {
    let kind = if output.ends_with(".s") { "-filetype=asm" } else { "-filetype=obj" };
    llc.current_dir(scratch.folder()).arg(format!("-mtriple={target}-linux-gnu"));
    llc.args([kind, "-relocation-model=pic", "-I", "folder", "module.ll", "-o", output])
}

/// A folder with files to include.
fn scratch_with_files() -> Scratch {
    let scratch = Scratch::default();
    std::fs::create_dir(scratch.path("folder")).unwrap();
    scratch.write("bytes.bin", (0..=255).collect::<Vec<u8>>());
    scratch.write("folder/bytes.bin", "hidden by the working folder's");
    scratch.write("folder/outer.s", ".macro twice n\r\n.byte \\n, \\n\r\n.endm\r\n.include \"inner.s\"\r\n");
    scratch.write("folder/inner.s", "INNER = 7\ntwice INNER");
    scratch
}

/// Each case of `cases.s` starts with `#--- NAME`, and then its one target, if it is not for both.
#[test]
fn text_makes_the_same_object_as_in_llvm() {
    let mut runs = Vec::new();
    for case in include_str!("cases.s").split("#--- ").skip(1) {
        let (heading, text) = case.split_once('\n').unwrap();
        let only = heading.split_once(' ').map(|it| it.1);
        runs.extend(TARGETS.into_iter().filter(|&it| only.is_none_or(|only| only == it)).map(|it| (heading, it, text)));
    }
    let faults = parallel_map(&runs, |&(heading, target, text)| {
        let scratch = scratch_with_files();
        let (assembly, ir) = text.split_once("#--IR\n").unwrap_or((text, ""));
        scratch.write("module.ll", module_assembly(assembly) + ir);
        compile(&mut tool("llc-22"), &scratch, target, "theirs.o").succeeds();
        compile(&mut our_llc(), &scratch, target, "ours.o").succeeds();
        compile(&mut our_llc(), &scratch, target, "ours.s").succeeds();
        let mut assembler = tool(format!("{target}-linux-gnu-as"));
        assembler.current_dir(scratch.folder()).args(["ours.s", "-o", "printed.o"]).succeeds();
        let theirs = describe(&scratch.path("theirs.o"));
        assert!(!theirs.is_empty(), "{heading}");
        ["ours.o", "printed.o"].map(|name| {
            let ours = describe(&scratch.path(name));
            let only = |one: &[String], other: &[String]| {
                one.iter().filter(|it| !other.contains(it)).cloned().collect::<Vec<_>>()
            };
            (ours != theirs).then(|| {
                format!("{heading}, {target}, {name}: {:#?}, not {:#?}\n", only(&ours, &theirs), only(&theirs, &ours))
            })
        })
    });
    let faults: String = faults.into_iter().flatten().flatten().collect();
    assert!(faults.is_empty(), "{faults}");
}

/// The rows of the unwind table, and what each entry says of personalities.
fn unwind_rows(object: &Path) -> Vec<String> {
    let dump = tool("llvm-dwarfdump-22").arg("--eh-frame").arg(object).stdout_text();
    let is_meaning =
        |line: &&str| ["CFA=", "Augmentation:", "Return address column", "Address:"].iter().any(|it| line.contains(it));
    dump.lines().filter(is_meaning).map(str::to_owned).collect()
}

#[test]
fn a_procedure_unwinds_as_in_llvm() {
    let text = ".cfi_startproc\n.cfi_personality 3, 0x1234\n.cfi_lsda 3, 0x5678\n.cfi_return_column 12\n.cfi_signal_frame\n\
                nop\n.cfi_adjust_cfa_offset 32\n.cfi_rel_offset 3, 8\n.cfi_remember_state\nnop\n.cfi_register 3, 4\n\
                .cfi_undefined 5\nnop\n.cfi_restore_state\nnop\n.cfi_endproc";
    let text =
        text.replace("0x1234", "routine").replace("0x5678", "table") + "\n.data\n.long 0\nroutine: .long 0\ntable:";
    for target in TARGETS {
        let scratch = Scratch::default();
        scratch.write("module.ll", module_assembly(&text));
        compile(&mut tool("llc-22"), &scratch, target, "theirs.o").succeeds();
        compile(&mut our_llc(), &scratch, target, "ours.o").succeeds();
        let theirs = unwind_rows(&scratch.path("theirs.o"));
        assert!(theirs.iter().any(|row| row.contains("zPLRS")), "{theirs:#?}");
        assert_eq!(unwind_rows(&scratch.path("ours.o")), theirs);
    }
}

#[test]
fn a_file_that_cannot_be_included_is_an_error_that_says_why() {
    let scratch = scratch_with_files();
    scratch.write("self.s", ".include \"self.s\"");
    scratch.write("wide.s", b"\xff\xfen\0o\0p\0");
    scratch.write("folder/faulty.s", "\u{feff}nop\nfrob");
    for (text, cause) in [
        (".incbin \"absent\"", "no such file; -I adds"),
        (".incbin \"/dev/null\"", "not a regular file"),
        (".incbin \"bytes.bin\", 257", "past the end"),
        (".include \"self.s\"", "nest more than 100 deep"),
        (".include \"wide.s\"", "UTF-16"),
        (".include \"faulty.s\"", "folder/faulty.s:2, `frob`"),
    ] {
        scratch.write("module.ll", module_assembly(text));
        let output = compile(&mut our_llc(), &scratch, "x86_64", "ours.o").outcome();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn cc_passes_on_its_folders_and_syntax_and_names_the_line_of_a_faulty_statement() {
    let scratch = scratch_with_files();
    scratch.write("good.c", r#"__asm__(".data; .include \"outer.s\"");"#);
    scratch.write("spin.h", "\n\nstatic inline void spin(void) { __asm__(\"frob\"); }\n");
    scratch.write("bad.c", "#include \"spin.h\"\nvoid f(void) { spin(); }\n");
    let cc = |words: &[&str]| limpid().current_dir(scratch.folder()).args(["cc", "-c"]).args(words).outcome();
    for flag in ["-Ifolder", "-Wa,-Ifolder"] {
        assert!(cc(&[flag, "good.c"]).status.success());
        assert!(describe(&scratch.path("good.o")).iter().any(|line| line.ends_with("[7,7]")));
    }
    scratch.write("intel.c", r#"__asm__("mov eax, 5");"#);
    let outcome = cc(&["--target=x86_64-linux-gnu", "-masm=intel", "intel.c", "-o", "intel.o"]);
    assert!(outcome.status.success() && outcome.stderr.is_empty(), "{outcome:?}");
    assert!(describe(&scratch.path("intel.o")).iter().any(|line| line.ends_with("[184,5,0,0,0]")));
    for flags in [&["bad.c"][..], &["bad.c", "-O2", "-o", "bad.o"], &["bad.c", "-g"]] {
        let message = String::from_utf8(cc(flags).stderr).unwrap();
        assert!(message.contains("spin.h:3:33: ") && !scratch.path("bad.o").exists(), "{message}");
    }
}

#[test]
fn cargo_sees_that_an_included_file_has_changed() {
    let scratch = Scratch::default();
    std::fs::create_dir(scratch.path("src")).unwrap();
    scratch.write("Cargo.toml", "[package]\nname = \"embeds\"\nversion = \"0.1.0\"\nedition = \"2024\"\n");
    let source = r#"core::arch::global_asm!(".pushsection .rodata; .globl BYTE; BYTE: .incbin \"byte\"; .popsection");
                    unsafe extern "C" { safe static BYTE: u8; }
                    fn main() { print!("{}", BYTE as char); }"#;
    for contents in ["a", "b"] {
        scratch.write("byte", contents);
        scratch.write("src/main.rs", source);
        let mut cargo = limpid();
        cargo.current_dir(scratch.folder()).env_remove("CARGO_TARGET_DIR").env("CARGO_INCREMENTAL", "0");
        assert_eq!(cargo.args(["cargo", "run", "-q"]).stdout_text(), contents);
    }
}

#[test]
fn the_library_reads_files_only_when_given_a_folder() {
    let (scratch, options) = (scratch_with_files(), limpid::Options::new());
    let ir = module_assembly(&format!(".incbin \"{}\"", scratch.path("folder/bytes.bin").display()));
    assert!(limpid::compile(ir.as_bytes(), &options).unwrap_err().message().contains("only if -I"));
    let object = limpid::compile(ir.as_bytes(), &options.flag("-I=.").unwrap()).unwrap().bytes;
    assert!(object.windows(6).any(|bytes| bytes == b"hidden"));
}

#[test]
fn statements_see_what_earlier_functions_define_on_any_number_of_threads() {
    let function = |number: usize| {
        let text = match number {
            ..100 => "nop",
            100 => {
                ".macro next; .set count, count + 1; .pushsection counts; .byte count; .popsection; .endm; count = 0"
            }
            _ => "next",
        };
        format!("define void @f{number}() {{\n  call void asm sideeffect \"{text}\", \"\"()\n  ret void\n}}\n")
    };
    let scratch = Scratch::default();
    scratch.write("module.ll", (0..300).map(function).collect::<String>());
    let counts: Vec<u8> = (1..200).collect();
    for level in ["-O0", "-O2"] {
        let [one, many] = ["-threads=1", "-threads=4"].map(|threads| {
            let flags = [level, threads, "-stats-json", "-stats-per-function"];
            let report = compile(our_llc().args(flags), &scratch, "x86_64", "ours.o").stderr_text();
            (std::fs::read(scratch.path("ours.o")).unwrap(), report)
        });
        assert!(one == many && one.0.windows(counts.len()).any(|bytes| bytes == counts), "{level}");
    }
}
