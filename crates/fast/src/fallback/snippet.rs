//! Snippets: one missed instruction, compiled alone through the DAG.
//!
//! The code depends only on the subtarget and on the instruction apart from the identities of its variable operands, so
//! it is memoised under exactly that.

use limpid_ir::{Const, Constant, Inst, Opcode, Scope, ValueKind};
use limpid_mc::PhysReg;
use limpid_object::FunctionCode;
use limpid_observe::Observer;
use limpid_observe::events::Topic;
use limpid_target::Error;
use rustc_hash::FxHashMap;

use super::wrapper;
use crate::class::Class;
use crate::target::{FastTarget, SnippetCompiler};

use std::hash::{Hash, Hasher};

#[derive(Default)]
pub struct Snippet {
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
pub struct SnippetCache {
    known: FxHashMap<Vec<u8>, Snippet>,
    /// The keys of those that are inline assembly.
    assembly: Vec<Vec<u8>>,
    key: Key,
}

impl SnippetCache {
    pub fn forget_assembly(&mut self) {
        for key in self.assembly.drain(..) {
            self.known.remove(&key);
        }
    }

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
            let (function, mut snippet) = wrapper::wrap(scope, inst, target.abi())?;
            // Whether a snippet is compiled depends on what this thread saw before, which no counter may show.
            let statistics = std::mem::take(&mut observer.statistics);
            let wanted_origins = std::mem::take(&mut observer.interest.origins);
            let compiled = compiler.compile_snippet(Scope::new(scope.module, &function), &mut snippet.code, observer);
            observer.statistics = statistics;
            observer.interest.origins = wanted_origins;
            compiled?;
            if scope.function[inst].opcode == Opcode::Call && scope.call(inst).inline_asm().is_some() {
                snippet.assembled = snippet.code.total_size();
                self.assembly.push(self.key.bytes.clone());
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
            // Which names mean the current section depends on the function.
            Constant::InlineAsm(asm) => {
                let function = &scope.module[scope.function.id];
                (asm, scope.module.text(function.section), function.comdat.is_some()).hash(self);
            }
            Constant::Metadata(node) => node.hash(self),
            Constant::Zero | Constant::Undef | Constant::Poison | Constant::LocalMetadata(_) => {}
            Constant::Aggregate(_) | Constant::Splat(_) | Constant::PtrAuth(_) => {}
        }
        constant.operands().iter().for_each(|&operand| self.describe_constant(scope, operand));
    }
}
