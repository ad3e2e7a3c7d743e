//! The fast tier: from IR straight to bytes, with no machine IR.
//!
//! One pass finds each value's uses ([`liveness`]); a second selects, assigns registers and encodes. What is the same
//! on every machine is here, written against a [`FastTarget`].
//!
//! - Integers of up to 64 bits, pointers, `float` and `double` live in registers within a block. Every other value is
//!   bytes in its *home* in the frame, so a value of any type can be held, moved and passed. Some [`vectors`] put
//!   off going there.
//! - At a block's boundary each live value is in its home, or in a callee-saved register that it keeps for its life.
//! - An instruction that cannot be selected is a *miss*: it alone goes through the DAG ([`fallback`]).
//! - A function that needs something rare of its frame or convention is *handed over* whole to the DAG.
//!
//! A [`Selector`] knows where each value is, and is all that a target sees. The walk in [`function`] owns the parts that
//! lower calls, edges, switches and the rest, and lends each the selector in turn.

mod address;
mod aggregate;
mod allocas;
mod block_addresses;
mod blocks;
mod bytes;
mod calls;
mod class;
mod debug_values;
mod edges;
mod exceptions;
mod fallback;
mod frame;
mod function;
mod intrinsics;
mod liveness;
mod memory;
mod operands;
mod protector;
mod registers;
mod scalar;
mod selector;
mod switches;
mod target;
mod values;
mod vectors;
mod wide;

use limpid_ir::{Constant, GlobalId, Inst, Intrinsic, Module, Opcode, Scope};
use limpid_mc::code::CodeBuffer;
use limpid_object::FunctionCode;
use limpid_observe::{Counter, Observer};
use limpid_target::{Error, Options};

use function::FunctionSelector;
use selector::{Assumptions, State, Stop};

pub use address::take_address;
pub use bytes::take_memory;
pub use class::{Class, Kind};
pub use frame::Frame;
pub use intrinsics::class_ranges;
pub use memory::{load_value, store_value};
pub use operands::{Address, Anchor, Callee, WordOp};
pub use selector::{Cause, Selected, Selector};
pub use target::{FastTarget, Registers, SnippetCompiler};
pub use values::Source;
pub use wide::{take_word_registers, take_words};

/// What became of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Compiled,
    /// Nothing was emitted: the caller must send the function through the DAG. The misses are already counted.
    HandedOver,
}

/// One thread's fast tier, for one module.
pub struct FastTier<'a> {
    options: &'a Options,
    /// Bit `n` forces a miss of `Opcode::ALL[n]`.
    skipped: u128,
    code: CodeBuffer,
    state: State,
    function: FunctionSelector,
    facts: Option<ModuleFacts>,
}

/// What spares most modules a test for each function or call.
struct ModuleFacts {
    /// The functions whose blocks the module's own constants name, sorted.
    address_taken: Vec<GlobalId>,
    /// Whether it declares an intrinsic that makes no code.
    has_markers: bool,
}

impl<'a> FastTier<'a> {
    pub fn new(options: &'a Options) -> FastTier<'a> {
        let skipped = Opcode::ALL.iter().filter(|opcode| options.fast_isel_skip.contains(opcode.name()));
        let skipped = skipped.fold(0, |mask, &opcode| mask | 1 << opcode as u8);
        FastTier {
            options,
            skipped,
            code: CodeBuffer::new(),
            state: State::default(),
            function: FunctionSelector::default(),
            facts: None,
        }
    }

    pub fn compile<T: FastTarget>(
        &mut self,
        target: &mut T,
        snippets: &mut dyn SnippetCompiler,
        scope: Scope,
        out: &mut FunctionCode,
        observer: &mut Observer,
    ) -> Result<Outcome, Error> {
        let facts = &*self.facts.get_or_insert_with(|| ModuleFacts::of(scope.module));
        let blocks_named = facts.address_taken.binary_search(&scope.function.id).is_ok();
        let mut assumed = Assumptions::default();
        loop {
            self.code.clear();
            let mut selector = Selector {
                scope,
                options: self.options,
                target,
                code: &mut self.code,
                state: &mut self.state,
                snippets,
                observer,
                skipped: self.skipped,
                has_markers: facts.has_markers,
                position: 0,
                assumed,
                blocks_named,
                stop: None,
            };
            match self.function.select_function(&mut selector) {
                Ok(()) => break,
                Err(Stop::Restart(corrected)) => assumed = corrected,
                Err(Stop::Error(error)) => return Err(error),
                Err(Stop::HandOver(cause)) => {
                    book_misses(scope, scope.function.body().map(|inst| (inst, cause)), observer);
                    return Ok(Outcome::HandedOver);
                }
            }
        }
        self.code.finish(out).map_err(|error| Error::limit(error.to_string()))?;
        self.book_success(scope, observer);
        Ok(Outcome::Compiled)
    }

    /// After assembly has defined something, the same statement may mean other code.
    pub fn forget_assembly(&mut self) {
        self.function.forget_assembly();
    }

    fn book_success(&self, scope: Scope, observer: &mut Observer) {
        let function = scope.function;
        let misses = self.function.misses();
        let blocks_missed = misses.chunk_by(|a, b| function.block_of(a.0) == function.block_of(b.0)).count();
        observer.count(Counter::NumEntryBlocks);
        observer.add(Counter::NumFastIselSuccess, (function.body().len() - misses.len()) as u64);
        observer.add(Counter::NumFastIselBlocks, (function.block_count() - blocks_missed) as u64);
        observer.add(Counter::NumDAGBlocks, blocks_missed as u64);
        book_misses(scope, misses.iter().copied(), observer);
    }
}

fn book_misses(scope: Scope, misses: impl Iterator<Item = (Inst, Cause)>, observer: &mut Observer) {
    for (inst, cause) in misses {
        let opcode = scope.function[inst].opcode;
        let intrinsic = opcode.is_call().then(|| intrinsic_name(scope, inst)).flatten();
        observer.miss(inst.0, opcode.name(), intrinsic.as_deref(), cause);
    }
}

/// The name of the intrinsic that a call calls, without its type suffixes.
fn intrinsic_name(scope: Scope, inst: Inst) -> Option<String> {
    let call = scope.call(inst);
    Some(match call.intrinsic()? {
        Intrinsic::Target | Intrinsic::Unknown => String::from_utf8_lossy(scope.module.name(call.global?)).into_owned(),
        intrinsic => format!("llvm.{}", intrinsic.stem()),
    })
}

impl ModuleFacts {
    fn of(module: &Module) -> ModuleFacts {
        let named = |handle| match module.constants.get(handle) {
            Constant::BlockAddress(function, _) => Some(function),
            _ => None,
        };
        let mut address_taken: Vec<GlobalId> = module.constants.handles().filter_map(named).collect();
        address_taken.sort_unstable();
        address_taken.dedup();
        let mut intrinsics = module.globals.values().filter_map(|global| global.as_function()?.intrinsic);
        ModuleFacts { address_taken, has_markers: intrinsics.any(Intrinsic::is_marker) }
    }
}
