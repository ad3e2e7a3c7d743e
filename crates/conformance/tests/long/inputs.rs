//! Real output of every front end that installs, and many damaged inputs.

use conformance::mutation::{self, Form};
use conformance::producers::{self, C, CXX, Product, RUST, conda_clang, front_end};
use conformance::{Run, Scratch, benchmark_module, limpid, parallel_map, tool};

#[test]
fn every_clang_of_debian_is_read() {
    for clang in [14, 15, 16, 19, 22].map(|version| format!("clang-{version}")) {
        producers::check(&clang, C);
        producers::check(&clang, CXX);
    }
}

#[test]
fn the_newest_clang_is_read() {
    producers::check(conda_clang(23), C);
    producers::check(conda_clang(23), CXX);
}

#[test]
fn rustc_is_read() {
    producers::check("rustc", RUST);
}

#[test]
fn older_bitcode_is_refused_with_its_producer() {
    let scratch = Scratch::default();
    let bitcode = scratch.path("old.bc");
    front_end("clang-13".as_ref(), &scratch.write(CXX.0, CXX.1), Product::Bitcode, &bitcode).succeeds();
    let message = String::from_utf8(limpid().arg("llc").arg(&bitcode).outcome().stderr).unwrap();
    assert!(message.contains("older than LLVM 14") && message.contains("produced by LLVM13."), "{message}");
}

#[test]
fn benchmark_modules_read_the_same_from_bitcode_and_text() {
    for program in ["sqlite", "lua", "quickjs", "zstd", "cxx-json", "cxx-eigen", "rust-text"] {
        for (level, debug_info) in [(0, false), (0, true), (2, false), (2, true)] {
            let (scratch, bitcode) = (Scratch::default(), benchmark_module(program, level, debug_info));
            let text = scratch.path("module.ll");
            tool("llvm-dis-22").arg(&bitcode).arg("-o").arg(&text).succeeds();
            let [first, second] = [&bitcode, &text].map(|path| limpid().arg("dis").arg(path).stdout_text());
            assert_eq!(first.lines().zip(second.lines()).find(|(first, second)| first != second), None, "{bitcode:?}");
            assert_eq!(first.len(), second.len(), "{bitcode:?}");
        }
    }
}

#[test]
fn damaged_inputs_end_well() {
    for form in [Form::Bitcode, Form::Text, Form::Assembly] {
        mutation::run(form, 600..10_000);
    }
}

/// What `llvm-as-22` says of text that an older or newer LLVM takes, or whose header is only out of place.
const EXCUSED: [&str; 6] = [
    "expected top-level entity\ntarget ",
    "expected either branch_weights or VP",
    "llvm.lifetime.start/end can only be used on alloca",
    "floating point constant",
    "invalid field",
    "must start with a '+' or '-'",
];

#[test]
fn damaged_text_that_compiles_is_valid_to_llvm() {
    let (seeds, numbers) = (mutation::seeds(Form::Text), Vec::from_iter(20_000..25_000));
    let complaints = parallel_map(&numbers, |&number| {
        let (scratch, rng) = (Scratch::default(), &mut fastrand::Rng::with_seed(number));
        // LLVM 22 refuses what clang 14 writes, damaged or not.
        let mutant =
            Some(mutation::mutant(Form::Text, &seeds, rng)).filter(|it| !it.windows(3).any(|it| it == b"i8*"))?;
        let text = scratch.write("mutant.ll", mutant);
        limpid().args(["llc", "-O0", "-filetype=null"]).arg(&text).outcome().status.success().then(|| {
            let outcome = tool("llvm-as-22").arg(&text).arg("-disable-output").outcome();
            let message = String::from_utf8_lossy(&outcome.stderr);
            // Where LLVM itself crashes, it has no opinion.
            let is_refused = outcome.status.code() == Some(1);
            let is_excused = EXCUSED.iter().any(|words| message.contains(words));
            if is_refused && !is_excused { format!("mutant {number}: {message:.600}\n") } else { String::new() }
        })
    });
    let complaints: Vec<String> = complaints.into_iter().flatten().collect();
    println!("{} of {} mutants compiled", complaints.len(), numbers.len());
    assert!(complaints.len() > 500 && complaints.concat().is_empty(), "{}", complaints.concat());
}
