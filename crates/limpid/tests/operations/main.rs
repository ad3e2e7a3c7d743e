//! Runs every operation at many types, with edge values, and compares with an evaluation in software.
//!
//! By default each configuration takes a different slice of the cases. The environment widens or narrows that:
//!
//! | Variable | Meaning |
//! |---|---|
//! | `OPERATIONS_PERCENT` | The share of the cases to run; 100 is the long run |
//! | `OPERATIONS_SEED` | Another seed |
//! | `OPERATIONS_TYPES`, `OPERATIONS_NAMES` | Only these first operand types (`v4i32,f80`) or operations (`add,fshl`) |
//! | `OPERATIONS_CPUS` | Only these values of `-mcpu` |
//! | `LIMPID_TEST_TARGET` | `aarch64` runs that target's code under qemu |
//! | `OPERATIONS_COMPILER` | Another command with `llc`'s flags, to check the test itself |

mod case;
mod catalog;
mod float;
#[path = "../common/platform.rs"]
mod platform;
mod run;
#[path = "../common/trials.rs"]
mod trials;
mod value;

use std::env;
use std::process::ExitCode;

use fastrand::Rng;
use libtest_mimic::{Failed, Trial};

use crate::case::{Case, Constants};
use crate::float::{FORMATS, Format};
use crate::platform::platform;
use crate::run::Runner;
use crate::trials::Trials;
use crate::value::{Scalar, Type};

const TRIALS: usize = 16;
const CHAINS_PER_TYPE: usize = 100;
const BATCH: usize = 400;
const FAILURES_SHOWN: usize = 8;

fn types() -> Vec<Type> {
    let widths = [1, 2, 7, 8, 13, 16, 24, 32, 33, 48, 63, 64, 65, 96, 127, 128, 129, 192, 256, 300, 1100];
    let mut types: Vec<_> = widths.map(Type::int).into();
    types.extend(FORMATS.map(|format| Type { scalar: Scalar::Float(format), length: None }));
    let vectors: [(Scalar, &[u32]); 16] = [
        (Scalar::Int(1), &[1, 2, 3, 4, 8, 13, 16, 32, 64]),
        (Scalar::Int(8), &[2, 3, 4, 8, 16, 19, 32, 64]),
        (Scalar::Int(16), &[2, 4, 7, 8, 16, 32]),
        (Scalar::Int(32), &[1, 2, 3, 4, 5, 8, 16]),
        (Scalar::Int(64), &[1, 2, 3, 4, 8]),
        (Scalar::Int(4), &[2, 16]),
        (Scalar::Int(13), &[5]),
        (Scalar::Int(24), &[4]),
        (Scalar::Int(65), &[3]),
        (Scalar::Int(128), &[2]),
        (Scalar::Float(Format::Half), &[3, 8]),
        (Scalar::Float(Format::Brain), &[4]),
        (Scalar::Float(Format::Single), &[1, 2, 3, 4, 8, 16]),
        (Scalar::Float(Format::Double), &[2, 3, 4, 8]),
        (Scalar::Float(Format::Extended), &[2]),
        (Scalar::Float(Format::Quad), &[2]),
    ];
    for (scalar, lengths) in vectors {
        types.extend(lengths.iter().map(|&length| Type { scalar, length: Some(length) }));
    }
    types
}

fn number(variable: &str, default: u32) -> u32 {
    env::var(variable).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{variable} is not a number")))
}

fn is_wanted(variable: &str, name: &str) -> bool {
    env::var(variable).map_or(true, |list| list.split(',').any(|wanted| name.split(' ').next() == Some(wanted)))
}

/// Each operation alone, with and without constants, and random chains, which meet each other's stray high bits.
fn cases(rng: &mut Rng, ty: Type, percent: u32) -> Vec<Case> {
    let mut operations = catalog::operations(rng, ty);
    operations.retain(|operation| is_wanted("OPERATIONS_NAMES", &operation.name));
    let mut cases = Vec::new();
    for operation in &operations {
        for constants in [Constants::None, Constants::Last] {
            if (constants == Constants::None || operation.operands.len() > 1) && rng.u32(..100) < percent {
                cases.extend(Case::new(rng, &[operation], constants, TRIALS));
            }
        }
    }
    for _ in 0..CHAINS_PER_TYPE.min(operations.len()) {
        if rng.u32(..100) >= percent {
            continue;
        }
        let first = &operations[rng.usize(..operations.len())];
        let mut rest: Vec<catalog::Operation> = Vec::new();
        for _ in 0..rng.usize(1..4) {
            let mut next = catalog::operations(rng, rest.last().unwrap_or(first).result);
            next.retain(|operation| operation.result.bits() <= 4096);
            rest.push(next.swap_remove(rng.usize(..next.len())));
        }
        let chain: Vec<_> = [first].into_iter().chain(&rest).collect();
        cases.extend(Case::new(rng, &chain, Constants::Random, TRIALS));
    }
    cases
}

/// Each configuration's name and flags.
const TIERS: [(&str, &str); 4] = [
    ("fast_tier", "-O0"),
    ("fast_tier_falling_back", "-O0 -fast-isel-skip=all"),
    ("plain_dag", "-O0 -fast-isel=false"),
    ("optimizing_tier", "-O2"),
];

/// Each value of `-mcpu`, with the features that running its code needs.
fn cpus() -> &'static [(&'static str, &'static [&'static str])] {
    match platform().name {
        "aarch64" => &[("generic", &[]), ("cortex-a55", &[])],
        _ => &[("x86-64", &[]), ("x86-64-v2", &["sse4_2"]), ("sandybridge", &["avx"]), ("x86-64-v3", &["avx2"])],
    }
}

fn main() -> ExitCode {
    let mut trials = Trials::default();
    for (tier, flags) in TIERS {
        for &(cpu, features) in cpus().iter().filter(|(cpu, _)| is_wanted("OPERATIONS_CPUS", cpu)) {
            let test = move || check(&format!("{flags} -mcpu={cpu}"));
            trials.add(Trial::test(format!("{tier}:{cpu}"), test), features);
        }
    }
    trials.run()
}

fn check(flags: &str) -> Result<(), Failed> {
    let mut compiler: Vec<String> = match env::var("OPERATIONS_COMPILER") {
        Ok(command) => command.split(' ').map(str::to_owned).collect(),
        Err(_) => [env!("CARGO_BIN_EXE_limpid"), "llc", "-verify-machineinstrs"].map(str::to_owned).to_vec(),
    };
    compiler.extend(flags.split(' ').map(str::to_owned));
    let directory = tempfile::tempdir()?;
    let runner = Runner { compiler: &compiler, directory: directory.path() };
    runner.prepare();
    let mut all = Vec::new();
    for ty in types().into_iter().filter(|ty| is_wanted("OPERATIONS_TYPES", &ty.suffix())) {
        let name = format!("{} {flags} {ty}", number("OPERATIONS_SEED", 0));
        let seed = name.bytes().fold(0u64, |seed, byte| seed.wrapping_mul(131).wrapping_add(byte.into()));
        all.extend(cases(&mut Rng::with_seed(seed), ty, number("OPERATIONS_PERCENT", 2)));
    }
    all.retain(|case| platform().name == "x86_64" || !case.body.contains("x86_fp80"));
    let mut failed = 0;
    for failure in all.chunks(BATCH).flat_map(|batch| runner.run(batch)) {
        failed += 1;
        let summary = failure.message.lines().take(if failure.message.starts_with("wrong") { 1 } else { 2 });
        println!("FAILED {flags}: {}: {}", failure.case.title, summary.collect::<Vec<_>>().join(" "));
        if failed <= FAILURES_SHOWN {
            println!("{}\n{}", failure.message, run::module(std::slice::from_ref(failure.case)));
        }
    }
    match failed {
        0 if all.is_empty() => Err("no case was chosen".into()),
        0 => Ok(()),
        _ => Err(format!("{failed} of {} cases failed", all.len()).into()),
    }
}
