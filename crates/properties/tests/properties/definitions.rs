//! The definitions, quirks included, on functions that are small enough to count by eye.

use limpid_properties::{Set, Thresholds};

use crate::{assert_properties, fresh};

#[track_caller]
fn check(text: &str, expected: &[(&str, u32)]) {
    assert_properties(&fresh(text, &Thresholds::default()), "f", expected);
}

#[test]
fn the_sets_have_llvms_sizes() {
    assert_eq!((Set::Basic.properties().len(), Set::Detailed.properties().len()), (9, 49));
}

#[test]
fn operand_kinds() {
    let text = r#"
        @counter = global i64 0
        define i64 @f(i64 %extra) {
          %value = load i64, ptr @counter
          %sum = add i64 %value, 2
          %passed = call i64 asm "mov $1, $0", "=r,r"(i64 %sum)
          %total = add i64 %passed, %extra
          ret i64 %total
        }"#;
    check(
        text,
        &[
            ("ConstantIntOperandCount", 1),
            ("ConstantFPOperandCount", 0),
            ("ConstantOperandCount", 0),
            ("InstructionOperandCount", 4),
            ("BasicBlockOperandCount", 0),
            ("GlobalValueOperandCount", 1),
            ("InlineAsmOperandCount", 1),
            ("ArgumentOperandCount", 1),
            ("UnknownOperandCount", 0),
        ],
    );
}

#[test]
fn hidden_operands_count_and_switch_cases_do_not() {
    let text = "
        @g = global [2 x i32] zeroinitializer
        define ptr @f(i32 %x, <2 x i8> %v) {
          %slot = alloca i8
          %s = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> zeroinitializer
          switch i32 %x, label %out [ i32 1, label %out  i32 2, label %out ]
        out:
          ret ptr getelementptr ([2 x i32], ptr @g, i64 0, i64 0)
        }";
    let kinds = [("ConstantIntOperandCount", 1), ("ConstantOperandCount", 1), ("GlobalValueOperandCount", 1)];
    check(text, &kinds);
    check(
        text,
        &[("BasicBlockOperandCount", 3), ("CriticalEdgeCount", 3), ("BasicBlocksWithMoreThanTwoPredecessors", 1)],
    );
}

#[test]
fn unreachable_blocks_count_only_as_predecessors_and_uses() {
    let text = "
        define internal void @f() {
          br label %out
        dead:
          call void @f()
          br label %out
        out:
          ret void
        }";
    check(text, &[("BasicBlockCount", 2), ("BasicBlocksWithTwoPredecessors", 1), ("DirectCallCount", 0), ("Uses", 1)]);
}

#[test]
fn llvms_size_buckets_follow_the_running_total() {
    let blocks: String = (0..19).map(|block| format!("b{block}: br label %b{}\n", block + 1)).collect();
    let text = format!("define void @f() {{ {blocks} b19: ret void }}");
    check(&text, &[("SmallBasicBlocks", 15), ("MediumBasicBlocks", 5), ("SmallBlocksByOwnSize", 20)]);
}

#[test]
fn equal_constants_use_a_function_once() {
    let text = "
        @a = global [2 x ptr] [ptr @f, ptr @f]
        @b = global [2 x ptr] [ptr @f, ptr @f]
        @c = global ptr @f
        define i64 @g() { ret i64 ptrtoint (ptr @f to i64) }
        define i64 @f() { ret i64 ptrtoint (ptr @f to i64) }";
    check(text, &[("Uses", 1 + 2 + 1 + 1)]);
}

#[test]
fn extended_columns_count_invokes_and_every_float() {
    let text = "
        declare double @g()
        define void @f() personality ptr @g {
          %d = invoke double @g() to label %out unwind label %pad
        pad:
          %e = landingpad i8 cleanup
          %h = fadd float 1.0, 2.0
          ret void
        out:
          ret void
        }";
    check(text, &[("DirectCallCount", 0), ("DirectCallSiteCount", 1), ("OpcodeInvokeCount", 1), ("OpcodeRetCount", 2)]);
    check(text, &[("FloatingPointInstructionCount", 1), ("AnyFloatInstructionCount", 2)]);
}
