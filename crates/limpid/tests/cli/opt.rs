//! `limpid opt`, and the optimizer's flags in other commands.

use crate::*;

const CALLS: &str = "\
define internal i32 @plus(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %sum = add i32 %y, 40
  ret i32 %sum
}
define i32 @main(i32 %count) {
  %status = call i32 @plus(i32 %count)
  ret i32 %status
}
";

fn calls() -> Folder {
    let folder = Folder::new();
    folder.write("in.ll", CALLS);
    folder
}

fn stderr(command: &mut Command) -> String {
    String::from_utf8_lossy(&ends_with(0, command).stderr).into_owned()
}

#[test]
fn a_link_named_opt_optimizes_and_the_result_runs() {
    let folder = calls();
    std::os::unix::fs::symlink(LIMPID, folder.path("opt")).unwrap();
    ends_with(0, folder.command(folder.path("opt")).args(["-O2", "in.ll", "-o", "out.bc"]));
    assert!(!stdout(&mut folder.limpid("opt -S out.bc")).contains("@plus"));
    ends_with(41, &mut folder.limpid("run out.bc"));
    let ran = ends_with(42, &mut folder.limpid("run -optimize -pass-remarks=inline in.ll -- word"));
    assert!(String::from_utf8_lossy(&ran.stderr).contains("plus"));
}

#[test]
fn passes_can_be_left_out() {
    let folder = calls();
    let text = |flags: &str| stdout(&mut folder.limpid(&format!("opt -S in.ll {flags}")));
    assert!(text("-O2 -disable-passes=inline").contains("call i32 @plus"));
    assert!(text("-passes=sroa -disable-passes=dce,sroa").contains("alloca"));
    assert!(
        text("-O2 -opt-bisect-limit=0").contains("alloca") && !text("-O2 -opt-bisect-limit=9999").contains("alloca")
    );
    let listed = stderr(&mut folder.limpid("opt -disable-output -passes=sroa in.ll -opt-bisect-limit=1"));
    assert_eq!(listed, "BISECT: running pass (1) sroa on plus\nBISECT: NOT running pass (2) sroa on main\n");
    fails_saying(&mut folder.limpid("opt -O2 in.ll -disable-passes=nonsense"), "unknown pass name 'nonsense'");
    folder.write("in.ll", CALLS.replace("%x) {", "%x) alwaysinline {"));
    assert!(!text("-O2 -disable-passes=inline").contains("@plus"));
}

#[test]
fn only_changes_are_printed() {
    let printed = stderr(&mut calls().limpid("opt -disable-output -passes=sroa in.ll -print-changed"));
    let headings = Vec::from_iter(printed.lines().filter_map(|line| line.strip_prefix("; *** IR Dump ")));
    assert_eq!(headings, ["At Start on plus ***", "After sroa on plus ***", "At Start on main ***"]);
}

#[test]
fn the_bytes_depend_neither_on_threads_nor_on_reports() {
    let folder = Folder::new();
    let copy = |index| CALLS.replace("@plus", &format!("@plus{index}")).replace("@main", &format!("@main{index}"));
    folder.write("in.ll", String::from_iter((0..40).map(copy)));
    let reports = "-stats -time-passes -print-changed -verify-each -pass-remarks=. -pass-remarks-missed=. \
                   -pass-remarks-analysis=. -pass-remarks-output=remarks.yaml -trace-json=trace.json";
    for command in ["opt -O2", "llc -optimize -filetype=obj"] {
        let bytes = |flags: &str| ends_with(0, &mut folder.limpid(&format!("{command} in.ll -o - {flags}"))).stdout;
        let plain = bytes("-threads=1");
        assert!(plain == bytes("-threads=4") && plain == bytes(&format!("-threads=3 {reports}")), "{command}");
        let remarks = String::from_utf8(folder.read("remarks.yaml")).unwrap();
        assert_eq!(remarks.matches("--- !Passed\nPass:            inline").count(), 40, "{remarks}");
    }
}

/// So many live so long that their phis are placed by dominance frontiers.
#[test]
fn many_variables_in_a_tangle_of_blocks_keep_their_values() {
    const COUNT: usize = 300;
    let mut random = fastrand::Rng::with_seed(7);
    let mut text = "define i32 @main() {\n%fuel = alloca i32\nstore i32 0, ptr %fuel\n".to_owned();
    text.extend((0..COUNT).map(|it| format!("%v{it} = alloca i32\nstore i32 {it}, ptr %v{it}\n")));
    text += "br label %b0\n";
    // Each block adds one variable to another, and every third time goes elsewhere, until the fuel is spent.
    let steps: Vec<[usize; 3]> = (0..COUNT)
        .map(|it| [random.usize(..COUNT), random.usize(..COUNT), random.usize(it.max(6) - 6..(it + 6).min(COUNT))])
        .collect();
    for (it, [from, to, elsewhere]) in steps.iter().enumerate() {
        text += &format!(
            "b{it}:\n%x{it} = load i32, ptr %v{from}\n%y{it} = load i32, ptr %v{to}\n%s{it} = add i32 %x{it}, %y{it}
             store i32 %s{it}, ptr %v{to}\n%f{it} = load volatile i32, ptr %fuel\n%g{it} = add i32 %f{it}, 1
             store i32 %g{it}, ptr %fuel\n%r{it} = urem i32 %g{it}, 3\n%a{it} = icmp eq i32 %r{it}, 0
             %l{it} = icmp ult i32 %g{it}, 2000\n%c{it} = and i1 %a{it}, %l{it}
             br i1 %c{it}, label %b{elsewhere}, label %b{}\n",
            it + 1
        );
    }
    let mut values: Vec<u32> = (0..COUNT as u32).collect();
    let (mut block, mut fuel) = (0, 0);
    while let Some(&[from, to, elsewhere]) = steps.get(block) {
        values[to] = values[to].wrapping_add(values[from]);
        fuel += 1;
        block = if fuel % 3 == 0 && fuel < 2000 { elsewhere } else { block + 1 };
    }
    text += &format!("b{COUNT}:\n%w0 = or i32 0, 0\n");
    for (it, value) in values.iter().enumerate() {
        text += &format!("%e{it} = load i32, ptr %v{it}\n%d{it} = xor i32 %e{it}, {value}\n");
        text += &format!("%w{} = or i32 %w{it}, %d{it}\n", it + 1);
    }
    text += &format!("%wrong = icmp ne i32 %w{COUNT}, 0\n%status = zext i1 %wrong to i32\nret i32 %status\n}}\n");
    let folder = Folder::new();
    folder.write("in.ll", text);
    let promoted = stdout(&mut folder.limpid("opt -S -passes=sroa -verify-each in.ll"));
    assert_eq!(promoted.matches("alloca").count(), 1);
    folder.write("promoted.ll", promoted);
    ends_with(0, &mut folder.limpid("run -O0 promoted.ll"));
}
