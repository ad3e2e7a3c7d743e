//! Where input comes from, where output goes, and how flags may be spelt.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, symlink};

use crate::*;

#[test]
fn output_goes_beside_the_input() {
    let folder = Folder::new();
    folder.write("other.s", PROGRAM);
    for words in ["llc -O0 in.ll", "llc -O0 -filetype=obj in.ll", "llc -O0 -filetype=null in.ll", "llc -O0 other.s"] {
        ends_with(0, &mut folder.limpid(words));
    }
    assert_eq!(folder.names(), ["in.ll", "in.o", "in.s", "other.s", "other.s.s"]);
    assert!(folder.read("in.o").starts_with(b"\x7fELF"));
}

#[test]
fn every_spelling_gives_the_same_object() {
    let folder = Folder::new();
    folder.write("flags", "\u{feff}-O0\r\n'-filetype' \"obj\"\r\n@more");
    folder.write("more", "in.ll");
    let expected = ends_with(0, &mut folder.limpid("llc -O0 -filetype=obj in.ll -o -")).stdout;
    for words in [
        "llc --O=0 --filetype obj -o=- in.ll",
        "llc -O3 -O0 -filetype=obj -function-sections=false -o /dev/stdout -- in.ll",
        "llc @flags -o -",
        "llc -O0 -filetype=obj",
        "llc -O0 -filetype=obj - -threads 3",
    ] {
        let output = ends_with(0, folder.limpid(words).stdin(File::open(folder.path("in.ll")).unwrap()));
        assert_eq!(output.stdout, expected, "{words}");
    }
    let options = limpid::Options::new().opt_level(limpid::OptLevel::O0);
    assert_eq!(limpid::compile(PROGRAM.as_bytes(), &options).unwrap().bytes, expected);
}

#[test]
fn a_response_file_that_names_itself_is_refused() {
    let folder = Folder::new();
    folder.write("flags", "@flags");
    fails_saying(&mut folder.limpid("llc @flags"), "without end");
}

#[test]
fn a_link_named_llc_is_the_subcommand() {
    let folder = Folder::new();
    for name in ["llc", "llc-22"] {
        symlink(LIMPID, folder.path(name)).unwrap();
        assert!(stdout(folder.command(folder.path(name)).args(["-O0", "in.ll", "-o", "-"])).contains("main:"));
        assert!(stdout(folder.command(folder.path(name)).arg("--version")).contains("LLVM version 22"));
    }
}

#[test]
fn any_file_name_works() {
    let folder = Folder::new();
    let name = OsStr::from_bytes(b"a b'\"$(touch x);\xff\n.ll");
    folder.write(name, PROGRAM);
    ends_with(0, folder.limpid("llc -O0").arg(name));
    assert!(folder.path(name).with_extension("s").exists());
    ends_with(41, folder.limpid("run -O0").arg(name));
    assert_eq!(folder.names().len(), 3);
}

#[test]
fn links_and_devices_stay_what_they_are() {
    let folder = Folder::new();
    folder.write("real.s", "");
    symlink("real.s", folder.path("link.s")).unwrap();
    ends_with(0, &mut folder.limpid("llc -O0 in.ll -o link.s"));
    assert!(folder.path("link.s").is_symlink() && !folder.read("real.s").is_empty());
    ends_with(0, &mut folder.limpid("llc -O0 in.ll -o /dev/null"));
    assert!(std::fs::metadata("/dev/null").unwrap().file_type().is_char_device());
}

#[test]
fn run_passes_arguments_and_returns_the_status() {
    let folder = Folder::new();
    ends_with(43, &mut folder.limpid("run -O0 in.ll -- -O2 two"));
    ends_with(41, &mut folder.limpid("run -O0 -relocation-model=static in.ll -o kept"));
    ends_with(41, &mut folder.command(folder.path("kept")));
    assert_eq!(folder.names(), ["in.ll", "kept"]);
}

#[test]
fn the_example_draws_its_picture() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/mandelbrot.ll");
    let picture = stdout(Folder::new().limpid("run").arg(example));
    assert_eq!(picture.lines().count(), 29);
    assert!(picture.lines().eq(picture.lines().rev()), "the set is symmetric");
    assert_eq!(picture.lines().nth(14).unwrap().matches('@').count(), 61);
}

#[test]
fn counters_are_appended_and_saved() {
    let folder = Folder::new();
    for _ in 0..2 {
        ends_with(0, &mut folder.limpid("llc -O0 -filetype=null -stats -save-stats -info-output-file=info in.ll"));
    }
    assert_eq!(String::from_utf8(folder.read("info")).unwrap().matches("Statistics Collected").count(), 2);
    let saved: serde_json::Value = serde_json::from_slice(&folder.read("in.stats")).unwrap();
    assert_eq!(saved["isel.NumFastIselSuccess"], 2);
}

#[test]
fn names_stay_text_in_reports() {
    let folder = Folder::new();
    let name = "../a\"b\\c\n: 'd";
    folder.write("odd.ll", PROGRAM.replace("@main", r#"@"../a\22b\5Cc\0A: 'd""#));
    let flags = "-stats-json -stats-per-function -info-output-file=stats -trace-json=trace -dump-dir=dumps";
    ends_with(0, &mut folder.limpid(&format!("llc -O2 -filetype=null {flags} odd.ll")));
    let statistics: serde_json::Value = serde_json::from_slice(&folder.read("stats")).unwrap();
    assert!(statistics["functions"][name].is_object());
    let trace = String::from_utf8(folder.read("trace")).unwrap();
    assert!(trace.lines().count() > 1);
    for line in trace.lines().skip(1) {
        assert_eq!(serde_json::from_str::<serde_json::Value>(line).unwrap()["function"], name);
    }
    assert_eq!(folder.names(), ["dumps", "in.ll", "odd.ll", "stats", "trace"]);
    assert!(folder.path("dumps/___a_b_c____d-0.txt").exists());
    fails_saying(&mut folder.limpid("llc -O0 odd.ll"), "assembly text cannot spell");
}

#[test]
fn names_stay_text_in_remarks_and_drawings() {
    let folder = Folder::new();
    folder.write("odd.ll", PROGRAM.replace("@main", r#"@"a\22]; b\5C\0A- c: \7F\C2\85""#));
    let flags = "-fast-isel-skip=Add -pass-remarks-output=remarks -debug-only=isel-dump -dump-dir=dumps";
    ends_with(0, &mut folder.limpid(&format!("llc -O0 -filetype=null {flags} odd.ll")));
    let remarks = String::from_utf8(folder.read("remarks")).unwrap();
    assert!(remarks.contains(r#"Function:        "a\"]; b\\\n- c: \u007f\u0085""#), "{remarks}");
    let files = std::fs::read_dir(folder.path("dumps")).unwrap().map(|entry| entry.unwrap().path());
    let drawing = files.into_iter().find(|path| path.extension().is_some_and(|it| it == "dot")).unwrap();
    let drawing = std::fs::read_to_string(drawing).unwrap();
    assert!(drawing.contains(r#"a\"]; b\\"#), "{drawing}");
}

#[test]
fn names_stay_text_in_assembly() {
    let folder = Folder::new();
    let module = r#"
        source_filename = "a\22\0A.error"
        @"x y; .error" = global i32 42, section "own\22 ; .error"
        define i32 @main() {
          %status = load i32, ptr @"x y; .error"
          ret i32 %status
        }"#;
    folder.write("odd.ll", module);
    ends_with(0, &mut folder.limpid("llc -relocation-model=pic odd.ll"));
    ends_with(0, folder.command("cc").args(["odd.s", "-o", "odd"]));
    ends_with(42, &mut folder.command(folder.path("odd")));
}

#[test]
fn text_as_people_save_it_gives_the_same_object() {
    let folder = Folder::new();
    let clean = "define i32 @f(ptr %p) {\n  %value = load i32, ptr %p\n  ret i32 %value\n}\n";
    let object = |text: &[u8]| {
        folder.write("in.ll", text);
        let piped = ["-c", "cat in.ll | \"$0\" llc -filetype=obj", LIMPID];
        ends_with(0, folder.command("sh").args(piped)).stdout
    };
    let expected = object(clean.as_bytes());
    for text in [
        clean.replace('\n', "\r\n").as_bytes(),
        format!("\u{feff}{clean}").as_bytes(),
        clean.trim_end().as_bytes(),
        clean.replace(' ', "\t").as_bytes(),
        clean.replace("ptr", "i32*").as_bytes(),
        format!("target triple = \"{}-unknown-linux-gnu\"\n{clean}", std::env::consts::ARCH).as_bytes(),
        &[b"; caf\xe9\n", clean.as_bytes()].concat(),
        b"define i32 @f(ptr %\"\xff\") {\n  %1 = load i32, ptr %\"\xff\"\n  ret i32 %1\n}",
    ] {
        assert!(object(text) == expected, "{}", text.escape_ascii());
    }
}
