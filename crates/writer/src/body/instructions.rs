//! The record of each instruction.
//!
//! Most operands are the distance back to their value, in 32 bits. Where a reader could not know the type of a value
//! that comes later, the type follows.

use super::Body;
use crate::fields::{alignment, binary_operator, cast_operator, gep_flags, operator_flags, rotate};
use crate::stream::Block;
use limpid_ir::{Bundle, Inst, InstData, InstFlags, Opcode, TailKind, Type, TypeKind, Value};
use limpid_reader::format::{BUNDLED_METADATA, alloca_bit, call_bit, function_code as code};

/// LLVM numbers the integer predicates after the float ones.
const FIRST_INT_PREDICATE: u64 = 32;

impl Body<'_, '_> {
    #[inline]
    fn push(&mut self, field: impl Into<u64>) {
        self.record.push(field.into());
    }

    #[inline]
    fn push_type(&mut self, ty: Type) {
        self.record.push(self.tables.types.number(ty));
    }

    /// A block's number, a plain index, or the number of a value where that is not relative.
    #[inline]
    fn push_absolute(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.push(self.number(value)));
    }

    /// An operand whose type the record has settled.
    #[inline]
    fn push_value(&mut self, value: Value) {
        self.push(self.base.wrapping_sub(self.number(value)));
    }

    #[inline]
    fn push_typed(&mut self, values: &[Value]) {
        for &value in values {
            let number = self.number(value);
            self.push(self.base.wrapping_sub(number));
            if number >= self.base {
                self.push_type(self.scope.ty(value));
            }
        }
    }

    #[inline]
    fn push_flag(&mut self, data: &InstData, flag: InstFlags) {
        self.push(data.flags.contains(flag));
    }

    /// An operator's flags, which are left out if none is set.
    #[inline]
    fn push_optional_flags(&mut self, data: &InstData) {
        self.record.extend(Some(operator_flags(data.flags)).filter(|&flags| flags != 0));
    }

    fn push_ordering(&mut self, data: &InstData) {
        self.push(data.access().ordering as u8);
        self.push(data.access().sync_scope);
    }

    fn push_metadata(&mut self, operand: Value) {
        let number = self.metadata_operand(operand.to_const()) as u32;
        self.push(self.base.wrapping_sub(number));
    }

    /// Fills the record, and gives its code.
    #[inline]
    pub(super) fn instruction(&mut self, inst: Inst) -> u32 {
        use Opcode::*;
        let data = &self.scope.function[inst];
        let operands = self.scope.function.operands_of(data);
        match data.opcode {
            Load | Store | Alloca | Fence | AtomicCmpXchg | AtomicRMW => self.memory(data, operands),
            Call | Invoke | CallBr => self.call(inst, data, operands),
            Ret | Br | Switch | IndirectBr | Unreachable | PHI => self.control_flow(data, operands),
            Resume | LandingPad | CleanupRet | CatchRet | CatchSwitch | CleanupPad | CatchPad => {
                self.exception(data, operands)
            }
            GetElementPtr => {
                self.push(gep_flags(data.flags));
                self.push_type(data.source_type);
                self.push_typed(operands);
                code::GEP
            }
            ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue => self.member(data, operands),
            VAArg => {
                self.push_type(self.scope.ty(operands[0]));
                self.push_value(operands[0]);
                self.push_type(data.ty);
                code::VA_ARG
            }
            Freeze => {
                self.push_typed(operands);
                code::FREEZE
            }
            _ => {
                let code = self.operator(data, operands);
                self.push_optional_flags(data);
                code
            }
        }
    }

    #[inline]
    fn operator(&mut self, data: &InstData, operands: &[Value]) -> u32 {
        if data.opcode == Opcode::Select {
            self.push_typed(&operands[1..2]);
            self.push_value(operands[2]);
            self.push_typed(&operands[..1]);
            return code::SELECT;
        }
        self.push_typed(&operands[..1]);
        match data.opcode {
            Opcode::FNeg => {
                self.push(0u8);
                code::UNARY
            }
            Opcode::ICmp | Opcode::FCmp => {
                self.push_value(operands[1]);
                self.push(u64::from(data.detail) + if data.opcode == Opcode::ICmp { FIRST_INT_PREDICATE } else { 0 });
                code::COMPARE
            }
            opcode if opcode.is_cast() => {
                self.push_type(data.ty);
                self.push(cast_operator(opcode));
                code::CAST
            }
            opcode => {
                self.push_value(operands[1]);
                self.push(binary_operator(opcode));
                code::BINARY
            }
        }
    }

    fn member(&mut self, data: &InstData, operands: &[Value]) -> u32 {
        match data.opcode {
            Opcode::ExtractElement => {
                self.push_typed(operands);
                code::EXTRACT_ELEMENT
            }
            Opcode::InsertElement | Opcode::ShuffleVector => {
                self.push_typed(&operands[..1]);
                self.push_value(operands[1]);
                self.push_typed(&operands[2..]);
                if data.opcode == Opcode::InsertElement { code::INSERT_ELEMENT } else { code::SHUFFLE }
            }
            opcode => {
                let inserts = opcode == Opcode::InsertValue;
                let (values, indices) = operands.split_at(1 + usize::from(inserts));
                self.push_typed(values);
                self.push_absolute(indices);
                if inserts { code::INSERT_VALUE } else { code::EXTRACT_VALUE }
            }
        }
    }

    #[inline]
    fn memory(&mut self, data: &InstData, operands: &[Value]) -> u32 {
        match data.opcode {
            Opcode::Load => {
                self.push_typed(operands);
                self.push_type(data.ty);
                self.access(data, code::LOAD, code::LOAD_ATOMIC)
            }
            Opcode::Store => {
                self.push_typed(&[operands[1], operands[0]]);
                self.access(data, code::STORE, code::STORE_ATOMIC)
            }
            Opcode::Alloca => self.alloca(data, operands[0]),
            Opcode::Fence => {
                self.push_ordering(data);
                code::FENCE
            }
            Opcode::AtomicCmpXchg => {
                self.push_typed(&operands[..2]);
                self.push_value(operands[2]);
                self.push_flag(data, InstFlags::VOLATILE);
                self.push_ordering(data);
                self.push(data.access().failure_ordering as u8);
                self.push_flag(data, InstFlags::WEAK);
                self.push(alignment(data.align()));
                code::CMPXCHG
            }
            _ => {
                self.push_typed(operands);
                self.push(data.rmw_op() as u8);
                self.push_flag(data, InstFlags::VOLATILE);
                self.push_ordering(data);
                self.push(alignment(data.align()));
                code::ATOMIC_RMW
            }
        }
    }

    #[inline]
    fn access(&mut self, data: &InstData, plain_code: u32, atomic_code: u32) -> u32 {
        self.push(alignment(data.align()));
        self.push_flag(data, InstFlags::VOLATILE);
        if !data.is_atomic() {
            return plain_code;
        }
        self.push_ordering(data);
        atomic_code
    }

    fn alloca(&mut self, data: &InstData, count: Value) -> u32 {
        let bit = |flag, bit| if data.flags.contains(flag) { bit } else { 0 };
        let flags = bit(InstFlags::INALLOCA, alloca_bit::INALLOCA) | bit(InstFlags::SWIFTERROR, alloca_bit::SWIFTERROR);
        let align = alignment(data.align());
        self.push_type(data.source_type);
        self.push_type(self.scope.ty(count));
        self.push_absolute(&[count]);
        self.push(align & 31 | alloca_bit::HAS_TYPE | flags | align >> 5 << 8);
        // Without this operand, LLVM takes the address space that the data layout names.
        if data.ty != Type::PTR || self.tables.layout_names_alloca_space {
            self.push(self.scope.types().address_space(data.ty).unwrap_or(0));
        }
        code::ALLOCA
    }

    #[inline]
    fn control_flow(&mut self, data: &InstData, operands: &[Value]) -> u32 {
        match data.opcode {
            Opcode::Br => {
                let (condition, targets) = operands.split_at(usize::from(operands.len() > 1));
                self.push_absolute(targets);
                condition.iter().for_each(|&condition| self.push_value(condition));
                code::BR
            }
            Opcode::Ret => {
                self.push_typed(operands);
                code::RET
            }
            Opcode::Switch | Opcode::IndirectBr => {
                self.push_type(self.scope.ty(operands[0]));
                self.push_value(operands[0]);
                self.push_absolute(&operands[1..]);
                if data.opcode == Opcode::Switch { code::SWITCH } else { code::INDIRECT_BR }
            }
            Opcode::PHI => {
                self.push_type(data.ty);
                for &[value, block] in operands.as_chunks().0 {
                    self.push(rotate(i64::from(self.base) - i64::from(self.number(value))));
                    self.push_absolute(&[block]);
                }
                self.push_optional_flags(data);
                code::PHI
            }
            _ => code::UNREACHABLE,
        }
    }

    fn exception(&mut self, data: &InstData, operands: &[Value]) -> u32 {
        match data.opcode {
            Opcode::Resume => {
                self.push_typed(operands);
                code::RESUME
            }
            Opcode::LandingPad => {
                self.push_type(data.ty);
                self.push_flag(data, InstFlags::CLEANUP);
                self.push(operands.len() as u64);
                for &clause in operands {
                    self.push(matches!(self.scope.types().kind(self.scope.ty(clause)), TypeKind::Array { .. }));
                    self.push_typed(&[clause]);
                }
                code::LANDING_PAD
            }
            Opcode::CleanupPad | Opcode::CatchPad => {
                self.push_value(operands[0]);
                self.push(operands.len() as u64 - 1);
                self.push_typed(&operands[1..]);
                if data.opcode == Opcode::CatchPad { code::CATCH_PAD } else { code::CLEANUP_PAD }
            }
            Opcode::CatchSwitch => {
                self.push_value(operands[0]);
                self.push(operands.len() as u64 - 1 - u64::from(data.flags.contains(InstFlags::HAS_UNWIND_BLOCK)));
                self.push_absolute(&operands[1..]);
                code::CATCH_SWITCH
            }
            opcode => {
                self.push_value(operands[0]);
                self.push_absolute(&operands[1..]);
                if opcode == Opcode::CatchRet { code::CATCH_RET } else { code::CLEANUP_RET }
            }
        }
    }

    fn call(&mut self, inst: Inst, data: &InstData, operands: &[Value]) -> u32 {
        let arguments = self.scope.function.call_args(inst);
        let code = self.call_head(data, &operands[1 + arguments.len()..]);
        self.push_type(data.source_type);
        match self.inline_asm(inst) {
            Some(slot) => self.push(self.base - self.tables.constants.number(slot)),
            None => self.push_typed(&operands[..1]),
        }
        let params = &self.scope.types().as_function(data.source_type).expect("a call has a function type").params;
        for (&argument, &param) in arguments.iter().zip(params) {
            if param == Type::METADATA { self.push_metadata(argument) } else { self.push_value(argument) }
        }
        self.push_typed(&arguments[params.len()..]);
        code
    }

    /// All that comes before the function type.
    fn call_head(&mut self, data: &InstData, successors: &[Value]) -> u32 {
        let convention = u64::from(data.calling_conv.0);
        self.record.push(self.tables.attributes.list(data.attrs()));
        match data.opcode {
            Opcode::Invoke => {
                self.push(convention | call_bit::INVOKE_HAS_TYPE);
                self.push_absolute(successors);
                code::INVOKE
            }
            Opcode::CallBr => {
                self.push(convention << 1 | call_bit::HAS_TYPE);
                self.push_absolute(&successors[..1]);
                self.push(successors.len() as u64 - 1);
                self.push_absolute(&successors[1..]);
                code::CALL_BR
            }
            _ => {
                let tail = match data.tail_kind() {
                    TailKind::None => 0,
                    TailKind::Tail => call_bit::TAIL,
                    TailKind::MustTail => call_bit::TAIL | call_bit::MUST_TAIL,
                    TailKind::NoTail => call_bit::NO_TAIL,
                };
                let fast_math = if operator_flags(data.flags) != 0 { call_bit::HAS_FAST_MATH } else { 0 };
                self.push(convention << 1 | call_bit::HAS_TYPE | tail | fast_math);
                self.push_optional_flags(data);
                code::CALL
            }
        }
    }

    pub(super) fn write_bundle(&mut self, bundle: &Bundle, block: &mut Block) {
        let function = self.scope.function;
        self.record.clear();
        self.record.push(self.tables.bundle_tags.number(&function.text[bundle.tag.range()]).into());
        for &operand in &function.operand_pool[bundle.operands.range()] {
            if self.scope.ty(operand) == Type::METADATA {
                self.push(BUNDLED_METADATA);
                self.push_metadata(operand);
            } else {
                self.push_typed(&[operand]);
            }
        }
        block.record(code::BUNDLE, self.record);
    }
}
