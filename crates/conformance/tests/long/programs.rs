//! GCC's torture tests, Csmith and random signatures, in full.

use conformance::Scratch;
use conformance::programs::{AARCH64, Compiler, Platform, X86_64, csmith, report, signatures, torture};

fn torture(platform: Platform, compiler: Compiler, level: u8) {
    let scratch = Scratch::default();
    let verdicts = torture::run(platform, compiler, &torture::unpack(scratch.folder()), level);
    report(&format!("torture by {compiler:?} for {} at -O{level}", platform.triple), &verdicts, 1500);
}

/// About one seed in eight gives a program that does not end.
fn csmith(platform: Platform, compiler: Compiler, level: u8) {
    let verdicts = csmith::run(platform, compiler, 0..2400, level);
    report(&format!("csmith by {compiler:?} for {} at -O{level}", platform.triple), &verdicts, 2000);
}

fn signatures(platform: Platform) {
    report(&format!("signatures for {}", platform.triple), &signatures::run(platform, 0..100), 200);
}

macro_rules! runs {
    ($($name:ident: $run:expr;)*) => {$(
        #[test]
        fn $name() {
            $run;
        }
    )*};
}

runs! {
    x86_torture_o0: torture(X86_64, Compiler::Limpid, 0);
    x86_torture_o2: torture(X86_64, Compiler::Limpid, 2);
    x86_torture_optimized: torture(X86_64, Compiler::Optimizer, 2);
    x86_csmith_o0: csmith(X86_64, Compiler::Limpid, 0);
    x86_csmith_o2: csmith(X86_64, Compiler::Limpid, 2);
    x86_csmith_optimized: csmith(X86_64, Compiler::Optimizer, 2);
    x86_signatures: signatures(X86_64);
    aarch64_torture_o0: torture(AARCH64, Compiler::Limpid, 0);
    aarch64_torture_o2: torture(AARCH64, Compiler::Limpid, 2);
    aarch64_torture_optimized: torture(AARCH64, Compiler::Optimizer, 2);
    aarch64_csmith_o0: csmith(AARCH64, Compiler::Limpid, 0);
    aarch64_csmith_o2: csmith(AARCH64, Compiler::Limpid, 2);
    aarch64_csmith_optimized: csmith(AARCH64, Compiler::Optimizer, 2);
    aarch64_signatures: signatures(AARCH64);
}
