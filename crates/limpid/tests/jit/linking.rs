//! Which definition a name finds.

use limpid::ErrorKind;
use limpid::jit::Jit;

use crate::{add, call, constant, every_loading, forwarder};

#[test]
fn modules_call_each_other_in_any_order() {
    let half = |own: &str, other: &str, base: i64| {
        format!(
            "declare i64 @{other}(i64)
             define i64 @{own}(i64 %n) {{
               %done = icmp eq i64 %n, 0
               br i1 %done, label %base, label %step
             base:
               ret i64 {base}
             step:
               %m = sub i64 %n, 1
               %r = call i64 @{other}(i64 %m)
               ret i64 %r
             }}"
        )
    };
    for options in every_loading() {
        let jit = Jit::with_options(options);
        add(&jit, &half("even", "odd", 1));
        add(&jit, &half("odd", "even", 0));
        let even: extern "C" fn(i64) -> i64 = unsafe { jit.lookup("even").unwrap().cast() };
        assert_eq!([even(10), even(7)], [1, 0]);
    }
}

#[test]
fn an_undefined_symbol_is_named_and_can_be_supplied() {
    for options in every_loading() {
        let jit = Jit::with_options(options);
        add(&jit, &(forwarder("first", "second") + "declare void @declared_and_never_used()"));
        let broken = add(&jit, &forwarder("second", "no_such_function"));
        let error = jit.lookup("first").unwrap_err();
        assert_eq!((error.kind(), error.message()), (ErrorKind::Link, "undefined symbol 'no_such_function'"));
        assert_eq!(jit.lookup("absent").unwrap_err().message(), "undefined symbol 'absent'");
        broken.remove();
        add(&jit, &constant("", "second", 5));
        assert_eq!(call(&jit, "first"), 5);
    }
}

#[test]
fn a_duplicate_adds_none_of_its_names() {
    let jit = Jit::new();
    add(&jit, &constant("", "f", 1));
    let error = unsafe { jit.add(&(constant("", "g", 2) + &constant("", "f", 3))) }.unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::Link, "the symbol 'f' is already defined"));
    assert!(jit.lookup("g").is_err());
    assert_eq!(call(&jit, "f"), 1);
}

#[test]
fn a_strong_definition_beats_a_weak_one_until_that_is_in_use() {
    let jit = Jit::new();
    add(&jit, &(constant("weak", "f", 1) + "define i64 @g() {\n %x = call i64 @f()\n ret i64 %x\n}"));
    add(&jit, &constant("", "f", 2));
    assert_eq!([call(&jit, "f"), call(&jit, "g")], [2, 2]);

    add(&jit, &constant("weak", "h", 1));
    assert_eq!(call(&jit, "h"), 1);
    assert_eq!(unsafe { jit.add(&constant("", "h", 2)) }.unwrap_err().kind(), ErrorKind::Link);
}

#[test]
fn shared_variables_have_one_copy_even_when_its_module_is_removed() {
    for linkage in ["linkonce_odr dso_local", "common", "weak hidden"] {
        let counter = |name| {
            format!(
                "@count = {linkage} global i64 0
                 define i64 @{name}() {{\n %old = atomicrmw add ptr @count, i64 1 seq_cst\n ret i64 %old\n}}"
            )
        };
        for options in every_loading() {
            let jit = Jit::with_options(options);
            let first = add(&jit, &counter("a"));
            add(&jit, &counter("b"));
            assert_eq!([call(&jit, "a"), call(&jit, "b")], [0, 1]);
            first.remove();
            add(&jit, &counter("c"));
            assert_eq!([call(&jit, "b"), call(&jit, "c")], [2, 3]);
        }
    }
}

#[test]
fn far_code_and_data_are_reached_even_if_the_ir_calls_them_local() {
    static FAR: i64 = 40;
    extern "C" fn two() -> i64 {
        2
    }
    for options in every_loading() {
        let jit = Jit::with_options(options);
        jit.define("far", std::ptr::from_ref(&FAR).cast()).unwrap();
        jit.define("two", two as *const ()).unwrap();
        jit.define("nowhere", (1_usize << 46) as *const ()).unwrap();
        let ir = "@far = external dso_local global i64
                  @nowhere = external hidden global i8
                  @absent = extern_weak global i8
                  declare dso_local i64 @two()
                  define i64 @sum() {
                    %a = load i64, ptr @far
                    %b = call i64 @two()
                    %c = add i64 %a, %b
                    %d = add i64 %c, ptrtoint (ptr @nowhere to i64)
                    %e = add i64 %d, ptrtoint (ptr @absent to i64)
                    ret i64 %e
                  }";
        add(&jit, ir);
        assert_eq!(call(&jit, "sum"), (1 << 46) + 42);
    }
}

#[test]
fn aliases_and_ifuncs_serve_other_modules() {
    let ir = constant("internal", "seven", 7)
        + "@other_name = alias i64 (), ptr @seven
           @chosen = ifunc i64 (), ptr @choose
           define internal ptr @choose() {\n ret ptr @seven\n}";
    for options in every_loading() {
        let jit = Jit::with_options(options);
        add(&jit, &(forwarder("f", "other_name") + &forwarder("g", "chosen")));
        add(&jit, &ir);
        assert_eq!([call(&jit, "f"), call(&jit, "g"), call(&jit, "chosen")], [7; 3]);
        assert!(jit.lookup("seven").is_err());
    }
}

#[test]
fn a_panic_runs_the_cleanups_of_jit_frames() {
    extern "C-unwind" fn fail() {
        std::panic::resume_unwind(Box::new(17));
    }
    let ir = "@cleaned = global i64 0
              declare void @fail()
              declare i32 @__gcc_personality_v0(...)
              define internal void @inner() noinline {\n call void @fail()\n ret void\n}
              define void @outer() personality ptr @__gcc_personality_v0 {
                invoke void @inner() to label %done unwind label %clean
              clean:
                %exception = landingpad { ptr, i32 } cleanup
                store i64 1, ptr @cleaned
                resume { ptr, i32 } %exception
              done:
                ret void
              }";
    for options in every_loading() {
        let jit = Jit::with_options(options);
        jit.define("fail", fail as *const ()).unwrap();
        add(&jit, ir);
        let outer: extern "C-unwind" fn() = unsafe { jit.lookup("outer").unwrap().cast() };
        assert_eq!(std::panic::catch_unwind(|| outer()).unwrap_err().downcast_ref(), Some(&17));
        assert_eq!(unsafe { *jit.lookup("cleaned").unwrap().cast::<*const i64>() }, 1);
    }
}

#[test]
fn what_cannot_be_loaded_is_refused() {
    let refusal = |ir: &str| {
        let error = unsafe { Jit::new().add(ir) }.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        error.message().to_owned()
    };
    let other = if cfg!(target_arch = "x86_64") { "aarch64" } else { "x86_64" };
    assert!(
        refusal(&format!("target triple = \"{other}-linux-gnu\"")).starts_with(&format!("the module is for {other}"))
    );
    assert!(refusal(r#"module asm ".section .both,\22awx\22""#).ends_with("it is both writable and executable"));
}

#[test]
fn the_caller_cannot_forge_a_thread_local() {
    let error = Jit::new().define("__emutls_v.x", std::ptr::dangling()).unwrap_err();
    assert!(error.message().contains("thread-local"), "{error}");
}
