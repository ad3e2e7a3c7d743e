//! `LLVMIsA…`: each gives the value if it is of that class, and otherwise null.

use limpid_ir::Opcode::{self, *};
use limpid_ir::metadata::NodeKind;

use super::enums::*;
use super::values::LLVMGetValueKind;
use crate::api::prelude::*;
use crate::ir::{Kind, Md, Value, intrinsics};

fn of_kind(value: Option<Value>, kinds: &[Kind]) -> Option<Value> {
    value.filter(|value| kinds.contains(&value.kind()))
}

unsafe fn constant(value: Option<Value>, kind: LLVMValueKind) -> Option<Value> {
    value.filter(|&value| LLVMGetValueKind(value) == kind)
}

fn instruction(value: Option<Value>, test: impl Fn(Opcode) -> bool) -> Option<Value> {
    of_kind(value, &[Kind::Instruction]).filter(|inst| test(inst.opcode()))
}

fn one_of(value: Option<Value>, opcodes: &[Opcode]) -> Option<Value> {
    instruction(value, |opcode| opcodes.contains(&opcode))
}

/// A call of an intrinsic whose name, after `llvm.`, starts with one of `stems`.
fn intrinsic(value: Option<Value>, stems: &[&str]) -> Option<Value> {
    let name = one_of(value, &[Call])?.callee().filter(|callee| callee.kind() == Kind::Function)?.name();
    let stem = intrinsics::lookup(&name).map_or(&*name, |it| it.name.as_bytes()).strip_prefix(b"llvm.")?;
    let is_plain = stems == [""] || !stem.ends_with(b".atomic");
    value.filter(|_| is_plain && stems.iter().any(|it| stem.starts_with(it.as_bytes())))
}

fn metadata(value: Option<Value>, test: fn(Md) -> bool) -> Option<Value> {
    of_kind(value, &[Kind::Metadata]).filter(|value| test(value.as_metadata()))
}

family! {
    fn(value: Option<LLVMValueRef>) -> Option<LLVMValueRef>;
    LLVMIsAArgument => of_kind(value, &[Kind::Argument]),
    LLVMIsABasicBlock => of_kind(value, &[Kind::Block]),
    LLVMIsAInlineAsm => of_kind(value, &[Kind::InlineAsm]),
    LLVMIsAUser => value.filter(|value| value.kind() >= Kind::Instruction),
    LLVMIsAConstant => value.filter(|value| value.is_constant()),
    LLVMIsABlockAddress => of_kind(value, &[Kind::BlockAddress]),
    LLVMIsAConstantDataSequential => of_kind(value, &[Kind::Data]),
    LLVMIsAConstantAggregateZero => constant(value, LLVMConstantAggregateZeroValueKind),
    LLVMIsAConstantArray => constant(value, LLVMConstantArrayValueKind),
    LLVMIsAConstantDataArray => constant(value, LLVMConstantDataArrayValueKind),
    LLVMIsAConstantDataVector => constant(value, LLVMConstantDataVectorValueKind),
    LLVMIsAConstantExpr => constant(value, LLVMConstantExprValueKind),
    LLVMIsAConstantFP => constant(value, LLVMConstantFPValueKind),
    LLVMIsAConstantInt => constant(value, LLVMConstantIntValueKind),
    LLVMIsAConstantPointerNull => constant(value, LLVMConstantPointerNullValueKind),
    LLVMIsAConstantStruct => constant(value, LLVMConstantStructValueKind),
    LLVMIsAConstantTokenNone => constant(value, LLVMConstantTokenNoneValueKind),
    LLVMIsAConstantVector => constant(value, LLVMConstantVectorValueKind),
    LLVMIsAConstantPtrAuth => constant(value, LLVMConstantPtrAuthValueKind),
    LLVMIsAGlobalValue => value.filter(|value| value.is_global()),
    LLVMIsAGlobalObject => of_kind(value, &[Kind::Function, Kind::Variable, Kind::IFunc]),
    LLVMIsAGlobalAlias => of_kind(value, &[Kind::Alias]),
    LLVMIsAFunction => of_kind(value, &[Kind::Function]),
    LLVMIsAGlobalVariable => of_kind(value, &[Kind::Variable]),
    LLVMIsAGlobalIFunc => of_kind(value, &[Kind::IFunc]),
    LLVMIsAUndefValue => value.filter(|value| value.is_undefined()),
    LLVMIsAPoisonValue => of_kind(value, &[Kind::Poison]),
    LLVMIsAInstruction => of_kind(value, &[Kind::Instruction]),
    LLVMIsATerminatorInst => instruction(value, Opcode::is_terminator),
    LLVMIsABinaryOperator => instruction(value, Opcode::is_binary),
    LLVMIsACastInst => instruction(value, Opcode::is_cast),
    LLVMIsAUnaryInstruction =>
        LLVMIsACastInst(value).or(one_of(value, &[FNeg, Alloca, Load, VAArg, ExtractValue, Freeze])),
    LLVMIsACmpInst => one_of(value, &[ICmp, FCmp]),
    LLVMIsAFuncletPadInst => one_of(value, &[CatchPad, CleanupPad]),
    LLVMIsAUnaryOperator => one_of(value, &[FNeg]),
    LLVMIsAPHINode => one_of(value, &[PHI]),
    LLVMIsABranchInst => one_of(value, &[Br]),
    LLVMIsAReturnInst => one_of(value, &[Ret]),
    LLVMIsACleanupReturnInst => one_of(value, &[CleanupRet]),
    LLVMIsACatchReturnInst => one_of(value, &[CatchRet]),
    LLVMIsACallInst => one_of(value, &[Call]),
    LLVMIsAFCmpInst => one_of(value, &[FCmp]),
    LLVMIsAICmpInst => one_of(value, &[ICmp]),
    LLVMIsAExtractElementInst => one_of(value, &[ExtractElement]),
    LLVMIsAGetElementPtrInst => one_of(value, &[GetElementPtr]),
    LLVMIsAInsertElementInst => one_of(value, &[InsertElement]),
    LLVMIsAInsertValueInst => one_of(value, &[InsertValue]),
    LLVMIsALandingPadInst => one_of(value, &[LandingPad]),
    LLVMIsASelectInst => one_of(value, &[Select]),
    LLVMIsAShuffleVectorInst => one_of(value, &[ShuffleVector]),
    LLVMIsAStoreInst => one_of(value, &[Store]),
    LLVMIsAIndirectBrInst => one_of(value, &[IndirectBr]),
    LLVMIsAInvokeInst => one_of(value, &[Invoke]),
    LLVMIsASwitchInst => one_of(value, &[Switch]),
    LLVMIsAUnreachableInst => one_of(value, &[Unreachable]),
    LLVMIsAResumeInst => one_of(value, &[Resume]),
    LLVMIsACatchSwitchInst => one_of(value, &[CatchSwitch]),
    LLVMIsACallBrInst => one_of(value, &[CallBr]),
    LLVMIsACatchPadInst => one_of(value, &[CatchPad]),
    LLVMIsACleanupPadInst => one_of(value, &[CleanupPad]),
    LLVMIsAAllocaInst => one_of(value, &[Alloca]),
    LLVMIsAAddrSpaceCastInst => one_of(value, &[AddrSpaceCast]),
    LLVMIsABitCastInst => one_of(value, &[BitCast]),
    LLVMIsAFPExtInst => one_of(value, &[FPExt]),
    LLVMIsAFPToSIInst => one_of(value, &[FPToSI]),
    LLVMIsAFPToUIInst => one_of(value, &[FPToUI]),
    LLVMIsAFPTruncInst => one_of(value, &[FPTrunc]),
    LLVMIsAIntToPtrInst => one_of(value, &[IntToPtr]),
    LLVMIsAPtrToIntInst => one_of(value, &[PtrToInt]),
    LLVMIsASExtInst => one_of(value, &[SExt]),
    LLVMIsASIToFPInst => one_of(value, &[SIToFP]),
    LLVMIsATruncInst => one_of(value, &[Trunc]),
    LLVMIsAUIToFPInst => one_of(value, &[UIToFP]),
    LLVMIsAZExtInst => one_of(value, &[ZExt]),
    LLVMIsAExtractValueInst => one_of(value, &[ExtractValue]),
    LLVMIsALoadInst => one_of(value, &[Load]),
    LLVMIsAVAArgInst => one_of(value, &[VAArg]),
    LLVMIsAFreezeInst => one_of(value, &[Freeze]),
    LLVMIsAAtomicCmpXchgInst => one_of(value, &[AtomicCmpXchg]),
    LLVMIsAAtomicRMWInst => one_of(value, &[AtomicRMW]),
    LLVMIsAFenceInst => one_of(value, &[Fence]),
    LLVMIsAIntrinsicInst => intrinsic(value, &[""]),
    LLVMIsADbgInfoIntrinsic => intrinsic(value, &["dbg."]),
    LLVMIsADbgVariableIntrinsic => intrinsic(value, &["dbg.declare", "dbg.value", "dbg.assign"]),
    LLVMIsADbgDeclareInst => intrinsic(value, &["dbg.declare"]),
    LLVMIsADbgLabelInst => intrinsic(value, &["dbg.label"]),
    LLVMIsAMemIntrinsic => intrinsic(value, &["memcpy", "memmove", "memset"]),
    LLVMIsAMemCpyInst => intrinsic(value, &["memcpy"]),
    LLVMIsAMemMoveInst => intrinsic(value, &["memmove"]),
    LLVMIsAMemSetInst => intrinsic(value, &["memset"]),
    LLVMIsAMDNode => metadata(value, |node| node.is_node() || node.kind == NodeKind::Value),
    LLVMIsAValueAsMetadata => metadata(value, |node| node.kind == NodeKind::Value),
    LLVMIsAMDString => metadata(value, |node| node.kind == NodeKind::String),
}
