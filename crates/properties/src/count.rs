//! What one instruction, and one block, adds to its function's properties. A fresh analysis and the updater both sum
//! these, so they cannot differ on a definition.

use limpid_ir::analysis::Loops;
use limpid_ir::{Call, Constant, GlobalId, Inst, Intrinsic, Opcode, Scope, Type, TypeKind, Types, Value, ValueKind};

use crate::table::*;

/// The limits that LLVM has flags for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thresholds {
    pub big_block: u32,
    pub medium_block: u32,
    pub many_arguments: u32,
}

impl Default for Thresholds {
    fn default() -> Thresholds {
        Thresholds { big_block: 500, medium_block: 15, many_arguments: 4 }
    }
}

impl Thresholds {
    /// Which of a big, a medium and a small column counts this size.
    pub(crate) fn bucket(&self, size: u32) -> usize {
        if size > self.big_block { 0 } else { 1 + usize::from(size <= self.medium_block) }
    }
}

/// One function's value of every property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counts(pub [u32; COUNT]);

impl Default for Counts {
    fn default() -> Counts {
        Counts([0; COUNT])
    }
}

impl std::ops::Index<Property> for Counts {
    type Output = u32;

    #[inline]
    fn index(&self, property: Property) -> &u32 {
        &self.0[property.index()]
    }
}

impl std::ops::IndexMut<Property> for Counts {
    #[inline]
    fn index_mut(&mut self, property: Property) -> &mut u32 {
        &mut self.0[property.index()]
    }
}

impl Counts {
    pub(crate) fn set_loops(&mut self, loops: &Loops) {
        self[MAX_LOOP_DEPTH] = loops.iter().map(|each| loops.depth(each)).max().unwrap_or(0);
        self[TOP_LEVEL_LOOPS] = loops.iter().filter(|&each| loops.depth(each) == 1).count() as u32;
    }

    /// LLVM sorts a block by the function's running total, not by its own size. `sizes` are those of the reachable
    /// blocks, in order; they are read only until the total is big.
    pub(crate) fn set_size_buckets(&mut self, thresholds: &Thresholds, sizes: impl Iterator<Item = u32>) {
        let totals = sizes.scan(0, |total, size| {
            *total += size;
            Some(*total)
        });
        self[BIG_BLOCKS] = self[BLOCKS];
        self[MEDIUM_BLOCKS] = 0;
        self[SMALL_BLOCKS] = 0;
        for bucket in totals.map(|total| thresholds.bucket(total)).take_while(|&bucket| bucket != 0) {
            self[BIG_BLOCKS] -= 1;
            self[BIG_BLOCKS.plus(bucket)] += 1;
        }
    }
}

/// What the properties need to know of a reachable block.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BlockShape {
    pub size: u32,
    pub successors: u32,
    /// Edges from any block.
    pub predecessors: u32,
    /// Edges from reachable blocks that have several successors.
    pub branching_predecessors: u32,
}

#[inline]
pub(crate) fn block(shape: BlockShape, thresholds: &Thresholds, mut add: impl FnMut(Property, u32)) {
    add(BLOCKS, 1);
    add(OWN_BIG_BLOCKS.plus(thresholds.bucket(shape.size)), 1);
    for (first, edges) in [(ONE_SUCCESSOR, shape.successors), (ONE_PREDECESSOR, shape.predecessors)] {
        if edges > 0 {
            add(first.plus(edges.min(3) as usize - 1), 1);
        }
    }
    add(EDGES, shape.successors);
    if shape.predecessors > 1 {
        add(CRITICAL_EDGES, shape.branching_predecessors);
    }
}

/// Where an instruction's figures go.
pub(crate) trait Tally {
    fn add(&mut self, property: Property, amount: u32);

    /// Told of each operand that is a global's address, so that a fresh analysis walks the operands only once.
    fn global(&mut self, _global: GlobalId) {}
}

/// Tells `tally` what an instruction of a reachable block adds.
#[inline(always)]
pub(crate) fn instruction(scope: Scope<'_>, inst: Inst, thresholds: &Thresholds, tally: &mut impl Tally) {
    let function = scope.function;
    let data = &scope.function[inst];
    let operands = function.operands_of(data);
    // LLVM keeps these outside an instruction's operands: a phi's blocks, a switch's cases, and a shuffle's mask.
    let mut counted = operands;
    match data.opcode {
        Opcode::Load => tally.add(LOADS, 1),
        Opcode::Store => tally.add(STORES, 1),
        Opcode::PHI => {
            counted = &[];
            operands.chunks_exact(2).for_each(|entry| operand(scope, entry[0], tally));
        }
        Opcode::ShuffleVector => counted = &operands[..2],
        Opcode::Br => {
            let is_conditional = operands.len() > 1;
            tally.add(BRANCHES, 1);
            tally.add(if is_conditional { CONDITIONAL_BRANCHES } else { JUMPS }, 1);
            tally.add(BRANCH_TARGETS, 1 + u32::from(is_conditional));
            tally.add(CONDITIONAL_TARGETS, 2 * u32::from(is_conditional));
        }
        Opcode::Switch => {
            counted = &operands[..1];
            tally.add(SWITCHES, 1);
            for property in [SWITCH_TARGETS, CONDITIONAL_TARGETS, BLOCK_OPERANDS] {
                tally.add(property, operands.len() as u32 / 2);
            }
        }
        Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
            let site = scope.call(inst);
            if site.intrinsic() == Some(Intrinsic::PseudoProbe) {
                return;
            }
            call(scope, site, thresholds, tally);
        }
        opcode if opcode.is_cast() => tally.add(CASTS, 1),
        _ => {}
    }
    tally.add(INSTRUCTIONS, 1);
    tally.add(Property::of_opcode(data.opcode), 1);
    match class(scope.types(), data.ty) {
        Some((Class::Int, false)) => tally.add(INT_RESULTS, 1),
        Some((Class::Float, false)) => {
            tally.add(ANY_FLOAT_RESULTS, 1);
            tally.add(FLOAT_RESULTS, (data.ty == Type::FLOAT).into());
        }
        Some((Class::Float, true)) => tally.add(FLOAT_VECTOR_RESULTS, 1),
        _ => {}
    }
    for &each in counted {
        operand(scope, each, tally);
    }
}

#[inline(always)]
fn operand(scope: Scope<'_>, value: Value, tally: &mut impl Tally) {
    let kind = match value.kind() {
        ValueKind::Inst(inst) if inst.0 < scope.function.arg_count => ARGUMENT_OPERANDS,
        ValueKind::Inst(_) => INSTRUCTION_OPERANDS,
        ValueKind::Block(_) => BLOCK_OPERANDS,
        ValueKind::Index(_) => return,
        ValueKind::Const(constant) if scope.constants().as_int(constant).is_some() => INT_OPERANDS,
        ValueKind::Const(constant) => match scope.constant(constant) {
            Constant::Global(global) => {
                tally.global(global);
                GLOBAL_OPERANDS
            }
            Constant::Int(_) | Constant::WideInt(_) => INT_OPERANDS,
            Constant::Float(_) | Constant::WideFloat(_) => FLOAT_OPERANDS,
            Constant::InlineAsm(_) => ASM_OPERANDS,
            Constant::Metadata(_) | Constant::LocalMetadata(_) => UNKNOWN_OPERANDS,
            _ => CONSTANT_OPERANDS,
        },
    };
    tally.add(kind, 1);
}

fn call(scope: Scope<'_>, site: Call<'_>, thresholds: &Thresholds, tally: &mut impl Tally) {
    let function = scope.function;
    let data = &scope.function[site.inst];
    for bundle in function.bundles_of(site.inst) {
        function.operand_pool[bundle.operands.range()].iter().for_each(|&input| operand(scope, input, tally));
    }
    let is_direct = site.callee.as_const().is_some();
    tally.add(CALLS_TO_DEFINED, site.decl.is_some_and(|callee| callee.has_body).into());
    tally.add(CALL_SITES, 1);
    tally.add(if is_direct { DIRECT_CALL_SITES } else { INDIRECT_CALL_SITES }, 1);
    if data.opcode != Opcode::Call {
        return;
    }
    tally.add(INTRINSIC_CALLS, site.intrinsic().is_some().into());
    tally.add(if is_direct { DIRECT_CALLS } else { INDIRECT_CALLS }, 1);
    if let Some((class, is_vector)) = class(scope.types(), data.ty) {
        tally.add(if is_vector { INT_VECTOR_CALLS } else { INT_CALLS }.plus(class as usize), 1);
    }
    tally.add(LONG_CALLS, (site.args().len() > thresholds.many_arguments as usize).into());
    tally.add(CALLS_WITH_POINTER, site.args().iter().any(|&arg| scope.types().is_pointer(scope.ty(arg))).into());
}

/// In the order of the columns for what a call returns.
#[derive(Clone, Copy)]
enum Class {
    Int,
    Float,
    Pointer,
}

/// What a type is, and whether it is a vector of that.
#[inline]
fn class(types: &Types, ty: Type) -> Option<(Class, bool)> {
    // Most results have one of these, which need no look at the table.
    match ty {
        Type::VOID => return None,
        Type::PTR => return Some((Class::Pointer, false)),
        Type::I1 | Type::I8 | Type::I16 | Type::I32 | Type::I64 => return Some((Class::Int, false)),
        _ => {}
    }
    let scalar = types.scalar(ty);
    let class = match types.kind(scalar) {
        TypeKind::Int(_) => Class::Int,
        TypeKind::Float(_) => Class::Float,
        TypeKind::Pointer { .. } => Class::Pointer,
        _ => return None,
    };
    Some((class, scalar != ty))
}
