//! Runs a program by LangRef's rules, and repairs it on the way.
//!
//! A statement whose behaviour is undefined is deleted, and the program runs again. A flag or an alignment that promises
//! too much is weakened. What is left is defined on the one path that it takes, and its results are known without any
//! compiler. Code that does not run may be as undefined as it likes.

pub mod float;
mod integer;
mod lanes;
mod memory;

use std::collections::HashMap;

use ethnum::U256;
use memory::{ByteRange, Memory, parts, pointer};

use crate::program::{Flags, Function, Initial, Instruction, Op, Passing, Program, Statement, Variable};
use crate::value::{Lane, Type, Value, signed};

/// After so many statements, no loop goes round again.
const FUEL: usize = 20_000;
const MAX_SIZE: u32 = 8192;

struct Undefined;

pub struct Run {
    /// What `@results` must start with, where that is known.
    pub expected: Vec<Option<u8>>,
    /// By function and statement: its last result.
    pub values: HashMap<(usize, usize), Value>,
    /// How many functions ran, besides the last.
    pub function_count: usize,
}

/// Repairs `program` until its behaviour is defined. Its values are kept only `with_values`.
pub fn settle(program: &mut Program, with_values: bool) -> Run {
    loop {
        let mut machine = Machine {
            memory: Memory::new(),
            fuel: FUEL,
            serial: 0,
            has_deleted: false,
            has_run: vec![false; program.functions.len()],
            values: with_values.then(HashMap::new),
        };
        machine.call(&mut program.functions, Vec::new());
        if !machine.has_deleted {
            return Run {
                expected: machine.memory.into_results(),
                values: machine.values.unwrap_or_default(),
                function_count: machine.has_run.iter().filter(|&&has_run| has_run).count() - 1,
            };
        }
    }
}

struct Machine {
    memory: Memory,
    fuel: usize,
    /// Numbers frozen lanes and saved stack pointers.
    serial: u64,
    has_deleted: bool,
    has_run: Vec<bool>,
    values: Option<HashMap<(usize, usize), Value>>,
}

#[derive(PartialEq)]
enum Stacked {
    Saved(Lane),
    Object(usize),
}

struct Frame<'a> {
    variables: &'a [Variable],
    callees: &'a mut [Function],
    values: Vec<Value>,
    stack: Vec<Stacked>,
}

fn size(value: &Value) -> Result<usize, Undefined> {
    value[0].known().filter(|&size| size <= U256::from(MAX_SIZE)).map(U256::as_usize).ok_or(Undefined)
}

impl Machine {
    /// Runs the last of `functions`.
    fn call(&mut self, functions: &mut [Function], arguments: Vec<Value>) -> Vec<Value> {
        let (function, callees) = functions.split_last_mut().expect("there is a function to call");
        let (index, labels, first_object) = (callees.len(), function.label_positions(), self.memory.object_count());
        self.has_run[index] = true;
        let values = function.variables.iter().map(|variable| self.initial_value(variable)).collect();
        let mut frame = Frame { variables: &function.variables, callees, values, stack: Vec::new() };
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            frame.values[parameter.0] = argument;
        }
        let mut at = 0;
        while let Some(statement) = function.body.get_mut(at) {
            self.fuel = self.fuel.saturating_sub(1);
            match self.step(&mut frame, statement).map(|to| to.map_or(at + 1, |label| labels[label])) {
                Ok(next) if next > at || self.fuel > 0 => {
                    if let (Some(values), Statement::Do(instruction)) = (&mut self.values, statement) {
                        values.extend(instruction.results.first().map(|&var| ((index, at), frame.values[var].clone())));
                    }
                    at = next;
                }
                _ => {
                    *statement = Statement::Deleted;
                    self.has_deleted = true;
                }
            }
        }
        (first_object..self.memory.object_count()).for_each(|object| self.memory.set_live(object, false));
        let returned = |&var: &usize| match function.ty(var) {
            // LLVM's ABI returns a third float in an x87 register, which quietens a signalling NaN.
            ty if ty.is_float() && ty.lanes() * function.results.len() > 1 => {
                let is_kept = |lane: &Lane| lane.known().is_some_and(|bits| !float::signals(bits, ty.lane_bits()));
                frame.values[var].iter().map(|lane| if is_kept(lane) { *lane } else { Lane::Poison }).collect()
            }
            _ => frame.values[var].clone(),
        };
        function.results.iter().map(returned).collect()
    }

    fn initial_value(&mut self, variable: &Variable) -> Value {
        variable.ty.splat(match variable.initial {
            Initial::Constant(ref value) | Initial::Undefined(ref value) => return value.clone(),
            Initial::Argument => Lane::Poison,
            Initial::Global(global) => pointer(global as usize, 0),
            Initial::Slot { size, align, is_scoped } => {
                let object = self.memory.allocate(size, align);
                self.memory.set_live(object, !is_scoped);
                pointer(object, 0)
            }
        })
    }

    /// Returns the label to go to, if any.
    fn step(&mut self, frame: &mut Frame, statement: &mut Statement) -> Result<Option<usize>, Undefined> {
        let known = |var: usize| frame.values[var][0].known().ok_or(Undefined);
        Ok(match statement {
            Statement::Deleted | Statement::Label(_) => None,
            Statement::Jump(to) => Some(*to),
            Statement::Branch { condition, when, to } => ((known(*condition)? != 0) == *when).then_some(*to),
            Statement::Switch { value, cases } => {
                let value = known(*value)?;
                cases.iter().find(|case| case.0 == value).map(|case| case.1)
            }
            Statement::Do(instruction) => {
                let results = self.execute(frame, instruction)?;
                instruction.results.iter().zip(results).for_each(|(&var, value)| frame.values[var] = value);
                None
            }
        })
    }

    fn access(&self, align: &mut usize, pointer: Lane, size: usize, writes: bool) -> Result<ByteRange, Undefined> {
        let place = self.memory.place(pointer, size, writes)?;
        *align = place.align.min(*align);
        Ok(place)
    }

    fn execute(&mut self, frame: &mut Frame, instruction: &mut Instruction) -> Result<Vec<Value>, Undefined> {
        let operands: Vec<Value> = instruction.operands.iter().map(|&var| frame.values[var].clone()).collect();
        let ty = |var: Option<&usize>| var.map_or(Type::I1, |&var| frame.variables[var].ty);
        let [first, last] = [instruction.operands.first(), instruction.operands.last()].map(ty);
        let result = ty(instruction.results.first());
        let align = &mut instruction.align;
        let lane = |lane| Ok(vec![result.splat(lane)]);
        match instruction.op {
            Op::Offset(stride) => return lane(self.offset(&mut instruction.flags, &operands, last, stride)),
            Op::Load => {
                let place = self.access(align, operands[0][0], result.bytes(), false)?;
                return Ok(vec![self.memory.load(place, result)?]);
            }
            Op::Store => {
                let place = self.access(align, operands[1][0], first.bytes(), true)?;
                self.memory.store(place, first, &operands[0]);
            }
            Op::MaskedLoad => {
                let place = self.access(align, operands[0][0], result.bytes(), false)?;
                return Ok(vec![blend(&operands[1], &self.memory.load(place, result)?, &operands[2])?]);
            }
            Op::MaskedStore => {
                let place = self.access(align, operands[1][0], first.bytes(), true)?;
                let merged = blend(&operands[2], &operands[0], &self.memory.load(place, first)?)?;
                self.memory.store(place, first, &merged);
            }
            Op::Bytes(name) => self.copy_or_fill(name, align, &operands)?,
            Op::Alloca => {
                let object = self.memory.allocate(size(&operands[0])?, *align);
                frame.stack.push(Stacked::Object(object));
                return lane(pointer(object, 0));
            }
            Op::StackSave => {
                self.serial += 1;
                frame.stack.push(Stacked::Saved(Lane::Frozen(self.serial)));
                return lane(Lane::Frozen(self.serial));
            }
            Op::StackRestore => {
                let at = frame.stack.iter().position(|it| *it == Stacked::Saved(operands[0][0])).ok_or(Undefined)?;
                for freed in frame.stack.drain(at + 1..) {
                    if let Stacked::Object(object) = freed {
                        self.memory.set_live(object, false);
                    }
                }
            }
            Op::Lifetime { slot, starts } => {
                self.memory.set_live(parts(frame.values[slot][0]).ok_or(Undefined)?.0, starts);
            }
            Op::Assume if operands[0][0] != Lane::Known(U256::ONE) => return Err(Undefined),
            Op::Assume => {}
            Op::Call(callee) => {
                let is_tail = instruction.flags.contains(Flags::TAIL);
                return self.call_with(&mut frame.callees[..=callee], operands, is_tail);
            }
            _ => return lanes::evaluate(instruction, &operands, [last, result], &mut self.serial),
        }
        Ok(Vec::new())
    }

    fn offset(&self, flags: &mut Flags, operands: &[Value], index_type: Type, stride: usize) -> Lane {
        let (Some((object, base)), Some(index)) = (parts(operands[0][0]), operands[1][0].known()) else {
            return Lane::Poison;
        };
        let distance = signed(index, index_type.bits()).as_i128() * stride as i128;
        let end = i128::from(base) + distance;
        let stays = self.memory.is_in_bounds(object, base.into()) && self.memory.is_in_bounds(object, end);
        let mut broken = Flags::empty();
        broken.set(Flags::INBOUNDS, !stays);
        broken.set(Flags::NUW, !stays || distance < 0);
        if lanes::survives(flags, broken) { pointer(object, end as i64) } else { Lane::Poison }
    }

    fn copy_or_fill(&mut self, name: &str, align: &mut usize, operands: &[Value]) -> Result<(), Undefined> {
        let size = size(&operands[2])?;
        let to = self.access(align, operands[0][0], size, true)?;
        let bytes = if name == "memset" {
            vec![operands[1][0].known().map(U256::as_u8); size]
        } else {
            let from = self.access(align, operands[1][0], size, false)?;
            if name == "memcpy" && from.overlaps(to) {
                return Err(Undefined);
            }
            self.memory.read(from).to_vec()
        };
        self.memory.write(to, bytes);
        Ok(())
    }

    fn call_with(
        &mut self,
        functions: &mut [Function],
        mut arguments: Vec<Value>,
        is_tail: bool,
    ) -> Result<Vec<Value>, Undefined> {
        let (floor, first_copy) = (self.memory.floor, self.memory.object_count());
        for (argument, parameter) in arguments.iter_mut().zip(&functions[functions.len() - 1].parameters) {
            if let Passing::ByValue { size, align } = parameter.1 {
                let from = self.memory.place(argument[0], size, false)?;
                if from.align < align {
                    return Err(Undefined);
                }
                let bytes = self.memory.read(from).to_vec();
                let copy = pointer(self.memory.allocate(size, align), 0);
                self.memory.write(self.memory.place(copy, size, true)?, bytes);
                *argument = Type::POINTER.splat(copy);
            }
        }
        if is_tail {
            self.memory.floor = first_copy;
        }
        let results = self.call(functions, arguments);
        self.memory.floor = floor;
        (first_copy..self.memory.object_count()).for_each(|object| self.memory.set_live(object, false));
        Ok(results)
    }
}

/// The lanes of `on` where the mask is set, and else those of `off`.
fn blend(mask: &[Lane], on: &[Lane], off: &[Lane]) -> Result<Value, Undefined> {
    (0..mask.len()).map(|at| Ok(if mask[at].known().ok_or(Undefined)? != 0 { on[at] } else { off[at] })).collect()
}
