//! AAPCS64, at the level of LLVM IR: the front end has already classified C's structures.

mod arguments;
mod varargs;

use limpid_ir::{CallingConv, Type, Types};
use limpid_lowering::abi::{
    Abi, Assignment, Breakdown, Extension, Location, Param, Part, PartKind, Piece, Signature, VarArgs, VectorRules,
    VectorShape,
};
use limpid_mc::{PhysReg, Preserved, RegSet};
use limpid_target::{Error, Options};

use crate::isa::Features;
use crate::isa::reg::{FP, SP, v, x};
use arguments::Assigner;

/// Each register file passes this many arguments or results, from its first register on.
pub const ARGUMENT_REGISTERS: u8 = 8;
/// What a callee preserves whole.
pub const CALLEE_SAVED: RegSet = RegSet::range(x(19), FP).with(SP);

#[derive(Clone, Copy, Debug)]
pub struct AArch64Abi {
    /// Without NEON, each lane of a vector is passed as a scalar.
    has_vectors: bool,
    /// `-tailcallopt`.
    guaranteed_tail_calls: bool,
}

impl AArch64Abi {
    pub fn new(features: Features, options: &Options) -> AArch64Abi {
        AArch64Abi {
            has_vectors: !features.contains(Features::NO_NEON),
            guaranteed_tail_calls: options.guaranteed_tail_calls,
        }
    }

    /// Fills `places.result`, or returns `false` if the registers do not suffice.
    fn assign_result(&self, types: &Types, result: &Param, assignment: &mut Assignment) -> bool {
        let mut ints = 0;
        let mut vectors = 0;
        assignment.assign_result(types, result.ty, self, |piece, parts| {
            let register =
                next_register(piece, &mut ints, &mut vectors).filter(|_| piece.kind != PartKind::Extended)?;
            parts.push(part(piece, Location::Reg(register), result));
            Some(())
        })
    }
}

impl VectorRules for AArch64Abi {
    fn break_down(&self, vector: VectorShape) -> Option<Breakdown> {
        const SIZES: u64 = 8 | 16;
        let is_short = vector.bytes() < 8 || !vector.has_legal_lanes();
        match vector.lanes {
            _ if !self.has_vectors => None,
            1 if vector.has_16_bit_floats() => None,
            1 => vector.in_registers_of(8),
            _ => (vector.promoted(SIZES).filter(|_| is_short))
                .or_else(|| vector.widened(SIZES))
                .or_else(|| vector.split(SIZES))
                // A 64-bit lane is a vector in its own right.
                .or_else(|| vector.in_registers_of(8).filter(|_| vector.lane_bits == 64)),
        }
    }
}

impl Abi for AArch64Abi {
    fn varargs(&self, _: CallingConv, named: &Assignment) -> Result<VarArgs, Error> {
        Ok(varargs::describe(named))
    }

    fn va_list_size(&self, _: CallingConv) -> u32 {
        varargs::VA_LIST_SIZE
    }

    fn assign(&self, types: &Types, signature: &Signature, assignment: &mut Assignment) -> Result<(), Error> {
        let usual = Preserved::whole(CALLEE_SAVED);
        let most = Preserved::whole(CALLEE_SAVED | RegSet::range(x(9), x(15)));
        let up_to = |last| RegSet::range(v(8), v(last));
        assignment.preserved = match signature.conv {
            CallingConv::C | CallingConv::FAST | CallingConv::COLD | CallingConv::TAIL => {
                usual.with_low_bytes(8, up_to(15))
            }
            CallingConv::PRESERVE_MOST => most.with_low_bytes(8, up_to(15)),
            CallingConv::PRESERVE_ALL => most.with_low_bytes(16, up_to(31)),
            CallingConv::PRESERVE_NONE => Preserved::whole(RegSet::of(&[FP, SP])),
            CallingConv::AARCH64_VECTOR_PCS => usual.with_low_bytes(16, up_to(23)),
            conv => return Err(Error::unsupported(format!("the calling convention {conv}"))),
        };
        let is_in_memory = !self.assign_result(types, &signature.result, assignment);
        let mut assigner = Assigner::new(self, types, signature, assignment);
        if is_in_memory {
            assigner.assign_result_pointer();
        }
        signature.params.iter().try_for_each(|param| assigner.assign(param))?;
        if signature.callee_pops(self.guaranteed_tail_calls) {
            assignment.stack_size = assignment.stack_size.next_multiple_of(16);
            assignment.callee_pops = assignment.stack_size;
        }
        Ok(())
    }
}

fn next_register(piece: Piece, ints: &mut u8, vectors: &mut u8) -> Option<PhysReg> {
    let (used, first) = if piece.kind == PartKind::Int { (ints, x(0)) } else { (vectors, v(0)) };
    (*used < ARGUMENT_REGISTERS).then(|| PhysReg(first.0 + std::mem::replace(used, *used + 1)))
}

fn part(piece: Piece, location: Location, param: &Param) -> Part {
    match param.extension() {
        Extension::None if piece.leaf_type == Type::I1 => Part::new(piece, location, Extension::Bool, 1),
        extension => Part::new(piece, location, extension, 4),
    }
}
