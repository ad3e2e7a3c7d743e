//! Infers which terms of a rule have one type, and what a match must check of types.

use super::operations::{OPERATIONS, Typing};
use super::syntax::{Form, Rule};

/// The first term of the pattern that has some type; `None` for `i1`.
pub type Class = Option<usize>;

pub struct Types {
    /// By term.
    pub classes: Vec<Class>,
    /// Terms whose class does not follow from the pattern's shape, but from an annotation or the result.
    pub assumed: Vec<usize>,
    /// The classes that must be integers. The others may be pointers, or whatever a `select` gives.
    pub integers: Vec<usize>,
}

fn unify(classes: &mut [Class], first: Class, second: Class) {
    let [first, second] = [first, second].map(|term| term.and_then(|term| classes[term]));
    classes.iter_mut().filter(|class| **class == first.max(second)).for_each(|class| *class = first.min(second));
}

fn relate(classes: &mut [Class], rule: &Rule, term: usize) {
    let mut join = |first: usize, second: Class| unify(classes, Some(first), second);
    match &rule.terms[term].form {
        Form::Same(named) => join(term, Some(*named)),
        Form::Operation { op, operands, .. } => match OPERATIONS[*op].typing {
            Typing::Uniform => operands.iter().for_each(|&operand| join(operand, Some(term))),
            Typing::Converting => operands.iter().for_each(|&operand| join(operand, Some(operands[0]))),
            Typing::Compare => {
                join(operands[0], Some(operands[1]));
                join(term, None);
            }
            Typing::Select => {
                join(operands[0], None);
                operands[1..].iter().for_each(|&operand| join(operand, Some(term)));
            }
        },
        _ => {}
    }
}

pub fn infer(rule: &Rule) -> Result<Types, String> {
    let mut classes: Vec<Class> = (0..rule.terms.len()).map(Some).collect();
    (0..rule.result).for_each(|term| relate(&mut classes, rule, term));
    let by_shape = classes.clone();
    (rule.result..rule.terms.len()).for_each(|term| relate(&mut classes, rule, term));
    unify(&mut classes, Some(0), Some(rule.result));
    let mut integers = Vec::new();
    for (index, term) in rule.terms.iter().enumerate() {
        match term.annotation.as_deref() {
            None => {}
            Some("i1") => unify(&mut classes, Some(index), None),
            Some("int") => integers.push(index),
            Some(other) => return Err(format!("`{other}` is neither `i1` nor `int`")),
        }
        match &term.form {
            Form::Any | Form::Same(_) | Form::Literal(0) => {}
            Form::Operation { op, .. } if matches!(OPERATIONS[*op].typing, Typing::Compare | Typing::Select) => {}
            _ => integers.extend(rule.operands(index).iter().chain([&index])),
        }
    }
    if classes.iter().any(|&class| class >= Some(rule.result)) {
        return Err("a part of the result has a type that nothing in the pattern has".to_owned());
    }
    let mut integers: Vec<usize> = integers.into_iter().filter_map(|term| classes[term]).collect();
    integers.sort_unstable();
    integers.dedup();
    let assumed = (0..rule.result).filter(|&term| by_shape[term] == Some(term) && classes[term] != Some(term));
    Ok(Types { assumed: assumed.collect(), classes, integers })
}
