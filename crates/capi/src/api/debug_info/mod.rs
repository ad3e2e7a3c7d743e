//! DebugInfo.h. Each function fills in the fields of one node; those that it does not name keep their defaults.

/// A node of a builder's context. It is uniqued unless a storage is given.
macro_rules! node {
    ($builder:expr, $kind:ident $fields:tt) => { node!($builder, Storage::Uniqued, $kind $fields) };
    ($builder:expr, $storage:expr, $kind:ident { $($field:ident: $value:expr),* $(,)? }) => {
        $builder.module.context.debug_node(NodeKind::$kind, $storage, &[$((Field::$field, $value.into())),*])
    };
}

mod enums;
mod getters;
mod scopes;
mod types;
mod variables;

use limpid_ir::metadata::{Field, NodeKind};

use super::prelude::*;
use crate::ir::Md;
use crate::ir::metadata::{DebugBuilder, Operand, Storage};

pub use enums::*;

impl DebugBuilder {
    /// An empty string is null.
    unsafe fn string(&self, text: *const c_char, len: usize) -> Option<Md> {
        (len > 0).then(|| self.module.context.metadata_string(bytes(text, len)))
    }

    unsafe fn tuple(&self, elements: *mut Option<Md>, count: impl TryInto<usize>) -> Md {
        self.module.context.tuple(slice(elements, count).iter().copied())
    }
}

/// Most nodes leave their scope null where it is the compile unit.
fn inner(scope: Option<Md>) -> Option<Md> {
    scope.filter(|scope| scope.kind != NodeKind::CompileUnit)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDebugMetadataVersion() -> c_uint {
    3
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetModuleDebugMetadataVersion(module: LLVMModuleRef) -> c_uint {
    module.flag(b"Debug Info Version").and_then(|flag| flag.value()?.as_int()).unwrap_or(0) as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMStripModuleDebugInfo(module: LLVMModuleRef) -> LLVMBool {
    module.strip_debug_info().into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateDIBuilder(module: LLVMModuleRef) -> LLVMDIBuilderRef {
    Owned::new(DebugBuilder::new(module))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateDIBuilderDisallowUnresolved(module: LLVMModuleRef) -> LLVMDIBuilderRef {
    LLVMCreateDIBuilder(module)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeDIBuilder(builder: Option<LLVMDIBuilderRef>) {
    Owned::dispose(builder);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderFinalize(mut builder: LLVMDIBuilderRef) {
    builder.finalize();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderFinalizeSubprogram(builder: LLVMDIBuilderRef, subprogram: LLVMMetadataRef) {
    builder.finalize_subprogram(subprogram);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderGetOrCreateArray(
    builder: LLVMDIBuilderRef,
    elements: *mut Option<LLVMMetadataRef>,
    count: usize,
) -> LLVMMetadataRef {
    builder.tuple(elements, count)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderGetOrCreateTypeArray(
    builder: LLVMDIBuilderRef,
    types: *mut Option<LLVMMetadataRef>,
    count: usize,
) -> LLVMMetadataRef {
    builder.tuple(types, count)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateDebugLocation(
    context: LLVMContextRef,
    line: c_uint,
    column: c_uint,
    scope: Option<LLVMMetadataRef>,
    inlined_at: Option<LLVMMetadataRef>,
) -> LLVMMetadataRef {
    context.location(line, column, scope, inlined_at)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMTemporaryMDNode(
    context: LLVMContextRef,
    elements: *mut Option<LLVMMetadataRef>,
    count: usize,
) -> LLVMMetadataRef {
    context.node(
        NodeKind::Tuple,
        Storage::Temporary,
        slice(elements, count).iter().copied().map(Operand::from).collect(),
    )
}

/// Does nothing: the node goes with its context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeTemporaryMDNode(_node: LLVMMetadataRef) {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMMetadataReplaceAllUsesWith(temporary: LLVMMetadataRef, replacement: LLVMMetadataRef) {
    temporary.replace_with(replacement);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetSubprogram(function: LLVMValueRef) -> Option<LLVMMetadataRef> {
    function.attachment(limpid_ir::metadata::kinds::DBG)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetSubprogram(function: LLVMValueRef, subprogram: Option<LLVMMetadataRef>) {
    function.set_attachment(limpid_ir::metadata::kinds::DBG, subprogram);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDISubprogramReplaceType(subprogram: LLVMMetadataRef, ty: Option<LLVMMetadataRef>) {
    subprogram.set(Field::Type, ty);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInstructionGetDebugLoc(inst: LLVMValueRef) -> Option<LLVMMetadataRef> {
    inst.location()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInstructionSetDebugLoc(inst: LLVMValueRef, location: Option<LLVMMetadataRef>) {
    inst.set_location(location);
}
