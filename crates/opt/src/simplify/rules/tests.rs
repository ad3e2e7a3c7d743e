//! Evaluates every rule at small widths, for every constant and input, and checks that its result refines its pattern.
//!
//! The semantics here are written from the language reference, apart from the folder's, which is checked against them.
//! `LIMPID_RULE_CASES` sets how many cases a rule may have at one choice of widths.

use limpid_ir::InstFlags;

use super::tables::{BOOL, CONSTANTS, Captures, Fact, Form, GUARDS, RULES, Rule, SOURCES};
use super::{MOST_TERMS, Op};
use crate::simplify::{Int, integers};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Number(i64),
    Poison,
    Undefined,
}

use Outcome::{Number, Poison, Undefined};

fn signed(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

/// Numbers are zero-extended. The operands are `from` bits wide, and the result `to` bits.
fn apply(op: Op, flags: InstFlags, operands: [Outcome; 3], from: u32, to: u32) -> Outcome {
    let (mask, smallest) = ((1i64 << to) - 1, -1i64 << (from - 1));
    let is_signed_division = op == Op::SDiv || op == Op::SRem;
    let (a, b, c) = match operands {
        [Undefined, _, _] | [_, Undefined, _] | [_, _, Undefined] => return Undefined,
        [Number(condition), if_true, if_false] if op == Op::Select => {
            return if condition == 1 { if_true } else { if_false };
        }
        [_, Poison | Number(0), _] if is_signed_division || op == Op::UDiv || op == Op::URem => return Undefined,
        [Poison, Number(divisor), _] if is_signed_division && divisor == mask => return Undefined,
        [Number(a), Number(b), Number(c)] => (a, b, c),
        _ => return Poison,
    };
    let (sa, sb, width) = (signed(a, from), signed(b, from), i64::from(from));
    let checked = |is_broken: bool, flag, value: i64| match is_broken && flags.contains(flag) {
        true => Poison,
        false => Number(value & mask),
    };
    let wrapping = |unsigned: i64, exact: i64| match checked(unsigned != unsigned & mask, InstFlags::NUW, 0) {
        Poison => Poison,
        _ => checked(exact != signed(exact, to), InstFlags::NSW, unsigned),
    };
    let value = match op {
        Op::Add => return wrapping(a + b, sa + sb),
        Op::Sub => return wrapping(a - b, sa - sb),
        Op::Mul => return wrapping(a * b, sa * sb),
        Op::Trunc => return wrapping(a, sa),
        Op::SDiv | Op::SRem if sa == smallest && sb == -1 => return Undefined,
        Op::UDiv => return checked(a % b != 0, InstFlags::EXACT, a / b),
        Op::SDiv => return checked(sa % sb != 0, InstFlags::EXACT, sa / sb),
        Op::URem => a % b,
        Op::SRem => sa % sb,
        Op::Shl | Op::LShr | Op::AShr if b >= width => return Poison,
        Op::Shl => return wrapping(a << b, sa << b),
        Op::LShr => return checked(a >> b << b != a, InstFlags::EXACT, a >> b),
        Op::AShr => return checked(a >> b << b != a, InstFlags::EXACT, sa >> b),
        Op::And => a & b,
        Op::Or => return checked(a & b != 0, InstFlags::DISJOINT, a | b),
        Op::Xor => a ^ b,
        Op::ZExt | Op::ZFit => return checked(sa < 0, InstFlags::NNEG, a),
        Op::SExt | Op::SFit => sa,
        Op::Eq => (a == b).into(),
        Op::Ne => (a != b).into(),
        Op::Ugt => (a > b).into(),
        Op::Uge => (a >= b).into(),
        Op::Ult => (a < b).into(),
        Op::Ule => (a <= b).into(),
        Op::Sgt => (sa > sb).into(),
        Op::Sge => (sa >= sb).into(),
        Op::Slt => (sa < sb).into(),
        Op::Sle => (sa <= sb).into(),
        Op::SMax => sa.max(sb),
        Op::SMin => sa.min(sb),
        Op::UMax => a.max(b),
        Op::UMin => a.min(b),
        Op::Abs => return checked(sa == smallest, InstFlags::NSW, sa.abs()),
        Op::Ctlz => return checked(a == 0, InstFlags::NSW, (a.leading_zeros() + from - 64).into()),
        Op::Cttz => return checked(a == 0, InstFlags::NSW, a.trailing_zeros().min(from).into()),
        Op::Ctpop => a.count_ones().into(),
        Op::Fshl => (a << width | b) << (c % width) >> width,
        Op::Fshr => (a << width | b) >> (c % width),
        Op::SCmp => (sa - sb).signum(),
        Op::UCmp => (a - b).signum(),
        Op::UAddSat => (a + b).min(mask),
        Op::USubSat => (a - b).max(0),
        Op::SAddSat => (sa + sb).clamp(smallest, !smallest),
        Op::SSubSat => (sa - sb).clamp(smallest, !smallest),
        _ => unreachable!("{op:?} is no operation"),
    };
    Number(value & mask)
}

fn has_valid_widths(op: Op, from: u32, to: u32) -> bool {
    match op {
        Op::Trunc => to < from,
        Op::ZExt | Op::SExt => to > from,
        Op::SCmp | Op::UCmp => to > 1,
        _ => true,
    }
}

const LONGEST: usize = 2 * MOST_TERMS;

/// One rule at one choice of widths.
struct Case {
    rule: &'static Rule,
    needs_facts: bool,
    widths: [u32; LONGEST],
    values: [Outcome; LONGEST],
    /// Which of the flags written `flag?` are there.
    flags: InstFlags,
    /// A term that is poison by a flag which the pattern does not name.
    poisoned: Option<u8>,
    matches: usize,
}

impl Captures for Case {
    fn int(&self, term: u8) -> Int {
        let Number(value) = self.values[usize::from(term)] else { unreachable!("a constant is a number") };
        Int::new(self.bits(term), value as u128)
    }

    fn bits(&self, term: u8) -> u32 {
        self.widths[usize::from(term)]
    }

    /// All that is true may be known, and of poison anything.
    fn is_known(&self, term: u8, fact: Fact) -> bool {
        match (self.values[usize::from(term)], fact) {
            (Number(_), Fact::ZeroIn(mask)) => (self.int(term) & mask).is_zero(),
            (Number(_), Fact::SignBits(count)) => self.int(term).sign_bits() >= count,
            (Number(value), Fact::NonZero) => value != 0,
            (value, Fact::NotPoison) => value != Poison,
            _ => true,
        }
    }
}

impl Case {
    fn evaluate(&mut self, term: u8) -> Outcome {
        let bits = self.widths[term as usize];
        let value = match self.rule.term(term).form {
            Form::Any | Form::Constant => return self.values[term as usize],
            Form::Same(other) => return self.values[other as usize],
            Form::Literal(literal) => Number(super::tables::literal(literal, bits).get() as i64),
            Form::Computed(function) => Number(CONSTANTS[function as usize](self).zfit(bits).get() as i64),
            Form::Operation(operation) => {
                let [first, second, third] = operation.operands;
                let from = self.widths[first as usize];
                assert!(has_valid_widths(operation.op, from, bits), "{:?} from {from} to {bits} bits", operation.op);
                let operands = [
                    self.evaluate(first),
                    if second == 0 { Number(0) } else { self.evaluate(second) },
                    if third == 0 { Number(0) } else { self.evaluate(third) },
                ];
                let flags = operation.flags() | operation.conditional_flags() & self.flags;
                match apply(operation.op, flags, operands, from, bits) {
                    Number(_) if self.poisoned == Some(term) => Poison,
                    value => value,
                }
            }
        };
        self.values[term as usize] = value;
        value
    }

    fn passes_guard(&self) -> bool {
        self.rule.guard.is_none_or(|guard| GUARDS[guard as usize](self))
    }

    /// Tries every value of `constants` and then of `inputs`.
    fn enumerate(&mut self, constants: &[u8], inputs: &[u8]) -> Result<(), String> {
        let Some((&term, rest)) = constants.split_first() else {
            return if self.needs_facts || self.passes_guard() { self.enumerate_inputs(inputs) } else { Ok(()) };
        };
        (0..1 << self.bits(term)).try_for_each(|value| {
            self.values[term as usize] = Number(value);
            self.enumerate(rest, inputs)
        })
    }

    fn enumerate_inputs(&mut self, inputs: &[u8]) -> Result<(), String> {
        let Some((&term, rest)) = inputs.split_first() else { return self.check() };
        for value in -1..1 << self.bits(term) {
            self.values[term as usize] = if value < 0 { Poison } else { Number(value) };
            self.enumerate_inputs(rest)?;
        }
        Ok(())
    }

    fn check(&mut self) -> Result<(), String> {
        let before = self.evaluate(0);
        if before == Undefined || (self.needs_facts && !self.passes_guard()) {
            return Ok(());
        }
        self.matches += 1;
        let after = self.evaluate(self.rule.result);
        if after == before || (before == Poison && after != Undefined) {
            return Ok(());
        }
        let terms: Vec<_> = self.widths.iter().zip(self.values).take(self.rule.result.into()).collect();
        Err(format!("{before:?} becomes {after:?}, with the widths and values {terms:?} and {:?}", self.flags))
    }
}

fn last_term(rule: &Rule, term: u8) -> u8 {
    let Form::Operation(operation) = rule.term(term).form else { return term };
    last_term(rule, operation.operands.into_iter().max().unwrap_or(term))
}

/// Each way to give the rule's types widths of up to 8 bits, as a width for each term.
fn width_choices(rule: &Rule) -> impl Iterator<Item = [u32; LONGEST]> {
    let classes: Vec<u8> = (0..rule.result).filter(|&term| rule.term(term).class == term).collect();
    let widest: u32 = if classes.len() > 2 { 5 } else { 8 };
    let choices = (0..widest.pow(classes.len() as u32)).map(move |choice| {
        let mut widths = [1; LONGEST];
        for term in (0..=last_term(rule, rule.result)).filter(|&term| rule.term(term).class != BOOL) {
            let digit = classes.iter().position(|&class| class == rule.term(term).class).unwrap();
            widths[term as usize] = choice / widest.pow(digit as u32) % widest + 1;
        }
        widths
    });
    choices.filter(|widths| {
        rule.pattern().iter().zip(widths).all(|(term, &bits)| match term.form {
            Form::Operation(it) => has_valid_widths(it.op, widths[it.operands[0] as usize], bits),
            _ => true,
        })
    })
}

fn check_rule(rule: &'static Rule, needs_facts: bool, most_cases: u64) -> Result<(), String> {
    assert!(rule.pattern().len() <= MOST_TERMS);
    let those = |test: fn(Form) -> bool| (0..rule.result).filter(|&it| test(rule.term(it).form)).collect::<Vec<u8>>();
    let (constants, inputs) = (those(|it| matches!(it, Form::Constant)), those(|it| matches!(it, Form::Any)));
    let mut conditional = InstFlags::empty();
    let mut poisonable = vec![None];
    for term in 0..=last_term(rule, rule.result) {
        match rule.term(term).form {
            Form::Operation(operation) => conditional |= operation.conditional_flags(),
            Form::Same(other) if matches!(rule.term(other).form, Form::Operation(_)) => poisonable.push(Some(other)),
            _ => {}
        }
    }
    let mut matches = 0;
    for widths in width_choices(rule) {
        // Three bits are the fewest at which the special numbers differ, so they are always tried.
        let cases = 1u64 << constants.iter().chain(&inputs).map(|&term| widths[term as usize]).sum::<u32>();
        if cases > most_cases && widths.iter().any(|&bits| bits > 3) {
            continue;
        }
        for flags in std::iter::once(InstFlags::empty()).chain(conditional.iter()) {
            for &poisoned in &poisonable {
                let mut case = Case { rule, needs_facts, widths, values: [Poison; LONGEST], flags, poisoned, matches };
                case.enumerate(&constants, &inputs)?;
                matches = case.matches;
            }
        }
    }
    if matches == 0 { Err("it never applies".to_owned()) } else { Ok(()) }
}

#[test]
fn every_rule_refines_its_pattern() {
    let most_cases = std::env::var("LIMPID_RULE_CASES").map_or(1 << 12, |cases| cases.parse().unwrap());
    let fault = |(rule, &(source, needs_facts)): (&'static Rule, &(&str, bool))| {
        let checked = std::panic::catch_unwind(|| check_rule(rule, needs_facts, most_cases));
        Some(format!("{source}\n    {}", checked.unwrap_or_else(|_| Err("it panics".to_owned())).err()?))
    };
    let faults: Vec<String> = RULES.iter().zip(&SOURCES).filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_folder_agrees_with_the_semantics() {
    let mut ops = Vec::new();
    for term in &super::tables::TERMS {
        if let Form::Operation(operation) = term.form
            && !ops.contains(&operation.op)
            && !matches!(operation.op, Op::ZFit | Op::SFit)
        {
            ops.push(operation.op);
        }
    }
    for (op, to) in ops.into_iter().flat_map(|op| (1..=5).map(move |to| (op, to))) {
        let converts = matches!(op, Op::Trunc | Op::ZExt | Op::SExt | Op::SCmp | Op::UCmp);
        let from = if converts || op.predicate().is_some() { 3 } else { to };
        for case in (0..1i64 << (2 * from + 3)).filter(|_| has_valid_widths(op, from, to) && op != Op::Select) {
            let numbers = [case, case >> from, case >> (2 * from)].map(|number| number & ((1 << from) - 1));
            let ints = numbers.map(|number| Int::new(from, number as u128));
            let folded = integers::evaluate(op, ints, to).map(|int| Number(int.get() as i64));
            match apply(op, InstFlags::empty(), numbers.map(Number), from, to) {
                Poison | Undefined => assert_eq!(folded, None, "{op:?} {ints:?}"),
                expected => assert_eq!(folded, Some(expected), "{op:?} {ints:?}"),
            }
        }
    }
}
