//! Turns a function's labels into blocks, and its variables into SSA values with the phis that something reads.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;

use super::instruction::{literal, parameter_attributes, result_type};
use crate::program::{Function, Initial, Label, Op, Program, Statement, Var};
use crate::value::signed;

/// What a variable holds at some point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Name {
    Initial(Var),
    Value(usize),
}

/// A label's block.
#[derive(Default)]
struct Join {
    /// Each with its source block, and the names there.
    edges: Vec<(usize, Vec<Name>)>,
    phis: Vec<(Var, usize)>,
    /// Where in the text the phis go, once the block is started.
    position: Option<usize>,
}

pub struct Printer<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    /// What the program's global names start with.
    pub prefix: String,
    pub text: String,
    /// The globals that the function needs.
    pub data: String,
    pub index: usize,
    names: Vec<Name>,
    used: HashSet<Name>,
    value_count: usize,
    joins: Vec<Join>,
    /// Labels are their own blocks' numbers, and the other blocks follow.
    block_count: usize,
    /// `None` in unreachable code.
    block: Option<usize>,
}

pub fn print(program: &Program, index: usize, number: u64) -> String {
    let function = &program.functions[index];
    let mut printer = Printer {
        program,
        function,
        prefix: format!("@p{number}."),
        text: String::new(),
        data: String::new(),
        index,
        names: (0..function.variables.len()).map(Name::Initial).collect(),
        used: HashSet::new(),
        value_count: 0,
        joins: (0..function.label_count).map(|_| Join::default()).collect(),
        block_count: function.label_count + 1,
        block: Some(function.label_count),
    };
    printer.body();
    printer.finish()
}

/// The variables that may change on the way from the label at `start` back to it; `None` if nothing leads back.
fn assigned_in_loop(function: &Function, positions: &[usize], start: usize) -> Option<BTreeSet<Var>> {
    let mut end = start;
    for (at, statement) in function.body.iter().enumerate().skip(start) {
        if statement.targets().iter().any(|&to| (start..=end).contains(&positions[to])) {
            end = at;
        }
    }
    let results =
        |statement: &Statement| if let Statement::Do(it) = statement { it.results.clone() } else { Vec::new() };
    (end > start).then(|| function.body[start..end].iter().flat_map(results).collect())
}

impl Printer<'_> {
    pub fn fresh(&mut self) -> usize {
        self.value_count += 1;
        self.value_count
    }

    /// Gives `var` a new value, and returns its number.
    pub fn define(&mut self, var: Var) -> usize {
        let value = self.fresh();
        self.names[var] = Name::Value(value);
        value
    }

    fn spell(&self, name: Name) -> String {
        match name {
            Name::Value(number) => format!("%v{number}"),
            Name::Initial(var) => match &self.function.variables[var].initial {
                Initial::Constant(value) => literal(self.function.ty(var), value, "poison"),
                Initial::Undefined(value) => literal(self.function.ty(var), value, "undef"),
                Initial::Argument => format!("%a{var}"),
                Initial::Global(global) => global.name().to_owned(),
                Initial::Slot { .. } => format!("%s{var}"),
            },
        }
    }

    pub fn read(&mut self, var: Var) -> String {
        self.used.insert(self.names[var]);
        self.spell(self.names[var])
    }

    pub fn read_typed(&mut self, var: Var) -> String {
        format!("{} {}", self.function.ty(var), self.read(var))
    }

    fn edge(&mut self, to: Label) -> String {
        self.joins[to].edges.extend(self.block.map(|from| (from, self.names.clone())));
        format!("label %b{to}")
    }

    fn body(&mut self) {
        let (function, positions) = (self.function, self.function.label_positions());
        for (at, statement) in function.body.iter().enumerate() {
            match statement {
                Statement::Label(label) => self.label(*label, assigned_in_loop(function, &positions, at)),
                _ if self.block.is_none() => {}
                Statement::Deleted => {}
                Statement::Do(copy) if copy.op == Op::Copy => {
                    self.names[copy.results[0]] = self.names[copy.operands[0]]
                }
                Statement::Do(instruction) => self.instruction(instruction),
                Statement::Jump(to) => self.jump(*to),
                Statement::Branch { condition, when, to } => self.branch(at, |printer, otherwise| {
                    let (condition, taken) = (printer.read(*condition), printer.edge(*to));
                    let (first, second) = if *when { (taken, otherwise) } else { (otherwise, taken) };
                    format!("br i1 {condition}, {first}, {second}")
                }),
                Statement::Switch { value, cases } => self.branch(at, |printer, default| {
                    let (ty, value) = (function.ty(*value), printer.read_typed(*value));
                    let case =
                        |&(key, to): &(_, Label)| format!(" {ty} {}, {}", signed(key, ty.bits()), printer.edge(to));
                    format!("switch {value}, {default} [{} ]", cases.iter().map(case).collect::<String>())
                }),
            }
        }
        if self.block.is_some() {
            self.ret();
        }
    }

    fn jump(&mut self, to: Label) {
        let to = self.edge(to);
        let _ = writeln!(self.text, "  br {to}");
        self.block = None;
    }

    /// Ends the block with what `spell` makes of the edge to the statement after `at`.
    fn branch(&mut self, at: usize, spell: impl FnOnce(&mut Self, String) -> String) {
        let next = self.function.body[at + 1..].iter().find(|statement| !matches!(statement, Statement::Deleted));
        let (otherwise, block) = match next {
            Some(&(Statement::Label(to) | Statement::Jump(to))) => (self.edge(to), None),
            _ => (format!("label %b{}", self.block_count), Some(self.block_count)),
        };
        let line = spell(self, otherwise);
        let _ = writeln!(self.text, "  {line}");
        self.block = block;
        if let Some(block) = block {
            self.block_count += 1;
            let _ = writeln!(self.text, "b{block}:");
        }
    }

    fn label(&mut self, label: Label, assigned: Option<BTreeSet<Var>>) {
        if self.joins[label].edges.is_empty() && (assigned.is_none() || self.block.is_none()) {
            return;
        }
        if self.block.is_some() {
            self.jump(label);
        }
        let _ = writeln!(self.text, "b{label}:");
        self.block = Some(label);
        self.joins[label].position = Some(self.text.len());
        self.names.clone_from(&self.joins[label].edges[0].1);
        for var in 0..self.names.len() {
            let differs = self.joins[label].edges.iter().any(|edge| edge.1[var] != self.names[var]);
            if differs || assigned.as_ref().is_some_and(|assigned| assigned.contains(&var)) {
                let phi = self.define(var);
                self.joins[label].phis.push((var, phi));
            }
        }
    }

    /// Marks as used what the used phis read.
    fn follow_phis(&mut self) {
        let phis = self.joins.iter().flat_map(|join| join.phis.iter().map(move |&(var, phi)| (phi, (var, join))));
        let phis: HashMap<usize, (Var, &Join)> = phis.collect();
        let mut work: Vec<Name> = self.used.iter().copied().collect();
        while let Some(name) = work.pop() {
            if let Name::Value(value) = name
                && let Some(&(var, join)) = phis.get(&value)
            {
                work.extend(join.edges.iter().map(|edge| edge.1[var]).filter(|&input| self.used.insert(input)));
            }
        }
    }

    fn finish(mut self) -> String {
        self.follow_phis();
        let function = self.function;
        let parameters = function.parameters.iter();
        let parameters: Vec<String> = parameters
            .map(|&(var, passing)| format!("{}{} %a{var}", function.ty(var), parameter_attributes(passing)))
            .collect();
        let mut out = std::mem::take(&mut self.data);
        let _ = writeln!(
            out,
            "define {}{}{} {}({}) {}{{\nb{}:",
            function.linkage,
            function.convention,
            result_type(function, true),
            self.function_name(self.index),
            parameters.join(", "),
            function.attributes,
            function.label_count
        );
        for (var, variable) in function.variables.iter().enumerate() {
            if let Initial::Slot { size, align, .. } = variable.initial
                && self.used.contains(&Name::Initial(var))
            {
                let _ = writeln!(out, "  %s{var} = alloca [{size} x i8], align {align}");
            }
        }
        let mut joins: Vec<_> = self.joins.iter().filter_map(|join| Some((join.position?, join))).collect();
        joins.sort_by_key(|entry| entry.0);
        let mut written = 0;
        for (position, join) in joins {
            out += &self.text[written..position];
            written = position;
            for &(var, phi) in join.phis.iter().filter(|phi| self.used.contains(&Name::Value(phi.1))) {
                let inputs = join.edges.iter().map(|(from, names)| format!("[{}, %b{from}]", self.spell(names[var])));
                let _ = writeln!(out, "  %v{phi} = phi {} {}", function.ty(var), inputs.collect::<Vec<_>>().join(", "));
            }
        }
        out + &self.text[written..] + "}\n\n"
    }

    pub fn function_name(&self, index: usize) -> String {
        match index + 1 == self.program.functions.len() {
            true => format!("{}run", self.prefix),
            false => format!("{}f{index}", self.prefix),
        }
    }
}
