//! Snippets: one missed instruction, compiled alone through the DAG.
//!
//! The instruction is wrapped in a C function. Variable operands and a result that fit a register are its arguments and
//! result; the others are in an area that its first argument points at, the result first. The code depends only on the
//! subtarget and on the instruction apart from those operands' identities, so it is memoised under exactly that.

use super::vectors::is_vector_of;
use super::{Class, FastTarget};
use crate::Error;
use crate::abi::{Abi, CallLayout, Part, Place, check_value_type};
use crate::mc::PhysReg;
use limpid_ir::{
    Access, Align, Const, ConstExpr, Constant, Function, Inst, InstData, InstFlags, Opcode, Scope, Type, Types, Value,
    ValueKind,
};
use limpid_object::FunctionCode;
use limpid_observe::Observer;
use limpid_observe::events::Topic;
use rustc_hash::FxHashMap;
use std::hash::{Hash, Hasher};

/// Every target has registers for this many arguments of any one kind, and the area's address.
const MAX_REGISTER_INPUTS: usize = 4;

/// The optimizing pipeline in its snippet mode.
pub trait SnippetCompiler {
    /// Compiles the wrapper function in `scope` into `code`, which is empty.
    fn compile_snippet(&mut self, scope: Scope, code: &mut FunctionCode, observer: &mut Observer) -> Result<(), Error>;
}

#[derive(Default)]
pub(super) struct Snippet {
    pub code: FunctionCode,
    /// Its bytes in all sections, if it is inline assembly.
    pub assembled: usize,
    pub area_size: u32,
    /// For each operand that is not a constant: its offset in the area, or else it takes the next of `registers`.
    pub input_offsets: Vec<Option<u32>>,
    pub registers: Vec<(PhysReg, Class)>,
    pub result: Option<PhysReg>,
    pub names_blocks: bool,
}

#[derive(Default)]
pub(super) struct SnippetCache {
    known: FxHashMap<Vec<u8>, Snippet>,
    key: Key,
}

impl SnippetCache {
    pub fn find(
        &mut self,
        scope: Scope,
        inst: Inst,
        target: &impl FastTarget,
        compiler: &mut dyn SnippetCompiler,
        observer: &mut Observer,
    ) -> Result<&Snippet, Error> {
        self.key.describe(scope, inst, target.subtarget_key());
        // A dump shows every miss.
        if observer.wants(Topic::all() - Topic::MISSES) || !self.known.contains_key(&self.key.bytes) {
            let mut wrapper = Wrapper { scope, function: Function::default(), imported: FxHashMap::default() };
            let mut snippet = wrapper.wrap(inst, target.abi())?;
            // Whether a snippet is compiled depends on what this thread saw before, which no counter may show.
            let statistics = std::mem::take(&mut observer.statistics);
            let wanted_origins = std::mem::take(&mut observer.interest.origins);
            let compiled =
                compiler.compile_snippet(Scope::new(scope.module, &wrapper.function), &mut snippet.code, observer);
            (observer.statistics, observer.interest.origins) = (statistics, wanted_origins);
            compiled?;
            if scope.function[inst].opcode == Opcode::Call && scope.call(inst).inline_asm().is_some() {
                snippet.assembled = snippet.code.total_size();
            }
            self.known.insert(self.key.bytes.clone(), snippet);
        }
        Ok(&self.known[&self.key.bytes])
    }
}

/// A description of an instruction, as the bytes that hashing it would see.
#[derive(Default)]
struct Key {
    bytes: Vec<u8>,
    /// The function's own constants that are described so far, numbered: they may share operands.
    seen: FxHashMap<Const, usize>,
}

impl Hasher for Key {
    fn write(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a key is compared, not hashed")
    }
}

impl Key {
    fn describe(&mut self, scope: Scope, inst: Inst, subtarget: u64) {
        self.bytes.clear();
        self.seen.clear();
        let mut data = scope.function[inst];
        data.operands.start = 0;
        // The function's attributes may loosen floating point, or ask for small code.
        (subtarget, scope.attrs().function_id(), data).hash(self);
        for &operand in scope.function.operands(inst) {
            std::mem::discriminant(&operand.kind()).hash(self);
            match operand.kind() {
                ValueKind::Inst(input) => scope.function[input].ty.hash(self),
                ValueKind::Const(constant) => self.describe_constant(scope, constant),
                _ => operand.hash(self),
            }
        }
    }

    fn describe_constant(&mut self, scope: Scope, handle: Const) {
        let seen = self.seen.get(&handle).copied();
        (handle.is_local(), seen).hash(self);
        if !handle.is_local() {
            return handle.hash(self);
        }
        if seen.is_some() {
            return;
        }
        self.seen.insert(handle, self.seen.len());
        let constant = scope.constant(handle);
        (scope.constants().ty(handle), std::mem::discriminant(&constant), constant.operands().len()).hash(self);
        match constant {
            Constant::Int(bits) | Constant::Float(bits) => bits.hash(self),
            Constant::WideInt(words) => words.hash(self),
            Constant::WideFloat(bits) => bits.hash(self),
            Constant::Global(global) | Constant::DsoLocalEquivalent(global) | Constant::NoCfi(global) => {
                global.hash(self)
            }
            Constant::Data(bytes) => bytes.hash(self),
            Constant::Expr(expr) => (expr.opcode, expr.flags, expr.detail, expr.source_type).hash(self),
            Constant::BlockAddress(function, block) => (function, block).hash(self),
            Constant::InlineAsm(asm) => asm.hash(self),
            Constant::Metadata(node) => node.hash(self),
            Constant::Zero | Constant::Undef | Constant::Poison | Constant::LocalMetadata(_) => {}
            Constant::Aggregate(_) | Constant::Splat(_) | Constant::PtrAuth(_) => {}
        }
        constant.operands().iter().for_each(|&operand| self.describe_constant(scope, operand));
    }
}

/// How a value is moved to its register, if C passes it whole in one.
fn register_class(types: &Types, ty: Type) -> Option<Class> {
    match Class::is_native_type(ty) {
        true => Some(Class::of(types, ty)),
        false => is_vector_of(types, ty, Class::VECTOR.size).then_some(Class::VECTOR),
    }
}

/// Builds the function around one instruction.
struct Wrapper<'a> {
    scope: Scope<'a>,
    function: Function,
    imported: FxHashMap<Const, Const>,
}

impl Wrapper<'_> {
    const AREA: Value = Value::inst(Inst(0));

    fn wrap(&mut self, inst: Inst, abi: &dyn Abi) -> Result<Snippet, Error> {
        let (scope, types, mut data) = (self.scope, self.scope.types(), self.scope.function[inst]);
        let mut snippet = Snippet::default();
        let mut reserve = |ty: Type| {
            check_value_type(types, ty)?;
            let (offset, size) = (snippet.area_size, types.store_size(ty).next_multiple_of(8) as u32);
            let end = offset.checked_add(size).filter(|&end| end < 1 << 30);
            snippet.area_size = end.ok_or_else(|| Error::limit("an instruction's operands take more than 1 GiB"))?;
            Ok::<_, Error>(offset)
        };
        let is_returned = register_class(types, data.ty).is_some();
        if !is_returned {
            reserve(data.ty)?;
        }
        let (mut params, mut classes) = (vec![Type::PTR], Vec::new());
        for input in scope.function.operands(inst).iter().filter_map(|operand| operand.as_inst()) {
            let ty = scope.function[input].ty;
            let class = register_class(types, ty).filter(|_| classes.len() < MAX_REGISTER_INPUTS);
            params.extend(class.map(|_| ty));
            classes.extend(class);
            snippet.input_offsets.push(if class.is_some() { None } else { Some(reserve(ty)?) });
        }
        self.function.reset(scope.function.id, &params);
        let (mut offsets, mut arguments) = (snippet.input_offsets.iter(), self.function.args().skip(1));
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
            &[Part { place: Place::Reg(register), .. }] => register,
            _ => unreachable!("a value of this type is passed in one register"),
        };
        let registers = (1..).zip(classes).map(|(index, class)| (register(layout.places.parts_of(index)), class));
        let constants = &self.function.constants;
        Ok(Snippet {
            registers: registers.collect(),
            result: is_returned.then(|| register(&layout.places.result)),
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
        let (half, mask_type) = (vector(types.scalar(ty), lanes / 2)?, vector(Type::I32, lanes)?);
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
        let (ty, constant) = (self.scope.constants().ty(handle), self.scope.constant(handle));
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
