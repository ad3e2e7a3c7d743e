//! `call`, `invoke` and `callbr`, and the operand bundles that come before them.

use super::super::fault::{OrMalformed, Result, ensure};
use super::super::fields::{Fields, fast_math};
use super::super::format::{BUNDLED_METADATA, call_bit::*};
use super::Body;
use super::operands::WRONG_TYPE;
use limpid_ir::{Bundle, CallingConv, Function, Inst, InstData, InstFlags, Opcode, Span, TailKind, Type};

const CONVENTION: u64 = 0x3ff;

impl Body<'_> {
    #[inline(always)]
    pub fn call(&mut self, function: &mut Function, mut fields: Fields) -> Result<()> {
        let [attrs, bits] = fields.array()?;
        let flags = if bits & HAS_FAST_MATH != 0 { fast_math(fields.next()?) } else { InstFlags::empty() };
        let tail = match bits {
            _ if bits & NO_TAIL != 0 => TailKind::NoTail,
            _ if bits & MUST_TAIL != 0 => TailKind::MustTail,
            _ if bits & TAIL != 0 => TailKind::Tail,
            _ => TailKind::None,
        };
        let data = InstData::new(Opcode::Call, Type::VOID).with_detail(tail as u8).with_flags(flags);
        self.any_call(function, data, attrs, bits >> 1, fields, &[])
    }

    #[inline(never)]
    pub fn invoke(&mut self, function: &mut Function, mut fields: Fields) -> Result<()> {
        let [attrs, bits, normal, unwind] = fields.array()?;
        self.any_call(function, InstData::new(Opcode::Invoke, Type::VOID), attrs, bits, fields, &[normal, unwind])
    }

    #[inline(never)]
    pub fn call_with_branches(&mut self, function: &mut Function, mut fields: Fields) -> Result<()> {
        let [attrs, bits, default, count] = fields.array()?;
        let targets = [&[default], fields.take(count)?].concat();
        self.any_call(function, InstData::new(Opcode::CallBr, Type::VOID), attrs, bits >> 1, fields, &targets)
    }

    /// Reads the function type, the callee and the arguments.
    #[inline(always)]
    fn any_call(
        &mut self,
        function: &mut Function,
        mut data: InstData,
        attrs: u64,
        convention: u64,
        mut fields: Fields,
        successors: &[u64],
    ) -> Result<()> {
        let ty = self.tables.ty(fields.next()?)?;
        let signature = self.types.as_function(ty).or_malformed("a call has no function type")?;
        let callee = self.typed(&mut fields)?;
        ensure(self.types.is_pointer(callee.ty), WRONG_TYPE)?;
        let start = function.operand_pool.len();
        function.operand_pool.push(callee.value);
        for &param in &signature.params {
            let argument = if param == Type::METADATA {
                self.metadata(function, fields.next()?)?
            } else {
                self.check_value_type(param)?;
                self.value(&mut fields, param)?
            };
            function.operand_pool.push(argument);
        }
        while !fields.is_empty() {
            ensure(signature.variadic, "a call has too many arguments")?;
            let argument = self.typed(&mut fields)?;
            self.check_value_type(argument.ty)?;
            function.operand_pool.push(argument.value);
        }
        for &successor in successors {
            function.operand_pool.push(self.successor(successor)?);
        }
        if signature.result != Type::VOID {
            self.check_value_type(signature.result)?;
        }
        data.ty = signature.result;
        if let Some(bundle) = function.bundles.get(self.first_bundle) {
            ensure(bundle.inst.0 as usize == function.insts.len(), "an operand bundle belongs to no call")?;
            data.flags |= InstFlags::HAS_BUNDLES;
            self.first_bundle = function.bundles.len();
        }
        let convention = CallingConv((convention & CONVENTION) as u16);
        self.push_since(function, data.with_call(ty, convention, self.tables.attribute_list(attrs)?), start);
        Ok(())
    }

    pub fn bundle(&mut self, function: &mut Function, mut fields: Fields) -> Result<()> {
        let tag = self.tables.bundle_tags.get(fields.next()? as usize).or_malformed("no such bundle tag")?;
        let start = function.operand_pool.len();
        while let Some(&first) = fields.0.first() {
            let operand = match first {
                BUNDLED_METADATA => self.metadata(function, fields.array::<2>()?[1])?,
                _ => self.typed(&mut fields)?.value,
            };
            function.operand_pool.push(operand);
        }
        let (tag, operands) = (Span::push(&mut function.text, tag), Span::since(&function.operand_pool, start));
        function.bundles.push(Bundle { inst: Inst(function.insts.len() as u32), tag, operands });
        Ok(())
    }
}
