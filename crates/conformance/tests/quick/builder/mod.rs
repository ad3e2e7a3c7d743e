//! `limpid::ir`: LLVM accepts what it builds, and the programs do what they should.

mod debug_info;
mod errors;
mod instructions;
mod variables;

use std::path::PathBuf;

use conformance::producers::link;
use conformance::round_trip::{assert_same, llvm_as, llvm_text};
use conformance::{Run, Scratch, tool};
use limpid::ir::{Function, FunctionBuilder, Module, Type, Value};
use limpid::{OptLevel, Options};

/// Has LLVM verify the module's text, and find the same module in its bitcode. Returns the text.
#[track_caller]
fn verify_with_llvm(module: &Module) -> String {
    let (scratch, text) = (Scratch::default(), module.to_text().unwrap_or_else(|error| panic!("{error}")));
    let (path, bitcode) = (scratch.write("built.ll", &text), scratch.write("built.bc", module.to_bitcode().unwrap()));
    assert_eq!(tool("opt-22").args(["-passes=verify", "-disable-output"]).arg(&path).stderr_text(), "");
    assert_same(&llvm_text(&bitcode), &llvm_text(&llvm_as(&path, scratch.path("theirs.bc"))), &path);
    text
}

/// The fast tier, and the optimizer with the other.
fn tiers() -> [Options; 2] {
    let options = Options::new().position_independent(true);
    [options.clone().opt_level(OptLevel::O0), options.optimize(true)]
}

fn program(module: Module, options: &Options, scratch: &Scratch) -> PathBuf {
    let object = limpid::compile_module(module, options).unwrap_or_else(|error| panic!("{error}")).bytes;
    link(&scratch.write("built.o", object), false)
}

#[track_caller]
fn assert_prints(build: impl Fn() -> Module, expected: &str) {
    for options in tiers() {
        assert_eq!(tool(program(build(), &options, &Scratch::default())).stdout_text(), expected, "{options:?}");
    }
}

fn printf(b: &FunctionBuilder, format: &str, args: &[Value]) {
    let printf = b.declare_function_of_type("printf", b.variadic_function_type(Type::I32, &[Type::PTR]));
    b.call(printf, &[&[b.c_string(format)], args].concat());
}

#[track_caller]
fn define(module: &Module, function: Function, body: impl FnOnce(&FunctionBuilder)) -> Function {
    let b = module.define(function);
    body(&b);
    b.finish().unwrap_or_else(|error| panic!("{error}"));
    function
}

#[track_caller]
fn define_main(module: &Module, body: impl FnOnce(&FunctionBuilder)) {
    define(module, module.declare_function("main", Type::I32, &[]), |b| {
        body(b);
        b.ret(0);
    });
}

#[test]
fn a_module_can_move_to_another_thread() {
    let module = Module::new("moved");
    define_main(&module, |_| {});
    assert!(std::thread::spawn(move || module.to_text()).join().unwrap().unwrap().contains("ret i32 0"));
}
