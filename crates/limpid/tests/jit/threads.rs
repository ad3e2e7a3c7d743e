//! Thread-locals, and many threads in one JIT.

use limpid::jit::Jit;

use crate::{LOG, Log, add, call, constant, every_loading, forwarder, noter};

#[test]
fn each_thread_and_each_module_has_fresh_thread_locals() {
    let definer = "@count = thread_local global i64 10, align 256";
    let user = "@count = external thread_local(initialexec) global i64
                define i64 @next() {
                  %at = call ptr @llvm.threadlocal.address(ptr @count)
                  %old = atomicrmw add ptr %at, i64 1 monotonic
                  ret i64 %old
                }";
    for options in every_loading() {
        let jit = Jit::with_options(options);
        for _ in 0..2 {
            let modules = [add(&jit, definer), add(&jit, user)];
            assert_eq!([call(&jit, "next"), call(&jit, "next")], [10, 11]);
            assert_eq!(std::thread::scope(|scope| scope.spawn(|| call(&jit, "next")).join().unwrap()), 10);
            let count: *const i64 = unsafe { jit.lookup("count").unwrap().cast() };
            assert_eq!((unsafe { *count }, count as usize % 256), (12, 0));
            modules.into_iter().for_each(|module| module.remove());
        }
    }
}

#[test]
fn a_thread_local_of_the_process_is_each_threads_own() {
    let jit = Jit::new();
    let ir = "@errno = external thread_local global i32
              declare ptr @__errno_location()
              define i64 @distance() {
                %real = call ptr @__errno_location()
                %found = call ptr @llvm.threadlocal.address(ptr @errno)
                %a = ptrtoint ptr %real to i64
                %b = ptrtoint ptr %found to i64
                %difference = sub i64 %a, %b
                ret i64 %difference
              }";
    add(&jit, ir);
    assert_eq!(call(&jit, "distance"), 0);
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| call(&jit, "distance")).join().unwrap()), 0);
}

#[test]
fn a_threads_destructors_run_only_while_their_module_is_there() {
    let jit = Jit::new();
    let log = Log::attach(&jit);
    let register = "declare i32 @__cxa_thread_atexit_impl(ptr, ptr, ptr)
                    define i64 @register() {\n call i32 @__cxa_thread_atexit_impl(ptr @end, ptr null, ptr null)\n ret i64 0\n}";
    let module = add(&jit, &[LOG, &noter("end", 1), register].concat());
    std::thread::scope(|scope| scope.spawn(|| call(&jit, "register")).join().unwrap());
    assert_eq!(log.take(), [1]);

    let step = std::sync::Barrier::new(2);
    std::thread::scope(|scope| {
        let thread = scope.spawn(|| (call(&jit, "register"), step.wait(), step.wait()));
        step.wait();
        module.remove();
        step.wait();
        thread.join().unwrap();
    });
    assert!(log.take().is_empty());
}

#[test]
fn threads_add_run_and_remove_at_once() {
    for options in every_loading() {
        let jit = Jit::with_options(options);
        add(&jit, &forwarder("shared", "base"));
        add(&jit, &constant("", "base", 3));
        let work = |thread: i64| {
            for round in 0..25 {
                let name = format!("f{thread}");
                let own = constant("", &format!("own{thread}"), round) + &constant("linkonce_odr", "inline", 4);
                let module = add(&jit, &(forwarder(&name, "shared") + &own));
                assert_eq!(
                    [call(&jit, &name), call(&jit, &format!("own{thread}")), call(&jit, "inline")],
                    [3, round, 4]
                );
                module.remove();
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|thread| drop(scope.spawn(move || work(thread)))));
    }
}
