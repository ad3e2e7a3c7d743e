//! Shrinks a program that fails, for as long as it fails in the same way.
//!
//! After each edit the interpreter repairs the program and finds its results anew, so no edit can bring in undefined
//! behaviour. Linking and starting cost more than compiling, so candidates are tried many to a module.

use std::io;
use std::ops::Range;

use crate::compiler::{Configuration, Failure};
use crate::program::{Flags, Global, Initial, Op, Program, Statement, Var};
use crate::value::{Lane, Type, Value};
use crate::{Case, interpret, print};

/// No edit moves a statement, so that those found for one program can be combined.
#[derive(Clone)]
enum Edit {
    Delete(Range<usize>),
    /// Reads the statement's result from memory.
    Replace(usize, Value),
    /// Gives one of the statement's operands as its result.
    Forward(usize, Var),
    DropFlags(usize),
    DropParameter(Var),
    DropResult,
    DropAttributes,
}

/// Each edit with its function.
type Edits = Vec<(usize, Edit)>;

fn apply(program: &mut Program, index: usize, edit: &Edit) {
    let function = &mut program.functions[index];
    let mut parameter = None;
    match *edit {
        Edit::Delete(ref range) => {
            let doomed = function.body[range.clone()].iter_mut().filter(|it| !matches!(it, Statement::Label(_)));
            doomed.for_each(|statement| *statement = Statement::Deleted);
        }
        Edit::Replace(at, _) | Edit::Forward(at, _) | Edit::DropFlags(at) => {
            let Statement::Do(instruction) = &mut function.body[at] else { return };
            instruction.flags = Flags::empty();
            (instruction.op, instruction.operands) = match edit {
                Edit::Replace(_, value) => (Op::Input(value.clone()), Vec::new()),
                Edit::Forward(_, operand) => (Op::Copy, vec![*operand]),
                _ => return,
            };
            instruction.results.truncate(1);
        }
        Edit::DropParameter(var) => {
            let ty = function.ty(var);
            function.variables[var].initial = match ty {
                Type::POINTER => Initial::Global(Global::Memory),
                _ => Initial::Constant(ty.splat(Lane::Known(1u8.into()))),
            };
            parameter = function.parameters.iter().position(|parameter| parameter.0 == var);
            function.parameters.retain(|parameter| parameter.0 != var);
        }
        Edit::DropResult => _ = function.results.pop(),
        Edit::DropAttributes => {
            function.attributes = "";
            function.convention = "";
            function.linkage = "";
        }
    }
    let result_count = function.results.len();
    for statement in program.functions.iter_mut().flat_map(|function| &mut function.body) {
        if let Statement::Do(call) = statement
            && call.op == Op::Call(index)
        {
            call.results.truncate(result_count);
            parameter.into_iter().for_each(|at| _ = call.operands.remove(at));
        }
    }
}

/// Deletes the computations whose results nothing reads.
fn sweep(program: &mut Program) {
    for function in &mut program.functions {
        let mut is_read = vec![false; function.variables.len()];
        function.results.iter().for_each(|&var| is_read[var] = true);
        let is_needed = |statement: &Statement, is_read: &[bool]| match statement {
            Statement::Do(it) if !it.results.is_empty() && !matches!(it.op, Op::Call(_)) => {
                it.results.iter().any(|&var| is_read[var])
            }
            _ => true,
        };
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for statement in function.body.iter().rev() {
                let reads = match statement {
                    Statement::Do(instruction) if is_needed(statement, &is_read) => &instruction.operands[..],
                    Statement::Branch { condition: var, .. } | Statement::Switch { value: var, .. } => &[*var],
                    _ => &[],
                };
                reads.iter().for_each(|&var| has_grown |= !std::mem::replace(&mut is_read[var], true));
            }
        }
        function.body.iter_mut().filter(|it| !is_needed(it, &is_read)).for_each(|it| *it = Statement::Deleted);
    }
}

/// Deletions of runs of `span` statements that are there for their effects.
fn deletions(program: &Program, span: usize) -> Edits {
    let mut edits = Edits::new();
    for (index, _) in program.called_functions().into_iter().enumerate().filter(|entry| entry.1) {
        let has_effect = |statement: &Statement| match statement {
            Statement::Do(it) => it.results.is_empty() || matches!(it.op, Op::Call(_) | Op::Copy),
            Statement::Deleted | Statement::Label(_) => false,
            _ => true,
        };
        let body = program.functions[index].body.iter().enumerate();
        let effects: Vec<usize> = body.filter(|entry| has_effect(entry.1)).map(|entry| entry.0).collect();
        edits.extend(effects.chunks(span).map(|run| (index, Edit::Delete(run[0]..run[run.len() - 1] + 1))));
    }
    edits
}

fn simplifications(program: &Program) -> Edits {
    let values = interpret::settle(&mut program.clone(), true).values;
    let mut edits = Edits::new();
    for (index, _) in program.called_functions().into_iter().enumerate().filter(|entry| entry.1) {
        let function = &program.functions[index];
        let mut add = |edit| edits.push((index, edit));
        for (at, statement) in function.body.iter().enumerate().rev() {
            let Statement::Do(instruction) = statement else { continue };
            let Some(ty) = instruction.results.first().map(|&var| function.ty(var)) else { continue };
            let is_computed = !matches!(instruction.op, Op::Input(_) | Op::Copy);
            if let Some(&operand) = instruction.operands.iter().find(|&&var| is_computed && function.ty(var) == ty) {
                add(Edit::Forward(at, operand));
            }
            if let Some(value) = values.get(&(index, at)).filter(|_| is_computed && ty != Type::POINTER) {
                add(Edit::Replace(
                    at,
                    value.iter().map(|lane| Lane::Known(lane.known().unwrap_or_default())).collect(),
                ));
            }
            if !instruction.flags.is_empty() {
                add(Edit::DropFlags(at));
            }
            add(Edit::Delete(at..at + 1));
        }
        function.parameters.iter().for_each(|parameter| add(Edit::DropParameter(parameter.0)));
        if !function.results.is_empty() {
            add(Edit::DropResult);
        }
        if [function.attributes, function.convention, function.linkage] != [""; 3] {
            add(Edit::DropAttributes);
        }
    }
    edits
}

struct Reducer<'a> {
    configuration: &'a Configuration,
    failure: &'a Failure,
    program: Program,
    /// Whether dead code goes with each edit. Now and then it is what brings the failure about.
    sweeps: bool,
}

impl Reducer<'_> {
    fn edited(&self, edits: &[(usize, Edit)]) -> Case {
        let mut program = self.program.clone();
        edits.iter().for_each(|(index, edit)| apply(&mut program, *index, edit));
        if self.sweeps {
            sweep(&mut program);
        }
        Case::of(program)
    }

    /// For each list of edits, whether the failure outlives it.
    fn still_fail(&self, candidates: &[&[(usize, Edit)]]) -> io::Result<Vec<bool>> {
        let texts: Vec<String> =
            (0..).zip(candidates).map(|(at, edits)| print::case(&self.edited(edits), at)).collect();
        let cases: Vec<(u64, &str)> = (0..).zip(texts.iter().map(String::as_str)).collect();
        let mut fails = vec![false; cases.len()];
        let batch = if matches!(self.failure, Failure::Running(_)) { 500 } else { 1 };
        for cases in cases.chunks(batch) {
            for (at, failure) in self.configuration.failures(cases)? {
                fails[at as usize] = std::mem::discriminant(&failure) == std::mem::discriminant(self.failure);
            }
        }
        Ok(fails)
    }

    /// Makes as many of `edits` as go together. Returns whether it made any.
    fn try_edits(&mut self, mut edits: Edits) -> io::Result<bool> {
        let mut has_changed = false;
        while !edits.is_empty() {
            let mut batch: Edits = edits.drain(..edits.len().min(48)).collect();
            let mut fails = self.still_fail(&batch.chunks(1).collect::<Vec<_>>())?.into_iter();
            batch.retain(|_| fails.next() == Some(true));
            let prefixes: Vec<_> = (2..=batch.len()).map(|count| &batch[..count]).collect();
            let longest = self.still_fail(&prefixes)?.iter().rposition(|&fails| fails);
            let count = longest.map_or(batch.len().min(1), |at| at + 2);
            if count > 0 {
                self.program = self.edited(&batch[..count]).program;
                has_changed = true;
            }
            edits.splice(..0, batch.into_iter().skip(count + 1));
            let is_called = self.program.called_functions();
            edits.retain(|(index, edit)| match edit {
                Edit::Delete(Range { start: at, .. })
                | Edit::Replace(at, _)
                | Edit::Forward(at, _)
                | Edit::DropFlags(at) => {
                    is_called[*index] && !matches!(self.program.functions[*index].body[*at], Statement::Deleted)
                }
                _ => is_called[*index],
            });
        }
        Ok(has_changed)
    }
}

pub fn reduce(case: &Case, configuration: &Configuration, failure: &Failure) -> io::Result<Case> {
    let mut reducer = Reducer { configuration, failure, program: case.program.clone(), sweeps: true };
    reducer.sweeps = reducer.still_fail(&[&[]])?[0];
    for span in [32, 8, 2] {
        reducer.try_edits(deletions(&reducer.program, span))?;
    }
    while reducer.try_edits(deletions(&reducer.program, 1))? | reducer.try_edits(simplifications(&reducer.program))? {}
    Ok(Case::of(reducer.program))
}
