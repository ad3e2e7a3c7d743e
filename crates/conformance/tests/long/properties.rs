//! The printer, the properties and the inliner on the benchmark's programs, and the memory that a large corpus takes.

use conformance::{Run, Scratch, limpid, limpid_path, tool, yardstick};

/// Runs every program as `script` compiles it. The script gets limpid, the module and the object file to write.
fn programs_run_through(script: &str, flags: &[&str]) {
    let scratch = Scratch::default();
    let llc = r#"llc-22 -O0 -filetype=obj -relocation-model=pic "$3.ll" -o "$3""#;
    let script = scratch.write("tool.sh", format!("set -euo pipefail\n{script}\n{llc}\n"));
    let command = format!("bash '{}' '{}' {{input}} {{output}}", script.display(), limpid_path().display());
    yardstick().args(["correct", &command]).args(flags).succeeds();
}

#[test]
fn text_and_bitcode_print_the_same_working_program() {
    let script = r#"
        "$1" dis "$2" -o "$3.ll"
        llvm-dis-22 "$2" -o - | "$1" dis | cmp - "$3.ll""#;
    for flags in [&["-O0"][..], &["-O2"], &["-O2", "-g"]] {
        programs_run_through(script, flags);
    }
}

#[test]
fn properties_are_opts() {
    for flags in [&["-O0"][..], &["-O2"], &["-O0", "-g"], &["-O2", "-g"]] {
        yardstick()
            .args(["props", &format!("'{}' props", limpid_path().display()), "--rounds=1"])
            .args(flags)
            .succeeds();
    }
}

#[test]
fn inlined_programs_run_and_opt_agrees_with_the_updater() {
    let script = r#"
        llvm-dis-22 "$2" -o - | sed -E '/^attributes/ s/ (optnone|noinline)//g' |
            "$1" inline - --max-size 40 -o "$3.ll" --props "$3.txt"
        opt-22 -disable-output '-passes=print<func-properties>' -enable-detailed-function-properties "$3.ll" 2>&1 |
            cmp - "$3.txt""#;
    for level in ["-O0", "-O2"] {
        programs_run_through(script, &[level]);
    }
}

#[test]
fn ten_times_the_modules_take_the_same_memory() {
    let scratch = Scratch::default();
    let functions: String = (0..20).map(|n| format!("define i32 @f{n}(i32 %x) {{ ret i32 %x }}\n")).collect();
    let module = scratch.write("module.ll", functions);
    let corpora = [1_000, 10_000].map(|count| {
        let folder = scratch.path(count.to_string());
        std::fs::create_dir(&folder).unwrap();
        (0..count).for_each(|index| std::fs::hard_link(&module, folder.join(format!("{index}.ll"))).unwrap());
        folder
    });
    for format in ["table", "llvm", "json", "csv", "parquet"] {
        let [small, large] = corpora.each_ref().map(|corpus| {
            let mut timed = tool("/usr/bin/time");
            timed.args(["-f", "%M"]).arg(limpid().get_program());
            timed.args(["props", "--detailed", "--format", format, "-o", "/dev/null"]).arg(corpus);
            (0..5).map(|_| timed.stderr_text().trim().parse::<u64>().unwrap()).min().unwrap()
        });
        assert!(large * 10 <= small * 11, "{format}: {small} KiB, then {large} KiB");
    }
}
