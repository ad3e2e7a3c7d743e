//! The operations that rules may name.

/// How the types of an operation and its operands are related.
#[derive(Clone, Copy, PartialEq)]
pub enum Typing {
    /// All are one integer type.
    Uniform,
    /// The operands have one integer type, and the result has another.
    Converting,
    Compare,
    Select,
}

pub struct Operation {
    /// The variant of `Op`. Rules write it in lower case.
    pub name: &'static str,
    pub arity: usize,
    pub typing: Typing,
    /// The operation that gives the same for swapped operands.
    pub swapped: Option<&'static str>,
}

const fn plain(name: &'static str, arity: usize) -> Operation {
    Operation { name, arity, typing: Typing::Uniform, swapped: None }
}

const fn commutative(name: &'static str) -> Operation {
    Operation { swapped: Some(name), ..plain(name, 2) }
}

const fn converting(name: &'static str, arity: usize) -> Operation {
    Operation { typing: Typing::Converting, ..plain(name, arity) }
}

const fn compare(name: &'static str, swapped: &'static str) -> Operation {
    Operation { name, arity: 2, typing: Typing::Compare, swapped: Some(swapped) }
}

pub const OPERATIONS: &[Operation] = &[
    commutative("Add"),
    plain("Sub", 2),
    commutative("Mul"),
    plain("UDiv", 2),
    plain("SDiv", 2),
    plain("URem", 2),
    plain("SRem", 2),
    plain("Shl", 2),
    plain("LShr", 2),
    plain("AShr", 2),
    commutative("And"),
    commutative("Or"),
    commutative("Xor"),
    converting("Trunc", 1),
    converting("ZExt", 1),
    converting("SExt", 1),
    // Only in results: a truncation, an extension or nothing, as the widths need.
    converting("ZFit", 1),
    converting("SFit", 1),
    compare("Eq", "Eq"),
    compare("Ne", "Ne"),
    compare("Ugt", "Ult"),
    compare("Uge", "Ule"),
    compare("Ult", "Ugt"),
    compare("Ule", "Uge"),
    compare("Sgt", "Slt"),
    compare("Sge", "Sle"),
    compare("Slt", "Sgt"),
    compare("Sle", "Sge"),
    Operation { typing: Typing::Select, ..plain("Select", 3) },
    commutative("SMax"),
    commutative("SMin"),
    commutative("UMax"),
    commutative("UMin"),
    plain("Abs", 1),
    plain("Ctlz", 1),
    plain("Cttz", 1),
    plain("Ctpop", 1),
    plain("Fshl", 3),
    plain("Fshr", 3),
    converting("SCmp", 2),
    converting("UCmp", 2),
    commutative("UAddSat"),
    commutative("SAddSat"),
    plain("USubSat", 2),
    plain("SSubSat", 2),
];

/// The index in [`OPERATIONS`].
pub fn find(name: &str) -> Option<usize> {
    OPERATIONS.iter().position(|operation| operation.name.eq_ignore_ascii_case(name))
}
