//! Pebble's code generator, on inkwell. Nothing here knows whether LLVM or limpid is behind it.

use std::error::Error;

use inkwell::builder::{Builder, BuilderError};
use inkwell::context::Context;
use inkwell::execution_engine::ExecutionEngine;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetMachine};
use inkwell::types::{FloatType, FunctionType};
use inkwell::values::{FloatValue, FunctionValue, IntValue, PointerValue};
use inkwell::{AddressSpace, FloatPredicate, OptimizationLevel};
use pebble::{Callee, Expr, Function, Operator, Place};

fn main() -> Result<(), Box<dyn Error>> {
    Target::initialize_native(&InitializationConfig::default())?;
    let (triple, level) = (TargetMachine::get_default_triple(), OptimizationLevel::Default);
    let target = Target::from_triple(&triple)?;
    let machine = target.create_target_machine(&triple, "", "", level, RelocMode::PIC, CodeModel::Default);
    let context = Context::create();
    Ok(pebble::run(Compiler { context: &context, machine: machine.ok_or("there is no target for the host")? })?)
}

struct Compiler<'c> {
    context: &'c Context,
    machine: TargetMachine,
}

// SAFETY: an engine keeps its code alive.
unsafe impl<'c> pebble::Backend for Compiler<'c> {
    type Code = ExecutionEngine<'c>;

    fn compile(&mut self, function: &Function) -> Result<(Self::Code, *const ()), Box<dyn Error>> {
        let (context, module) = (self.context, self.context.create_module("pebble"));
        let (b, number) = (context.create_builder(), context.f64_type());
        let defined = module.add_function(&function.symbol, signature(number, function.params), None);
        b.position_at_end(context.append_basic_block(defined, "entry"));
        let locals: Vec<_> = (0..function.locals).map(|_| b.build_alloca(number, "")).collect::<Result<_, _>>()?;
        for (&local, argument) in locals.iter().zip(defined.get_params()) {
            b.build_store(local, argument)?;
        }
        let generator = Generator { context, module: &module, b: &b, number, function: defined, locals };
        b.build_return(Some(&generator.expression(&function.body)?))?;
        module.verify()?;
        module.run_passes("default<O2>", &self.machine, PassBuilderOptions::create())?;

        let engine = module.create_jit_execution_engine(OptimizationLevel::Default)?;
        for (name, _, address) in pebble::host_functions() {
            module.get_function(name).inspect(|declared| engine.add_global_mapping(declared, address as usize));
        }
        let address = engine.get_function_address(&function.symbol)?;
        Ok((engine, address as *const ()))
    }
}

fn signature(number: FloatType<'_>, params: usize) -> FunctionType<'_> {
    number.fn_type(&vec![number.into(); params], false)
}

struct Generator<'a, 'c> {
    context: &'c Context,
    module: &'a Module<'c>,
    b: &'a Builder<'c>,
    number: FloatType<'c>,
    function: FunctionValue<'c>,
    locals: Vec<PointerValue<'c>>,
}

impl<'c> Generator<'_, 'c> {
    fn expression(&self, expr: &Expr) -> Result<FloatValue<'c>, BuilderError> {
        let (b, zero) = (self.b, self.number.const_zero());
        let block = |name| self.context.append_basic_block(self.function, name);
        Ok(match expr {
            &Expr::Number(number) => self.number.const_float(number),
            &Expr::Get(place) => b.build_load(self.number, self.place(place), "")?.into_float_value(),
            Expr::Set(place, value) => {
                let value = self.expression(value)?;
                b.build_store(self.place(*place), value)?;
                value
            }
            Expr::Binary(operator, left, right) => {
                self.binary(*operator, self.expression(left)?, self.expression(right)?)?
            }
            Expr::If(condition, then, otherwise) => {
                let (arms, after, mut incoming) = ([block("then"), block("else")], block("after"), Vec::new());
                b.build_conditional_branch(self.condition(condition)?, arms[0], arms[1])?;
                for (block, arm) in arms.into_iter().zip([then, otherwise]) {
                    b.position_at_end(block);
                    incoming.push((self.expression(arm)?, b.get_insert_block().expect("the builder has a place")));
                    b.build_unconditional_branch(after)?;
                }
                b.position_at_end(after);
                let phi = b.build_phi(self.number, "")?;
                incoming.iter().for_each(|(value, from)| phi.add_incoming(&[(value, *from)]));
                phi.as_basic_value().into_float_value()
            }
            Expr::While(condition, body) => {
                let (test, step, after) = (block("test"), block("step"), block("after"));
                b.build_unconditional_branch(test)?;
                b.position_at_end(test);
                b.build_conditional_branch(self.condition(condition)?, step, after)?;
                b.position_at_end(step);
                self.expression(body)?;
                b.build_unconditional_branch(test)?;
                b.position_at_end(after);
                zero
            }
            Expr::Block(statements) => statements.iter().try_fold(zero, |_, it| self.expression(it))?,
            Expr::Call(callee, args) => self.call(*callee, args)?,
        })
    }

    fn call(&self, callee: Callee, args: &[Expr]) -> Result<FloatValue<'c>, BuilderError> {
        let args: Vec<_> =
            args.iter().map(|arg| Ok(self.expression(arg)?.into())).collect::<Result<_, BuilderError>>()?;
        let ty = signature(self.number, args.len());
        let call = match callee {
            Callee::Host(name) => {
                let declared =
                    self.module.get_function(name).unwrap_or_else(|| self.module.add_function(name, ty, None));
                self.b.build_call(declared, &args, "")?
            }
            Callee::Slot(address) => {
                let slot = self.address(address);
                let code = self.b.build_load(slot.get_type(), slot, "")?.into_pointer_value();
                self.b.build_indirect_call(ty, code, &args, "")?
            }
        };
        Ok(call.try_as_basic_value().unwrap_basic().into_float_value())
    }

    fn binary(
        &self,
        operator: Operator,
        left: FloatValue<'c>,
        right: FloatValue<'c>,
    ) -> Result<FloatValue<'c>, BuilderError> {
        let b = self.b;
        let compare = |predicate| {
            b.build_unsigned_int_to_float(b.build_float_compare(predicate, left, right, "")?, self.number, "")
        };
        match operator {
            Operator::Add => b.build_float_add(left, right, ""),
            Operator::Subtract => b.build_float_sub(left, right, ""),
            Operator::Multiply => b.build_float_mul(left, right, ""),
            Operator::Divide => b.build_float_div(left, right, ""),
            Operator::Remainder => b.build_float_rem(left, right, ""),
            Operator::Less => compare(FloatPredicate::OLT),
            Operator::Greater => compare(FloatPredicate::OGT),
            Operator::Equal => compare(FloatPredicate::OEQ),
        }
    }

    fn condition(&self, expr: &Expr) -> Result<IntValue<'c>, BuilderError> {
        self.b.build_float_compare(FloatPredicate::UNE, self.expression(expr)?, self.number.const_zero(), "")
    }

    fn place(&self, place: Place) -> PointerValue<'c> {
        match place {
            Place::Local(index) => self.locals[index],
            Place::Global(address) => self.address(address),
        }
    }

    fn address(&self, address: u64) -> PointerValue<'c> {
        let pointer = self.context.ptr_type(AddressSpace::default());
        self.context.i64_type().const_int(address, false).const_to_pointer(pointer)
    }
}
