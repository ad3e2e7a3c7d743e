//! x86's part in the selection DAG: what is legal, how the rest is rewritten, and the matchers that the rules call.
//!
//! The rules themselves, and the declarations of the target's nodes, are in `rules/`. `x86_fp80` and `fp128` are
//! legal types that live in vector registers; `half` and `bfloat` are not.

mod actions;
mod address;
mod atomic;
mod carry;
mod combine;
mod compare;
mod constraints;
mod float;
mod frame;
mod intrinsics;
mod matchers;
mod multiply;
mod rules;
mod tls;
mod update;
mod vector;
mod x87;

use limpid_dag::select::Selection;
use limpid_dag::{
    Action, AddressMode, AsmConstraint, Conventions, Dag, Extension, Level, Lowering, NodeId, Op, StackOperand,
    Trampoline, Val, Vals, Vt, VtSet,
};
use limpid_ir::{AttrKind, AttrSet};
use limpid_mc::{Opcode, PhysReg, RegSet};
use limpid_target::{Error, Options};
use smallvec::smallvec;

use crate::abi::X86Abi;
use crate::isa::{Features, desc_of, reg};
use rules::nodes;

const SCALARS: VtSet = VtSet::of(&[Vt::I8, Vt::I16, Vt::I32, Vt::I64, Vt::F32, Vt::F64, Vt::F80, Vt::F128]);

/// The x86-64 target for one function.
#[derive(Clone, Copy)]
pub struct X86Lowering {
    pub features: Features,
    legal_types: VtSet,
    /// Whether integer code may use vector registers.
    implicit_float: bool,
    abi: X86Abi,
    libcalls_through_got: bool,
    tls_descriptors: bool,
}

/// A node that is the instruction `opcode`. `inputs` are its inputs in the table's order, with a constant for an
/// immediate and a pointer for an address. The selector folds loads into it, and takes its VEX twin.
fn machine(dag: &mut Dag, opcode: Opcode, vt: Vt, inputs: &[Val]) -> Val {
    dag.multi(Op::machine(opcode.0), &[vt], inputs, 0).value()
}

/// Likewise for an instruction that has effects and no result. Returns the new chain.
fn machine_effect(dag: &mut Dag, opcode: Opcode, chain: Val, inputs: &[Val]) -> Val {
    let operands: Vals = std::iter::once(chain).chain(inputs.iter().copied()).collect();
    dag.effect(Op::machine(opcode.0), &operands, 0, 0)
}

/// The same vector register as another type.
fn reinterpret(dag: &mut Dag, value: Val, vt: Vt) -> Val {
    let value = if dag.op(value) == nodes::REINTERPRET { dag.operand(value, 0) } else { value };
    if dag.vt(value) == vt { value } else { dag.multi(nodes::REINTERPRET, &[vt], &[value], 0).value() }
}

impl X86Lowering {
    pub fn new(features: Features, options: &Options, attrs: &AttrSet) -> Self {
        let implicit_float = !attrs.has(AttrKind::NoImplicitFloat);
        let legal_types = SCALARS.union(vector::legal_types(features));
        let abi = X86Abi::new(features, options);
        Self {
            features,
            legal_types,
            implicit_float,
            abi,
            libcalls_through_got: options.libcalls_through_got,
            tls_descriptors: options.platform.tls_descriptors,
        }
    }

    fn require_x87(&self) -> Result<(), Error> {
        if self.features.contains(Features::X87) {
            Ok(())
        } else {
            Err(Error::unsupported("x86_fp80 without the feature x87"))
        }
    }

    fn lower_scalar(&self, dag: &mut Dag, node: NodeId) -> Result<Option<Vals>, Error> {
        let value = match dag.op(node) {
            Op::BRCOND => compare::branch(dag, node),
            Op::SETCC => compare::set(dag, node),
            Op::SELECT => compare::select(dag, node),
            Op::MUL => multiply::lower(dag, node),
            Op::ABS => carry::absolute(dag, node),
            Op::SETCCCARRY => carry::compare_high(dag, node),
            Op::SADDO | Op::UADDO | Op::SSUBO | Op::USUBO | Op::SMULO | Op::UMULO => {
                return Ok(Some(carry::arithmetic(dag, node)));
            }
            Op::UADDO_CARRY | Op::USUBO_CARRY | Op::SADDO_CARRY | Op::SSUBO_CARRY => {
                return Ok(Some(carry::arithmetic(dag, node)));
            }
            Op::SDIV | Op::UDIV | Op::SREM | Op::UREM | Op::MULHS | Op::MULHU => carry::half_of_pair(dag, node),
            Op::GLOBAL_LARGE_ADDRESS => address::large(dag, node),
            Op::GLOBAL_TLS_ADDRESS => tls::address(dag, node, self.tls_descriptors),
            Op::ATOMIC_FENCE | Op::ATOMIC_LOAD | Op::ATOMIC_STORE | Op::ATOMIC_CMP_SWAP => {
                return Ok(Some(atomic::lower(dag, node)));
            }
            Op::BR_JT | Op::FRAMEADDR | Op::RETURNADDR | Op::EH_SJLJ_SETJMP | Op::EH_SJLJ_LONGJMP | Op::PREFETCH => {
                return Ok(Some(frame::lower(dag, node)));
            }
            Op::GET_ROUNDING | Op::SET_ROUNDING => return Ok(Some(x87::rounding(dag, node))),
            Op::READCYCLECOUNTER => return Ok(Some(intrinsics::read_cycle_counter(dag, node))),
            _ if x87::is_involved(dag, node) => {
                return self.require_x87().map(|()| x87::lower(self.features, dag, node));
            }
            _ => return Ok(float::lower(dag, node).map(|value| smallvec![value])),
        };
        Ok(Some(smallvec![value]))
    }
}

impl Lowering for X86Lowering {
    fn selection(&self) -> &dyn Selection {
        self
    }

    fn conventions(&self) -> &dyn Conventions {
        &self.abi
    }

    fn legal_types(&self) -> VtSet {
        self.legal_types
    }

    fn bool_type(&self) -> Vt {
        Vt::I8
    }

    fn shift_amount_type(&self) -> Vt {
        Vt::I8
    }

    fn action(&self, op: Op, vt: Vt) -> Action {
        if vt.is_vector() { vector::action(self.features, op, vt) } else { actions::scalar(self.features, op, vt) }
    }

    fn has_extending_load(&self, extension: Extension, vt: Vt, memory: Vt) -> bool {
        if vt.is_vector() {
            return vector::has_extending_load(self.features, extension, vt, memory);
        }
        vt.is_small_int() && matches!(memory, Vt::I8 | Vt::I16 | Vt::I32)
    }

    fn lower(&self, dag: &mut Dag, node: NodeId) -> Result<Option<Vals>, Error> {
        match dag.op(node) {
            Op::FNEG | Op::FABS | Op::FCOPYSIGN => Ok(Some(smallvec![float::change_sign(dag, node)])),
            Op::SELECT => self.lower_scalar(dag, node),
            _ if dag[node].vt.is_vector() || dag.operands(node).iter().any(|&value| dag.vt(value).is_vector()) => {
                vector::lower(self, dag, node)
            }
            _ => self.lower_scalar(dag, node),
        }
    }

    fn combined_ops(&self) -> &'static [Op] {
        combine::OPS
    }

    fn combine(&self, dag: &mut Dag, node: NodeId, level: Level) -> Option<(&'static str, Vals)> {
        combine::scalar(self, dag, node, level).map(|(name, value)| (name, smallvec![value]))
    }

    fn op_name(&self, op: Op) -> &'static str {
        match op.0.checked_sub(Op::FIRST_MACHINE) {
            Some(opcode) => desc_of(Opcode(opcode)).name,
            None => nodes::NAMES[usize::from(op.0 - Op::FIRST_TARGET)],
        }
    }

    fn known_zero_bits(&self, dag: &Dag, value: Val) -> u64 {
        combine::known_zero_bits(dag, value)
    }

    fn is_legal_address(&self, mode: AddressMode, _vt: Vt) -> bool {
        address::is_legal(mode)
    }

    fn is_cheap_shuffle(&self, vt: Vt, mask: &[i32]) -> bool {
        vector::is_cheap_shuffle(self.features, vt, mask)
    }

    fn widest_memory_type(&self) -> Vt {
        match self.legal_types.contains(Vt::V4I64) {
            _ if !self.implicit_float => Vt::I64,
            true => Vt::V4I64,
            false => Vt::V2I64,
        }
    }

    fn has_atomic(&self, op: Op, vt: Vt, result_is_used: bool) -> bool {
        let features = if self.implicit_float { self.features } else { self.features - Features::AVX };
        atomic::is_native(features, op, vt, result_is_used)
    }

    fn lower_intrinsic(
        &self,
        dag: &mut Dag,
        name: &str,
        chain: &mut Val,
        arguments: &[Val],
        results: &[Vt],
    ) -> Result<Vals, Error> {
        intrinsics::Call { features: self.features, dag, name, chain, arguments, results }.lower()
    }

    /// The special locations are those of the x87 stack, which holds any float in 80 bits.
    fn receive_special(&self, dag: &mut Dag, chain: &mut Val, vt: Vt) -> Result<Val, Error> {
        self.require_x87()?;
        let value = x87::pop(dag, chain, Vt::F80);
        Ok(if vt == Vt::F80 { value } else { dag.node(Op::FP_ROUND, vt, &[value]) })
    }

    /// `movabs $function, %r11; movabs $nest, %r10; jmp *%r11`.
    fn trampoline(&self) -> &'static Trampoline {
        &Trampoline {
            code: &[(0, Vt::I16, 0xbb49), (10, Vt::I16, 0xba49), (20, Vt::I16, 0xff49), (22, Vt::I8, 0xe3)],
            function_offset: 2,
            nest_offset: 12,
            flushed_bytes: 0,
        }
    }

    fn send_special(&self, dag: &mut Dag, chain: &mut Val, value: Val) -> Result<(), Error> {
        self.require_x87()?;
        let value = if dag.vt(value) == Vt::F80 { value } else { dag.node(Op::FP_EXTEND, Vt::F80, &[value]) };
        x87::push(dag, chain, value);
        Ok(())
    }

    fn exception_registers(&self) -> [PhysReg; 2] {
        [reg::RAX, reg::RDX]
    }

    fn asm_constraint(&self, code: &str, vt: Vt) -> Option<AsmConstraint> {
        constraints::parse(self, code, vt)
    }

    fn asm_flag_output(&self, code: &str, operand: usize, _intel_syntax: bool) -> Option<String> {
        constraints::flag_condition(code).map(|cond| format!("\n\tset{} ${{{operand}:b}}", cond.name()))
    }

    fn asm_with_stack(&self, template: &[u8], operands: &[StackOperand]) -> Vec<u8> {
        constraints::with_x87_stack(template, operands)
    }

    fn named_registers(&self, name: &str) -> RegSet {
        constraints::named_register(name).into_iter().collect()
    }
}
