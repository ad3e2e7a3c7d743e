//! One test function: a chain of operations, each feeding the next, with inputs and the results that they must give.
//!
//! The function is `void (ptr %in, ptr %out)`. It loads its variable operands from `%in` and stores one result.

use fastrand::Rng;
use num_bigint::BigUint;

use crate::catalog::{Domain, Operation};
use crate::value::{Lane, Type, Value, ones};

const ALIGNMENT: usize = 64;

pub struct Trial {
    pub input: Vec<u8>,
    pub operands: Vec<(Type, Value)>,
    pub expected: Value,
}

pub struct Case {
    pub title: String,
    pub body: String,
    pub declarations: Vec<String>,
    pub result: Type,
    pub trials: Vec<Trial>,
}

/// Which operands are literals.
#[derive(Clone, Copy, PartialEq)]
pub enum Constants {
    None,
    /// The last operand of each operation that has several.
    Last,
    Random,
}

enum Source {
    Previous,
    Constant(Value),
    Input { offset: usize },
}

fn draw(rng: &mut Rng, ty: Type, domain: Domain) -> Value {
    let lane = |rng: &mut Rng| match domain {
        Domain::Below(limit) => Lane::Bits(BigUint::from(rng.u32(..limit)) & ones(ty.scalar.bits())),
        Domain::NotZero => Lane::Bits(ty.edge_lane(rng).bits().expect("edges are exact").clone().max(1u8.into())),
        Domain::Edges => ty.edge_lane(rng),
    };
    if rng.u8(..4) == 0 { vec![lane(rng); ty.lanes()] } else { (0..ty.lanes()).map(|_| lane(rng)).collect() }
}

fn constant(rng: &mut Rng, ty: Type, domain: Domain) -> Value {
    let value = draw(rng, ty, domain);
    if rng.bool() { vec![value[0].clone(); ty.lanes()] } else { value }
}

impl Case {
    /// `None` if no inputs were found for which the chain has a defined result.
    pub fn new(rng: &mut Rng, chain: &[&Operation], constants: Constants, trials: usize) -> Option<Case> {
        let (mut body, mut size, mut sources) = (String::new(), 0, Vec::new());
        for (step, operation) in chain.iter().enumerate() {
            let mut text = operation.text.replace("$r", &format!("%r{step}"));
            for (index, &(ty, domain)) in operation.operands.iter().enumerate() {
                let is_constant = match constants {
                    Constants::None => false,
                    Constants::Last => index > 0 && index + 1 == operation.operands.len(),
                    Constants::Random => rng.u8(..3) == 0,
                };
                let (source, name) = if step > 0 && index == 0 {
                    (Source::Previous, format!("%r{}", step - 1))
                } else if is_constant {
                    let value = constant(rng, ty, domain);
                    let literal = ty.literal(&value);
                    (Source::Constant(value), literal)
                } else {
                    // Misplaced operands catch an instruction that wants more alignment than the IR promises.
                    let (offset, align) = if rng.u8(..4) == 0 { (size + 1, 1) } else { (size, ALIGNMENT) };
                    body += &format!("  %p{offset} = getelementptr i8, ptr %in, i64 {offset}\n");
                    body += &format!("  %v{offset} = load {ty}, ptr %p{offset}, align {align}\n");
                    size = (offset + ty.bytes()).next_multiple_of(ALIGNMENT);
                    (Source::Input { offset }, format!("%v{offset}"))
                };
                text = text.replace(&format!("${index}"), &name);
                sources.push(source);
            }
            for line in text.lines() {
                body += &if line.ends_with(':') { format!("{}\n", &line[1..]) } else { format!("  {line}\n") };
            }
        }
        let result = chain.last()?.result;
        body += &format!("  store {result} %r{}, ptr %out, align 1\n  ret void\n", chain.len() - 1);
        let trials: Vec<_> = (0..trials * 4).filter_map(|_| trial(rng, chain, &sources, size)).take(trials).collect();
        let names: Vec<_> = chain.iter().map(|operation| operation.name.as_str()).collect();
        (!trials.is_empty()).then(|| Case {
            title: format!("{} on {} to {result}", names.join(", "), chain[0].operands[0].0),
            body,
            declarations: chain.iter().filter_map(|operation| operation.declaration.clone()).collect(),
            result,
            trials,
        })
    }

    /// What is wrong with `output` as the result of `trial`, if anything.
    pub fn fault(&self, trial: &Trial, output: &[u8]) -> Option<String> {
        let actual = self.result.unpack(&BigUint::from_bytes_le(output));
        if trial.expected.iter().zip(&actual).all(|(expected, actual)| self.result.allows(expected, actual)) {
            return None;
        }
        let operands: String =
            trial.operands.iter().map(|(ty, value)| format!("  input    {}\n", ty.literal(value))).collect();
        let (expected, actual) = (self.result.literal(&trial.expected), self.result.literal(&actual));
        Some(format!("wrong result\n{operands}  expected {expected}\n  got      {actual}"))
    }
}

fn trial(rng: &mut Rng, chain: &[&Operation], sources: &[Source], size: usize) -> Option<Trial> {
    let mut trial = Trial { input: vec![0xa5; size], operands: Vec::new(), expected: Vec::new() };
    let mut sources = sources.iter();
    for operation in chain {
        let mut operands: Vec<Value> = Vec::new();
        for &(ty, domain) in &operation.operands {
            operands.push(match sources.next()? {
                Source::Previous => trial.expected.clone(),
                Source::Constant(value) => value.clone(),
                &Source::Input { offset } => {
                    let mut value = draw(rng, ty, domain);
                    if let Some(first) = operands.first().filter(|_| (ty, domain) == operation.operands[0]) {
                        // Equal operands are an edge of their own.
                        let equal =
                            value.iter_mut().zip(first).filter(|(_, first)| first.bits().is_some() && rng.u8(..6) == 0);
                        equal.for_each(|(lane, first)| *lane = first.clone());
                    }
                    let mut bytes = ty.pack(&value)?.to_bytes_le();
                    bytes.resize(ty.bytes(), 0);
                    trial.input[offset..][..bytes.len()].copy_from_slice(&bytes);
                    trial.operands.push((ty, value.clone()));
                    value
                }
            });
        }
        trial.expected = (operation.evaluate)(&operands)?;
    }
    trial.expected.iter().any(|lane| *lane != Lane::Any).then_some(trial)
}
