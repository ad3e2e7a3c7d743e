//! What a report is about, and which source files it embeds.

use crate::*;

/// The message of the digests' own test vectors, which are below.
const SOURCE: &str = "abc";
const CHECKSUMS: [(&str, &str); 3] = [
    ("MD5", "900150983cd24fb0d6963f7d28e17f72"),
    ("SHA1", "a9993e364706816aba3e25717850c26c9cd0d89d"),
    ("SHA256", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"),
];
const NO_CHECKSUM: &str = r#""missing":"debug info has no checksum"#;

/// `work` is where limpid runs, and `other/a.c` holds [`SOURCE`].
fn folders() -> Folder {
    let folder = Folder::new();
    for name in ["work", "work-too", "other"] {
        std::fs::create_dir(folder.path(name)).unwrap();
    }
    folder.write("other/a.c", SOURCE);
    folder
}

/// The page for a function at line 1 of a `DIFile` with these fields.
fn page(folder: &Folder, fields: &str, flags: &str) -> String {
    let module = format!(
        "define void @f() !dbg !3 {{\n  ret void, !dbg !5\n}}\n\
         !llvm.dbg.cu = !{{!0}}\n!llvm.module.flags = !{{!2}}\n\
         !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)\n\
         !1 = !DIFile({fields})\n\
         !2 = !{{i32 2, !\"Debug Info Version\", i32 3}}\n\
         !3 = distinct !DISubprogram(name: \"f\", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)\n\
         !4 = !DISubroutineType(types: !{{}})\n\
         !5 = !DILocation(line: 1, scope: !3)\n"
    );
    folder.write("in.ll", module);
    stdout(folder.limpid(&format!("explain ../in.ll -o -{flags}")).current_dir(folder.path("work")))
}

fn embeds(page: &str) -> bool {
    page.contains(r#""text":"abc""#)
}

#[test]
fn a_file_with_a_checksum_is_embedded_only_if_it_matches() {
    let folder = folders();
    folder.write("work/edited.c", "abc\nmore");
    for (kind, sum) in CHECKSUMS {
        let fields =
            |name| format!(r#"filename: "{name}", directory: "", checksumkind: CSK_{kind}, checksum: "{sum}""#);
        assert!(embeds(&page(&folder, &fields("../other/a.c"), "")), "{kind}");
        let edited = page(&folder, &fields("edited.c"), "");
        assert!(!embeds(&edited) && edited.contains(r#""missing":"the file does not match its checksum"#), "{kind}");
    }
}

#[test]
fn a_file_without_one_must_lie_under_a_root() {
    let folder = folders();
    folder.write("work/own.c", SOURCE);
    folder.write("work-too/a.c", SOURCE);
    std::os::unix::fs::symlink("../other/a.c", folder.path("work/link.c")).unwrap();
    let fields = |name: &str| format!(r#"filename: "{name}", directory: "{}""#, folder.path("work").display());
    assert!(embeds(&page(&folder, &fields("own.c"), "")));
    for name in ["../other/a.c", "../work-too/a.c", "link.c", folder.path("other/a.c").to_str().unwrap()] {
        let outside = page(&folder, &fields(name), "");
        assert!(!embeds(&outside) && outside.contains(NO_CHECKSUM), "{name}");
        assert!(embeds(&page(&folder, &fields(name), " --source-root=../other --source-root ../work-too")), "{name}");
    }
    assert!(page(&folder, &fields("gone.c"), "").contains(r#""missing":"the file was not found"#));
    fails_saying(&mut folder.limpid("explain in.ll --source-root=nowhere"), "there is no such folder");
}

#[test]
fn a_moved_tree_and_embedded_source_are_found() {
    let folder = folders();
    assert!(embeds(&page(&folder, r#"filename: "a.c", directory: "/moved/away""#, " --source-root=../other")));
    assert!(embeds(&page(&folder, r#"filename: "gone.c", directory: "", source: "abc\0A""#, "")));
}

#[test]
fn a_report_is_about_the_optimized_module_if_that_is_compiled() {
    let folder = Folder::new();
    let body = "  %slot = alloca i32\n  store i32 %x, ptr %slot\n  %y = load i32, ptr %slot\n  ret i32 %y\n";
    folder.write("in.ll", format!("define i32 @f(i32 %x) {{\n{body}}}\n"));
    let [plain, optimized] =
        ["-o -", "-o - -optimize"].map(|it| stdout(&mut folder.limpid(&format!("explain in.ll {it}"))));
    assert!(plain.contains(r#""insts":["%slot = alloca i32"#) && plain.contains(r#""hasHistory":false"#));
    assert!(optimized.contains(r#""insts":["ret i32 "#) && optimized.contains(r#""pass":"sroa""#));
}

#[test]
fn a_long_history_is_cut_short() {
    let folder = Folder::new();
    let name = "x".repeat(1000);
    let body = String::from_iter((0..3000).map(|index| format!("  %{name}{index} = add i32 %x, {index}\n")));
    folder.write("in.ll", format!("define i32 @f(i32 %x) {{\n{body}  ret i32 %x\n}}\n"));
    let page = stdout(&mut folder.limpid("explain in.ll -o - -optimize"));
    assert!(page.contains(r#""lines":null"#) && page.len() < 1 << 20, "{}", page.len());
}
