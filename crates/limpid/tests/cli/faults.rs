//! Faults in the input and around us: each has a clear end, and leaves earlier output whole.

use std::fs::Permissions;
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use crate::*;

/// A module whose output is far larger than a pipe's buffer.
const LARGE: &str = "@data = global <65536 x i64> splat (i64 81985529216486895)\n";

#[test]
fn bad_input_leaves_the_old_output() {
    let folder = Folder::new();
    folder.write("bad.ll", PROGRAM.replace("%count, 40", "%nothing, 40"));
    folder.write("out.o", "old");
    fails_saying(&mut folder.limpid("llc -filetype=obj bad.ll -o out.o -trace-json=trace"), "bad.ll:2:21: ");
    assert_eq!(folder.read("out.o"), b"old");
    assert_eq!(folder.names(), ["bad.ll", "in.ll", "out.o"]);
}

#[test]
fn an_empty_input_is_a_module_with_a_warning() {
    let output = ends_with(0, Folder::new().limpid("llc").stdin(Stdio::null()));
    assert!(String::from_utf8_lossy(&output.stderr).contains("<stdin> is empty"));
}

#[test]
fn unreadable_input_is_named() {
    let folder = Folder::new();
    fails_saying(&mut folder.limpid("llc missing.ll"), "cannot read missing.ll: No such file");
    fails_saying(&mut folder.limpid("dis ."), "cannot read .: Is a directory");
}

#[test]
fn an_output_that_cannot_be_made_is_named() {
    let folder = Folder::new();
    fails_saying(&mut folder.limpid("llc -O0 in.ll -o missing/out.s"), "cannot write missing/out.s: ");
    fails_saying(&mut folder.limpid("llc -O0 in.ll -o in.ll/out.s"), "cannot write in.ll/out.s: ");
    fails_saying(&mut folder.limpid("llc -O0 in.ll -o ."), "cannot write .: Is a directory");
}

#[test]
fn a_full_disk_is_reported() {
    let folder = Folder::new();
    for words in ["llc -O0", "llc -O0 -filetype=obj", "dis"] {
        fails_saying(&mut folder.limpid(&format!("{words} in.ll -o /dev/full")), "No space left");
    }
}

#[test]
fn a_write_that_fails_midway_leaves_the_old_output() {
    let folder = Folder::new();
    folder.write("large.ll", LARGE);
    folder.write("out.o", "old");
    let script = "ulimit -f 64; exec \"$0\" llc -filetype=obj large.ll -o out.o";
    fails_saying(folder.command("sh").args(["-c", script, LIMPID]), "File too large");
    assert_eq!(folder.read("out.o"), b"old");
    assert_eq!(folder.names(), ["in.ll", "large.ll", "out.o"]);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new();
    folder.write("large.ll", LARGE);
    let mut child =
        folder.limpid("llc -filetype=obj large.ll -o -").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 1]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(141), &[][..]));
}

#[test]
fn a_missing_linker_is_named() {
    let folder = Folder::new();
    fails_saying(
        folder.limpid("run -O0 in.ll").env("CC", "no-such-cc"),
        "cannot find no-such-cc: install a C compiler",
    );
    fails_saying(folder.limpid("cc in.c").env("LIMPID_CLANG", "no-such-clang"), "cannot find no-such-clang");
    assert_eq!(folder.names(), ["in.ll"]);
}

#[test]
fn an_interrupt_leaves_no_temporary_file() {
    let folder = Folder::new();
    // This linker interrupts limpid while its temporary folder exists.
    folder.write("linker", "kill -INT $PPID\nexit 1\n");
    let status = folder.limpid("run -O0 in.ll").env("CC", "sh linker").status().unwrap();
    assert_eq!(status.signal(), Some(2));
    assert_eq!(folder.names(), ["in.ll", "linker"]);
}

#[test]
fn an_interrupt_leaves_the_old_output() {
    let folder = Folder::new();
    folder.write("out.o", "old");
    let mut child = folder.limpid("llc -filetype=obj -o out.o").stdin(Stdio::piped()).spawn().unwrap();
    // This is more than a pipe holds, so limpid is running by the time that it is written.
    let mut input = child.stdin.take().unwrap();
    input.write_all(&[b' '; 1 << 20]).unwrap();
    ends_with(0, Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]));
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    assert_eq!(folder.read("out.o"), b"old");
    assert_eq!(folder.names(), ["in.ll", "out.o"]);
}

#[test]
fn an_unwritable_folder_leaves_the_old_output() {
    let folder = Folder::new();
    folder.write("out.s", "old");
    // Nothing stops the superuser, who therefore runs a copy of limpid as nobody.
    let is_superuser = std::fs::metadata(folder.path("out.s")).unwrap().uid() == 0;
    ends_with(0, folder.command("cp").args([LIMPID, "limpid"]));
    let set_mode = |mode| std::fs::set_permissions(folder.path(""), Permissions::from_mode(mode)).unwrap();
    set_mode(0o555);
    let mut command = folder.command(folder.path("limpid"));
    if is_superuser {
        command.uid(65534);
    }
    fails_saying(command.args(["llc", "in.ll", "-o", "out.s"]), "cannot write out.s: permission denied");
    set_mode(0o755);
    assert_eq!(folder.read("out.s"), b"old");
}

/// Runs `limpid llc` on a large input, and calls `change` once that is mapped.
fn compile_while(change: impl FnOnce(&std::fs::File)) {
    let folder = Folder::new();
    let body = "  %y = add i32 %x, 1\n".to_owned() + &"  ; padding\n".repeat(60) + "  ret i32 %y\n";
    folder.write("large.ll", String::from_iter((0..500).map(|it| format!("define i32 @f{it}(i32 %x) {{\n{body}}}\n"))));
    folder.write("out.o", "old");
    // limpid waits at this pipe between reading the module and reading its bodies.
    ends_with(0, folder.command("mkfifo").arg("trace"));
    let mut command = folder.limpid("llc -O2 -filetype=obj large.ll -o out.o -trace-json=trace");
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut trace = std::fs::File::open(folder.path("trace")).unwrap();
    // It cannot get far, since the trace is larger than the pipe.
    change(&std::fs::File::options().write(true).open(folder.path("large.ll")).unwrap());
    std::io::copy(&mut trace, &mut std::io::sink()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stderr),
        "limpid: error: large.ll: the file changed while it was read\n"
    );
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(folder.read("out.o"), b"old");
    assert_eq!(folder.names(), ["in.ll", "large.ll", "out.o", "trace"]);
}

#[test]
fn an_input_that_changes_while_it_is_mapped_is_an_error() {
    compile_while(|file| file.set_len(0).unwrap());
    compile_while(|file| file.set_len(200_000).unwrap());
    compile_while(|file| file.set_len(file.metadata().unwrap().len() - 1).unwrap());
    compile_while(|mut file| file.write_all(b"define i32 @g0").unwrap());
}
