//! `limpid props` and `limpid inline`: their inputs, formats and failures.

use crate::*;

const THREE: &str = r#"
define void @"=cmd|' /C calc'!A0"() { ret void }
define void @_ZN5space4longEv() { %a = alloca i8  store i8 0, ptr %a  ret void }
define void @"line\0A\1Bbreak"() { call void @_ZN5space4longEv()  ret void }
"#;

fn csv(folder: &Folder, paths: &str) -> Command {
    folder.limpid(&format!("props --format csv --columns insts {paths}"))
}

#[test]
fn names_stay_text_in_every_format() {
    let folder = Folder::new();
    folder.write("@three.ll", THREE);
    let expected = "file,function,TotalInstructionCount\n'@three.ll,'=cmd|' /C calc'!A0,1\n\
        '@three.ll,_ZN5space4longEv,3\n'@three.ll,\"line\n\x1bbreak\",2\n";
    assert_eq!(stdout(&mut csv(&folder, "@three.ll")), expected);

    ends_with(0, &mut folder.limpid("props --extended @three.ll -o out.json"));
    let json: serde_json::Value = serde_json::from_slice(&folder.read("out.json")).unwrap();
    assert_eq!((&json["version"], &json["functions"][2]["function"]), (&1.into(), &"line\n\x1bbreak".into()));
    assert_eq!(json["functions"][1]["OpcodeAllocaCount"], 1);

    let table = stdout(&mut folder.limpid("props @three.ll"));
    assert!(table.contains(" space::long\n") && table.contains(" line??break\n"), "{table}");
}

#[test]
fn tables_fit_100_columns() {
    let folder = Folder::new();
    folder.write("long.ll", format!("define void @{}() {{ ret void }}", "x".repeat(300)));
    for flags in ["", " --detailed", " --extended", " --compare in.ll in.ll in.ll in.ll"] {
        let table = stdout(&mut folder.limpid(&format!("props long.ll{flags}")));
        assert!(table.lines().count() > 2 && table.lines().all(|line| line.chars().count() <= 100), "{table}");
    }
}

#[test]
fn rows_are_sorted_and_cut() {
    let folder = Folder::new();
    folder.write("three.ll", THREE);
    let top = stdout(&mut csv(&folder, "in.ll three.ll --top 2"));
    assert_eq!(top, "file,function,TotalInstructionCount\nthree.ll,_ZN5space4longEv,3\nin.ll,main,2\n");
    let by_calls = stdout(&mut csv(&folder, "in.ll three.ll --sort directcallcount --top 1"));
    assert!(by_calls.ends_with("break\",2\n"), "{by_calls}");
    fails_saying(&mut folder.limpid("props in.ll --sort LoadCount"), "did you mean LoadInstCount");
}

#[test]
fn a_folder_comes_out_in_order_and_bad_files_are_named() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("corpus/b")).unwrap();
    let mut expected = String::from("file,function,TotalInstructionCount\n");
    for name in (0..60).map(|n| format!("corpus/a{n:02}.ll")).chain(["corpus/b/x.ll".into(), "corpus/d.ll".into()]) {
        folder.write(&name, PROGRAM);
        expected += &format!("{name},main,2\n");
    }
    folder.write("corpus/README", "not a module");
    std::os::unix::fs::symlink("..", folder.path("corpus/b/loop")).unwrap();
    for threads in [1, 7] {
        assert_eq!(stdout(&mut csv(&folder, &format!("corpus --threads {threads}"))), expected);
    }
    folder.write("corpus/c.bc", b"BC\xc0\xde damaged");
    let output = ends_with(1, &mut csv(&folder, "corpus missing.ll"));
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(["corpus/c.bc: ", "missing.ll: ", "2 of 64"].iter().all(|part| messages.contains(part)), "{messages}");
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
}

#[test]
fn archives_are_opened() {
    let folder = Folder::new();
    folder.write("notes.txt", "not a module");
    ends_with(0, folder.command("ar").args(["rcS", "lib.a", "notes.txt", "in.ll"]));
    ends_with(0, folder.command("tar").args(["czf", "all.tgz", "lib.a", "notes.txt", "in.ll"]));
    let rows = "file,function,TotalInstructionCount\nall.tgz(lib.a)(in.ll),main,2\nall.tgz(in.ll),main,2\n";
    assert_eq!(stdout(&mut csv(&folder, "all.tgz")), rows);
    folder.write("cut.tgz", &folder.read("all.tgz")[..40]);
    fails_saying(&mut csv(&folder, "cut.tgz"), "cut.tgz: the archive is damaged");
}

#[test]
fn nothing_to_read_leaves_the_old_output() {
    let folder = Folder::new();
    folder.write("out.csv", "old");
    std::fs::create_dir(folder.path("empty")).unwrap();
    ends_with(0, &mut folder.limpid("llc -O0 -filetype=obj in.ll"));
    fails_saying(&mut folder.limpid("props in.o -o out.csv"), "in.o: the ELF file has no embedded bitcode");
    fails_saying(&mut folder.limpid("props empty -o out.csv"), "no modules were found");
    assert_eq!(folder.read("out.csv"), b"old");
}

#[test]
fn corpora_are_compared_as_shares() {
    let folder = Folder::new();
    folder.write("asm.ll", "define i32 @f() { %x = call i32 asm \"\", \"=r\"()  ret i32 %x }");
    let shares = stdout(&mut folder.limpid("props --compare in.ll asm.ll --format csv"));
    assert!(shares.starts_with("property,per,in.ll,asm.ll\n"), "{shares}");
    assert!(shares.contains("\nInlineAsmOperandCount,operand,0,0.5\n"), "{shares}");
    assert!(shares.contains("\nIntegerInstructionCount,instruction,0.5,0.5\n"), "{shares}");
}

#[test]
fn inline_writes_the_module_and_its_figures() {
    let folder = Folder::new();
    folder.write("three.ll", THREE);
    for (size, calls) in [(2, 1), (3, 0)] {
        ends_with(0, &mut folder.limpid(&format!("inline three.ll --max-size {size} -o out.ll --props out.txt")));
        assert_eq!(String::from_utf8_lossy(&folder.read("out.ll")).matches("  call ").count(), calls);
        assert_eq!(
            stdout(&mut folder.limpid("props --detailed --format llvm out.ll")).as_bytes(),
            folder.read("out.txt")
        );
    }
}
