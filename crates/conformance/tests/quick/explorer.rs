//! The explorer's pages in real browsers, and the profiles of real programs.

use conformance::explorer::{Build, browser_tests};

#[test]
fn every_view_works_in_chromium() {
    browser_tests(false);
}

#[test]
fn callgrind_files_are_read_for_any_kind_of_program() {
    for kind in ["-pie", "-no-pie", "-shared"] {
        let build = Build::new(kind);
        let callgrind = |flags: &[&str]| {
            build.run("valgrind", &[&["--tool=callgrind", "--callgrind-out-file=out"], flags, &["./hot"]].concat())
        };
        callgrind(&["--dump-instr=yes", "--collect-jumps=yes"]);
        build.finds_the_loop("out");
        if kind == "-pie" {
            callgrind(&[]);
            let (share, has_lines, notices) = build.explain("out", "-O2");
            assert!(share > 0.8 && !has_lines && notices.contains("--dump-instr=yes"), "{share}, {notices}");
            build.link(kind, "-O0");
            let (share, _, notices) = build.explain("out", "-O0");
            assert!(share == 0.0 && notices.contains("has changed since"), "{share}, {notices}");
        }
    }
}

/// A machine may forbid sampling, so these samples are written as `perf script` prints them.
#[test]
fn the_text_of_perf_script_is_read_in_its_several_layouts() {
    let build = Build::new("-pie");
    let symbols = build.run("nm", &["hot"]);
    let start = u64::from_str_radix(&symbols.lines().find(|line| line.ends_with(" T hot")).unwrap()[..16], 16).unwrap();
    let path = build.scratch.path("hot").display().to_string();
    let frame = |offset: u64| format!("{:x} hot+{offset:#x} ({path})", 0x5600_0000_0000 + start + offset);
    let heading = "   my prog: 12 [001]  3.5:     250000 cycles:u:";
    for text in [
        format!("{heading}  {}\n", frame(0)),
        format!("\u{feff}# comment\r\n{heading}  {}\r\n", frame(0)),
        format!("{heading} \n\t {start:x} in+0x0 (inlined)\n\t {}\n\t 1 main+0x1 ({path})\n\n", frame(0)),
        format!("  {}\n", frame(0)),
    ] {
        build.scratch.write("samples.txt", text);
        build.finds_the_loop("samples.txt");
    }
    let caller = format!("{heading} \n\t {:x} callee+0x0 (inlined)\n\t {}\n\n", start + 1, frame(0));
    build.scratch.write("samples.txt", format!("{heading} {}\n{caller}", frame(0)));
    assert!(build.explain("samples.txt", "-O2").2.contains("not understood"));
    build.scratch.write("samples.txt", format!("{heading} {}\nwhat is this\n", frame(0)));
    assert!(build.explain("samples.txt", "-O2").2.contains("what is this"));
    let (share, _, notices) = build.explain("samples.txt", "-O0");
    assert!(share == 0.0 && notices.contains("other code"), "{share}, {notices}");
}
