//! Takes a pipeline that was written for LLVM to one of limpid's.
//!
//! A pass that only makes code faster, or only informs, is left out if limpid lacks it. One that changes what a
//! program does, such as a sanitizer, stays unknown, and so does a misspelling.

use limpid_opt::Pipeline;

#[rustfmt::skip]
const LEFT_OUT: &[&str] = &[
    "aggressive-instcombine", "alignment-from-assumptions", "annotation2metadata", "argpromotion", "assume-builder",
    "assume-simplify", "attributor", "attributor-cgscc", "attributor-light", "attributor-light-cgscc", "bdce",
    "called-value-propagation", "callsite-splitting", "cg-profile", "chr", "constmerge", "consthoist",
    "dfa-jump-threading", "div-rem-pairs", "drop-unnecessary-assumes", "flatten-cfg", "float2int", "forceattrs",
    "globalsplit", "guard-widening", "gvn-hoist", "gvn-sink", "hotcoldsplit", "infer-address-spaces", "infer-alignment",
    "inject-tli-mappings", "irce", "iroutliner", "jump-table-to-switch", "libcalls-shrinkwrap", "load-store-vectorizer",
    "loop-bound-split", "loop-data-prefetch", "loop-distribute", "loop-flatten", "loop-fusion", "loop-idiom-vectorize",
    "loop-instsimplify", "loop-interchange", "loop-load-elim", "loop-predication", "loop-reduce", "loop-simplifycfg",
    "loop-sink", "loop-unroll-and-jam", "loop-versioning", "loop-versioning-licm", "memprof-remove-attributes",
    "mergefunc", "mergeicmps", "mldst-motion", "move-auto-init", "nary-reassociate", "no-op-cgscc", "no-op-loop",
    "norecurse-lto-inference", "openmp-opt", "openmp-opt-cgscc", "partial-inliner", "recompute-globalsaa",
    "redundant-dbg-inst-elim", "rel-lookup-table-converter", "scalarizer", "separate-const-offset-from-gep", "slsr",
    "speculative-execution", "strip-dead-prototypes", "transform-warning", "vector-combine", "wholeprogramdevirt",
    // The code generator does these, or refuses the code that needs them.
    "alloc-token", "coro-annotation-elide", "coro-cleanup", "coro-early", "coro-elide", "coro-split", "ee-instrument",
];

const RENAMED: [(&str, &str); 7] = [
    ("function-simplification", "sroa,early-cse,simplifycfg,instcombine,gvn,dse,adce,simplifycfg"),
    ("inliner-wrapper", "inline"),
    ("lnicm", "licm"),
    ("module-inline", "inline"),
    ("rpo-function-attrs", "function-attrs"),
    ("scc-oz-module-inliner", "inline"),
    ("unreachableblockelim", "simplifycfg"),
];

/// These hold passes that LLVM runs only sometimes, or several times.
const ADAPTORS: [&str; 4] = ["coro-cond", "extra-simple-loop-unswitch-passes", "extra-vector-passes", "repeat"];

/// The passes that need to see a whole module.
const OVER_MODULES: [&str; 5] = ["deadargelim", "elim-avail-extern", "globaldce", "globalopt", "ipsccp"];

#[derive(Clone)]
pub struct Translated {
    pub pipeline: Pipeline,
    /// Whether it names the verifier.
    pub verifies: bool,
}

pub fn translate(text: &str) -> Result<Translated, String> {
    let mut own = String::with_capacity(text.len());
    let mut verifies = false;
    for item in text.split_inclusive([',', '(', ')']) {
        let word = item.trim_end_matches([',', '(', ')']);
        let name = word.split('<').next().unwrap_or_default().trim();
        verifies |= name == "verify";
        own += match RENAMED.iter().find(|row| row.0 == name) {
            Some(row) => row.1,
            None if ADAPTORS.contains(&name) && item.ends_with('(') => "function",
            // LLVM prints some adaptors without what they hold.
            None if LEFT_OUT.contains(&name) || ADAPTORS.contains(&name) => "",
            None => word,
        };
        own += &item[word.len()..];
    }
    Ok(Translated { pipeline: Pipeline::parse(&own)?, verifies })
}

impl Translated {
    pub fn check_for_function(&self) -> Result<(), String> {
        match self.pipeline.passes().map(|pass| pass.name()).find(|name| OVER_MODULES.contains(name)) {
            Some(name) => Err(format!("'{name}' is no pass over one function")),
            None => Ok(()),
        }
    }
}
