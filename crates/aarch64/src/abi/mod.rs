//! AAPCS64, at the level of LLVM IR: the front end has already classified C's structures.

mod varargs;

use limpid_codegen::Error;
use limpid_codegen::abi::{
    Abi, Argument, Extension, Param, Part, PartKind, Piece, Place, Places, Signature, StackCopy, pieces,
};
use limpid_codegen::mc::{PhysReg, RegSet};
use limpid_ir::{Align, AttrKind, CallingConv, Span, Type, TypeKind, Types};
use smallvec::SmallVec;
pub(crate) use varargs::VaList;

use crate::isa::reg::{FP, SP, X8, v, x};

/// Each register file passes this many arguments or results, from its first register on.
pub const ARGUMENT_REGISTERS: u8 = 8;
/// What a callee preserves whole.
pub const CALLEE_SAVED: RegSet = RegSet::range(x(19), FP).with(SP);

/// The registers whose low 64 bits a callee preserves, given those that it preserves whole. As a set of registers
/// cannot say so, `Places::preserved` lacks them; a function that changes one must save it all the same.
pub fn kept_halves(preserved: RegSet) -> RegSet {
    if preserved.contains(x(19)) { RegSet::range(v(8), v(15)) } else { RegSet::EMPTY }
}

/// Whether a convention that preserves these registers keeps all 128 bits of its vector registers.
pub fn keeps_whole_vectors(preserved: RegSet) -> bool {
    preserved.contains(v(16))
}

const PRESERVE_NONE_ARGUMENTS: [u8; 24] =
    [20, 21, 22, 23, 24, 25, 26, 27, 28, 0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 9, 15];
const VECTOR_PCS: CallingConv = CallingConv(97);
const VECTOR_SIZES: u64 = 8 | 16;
const WORD: Align = Align::from_log2(3);
const DOUBLE_WORD: Align = Align::from_log2(4);

#[derive(Clone, Copy, Debug, Default)]
pub struct AArch64Abi {
    /// `-tailcallopt`.
    pub guaranteed_tail_calls: bool,
}

impl Abi for AArch64Abi {
    fn assign(&self, types: &Types, signature: &Signature, places: &mut Places) -> Result<(), Error> {
        let most = CALLEE_SAVED | RegSet::range(x(9), x(15));
        places.preserved = match signature.conv {
            CallingConv::C | CallingConv::FAST | CallingConv::COLD | CallingConv::TAIL => CALLEE_SAVED,
            CallingConv::PRESERVE_MOST => most,
            CallingConv::PRESERVE_ALL => most | RegSet::range(v(8), v(31)),
            CallingConv::PRESERVE_NONE => RegSet::of(&[FP, SP]),
            VECTOR_PCS => CALLEE_SAVED | RegSet::range(v(8), v(23)),
            conv => return Err(Error::unsupported(format!("the calling convention {conv}"))),
        };
        if !assign_result(types, &signature.result, places) {
            places.result.clear();
            places.result_pointer = Some(X8);
        }
        for param in &signature.params {
            let (start, mut byval) = (places.parts.len(), None);
            match param.byval {
                Some((size, align)) => {
                    let align = align.max(WORD);
                    let offset = places.take_stack(WORD.round_up(size.max(1)), align)?;
                    byval = Some(StackCopy { offset, size: size as u32, align });
                }
                None => assign_argument(
                    types,
                    param,
                    signature.conv == CallingConv::PRESERVE_NONE && !signature.variadic,
                    places,
                )?,
            }
            places.args.push(Argument { parts: Span::since(&places.parts, start), byval, is_indirect: false });
        }
        let pops =
            signature.conv == CallingConv::TAIL || signature.conv == CallingConv::FAST && self.guaranteed_tail_calls;
        if pops && !signature.variadic {
            places.stack_size = places.stack_size.next_multiple_of(16);
            places.callee_pops = places.stack_size;
        }
        Ok(())
    }
}

/// Fills `places.result`, or returns `false` if the registers do not suffice.
fn assign_result(types: &Types, result: &Param, places: &mut Places) -> bool {
    let (mut ints, mut vectors) = (0, 0);
    let assigned = pieces(types, result.ty, VECTOR_SIZES, |piece| {
        let register = next_register(piece, &mut ints, &mut vectors).filter(|_| piece.kind != PartKind::X87);
        register.map(|register| places.result.push(part(types, piece, Place::Reg(register), result))).ok_or(())
    });
    assigned.is_ok()
}

fn next_register(piece: Piece, ints: &mut u8, vectors: &mut u8) -> Option<PhysReg> {
    let (used, first) = if piece.kind == PartKind::Int { (ints, x(0)) } else { (vectors, v(0)) };
    (*used < ARGUMENT_REGISTERS).then(|| PhysReg(first.0 + std::mem::replace(used, *used + 1)))
}

fn assign_argument(types: &Types, param: &Param, preserves_none: bool, places: &mut Places) -> Result<(), Error> {
    let mut all: SmallVec<[Piece; 4]> = SmallVec::new();
    pieces(types, param.ty, VECTOR_SIZES, |piece| match piece.kind {
        PartKind::X87 => Err(Error::unsupported("x86_fp80 on AArch64")),
        _ => {
            all.push(piece);
            Ok(())
        }
    })?;
    if is_block(types, param, &all) && !(preserves_none && all[0].kind == PartKind::Int) {
        return assign_block(types, param, &all, places);
    }
    let special =
        [(AttrKind::StructRet, 8), (AttrKind::Nest, 15), (AttrKind::SwiftSelf, 20), (AttrKind::SwiftAsync, 22)];
    let special = special.into_iter().find(|&(kind, _)| param.has(kind)).map(|(_, number)| x(number));
    for piece in all {
        // An integer of several words starts at an even register, or at a multiple of 16 on the stack.
        let starts_pair =
            matches!(types.kind(piece.leaf_type), TypeKind::Int(65..)) && piece.offset == piece.leaf_offset;
        places.int_regs += u8::from(starts_pair) & places.int_regs;
        let register = special.or_else(|| match piece.kind {
            PartKind::Int if preserves_none => any_free_register(param, places),
            _ => next_register(piece, &mut places.int_regs, &mut places.vector_regs),
        });
        let place = match register {
            Some(register) => Place::Reg(register),
            None if piece.size > 8 => Place::Stack(places.take_stack(16, DOUBLE_WORD)?),
            None => Place::Stack(places.take_stack(8, if starts_pair { DOUBLE_WORD } else { WORD })?),
        };
        places.parts.push(part(types, piece, place, param));
    }
    Ok(())
}

/// `preserve_none` passes integers in nearly every register, but those narrower than 32 bits only in the usual ones.
fn any_free_register(param: &Param, places: &Places) -> Option<PhysReg> {
    let is_narrow = [Type::I1, Type::I8, Type::I16].contains(&param.ty);
    let mut registers =
        PRESERVE_NONE_ARGUMENTS.into_iter().filter(|&number| !is_narrow || number < ARGUMENT_REGISTERS).map(x);
    let taken: RegSet =
        places.parts.iter().filter_map(|part| if let Place::Reg(it) = part.place { Some(it) } else { None }).collect();
    registers.find(|&register| !taken.contains(register))
}

/// An array of words, floats or vectors of one type is how a front end passes a small or homogeneous structure.
fn is_block(types: &Types, param: &Param, all: &[Piece]) -> bool {
    matches!(types.kind(param.ty), TypeKind::Array { .. })
        && all.first().is_some_and(|first| first.kind != PartKind::Int || first.size == 8)
        && all.iter().all(|piece| piece.leaf_type == all[0].leaf_type)
}

/// All of a block goes in registers, or all of it on the stack, after which no register of its file is used.
fn assign_block(types: &Types, param: &Param, all: &[Piece], places: &mut Places) -> Result<(), Error> {
    let used = if all[0].kind == PartKind::Int { &mut places.int_regs } else { &mut places.vector_regs };
    if usize::from(*used) + all.len() > ARGUMENT_REGISTERS.into() {
        *used = ARGUMENT_REGISTERS;
        places.take_stack(0, param.stack_align.unwrap_or(types.align(param.ty)).clamp(WORD, DOUBLE_WORD))?;
    }
    for &piece in all {
        let place = match next_register(piece, &mut places.int_regs, &mut places.vector_regs) {
            Some(register) => Place::Reg(register),
            None if is_widened(types, piece) => Place::Stack(places.take_stack(8, Align::ONE)?),
            None => Place::Stack(places.take_stack(piece.size.next_power_of_two().into(), Align::ONE)?),
        };
        places.parts.push(part(types, piece, place, param));
    }
    places.take_stack(0, WORD).map(drop)
}

/// LLVM widens the lanes of an integer vector that is shorter than any register.
fn is_widened(types: &Types, piece: Piece) -> bool {
    let TypeKind::Vector { element, .. } = *types.kind(piece.leaf_type) else { return false };
    piece.kind == PartKind::Vector && matches!(piece.size, 2 | 4) && types.float_kind(element).is_none()
}

fn part(types: &Types, piece: Piece, place: Place, param: &Param) -> Part {
    if is_widened(types, piece) {
        return Part { piece, place, extension: Extension::Zero, extended_size: 8 };
    }
    let extended_size = piece.size.next_power_of_two().max(4);
    let has_spare_bits = piece.kind == PartKind::Int && piece.bits < extended_size * 8;
    Part { piece, place, extension: if has_spare_bits { param.extension() } else { Extension::None }, extended_size }
}
