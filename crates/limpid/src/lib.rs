//! A back end for LLVM IR: bitcode or text in, an ELF object or assembly out, with no LLVM inside.
//!
//! A front end builds its module with [`ir`] and calls [`compile_module`]. Or it prints or serializes its module, and
//! calls [`compile`]:
//!
//! ```
//! let ir = r#"
//!     target triple = "x86_64-unknown-linux-gnu"
//!
//!     define i32 @square(i32 %x) {
//!       %product = mul i32 %x, %x
//!       ret i32 %product
//!     }
//! "#;
//! let options = limpid::Options::new().opt_level(limpid::OptLevel::O0).position_independent(true);
//! let output = limpid::compile(ir.as_bytes(), &options)?;
//! assert!(output.bytes.starts_with(b"\x7fELF"));
//! assert_eq!(output.counters["isel.NumFastIselSuccess"], 2);
//!
//! let error = limpid::compile(b"define i32 @f() {\n  ret i32 %nothing\n}", &options).unwrap_err();
//! assert_eq!(error.kind(), limpid::ErrorKind::InvalidInput);
//! assert_eq!(error.line(), Some(2));
//! # Ok::<(), limpid::Error>(())
//! ```
//!
//! [`jit`] runs a module in this process instead.
//!
//! The library returns errors. Outside the JIT it does not print, exit or keep global state, and the same input and
//! options give the same bytes on any number of threads. It touches no file, except those that assembly includes if
//! `-I` is given.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
// For the C API, which is a crate of its own.
#[doc(hidden)]
pub mod driver;
pub mod ir;
#[cfg(jit)]
pub mod jit;
pub mod properties;

mod error;
#[cfg(feature = "explorer")]
mod explorer;
mod flags;
mod options;

use std::collections::BTreeMap;

pub use error::{Error, ErrorKind};
pub use options::{Format, OptLevel, Options};

/// What [`compile`] makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The object file, or the assembly text.
    pub bytes: Vec<u8>,
    /// The counters that are not zero, under the names that `-stats-json` gives them.
    pub counters: BTreeMap<String, u64>,
    /// Warnings, such as of an unknown processor or of a frame past its limit: the flags' first, then each function's.
    pub warnings: Vec<String>,
}

/// Compiles one module, given as bitcode or as textual IR.
pub fn compile(input: &[u8], options: &Options) -> Result<Output, Error> {
    compile_source(driver::Source::read(input)?, options)
}

/// Compiles a module that was built with [`ir`].
pub fn compile_module(module: ir::Module, options: &Options) -> Result<Output, Error> {
    compile_source(driver::Source::from_builder(module)?, options)
}

fn compile_source(mut source: driver::Source<'_>, options: &Options) -> Result<Output, Error> {
    driver::optimize(&mut source, &options.job, &mut drop)?;
    let mut compiled = driver::compile(&source, &options.job, &mut |_| {})?;
    let rows = compiled.statistics.rows().into_iter();
    let counters = rows.map(|row| (row.key(), row.value)).collect();
    let mut output = Output { bytes: Vec::new(), counters, warnings: std::mem::take(&mut compiled.warnings) };
    compiled.write(&mut output.bytes)?;
    Ok(output)
}
