//! Constant blocks, of the module and of functions.

use super::{ConstantTable, Expr, Form, Slot};
use crate::fields::{active_words, binary_operator, cast_operator, gep_flags, operator_flags, rotate};
use crate::stream::{Block, BlockFormat};
use crate::types::TypeTable;
use limpid_ir::{Opcode, Type, TypeKind};
use limpid_reader::format::constant_code as code;

impl ConstantTable<'_> {
    /// Writes the slots that closing a block gave.
    pub fn write(&self, slots: &[Slot], types: &mut TypeTable, outer: &mut Block, format: &BlockFormat) {
        if slots.is_empty() {
            return;
        }
        let mut block = outer.enter(format);
        let mut record = Vec::new();
        let mut last_type = None;
        for &slot in slots {
            let &(ty, ref form) = &self.slots.order[slot.0 as usize];
            if last_type.replace(ty) != Some(ty) {
                block.record(code::SET_TYPE, &[types.number(ty)]);
            }
            let is_string = || matches!(self.module.types.kind(ty), TypeKind::Array { element: Type::I8, .. });
            match *form {
                Form::Data([text @ .., 0]) if is_string() => block.text(code::C_STRING, &[], text),
                Form::Data(bytes) if is_string() => block.text(code::STRING, &[], bytes),
                _ => {
                    record.clear();
                    let code = self.record(ty, form, types, &mut record);
                    block.record(code, &record);
                }
            }
        }
        block.end();
    }

    fn typed(&self, slot: Slot, types: &mut TypeTable) -> [u64; 2] {
        [types.number(self.ty(slot)), self.number(slot).into()]
    }

    fn push_numbers(&self, slots: &[Slot], record: &mut Vec<u64>) {
        record.extend(slots.iter().map(|&slot| u64::from(self.number(slot))));
    }

    fn record(&self, ty: Type, form: &Form, types: &mut TypeTable, record: &mut Vec<u64>) -> u32 {
        match *form {
            Form::Global(_) => unreachable!("globals are in no block"),
            Form::Null => code::NULL,
            Form::Undef => code::UNDEF,
            Form::Poison => code::POISON,
            Form::Int(value) => {
                record.push(rotate(value));
                code::INTEGER
            }
            Form::WideInt(words) => {
                record.extend(active_words(words));
                code::WIDE_INTEGER
            }
            Form::Float(bits) => {
                record.push(bits);
                code::FLOAT
            }
            Form::WideFloat(words) => {
                record.extend(words);
                code::FLOAT
            }
            Form::Data(bytes) => {
                let elements = bytes.chunks_exact(bytes.len() / self.module.types.member_count(ty) as usize);
                record.extend(elements.map(|bytes| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))));
                code::DATA
            }
            Form::Aggregate(ref members) => {
                self.push_numbers(members, record);
                code::AGGREGATE
            }
            Form::Expr(ref expr) => self.expression_record(ty, expr, types, record),
            Form::BlockAddress(function, block) => {
                record.extend(self.typed(function, types));
                record.push(block.0.into());
                code::BLOCK_ADDRESS
            }
            Form::DsoLocalEquivalent(global) => {
                record.extend(self.typed(global, types));
                code::DSO_LOCAL_EQUIVALENT
            }
            Form::NoCfi(global) => {
                record.extend(self.typed(global, types));
                code::NO_CFI
            }
            Form::PtrAuth(ref operands) => {
                self.push_numbers(operands, record);
                if operands.len() == 4 { code::PTR_AUTH } else { code::LONG_PTR_AUTH }
            }
            Form::InlineAsm(asm, function_type) => {
                let flags = [asm.side_effects, asm.align_stack, asm.intel_syntax, asm.can_unwind];
                record.push(types.number(function_type));
                record.push(flags.into_iter().rfold(0, |bits, flag| bits << 1 | u64::from(flag)));
                for text in [&asm.text, &asm.constraints] {
                    record.push(text.len() as u64);
                    record.extend(text.iter().map(|&byte| u64::from(byte)));
                }
                code::INLINE_ASM
            }
        }
    }

    fn expression_record(&self, ty: Type, expr: &Expr, types: &mut TypeTable, record: &mut Vec<u64>) -> u32 {
        let operands = &*expr.operands;
        match expr.opcode {
            Opcode::GetElementPtr => {
                record.extend([types.number(expr.source_type), gep_flags(expr.flags)]);
                record.extend(operands.iter().flat_map(|&operand| self.typed(operand, types)));
                code::GEP
            }
            Opcode::ExtractElement => {
                record.extend(operands.iter().flat_map(|&operand| self.typed(operand, types)));
                code::EXTRACT_ELEMENT
            }
            Opcode::InsertElement => {
                self.push_numbers(&operands[..2], record);
                record.extend(self.typed(operands[2], types));
                code::INSERT_ELEMENT
            }
            Opcode::ShuffleVector if self.ty(operands[0]) == ty => {
                self.push_numbers(operands, record);
                code::SHUFFLE
            }
            Opcode::ShuffleVector => {
                record.push(types.number(self.ty(operands[0])));
                self.push_numbers(operands, record);
                code::RESIZING_SHUFFLE
            }
            opcode if opcode.is_cast() => {
                record.push(cast_operator(opcode));
                record.extend(self.typed(operands[0], types));
                code::CAST
            }
            opcode => {
                record.push(binary_operator(opcode));
                self.push_numbers(operands, record);
                record.extend(Some(operator_flags(expr.flags)).filter(|&flags| flags != 0));
                code::BINARY
            }
        }
    }
}
