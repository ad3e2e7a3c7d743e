//! The ABI sweep: types × conventions × features, with one side of each call compiled by `llc-22` and one by limpid.
//!
//! The generator knows the right values. Where `llc` on both sides does not give them, LLVM has no ABI to match, and
//! limpid must only agree with itself. `llc` runs at `-O1`, since GlobalISel passes some vectors in its own way.

pub mod avx512;
mod calls;
mod case;
mod saved;
mod types;

use std::fmt::Write;
use std::path::PathBuf;

use crate::programs::{AARCH64, Compiler, Platform, Verdict, X86_64};
use crate::{Run, Scratch, parallel_map};
use calls::{Convention, POSITIONS, Position};
use case::{BUFFER_SIZE, Case};

const CASES_PER_MODULE: usize = 150;
const RANDOM_SIGNATURES: u64 = 20;

/// A target, and the features of every function.
#[derive(Clone, Copy, Debug)]
pub struct Subtarget {
    platform: Platform,
    features: &'static str,
    /// Whether every convention is tried, or only C's.
    is_main: bool,
}

pub const SUBTARGETS: [Subtarget; 5] = [
    Subtarget { platform: X86_64, features: "+sse2", is_main: true },
    Subtarget { platform: X86_64, features: "+avx2,+f16c", is_main: true },
    Subtarget { platform: X86_64, features: "+avx", is_main: false },
    Subtarget { platform: AARCH64, features: "+neon", is_main: true },
    Subtarget { platform: AARCH64, features: "-neon", is_main: false },
];

impl Subtarget {
    fn is_x86(self) -> bool {
        self.platform.triple == X86_64.triple
    }

    fn conventions(self) -> Vec<Convention> {
        let (usual, none) = if self.is_x86() { ([6, 8], [12, 8]) } else { ([8, 8], [24, 8]) };
        let own = if self.is_x86() { ("win64cc", [4, 0]) } else { ("aarch64_vector_pcs", usual) };
        let shared = ["ccc", "fastcc", "tailcc", "coldcc", "preserve_mostcc", "preserve_allcc"].map(|it| (it, usual));
        let all = shared.into_iter().chain([("preserve_nonecc", none), own]);
        // LLVM has no `coldcc` on AArch64.
        let all = all.filter(|&(name, _)| self.is_x86() || name != "coldcc");
        all.map(|(name, registers)| Convention { name, registers }).take(if self.is_main { 8 } else { 1 }).collect()
    }

    fn passing_cases(self) -> Vec<Case> {
        let (types, mut cases) = (types::all(self.is_x86()), Vec::new());
        for (number, conv) in self.conventions().into_iter().enumerate() {
            // The others have C's rules for arguments, so each type takes its turn at the positions.
            let has_own_rules = self.is_main && matches!(conv.name, "ccc" | "win64cc" | "preserve_nonecc");
            for (index, ty) in types.iter().enumerate() {
                let is_due = |&position: &Position| {
                    let has_own_results = matches!(conv.name, "fastcc" | "tailcc") && !ty.text.starts_with(['<', 'i']);
                    has_own_rules
                        || position == POSITIONS[(number + index) % POSITIONS.len()]
                        || position == Position::First && (has_own_results || !ty.attribute.is_empty())
                };
                cases.extend(POSITIONS.into_iter().filter(is_due).filter_map(|it| calls::at_position(conv, ty, it)));
            }
            let first_seed = number as u64 * RANDOM_SIGNATURES;
            cases.extend((first_seed..first_seed + RANDOM_SIGNATURES).map(|seed| calls::random(conv, &types, seed)));
        }
        cases
    }

    fn saving_cases(self) -> Vec<Case> {
        let has_avx = self.features.contains("avx");
        let overwrite = saved::overwrite_registers(self.is_x86(), has_avx);
        let widest = types::vector(if has_avx { 4 } else { 2 }, "double");
        let count = if self.is_x86() { 16 } else { 32 };
        // `fastcc` and `tailcc` save what C does.
        let convs = self.conventions().into_iter().map(|conv| conv.name).filter(|_| self.is_main);
        let convs: Vec<&str> = convs.filter(|&name| name != "fastcc" && name != "tailcc").collect();
        let mut cases = Vec::new();
        for pair in convs.iter().flat_map(|&outer| convs.iter().map(move |&inner| [outer, inner])) {
            for middle in saved::MIDDLES {
                let live = [&types::scalar("double"), &widest];
                cases.extend(live.map(|ty| saved::case(pair, middle, (count, ty), &overwrite)));
            }
        }
        cases
    }

    /// Runs one in `stride` of the cases whose names contain `filter`. If that is one case, its IR is printed.
    pub fn sweep(self, stride: usize, filter: &str) -> Vec<Verdict> {
        let all = self.passing_cases().into_iter().chain(self.saving_cases());
        let name = |case: &Case| format!("{} {}: {}", self.platform.triple, self.features, case.name);
        let named = all.map(|mut case| {
            case.name = name(&case);
            case
        });
        let cases: Vec<Case> = named.filter(|case| case.name.contains(filter)).step_by(stride).collect();
        if let [case] = &cases[..] {
            println!(
                "{}",
                [0, 1].map(|side| self.module(std::slice::from_ref(case), side)).join("\n; The other side\n")
            );
        }
        let modules: Vec<&[Case]> = cases.chunks(CASES_PER_MODULE).collect();
        parallel_map(&modules, |cases| self.judge(cases)).into_iter().flatten().collect()
    }

    fn module(self, cases: &[Case], side: usize) -> String {
        let mut text = format!("target triple = \"{}\"\n", self.platform.triple);
        let _ = writeln!(text, "attributes #0 = {{ noinline nounwind \"target-features\"=\"{}\" }}", self.features);
        text += "declare void @read_list(ptr, ptr)\ndeclare void @read_windows_list(ptr, ptr)\n";
        text += "@output = external hidden global i8\n";
        if side == 0 {
            let bytes: String = case::input().iter().map(|byte| format!("\\{byte:02X}")).collect();
            let list: String = (0..cases.len()).map(|number| format!("ptr @run{number}, ")).collect();
            let _ = writeln!(text, "@input = hidden global [{BUFFER_SIZE} x i8] c\"{bytes}\"");
            let _ = writeln!(text, "@cases = constant [{} x ptr] [{list}ptr null]", cases.len() + 1);
        } else {
            text += "@input = external hidden global i8\n";
        }
        for (number, case) in cases.iter().enumerate() {
            text += &case.sides[side].replace("$(", &format!("{number}(")).replace("$,", &format!("{number},"));
        }
        text
    }

    fn judge(self, cases: &[Case]) -> Vec<Verdict> {
        let scratch = Scratch::default();
        let sources = [0, 1].map(|side| scratch.write(format!("{side}.ll"), self.module(cases, side)));
        let compile = |compiler, level| {
            let side = |side: usize| {
                let object = scratch.path(format!("{side}-{compiler:?}-{level}.o"));
                self.platform.back_end(compiler, &sources[side], level, &object).map(|()| object)
            };
            Ok::<[PathBuf; 2], String>([side(0)?, side(1)?])
        };
        let theirs = compile(Compiler::Llc, 1);
        let ours = (theirs.is_ok() || cases.len() == 1)
            .then(|| Ok::<_, String>([compile(Compiler::Limpid, 0)?, compile(Compiler::Limpid, 2)?]));
        let [fast, optimized] = match (ours, cases) {
            (Some(Ok(objects)), _) => objects,
            (Some(Err(why)), [case]) => return vec![Verdict::Failed(format!("{}: {why}", case.name))],
            // One case spoils its whole module.
            _ => return cases.chunks(cases.len().div_ceil(4)).flat_map(|fewer| self.judge(fewer)).collect(),
        };
        let driver = scratch.path("driver.o");
        let source = scratch.write("driver.c", include_str!("driver.c"));
        self.platform.gcc().arg("-c").arg(source).arg("-o").arg(&driver).succeeds();
        let run = |first: &[PathBuf; 2], second: &[PathBuf; 2]| -> Vec<bool> {
            let printed = self.platform.link_and_run(&[&first[0], &second[1], &driver], &scratch.path("program"), 30);
            let printed = printed.unwrap_or_else(|why| panic!("the module of {}: {why}", cases[0].name));
            assert_eq!(printed.len(), cases.len() * BUFFER_SIZE);
            let is_right =
                |(case, output): (&Case, &[u8])| output.starts_with(&case.expected) && output.ends_with(&[1]);
            cases.iter().zip(printed.chunks(BUFFER_SIZE)).map(is_right).collect()
        };
        let mut runs = vec![("-O0 calls -O2", run(&fast, &optimized)), ("-O2 calls -O0", run(&optimized, &fast))];
        let mut has_reference = vec![false; cases.len()];
        if let Ok(theirs) = &theirs {
            has_reference = run(theirs, theirs);
            runs.extend([("-O0 calls llc", run(&fast, theirs)), ("llc calls -O0", run(theirs, &fast))]);
            runs.extend([("-O2 calls llc", run(&optimized, theirs)), ("llc calls -O2", run(theirs, &optimized))]);
        }
        let verdict = |(index, case): (usize, &Case)| {
            let counted = if has_reference[index] { &runs[..] } else { &runs[..2] };
            let wrong: Vec<&str> = counted.iter().filter(|run| !run.1[index]).map(|run| run.0).collect();
            match (&wrong[..], has_reference[index]) {
                ([], true) => Verdict::Passed,
                ([], false) => {
                    println!("LLVM fails: {}", case.name);
                    Verdict::NoReference
                }
                _ => Verdict::Failed(format!("{}: wrong when {}", case.name, wrong.join(", "))),
            }
        };
        cases.iter().enumerate().map(verdict).collect()
    }
}
