//! Jump tables, and the operations that walk or swap stack frames.

use limpid_dag::{AsmOperand, AsmRegisters, Dag, InlineAsm, MemRef, NodeId, Op, Val, Vals, Vt};
use limpid_mc::RegSet;
use smallvec::smallvec;

use super::nodes;
use crate::isa::reg;

/// The bit of a prefetch's `data` that names the data cache.
const DATA_CACHE: u64 = 8;

/// Without a shadow stack `rdsspq` does nothing, as does `endbr64` where branches are not tracked.
const SET_JUMP: &str = "leaq 1f(%rip), %rax
    movq %rax, 8(%rdi)
    xorl %eax, %eax
    rdsspq %rax
    movq %rax, 24(%rdi)
    xorl %eax, %eax
    jmp 2f
1:  endbr64
    movl $$1, %eax
2:";

/// It first pops the shadow stack, if there is one, down to where it was.
const LONG_JUMP: &str = "movl $$1, %ecx
1:  xorl %eax, %eax
    rdsspq %rax
    testq %rax, %rax
    jz 2f
    cmpq 24(%rdi), %rax
    jae 2f
    incsspq %rcx
    jmp 1b
2:  movq (%rdi), %rbp
    movq 16(%rdi), %rsp
    jmpq *8(%rdi)";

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

/// `__builtin_setjmp` and `__builtin_longjmp`. The buffer holds the frame pointer, where to go on, the stack pointer
/// and the shadow stack's, of which the front end stores the first and the third. Nothing else survives the jump.
fn non_local_jump(dag: &mut Dag, node: NodeId) -> Vals {
    let buffer = AsmOperand::Input { operand: 1, allowed: AsmRegisters::Fixed(reg::RDI) };
    let mut asm = InlineAsm { has_side_effects: true, clobbers_memory: true, ..InlineAsm::default() };
    if dag.op(node) == Op::EH_SJLJ_SETJMP {
        asm.template = SET_JUMP.into();
        asm.operands = vec![
            AsmOperand::Output { result: 0, allowed: AsmRegisters::Fixed(reg::RAX), early_clobber: false },
            buffer,
        ];
        asm.clobbers = RegSet::range(reg::RCX, reg::XMM15).without(reg::RSP).without(reg::RBP);
    } else {
        asm.template = LONG_JUMP.into();
        asm.operands = vec![buffer];
    }
    asm.types = vec![Vt::I64; asm.operands.len()];
    let types = dag.types(node).to_vec();
    let jump = dag.asm_node(&types, &dag.args::<2>(node), asm);
    dag.results(jump)
}
