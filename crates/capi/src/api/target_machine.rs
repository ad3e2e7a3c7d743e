//! TargetMachine.h: targets, their settings, and object files and assembly.

use limpid::Format;
use limpid::driver::{self, CodeModel, Compiled, Job, Source};
use limpid_target::{OptLevel, RelocationModel};

use super::core::{LLVMDSWarning, write_file};
use super::prelude::*;
use super::target::LLVMTargetDataRef;
use crate::codegen::machine::{Machine, Settings, TARGETS, Target};
use crate::codegen::triple;
use crate::ir;

pub type LLVMTargetRef = &'static Target;
pub type LLVMTargetMachineRef = Owned<Machine>;
pub type LLVMTargetMachineOptionsRef = Owned<Settings>;

c_enum! {
    LLVMCodeGenOptLevel {
        LLVMCodeGenLevelNone = 0, LLVMCodeGenLevelLess = 1, LLVMCodeGenLevelDefault = 2, LLVMCodeGenLevelAggressive = 3,
    }
}
c_enum! {
    LLVMRelocMode {
        LLVMRelocDefault = 0, LLVMRelocStatic = 1, LLVMRelocPIC = 2, LLVMRelocDynamicNoPic = 3, LLVMRelocROPI = 4,
        LLVMRelocRWPI = 5, LLVMRelocROPI_RWPI = 6,
    }
}
c_enum! {
    LLVMCodeModel {
        LLVMCodeModelDefault = 0, LLVMCodeModelJITDefault = 1, LLVMCodeModelTiny = 2, LLVMCodeModelSmall = 3,
        LLVMCodeModelKernel = 4, LLVMCodeModelMedium = 5, LLVMCodeModelLarge = 6,
    }
}
c_enum! { LLVMCodeGenFileType { LLVMAssemblyFile = 0, LLVMObjectFile = 1 } }
c_enum! {
    LLVMGlobalISelAbortMode {
        LLVMGlobalISelAbortEnable = 0, LLVMGlobalISelAbortDisable = 1, LLVMGlobalISelAbortDisableWithDiag = 2,
    }
}

pub fn opt_level(level: c_uint) -> OptLevel {
    [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3][level.min(3) as usize]
}

pub fn lower(module: ir::Module) -> Result<Source<'static>, String> {
    module.lower(false).map(|(tables, bodies)| Source::from_memory(tables, bodies))
}

/// The optimizer runs only if a global flag has asked for that.
pub fn compile<'m>(source: &'m mut Source, job: &Job) -> Result<Compiled<'m>, String> {
    driver::optimize(source, job, &mut drop).map_err(|error| error.to_string())?;
    driver::compile(source, job, &mut |_| {}).map_err(|error| error.to_string())
}

/// Clients pass all the features of a processor, most of which no code of limpid's needs.
pub fn telling_warnings<'a>(compiled: &'a Compiled) -> impl Iterator<Item = &'a String> {
    compiled.warnings.iter().filter(|warning| !warning.starts_with("ignoring features"))
}

unsafe fn emit(machine: &Machine, module: ir::Module, kind: LLVMCodeGenFileType) -> Result<Vec<u8>, String> {
    let format = if kind == LLVMAssemblyFile { Format::Assembly } else { Format::Object };
    let job = Job { format, ..machine.object_job()? };
    module.layout.replace(machine.data_layout());
    let mut source = guard(|| lower(module))?;
    let mut compiled = compile(&mut source, &job)?;
    telling_warnings(&compiled).for_each(|warning| diagnose(module.context, LLVMDSWarning, warning));
    let mut bytes = Vec::new();
    compiled.write(&mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetFirstTarget() -> Option<LLVMTargetRef> {
    TARGETS.first()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNextTarget(target: LLVMTargetRef) -> Option<LLVMTargetRef> {
    TARGETS.iter().skip_while(|other| other.name != target.name).nth(1)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTargetFromName(name: *const c_char) -> Option<LLVMTargetRef> {
    TARGETS.iter().find(|target| target.name.to_bytes() == c_str(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTargetFromTriple(
    triple: *const c_char,
    out_target: *mut Option<LLVMTargetRef>,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    let found = Target::of_triple(&c_text(triple));
    set(out_target, found.as_ref().ok().copied());
    status(found.map(drop), out_message)
}

family! {
    fn(target: LLVMTargetRef) -> *const c_char;
    LLVMGetTargetName => target.name.as_ptr(),
    LLVMGetTargetDescription => target.description.as_ptr(),
}

family! {
    fn(target: LLVMTargetRef) -> LLVMBool;
    LLVMTargetHasJIT => target.arch.is_some().into(),
    LLVMTargetHasTargetMachine => target.arch.is_some().into(),
    LLVMTargetHasAsmBackend => target.arch.is_some().into(),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateTargetMachineOptions() -> LLVMTargetMachineOptionsRef {
    Owned::new(Settings::default())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeTargetMachineOptions(options: Option<LLVMTargetMachineOptionsRef>) {
    Owned::dispose(options);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMTargetMachineOptionsSetCPU(mut options: LLVMTargetMachineOptionsRef, cpu: *const c_char) {
    options.cpu = c_text(cpu);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMTargetMachineOptionsSetFeatures(
    mut options: LLVMTargetMachineOptionsRef,
    features: *const c_char,
) {
    options.features = c_text(features);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMTargetMachineOptionsSetABI(mut options: LLVMTargetMachineOptionsRef, abi: *const c_char) {
    options.abi = c_text(abi);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMTargetMachineOptionsSetCodeGenOptLevel(
    mut options: LLVMTargetMachineOptionsRef,
    level: LLVMCodeGenOptLevel,
) {
    options.level = opt_level(level);
}

fn relocation_model(mode: LLVMRelocMode) -> Result<RelocationModel, &'static str> {
    match mode {
        LLVMRelocDefault | LLVMRelocStatic => Ok(RelocationModel::Static),
        LLVMRelocPIC | LLVMRelocDynamicNoPic => Ok(RelocationModel::Pic),
        _ => Err("a relocation model other than static and PIC"),
    }
}

fn code_model(model: LLVMCodeModel) -> Result<Option<CodeModel>, &'static str> {
    match model {
        LLVMCodeModelDefault | LLVMCodeModelJITDefault => Ok(None),
        LLVMCodeModelTiny | LLVMCodeModelSmall => Ok(Some(CodeModel::Small)),
        LLVMCodeModelMedium => Ok(Some(CodeModel::Medium)),
        _ => Err("a code model other than small and medium"),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMTargetMachineOptionsSetRelocMode(
    mut options: LLVMTargetMachineOptionsRef,
    mode: LLVMRelocMode,
) {
    options.relocation_model = relocation_model(mode);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMTargetMachineOptionsSetCodeModel(
    mut options: LLVMTargetMachineOptionsRef,
    model: LLVMCodeModel,
) {
    options.code_model = code_model(model);
}

unsafe fn create(target: LLVMTargetRef, triple: *const c_char, settings: Settings) -> Option<LLVMTargetMachineRef> {
    target.arch.map(|_| Owned::new(Machine { target, triple: c_text(triple), settings }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateTargetMachineWithOptions(
    target: LLVMTargetRef,
    triple: *const c_char,
    options: LLVMTargetMachineOptionsRef,
) -> Option<LLVMTargetMachineRef> {
    create(target, triple, (*options).clone())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateTargetMachine(
    target: LLVMTargetRef,
    triple: *const c_char,
    cpu: *const c_char,
    features: *const c_char,
    level: LLVMCodeGenOptLevel,
    mode: LLVMRelocMode,
    model: LLVMCodeModel,
) -> Option<LLVMTargetMachineRef> {
    let settings = Settings {
        cpu: c_text(cpu),
        features: c_text(features),
        level: opt_level(level),
        relocation_model: relocation_model(mode),
        code_model: code_model(model),
        ..Settings::default()
    };
    create(target, triple, settings)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeTargetMachine(machine: Option<LLVMTargetMachineRef>) {
    Owned::dispose(machine);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTargetMachineTarget(machine: LLVMTargetMachineRef) -> LLVMTargetRef {
    machine.target
}

family! {
    fn(machine: LLVMTargetMachineRef) -> *mut c_char;
    LLVMGetTargetMachineTriple => message(&machine.triple),
    LLVMGetTargetMachineCPU => message(&machine.settings.cpu),
    LLVMGetTargetMachineFeatureString => message(&machine.settings.features),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateTargetDataLayout(machine: LLVMTargetMachineRef) -> LLVMTargetDataRef {
    Box::into_raw(Box::new(machine.data_layout()))
}

/// It can only be turned on. Without it, the level decides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetTargetMachineFastISel(mut machine: LLVMTargetMachineRef, on: LLVMBool) {
    machine.settings.fast_isel = (on != 0).then_some(true);
}

family! {
    fn(_machine: LLVMTargetMachineRef, _on: LLVMBool) -> ();
    /// Does nothing: assembly output has no commentary.
    LLVMSetTargetMachineAsmVerbosity => (),
    /// Does nothing: there is no such selector.
    LLVMSetTargetMachineGlobalISel => (),
    /// Does nothing: there is no such pass.
    LLVMSetTargetMachineMachineOutliner => (),
}

/// Does nothing: there is no such selector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetTargetMachineGlobalISelAbort(
    _machine: LLVMTargetMachineRef,
    _mode: LLVMGlobalISelAbortMode,
) {
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMTargetMachineEmitToFile(
    machine: LLVMTargetMachineRef,
    module: LLVMModuleRef,
    path: *const c_char,
    kind: LLVMCodeGenFileType,
    out_message: *mut *mut c_char,
) -> LLVMBool {
    status(emit(&machine, module, kind).and_then(|bytes| write_file(path, &bytes)), out_message)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMTargetMachineEmitToMemoryBuffer(
    machine: LLVMTargetMachineRef,
    module: LLVMModuleRef,
    kind: LLVMCodeGenFileType,
    out_message: *mut *mut c_char,
    out_buffer: *mut LLVMMemoryBufferRef,
) -> LLVMBool {
    set(out_buffer, std::ptr::null_mut());
    status(emit(&machine, module, kind).map(|bytes| set(out_buffer, MemoryBuffer::export(bytes, b""))), out_message)
}

family! {
    fn() -> *mut c_char;
    LLVMGetDefaultTargetTriple => message(driver::HOST_TRIPLE),
    /// On x86-64 this is the level, such as `x86-64-v3`, and on AArch64 it is `generic`.
    LLVMGetHostCPUName => message(driver::host_processor().0),
    /// Only those that limpid can use.
    LLVMGetHostCPUFeatures => message(driver::host_processor().1),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMNormalizeTargetTriple(triple: *const c_char) -> *mut c_char {
    message(triple::normalize(&c_text(triple)))
}

/// Does nothing, as the old pass managers run nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddAnalysisPasses(_machine: LLVMTargetMachineRef, _manager: LLVMPassManagerRef) {}
