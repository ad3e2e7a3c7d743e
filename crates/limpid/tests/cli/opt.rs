//! `limpid opt`, and the optimizer's flags in other commands.

use crate::*;

const CALLS: &str = "\
define internal i32 @plus(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %sum = add i32 %y, 40
  ret i32 %sum
}
define i32 @main(i32 %count) {
  %status = call i32 @plus(i32 %count)
  ret i32 %status
}
";

fn calls() -> Folder {
    let folder = Folder::new();
    folder.write("in.ll", CALLS);
    folder
}

fn stderr(command: &mut Command) -> String {
    String::from_utf8_lossy(&ends_with(0, command).stderr).into_owned()
}

#[test]
fn a_link_named_opt_optimizes_and_the_result_runs() {
    let folder = calls();
    std::os::unix::fs::symlink(LIMPID, folder.path("opt")).unwrap();
    ends_with(0, folder.command(folder.path("opt")).args(["-O2", "in.ll", "-o", "out.bc"]));
    assert!(!stdout(&mut folder.limpid("opt -S out.bc")).contains("@plus"));
    ends_with(41, &mut folder.limpid("run out.bc"));
    let ran = ends_with(42, &mut folder.limpid("run -optimize -pass-remarks=inline in.ll -- word"));
    assert!(String::from_utf8_lossy(&ran.stderr).contains("plus"));
}

#[test]
fn passes_can_be_left_out() {
    let folder = calls();
    let text = |flags: &str| stdout(&mut folder.limpid(&format!("opt -S in.ll {flags}")));
    assert!(text("-O2 -disable-passes=inline").contains("call i32 @plus"));
    assert!(text("-passes=sroa -disable-passes=dce,sroa").contains("alloca"));
    assert!(
        text("-O2 -opt-bisect-limit=0").contains("alloca") && !text("-O2 -opt-bisect-limit=9999").contains("alloca")
    );
    let listed = stderr(&mut folder.limpid("opt -disable-output -passes=sroa in.ll -opt-bisect-limit=1"));
    assert_eq!(listed, "BISECT: running pass (1) sroa on plus\nBISECT: NOT running pass (2) sroa on main\n");
    fails_saying(&mut folder.limpid("opt -O2 in.ll -disable-passes=nonsense"), "unknown pass name 'nonsense'");
    folder.write("in.ll", CALLS.replace("%x) {", "%x) alwaysinline {"));
    assert!(!text("-O2 -disable-passes=inline").contains("@plus"));
}

#[test]
fn only_changes_are_printed() {
    let printed = stderr(&mut calls().limpid("opt -disable-output -passes=sroa in.ll -print-changed"));
    let headings = Vec::from_iter(printed.lines().filter_map(|line| line.strip_prefix("; *** IR Dump ")));
    assert_eq!(headings, ["At Start on plus ***", "After sroa on plus ***", "At Start on main ***"]);
}

#[test]
fn the_bytes_depend_neither_on_threads_nor_on_reports() {
    let folder = Folder::new();
    let copy = |index| CALLS.replace("@plus", &format!("@plus{index}")).replace("@main", &format!("@main{index}"));
    folder.write("in.ll", String::from_iter((0..40).map(copy)));
    let reports = "-stats -time-passes -print-changed -verify-each -pass-remarks=. -pass-remarks-missed=. \
                   -pass-remarks-analysis=. -pass-remarks-output=remarks.yaml -trace-json=trace.json";
    for command in ["opt -O2", "llc -optimize -filetype=obj"] {
        let bytes = |flags: &str| ends_with(0, &mut folder.limpid(&format!("{command} in.ll -o - {flags}"))).stdout;
        let plain = bytes("-threads=1");
        assert!(plain == bytes("-threads=4") && plain == bytes(&format!("-threads=3 {reports}")), "{command}");
        let remarks = String::from_utf8(folder.read("remarks.yaml")).unwrap();
        assert_eq!(remarks.matches("--- !Passed\nPass:            inline").count(), 40, "{remarks}");
    }
}
