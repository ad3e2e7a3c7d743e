//! Jump tables, and the operations that walk or swap stack frames.

use limpid_codegen::dag::{AsmOperand, AsmPlace, Dag, InlineAsm, MemRef, NodeId, Op, Val, Vals, Vt};
use limpid_codegen::mc::RegSet;
use smallvec::smallvec;

use super::nodes;
use crate::isa::reg;

/// The bit of a prefetch's `data` that names the data cache.
const DATA_CACHE: u64 = 8;

pub fn lower(dag: &mut Dag, node: NodeId) -> Vals {
    let data = dag[node].data;
    let value = match dag.op(node) {
        Op::BR_JT => dag.jump_through_table(node, nodes::JUMP_TABLE),
        Op::PREFETCH if data & DATA_CACHE == 0 => dag.operand(node, 0),
        Op::PREFETCH => node.value(),
        Op::FRAMEADDR => dag.frame_address(data),
        Op::RETURNADDR => {
            let slot = if data == 0 { dag.node(Op::ADDROFRETURNADDR, Vt::PTR, &[]) } else { dag.return_slot(data) };
            dag.load(Val::ENTRY, slot, MemRef::new(Vt::PTR, 8))
        }
        _ => return non_local_jump(dag, node),
    };
    smallvec![value]
}

/// `__builtin_setjmp` and `__builtin_longjmp`. The buffer holds the frame pointer, where to go on, and the stack
/// pointer, of which the front end stores the first and the last. Nothing else survives the jump.
fn non_local_jump(dag: &mut Dag, node: NodeId) -> Vals {
    let buffer = AsmOperand::Input { operand: 1, place: AsmPlace::Fixed(reg::RDI) };
    let mut asm = InlineAsm { has_side_effects: true, clobbers_memory: true, ..InlineAsm::default() };
    if dag.op(node) == Op::EH_SJLJ_SETJMP {
        asm.template =
            b"leaq 1f(%rip), %rax\nmovq %rax, 8(%rdi)\nxorl %eax, %eax\njmp 2f\n1: movl $$1, %eax\n2:".to_vec();
        asm.operands =
            vec![AsmOperand::Output { result: 0, place: AsmPlace::Fixed(reg::RAX), early_clobber: false }, buffer];
        asm.clobbers = RegSet::range(reg::RCX, reg::XMM15).without(reg::RSP).without(reg::RBP);
    } else {
        asm.template = b"movq (%rdi), %rbp\nmovq 16(%rdi), %rsp\njmpq *8(%rdi)".to_vec();
        asm.operands = vec![buffer];
    }
    asm.types = vec![Vt::I64; asm.operands.len()];
    let types = dag.types(node).to_vec();
    let jump = dag.asm_node(&types, &dag.args::<2>(node), asm);
    dag.results(jump)
}
