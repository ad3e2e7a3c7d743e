//! Constructors, destructors, and when memory goes.

use limpid::jit::Jit;

use crate::{LOG, Log, add, call, constant, every_loading, forwarder, noter};

fn structors(list: &str, entries: &[(u32, &str)]) -> String {
    let entry =
        |(priority, name): &(u32, &str)| format!("{{ i32, ptr, ptr }} {{ i32 {priority}, ptr @{name}, ptr null }}");
    let members: Vec<_> = entries.iter().map(entry).collect();
    format!(
        "@llvm.global_{list} = appending global [{} x {{ i32, ptr, ptr }}] [{}]\n",
        members.len(),
        members.join(", ")
    )
}

/// A module that logs `value` when it starts, and its negative when it ends.
fn logging(value: i64) -> String {
    let lists = structors("ctors", &[(65535, "start")]) + &structors("dtors", &[(65535, "end")]);
    [LOG, &noter("start", value), &noter("end", -value), &lists].concat()
}

/// The permissions of the mapping that holds an address.
fn permissions(address: *const ()) -> String {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let holds = |line: &&str| {
        let mut bounds = line.split([' ', '-']).map(|word| usize::from_str_radix(word, 16).unwrap());
        (bounds.next().unwrap()..bounds.next().unwrap()).contains(&(address as usize))
    };
    maps.lines().find(holds).unwrap().split(' ').nth(1).unwrap()[..3].to_owned()
}

#[test]
fn structors_run_by_priority_and_exit_handlers_at_removal() {
    let ir = [
        LOG,
        &(1..=7).map(|n| noter(&format!("n{n}"), n)).collect::<String>(),
        &structors("ctors", &[(65535, "register"), (2000, "n2"), (101, "n1")]),
        &structors("dtors", &[(101, "n7"), (65535, "n6")]),
        "@__dso_handle = external hidden global i8
         declare i32 @atexit(ptr)
         declare i32 @__cxa_atexit(ptr, ptr, ptr)
         declare i32 @__cxa_thread_atexit(ptr, ptr, ptr)
         define internal void @register() {
           call i32 @atexit(ptr @n5)
           call i32 @__cxa_atexit(ptr @n4, ptr null, ptr @__dso_handle)
           call i32 @__cxa_thread_atexit(ptr @n3, ptr null, ptr @__dso_handle)
           ret void
         }",
    ];
    for options in every_loading() {
        let jit = Jit::with_options(options);
        let log = Log::attach(&jit);
        let module = add(&jit, &ir.concat());
        assert!(log.take().is_empty());
        module.link().unwrap();
        module.link().unwrap();
        assert_eq!(log.take(), [1, 2]);
        module.remove();
        assert_eq!(log.take(), [3, 4, 5, 6, 7]);
    }
}

#[test]
fn a_removed_module_stays_while_it_is_used() {
    for options in every_loading() {
        let jit = Jit::with_options(options);
        let log = Log::attach(&jit);
        let user = add(&jit, &(logging(2) + &forwarder("f", "g")));
        let provider = add(&jit, &(logging(1) + &constant("", "g", 10)));
        let symbol = jit.lookup("f").unwrap();
        assert_eq!(log.take(), [1, 2]);

        provider.remove();
        add(&jit, &constant("", "g", 20));
        user.remove();
        assert!(jit.lookup("f").is_err());
        assert_eq!([unsafe { symbol.cast::<extern "C" fn() -> i64>()() }, call(&jit, "g")], [10, 20]);
        drop(jit);
        assert!(log.take().is_empty());
        drop(symbol);
        assert_eq!(log.take(), [-2, -1]);
    }
}

#[test]
fn modules_that_use_each_other_go_together() {
    let jit = Jit::new();
    let log = Log::attach(&jit);
    let first = add(&jit, &(logging(1) + &forwarder("a", "b")));
    let second = add(&jit, &(logging(2) + &forwarder("b", "a")));
    first.link().unwrap();
    first.remove();
    assert_eq!(log.take(), [2, 1]);
    second.remove();
    let mut ended = log.take();
    ended.sort_unstable();
    assert_eq!(ended, [-2, -1]);
}

#[test]
fn only_code_is_executable_and_only_data_is_writable() {
    let ir = constant("", "code", 0) + "@fixed = constant i64 1\n@table = constant ptr @code\n@data = global i64 1";
    for options in every_loading() {
        let jit = Jit::with_options(options);
        add(&jit, &ir);
        let found = ["code", "fixed", "table", "data"].map(|name| permissions(jit.lookup(name).unwrap().address()));
        // qemu maps code as read-only on its host, and so lists the constants after it as a part of it.
        let is_emulated = std::env::var_os("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER").is_some();
        let constant = if is_emulated && found[1] == "r-x" { "r-x" } else { "r--" };
        assert_eq!(found, ["r-x", constant, constant, "rw-"]);
    }
}

#[test]
fn pages_are_used_again_and_start_as_zeros() {
    let jit = Jit::new();
    let ir = "@zeros = global [5000 x i64] zeroinitializer
              define i64 @f() {
                %old = atomicrmw xchg ptr getelementptr (i64, ptr @zeros, i64 4000), i64 1 seq_cst
                ret i64 %old
              }";
    let mut addresses = std::collections::BTreeSet::new();
    for _ in 0..50 {
        let module = add(&jit, ir);
        assert_eq!(call(&jit, "f"), 0);
        addresses.insert(jit.lookup("f").unwrap().address());
        module.remove();
    }
    assert!(addresses.len() < 5, "{addresses:?}");
}
