//! Gives each argument its registers or stack slots, by System V's rules or by Windows'.

use limpid_ir::{Align, AttrKind, CallingConv, Span, Type, Types};
use limpid_lowering::abi::{
    Argument, Assignment, Extension, Location, Param, Part, PartKind, Piece, Signature, pieces,
};
use limpid_mc::{PhysReg, RegSet};
use limpid_target::Error;

use super::{INT_ARGS, VECTOR_ARG_COUNT, WIN64_INT_ARGS, X86Abi, push_parts};
use crate::isa::reg::*;

const PRESERVE_NONE_INT_ARGS: [PhysReg; 12] = [R12, R13, R14, R15, RDI, RSI, RDX, RCX, R8, R9, R11, RAX];
const WORD: Align = Align::from_log2(3);

pub(super) struct Assigner<'a> {
    pub abi: &'a X86Abi,
    pub types: &'a Types,
    pub signature: &'a Signature,
    pub assignment: &'a mut Assignment,
    /// The integer registers that have an argument.
    pub taken: RegSet,
}

impl Assigner<'_> {
    /// With `has_result_pointer`, the address for the result comes first.
    pub fn assign_all(&mut self, has_result_pointer: bool) -> Result<(), Error> {
        let is_windows = self.abi.platform.calling_conv(self.signature.conv) == CallingConv::WIN64;
        if has_result_pointer {
            self.assignment.result_pointer = self.take_register(self.word_registers());
        }
        if is_windows {
            // The callee may save the four register arguments here.
            self.assignment.take_stack(32, WORD)?;
        }
        for param in &self.signature.params {
            let start = self.assignment.parts.len();
            let is_indirect = param.byval.is_some() && (is_windows || self.passes_byval_in_register());
            let passed = if is_indirect { &Param::plain(Type::PTR) } else { param };
            let mut byval = None;
            match passed.byval {
                Some((size, align)) => byval = Some(self.assignment.take_stack_copy(size, align)?),
                None if is_windows => self.assign_windows(passed)?,
                None => self.assign_system_v(passed)?,
            }
            self.assignment.args.push(Argument {
                parts: Span::since(&self.assignment.parts, start),
                byval,
                is_indirect,
            });
        }
        Ok(())
    }

    fn preserves_none(&self) -> bool {
        self.signature.conv == CallingConv::PRESERVE_NONE
    }

    /// The registers for integers of 32 and 64 bits, in order.
    fn word_registers(&self) -> &'static [PhysReg] {
        match self.abi.platform.calling_conv(self.signature.conv) {
            CallingConv::PRESERVE_NONE => &PRESERVE_NONE_INT_ARGS,
            CallingConv::WIN64 => &WIN64_INT_ARGS,
            _ => &INT_ARGS,
        }
    }

    /// `preserve_none` gives a pointer a register, while it has one, before it looks at any attribute.
    fn passes_byval_in_register(&self) -> bool {
        self.preserves_none() && !self.taken.contains(RAX)
    }

    fn take_register(&mut self, order: &[PhysReg]) -> Option<PhysReg> {
        let register = order.iter().copied().find(|&register| !self.taken.contains(register))?;
        self.taken.insert(register);
        self.assignment.int_regs += 1;
        Some(register)
    }

    fn assign_system_v(&mut self, param: &Param) -> Result<(), Error> {
        let dedicated = dedicated_register(param);
        // An `i128` is never split between a register and the stack.
        let needed = if self.preserves_none() { 1 } else { 2 };
        let is_pair_on_stack =
            param.ty == Type::I128 && usize::from(self.assignment.int_regs) + needed > self.word_registers().len();
        if is_pair_on_stack {
            self.assignment.take_stack(0, Align::from_log2(4))?;
        }
        pieces(self.types, param.ty, self.abi, |piece| {
            let register = match piece.kind {
                PartKind::Int if is_pair_on_stack => None,
                PartKind::Int if piece.register_size < 4 => self.take_register(&INT_ARGS),
                PartKind::Int if self.preserves_none() => self.take_register(&PRESERVE_NONE_INT_ARGS).or(dedicated),
                PartKind::Int => dedicated.or_else(|| self.take_register(&INT_ARGS)),
                PartKind::Extended => None,
                _ if self.assignment.vector_regs == VECTOR_ARG_COUNT => None,
                _ if self.signature.variadic && piece.register_size > 16 => None,
                _ => {
                    self.assignment.vector_regs += 1;
                    Some(xmm(self.assignment.vector_regs - 1))
                }
            };
            let location = match register {
                Some(register) => Location::Reg(register),
                None => {
                    let size = piece.register_size.max(8);
                    Location::Stack(self.assignment.take_stack(size.into(), Align::from_log2(size.ilog2() as u8))?)
                }
            };
            push_parts(&mut self.assignment.parts, Part::new(piece, location, param.extension(), 4));
            Ok(())
        })
    }

    /// Each piece takes the next of four positions, whichever register file it needs; `int_regs` counts them. Narrow
    /// integers are not extended to 32 bits.
    fn assign_windows(&mut self, param: &Param) -> Result<(), Error> {
        let dedicated = dedicated_register(param);
        pieces(self.types, param.ty, self.abi, |piece| {
            let is_indirect = piece.kind == PartKind::Vector || piece.register_size > 8;
            let position = self.assignment.int_regs;
            let location = match dedicated.or_else(|| self.take_register(&WIN64_INT_ARGS)) {
                Some(register) => Location::Reg(register),
                None => Location::Stack(self.assignment.take_stack(8, WORD)?),
            };
            let parts = &mut self.assignment.parts;
            if piece.kind != PartKind::Float || is_indirect || matches!(location, Location::Stack(_)) {
                parts.push(Part { is_indirect, ..Part::new(piece, location, param.extension(), 1) });
                return Ok(());
            }
            parts.push(Part::new(piece, Location::Reg(xmm(position)), Extension::None, 1));
            // A variadic callee looks for floats in the integer registers.
            if self.signature.variadic {
                let bits = Piece { kind: PartKind::Int, bits: piece.size * 8, ..piece };
                parts.push(Part::new(bits, location, Extension::None, 1));
            }
            Ok(())
        })
    }
}

fn dedicated_register(param: &Param) -> Option<PhysReg> {
    let registers = [(AttrKind::Nest, R10), (AttrKind::SwiftSelf, R13), (AttrKind::SwiftAsync, R14)];
    registers.into_iter().find(|&(kind, _)| param.has(kind)).map(|(_, register)| register)
}
