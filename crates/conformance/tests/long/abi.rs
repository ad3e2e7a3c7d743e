//! The whole ABI sweep. `LIMPID_ABI=TEXT` runs only the cases whose names contain the text.

use conformance::abi::{SUBTARGETS, avx512};
use conformance::programs::report;

#[test]
fn calls_to_and_from_llc_agree() {
    let filter = std::env::var("LIMPID_ABI").unwrap_or_default();
    let verdicts: Vec<_> = SUBTARGETS.iter().flat_map(|subtarget| subtarget.sweep(1, &filter)).collect();
    report("ABI sweep", &verdicts, verdicts.len() * 9 / 10);
}

#[test]
fn avx512_calls_use_the_registers_of_llc() {
    report("AVX-512 calls", &avx512::compare(1), 100);
}
