//! The intrinsics that need no instruction of a particular machine.

use limpid_ir::{Inst, Intrinsic, Type, Value};
use limpid_lowering::libcalls::Libcall;
use smallvec::SmallVec;

use crate::calls::{CallLowering, varargs};
use crate::class::{Class, Kind};
use crate::operands::Address;
use crate::selector::{Selected, Selector};
use crate::target::FastTarget;
use crate::{address, bytes, scalar, wide};

/// Longer copies and fills of a known size call the library.
const MAX_INLINE_BYTES: u64 = 96;

/// Whether the intrinsic means something only in the function's own frame, and so cannot be a snippet.
fn needs_frame(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(intrinsic, VaStart | StackSave | StackRestore | StackAddress | GetDynamicAreaOffset | StackProtector)
        || matches!(intrinsic, FrameAddress | ReturnAddress | AddressOfReturnAddress | Sponentry)
        || matches!(intrinsic, ReadRegister | ReadVolatileRegister | WriteRegister | CallbrLandingpad)
        || matches!(intrinsic, EhTypeIdFor | EhSjljSetjmp | EhSjljLongjmp | EhUnwindInit | EhDwarfCfa | EhReturn)
}

/// Whether `-fast-isel-skip` may force the intrinsic through the DAG.
pub fn computes(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    !(intrinsic.is_marker() || needs_frame(intrinsic) || matches!(intrinsic, VaEnd | VaCopy | InvariantStart))
}

/// The bit patterns of `float` or `double` that a mask of `llvm.is.fpclass` admits, as ranges with both ends included.
pub fn class_ranges(class: Class, mask: u64) -> SmallVec<[(u64, u64); 6]> {
    let sign = 1u64 << (class.bits - 1);
    let least_normal = 1u64 << if class.size == 4 { 23 } else { 52 };
    let infinity = sign - least_normal;
    // Zero, subnormal, normal, infinite, signalling and quiet; and each one's bit in the mask, for either sign.
    let starts = [0, 1, least_normal, infinity, infinity + 1, infinity + least_normal / 2, sign];
    let mut ranges = SmallVec::<[(u64, u64); 6]>::new();
    for (sign, bits) in [(0, [6, 7, 8, 9, 0, 1]), (sign, [5, 4, 3, 2, 0, 1])] {
        for (bounds, _) in starts.windows(2).zip(bits).filter(|(_, bit)| mask >> bit & 1 != 0) {
            let low = sign + bounds[0];
            let high = sign + (bounds[1] - 1);
            match ranges.last_mut() {
                Some(last) if last.1 + 1 == low => last.1 = high,
                _ => ranges.push((low, high)),
            }
        }
    }
    ranges
}

#[inline]
pub fn select<T: FastTarget>(
    s: &mut Selector<T>,
    calls: &mut CallLowering,
    inst: Inst,
    intrinsic: Intrinsic,
    args: &[Value],
) -> Selected {
    if intrinsic.is_marker() {
        return Ok(());
    }
    let selected = portable_intrinsic(s, calls, inst, intrinsic, args);
    if selected.is_err() && needs_frame(intrinsic) {
        s.hand_over("frame-intrinsic");
        return Ok(());
    }
    selected
}

fn portable_intrinsic<T: FastTarget>(
    s: &mut Selector<T>,
    calls: &mut CallLowering,
    inst: Inst,
    intrinsic: Intrinsic,
    args: &[Value],
) -> Selected {
    use Intrinsic::*;
    let class = s.class(s.scope.function[inst].ty);
    match (intrinsic, args) {
        (Memcpy | MemcpyInline | Memmove | Memset | MemsetInline, &[to, from, size, _]) => {
            return memory_intrinsic(s, calls, inst, intrinsic, [to, from, size]);
        }
        (Expect | ExpectWithProbability | SsaCopy | Annotation | PtrAnnotation, [value, ..])
        | (LaunderInvariantGroup | StripInvariantGroup | ArithmeticFence, [value, ..]) => {
            scalar::rename(s, inst, *value)
        }
        (VaEnd, _) => s.discard(args),
        (VaStart, &[list]) if s.scope.signature().variadic => varargs::va_start(s, list),
        (VaCopy, &[to, from]) => varargs::va_copy(s, to, from),
        (SAddWithOverflow | UAddWithOverflow | SSubWithOverflow | USubWithOverflow, &[left, right])
        | (SMulWithOverflow | UMulWithOverflow, &[left, right])
            if s.class_of(left).kind == Kind::Int && s.class_of(left).is_native() =>
        {
            wide::with_overflow(s, inst, intrinsic, left, right)
        }
        (InvariantStart, _) => s.define_imm(inst, 0),
        (IsConstant, [value]) => {
            let is_number = value.as_const().is_some() && s.scope.as_global(*value).is_none();
            s.discard(args);
            s.define_imm(inst, is_number.into());
        }
        (ObjectSize, &[_, minimum, ..]) if class.kind == Kind::Int => {
            s.discard(args);
            let unknown = if s.scope.as_int(minimum) == Some(0) { u64::MAX >> (64 - class.bits) } else { 0 };
            s.define_imm(inst, unknown);
        }
        (EhTypeIdFor, [value]) if let Some(constant) = value.as_const() => {
            let id = s.code.code.exceptions.type_id_of(s.scope, constant);
            s.define_imm(inst, id.into());
        }
        (ThreadLocalAddress, _) if s.options.platform.emulated_tls => return Err("emulated-thread-local"),
        (ThreadLocalAddress, &[variable]) => match s.scope.as_global(variable) {
            Some(global) if s.options.access(s.scope.module, global).is_dynamic() => {
                T::dynamic_thread_local(s, inst, global)
            }
            _ => scalar::rename(s, inst, variable),
        },
        (Target, _) => return Err("target-intrinsic"),
        (Trap | DebugTrap, _) if s.scope.call(inst).trap_function().is_some() => return Err("trap-function"),
        (Trap, _) => T::trap(s),
        (StackSave, _) => {
            let register = s.temp(Kind::Int);
            T::load_address(s, register, Address::at(T::REGISTERS.stack, 0));
            s.define(inst, register, false);
        }
        (StackRestore, &[pointer]) => {
            let register = s.take_reg(pointer, Class::WORD);
            s.state.frame.has_dynamic_allocas = true;
            s.state.frame.has_calls = true;
            T::load_address(s, T::REGISTERS.stack, Address::at(register, 0));
        }
        (FrameAddress | ReturnAddress, &[depth]) if let Some(depth @ 0..64) = s.scope.as_int(depth) => {
            walk_frames(s, inst, depth, intrinsic == ReturnAddress)
        }
        _ => {
            let selected = machine_intrinsic(s, inst, intrinsic, args);
            let needs_library = selected.is_err() && class.kind == Kind::Float && !s.target.inlines(intrinsic);
            let libcall = Libcall::of_intrinsic(intrinsic, s.scope.function[inst].ty, &s.options.platform)
                .filter(|_| needs_library);
            let Some(libcall) = libcall else { return selected };
            calls.call_library(s, libcall, Some(inst), args);
        }
    }
    Ok(())
}

fn machine_intrinsic<T: FastTarget>(s: &mut Selector<T>, inst: Inst, intrinsic: Intrinsic, args: &[Value]) -> Selected {
    if T::special_intrinsic(s, inst, intrinsic, args) {
        return Ok(());
    }
    let ty = s.scope.ty(*args.first().ok_or("intrinsic")?);
    let class = s.class(ty);
    match class.kind {
        Kind::Float => T::float_intrinsic(s, inst, intrinsic, class, args),
        Kind::Int if class.is_native() => T::int_intrinsic(s, inst, intrinsic, class, args),
        _ => Err(s.type_cause(ty)),
    }
}

fn memory_intrinsic<T: FastTarget>(
    s: &mut Selector<T>,
    calls: &mut CallLowering,
    inst: Inst,
    intrinsic: Intrinsic,
    args: [Value; 3],
) -> Selected {
    use Intrinsic::*;
    let [to, from, size] = args;
    let fills = matches!(intrinsic, Memset | MemsetInline);
    if s.scope.ty(to) != Type::PTR || !(fills || s.scope.ty(from) == Type::PTR) {
        return Err("address-space");
    }
    let must_inline = matches!(intrinsic, MemcpyInline | MemsetInline);
    let limit = if must_inline { 1 << 30 } else { MAX_INLINE_BYTES };
    match s.scope.as_int(size).filter(|&size| size <= limit) {
        Some(size) if fills && s.scope.as_int(from) == Some(0) => {
            let to = address::take_address(s, to);
            bytes::zero_bytes(s, to, size as u32);
        }
        Some(size) if !fills && intrinsic != Memmove => {
            let to = address::take_address(s, to);
            let from = address::take_address(s, from);
            // What is as aligned as a vector most likely is one.
            let align = || s.scope.call(inst).site_attrs().param(0).align();
            if size.is_multiple_of(16) && align().is_some_and(|align| align.bytes() >= size) {
                bytes::copy_vectors(s, to, from, size as u32);
            } else {
                bytes::copy_bytes(s, to, from, size as u32);
            }
        }
        _ if must_inline => return Err("intrinsic"),
        _ if s.scope.ty(size) != Type::I64 => return Err("narrow-size"),
        _ if fills => calls.call_library(s, Libcall::Memset, None, &args),
        _ => calls.call_library(s, if intrinsic == Memmove { Libcall::Memmove } else { Libcall::Memcpy }, None, &args),
    }
    Ok(())
}

/// The frame pointer points at its caller's, which has the return address above it.
fn walk_frames<T: FastTarget>(s: &mut Selector<T>, inst: Inst, depth: u64, return_address: bool) {
    let register = s.temp(Kind::Int);
    T::copy(s, register, T::REGISTERS.frame);
    for _ in 0..depth {
        T::load(s, register, 8, Address::at(register, 0));
    }
    if return_address {
        T::load(s, register, 8, Address::at(register, 8));
        T::strip_return_address(s, register);
    }
    s.define(inst, register, false);
}
