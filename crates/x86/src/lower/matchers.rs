//! What the selector asks of x86: the matchers that the rules declare, encodings, and redundant comparisons.

use limpid_dag::select::table::RuleSet;
use limpid_dag::select::{Comparison, Context, Selection, operand};
use limpid_dag::{Dag, Extension, Lowering, MemFlags, MemRef, Op, Ordering, Val, Vt};
use limpid_mc::{Opcode, RegSet};
use limpid_mir::{Address, MInst, MachineFunction, Operand, Via};

use super::rules::{Matcher, RULES};
use super::{X86Lowering, address, nodes};
use crate::isa::{Cond, Kind, Row, desc_of, op, reg};

/// Whether the instruction that makes `value` clears the rest of its register. A `cmov` does, but may become a branch.
fn is_clean(dag: &Dag, value: Val) -> bool {
    let node = &dag[value];
    match node.op {
        Op::LOAD if node.vt != Vt::I32 => matches!(node.extension(), Extension::None | Extension::Zero),
        _ if dag.vt(value) != Vt::I32 => false,
        Op::ADD
        | Op::SUB
        | Op::MUL
        | Op::AND
        | Op::OR
        | Op::XOR
        | Op::SHL
        | Op::SRL
        | Op::SRA
        | Op::ROTL
        | Op::ROTR => true,
        Op::LOAD | Op::ZERO_EXTEND | Op::SIGN_EXTEND | Op::SIGN_EXTEND_INREG | Op::UDIVREM | Op::SDIVREM => true,
        Op::BSWAP | Op::CTPOP | Op::CTLZ | Op::CTTZ | Op::CTLZ_ZERO_UNDEF | Op::CTTZ_ZERO_UNDEF | Op::FP_TO_SINT => {
            true
        }
        nodes::ADD | nodes::SUB | nodes::ADC | nodes::SBB | nodes::SMUL | nodes::SCALE | nodes::CARRY_MASK => true,
        op => op.is_machine(),
    }
}

/// `count`, less whatever leaves the bits in `mask` as they are.
fn strip_count(dag: &Dag, mut count: Val, mask: u64) -> Val {
    loop {
        let constant = || dag.as_constant(dag.operand(count, 1)).map(|constant| constant & mask);
        match dag.op(count) {
            Op::TRUNCATE | Op::ZERO_EXTEND | Op::ANY_EXTEND | Op::SIGN_EXTEND => {}
            Op::AND if constant() == Some(mask) => {}
            Op::ADD if constant() == Some(0) => {}
            _ => return count,
        }
        count = dag.operand(count, 0);
    }
}

/// The number of the one bit that is set, if no sign-extended immediate can stand for it.
fn high_bit(bits: u64) -> Option<Operand> {
    (bits.is_power_of_two() && bits >= 1 << 31).then(|| Operand::Imm(bits.trailing_zeros().into()))
}

/// The width in bytes of an instruction that sets the zero and sign flags by its result.
fn width_of_tested_result(opcode: Opcode, operands: &[Operand]) -> Option<u8> {
    let row = (!opcode.is_generic()).then(|| Row::of(opcode))?;
    let describes_result = match row.intel() {
        "add" | "sub" | "and" | "or" | "xor" | "neg" | "inc" | "dec" | "adc" | "sbb" | "andn" | "blsr" | "blsi" => true,
        // A count of zero leaves the flags alone.
        "shl" | "shr" | "sar" => operands.get(2).and_then(Operand::imm).is_some_and(|count| count & 31 != 0),
        _ => false,
    };
    match row.forms().first()?.kind {
        Kind::Gpr(width) if describes_result => Some(width),
        _ => None,
    }
}

impl Selection for X86Lowering {
    fn rules(&self) -> &'static RuleSet {
        &RULES
    }

    fn feature_bits(&self) -> u64 {
        self.features.bits().into()
    }

    fn all_registers(&self) -> RegSet {
        RegSet::range(reg::RAX, reg::XMM15)
    }

    fn node_name(&self, op: Op) -> &'static str {
        self.op_name(op)
    }

    fn match_operand(&self, matcher: u8, context: &mut Context, value: Val) -> Option<Operand> {
        let dag = context.dag;
        let holds = |condition: bool| condition.then(|| operand(value));
        match Matcher::ALL[usize::from(matcher)] {
            Matcher::Addr => Some(Operand::Mem(address::of_access(context, value))),
            Matcher::Lea => address::worth_lea(context, value).map(Operand::Mem),
            Matcher::Place => address::of_leaf(context, value).map(Operand::Mem),
            Matcher::Far => Some(Operand::Symbol(address::wide_symbol(dag, value), 0)),
            Matcher::Entry => address::of_entry(context, value).map(Operand::Mem),
            Matcher::Direct => match dag.op(value) {
                Op::GLOBAL_ADDRESS => context.symbol(value),
                Op::EXTERNAL_SYMBOL if !self.libcalls_through_got => context.symbol(value),
                _ => None,
            }
            .map(|(symbol, offset)| Operand::Symbol(symbol.with_via(Via::Plt), offset)),
            Matcher::Frame => {
                context.function.frame.needs_frame_pointer = true;
                Some(Operand::Mem(Address::register(reg::RBP, 0)))
            }
            Matcher::ReturnSlot => {
                Some(Operand::Mem(Address::frame(context.function.frame.add_incoming(-8, 8, false), 0)))
            }
            Matcher::Trapcode => Some(Operand::Mem(Address { disp: dag[value].data as i32, ..Address::default() })),
            Matcher::Popped => {
                Some(dag.site(value.node()).popped_bytes.into()).filter(|&bytes| bytes != 0).map(Operand::Imm)
            }
            Matcher::U8 => u8::try_from(dag.as_constant(value)?).ok().map(|byte| Operand::Imm((byte as i8).into())),
            Matcher::U32 => u32::try_from(dag.as_constant(value)?).ok().map(|word| Operand::Imm((word as i32).into())),
            Matcher::Negated => {
                i32::try_from(dag.as_signed(value)?).ok()?.checked_neg().map(|k| Operand::Imm(k.into()))
            }
            Matcher::Bit => high_bit(dag.as_constant(value)?),
            Matcher::Hole => high_bit(!dag.as_constant(value)?),
            Matcher::Count32 => Some(operand(strip_count(dag, value, 31))),
            Matcher::Count64 => Some(operand(strip_count(dag, value, 63))),
            Matcher::Clean => holds(is_clean(dag, value)),
            Matcher::Carryless => {
                holds(!matches!(Cond::from_code(dag[value].data as u8), Cond::B | Cond::Ae | Cond::Be | Cond::A))
            }
            Matcher::Unused => holds(!dag.is_used(value)),
            Matcher::Ordered => holds(dag.mem(value).ordering == Ordering::SeqCst),
            Matcher::Zeros => holds(dag.is_zero(dag.peek_bitcasts(value))),
            Matcher::Ones => holds(dag.is_all_ones(dag.peek_bitcasts(value))),
            Matcher::Streaming => {
                let store = dag.mem(value);
                holds(store.flags.contains(MemFlags::NON_TEMPORAL) && store.align >= store.vt.bytes())
            }
        }
    }

    fn match_address(&self, context: &mut Context, pointer: Val) -> Address {
        address::of_access(context, pointer)
    }

    fn encoding(&self, opcode: Opcode) -> Opcode {
        self.features.form_of(opcode)
    }

    fn can_fold(&self, opcode: Opcode, load: &MemRef) -> bool {
        !Row::of(opcode).needs_alignment || load.align >= desc_of(opcode).mem_size.into()
    }

    fn has_compared(&self, function: &MachineFunction, writer: MInst, comparison: &Comparison) -> bool {
        let opcode = function[writer].opcode;
        let operands = function.operands(writer);
        let width = match comparison.opcode {
            op::TEST8rr => 1,
            op::TEST16rr => 2,
            op::TEST32rr => 4,
            op::TEST64rr => 8,
            compare => {
                let subtract = match compare {
                    op::CMP32rr => op::SUB32rr,
                    op::CMP64rr => op::SUB64rr,
                    _ => return false,
                };
                return opcode == subtract
                    && operands[1..].iter().map(Operand::reg).eq(comparison.operands.iter().map(Operand::reg));
            }
        };
        let Some(result) = operands.first().and_then(Operand::def) else { return false };
        // Logic clears the carry and overflow flags, as `test` does.
        comparison.operands == [Operand::Use(result); 2]
            && width_of_tested_result(opcode, operands) == Some(width)
            && (comparison.op != nodes::CMP || matches!(Row::of(opcode).intel(), "and" | "or" | "xor"))
    }
}
