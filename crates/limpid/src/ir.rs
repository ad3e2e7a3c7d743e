//! Builds LLVM IR in memory, for the optimizer and the code generators to take as it is.
//!
//! A [`Module`] makes types, constants and globals, and a [`FunctionBuilder`] makes instructions. Their handles are
//! `Copy` and have no lifetimes. Rust's numbers can stand for constants, and [variables](FunctionBuilder::variable)
//! become SSA values without any phis of yours:
//!
//! ```
//! use limpid::ir::{IntPredicate, Module, Type};
//!
//! let module = Module::new("example");
//! let b = module.define(module.declare_function("factorial", Type::I64, &[Type::I64]));
//! let (n, product) = (b.variable(Type::I64), b.variable(Type::I64));
//! let (test, step, done) = (b.block("test"), b.block("step"), b.block("done"));
//! b.set(n, b.param(0));
//! b.set(product, 1);
//! b.br(test);
//!
//! b.switch_to(test);
//! b.cond_br(b.icmp(IntPredicate::Sgt, b.get(n), 1), step, done);
//!
//! b.switch_to(step);
//! b.set(product, b.mul(b.get(product), b.get(n)));
//! b.set(n, b.sub(b.get(n), 1));
//! b.br(test);
//!
//! b.switch_to(done);
//! b.ret(b.get(product));
//! b.finish()?;
//!
//! assert_eq!(module.to_text()?.matches("phi i64").count(), 2);
//! let object = limpid::compile_module(module, &limpid::Options::new().optimize(true))?.bytes;
//! assert!(object.starts_with(b"\x7fELF"));
//! # Ok::<(), limpid::Error>(())
//! ```
//!
//! # Errors
//!
//! No call of a builder panics or returns an error. [`FunctionBuilder::finish`] reports the first mistake, with the
//! instruction and the line of your program that made it. The function then stays a declaration.
//!
//! ```
//! use limpid::ir::{Module, Type};
//!
//! let module = Module::new("example");
//! let b = module.define(module.declare_function("sum", Type::I32, &[Type::I32, Type::I64]));
//! b.ret(b.add(b.param(0), b.param(1)));
//! let error = b.finish().unwrap_err();
//! assert_eq!(error.function(), Some("sum"));
//! assert_eq!(error.instruction(), Some("%3 = add i32 %0, %1"));
//! assert_eq!(error.message(), "'add' cannot make 'i32' from 'i32', 'i64'");
//! ```
//!
//! # Calls, globals and debug info
//!
//! ```
//! use limpid::ir::{DebugUnit, Encoding, Module, Type};
//!
//! let module = Module::new("hello.calc");
//! let main = module.declare_function("main", Type::I32, &[]);
//! let debug = module.debug_info(DebugUnit { file: "hello.calc", producer: "calc 1.0", ..DebugUnit::default() });
//! let number = debug.basic_type("number", 8, Encoding::Float);
//! let scope = debug.subprogram(main, debug.main_file(), "main", 1, debug.function_type(None, &[]));
//!
//! let b = module.define(main);
//! b.set_location(scope, 2, 1);
//! let root = b.variable(Type::DOUBLE);
//! b.describe_variable(root, debug.local_variable(scope, "root", 2, number));
//! b.set(root, b.intrinsic("sqrt", &[b.float(Type::DOUBLE, 2.0)]));
//!
//! b.set_location(scope, 3, 1);
//! let printf = b.declare_function_of_type("printf", b.variadic_function_type(Type::I32, &[Type::PTR]));
//! b.call(printf, &[b.c_string("%g\n"), b.get(root)]);
//! b.ret(0);
//! b.finish()?;
//! assert!(module.to_text()?.contains("call double @llvm.sqrt.f64("));
//! # Ok::<(), limpid::ir::Error>(())
//! ```

pub use limpid_builder::{
    Access, Attribute, Block, DebugFile, DebugInfo, DebugScope, DebugType, DebugUnit, DebugVariable, Encoding, Error,
    FlagBehaviour, Flags, Function, FunctionBuilder, Global, InlineAsm, Member, Metadata, Module, Operand, Slot, Type,
    Value, Variable,
};
pub use limpid_ir::{
    AtomicOrdering, CallingConv, ComdatKind, FloatPredicate, IntPredicate, Linkage, RmwOp, TailKind, TlsModel,
    UnnamedAddr, Visibility,
};
