//! What inlining a call would add, in LLVM's units, and how much it may.
//!
//! The [`Properties`] of caller and callee set the threshold and the bonuses.
//! The callee is run on what is known of the arguments. An instruction that folds is free, as is one in a block that is
//! not reached, and so is an access to the caller's `alloca` that SROA will remove. The walk ends at the threshold.

use limpid_ir::{AttrKind, Block, Constants, Function, Inst, IntPredicate, Intrinsic, Opcode, Scope, Type, Value};
use smallvec::SmallVec;

use super::Callee;
use crate::analysis::strip_offset;
use crate::body::{Body, Properties, Stored};
use crate::pipeline::Level;
use crate::simplify::simplify;
use crate::transform::weights;

const INSTRUCTION: i32 = 5;
const CALL: i32 = 25;
/// For the only call of a function that then goes away.
const LAST_CALL_BONUS: i32 = 15_000;
/// The bonus ends once a callee's instructions have been copied so often, on average, or a chain of such calls would
/// take quadratic time. So many copies in all do not count.
const MOST_COPIES: u64 = 10;
const FREE_COPIES: u64 = 1000;
const HINTED_THRESHOLD: i32 = 325;
const COLD_THRESHOLD: i32 = 45;
/// A caller of more instructions takes only callees that make it no larger.
const LARGEST_CALLER: usize = 60_000;
/// A function that may call itself takes no callee with a larger frame.
const LARGEST_RECURSIVE_FRAME: u64 = 1024;

#[derive(Clone, Copy, Debug)]
pub(super) struct Figures {
    pub cost: i32,
    pub threshold: i32,
}

impl Figures {
    pub fn is_cheap(self) -> bool {
        self.cost < self.threshold.max(1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    Nothing,
    /// A constant of the caller's.
    Constant(Value),
    /// A constant offset into the `alloca` that this argument points into.
    Stack(u32),
}

#[derive(Default)]
pub(super) struct Simulator {
    /// By the callee's instruction, as far as the walk has come.
    values: Vec<Known>,
    /// By block: whether it is reached, and its only successor that is, if its terminator folds.
    blocks: Vec<(bool, Option<Block>)>,
    /// By argument: what its accesses would cost, or `None` once its `alloca` must stay in memory.
    savings: SmallVec<[Option<i32>; 8]>,
    cost: i32,
}

impl Simulator {
    /// `is_original` says that the call was in the caller when the stage began.
    pub fn figures(
        &mut self,
        body: &mut Body<'_>,
        call: Inst,
        (stored, callee): (&Stored, &Callee),
        is_original: bool,
    ) -> Figures {
        let function = &stored.function;
        let (base, has_bonuses) = threshold(body, call);
        let straight_bonus = if has_bonuses { base / 2 } else { 0 };
        let mut threshold =
            base + straight_bonus + if has_bonuses && callee.is_vector_heavy { base * 3 / 2 } else { 0 };
        self.start(body, call, function);
        // A caller that is always inlined stands for each of its own calls.
        let is_last = body.program.has_one_call(function.id)
            && (!body.has_attr(AttrKind::AlwaysInline) || body.program.has_one_call(body.id()));
        let is_worn = callee.copied > FREE_COPIES + MOST_COPIES * callee.properties.instructions as u64;
        if is_last && is_original && !is_worn && !is_full(body.properties()) {
            self.cost -= LAST_CALL_BONUS;
        }
        if callee.stack_bytes > LARGEST_RECURSIVE_FRAME
            && body.program.graph.is_some_and(|it| it.is_recursive(body.id()))
        {
            self.cost += 2 * LAST_CALL_BONUS;
        }
        let mut is_straight = true;
        for block in function.blocks() {
            if !self.blocks[block.0 as usize].0 {
                continue;
            }
            self.values.resize(function.block_range(block).start as usize, Known::Nothing);
            for inst in function.block_insts(block) {
                let known = self.instruction(body, function, block, inst);
                self.values.push(known);
                if self.cost >= threshold.max(1) {
                    return Figures { cost: self.cost, threshold };
                }
            }
            if self.leave(body, function, block) > 1 && std::mem::take(&mut is_straight) {
                threshold -= straight_bonus;
            }
        }
        Figures { cost: self.cost, threshold }
    }

    fn start(&mut self, body: &Body<'_>, call: Inst, function: &Function) {
        let args = &body.call_args(call)[..function.arg_count as usize];
        let known = |(index, &arg): (u32, &Value)| match strip_offset(body, arg).0.as_inst() {
            None if arg.as_const().is_some()
                && body.call(call).param_with(index as usize, AttrKind::ByVal).is_none() =>
            {
                Known::Constant(arg)
            }
            Some(base) if body[base].opcode == Opcode::Alloca => Known::Stack(index),
            _ => Known::Nothing,
        };
        self.values.clear();
        self.values.extend((0..).zip(args).map(known));
        self.savings = smallvec::smallvec![Some(0); args.len()];
        self.blocks.clear();
        self.blocks.resize(function.block_count(), (false, None));
        self.blocks[0].0 = true;
        self.cost = -(CALL + INSTRUCTION * (1 + args.len() as i32));
    }

    fn known(&self, value: Value) -> Known {
        value.as_inst().and_then(|inst| self.values.get(inst.0 as usize).copied()).unwrap_or(Known::Nothing)
    }

    fn is_constant(&self, value: Value) -> bool {
        value.as_const().is_some() || matches!(self.known(value), Known::Constant(_))
    }

    /// What an operand is in the caller, if it is constant.
    fn constant(&self, body: &mut Body<'_>, constants: Constants<'_>, value: Value) -> Option<Value> {
        match (value.as_const(), self.known(value)) {
            (Some(constant), _) => Some(body.import(constants, constant)),
            (_, Known::Constant(constant)) => Some(constant),
            _ => value.as_inst().is_none().then_some(value),
        }
    }

    /// Books an access through `pointer` as a saving, if it is to an `alloca` that can still be split.
    fn save(&mut self, pointer: Value, cost: i32) -> bool {
        let Known::Stack(arg) = self.known(pointer) else { return false };
        self.savings[arg as usize].as_mut().map(|saving| *saving += cost).is_some()
    }

    fn escape(&mut self, values: &[Value]) {
        for &value in values {
            if let Known::Stack(arg) = self.known(value) {
                self.cost += self.savings[arg as usize].take().unwrap_or(0);
            }
        }
    }

    fn instruction(&mut self, body: &mut Body<'_>, function: &Function, block: Block, inst: Inst) -> Known {
        let scope = Scope::new(body.module, function);
        let (data, operands) = (&function[inst], function.operands(inst));
        if data.opcode == Opcode::PHI {
            return self.phi(body, scope, block, inst);
        }
        if !data.opcode.is_terminator()
            && operands.iter().any(|&operand| matches!(self.known(operand), Known::Constant(_)))
        {
            let constants: Option<SmallVec<[Value; 4]>> =
                operands.iter().map(|&it| self.constant(body, scope.constants(), it)).collect();
            if let Some(constant) = constants.and_then(|operands| simplify(body, data, &operands)) {
                return Known::Constant(constant);
            }
        }
        let cost = match (data.opcode, operands) {
            (Opcode::GetElementPtr, &[pointer, index]) if self.is_constant(index) => {
                return Some(self.known(pointer)).filter(|it| matches!(it, Known::Stack(_))).unwrap_or(Known::Nothing);
            }
            (Opcode::ICmp, &[pointer, null])
                if matches!(self.known(pointer), Known::Stack(_)) && null.as_const().is_some() =>
            {
                return Known::Constant(body.bool(data.int_predicate() != IntPredicate::Eq));
            }
            (Opcode::Select, &[condition, if_true, if_false])
                if let Known::Constant(condition) = self.known(condition) =>
            {
                let chosen = if body.is_zero(condition) { if_false } else { if_true };
                return self.constant(body, scope.constants(), chosen).map_or(self.known(chosen), Known::Constant);
            }
            (Opcode::And | Opcode::Mul, &[left, right])
                if [left, right]
                    .iter()
                    .any(|&it| matches!(self.known(it), Known::Constant(it) if body.is_zero(it))) =>
            {
                return Known::Constant(body.zero(data.ty));
            }
            (Opcode::Load, &[pointer]) if data.is_simple_access() && self.save(pointer, INSTRUCTION) => {
                return Known::Nothing;
            }
            (Opcode::Store, &[value, pointer]) if data.is_simple_access() && self.save(pointer, INSTRUCTION) => {
                self.escape(&[value]);
                return Known::Nothing;
            }
            (Opcode::Call | Opcode::Invoke, _) => return self.call(scope, inst),
            (Opcode::Br, &[condition, ..]) if operands.len() == 1 || self.is_constant(condition) => 0,
            (Opcode::Switch, &[condition, ..]) if self.is_constant(condition) => 0,
            (Opcode::Switch, _) => INSTRUCTION * (operands.len() as i32 - 2).min(4 + operands.len() as i32 / 2),
            (Opcode::Ret | Opcode::Unreachable | Opcode::Alloca | Opcode::Freeze | Opcode::ExtractValue, _) => 0,
            (Opcode::BitCast | Opcode::PtrToInt | Opcode::IntToPtr | Opcode::Trunc, _) => 0,
            (Opcode::ZExt, &[from]) if scope.ty(from) == Type::I32 => 0,
            (Opcode::ZExt | Opcode::SExt, &[from])
                if from.as_inst().is_some_and(|it| function[it].opcode == Opcode::Load) =>
            {
                0
            }
            _ => INSTRUCTION,
        };
        self.cost += cost;
        self.escape(operands);
        Known::Nothing
    }

    fn call(&mut self, scope: Scope<'_>, inst: Inst) -> Known {
        let (call, args) = (scope.call(inst), scope.function.call_args(inst));
        match call.intrinsic() {
            Some(intrinsic) if intrinsic.is_marker() => return Known::Nothing,
            Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) if args[2].as_const().is_some() => {
                self.cost += INSTRUCTION;
                return Known::Nothing;
            }
            Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) => self.cost += 2 * INSTRUCTION,
            Some(_) => self.cost += INSTRUCTION,
            None if call.inline_asm().is_some() => self.cost += INSTRUCTION * (1 + args.len() as i32),
            // It becomes direct, and may then be inlined in turn.
            None if matches!(self.known(call.callee), Known::Constant(_)) => self.cost -= CALL,
            None => self.cost += CALL + INSTRUCTION * (1 + args.len() as i32),
        }
        self.escape(args);
        Known::Nothing
    }

    fn phi(&mut self, body: &mut Body<'_>, scope: Scope<'_>, block: Block, phi: Inst) -> Known {
        let may_be_taken = |&(_, from): &(Value, Block)| {
            let (is_reached, only) = self.blocks[from.0 as usize];
            from >= block || (is_reached && only.is_none_or(|only| only == block))
        };
        let mut values = scope.function.incoming(phi).filter(may_be_taken).map(|entry| entry.0);
        if let Some(first) = values.next().filter(|&first| values.all(|value| value == first)) {
            return self.constant(body, scope.constants(), first).map_or(self.known(first), Known::Constant);
        }
        self.escape(scope.function.operands(phi));
        Known::Nothing
    }

    /// Marks the successors that a block can lead to, and returns how many.
    fn leave(&mut self, body: &mut Body<'_>, function: &Function, block: Block) -> usize {
        let (terminator, constants) = (function.terminator(block), Scope::new(body.module, function).constants());
        let only = match function.operands(terminator).first().map(|&condition| self.known(condition)) {
            Some(Known::Constant(condition)) => {
                super::splice::taken_edge(body, constants, function, terminator, condition)
            }
            _ => None,
        };
        self.blocks[block.0 as usize].1 = only;
        let reached = function.successors(block).filter(|&to| only.is_none_or(|only| only == to));
        let count = reached.map(|to| self.blocks[to.0 as usize].0 = true).count();
        if only.is_some() { 1 } else { count }
    }
}

fn is_full(caller: &Properties) -> bool {
    caller.instructions > LARGEST_CALLER
}

/// The threshold before bonuses, and whether those apply.
fn threshold(body: &Body<'_>, inst: Inst) -> (i32, bool) {
    let (call, block) = (body.call(inst), body.block_of(inst));
    let after =
        if body[inst].opcode == Opcode::Invoke { body.successors(block).next().unwrap_or(block) } else { block };
    if body[body.terminator(after)].opcode == Opcode::Unreachable || is_full(body.properties()) {
        return (0, false);
    }
    let options = body.program.options;
    let usual = match options.level {
        _ if body.has_attr(AttrKind::MinSize) => return (5, false),
        Level::Oz => return (5, false),
        _ if body.has_attr(AttrKind::OptimizeForSize) => 50,
        Level::Os => 50,
        Level::O3 => options.inline_threshold.unwrap_or(250),
        _ => options.inline_threshold.unwrap_or(225),
    };
    if call.has_attr(AttrKind::Cold) || is_cold(body, block) {
        return (usual.min(COLD_THRESHOLD), false);
    }
    (if call.callee_attrs().function().has(AttrKind::InlineHint) { usual.max(HINTED_THRESHOLD) } else { usual }, true)
}

/// Whether a block follows closely on a landing pad, or on an edge that is all but never taken.
fn is_cold(body: &Body<'_>, mut block: Block) -> bool {
    const MOST_STEPS: usize = 4;
    for _ in 0..MOST_STEPS {
        if body.is_landing_pad(block) {
            return true;
        }
        let Some(from) = body.only_predecessor(block) else { break };
        if let Some((_, if_true, _)) = body.conditional_branch(from)
            && weights::bias(body, body.terminator(from)) == Some(if_true != block)
        {
            return true;
        }
        block = from;
    }
    false
}
