//! Loop strength reduction: a counter's multiple becomes a counter of its own, which is stepped by an addition.
//!
//! It is done in innermost loops without calls, where a register is cheap, for multiples that no address can make.
//! On some targets, the address of an array's element becomes a counter likewise.
//! Both counters wrap alike, so the multiple is exact whatever the trip count.

use limpid_ir::analysis::Loop;
use limpid_ir::{Block, GepStep, GepWalk, Inst, InstFlags, Opcode, Scope, Type, Value};

use super::{Context, ELSEWHERE, Far, Plan};
use crate::{AddressMode, Vt};

/// The most multiples that one loop keeps in registers.
const MAX_PER_LOOP: usize = 2;
const MAX_POINTERS_PER_LOOP: usize = 6;
/// How many `getelementptr`s of an address are searched for its array.
const MAX_ADDRESS_DEPTH: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Factor {
    Constant(u64),
    /// An instruction outside the loop.
    Invariant(Inst),
}

/// `base + (start + counter) * factor`, where `counter` is a phi of a loop's header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Multiple {
    pub counter: Inst,
    pub factor: Factor,
    /// A pointer from outside the loop.
    pub base: Option<Value>,
    /// An instruction outside the loop.
    pub start: Option<Inst>,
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

/// The ways to read `value` as a phi plus a constant, and perhaps plus another instruction.
fn sums(scope: Scope, value: Value) -> impl Iterator<Item = (Inst, u64, Option<Inst>)> {
    let function = scope.function;
    let terms = move |value: Value| {
        let inst = value.as_inst().filter(|&it| function[it].opcode == Opcode::Add)?;
        <[Value; 2]>::try_from(function.operands(inst)).ok()
    };
    let (sum, constant) = terms(value).and_then(|[a, b]| Some((a, scope.as_int(b)?))).unwrap_or((value, 0));
    let started = terms(sum).into_iter().flat_map(|[a, b]| [(a, b), (b, a)]).filter_map(move |(counted, start)| {
        let (counter, offset) = counter_and_offset(scope, counted)?;
        Some((counter, offset.wrapping_add(constant), Some(start.as_inst()?)))
    });
    counter_and_offset(scope, value).map(|(counter, offset)| (counter, offset, None)).into_iter().chain(started)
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

    /// The number of the multiple that gives `base + value * factor`, and how far its counter is behind `value`.
    pub fn find_multiple(
        &self,
        scope: Scope,
        base: Option<Value>,
        value: Value,
        factor: Factor,
    ) -> Option<(usize, u64)> {
        sums(scope, value).find_map(|(counter, offset, start)| {
            let wanted = Multiple { counter, factor, base, start };
            self.multiples_of(counter).find(|&number| self.multiples[number] == wanted).map(|number| (number, offset))
        })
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
            let Multiple { factor, base, start, .. } = self.multiples[index];
            let factor = if let Factor::Invariant(inst) = factor { Some(inst) } else { None };
            for value in factor.into_iter().chain(start).map(Value::from).chain(base) {
                self.note_use(value, ELSEWHERE, Far::PHI);
            }
        }
    }

    /// Adds the loop's multiples, or gives `None` if it has a call or another loop inside.
    fn search_loop(&mut self, context: Context, cycle: Loop) -> Option<()> {
        let (scope, function) = (context.scope, context.scope.function);
        let blocks = self.loops.nodes(cycle);
        blocks.iter().all(|&block| self.loops.innermost(block) == Some(cycle)).then_some(())?;
        let insts = || blocks.iter().flat_map(|&block| function.block_insts(Block(block)));
        let first_pointer = self.multiples.len();
        for inst in insts().take_while(|_| context.lowering.steps_pointers()) {
            let own = &self.multiples[first_pointer..];
            let is_wanted = |pointer: &Multiple| own.len() < MAX_POINTERS_PER_LOOP && !own.contains(pointer);
            if let Some(pointer) = self.pointer_for(context, cycle, inst).filter(is_wanted) {
                self.multiples.push(pointer);
            }
        }
        let first = self.multiples.len();
        for inst in insts() {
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
            let has_pointer = |multiple: Multiple| {
                self.multiples[first_pointer..first].contains(&Multiple { base: Some(operands[0]), ..multiple })
            };
            let is_wanted =
                |multiple: &Multiple| own.len() < MAX_PER_LOOP && !own.contains(multiple) && !has_pointer(*multiple);
            if let Some(multiple) = found.filter(is_wanted) {
                self.multiples.push(multiple);
            }
        }
        Some(())
    }

    /// The pointer to step for `access`, if it is a load or store of an array's element that no one address reaches.
    fn pointer_for(&self, context: Context, cycle: Loop, access: Inst) -> Option<Multiple> {
        let (scope, function) = (context.scope, context.scope.function);
        let (mut address, ty) = match (function[access].opcode, function.operands(access)) {
            (Opcode::Load, &[address]) => (address, function[access].ty),
            (Opcode::Store, &[value, address]) => (address, scope.ty(value)),
            _ => return None,
        };
        let (mut has_offset, mut element) = (false, None);
        for _ in 0..MAX_ADDRESS_DEPTH {
            let gep = address.as_inst().filter(|&it| function[it].opcode == Opcode::GetElementPtr)?;
            let (&base, indices) = function.operands(gep).split_first()?;
            let mut walk = GepWalk::new(scope.constants(), function[gep].source_type);
            for &index in indices {
                match (walk.step(index)?, index.as_inst()) {
                    (GepStep::Scaled(size), Some(_)) if element.is_none() => element = Some((index, size)),
                    (_, Some(_)) => return None,
                    (_, None) => has_offset |= scope.as_int(index) != Some(0),
                }
            }
            address = base;
            if element.is_some() {
                break;
            }
        }
        let (index, size) = element?;
        let varies = |inst: Inst| {
            function[inst].opcode != Opcode::Argument && self.loops.contains(cycle, function.block_of(inst).0)
        };
        let (multiple, is_ahead) = sums(scope, index).find_map(|(counter, offset, start)| {
            let multiple = self.multiple(scope, cycle, counter.into(), Factor::Constant(size))?;
            let is_steady = !start.into_iter().chain(address.as_inst()).any(varies);
            is_steady.then_some((Multiple { base: Some(address), start, ..multiple }, offset != 0 || start.is_some()))
        })?;
        let mode = AddressMode { has_base: true, scale: size as i64, ..AddressMode::default() };
        let vt = Vt::int(scope.types().store_size(ty).clamp(1, 16) as u32 * 8);
        // Vectors are accessed in pairs, which take no index.
        (has_offset || is_ahead || vt.bytes() == 16 || !context.lowering.is_legal_address(mode, vt)).then_some(multiple)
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
        (is_counter && !varies).then_some(Multiple { counter, factor, base: None, start: None })
    }
}
