//! OrcEE.h: the choice of a linking layer. There is one linker, which each of these gives.

use std::sync::Arc;

use super::error::{LLVMErrorRef, give};
use super::execution_engine::*;
use super::orc::{Disposable, LLVMOrcExecutionSessionRef, LLVMOrcObjectLayerRef};
use super::prelude::*;

pub type LLVMMemoryManagerCreateContextCallback = Option<unsafe extern "C" fn(context: *mut c_void) -> *mut c_void>;
pub type LLVMMemoryManagerNotifyTerminatingCallback = Option<unsafe extern "C" fn(context: *mut c_void)>;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateObjectLinkingLayerWithInProcessMemoryManager(
    out_layer: *mut LLVMOrcObjectLayerRef,
    jit: LLVMOrcExecutionSessionRef,
) -> LLVMErrorRef {
    give(out_layer, Ok(jit))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(
    jit: LLVMOrcExecutionSessionRef,
) -> LLVMOrcObjectLayerRef {
    jit
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManagerReserveAlloc(
    jit: LLVMOrcExecutionSessionRef,
    _reserves: LLVMBool,
) -> LLVMOrcObjectLayerRef {
    jit
}

/// The session takes all its memory from these callbacks from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateRTDyldObjectLinkingLayerWithMCJITMemoryManagerLikeCallbacks(
    jit: LLVMOrcExecutionSessionRef,
    context: *mut c_void,
    create_context: LLVMMemoryManagerCreateContextCallback,
    notify_terminating: LLVMMemoryManagerNotifyTerminatingCallback,
    allocate_code: LLVMMemoryManagerAllocateCodeSectionCallback,
    allocate_data: LLVMMemoryManagerAllocateDataSectionCallback,
    finalize: LLVMMemoryManagerFinalizeMemoryCallback,
    destroy: LLVMMemoryManagerDestroyCallback,
) -> LLVMOrcObjectLayerRef {
    let context = Disposable(Opaque::new(context), notify_terminating);
    let callbacks = MemoryCallbacks { allocate_code, allocate_data, finalize, destroy };
    lock(&jit.layers).memory = Some(Arc::new(move || {
        let context = &context;
        let opaque = create_context.map_or(context.0, |create| Opaque::new(create(context.0.get())));
        Arc::new(MemoryManager { opaque, callbacks })
    }));
    jit
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcRTDyldObjectLinkingLayerRegisterJITEventListener(
    jit: LLVMOrcObjectLayerRef,
    listener: Option<LLVMJITEventListenerRef>,
) {
    let tools = &mut lock(&jit.layers).tools;
    tools.debugger |= listener.is_some_and(|it| it.debugger);
    tools.perf_map |= listener.is_some_and(|it| it.perf_map);
}
