//! LLJIT.h and LLJITUtils.h: a ready-made JIT. Its main dylib also searches the process.
//!
//! As in LLVM, no function of these headers runs a module's constructors.

use std::sync::Arc;

use super::error::{LLVMErrorRef, export_error, give};
use super::orc::*;
use super::prelude::*;
use crate::codegen::machine::Machine;

pub type LLVMOrcLLJITRef = &'static Jit;
pub type LLVMOrcLLJITBuilderRef = Owned<JitBuilder>;
pub type LLVMOrcLLJITBuilderObjectLinkingLayerCreatorFunction = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        session: LLVMOrcExecutionSessionRef,
        triple: *const c_char,
    ) -> Option<LLVMOrcObjectLayerRef>,
>;

#[derive(Default)]
pub struct JitBuilder {
    machine: Option<Machine>,
    layer_creator: (LLVMOrcLLJITBuilderObjectLinkingLayerCreatorFunction, Opaque),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateLLJITBuilder() -> LLVMOrcLLJITBuilderRef {
    Owned::new(JitBuilder::default())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeLLJITBuilder(builder: Option<LLVMOrcLLJITBuilderRef>) {
    Owned::dispose(builder);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(
    mut builder: LLVMOrcLLJITBuilderRef,
    machine: LLVMOrcJITTargetMachineBuilderRef,
) {
    builder.machine = Some(machine.take());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(
    mut builder: LLVMOrcLLJITBuilderRef,
    create: LLVMOrcLLJITBuilderObjectLinkingLayerCreatorFunction,
    context: *mut c_void,
) {
    builder.layer_creator = (create, Opaque::new(context));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateLLJIT(
    out_jit: *mut LLVMOrcLLJITRef,
    builder: Option<LLVMOrcLLJITBuilderRef>,
) -> LLVMErrorRef {
    let JitBuilder { machine, layer_creator: (create_layer, context) } =
        builder.map(|it| it.take()).unwrap_or_default();
    let created = Jit::create(&machine.unwrap_or_else(Machine::host));
    // What the client asks of its layer is set in the JIT itself.
    give(out_jit, created.inspect(|jit| _ = create_layer.map(|create| create(context.get(), jit, jit.triple.as_ptr()))))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeLLJIT(jit: Option<LLVMOrcLLJITRef>) -> LLVMErrorRef {
    jit.inspect(|jit| jit.dispose());
    std::ptr::null_mut()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITGetExecutionSession(jit: LLVMOrcLLJITRef) -> LLVMOrcExecutionSessionRef {
    jit
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITGetObjLinkingLayer(jit: LLVMOrcLLJITRef) -> LLVMOrcObjectLayerRef {
    jit
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITGetObjTransformLayer(jit: LLVMOrcLLJITRef) -> LLVMOrcObjectTransformLayerRef {
    jit
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITGetIRTransformLayer(jit: LLVMOrcLLJITRef) -> LLVMOrcIRTransformLayerRef {
    jit
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITGetMainJITDylib(jit: LLVMOrcLLJITRef) -> LLVMOrcJITDylibRef {
    jit.main()
}

family! {
    fn(jit: LLVMOrcLLJITRef) -> *const c_char;
    LLVMOrcLLJITGetTripleString => jit.triple.as_ptr(),
    LLVMOrcLLJITGetDataLayoutStr => jit.layout.text.as_ptr(),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITGetGlobalPrefix(_jit: LLVMOrcLLJITRef) -> c_char {
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITMangleAndIntern(
    jit: LLVMOrcLLJITRef,
    name: *const c_char,
) -> LLVMOrcSymbolStringPoolEntryRef {
    Arc::into_raw(jit.pool.intern(mangled(name)))
}

unsafe fn mangled<'a>(name: *const c_char) -> &'a [u8] {
    let name = c_str(name);
    name.strip_prefix(&[1]).unwrap_or(name)
}

/// The object must be position-independent, and have no thread-locals.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITAddObjectFile(
    jit: LLVMOrcLLJITRef,
    dylib: LLVMOrcJITDylibRef,
    buffer: LLVMMemoryBufferRef,
) -> LLVMErrorRef {
    export_error(jit.add_object(&dylib.default_tracker(), buffer))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITAddObjectFileWithRT(
    jit: LLVMOrcLLJITRef,
    tracker: LLVMOrcResourceTrackerRef,
    buffer: LLVMMemoryBufferRef,
) -> LLVMErrorRef {
    export_error(jit.add_object(tracker, buffer))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITAddLLVMIRModule(
    jit: LLVMOrcLLJITRef,
    dylib: LLVMOrcJITDylibRef,
    module: LLVMOrcThreadSafeModuleRef,
) -> LLVMErrorRef {
    export_error(jit.add_module(&dylib.default_tracker(), module.take()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITAddLLVMIRModuleWithRT(
    jit: LLVMOrcLLJITRef,
    tracker: LLVMOrcResourceTrackerRef,
    module: LLVMOrcThreadSafeModuleRef,
) -> LLVMErrorRef {
    export_error(jit.add_module(tracker, module.take()))
}

/// If it fails for want of a symbol, it may be tried again once that is defined.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITLookup(
    jit: LLVMOrcLLJITRef,
    out_address: *mut LLVMOrcExecutorAddress,
    name: *const c_char,
) -> LLVMErrorRef {
    let name = mangled(name);
    give(out_address, jit.lookup(jit.main(), name, true).and_then(|found| found.ok_or_else(|| Jit::not_found(&[name]))))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLLJITEnableDebugSupport(jit: LLVMOrcLLJITRef) -> LLVMErrorRef {
    lock(&jit.layers).tools.debugger = true;
    std::ptr::null_mut()
}
