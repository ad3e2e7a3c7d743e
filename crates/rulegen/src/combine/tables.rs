//! Writes the tables.
//!
//! A *variant* is a rule with the operands of some of its operations swapped. The variants that have one operation at
//! their root are in groups of 64. For each operand of the root and each kind of value, a group has a mask of the
//! variants that allow it there, so that a few lookups leave only those that may match.

use std::collections::BTreeMap;

use super::operations::{self, OPERATIONS};
use super::syntax::{Form, Rule};
use super::types::Types;

/// The kinds of value that follow the operations in `Op`. `True` is the `i1` that is both one and all ones.
const LEAVES: [&str; 8] = ["Zero", "One", "AllOnes", "True", "Min", "Max", "Number", "Other"];
const KINDS: usize = OPERATIONS.len() + LEAVES.len();

/// What a pattern may need of an operation: one use, a constant second operand, `nuw`, `nsw`, and any other flag.
const TRAITS: usize = 5;

struct Variant {
    rule: usize,
    /// A bit for each term.
    swaps: u32,
    /// For each operand of the root, a bit for each kind.
    kinds: [u64; 3],
    is_simplifying: bool,
    needs_equal: bool,
    needs_bool: bool,
    needs_nested: bool,
    /// For each operand of the root, a bit for each of the [`TRAITS`] that it must have.
    traits: [u8; 3],
}

#[derive(Default)]
pub struct Tables {
    terms: Vec<String>,
    rules: Vec<String>,
    sources: Vec<String>,
    guards: Vec<String>,
    constants: Vec<String>,
    /// By the operation at the root.
    variants: BTreeMap<usize, Vec<Variant>>,
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

/// Adds a closure that binds the names which `code` uses, unless there is such a one. Returns its index.
fn add_function(functions: &mut Vec<String>, rule: &Rule, code: &str) -> usize {
    let mut text = "|_m| { ".to_owned();
    if words(code).any(|word| word == "w") {
        text += "let w = _m.bits(0); ";
    }
    for (name, term) in rule.names.iter().filter(|name| words(code).any(|word| word == name.0)) {
        text += &match rule.terms[*term].form {
            Form::Constant => format!("let {name} = _m.int({term}); "),
            _ => format!("let {name} = Operand(_m, {term}); "),
        };
    }
    text += &format!("{code} }}");
    functions.iter().position(|known| *known == text).unwrap_or_else(|| {
        functions.push(text);
        functions.len() - 1
    })
}

fn flag_bits(flags: &[String], is_conditional: bool) -> String {
    let chosen = flags.iter().filter(|flag| flag.ends_with('?') == is_conditional);
    let names: Vec<String> = chosen.map(|flag| flag.trim_end_matches('?').to_uppercase()).collect();
    if names.is_empty() { "0".to_owned() } else { names.join(" | ") }
}

fn mask(terms: &[usize]) -> u32 {
    terms.iter().map(|term| 1 << term).sum()
}

/// Whether the guard asks what is known of a value that is no constant.
fn needs_facts(rule: &Rule) -> bool {
    let guard = rule.guard.as_deref().unwrap_or_default();
    let mut operands = rule.names.iter().filter(|name| !matches!(rule.terms[name.1].form, Form::Constant));
    operands.any(|(name, _)| words(&guard.replace(&format!("{name}.bits()"), "")).any(|word| word == name))
}

/// Whether swapping the operands of a term lets the pattern match more. Constants always stand on the right.
fn is_worth_swapping(rule: &Rule, term: usize) -> bool {
    let Form::Operation { op, operands, .. } = &rule.terms[term].form else { return false };
    let Some(swapped) = OPERATIONS[*op].swapped else { return false };
    let named = |term: usize| if let Form::Same(named) = rule.terms[term].form { named } else { term };
    let is_free = |&operand: &usize| {
        matches!(rule.terms[operand].form, Form::Any)
            && rule.repeats(operand, 0..rule.result) == 0
            && !needs_facts(rule)
    };
    let is_constant = matches!(rule.terms[named(operands[1])].form, Form::Constant | Form::Literal(_));
    let is_symmetric = swapped == OPERATIONS[*op].name && operands.iter().all(is_free);
    !is_constant && !is_symmetric && named(operands[0]) != named(operands[1])
}

/// The operation that a term must be, given the swaps.
fn wanted(op: usize, term: usize, swaps: u32) -> usize {
    OPERATIONS[op].swapped.filter(|_| swaps >> term & 1 != 0).and_then(operations::find).unwrap_or(op)
}

fn kinds(rule: &Rule, term: usize, swaps: u32) -> u64 {
    let leaves = |names: &[&str]| -> u64 {
        (OPERATIONS.len()..).zip(LEAVES).filter(|leaf| names.contains(&leaf.1)).map(|leaf| 1 << leaf.0).sum()
    };
    match rule.terms[term].form {
        Form::Operation { op, .. } => 1 << wanted(op, term, swaps),
        Form::Literal(0) => leaves(&["Zero"]),
        Form::Literal(1) => leaves(&["One", "True"]),
        Form::Literal(-1) => leaves(&["AllOnes", "True"]),
        Form::Literal(i8::MIN) => leaves(&["Min", "True"]),
        Form::Literal(i8::MAX) => leaves(&["Max"]),
        Form::Literal(_) | Form::Constant => leaves(&LEAVES[..LEAVES.len() - 1]),
        _ => u64::MAX,
    }
}

fn traits(rule: &Rule, term: usize) -> u8 {
    let Form::Operation { flags, is_one_use, operands, .. } = &rule.terms[term].form else { return 0 };
    let is_constant = |&operand: &usize| matches!(rule.terms[operand].form, Form::Constant | Form::Literal(_));
    let has = |names: &[&str]| flags.iter().any(|flag| names.contains(&flag.as_str()));
    let needs: [bool; TRAITS] = [
        *is_one_use,
        operands.get(1).is_some_and(is_constant),
        has(&["nuw"]),
        has(&["nsw"]),
        has(&["exact", "disjoint", "nneg"]),
    ];
    (0..).zip(needs).map(|(bit, is_needed)| u8::from(is_needed) << bit).sum()
}

/// Whether one of the root's last two operands is an operand of the other.
fn needs_nested(rule: &Rule) -> bool {
    let named = |term: usize| if let Form::Same(named) = rule.terms[term].form { named } else { term };
    let holds = |outer: usize, inner: usize| rule.operands(outer).iter().any(|&operand| named(operand) == named(inner));
    matches!(*rule.operands(0), [.., left, right] if holds(left, right) || holds(right, left))
}

impl Tables {
    pub fn add(&mut self, rule: &Rule, types: &Types, source: String) {
        let first = self.terms.len();
        for (term, class) in rule.terms.iter().zip(&types.classes) {
            let form = self.form(rule, &term.form);
            self.terms.push(format!("t({form}, {})", class.map_or("BOOL".to_owned(), |class| class.to_string())));
        }
        let guard = rule.guard.as_ref().map(|code| add_function(&mut self.guards, rule, code));
        let (result, assumed, integers) = (rule.result, mask(&types.assumed), mask(&types.integers));
        self.add_variants(rule, types);
        self.rules.push(format!(
            "Rule {{ first: {first}, result: {result}, guard: {guard:?}, assumed: {assumed}, integers: {integers} }}"
        ));
        self.sources.push(format!("({source:?}, {})", needs_facts(rule)));
    }

    fn form(&mut self, rule: &Rule, form: &Form) -> String {
        match form {
            Form::Any => "Any".to_owned(),
            Form::Constant => "Constant".to_owned(),
            Form::Literal(value) => format!("Literal({value})"),
            Form::Same(term) => format!("Same({term})"),
            Form::Computed(code) => {
                format!("Computed({})", add_function(&mut self.constants, rule, &format!("Int::from({code})")))
            }
            Form::Operation { op, flags, is_one_use, operands } => {
                let (name, swapped) = (OPERATIONS[*op].name, OPERATIONS[wanted(*op, 0, 1)].name);
                let operands = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or(0));
                let (flags, conditional) = (flag_bits(flags, false), flag_bits(flags, true));
                format!("o(Op::{name}, Op::{swapped}, {flags}, {conditional}, {is_one_use}, {operands:?})")
            }
        }
    }

    fn add_variants(&mut self, rule: &Rule, types: &Types) {
        let Form::Operation { op, operands, .. } = &rule.terms[0].form else { return };
        let counts_uses = rule.terms.iter().any(|term| matches!(term.form, Form::Operation { is_one_use: true, .. }));
        let mut all_swaps = vec![0];
        for term in (0..rule.result).filter(|&term| is_worth_swapping(rule, term)) {
            all_swaps = all_swaps.iter().flat_map(|&swaps| [swaps, swaps | 1 << term]).collect();
        }
        for swaps in all_swaps {
            let operand = |index: usize| operands.get(index ^ (swaps & 1) as usize);
            let is_first = |&term: &usize| matches!(rule.terms[term].form, Form::Same(named) if named == operands[0]);
            self.variants.entry(wanted(*op, 0, swaps)).or_default().push(Variant {
                rule: self.rules.len(),
                swaps,
                kinds: [0, 1, 2].map(|index| operand(index).map_or(u64::MAX, |&term| kinds(rule, term, swaps))),
                is_simplifying: rule.operands(rule.result).is_empty() && !counts_uses && !needs_facts(rule),
                needs_nested: needs_nested(rule),
                traits: [0, 1, 2].map(|index| operand(index).map_or(0, |&term| traits(rule, term))),
                needs_equal: operands.get(1).is_some_and(is_first),
                needs_bool: types.classes[operands[operands.len() - 1]].is_none(),
            });
        }
    }

    pub fn write(mut self) -> String {
        let (mut groups, mut variants, mut roots) = (Vec::new(), Vec::new(), Vec::new());
        for op in 0..KINDS {
            let mut all = self.variants.remove(&op).unwrap_or_default();
            all.sort_by_key(|variant| !variant.is_simplifying);
            let start = groups.len();
            for chunk in all.chunks(64) {
                groups.push(group(chunk, variants.len()));
                variants.extend(chunk.iter().map(|variant| format!("({}, {})", variant.rule, variant.swaps)));
            }
            roots.push(format!("({start}, {})", groups.len()));
        }
        let names: Vec<&str> = OPERATIONS.iter().map(|operation| operation.name).chain(LEAVES).collect();
        let table = |head: &str, ty: &str, rows: &[String]| {
            format!("{head}: [{ty}; {}] = [\n{}\n];\n", rows.len(), rows.join(",\n"))
        };
        [
            format!("#[derive(Clone, Copy, Debug, PartialEq, Eq)]\npub enum Op {{ {} }}\n", names.join(", ")),
            format!("pub const KINDS: usize = {KINDS};\n"),
            table("pub static TERMS", "Term", &self.terms),
            table("pub static RULES", "Rule", &self.rules),
            table("pub static VARIANTS", "(u16, u32)", &variants),
            table("pub static GROUPS", "Group", &groups),
            table("pub static ROOTS", "(u8, u8)", &roots),
            table("pub static GUARDS", "Function<bool>", &self.guards),
            table("pub static CONSTANTS", "Function<Int>", &self.constants),
            table("#[cfg(test)]\npub static SOURCES", "(&str, bool)", &self.sources),
        ]
        .concat()
    }
}

fn group(variants: &[Variant], first: usize) -> String {
    let those = |test: &dyn Fn(&Variant) -> bool| -> u64 {
        (0..).zip(variants).filter(|each| test(each.1)).map(|each| 1 << each.0).sum()
    };
    let by_kind = [0, 1, 2].map(|index| -> Vec<u64> {
        (0..KINDS).map(|kind| those(&|variant| variant.kinds[index] >> kind & 1 != 0)).collect()
    });
    let by_trait = [0, 1, 2].map(|index| -> Vec<u64> {
        (0..TRAITS).map(|bit| those(&|variant| variant.traits[index] >> bit & 1 != 0)).collect()
    });
    format!(
        "Group {{ first: {first}, simplifying: {}, needs_equal: {}, needs_bool: {}, needs_nested: {}, \
         needs_traits: {:?}, by_trait: {by_trait:?}, by_kind: {by_kind:?} }}",
        those(&|variant| variant.is_simplifying),
        those(&|variant| variant.needs_equal),
        those(&|variant| variant.needs_bool),
        those(&|variant| variant.needs_nested),
        [0, 1, 2].map(|index| those(&|variant| variant.traits[index] != 0)),
    )
}
