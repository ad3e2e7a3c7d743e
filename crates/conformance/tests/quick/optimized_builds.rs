//! `limpid cc` uses our optimizer, and loses nothing that LLVM's passes would have done.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use conformance::{Run, Scratch, limpid, tool};

const SUM: &str = "\
static int twice(int x) { return 2 * x; }
int sum(int *all, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += twice(all[i]);
  return total;
}
";

fn with_source(name: &str, text: &str) -> Scratch {
    let scratch = Scratch::default();
    scratch.write(name, text);
    scratch
}

fn run(scratch: &Scratch, words: &str) -> Command {
    let mut command = limpid();
    command.current_dir(scratch.folder()).args(words.split_whitespace()).env_remove("LIMPID_OPTIMIZER");
    command
}

/// Whether the counters show our optimizer's work.
fn optimizes(scratch: &Scratch, command: &mut Command) -> bool {
    let path = scratch.write("counters.json", "");
    command.env("LIMPID_STATS", &path).succeeds();
    std::fs::read_to_string(path).unwrap().contains("sroa.")
}

fn symbols(scratch: &Scratch) -> String {
    tool("nm").arg(scratch.path("a.o")).stdout_text()
}

#[test]
fn the_level_and_the_environment_choose_the_optimizer() {
    let scratch = with_source("a.c", SUM);
    scratch.write("fast.cfg", "-O2");
    for (flags, setting, is_ours) in [
        ("-O2 -O0 -o a.o", "", false),
        ("-Og", "", true),
        ("-Oz -o a.o", "limpid", true),
        ("-O3 -o a.o", "llvm", false),
        ("-O2", "llvm", false),
        ("--config ./fast.cfg -o a.o", "", true),
        ("-O2 -Xclang -disable-llvm-passes -o a.o", "", false),
    ] {
        let mut command = run(&scratch, &format!("cc -c a.c {flags}"));
        assert_eq!(optimizes(&scratch, command.env("LIMPID_OPTIMIZER", setting)), is_ours, "{flags} {setting}");
    }
    let version = |setting| run(&scratch, "cc --version").env("LIMPID_OPTIMIZER", setting).stdout_text();
    assert!(version("") == version("limpid") && version("") != version("llvm"));
    for words in ["cc -c a.c", "cargo build"] {
        let outcome = run(&scratch, words).env("LIMPID_OPTIMIZER", "gcc").outcome();
        assert!(!outcome.status.success() && String::from_utf8_lossy(&outcome.stderr).contains("limpid or llvm"));
    }
}

#[test]
fn instrumentation_selects_llvms_passes() {
    let scratch = with_source("a.c", SUM);
    scratch.write("checked.cfg", "-fsanitize=address");
    for (flags, sign) in [
        ("--config ./checked.cfg", "__asan_report_load4"),
        ("-fsanitize=thread", "__tsan_read"),
        ("-fsanitize-coverage=trace-pc", "__sanitizer_cov_trace_pc"),
        ("--coverage", "llvm_gcda_start_file"),
        ("-fprofile-generate", "__profc_sum"),
        ("-finstrument-functions", "__cyg_profile_func_enter"),
        ("-pg", "mcount"),
    ] {
        assert!(!optimizes(&scratch, &mut run(&scratch, &format!("cc -O2 -c a.c -o a.o {flags}"))), "{flags}");
        assert!(symbols(&scratch).contains(sign), "{flags}");
    }
}

#[test]
fn a_coroutine_selects_llvms_passes() {
    let source = "\
#include <coroutine>
struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
std::coroutine_handle<> waiting;
struct Wait : std::suspend_always { void await_suspend(std::coroutine_handle<> it) { waiting = it; } };
Task add(int &total) { total += 40; co_await Wait{}; total += 2; }
int main() { int total = 0; add(total); waiting.resume(); return total; }
";
    let scratch = with_source("a.cpp", source);
    assert!(!optimizes(&scratch, &mut run(&scratch, "c++ -std=c++20 -O2 -MMD -c a.cpp -o a.o")));
    assert!(std::fs::read_to_string(scratch.path("a.d")).unwrap().starts_with("a.o: a.cpp"));
    for words in ["c++ a.o", "c++ -std=c++20 -O1 -g a.cpp"] {
        run(&scratch, words).succeeds();
        assert_eq!(tool(scratch.path("a.out")).outcome().status.code(), Some(42));
    }
}

#[test]
fn flags_steer_our_passes() {
    let scratch = with_source("a.c", SUM);
    let said = |flags: &str| run(&scratch, &format!("cc -O2 -c a.c -o a.o {flags}")).stderr_text();
    assert!(said("-Rpass=inline").contains("a.c:4:") && !symbols(&scratch).contains("twice"));
    assert!(said("-fno-inline").is_empty() && symbols(&scratch).contains("twice"));
    assert!(said("-Rpass=loop-vectorize").contains("vectorized"));
    assert!(said("-fno-vectorize -Rpass=unroll").contains("unroll"));
    assert_eq!(said("-fno-vectorize -fno-slp-vectorize -fno-unroll-loops -Rpass=unroll|vectoriz"), "");
    said("-fsave-optimization-record");
    assert!(std::fs::read_to_string(scratch.path("a.opt.yaml")).unwrap().contains("--- !Passed"));
}

#[test]
fn fortified_calls_keep_their_checks() {
    let source = "\
#include <stdlib.h>
#include <string.h>
char small[4], large[8];
char *volatile kept;
static void fill(char *to, size_t count) { memset(to, 1, count); kept = to; }
int main(int, char **words) {
  size_t count = atoi(words[2]);
  char local[8];
  switch (words[1][0]) {
  case 'l': fill(local, count); break;
  case 'h': fill(malloc(8), count); break;
  case 'e': fill(words[3] ? small : large, count); break;
  case 'o': fill(large + (words[3] ? 4 : 0), count); break;
  case 'd': fill(malloc(strlen(words[1]) + 7), count); break;
  }
}
";
    let scratch = with_source("a.c", source);
    for (level, cases) in [(2, "lheo"), (3, "lheod")] {
        let mut command = run(&scratch, &format!("cc -std=c23 -O2 -D_FORTIFY_SOURCE={level} a.c"));
        assert_eq!(optimizes(&scratch, &mut command), level == 2);
        for case in cases.chars().map(String::from) {
            let status = |count| tool(scratch.path("a.out")).args([case.as_str(), count]).outcome().status;
            assert_eq!((status("8").code(), status("9").signal()), (Some(0), Some(6)), "{case} at level {level}");
        }
    }
}

#[test]
fn checks_at_compile_time_see_through_inlining() {
    let source = "\
void too_large(void) __attribute__((error(\"too large\")));
void not_constant(void) __attribute__((warning(\"not constant\")));
static inline __attribute__((always_inline)) void check(int x) {
  if (!__builtin_constant_p(x)) not_constant();
  else if (x > 9) too_large();
}
void f(int unknown) { int known = 3; check(VALUE); }
";
    let scratch = with_source("a.c", source);
    for (value, succeeds, words) in
        [("known", true, ""), ("known*4", false, "too large"), ("unknown", true, "not constant")]
    {
        let outcome = run(&scratch, &format!("cc -O1 -fno-inline -c a.c -o a.o -DVALUE={value}")).outcome();
        let said = String::from_utf8_lossy(&outcome.stderr);
        assert!(outcome.status.success() == succeeds && said.contains(words), "{value}: {said}");
        assert_eq!(said.is_empty(), words.is_empty(), "{said}");
    }
}

#[test]
fn llvm_accepts_the_bitcode_of_limpid_opt() {
    let scratch = with_source("a.c", SUM);
    run(&scratch, "cc -O2 -g -Xclang -disable-llvm-passes -emit-llvm -c a.c").succeeds();
    for level in ["-O1", "-O3", "-Oz"] {
        run(&scratch, &format!("opt {level} a.bc -o b.bc")).succeeds();
        let outcome = tool("opt-22").args(["-passes=verify", "-S"]).arg(scratch.path("b.bc")).outcome();
        let text = String::from_utf8_lossy(&outcome.stdout);
        assert!(outcome.stderr.is_empty() && text.contains("@sum(") && !text.contains("alloca"), "{outcome:?}");
    }
}
