//! Constants. Recursion is bounded by the limit on their nesting.

use super::types::struct_brackets;
use super::writer::{Printer, Writer};
use crate::{Block, Const, ConstExpr, Constant, FloatKind, GlobalId, InlineAsm, Opcode, Type, TypeKind, Value, fold};

/// An integer of more words than this is printed in hexadecimal, which takes linear time.
const MAX_DECIMAL_WORDS: usize = 64;

impl Printer<'_> {
    pub fn constant(&mut self, constant: Const) {
        self.constant_of(self.constants.ty(constant), self.constants.get(constant));
    }

    fn typed_constants(&mut self, constants: &[Const]) {
        self.typed_values(constants.iter().copied().map(Value::constant));
    }

    fn constant_of(&mut self, ty: Type, constant: Constant<'_>) {
        let types = &self.constants.module.types;
        match constant {
            Constant::Int(value) if ty == Type::I1 => self.put(if value == 0 { "false" } else { "true" }),
            Constant::Int(value) => put!(self, "{}", crate::sign_extend(value, types.bits(ty) as u32)),
            Constant::WideInt(words) => self.integer(words, types.bits(ty) as u32),
            Constant::Float(bits) => self.float(types.float_kind(ty), bits.into()),
            Constant::WideFloat(bits) => self.float(types.float_kind(ty), bits),
            Constant::Zero if types.is_pointer(ty) => self.put("null"),
            Constant::Zero if ty == Type::TOKEN => self.put("none"),
            Constant::Zero => self.put("zeroinitializer"),
            Constant::Undef => self.put("undef"),
            Constant::Poison => self.put("poison"),
            Constant::Global(global) => self.global(global),
            Constant::Data(bytes) => self.data(ty, bytes),
            Constant::Aggregate(members) => {
                let constants = self.constants;
                self.members(ty, members.len(), &|index| (constants.ty(members[index]), constants.get(members[index])));
            }
            Constant::Splat(lane) => self.splat(self.constants.ty(lane), self.constants.get(lane)),
            Constant::Expr(expr) => self.expression(ty, &expr),
            Constant::BlockAddress(function, block) => self.block_address(function, block),
            Constant::DsoLocalEquivalent(global) => {
                self.put("dso_local_equivalent ");
                self.global(global);
            }
            Constant::NoCfi(global) => {
                self.put("no_cfi ");
                self.global(global);
            }
            Constant::PtrAuth(operands) => {
                // Operands at the end that are zero go without saying.
                let last = operands.iter().rposition(|&operand| !fold::is_zero(self.constants.get(operand)));
                self.put("ptrauth (");
                self.typed_constants(&operands[..operands.len().min(last.unwrap_or(0).max(1) + 1)]);
                self.put(")");
            }
            Constant::InlineAsm(asm) => self.inline_asm(asm),
            Constant::Metadata(node) => self.metadata(node),
            Constant::LocalMetadata(value) => self.typed_value(value),
        }
    }

    fn data(&mut self, ty: Type, bytes: &[u8]) {
        let types = &self.constants.module.types;
        let (TypeKind::Array { element, .. } | TypeKind::Vector { element, .. }) = *types.kind(ty) else { return };
        if element == Type::I8 && !types.is_vector(ty) && !fold::is_zero(Constant::Data(bytes)) {
            self.put("c");
            return self.string(bytes);
        }
        let size = types.store_size(element) as usize;
        self.members(ty, bytes.len() / size, &|index| {
            let bits = bytes[index * size..][..size].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            (element, if types.int_bits(element).is_some() { Constant::Int(bits) } else { Constant::Float(bits) })
        });
    }

    fn members<'c>(&mut self, ty: Type, count: usize, member: &dyn Fn(usize) -> (Type, Constant<'c>)) {
        if (0..count).all(|index| fold::is_zero(member(index).1)) {
            return self.put("zeroinitializer");
        }
        let (lane_type, lane) = member(0);
        let is_number =
            matches!(lane, Constant::Int(_) | Constant::WideInt(_) | Constant::Float(_) | Constant::WideFloat(_));
        let (open, close) = match self.constants.module.types.kind(ty) {
            TypeKind::Struct(structure) => struct_brackets(structure),
            TypeKind::Array { .. } => ("[", "]"),
            _ if is_number && (1..count).all(|index| member(index).1 == lane) => return self.splat(lane_type, lane),
            _ => ("<", ">"),
        };
        self.put(open);
        for (index, (ty, constant)) in (0..count).map(member).enumerate() {
            self.separate(index);
            self.ty(ty);
            self.put(" ");
            self.constant_of(ty, constant);
        }
        self.put(close);
    }

    fn splat(&mut self, lane_type: Type, lane: Constant<'_>) {
        self.put("splat (");
        self.ty(lane_type);
        self.put(" ");
        self.constant_of(lane_type, lane);
        self.put(")");
    }

    fn expression(&mut self, ty: Type, expr: &ConstExpr<'_>) {
        self.opcode(expr.opcode, expr.flags, expr.detail);
        self.put(" (");
        if expr.opcode == Opcode::GetElementPtr {
            self.ty(expr.source_type);
            self.put(", ");
        }
        self.typed_constants(expr.operands);
        if expr.opcode.is_cast() {
            self.put(" to ");
            self.ty(ty);
        }
        self.put(")");
    }

    fn block_address(&mut self, function: GlobalId, block: Block) {
        self.put("blockaddress(");
        self.global(function);
        self.put(", ");
        if self.body.is_some_and(|(current, _)| current.id == function) {
            self.value(block.into());
        } else if self.is_module {
            let offset = self.out.len();
            self.missing_labels.push((offset, function, block));
        } else {
            put!(self, "<block {}>", block.0);
        }
        self.put(")");
    }
}

impl Writer {
    /// A signed integer of `bits` bits, from its zero-extended words.
    pub fn integer(&mut self, words: &[u64], bits: u32) {
        let mut magnitude = words.to_vec();
        let top = words.len() - 1;
        let is_negative = words[top] >> ((bits - 1) % 64) & 1 == 1;
        if is_negative {
            magnitude[top] = crate::sign_extend(words[top], (bits - 1) % 64 + 1) as u64;
            let mut carry = true;
            for word in &mut magnitude {
                (*word, carry) = (!*word).overflowing_add(carry.into());
            }
        }
        let trim =
            |words: &mut Vec<u64>| words.truncate(words.iter().rposition(|&word| word != 0).map_or(0, |top| top + 1));
        trim(&mut magnitude);
        if magnitude.len() > MAX_DECIMAL_WORDS {
            self.put("u0x");
            return words.iter().rev().for_each(|word| put!(self, "{word:016X}"));
        }
        const CHUNK: u128 = 10u128.pow(19);
        let mut chunks = Vec::new();
        while !magnitude.is_empty() {
            chunks.push(magnitude.iter_mut().rev().fold(0, |rest, word| {
                let dividend = rest << 64 | u128::from(*word);
                *word = (dividend / CHUNK) as u64;
                dividend % CHUNK
            }));
            trim(&mut magnitude);
        }
        put!(self, "{}{}", if is_negative { "-" } else { "" }, chunks.pop().unwrap_or(0));
        chunks.iter().rev().for_each(|chunk| put!(self, "{chunk:019}"));
    }

    pub fn float(&mut self, kind: Option<FloatKind>, bits: u128) {
        let (low, high) = (bits as u64, (bits >> 64) as u64);
        match kind {
            Some(FloatKind::Half) => put!(self, "0xH{low:04X}"),
            Some(FloatKind::BFloat) => put!(self, "0xR{low:04X}"),
            Some(FloatKind::X86Fp80) => put!(self, "0xK{bits:020X}"),
            Some(FloatKind::Fp128) => put!(self, "0xL{low:016X}{high:016X}"),
            Some(FloatKind::PpcFp128) => put!(self, "0xM{low:016X}{high:016X}"),
            // Widening a NaN in hardware would make it quiet.
            Some(FloatKind::Float) if f32::from_bits(low as u32).is_nan() => {
                self.double(f64::from_bits((low >> 31) << 63 | 0x7ff << 52 | (low & 0x7f_ffff) << 29));
            }
            Some(FloatKind::Float) => self.double(f32::from_bits(low as u32).into()),
            Some(FloatKind::Double) | None => self.double(f64::from_bits(low)),
        }
    }

    /// In decimal if seven digits say it exactly, and otherwise as its bits.
    fn double(&mut self, value: f64) {
        let decimal = format!("{value:.6e}");
        let parts =
            decimal.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)));
        match parts.filter(|_| decimal.parse() == Ok(value)) {
            Some((digits, exponent)) => put!(self, "{digits}e{exponent:+03}"),
            None => put!(self, "0x{:016X}", value.to_bits()),
        }
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        self.put("asm ");
        let flags = [asm.side_effects, asm.align_stack, asm.intel_syntax, asm.can_unwind];
        for (is_set, word) in flags.into_iter().zip(["sideeffect", "alignstack", "inteldialect", "unwind"]) {
            self.word(if is_set { word } else { "" });
        }
        self.string(&asm.text);
        self.put(", ");
        self.string(&asm.constraints);
    }
}
