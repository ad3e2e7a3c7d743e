//! The boundary: one module for each of LLVM's headers, from which our own headers are generated.
//!
//! Each function means what LLVM's of the same name means, and has a comment only where there is more to say. Its
//! caller must keep LLVM's contract: handles are alive, of the right class and not null unless they are an `Option`,
//! and pointers reach as far as their lengths say. So each is unsafe as a whole.
//!
//! A panic cannot unwind out of an `extern "C"` function: it aborts, with its message. A function that can return an
//! error runs its work under [`prelude::guard`] instead.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, non_upper_case_globals)]

/// Defines a C enumeration. It is a plain number, since C may pass any.
macro_rules! c_enum {
    ($(#[$doc:meta])* $name:ident { $($enumerator:ident = $value:expr),* $(,)? }) => {
        $(#[$doc])*
        pub type $name = std::ffi::c_uint;
        $(pub const $enumerator: $name = $value;)*
    };
}

/// Defines functions that have the same prototype.
macro_rules! family {
    (fn $parameters:tt -> $result:ty; $($(#[$doc:meta])* $name:ident => $body:expr,)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name $parameters -> $result {
            $body
        }
    )*};
}

pub mod analysis;
pub mod bit_reader;
pub mod bit_writer;
pub mod comdat;
pub mod core;
pub mod debug_info;
pub mod error;
pub mod error_handling;
pub mod execution_engine;
pub mod ir_reader;
pub mod linker;
pub mod lljit;
pub mod object;
pub mod orc;
pub mod orc_ee;
pub mod pass_builder;
pub mod prelude;
pub mod support;
pub mod target;
pub mod target_machine;
pub mod types;
pub mod unimplemented;
