//! Files of machine IR: their names, the ways in which they are saved, and what is wrong with them.

use crate::*;

const GOOD: &str = "\
; limpid machine IR, version 1, after machine-scheduler
target triple = \"x86_64-linux-gnu\"
define void @f() {
  ret void
}
--- @f
bb.0:
  %0:gr32 = MOV32ri 7
  $rax = COPY %0
  RET64 implicit $rax
";

#[test]
fn the_default_output_is_never_the_input() {
    let folder = Folder::new();
    folder.write("f.ll", "define void @f() {\n  ret void\n}\n");
    for command in ["llc -stop-after=isel f.ll", "llc -stop-after=greedy f.mir", "llc f.mir.mir"] {
        ends_with(0, &mut folder.limpid(command));
    }
    assert_eq!(folder.read("f.mir.s"), stdout(&mut folder.limpid("llc f.ll -o -")).as_bytes());
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let folder = Folder::new();
    let compiled = |text: &str| {
        folder.write("f.mir", text);
        stdout(&mut folder.limpid("llc f.mir -o -"))
    };
    let expected = compiled(GOOD);
    assert!(expected.contains("$7"));
    let variants =
        [GOOD.replace('\n', "\r\n"), format!("\u{feff}{GOOD}"), GOOD.replace("  ", "\t"), GOOD.trim().into()];
    for text in variants {
        assert_eq!(compiled(&text), expected, "{text:?}");
    }
}

#[test]
fn a_fault_is_named() {
    let folder = Folder::new();
    for (good, bad, message) in [
        ("version 1", "version 2", "this is version 2 of machine IR"),
        ("after machine-scheduler", "after nothing", "this target has no pass nothing"),
        ("--- @f", "--- @g", "line 6: the module's IR defines no function @g"),
        ("--- @f", "define void @g() {\n ret void\n}\n--- @f", "the file has no section `--- @g`"),
        ("bb.0:\n", "", "line 7: expected a word"),
        ("bb.0:", "bb.0:\nsuccessors: %bb.1", "line 8: there is no %bb.1"),
        ("MOV32ri", "MOV33ri", "line 8: this target has no instruction MOV33ri"),
        ("gr32", "gr33", "line 8: `gr33` is not one of this target's banks"),
        ("%0:", "%4000000000:", "line 8: 4000000000 is too high a number"),
        ("COPY %0", "COPY %1", "line 9: nothing defines %1"),
        ("COPY %0", "COPY", "an operand does not suit the opcode"),
        ("$rax = COPY", "$xmm0 = COPY", "registers of different banks are copied"),
        ("MOV32ri 7", "MOV32rm [%stack.0]", "line 8: there is no %stack.0"),
        ("MOV32ri 7", "MOV32rm [8 + $rdi]", "line 8: an address is a base"),
        ("  ret void", "  ret", ":5:"),
        ("; limpid", "--- |\n;", "this is LLVM's machine IR"),
    ] {
        folder.write("f.mir", GOOD.replace(good, bad));
        fails_saying(&mut folder.limpid("llc f.mir -o -"), message);
    }
}
