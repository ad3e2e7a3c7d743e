//! `limpid lli`: its words, its modules and libraries, and how the program ends.

use std::path::Path;
use std::process::{Command, Output};

const MAIN: &str = r#"
@format = private constant [10 x i8] c"%s %s %d\0A\00"
@goodbye = private constant [8 x i8] c"goodbye\00"
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @end, ptr null }]
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i32 @answer()
declare void @exit(i32)
define internal void @end() {
  call i32 @puts(ptr @goodbye)
  ret void
}
define i32 @main(i32 %argc, ptr %argv) {
  %name = load ptr, ptr %argv
  %at = getelementptr ptr, ptr %argv, i64 1
  %first = load ptr, ptr %at
  %answer = call i32 @answer()
  call i32 (ptr, ...) @printf(ptr @format, ptr %name, ptr %first, i32 %answer)
  call void @exit(i32 %argc)
  unreachable
}
"#;

fn run(folder: &Path, line: &str) -> Output {
    let mut words = line.split(' ');
    Command::new(folder.join(words.next().unwrap())).args(words).current_dir(folder).output().unwrap()
}

#[test]
fn a_program_gets_its_arguments_and_what_the_flags_add() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("main.ll"), MAIN).unwrap();
    std::fs::write(folder.join("answer.ll"), "define i32 @answer() {\n ret i32 42\n}").unwrap();
    for name in ["lli-22", "limpid"] {
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_limpid"), folder.join(name)).unwrap();
    }
    assert!(run(folder, "limpid llc -filetype=obj answer.ll").status.success());
    let mut linker = Command::new("cc");
    assert!(linker.args(["-shared", "answer.o", "-o", "libanswer.so"]).current_dir(folder).status().unwrap().success());
    for line in [
        "lli-22 -extra-module answer.ll main.ll -O9 x",
        "lli-22 -O0 -jit-kind=orc-lazy -extra-object=answer.o main.ll -O9 x",
        "limpid lli -load ./libanswer.so main.ll -O9 x",
        "limpid run main.ll --jit -lanswer -L. -lm -- -O9 x",
    ] {
        let output = run(folder, line);
        assert_eq!(String::from_utf8_lossy(&output.stdout), "main.ll -O9 42\ngoodbye\n", "{line}: {output:?}");
        assert_eq!(output.status.code(), Some(3));
    }
    for (line, message) in [
        ("lli-22 -stats main.ll", "error: main.ll: undefined symbol 'answer'"),
        ("lli-22 -extra-object=answer.ll main.ll", "error: answer.ll: cannot read the object file"),
    ] {
        let output = run(folder, line);
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
        assert_eq!((output.status.code(), &*output.stdout), (Some(1), &b""[..]));
    }
}

#[test]
fn main_finds_the_process_as_a_linked_program_does() {
    let ends_thread = "declare void @pthread_exit(ptr)
        define i32 @main() {
          call void @pthread_exit(ptr null)
          unreachable
        }";
    let terminates = "@_ZTIi = external constant ptr
        declare ptr @__cxa_allocate_exception(i64)
        declare void @__cxa_throw(ptr, ptr, ptr)
        declare ptr @_ZSt13set_terminatePFvvE(ptr)
        declare void @_exit(i32)
        define void @handler() {
          call void @_exit(i32 7)
          unreachable
        }
        define i32 @main() {
          call ptr @_ZSt13set_terminatePFvvE(ptr @handler)
          %exception = call ptr @__cxa_allocate_exception(i64 4)
          call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
          unreachable
        }";
    let has_no_loader_error = "declare ptr @dlerror()
        declare extern_weak void @absent()
        @address = global ptr @absent
        define i32 @main() {
          %error = call ptr @dlerror()
          %failed = icmp ne ptr %error, null
          %status = zext i1 %failed to i32
          ret i32 %status
        }";
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_limpid"), folder.path().join("lli")).unwrap();
    for (program, status) in [(ends_thread, 0), (terminates, 7), (has_no_loader_error, 0)] {
        std::fs::write(folder.path().join("main.ll"), program).unwrap();
        let output = run(folder.path(), "lli main.ll");
        assert_eq!(output.status.code(), Some(status), "{output:?}");
    }
}
