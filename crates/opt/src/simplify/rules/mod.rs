//! Matches the rules of `crates/opt/rules/` against an instruction, and builds their results.
//!
//! Every operation that a rule may name works lane by lane, and all the values of one match have the same number of
//! lanes. So a rule that is right for scalars is right for vectors, whose constants it sees if they are splats.

mod operations;
mod tables;
#[cfg(test)]
mod tests;

use limpid_ir::{InstFlags, Type, Value};

use super::Int;
use crate::analysis::Facts;
use crate::body::{Body, Builder};
pub use operations::View;
use operations::kind;
pub use tables::Op;
use tables::{BOOL, CONSTANTS, Captures, Fact, Form, GROUPS, GUARDS, Group, ROOTS, RULES, Rule, VARIANTS};

/// No pattern has more terms.
const MOST_TERMS: usize = 16;

/// A rule that applies, with what its terms stand for.
pub struct Match {
    rule: &'static Rule,
    /// The root has none, since it may not exist.
    values: [Value; MOST_TERMS],
    root_type: Type,
    /// The flags that no term with `flag?` lacks.
    common_flags: InstFlags,
}

/// The first rule that applies. Without `facts`, only those are tried that make no instruction and count no uses.
#[inline]
pub fn find(body: &Body<'_>, facts: Option<Facts<'_, '_>>, root: &View, ty: Type) -> Option<Match> {
    let [first, second, third] = root.operands;
    let kinds = [kind(body, first) as usize, kind(body, second) as usize, kind(body, third) as usize];
    let (start, end) = ROOTS[root.op as usize];
    for group in &GROUPS[start.into()..end.into()] {
        let mut candidates = group.by_kind[0][kinds[0]] & group.by_kind[1][kinds[1]] & group.by_kind[2][kinds[2]];
        if facts.is_none() {
            candidates &= group.simplifying;
        }
        if first != second {
            candidates &= !group.needs_equal;
        }
        if candidates == 0 {
            continue;
        }
        candidates &= !ruled_out(body, group, root, candidates);
        while candidates != 0 {
            let (rule, swaps) = VARIANTS[usize::from(group.first) + candidates.trailing_zeros() as usize];
            let (rule, values) = (&RULES[usize::from(rule)], [View::ABSENT; MOST_TERMS]);
            let mut attempt = Match { rule, values, root_type: ty, common_flags: InstFlags::all() };
            if attempt.bind(body, root, swaps) && attempt.is_allowed(facts.unwrap_or(Facts::without_phis(body))) {
                return Some(attempt);
            }
            candidates &= candidates - 1;
        }
    }
    None
}

/// Variants that a look at the root's operands shows not to match. Only what matters to `candidates` is looked at.
#[inline]
fn ruled_out(body: &Body<'_>, group: &Group, root: &View, candidates: u64) -> u64 {
    let mut out = 0;
    if candidates & group.needs_bool != 0 && body.lane_bits(body.ty(root.last_operand())) != Some(1) {
        out |= group.needs_bool;
    }
    let holds = |outer: Value, inner| outer.as_inst().is_some_and(|outer| body.operands(outer).contains(&inner));
    if candidates & group.needs_nested != 0
        && !matches!(*root.present_operands(), [.., left, right] if holds(left, right) || holds(right, left))
    {
        out |= group.needs_nested;
    }
    for index in 0..3 {
        let Some(inst) = root.operands[index].as_inst().filter(|_| candidates & group.needs_traits[index] != 0) else {
            continue;
        };
        let (flags, is_call) = (body[inst].flags, body.intrinsic(inst).is_some());
        let second = body.operands(inst).get(1 + usize::from(is_call));
        let traits = [
            body.has_one_use(inst),
            second.is_some_and(|second| second.as_const().is_some()),
            flags.contains(InstFlags::NUW),
            flags.contains(InstFlags::NSW) || is_call,
            flags.intersects(InstFlags::EXACT | InstFlags::DISJOINT | InstFlags::NNEG),
        ];
        for (has, needy) in traits.into_iter().zip(group.by_trait[index]) {
            out |= if has { 0 } else { needy };
        }
    }
    out
}

impl Match {
    /// Whether the pattern has the root's shape.
    fn bind(&mut self, body: &Body<'_>, root: &View, swaps: u32) -> bool {
        for (index, term) in self.rule.pattern().iter().enumerate() {
            let value = self.values[index];
            let is_match = match term.form {
                Form::Any | Form::Computed(_) => true,
                Form::Same(other) => value == self.values[usize::from(other)],
                Form::Constant => Int::of(body, value).is_some(),
                Form::Literal(0) => kind(body, value) == Op::Zero,
                Form::Literal(literal) => {
                    Int::of(body, value).is_some_and(|it| it == tables::literal(literal, it.bits()))
                }
                Form::Operation(wanted) => {
                    let Some(view) = (if index == 0 { Some(*root) } else { View::of(body, value) }) else {
                        return false;
                    };
                    let swap = (swaps >> index & 1) as usize;
                    self.values[usize::from(wanted.operands[swap])] = view.operands[0];
                    self.values[usize::from(wanted.operands[swap ^ 1])] = view.operands[1];
                    self.values[usize::from(wanted.operands[2])] = view.operands[2];
                    self.common_flags &= view.flags | !wanted.conditional_flags();
                    view.op == if swap == 0 { wanted.op } else { wanted.swapped }
                        && view.flags.contains(wanted.flags())
                        && (!wanted.is_one_use || value.as_inst().is_some_and(|inst| body.has_one_use(inst)))
                }
            };
            if !is_match {
                return false;
            }
        }
        true
    }

    /// Whether the types and the guard allow the rule.
    fn is_allowed(&self, facts: Facts<'_, '_>) -> bool {
        let body = facts.body;
        let terms = |mask: u32| (0..self.rule.result).filter(move |term| mask >> term & 1 != 0);
        let has_its_class = |term: u8| match self.rule.pattern()[usize::from(term)].class {
            BOOL => body.lane_bits(self.ty(body, term)) == Some(1),
            class => self.ty(body, term) == self.ty(body, class),
        };
        terms(self.rule.assumed).all(has_its_class)
            && terms(self.rule.integers).all(|term| body.lane_bits(self.ty(body, term)).is_some_and(|bits| bits <= 128))
            && self.rule.guard.is_none_or(|guard| GUARDS[usize::from(guard)](&(self, facts)))
    }

    fn ty(&self, body: &Body<'_>, term: u8) -> Type {
        if term == 0 { self.root_type } else { body.ty(self.values[usize::from(term)]) }
    }

    fn class_type(&self, body: &mut Body<'_>, class: u8) -> Type {
        if class == BOOL { body.with_element(self.root_type, Type::I1) } else { self.ty(body, class) }
    }

    /// The result, if it needs no instruction.
    pub fn existing_value(&self, body: &mut Body<'_>) -> Option<Value> {
        self.leaf(body, self.rule.result)
    }

    fn leaf(&self, body: &mut Body<'_>, term: u8) -> Option<Value> {
        let term = self.rule.term(term);
        let ty = self.class_type(body, term.class);
        match term.form {
            Form::Same(other) => Some(self.values[usize::from(other)]),
            Form::Literal(0) => Some(body.zero(ty)),
            Form::Literal(literal) => Some(tables::literal(literal, body.lane_bits(ty)?).to_value(body, ty)),
            Form::Computed(function) => {
                Some(CONSTANTS[usize::from(function)](&(self, Facts::without_phis(body))).to_value(body, ty))
            }
            _ => None,
        }
    }

    pub fn build(&self, builder: &mut Builder<'_, '_>) -> Value {
        self.build_term(builder, self.rule.result)
    }

    fn build_term(&self, builder: &mut Builder<'_, '_>, index: u8) -> Value {
        let term = self.rule.term(index);
        let Form::Operation(operation) = term.form else {
            return self.leaf(builder.body, index).expect("a result binds no name");
        };
        let operands = operation.operands.map(|it| if it == 0 { View::ABSENT } else { self.build_term(builder, it) });
        let flags = operation.flags() | operation.conditional_flags() & self.common_flags;
        let ty = self.class_type(builder.body, term.class);
        View { op: operation.op, flags, operands }.build(builder, ty)
    }
}

impl Captures for (&Match, Facts<'_, '_>) {
    fn int(&self, term: u8) -> Int {
        Int::of(self.1.body, self.0.values[usize::from(term)]).expect("the term matched a constant")
    }

    fn bits(&self, term: u8) -> u32 {
        self.1.body.lane_bits(self.0.ty(self.1.body, term)).unwrap_or(0)
    }

    fn is_known(&self, term: u8, fact: Fact) -> bool {
        let (value, facts) = (self.0.values[usize::from(term)], self.1);
        match fact {
            Fact::ZeroIn(mask) => facts.known_bits(value).is_some_and(|known| mask.is_within(known.zeros)),
            Fact::SignBits(count) => facts.sign_bits(value) >= count,
            Fact::NonZero => facts.is_non_zero(value),
            Fact::NotPoison => facts.is_well_defined(value),
        }
    }
}
