//! Functions that are compiled on their first call, or again, and what the JIT says of its work.

use std::sync::atomic::{AtomicBool, Ordering};

use limpid::ErrorKind;
use limpid::jit::{Jit, Module, Options};

use crate::{add, call, constant};

fn compiled_functions(module: &Module) -> u64 {
    module.counters().into_iter().find(|(key, _)| key.ends_with(".NumFunctions")).map_or(0, |(_, count)| count)
}

#[test]
fn a_function_is_compiled_once_and_only_if_it_is_called() {
    let jit = Jit::with_options(Options::new().lazy(true));
    let module = add(&jit, &(constant("", "used", 1) + &constant("", "unused", 2)));
    jit.lookup("unused").unwrap();
    assert_eq!(compiled_functions(&module), 0);
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| assert_eq!(call(&jit, "used"), 1)))));
    assert_eq!(compiled_functions(&module), 1);
}

#[test]
fn a_first_call_keeps_every_argument() {
    // Each argument has its own weight in the sum. The vectors are as wide as this machine passes them.
    let types: Vec<&str> = ["i64"; 9].into_iter().chain(["<8 x i64>"; 9]).collect();
    let mut parameters = Vec::new();
    let mut arguments = Vec::new();
    let mut body = String::new();
    let mut expected = 0;
    for (index, ty) in (1..).zip(types) {
        parameters.push(format!("{ty} %p{index}"));
        if ty == "i64" {
            arguments.push(format!("i64 {index}"));
            body += &format!("%v{index} = add i64 %p{index}, 0\n");
        } else {
            arguments.push(format!("{ty} splat (i64 {index})"));
            body += &format!("%v{index} = call i64 @llvm.vector.reduce.add({ty} %p{index})\n");
        }
        body += &format!("%w{index} = mul i64 %s{}, 3\n%s{index} = add i64 %w{index}, %v{index}\n", index - 1);
        expected = expected * 3 + index * if ty == "i64" { 1 } else { 8 };
    }
    let ir = format!(
        "define i64 @callee({}) {{\n%s0 = add i64 0, 0\n{body}ret i64 %s18\n}}
         define i64 @caller() {{\n %x = call i64 @callee({})\n ret i64 %x\n}}",
        parameters.join(", "),
        arguments.join(", ")
    );
    let jit = Jit::with_options(Options::new().lazy(true));
    add(&jit, &ir);
    assert_eq!(call(&jit, "caller"), expected);
}

#[test]
fn a_mistake_in_a_lazy_text_is_an_error_at_once() {
    let jit = Jit::with_options(Options::new().lazy(true));
    let error = unsafe { jit.add("define i32 @f() {\n ret i32 %nothing\n}") }.unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::InvalidInput, Some(2)));
}

/// `@next` counts its calls through a local function that has the name of the C library's.
const COUNTER: &str = "
    @0 = internal global i64 0
    @step = private constant i64 1
    define internal i64 @labs(i64 %by) {
      %old = atomicrmw sub ptr @0, i64 %by monotonic
      ret i64 %old
    }
    define i64 @next() {
      %slot = alloca i64
      %step = load i64, ptr @step
      %by = sub i64 0, %step
      store i64 %by, ptr %slot
      %again = load i64, ptr %slot
      %old = call i64 @labs(i64 %again)
      ret i64 %old
    }
    define i64 @own_address() {
      ret i64 ptrtoint (ptr @own_address to i64)
    }";

#[test]
fn recompiling_a_running_function_keeps_its_address_and_data() {
    for options in [Options::new().lazy(true), Options::new().recompilable(true)] {
        let jit = Jit::with_options(options.remarks(true));
        let module = add(&jit, COUNTER);
        let next: extern "C" fn() -> i64 = unsafe { jit.lookup("next").unwrap().cast() };
        let is_done = AtomicBool::new(false);
        let (calls, outcomes) = std::thread::scope(|scope| {
            let caller = scope.spawn(|| {
                let calls = (0..).take_while(|&count| count < 10 || !is_done.load(Ordering::Relaxed));
                calls.inspect(|&count| assert_eq!(next(), count)).count()
            });
            let outcomes = [module.recompile(&["next"]), module.recompile_all()];
            is_done.store(true, Ordering::Relaxed);
            (caller.join().unwrap(), outcomes)
        });
        assert_eq!(outcomes.map(Result::unwrap), [1, 3]);
        assert_eq!(next(), calls as i64);
        assert_eq!(call(&jit, "own_address"), jit.lookup("own_address").unwrap().address() as i64);
        assert!(module.remarks().iter().any(|it| it.contains("'labs' inlined into 'next'")), "{:?}", module.remarks());
        assert_eq!(module.counters()["sroa.NumPromoted"], 2);
        assert!(module.recompile(&["nxet"]).unwrap_err().message().contains("no function named \"nxet\""));
    }
    assert_eq!(add(&Jit::new(), COUNTER).recompile_all().unwrap_err().kind(), ErrorKind::InvalidOption);
}

#[test]
fn calls_go_to_the_recompiled_code() {
    // Only the optimizer finds that this argument is a constant.
    let ir = "define internal i64 @known(i64 %x) {
                %is = call i1 @llvm.is.constant(i64 %x)
                %answer = zext i1 %is to i64
                ret i64 %answer
              }
              define i64 @is_optimized() {\n %x = call i64 @known(i64 3)\n ret i64 %x\n}";
    let jit = Jit::with_options(Options::new().recompilable(true));
    let module = add(&jit, ir);
    let function: extern "C" fn() -> i64 = unsafe { jit.lookup("is_optimized").unwrap().cast() };
    assert_eq!(function(), 0);
    module.recompile(&["is_optimized"]).unwrap();
    assert_eq!(function(), 1);
}

#[test]
fn perf_gets_each_functions_place() {
    let jit = Jit::with_options(Options::new().perf_map(true));
    add(&jit, &constant("", "measured", 1));
    let start = format!("{:x} ", jit.lookup("measured").unwrap().address() as usize);
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    assert!(map.lines().any(|line| line.starts_with(&start) && line.ends_with(" measured")), "{map}");
}

#[cfg(feature = "explorer")]
#[test]
fn the_explorer_shows_a_module() {
    for options in crate::every_loading() {
        let page = add(&Jit::with_options(options.explainable(true)), COUNTER).explain().unwrap();
        assert!(page.contains("own_address") && page.contains("--jit -O"));
    }
}

#[test]
fn late_code_finds_a_library_call_where_early_code_does() {
    let user = "@seven = global double 7.0\ndefine i64 @remainder() {\n %x = load volatile double, ptr @seven\n\
                %r = frem double %x, 4.0\n %i = fptosi double %r to i64\n ret i64 %i\n}";
    for options in crate::every_loading() {
        let jit = Jit::with_options(options);
        add(&jit, "define double @fmod(double, double) {\n ret double 42.0\n}");
        add(&jit, user);
        assert_eq!(call(&jit, "remainder"), 42);
    }
}
