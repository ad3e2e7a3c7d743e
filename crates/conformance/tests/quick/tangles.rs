//! Register allocation and the passes around it, on generated functions.

#[test]
fn tangles_give_the_interpreted_results() {
    conformance::tangles::check(0..40, &[&["-O2"], &["-O2", "-frame-pointer=all"], &["-O0", "-fast-isel=false"]]);
}

/// Each of `count` values lives through a loop of `count` conditions, one of which adds it to a sum.
fn many_long_ranges(count: usize) -> String {
    let mut text = "@cell = global i64 3\n@sum = global i64 0\ndefine i32 @main() {\nentry:\n".to_owned();
    for at in 0..count {
        text += &format!("%l{at} = load volatile i64, ptr @cell\n%v{at} = add i64 %l{at}, {at}\n");
    }
    text += &format!("br label %b0\nb0:\n%round = phi i64 [0, %entry], [%next, %b{count}]\n");
    for at in 0..count {
        let next = at + 1;
        text += &format!("%c{at} = icmp eq i64 %round, {}\nbr i1 %c{at}, label %t{at}, label %b{next}\n", at % 3);
        text += &format!("t{at}:\n%s{at} = load volatile i64, ptr @sum\n%a{at} = add i64 %s{at}, %v{at}\n");
        text += &format!("store volatile i64 %a{at}, ptr @sum\nbr label %b{next}\nb{next}:\n");
    }
    text += "%next = add i64 %round, 1\n%again = icmp ult i64 %next, 3\nbr i1 %again, label %b0, label %done\n";
    let sum: usize = (3..count + 3).sum();
    text + &format!(
        "done:\n%s = load i64, ptr @sum\n%w = icmp ne i64 %s, {sum}\n%r = zext i1 %w to i32\nret i32 %r\n}}\n"
    )
}

#[test]
fn code_is_right_past_the_limits_of_effort() {
    use conformance::{Run, Scratch, limpid, tool};
    let scratch = Scratch::default();
    let (source, object) = (scratch.write("long.ll", many_long_ranges(700)), scratch.path("long.o"));
    let flags = ["llc", "-O2", "-filetype=obj", "-relocation-model=pic", "-verify-machineinstrs", "-stats", "-o"];
    let statistics = limpid().args(flags).arg(&object).arg(&source).stderr_text();
    assert!(statistics.contains("long live ranges widened or spilled"), "{statistics}");
    tool("cc").arg(&object).arg("-o").arg(scratch.path("long")).succeeds();
    tool(scratch.path("long")).succeeds();
}
