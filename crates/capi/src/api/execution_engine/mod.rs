//! ExecutionEngine.h: the older interface to a JIT. There is no interpreter.

mod engine;
mod generic_values;
mod memory_managers;

use std::ptr::NonNull;
use std::sync::Arc;

use limpid_jit::Allocator;
use limpid_target::FramePointer;

pub use memory_managers::*;

use super::orc::symbol_name;
use super::prelude::*;
use super::target::LLVMTargetDataRef;
use super::target_machine::{LLVMCodeModel, LLVMCodeModelJITDefault, LLVMTargetMachineRef, opt_level};
use crate::codegen::machine::{Machine, Settings};
use crate::ir::{Kind, Value};
use engine::Engine;
use generic_values::LLVMGenericValueRef;

pub type LLVMExecutionEngineRef = &'static Engine;

#[repr(C)]
#[expect(non_snake_case)]
pub struct LLVMMCJITCompilerOptions {
    pub OptLevel: c_uint,
    pub CodeModel: LLVMCodeModel,
    pub NoFramePointerElim: LLVMBool,
    pub EnableFastISel: LLVMBool,
    pub MCJMM: Option<LLVMMCJITMemoryManagerRef>,
}

const DEFAULT_OPTIONS: LLVMMCJITCompilerOptions = LLVMMCJITCompilerOptions {
    OptLevel: 0,
    CodeModel: LLVMCodeModelJITDefault,
    NoFramePointerElim: 0,
    EnableFastISel: 0,
    MCJMM: None,
};

/// As in LLVM, the module is the engine's even if this fails.
unsafe fn create(module: LLVMModuleRef, options: LLVMMCJITCompilerOptions) -> Result<LLVMExecutionEngineRef, String> {
    let allocator = options.MCJMM.map(|manager| Arc::new(manager.take()) as Arc<dyn Allocator>);
    let fast_isel = (options.EnableFastISel != 0).then_some(true);
    let settings = Settings { level: opt_level(options.OptLevel), fast_isel, ..Settings::default() };
    let mut machine = Machine { settings, ..Machine::host() };
    if !module.triple.borrow().is_empty() {
        machine.triple = String::from_utf8_lossy(&module.triple.borrow()).into_owned();
    }
    let mut job = machine.jit_job_for_host().inspect_err(|_| module.dispose())?;
    job.codegen.frame_pointer = (options.NoFramePointerElim != 0).then_some(FramePointer::All);
    let engine = Engine::new(machine, job, allocator);
    engine.add(module);
    Ok(&*Arc::into_raw(engine))
}

/// An address, or zero. An error is kept for `LLVMExecutionEngineGetErrMsg`, and is printed since few clients ask.
fn address_or_zero(engine: &Engine, found: Result<Option<usize>, String>) -> usize {
    found
        .unwrap_or_else(|error| {
            // The client's manager may have made the module's pages read-only by the time of another attempt.
            if engine.allocator.is_some() {
                fatal(&error);
            }
            eprintln!("JIT error: {error}");
            *lock(&engine.error) = Some(error);
            None
        })
        .unwrap_or(0)
}

fn code_of(engine: &Engine, function: Value) -> usize {
    let undefined = || fatal(format_args!("undefined symbol '{}'", function.name().escape_ascii()));
    engine.address_of(function).unwrap_or_else(|error| fatal(error)).unwrap_or_else(undefined)
}

family! {
    fn() -> ();
    LLVMLinkInMCJIT => (),
    LLVMLinkInInterpreter => (),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateExecutionEngineForModule(
    out_engine: *mut LLVMExecutionEngineRef,
    module: LLVMModuleRef,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    LLVMCreateJITCompilerForModule(out_engine, module, 2, out_message)
}

/// Always fails, and as in LLVM then disposes of the module.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateInterpreterForModule(
    _out_engine: *mut LLVMExecutionEngineRef,
    module: LLVMModuleRef,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    module.dispose();
    status(Err("limpid has no interpreter: use LLVMCreateExecutionEngineForModule".to_owned()), out_message)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateJITCompilerForModule(
    out_engine: *mut LLVMExecutionEngineRef,
    module: LLVMModuleRef,
    level: c_uint,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    let created = create(module, LLVMMCJITCompilerOptions { OptLevel: level, ..DEFAULT_OPTIONS });
    status(created.map(|engine| set(out_engine, engine)), out_message)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInitializeMCJITCompilerOptions(options: *mut LLVMMCJITCompilerOptions, size: usize) {
    let defaults = DEFAULT_OPTIONS;
    options.cast::<u8>().copy_from((&raw const defaults).cast(), size.min(size_of_val(&defaults)));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateMCJITCompilerForModule(
    out_engine: *mut LLVMExecutionEngineRef,
    module: LLVMModuleRef,
    given: *mut LLVMMCJITCompilerOptions,
    size: usize,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    let mut options = DEFAULT_OPTIONS;
    if size > size_of_val(&options) {
        return status(Err("the options are those of a later version of LLVM".to_owned()), out_message);
    }
    (&raw mut options).cast::<u8>().copy_from(given.cast(), size);
    status(create(module, options).map(|engine| set(out_engine, engine)), out_message)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeExecutionEngine(engine: Option<LLVMExecutionEngineRef>) {
    engine.inspect(|&engine| drop(Arc::from_raw(engine)));
}

unsafe fn run_structors(engine: &Engine, are_destructors: bool) {
    let list: &[u8] = if are_destructors { b"llvm.global_dtors" } else { b"llvm.global_ctors" };
    for module in engine.modules().into_iter().filter(|module| module.find(list).is_some()) {
        engine.link(module).unwrap_or_else(|error| fatal(error)).run_structors(are_destructors);
    }
}

family! {
    fn(engine: LLVMExecutionEngineRef) -> ();
    LLVMRunStaticConstructors => run_structors(engine, false),
    LLVMRunStaticDestructors => run_structors(engine, true),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRunFunctionAsMain(
    engine: LLVMExecutionEngineRef,
    function: LLVMValueRef,
    argc: c_uint,
    argv: *const *const c_char,
    envp: *const *const c_char,
) -> c_int {
    type Main = unsafe extern "C" fn(c_uint, *mut *mut u8, *const *const c_char) -> c_int;
    // The program may change its arguments, and expects a null after them.
    let mut words: Vec<Vec<u8>> = slice(argv, argc).iter().map(|&word| [c_str(word), b"\0"].concat()).collect();
    let mut pointers: Vec<_> = words.iter_mut().map(Vec::as_mut_ptr).chain([std::ptr::null_mut()]).collect();
    let main = std::mem::transmute::<usize, Main>(code_of(engine, function));
    let status = main(argc, pointers.as_mut_ptr(), if envp.is_null() { &std::ptr::null() } else { envp });
    if function.source_type().result().is_void() { 0 } else { status }
}

/// The parameters and the result may be any mix of integers, pointers, `float`s and `double`s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRunFunction(
    engine: LLVMExecutionEngineRef,
    function: LLVMValueRef,
    count: c_uint,
    arguments: *mut LLVMGenericValueRef,
) -> LLVMGenericValueRef {
    let result = generic_values::call(code_of(engine, function), function.source_type(), slice(arguments, count));
    Owned::new(result.unwrap_or_else(|error| fatal(error)))
}

/// Does nothing, as in LLVM.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFreeMachineCodeForFunction(_engine: LLVMExecutionEngineRef, _function: LLVMValueRef) {}

/// Returns null, as in LLVM.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRecompileAndRelinkFunction(
    _engine: LLVMExecutionEngineRef,
    _function: LLVMValueRef,
) -> *mut c_void {
    std::ptr::null_mut()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddModule(engine: LLVMExecutionEngineRef, module: LLVMModuleRef) {
    engine.add(module);
}

/// Its code stays, and another module may define its names again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRemoveModule(
    engine: LLVMExecutionEngineRef,
    module: LLVMModuleRef,
    out_module: *mut LLVMModuleRef,
    _out_message: *mut *mut c_char,
) -> LLVMBool {
    engine.remove(module);
    set(out_module, module);
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFindFunction(
    engine: LLVMExecutionEngineRef,
    name: *const c_char,
    out_function: *mut LLVMValueRef,
) -> LLVMBool {
    let found = engine.find(c_str(name), |global| global.kind() == Kind::Function);
    found.inspect(|&function| set(out_function, function)).is_none().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetExecutionEngineTargetData(engine: LLVMExecutionEngineRef) -> LLVMTargetDataRef {
    (&raw const engine.layout).cast_mut()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetExecutionEngineTargetMachine(engine: LLVMExecutionEngineRef) -> LLVMTargetMachineRef {
    Owned::lent(NonNull::from(&engine.machine))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddGlobalMapping(
    engine: LLVMExecutionEngineRef,
    global: LLVMValueRef,
    address: *mut c_void,
) {
    address_or_zero(engine, engine.map(symbol_name(global), address as usize).map(|()| None));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetPointerToGlobal(engine: LLVMExecutionEngineRef, global: LLVMValueRef) -> *mut c_void {
    address_or_zero(engine, engine.address_of(global)) as _
}

family! {
    fn(engine: LLVMExecutionEngineRef, name: *const c_char) -> u64;
    LLVMGetGlobalValueAddress => address_or_zero(engine, engine.address_of_name(c_str(name))) as u64,
    LLVMGetFunctionAddress => address_or_zero(engine, engine.address_of_name(c_str(name))) as u64,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMExecutionEngineGetErrMsg(
    engine: LLVMExecutionEngineRef,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    status(lock(&engine.error).take().map_or(Ok(()), Err), out_message)
}
