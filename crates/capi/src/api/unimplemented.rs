//! The functions that link but do nothing here, and cannot return an error. Each aborts with its name. The manual
//! lists them.

use super::prelude::*;

macro_rules! aborting {
    ($header:literal; $($(#[$doc:meta])* fn $name:ident($($parameter:ident: $ty:ty),* $(,)?) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($(_: $ty),*) $(-> $result)? {
            fatal(concat!(stringify!($name), " is not implemented by limpid"))
        }
    )*};
}

aborting! {
    "Analysis.h";
    /// Not implemented: `limpid explain` draws a function's blocks.
    fn LLVMViewFunctionCFG(function: LLVMValueRef);
    /// Not implemented: `limpid explain` draws a function's blocks.
    fn LLVMViewFunctionCFGOnly(function: LLVMValueRef);
}
