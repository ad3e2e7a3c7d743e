//! Module flags, kinds of attachment, and named metadata.

use super::Table;
use super::Verdict::{Honoured, Ignored, Only, Refused};

/// A number counts as its decimal digits.
pub const MODULE_FLAGS: Table = Table {
    kind: "module flag",
    rows: &[
        (Honoured, "PIC Level, PIE Level, Code Model, Large Data Threshold, RtLibUseGOT"),
        (Honoured, "Debug Info Version, Dwarf Version, debug-info-assignment-tracking"),
        (
            Honoured,
            "branch-target-enforcement, cf-protection-branch, cf-protection-return, guarded-control-stack, \
             sign-return-address, sign-return-address-all, stack-probe-size, stack-protector-guard-offset",
        ),
        (
            Ignored("it is for functions that passes over IR make, and each function has its own attribute"),
            "frame-pointer, function_return_thunk_extern, uwtable",
        ),
        (Ignored("each global's dso_local says the same"), "SemanticInterposition, direct-access-external-data"),
        (
            Ignored("it steers LLVM's passes over IR, or link-time optimization"),
            "CFI Canonical Jump Tables, CSProfileSummary, Cross-DSO CFI, EnableSplitLTOUnit, \
             EnableValueProfiling, MemProfProfileFilename, ProfileSummary, ThinLTO, UnifiedLTO, \
             Virtual Function Elim, cfi-normalize-integers, nosanitize_address, openmp, wchar_size",
        ),
        (Ignored("it is a hint about speed"), "CG Profile, SkipRaxSetup"),
        (Ignored("offsets of 32 bits describe the same program, and the linker reports one that overflows"), "DWARF64"),
        (
            Ignored("it means nothing in ELF for x86-64 and AArch64"),
            "CodeView, CodeViewGHash, MaxTLSAlign, NumRegisterParameters, RegCallv4, SDK Version, SmallDataLimit, \
             cfguard, darwin.target_variant.triple, eh-asynch, ehcontguard, import-call-optimization, min_enum_size, \
             ms-kernel, target-abi, winx64-eh-unwindv2",
        ),
        (
            Ignored("it only tunes something that is refused"),
            "indirect_branch_cs_prefix, kcfi-arity, kcfi-hash, kcfi-offset, Objective-C Class Properties, \
             Objective-C Garbage Collection, Objective-C Image Info Version, Swift ABI Version, Swift Major Version, \
             Swift Minor Version",
        ),
        (Only(&["inline-asm"], "a front end with a probing function of its own"), "probe-stack"),
        (Only(&["global", "tls"], "-mstack-protector-guard"), "stack-protector-guard"),
        (Only(&["fs"], "-mstack-protector-guard-reg"), "stack-protector-guard-reg"),
        (Only(&["__stack_chk_guard"], "-mstack-protector-guard-symbol"), "stack-protector-guard-symbol"),
        (Only(&["0", "16"], "-mstack-alignment"), "override-stack-alignment"),
        (Only(&["0"], "-fsanitize=kcfi"), "kcfi"),
        (Only(&["0"], "-mbranch-protection=pac-ret+b-key"), "sign-return-address-with-bkey"),
        (Only(&["0"], "-mbranch-protection=pac-ret+pc"), "branch-protection-pauth-lr"),
        (
            Only(&["0"], "pointer authentication"),
            "aarch64-elf-pauthabi-platform, aarch64-elf-pauthabi-version, ptrauth-elf-got, ptrauth-sign-personality",
        ),
        (Refused("Apple's Objective-C"), "Objective-C Image Info Section"),
    ],
};

/// A refused one is looked for on each function that is compiled and, when optimizing, on its instructions. A front end
/// that puts `!pcsections` on an instruction puts it on the function too.
pub const ATTACHMENTS: Table = Table {
    kind: "metadata",
    rows: &[
        (Honoured, "DIAssignID, associated, dbg, exclude, func_sanitize, prof, unpredictable"),
        (Ignored("it is a position that only the front end can turn into a line, for a message"), "srcloc"),
        (
            Ignored("it states a fact, which only lets an optimizer do more"),
            "alias.scope, align, callback, callees, captures, dereferenceable, dereferenceable_or_null, \
             invariant.group, invariant.load, llvm.access.group, llvm.mem.parallel_loop_access, noalias, \
             noalias.addrspace, nofree, nonnull, noundef, range, tbaa, tbaa.struct",
        ),
        (
            Ignored("it steers LLVM's passes over IR, which run before the back end"),
            "alloc_token, annotation, callsite, coro.outside.frame, memprof, nosanitize, type, vcall_visibility",
        ),
        (Ignored("it is a hint about speed"), "irr_loop, llvm.loop, make.implicit, nontemporal, section_prefix"),
        (Ignored("it permits less exact arithmetic, or a weaker order of accesses"), "fpmath, mmra"),
        (
            Ignored("the symbol's address is the same, and the linker reports one that is out of reach"),
            "absolute_symbol",
        ),
        (Ignored("only llc's -call-graph-section reads it, and that flag is an error"), "callee_type"),
        (
            Ignored("it means nothing in ELF for x86-64 and AArch64"),
            "heapallocsite, implicit.ref, llvm.preserve.access.index",
        ),
        (Refused("-fsanitize=kcfi"), "kcfi_type"),
        (Refused("-fexperimental-sanitize-metadata"), "pcsections"),
    ],
};

/// A refused one is an error if it has any operand.
pub const NAMED_METADATA: Table = Table {
    kind: "named metadata",
    rows: &[
        (Honoured, "llvm.commandline, llvm.dbg.cu, llvm.dependent-libraries, llvm.ident, llvm.module.flags"),
        (
            Ignored("it steers LLVM's passes over IR, which run before the back end"),
            "llvm.embedded.objects, llvm.errno.tbaa, llvm.gcov",
        ),
        (Ignored("GNU ld and lld discard the section that it would make"), "llvm.linker.options"),
        (Ignored("it holds counters of LLVM's own passes"), "llvm.stats"),
        (Refused("-fpseudo-probe-for-profiling"), "llvm.pseudo_probe_desc"),
    ],
};
