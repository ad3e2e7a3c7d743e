//! `loop-reduce`: a multiple of an induction variable becomes an induction variable of its own, stepped by an addition.
//!
//! It is done in innermost loops without calls, where a register is cheap, for multiples that no address can make.
//! On some targets, the address of an array's element becomes one likewise.
//! Both variables wrap alike, so the multiple is exact whatever the trip count.

use limpid_ir::analysis::{Loop, Loops};
use limpid_ir::{Block, GepStep, GepWalk, Inst, InstFlags, Opcode, Scope, Type, Value};

use super::Context;
use super::function_info::FunctionInfo;
use super::notes::{Finding, Notes};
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

/// A new induction variable: `base + (start + iv) * factor`, where `iv` is a phi of a loop's header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DerivedIv {
    pub iv: Inst,
    pub factor: Factor,
    /// A pointer from outside the loop.
    pub base: Option<Value>,
    /// An instruction outside the loop.
    pub start: Option<Inst>,
}

/// The phi and the constant that `value` is the sum of.
pub fn phi_and_offset(scope: Scope, value: Value) -> Option<(Inst, u64)> {
    let function = scope.function;
    let inst = value.as_inst().filter(|&inst| function[inst].ty == Type::I64)?;
    let data = &function[inst];
    let (iv, offset) = match (data.opcode, function.operands_of(data)) {
        (Opcode::Add, &[a, b]) => (a.as_inst()?, scope.as_int(b)?),
        (Opcode::Or, &[a, b]) if data.flags.contains(InstFlags::DISJOINT) => (a.as_inst()?, scope.as_int(b)?),
        _ => (inst, 0),
    };
    (function[iv].opcode == Opcode::PHI).then_some((iv, offset))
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
        let (iv, offset) = phi_and_offset(scope, counted)?;
        Some((iv, offset.wrapping_add(constant), Some(start.as_inst()?)))
    });
    phi_and_offset(scope, value).map(|(iv, offset)| (iv, offset, None)).into_iter().chain(started)
}

/// The two ways to read a multiplication as something times a factor.
pub fn products(scope: Scope, operands: &[Value]) -> impl Iterator<Item = (Value, Factor)> {
    let factor =
        move |value: Value| scope.as_int(value).map(Factor::Constant).or(value.as_inst().map(Factor::Invariant));
    [(0, 1), (1, 0)].into_iter().filter_map(move |(x, by)| Some((operands[x], factor(operands[by])?)))
}

impl DerivedIv {
    /// What it is computed from, on the way into its loop and at each step.
    pub fn invariants(&self) -> impl Iterator<Item = Value> {
        let factor = if let Factor::Invariant(inst) = self.factor { Some(inst) } else { None };
        factor.into_iter().chain(self.start).map(Value::from).chain(self.base)
    }
}

#[derive(Default)]
pub struct LoopReduce {
    /// Sorted by the phi that they derive from.
    ivs: Vec<DerivedIv>,
}

impl LoopReduce {
    pub fn clear(&mut self) {
        self.ivs.clear();
    }

    pub fn run(&mut self, context: &Context, info: &FunctionInfo) {
        let Some(loops) = info.loops() else { return };
        for cycle in loops.iter() {
            let first = self.ivs.len();
            if self.search_loop(context, loops, cycle).is_none() {
                self.ivs.truncate(first);
            }
        }
        self.ivs.sort_by_key(|derived| derived.iv);
    }

    /// Adds the loop's variables, or gives `None` if it has a call or another loop inside.
    fn search_loop(&mut self, context: &Context, loops: &Loops, cycle: Loop) -> Option<()> {
        let scope = context.scope;
        let function = context.scope.function;
        let blocks = loops.nodes(cycle);
        blocks.iter().all(|&block| loops.innermost(block) == Some(cycle)).then_some(())?;
        let insts = || blocks.iter().flat_map(|&block| function.block_insts(Block(block)));
        let first_pointer = self.ivs.len();
        for inst in insts().take_while(|_| context.lowering.steps_pointers()) {
            let own = &self.ivs[first_pointer..];
            let is_wanted = |pointer: &DerivedIv| own.len() < MAX_POINTERS_PER_LOOP && !own.contains(pointer);
            if let Some(pointer) = pointer_for(context, loops, cycle, inst).filter(is_wanted) {
                self.ivs.push(pointer);
            }
        }
        let first = self.ivs.len();
        for inst in insts() {
            let data = &function[inst];
            let mut found = None;
            let operands = function.operands_of(data);
            match data.opcode {
                Opcode::Call | Opcode::Invoke => _ = scope.call(inst).intrinsic()?,
                Opcode::Mul => {
                    found = products(scope, operands).find_map(|(x, by)| derived_iv(scope, loops, cycle, x, by))
                }
                Opcode::GetElementPtr if data.ty == Type::PTR => {
                    let mut walk = GepWalk::new(scope.constants(), data.source_type);
                    for &index in &operands[1..] {
                        let Some(GepStep::Scaled(size @ 2..)) = walk.step(index) else { continue };
                        let mode = AddressMode { has_base: true, scale: size as i64, ..AddressMode::default() };
                        if index.as_inst().is_some()
                            && !context.lowering.is_legal_address(mode, Vt::int(size.min(8) as u32 * 8))
                        {
                            found = found.or(derived_iv(scope, loops, cycle, index, Factor::Constant(size)));
                        }
                    }
                }
                _ => {}
            }
            let own = &self.ivs[first..];
            let has_pointer = |derived: DerivedIv| {
                self.ivs[first_pointer..first].contains(&DerivedIv { base: Some(operands[0]), ..derived })
            };
            let is_wanted =
                |derived: &DerivedIv| own.len() < MAX_PER_LOOP && !own.contains(derived) && !has_pointer(*derived);
            if let Some(derived) = found.filter(is_wanted) {
                self.ivs.push(derived);
            }
        }
        Some(())
    }

    #[inline]
    pub fn ivs(&self) -> &[DerivedIv] {
        &self.ivs
    }

    /// The numbers of those that derive from a phi.
    #[inline]
    pub fn derived_from(&self, iv: Inst) -> std::ops::Range<usize> {
        let first = self.ivs.partition_point(|it| it.iv < iv);
        first..first + self.ivs[first..].iter().take_while(|it| it.iv == iv).count()
    }

    /// The number of the variable that gives `base + value * factor`, and how far its phi is behind `value`.
    pub fn find(&self, scope: Scope, base: Option<Value>, value: Value, factor: Factor) -> Option<(usize, u64)> {
        sums(scope, value).find_map(|(iv, offset, start)| {
            let wanted = DerivedIv { iv, factor, base, start };
            self.derived_from(iv).find(|&number| self.ivs[number] == wanted).map(|number| (number, offset))
        })
    }

    pub fn describe(&self, notes: &mut Notes) {
        for (number, derived) in self.ivs.iter().enumerate() {
            let base = derived.base.map(|base| notes.name(base) + " + ").unwrap_or_default();
            let index = match derived.start {
                Some(start) => format!("({} + {})", notes.name(start), notes.name(derived.iv)),
                None => notes.name(derived.iv),
            };
            let factor = match derived.factor {
                Factor::Constant(constant) => (constant as i64).to_string(),
                Factor::Invariant(inst) => notes.name(inst),
            };
            notes.add(derived.iv, format!("lsr.iv.{number} = {base}{index} * {factor}"));
        }
    }

    /// A variable is stepped beside its phi, which is right only while all else in it stays the same.
    pub fn verify(&self, scope: Scope, info: &FunctionInfo) -> Result<(), Finding> {
        let function = scope.function;
        for derived in &self.ivs {
            let wrong = |what| Err(Finding { inst: derived.iv, what });
            let header = function.block_of(derived.iv).0;
            let found = info.loops().and_then(|loops| Some((loops, loops.innermost(header)?)));
            let is_phi = function[derived.iv].opcode == Opcode::PHI && function[derived.iv].ty == Type::I64;
            let Some((loops, cycle)) = found.filter(|&(loops, cycle)| is_phi && loops.header(cycle) == header) else {
                return wrong("an induction variable is not an i64 phi of a loop's header");
            };
            let varies = |inst: Inst| {
                function[inst].opcode != Opcode::Argument && loops.contains(cycle, function.block_of(inst).0)
            };
            if derived.invariants().filter_map(Value::as_inst).any(varies) {
                return wrong("a derived induction variable depends on a value that changes in its loop");
            }
            let mut steps = function.incoming(derived.iv).filter(|(_, from)| loops.contains(cycle, from.0));
            if !steps.all(|(input, _)| phi_and_offset(scope, input).is_some_and(|it| it.0 == derived.iv)) {
                return wrong("an induction variable does not step by a constant");
            }
        }
        Ok(())
    }
}

/// The pointer to step for `access`, if it is a load or store of an array's element that no one address reaches.
fn pointer_for(context: &Context, loops: &Loops, cycle: Loop, access: Inst) -> Option<DerivedIv> {
    let scope = context.scope;
    let function = context.scope.function;
    let (mut address, ty) = match (function[access].opcode, function.operands(access)) {
        (Opcode::Load, &[address]) => (address, function[access].ty),
        (Opcode::Store, &[value, address]) => (address, scope.ty(value)),
        _ => return None,
    };
    let mut has_offset = false;
    let mut element = None;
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
    let varies =
        |inst: Inst| function[inst].opcode != Opcode::Argument && loops.contains(cycle, function.block_of(inst).0);
    let (derived, is_ahead) = sums(scope, index).find_map(|(iv, offset, start)| {
        let derived = derived_iv(scope, loops, cycle, iv.into(), Factor::Constant(size))?;
        let is_steady = !start.into_iter().chain(address.as_inst()).any(varies);
        is_steady.then_some((DerivedIv { base: Some(address), start, ..derived }, offset != 0 || start.is_some()))
    })?;
    let mode = AddressMode { has_base: true, scale: size as i64, ..AddressMode::default() };
    let vt = Vt::int(scope.types().store_size(ty).clamp(1, 16) as u32 * 8);
    // Vectors are accessed in pairs, which take no index.
    (has_offset || is_ahead || vt.bytes() == 16 || !context.lowering.is_legal_address(mode, vt)).then_some(derived)
}

/// The variable that gives `value * factor`, if `value` counts the loop's trips and `factor` stays the same.
fn derived_iv(scope: Scope, loops: &Loops, cycle: Loop, value: Value, factor: Factor) -> Option<DerivedIv> {
    let function = scope.function;
    let (iv, _) = phi_and_offset(scope, value)?;
    let is_inside = |block: Block| loops.contains(cycle, block.0);
    let steps = |(input, from)| !is_inside(from) || phi_and_offset(scope, input).is_some_and(|it| it.0 == iv);
    let is_iv = function.block_range(Block(loops.header(cycle))).contains(&iv.0)
        && function.incoming(iv).len() <= 4
        && function.incoming(iv).all(steps);
    let varies = matches!(factor, Factor::Invariant(inst) if is_inside(function.block_of(inst)));
    (is_iv && !varies).then_some(DerivedIv { iv, factor, base: None, start: None })
}
