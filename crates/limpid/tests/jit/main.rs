//! The JIT, through its public interface. The filetests also run their programs in it.

#![expect(unsafe_code, reason = "the tests call what they compile")]

mod lifetime;
mod linking;
mod stubs;
mod threads;

use std::sync::Mutex;

use limpid::jit::{Jit, Module, Options};

fn add(jit: &Jit, ir: &str) -> Module {
    unsafe { jit.add(ir) }.unwrap()
}

/// Calls a function of the type `i64 ()`.
fn call(jit: &Jit, name: &str) -> i64 {
    let symbol = jit.lookup(name).unwrap();
    unsafe { symbol.cast::<extern "C" fn() -> i64>()() }
}

/// A function that returns a constant.
fn constant(linkage: &str, name: &str, value: i64) -> String {
    format!("define {linkage} i64 @{name}() {{\n ret i64 {value}\n}}\n")
}

/// A function that returns what another does, which it declares.
fn forwarder(name: &str, callee: &str) -> String {
    format!("declare i64 @{callee}()\ndefine i64 @{name}() {{\n %x = call i64 @{callee}()\n ret i64 %x\n}}\n")
}

/// Each way to load a module.
fn every_loading() -> [Options; 4] {
    let optimized = Options::new().opt_level(limpid::OptLevel::O2);
    [Options::new(), Options::new().lazy(true), Options::new().recompilable(true), optimized]
}

/// What modules have passed to `@note(ptr @log, i64)`.
#[derive(Default)]
struct Log(Mutex<Vec<i64>>);

const LOG: &str = "@log = external global i8\ndeclare void @note(ptr, i64)\n";

impl Log {
    fn attach(jit: &Jit) -> &'static Log {
        extern "C" fn note(log: &Log, value: i64) {
            log.0.lock().unwrap().push(value);
        }
        let log: &Log = Box::leak(Box::default());
        jit.define("log", std::ptr::from_ref(log).cast()).unwrap();
        jit.define("note", note as *const ()).unwrap();
        log
    }

    fn take(&self) -> Vec<i64> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

/// A function that logs a number.
fn noter(name: &str, value: i64) -> String {
    format!("define internal void @{name}() {{\n call void @note(ptr @log, i64 {value})\n ret void\n}}\n")
}
