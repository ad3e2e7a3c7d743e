//! The x86-64 calling conventions, at the level of LLVM IR: the front end has already classified C's structures.

mod arguments;
mod varargs;
mod vectors;

use limpid_ir::{AttrKind, CallingConv, Types};
use limpid_lowering::abi::{Abi, Assignment, Location, Part, PartKind, Piece, Signature, VarArgs};
use limpid_mc::{PhysReg, Preserved, RegSet};
use limpid_platform::Platform;
use limpid_target::{Error, Options};
pub use vectors::uses_zmm;

use crate::isa::reg::*;
use crate::isa::{ALL_GPRS, ALL_VECTORS, Features};
use arguments::Assigner;

/// The System V registers for integer arguments, in order.
pub const INT_ARGS: [PhysReg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
/// System V passes floats and vectors in this many registers, from `xmm0` on.
pub const VECTOR_ARG_COUNT: u8 = 8;
/// What a System V callee preserves.
pub const CALLEE_SAVED: RegSet = RegSet::of(&[RBX, RSP, RBP, R12, R13, R14, R15]);
/// What stands for the high halves of `zmm0` to `zmm7`: see `machine::zmm`.
pub const HIGH_HALVES: RegSet = RegSet::range(XMM8, XMM15);

const WIN64_INT_ARGS: [PhysReg; 4] = [RCX, RDX, R8, R9];
const INT_RESULTS: [PhysReg; 3] = [RAX, RDX, RCX];

#[derive(Clone, Copy, Debug, Default)]
pub struct X86Abi {
    features: Features,
    platform: Platform,
    /// `-tailcallopt`.
    guaranteed_tail_calls: bool,
}

impl X86Abi {
    pub fn new(features: Features, options: &Options) -> X86Abi {
        X86Abi { features, platform: options.platform, guaranteed_tail_calls: options.guaranteed_tail_calls }
    }

    fn preserved(&self, conv: CallingConv) -> Result<Preserved, Error> {
        let all_but = |register| Preserved::whole(ALL_GPRS.without(register));
        let widest = if self.features.contains(Features::AVX) { 32 } else { 16 };
        Ok(match conv {
            CallingConv::X86_64_SYSV | CallingConv::FAST | CallingConv::TAIL => Preserved::whole(CALLEE_SAVED),
            CallingConv::COLD => all_but(RAX).with_low_bytes(16, ALL_VECTORS),
            CallingConv::PRESERVE_MOST => all_but(R11),
            CallingConv::PRESERVE_ALL => all_but(R11).with_low_bytes(widest, ALL_VECTORS),
            CallingConv::PRESERVE_NONE => Preserved::whole(RegSet::of(&[RSP, RBP])),
            CallingConv::WIN64 => {
                Preserved::whole(CALLEE_SAVED.with(RDI).with(RSI)).with_low_bytes(16, RegSet::range(XMM6, XMM15))
            }
            _ => return Err(Error::unsupported(format!("the calling convention {conv}"))),
        })
    }

    /// Fills `places.result`, or returns `false` if the registers do not suffice.
    fn assign_result(&self, types: &Types, signature: &Signature, assignment: &mut Assignment) -> bool {
        let result = &signature.result;
        let is_fast = matches!(signature.conv, CallingConv::FAST | CallingConv::TAIL) || result.has(AttrKind::InReg);
        // Past two floats, LLVM falls back on its rules for 32-bit code.
        let float_registers = |size| if size == 2 || size < 16 && is_fast { 3 } else { 2 };
        let mut ints = 0;
        let mut vectors = 0;
        let mut x87 = 0;
        assignment.assign_result(types, result.ty, self, |mut piece, parts| {
            let next = |count: &mut u8| std::mem::replace(count, *count + 1);
            if piece.kind == PartKind::Float && matches!(piece.size, 4 | 8) && vectors >= float_registers(piece.size) {
                piece.kind = PartKind::Extended;
            }
            let place = match piece.kind {
                PartKind::Int if ints < 3 => Location::Reg(INT_RESULTS[usize::from(next(&mut ints))]),
                PartKind::Float if vectors < float_registers(piece.size) => Location::Reg(xmm(next(&mut vectors))),
                PartKind::Vector if vectors < 4 => Location::Reg(xmm(next(&mut vectors))),
                PartKind::Extended if x87 < 2 => Location::Special(next(&mut x87)),
                _ => return None,
            };
            // Unlike an argument, a narrow result is not extended to 32 bits.
            push_parts(parts, Part::new(piece, place, result.extension(), 1));
            Some(())
        })
    }
}

impl Abi for X86Abi {
    fn varargs(&self, conv: CallingConv, named: &Assignment) -> Result<VarArgs, Error> {
        varargs::describe(self.platform.calling_conv(conv), named)
    }

    fn va_list_size(&self, conv: CallingConv) -> u32 {
        varargs::va_list_size(self.platform.calling_conv(conv))
    }

    fn assign(&self, types: &Types, signature: &Signature, assignment: &mut Assignment) -> Result<(), Error> {
        let conv = self.platform.calling_conv(signature.conv);
        assignment.preserved = self.preserved(conv)?;
        let is_in_memory = !self.assign_result(types, signature, assignment);
        let mut assigner = Assigner { abi: self, types, signature, assignment, taken: RegSet::EMPTY };
        assigner.assign_all(is_in_memory)?;
        if signature.variadic && assigner.taken.contains(RAX) {
            return Err(Error::unsupported("a variadic preserve_nonecc function with twelve integer arguments"));
        }
        let has_sret = is_in_memory || signature.params.iter().any(|param| param.has(AttrKind::StructRet));
        assignment.returned_pointer = (has_sret && !assignment.preserved.contains(RAX)).then_some(RAX);
        if signature.callee_pops(self.guaranteed_tail_calls) {
            // With the return address, the arguments fill a multiple of 16 bytes, so tail calls keep the alignment.
            assignment.stack_size = (assignment.stack_size + 8).next_multiple_of(16) - 8;
            assignment.callee_pops = assignment.stack_size;
        }
        if self.features.contains(Features::ZMM) {
            let registers = assignment.parts.iter().chain(&assignment.result).filter_map(Part::register);
            assignment.joins_registers = registers.collect::<RegSet>().intersects(HIGH_HALVES);
            if assignment.joins_registers && assignment.preserved.registers.intersects(HIGH_HALVES) {
                return Err(Error::unsupported(format!("a 512-bit register as an argument or result of {conv}")));
            }
        }
        assignment.preserved =
            assignment.preserved.without(assignment.result.iter().filter_map(Part::register).collect());
        Ok(())
    }
}

/// Adds `part`, or its two halves if it is of 512 bits.
#[inline]
fn push_parts(parts: &mut Vec<Part>, part: Part) {
    if part.piece.register_size < 64 {
        return parts.push(part);
    }
    let [low, high]: [Piece; 2] = vectors::halves(part.piece);
    let location = match part.location {
        Location::Reg(register) => Location::Reg(PhysReg(register.0 + 8)),
        Location::Stack(offset) => Location::Stack(offset + 32),
        Location::Special(_) => unreachable!("no vector is on the x87 stack"),
    };
    parts.extend([Part { piece: low, ..part }, Part { piece: high, location, ..part }]);
}
