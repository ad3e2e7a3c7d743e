//! The bitcode writer, on real programs and random functions.

use conformance::round_trip::{Expected, check};
use conformance::{Run, Scratch, benchmark_module, parallel_map, tool};

#[test]
fn benchmark_modules_survive_at_about_their_size() {
    for program in ["sqlite", "lua", "quickjs", "zstd", "cxx-json", "cxx-eigen", "rust-text"] {
        for (level, debug_info) in [(0, false), (0, true), (2, false), (2, true)] {
            let bitcode = benchmark_module(program, level, debug_info);
            // The readers drop `inrange` from C++, and assignments and key instructions from optimized debug info.
            let has_hints = program.starts_with("cxx") || debug_info;
            let size = check(&bitcode, if has_hints { Expected::Printed } else { Expected::Input });
            assert!(size < std::fs::metadata(&bitcode).unwrap().len() * 11 / 10, "{bitcode:?}: {size}");
        }
    }
}

#[test]
fn random_functions_survive() {
    parallel_map(&Vec::from_iter(0..300), |seed| {
        let scratch = Scratch::default();
        let text = scratch.path("stress.ll");
        tool("llvm-stress-22").args([&format!("-seed={seed}"), "-size=300", "-o"]).arg(&text).succeeds();
        check(&text, Expected::Printed);
    });
}
