//! Turns a `DIExpression`, and the place of the value that it starts from, into a DWARF expression.
//!
//! An expression that cannot be translated exactly yields nothing, and the debugger says "optimized out".

use gimli::constants::*;
use limpid_ir::metadata::{Node, NodeKind, operation_arity, operations};

use crate::DbgValueLoc;
use crate::leb128::{push_signed, push_unsigned};

/// LLVM stops extending an expression at 128 operations.
const MAX_LENGTH: usize = 512;

/// The bits of a variable that a location holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Fragment {
    pub offset: u64,
    pub size: u64,
}

impl Fragment {
    pub const WHOLE: Fragment = Fragment { offset: 0, size: u64::MAX };

    pub fn end(self) -> u64 {
        self.offset.saturating_add(self.size)
    }

    pub fn overlaps(self, other: Fragment) -> bool {
        self.offset < other.end() && other.offset < self.end()
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Operation {
    code: u64,
    arguments: [u64; 2],
}

impl Operation {
    fn is(self, operation: DwOp) -> bool {
        self.code == operation.0.into()
    }
}

/// A `DIExpression`, taken apart.
pub(super) struct Expression {
    operations: smallvec::SmallVec<[Operation; 4]>,
    /// Whether it computes the variable's value rather than its address.
    is_value: bool,
    pub fragment: Fragment,
}

impl Expression {
    /// The fragment alone, which is quicker.
    pub fn fragment_of(node: Node) -> Fragment {
        if node.operands().len() < 3 {
            Fragment::WHOLE
        } else {
            Self::parse(node).map_or(Fragment::WHOLE, |it| it.fragment)
        }
    }

    #[inline]
    pub fn parse(node: Node) -> Option<Expression> {
        (node.kind() == NodeKind::Expression && node.operands().len() <= MAX_LENGTH).then_some(())?;
        let mut parsed = Expression { operations: Default::default(), is_value: false, fragment: Fragment::WHOLE };
        let mut words = node.operands().map(|operand| operand.as_int());
        while let Some(code) = words.next() {
            let mut operation = Operation { code: code?, arguments: [0; 2] };
            for argument in &mut operation.arguments[..operation_arity(code?)] {
                *argument = words.next()??;
            }
            match (operation.code, operation.arguments) {
                (operations::FRAGMENT, [offset, size]) => parsed.fragment = Fragment { offset, size },
                (operations::ARG, [0, _]) if parsed.operations.is_empty() => {}
                (operations::TAG_OFFSET, _) => {}
                _ if operation.is(DW_OP_stack_value) => parsed.is_value = true,
                _ => parsed.operations.push(operation),
            }
        }
        Some(parsed)
    }

    /// The number that it stands for, if it needs no value to start from, and whether that is signed.
    pub fn as_constant(&self) -> Option<(u64, bool)> {
        let &[only] = &self.operations[..] else { return None };
        (only.is(DW_OP_constu) || only.is(DW_OP_consts)).then_some((only.arguments[0], only.is(DW_OP_consts)))
    }

    /// Describes a variable, given the place of a value `bits` wide. If `is_address`, the expression leads from that
    /// value to the variable's address whatever it says. After a failure, `out` may hold part of an expression.
    #[inline]
    pub fn locate(&self, place: DbgValueLoc, bits: u64, is_address: bool, out: &mut Vec<u8>) -> Option<()> {
        let is_plain = self.operations.is_empty() && !is_address && bits.is_multiple_of(8);
        match place {
            DbgValueLoc::Register(register) if is_plain => push_register(out, register),
            DbgValueLoc::InFrame(offset) if is_plain => push_address(out, None, offset),
            DbgValueLoc::InMemory { register, offset } if is_plain => push_address(out, Some(register), offset),
            _ => {
                push_value(out, place, bits)?;
                let mut operations = &self.operations[..];
                let mut is_value = self.is_value;
                if !is_address && !is_value {
                    match operations.split_last() {
                        Some((last, rest)) if last.is(DW_OP_deref) => operations = rest,
                        Some(_) => {}
                        None => is_value = true,
                    }
                }
                push_operations(out, operations, bits)?;
                out.extend(is_value.then_some(DW_OP_stack_value.0));
            }
        }
        Some(())
    }

    /// Appends the operations as they are, after whatever pushes their input.
    pub fn append(&self, out: &mut Vec<u8>) -> Option<()> {
        push_operations(out, &self.operations, 64)?;
        out.extend(self.is_value.then_some(DW_OP_stack_value.0));
        Some(())
    }
}

pub(super) fn push_register(out: &mut Vec<u8>, register: u16) {
    if register < 32 { out.push(DW_OP_reg0.0 + register as u8) } else { push_with(out, DW_OP_regx, register.into()) }
}

pub(super) fn push_with(out: &mut Vec<u8>, operation: DwOp, argument: u64) {
    out.push(operation.0);
    push_unsigned(out, argument);
}

/// Ends the location of `bits` bits of a variable. With no location before it, they are a gap.
pub(super) fn push_piece(out: &mut Vec<u8>, bits: u64) {
    if bits.is_multiple_of(8) {
        push_with(out, DW_OP_piece, bits / 8);
    } else {
        push_with(out, DW_OP_bit_piece, bits);
        out.push(0);
    }
}

/// Pushes a register, or else the frame base, plus an offset.
#[inline]
fn push_address(out: &mut Vec<u8>, register: Option<u16>, offset: i32) {
    match register {
        None => out.push(DW_OP_fbreg.0),
        Some(register @ ..32) => out.push(DW_OP_breg0.0 + register as u8),
        Some(register) => push_with(out, DW_OP_bregx, register.into()),
    }
    push_signed(out, offset.into());
}

/// Pushes a value, zero-extended: the bits above its width are undefined in registers and slots.
#[inline]
fn push_value(out: &mut Vec<u8>, place: DbgValueLoc, bits: u64) -> Option<()> {
    (1..=64).contains(&bits).then_some(())?;
    match place {
        DbgValueLoc::Frame(offset) | DbgValueLoc::InFrame(offset) => push_address(out, None, offset),
        DbgValueLoc::Address { register, offset } | DbgValueLoc::InMemory { register, offset } => {
            push_address(out, Some(register), offset);
        }
        DbgValueLoc::Register(register) => push_address(out, Some(register), 0),
        DbgValueLoc::Constant(value) => {
            push_with(out, DW_OP_constu, value as u64 & u64::MAX >> (64 - bits));
            return Some(());
        }
    }
    match place {
        DbgValueLoc::InFrame(_) | DbgValueLoc::InMemory { .. } if bits == 64 => out.push(DW_OP_deref.0),
        DbgValueLoc::InFrame(_) | DbgValueLoc::InMemory { .. } => {
            out.extend([DW_OP_deref_size.0, bits.div_ceil(8) as u8])
        }
        _ => {}
    }
    push_extension(out, bits, false);
    Some(())
}

/// Extends the low `bits` bits of the top of the stack to all 64.
#[inline]
fn push_extension(out: &mut Vec<u8>, bits: u64, signed: bool) {
    if (1..64).contains(&bits) {
        let unused = 64 - bits as u8;
        let right = if signed { DW_OP_shra } else { DW_OP_shr };
        out.extend([DW_OP_const1u.0, unused, DW_OP_shl.0, DW_OP_const1u.0, unused, right.0]);
    }
}

/// The input is `bits` wide. LLVM means an operation to act at the width of its operands, and DWARF acts on 64 bits,
/// so those whose result depends on the bits above are refused while the width is less.
fn push_operations(out: &mut Vec<u8>, list: &[Operation], mut bits: u64) -> Option<()> {
    // Whether the bits above the width are known to be zero.
    let mut is_clean = true;
    for &Operation { code, arguments: [first, second] } in list {
        match code {
            operations::CONVERT => {
                // The first of a pair names the old type, and the second the new.
                push_extension(out, first.min(bits), second == DW_ATE_signed.0.into());
                bits = first;
                is_clean = second != DW_ATE_signed.0.into();
                (first <= 64).then_some(())?;
                continue;
            }
            operations::EXTRACT_BITS_SEXT | operations::EXTRACT_BITS_ZEXT | 0x100.. => return None,
            _ => {}
        }
        let operation = DwOp(code as u8);
        match operation {
            DW_OP_constu | DW_OP_plus_uconst => push_with(out, operation, first),
            DW_OP_consts => {
                out.push(operation.0);
                push_signed(out, first as i64);
            }
            DW_OP_deref_size => out.extend([operation.0, first as u8]),
            DW_OP_shr | DW_OP_eq | DW_OP_ne if bits < 64 && !is_clean => return None,
            DW_OP_div | DW_OP_mod | DW_OP_shra | DW_OP_lt | DW_OP_le | DW_OP_gt | DW_OP_ge if bits < 64 => return None,
            DW_OP_deref | DW_OP_dup | DW_OP_drop | DW_OP_over | DW_OP_swap | DW_OP_push_object_address => {
                out.push(operation.0)
            }
            _ if (DW_OP_abs..=DW_OP_xor).contains(&operation) || (DW_OP_eq..=DW_OP_ne).contains(&operation) => {
                out.push(operation.0)
            }
            _ if (DW_OP_lit0..=DW_OP_lit31).contains(&operation) => out.push(operation.0),
            _ => return None,
        }
        is_clean &= matches!(operation, DW_OP_constu | DW_OP_and | DW_OP_shr);
    }
    Some(())
}
