//! Operands, and the constants among them.

use limpid_ir::{FloatKind, Opcode};

use super::Printer;
use super::slots::Slots;
use super::types::struct_brackets;
use crate::ir::{Kind, TypeKind, Value};

impl Printer {
    pub fn typed(&mut self, operand: Option<Value>) {
        if let Some(value) = operand {
            self.ty(value.ty());
            self.put(" ");
        }
        self.operand(operand);
    }

    pub fn typed_list(&mut self, open: &str, operands: impl IntoIterator<Item = Option<Value>>, close: &str) {
        self.list(open, operands, close, Self::typed);
    }

    pub fn operand(&mut self, operand: Option<Value>) {
        let Some(value) = operand else { return self.put("<null operand!>") };
        let ty = value.ty();
        match value.kind() {
            Kind::Deleted => self.put("<badref>"),
            Kind::Argument | Kind::Block | Kind::Instruction => self.reference("%", value),
            Kind::Function | Kind::Variable | Kind::Alias | Kind::IFunc => self.reference("@", value),
            Kind::Metadata => self.metadata(Some(value.as_metadata())),
            Kind::InlineAsm => self.inline_asm(value),
            Kind::Int if ty.bits() == 1 => self.put(if value.is_null() { "false" } else { "true" }),
            Kind::Int if ty.bits() <= 64 => put!(self, "{}", value.as_signed().unwrap_or(0)),
            Kind::Int => put!(self, "{}", value.signed()),
            Kind::Float => self.float(ty.float_kind(), value.low_bits()),
            Kind::Undef => self.put("undef"),
            Kind::Poison => self.put("poison"),
            Kind::Zero => self.put(match ty.kind {
                TypeKind::Pointer(_) => "null",
                TypeKind::Token => "none",
                _ => "zeroinitializer",
            }),
            Kind::Data | Kind::Aggregate => self.aggregate(value),
            Kind::Expr => self.expression(value),
            Kind::BlockAddress => self.list(
                "blockaddress(",
                [value.operand(0).and_then(Value::parent), value.operand(0)],
                ")",
                Self::operand,
            ),
            Kind::DsoLocalEquivalent => self.list("dso_local_equivalent ", value.operands(), "", Self::operand),
            Kind::NoCfi => self.list("no_cfi ", value.operands(), "", Self::operand),
            Kind::PtrAuth => {
                // Operands at the end that are zero go without saying.
                let last = value.operands().rposition(|operand| !operand.is_some_and(Value::is_null));
                self.typed_list("ptrauth (", value.operands().take(last.unwrap_or(0).max(1) + 1), ")");
            }
        }
    }

    /// A name or a number.
    pub fn reference(&mut self, sigil: &str, value: Value) {
        if value.has_name() {
            return self.name(sigil, &value.name());
        }
        match Slots::value(value) {
            Some(number) => put!(self, "{sigil}{number}"),
            None => self.put("<badref>"),
        }
    }

    /// In decimal if six digits say it exactly.
    fn float(&mut self, kind: Option<FloatKind>, bits: u128) {
        let value = match kind {
            Some(FloatKind::Float) => f32::from_bits(bits as u32).into(),
            Some(FloatKind::Double) => f64::from_bits(bits as u64),
            _ => f64::NAN,
        };
        if value.is_finite() && format!("{value:.5e}").parse() != Ok(value) {
            put!(self, "0x{:016X}", value.to_bits())
        } else {
            self.writer.float(kind, bits)
        }
    }

    fn aggregate(&mut self, value: Value) {
        let ty = value.ty();
        let is_number = |lane: &Value| matches!(lane.kind(), Kind::Int | Kind::Float);
        if let Some(lane) = value.splat_lane().filter(is_number) {
            return self.typed_list("splat (", [Some(lane)], ")");
        }
        let (open, close) = match ty.kind {
            TypeKind::Array(_) if value.kind() == Kind::Data && ty.members()[0].bits() == 8 => {
                self.put("c");
                return self.string(value.bytes());
            }
            TypeKind::Array(_) => ("[", "]"),
            TypeKind::Vector { .. } => ("<", ">"),
            _ => struct_brackets(ty),
        };
        if value.kind() == Kind::Data {
            self.typed_list(open, (0..ty.member_count()).map(|index| value.element(index)), close);
        } else {
            self.typed_list(open, value.operands(), close);
        }
    }

    fn expression(&mut self, value: Value) {
        let op = value.op();
        self.writer.opcode(op.opcode, op.flags, op.detail);
        self.put(" (");
        if op.opcode == Opcode::GetElementPtr {
            self.ty(value.source_type());
            self.put(", ");
        }
        self.typed_list("", value.operands(), "");
        if op.opcode.is_cast() {
            self.put(" to ");
            self.ty(value.ty());
        }
        self.put(")");
    }

    fn inline_asm(&mut self, value: Value) {
        let asm = value.as_inline_asm();
        self.put("asm ");
        self.put_if(asm.side_effects, "sideeffect ");
        self.put_if(asm.align_stack, "alignstack ");
        self.put_if(asm.intel_syntax, "inteldialect ");
        self.put_if(asm.can_unwind, "unwind ");
        self.list("", [&*asm.text, &asm.constraints], "", Self::string);
    }
}
