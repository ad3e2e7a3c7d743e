//! The walk over a body, and the rules that span instructions: dominance, phis and exception pads.

use super::{Checked, calls, globals, instructions, intrinsics, metadata};
use crate::analysis::{Cfg, Dominators};
use crate::{Block, Constant, Function, Inst, Invalid, Opcode, Scope, Type, Value, ValueKind, print};

/// Checks the bodies of one module. It keeps its buffers, and what it knows of the module, from one to the next.
#[derive(Default)]
pub struct Verifier {
    cfg: Cfg,
    dominators: Dominators,
    /// By instruction.
    block_of: Vec<u32>,
    /// By block: how many edges enter it from blocks that it does not dominate.
    entries: Vec<u32>,
    operand_types: Vec<Type>,
    incoming: Vec<(Block, Value)>,
    /// The type that the function's landing pads make and its `resume`s take.
    exception_type: Option<Type>,
    has_personality: bool,
    immediates: intrinsics::Immediates,
    sound: metadata::Sound,
}

impl Verifier {
    /// Checks a body. An error comes with the instruction that is at fault.
    pub fn function(&mut self, scope: Scope<'_>) -> Result<(), (Inst, Invalid)> {
        self.function_with(scope, scope.decl().personality.is_some())
    }

    /// For a body that may have gained a personality of which the module does not know yet.
    pub fn function_with(&mut self, scope: Scope<'_>, has_personality: bool) -> Result<(), (Inst, Invalid)> {
        let function = scope.function;
        self.has_personality = has_personality;
        self.analyse(function);
        for block in function.blocks() {
            for inst in function.block_insts(block) {
                self.instruction(scope, block, inst).map_err(|invalid| (inst, invalid))?;
            }
        }
        for attachment in &function.attachments {
            metadata::on_instruction(scope, attachment, &mut self.sound)
                .map_err(|invalid| (attachment.inst, invalid))?;
        }
        Ok(())
    }

    fn analyse(&mut self, function: &Function) {
        let (cfg, dominators) = (&mut self.cfg, &mut self.dominators);
        cfg.compute(function.block_count(), |block, out| out.extend(function.successors(Block(block)).map(|to| to.0)));
        dominators.compute(cfg);
        self.block_of.clear();
        self.entries.clear();
        for (block, &end) in (0..).zip(&function.block_ends) {
            self.block_of.resize(end as usize, block);
            self.entries.push(cfg.predecessors(block).iter().filter(|&&from| !dominators.dominates(block, from)).count() as u32);
        }
        self.exception_type = None;
    }

    #[inline]
    fn instruction(&mut self, scope: Scope<'_>, block: Block, inst: Inst) -> Checked {
        let function = scope.function;
        let (opcode, operands) = (function[inst].opcode, function.operands(inst));
        self.operand_types.clear();
        for (index, &operand) in operands.iter().enumerate() {
            self.operand_types.push(scope.ty(operand));
            match operand.kind() {
                ValueKind::Inst(definition) if opcode == Opcode::PHI => {
                    self.use_on_edge(scope, definition, operands[index + 1].to_block(), block)?;
                }
                ValueKind::Inst(definition) => self.use_in_block(scope, definition, block, inst)?,
                ValueKind::Const(constant) if index > 0 || !opcode.is_call() => {
                    data_operand(scope, scope.constant(constant))?
                }
                ValueKind::Block(target) if opcode != Opcode::PHI => edge(function, inst, index, target)?,
                _ => {}
            }
        }
        for bundle in function.bundles_of(inst) {
            for input in &function.operand_pool[bundle.operands.range()] {
                match input.kind() {
                    ValueKind::Inst(definition) => self.use_in_block(scope, definition, block, inst)?,
                    ValueKind::Const(constant) => data_operand(scope, scope.constant(constant))?,
                    _ => {}
                }
            }
        }
        if opcode.is_call() {
            return calls::check(scope, inst, &self.operand_types, &mut self.immediates);
        }
        instructions::check(scope, inst, &self.operand_types)?;
        if is_pad(opcode) || opcode == Opcode::Resume {
            require!(self.has_personality, "'{}' needs a function with a personality", opcode.spelling());
        }
        let follows_phis =
            || inst.0 == function.block_range(block).start || function[Inst(inst.0 - 1)].opcode == Opcode::PHI;
        if opcode == Opcode::PHI || is_pad(opcode) {
            require!(follows_phis(), "only phis may come before a '{}' in its block", opcode.spelling());
            require!(opcode == Opcode::PHI || block != Block::ENTRY, "the entry block cannot be an exception pad");
        }
        if opcode == Opcode::PHI {
            self.phi(scope, block, inst)?;
        } else if matches!(opcode, Opcode::LandingPad | Opcode::Resume) {
            let ty = if opcode == Opcode::Resume { self.operand_types[0] } else { function[inst].ty };
            require!(
                *self.exception_type.get_or_insert(ty) == ty,
                "a function's landing pads and resumes must share a type"
            );
        }
        Ok(())
    }

    /// Whether the result of `definition` exists on every way into `block`, which is not its own.
    fn reaches(&self, function: &Function, definition: Inst, block: Block) -> bool {
        if function[definition].opcode != Opcode::Invoke {
            return self.dominators.dominates(self.block_of[definition.0 as usize], block.0);
        }
        let (normal, home) = (normal_block(function, definition).0, self.block_of[definition.0 as usize]);
        let is_only_entry = self.entries[normal as usize] == 1 && self.dominators.idom(normal) == Some(home);
        !self.cfg.is_reachable(block.0) || (is_only_entry && self.dominators.dominates(normal, block.0))
    }

    #[inline]
    fn use_in_block(&self, scope: Scope<'_>, definition: Inst, block: Block, user: Inst) -> Checked {
        let is_defined = if self.block_of[definition.0 as usize] == block.0 {
            definition < user || !self.cfg.is_reachable(block.0)
        } else {
            self.reaches(scope.function, definition, block)
        };
        require!(is_defined, "{}", undefined(scope, definition));
        Ok(())
    }

    fn use_on_edge(&self, scope: Scope<'_>, definition: Inst, from: Block, to: Block) -> Checked {
        let function = scope.function;
        let is_defined = if self.block_of[definition.0 as usize] == from.0 {
            function[definition].opcode != Opcode::Invoke
                || normal_block(function, definition) == to
                || !self.cfg.is_reachable(from.0)
        } else {
            self.reaches(function, definition, from)
        };
        require!(is_defined, "{}", undefined(scope, definition));
        Ok(())
    }

    fn phi(&mut self, scope: Scope<'_>, block: Block, phi: Inst) -> Checked {
        self.incoming.clear();
        self.incoming.extend(scope.function.incoming(phi).map(|(value, from)| (from, value)));
        self.incoming.sort_unstable_by_key(|entry| entry.0);
        let predecessors = self.cfg.predecessors(block.0).iter().copied();
        let is_complete = self.incoming.iter().map(|entry| entry.0.0).eq(predecessors);
        require!(is_complete, "a phi needs one entry for each edge that enters its block, and no other");
        for pair in self.incoming.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            require!(is_same(scope, pair[0].1, pair[1].1), "a phi has different values for one block");
        }
        Ok(())
    }
}

/// Constants are not interned, so equal ones may have different handles.
fn is_same(scope: Scope<'_>, a: Value, b: Value) -> bool {
    let spell = |constant| print::constant(scope.constants(), constant);
    a == b
        || a.as_const()
            .zip(b.as_const())
            .is_some_and(|(a, b)| scope.constant(a) == scope.constant(b) || spell(a) == spell(b))
}

#[cold]
fn undefined(scope: Scope<'_>, definition: Inst) -> String {
    let text = print::instruction(scope, definition);
    format!("this uses the result of '{text}', which does not dominate it: not every path here defines it")
}

fn normal_block(function: &Function, invoke: Inst) -> Block {
    let operands = function.operands(invoke);
    operands[operands.len() - 2].to_block()
}

fn is_pad(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::LandingPad | Opcode::CatchSwitch | Opcode::CatchPad | Opcode::CleanupPad)
}

/// Checks a constant that is not being called.
#[inline]
fn data_operand(scope: Scope<'_>, constant: Constant<'_>) -> Checked {
    match constant {
        Constant::Global(global) => globals::address(scope.module, global)?,
        Constant::InlineAsm(_) => require!(false, "inline assembly can only be called"),
        Constant::Int(_) => {}
        _ => globals::constant(scope.constants(), constant).map_err(|(_, invalid)| invalid)?,
    }
    Ok(())
}

/// Checks the edge that is operand `index` of a terminator.
fn edge(function: &Function, terminator: Inst, index: usize, target: Block) -> Checked {
    require!(target != Block::ENTRY, "nothing may branch to the entry block");
    // A pad that is out of place is reported where it stands; looking past the phis for each edge would be quadratic.
    let range = function.block_range(target);
    let insts = &function.insts[range.start as usize..range.end as usize];
    let phis =
        if insts[0].opcode == Opcode::PHI { insts.partition_point(|data| data.opcode == Opcode::PHI) } else { 0 };
    let first = insts[phis.min(insts.len() - 1)].opcode;
    let unwinds = match function[terminator].opcode {
        Opcode::Invoke => index + 1 == function.operands(terminator).len(),
        opcode => matches!(opcode, Opcode::CleanupRet | Opcode::CatchSwitch),
    };
    require!(!unwinds || is_pad(first), "a block that is unwound to must start with 'landingpad'");
    require!(unwinds || !is_pad(first), "a block that starts with '{}' is entered only by unwinding", first.spelling());
    Ok(())
}
