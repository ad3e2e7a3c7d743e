//! Calls of intrinsics. Most are one node; those on whole vectors are in `vector_intrinsics`.

use limpid_lowering::libcalls::Libcall;
use limpid_ir::{AttrKind, Call, Constant, InstData, Intrinsic, Type, Value, verify};
use limpid_target::Error;
use smallvec::SmallVec;

use super::operations::node_flags;
use super::{Builder, Result};
use crate::{MemRef, NodeFlags, Op, Val, Vals, Vt};

#[cold]
pub(super) fn bad_call() -> Error {
    Error::invalid("an intrinsic is called with the wrong arguments")
}

/// The node, and how many of the call's arguments are its operands, for an intrinsic that is just that.
pub(super) fn plain_op(intrinsic: Intrinsic) -> Option<(Op, usize)> {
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

impl Builder<'_> {
    /// The value of an argument that must be a constant.
    pub(super) fn immediate(&self, argument: Value) -> Result<u64> {
        self.scope.as_int(argument).ok_or_else(bad_call)
    }

    /// The text in a metadata argument, or in its first element.
    pub(super) fn metadata_text(&self, argument: Value) -> Result<&str> {
        let text = argument.as_const().and_then(|constant| match self.scope.constant(constant) {
            Constant::Metadata(node) => {
                let node = self.scope.module.metadata.node(node);
                str::from_utf8(node.as_string().or_else(|| node.element(0)?.as_string())?).ok()
            }
            _ => None,
        });
        text.ok_or_else(bad_call)
    }

    pub(super) fn intrinsic(&mut self, call: Call, data: &InstData, intrinsic: Intrinsic) -> Result<()> {
        use Intrinsic::*;
        let (inst, arguments) = (call.inst, call.args());
        if let Some((op, count)) = plain_op(intrinsic) {
            let operands = self.exact_all(arguments.get(..count).ok_or_else(bad_call)?)?;
            let values = self.operation(op, data.ty, &operands, node_flags(data.flags))?;
            self.define_leaves(inst, &values);
            return Ok(());
        }
        match (intrinsic, arguments) {
            (LifetimeStart, _) => self.lifetime_marker(Op::LIFETIME_START, inst),
            (LifetimeEnd, _) => self.lifetime_marker(Op::LIFETIME_END, inst),
            (Memcpy | MemcpyInline | Memmove | Memset | MemsetInline, _) => self.memory_intrinsic(call, intrinsic)?,
            (VaStart, &[list]) => self.va_start(list)?,
            (VaCopy, &[to, from]) => self.va_copy(to, from)?,
            (VaEnd, _) => {}
            (EhUnwindInit, _) => self.machine.frame.saves_all_registers = true,
            (Trap | DebugTrap | UbsanTrap, _) if let Some(name) = call.trap_function() => {
                let name =
                    str::from_utf8(name).map_err(|_| Error::unsupported("a trap function whose name is not UTF-8"))?;
                let mut code = self.exact_all(arguments)?;
                code.iter_mut().for_each(|code| *code = self.dag.zext_or_trunc(*code, Vt::I32));
                self.call_library(name.to_owned(), &code, &[])?;
            }
            (Trap, _) => self.effect(Op::TRAP, None, 0, 0),
            (DebugTrap, _) => self.effect(Op::DEBUGTRAP, None, 0, 0),
            (UbsanTrap, &[code]) => self.effect(Op::UBSANTRAP, None, self.immediate(code)?, 0),
            (StackRestore, &[operand]) => self.effect_on(Op::STACKRESTORE, operand, 0, 0)?,
            (SetRounding, &[operand]) => self.effect_on(Op::SET_ROUNDING, operand, 0, 0)?,
            (EhSjljLongjmp, &[buffer]) => self.effect_on(Op::EH_SJLJ_LONGJMP, buffer, 0, 0)?,
            (Prefetch, &[address, write, locality, is_data]) => {
                let hints = self.immediate(locality)? | self.immediate(write)? << 2 | self.immediate(is_data)? << 3;
                self.effect_on(Op::PREFETCH, address, hints, 0)?;
            }
            (WriteRegister, &[name, value])
                if let Some(asm) = self.lowering.system_register_access(self.metadata_text(name)?, true) =>
            {
                let (value, chain) = (self.value(value)?, self.ordered_chain());
                let value = self.dag.zext_or_trunc(value, Vt::I64);
                self.chain = self.dag.asm_node(&[Vt::CHAIN], &[chain, value], asm).value();
            }
            (WriteRegister, &[name, value]) => {
                self.effect_on(Op::WRITE_REGISTER, value, 0, self.named_register(name)?)?
            }
            (StackProtector, &[guard, slot]) => {
                let place = self.place(slot, 8)?;
                self.store_value(guard, place, 0)?;
            }
            // Where a trampoline needs no flush, the instruction cache is coherent.
            (ClearCache, _) if self.lowering.trampoline().flushed_bytes == 0 => self.effect(Op::MEMBARRIER, None, 0, 0),
            (ClearCache, _) => {
                let range = self.exact_all(arguments)?;
                self.call_library(Libcall::ClearCache, &range, &[])?;
            }
            (InitTrampoline, &[place, function, nest]) => self.init_trampoline(place, function, nest)?,
            (Target, _) => self.target_intrinsic(call, data)?,
            (Constrained, _) => self.constrained(call, data)?,
            (Mistyped, _) if let Some(global) = call.global => {
                return Err(Error::invalid(verify::mistyped(self.scope.module.name(global)).to_string()));
            }
            _ if intrinsic.is_marker() => {}
            _ => match self.computed_intrinsic(intrinsic, data, arguments)? {
                Some(value) => self.define_exact(inst, value),
                None => self.vector_intrinsic(call, data, intrinsic)?,
            },
        }
        Ok(())
    }

    fn init_trampoline(&mut self, place: Value, function: Value, nest: Value) -> Result<()> {
        let (trampoline, place) = (self.lowering.trampoline(), self.place(place, 1)?);
        self.tables.makes_trampoline = true;
        self.store_value(function, place, trampoline.function_offset)?;
        self.store_value(nest, place, trampoline.nest_offset)?;
        for &(offset, vt, bits) in trampoline.code {
            let (bits, address) = (self.dag.constant(vt, bits), self.add_offset(place.0, offset as i64));
            self.write(bits, address, place.1.part(vt, offset));
        }
        if trampoline.flushed_bytes != 0 {
            let end = self.add_offset(place.0, trampoline.flushed_bytes);
            self.call_library(Libcall::ClearCache, &[place.0, end], &[])?;
        }
        Ok(())
    }

    /// The held results of a node whose types are the leaves of `ty`.
    pub(super) fn operation(&mut self, op: Op, ty: Type, operands: &[Val], flags: NodeFlags) -> Result<Vals> {
        if !self.is_aggregate(ty) {
            let value = self.dag.make(op, self.vt(ty)?, operands, 0, flags);
            return Ok(Vals::from_slice(&[self.hold(value)]));
        }
        let mut types = self.leaf_types(ty)?;
        *types.first_mut().ok_or_else(bad_call)? = self.dag.vt(operands[0]);
        let mut operands = Vals::from_slice(operands);
        if op.is_commutative() && self.dag.is_constant(operands[0]) {
            operands.swap(0, 1);
        }
        let node = self.dag.multi(op, &types, &operands, 0);
        Ok(self.dag.results(node).into_iter().map(|value| self.hold(value)).collect())
    }

    fn effect_on(&mut self, op: Op, operand: Value, data: u64, aux: u32) -> Result<()> {
        let operand = self.value(operand)?;
        self.effect(op, Some(operand), data, aux);
        Ok(())
    }

    fn named_register(&self, name: Value) -> Result<u32> {
        let name = self.metadata_text(name)?;
        let register = self.lowering.named_registers(name).first();
        register
            .map(|register| register.0.into())
            .ok_or_else(|| Error::invalid(format!("invalid register name \"{name}\"")))
    }

    /// The result, in its own type, of an intrinsic that gives one scalar or vector.
    fn computed_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        data: &InstData,
        arguments: &[Value],
    ) -> Result<Option<Val>> {
        use Intrinsic::*;
        if data.ty == Type::VOID || self.is_aggregate(data.ty) {
            return Ok(None);
        }
        let (vt, flags) = (self.vt(data.ty)?, node_flags(data.flags));
        let is_value = |&argument: &Value| {
            self.scope.ty(argument) != Type::METADATA && !self.is_aggregate(self.scope.ty(argument))
        };
        let values: SmallVec<[Value; 4]> = arguments.iter().copied().take_while(is_value).collect();
        let operands = self.exact_all(&values)?;
        Ok(Some(match (intrinsic, &operands[..]) {
            (Ctlz | Cttz, &[x, _]) => {
                let zero_is_undefined = self.immediate(arguments[1])? != 0;
                let ops =
                    if intrinsic == Ctlz { [Op::CTLZ, Op::CTLZ_ZERO_UNDEF] } else { [Op::CTTZ, Op::CTTZ_ZERO_UNDEF] };
                self.dag.unary(ops[usize::from(zero_is_undefined)], x)
            }
            (Fshl | Fshr, &[high, low, amount]) if high == low && vt.element_bits().is_power_of_two() => {
                let amount = self.show_if_uniform(arguments[2], amount);
                self.dag.shift(if intrinsic == Fshl { Op::ROTL } else { Op::ROTR }, high, amount)
            }
            (Fshl | Fshr, &[high, low, amount]) => {
                let amount = self.show_if_uniform(arguments[2], amount);
                self.dag.node(if intrinsic == Fshl { Op::FSHL } else { Op::FSHR }, vt, &[high, low, amount])
            }
            (Fmuladd, &[a, b, c]) => self.multiply_add([a, b, c], flags),
            (Powi, &[x, exponent]) => self.integer_power(x, exponent, flags),
            (IsFpClass, &[x, _]) => {
                let (vt, classes) = (self.held_vt(data.ty)?, self.immediate(arguments[1])?);
                self.dag.node_with(Op::IS_FPCLASS, vt, &[x], classes)
            }
            (FptosiSat | FptouiSat, &[x]) => {
                let op = if intrinsic == FptosiSat { Op::FP_TO_SINT_SAT } else { Op::FP_TO_UINT_SAT };
                self.dag.node_with(op, vt, &[x], vt.element().raw().into())
            }
            (ConvertFromFp16, &[bits]) => {
                let half = self.dag.bitcast(bits, Vt::F16);
                self.dag.node(Op::FP_EXTEND, vt, &[half])
            }
            (ConvertToFp16, &[x]) => {
                let half = self.dag.node(Op::FP_ROUND, Vt::F16, &[x]);
                self.dag.bitcast(half, vt)
            }
            (Clmul, &[a, b]) => (0..vt.element_bits()).fold(self.dag.zero(vt), |sum, bit| {
                let bit = self.dag.bit_range_constant(vt, bit..bit + 1);
                let factor = self.dag.binary(Op::AND, b, bit);
                let product = self.dag.binary(Op::MUL, a, factor);
                self.dag.binary(Op::XOR, sum, product)
            }),
            (Ptrmask, &[pointer, mask]) => {
                let mask = self.dag.zext_or_trunc(mask, vt);
                self.dag.binary(Op::AND, pointer, mask)
            }
            (_, &[a, b, _]) if fixed_point_op(intrinsic).is_some() => {
                let (op, scale) = (fixed_point_op(intrinsic).ok_or_else(bad_call)?, self.immediate(arguments[2])?);
                self.dag.node_with(op, vt, &[a, b], scale)
            }
            (Expect | ExpectWithProbability | LaunderInvariantGroup | StripInvariantGroup, &[x, ..]) => x,
            (Annotation | PtrAnnotation | SsaCopy | ThreadLocalAddress, &[x, ..]) => x,
            (ArithmeticFence, &[x]) => self.pin(x),
            (AdjustTrampoline, &[x]) => x,
            (WidenableCondition | AllowRuntimeCheck | AllowUbsanCheck | PublicTypeTest, _) => self.dag.constant(vt, 1),
            (IsConstant, _) => {
                let is_constant = operands.first().is_some_and(|&x| self.dag.is_constant(x));
                self.dag.constant(vt, is_constant.into())
            }
            (ObjectSize, [_, _, ..]) => self.dag.signed_constant(vt, self.immediate(arguments[1])? as i64 - 1),
            (InvariantStart, _) => self.dag.undef(vt),
            (ReadSteadyCounter, _) => self.dag.zero(vt),
            (GetDynamicAreaOffset, _) => {
                // The outgoing arguments lie below the last `alloca`, whose address an empty one repeats.
                let nothing = self.dag.zero(Vt::I64);
                let area = self.effect_with_result(Op::DYNAMIC_STACKALLOC, Vt::PTR, Some(nothing), 1, 0);
                let stack = self.effect_with_result(Op::STACKSAVE, Vt::PTR, None, 0, 0);
                let offset = self.dag.binary(Op::SUB, area, stack);
                self.dag.zext_or_trunc(offset, vt)
            }
            (EhTypeIdFor, _) => {
                let type_info = arguments.first().and_then(|it| it.as_const()).ok_or_else(bad_call)?;
                let id = self.machine.exceptions.type_id_of(self.scope, type_info);
                self.dag.constant(vt, id.into())
            }
            (LoadRelative, &[base, offset]) => {
                let offset = self.dag.sext_or_trunc(offset, Vt::PTR);
                let entry = self.dag.binary(Op::ADD, base, offset);
                let distance = self.read(entry, MemRef::new(Vt::I32, 4));
                let distance = self.dag.sext_or_trunc(distance, Vt::PTR);
                self.dag.binary(Op::ADD, base, distance)
            }
            (FrameAddress | ReturnAddress, [_]) => {
                let (depth, limit) = (self.immediate(arguments[0])?, limpid_ir::limits::MAX_FRAME_DEPTH);
                if depth > limit {
                    return Err(Error::limit(format!("this looks more frames up than the limit of {limit}")));
                }
                self.machine.frame.needs_frame_pointer |= intrinsic == FrameAddress || depth != 0;
                self.dag.node_with(
                    if intrinsic == FrameAddress { Op::FRAMEADDR } else { Op::RETURNADDR },
                    vt,
                    &[],
                    depth,
                )
            }
            (AddressOfReturnAddress, _) => self.dag.node(Op::ADDROFRETURNADDR, vt, &[]),
            (ThreadPointer, _) => self.dag.node(Op::THREAD_POINTER, vt, &[]),
            (Sponentry | EhDwarfCfa, _) => {
                let slot = self.incoming_slot(0, 1, false);
                let entry = self.dag.frame_index(slot);
                let Some(&offset) = operands.first() else { return Ok(Some(entry)) };
                let offset = self.dag.sext_or_trunc(offset, Vt::PTR);
                self.dag.binary(Op::ADD, entry, offset)
            }
            (StackGuard, _) => self.reference_guard(),
            (StackSave | StackAddress, _) => self.effect_with_result(Op::STACKSAVE, vt, None, 0, 0),
            (ReadCycleCounter, _) => self.effect_with_result(Op::READCYCLECOUNTER, vt, None, 0, 0),
            (GetRounding, _) => self.effect_with_result(Op::GET_ROUNDING, vt, None, 0, 0),
            (EhSjljSetjmp, &[buffer]) => self.effect_with_result(Op::EH_SJLJ_SETJMP, vt, Some(buffer), 0, 0),
            (ReadRegister | ReadVolatileRegister, _)
                if let Some(asm) = self
                    .lowering
                    .system_register_access(self.metadata_text(*arguments.first().ok_or_else(bad_call)?)?, false) =>
            {
                let chain = self.ordered_chain();
                let read = self.dag.asm_node(&[Vt::I64, Vt::CHAIN], &[chain], asm);
                self.chain = read.result(1);
                self.dag.zext_or_trunc(read.value(), vt)
            }
            (ReadRegister | ReadVolatileRegister, _) => {
                let register = self.named_register(*arguments.first().ok_or_else(bad_call)?)?;
                self.effect_with_result(Op::READ_REGISTER, vt, None, 0, register)
            }
            _ => return Ok(None),
        }))
    }

    /// `a * b + c`, fused where that is an instruction.
    fn multiply_add(&mut self, [a, b, c]: [Val; 3], flags: NodeFlags) -> Val {
        let vt = self.dag.vt(a);
        if self.lowering.is_legal(Op::FMA, vt.element()) {
            return self.dag.make(Op::FMA, vt, &[a, b, c], 0, flags);
        }
        let product = self.dag.make(Op::FMUL, vt, &[a, b], 0, flags);
        self.dag.make(Op::FADD, vt, &[product, c], 0, flags)
    }

    /// A constant power is a few multiplications, in the order in which LLVM does them.
    fn integer_power(&mut self, x: Val, exponent: Val, flags: NodeFlags) -> Val {
        let vt = self.dag.vt(x);
        let Some(power) = self.dag.as_signed(exponent) else {
            let exponent = self.dag.sext_or_trunc(exponent, Vt::I32);
            return self.dag.make(Op::FPOWI, vt, &[x, exponent], 0, flags);
        };
        let (mut product, mut square, mut rest) = (None, x, power.unsigned_abs());
        while rest != 0 {
            if rest & 1 != 0 {
                product = Some(product.map_or(square, |product| self.dag.binary(Op::FMUL, product, square)));
            }
            (square, rest) = (self.dag.binary(Op::FMUL, square, square), rest >> 1);
        }
        let one = self.dag.float(vt, 1.0);
        let product = product.unwrap_or(one);
        if power < 0 { self.dag.binary(Op::FDIV, one, product) } else { product }
    }

    /// Keeps an instruction that reads these after any earlier change of the rounding mode.
    fn pin_floats(&mut self, values: &mut [Val]) {
        for value in values {
            if self.dag.vt(*value).is_float() {
                *value = self.pin(*value);
            }
        }
    }

    fn target_intrinsic(&mut self, call: Call, data: &InstData) -> Result<()> {
        let name = String::from_utf8_lossy(call.global.map_or(&[], |global| self.scope.module.name(global)));
        let mut arguments = self.exact_all(call.args())?;
        let is_strict = call.has_attr(AttrKind::StrictFP);
        if is_strict {
            self.pin_floats(&mut arguments);
        }
        let types: SmallVec<[Vt; 2]> =
            self.types.leaves(data.ty).map(|leaf| self.vt(leaf.ty)).collect::<Result<_>>()?;
        let mut chain = self.ordered_chain();
        let mut results = self.lowering.lower_intrinsic(self.dag, &name, &mut chain, &arguments, &types)?;
        self.chain = chain;
        if is_strict && arguments.iter().chain(&results).any(|&value| self.dag.vt(value).is_float()) {
            results = self.pin_all(&results);
        }
        let results: Vals = results.into_iter().map(|value| self.hold(value)).collect();
        self.define_leaves(call.inst, &results);
        Ok(())
    }
}
