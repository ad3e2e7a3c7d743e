//! Pebble's code generator, on `limpid::ir` and `limpid::jit`. With `--print-ir` it shows what it builds.

use std::error::Error;

use limpid::ir::{FloatPredicate, FunctionBuilder, Module, Type, Value, Variable};
use limpid::jit::{self, Jit};
use pebble::{Callee, Expr, Function, Operator, Place};

const NUMBER: Type = Type::DOUBLE;

fn main() -> Result<(), Box<dyn Error>> {
    let jit = Jit::with_options(jit::Options::new().opt_level(limpid::OptLevel::O2).optimize(true));
    for (name, _, address) in pebble::host_functions() {
        jit.define(name, address)?;
    }
    Ok(pebble::run(Compiler { jit, prints_ir: std::env::args().any(|word| word == "--print-ir") })?)
}

struct Compiler {
    jit: Jit,
    prints_ir: bool,
}

// SAFETY: a symbol keeps its code alive.
unsafe impl pebble::Backend for Compiler {
    type Code = jit::Symbol;

    fn compile(&mut self, function: &Function) -> Result<(jit::Symbol, *const ()), Box<dyn Error>> {
        let module = Module::new("pebble");
        let b = module.define(module.declare_function(&function.symbol, NUMBER, &vec![NUMBER; function.params]));
        let locals: Vec<Variable> = (0..function.locals).map(|_| b.variable(NUMBER)).collect();
        for (&local, argument) in locals.iter().zip(b.params()) {
            b.set(local, argument);
        }
        b.ret(Generator { b: &b, locals }.expression(&function.body));
        b.finish()?;
        if self.prints_ir {
            print!("{}", module.to_text()?);
        }

        // SAFETY: the module has no constructors.
        let added = unsafe { self.jit.add(module) }?;
        let symbol = self.jit.lookup(&function.symbol);
        // Nothing looks the name up again, so the memory can go when the symbol does.
        added.remove();
        let symbol = symbol?;
        let address = symbol.address();
        Ok((symbol, address))
    }
}

struct Generator<'a> {
    b: &'a FunctionBuilder<'a>,
    locals: Vec<Variable>,
}

impl Generator<'_> {
    fn expression(&self, expr: &Expr) -> Value {
        let b = self.b;
        match expr {
            &Expr::Number(number) => b.float(NUMBER, number),
            &Expr::Get(Place::Local(index)) => b.get(self.locals[index]),
            &Expr::Get(Place::Global(address)) => b.load(NUMBER, b.address(address)),
            Expr::Set(place, value) => {
                let value = self.expression(value);
                match *place {
                    Place::Local(index) => b.set(self.locals[index], value),
                    Place::Global(address) => _ = b.store(value, b.address(address)),
                }
                value
            }
            Expr::Binary(operator, left, right) => {
                self.binary(*operator, self.expression(left), self.expression(right))
            }
            Expr::If(condition, then, otherwise) => {
                let (result, arms, after) = (b.variable(NUMBER), [b.block("then"), b.block("else")], b.block("after"));
                b.cond_br(self.condition(condition), arms[0], arms[1]);
                for (block, arm) in arms.into_iter().zip([then, otherwise]) {
                    b.switch_to(block);
                    b.set(result, self.expression(arm));
                    b.br(after);
                }
                b.switch_to(after);
                b.get(result)
            }
            Expr::While(condition, body) => {
                let (test, step, after) = (b.block("test"), b.block("step"), b.block("after"));
                b.br(test);
                b.switch_to(test);
                b.cond_br(self.condition(condition), step, after);
                b.switch_to(step);
                self.expression(body);
                b.br(test);
                b.switch_to(after);
                b.zero(NUMBER)
            }
            Expr::Block(statements) => statements.iter().fold(b.zero(NUMBER), |_, it| self.expression(it)),
            Expr::Call(callee, args) => {
                let args: Vec<Value> = args.iter().map(|arg| self.expression(arg)).collect();
                let ty = b.function_type(NUMBER, &vec![NUMBER; args.len()]);
                match *callee {
                    Callee::Host(name) => b.call(b.declare_function_of_type(name, ty), &args),
                    Callee::Slot(address) => b.call_indirect(ty, b.load(Type::PTR, b.address(address)), &args),
                }
            }
        }
    }

    fn binary(&self, operator: Operator, left: Value, right: Value) -> Value {
        let b = self.b;
        let compare = |predicate| b.uitofp(b.fcmp(predicate, left, right), NUMBER);
        match operator {
            Operator::Add => b.fadd(left, right),
            Operator::Subtract => b.fsub(left, right),
            Operator::Multiply => b.fmul(left, right),
            Operator::Divide => b.fdiv(left, right),
            Operator::Remainder => b.frem(left, right),
            Operator::Less => compare(FloatPredicate::Olt),
            Operator::Greater => compare(FloatPredicate::Ogt),
            Operator::Equal => compare(FloatPredicate::Oeq),
        }
    }

    fn condition(&self, expr: &Expr) -> Value {
        self.b.fcmp(FloatPredicate::Une, self.expression(expr), 0.0)
    }
}
