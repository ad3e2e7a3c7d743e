//! What limpid does with each target feature, as `-mattr` and `"target-features"` spell them.

use limpid_target::demands::Table;
use limpid_target::demands::Verdict::{Honoured, Ignored, Refused};

/// A refused name has the sign with which it is refused. With the other sign it asks for nothing.
pub const FEATURE_DEMANDS: Table = Table {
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
