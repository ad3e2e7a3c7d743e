//! What virtual registers hold, and where their spill code ends up.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{Event, TextStyle, Topic};

/// How a register's contents relate to an IR instruction or argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Its value, perhaps extended.
    Value,
    /// A piece of a wide value, or a member of an aggregate.
    Part,
    /// A multiple of a phi, which `loop-reduce` keeps in step with it.
    Induction,
    /// No IR value: something that was computed on the way to the instruction.
    Temporary,
    /// No IR value: a constant or a fixed address.
    Constant,
}

impl Role {
    pub fn name(self) -> &'static str {
        ["value", "part", "induction", "temporary", "constant"][self as usize]
    }
}

/// One register of SSA form.
#[derive(Clone, Debug)]
pub struct RegisterValue {
    pub register: u32,
    /// As in machine IR: `gr32`.
    pub class: String,
    pub role: Role,
    /// The index of the IR instruction or argument, with its type.
    pub inst: Option<(u32, String)>,
    /// The machine instruction that defines it.
    pub definition: String,
}

/// The registers that the scheduler sees, and those that the coalescer makes of them.
#[derive(Clone, Debug)]
pub struct RegisterValues {
    pub values: Vec<RegisterValue>,
    /// Each register that stands for others after coalescing, with those, the most telling first.
    pub webs: Vec<(u32, Vec<u32>)>,
}

impl Event for RegisterValues {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if !style.topics.contains(Topic::VALUES) {
            return;
        }
        let _ = writeln!(out, "Register values of {}:", style.function);
        for RegisterValue { register, class, role, inst, definition } in &self.values {
            let source = inst.as_ref().map_or_else(String::new, |(inst, ty)| format!(" of !ir {inst}, {ty}"));
            let _ = writeln!(out, "  %{register} is a {class} with {}{source}, from {definition}", role.name());
        }
        for (name, members) in &self.webs {
            let members: Vec<String> = members.iter().map(|member| format!("%{member}")).collect();
            let _ = writeln!(out, "  %{name} stands for {}", members.join(" "));
        }
    }

    fn to_json(&self) -> Value {
        let values = self.values.iter().map(|RegisterValue { register, role, inst, definition, .. }| {
            let (inst, ty) = inst.as_ref().map(|(inst, ty)| (inst, ty)).unzip();
            json!({"register": register, "role": role.name(), "inst": inst, "type": ty, "definition": definition})
        });
        let webs = self.webs.iter().map(|(register, members)| json!({"register": register, "members": members}));
        json!({"event": "register-values", "values": Value::from_iter(values), "webs": Value::from_iter(webs)})
    }
}

/// An instruction of the final code that reads or writes a spill slot.
#[derive(Clone, Copy, Debug)]
pub struct SpillAccess {
    /// From the function's start.
    pub offset: u32,
    /// The virtual register, as it is named after coalescing.
    pub register: u32,
    pub is_store: bool,
}

impl Event for SpillAccess {
    fn write_text(&self, style: TextStyle, out: &mut String) {
        if style.topics.contains(Topic::VALUES) {
            let action = if self.is_store { "stored" } else { "loaded" };
            let _ = writeln!(out, "  %{} is {action} at offset {:#x}", self.register, self.offset);
        }
    }

    fn to_json(&self) -> Value {
        let kind = if self.is_store { "spill" } else { "reload" };
        json!({"event": "spill-access", "kind": kind, "register": self.register, "offset": self.offset})
    }
}
