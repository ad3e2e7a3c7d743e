//! The x86-64 calling conventions, at the level of LLVM IR: the front end has already classified C's structures.

mod varargs;

use limpid_codegen::abi::{
    Abi, Argument, Extension, Param, Part, PartKind, Piece, Place, Places, Signature, StackCopy, pieces,
};
use limpid_codegen::mc::{PhysReg, RegSet};
use limpid_codegen::{Error, Options};
use limpid_ir::{Align, AttrKind, CallingConv, Span, Type, Types};

use crate::isa::Features;
use crate::isa::reg::*;

/// The System V registers for integer arguments, in order.
pub const INT_ARGS: [PhysReg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
/// System V passes floats and vectors in this many registers, from `xmm0` on.
pub const VECTOR_ARG_COUNT: u8 = 8;
/// What a System V callee preserves.
pub const CALLEE_SAVED: RegSet = RegSet::of(&[RBX, RSP, RBP, R12, R13, R14, R15]);
/// What stands for the high halves of `zmm0` to `zmm7`: see `machine::zmm`.
pub const HIGH_HALVES: RegSet = RegSet::range(XMM8, XMM15);

const WIN64_INT_ARGS: [PhysReg; 4] = [RCX, RDX, R8, R9];
const PRESERVE_NONE_INT_ARGS: [PhysReg; 12] = [R12, R13, R14, R15, RDI, RSI, RDX, RCX, R8, R9, R11, RAX];
const INT_RESULTS: [PhysReg; 3] = [RAX, RDX, RCX];
const ALL_INT: RegSet = RegSet::range(RAX, R15);
const ALL_VECTOR: RegSet = RegSet::range(XMM0, XMM15);
const WORD: Align = Align::from_log2(3);

#[derive(Clone, Copy, Debug, Default)]
pub struct X86Abi {
    /// With AVX, 256-bit vectors travel whole.
    pub avx: bool,
    /// With AVX-512, so do 512-bit ones.
    pub avx512: bool,
    /// `-tailcallopt`.
    pub guaranteed_tail_calls: bool,
}

/// What sets one convention apart.
struct Convention {
    int_args: &'static [PhysReg],
    preserved: RegSet,
    callee_pops: bool,
    windows: bool,
}

impl X86Abi {
    pub fn new(features: Features, options: &Options) -> X86Abi {
        X86Abi {
            avx: features.contains(Features::AVX),
            avx512: features.contains(Features::AVX512F),
            guaranteed_tail_calls: options.guaranteed_tail_calls,
        }
    }

    fn convention(&self, conv: CallingConv) -> Result<Convention, Error> {
        let system_v = Convention { int_args: &INT_ARGS, preserved: CALLEE_SAVED, callee_pops: false, windows: false };
        Ok(match conv {
            CallingConv::C | CallingConv::X86_64_SYSV => system_v,
            CallingConv::FAST => Convention { callee_pops: self.guaranteed_tail_calls, ..system_v },
            CallingConv::TAIL => Convention { callee_pops: true, ..system_v },
            CallingConv::COLD => Convention { preserved: ALL_INT.without(RAX) | ALL_VECTOR, ..system_v },
            CallingConv::PRESERVE_MOST => Convention { preserved: ALL_INT.without(R11), ..system_v },
            CallingConv::PRESERVE_ALL => Convention { preserved: ALL_INT.without(R11) | ALL_VECTOR, ..system_v },
            CallingConv::PRESERVE_NONE => {
                Convention { int_args: &PRESERVE_NONE_INT_ARGS, preserved: RegSet::of(&[RSP, RBP]), ..system_v }
            }
            CallingConv::WIN64 => Convention {
                int_args: &WIN64_INT_ARGS,
                preserved: CALLEE_SAVED | RegSet::of(&[RDI, RSI]) | RegSet::range(XMM6, XMM15),
                callee_pops: false,
                windows: true,
            },
            _ => return Err(Error::unsupported(format!("the calling convention {conv}"))),
        })
    }

    fn vector_sizes(&self) -> u64 {
        if self.avx { 16 | 32 } else { 16 }
    }

    /// If `piece` is half of what travels in one 512-bit register: whether it is the high half.
    fn zmm_half(&self, types: &Types, conv: CallingConv, piece: Piece) -> Option<bool> {
        // `fastcc` functions are called only from their own module, so any choice of registers serves.
        let is_half = self.avx512
            && conv != CallingConv::FAST
            && piece.kind == PartKind::Vector
            && types.store_size(piece.leaf_type) >= 64;
        is_half.then_some((piece.offset - piece.leaf_offset) & 32 != 0)
    }

    /// Fills `places.result`, or returns `false` if the registers do not suffice.
    fn assign_result(&self, types: &Types, signature: &Signature, places: &mut Places) -> bool {
        let result = &signature.result;
        let (mut ints, mut vectors, mut x87) = (0, 0, 0);
        let assigned = pieces(types, result.ty, self.vector_sizes(), |mut piece| {
            let next = |count: &mut u8| std::mem::replace(count, *count + 1);
            // Past two, `float` and `double` go on the x87 stack.
            if piece.kind == PartKind::Float && vectors >= 2 && matches!(piece.size, 4 | 8) {
                piece.kind = PartKind::X87;
            }
            let place = match piece.kind {
                _ if self.zmm_half(types, signature.conv, piece) == Some(true) => Place::Reg(xmm(vectors + 7)),
                PartKind::Int if ints < 3 => Place::Reg(INT_RESULTS[usize::from(next(&mut ints))]),
                PartKind::Float if vectors < 2 => Place::Reg(xmm(next(&mut vectors))),
                PartKind::Vector if vectors < 4 => Place::Reg(xmm(next(&mut vectors))),
                PartKind::X87 if x87 < 2 => Place::X87(next(&mut x87)),
                _ => return Err(()),
            };
            // Unlike an argument, a narrow result is not extended to 32 bits.
            places.result.push(part(piece, place, result.extension(), 1));
            Ok(())
        });
        assigned.is_ok()
    }

    fn assign_system_v(
        &self,
        types: &Types,
        (signature, convention): (&Signature, &Convention),
        param: &Param,
        places: &mut Places,
    ) -> Result<(), Error> {
        let special = [(AttrKind::Nest, R10), (AttrKind::SwiftSelf, R13), (AttrKind::SwiftAsync, R14)];
        let special = special.into_iter().find(|&(kind, _)| param.has(kind)).map(|(_, register)| register);
        // An `i128` is never split between a register and the stack.
        let pair_on_stack = param.ty == Type::I128 && usize::from(places.int_regs) + 2 > convention.int_args.len();
        if pair_on_stack {
            places.take_stack(0, Align::from_log2(4))?;
        }
        pieces(types, param.ty, self.vector_sizes(), |piece| {
            let half = self.zmm_half(types, signature.conv, piece);
            let register = match piece.kind {
                _ if half == Some(true) => match places.parts.last().map(|low| low.place) {
                    Some(Place::Reg(low)) => Some(PhysReg(low.0 + 8)),
                    _ => None,
                },
                PartKind::Int if special.is_some() => special,
                PartKind::Int if !pair_on_stack => {
                    let register = convention.int_args.get(usize::from(places.int_regs)).copied();
                    places.int_regs += u8::from(register.is_some());
                    register
                }
                PartKind::Float | PartKind::Vector
                    if places.vector_regs < VECTOR_ARG_COUNT && !(signature.variadic && piece.size > 16) =>
                {
                    places.vector_regs += 1;
                    Some(xmm(places.vector_regs - 1))
                }
                _ => None,
            };
            let place = match register {
                Some(register) => Place::Reg(register),
                None => {
                    let least = if piece.kind == PartKind::Vector { 16 } else { 8 };
                    let size = u64::from(piece.size).next_power_of_two().max(least);
                    let align = if half == Some(false) { 64 } else { size };
                    Place::Stack(places.take_stack(size, Align::from_log2(align.ilog2() as u8))?)
                }
            };
            places.parts.push(part(piece, place, param.extension(), 4));
            Ok(())
        })
    }

    /// Each piece takes the next of four positions, whichever register file it needs; `int_regs` counts them.
    fn assign_windows(&self, types: &Types, variadic: bool, param: &Param, places: &mut Places) -> Result<(), Error> {
        pieces(types, param.ty, self.vector_sizes(), |piece| {
            if !fits_windows_register(piece) {
                return Err(Error::unsupported("an aggregate with a vector or long double, as a win64cc argument"));
            }
            let Some(&int_register) = WIN64_INT_ARGS.get(usize::from(places.int_regs)) else {
                let place = Place::Stack(places.take_stack(8, WORD)?);
                places.parts.push(part(piece, place, param.extension(), 4));
                return Ok(());
            };
            if piece.kind == PartKind::Float {
                places.parts.push(part(piece, Place::Reg(xmm(places.int_regs)), Extension::None, 4));
            }
            // A variadic callee looks for floats in the integer registers.
            if piece.kind == PartKind::Int || variadic {
                let bits = if piece.kind == PartKind::Int { piece.bits } else { piece.size * 8 };
                let piece = Piece { kind: PartKind::Int, bits, ..piece };
                places.parts.push(part(piece, Place::Reg(int_register), param.extension(), 4));
            }
            places.int_regs += 1;
            Ok(())
        })
    }

    fn is_too_large_for_windows(&self, types: &Types, ty: Type) -> bool {
        !types.is_aggregate(ty)
            && pieces(types, ty, self.vector_sizes(), |piece| fits_windows_register(piece).then_some(()).ok_or(()))
                .is_err()
    }

    /// Whether a 512-bit vector is passed or returned. That is supported only in the usual way.
    fn passes_zmm(&self, types: &Types, signature: &Signature) -> Result<bool, Error> {
        let leaves = signature.params.iter().chain([&signature.result]).flat_map(|param| types.leaves(param.ty));
        let sizes = leaves.filter(|leaf| types.is_vector(leaf.ty)).map(|leaf| types.store_size(leaf.ty));
        let mut wide = sizes.filter(|&size| size >= 64 && signature.conv != CallingConv::FAST).peekable();
        let is_usual = matches!(signature.conv, CallingConv::C | CallingConv::X86_64_SYSV | CallingConv::TAIL);
        match wide.peek().copied() {
            None => Ok(false),
            Some(_) if is_usual && wide.all(u64::is_power_of_two) => Ok(true),
            Some(_) => Err(Error::unsupported("an AVX-512 argument of an odd size, or in an unusual convention")),
        }
    }
}

impl Abi for X86Abi {
    fn assign(&self, types: &Types, signature: &Signature, places: &mut Places) -> Result<(), Error> {
        let convention = self.convention(signature.conv)?;
        places.joins_registers = self.avx512 && self.passes_zmm(types, signature)?;
        if !self.assign_result(types, signature, places) {
            places.result.clear();
            (places.result_pointer, places.returned_pointer) = (Some(convention.int_args[0]), Some(RAX));
            places.int_regs = 1;
        }
        if convention.windows {
            // The callee may save the four register arguments here.
            places.take_stack(32, WORD)?;
        }
        for param in &signature.params {
            let start = places.parts.len();
            let mut byval = None;
            let is_indirect =
                convention.windows && (param.byval.is_some() || self.is_too_large_for_windows(types, param.ty));
            match param.byval {
                _ if is_indirect => self.assign_windows(types, signature.variadic, &Param::plain(Type::PTR), places)?,
                Some((size, align)) => {
                    let align = align.max(WORD);
                    let offset = places.take_stack(WORD.round_up(size.max(1)), align)?;
                    byval = Some(StackCopy { offset, size: size as u32, align });
                }
                None if convention.windows => self.assign_windows(types, signature.variadic, param, places)?,
                None => self.assign_system_v(types, (signature, &convention), param, places)?,
            }
            if param.has(AttrKind::StructRet) {
                places.returned_pointer = Some(RAX);
            }
            places.args.push(Argument { parts: Span::since(&places.parts, start), byval, is_indirect });
        }
        if convention.callee_pops && !signature.variadic {
            // With the return address, the arguments fill a multiple of 16 bytes, so tail calls keep the alignment.
            places.stack_size = (places.stack_size + 8).next_multiple_of(16) - 8;
            places.callee_pops = places.stack_size;
        }
        places.preserved =
            places.returned_pointer.map_or(convention.preserved, |rax| convention.preserved.without(rax));
        for part in &places.result {
            if let Place::Reg(register) = part.place {
                places.preserved.remove(register);
            }
        }
        Ok(())
    }
}

fn fits_windows_register(piece: Piece) -> bool {
    piece.kind != PartKind::Vector && piece.size <= 8
}

fn part(piece: Piece, place: Place, extension: Extension, least_size: u8) -> Part {
    let extended_size = piece.size.next_power_of_two().max(least_size);
    let has_spare_bits = piece.kind == PartKind::Int && piece.bits < extended_size * 8;
    Part { piece, place, extension: if has_spare_bits { extension } else { Extension::None }, extended_size }
}
