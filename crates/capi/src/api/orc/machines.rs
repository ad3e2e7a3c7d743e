//! The description of the machine that a JIT compiles for.

use crate::api::error::{LLVMErrorRef, give};
use crate::api::prelude::*;
use crate::api::target_machine::LLVMTargetMachineRef;
use crate::codegen::machine::Machine;

pub type LLVMOrcJITTargetMachineBuilderRef = Owned<Machine>;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcJITTargetMachineBuilderDetectHost(
    out_builder: *mut LLVMOrcJITTargetMachineBuilderRef,
) -> LLVMErrorRef {
    give(out_builder, Ok(Owned::new(Machine::host())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(
    machine: LLVMTargetMachineRef,
) -> LLVMOrcJITTargetMachineBuilderRef {
    machine
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeJITTargetMachineBuilder(builder: Option<LLVMOrcJITTargetMachineBuilderRef>) {
    Owned::dispose(builder);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcJITTargetMachineBuilderGetTargetTriple(
    builder: LLVMOrcJITTargetMachineBuilderRef,
) -> *mut c_char {
    message(&builder.triple)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcJITTargetMachineBuilderSetTargetTriple(
    mut builder: LLVMOrcJITTargetMachineBuilderRef,
    triple: *const c_char,
) {
    builder.triple = c_text(triple);
}
