//! Turns one rule into the steps that match it and the actions that emit it, as Rust expressions.
//!
//! Steps work on numbered slots, of which 0 holds the root. Cheap tests of shape come before the target's matchers.

use crate::declarations::Declarations;
use crate::syntax::{Argument, Instruction, Node, Pattern, Rule, Statement, parse_integer};

/// The interpreter's number of slots.
const SLOTS: usize = 16;

/// One way to match one rule.
pub struct Program {
    pub name: String,
    /// The root's operation, and its type if the rule names one.
    pub key: (String, Option<String>),
    /// Higher ranks are tried first.
    pub rank: (i32, usize),
    pub features: Vec<(String, bool)>,
    pub guard: String,
    pub steps: Vec<String>,
    pub actions: Vec<String>,
}

/// One program for each order of the operands of the rule's commutative nodes.
pub fn compile(rule: &Rule, declarations: &Declarations) -> Result<Vec<Program>, String> {
    let compile_one = |pattern: Pattern| {
        let root = pattern.node.as_ref().ok_or("a pattern starts with a node")?;
        let key = (op_expression(&root.op, declarations)?, root.ty.as_deref().map(required_type).transpose()?);
        let mut builder = Builder::new(declarations);
        builder.pattern(&pattern, 0)?;
        let mut steps = std::mem::take(&mut builder.steps);
        steps.append(&mut builder.matchers);
        for (index, statement) in rule.statements.iter().enumerate() {
            builder.statement(statement, index + 1 == rule.statements.len())?;
        }
        steps.extend(builder.kept.iter().map(|slot| format!("Step::Keep({slot})")));
        let rank = (builder.size + rule.bonus, rule.features.iter().filter(|(_, present)| *present).count());
        let (name, features) = (rule.name.clone(), rule.features.clone());
        Ok(Program { name, key, rank, features, guard: guard(root, declarations)?, steps, actions: builder.actions })
    };
    commuted(&rule.pattern, declarations).into_iter().map(compile_one).collect()
}

/// What can be told about a match from the root and its first two operands alone.
fn guard(root: &Node, declarations: &Declarations) -> Result<String, String> {
    let operation = |index: usize| {
        let Some(operand) = root.operands.get(index) else { return Ok(None) };
        let is_immediate = operand.qualifiers.iter().any(|qualifier| declarations.immediate(qualifier).is_some());
        match &operand.node {
            Some(node) => op_expression(&node.op, declarations).map(Some),
            None => Ok((is_immediate || operand.integer.is_some()).then(|| "Op::CONSTANT".to_owned())),
        }
    };
    let parts = [operation(0)?, operation(1)?, access(&root.op).map(|(_, kind)| format!("Access::{kind}"))];
    Ok(format!(
        "Rule::guard({})",
        parts.map(|part| part.map_or("None".to_owned(), |part| format!("Some({part})"))).join(", ")
    ))
}

fn commuted(pattern: &Pattern, declarations: &Declarations) -> Vec<Pattern> {
    let Some(node) = &pattern.node else { return vec![pattern.clone()] };
    let mut lists = vec![Vec::new()];
    for operand in &node.operands {
        let choices = commuted(operand, declarations);
        let extend =
            |list: Vec<Pattern>| choices.iter().map(move |choice| [&list[..], std::slice::from_ref(choice)].concat());
        lists = lists.into_iter().flat_map(extend).collect();
    }
    if let [left, right, ..] = &node.operands[..] {
        // Constants are always on the right, and two plain operands look the same either way.
        let constant = right.integer.is_some() || (right.node.is_none() && !right.qualifiers.is_empty());
        if declarations.commutative.contains(&node.op) && !constant && (left.node.is_some() || right.node.is_some()) {
            for mut list in lists.clone() {
                list.swap(0, 1);
                lists.push(list);
            }
        }
    }
    lists
        .into_iter()
        .map(|operands| Pattern { node: Some(Node { operands, ..node.clone() }), ..pattern.clone() })
        .collect()
}

pub fn camel_case(name: &str) -> String {
    name.split('_').filter(|word| !word.is_empty()).map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

/// The loads and stores that are one operation in the graph, and the kind of access that each name stands for.
fn access(op: &str) -> Option<(&'static str, &'static str)> {
    Some(match op {
        "load" => ("load", "Whole"),
        "extload" => ("load", "Part"),
        "zextload" => ("load", "ZeroExtended"),
        "sextload" => ("load", "SignExtended"),
        "store" => ("store", "Whole"),
        "truncstore" => ("store", "Part"),
        _ => return None,
    })
}

fn op_expression(op: &str, declarations: &Declarations) -> Result<String, String> {
    if declarations.nodes.iter().any(|node| node.name == op) {
        Ok(format!("nodes::{op}"))
    } else if op.starts_with(|first: char| first.is_ascii_lowercase()) {
        Ok(format!("Op::{}", access(op).map_or(op, |(op, _)| op).to_uppercase()))
    } else {
        Err(format!("the node `{op}` is not declared"))
    }
}

fn type_expression(name: &str) -> Option<String> {
    if let Some(vector) = name.strip_prefix('v') {
        let (lanes, element) = vector.split_at(vector.find(|letter: char| !letter.is_ascii_digit())?);
        return Some(format!("{}.vector({})", type_expression(element)?, lanes.parse::<u32>().ok()?));
    }
    let scalars = ["i1", "i8", "i16", "i32", "i64", "i128", "f16", "bf16", "f32", "f64", "f80", "f128"];
    scalars.contains(&name).then(|| format!("Vt::{}", name.to_uppercase()))
}

fn required_type(name: &str) -> Result<String, String> {
    type_expression(name).ok_or_else(|| format!("`{name}` is no type"))
}

struct Builder<'a> {
    declarations: &'a Declarations,
    steps: Vec<String>,
    /// The steps that call the target, which run last.
    matchers: Vec<String>,
    slots: usize,
    size: i32,
    bindings: Vec<(&'a str, usize)>,
    /// The slots that the actions read, in the order of their numbers as inputs.
    kept: Vec<usize>,
    /// The name, if any, of each intermediate result.
    temporaries: Vec<Option<&'a str>>,
    actions: Vec<String>,
}

impl<'a> Builder<'a> {
    fn new(declarations: &'a Declarations) -> Self {
        Builder {
            declarations,
            steps: Vec::new(),
            matchers: Vec::new(),
            slots: 1,
            size: 0,
            bindings: Vec::new(),
            kept: Vec::new(),
            temporaries: Vec::new(),
            actions: Vec::new(),
        }
    }

    fn slot_of(&self, name: &str) -> Option<usize> {
        self.bindings.iter().find(|(known, _)| *known == name).map(|&(_, slot)| slot)
    }

    fn pattern(&mut self, pattern: &'a Pattern, slot: usize) -> Result<(), String> {
        if let Some(name) = &pattern.binding {
            match self.slot_of(name) {
                Some(first) => {
                    self.test(1, format!("Step::Same({slot}, {first})"));
                    // What a qualifier captures is filed under its own slot.
                    if !pattern.qualifiers.is_empty() {
                        self.bindings.insert(0, (name, slot));
                    }
                }
                None => self.bindings.push((name, slot)),
            }
        }
        if let Some(integer) = pattern.integer {
            self.test(4, format!("Step::Integer({slot}, {integer}, {integer})"));
        }
        for qualifier in &pattern.qualifiers {
            if let Some(ty) = type_expression(qualifier) {
                self.test(0, format!("Step::Type({slot}, {ty})"));
            } else if let Some((low, high)) = self.declarations.immediate(qualifier) {
                self.test(3, format!("Step::Integer({slot}, {low}, {high})"));
            } else if self.declarations.matchers.iter().any(|matcher| matcher.name == *qualifier) {
                self.size += 2;
                self.matchers.push(format!("Step::Matcher({slot}, Matcher::{} as u8)", camel_case(qualifier)));
            } else {
                return Err(format!("`{qualifier}` is no type, immediate or matcher"));
            }
        }
        pattern.node.as_ref().map_or(Ok(()), |node| self.node(node, slot))
    }

    fn test(&mut self, weight: i32, step: String) {
        self.size += weight;
        self.steps.push(step);
    }

    fn node(&mut self, node: &'a Node, slot: usize) -> Result<(), String> {
        if slot != 0 {
            let step = if node.shared { "SharedNode" } else { "Node" };
            self.test(3, format!("Step::{step}({slot}, {})", op_expression(&node.op, self.declarations)?));
            if let Some(ty) = &node.ty {
                self.test(0, format!("Step::Type({slot}, {})", required_type(ty)?));
            }
        }
        if let Some((_, kind)) = access(&node.op).filter(|_| slot != 0) {
            self.test(0, format!("Step::Access({slot}, Access::{kind})"));
        }
        if let Some(data) = node.detail.as_deref().and_then(parse_integer) {
            self.test(1, format!("Step::Data({slot}, {data})"));
        } else if let Some(detail) = &node.detail {
            self.test(0, format!("Step::NarrowType({slot}, {})", required_type(detail)?));
        }
        for (index, operand) in node.operands.iter().enumerate().filter(|(_, operand)| **operand != Pattern::default())
        {
            let to = self.slots;
            self.slots += 1;
            if to == SLOTS {
                return Err(format!("a pattern has at most {SLOTS} parts"));
            }
            self.steps.push(format!("Step::Operand({slot}, {index}, {to})"));
            self.pattern(operand, to)?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement, last: bool) -> Result<(), String> {
        match statement {
            Statement::SetRegister(register, argument) => {
                self.push(std::slice::from_ref(argument))?;
                self.actions.push(format!("Action::Set(reg::{register})"));
            }
            Statement::Instruction(instruction) if last => {
                self.push(&instruction.arguments)?;
                self.actions.push(format!("Action::Finish(op::{})", instruction.opcode));
            }
            Statement::Instruction(instruction) => self.temporary(instruction, None)?,
            Statement::Let(name, instruction) => self.temporary(instruction, Some(name))?,
            Statement::Yield(arguments) if last => {
                self.push(arguments)?;
                self.actions.push("Action::Yield".to_owned());
            }
            Statement::Yield(_) => return Err("results come last".to_owned()),
        }
        Ok(())
    }

    fn temporary(&mut self, instruction: &'a Instruction, name: Option<&'a str>) -> Result<(), String> {
        self.push(&instruction.arguments)?;
        let ty = instruction.ty.as_deref().map(required_type).transpose()?;
        let ty = ty.map_or("None".to_owned(), |ty| format!("Some({ty})"));
        self.actions.push(format!("Action::Emit(op::{}, {ty})", instruction.opcode));
        self.temporaries.push(name);
        Ok(())
    }

    /// Emits nested instructions, and then pushes all the arguments.
    fn push(&mut self, arguments: &'a [Argument]) -> Result<(), String> {
        let mut pushes = Vec::new();
        for argument in arguments {
            pushes.push(match argument {
                Argument::Integer(integer) => format!("Action::Integer({integer})"),
                Argument::Register(register) => format!("Action::Register(reg::{register})"),
                Argument::Instruction(instruction) => {
                    self.temporary(instruction, None)?;
                    format!("Action::Temporary({})", self.temporaries.len() - 1)
                }
                Argument::Name(name) => self.named(name)?,
            });
        }
        self.actions.append(&mut pushes);
        Ok(())
    }

    fn named(&mut self, name: &str) -> Result<String, String> {
        if let Some(payload @ ("data" | "block" | "table")) = name.strip_prefix("root.") {
            return Ok(format!("Action::{}", camel_case(payload)));
        }
        if let Some(index) = self.temporaries.iter().rposition(|known| *known == Some(name)) {
            return Ok(format!("Action::Temporary({index})"));
        }
        let slot = self.slot_of(name).ok_or_else(|| format!("`{name}` is not bound"))?;
        let index = self.kept.iter().position(|&kept| kept == slot).unwrap_or_else(|| {
            self.kept.push(slot);
            self.kept.len() - 1
        });
        Ok(format!("Action::Input({index})"))
    }
}
