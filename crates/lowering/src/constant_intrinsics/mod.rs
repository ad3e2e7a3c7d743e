//! Answers `llvm.is.constant` and `llvm.objectsize`, and takes out the branches that the answers rule out.
//!
//! Programs count on this at every level: a dead arm may call a function that does not exist, or hold assembly that
//! needs a constant. Only operands change, so every instruction and block keeps its number. Neither tier compiles a
//! block that nothing reaches.

mod evaluate;
mod object_size;

use limpid_ir::analysis::Cfg;
use limpid_ir::{Block, Function, Global, Inst, InstData, Intrinsic, Module, Opcode, Scope, Span, Value};
use limpid_observe::{Counter, Observer};

use object_size::{Factor, Size};

/// Only a dead arm that holds a loop, and on whose phis further branches depend, needs another round.
const MAX_ROUNDS: usize = 8;

/// One thread's buffers for the pass.
#[derive(Default)]
pub struct ConstantIntrinsics {
    /// The module's declarations of the two intrinsics.
    questions: Vec<Value>,
    cfg: Cfg,
    /// By instruction: its value, if that follows from the answers. Only integers of up to 64 bits have one.
    known: Vec<Option<u64>>,
    /// By block: whether this round found that nothing leads to it.
    is_dead: Vec<bool>,
}

impl ConstantIntrinsics {
    /// `None` for a module that asks neither question.
    pub fn for_module(module: &Module) -> Option<ConstantIntrinsics> {
        let is_question = |global: &&Global| {
            matches!(
                global.as_function().and_then(|it| it.intrinsic),
                Some(Intrinsic::IsConstant | Intrinsic::ObjectSize)
            )
        };
        let questions: Vec<Value> = module.globals.values().filter(is_question).map(|it| it.address.into()).collect();
        (!questions.is_empty()).then(|| ConstantIntrinsics { questions, ..ConstantIntrinsics::default() })
    }

    #[inline]
    pub fn lower(&mut self, module: &Module, function: &mut Function, observer: &mut Observer) {
        // Few functions ask. A search that never stops early is done with vectors.
        let is_asked = |question: &Value| {
            let (chunks, rest) = function.operand_pool.as_chunks::<8>();
            let mut lanes = [0u32; 8];
            for chunk in chunks {
                lanes.iter_mut().zip(chunk).for_each(|(lane, it)| *lane |= u32::from(it == question).wrapping_neg());
            }
            lanes != [0; 8] || rest.iter().any(|it| it == question)
        };
        if self.questions.iter().any(is_asked) {
            self.lower_asked(module, function, observer);
        }
    }

    #[inline(never)]
    fn lower_asked(&mut self, module: &Module, function: &mut Function, observer: &mut Observer) {
        self.known.clear();
        self.known.resize(function.insts.len(), None);
        for _ in 0..MAX_ROUNDS {
            let folded = self.round(module, function, observer);
            observer.add(Counter::NumDeadArms, folded);
            if folded == 0 {
                break;
            }
        }
        self.replace_uses(module, function);
    }

    /// Goes over the function once, and returns how many branches it folded.
    fn round(&mut self, module: &Module, function: &mut Function, observer: &mut Observer) -> u64 {
        let mut cfg = std::mem::take(&mut self.cfg);
        cfg.compute(function.block_count(), |block, out| out.extend(function.successors(Block(block)).map(|to| to.0)));
        self.is_dead.clear();
        self.is_dead.extend(function.blocks().map(|block| !cfg.is_reachable(block.0)));
        let mut folded = 0;
        for block in cfg.reverse_postorder().iter().map(|&block| Block(block)) {
            // A block with several successors has lost none.
            let leads_here = |&from: &u32| {
                let first_two = &mut function.successors(Block(from));
                !self.is_dead[from as usize] && (first_two.next() == Some(block) || first_two.next().is_some())
            };
            if block != Block::ENTRY && !cfg.predecessors(block.0).iter().any(leads_here) {
                self.is_dead[block.0 as usize] = true;
                continue;
            }
            for inst in function.block_insts(block) {
                if function[inst].opcode == Opcode::Select {
                    self.drop_dead_choice(function, inst);
                }
                if self.known[inst.0 as usize].is_none() {
                    self.known[inst.0 as usize] = match function[inst].opcode {
                        Opcode::Call => self.answer(module, function, inst, observer),
                        _ => self.evaluate(Scope::new(module, function), inst),
                    };
                }
            }
            if let Some(taken) = self.taken_edge(Scope::new(module, function), block) {
                keep_only_edge(function, block, taken);
                folded += 1;
            }
        }
        self.cfg = cfg;
        folded
    }

    fn answer(&self, module: &Module, function: &mut Function, inst: Inst, observer: &mut Observer) -> Option<u64> {
        let scope = Scope::new(module, function);
        let call = scope.call(inst);
        match (call.intrinsic()?, call.args()) {
            (Intrinsic::IsConstant, &[value]) => {
                observer.count(Counter::IsConstantIntrinsicsHandled);
                let is_manifest = value.as_const().is_some_and(|it| evaluate::is_manifest(scope.constants(), it));
                Some((is_manifest || self.value(scope, value).is_some()).into())
            }
            (Intrinsic::ObjectSize, &[pointer, minimum, null_is_unknown, is_dynamic]) => {
                let ty = function[inst].ty;
                let all_ones = evaluate::mask(scope, ty)?;
                let flags = [minimum, null_is_unknown, is_dynamic].map(|flag| scope.as_int(flag) != Some(0));
                observer.count(Counter::ObjectSizeIntrinsicsHandled);
                match object_size::of(scope, pointer, ty, flags) {
                    Some(Size::Bytes(bytes)) if bytes <= all_ones => Some(bytes),
                    Some(Size::Product(count, factor)) => {
                        let factor = match factor {
                            Factor::Value(value) => value,
                            Factor::Number(bytes) => {
                                function.constants.push_int(&module.types, ty, bytes as i64).into()
                            }
                        };
                        let mut product = InstData::new(Opcode::Mul, ty);
                        product.operands = Span::push(&mut function.operand_pool, &[count, factor]);
                        function.insts[inst.0 as usize] = product;
                        None
                    }
                    _ => Some(if flags[0] { 0 } else { all_ones }),
                }
            }
            _ => None,
        }
    }

    /// The other choice of a decided `select` may be the address of something that does not exist.
    fn drop_dead_choice(&self, function: &mut Function, select: Inst) {
        let operands = &mut function.operand_pool[function.insts[select.0 as usize].operands.range()];
        if let Some(condition) = operands[0].as_inst().and_then(|it| self.known[it.0 as usize]) {
            let chosen = operands[if condition != 0 { 1 } else { 2 }];
            operands[1..].fill(chosen);
        }
    }

    /// Where a branch or a switch goes, if its condition is known.
    fn taken_edge(&self, scope: Scope, block: Block) -> Option<Block> {
        let terminator = scope.function.terminator(block);
        let operands = scope.function.operands(terminator);
        let condition = self.value(scope, *operands.first().filter(|it| it.as_block().is_none())?)?;
        match scope.function[terminator].opcode {
            Opcode::Br => Some(operands[if condition != 0 { 1 } else { 2 }].to_block()),
            Opcode::Switch => {
                let case = scope.function.cases(terminator).find(|case| scope.as_int(case.0.into()) == Some(condition));
                Some(case.map_or(operands[1].to_block(), |case| case.1))
            }
            _ => None,
        }
    }

    fn replace_uses(&self, module: &Module, function: &mut Function) {
        let Function { operand_pool, debug, insts, constants, .. } = function;
        for operand in operand_pool.iter_mut().chain(&mut debug.values) {
            if let Some(inst) = operand.as_inst()
                && let Some(&Some(value)) = self.known.get(inst.0 as usize)
            {
                *operand = constants.push_int(&module.types, insts[inst.0 as usize].ty, value as i64).into();
            }
        }
    }
}

/// Makes `block` end in a jump to `taken`, and takes the entries of its other edges out of the phis.
fn keep_only_edge(function: &mut Function, block: Block, taken: Block) {
    let mut successors: Vec<Block> = function.successors(block).collect();
    successors.sort_unstable();
    successors.dedup();
    for successor in successors {
        for phi in function.phis(successor).collect::<Vec<_>>() {
            let own = function.incoming(phi).find(|entry| entry.1 == block && successor == taken);
            let entries = function.incoming(phi).filter(|entry| entry.1 != block).chain(own);
            let operands: Vec<Value> = entries.flat_map(|(value, from)| [value, from.into()]).collect();
            shorten_operands(function, phi, &operands);
        }
    }
    let terminator = function.terminator(block);
    shorten_operands(function, terminator, &[taken.into()]);
    function.insts[terminator.0 as usize].opcode = Opcode::Br;
}

fn shorten_operands(function: &mut Function, inst: Inst, operands: &[Value]) {
    let span = &mut function.insts[inst.0 as usize].operands;
    span.len = operands.len() as u32;
    function.operand_pool[span.range()].copy_from_slice(operands);
}
