//! `limpid props` and `limpid inline`, beside `opt`.

use std::path::{Path, PathBuf};

use conformance::{Run, Scratch, limpid, root, tool};

const THRESHOLDS: [&str; 3] = [
    "--big-basic-block-instruction-threshold=40",
    "--medium-basic-block-instruction-threshold=3",
    "--call-with-many-arguments-threshold=1",
];

fn opt_properties(module: &Path, flags: &[&str]) -> String {
    tool("opt-22").args(["-disable-output", "-passes=print<func-properties>"]).args(flags).arg(module).stderr_text()
}

fn opt_detailed(module: &Path) -> String {
    opt_properties(module, &["-enable-detailed-function-properties"])
}

fn our_properties(module: &Path, flags: &[&str]) -> String {
    limpid().args(["props", "--format", "llvm"]).args(flags).arg(module).stdout_text()
}

fn compile(scratch: &Scratch, output: &str, flags: &str) -> PathBuf {
    let source = scratch.write("program.cpp", include_str!("program.cpp"));
    tool("clang++-22").args(flags.split(' ')).arg(source).arg("-o").arg(scratch.path(output)).succeeds();
    scratch.path(output)
}

#[test]
fn the_llvm_format_is_opts() {
    let scratch = Scratch::default();
    let language = root().join("crates/reader/tests/text/language.ll");
    for module in
        [compile(&scratch, "a.bc", "-O2 -g -c -emit-llvm"), compile(&scratch, "b.ll", "-S -emit-llvm"), language]
    {
        assert_eq!(our_properties(&module, &[]), opt_properties(&module, &[]));
        assert_eq!(our_properties(&module, &["--detailed"]), opt_detailed(&module));
        let with = |flag| [&THRESHOLDS[..], &[flag]].concat();
        assert_eq!(
            our_properties(&module, &with("--detailed")),
            opt_properties(&module, &with("-enable-detailed-function-properties"))
        );
    }
}

#[test]
fn objects_give_the_bitcode_that_they_embed() {
    let scratch = Scratch::default();
    let expected = opt_detailed(&compile(&scratch, "plain.bc", "-c -emit-llvm"));
    let embedded = compile(&scratch, "embedded.o", "-c -fembed-bitcode");
    assert_eq!(our_properties(&embedded, &["--detailed"]), expected);
    assert!(our_properties(&compile(&scratch, "fat.o", "-O1 -c -flto -ffat-lto-objects"), &[]).contains("'main'"));

    let joined = scratch.path("joined.o");
    tool("ld").args(["-r", "--allow-multiple-definition", "-o"]).args([&joined, &embedded, &embedded]).succeeds();
    assert_eq!(our_properties(&joined, &["--detailed"]), expected.repeat(2));
}

#[test]
fn an_inlined_program_runs_and_opt_agrees_with_the_updater() {
    let scratch = Scratch::default();
    let expected = tool(compile(&scratch, "reference", "-O1")).stdout_text();
    let (inlined, figures, program) = (scratch.path("out.ll"), scratch.path("out.txt"), scratch.path("out"));
    for (flags, max_size) in
        [("-O1 -Xclang -disable-llvm-passes -g", "400"), ("-O1 -mllvm -inline-threshold=-1000 -g", "60")]
    {
        let module = compile(&scratch, "in.bc", &format!("{flags} -c -emit-llvm"));
        limpid()
            .arg("inline")
            .arg(module)
            .args(["--max-size", max_size, "-o"])
            .arg(&inlined)
            .arg("--props")
            .arg(&figures)
            .succeeds();
        // `opt` would add a warning if the debug info were not valid.
        assert_eq!(std::fs::read_to_string(&figures).unwrap(), opt_detailed(&inlined));
        let text = std::fs::read_to_string(&inlined).unwrap();
        assert!(!text.lines().any(|line| line.starts_with("  ") && line.contains("@_ZL5checki(")), "{flags}");
        tool("clang++-22").arg(&inlined).arg("-o").arg(&program).succeeds();
        assert_eq!(tool(&program).stdout_text(), expected, "{flags}");
    }
}
