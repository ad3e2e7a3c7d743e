//! LLVM 22's C API.
//!
//! [`ir`] is a mutable IR with LLVM's object model, in safe code. [`api`] is the boundary, with a module for each of
//! LLVM's headers. The rest of limpid never sees that IR: a module is lowered to the dense form to be compiled.

pub mod api;
pub mod codegen;
pub mod ir;

mod object_file;
