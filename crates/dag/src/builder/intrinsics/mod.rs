//! Calls of intrinsics. Most are one node; those on whole vectors are in [`vector`].

mod vector;

use limpid_ir::{AttrKind, Call, Constant, InstData, Intrinsic, Type, Value, verify};
use limpid_lowering::libcalls::Libcall;
use limpid_target::Error;
use smallvec::SmallVec;

use super::calls::arguments::FunctionEntry;
use super::calls::{arguments, libcalls};
use super::constrained::steps;
use super::operations::node_flags;
use super::{Builder, Result, aggregates, bytes, constrained, memory, operations, protector};
use crate::{MemRef, NodeFlags, Op, Val, Vals, Vt};

#[cold]
pub fn bad_call() -> Error {
    Error::invalid("an intrinsic is called with the wrong arguments")
}

/// The node, and how many of the call's arguments are its operands, for an intrinsic that is just that.
pub fn plain_op(intrinsic: Intrinsic) -> Option<(Op, usize)> {
    use Intrinsic::*;
    macro_rules! table {
        ($($count:literal: $($intrinsic:pat => $op:ident),*;)*) => {
            match intrinsic { $($($intrinsic => Some((Op::$op, $count)),)*)* _ => None }
        };
    }
    table! {
        1: Abs => ABS, Bitreverse => BITREVERSE, Bswap => BSWAP, Ctpop => CTPOP, Fabs => FABS, Sqrt => FSQRT,
           Floor => FFLOOR, Ceil => FCEIL, Trunc => FTRUNC, Rint => FRINT, Nearbyint => FNEARBYINT, Round => FROUND,
           Roundeven => FROUNDEVEN, Lround | Llround => LROUND, Lrint | Llrint => LRINT, Sin => FSIN, Cos => FCOS,
           Tan => FTAN, Asin => FASIN, Acos => FACOS, Atan => FATAN, Sinh => FSINH, Cosh => FCOSH, Tanh => FTANH,
           Exp => FEXP, Exp2 => FEXP2, Exp10 => FEXP10, Log => FLOG, Log2 => FLOG2, Log10 => FLOG10,
           Canonicalize => FCANONICALIZE, Sincos => FSINCOS, Modf => FMODF, Frexp => FFREXP,
           VectorReduceAdd => VECREDUCE_ADD, VectorReduceMul => VECREDUCE_MUL, VectorReduceAnd => VECREDUCE_AND,
           VectorReduceOr => VECREDUCE_OR, VectorReduceXor => VECREDUCE_XOR, VectorReduceSMax => VECREDUCE_SMAX,
           VectorReduceSMin => VECREDUCE_SMIN, VectorReduceUMax => VECREDUCE_UMAX, VectorReduceUMin => VECREDUCE_UMIN,
           VectorReduceFMax => VECREDUCE_FMAX, VectorReduceFMin => VECREDUCE_FMIN,
           VectorReduceFMaximum => VECREDUCE_FMAXIMUM, VectorReduceFMinimum => VECREDUCE_FMINIMUM;
        2: SMax => SMAX, SMin => SMIN, UMax => UMAX, UMin => UMIN, SCmp => SCMP, UCmp => UCMP, SAddSat => SADDSAT,
           UAddSat => UADDSAT, SSubSat => SSUBSAT, USubSat => USUBSAT, SShlSat => SSHLSAT, UShlSat => USHLSAT,
           SAddWithOverflow => SADDO, UAddWithOverflow => UADDO, SSubWithOverflow => SSUBO,
           USubWithOverflow => USUBO, SMulWithOverflow => SMULO, UMulWithOverflow => UMULO, Copysign => FCOPYSIGN,
           Minnum => FMINNUM, Maxnum => FMAXNUM, Minimum => FMINIMUM, Maximum => FMAXIMUM,
           Minimumnum => FMINIMUMNUM, Maximumnum => FMAXIMUMNUM, Atan2 => FATAN2, Pow => FPOW, Ldexp => FLDEXP;
        3: Fma => FMA, VectorCompress => VECTOR_COMPRESS;
    }
}

fn fixed_point_op(intrinsic: Intrinsic) -> Option<Op> {
    use Intrinsic::*;
    let all = [SMulFix, UMulFix, SMulFixSat, UMulFixSat, SDivFix, UDivFix, SDivFixSat, UDivFixSat];
    all.iter().position(|&it| it == intrinsic).map(|index| Op(Op::SMULFIX.0 + index as u16))
}

/// The value of an argument that must be a constant.
pub fn immediate(cx: &Builder, argument: Value) -> Result<u64> {
    cx.scope.as_int(argument).ok_or_else(bad_call)
}

/// The text in a metadata argument, or in its first element.
pub fn metadata_text<'a>(cx: &Builder<'a>, argument: Value) -> Result<&'a str> {
    let text = argument.as_const().and_then(|constant| match cx.scope.constant(constant) {
        Constant::Metadata(node) => {
            let node = cx.scope.module.metadata.node(node);
            str::from_utf8(node.as_string().or_else(|| node.element(0)?.as_string())?).ok()
        }
        _ => None,
    });
    text.ok_or_else(bad_call)
}

pub fn lower(
    cx: &mut Builder,
    entry: &mut FunctionEntry,
    call: Call,
    data: &InstData,
    intrinsic: Intrinsic,
) -> Result<()> {
    use Intrinsic::*;
    let inst = call.inst;
    let arguments = call.args();
    if let Some((op, count)) = plain_op(intrinsic) {
        let operands = cx.exact_all(arguments.get(..count).ok_or_else(bad_call)?)?;
        let values = operation(cx, op, data.ty, &operands, node_flags(data.flags))?;
        aggregates::define_leaves(cx, inst, &values);
        return Ok(());
    }
    match (intrinsic, arguments) {
        (LifetimeStart, _) => memory::lifetime_marker(cx, Op::LIFETIME_START, inst),
        (LifetimeEnd, _) => memory::lifetime_marker(cx, Op::LIFETIME_END, inst),
        (Memcpy | MemcpyInline | Memmove | Memset | MemsetInline, _) => bytes::memory_intrinsic(cx, call, intrinsic)?,
        (VaStart, &[list]) => entry.va_start(cx, list)?,
        (VaCopy, &[to, from]) => arguments::va_copy(cx, to, from)?,
        (VaEnd, _) => {}
        (EhUnwindInit, _) => cx.machine.frame.saves_all_registers = true,
        (Trap | DebugTrap | UbsanTrap, _) if let Some(name) = call.trap_function() => {
            let name =
                str::from_utf8(name).map_err(|_| Error::unsupported("a trap function whose name is not UTF-8"))?;
            let mut code = cx.exact_all(arguments)?;
            code.iter_mut().for_each(|code| *code = cx.dag.zext_or_trunc(*code, Vt::I32));
            libcalls::call(cx, name.to_owned(), &code, &[])?;
        }
        (Trap, _) => cx.effect(Op::TRAP, None, 0, 0),
        (DebugTrap, _) => cx.effect(Op::DEBUGTRAP, None, 0, 0),
        (UbsanTrap, &[code]) => cx.effect(Op::UBSANTRAP, None, immediate(cx, code)?, 0),
        (StackRestore, &[operand]) => effect_on(cx, Op::STACKRESTORE, operand, 0, 0)?,
        (SetRounding, &[operand]) => effect_on(cx, Op::SET_ROUNDING, operand, 0, 0)?,
        (EhSjljLongjmp, &[buffer]) => effect_on(cx, Op::EH_SJLJ_LONGJMP, buffer, 0, 0)?,
        (Prefetch, &[address, write, locality, is_data]) => {
            let hints = immediate(cx, locality)? | immediate(cx, write)? << 2 | immediate(cx, is_data)? << 3;
            effect_on(cx, Op::PREFETCH, address, hints, 0)?;
        }
        (WriteRegister, &[name, value])
            if let Some(asm) = cx.lowering.system_register_access(metadata_text(cx, name)?, true) =>
        {
            let value = cx.value(value)?;
            let chain = cx.ordered_chain();
            let value = cx.dag.zext_or_trunc(value, Vt::I64);
            cx.chain.set_root(cx.dag.asm_node(&[Vt::CHAIN], &[chain, value], asm).value());
        }
        (WriteRegister, &[name, value]) => effect_on(cx, Op::WRITE_REGISTER, value, 0, named_register(cx, name)?)?,
        (StackProtector, &[guard, slot]) => {
            let memory = memory::mem_operand(cx, slot, 8)?;
            aggregates::store_value(cx, guard, memory, 0)?;
        }
        // Where a trampoline needs no flush, the instruction cache is coherent.
        (ClearCache, _) if cx.lowering.trampoline().flushed_bytes == 0 => cx.effect(Op::MEMBARRIER, None, 0, 0),
        (ClearCache, _) => {
            let range = cx.exact_all(arguments)?;
            libcalls::call(cx, Libcall::ClearCache, &range, &[])?;
        }
        (InitTrampoline, &[memory, function, nest]) => init_trampoline(cx, memory, function, nest)?,
        (Target, _) => target_intrinsic(cx, call, data)?,
        (Constrained, _) => constrained::lower(cx, call, data)?,
        (Mistyped, _) if let Some(global) = call.global => {
            return Err(Error::invalid(verify::mistyped(cx.scope.module.name(global)).to_string()));
        }
        _ if intrinsic.is_marker() => {}
        _ => match computed_intrinsic(cx, intrinsic, data, arguments)? {
            Some(value) => cx.define_exact(inst, value),
            None => vector::lower(cx, call, data, intrinsic)?,
        },
    }
    Ok(())
}

fn init_trampoline(cx: &mut Builder, memory: Value, function: Value, nest: Value) -> Result<()> {
    let trampoline = cx.lowering.trampoline();
    let memory = memory::mem_operand(cx, memory, 1)?;
    cx.machine.frame.holds_trampoline = true;
    aggregates::store_value(cx, function, memory, trampoline.function_offset)?;
    aggregates::store_value(cx, nest, memory, trampoline.nest_offset)?;
    for &(offset, vt, bits) in trampoline.code {
        let bits = cx.dag.constant(vt, bits);
        let address = cx.add_offset(memory.0, offset as i64);
        cx.write(bits, address, memory.1.part(vt, offset));
    }
    if trampoline.flushed_bytes != 0 {
        let end = cx.add_offset(memory.0, trampoline.flushed_bytes);
        libcalls::call(cx, Libcall::ClearCache, &[memory.0, end], &[])?;
    }
    Ok(())
}

/// The held results of a node whose types are the leaves of `ty`.
fn operation(cx: &mut Builder, op: Op, ty: Type, operands: &[Val], flags: NodeFlags) -> Result<Vals> {
    if !cx.is_aggregate(ty) {
        let value = cx.dag.make(op, cx.vt(ty)?, operands, 0, flags);
        return Ok(Vals::from_slice(&[cx.hold(value)]));
    }
    let mut types = cx.leaf_types(ty)?;
    *types.first_mut().ok_or_else(bad_call)? = cx.dag.vt(operands[0]);
    let mut operands = Vals::from_slice(operands);
    if op.is_commutative() && cx.dag.is_constant(operands[0]) {
        operands.swap(0, 1);
    }
    let node = cx.dag.multi(op, &types, &operands, 0);
    Ok(cx.dag.results(node).into_iter().map(|value| cx.hold(value)).collect())
}

fn effect_on(cx: &mut Builder, op: Op, operand: Value, data: u64, aux: u32) -> Result<()> {
    let operand = cx.value(operand)?;
    cx.effect(op, Some(operand), data, aux);
    Ok(())
}

fn named_register(cx: &Builder, name: Value) -> Result<u32> {
    let name = metadata_text(cx, name)?;
    let register = cx.lowering.named_registers(name).first();
    register
        .map(|register| register.0.into())
        .ok_or_else(|| Error::invalid(format!("invalid register name \"{name}\"")))
}

/// The result, in its own type, of an intrinsic that gives one scalar or vector.
fn computed_intrinsic(
    cx: &mut Builder,
    intrinsic: Intrinsic,
    data: &InstData,
    arguments: &[Value],
) -> Result<Option<Val>> {
    use Intrinsic::*;
    if data.ty == Type::VOID || cx.is_aggregate(data.ty) {
        return Ok(None);
    }
    let vt = cx.vt(data.ty)?;
    let flags = node_flags(data.flags);
    let is_value =
        |&argument: &Value| cx.scope.ty(argument) != Type::METADATA && !cx.is_aggregate(cx.scope.ty(argument));
    let values: SmallVec<[Value; 4]> = arguments.iter().copied().take_while(is_value).collect();
    let operands = cx.exact_all(&values)?;
    Ok(Some(match (intrinsic, &operands[..]) {
        (Ctlz | Cttz, &[x, _]) => {
            let zero_is_undefined = immediate(cx, arguments[1])? != 0;
            let ops = if intrinsic == Ctlz { [Op::CTLZ, Op::CTLZ_ZERO_UNDEF] } else { [Op::CTTZ, Op::CTTZ_ZERO_UNDEF] };
            cx.dag.unary(ops[usize::from(zero_is_undefined)], x)
        }
        (Fshl | Fshr, &[high, low, amount]) if high == low && vt.element_bits().is_power_of_two() => {
            let amount = operations::splat_if_uniform(cx, arguments[2], amount);
            cx.dag.shift(if intrinsic == Fshl { Op::ROTL } else { Op::ROTR }, high, amount)
        }
        (Fshl | Fshr, &[high, low, amount]) => {
            let amount = operations::splat_if_uniform(cx, arguments[2], amount);
            cx.dag.node(if intrinsic == Fshl { Op::FSHL } else { Op::FSHR }, vt, &[high, low, amount])
        }
        (Fmuladd, &[a, b, c]) => multiply_add(cx, [a, b, c], flags),
        (Powi, &[x, exponent]) => integer_power(cx, x, exponent, flags),
        (IsFpClass, &[x, _]) => {
            let vt = cx.held_vt(data.ty)?;
            let classes = immediate(cx, arguments[1])?;
            cx.dag.node_with(Op::IS_FPCLASS, vt, &[x], classes)
        }
        (FptosiSat | FptouiSat, &[x]) => {
            let op = if intrinsic == FptosiSat { Op::FP_TO_SINT_SAT } else { Op::FP_TO_UINT_SAT };
            cx.dag.node_with(op, vt, &[x], vt.element().raw().into())
        }
        (ConvertFromFp16, &[bits]) => {
            let half = cx.dag.bitcast(bits, Vt::F16);
            cx.dag.node(Op::FP_EXTEND, vt, &[half])
        }
        (ConvertToFp16, &[x]) => {
            let half = cx.dag.node(Op::FP_ROUND, Vt::F16, &[x]);
            cx.dag.bitcast(half, vt)
        }
        (Clmul, &[a, b]) => (0..vt.element_bits()).fold(cx.dag.zero(vt), |sum, bit| {
            let bit = cx.dag.bit_range_constant(vt, bit..bit + 1);
            let factor = cx.dag.binary(Op::AND, b, bit);
            let product = cx.dag.binary(Op::MUL, a, factor);
            cx.dag.binary(Op::XOR, sum, product)
        }),
        (Ptrmask, &[pointer, mask]) => {
            let mask = cx.dag.zext_or_trunc(mask, vt);
            cx.dag.binary(Op::AND, pointer, mask)
        }
        (_, &[a, b, _]) if fixed_point_op(intrinsic).is_some() => {
            let op = fixed_point_op(intrinsic).ok_or_else(bad_call)?;
            let scale = immediate(cx, arguments[2])?;
            cx.dag.node_with(op, vt, &[a, b], scale)
        }
        (Expect | ExpectWithProbability | LaunderInvariantGroup | StripInvariantGroup, &[x, ..]) => x,
        (Annotation | PtrAnnotation | SsaCopy | ThreadLocalAddress, &[x, ..]) => x,
        (ArithmeticFence, &[x]) => steps::pin(cx, x),
        (AdjustTrampoline, &[x]) => x,
        (WidenableCondition | AllowRuntimeCheck | AllowUbsanCheck | PublicTypeTest, _) => cx.dag.constant(vt, 1),
        (IsConstant, _) => {
            let is_constant = operands.first().is_some_and(|&x| cx.dag.is_constant(x));
            cx.dag.constant(vt, is_constant.into())
        }
        (ObjectSize, [_, _, ..]) => cx.dag.signed_constant(vt, immediate(cx, arguments[1])? as i64 - 1),
        (InvariantStart, _) => cx.dag.undef(vt),
        (ReadSteadyCounter, _) => cx.dag.zero(vt),
        (GetDynamicAreaOffset, _) => {
            // The outgoing arguments lie below the last `alloca`, whose address an empty one repeats.
            let nothing = cx.dag.zero(Vt::I64);
            let area = cx.effect_with_result(Op::DYNAMIC_STACKALLOC, Vt::PTR, Some(nothing), 1, 0);
            let stack = cx.effect_with_result(Op::STACKSAVE, Vt::PTR, None, 0, 0);
            let offset = cx.dag.binary(Op::SUB, area, stack);
            cx.dag.zext_or_trunc(offset, vt)
        }
        (EhTypeIdFor, _) => {
            let type_info = arguments.first().and_then(|it| it.as_const()).ok_or_else(bad_call)?;
            let id = cx.machine.exceptions.type_id_of(cx.scope, type_info);
            cx.dag.constant(vt, id.into())
        }
        (LoadRelative, &[base, offset]) => {
            let offset = cx.dag.sext_or_trunc(offset, Vt::PTR);
            let entry = cx.dag.binary(Op::ADD, base, offset);
            let distance = cx.read(entry, MemRef::new(Vt::I32, 4));
            let distance = cx.dag.sext_or_trunc(distance, Vt::PTR);
            cx.dag.binary(Op::ADD, base, distance)
        }
        (FrameAddress | ReturnAddress, [_]) => {
            let depth = immediate(cx, arguments[0])?;
            let limit = limpid_ir::limits::MAX_FRAME_DEPTH;
            if depth > limit {
                return Err(Error::limit(format!("this looks more frames up than the limit of {limit}")));
            }
            cx.machine.frame.needs_frame_pointer |= intrinsic == FrameAddress || depth != 0;
            cx.dag.node_with(if intrinsic == FrameAddress { Op::FRAMEADDR } else { Op::RETURNADDR }, vt, &[], depth)
        }
        (AddressOfReturnAddress, _) => cx.dag.node(Op::ADDROFRETURNADDR, vt, &[]),
        (ThreadPointer, _) => cx.dag.node(Op::THREAD_POINTER, vt, &[]),
        (Sponentry | EhDwarfCfa, _) => {
            let slot = cx.incoming_slot(0, 1, false);
            let entry = cx.dag.frame_index(slot);
            let Some(&offset) = operands.first() else { return Ok(Some(entry)) };
            let offset = cx.dag.sext_or_trunc(offset, Vt::PTR);
            cx.dag.binary(Op::ADD, entry, offset)
        }
        (StackGuard, _) => protector::reference_guard(cx),
        (StackSave | StackAddress, _) => cx.effect_with_result(Op::STACKSAVE, vt, None, 0, 0),
        (ReadCycleCounter, _) => cx.effect_with_result(Op::READCYCLECOUNTER, vt, None, 0, 0),
        (GetRounding, _) => cx.effect_with_result(Op::GET_ROUNDING, vt, None, 0, 0),
        (EhSjljSetjmp, &[buffer]) => cx.effect_with_result(Op::EH_SJLJ_SETJMP, vt, Some(buffer), 0, 0),
        (ReadRegister | ReadVolatileRegister, _)
            if let Some(asm) = cx
                .lowering
                .system_register_access(metadata_text(cx, *arguments.first().ok_or_else(bad_call)?)?, false) =>
        {
            let chain = cx.ordered_chain();
            let read = cx.dag.asm_node(&[Vt::I64, Vt::CHAIN], &[chain], asm);
            cx.chain.set_root(read.result(1));
            cx.dag.zext_or_trunc(read.value(), vt)
        }
        (ReadRegister | ReadVolatileRegister, _) => {
            let register = named_register(cx, *arguments.first().ok_or_else(bad_call)?)?;
            cx.effect_with_result(Op::READ_REGISTER, vt, None, 0, register)
        }
        _ => return Ok(None),
    }))
}

/// `a * b + c`, fused where that is an instruction.
fn multiply_add(cx: &mut Builder, [a, b, c]: [Val; 3], flags: NodeFlags) -> Val {
    let vt = cx.dag.vt(a);
    if cx.lowering.is_legal(Op::FMA, vt.element()) {
        return cx.dag.make(Op::FMA, vt, &[a, b, c], 0, flags);
    }
    let product = cx.dag.make(Op::FMUL, vt, &[a, b], 0, flags);
    cx.dag.make(Op::FADD, vt, &[product, c], 0, flags)
}

/// A constant power is a few multiplications, in the order in which LLVM does them.
fn integer_power(cx: &mut Builder, x: Val, exponent: Val, flags: NodeFlags) -> Val {
    let vt = cx.dag.vt(x);
    let Some(power) = cx.dag.as_signed(exponent) else {
        let exponent = cx.dag.sext_or_trunc(exponent, Vt::I32);
        return cx.dag.make(Op::FPOWI, vt, &[x, exponent], 0, flags);
    };
    let mut product = None;
    let mut square = x;
    let mut rest = power.unsigned_abs();
    while rest != 0 {
        if rest & 1 != 0 {
            product = Some(product.map_or(square, |product| cx.dag.binary(Op::FMUL, product, square)));
        }
        square = cx.dag.binary(Op::FMUL, square, square);
        rest >>= 1;
    }
    let one = cx.dag.float(vt, 1.0);
    let product = product.unwrap_or(one);
    if power < 0 { cx.dag.binary(Op::FDIV, one, product) } else { product }
}

/// Keeps an instruction that reads these after any earlier change of the rounding mode.
fn pin_floats(cx: &mut Builder, values: &mut [Val]) {
    for value in values {
        if cx.dag.vt(*value).is_float() {
            *value = steps::pin(cx, *value);
        }
    }
}

fn target_intrinsic(cx: &mut Builder, call: Call, data: &InstData) -> Result<()> {
    let name = String::from_utf8_lossy(call.global.map_or(&[], |global| cx.scope.module.name(global)));
    let mut arguments = cx.exact_all(call.args())?;
    let is_strict = call.has_attr(AttrKind::StrictFP);
    if is_strict {
        pin_floats(cx, &mut arguments);
    }
    let types: SmallVec<[Vt; 2]> = cx.types.leaves(data.ty).map(|leaf| cx.vt(leaf.ty)).collect::<Result<_>>()?;
    let mut chain = cx.ordered_chain();
    let mut results = cx.lowering.lower_intrinsic(cx.dag, &name, &mut chain, &arguments, &types)?;
    cx.chain.set_root(chain);
    if is_strict && arguments.iter().chain(&results).any(|&value| cx.dag.vt(value).is_float()) {
        results = steps::pin_all(cx, &results);
    }
    let results: Vals = results.into_iter().map(|value| cx.hold(value)).collect();
    aggregates::define_leaves(cx, call.inst, &results);
    Ok(())
}
