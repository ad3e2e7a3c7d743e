//! Loop strength reduction: a counter's multiple becomes a counter of its own, which is stepped by an addition.
//!
//! It is done in innermost loops without calls, where a register is cheap, for multiples that no address can make.
//! Both counters wrap alike, so the multiple is exact whatever the trip count.

use limpid_ir::analysis::Loop;
use limpid_ir::{Block, GepStep, GepWalk, Inst, InstFlags, Opcode, Scope, Type, Value};

use super::{Context, ELSEWHERE, Far, Plan};
use crate::dag::{AddressMode, Vt};

/// The most multiples that one loop keeps in registers.
const MAX_PER_LOOP: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Factor {
    Constant(u64),
    /// An instruction outside the loop.
    Invariant(Inst),
}

/// `counter * factor`, where `counter` is a phi of a loop's header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Multiple {
    pub counter: Inst,
    pub factor: Factor,
}

/// The phi and the constant that `value` is the sum of.
pub fn counter_and_offset(scope: Scope, value: Value) -> Option<(Inst, u64)> {
    let function = scope.function;
    let inst = value.as_inst().filter(|&inst| function[inst].ty == Type::I64)?;
    let data = &function[inst];
    let (counter, offset) = match (data.opcode, function.operands_of(data)) {
        (Opcode::Add, &[a, b]) => (a.as_inst()?, scope.as_int(b)?),
        (Opcode::Or, &[a, b]) if data.flags.contains(InstFlags::DISJOINT) => (a.as_inst()?, scope.as_int(b)?),
        _ => (inst, 0),
    };
    (function[counter].opcode == Opcode::PHI).then_some((counter, offset))
}

/// The two ways to read a multiplication as something times a factor.
pub fn products(scope: Scope, operands: &[Value]) -> impl Iterator<Item = (Value, Factor)> {
    let factor =
        move |value: Value| scope.as_int(value).map(Factor::Constant).or(value.as_inst().map(Factor::Invariant));
    [(0, 1), (1, 0)].into_iter().filter_map(move |(x, by)| Some((operands[x], factor(operands[by])?)))
}

impl Plan {
    /// The numbers of a phi's multiples.
    pub fn multiples_of(&self, counter: Inst) -> std::ops::Range<usize> {
        let first = self.multiples.partition_point(|it| it.counter < counter);
        first..first + self.multiples[first..].iter().take_while(|it| it.counter == counter).count()
    }

    pub(super) fn plan_multiples(&mut self, context: Context) {
        for cycle in self.loops.iter() {
            let first = self.multiples.len();
            if self.search_loop(context, cycle).is_none() {
                self.multiples.truncate(first);
            }
        }
        self.multiples.sort_by_key(|multiple| multiple.counter);
        for index in 0..self.multiples.len() {
            if let Factor::Invariant(factor) = self.multiples[index].factor {
                self.note_use(factor.into(), ELSEWHERE, Far::PHI);
            }
        }
    }

    /// Adds the loop's multiples, or gives `None` if it has a call or another loop inside.
    fn search_loop(&mut self, context: Context, cycle: Loop) -> Option<()> {
        let (scope, function, first) = (context.scope, context.scope.function, self.multiples.len());
        let blocks = self.loops.nodes(cycle);
        blocks.iter().all(|&block| self.loops.innermost(block) == Some(cycle)).then_some(())?;
        for inst in blocks.iter().flat_map(|&block| function.block_insts(Block(block))) {
            let (data, mut found) = (&function[inst], None);
            let operands = function.operands_of(data);
            match data.opcode {
                Opcode::Call | Opcode::Invoke => _ = scope.call(inst).intrinsic()?,
                Opcode::Mul => found = products(scope, operands).find_map(|(x, by)| self.multiple(scope, cycle, x, by)),
                Opcode::GetElementPtr if data.ty == Type::PTR => {
                    let mut walk = GepWalk::new(scope.constants(), data.source_type);
                    for &index in &operands[1..] {
                        let Some(GepStep::Scaled(size @ 2..)) = walk.step(index) else { continue };
                        let mode = AddressMode { has_base: true, scale: size as i64, ..AddressMode::default() };
                        if index.as_inst().is_some()
                            && !context.lowering.is_legal_address(mode, Vt::int(size.min(8) as u32 * 8))
                        {
                            found = found.or(self.multiple(scope, cycle, index, Factor::Constant(size)));
                        }
                    }
                }
                _ => {}
            }
            let own = &self.multiples[first..];
            let is_wanted = |multiple: &Multiple| own.len() < MAX_PER_LOOP && !own.contains(multiple);
            if let Some(multiple) = found.filter(is_wanted) {
                self.multiples.push(multiple);
            }
        }
        Some(())
    }

    /// The multiple that gives `value * factor`, if `value` counts the loop's trips and `factor` stays the same.
    fn multiple(&self, scope: Scope, cycle: Loop, value: Value, factor: Factor) -> Option<Multiple> {
        let function = scope.function;
        let (counter, _) = counter_and_offset(scope, value)?;
        let is_inside = |block: Block| self.loops.contains(cycle, block.0);
        let steps =
            |(input, from)| !is_inside(from) || counter_and_offset(scope, input).is_some_and(|it| it.0 == counter);
        let is_counter = function.block_range(Block(self.loops.header(cycle))).contains(&counter.0)
            && function.incoming(counter).len() <= 4
            && function.incoming(counter).all(steps);
        let varies = matches!(factor, Factor::Invariant(inst) if is_inside(function.block_of(inst)));
        (is_counter && !varies).then_some(Multiple { counter, factor })
    }
}
