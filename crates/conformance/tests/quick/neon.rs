//! The NEON, CRC and cryptographic intrinsics that real code uses give what they give with `llc-22`.

use conformance::Scratch;
use conformance::programs::{AARCH64, Compiler};

#[test]
fn neon_intrinsics_match_llc() {
    let scratch = Scratch::default();
    let (source, bitcode) = (scratch.write("neon.c", include_str!("neon.c")), scratch.path("neon.bc"));
    for level in [0, 2] {
        AARCH64.front_end(&source, level, &["-mcpu=neoverse-n1"], &bitcode).unwrap();
        let [ours, theirs] = [Compiler::Limpid, Compiler::Llc]
            .map(|compiler| String::from_utf8(AARCH64.run_module(compiler, &bitcode, level, 30).unwrap()).unwrap());
        assert!(theirs.lines().count() > 100);
        assert_eq!(ours.lines().collect::<Vec<_>>(), theirs.lines().collect::<Vec<_>>());
    }
}
