//! Calls of the IR's functions and of the runtime library.

use std::borrow::Cow;
use std::sync::LazyLock;

use limpid_lowering::libcalls::Libcall;
use limpid_ir::{Align, AttrKind, Call, CallingConv, Constant, Inst, InstData, Opcode, TailKind, Type, Types, Value};
use limpid_lowering::Hook;
use limpid_lowering::abi::{CallLayout, Part, Location, Assignment};
use limpid_mir::MBlock;
use limpid_target::demands::{self, Verdict};
use limpid_target::{CallAccess, Error};
use smallvec::SmallVec;

use super::parts::Carriers;
use super::{Builder, Result};
use crate::{Dag, Kind, Lowering, MemBase, MemFlags, MemRef, Op, Site, Val, Vals, Vt};

/// A call, with its arguments cut into carriers.
pub(super) struct Outgoing<'a> {
    pub assignment: &'a Assignment,
    callee: Val,
    /// One for each of `assignment.parts`, then one for each register in `site.inputs`.
    pub carriers: &'a [Val],
    site: Site,
}

/// A place among the stack arguments, from the stack pointer as it is after `chain`.
fn outgoing_place(dag: &mut Dag, chain: Val, vt: Vt, offset: u32) -> (Val, MemRef) {
    let stack = dag.leaf(Op::STACK_POINTER, Vt::PTR, chain.node().0.into(), 0);
    let mem = MemRef { base: MemBase::Outgoing, flags: MemFlags::EXACT_OFFSET, ..MemRef::new(vt, 16) };
    (dag.offset_address(stack, offset.into()), mem.part(vt, offset.into()))
}

impl Outgoing<'_> {
    /// The node's operands, and its site with their registers.
    pub fn operands(mut self, chain: Val) -> (Carriers, Site) {
        let (parts, extra) = self.carriers.split_at(self.assignment.parts.len());
        let mut operands = Carriers::from_slice(&[chain, self.callee]);
        operands.extend_from_slice(extra);
        for (part, &carrier) in self.assignment.parts.iter().zip(parts) {
            if let Location::Reg(register) = part.location {
                self.site.inputs.push(register);
                operands.push(carrier);
            }
        }
        self.site.preserved = self.assignment.preserved;
        (operands, self.site)
    }

    /// Stores the stack arguments, calls, and gives the carrier of each part of the result.
    fn call(self, dag: &mut Dag, lowering: &dyn Lowering, chain: &mut Val, results: &[Vt]) -> Result<Vals> {
        let assignment = self.assignment;
        let start = *chain;
        for (part, &carrier) in assignment.parts.iter().zip(self.carriers).filter(|_| assignment.stack_size != 0) {
            if let Location::Stack(offset) = part.location {
                let (address, mem) = outgoing_place(dag, start, dag.vt(carrier), offset);
                *chain = dag.store(*chain, carrier, address, mem);
            }
        }
        let (operands, mut site) = self.operands(*chain);
        (site.stack_bytes, site.popped_bytes) = (assignment.stack_size, assignment.callee_pops);
        let mut types: SmallVec<[Vt; 4]> = SmallVec::new();
        for (part, &vt) in assignment.result.iter().zip(results) {
            if let Location::Reg(register) = part.location {
                site.outputs.push(register);
                types.push(vt);
            }
        }
        types.push(Vt::CHAIN);
        let node = dag.site_node(Op::CALL, &types, &operands, site);
        *chain = dag.chain_of(node);
        let mut in_registers = (0..).map(|number| node.result(number));
        let receive = |part: &Part| match part.location {
            Location::Reg(_) => Ok(in_registers.next().unwrap_or(Val::NONE)),
            _ => lowering.pop_x87(dag, chain),
        };
        assignment.result.iter().map(receive).collect()
    }
}

/// Lays out a call of a C function whose arguments and results have legal types.
fn lay_out_library_call(
    layout: &mut CallLayout,
    dag: &Dag,
    lowering: &dyn Lowering,
    arguments: &[Val],
    results: &[Vt],
) -> Result<()> {
    static TYPES: LazyLock<Types> = LazyLock::new(Types::default);
    let type_of = |vt: Vt| {
        let element = match vt.kind() {
            Kind::Half => Type::HALF,
            Kind::BFloat => Type::BFLOAT,
            Kind::Float => Type::FLOAT,
            Kind::Double => Type::DOUBLE,
            Kind::X87 => Type::X86_FP80,
            Kind::Quad => Type::FP128,
            _ => TYPES.int(vt.element_bits()).expect("a legal type is a valid one"),
        };
        if vt.is_vector() { TYPES.vector(element, vt.lanes()).expect("a legal type is a valid one") } else { element }
    };
    let result = match *results {
        [] => Type::VOID,
        [only] => type_of(only),
        _ => {
            let fields: Vec<Type> = results.iter().copied().map(type_of).collect();
            TYPES.literal_struct(&fields, false).expect("legal types are valid fields")
        }
    };
    let arguments: SmallVec<[Type; 8]> = arguments.iter().map(|&argument| type_of(dag.vt(argument))).collect();
    layout.of_library_call(lowering.conventions(), &TYPES, result, &arguments)
}

/// Calls a function of the runtime library, with arguments and results of legal types.
///
/// Gives the results, then the new chain if `chain` is given. Without one, the call has no side effects.
pub fn library_call(
    dag: &mut Dag,
    lowering: &dyn Lowering,
    name: Libcall,
    chain: Option<Val>,
    arguments: &[Val],
    results: &[Vt],
) -> Result<Vals> {
    let mut layout = CallLayout::default();
    lay_out_library_call(&mut layout, dag, lowering, arguments, results)?;
    let mut current = chain.unwrap_or(Val::ENTRY);
    if layout.assignment.stack_size != 0 {
        let operands = [&[current], arguments].concat();
        current = dag.effect(Op::CALLSEQ_START, &operands, layout.assignment.stack_size.into(), 0);
    }
    let callee = dag.external_symbol(name);
    let outgoing = Outgoing { assignment: &layout.assignment, callee, carriers: arguments, site: Site::default() };
    let mut values = outgoing.call(dag, lowering, &mut current, results)?;
    values.extend(chain.map(|_| current));
    Ok(values)
}

impl Builder<'_> {
    /// Calls a function of the runtime library, with all its arguments in registers, after every earlier access.
    pub(super) fn call_library(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        arguments: &[Val],
        results: &[Vt],
    ) -> Result<Vals> {
        let (callee, mut chain) = (self.dag.external_symbol(name), self.ordered_chain());
        let layout = &mut self.tables.call_layout;
        lay_out_library_call(layout, self.dag, self.lowering, arguments, results)?;
        let outgoing = Outgoing { assignment: &layout.assignment, callee, carriers: arguments, site: Site::default() };
        let values = outgoing.call(self.dag, self.lowering, &mut chain, results)?;
        self.chain = chain;
        Ok(values)
    }

    /// As [`Builder::call_library`], in place of the `void` call `inst`, which may be in tail position.
    pub(super) fn call_library_as(&mut self, inst: Inst, name: Libcall, arguments: &[Val]) -> Result<()> {
        if self.returned_by_tail_call(inst) == Some(false) {
            let mut layout = std::mem::take(&mut self.tables.call_layout);
            lay_out_library_call(&mut layout, self.dag, self.lowering, arguments, &[])?;
            if self.layout.assignment.can_hand_return_to(&layout.assignment, false) {
                let callee = self.dag.external_symbol(name);
                self.tail_call(
                    Outgoing { assignment: &layout.assignment, callee, carriers: arguments, site: Site::default() },
                    &[],
                )?;
            }
            self.tables.call_layout = layout;
        }
        if self.has_left { Ok(()) } else { self.call_library(name, arguments, &[]).map(drop) }
    }

    pub(super) fn call(&mut self, inst: Inst, data: &InstData) -> Result<()> {
        let call = self.scope.call(inst);
        match call.intrinsic() {
            Some(intrinsic) => self.intrinsic(call, data, intrinsic),
            None if call.global.is_none() && call.inline_asm().is_some() => self.inline_assembly(call, data),
            None if self.optimize && self.inline_library_call(call, data)? => Ok(()),
            None => self.call_function(call, data, None),
        }
    }

    fn callee(&mut self, call: Call) -> Result<Val> {
        let module = self.scope.module;
        let direct = call.global.or_else(|| match self.scope.constant(call.callee.as_const()?) {
            Constant::DsoLocalEquivalent(global) | Constant::NoCfi(global) => Some(global),
            _ => None,
        });
        match direct.filter(|&global| module[global].tls.is_none()) {
            Some(global) if self.options.call_access(module, global) == CallAccess::Plt => {
                Ok(self.dag.global_address(global.0, 0))
            }
            Some(global) => Ok(self.dag.leaf(Op::GLOBAL_GOT_ADDRESS, Vt::PTR, 0, global.0)),
            None => Ok(self.place(call.callee, 1)?.0),
        }
    }

    pub(super) fn call_function(&mut self, call: Call, data: &InstData, landing_pad: Option<MBlock>) -> Result<()> {
        for bundle in self.function.bundles_of(call.inst) {
            let tag = &self.function.text[bundle.tag.range()];
            // LLVM has no code for a tag that it does not know, either.
            if !matches!(demands::BUNDLES.verdict(tag), Some(Verdict::Ignored(_))) {
                return Err(Error::unsupported(format!("the operand bundle \"{}\"", tag.escape_ascii())));
            }
        }
        // Copying an argument may take a call of its own, with its own layout.
        let mut layout = std::mem::take(&mut self.tables.call_layout);
        layout.of_call(self.lowering.conventions(), self.scope, call.inst)?;
        if landing_pad.is_some() && data.calling_conv != CallingConv::C {
            // The unwinder restores only what the C convention preserves.
            let unwinder = &mut self.tables.call_layout;
            unwinder.of_library_call(self.lowering.conventions(), self.types, Type::VOID, &[])?;
            layout.assignment.preserved &= unwinder.assignment.preserved;
        }
        self.call_with(&layout, call, data, landing_pad)?;
        self.tables.call_layout = layout;
        Ok(())
    }

    fn call_with(&mut self, layout: &CallLayout, call: Call, data: &InstData, pad: Option<MBlock>) -> Result<()> {
        let assignment = &layout.assignment;
        let is_musttail = data.opcode == Opcode::Call && data.tail_kind() == TailKind::MustTail;
        let is_tail = is_musttail
            || self.returned_by_tail_call(call.inst).is_some_and(|is_returned| {
                self.layout.assignment.can_hand_return_to(assignment, is_returned) && !call.has_attr(AttrKind::ReturnsTwice)
            });
        if is_musttail {
            self.check_musttail(call, assignment)?;
            self.call_hook(self.exit_hook)?;
        }
        let (callee, mut carriers, mut site) = (self.callee(call)?, Carriers::new(), Site::default());
        for (index, &argument) in call.args().iter().enumerate() {
            if let Some(pointee) = layout.signature.params[index].byval.filter(|_| assignment.args[index].is_indirect) {
                carriers.push(self.copy_for_callee(argument, pointee)?);
            } else if assignment.args[index].byval.is_none() {
                self.split_into_parts(argument, assignment.parts_of(index), &mut carriers)?;
            }
        }
        let mut result_place = None;
        if let Some(register) = assignment.result_pointer {
            let pointer = match self.entry.result_pointer.filter(|_| is_tail) {
                Some(own) => self.read_registers(own, Vt::PTR, 0),
                None => {
                    let slot = self.slot_for(data.ty)?;
                    result_place.insert(self.slot_place(slot, data.ty)).0
                }
            };
            site.inputs.push(register);
            carriers.push(pointer);
        }
        if is_musttail && layout.signature.variadic {
            for (register, vt, kept) in self.entry.forwarded.clone() {
                site.inputs.push(register);
                carriers.push(self.read_registers(kept, vt, 0));
            }
        } else if let Some(register) = self.lowering.conventions().vector_count_register(layout) {
            site.inputs.push(register);
            carriers.push(self.dag.constant(Vt::I32, assignment.vector_regs.into()));
        }
        if is_tail {
            return self.tail_call(Outgoing { assignment, callee, carriers: &carriers, site }, call.args());
        }

        if assignment.stack_size != 0 {
            self.open_call_sequence(call, assignment)?;
        }
        site.landing_pad = pad.map(MBlock::as_u32);
        site.returns_twice = call.has_attr(AttrKind::ReturnsTwice);
        let types: SmallVec<[Vt; 4]> =
            assignment.result.iter().map(|part| self.carrier_type(part)).collect::<Result<_>>()?;
        let mut chain = self.ordered_chain();
        let results =
            Outgoing { assignment, callee, carriers: &carriers, site }.call(self.dag, self.lowering, &mut chain, &types)?;
        self.chain = chain;
        match result_place {
            _ if self.plan[call.inst].uses == 0 => Ok(()),
            Some(place) => self.load_aggregate(call.inst, place, 0),
            None => self.define_from_parts(call.inst, &assignment.result, &results),
        }
    }

    /// The address of a copy of what a `byval` argument points at.
    fn copy_for_callee(&mut self, pointer: Value, (size, align): (u64, Align)) -> Result<Val> {
        let copy = self.temporary(size.max(1).next_multiple_of(16), align.bytes().max(16))?;
        let from = self.place(pointer, 1)?;
        self.copy_bytes(copy, from, size)?;
        Ok(copy.0)
    }

    /// Refuses a `musttail` call whose arguments would not outlive the epilogue.
    fn check_musttail(&self, call: Call, assignment: &Assignment) -> Result<()> {
        if assignment.has_indirect_arguments() {
            return Err(Error::unsupported("a musttail call with an argument that is passed by reference"));
        }
        let own = &self.layout.assignment;
        let is_restored = |part: &Part| part.register().is_some_and(|register| own.preserved.contains(register));
        let mut incoming = self.function.args().map(Value::from);
        for (index, &argument) in call.args().iter().enumerate() {
            if incoming.next() != Some(argument) && assignment.parts_of(index).iter().any(is_restored) {
                return Err(Error::unsupported("a musttail call that changes an argument in a callee-saved register"));
            }
        }
        Ok(())
    }

    fn open_call_sequence(&mut self, call: Call, assignment: &Assignment) -> Result<()> {
        if assignment.stack_align.bytes() > 16 {
            // An object that is as aligned makes the frame realign the stack pointer.
            self.new_slot(1, assignment.stack_align.log2())?;
        }
        self.effect(Op::CALLSEQ_START, None, assignment.stack_size.into(), 0);
        let start = self.chain;
        for (argument, &pointer) in assignment.args.iter().zip(call.args()) {
            if let Some(copy) = argument.byval {
                let (to, from) = (outgoing_place(self.dag, start, Vt::I8, copy.offset), self.place(pointer, 1)?);
                self.copy_bytes(to, from, copy.size.into())?;
            }
        }
        Ok(())
    }
}

impl Builder<'_> {
    pub(super) fn call_hook(&mut self, hook: Option<Hook>) -> Result<()> {
        let Some(hook) = hook else { return Ok(()) };
        let mut arguments = Vals::new();
        arguments.extend(hook.takes_function.then(|| self.global_address(self.function.id)).transpose()?);
        arguments.extend(hook.takes_return_address.then(|| self.dag.node(Op::RETURNADDR, Vt::PTR, &[])));
        self.call_library(hook.name, &arguments, &[]).map(drop)
    }
}
