//! `--llvm-log` on what the packaged `llc` can print: the code after each pass, and remarks.

use conformance::{Run, Scratch, limpid, tool};

const SOURCE: &str = "\
int step(int);
int sum(int *values, int count) { int all = 0; while (count--) all += step(*values++) * 5; return all; }
int pick(int which) { switch (which) { case 1: return step(2); case 2: return 7; case 4: return step(9) + 1; } return 0; }
";

#[test]
fn llcs_dumps_and_remarks_are_understood_for_any_target() {
    let scratch = Scratch::default();
    scratch.write("a.c", SOURCE);
    let in_folder = |mut command: std::process::Command, words: &str| {
        command.current_dir(scratch.folder()).args(words.split(' ')).stderr_text()
    };
    for triple in ["x86_64-linux-gnu", "riscv64-linux-gnu", "thumbv7-none-eabi"] {
        in_folder(tool("clang-22"), &format!("--target={triple} -O1 -g -emit-llvm -c a.c"));
        let llc = "a.bc -filetype=null -print-after-all -pass-remarks-analysis=.* -pass-remarks-missed=.*";
        scratch.write("a.log", in_folder(tool("llc-22"), &format!("{llc} -pass-remarks-output=a.yaml")));
        let warnings = in_folder(limpid(), "explain --llvm-log a.log a.yaml -o a.html");
        assert!(!warnings.contains("not understood") && !warnings.contains("cut short"), "{triple}: {warnings}");

        scratch.write("b.log", in_folder(tool("llc-22"), &format!("{llc} -disable-cgp")));
        let report =
            limpid().current_dir(scratch.folder()).args(["diff", "--llvm-log", "a.log", "b.log"]).stdout_text();
        assert!(report.contains("the IR after codegenprepare, which only the first log has"), "{triple}: {report}");
    }
}
