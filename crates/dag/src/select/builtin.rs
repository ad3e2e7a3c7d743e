//! The nodes that mean the same on every target and need no rule, and the register copies around calls and returns.

use limpid_mc::{Opcode, PhysReg, RegSet};
use limpid_mir::{self as mir, AsmArgument, FrameObject, MBlock, Operand, Reg};
use limpid_target::Error;

use super::emit::Results;
use super::{Run, bank_of, operand, size_of};
use crate::graph::{AsmOperand, AsmRegisters, Dag, NodeId, Op, Val};

/// Whether `value` is a leaf that an instruction can make from nothing.
#[inline]
fn is_constant(dag: &Dag, value: Val) -> bool {
    dag.op(value).is_leaf() && !matches!(dag.op(value), Op::COPY_FROM_REG | Op::STACK_POINTER)
}

impl<'a> Run<'a> {
    /// The operands that a call or return takes in fixed registers.
    #[inline(always)]
    pub(super) fn register_arguments(&self, node: NodeId) -> &'a [Val] {
        let dag: &'a Dag = self.dag;
        if !matches!(dag.op(node), Op::CALL | Op::TAIL_CALL | Op::RETURN) {
            return &[];
        }
        &dag.operands(node)[dag[node].operand_count() - dag.site(node).inputs.len()..]
    }

    /// If `node` needs no rule, appends its inputs and says so.
    #[inline]
    pub(super) fn builtin_inputs(&mut self, node: NodeId) -> Result<bool, Error> {
        let dag = self.dag;
        match dag.op(node) {
            Op::COPY_TO_REG => {
                let value = dag.operand(node, 1);
                if value.number() == 0 && !dag.op(value).is_leaf() {
                    self.state(value).destination = Some(Reg::from_index(dag[node].aux as usize));
                }
            }
            Op::CALLSEQ_START => return Ok(true),
            Op::INLINEASM => return self.asm_inputs(node).map(|()| true),
            Op::BITCAST
                if bank_of(self.function, dag[node].vt) == bank_of(self.function, dag.vt(dag.operand(node, 0))) => {}
            Op::ASSERT_ZEXT | Op::ASSERT_SEXT | Op::FREEZE | Op::PIN | Op::UNDEF | Op::STACK_POINTER => {}
            Op::LIFETIME_START | Op::LIFETIME_END | Op::MEMBARRIER | Op::READ_REGISTER | Op::WRITE_REGISTER => {}
            Op::DYNAMIC_STACKALLOC | Op::STACKSAVE | Op::STACKRESTORE => {}
            _ => return Ok(false),
        }
        self.selector.inputs.extend(Run::value_operands(dag, node).iter().map(|&value| operand(value)));
        Ok(true)
    }

    pub(super) fn emit_builtin(&mut self, node: NodeId, results: &mut Results) -> Result<(), Error> {
        let data = &self.dag[node];
        let mut define = |run: &mut Self, opcode, inputs: &[Operand]| {
            let register = run.result_register(node, 0);
            run.push(node, opcode, &[&[Operand::Def(register)], inputs].concat());
            results.push(Some(register));
        };
        let (opcode, operands): (Opcode, &[Operand]) = match data.op {
            Op::COPY_TO_REG => return self.copy(node, Reg::from_index(data.aux as usize), self.dag.operand(node, 1)),
            Op::CALLSEQ_START => (Opcode::CALL_FRAME_SETUP, &[Operand::Imm(data.data as i64)]),
            Op::LIFETIME_START => (Opcode::LIFETIME_START, &[Operand::Frame(FrameObject::from_u32(data.aux))]),
            Op::LIFETIME_END => (Opcode::LIFETIME_END, &[Operand::Frame(FrameObject::from_u32(data.aux))]),
            Op::MEMBARRIER => (Opcode::MEMBARRIER, &[]),
            Op::STACKRESTORE => (Opcode::STACK_RESTORE, &[self.input(node, 0)]),
            Op::WRITE_REGISTER => (Opcode::COPY, &[Operand::Def(PhysReg(data.aux as u8).into()), self.input(node, 0)]),
            op => {
                match op {
                    Op::UNDEF => define(self, Opcode::IMPLICIT_DEF, &[]),
                    Op::STACKSAVE | Op::STACK_POINTER => define(self, Opcode::STACK_SAVE, &[]),
                    Op::READ_REGISTER => define(self, Opcode::COPY, &[Operand::Use(PhysReg(data.aux as u8).into())]),
                    Op::DYNAMIC_STACKALLOC => {
                        let inputs = [self.input(node, 0), Operand::Imm(data.data as i64)];
                        define(self, Opcode::DYN_ALLOCA, &inputs);
                    }
                    Op::INLINEASM => self.emit_asm(node, results),
                    _ => results.push(self.input(node, 0).reg()),
                }
                return Ok(());
            }
        };
        self.push(node, opcode, operands);
        Ok(())
    }

    /// Puts `value` in `destination`, on behalf of `node`.
    #[inline]
    fn copy(&mut self, node: NodeId, destination: Reg, value: Val) -> Result<(), Error> {
        if is_constant(self.dag, value) {
            // Making a constant again is as cheap as copying it, and ties no two live ranges together.
            let earlier = self.state(value).register.take();
            self.state(value).destination = Some(destination);
            self.ensure(value)?;
            debug_assert_eq!(self.register(value), destination, "a leaf's rule ends in an instruction");
            self.state(value).register = earlier;
            return Ok(());
        }
        self.ensure(value)?;
        let source = self.register(value);
        if source != destination {
            self.push(node, Opcode::COPY, &[Operand::Def(destination), Operand::Use(source)]);
        }
        Ok(())
    }

    /// Fills the registers of a call or return. Constants go last, when no other value needs a register any more.
    pub(super) fn pass_arguments(&mut self, node: NodeId) -> Result<(), Error> {
        let dag = self.dag;
        let arguments = self.register_arguments(node);
        for constants in [false, true] {
            for (&register, &value) in dag.site(node).inputs.iter().zip(arguments) {
                if is_constant(dag, value) == constants && !dag.is_undef(value) {
                    self.copy(node, register.into(), value)?;
                }
            }
        }
        Ok(())
    }

    /// Emits the call or return `opcode operands` whose arguments are in place, and the copies of its results.
    pub(super) fn emit_site(
        &mut self,
        node: NodeId,
        opcode: Opcode,
        operands: &mut Vec<Operand>,
        results: &mut Results,
    ) {
        let site = self.dag.site(node);
        for (&register, &value) in site.inputs.iter().zip(self.register_arguments(node)) {
            if !self.dag.is_undef(value) {
                operands.push(Operand::Use(register.into()));
            }
        }
        if self.dag.op(node) != Op::CALL {
            self.push(node, opcode, operands);
            return;
        }
        operands.extend(site.outputs.iter().map(|&register| Operand::Def(register.into())));
        operands.push(Operand::clobbers(self.target.all_registers() - site.preserved.registers));
        operands.extend(site.landing_pad.map(|pad| Operand::Unwind(MBlock::from_u32(pad))));
        if !site.preserved.partial.is_empty() {
            operands.push(Operand::partial_clobbers(site.preserved.partial, site.preserved.partial_bytes));
        }
        self.push(node, opcode, operands);
        if site.stack_bytes != 0 {
            let bytes = [site.stack_bytes, site.popped_bytes].map(|bytes| Operand::Imm(bytes.into()));
            self.push(node, Opcode::CALL_FRAME_DESTROY, &bytes);
        }
        for (number, &register) in site.outputs.iter().enumerate() {
            results.push(self.take_result(node, number, register.into()));
        }
    }

    /// One input for each `$N`.
    fn asm_inputs(&mut self, node: NodeId) -> Result<(), Error> {
        let dag = self.dag;
        let target = self.target;
        for &argument in &dag.asm(node).operands {
            let value = |index: u16| dag.operand(node, index.into());
            let input = match argument {
                AsmOperand::Output { .. } => Operand::Imm(0),
                AsmOperand::Input { operand: index, .. } | AsmOperand::Tied { operand: index, .. } => {
                    operand(value(index))
                }
                AsmOperand::Memory { operand } => {
                    Operand::Mem(target.match_address(&mut self.context(None), value(operand)))
                }
                AsmOperand::Label { block } => Operand::Block(MBlock::from_u32(block)),
                AsmOperand::Immediate { operand } => match self.context(None).symbol(value(operand)) {
                    Some((symbol, offset)) => Operand::Symbol(symbol, offset),
                    None if matches!(dag.op(value(operand)), Op::CONSTANT | Op::TARGET_CONSTANT) => {
                        let constant = &dag[value(operand)];
                        Operand::Imm(crate::graph::sign_extend(constant.data, constant.vt.bits()))
                    }
                    None => {
                        return Err(self.blame(node, Error::invalid("an immediate of inline assembly is no constant")));
                    }
                },
            };
            self.selector.inputs.push(input);
        }
        Ok(())
    }

    /// The instruction has one operand for each `$N`, in order, and then the clobbers.
    fn emit_asm(&mut self, node: NodeId, results: &mut Results) {
        let dag = self.dag;
        let asm = dag.asm(node);
        let mut operands: Vec<Operand> = Vec::new();
        for (index, &argument) in asm.operands.iter().enumerate() {
            let input = self.input(node, index);
            let fixed_input = |run: &mut Self, register: Reg| {
                run.push(node, Opcode::COPY, &[Operand::Def(register), input]);
                register
            };
            operands.push(match argument {
                AsmOperand::Output { result, allowed, early_clobber } => {
                    let vt = dag.vt(node.result(result.into()));
                    let register = match allowed {
                        AsmRegisters::Fixed(register) => register.into(),
                        AsmRegisters::Any(_) => self.function.add_reg(bank_of(self.function, vt), size_of(vt)),
                    };
                    if early_clobber { Operand::EarlyDef(register) } else { Operand::Def(register) }
                }
                AsmOperand::Input { allowed: AsmRegisters::Fixed(register), .. } => {
                    Operand::Use(fixed_input(self, register.into()))
                }
                AsmOperand::Tied { output, .. } => match operands[usize::from(output)].def() {
                    Some(register) if !register.is_virtual() => Operand::Tied(fixed_input(self, register), output),
                    _ => Operand::Tied(input.reg().expect("a tied input is a register"), output),
                },
                _ => input,
            });
        }
        operands.push(Operand::clobbers(asm.clobbers));
        let sizes = asm.types.iter().map(|vt| vt.bytes().next_power_of_two().min(64) as u8);
        let allowed = |operand: u8| match asm.operands.get(usize::from(operand)) {
            Some(
                &(AsmOperand::Output { allowed: AsmRegisters::Any(set), .. }
                | AsmOperand::Input { allowed: AsmRegisters::Any(set), .. }),
            ) => set,
            _ => RegSet::ALL,
        };
        let argument = |(operand, size)| AsmArgument { operand, size, allowed: allowed(operand) };
        let arguments = (0..).zip(sizes).map(argument).collect();
        let text = mir::InlineAsm { template: asm.template.clone(), intel_syntax: asm.intel_syntax, arguments };
        let inst = self.function.push_inline_asm(self.block, text, &operands);
        self.note(node, inst);
        results.resize(dag[node].result_count(), None);
        for (&argument, written) in asm.operands.iter().zip(&operands) {
            if let (AsmOperand::Output { result, .. }, Some(register)) = (argument, written.def()) {
                results[usize::from(result)] = self.take_result(node, result.into(), register);
            }
        }
    }
}
