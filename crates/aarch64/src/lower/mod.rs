//! AArch64's part in the selection DAG: what is legal, how the rest is rewritten, and the matchers that the rules call.
//!
//! The rules themselves, and the declarations of the target's nodes, are in `rules/`. `i8` and `i16` are legal types
//! whose upper bits are undefined; what would read those bits is done in 32. Only 128-bit vectors are legal.

mod actions;
mod address;
mod carry;
mod compare;
mod constraints;
mod intrinsics;
mod matchers;
mod rules;
mod scalar;
mod shuffle;
mod system;
mod vector;
mod widen;

use limpid_dag::legalize::split_misaligned;
use limpid_dag::select::Selection;
use limpid_dag::{
    Action, AddressMode, AsmConstraint, Conventions, Dag, InlineAsm, Level, Lowering, NodeId, Op, Trampoline, Val,
    Vals, Vt, VtSet,
};
use limpid_mc::{Opcode, PhysReg, RegSet};
use limpid_target::Error;
use smallvec::smallvec;

use crate::abi::AArch64Abi;
use crate::isa::{Features, desc_of, reg};
use rules::nodes;

const SCALARS: VtSet = VtSet::of(&[Vt::I8, Vt::I16, Vt::I32, Vt::I64, Vt::F32, Vt::F64, Vt::F128]);
const LEGAL_TYPES: VtSet =
    SCALARS.union(VtSet::of(&[Vt::V16I8, Vt::V8I16, Vt::V4I32, Vt::V2I64, Vt::V4F32, Vt::V2F64]));

/// The AArch64 target for one function.
#[derive(Clone, Copy)]
pub struct AArch64Lowering {
    pub features: Features,
    pub abi: AArch64Abi,
    /// Whether integer code may use vector registers.
    pub implicit_float: bool,
}

/// A node that is the instruction `opcode`, with its register inputs and then its immediates.
fn machine(dag: &mut Dag, opcode: Opcode, vt: Vt, registers: &[Val], immediates: &[u64]) -> Val {
    let mut inputs = Vals::from_slice(registers);
    inputs.extend(immediates.iter().map(|&value| dag.target_constant(Vt::I64, value)));
    dag.multi(Op::machine(opcode.0), &[vt], &inputs, 0).value()
}

/// The same vector register as another type.
fn reinterpret(dag: &mut Dag, value: Val, vt: Vt) -> Val {
    let value = if dag.op(value) == nodes::REINTERPRET { dag.operand(value, 0) } else { value };
    if dag.vt(value) == vt { value } else { dag.multi(nodes::REINTERPRET, &[vt], &[value], 0).value() }
}

/// The one of `choices` that is for lanes of `bits` bits, counting from 8.
fn by_width<const N: usize>(bits: u32, choices: [Opcode; N]) -> Opcode {
    choices[bits.ilog2() as usize - 3]
}

impl AArch64Lowering {
    #[inline]
    fn has_neon(&self) -> bool {
        !self.features.contains(Features::NO_NEON)
    }
}

impl Lowering for AArch64Lowering {
    fn selection(&self) -> &dyn Selection {
        self
    }

    fn conventions(&self) -> &dyn Conventions {
        &self.abi
    }

    fn legal_types(&self) -> VtSet {
        if self.has_neon() { LEGAL_TYPES } else { SCALARS }
    }

    fn bool_type(&self) -> Vt {
        Vt::I8
    }

    fn shift_amount_type(&self) -> Vt {
        Vt::I8
    }

    fn action(&self, op: Op, vt: Vt) -> Action {
        match op {
            Op::LOAD | Op::STORE if self.has_strict_alignment() => Action::Custom,
            _ if vt.is_vector() => actions::vector(op, vt),
            Op::FCOPYSIGN | Op::FNEG | Op::FABS if !self.has_neon() && (op == Op::FCOPYSIGN || vt == Vt::F128) => {
                Action::Expand
            }
            Op::CTPOP if !self.implicit_float => Action::Expand,
            _ => actions::scalar(op, vt),
        }
    }

    fn lower(&self, dag: &mut Dag, node: NodeId) -> Result<Option<Vals>, Error> {
        let value = match dag.op(node) {
            Op::LOAD | Op::STORE => return Ok(Some(split_misaligned(dag, node))),
            Op::BRCOND => Some(compare::branch(dag, node)),
            Op::SELECT if dag[node].vt == Vt::F128 && !self.has_neon() => {
                let [condition, if_true, if_false] = dag.args(node);
                let [if_true, if_false] = [if_true, if_false].map(|value| dag.bitcast(value, Vt::I128));
                let chosen = dag.select(condition, if_true, if_false);
                Some(dag.bitcast(chosen, Vt::F128))
            }
            Op::SELECT => Some(compare::select(dag, node)),
            Op::FCOPYSIGN | Op::FNEG | Op::FABS => Some(vector::change_sign(dag, node)),
            Op::SADDO | Op::UADDO | Op::SSUBO | Op::USUBO => return Ok(Some(carry::arithmetic(dag, node))),
            Op::UADDO_CARRY | Op::USUBO_CARRY | Op::SADDO_CARRY | Op::SSUBO_CARRY => {
                return Ok(Some(carry::arithmetic(dag, node)));
            }
            Op::MUL if dag[node].vt.is_vector() => widen::multiply(self, dag, node),
            Op::SETCCCARRY => Some(carry::compare_high(dag, node)),
            op if op >= Op::ATOMIC_LOAD || op == Op::GLOBAL_TLS_ADDRESS => return system::lower(dag, node).map(Some),
            _ if dag[node].vt.is_vector() || dag.operands(node).iter().any(|&value| dag.vt(value).is_vector()) => {
                vector::lower(dag, node)
            }
            Op::SETCC => Some(compare::set(dag, node)),
            _ => scalar::lower(dag, node),
        };
        Ok(value.map(|value| smallvec![value]))
    }

    fn combine(&self, dag: &mut Dag, node: NodeId, _: Level) -> Option<(&'static str, Vals)> {
        let (name, value) = match dag.op(node) {
            nodes::TO_CARRY | nodes::TO_BORROW => ("reuse-carry", carry::reuse(dag, node)?),
            _ => ("reuse-flags", compare::reuse_flags(dag, node)?),
        };
        Some((name, smallvec![value]))
    }

    fn op_name(&self, op: Op) -> &'static str {
        match op.0.checked_sub(Op::FIRST_MACHINE) {
            Some(opcode) => desc_of(Opcode(opcode)).name,
            None => nodes::NAMES[usize::from(op.0 - Op::FIRST_TARGET)],
        }
    }

    fn known_zero_bits(&self, dag: &Dag, value: Val) -> u64 {
        if dag.op(value) == nodes::CSET { dag.vt(value).mask() & !1 } else { 0 }
    }

    fn is_legal_address(&self, mode: AddressMode, vt: Vt) -> bool {
        address::is_legal(mode, vt)
    }

    fn widest_memory_type(&self) -> Vt {
        if self.implicit_float { Vt::V2I64 } else { Vt::I64 }
    }

    fn has_strict_alignment(&self) -> bool {
        self.features.contains(Features::STRICT_ALIGN)
    }

    fn steps_pointers(&self) -> bool {
        true
    }

    fn is_cheap_shuffle(&self, vt: Vt, mask: &[i32]) -> bool {
        shuffle::is_one_instruction(vt, mask)
    }

    fn has_atomic(&self, op: Op, vt: Vt, _: bool) -> bool {
        match (op, vt) {
            (Op::ATOMIC_LOAD | Op::ATOMIC_STORE, Vt::I128) => self.features.contains(Features::LSE2),
            (Op::ATOMIC_CMP_SWAP, Vt::I128) => true,
            _ => matches!(vt, Vt::I8 | Vt::I16 | Vt::I32 | Vt::I64),
        }
    }

    fn lower_intrinsic(
        &self,
        dag: &mut Dag,
        name: &str,
        chain: &mut Val,
        arguments: &[Val],
        results: &[Vt],
    ) -> Result<Vals, Error> {
        if !self.has_neon()
            && ["llvm.aarch64.neon.", "llvm.aarch64.crypto.", "llvm.aarch64.sisd."]
                .iter()
                .any(|it| name.starts_with(it))
        {
            return Err(Error::unsupported(format!("{name} without the feature neon")));
        }
        intrinsics::Call { features: self.features, dag, chain, arguments, results }.lower(name)
    }

    fn exception_registers(&self) -> [PhysReg; 2] {
        [reg::X0, reg::X1]
    }

    fn asm_constraint(&self, code: &str, vt: Vt) -> Option<AsmConstraint> {
        constraints::parse(code, vt)
    }

    fn asm_flag_output(&self, code: &str, operand: usize, _: bool) -> Option<String> {
        constraints::flag_condition(code).map(|cond| format!("\n\tcset ${{{operand}:w}}, {}", cond.name()))
    }

    /// `ldr x15, nest; ldr x17, function; br x17`.
    fn trampoline(&self) -> &'static Trampoline {
        &Trampoline {
            code: &[(0, Vt::I32, 0x5800_008f), (4, Vt::I32, 0x5800_00b1), (8, Vt::I32, 0xd61f_0220)],
            function_offset: 24,
            nest_offset: 16,
            flushed_bytes: 12,
        }
    }

    fn system_register_access(&self, name: &str, writes: bool) -> Option<InlineAsm> {
        system::register_access(name, writes)
    }

    fn named_registers(&self, name: &str) -> RegSet {
        constraints::named_register(name).into_iter().collect()
    }
}
