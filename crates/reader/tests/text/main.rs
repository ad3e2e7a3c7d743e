//! The reader of text, with the printer and the verifier. The conformance tests compare the same files with LLVM.

mod damage;
mod dialects;
mod edit;

use limpid_ir::{Detail, print};
use limpid_reader::Error;

const LANGUAGE: &str = include_str!("language.ll");

/// Reads all of a module and prints it.
fn reprint(text: impl AsRef<[u8]>) -> Result<String, Error> {
    let parsed = limpid_reader::read(text.as_ref())?;
    print::module(&parsed.module, &mut *parsed.bodies.decoder(&parsed.module, Detail::ALL))
}

#[track_caller]
fn printed(text: impl AsRef<[u8]>) -> String {
    reprint(text).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn the_whole_language_prints_as_it_reads() {
    let once = printed(LANGUAGE);
    assert_eq!(printed(&once), once);
    for line in [
        "@zeros = common global [4 x i16] zeroinitializer",
        "{ i128 -170141183460469231731687303715884105728, i65 -18446744073709551616, i300 -5 }",
        "{ i8 1, ptr @own, ptr no_cfi @variadic }",
        "  %3 = udiv exact i32 %2, 3",
        "  %one = alloca %outer, align 8",
        "blockaddress(@control, %two)",
    ] {
        assert!(once.contains(line), "{line}\n{once}");
    }
}

#[test]
fn invalid_modules_are_refused_with_their_cause() {
    for (cause, module) in include_str!("invalid.txt").lines().skip(1).map(|line| line.split_once(" | ").unwrap()) {
        let error = reprint(module).expect_err(module);
        assert!(error.message().contains(cause) && error.place().is_some(), "{module}\n{error}");
    }
}

#[test]
fn an_error_points_at_its_place() {
    let error = reprint("define i32 @f() {\r\n\t%x = add i32 1, %nothing ; why\r\n  ret i32 %x\r\n}").unwrap_err();
    assert_eq!(
        error.to_string(),
        "2:18: the value '%nothing' is not defined\n %x = add i32 1, %nothing ; why\n                 ^"
    );
    let error = reprint("define i32 @f() {\n  %x = add i32 1, 1\n  ret void\n}").unwrap_err();
    assert_eq!(error.place().map(|place| (place.line, place.column)), Some((3, 3)));
}

#[test]
fn a_target_intrinsic_is_named_after_its_types() {
    for suffix in ["", ".v4i32", ".v8i16", ".v8i16.v8i16"] {
        let text = printed(format!("declare <8 x i16> @llvm.aarch64.neon.smax{suffix}(<8 x i16>, <8 x i16>)"));
        assert!(text.contains("@llvm.aarch64.neon.smax.v8i16("), "{text}");
    }
}
