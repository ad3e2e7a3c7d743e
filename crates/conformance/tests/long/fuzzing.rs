//! Coverage-guided fuzzing of the three parsers and the compile behind them, with the targets in `fuzz/`.
//!
//! Each target has a core for 20 minutes, or for `LIMPID_FUZZ_SECONDS`. Corpora stay in `fuzz/corpus`, so runs build on
//! each other, and an input that fails is kept in `fuzz/artifacts`.

use std::fs;
use std::path::{Path, PathBuf};

use conformance::mutation::{self, Form};
use conformance::producers::{Product, front_end};
use conformance::{Run, Scratch, intrinsics, parallel_map, root, tool};

const TARGETS: [(&str, Form); 3] = [("bitcode", Form::Bitcode), ("text", Form::Text), ("assembly", Form::Assembly)];
/// Larger inputs reach no more code, and take longer.
const MAX_LEN: usize = 8192;

fn read_seeds(name: &str) -> String {
    fs::read_to_string(root().join("fuzz/seeds").join(name)).unwrap()
}

/// Small modules: the filetests, a call of each shape of intrinsic, and a function with debug info.
fn text_seeds() -> Vec<Vec<u8>> {
    let without_comments = |path: &PathBuf| {
        let text = fs::read_to_string(path).unwrap();
        text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(';')).collect::<String>()
    };
    let mut seeds: Vec<String> = mutation::filetests().iter().map(without_comments).collect();
    for line in read_seeds("intrinsics.txt").lines() {
        let (start, arguments) = line.split_once('(').unwrap();
        let (result, name) = start.rsplit_once(' ').unwrap();
        let params: Vec<_> = arguments.trim_end_matches(')').split(", ").filter(|it| it.contains('%')).collect();
        seeds.push(intrinsics::caller(
            result,
            &format!("@f({})", params.join(", ")),
            &format!("@llvm.{name}({arguments}"),
        ));
    }
    let mut samples = intrinsics::samples(None);
    samples.dedup_by_key(|sample| sample.row);
    seeds.extend(samples.into_iter().map(|sample| sample.function));
    seeds.into_iter().map(Vec::from).chain(described(Product::Text)).collect()
}

fn described(product: Product) -> [Vec<u8>; 4] {
    let output = Scratch::default();
    [("clang-14", "-O0"), ("clang-14", "-O2"), ("clang-22", "-O0"), ("clang-22", "-O2")].map(|(clang, level)| {
        let mut command = front_end(Path::new(clang), Path::new("described.c"), product, &output.path("seed"));
        command.current_dir(root().join("fuzz/seeds")).args(["-g", level]).succeeds();
        fs::read(output.path("seed")).unwrap()
    })
}

fn seeds(form: Form) -> Vec<Vec<u8>> {
    match form {
        Form::Text => text_seeds(),
        Form::Bitcode => {
            let scratch = Scratch::default();
            let assemble = |text| tool("llvm-as-22").arg(scratch.write("seed.ll", text)).args(["-o", "-"]).outcome();
            text_seeds().into_iter().map(|text| assemble(text).stdout).chain(described(Product::Bitcode)).collect()
        }
        Form::Assembly => {
            let arm = fs::read_to_string(root().join("crates/aarch64/tests/isa/idioms.s")).unwrap();
            let own = arm + &read_seeds("directives.s");
            let lines = mutation::seeds(form).into_iter().chain(own.lines().map(Vec::from)).collect::<Vec<_>>();
            let statements = lines.iter().flat_map(|line| line.split(|&byte| byte == b';')).map(<[u8]>::to_vec);
            statements.chain(lines.clone()).collect()
        }
    }
}

/// `cargo fuzz`, which is installed into the build folder, once. Without a sanitizer it needs no nightly compiler.
fn cargo_fuzz(command: &str) -> std::process::Command {
    let prefix = root().join("target/cargo-fuzz");
    if !prefix.join("bin/cargo-fuzz").exists() {
        tool("cargo").args(["install", "--locked", "--debug", "cargo-fuzz@0.13.2", "--root"]).arg(&prefix).succeeds();
    }
    let mut cargo = tool(prefix.join("bin/cargo-fuzz"));
    cargo.current_dir(root()).args(["fuzz", command, "--sanitizer=none", "--codegen-units=64"]);
    cargo
}

fn fuzz(target: &str, form: Form) {
    let corpus = root().join("fuzz/corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    for (index, seed) in seeds(form).iter().enumerate().filter(|(_, seed)| (1..=MAX_LEN).contains(&seed.len())) {
        fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
    let seconds = std::env::var("LIMPID_FUZZ_SECONDS").unwrap_or_else(|_| "1200".to_owned());
    let mut run = cargo_fuzz("run");
    run.args([target, "--", &format!("-max_total_time={seconds}"), &format!("-max_len={MAX_LEN}")]);
    // An input is compiled four times or more, by code that its instrumentation makes many times slower.
    let output = run.args(["-timeout=300", "-rss_limit_mb=4096", "-report_slow_units=10"]).outcome();
    let log = String::from_utf8_lossy(&output.stderr);
    let end = log.lines().rev().take(60).collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>().join("\n");
    assert!(output.status.success(), "{end}");
    println!("{target}: {}", log.lines().rfind(|line| line.contains("DONE")).expect("the run ended"));

    // So the command itself is held to its 10 seconds, on whatever was slow here.
    let kept = fs::read_dir(root().join("fuzz/artifacts").join(target)).unwrap().map(|entry| entry.unwrap().path());
    let slow: Vec<_> = kept.filter(|path| path.to_string_lossy().contains("slow-unit")).collect();
    parallel_map(&slow, |path| {
        let input = fs::read(path).unwrap();
        let input = if form == Form::Assembly { mutation::module_assembly(&input) } else { input };
        for triple in ["-mtriple=x86_64-linux-gnu", "-mtriple=aarch64-linux-gnu"] {
            for [level, format] in [["-O0", "-filetype=obj"], ["-O2", "-filetype=asm"]] {
                mutation::attempt(&input, &[triple, level, format]).unwrap_or_else(|why| panic!("{path:?} {why}"));
            }
        }
    });
}

#[test]
fn no_input_is_found_that_fails() {
    cargo_fuzz("build").succeeds();
    parallel_map(&TARGETS, |&(target, form)| fuzz(target, form));
}
