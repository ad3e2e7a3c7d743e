//! `limpid diff`, as a report and as a gate.

use crate::*;

/// As LLVM writes it.
const OLD: &str =
    "{\n\t\"regalloc.NumSpills\": 100,\n\t\"isel.NumDAGBlocks\": 7,\n\t\"time.pass.x.wall\": 1.5e-02\n}\n";

#[test]
fn counters_are_compared_and_gated() {
    let folder = Folder::new();
    folder.write("old.json", OLD);
    folder
        .write("new.json", format!("\u{feff}{}", OLD.replace("100", "110").replace("1.5", "2").replace('\n', "\r\n")));
    let table = stdout(&mut folder.limpid("diff old.json new.json --fail-if regalloc.NumSpills>+10%"));
    assert_eq!(
        table.lines().last().unwrap().split_whitespace().collect::<Vec<_>>(),
        ["regalloc.NumSpills", "100", "110", "+10", "+10.0%"]
    );
    assert!(!table.contains("NumDAGBlocks") && !table.contains("time."));
    ends_with(2, &mut folder.limpid("diff old.json new.json --fail-if regalloc.NumSpills>+5%"));
    fails_saying(&mut folder.limpid("diff old.json new.json --fail-if regaloc.NumSpills>1"), "no counter named");
}

#[test]
fn two_sets_of_flags_give_what_two_files_do() {
    let folder = Folder::new();
    for level in ["O0", "O2"] {
        let flags = format!("-{level} -filetype=null -stats-json -stats-per-function -info-output-file={level}.json");
        ends_with(0, &mut folder.limpid(&format!("llc in.ll {flags}")));
    }
    let [files, flags] = ["O0.json O2.json", "in.ll --before -O0 --after -O2"].map(|runs| {
        serde_json::from_str::<serde_json::Value>(&stdout(&mut folder.limpid(&format!("diff {runs} --format json"))))
            .unwrap()
    });
    assert_eq!(files["functions"][0]["name"], "main");
    assert_eq!((&files["counters"], &files["functions"]), (&flags["counters"], &flags["functions"]));
}

#[test]
fn other_files_are_refused_with_the_cause() {
    let folder = Folder::new();
    for (contents, cause) in [
        ("", "empty"),
        ("===---===\n", "-stats-json"),
        (&OLD[..30], "not the JSON"),
        ("{\"version\": 9}", "newer limpid"),
    ] {
        folder.write("bad.json", contents);
        fails_saying(&mut folder.limpid("diff bad.json bad.json"), cause);
    }
    fails_saying(&mut folder.limpid("explain in.ll --function=mian"), "no function named \"mian\"");
}

#[test]
fn a_constant_is_followed_through_unnamed_and_quoted_globals() {
    let folder = Folder::new();
    for inner in ["@0", "@\"a b\""] {
        for (file, text) in [("old.ll", "hi"), ("new.ll", "ho")] {
            let module = format!(
                "{inner} = private constant [2 x i8] c\"{text}\"\n@outer = private constant ptr {inner}\n\
                 define ptr @user() {{\n ret ptr @outer\n}}\n"
            );
            folder.write(file, module);
        }
        assert!(stdout(&mut folder.limpid("diff old.ll new.ll")).contains("user"), "{inner}");
    }
    fails_saying(&mut folder.limpid("diff old.ll --before -stop-after=isel --after -O2"), "no code to explain");
}
