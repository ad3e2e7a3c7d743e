//! Tests of the runner itself: a check that cannot fail would hide every fault behind it.

use libtest_mimic::Trial;

use crate::script::Script;
use crate::{checks, expected};

pub fn trials() -> impl Iterator<Item = Trial> {
    let tests: [(&str, fn()); 4] =
        [("captures", captures), ("labels", labels), ("misspellings", misspellings), ("updates", updates)];
    tests.into_iter().map(|(name, test)| {
        Trial::test(format!("runner/{name}"), move || {
            test();
            Ok(())
        })
    })
}

fn matches(directives: &str, output: &str) -> bool {
    let script = Script::parse(&format!("; RUN: llc\n{directives}")).unwrap();
    checks::check(output, &script.commands[0].checks).is_ok()
}

fn captures() {
    let later = "; CHECK: load [[R:r[0-9]]]\n; CHECK-NEXT: store [[R]]";
    assert!(matches(later, "load r1\nstore r1"));
    assert!(!matches(later, "load r1\nstore r2"));
    let same_line = r"; CHECK: xor [[R:r\d]], [[R]]";
    assert!(matches(same_line, "xor r1, r2\nxor r3, r3"));
    assert!(!matches(same_line, "xor r1, r2"));
    assert!(!matches("; CHECK: [[UNSET]]", "[[UNSET]]"));
    assert!(matches("; CHECK: [[2 x i8] {{a{2}}}", "[[2 x i8] aa"));
}

fn labels() {
    let directives = "; CHECK-LABEL: f:\n; CHECK: add\n; CHECK-NOT: mul\n; CHECK-LABEL: g:\n; CHECK-NEXT: mul";
    assert!(matches(directives, "f:\nadd\ng:\nmul"));
    assert!(!matches(directives, "f:\ng:\nadd\ng:\nmul"));
    assert!(!matches(directives, "f:\nadd\nmul\ng:\nmul"));
}

fn misspellings() {
    let parse = |line: &str| Script::parse(&format!("; RUN: llc\n; CHECK: a\n{line}"));
    for line in
        ["; CHEKC: a", "; CHECK-SAME: a", "; check: a", "; CHECK a", "; EXECUTES:", "ret ; CHECK: a", "; CHECK:"]
    {
        assert!(parse(line).is_err(), "{line}");
    }
    for line in ["; Note: prose", "; LLVM does so", ";CHECK: a", ";; CHECK : a"] {
        assert!(parse(line).is_ok(), "{line}");
    }
}

fn updates() {
    let text = "; RUN: a\n; EXPECT:\n; RUN: b\n; EXPECT: old\n; EXPECT: older\nrest\n";
    let text = expected::rewritten(text, 0, &["one", "  two"]).unwrap();
    let text = expected::rewritten(&text, 1, &["new"]).unwrap();
    assert_eq!(text, "; RUN: a\n; EXPECT: one\n; EXPECT:   two\n; RUN: b\n; EXPECT: new\nrest\n");
}
