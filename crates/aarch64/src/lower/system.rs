//! Jump tables, frames, thread-locals, compare-and-exchange, and system registers.

use limpid_dag::{
    AsmOperand, AsmRegisters, Cond, Dag, InlineAsm, MemRef, NodeFlags, NodeId, Op, Ordering, Site, TlsModel, Val, Vals,
    Vt,
};
use limpid_mc::{Preserved, RegSet};
use limpid_target::Error;
use smallvec::smallvec;

use super::constraints::INTEGER;
use super::{machine, nodes};
use crate::isa::reg::{self, v, x};
use crate::isa::{Names, op};

/// Where the rounding mode is in `fpcr`. Its values are those of `FLT_ROUNDS`, less one.
const ROUNDING_SHIFT: u64 = 22;

pub fn lower(dag: &mut Dag, node: NodeId) -> Result<Vals, Error> {
    let depth = dag[node].data;
    let value = match dag.op(node) {
        Op::BR_JT => dag.jump_through_table(node, nodes::JUMP_TABLE),
        Op::GLOBAL_TLS_ADDRESS => thread_local(dag, node),
        Op::FRAMEADDR => dag.frame_address(depth),
        Op::ADDROFRETURNADDR => dag.return_slot(0),
        Op::RETURNADDR => {
            let slot = dag.return_slot(depth);
            let saved = dag.load(Val::ENTRY, slot, MemRef::new(Vt::PTR, 8));
            machine(dag, op::XPACI_LR, Vt::PTR, &[saved], &[])
        }
        Op::ATOMIC_CMP_SWAP => return Ok(compare_and_swap(dag, node)),
        Op::ATOMIC_LOAD => return Ok(load_pair(dag, node)),
        Op::ATOMIC_STORE => store_pair(dag, node),
        Op::READCYCLECOUNTER => {
            return Ok(read_register(dag, dag.operand(node, 0), "cntvct_el0").into_iter().collect());
        }
        Op::GET_ROUNDING => {
            let [control, chain] = read_register(dag, dag.operand(node, 0), "fpcr");
            let mode = dag.binary_imm(Op::SRL, control, ROUNDING_SHIFT);
            let mode = dag.binary_imm(Op::ADD, mode, 1);
            let mode = dag.binary_imm(Op::AND, mode, 3);
            return Ok(smallvec![dag.zext_or_trunc(mode, dag[node].vt), chain]);
        }
        Op::SET_ROUNDING => set_rounding(dag, node),
        _ => return Err(Error::unsupported("__builtin_setjmp and __builtin_longjmp on AArch64")),
    };
    Ok(smallvec![value])
}

fn thread_local(dag: &mut Dag, node: NodeId) -> Val {
    let global = dag[node].aux;
    let thread = dag.node(Op::THREAD_POINTER, Vt::PTR, &[]);
    let about_global = |dag: &mut Dag, op, operands: &[Val]| {
        dag.intern(op, &[Vt::PTR], operands, 0, global, NodeFlags::empty()).value()
    };
    let offset = match dag[node].tls_model() {
        TlsModel::LocalExec => return about_global(dag, nodes::TLS_LOCAL, &[thread]),
        TlsModel::InitialExec => about_global(dag, nodes::TLS_GOT_OFFSET, &[]),
        TlsModel::GeneralDynamic | TlsModel::LocalDynamic => {
            let callee = about_global(dag, nodes::TLS_CALLEE, &[]);
            let preserved = Preserved::whole(RegSet::range(x(2), v(31)).without(reg::LR));
            let site = Site { outputs: smallvec![reg::X0], preserved, ..Site::default() };
            dag.site_node(Op::CALL, &[Vt::PTR, Vt::CHAIN], &[Val::ENTRY, callee], site).value()
        }
    };
    dag.binary(Op::ADD, thread, offset)
}

fn compare_and_swap(dag: &mut Dag, node: NodeId) -> Vals {
    let [chain, address, expected, new] = dag.args(node);
    let vt = dag[node].vt;
    let memory = *dag.mem(node);
    let (old, chain) = if vt == Vt::I128 {
        let mut halves = |value| [0, 1].map(|half| dag.node_with(Op::EXTRACT_ELEMENT, Vt::I64, &[value], half));
        let operands = [[chain, address], halves(expected), halves(new)].concat();
        let swap = dag.memory_node(nodes::CMPXCHG_PAIR, &[Vt::I64, Vt::I64, Vt::I32, Vt::CHAIN], &operands, memory, 0);
        (dag.node(Op::BUILD_PAIR, vt, &[swap.result(0), swap.result(1)]), swap.result(3))
    } else {
        let swap = dag.memory_node(nodes::CMPXCHG, &[vt, Vt::CHAIN], &[chain, address, expected, new], memory, 0);
        (swap.result(0), swap.result(1))
    };
    smallvec![old, dag.setcc_as(dag.vt(node.result(1)), old, expected, Cond::Eq), chain]
}

/// A 16-byte access as assembly, which no pass splits.
fn pair_access(template: &str, operands: [AsmOperand; 3]) -> InlineAsm {
    InlineAsm {
        template: template.into(),
        operands: operands.into(),
        types: vec![Vt::I64; 3],
        has_side_effects: true,
        clobbers_memory: true,
        ..InlineAsm::default()
    }
}

/// With LSE2 the access is atomic by itself, but only barriers order it.
fn load_pair(dag: &mut Dag, node: NodeId) -> Vals {
    let template = match dag.mem(node).ordering {
        // The first barrier keeps it after an earlier `stlr`.
        Ordering::SeqCst => "dmb ish\nldp $0, $1, [$2]\ndmb ish",
        Ordering::Acquire => "ldp $0, $1, [$2]\ndmb ishld",
        _ => "ldp $0, $1, [$2]",
    };
    let allowed = AsmRegisters::Any(INTEGER);
    let [low, high] = [0, 1].map(|result| AsmOperand::Output { result, allowed, early_clobber: false });
    let asm = pair_access(template, [low, high, AsmOperand::Input { operand: 1, allowed }]);
    let load = dag.asm_node(&[Vt::I64, Vt::I64, Vt::CHAIN], &dag.args::<2>(node), asm);
    smallvec![dag.node(Op::BUILD_PAIR, Vt::I128, &[load.result(0), load.result(1)]), load.result(2)]
}

fn store_pair(dag: &mut Dag, node: NodeId) -> Val {
    let template = match dag.mem(node).ordering {
        Ordering::SeqCst => "dmb ish\nstp $0, $1, [$2]\ndmb ish",
        Ordering::Release => "dmb ish\nstp $0, $1, [$2]",
        _ => "stp $0, $1, [$2]",
    };
    let [chain, value, address] = dag.args(node);
    let [low, high] = [0, 1].map(|half| dag.node_with(Op::EXTRACT_ELEMENT, Vt::I64, &[value], half));
    let inputs = [1, 2, 3].map(|operand| AsmOperand::Input { operand, allowed: AsmRegisters::Any(INTEGER) });
    dag.asm_node(&[Vt::CHAIN], &[chain, low, high, address], pair_access(template, inputs)).value()
}

/// What reads a system register into `$0`, or writes `$0` to it. The name may be its five numbers, as in `3:3:4:4:0`.
pub fn register_access(name: &str, writes: bool) -> Option<InlineAsm> {
    let names = Names::SystemRegister;
    let number =
        names.parse(name.as_bytes()).or_else(|| names.parse(format!("s{}", name.replace(':', "_")).as_bytes()));
    let name = names.spell(number?)?;
    let allowed = AsmRegisters::Any(INTEGER);
    let (template, operand) = match writes {
        true => (format!("msr {name}, $0"), AsmOperand::Input { operand: 1, allowed }),
        false => (format!("mrs $0, {name}"), AsmOperand::Output { result: 0, allowed, early_clobber: false }),
    };
    let template = template.into_bytes();
    let operands = vec![operand];
    let types = vec![Vt::I64];
    Some(InlineAsm { template, operands, types, has_side_effects: true, ..InlineAsm::default() })
}

/// Gives the value and the chain.
fn read_register(dag: &mut Dag, chain: Val, name: &str) -> [Val; 2] {
    let node = dag.asm_node(&[Vt::I64, Vt::CHAIN], &[chain], register_access(name, false).expect("the name is known"));
    [node.result(0), node.result(1)]
}

fn set_rounding(dag: &mut Dag, node: NodeId) -> Val {
    let [control, chain] = read_register(dag, dag.operand(node, 0), "fpcr");
    let mode = dag.zext_or_trunc(dag.operand(node, 1), Vt::I64);
    let mode = dag.binary_imm(Op::ADD, mode, 3);
    let mode = dag.binary_imm(Op::AND, mode, 3);
    let mode = dag.binary_imm(Op::SHL, mode, ROUNDING_SHIFT);
    let rest = dag.binary_imm(Op::AND, control, !(3 << ROUNDING_SHIFT));
    let control = dag.binary(Op::OR, rest, mode);
    dag.asm_node(&[Vt::CHAIN], &[chain, control], register_access("fpcr", true).expect("the name is known")).value()
}
