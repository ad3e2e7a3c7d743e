//! Which rewrites are tried on which instruction.
//!
//! A rewrite returns the value that takes the instruction's place, the instruction itself if it changed that, or
//! [`ERASED`]. One that returns `None` has changed nothing.

use limpid_ir::{Inst, InstFlags, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::{aggregates, allocations, bits, branches, bytes, compares, conditions, floats, hints, memory, merges};
use super::{object_size, phis, pointers, vectors};
use crate::analysis::{FactCache, Facts, Flow};
use crate::body::{Body, Builder};
use crate::simplify::{self, Int, Op, View, rules};

/// What a rewrite returns to have an instruction without uses erased.
pub const ERASED: Value = Value::index(0);

/// The instruction that is being visited.
pub struct Site<'a, 'p> {
    pub body: &'a mut Body<'p>,
    /// Dominance and the order, as they were when the walk began.
    pub flow: &'a Flow,
    pub cache: &'a FactCache,
    pub inst: Inst,
}

impl<'p> Site<'_, 'p> {
    #[inline]
    pub fn facts(&self) -> Facts<'_, 'p> {
        Facts::cached(self.body, self.cache)
    }

    #[inline]
    pub fn builder(&mut self) -> Builder<'_, 'p> {
        self.body.before(self.inst)
    }

    #[inline]
    pub fn ty(&self) -> Type {
        self.body[self.inst].ty
    }

    #[inline]
    pub fn operand(&self, index: usize) -> Value {
        self.body.operand(self.inst, index)
    }

    #[inline]
    pub fn int(&self, value: Value) -> Option<Int> {
        Int::of(self.body, value)
    }

    #[inline]
    pub fn view(&self, value: Value) -> Option<View> {
        View::of(self.body, value)
    }

    #[inline]
    pub fn has_one_use(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.body.has_one_use(inst))
    }

    /// The operand of `value`, if that is this cast.
    #[inline]
    pub fn source(&self, value: Value, cast: Opcode) -> Option<Value> {
        self.body.def(value, cast).map(|inst| self.body.operand(inst, 0))
    }

    /// `true` or `false` in the instruction's type.
    pub fn answer(&mut self, truth: bool) -> Value {
        self.body.int(self.ty(), truth.into())
    }

    /// Changes an operand, and erases the old one if nothing else needs it.
    pub fn set_operand(&mut self, index: usize, value: Value) -> Value {
        let old = self.operand(index);
        self.body.set_operand(self.inst, index, value);
        self.body.erase_if_dead(old);
        self.inst.into()
    }

    /// Swaps an operand and the next.
    pub fn swap_operands(&mut self, first: usize) -> Value {
        let (left, right) = (self.operand(first), self.operand(first + 1));
        self.body.set_operand(self.inst, first, right);
        self.body.set_operand(self.inst, first + 1, left);
        self.body.update(self.inst, |data| match data.opcode {
            Opcode::ICmp => data.with_detail(data.int_predicate().swapped() as u8),
            Opcode::FCmp => data.with_detail(data.float_predicate().swapped() as u8),
            _ => data,
        });
        self.inst.into()
    }

    pub fn add_flags(&mut self, flags: InstFlags) -> Option<Value> {
        (!self.body[self.inst].flags.contains(flags)).then(|| {
            self.body.update(self.inst, |data| data.with_flags(data.flags | flags));
            self.inst.into()
        })
    }
}

#[inline]
pub fn instruction(site: &mut Site<'_, '_>) -> Option<Value> {
    use Opcode::*;
    let (inst, intrinsic) = (site.inst, site.body.intrinsic(site.inst));
    match site.body[inst].opcode {
        PHI => phis::combine(site),
        Store => memory::store(site),
        Load => memory::load(site),
        GetElementPtr if pointers::is_plain_field(site.body, inst) => None,
        Br => branches::branch(site),
        Switch => branches::switch(site),
        Alloca => allocations::remove_unread(site),
        Call | Invoke if intrinsic.is_none() && site.ty() == Type::PTR => allocations::remove_unread(site),
        Call => match intrinsic? {
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => None,
            Intrinsic::Memcpy | Intrinsic::MemcpyInline | Intrinsic::Memmove => memory::transfer(site),
            Intrinsic::Memset | Intrinsic::MemsetInline => memory::fill(site),
            Intrinsic::Expect | Intrinsic::ExpectWithProbability => Some(hints::expect(site)),
            Intrinsic::Assume => hints::assume(site),
            Intrinsic::ObjectSize => object_size::exact(site.body, inst),
            _ if site.body.effects(inst).is_empty() || intrinsic == Some(Intrinsic::SsaCopy) => value(site, intrinsic),
            _ => None,
        },
        opcode if opcode.is_pure() => value(site, None),
        _ => None,
    }
}

/// An instruction without effects.
fn value(site: &mut Site<'_, '_>, intrinsic: Option<Intrinsic>) -> Option<Value> {
    use Opcode::*;
    let data = site.body[site.inst];
    // A copy of unknown length would cost more than most visits.
    let (few, many);
    let operands: &[Value] = match *site.body.operands(site.inst) {
        ref all @ [first, .., last] if all.len() <= 3 => {
            few = [first, all[1], last];
            &few[..all.len()]
        }
        [only] => &[only],
        ref all => {
            many = SmallVec::<[Value; 8]>::from_slice(all);
            &many
        }
    };
    let view = View::new(site.body, &data, intrinsic, operands);
    if let Some(simpler) = simplify::without_rules(site.body, &data, intrinsic, view.as_ref(), operands) {
        return Some(simpler);
    }
    let rewritten = match (view, data.opcode) {
        (Some(view), _) => operation(site, &view),
        (_, GetElementPtr) => pointers::gep(site),
        (_, PtrToInt | PtrToAddr) => pointers::to_int(site),
        (_, BitCast) => memory::cast_of_load(site).or_else(|| vectors::bitcast(site)),
        (_, ExtractValue) => aggregates::extract(site),
        (_, InsertValue) => aggregates::insert(site),
        (_, ExtractElement) => vectors::extract(site),
        (_, InsertElement) => vectors::insert(site),
        (_, ShuffleVector) => vectors::shuffle(site),
        (_, Select) => conditions::select(site),
        (_, Freeze) => conditions::freeze(site),
        (_, Call) => aggregates::overflow(site).or_else(|| floats::intrinsic(site)),
        _ => floats::combine(site),
    };
    rewritten.or_else(|| merges::fold_into_operand(site, &data, operands))
}

/// An operation that rules know.
#[inline]
fn operation(site: &mut Site<'_, '_>, view: &View) -> Option<Value> {
    if view.operands[0].as_const().is_some() && view.operands[1].as_inst().is_some() && view.op.swapped().is_some() {
        return Some(site.swap_operands(usize::from(site.body[site.inst].opcode == Opcode::Call)));
    }
    if view.op.predicate().is_some() && compares::tests_next_count(site.body, view) {
        return None;
    }
    if let Some(found) = rules::find(site.body, Some(site.facts()), view, site.ty()) {
        return Some(found.build(&mut site.builder()));
    }
    match view.op {
        Op::Select => conditions::select(site),
        Op::And | Op::Or | Op::Xor if site.body.lane_bits(site.ty()) == Some(1) => conditions::logic(site, view),
        Op::Or => bytes::assemble(site, view).or_else(|| bits::combine(site, view)),
        Op::Sub => pointers::difference(site, view).or_else(|| bits::combine(site, view)),
        op => match op.predicate() {
            Some(predicate) => compares::combine(site, predicate, view.operands[0], view.operands[1]),
            None => bits::combine(site, view),
        },
    }
}
