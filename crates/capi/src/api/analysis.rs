//! Analysis.h: the verifier.

use super::prelude::*;

c_enum! {
    LLVMVerifierFailureAction {
        LLVMAbortProcessAction = 0, LLVMPrintMessageAction = 1, LLVMReturnStatusAction = 2,
    }
}

fn act(verdict: Result<(), String>, action: LLVMVerifierFailureAction, subject: &str) -> Result<(), String> {
    verdict.map_err(|error| {
        if action != LLVMReturnStatusAction {
            eprintln!("{error}");
        }
        if action == LLVMAbortProcessAction {
            fatal(format_args!("Broken {subject} found, compilation aborted!"));
        }
        error + "\n"
    })
}

/// The message describes the first fault. It is empty if there is none, and must be disposed of either way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMVerifyModule(
    module: LLVMModuleRef,
    action: LLVMVerifierFailureAction,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    let verdict = act(guard(|| module.verify()), action, "module");
    if verdict.is_ok() && !out_message.is_null() {
        out_message.write(message(""));
    }
    status(verdict, out_message)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMVerifyFunction(function: LLVMValueRef, action: LLVMVerifierFailureAction) -> LLVMBool {
    LLVMBool::from(act(guard(|| function.verify_function()), action, "function").is_err())
}
