//! Every constrained operation, at every format and at several vector widths, in each rounding mode.
//!
//! Each case is a function of pointers to its operands and its result. `oracle.c` calls it on awkward values, and
//! compares the result and the exception flags with what it works out from `_Float128` arithmetic.

#[path = "../common/platform.rs"]
mod platform;
#[path = "../common/trials.rs"]
mod trials;

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, ExitCode};

use libtest_mimic::Trial;

use platform::platform;
use trials::Trials;

/// Each format's type, its suffix in an intrinsic's name, and how `oracle.c` numbers it.
const FORMATS: [(&str, &str, i32); 6] = [
    ("half", "f16", -1),
    ("bfloat", "bf16", -2),
    ("float", "f32", -3),
    ("double", "f64", -4),
    ("x86_fp80", "f80", -5),
    ("fp128", "f128", -6),
];
const INTEGERS: [u32; 8] = [8, 32, 40, 64, 100, 128, 200, 256];

/// The operations within one format: name, operands, and whether they take a rounding mode. `log` stands for the
/// library's functions, and is only asked for exact results.
const ARITHMETIC: [(&str, usize, bool); 20] = [
    ("fadd", 2, true),
    ("fsub", 2, true),
    ("fmul", 2, true),
    ("fdiv", 2, true),
    ("frem", 2, true),
    ("sqrt", 1, true),
    ("fma", 3, true),
    ("fmuladd", 3, true),
    ("log", 1, true),
    ("rint", 1, true),
    ("nearbyint", 1, true),
    ("ceil", 1, false),
    ("floor", 1, false),
    ("trunc", 1, false),
    ("round", 1, false),
    ("roundeven", 1, false),
    ("minnum", 2, false),
    ("maxnum", 2, false),
    ("minimum", 2, false),
    ("maximum", 2, false),
];
const PREDICATES: [&str; 14] =
    ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];

#[derive(Clone)]
struct Element {
    ty: String,
    suffix: String,
    /// A format's number, or an integer's width.
    code: i32,
}

fn integer(bits: u32) -> Element {
    Element { ty: format!("i{bits}"), suffix: format!("i{bits}"), code: bits as i32 }
}

#[derive(Default)]
struct Cases {
    functions: String,
    rows: Vec<String>,
}

impl Cases {
    /// `name` may end in a predicate, after a blank. Every lane has 32 bytes in memory.
    fn add(&mut self, name: &str, operands: &[&Element], result: &Element, lanes: usize, rounds: bool) {
        let shaped = |element: &Element| match lanes {
            1 => (element.ty.clone(), element.suffix.clone()),
            _ => (format!("<{lanes} x {}>", element.ty), format!("v{lanes}{}", element.suffix)),
        };
        let (number, text) = (self.rows.len(), &mut self.functions);
        writeln!(text, "define void @case{number}(ptr %in, ptr %out) strictfp {{").unwrap();
        let mut arguments = Vec::new();
        for (index, element) in operands.iter().enumerate() {
            let (ty, scalar) = (shaped(element).0, &element.ty);
            let mut value = "poison".to_owned();
            for lane in 0..lanes {
                let at = format!("{index}.{lane}");
                writeln!(text, "  %p{at} = getelementptr [3 x [32 x i8]], ptr %in, i64 {lane}, i64 {index}").unwrap();
                writeln!(text, "  %x{at} = load {scalar}, ptr %p{at}").unwrap();
                if lanes > 1 {
                    writeln!(text, "  %v{at} = insertelement {ty} {value}, {scalar} %x{at}, i32 {lane}").unwrap();
                }
                value = format!("%{}{at}", if lanes > 1 { 'v' } else { 'x' });
            }
            arguments.push(format!("{ty} {value}"));
        }
        let (stem, predicate) = name.split_once(' ').map_or((name, None), |(stem, rest)| (stem, Some(rest)));
        let words = predicate.into_iter().chain(rounds.then_some("round.dynamic")).chain(["fpexcept.strict"]);
        arguments.extend(words.map(|word| format!("metadata !\"{word}\"")));
        let mut overloads: Vec<String> = predicate
            .is_none()
            .then_some(result)
            .into_iter()
            .chain(operands.iter().copied())
            .map(|it| shaped(it).1)
            .collect();
        overloads.dedup();
        let (ty, scalar) = (shaped(result).0, &result.ty);
        let callee = format!("llvm.experimental.constrained.{stem}.{}", overloads.join("."));
        writeln!(text, "  %r = call {ty} @{callee}({}) strictfp", arguments.join(", ")).unwrap();
        for lane in 0..lanes {
            let source =
                if lanes > 1 { format!("extractelement {ty} %r, i32 {lane}") } else { format!("freeze {ty} %r") };
            writeln!(text, "  %r{lane} = {source}\n  %q{lane} = getelementptr [32 x i8], ptr %out, i64 {lane}")
                .unwrap();
            writeln!(text, "  store {scalar} %r{lane}, ptr %q{lane}").unwrap();
        }
        writeln!(text, "  ret void\n}}").unwrap();
        let (from, to, count) = (operands[0].code, result.code, operands.len());
        self.rows.push(format!(
            "%case {{ [16 x i8] c\"{name}{}\", ptr @case{number}, i32 {from}, i32 {to}, i32 {count}, i32 {lanes} }}",
            "\\00".repeat(16 - name.len())
        ));
    }

    fn add_format(&mut self, format: &Element, formats: &[Element], lanes: usize) {
        // A vector takes the scalar's way unless it fills registers, so some of each family are enough.
        let stride = if lanes == 1 { 1 } else { 3 };
        for (name, count, rounds) in ARITHMETIC {
            self.add(name, &vec![format; count], format, lanes, rounds);
        }
        self.add("ldexp", &[format, &integer(32)], format, lanes, true);
        for predicate in PREDICATES.iter().step_by(stride) {
            for stem in ["fcmp", "fcmps"] {
                self.add(&format!("{stem} {predicate}"), &[format, format], &integer(1), lanes, false);
            }
        }
        for other in formats {
            if other.code < format.code.min(-2) {
                self.add("fpext", &[format], other, lanes, false);
                self.add("fptrunc", &[other], format, lanes, true);
            }
        }
        for whole in INTEGERS.into_iter().filter(|&bits| lanes == 1 || bits == 32 || bits == 64).map(integer) {
            self.add("fptosi", &[format], &whole, lanes, false);
            self.add("fptoui", &[format], &whole, lanes, false);
            self.add("sitofp", &[&whole], format, lanes, true);
            self.add("uitofp", &[&whole], format, lanes, true);
        }
        if lanes == 1 {
            self.add("lrint", &[format], &integer(64), lanes, true);
            self.add("lround", &[format], &integer(64), lanes, false);
        }
    }
}

fn module() -> String {
    let formats = FORMATS.iter().filter(|format| format.1 != "f80" || platform().name == "x86_64");
    let formats: Vec<Element> =
        formats.map(|&(ty, suffix, code)| Element { ty: ty.into(), suffix: suffix.into(), code }).collect();
    let mut cases = Cases::default();
    for format in &formats {
        let widths: &[usize] = if matches!(&*format.ty, "float" | "double") { &[1, 2, 3, 8] } else { &[1, 3] };
        widths.iter().for_each(|&lanes| cases.add_format(format, &formats, lanes));
    }
    let (count, rows) = (cases.rows.len(), cases.rows.join(",\n"));
    format!(
        "%case = type {{ [16 x i8], ptr, i32, i32, i32, i32 }}\n@case_count = constant i32 {count}\n\
         @cases = constant [{count} x %case] [{rows}]\n{}",
        cases.functions
    )
}

fn run(command: &mut Command) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}: {}\n{said}", output.status);
}

fn check(flags: &[&str]) {
    let (platform, folder) = (platform(), tempfile::tempdir().unwrap());
    let [source, object, program] = ["cases.ll", "cases.o", "cases"].map(|name| folder.path().join(name));
    std::fs::write(&source, module()).unwrap();
    let mut llc = Command::new(env!("CARGO_BIN_EXE_limpid"));
    llc.args(["llc", "-filetype=obj", "-relocation-model=pic", "-verify-machineinstrs", "-mtriple", platform.triple]);
    run(llc.args(flags).arg(&source).arg("-o").arg(&object));
    let oracle = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/strict_float/oracle.c");
    let mut cc = Command::new(platform.cc);
    run(cc.args(["-O0", "-fno-builtin", "-frounding-math"]).args([&oracle, &object]).args(["-lm", "-o"]).arg(&program));
    run(Command::new(platform.launcher[0]).args(&platform.launcher[1..]).arg(&program));
}

fn main() -> ExitCode {
    let trial = |name, flags: &'static [&str]| {
        Trial::test(name, move || {
            check(flags);
            Ok(())
        })
    };
    let mut trials = Trials::default();
    trials.extend([trial("in_the_fast_tier", &["-O0"])]);
    match platform().name {
        "x86_64" => trials.add(trial("when_optimizing", &["-O2", "-mcpu=x86-64-v3"]), &["avx2"]),
        _ => trials.extend([trial("when_optimizing", &["-O2"])]),
    }
    trials.run()
}
