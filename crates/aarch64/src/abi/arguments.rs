//! Gives each argument its registers or stack slots.

use limpid_ir::{Align, AttrKind, CallingConv, Span, Type, TypeKind, Types};
use limpid_lowering::abi::{Argument, Assignment, Extension, Location, Param, PartKind, Piece, Signature, pieces};
use limpid_mc::{PhysReg, RegSet};
use limpid_target::Error;
use smallvec::SmallVec;

use super::{AArch64Abi, ARGUMENT_REGISTERS, next_register, part};
use crate::isa::reg::{X8, x};

const PRESERVE_NONE_ARGUMENTS: [u8; 24] =
    [20, 21, 22, 23, 24, 25, 26, 27, 28, 0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 9, 15];
const WORD: Align = Align::from_log2(3);
const DOUBLE_WORD: Align = Align::from_log2(4);

pub(super) struct Assigner<'a> {
    abi: &'a AArch64Abi,
    types: &'a Types,
    assignment: &'a mut Assignment,
    /// The registers that `preserve_none` has left for integers. It tries them before any other rule.
    spare: RegSet,
    preserves_none: bool,
}

impl<'a> Assigner<'a> {
    pub fn new(abi: &'a AArch64Abi, types: &'a Types, signature: &Signature, assignment: &'a mut Assignment) -> Self {
        let mut spare = RegSet::EMPTY;
        let preserves_none = signature.conv == CallingConv::PRESERVE_NONE && !signature.variadic;
        if preserves_none {
            spare = PRESERVE_NONE_ARGUMENTS.into_iter().map(x).collect();
            assignment.int_regs = ARGUMENT_REGISTERS;
        }
        Assigner { abi, types, assignment, spare, preserves_none }
    }

    pub fn assign_result_pointer(&mut self) {
        self.assignment.result_pointer = self.take_spare(Type::PTR).or(Some(X8));
    }

    pub fn assign(&mut self, param: &Param) -> Result<(), Error> {
        let start = self.assignment.parts.len();
        let byval = param.byval.map(|(size, align)| self.assignment.take_stack_copy(size, align)).transpose()?;
        if byval.is_none() {
            self.assign_value(param)?;
        }
        self.assignment.args.push(Argument {
            parts: Span::since(&self.assignment.parts, start),
            byval,
            is_indirect: false,
        });
        Ok(())
    }

    /// An argument that is narrower than 32 bits gets only one of the usual registers.
    #[inline]
    fn take_spare(&mut self, ty: Type) -> Option<PhysReg> {
        if self.spare.is_empty() {
            return None;
        }
        let order = PRESERVE_NONE_ARGUMENTS.into_iter().filter(|&number| !is_narrow(ty) || number < ARGUMENT_REGISTERS);
        let register = order.map(x).find(|&register| self.spare.contains(register))?;
        self.spare.remove(register);
        Some(register)
    }

    fn assign_value(&mut self, param: &Param) -> Result<(), Error> {
        let is_block = is_homogeneous_array(self.types, param.ty);
        let mut block: SmallVec<[Piece; 4]> = SmallVec::new();
        pieces(self.types, param.ty, self.abi, |piece| {
            if piece.kind == PartKind::Extended {
                return Err(Error::unsupported("x86_fp80 on AArch64"));
            }
            let spare = if piece.kind == PartKind::Int { self.take_spare(param.ty) } else { None };
            if let Some(register) = spare {
                self.assignment.parts.push(part(piece, Location::Reg(register), param));
            } else if is_block && (piece.kind != PartKind::Int || piece.register_size == 8) {
                Assignment::check_part_count(block.len())?;
                block.push(piece);
            } else {
                self.assign_piece(piece, param)?;
            }
            Ok(())
        })?;
        if block.is_empty() { Ok(()) } else { self.assign_block(&block, param) }
    }

    fn assign_piece(&mut self, piece: Piece, param: &Param) -> Result<(), Error> {
        let assignment = &mut *self.assignment;
        // A value of several words starts at an even register, or at a multiple of 16 on the stack.
        let starts_pair = piece.kind == PartKind::Int
            && piece.register_size == 8
            && piece.starts_leaf()
            && self.types.bits(piece.leaf_type) > piece.bits.into();
        assignment.int_regs += u8::from(starts_pair) & assignment.int_regs;
        let register = dedicated_register(param, assignment.int_regs)
            .filter(|&register| register == X8 || !self.preserves_none)
            .or_else(|| next_register(piece, &mut assignment.int_regs, &mut assignment.vector_regs));
        let location = match register {
            Some(register) => Location::Reg(register),
            None if piece.register_size > 8 => Location::Stack(assignment.take_stack(16, DOUBLE_WORD)?),
            None => Location::Stack(assignment.take_stack(8, if starts_pair { DOUBLE_WORD } else { WORD })?),
        };
        let mut part = part(piece, location, param);
        if register.is_none() && is_narrow(piece.leaf_type) {
            // Only the value's own bytes are stored.
            part.extended_size = piece.size;
            part.extension = if piece.leaf_type == Type::I1 { part.extension } else { Extension::None };
        }
        assignment.parts.push(part);
        Ok(())
    }

    /// All of a block goes in registers, or all of it on the stack, after which no register of its file is used.
    fn assign_block(&mut self, block: &[Piece], param: &Param) -> Result<(), Error> {
        let assignment = &mut *self.assignment;
        let used = if block[0].kind == PartKind::Int { &mut assignment.int_regs } else { &mut assignment.vector_regs };
        if usize::from(*used) + block.len() > ARGUMENT_REGISTERS.into() {
            *used = ARGUMENT_REGISTERS;
            let align = param.stack_align.unwrap_or(self.types.align(block[0].leaf_type));
            assignment.take_stack(0, align.clamp(WORD, DOUBLE_WORD))?;
        }
        for &piece in block {
            let location = match next_register(piece, &mut assignment.int_regs, &mut assignment.vector_regs) {
                Some(register) => Location::Reg(register),
                None => Location::Stack(assignment.take_stack(piece.register_size.into(), Align::ONE)?),
            };
            assignment.parts.push(part(piece, location, param));
        }
        assignment.take_stack(0, WORD).map(drop)
    }
}

fn is_narrow(ty: Type) -> bool {
    [Type::I1, Type::I8, Type::I16].contains(&ty)
}

fn dedicated_register(param: &Param, int_regs: u8) -> Option<PhysReg> {
    // `inreg sret` is how Windows returns C++ objects: in the first or the second argument.
    if param.has(AttrKind::StructRet) && param.has(AttrKind::InReg) && int_regs < 2 {
        return None;
    }
    let numbers =
        [(AttrKind::StructRet, 8), (AttrKind::Nest, 15), (AttrKind::SwiftSelf, 20), (AttrKind::SwiftAsync, 22)];
    numbers.into_iter().find(|&(kind, _)| param.has(kind)).map(|(_, number)| x(number))
}

/// An array whose scalars or vectors are of one type is how a front end passes a small or homogeneous structure.
fn is_homogeneous_array(types: &Types, ty: Type) -> bool {
    let TypeKind::Array { element, .. } = *types.kind(ty) else { return false };
    // A pointer counts as the integer of its size.
    let shape = |ty: Type| {
        (types.is_vector(ty), types.bits(ty), types.bits(types.scalar(ty)), types.float_kind(types.scalar(ty)))
    };
    let mut shapes = types.leaves(element).map(|leaf| shape(leaf.ty));
    shapes.next().is_some_and(|first| shapes.all(|other| other == first))
}
