//! Damages valid inputs at random, and checks that each still ends well: within the time and memory allowed, with an
//! object or a message, and leaving no other file behind.

use std::path::Path;

use fastrand::Rng;

use crate::producers::{self, Product, front_end};
use crate::{Run, Scratch, limpid_path, parallel_map, root, tool};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Bitcode,
    Text,
    /// Inline and module-level assembly, in a module that is otherwise sound.
    Assembly,
}

const NUMBERS: [&str; 12] =
    ["0", "1", "-1", "3", "7", "33", "65", "129", "65536", "2147483647", "4294967296", "18446744073709551615"];
const TYPES: [&str; 12] = [
    "i1",
    "i8",
    "i24",
    "i64",
    "i128",
    "i200",
    "half",
    "x86_fp80",
    "fp128",
    "<3 x i8>",
    "<9 x i1>",
    "{ i8, [2 x float] }",
];
const CONSTRAINTS: [&str; 14] =
    ["r", "=r", "=&r", "0", "m", "=*m", "*m", "i", "x", "={ax}", "{cx}", "~{memory}", "={@ccz}", "imr"];

/// Valid inputs: the filetests, and what clang makes of two programs.
pub fn seeds(form: Form) -> Vec<Vec<u8>> {
    let read = |path: &Path| std::fs::read(path).expect("a seed is readable");
    if form == Form::Assembly {
        let idioms = read(&root().join("crates/x86/tests/isa/idioms.s"));
        return idioms.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).map(<[u8]>::to_vec).collect();
    }
    let list = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = list(&root().join("tests")).flat_map(|topic| list(&topic)).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));
    paths.sort();
    let assemble = |path: &Path| tool("llvm-as-22").args(["-o", "-"]).arg(path).outcome().stdout;
    let mut seeds = parallel_map(&paths, |path| if form == Form::Text { read(path) } else { assemble(path) });
    seeds.retain(|seed| !seed.is_empty());
    let (scratch, product) = (Scratch::default(), if form == Form::Text { Product::Text } else { Product::Bitcode });
    for (name, source) in [producers::C, producers::CXX] {
        for (clang, flags) in [
            ("clang-22", "-O0"),
            ("clang-22", "-O2"),
            ("clang-22", "-O0 -g"),
            ("clang-22", "-O2 -g"),
            ("clang-14", "-O2 -g"),
        ] {
            let output = scratch.path("seed");
            scratch.write(name, source);
            let mut command = front_end(Path::new(clang), Path::new(name), product, &output);
            command.current_dir(scratch.folder()).arg("-fdebug-compilation-dir=.").args(flags.split(' ')).succeeds();
            seeds.extend(std::iter::repeat_n(read(&output), paths.len().div_ceil(10)));
        }
    }
    seeds
}

fn damage_bits(rng: &mut Rng, bytes: &mut Vec<u8>) {
    let at = rng.usize(4.min(bytes.len() - 1)..bytes.len());
    match rng.u8(..20) {
        0 => bytes.truncate(at + 1),
        1 => bytes[at..].iter_mut().take(rng.usize(1..8)).for_each(|byte| *byte = 0xff),
        2 => bytes[at] = rng.u8(..),
        _ => bytes[at] ^= 1 << rng.u8(..8),
    }
}

/// Changes words and lines rather than bytes, so that many results are still valid and reach the code generator.
fn damage_words(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@!._$".contains(byte);
    let mut words: Vec<&[u8]> = text.chunk_by(|first, second| is_word(first) && is_word(second)).collect();
    let Some(at) =
        (0..20).map(|_| rng.usize(..words.len().max(1))).find(|&at| words.get(at).is_some_and(|word| *word != b" "))
    else {
        return text.to_vec();
    };
    let (old, byte) = (words[at], [rng.u8(..)]);
    let is_type = |word: &[u8]| matches!(word, [b'i', b'0'..=b'9', ..] | b"float" | b"double");
    match rng.u8(..10) {
        0..=5 if old[0].is_ascii_digit() => words[at] = NUMBERS[rng.usize(..NUMBERS.len())].as_bytes(),
        0..=7 if is_type(old) => {
            let new = TYPES[rng.usize(..TYPES.len())].as_bytes();
            words.iter_mut().filter(|word| **word == old).for_each(|word| *word = new);
        }
        0..=6 => {
            let near = words[at.saturating_sub(400)..].iter().take(800).copied();
            let alike: Vec<_> = near
                .filter(|word| word[0] == old[0] || word[0].is_ascii_alphabetic() && old[0].is_ascii_alphabetic())
                .collect();
            words[at] = alike[rng.usize(..alike.len())];
        }
        7 => words[at] = &byte,
        8 => words[at] = b"",
        _ => {
            let mut lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
            let from = rng.usize(..lines.len());
            let line = if rng.bool() { lines.remove(from) } else { lines[from] };
            lines.insert((from + rng.usize(..8)).min(lines.len()), line);
            return lines.concat();
        }
    }
    words.concat()
}

/// Puts assembly at module level, or in a call with random constraints and operands.
fn around_assembly(rng: &mut Rng, assembly: &[u8]) -> Vec<u8> {
    let escape = |text: &[u8]| text.iter().map(|byte| format!("\\{byte:02X}")).collect::<String>();
    if rng.bool() {
        return format!("module asm \"{}\"\n", escape(assembly)).into();
    }
    let mut constraints: Vec<_> = (0..rng.u8(..4)).map(|_| CONSTRAINTS[rng.usize(..CONSTRAINTS.len())]).collect();
    constraints.sort_by_key(|constraint| (!constraint.starts_with('='), constraint.starts_with('~')));
    let (mut results, mut arguments) = (Vec::new(), Vec::new());
    for constraint in &constraints {
        let ty = if rng.bool() { "i32" } else { TYPES[rng.usize(..TYPES.len())] };
        match constraint.as_bytes() {
            _ if constraint.contains('*') => arguments.push(format!("ptr elementtype({ty}) %p")),
            [b'=', ..] => results.push(ty),
            [b'~', ..] => {}
            _ => arguments.push(format!("{ty} zeroinitializer")),
        }
    }
    let mut template = String::from_utf8_lossy(assembly).replace('$', "$$");
    for register in ["%eax", "%rdi", "%xmm0"] {
        let operand = format!("${{{}{}}}", rng.u8(..3), ["", ":b", ":q", ":c", ":a"][rng.usize(..5)]);
        template = template.replacen(register, &operand, rng.usize(..2));
    }
    let result = match results[..] {
        [] => "void".to_owned(),
        [only] => only.to_owned(),
        _ => format!("{{ {} }}", results.join(", ")),
    };
    let (template, constraints, arguments) = (escape(template.as_bytes()), constraints.join(","), arguments.join(", "));
    format!("define void @f(ptr %p) {{\n  call {result} asm sideeffect \"{template}\", \"{constraints}\"({arguments})\n  ret void\n}}\n").into()
}

fn mutant(form: Form, seeds: &[Vec<u8>], rng: &mut Rng) -> Vec<u8> {
    let mut input = seeds[rng.usize(..seeds.len())].clone();
    for _ in 0..rng.u8(1..=2) {
        match form {
            Form::Bitcode => damage_bits(rng, &mut input),
            Form::Text | Form::Assembly => input = damage_words(rng, &input),
        }
    }
    if form == Form::Assembly { around_assembly(rng, &input) } else { input }
}

/// Whether the input compiled; or what went wrong.
fn attempt(input: &[u8], flags: [&str; 2]) -> Result<bool, String> {
    let scratch = Scratch::default();
    scratch.write("input", input);
    let mut command = tool("timeout");
    command.args(["10", "prlimit", "--as=4294967296", "--core=0"]).arg(limpid_path()).arg("llc").args(flags);
    let output =
        command.args(["input", "-o", "output"]).current_dir(scratch.folder()).env_remove("RUST_BACKTRACE").outcome();
    let files = std::fs::read_dir(scratch.folder()).expect("the folder is there").count();
    match (output.status.code(), files) {
        (Some(0), 2) => Ok(true),
        (Some(1), 1) if !output.stderr.is_empty() => Ok(false),
        _ => Err(format!(
            "{flags:?}: {}, {files} files: {:.500}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        )),
    }
}

/// Tries one mutant for each number. Those that end badly are kept in `target/mutants`.
pub fn run(form: Form, numbers: std::ops::Range<u64>) {
    let (seeds, numbers): (_, Vec<_>) = (seeds(form), numbers.collect());
    let outcomes = parallel_map(&numbers, |&number| {
        let rng = &mut Rng::with_seed(number);
        let input = mutant(form, &seeds, rng);
        let flags =
            [if rng.bool() { "-O0" } else { "-O2" }, if rng.u8(..4) == 0 { "-filetype=asm" } else { "-filetype=obj" }];
        attempt(&input, flags).map_err(|failure| {
            let (folder, name) = (root().join("target/mutants"), format!("{form:?}-{number}"));
            std::fs::create_dir_all(&folder)
                .and_then(|()| std::fs::write(folder.join(&name), input))
                .expect("it is kept");
            format!("{name} {failure}\n")
        })
    });
    let failures: String = outcomes.iter().filter_map(|outcome| outcome.clone().err()).collect();
    assert!(failures.is_empty(), "{failures}");
    let compiled = outcomes.iter().filter(|&outcome| *outcome == Ok(true)).count();
    println!("{form:?}: {compiled} of {} mutants compiled, and the rest were refused", numbers.len());
    assert!(compiled * 20 > numbers.len() && compiled < numbers.len(), "the damage is too heavy or too light");
}
