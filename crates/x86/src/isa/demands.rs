//! What limpid does with each target feature, as `-mattr` and `"target-features"` spell them.

use limpid_target::demands::Table;
use limpid_target::demands::Verdict::{Honoured, Ignored, Refused};

/// A refused name has the sign with which it is refused. With the other sign it asks for nothing.
pub const FEATURE_DEMANDS: Table = Table {
    kind: "target feature",
    rows: &[
        (
            Honoured,
            "adx, aes, avx, avx2, avx512f, bmi, bmi2, crc32, cx16, f16c, fma, gfni, lzcnt, movbe, pclmul, popcnt, \
             prfchw, sha, sse3, sse4.1, sse4.2, ssse3, vaes, vpclmulqdq, x87",
        ),
        (Honoured, "avx512bw, avx512vl, prefer-128-bit, prefer-256-bit"),
        (Ignored("every x86-64 processor has it, and LLVM uses it regardless"), "cmov, cx8, nopl"),
        (Ignored("only its own intrinsics become a gather or a scatter"), "prefer-no-gather, prefer-no-scatter"),
        (
            Ignored("it is a hint about speed"),
            "allow-light-256-bit, branch-hint, branchfusion, ermsb, false-deps-getmant, false-deps-lzcnt-tzcnt, \
             false-deps-mulc, false-deps-mullq, false-deps-perm, false-deps-popcnt, false-deps-range, \
             fast-11bytenop, fast-15bytenop, fast-7bytenop, fast-bextr, fast-dpwssd, fast-gather, fast-hops, \
             fast-imm16, fast-lzcnt, fast-movbe, fast-scalar-fsqrt, fast-scalar-shift-masks, fast-shld-rotate, \
             fast-variable-crosslane-shuffle, fast-variable-perlane-shuffle, fast-vector-fsqrt, \
             fast-vector-shift-masks, faster-shift-than-shuffle, fsrm, idivl-to-divb, idivq-to-divl, lea-sp, \
             lea-uses-ag, macrofusion, no-bypass-delay, no-bypass-delay-blend, no-bypass-delay-mov, \
             no-bypass-delay-shuffle, pad-short-functions, prefer-legacy-setcc, \
             prefer-mask-registers, prefer-movmsk-over-vtest, sbb-dep-breaking, slow-3ops-lea, slow-incdec, \
             slow-lea, slow-pmaddwd, slow-pmulld, slow-pmullq, slow-shld, slow-two-mem-ops, slow-unaligned-mem-16, \
             slow-unaligned-mem-32, tuning-fast-imm-vector-shift, use-glm-div-sqrt-costs, use-slm-arith-costs, \
             vzeroupper",
        ),
        (
            Ignored("it permits instructions, or changes only those that it permits"),
            "amx-avx512, amx-bf16, amx-complex, amx-fp16, amx-fp8, amx-int8, amx-movrs, amx-tf32, amx-tile, avx10.1, \
             avx10.1-512, avx10.2, avx10.2-512, avx512bf16, avx512bitalg, avx512cd, avx512dq, avx512fp16, \
             avx512ifma, avx512vbmi, avx512vbmi2, avx512vnni, avx512vp2intersect, avx512vpopcntdq, \
             avxifma, avxneconvert, avxvnni, avxvnniint16, avxvnniint8, ccmp, cf, cldemote, clflushopt, clwb, \
             clzero, cmpccxadd, egpr, enqcmd, evex512, fma4, fsgsbase, fxsr, hreset, inline-asm-use-gpr32, invpcid, \
             kl, lwp, mmx, movdir64b, movdiri, movrs, mwaitx, ndd, nf, pconfig, pku, ppx, prefetchi, ptwrite, \
             push2pop2, raoint, rdpid, rdpru, rdrnd, rdseed, rtm, sahf, serialize, sgx, sha512, shstk, sm3, sm4, \
             sse-unaligned-mem, sse4a, tbm, tsxldtrk, uintr, usermsr, waitpkg, wbnoinvd, widekl, xop, xsave, xsavec, \
             xsaveopt, xsaves, zu",
        ),
        (Refused("-mno-sse2 or -mgeneral-regs-only"), "-sse, -sse2"),
        (Refused("-msoft-float"), "+soft-float"),
        (Refused("-m16, -m32 or -mx32"), "+16bit-mode, +32bit-mode, -64bit, -64bit-mode, +x32"),
        (
            Refused("-mretpoline"),
            "+retpoline, +retpoline-external-thunk, +retpoline-indirect-branches, +retpoline-indirect-calls",
        ),
        (Refused("-mlvi-cfi, -mlvi-hardening or -mseses"), "+lvi-cfi, +lvi-load-hardening, +seses"),
        (Refused("-mharden-sls"), "+harden-sls-ijmp, +harden-sls-ret"),
        (Refused("-fsanitize=hwaddress"), "+tagged-globals"),
    ],
};
