//! The vectorizers, on generated loops and on some that the generator lacks.

use conformance::programs::{AARCH64, Compiler, X86_64};
use conformance::{Run, Scratch, limpid};

#[test]
fn vectorized_loops_give_the_scalar_results() {
    conformance::vector_loops::check(0..3, 80);
}

#[test]
fn fast_math_and_pointers_give_the_scalar_results_and_gaps_stay_in_bounds() {
    for platform in [X86_64, AARCH64] {
        let scratch = Scratch::default();
        let source = scratch.write("loops.c", include_str!("vector_loops.c"));
        let (raw, optimized) = (scratch.path("raw.bc"), scratch.path("optimized.bc"));
        platform.front_end(&source, 2, &["-ffast-math", "-Xclang", "-disable-llvm-passes"], &raw).unwrap();
        let remarks = limpid()
            .args(["opt", "-O2", "-pass-remarks=loop-vectorize"])
            .arg(&raw)
            .arg("-o")
            .arg(&optimized)
            .stderr_text();
        assert!(remarks.matches("vectorized loop").count() >= 12, "{remarks}");
        let [expected, printed] = [raw, optimized].map(|it| platform.run_module(Compiler::Limpid, &it, 2, 10).unwrap());
        assert_eq!(String::from_utf8_lossy(&printed), String::from_utf8_lossy(&expected));
    }
}
