//! A seeded slice of the runs over foreign programs. `tests/long` has the whole of them.

use conformance::programs::{AARCH64, X86_64, csmith, report, signatures};

#[test]
fn csmith_programs_match_llc() {
    for level in [0, 2] {
        report(&format!("csmith at -O{level}"), &csmith::run(X86_64, 0..12, level), 8);
        report(&format!("csmith for AArch64 at -O{level}"), &csmith::run(AARCH64, 0..6, level), 3);
    }
}

#[test]
fn random_signatures_agree_with_gcc() {
    report("signatures", &signatures::run(X86_64, 0..4), 8);
    report("signatures for AArch64", &signatures::run(AARCH64, 0..4), 8);
}
