//! Random programs from Csmith, each of which prints a checksum of its state.

use std::ops::Range;

use super::{Compiler, Platform, Verdict};
use crate::{Run, Scratch, parallel_map, tool};

/// Some programs never end. One that LLVM's build has not finished by then is left out.
const REFERENCE_SECONDS: u32 = 1;
const SECONDS: u32 = 30;

/// Each seed's program must print the same with limpid as with `llc-22`.
pub fn run(platform: Platform, seeds: Range<u64>, level: u8) -> Vec<Verdict> {
    parallel_map(&seeds.collect::<Vec<_>>(), |seed| {
        let scratch = Scratch::default();
        let (source, bitcode) = (scratch.path("program.c"), scratch.path("program.bc"));
        tool("csmith").current_dir(scratch.folder()).args(["--seed", &seed.to_string(), "-o"]).arg(&source).succeeds();
        platform.front_end(&source, level, &["-I/usr/include/csmith"], &bitcode).expect("Csmith writes valid C");
        let Ok(expected) = platform.run_module(Compiler::Llc, &bitcode, level, REFERENCE_SECONDS) else {
            return Verdict::NoReference;
        };
        match platform.run_module(Compiler::Limpid, &bitcode, level, SECONDS) {
            Ok(printed) if printed == expected => Verdict::Passed,
            Ok(_) => Verdict::Failed(format!("seed {seed} at -O{level}: another checksum")),
            Err(why) => Verdict::Failed(format!("seed {seed} at -O{level}: {why}")),
        }
    })
}
