//! Modules with many functions or sections, where threads and ELF's extended numbering come in.

use std::fmt::Write;

use crate::*;

/// A chain of `count` functions, each of which adds one to the next one's result.
fn chain(count: usize) -> String {
    let mut ir = format!("define i32 @f{count}() {{\n  ret i32 0\n}}\n");
    for n in 0..count {
        let call = format!("%next = call i32 @f{}()\n  %sum = add i32 %next, 1\n  ret i32 %sum", n + 1);
        writeln!(ir, "$f{n} = comdat any\ndefine linkonce_odr i32 @f{n}() comdat {{\n  {call}\n}}").unwrap();
    }
    ir
}

#[test]
fn output_and_reports_do_not_depend_on_the_threads() {
    let folder = Folder::new();
    folder.write("chain.ll", chain(700));
    for flags in ["-O0 -fast-isel-skip=Add -pass-remarks-missed=isel", "-O2 -debug-only=isel", "-O2"] {
        let with = |threads| {
            ends_with(
                0,
                &mut folder.limpid(&format!("llc {flags} -stats -filetype=obj -threads={threads} chain.ll -o -")),
            )
        };
        assert!(with(1) == with(8), "{flags}");
    }
}

#[test]
fn the_first_error_is_reported_on_any_number_of_threads() {
    let unsupported = |n| format!("define cc 10 void @bad{n}() {{\n  ret void\n}}\n");
    let ir = chain(200) + &(0..200).map(unsupported).collect::<String>();
    for threads in [1, 2, 8] {
        let options = limpid::Options::new().opt_level(limpid::OptLevel::O0).threads(threads);
        let error = limpid::compile(ir.as_bytes(), &options).unwrap_err();
        assert_eq!((error.kind(), error.function()), (limpid::ErrorKind::Unsupported, Some("bad0")));
    }
}

#[test]
fn more_sections_than_fit_in_sixteen_bits() {
    let folder = Folder::new();
    let variables: String = (0..66_000).map(|n| format!("@v{n} = global i8 {}\n", n % 100)).collect();
    folder.write(
        "many.ll",
        variables + "define i32 @main() {\n  %v = load i8, ptr @v65999\n  %s = zext i8 %v to i32\n  ret i32 %s\n}",
    );
    ends_with(99, &mut folder.limpid("run -O0 -data-sections many.ll"));
}

#[test]
fn long_fills_are_short_in_assembly_and_give_the_same_bytes() {
    let folder = Folder::new();
    let fills: String = (1..=8).map(|size| format!(".fill 9000, {size}, 0x71c30590; .long outside; ")).collect();
    let body = format!("{fills}.rept 500; .quad 0x1122334455667788, 3; .endr; .p2align 2");
    let function = format!("define void @f() {{\n  call void asm \"{body}; nop; .p2align 16\", \"\"()\n  ret void\n}}");
    folder.write("fills.ll", format!("module asm \".data; {body}\"\n{function}"));
    ends_with(0, &mut folder.limpid("llc fills.ll"));
    assert!(folder.read("fills.s").len() < 40_000, "{}", folder.read("fills.s").len());

    ends_with(0, &mut folder.limpid("llc -filetype=obj fills.ll -o direct.o"));
    ends_with(0, folder.command("cc").args(["-c", "fills.s", "-o", "assembled.o"]));
    for section in [".text", ".data"] {
        let [direct, assembled] = ["direct.o", "assembled.o"].map(|object| {
            ends_with(0, folder.command("objcopy").args(["-O", "binary", "-j", section, object, "bytes"]));
            folder.read("bytes")
        });
        assert!(direct.len() > 324_000 && direct == assembled, "{section}");
    }
}
