//! Every flag of `clang -cc1` that reaches LLVM's passes or code generator outside the IR. The first match counts.
//!
//! These are what clang's `BackendUtil.cpp` puts into the pass pipeline and the target machine. A conformance test holds the
//! table against clang's own list, so that a new flag is noticed.

use limpid_ir::Module;

use super::Row;
use super::Treatment::{Ignored, NeedsLlvm, Passed, PassedAsDefault, Refused, RefusedIf, Steers};

/// The front end's flags whose value is the next word, and may look like a flag.
pub const TAKE_A_VALUE: &[&str] =
    &["-o", "-D", "-U", "-MT", "-include", "-main-file-name", "-dependency-file", "-dwarf-debug-flags", "-dumpdir"];

macro_rules! rows {
    ($($($pattern:literal)|+ => $treatment:expr;)*) => {
        &[$(Row { patterns: &[$($pattern),+], treatment: $treatment },)*]
    };
}

pub const ROWS: &[Row] = rows! {
    "-O0" => Passed("-O0");
    "-O" | "-O1" | "-Og" => Passed("-O1");
    "-O2" | "-Os" | "-Oz" => Passed("-O2");
    "-O*" => Passed("-O3");
    "-target-cpu *" => PassedAsDefault("-mcpu=*");
    "-target-feature *" => PassedAsDefault("-mattr=*");
    "-target-abi *" => Passed("-target-abi=*");
    "-mfloat-abi *" => Passed("-float-abi=*");
    "-mrelocation-model *" => Passed("-relocation-model=*");
    "-mcmodel=*" => Passed("-code-model=*");
    "-mlarge-data-threshold=*" => Passed("-large-data-threshold=*");
    "-femulated-tls" => Passed("-emulated-tls");
    "-enable-tlsdesc" => Passed("-enable-tlsdesc");
    "-ffunction-sections" => Passed("-function-sections");
    "-fdata-sections" => Passed("-data-sections");
    "-fno-zero-initialized-in-bss" => Passed("-nozero-initialized-in-bss");
    "-compress-debug-sections=*" | "--compress-debug-sections=*" => Passed("-compress-debug-sections=*");
    "-compress-debug-sections" | "--compress-debug-sections" => Passed("-compress-debug-sections=zlib");
    "-split-dwarf-file *" => Passed("-split-dwarf-file=*");
    "-split-dwarf-output *" => Passed("-split-dwarf-output=*");
    "-stack-usage-file *" => Passed("-stack-usage-file=*");
    "-mrelax-relocations=no" => Passed("-x86-relax-relocations=false");
    "-massembler-fatal-warnings" => Passed("-Werror=inline-asm");
    "-massembler-no-warn" => Passed("-Wno=inline-asm");
    "-I *" | "-I*" | "-iquote *" | "-isystem *" | "-internal-isystem *" => Passed("-I=*");
    "--output-asm-variant=0" => Passed("-x86-asm-syntax=att");
    "--output-asm-variant=1" => Passed("-x86-asm-syntax=intel");
    "-mllvm -x86-asm-syntax=*" => Passed("-x86-asm-syntax=*");
    "-mllvm -x86-relax-relocations*" => Passed("-x86-relax-relocations*");
    "-mllvm -enable-misched*" => Passed("-enable-misched*");
    "-mllvm -enable-post-misched*" => Passed("-enable-post-misched*");
    "-mllvm -fast-isel*" => Passed("-fast-isel*");
    "-mllvm -tailcallopt*" => Passed("-tailcallopt*");
    "-mllvm -verify-machineinstrs*" => Passed("-verify-machineinstrs*");

    "-fno-unroll-loops" => Steers("-disable-passes=loop-unroll,loop-unroll-full");
    "-mllvm -inline-threshold=*" => Steers("-inline-threshold=*");
    "-Rpass=*" | "-mllvm -pass-remarks=*" => Steers("-pass-remarks=*");
    "-Rpass-missed=*" | "-mllvm -pass-remarks-missed=*" => Steers("-pass-remarks-missed=*");
    "-Rpass-analysis=*" | "-mllvm -pass-remarks-analysis=*" => Steers("-pass-remarks-analysis=*");
    "-Rpass" => Steers("-pass-remarks=.");
    "-Rpass-missed" => Steers("-pass-remarks-missed=.");
    "-Rpass-analysis" => Steers("-pass-remarks-analysis=.");
    "-Rno-pass" => Steers("-pass-remarks=^$");
    "-Rno-pass-missed" => Steers("-pass-remarks-missed=^$");
    "-Rno-pass-analysis" => Steers("-pass-remarks-analysis=^$");
    "-opt-record-file *" => Steers("-pass-remarks-output=*");
    "-opt-record-passes *" => Steers("-pass-remarks-filter=*");
    "-opt-record-format yaml" => Steers("-pass-remarks-format=yaml");

    "-fsanitize=*" | "-fsanitize-coverage*" | "-fexperimental-sanitize-metadata*" | "-fprofile-*" | "-coverage-*"
        | "-fmemory-profile*" | "-fpseudo-probe-for-profiling" | "-fdebug-info-for-profiling" | "-finstrument-function*"
        | "-pg"
        => NeedsLlvm("its passes instrument the code, or read a profile");
    "-flto*" | "-ffat-lto-objects" | "-fthinlto-index=*" | "-fembed-bitcode=*" | "-mlink-bitcode-file *"
        | "-mlink-builtin-bitcode *" | "-fembed-offload-object=*"
        => NeedsLlvm("its pipeline links or embeds other code");
    "-fpass-plugin=*" | "-load *" | "-fenable-matrix" | "-fobjc-arc" | "--hipstdpar*" | "-fmerge-functions"
        | "-floop-interchange" | "-fexperimental-loop-fusion" | "-fdevirtualize-speculatively" | "-fveclib=*"
        | "-finline-max-stacksize=*" | "-mllvm -vector-library=*"
        => NeedsLlvm("it asks for a pass that only LLVM has");
    "-disable-llvm-passes" | "-disable-llvm-optzns" | "-fdebug-pass-manager" | "-fverify-debuginfo-preserve*"
        | "-llvm-verify-each" | "-opt-record-format *" | "-mllvm -print-*" | "-mllvm -filter-*"
        => NeedsLlvm("it is about LLVM's own pipeline");

    "-fno-unique-section-names" | "-fseparate-named-sections" | "-funique-basic-block-section-names"
        => Ignored("the linker puts the same code and data into the same output sections");
    "-falign-loops=*" | "-fsplit-machine-functions" | "-fpartition-static-data-sections" | "-mglobal-merge"
        | "-mno-global-merge" | "-moutline" | "-mno-outline" | "-mrelax-all"
        | "-mllvm -align-*" | "-mllvm -x86-align-*" | "-mllvm -x86-branches-within-32B-boundaries*"
        | "-mllvm -x86-pad-*" | "-mllvm -x86-cmov-converter*" | "-mllvm -enable-machine-outliner*"
        | "-mllvm -aarch64-enable-global-merge*" | "-mllvm -enable-ext-tsp-*" | "-mllvm -global-isel*"
        | "-mllvm -misched*" | "-mllvm -regalloc*" | "-mllvm -tail-dup-*"
        => Ignored("it changes only the code's speed or size");
    "-ffp-contract=*" | "-mlimit-float-precision *" | "-mthread-model *" | "-mtls-size=12" | "-mtls-size=24"
        => Ignored("it allows a shortcut, and the code is right without it");
    "-faddrsig" => Ignored("without the table, a linker takes every address as significant");
    "--crel" | "-mmapsyms=implicit" | "-fbinutils-version=*" | "-gdwarf32" | "-gdwarf64"
        | "-mllvm -generate-type-units*" | "-mllvm -minimize-addr-in-v5=*"
        => Ignored("it picks another encoding of the same contents");
    "-debugger-tuning=*" | "-gstrict-dwarf" | "-gcall-site-info" | "-gno-call-site-info" | "-msave-temp-labels"
        | "-mllvm -generate-arange-section*" | "-mllvm -dwarf-*" | "-mllvm -emit-call-site-info*"
        => Ignored("it adds or drops detail that debuggers can do without");
    "-fverbose-asm" | "-fno-verbose-asm" | "-fno-preserve-as-comments" | "-fno-dwarf-directory-asm"
        | "-fdwarf2-cfi-asm"
        => Ignored("assembly output is the object's bytes, decoded, with no comments");
    "-fintegrated-as" | "-fno-integrated-as" | "-no-integrated-as"
        => Ignored("limpid always assembles inline assembly itself, and refuses what it does not know");
    "-mnoexecstack" | "-exception-model dwarf" | "-exception-model=dwarf" | "-exception-model=none"
        | "-fbasic-block-sections=none" | "-mllvm -aarch64-fix-cortex-a53-835769=0"
        => Ignored("it is what limpid does anyway");
    "-fno-xray-function-index" | "-fswift-async-fp=*" | "-mllvm -treat-scalable-fixed-error-as-warning*"
        => Ignored("it matters only to code that is refused");
    "-meabi *" | "-femit-dwarf-unwind=*" | "-femit-compact-unwind-non-canonical" | "-as-secure-log-file *"
        | "-mincremental-linker-compatible" | "-object-file-name=*" | "-object-file-name *"
        | "-mignore-xcoff-visibility" | "-mxcoff-roptr" | "-mabi=vec-extabi" | "-mregnames" | "-mno-type-check" | "-mmsa"
        => Ignored("it is for other targets");
    "-ftime-report*" | "-ftime-trace*" | "-mdebug-pass *" | "-stats-file*"
        | "-mllvm -debug*" | "-mllvm -pass-remarks*" | "-mllvm -stats*"
        | "-mllvm -time-*"
        => Ignored("the report covers clang's part; LIMPID_FLAGS asks for limpid's");
    "-mllvm -asan-*" | "-mllvm -hwasan-*" | "-mllvm -msan-*" | "-mllvm -tsan-*" | "-mllvm -tysan-*" | "-mllvm -dfsan-*"
        | "-mllvm -sanitizer-*" | "-mllvm -memprof-*" | "-mllvm -pgo-*" | "-mllvm -profile-*" | "-mllvm -instrprof-*"
        | "-mllvm -sample-profile-*" | "-mllvm -vp-*" | "-mllvm -runtime-counter-relocation*"
        | "-mllvm -enable-value-profiling*" | "-mllvm -enable-name-compression*"
        | "-mllvm -enable-single-byte-coverage*" | "-mllvm -limited-coverage-experimental*"
        | "-mllvm -system-headers-coverage*" | "-mllvm -instrument-cold-function-only-path*"
        | "-mllvm -inline*" | "-mllvm -import-*" | "-mllvm -unroll-*" | "-mllvm -loop-*" | "-mllvm -licm-*"
        | "-mllvm -vectorize*" | "-mllvm -force-vector-*" | "-mllvm -slp-*" | "-mllvm -polly*" | "-mllvm -gvn-*"
        | "-mllvm -instcombine-*" | "-mllvm -simplifycfg-*" | "-mllvm -jump-threading-*" | "-mllvm -hot-cold-split*"
        | "-mllvm -enable-matrix*" | "-mllvm -matrix-*" | "-mllvm -enable-constraint-elimination*"
        | "-mllvm -enable-dfa-jump-thread*" | "-mllvm -enable-gvn-*" | "-mllvm -enable-newgvn*"
        | "-mllvm -enable-loop*" | "-mllvm -opt-bisect-limit*" | "-mllvm -rng-seed*"
        => NeedsLlvm("it is an option of LLVM's passes");

    "-mtls-size=*" => Refused("more than 16 MiB of thread-locals");
    "-fno-use-init-array" => RefusedIf(has_constructors, "constructors in .ctors and destructors in .dtors");
    "-exception-model *" | "-exception-model=*" => Refused("exceptions without DWARF's unwind tables");
    "-fforce-dwarf-frame" => Refused("a .debug_frame section");
    "--gsframe" => Refused("an .sframe section");
    "-fstack-size-section" => Refused("a .stack_sizes section");
    "-fexperimental-call-graph-section" => Refused("a call graph section");
    "-fbasic-block-sections=*" | "-fbasic-block-address-map" => Refused("sections or a map of basic blocks");
    "-fjmc" | "-fms-hotpatch" => Refused("instrumentation for Microsoft's tools");
    "-msse2avx" => Refused("VEX encodings of SSE instructions");
    "-mllvm -*" => Refused("an option of LLVM's that may change the generated code");
};

fn has_constructors(module: &Module) -> bool {
    module.globals.iter().any(|(id, _)| matches!(module.name(id), b"llvm.global_ctors" | b"llvm.global_dtors"))
}
