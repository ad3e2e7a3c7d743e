//! Our objects beside `llc`'s for every listed system, in all that the system decides.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use conformance::{Run, Scratch, parallel_map, tool};
use limpid::{OptLevel, Options};
use limpid_platform::{Arch, Component, ComponentKind, LongDouble, Platform};

/// Beside these, each operating system is tried with no environment.
const VARIANTS: [&str; 9] = [
    "none-elf",
    "linux-gnu",
    "linux-musl",
    "linux-ohos",
    "hurd-gnu",
    "freebsd14.1",
    "linux-android",
    "linux-android28",
    "linux-android29",
];

type Facts = BTreeSet<String>;

/// Needs more registers than there are.
fn pressure() -> String {
    let loads = (0..40).map(|n| format!("  %v{n} = load volatile i64, ptr %p\n"));
    let stores = (0..40).map(|n| format!("  store volatile i64 %v{n}, ptr %p\n"));
    format!("define void @pressure(ptr %p) {{\n{}  ret void\n}}\n", loads.chain(stores).collect::<String>())
}

/// Sections that hold the code and its constants, which each compiler lays out in its own way.
fn is_incidental(section: &str) -> bool {
    ["", ".text", ".data", ".bss", ".data.rel.ro", ".comment", ".strtab", ".symtab"].contains(&section)
        || section.starts_with(".rela")
        || section.starts_with(".rodata")
        || section.contains("__emutls")
}

/// The OS ABI, the sections, the global symbols, and the kinds of relocation for thread-locals.
fn tables(object: &Path) -> Facts {
    let mut reader = tool("llvm-readobj-22");
    reader.args(["--elf-output-style=JSON", "--file-header", "--sections", "--symbols", "--relocs"]).arg(object);
    let file = &serde_json::from_str::<serde_json::Value>(&reader.stdout_text()).unwrap()[0];
    let items = |list: &'static str, wrapper| file[list].as_array().unwrap().iter().map(move |item| &item[wrapper]);
    let mut facts = Facts::from([format!("OS ABI {}", file["ElfHeader"]["Ident"]["OS/ABI"]["Value"])]);
    for section in items("Sections", "Section") {
        let name = section["Name"]["Name"].as_str().unwrap();
        if !is_incidental(name) {
            facts.insert(format!("section {name} {} {}", section["Type"]["Value"], section["Flags"]["Value"]));
        }
    }
    for symbol in items("Symbols", "Symbol").filter(|symbol| symbol["Binding"]["Name"] != "Local") {
        let name = symbol["Name"]["Name"].as_str().unwrap();
        // Only its control variable names an emulated thread-local's initial value.
        if name != "_GLOBAL_OFFSET_TABLE_" && !name.starts_with("__emutls_t.") {
            let state = if symbol["Section"]["Value"] == 0 { "uses" } else { "defines" };
            facts.insert(format!("{state} {name} {}", symbol["Type"]["Name"].as_str().unwrap()));
        }
    }
    for relocation in items("Relocations", "Relocs").flat_map(|list| list.as_array().unwrap()) {
        let kind = relocation["Relocation"]["Type"]["Name"].as_str().unwrap();
        if kind.contains("TLS") || kind.contains("TPOFF") {
            facts.insert(format!("relocation {kind}"));
        }
    }
    facts
}

fn disassembly(object: &Path, function: &str) -> String {
    let mut dump = tool("llvm-objdump-22");
    dump.args(["--no-print-imm-hex", "--no-show-raw-insn", &format!("--disassemble-symbols={function}")]);
    dump.arg(object).stdout_text()
}

/// The guard's offset from the thread pointer, if it is there.
fn guard_slot(object: &Path) -> Option<i32> {
    let code = disassembly(object, "guarded");
    let offset = match code.split_once("TPIDR_EL0") {
        Some((_, rest)) => rest.lines().find(|line| line.contains("\tld"))?.split_once('#')?.1.trim_end_matches(']'),
        None => code.split_once("%fs:")?.1.split_once(',')?.0,
    };
    Some(offset.parse().unwrap())
}

fn facts(object: &Path) -> Facts {
    let mut facts = tables(object);
    facts.extend(guard_slot(object).map(|offset| format!("guard at {offset}")));
    facts
}

fn compile_both(triple: &str, module: &str, scratch: &Scratch) -> [PathBuf; 3] {
    let theirs = scratch.path("llc.o");
    let mut llc = tool("llc-22");
    llc.args(["-filetype=obj", "-relocation-model=pic", "-mtriple", triple]);
    llc.arg(scratch.write("module.ll", module)).arg("-o").arg(&theirs).succeeds();
    let ours = |level| {
        let options = Options::new().opt_level(level).position_independent(true).triple(triple);
        scratch.write(format!("{level:?}.o"), limpid::compile(module.as_bytes(), &options).unwrap().bytes)
    };
    [theirs, ours(OptLevel::O0), ours(OptLevel::O2)]
}

fn triples() -> Vec<String> {
    let systems = Component::all().filter(|it| it.kind == ComponentKind::Os && it.refusal().is_none());
    let systems = systems.map(|it| it.name).chain(VARIANTS);
    let triples = systems.flat_map(|system| Arch::ALL.map(|arch| format!("{}-unknown-{system}", arch.name())));
    // There is no such system, and LLVM gives it the writable unwind tables of SPARC's.
    triples.filter(|triple| triple != "aarch64-unknown-solaris").collect()
}

fn long_double(triple: &str) -> LongDouble {
    Platform::from_triple(triple, None).unwrap().long_double()
}

#[test]
fn long_double_is_clangs() {
    parallel_map(&triples(), |triple| {
        let macros = tool("clang-22").args(["-cc1", "-triple", triple, "-E", "-dM", "/dev/null"]).stdout_text();
        let digits = if long_double(triple) == LongDouble::Quad { 113 } else { 64 };
        assert!(macros.contains(&format!("__LDBL_MANT_DIG__ {digits}\n")), "{triple}");
    });
}

#[test]
fn every_system_gets_what_llc_gives_it() {
    let differences = parallel_map(&triples(), |triple| {
        let scratch = Scratch::default();
        let [theirs, ours @ ..] = compile_both(triple, include_str!("module.ll"), &scratch);
        let mut expected = facts(&theirs);
        assert!(expected.len() > 25, "{triple}: {expected:?}");
        // Here `llc` passes an `fp128` to functions that take an x87 number.
        if long_double(triple) == LongDouble::X87 {
            expected = expected.iter().map(|it| it.replace("tanl", "tanf128").replace("fmodl", "fmodf128")).collect();
        }
        let differences =
            ours.map(|object| facts(&object).symmetric_difference(&expected).cloned().collect::<Vec<_>>());
        differences.iter().any(|it| !it.is_empty()).then(|| format!("{triple}: {differences:?}\n"))
    });
    let differences: String = differences.into_iter().flatten().collect();
    assert!(differences.is_empty(), "{differences}");
}

#[test]
fn the_os_abi_is_gnus_only_with_its_extensions() {
    let ifunc = "@f = ifunc void (), ptr @find\ndefine ptr @find() {\n  ret ptr null\n}\n";
    for system in ["linux-gnu", "linux-android29", "freebsd", "none-elf"] {
        for module in ["", ifunc] {
            let scratch = Scratch::default();
            let objects = compile_both(&format!("x86_64-unknown-{system}"), module, &scratch);
            let [theirs, ours @ ..] = objects.map(|object| std::fs::read(object).unwrap()[7]);
            assert_eq!(ours, [theirs; 2], "{system}: {module}");
        }
    }
}

#[test]
fn x18_is_left_to_the_system() {
    for (system, llc_takes_it) in
        [("linux-android29", false), ("fuchsia", false), ("freebsd", true), ("none-elf", true)]
    {
        let scratch = Scratch::default();
        let objects = compile_both(&format!("aarch64-unknown-{system}"), &pressure(), &scratch);
        assert_eq!(
            objects.map(|it| disassembly(&it, "pressure").contains("x18")),
            [llc_takes_it, false, false],
            "{system}"
        );
    }
}
