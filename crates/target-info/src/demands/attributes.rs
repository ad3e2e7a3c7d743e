//! Attributes, with a keyword or in quotes, and operand bundles.

use super::Table;
use super::Verdict::{Honoured, Ignored, Only, Refused};

/// A refused one is an error on a function that the module defines.
pub const ATTRIBUTES: Table = Table {
    kind: "attribute",
    rows: &[
        (
            Honoured,
            "align, alignstack, byval, elementtype, inreg, nest, signext, sret, swiftasync, swiftself, zeroext, \
             min-legal-vector-width, prefer-vector-width",
        ),
        (
            Honoured,
            "builtin, cold, minsize, naked, nobuiltin, nomerge, nonlazybind, noredzone, nounwind, optnone, optsize, \
             returns_twice, strictfp, uwtable, disable-tail-calls, no-builtins, no-jump-tables, target-cpu, \
             target-features, tune-cpu",
        ),
        (
            Honoured,
            "noimplicitfloat, frame-pointer, no-frame-pointer-elim, no-frame-pointer-elim-non-leaf, stackrealign, \
             vscale_range",
        ),
        (
            Honoured,
            "nocf_check, noreturn, ssp, sspreq, sspstrong, branch-target-enforcement, guarded-control-stack, \
             sign-return-address, stack-probe-size, stack-protector-buffer-size",
        ),
        (
            Honoured,
            "dontcall-error, dontcall-warn, instrument-function-entry-inlined, instrument-function-exit-inlined, \
             trap-func-name, warn-stack-size",
        ),
        (Honoured, "bss-section, data-section, implicit-section-name, relro-section, rodata-section"),
        (
            Ignored("it states a fact, which only lets an optimizer do more"),
            "allocalign, allockind, allocptr, allocsize, argmemonly, byref, captures, dead_on_return, \
             dead_on_unwind, dereferenceable, dereferenceable_or_null, immarg, inaccessiblemem_or_argmemonly, \
             inaccessiblememonly, initializes, memory, mustprogress, noalias, nocallback, nocapture, \
             nocreateundeforpoison, nodivergencesource, noext, nofpclass, nofree, nonnull, norecurse, nosync, \
             noundef, range, readnone, readonly, returned, speculatable, willreturn, writable, \
             writeonly, alloc-family, alloc-variant-zeroed",
        ),
        (
            Ignored("it steers LLVM's passes over IR, which run before the back end"),
            "alwaysinline, coro_elide_safe, coro_only_destroy_when_complete, disable_sanitizer_instrumentation, \
             inlinehint, noinline, noprofile, nosanitize_bounds, nosanitize_coverage, optdebug, optforfuzzing, \
             presplitcoroutine, sanitize_address, sanitize_alloc_token, sanitize_hwaddress, sanitize_memory, \
             sanitize_numerical_stability, sanitize_realtime, sanitize_realtime_blocking, sanitize_thread, \
             sanitize_type, skipprofile, fmv-features, instrument-function-entry, instrument-function-exit, \
             modular-format, no-inline-line-tables, profile-checksum-mismatch, profile-sample-accurate, \
             sample-profile-suffix-elision-policy, thunk, use-sample-profile, vector-function-abi-variant",
        ),
        (
            Ignored("it forbids what the back end never does: copy a call, outline code, or take null for invalid"),
            "convergent, noduplicate, null_pointer_is_valid, nooutline, null-pointer-is-valid",
        ),
        (
            Ignored("it permits floating point to be less exact"),
            "approx-func-fp-math, less-precise-fpmad, no-infs-fp-math, no-nans-fp-math, no-signed-zeros-fp-math, \
             no-trapping-math, reciprocal-estimates, unsafe-fp-math",
        ),
        (
            Ignored("the processor's mode flushes denormals, and folding a constant without flushing is allowed"),
            "denormal-fp-math, denormal-fp-math-f32",
        ),
        (Ignored("it is a hint about speed"), "hot"),
        (
            Ignored("it permits a frame to be less aligned, or less probed, than its objects ask"),
            "no-realign-stack, no-stack-arg-probe",
        ),
        (
            Ignored("it means nothing in ELF for x86-64 and AArch64"),
            "hybrid_patchable, jumptable, allow_direct_access_in_hot_patch_function, guard_nocf, \
             loader-replaceable, marked_for_windows_hot_patching, safeseh, toc-data",
        ),
        (
            Ignored("it only tunes something that is refused"),
            "patchable-function-entry-section, ptrauth-auth-traps, statepoint-id, statepoint-num-patch-bytes, \
             xray-ignore-loops, xray-log-args, xray-skip-entry, xray-skip-exit",
        ),
        (Only(&["inline-asm", "__rust_probestack"], "a front end with a probing function of its own"), "probe-stack"),
        (Only(&["false"], "-mfentry"), "fentry-call"),
        (Only(&["xray-never"], "-fxray-instrument"), "function-instrument"),
        (Refused("-fxray-instrument"), "xray-instruction-threshold"),
        (Refused("-fms-hotpatch"), "patchable-function"),
        (Only(&["0"], "-fpatchable-function-entry"), "patchable-function-entry, patchable-function-prefix"),
        (Only(&["skip"], "-fzero-call-used-regs"), "zero-call-used-regs"),
        (Refused("-fsplit-stack"), "split-stack"),
        (Only(&["false"], "-msoft-float"), "use-soft-float"),
        (Refused("-mno-tls-direct-seg-refs"), "indirect-tls-seg-refs"),
        (Refused("the attribute no_caller_saved_registers"), "no_caller_saved_registers"),
        (Only(&["a_key"], "-mbranch-protection=pac-ret+b-key"), "sign-return-address-key"),
        (Only(&["false"], "-mbranch-protection=pac-ret+pc"), "branch-protection-pauth-lr"),
        (Refused("-fptrauth-returns"), "ptrauth-returns"),
        (Refused("-fptrauth-calls"), "ptrauth-calls"),
        (Refused("-fptrauth-indirect-gotos"), "ptrauth-indirect-gotos"),
        (Refused("-faarch64-jump-table-hardening"), "aarch64-jump-table-hardening"),
        (Refused("-mfunction-return"), "fn_ret_thunk_extern"),
        (Refused("-fsanitize=safe-stack"), "safestack"),
        (Refused("-fsanitize=shadow-call-stack"), "shadowcallstack"),
        (Refused("-fsanitize=memtag-stack"), "sanitize_memtag"),
        (Refused("-mspeculative-load-hardening"), "speculative_load_hardening"),
        (Refused("SME"), "aarch64_expanded_pstate_za, aarch64_new_za, aarch64_new_zt0, aarch64_pstate_sm_body"),
    ],
};

/// These change how a function is called, so a refused one is an error on a declaration or a call too. For those of
/// parameters, the error comes where an argument is passed.
pub const CALLEE_ATTRIBUTES: Table = Table {
    kind: "attribute",
    rows: &[
        (Refused("Windows's calling conventions"), "inalloca, preallocated"),
        (Refused("Swift's errors"), "swifterror"),
        (Refused("the attribute no_callee_saved_registers"), "no_callee_saved_registers"),
        (
            Refused("SME"),
            "aarch64_in_za, aarch64_in_zt0, aarch64_inout_za, aarch64_inout_zt0, aarch64_out_za, aarch64_out_zt0, \
             aarch64_preserves_za, aarch64_preserves_zt0, aarch64_pstate_sm_enabled, aarch64_za_state_agnostic, \
             aarch64_zt0_undef, aarch64_pstate_sm_compatible",
        ),
    ],
};

/// The tags on a call of a function. Those of `llvm.assume` state facts, and are dropped with it.
pub const BUNDLES: Table = Table {
    kind: "operand bundle",
    rows: &[
        (Ignored("it ties the threads of a GPU together"), "convergencectrl"),
        (Ignored("it states a fact"), "align"),
        (Refused("garbage collection"), "deopt, gc-live, gc-transition"),
        (Refused("Windows"), "cfguardtarget, funclet, preallocated"),
        (Refused("Objective-C"), "clang.arc.attachedcall"),
        (Refused("pointer authentication"), "deactivation-symbol, ptrauth"),
        (Refused("-fsanitize=kcfi"), "kcfi"),
    ],
};
