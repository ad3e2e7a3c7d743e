//! A seeded slice of the runs over foreign programs. `tests/long` has the whole of them.

use conformance::programs::{AARCH64, Compiler, X86_64, csmith, report, signatures};

#[test]
fn csmith_programs_match_llc() {
    for level in [0, 2] {
        report(&format!("csmith at -O{level}"), &csmith::run(X86_64, Compiler::Limpid, 0..12, level), 8);
        report(&format!("csmith for AArch64 at -O{level}"), &csmith::run(AARCH64, Compiler::Limpid, 0..6, level), 3);
    }
}

#[test]
fn optimized_csmith_programs_match_llc() {
    report("optimized csmith", &csmith::run(X86_64, Compiler::Optimizer, 0..6, 2), 3);
    report("optimized csmith for AArch64", &csmith::run(AARCH64, Compiler::Optimizer, 6..12, 2), 3);
}

#[test]
fn random_signatures_agree_with_gcc() {
    report("signatures", &signatures::run(X86_64, 0..4), 8);
    report("signatures for AArch64", &signatures::run(AARCH64, 0..4), 8);
}
