//! A program as the generator makes it: lists of statements over variables, which only printing turns into SSA form.
//!
//! Every variable starts with a value, so a program stays valid whichever statements are deleted. Repair and reduction
//! both rest on that. Loops nest, and a branch into the middle of one comes directly before its header.

use ethnum::U256;

use crate::value::{Type, Value};

pub type Var = usize;
pub type Label = usize;

/// The module's variables, which every program shares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Global {
    /// Starts as a copy of the table's first bytes.
    Memory,
    /// A constant.
    Table,
    /// What a program leaves here is compared.
    Results,
}

impl Global {
    pub const ALL: [Global; 3] = [Global::Memory, Global::Table, Global::Results];
    pub const ALIGN: usize = 64;

    pub fn name(self) -> &'static str {
        ["@memory", "@table", "@results"][self as usize]
    }

    pub fn size(self) -> usize {
        [256, 1024, 8192][self as usize]
    }

    pub fn table() -> impl Iterator<Item = u8> {
        let mut rng = fastrand::Rng::with_seed(1);
        (0..Global::Table.size()).map(move |_| [0, 0xFF, 0x80].get(rng.usize(..24)).copied().unwrap_or(rng.u8(..)))
    }
}

#[derive(Clone)]
pub enum Initial {
    /// An unknown lane is spelt `poison`.
    Constant(Value),
    /// The same, with `undef`.
    Undefined(Value),
    Argument,
    Global(Global),
    /// An `alloca` in the entry block. A scoped one is dead outside its lifetime markers.
    Slot {
        size: usize,
        align: usize,
        is_scoped: bool,
    },
}

#[derive(Clone)]
pub struct Variable {
    pub ty: Type,
    pub initial: Initial,
}

bitflags::bitflags! {
    /// Most are spelt as in the IR. The interpreter clears each promise that turns out false.
    #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const INBOUNDS = 1 << 0;
        const NUW = 1 << 1;
        const NSW = 1 << 2;
        const EXACT = 1 << 3;
        const DISJOINT = 1 << 4;
        const NNEG = 1 << 5;
        const SAMESIGN = 1 << 6;
        const NNAN = 1 << 7;
        const NINF = 1 << 8;
        const VOLATILE = 1 << 9;
        const TAIL = 1 << 10;
        /// The last argument of `ctlz`, `cttz` and `abs`.
        const EDGE_IS_POISON = 1 << 11;
        /// A false promise stays, and gives poison.
        const RECKLESS = 1 << 12;
    }
}

/// Operands are in the IR's order.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Op {
    /// No instruction: a phi, if anything.
    Copy,
    /// A volatile load of a global that holds this.
    Input(Value),
    /// An instruction of one or two operands of its result's type.
    Plain(&'static str),
    /// An intrinsic that works lane by lane. One that ends in `with.overflow` has two results.
    Intrinsic(&'static str),
    Cast(&'static str),
    /// `icmp` or `fcmp`, by the operands' type.
    Compare(&'static str),
    Select,
    Freeze,
    Extract,
    Insert,
    Shuffle(Vec<Option<usize>>),
    Reduce(&'static str),
    /// A pointer plus an index times this many bytes.
    Offset(usize),
    Load,
    Store,
    MaskedLoad,
    MaskedStore,
    /// `memcpy`, `memmove` or `memset`.
    Bytes(&'static str),
    Alloca,
    StackSave,
    StackRestore,
    /// A marker for the slot that the variable starts as.
    Lifetime {
        slot: Var,
        starts: bool,
    },
    Assume,
    /// Of the program's function with this index, which is below the caller's.
    Call(usize),
}

#[derive(Clone)]
pub struct Instruction {
    pub op: Op,
    pub results: Vec<Var>,
    pub operands: Vec<Var>,
    pub flags: Flags,
    /// The interpreter lowers that of an access to what it sees.
    pub align: usize,
}

#[derive(Clone)]
pub enum Statement {
    Deleted,
    Do(Instruction),
    Label(Label),
    Jump(Label),
    Branch {
        condition: Var,
        when: bool,
        to: Label,
    },
    /// Goes on to the next statement by default.
    Switch {
        value: Var,
        cases: Vec<(U256, Label)>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Plain,
    /// `signext` or `zeroext`.
    Extended(&'static str),
    ByValue {
        size: usize,
        align: usize,
    },
}

#[derive(Clone, Default)]
pub struct Function {
    pub variables: Vec<Variable>,
    pub parameters: Vec<(Var, Passing)>,
    /// Several make a structure.
    pub results: Vec<Var>,
    pub result_extension: &'static str,
    pub linkage: &'static str,
    pub convention: &'static str,
    pub attributes: &'static str,
    pub body: Vec<Statement>,
    pub label_count: usize,
}

#[derive(Clone)]
pub struct Program {
    /// The last takes nothing, and only calls the one before it on some inputs.
    pub functions: Vec<Function>,
}

impl Statement {
    pub fn targets(&self) -> Vec<Label> {
        match self {
            Statement::Jump(to) | Statement::Branch { to, .. } => vec![*to],
            Statement::Switch { cases, .. } => cases.iter().map(|case| case.1).collect(),
            _ => Vec::new(),
        }
    }
}

impl Function {
    pub fn ty(&self, var: Var) -> Type {
        self.variables[var].ty
    }

    /// By label: its statement's index.
    pub fn label_positions(&self) -> Vec<usize> {
        let mut positions = vec![0; self.label_count];
        for (at, statement) in self.body.iter().enumerate() {
            if let Statement::Label(label) = statement {
                positions[*label] = at;
            }
        }
        positions
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.body.iter().filter_map(|statement| if let Statement::Do(it) = statement { Some(it) } else { None })
    }
}

impl Program {
    /// By function: whether the last one's calls lead to it.
    pub fn called_functions(&self) -> Vec<bool> {
        let mut called = vec![false; self.functions.len()];
        called[self.functions.len() - 1] = true;
        for (index, function) in self.functions.iter().enumerate().rev() {
            for instruction in function.instructions() {
                if let Op::Call(callee) = instruction.op {
                    called[callee] |= called[index];
                }
            }
        }
        called
    }
}
