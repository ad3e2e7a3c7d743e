//! `limpid as`.

use crate::*;

#[test]
fn the_output_is_named_as_llvm_as_names_it() {
    let folder = Folder::new();
    folder.write("other.txt", PROGRAM);
    for words in ["as in.ll", "as other.txt", "as in.bc", "as in.ll -o=named", "as -disable-output in.ll -o unwritten"]
    {
        ends_with(0, &mut folder.limpid(words));
    }
    assert_eq!(folder.names(), ["in.bc", "in.bc.bc", "in.ll", "named", "other.txt", "other.txt.bc"]);
    let piped = ends_with(0, folder.limpid("as -f").stdin(std::fs::File::open(folder.path("in.ll")).unwrap()));
    assert_eq!(piped.stdout, folder.read("in.bc"));
    assert_eq!(folder.read("in.bc.bc"), folder.read("in.bc"));
    ends_with(41, &mut folder.limpid("run in.bc"));
}

#[test]
fn a_refusal_leaves_the_earlier_file() {
    let folder = Folder::new();
    folder.write("in.bc", "earlier");
    for (text, words) in [
        ("define i32 @f() { ret i32 %missing }", "%missing"),
        ("@a = global i8 0  @b = global i128 zext (i64 ptrtoint (ptr @a to i64) to i128)", "@b: LLVM 22 has no 'zext'"),
        (r#"declare void @f() "key"="a\00b""#, "zero byte"),
        (
            "declare void @llvm.g(...)  define void @f() { call void (...) @llvm.g(metadata !{})  ret void }",
            "metadata in",
        ),
    ] {
        folder.write("in.ll", text);
        fails_saying(&mut folder.limpid("as in.ll"), words);
        assert_eq!(folder.read("in.bc"), b"earlier");
    }
}
