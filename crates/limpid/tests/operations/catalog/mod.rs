//! Every operation under test: how it is written in IR, and what it must give.

mod float;
mod idioms;
mod integer;
mod movement;
mod rare;

use fastrand::Rng;
use num_bigint::BigUint;

use crate::value::{Lane, Scalar, Type, Value};

/// `None` when the operands would make the operation undefined behaviour.
type Evaluate = Box<dyn Fn(&[Value]) -> Option<Value>>;

/// Which values of an operand are worth trying.
#[derive(Clone, Copy, PartialEq)]
pub enum Domain {
    Edges,
    Below(u32),
    NotZero,
}

pub struct Operation {
    pub name: String,
    /// The first has the type that the operation was asked for.
    pub operands: Vec<(Type, Domain)>,
    pub result: Type,
    /// Lines of IR, with `$0`, `$1`… for the operands and `$r` for the result and as a prefix of temporaries.
    pub text: String,
    pub declaration: Option<String>,
    pub evaluate: Evaluate,
}

/// All operations that take a value of type `ty`. Where one has a parameter with many values, `rng` picks some.
pub fn operations(rng: &mut Rng, ty: Type) -> Vec<Operation> {
    let mut all = Vec::new();
    match ty.scalar {
        Scalar::Int(bits) => integer::add(&mut all, rng, ty, bits),
        Scalar::Float(format) => float::add(&mut all, rng, ty, format),
    }
    movement::add(&mut all, rng, ty);
    idioms::add(&mut all, rng, ty);
    rare::add(&mut all, rng, ty);
    all
}

/// Applies `lane` to each position. `open` is what an operand lane that is not exact leads to.
fn by_lane(open: Option<Lane>, lane: impl Fn(&[BigUint]) -> Option<Lane> + 'static) -> Evaluate {
    Box::new(move |operands| {
        let exact =
            |index: usize| operands.iter().map(|value| value[index].bits().cloned()).collect::<Option<Vec<_>>>();
        (0..operands[0].len()).map(|index| exact(index).map_or(open.clone(), |bits| lane(&bits))).collect()
    })
}

/// An operation on each lane that is defined for all operands.
fn total(lane: impl Fn(&[BigUint]) -> Lane + 'static) -> Evaluate {
    by_lane(Some(Lane::Any), move |bits| Some(lane(bits)))
}

impl Operation {
    fn new(name: &str, operands: &[Type], result: Type, text: String, evaluate: Evaluate) -> Operation {
        let operands = operands.iter().map(|&ty| (ty, Domain::Edges)).collect();
        Operation { name: name.to_owned(), operands, result, text, declaration: None, evaluate }
    }

    fn binary(name: &str, ty: Type, result: Type, evaluate: Evaluate) -> Operation {
        Operation::new(name, &[ty, ty], result, format!("$r = {name} {ty} $0, $1"), evaluate)
    }

    fn cast(name: &str, from: Type, to: Type, evaluate: Evaluate) -> Operation {
        Operation::new(name, &[from], to, format!("$r = {name} {from} $0 to {to}"), evaluate)
    }

    fn intrinsic(name: &str, overloads: &[Type], operands: &[Type], result: Type, evaluate: Evaluate) -> Operation {
        let callee: String = overloads.iter().map(|ty| format!(".{}", ty.suffix())).collect();
        let types: Vec<_> = operands.iter().map(Type::to_string).collect();
        let arguments: Vec<_> = operands.iter().enumerate().map(|(index, ty)| format!("{ty} ${index}")).collect();
        let text = format!("$r = call {result} @llvm.{name}{callee}({})", arguments.join(", "));
        let declaration = format!("declare {result} @llvm.{name}{callee}({})", types.join(", "));
        Operation::new(name, operands, result, text, evaluate).declaring(declaration)
    }

    fn declaring(self, declaration: String) -> Operation {
        Operation { declaration: Some(declaration), ..self }
    }

    /// Gives an intrinsic a last argument that must be a literal.
    fn with_immediate(mut self, ty: &str, value: u32) -> Operation {
        let value = if ty == "i1" { (value != 0).to_string() } else { value.to_string() };
        self.text = self.text.replace(')', &format!(", {ty} {value})"));
        self.declaration = self.declaration.map(|text| text.replace(')', &format!(", {ty})")));
        self
    }

    /// Turns an intrinsic into one that returns `pair`, of which `field` is taken.
    fn field_of(mut self, pair: [Type; 2], field: usize) -> Operation {
        let pair = format!("{{ {}, {} }}", pair[0], pair[1]);
        let retype = |text: &str| text.replacen(&format!("{} @", self.result), &format!("{pair} @"), 1);
        self.declaration = self.declaration.as_deref().map(retype);
        self.text =
            format!("{}\n$r = extractvalue {pair} $r.pair, {field}", retype(&self.text).replace("$r", "$r.pair"));
        self
    }

    fn limiting(mut self, operand: usize, domain: Domain) -> Operation {
        self.operands[operand].1 = domain;
        self
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// The usual widths, and two more of any kind.
fn widths(rng: &mut Rng, ty: Type) -> Vec<u32> {
    let odd = [2, 7, 13, 24, 33, 48, 63];
    let wide: &[u32] = if ty.lanes() > 4 { &odd } else { &[65, 96, 127, 129, 192, 256, 300, 1100] };
    let mut widths = vec![1, 8, 16, 32, 64, pick(rng, &odd), pick(rng, wide)];
    widths.extend((ty.lanes() <= 4).then_some(128));
    widths
}
