//! What the selector asks of AArch64: the matchers that the rules declare.

use limpid_dag::select::table::RuleSet;
use limpid_dag::select::{Context, Selection, operand, register};
use limpid_dag::{Dag, Extension, Lowering, Op, Ordering, Val, Vt};
use limpid_ir::GlobalId;
use limpid_mc::RegSet;
use limpid_mir::{Address, Operand, Symbol, Via};

use super::rules::{Matcher, RULES};
use super::{AArch64Lowering, address, nodes, scalar};
use crate::isa::{Extend, Shift, extended, is_add_immediate, logical_immediate, reg, shifted};
use crate::machine::Atomic;

/// `brk` with this plus the kind of check is how sanitizers trap.
const SANITIZER_TRAP: u64 = 0x5500;

/// Whether the instruction that makes `value` clears the rest of its register.
fn is_clean(dag: &Dag, value: Val) -> bool {
    let node = &dag[value];
    match node.op {
        nodes::CSET => true,
        Op::LOAD if node.vt != Vt::I32 => matches!(node.extension(), Extension::None | Extension::Zero),
        _ if dag.vt(value) != Vt::I32 => false,
        Op::ADD | Op::SUB | Op::MUL | Op::AND | Op::OR | Op::XOR | Op::SHL | Op::SRL | Op::SRA | Op::ROTR => true,
        Op::LOAD | Op::ZERO_EXTEND | Op::SIGN_EXTEND | Op::SIGN_EXTEND_INREG | Op::UDIV | Op::SDIV => true,
        Op::BSWAP | Op::CTLZ | Op::CTTZ | Op::CTLZ_ZERO_UNDEF | Op::CTTZ_ZERO_UNDEF | Op::FP_TO_SINT => true,
        nodes::ADDS | nodes::SUBS | nodes::ADCS | nodes::SBCS | nodes::CSEL | nodes::CSETM | nodes::EXTRACT => true,
        op => op.is_machine(),
    }
}

/// `count`, less whatever leaves the bits in `mask` as they are.
fn strip_count(dag: &Dag, mut count: Val, mask: u64) -> Val {
    loop {
        match dag.op(count) {
            Op::TRUNCATE | Op::ZERO_EXTEND | Op::ANY_EXTEND | Op::SIGN_EXTEND => {}
            Op::AND if dag.as_constant(dag.operand(count, 1)).is_some_and(|constant| constant & mask == mask) => {}
            _ => return count,
        }
        count = dag.operand(count, 0);
    }
}

/// The constant amount of a shift, if it is within the width.
fn amount_of(dag: &Dag, shift: Val) -> Option<u32> {
    u32::try_from(dag.as_constant(dag.operand(shift, 1))?).ok().filter(|&amount| amount < dag.vt(shift).bits())
}

fn as_shifted(dag: &Dag, value: Val) -> Option<i64> {
    let kind = match dag.op(value) {
        Op::SHL => Shift::Lsl,
        Op::SRL => Shift::Lsr,
        Op::SRA => Shift::Asr,
        Op::ROTR => Shift::Ror,
        _ => return None,
    };
    Some(shifted(kind, amount_of(dag, value)?))
}

fn as_extended(dag: &Dag, value: Val) -> Option<i64> {
    let (value, amount) = match dag.op(value) {
        Op::SHL => (dag.operand(value, 0), amount_of(dag, value).filter(|&amount| amount <= 4)?),
        _ => (value, 0),
    };
    let kinds = match dag.op(value) {
        Op::SIGN_EXTEND => [Extend::Sxtb, Extend::Sxth, Extend::Sxtw],
        Op::ZERO_EXTEND => [Extend::Uxtb, Extend::Uxth, Extend::Uxtw],
        _ => return None,
    };
    Some(extended(*kinds.get(dag.vt(dag.operand(value, 0)).bytes().ilog2() as usize)?, amount))
}

/// Of a narrow constant only the low bits count, so they may be extended either way.
fn as_logical(dag: &Dag, value: Val) -> Option<i64> {
    let choices = [dag.as_constant(value)? as i64, dag.as_signed(value)?];
    let size = dag.vt(value).bytes().max(4) as u8;
    choices.into_iter().find(|&bits| logical_immediate(bits, size).is_some())
}

fn field_width(dag: &Dag, masked: Val) -> Option<i64> {
    let [shift, mask] = (dag.op(masked) == Op::AND).then(|| dag.args(masked))?;
    let width = dag.as_constant(mask)?.checked_add(1).filter(|next| next.is_power_of_two())?.ilog2();
    let start = amount_of(dag, Some(shift).filter(|&shift| dag.op(shift) == Op::SRL)?)?;
    (width > 0).then(|| width.min(dag.vt(masked).bits() - start).into())
}

/// `prfm`'s operand: the kind of access, the cache level, and whether the data is used only once.
fn prefetch_operand(data: u64) -> i64 {
    let locality = data & 3;
    let writes = data & 4 != 0;
    let is_data = data & 8 != 0;
    let kind = if writes { 2 } else { u64::from(!is_data) };
    (kind << 3 | if locality == 0 { 1 } else { (3 - locality) << 1 }) as i64
}

impl Selection for AArch64Lowering {
    fn rules(&self) -> &'static RuleSet {
        &RULES
    }

    fn feature_bits(&self) -> u64 {
        self.features.bits().into()
    }

    fn all_registers(&self) -> RegSet {
        RegSet::range(reg::X0, reg::v(31))
    }

    fn node_name(&self, op: Op) -> &'static str {
        self.op_name(op)
    }

    fn match_operand(&self, matcher: u8, context: &mut Context, value: Val) -> Option<Operand> {
        let dag = context.dag;
        let holds = |condition: bool| condition.then(|| operand(value));
        let immediate = match Matcher::ALL[usize::from(matcher)] {
            Matcher::Addr => return Some(Operand::Mem(address::of_access(context, value))),
            Matcher::Base => return Some(Operand::Mem(self.match_address(context, value))),
            Matcher::Near => return Some(Operand::Mem(address::of_prefetch(dag, value))),
            Matcher::Place => return address::of_place(context, value).map(Operand::Mem),
            Matcher::Entry => return address::of_entry(context, value).map(Operand::Mem),
            Matcher::Frame => {
                context.function.frame.needs_frame_pointer = true;
                return Some(Operand::Mem(Address::register(reg::FP, 0)));
            }
            Matcher::Direct => {
                let (symbol, offset) = match dag.op(value) {
                    Op::GLOBAL_ADDRESS | Op::EXTERNAL_SYMBOL => context.symbol(value)?,
                    nodes::TLS_CALLEE => (Symbol::global(GlobalId::from_u32(dag[value].aux), Via::Direct), 0),
                    _ => return None,
                };
                return Some(Operand::Symbol(symbol, offset));
            }
            Matcher::Count32 => return Some(operand(strip_count(dag, value, 31))),
            Matcher::Count64 => return Some(operand(strip_count(dag, value, 63))),
            Matcher::Clean => return holds(is_clean(dag, value)),
            Matcher::Relaxed => {
                return holds(matches!(dag.mem(value).ordering, Ordering::Unordered | Ordering::Monotonic));
            }
            Matcher::Zeros => return holds(dag.is_zero(dag.peek_bitcasts(value))),
            Matcher::Ones => return holds(dag.is_all_ones(dag.peek_bitcasts(value))),
            Matcher::Added => dag.as_signed(value).filter(|&constant| is_add_immediate(constant)),
            Matcher::Negated => {
                dag.as_signed(value)?.checked_neg().filter(|&negated| negated > 0 && is_add_immediate(negated))
            }
            Matcher::Logical => as_logical(dag, value),
            Matcher::Amount32 => dag.as_constant(value).map(|amount| amount as i64 & 31),
            Matcher::Amount64 => dag.as_constant(value).map(|amount| amount as i64 & 63),
            Matcher::Shifted => as_shifted(dag, value),
            Matcher::Extended => as_extended(dag, value),
            Matcher::Field => field_width(dag, value),
            Matcher::Lane => Some(dag[value].data as i64),
            Matcher::Fmov => scalar::fmov_operand(dag, value),
            Matcher::Prefetch => Some(prefetch_operand(dag[value].data)),
            Matcher::Trapcode => Some((SANITIZER_TRAP | dag[value].data & 0xff) as i64),
            Matcher::Popped => Some(dag.site(value.node()).popped_bytes.into()).filter(|&bytes| bytes != 0),
            Matcher::Atomic => Some(Atomic::pack(dag.op(value), dag.mem(value))),
        };
        immediate.map(Operand::Imm)
    }

    /// No instruction folds a load, and inline assembly takes only a base.
    fn match_address(&self, _: &mut Context, pointer: Val) -> Address {
        Address::register(register(pointer), 0)
    }
}
