//! Snippets: one missed instruction, compiled alone through the DAG.
//!
//! The instruction is wrapped in a function `void(ptr %area)` that loads its variable operands from the area, and stores
//! its result at the area's start. The code depends only on the subtarget and on the instruction apart from those
//! operands' identities, so it is memoised under exactly that.

use crate::Error;
use crate::abi::check_value_type;
use limpid_ir::{
    Access, Align, Const, ConstExpr, Constant, Function, Inst, InstData, InstFlags, Opcode, Scope, Type, Value,
    ValueKind,
};
use limpid_object::FunctionCode;
use limpid_observe::Observer;
use limpid_observe::events::Topic;
use rustc_hash::FxHashMap;
use std::hash::{Hash, Hasher};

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
    /// Where each operand that is not a constant goes.
    pub input_offsets: Vec<u32>,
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
        subtarget: u64,
        compiler: &mut dyn SnippetCompiler,
        observer: &mut Observer,
    ) -> Result<&Snippet, Error> {
        self.key.describe(scope, inst, subtarget);
        // A dump shows every miss.
        if observer.wants(Topic::all() - Topic::MISSES) || !self.known.contains_key(&self.key.bytes) {
            let mut wrapper = Wrapper { scope, function: Function::default(), imported: FxHashMap::default() };
            let mut snippet = wrapper.wrap(inst)?;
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

/// Builds the function around one instruction.
struct Wrapper<'a> {
    scope: Scope<'a>,
    function: Function,
    imported: FxHashMap<Const, Const>,
}

impl Wrapper<'_> {
    const AREA: Value = Value::inst(Inst(0));

    fn wrap(&mut self, inst: Inst) -> Result<Snippet, Error> {
        let (scope, mut data) = (self.scope, self.scope.function[inst]);
        let access = Access::plain(Align::ONE);
        self.function.reset(scope.function.id, &[Type::PTR]);
        let mut snippet = Snippet::default();
        let mut reserve = |ty: Type| {
            check_value_type(scope.types(), ty)?;
            let (offset, size) = (snippet.area_size, scope.types().store_size(ty).next_multiple_of(8) as u32);
            let end = offset.checked_add(size).filter(|&end| end < 1 << 30);
            snippet.area_size = end.ok_or_else(|| Error::limit("an instruction's operands take more than 1 GiB"))?;
            Ok::<_, Error>(offset)
        };
        reserve(data.ty)?;
        let (mut operands, mut input_offsets) = (Vec::new(), Vec::new());
        for &operand in scope.function.operands(inst) {
            operands.push(match operand.kind() {
                ValueKind::Inst(input) => {
                    let ty = scope.function[input].ty;
                    let offset = reserve(ty)?;
                    input_offsets.push(offset);
                    let pointer = self.pointer_to(offset);
                    self.function.push(InstData::new(Opcode::Load, ty).with_access(access), &[pointer]).into()
                }
                ValueKind::Const(constant) => self.import(constant).into(),
                _ => operand,
            });
        }
        data.flags -= InstFlags::HAS_BUNDLES;
        if data.opcode == Opcode::Call {
            // The snippet has no frame to leave by a tail call.
            data.detail = 0;
        }
        let result = self.function.push(data, &operands);
        if data.ty != Type::VOID {
            let store = InstData::new(Opcode::Store, Type::VOID).with_access(access);
            self.function.push(store, &[result.into(), Self::AREA]);
        }
        self.function.push(InstData::new(Opcode::Ret, Type::VOID), &[]);
        let constants = &self.function.constants;
        let names_blocks =
            constants.handles().any(|handle| matches!(constants.get(handle), Constant::BlockAddress(..)));
        Ok(Snippet { input_offsets, names_blocks, ..snippet })
    }

    fn pointer_to(&mut self, offset: u32) -> Value {
        let offset = self.function.constants.push(Type::I64, Constant::Int(offset.into()));
        let gep = InstData::new(Opcode::GetElementPtr, Type::PTR).with_source_type(Type::I8);
        self.function.push(gep, &[Self::AREA, offset.into()]).into()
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
