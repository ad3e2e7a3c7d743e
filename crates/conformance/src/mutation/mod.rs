//! Damages valid inputs at random, and checks that each still ends well: within the time and memory allowed, with an
//! object or a message, and leaving no other file behind.

mod words;

use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::producers::{self, Product, front_end};
use crate::{Run, Scratch, limpid_path, parallel_map, root, tool};
use words::TYPES;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Bitcode,
    Text,
    /// Inline and module-level assembly, in a module that is otherwise sound.
    Assembly,
}

const CONSTRAINTS: [&str; 14] =
    ["r", "=r", "=&r", "0", "m", "=*m", "*m", "i", "x", "={ax}", "{cx}", "~{memory}", "={@ccz}", "imr"];

pub fn filetests() -> Vec<PathBuf> {
    let list = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = list(&root().join("tests")).flat_map(|topic| list(&topic)).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));
    paths.sort();
    paths
}

/// Valid inputs: the filetests, and what clang makes of two programs.
pub fn seeds(form: Form) -> Vec<Vec<u8>> {
    let read = |path: &Path| std::fs::read(path).expect("a seed is readable");
    if form == Form::Assembly {
        let idioms = read(&root().join("crates/x86/tests/isa/idioms.s"));
        return idioms.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).map(<[u8]>::to_vec).collect();
    }
    let paths = filetests();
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

fn escape(text: &[u8]) -> String {
    text.iter().map(|byte| format!("\\{byte:02X}")).collect()
}

pub fn module_assembly(assembly: &[u8]) -> Vec<u8> {
    format!("module asm \"{}\"\n", escape(assembly)).into()
}

/// Puts assembly at module level, or in a call with random constraints and operands.
fn around_assembly(rng: &mut Rng, assembly: &[u8]) -> Vec<u8> {
    if rng.bool() {
        return module_assembly(assembly);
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

pub fn mutant(form: Form, seeds: &[Vec<u8>], rng: &mut Rng) -> Vec<u8> {
    let mut input = seeds[rng.usize(..seeds.len())].clone();
    for _ in 0..rng.u8(1..=2) {
        match form {
            Form::Bitcode => damage_bits(rng, &mut input),
            Form::Text | Form::Assembly => input = words::damage(rng, &input),
        }
    }
    if form == Form::Assembly { around_assembly(rng, &input) } else { input }
}

/// Whether the input compiled; or what went wrong.
pub fn attempt(input: &[u8], flags: &[&str]) -> Result<bool, String> {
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
        attempt(&input, &flags).map_err(|failure| {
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
