//! Wraps one instruction in a C function.
//!
//! Variable operands and a result that fit a register are its arguments and its result. The others are in an area that
//! its first argument points at, the result first.

use limpid_ir::{
    Access, Align, Const, ConstExpr, Constant, Function, Inst, InstData, InstFlags, Opcode, Scope, Type, Types, Value,
    ValueKind,
};
use limpid_lowering::abi::{Abi, CallLayout, Location, Part, check_value_type};
use limpid_target::Error;
use rustc_hash::FxHashMap;

use super::snippet::Snippet;
use crate::class::{Class, is_vector_of};

/// Every target has registers for this many arguments of any one kind, and the area's address.
const MAX_REGISTER_INPUTS: usize = 4;

/// How a value is moved to its register, if C passes it whole in one.
fn register_class(types: &Types, ty: Type) -> Option<Class> {
    match Class::is_native_type(ty) {
        true => Some(Class::of(types, ty)),
        false => is_vector_of(types, ty, Class::VECTOR.size).then_some(Class::VECTOR),
    }
}

/// The function around one instruction, and a snippet that lacks only its code.
pub fn wrap(scope: Scope, inst: Inst, abi: &dyn Abi) -> Result<(Function, Snippet), Error> {
    let mut wrapper = Wrapper { scope, function: Function::default(), imported: FxHashMap::default() };
    wrapper.build(inst, abi).map(|snippet| (wrapper.function, snippet))
}

struct Wrapper<'a> {
    scope: Scope<'a>,
    function: Function,
    imported: FxHashMap<Const, Const>,
}

impl Wrapper<'_> {
    const AREA: Value = Value::inst(Inst(0));

    fn build(&mut self, inst: Inst, abi: &dyn Abi) -> Result<Snippet, Error> {
        let scope = self.scope;
        let types = self.scope.types();
        let mut data = self.scope.function[inst];
        let mut snippet = Snippet::default();
        let mut reserve = |ty: Type| {
            check_value_type(types, ty)?;
            let offset = snippet.area_size;
            let size = types.store_size(ty).next_multiple_of(8) as u32;
            let end = offset.checked_add(size).filter(|&end| end < 1 << 30);
            snippet.area_size = end.ok_or_else(|| Error::limit("an instruction's operands take more than 1 GiB"))?;
            Ok::<_, Error>(offset)
        };
        let is_returned = register_class(types, data.ty).is_some();
        if !is_returned {
            reserve(data.ty)?;
        }
        let mut params = vec![Type::PTR];
        let mut classes = Vec::new();
        for input in scope.function.operands(inst).iter().filter_map(|operand| operand.as_inst()) {
            let ty = scope.function[input].ty;
            let class = register_class(types, ty).filter(|_| classes.len() < MAX_REGISTER_INPUTS);
            params.extend(class.map(|_| ty));
            classes.extend(class);
            snippet.input_offsets.push(if class.is_some() { None } else { Some(reserve(ty)?) });
        }
        self.function.reset(scope.function.id, &params);
        let mut offsets = snippet.input_offsets.iter();
        let mut arguments = self.function.args().skip(1);
        let mut operands = Vec::new();
        for &operand in scope.function.operands(inst) {
            operands.push(match operand.kind() {
                ValueKind::Inst(input) => match offsets.next().copied().flatten() {
                    Some(offset) => self.load_input(scope.function[input].ty, offset)?,
                    None => arguments.next().expect("each such operand has an argument").into(),
                },
                ValueKind::Const(constant) => self.import(constant).into(),
                _ => operand,
            });
        }
        data.flags -= InstFlags::HAS_BUNDLES;
        if data.opcode == Opcode::Call {
            // The snippet has no frame to leave by a tail call.
            data.detail = 0;
        }
        let result = Value::from(self.function.push(data, &operands));
        if data.ty != Type::VOID && !is_returned {
            let store = InstData::new(Opcode::Store, Type::VOID).with_access(Access::plain(Align::ONE));
            self.function.push(store, &[result, Self::AREA]);
        }
        self.function.push(InstData::new(Opcode::Ret, Type::VOID), is_returned.then_some(result).as_slice());

        let mut layout = CallLayout::default();
        layout.of_snippet(abi, Scope::new(scope.module, &self.function))?;
        let register = |parts: &[Part]| match parts {
            &[Part { location: Location::Reg(register), .. }] => register,
            _ => unreachable!("a value of this type is passed in one register"),
        };
        let registers = (1..).zip(classes).map(|(index, class)| (register(layout.assignment.parts_of(index)), class));
        let constants = &self.function.constants;
        Ok(Snippet {
            registers: registers.collect(),
            result: is_returned.then(|| register(&layout.assignment.result)),
            names_blocks: constants.handles().any(|it| matches!(constants.get(it), Constant::BlockAddress(..))),
            ..snippet
        })
    }

    /// A 256-bit vector is read in the halves that it was written in, since a load that spans stores waits for them.
    fn load_input(&mut self, ty: Type, offset: u32) -> Result<Value, Error> {
        let types = self.scope.types();
        if !is_vector_of(types, ty, 2 * Class::VECTOR.size) {
            return Ok(self.load(ty, offset));
        }
        let lanes = types.member_count(ty) as u32;
        let vector = |element, len| types.vector(element, len).map_err(|error| Error::limit(error.to_string()));
        let half = vector(types.scalar(ty), lanes / 2)?;
        let mask_type = vector(Type::I32, lanes)?;
        let mask: Vec<u8> = (0..lanes).flat_map(u32::to_le_bytes).collect();
        let mask = self.function.constants.push(mask_type, Constant::Data(&mask));
        let halves = [self.load(half, offset), self.load(half, offset + u32::from(Class::VECTOR.size)), mask.into()];
        Ok(self.function.push(InstData::new(Opcode::ShuffleVector, ty), &halves).into())
    }

    fn load(&mut self, ty: Type, offset: u32) -> Value {
        let offset = self.function.constants.push(Type::I64, Constant::Int(offset.into()));
        let gep = InstData::new(Opcode::GetElementPtr, Type::PTR).with_source_type(Type::I8);
        let pointer = self.function.push(gep, &[Self::AREA, offset.into()]).into();
        self.function.push(InstData::new(Opcode::Load, ty).with_access(Access::plain(Align::ONE)), &[pointer]).into()
    }

    /// The wrapper's copy of a constant.
    fn import(&mut self, handle: Const) -> Const {
        if !handle.is_local() {
            return handle;
        }
        if let Some(&copy) = self.imported.get(&handle) {
            return copy;
        }
        let ty = self.scope.constants().ty(handle);
        let constant = self.scope.constant(handle);
        let operands: Vec<Const> = constant.operands().iter().map(|&operand| self.import(operand)).collect();
        let constant = match constant {
            Constant::Aggregate(_) => Constant::Aggregate(&operands),
            Constant::PtrAuth(_) => Constant::PtrAuth(&operands),
            Constant::Splat(_) => Constant::Splat(operands[0]),
            Constant::Expr(expr) => Constant::Expr(ConstExpr { operands: &operands, ..expr }),
            Constant::LocalMetadata(_) => Constant::Poison,
            other => other,
        };
        let copy = self.function.constants.push(ty, constant);
        self.imported.insert(handle, copy);
        copy
    }
}
