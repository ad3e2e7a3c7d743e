//! Target features, as `-mattr` and `"target-features"` spell them.

use super::Table;
use super::Verdict::{Honoured, Ignored, Refused};

/// A refused name has the sign with which it is refused. With the other sign it asks for nothing.
pub const X86_FEATURES: Table = Table {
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

/// As [`X86_FEATURES`].
pub const AARCH64_FEATURES: Table = Table {
    kind: "target feature",
    rows: &[
        (
            Honoured,
            "aes, crc, crypto, dotprod, fullfp16, lse, lse2, rcpc, rdm, sha2, sha3, v8.1a, v8.2a, v8.3a, v8.4a, \
             v8.5a, v8.6a, v8.7a, v8.8a, v8.9a, v8a, v9.1a, v9.2a, v9.3a, v9.4a, v9.5a, v9.6a, v9.7a, v9a",
        ),
        (Honoured, "call-saved-x18, fix-cortex-a53-835769, force-32bit-jump-tables, neon, reserve-x18, strict-align"),
        (Ignored("a loop of exclusive accesses does the same as the library, on every processor"), "outline-atomics"),
        (Ignored("it permits leaving out a landing mark"), "no-bti-at-return-twice"),
        (Ignored("it is for the front end, or for LLVM's assembler"), "fmv, no-neg-immediates"),
        (Ignored("it only tunes something that is refused"), "harden-sls-nocomdat"),
        (
            Ignored("it names a processor to tune for"),
            "a320, a35, a510, a520, a520ae, a53, a55, a57, a64fx, a65, a710, a715, a72, a720, a720ae, a73, a75, a76, \
             a77, a78, a78ae, a78c, ampere1, ampere1a, ampere1b, ampere1c, apple-a10, apple-a11, apple-a12, \
             apple-a13, apple-a14, apple-a15, apple-a16, apple-a17, apple-a7, apple-m4, apple-m5, c1-nano, \
             c1-premium, c1-pro, c1-ultra, carmel, cortex-a725, cortex-r82, cortex-r82ae, cortex-x1, cortex-x2, \
             cortex-x3, cortex-x4, cortex-x925, exynosm3, exynosm4, falkor, fujitsu-monaka, kryo, neoverse512tvb, \
             neoversee1, neoversen1, neoversen2, neoversen3, neoversev1, neoversev2, neoversev3, neoversev3AE, \
             olympus, oryon-1, saphira, thunderx, thunderx2t99, thunderx3t110, thunderxt81, thunderxt83, \
             thunderxt88, tsv110",
        ),
        (
            Ignored("it is a hint about speed"),
            "addr-lsl-slow-14, aggressive-fma, aggressive-interleaving, alternate-sextload-cvt-f32-pattern, \
             alu-lsl-fast, arith-bcc-fusion, arith-cbz-fusion, ascend-store-address, avoid-ldapur, balance-fp-ops, \
             cmp-bcc-fusion, disable-fast-inc-vl, disable-latency-sched-heuristic, disable-ldp, \
             disable-maximize-scalable-bandwidth, disable-stp, disable-unpredicated-ld-st-lower, enable-select-opt, \
             exynos-cheap-as-move, fuse-address, fuse-addsub-2reg-const1, fuse-adrp-add, fuse-aes, fuse-arith-logic, \
             fuse-crypto-eor, fuse-csel, fuse-cset, fuse-literals, ldp-aligned-only, max-interleave-factor-4, \
             no-sve-fp-ld1r, no-zcz-fpr64, predictable-select-expensive, slow-misaligned-128store, slow-paired-128, \
             slow-strqro-store, store-pair-suppress, stp-aligned-only, use-experimental-zeroing-pseudos, \
             use-fixed-over-scalable-if-equal-cost, use-postra-scheduler, use-reciprocal-square-root, \
             use-wzr-to-vec-move, zcm-fpr128, zcm-fpr32, zcm-fpr64, zcm-gpr32, zcm-gpr64, zcz-fpr128, zcz-gpr32, \
             zcz-gpr64",
        ),
        (
            Ignored("it permits instructions, or changes only those that it permits"),
            "CONTEXTIDREL2, all, altnzcv, am, amvs, bf16, brbe, bti, btie, ccdp, ccidx, ccpp, chk, clrbhb, cmh, \
             cmpbr, complxnum, cpa, cssc, d128, dit, ecv, el2vmsa, el3, ete, f16f32dot, f16f32mm, f16mm, f32mm, \
             f64mm, f8f16mm, f8f32mm, faminmax, fgt, flagm, fp16fml, fp8, fp8dot2, fp8dot4, fp8fma, fpac, fprcvt, \
             fptoint, gcie, gcs, hbc, hcx, i8mm, ite, jsconv, lor, ls64, lscp, lse128, lsfe, lsui, lut, mec, mops, \
             mops-go, mpam, mpamv2, mte, mtetc, nmi, nv, occmo, pan, pan-rwv, pauth, pauth-lr, pcdphint, perfmon, \
             poe2, pops, predres, prfm-slc-target, rand, ras, rasv2, rcpc-immo, rcpc3, rme, sb, sel2, sm4, sme, \
             sme-b16b16, sme-f16f16, sme-f64f64, sme-f8f16, sme-f8f32, sme-fa64, sme-i16i64, sme-lutv2, sme-mop4, \
             sme-tmop, sme2, sme2p1, sme2p2, sme2p3, spe, spe-eef, specres2, specrestrict, ssbs, ssve-aes, \
             ssve-bitperm, ssve-fexpa, ssve-fp8dot2, ssve-fp8dot4, ssve-fp8fma, sve, sve-aes, sve-aes2, sve-b16b16, \
             sve-b16mm, sve-bfscale, sve-bitperm, sve-f16f32mm, sve-sha3, sve-sm4, sve2, sve2-aes, sve2-bitperm, \
             sve2-sha3, sve2-sm4, sve2p1, sve2p2, sve2p3, tev, the, tlb-rmi, tlbid, tlbiw, tracev8.4, trbe, uaops, \
             v8r, vh, wfxt, xs",
        ),
        (Refused("-mgeneral-regs-only"), "-fp-armv8"),
        (
            Refused("-ffixed-REGISTER"),
            "+reserve-x1, +reserve-x2, +reserve-x3, +reserve-x4, +reserve-x5, +reserve-x6, +reserve-x7, \
             +reserve-x9, +reserve-x10, +reserve-x11, +reserve-x12, +reserve-x13, +reserve-x14, +reserve-x15, \
             +reserve-x20, +reserve-x21, +reserve-x22, +reserve-x23, +reserve-x24, +reserve-x25, +reserve-x26, \
             +reserve-x27, +reserve-x28, +reserve-lr-for-ra",
        ),
        (
            Refused("-fcall-saved-REGISTER"),
            "+call-saved-x8, +call-saved-x9, +call-saved-x10, +call-saved-x11, +call-saved-x12, +call-saved-x13, \
             +call-saved-x14, +call-saved-x15",
        ),
        (Refused("-mtp"), "+tpidr-el1, +tpidr-el2, +tpidr-el3, +tpidrro-el0"),
        (Refused("-mexecute-only"), "+execute-only"),
        (Refused("-mharden-sls"), "+harden-sls-blr, +harden-sls-retbr"),
        (Refused("-fsanitize=hwaddress"), "+tagged-globals"),
        (Refused("an erratum of Apple's A7"), "+zcz-fp-workaround"),
    ],
};
