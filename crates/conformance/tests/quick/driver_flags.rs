//! `limpid cc` honours, safely ignores or refuses each of clang's flags that does not travel in the IR.

use std::process::{Command, Output};

use conformance::clang_flags::{ClangFlag, front_end, listed_by_clang, table};
use conformance::{Run, Scratch, limpid, tool};

const SOURCE: &str = "\
int zero = 0;
extern _Thread_local int local;
extern int outside;
void use(char *, int *, int);
void dated(void) __attribute__((warning(\"old\")));
void large(void) { char buffer[2000]; use(buffer, &local, outside); }
#ifdef DATED
void caller(void) { dated(); }
#endif
";

fn sources() -> Scratch {
    let scratch = Scratch::default();
    scratch.write("a.c", SOURCE);
    scratch
}

fn cc(scratch: &Scratch, words: &str) -> Command {
    let mut command = limpid();
    command.current_dir(scratch.folder()).arg("cc").args(words.split_whitespace());
    command
}

fn said(outcome: &Output) -> String {
    String::from_utf8_lossy(&outcome.stderr).into_owned()
}

/// What `readelf` says of the object. With `-o`, limpid reads the driver's log, and without it the list of jobs.
fn object(scratch: &Scratch, flags: &str) -> String {
    let [logged, listed] = ["-o a.o", ""].map(|output| {
        assert_eq!(cc(scratch, &format!("{flags} -c {output}")).stderr_text(), "", "{flags}");
        tool("readelf").args(["-W", "-t", "-r", "-s"]).arg(scratch.path("a.o")).stdout_text()
    });
    assert_eq!(logged, listed, "{flags}");
    logged
}

#[test]
fn every_flag_of_clang_is_sorted() {
    let (flags, table, front_end) = (listed_by_clang(), table(), front_end());
    assert!(flags.len() > 1000);
    let is_sorted =
        |flag: &&ClangFlag| table.iter().any(|it| flag.fits(it)) || front_end.iter().any(|it| flag.is_named(it));
    let unsorted = flags.iter().filter(|flag| !is_sorted(flag)).map(|flag| &flag.name);
    assert_eq!(Vec::from_iter(unsorted), [""; 0], "add these to limpid's table, or to front_end.txt");
    let misspelt = table.iter().filter(|pattern| !flags.iter().any(|flag| flag.fits(pattern)));
    assert_eq!(Vec::from_iter(misspelt), [""; 0]);
    let gone = front_end.iter().filter(|name| !flags.iter().any(|flag| flag.is_named(name)));
    assert_eq!(Vec::from_iter(gone.copied()), [""; 0]);
}

#[test]
fn flags_outside_the_ir_take_effect() {
    let scratch = sources();
    let plain = object(&scratch, "a.c -g -fPIC");
    for (flags, sign) in [
        ("-ffunction-sections", ".text.large"),
        ("-Xclang -fdata-sections", ".bss.zero"),
        ("-femulated-tls", "__emutls_v.local"),
        ("-mtls-dialect=gnu2", "TLSDESC"),
        ("-mcmodel=medium -mlarge-data-threshold=2", ".lbss"),
        ("-gz", "COMPRESSED"),
        ("-Wa,-mrelax-relocations=no", "R_X86_64_GOTPCREL "),
    ] {
        assert!(object(&scratch, &format!("a.c -g -fPIC {flags}")).contains(sign) && !plain.contains(sign), "{flags}");
    }
    assert_eq!(
        object(&scratch, "a.c -g -fPIC -ffunction-sections -fno-function-sections -MMD -MT -fdata-sections"),
        plain
    );
    assert!(!object(&scratch, "a.c -g -gsplit-dwarf").contains(".debug_info.dwo"));
    assert!(tool("readelf").arg("-SW").arg(scratch.path("a.dwo")).stdout_text().contains(".debug_info.dwo"));
    assert!(object(&scratch, "a.c -g -gsplit-dwarf=single").contains(".debug_info.dwo"));
    object(&scratch, "a.c -fno-zero-initialized-in-bss");
    assert!(tool("nm").arg(scratch.path("a.o")).stdout_text().contains("D zero"));
    for clang in ["clang-14", "clang-22"] {
        for (flag, is_emulated) in [("", true), ("-fno-emulated-tls", false)] {
            let mut command = cc(&scratch, &format!("--target=aarch64-linux-android21 {flag} -S a.c -o -"));
            assert_eq!(command.env("LIMPID_CLANG", clang).stdout_text().contains("__emutls"), is_emulated, "{clang}");
        }
    }
    cc(&scratch, "-fstack-usage -c a.c -o b.o").succeeds();
    assert!(std::fs::read_to_string(scratch.path("b.su")).unwrap().contains(":large\t20"));
    assert!(cc(&scratch, "-S -masm=intel a.c -o -").stdout_text().contains(".intel_syntax"));
}

#[test]
fn the_command_line_is_the_default_for_a_module_that_says_nothing() {
    let scratch = Scratch::default();
    let module = "target triple = \"x86_64-pc-linux-gnu\"\n@count = global i32 0\n\
                  define i32 @ones() {\n  %count = load i32, ptr @count\n  \
                  %ones = call i32 @llvm.ctpop.i32(i32 %count)\n  ret i32 %ones\n}\n";
    scratch.write("a.ll", module);
    assert!(object(&scratch, "a.ll -fPIC -mxsaves").contains("GOTPCREL"));
    let assembly = |words: &str| cc(&scratch, &format!("{words} -O2 -S -o -")).stdout_text();
    assert!(!assembly("a.ll").contains("popcnt"));
    assert!(assembly("a.ll -mpopcnt").contains("popcnt") && assembly("a.ll -march=haswell").contains("popcnt"));
    scratch.write("a.c", "__attribute__((target(\"no-popcnt\"))) int ones(int x) { return __builtin_popcount(x); }");
    assert!(!assembly("a.c -mpopcnt").contains("popcnt"));
}

#[test]
fn flags_from_a_configuration_file_count() {
    let scratch = sources();
    scratch.write("sections.cfg", "-ffunction-sections");
    assert!(object(&scratch, "a.c --config ./sections.cfg").contains(".text.large"));
    scratch.write("lto.cfg", "-flto");
    cc(&scratch, "--config ./lto.cfg -c a.c -o a.o").succeeds();
    assert!(std::fs::read(scratch.path("a.o")).unwrap().starts_with(b"BC"));
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    let scratch = sources();
    scratch.write("early.c", "__attribute__((constructor)) void early(void) {}");
    for (flags, name) in [
        ("a.c -fstack-size-section", "-fstack-size-section"),
        ("a.c -fbasic-block-sections=all", "-fbasic-block-sections=all"),
        ("a.c -fsjlj-exceptions", "-exception-model=sjlj"),
        ("a.c -mllvm --x86-speculative-load-hardening", "-mllvm -x86-speculative-load-hardening"),
        ("early.c -fno-use-init-array", "-fno-use-init-array"),
    ] {
        let outcome = cc(&scratch, &format!("{flags} -c -o a.o")).outcome();
        assert!(said(&outcome).contains(&format!("{name} is not supported")), "{}", said(&outcome));
        assert!(outcome.status.code() == Some(1) && !scratch.path("a.o").exists());
    }
    object(&scratch, "a.c -O2 -fno-use-init-array -falign-loops=32 -mllvm -inline-threshold=9 -fno-integrated-as");
}

#[test]
fn warnings_have_the_severity_that_clang_gives_them() {
    let scratch = sources();
    for flags in [
        "",
        "-Werror",
        "-Werror -Wno-error",
        "-Werror=GROUP -w",
        "-Werror=GROUP -Wno-error",
        "-Wno-error=GROUP -Werror",
        "-Werror=GROUP -Wno-GROUP",
        "-Wno-GROUP -Werror=GROUP",
        "-Werror -Wno-GROUP -WGROUP",
    ] {
        for (group, cause) in [("frame-larger-than", "-Wframe-larger-than=500"), ("attribute-warning", "-DDATED")] {
            let words = format!("{cause} {} -c a.c -o a.o", flags.replace("GROUP", group));
            let mut clang = tool("clang-22");
            clang.current_dir(scratch.folder()).args(words.split_whitespace());
            let [theirs, ours] = [clang, cc(&scratch, &words)].map(|mut command| {
                let outcome = command.outcome();
                (outcome.status.success(), said(&outcome).contains(group), scratch.path("a.o").exists())
            });
            assert_eq!(ours, theirs, "{words}");
        }
    }
}

#[test]
fn the_version_names_limpid_its_flags_and_clang() {
    let scratch = Scratch::default();
    let version =
        |clang, flags| cc(&scratch, "--version").env("LIMPID_CLANG", clang).env("LIMPID_FLAGS", flags).stdout_text();
    let usual = version("clang-22", "");
    let first_line = usual.lines().next().unwrap();
    assert!(first_line.contains("clang version 22.") && first_line.contains(" with limpid 0."), "{usual}");
    assert_eq!(usual, version("clang-22", ""));
    assert_ne!(usual, version("clang-22", "-O1"));
    assert!(version("clang-14", "").contains("clang version 14."));
    assert!(!cc(&scratch, "-Xlinker --version").stdout_text().contains("limpid"));
    assert!(cc(&scratch, "-v").stderr_text().contains(" with limpid 0."));
}
