//! The tables of directives, beside what `llvm-mc-22` knows.
//!
//! LLVM has no list to ask for. But it says "unknown directive" of any other name, and a name that it knows is among the
//! strings of its parsers, or else so short that its compiler made numbers of it.

use std::collections::BTreeSet;

use conformance::{Run, Scratch, tool};
use limpid_mc::asm::{Directive, GNU_DIRECTIVES, SHARED_DIRECTIVES, Treatment};

/// These decide how the lines after them are read.
const OPENERS: [&str; 7] = [".if", ".else", ".macro", ".rep", ".irp", ".end", ".abort"];

fn names(table: &[Directive]) -> impl Iterator<Item = String> {
    table.iter().flat_map(|row| row.names.split(' ')).map(str::to_owned)
}

fn candidates() -> BTreeSet<String> {
    let parsers =
        ["MCParser", "X86AsmParser", "AArch64AsmParser"].map(|it| format!("/usr/lib/llvm-22/lib/libLLVM{it}.a"));
    let mut search = tool("grep");
    search.env("LC_ALL", "C").args(["-ahoP", r"\.[a-z0-9_][a-z0-9_.]{0,40}(?=\x00)"]).args(parsers);
    let strings = search.stdout_text();
    // A linker stores a string that ends another only once.
    let endings = strings.lines().flat_map(|line| line.match_indices('.').map(|(at, _)| &line[at..]));
    let is_number = |name: &&str| name.as_bytes().get(1).is_none_or(u8::is_ascii_digit) && !name.ends_with("byte");
    let mut all: BTreeSet<String> = endings.filter(|name| !is_number(name)).map(str::to_owned).collect();
    let letters = || 'a'..='z';
    all.extend(letters().flat_map(|a| letters().flat_map(move |b| letters().map(move |c| format!(".{a}{b}{c}")))));
    all
}

/// Those of `names` that `llvm-mc-22` knows.
fn known_to_llvm(triple: &str, names: &[&String], scratch: &Scratch) -> BTreeSet<String> {
    let text: String = names.iter().map(|name| format!("{name}\n")).collect();
    let output =
        tool("llvm-mc-22").args(["-filetype=null", "-triple", triple]).arg(scratch.write("names.s", text)).outcome();
    let messages = String::from_utf8_lossy(&output.stderr);
    let pairs = messages.lines().zip(messages.lines().skip(1));
    let unknown: BTreeSet<&str> =
        pairs.filter(|(message, _)| message.contains("error: unknown directive")).map(|it| it.1).collect();
    names.iter().filter(|name| !unknown.contains(name.as_str())).map(|&name| name.clone()).collect()
}

#[test]
fn the_tables_list_exactly_the_directives_that_llvm_knows() {
    let targets =
        [("x86_64-linux-gnu", limpid_x86::asm::DIRECTIVES), ("aarch64-linux-gnu", limpid_aarch64::asm::DIRECTIVES)];
    let (scratch, mut all) = (Scratch::default(), candidates());
    assert!(all.contains(".pushsection") && all.contains(".cfi_def_cfa"));
    all.extend(names(SHARED_DIRECTIVES).chain(targets.iter().flat_map(|target| names(target.1))));
    for (triple, table) in targets {
        let ours: BTreeSet<String> = names(SHARED_DIRECTIVES).chain(names(table)).collect();
        assert_eq!(ours.len(), names(SHARED_DIRECTIVES).chain(names(table)).count(), "a name is listed twice");
        let opens = |name: &&String| ours.contains(*name) && OPENERS.iter().any(|start| name.starts_with(start));
        let (alone, together): (Vec<_>, Vec<_>) = all.iter().partition(opens);
        let batches = alone.chunks(1).chain([&together[..]]);
        let mut theirs: BTreeSet<String> = batches.flat_map(|batch| known_to_llvm(triple, batch, &scratch)).collect();
        // LLVM's x86 parser looks only at the start of these.
        let is_longer =
            |name: &str| [".arch", ".att_syntax"].iter().any(|it| name.starts_with(it)) && !ours.contains(name);
        theirs.retain(|name| !names(GNU_DIRECTIVES).any(|it| it == *name) && !is_longer(name));
        assert_eq!(theirs.difference(&ours).collect::<Vec<_>>(), [""; 0], "{triple}: these are not listed");
        assert_eq!(ours.difference(&theirs).collect::<Vec<_>>(), [""; 0], "{triple}: LLVM does not know these");
    }
}

#[test]
fn the_docs_give_each_ignored_directive_with_its_reason() {
    let docs = std::fs::read_to_string(conformance::root().join("docs/manual/assembly.md")).unwrap();
    let tables = [SHARED_DIRECTIVES, GNU_DIRECTIVES, limpid_x86::asm::DIRECTIVES, limpid_aarch64::asm::DIRECTIVES];
    for row in tables.into_iter().flatten() {
        let Treatment::Ignored(reason) = row.treatment else { continue };
        let line = docs.lines().find(|line| line.to_lowercase().ends_with(&format!("| {} |", reason.to_lowercase())));
        assert!(
            line.is_some_and(|line| row.names.split(' ').all(|name| line.contains(&format!("`{name}`")))),
            "{}",
            row.names
        );
    }
}
