//! One run of rustc, read from its command line: how the crate is to be compiled, and which files it makes.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::recipe::Recipe;
use super::words::{key_and_value, last_value, uses};
use crate::cli::builds::flags;

/// The `-C` options that add to LLVM's pipeline, or replace it.
const FOR_PASSES: [&str; 5] =
    ["instrument-coverage", "profile-generate", "profile-use", "passes", "no-prepopulate-passes"];
/// How the `-Z` options that do so start.
const UNSTABLE_FOR_PASSES: [&str; 12] = [
    "sanitizer",
    "profile",
    "instrument-",
    "debug-info-for-profiling",
    "llvm-plugins",
    "autodiff",
    "offload",
    "virtual-function-elimination",
    "remark-dir",
    "lint-llvm-ir",
    "print-llvm-passes",
    "time-llvm-passes",
];

pub struct Invocation {
    words: Vec<OsString>,
}

impl Invocation {
    /// Cargo moves a long command line into an `@FILE`, with one word on each line.
    pub fn new(words: &[OsString]) -> Self {
        let expand = |word: &OsString| {
            let file = word
                .as_bytes()
                .strip_prefix(b"@")
                .and_then(|path| std::fs::read_to_string(OsStr::from_bytes(path)).ok());
            file.map_or_else(|| vec![word.clone()], |text| text.lines().map(OsString::from).collect())
        };
        Self { words: words.iter().flat_map(expand).collect() }
    }

    /// Each value of a `-C` option. One that is given without a value has an empty one.
    fn codegen_values(&self, name: &str) -> Vec<&OsStr> {
        let options = uses(&self.words, &["-C", "--codegen"]).into_iter().map(|it| key_and_value(it.value.as_bytes()));
        let named = options.filter(|(key, _)| String::from_utf8_lossy(key).replace('_', "-") == name);
        named.map(|(_, value)| value.unwrap_or_default()).collect()
    }

    fn codegen(&self, name: &str) -> Option<&OsStr> {
        self.codegen_values(name).pop()
    }

    fn is_on(&self, name: &str) -> bool {
        self.codegen(name).is_some_and(|value| !is_off(value))
    }

    /// The items of an option such as `--emit=a,b=PATH`, which may be repeated.
    fn list(&self, name: &str) -> impl Iterator<Item = (&[u8], Option<&OsStr>)> {
        let lists = uses(&self.words, &[name]).into_iter();
        lists.flat_map(|it| it.value.as_bytes().split(|&byte| byte == b',')).map(key_and_value)
    }

    pub fn emits(&self, kind: &str) -> bool {
        self.list("--emit").any(|(emitted, _)| emitted == kind.as_bytes())
    }

    /// Build scripts probe rustc through the wrapper too, for answers and not for code. Only Cargo asks for JSON.
    pub fn generates_code(&self) -> bool {
        last_value(&self.words, "--json").is_some() && (self.emits("link") || self.emits("obj"))
    }

    /// The crate's own level, from 0 to 3.
    fn level(&self) -> u8 {
        match self.codegen("opt-level").map(OsStr::as_bytes) {
            _ if self.words.iter().any(|word| word == "-O") => 3,
            None | Some(b"0") => 0,
            Some(b"1") => 1,
            Some(b"3") => 3,
            Some(_) => 2,
        }
    }

    /// What rustc is told, so that it hands over the IR that `recipe` expects.
    pub fn rustc_flags(&self, recipe: &Recipe) -> Vec<&'static str> {
        // With this flag, rustc leaves bitcode wherever it would put objects.
        let mut flags = vec!["-Clinker-plugin-lto"];
        // It also leaves inlining between the crate's codegen units to a step that does not run. Our optimizer shares
        // one unit among threads, so more of them help only an incremental build.
        let has_use_for_units = !recipe.optimizes() || self.codegen("incremental").is_some();
        if self.level() > 0 && !(has_use_for_units && self.codegen("codegen-units").is_some()) {
            flags.push("-Ccodegen-units=1");
        }
        if recipe.optimizes() {
            flags.push("-Cno-prepopulate-passes");
            // A program is optimized on its way to the linker, whose messages rustc would hide.
            flags.extend(self.codegen("remark").map(|_| "-Wlinker-messages"));
        }
        flags
    }

    pub fn recipe(&self, may_optimize: bool) -> Recipe {
        let llvm_options = self.codegen_words("llvm-args");
        let mut recipe = Recipe { level: self.level(), optimizer_flags: Vec::new(), llvm_options };
        if may_optimize && recipe.level > 0 && !self.needs_llvm() && !flags::need_llvm(&recipe.llvm_flags()) {
            recipe.optimizer_flags = self.optimizer_flags();
        }
        recipe
    }

    /// The words of a `-C` option that takes a list, and may be repeated.
    fn codegen_words(&self, name: &str) -> Vec<String> {
        let all = self.codegen_values(name).join(OsStr::new(" "));
        all.to_string_lossy().split_whitespace().map(str::to_owned).collect()
    }

    /// Whether an option asks for what only LLVM's passes do, or for an output that LLVM makes after them.
    fn needs_llvm(&self) -> bool {
        let is_for_passes = |option: &OsStr| {
            let option = option.to_string_lossy().replace('_', "-");
            UNSTABLE_FOR_PASSES.iter().any(|start| option.starts_with(start))
        };
        FOR_PASSES.iter().any(|name| self.is_on(name))
            || uses(&self.words, &["-Z"]).iter().any(|it| is_for_passes(it.value))
            || ["asm", "llvm-ir", "llvm-bc"].iter().any(|kind| self.emits(kind))
    }

    fn optimizer_flags(&self) -> Vec<String> {
        let size = self.codegen("opt-level").and_then(OsStr::to_str).filter(|&it| it == "s" || it == "z");
        let level = size.filter(|_| self.level() == 2).map_or(self.level().to_string(), str::to_owned);
        let mut flags = vec![format!("-passes=default<O{level}>")];
        for (option, pass) in [("no-vectorize-loops", "loop-vectorize"), ("no-vectorize-slp", "slp-vectorizer")] {
            flags.extend(self.is_on(option).then(|| format!("-disable-passes={pass}")));
        }
        flags.extend(self.codegen("inline-threshold").map(|it| format!("-inline-threshold={}", it.display())));
        let passes = self.codegen_words("remark");
        if !passes.is_empty() {
            let names = Vec::from_iter(passes.iter().map(|name| regex_lite::escape(name))).join("|");
            let pattern = if passes.iter().any(|name| name == "all") { ".".to_owned() } else { format!("^({names})$") };
            flags.extend(["", "-missed", "-analysis"].map(|kind| format!("-pass-remarks{kind}={pattern}")));
        }
        flags
    }

    /// Whether a later rustc may read this crate's bitcode for LTO. When none will, Cargo says so.
    pub fn feeds_lto(&self) -> bool {
        let needs_no_bitcode = self.codegen_values("embed-bitcode").into_iter().any(is_off);
        !needs_no_bitcode || self.is_on("linker-plugin-lto") || self.is_on("lto")
    }

    /// The linker that rustc would run.
    pub fn linker(&self) -> PathBuf {
        let is_bare = last_value(&self.words, "--target").is_some_and(|it| it.to_string_lossy().contains("-none"));
        let default = match self.codegen("linker-flavor").map(OsStr::as_bytes) {
            Some(b"ld") => "ld",
            Some(b"ld.lld") if !is_bare => "lld",
            Some(b"gcc") => "cc",
            _ if is_bare => "rust-lld",
            _ => "cc",
        };
        self.codegen("linker").map_or(default.into(), PathBuf::from)
    }

    /// Where the output of a `kind` goes: to the path that `--emit` names, or else to a file named after the crate.
    fn output(&self, kind: &str, prefix: &str, ending: &str) -> PathBuf {
        let named = self.list("--emit").filter(|(emitted, _)| *emitted == kind.as_bytes()).last();
        named.and_then(|(_, path)| path).map(PathBuf::from).unwrap_or_else(|| {
            let name = last_value(&self.words, "--crate-name").unwrap_or_default();
            let extra = self.codegen("extra-filename").unwrap_or_default();
            let file: OsString = [prefix.as_ref(), name, extra, ending.as_ref()].into_iter().collect();
            PathBuf::from(last_value(&self.words, "--out-dir").unwrap_or_default()).join(file)
        })
    }

    fn archive(&self, crate_types: &[&str], ending: &str) -> Option<PathBuf> {
        let is_made = self.list("--crate-type").any(|(kind, _)| crate_types.iter().any(|it| it.as_bytes() == kind));
        let is_test = self.words.iter().any(|word| word == "--test");
        (is_made && !is_test && self.emits("link")).then(|| self.output("link", "lib", ending))
    }

    pub fn rlib(&self) -> Option<PathBuf> {
        self.archive(&["lib", "rlib"], ".rlib")
    }

    pub fn staticlib(&self) -> Option<PathBuf> {
        self.archive(&["staticlib"], ".a")
    }

    pub fn dependency_file(&self) -> Option<PathBuf> {
        self.emits("dep-info").then(|| self.output("dep-info", "", ".d"))
    }

    /// The files of `--emit=obj`. With several codegen units, each has one, with more in its name.
    pub fn objects(&self) -> Vec<PathBuf> {
        if !self.emits("obj") {
            return Vec::new();
        }
        let single = self.output("obj", "", ".o");
        if single.exists() {
            return vec![single];
        }
        let start = single.as_os_str().as_bytes().strip_suffix(b"o");
        let entries = single.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let is_object = |path: &PathBuf| {
            let path = path.as_os_str().as_bytes();
            start.is_some_and(|start| path.starts_with(start)) && path.ends_with(b".o")
        };
        entries.map(|entry| entry.path()).filter(is_object).collect()
    }
}

fn is_off(value: &OsStr) -> bool {
    ["n", "no", "off", "false"].iter().any(|it| value == *it)
}
