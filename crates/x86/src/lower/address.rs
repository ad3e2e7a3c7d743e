//! Finds `base + index * scale + displacement` in a pointer, for memory operands and for `lea`.
//!
//! Symbols other than large data are reached relative to `rip`, under every relocation model.

use limpid_dag::select::{Context, register};
use limpid_dag::{AddressMode, Dag, NodeFlags, NodeId, Op, TlsModel, Val, Vt};
use limpid_ir::GlobalId;
use limpid_mir::{Address, Base, FrameObject, Symbol, Via};

use super::nodes;
use crate::isa::reg;

/// The address spaces that are segments, and their numbers as an address's mode.
pub const FS_SPACE: u16 = 257;
const GS_SPACE: u16 = 256;
pub const FS: u8 = 1;
const GS: u8 = 2;

/// The small code model keeps objects this far inside the reach of a 32-bit displacement.
const MAX_SYMBOL_OFFSET: i64 = 16 << 20;
/// Leaves room in the displacement for a stack slot's own offset.
const MAX_FRAME_OFFSET: i64 = 1 << 30;
const MAX_DEPTH: u32 = 5;

pub fn is_legal(mode: AddressMode) -> bool {
    if mode.has_global {
        return !mode.has_base && mode.scale == 0 && mode.offset.abs() < MAX_SYMBOL_OFFSET;
    }
    let scale_fits = matches!(mode.scale, 0 | 1 | 2 | 4 | 8) || (matches!(mode.scale, 3 | 5 | 9) && !mode.has_base);
    scale_fits && i32::try_from(mode.offset).is_ok()
}

#[derive(Clone, Copy, Default)]
struct Parts {
    base: Option<Val>,
    index: Option<Val>,
    scale: u8,
    disp: i32,
    /// A `TLS_OFFSET`.
    tls: Option<Val>,
    segment: u8,
}

#[derive(Clone, Copy)]
struct Finder<'a> {
    dag: &'a Dag,
    /// The address is only computed. So there is no segment, and sums that others need anyway are not done again.
    is_lea: bool,
}

fn is_sum(dag: &Dag, value: Val) -> bool {
    dag.op(value) == Op::ADD || (dag.op(value) == Op::OR && dag[value].flags.contains(NodeFlags::DISJOINT))
}

impl Parts {
    fn displaced(self, offset: i64) -> Option<Parts> {
        let disp = offset.checked_add(self.disp.into()).filter(|disp| disp.unsigned_abs() < 1 << 31)?;
        Some(Parts { disp: disp as i32, ..self })
    }

    fn with_register(self, value: Val) -> Option<Parts> {
        match self {
            Parts { base: None, .. } => Some(Parts { base: Some(value), ..self }),
            Parts { index: None, .. } => Some(Parts { index: Some(value), scale: 1, ..self }),
            _ => None,
        }
    }
}

impl Finder<'_> {
    /// `parts + value`.
    #[inline]
    fn add(self, parts: Parts, value: Val, depth: u32) -> Option<Parts> {
        if depth < MAX_DEPTH
            && self.dag.op(value) != Op::COPY_FROM_REG
            && let Some(better) = self.take_apart(parts, value, depth)
        {
            return Some(better);
        }
        parts.with_register(value)
    }

    fn take_apart(self, parts: Parts, value: Val, depth: u32) -> Option<Parts> {
        let dag = self.dag;
        match dag.op(value) {
            Op::CONSTANT => parts.displaced(dag.as_signed(value)?),
            Op::ADD | Op::OR if is_sum(dag, value) => {
                let [a, b] = dag.args(value);
                if self.is_lea && depth > 0 && !dag.has_one_use(value) {
                    return None;
                }
                let both = |first, second| self.add(self.add(parts, first, depth + 1)?, second, depth + 1);
                both(a, b).or_else(|| both(b, a)).or_else(|| parts.with_register(a)?.with_register(b))
            }
            Op::SHL if parts.index.is_none() => {
                let amount = dag.as_constant(dag.operand(value, 1)).filter(|amount| (1..=3).contains(amount))?;
                let (parts, index) = self.split_constant(parts, dag.operand(value, 0), 1 << amount);
                Some(Parts { index: Some(index), scale: 1 << amount, ..parts })
            }
            nodes::SCALE if parts.index.is_none() && parts.base.is_none() => {
                let factor = dag[value].data;
                let (parts, index) = self.split_constant(parts, dag.operand(value, 0), factor as i64);
                Some(Parts { base: Some(index), index: Some(index), scale: factor as u8 - 1, ..parts })
            }
            Op::THREAD_POINTER if !self.is_lea && parts.segment == 0 => Some(Parts { segment: FS, ..parts }),
            nodes::TLS_OFFSET if parts.tls.is_none() => Some(Parts { tls: Some(value), ..parts }),
            _ => None,
        }
    }

    /// Moves the constant of `(x + constant) * factor` into the displacement.
    fn split_constant(self, parts: Parts, value: Val, factor: i64) -> (Parts, Val) {
        let dag = self.dag;
        let split = || {
            let [x, constant] = (is_sum(dag, value) && dag.has_one_use(value)).then(|| dag.args(value))?;
            Some((parts.displaced(dag.as_signed(constant)?.checked_mul(factor)?)?, x))
        };
        split().unwrap_or((parts, value))
    }

    #[inline]
    fn find(self, pointer: Val, segment: u8) -> Parts {
        let mut parts = self.add(Parts { segment, ..Parts::default() }, pointer, 0).expect("there is room for a base");
        let is_fixed = |value: Val| matches!(self.dag.op(value), Op::FRAME_INDEX | Op::STACK_POINTER);
        match (parts.base, parts.index) {
            (Some(_), Some(index)) if parts.scale == 1 && is_fixed(index) => {
                std::mem::swap(&mut parts.base, &mut parts.index)
            }
            // An index without a base needs a 32-bit displacement.
            (None, Some(index)) if parts.scale == 2 => {
                parts.base = Some(index);
                parts.scale = 1;
            }
            _ => {}
        }
        parts
    }
}

fn tls_symbol(dag: &Dag, offset: Val) -> Symbol {
    let via = if dag[offset].tls_model() == TlsModel::LocalExec { Via::TpOff } else { Via::DtpOff };
    Symbol::global(GlobalId::from_u32(dag[offset].aux), via)
}

#[inline]
fn build(context: &mut Context, parts: Parts) -> Address {
    let dag = context.dag;
    let mut address = Address {
        base: Base::None,
        index: parts.index.map(register),
        symbol: parts.tls.map(|offset| tls_symbol(dag, offset)),
        disp: parts.disp,
        scale: parts.scale,
        mode: parts.segment,
    };
    let Some(base) = parts.base else { return address };
    address.base = match dag.op(base) {
        Op::FRAME_INDEX if i64::from(parts.disp).abs() < MAX_FRAME_OFFSET => {
            Base::Frame(FrameObject::from_u32(dag[base].aux))
        }
        Op::STACK_POINTER => Base::Reg(reg::RSP.into()),
        Op::GLOBAL_ADDRESS | Op::CONSTANT_POOL if parts.index.is_none() && parts.tls.is_none() => {
            let (symbol, offset) = context.symbol(base).expect("the leaf is a symbol");
            match offset
                .checked_add(parts.disp.into())
                .filter(|offset| offset.unsigned_abs() < MAX_SYMBOL_OFFSET as u64)
            {
                Some(offset) => return Address { mode: parts.segment, ..Address::pc_relative(symbol, offset as i32) },
                None => Base::Reg(register(base)),
            }
        }
        _ => Base::Reg(register(base)),
    };
    address
}

/// The address through which the context's access reaches `pointer`.
pub fn of_access(context: &mut Context, pointer: Val) -> Address {
    let segment = match context.access.map(|access| access.address_space) {
        Some(FS_SPACE) => FS,
        Some(GS_SPACE) => GS,
        _ => 0,
    };
    let parts = Finder { dag: context.dag, is_lea: false }.find(pointer, segment);
    build(context, parts)
}

/// The address that is `value`, if `lea` does the work of more than one other instruction.
pub fn worth_lea(context: &mut Context, value: Val) -> Option<Address> {
    let dag = context.dag;
    let may_be_part =
        |&operand: &Val| !matches!(dag.op(operand), Op::COPY_FROM_REG | Op::CONSTANT | Op::LOAD | Op::CALL);
    if dag.op(value) != nodes::SCALE && !dag.operands(value).iter().any(may_be_part) {
        return None;
    }
    let parts = Finder { dag, is_lea: true }.find(value, 0);
    let base = parts.base.map_or(0, |base| match dag.op(base) {
        Op::FRAME_INDEX | Op::STACK_POINTER => 3,
        Op::GLOBAL_ADDRESS | Op::CONSTANT_POOL if parts.index.is_none() => 3,
        _ => 1,
    });
    let others = [parts.index.is_some(), parts.scale > 1, parts.disp != 0, parts.tls.is_some(), parts.tls.is_some()];
    let worth = base + others.into_iter().filter(|&present| present).count() > 2;
    (worth && parts.base != Some(value)).then(|| build(context, parts))
}

/// The address that a node without operands stands for.
pub fn of_leaf(context: &mut Context, leaf: Val) -> Option<Address> {
    let node = &context.dag[leaf];
    Some(match node.op {
        Op::FRAME_INDEX => Address::frame(FrameObject::from_u32(node.aux), 0),
        nodes::TLS_OFFSET => Address { symbol: Some(tls_symbol(context.dag, leaf)), ..Address::default() },
        nodes::GOT_START => Address::pc_relative(context.function.external("_GLOBAL_OFFSET_TABLE_"), 0),
        nodes::TLS_CALLEE => {
            let via = if node.tls_model() == TlsModel::GeneralDynamic { Via::TlsGd } else { Via::TlsLd };
            Address::pc_relative(Symbol::global(GlobalId::from_u32(node.aux), via), 0)
        }
        _ => {
            let (symbol, offset) = context.symbol(leaf)?;
            Address::pc_relative(symbol, offset.try_into().ok()?)
        }
    })
}

/// Where the address that `leaf` stands for is stored.
pub fn of_entry(context: &mut Context, leaf: Val) -> Option<Address> {
    let node = &context.dag[leaf];
    let symbol = match node.op {
        Op::GLOBAL_GOT_ADDRESS => Symbol::global(GlobalId::from_u32(node.aux), Via::Got),
        nodes::TLS_GOT_OFFSET => Symbol::global(GlobalId::from_u32(node.aux), Via::GotTpOff),
        Op::EXTERNAL_SYMBOL => context.symbol(leaf)?.0.with_via(Via::Got),
        // The thread's control block starts with its own address.
        Op::THREAD_POINTER => return Some(Address { mode: FS, ..Address::default() }),
        _ => return None,
    };
    Some(Address::pc_relative(symbol, 0))
}

/// Lowers a `GLOBAL_LARGE_ADDRESS`.
pub fn large(dag: &mut Dag, node: NodeId) -> Val {
    let is_pic = dag[node].data;
    let symbol = dag.intern(nodes::WIDE_SYMBOL, &[Vt::PTR], &[], is_pic, dag[node].aux, NodeFlags::empty()).value();
    if is_pic == 0 {
        return symbol;
    }
    let table = dag.multi(nodes::GOT_START, &[Vt::PTR], &[], 0).value();
    dag.binary(Op::ADD, table, symbol)
}

/// The immediate that a `WIDE_SYMBOL` stands for.
pub fn wide_symbol(dag: &Dag, value: Val) -> Symbol {
    let via = if dag[value].data == 0 { Via::Direct } else { Via::GotOff };
    Symbol::global(GlobalId::from_u32(dag[value].aux), via)
}
