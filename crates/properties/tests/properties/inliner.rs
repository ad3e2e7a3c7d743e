//! What the inliner refuses, and what it does to the properties that are not local. `tests/inline` at the repository's
//! root shows the code that it makes, and the conformance tests run that code.

use limpid_properties::{Set, Thresholds};

use crate::{assert_properties, fresh, open};

#[test]
fn unsafe_calls_are_refused_with_a_reason() {
    let cases = [
        ("define void @g() noinline { ret void }", "noinline"),
        ("define weak void @g() { ret void }", "linker"),
        ("define fastcc void @g() { ret void }", "convention"),
        ("define void @g() \"target-features\"=\"+avx2\" { ret void }", "processor"),
        ("define void @g() { %a = call ptr @llvm.frameaddress.p0(i32 0)  ret void }", "frame"),
        ("declare i32 @setjmp() returns_twice  define void @g() { call i32 @setjmp()  ret void }", "twice"),
        ("@a = global ptr blockaddress(@g, %b)  define void @g() { br label %b  b: ret void }", "blockaddress"),
    ];
    for (callee, reason) in cases {
        let mut inliner =
            open(&format!("define void @f() {{ call void @g()  ret void }}\n{callee}"), Thresholds::default());
        let before = inliner.to_text();
        let site = inliner.call_sites(inliner.module().find_global(b"f").unwrap())[0];
        assert!(inliner.inline(site).unwrap_err().0.contains(reason), "{callee}");
        assert_eq!(inliner.to_text(), before);
    }
}

#[test]
fn a_call_is_inlined_once() {
    let mut inliner =
        open("define void @f() { call void @g()  ret void }  define void @g() { ret void }", Thresholds::default());
    let site = inliner.call_sites(inliner.module().find_global(b"f").unwrap())[0];
    assert_eq!((inliner.inline(site).is_ok(), inliner.inline(site).is_ok()), (true, false));
}

#[test]
fn uses_and_loops_follow_an_inlining() {
    let text = "
        define internal void @named() noinline { ret void }
        define internal void @spin(i1 %c) {
          br label %loop
        loop:
          call void @named()
          br i1 %c, label %loop, label %out
        out:
          ret void
        }
        define void @f(i1 %c) {
          br label %loop
        loop:
          call void @spin(i1 %c)
          br i1 %c, label %loop, label %out
        out:
          ret void
        }";
    let mut inliner = open(text, Thresholds::default());
    assert_eq!((inliner.inline_small_callees(3), inliner.inline_small_callees(4)), (0, 1));
    let rows = inliner.rows(Set::Extended);
    assert_properties(&rows, "f", &[("MaxLoopDepth", 2), ("TopLevelLoopCount", 1)]);
    assert_properties(&rows, "spin", &[("Uses", 0)]);
    assert_properties(&rows, "named", &[("Uses", 2)]);
    assert_eq!(rows, fresh(&inliner.to_text(), &Thresholds::default()));
}

#[test]
fn block_addresses_keep_their_blocks() {
    let text = "
        @target = global ptr blockaddress(@f, %last)
        define void @g(i1 %c) { br i1 %c, label %a, label %a  a: ret void }
        define void @f(ptr %p) { call void @g(i1 true)  indirectbr ptr %p, [label %last]  last: ret void }";
    let mut inliner = open(text, Thresholds::default());
    assert_eq!(inliner.inline_small_callees(10), 1);
    assert!(inliner.to_text().contains("blockaddress(@f, %last)"));
}
