//! The function's own side of the calling convention: arguments, variable argument lists and returns.

use limpid_ir::{AttrKind, Inst, InstData, Type, Value};
use limpid_lowering::abi::{SavedRegister, VaListField, VarArgs, Part, PartKind, Location};
use limpid_mc::PhysReg;
use limpid_mir::Reg;
use limpid_target::Error;
use smallvec::SmallVec;

use super::parts::Carriers;
use super::plan::Fate;
use super::values::Home;
use super::{Builder, Result};
use crate::stages::adopt_temporaries;
use crate::{MemFlags, MemRef, Op, Site, VaList, Val, Vt};

/// What the entry block keeps for later.
#[derive(Default)]
pub struct Entry {
    /// The register that holds the address of a result in memory, or of an `sret` argument that must be returned.
    pub result_pointer: Option<u32>,
    /// What `va_start` writes, with the slots of the save area and of the first unnamed stack argument.
    unnamed: Option<(VarArgs, [u32; 2])>,
    /// What a variadic function's `musttail` call passes on, and the virtual registers that keep it.
    pub forwarded: SmallVec<[(PhysReg, Vt, u32); 2]>,
}

impl Builder<'_> {
    /// What a physical register holds at the top of the current machine block, which has only copies so far.
    pub(super) fn read_physical(&mut self, register: PhysReg, vt: Vt) -> Val {
        let copy = self.new_registers(vt);
        self.machine.origin = None;
        self.machine.push_copy(self.mblock, Reg::from_index(copy as usize), register);
        self.read_registers(copy, vt, 0)
    }

    /// A new frame object for `size` bytes of the incoming stack arguments.
    pub(super) fn incoming_slot(&mut self, offset: i64, size: u64, immutable: bool) -> u32 {
        adopt_temporaries(self.dag, self.machine);
        self.dag.first_temporary += 1;
        self.machine.frame.add_incoming(offset, size, immutable).as_u32()
    }

    fn receive_part(&mut self, part: &Part) -> Result<Val> {
        let vt = self.carrier_type(part)?;
        match part.location {
            Location::Reg(register) => Ok(self.read_physical(register, vt)),
            Location::Stack(offset) => {
                let immutable = !self.plan.has_musttail && self.layout.assignment.callee_pops == 0;
                let slot = self.incoming_slot(offset.into(), vt.bytes().into(), immutable);
                let mut mem = MemRef::slot(vt, 1 << (offset | 16).trailing_zeros(), slot);
                mem.flags.set(MemFlags::INVARIANT, immutable);
                let address = self.dag.frame_index(slot);
                Ok(self.read(address, mem))
            }
            Location::X87(_) => Err(Error::internal("an argument is on the x87 stack")),
        }
    }

    pub(super) fn receive_arguments(&mut self) -> Result<()> {
        let (layout, assignment) = (self.layout, &self.layout.assignment);
        if let Some(register) = assignment.result_pointer {
            let pointer = self.read_physical(register, Vt::PTR);
            self.entry.result_pointer = Some(self.export(pointer));
        }
        for (index, argument) in self.function.args().enumerate() {
            let is_returned =
                assignment.returned_pointer.is_some() && layout.signature.params[index].has(AttrKind::StructRet);
            if !is_returned && !self.plan[argument].fate.contains(Fate::BUILT) {
                continue;
            }
            if let Some(copy) = assignment.args[index].byval {
                let slot = self.incoming_slot(copy.offset.into(), copy.size.into(), false);
                self.tables.bindings[index].home = Home::SlotAddress(slot);
                continue;
            }
            let parts = assignment.parts_of(index);
            let carriers: Carriers = parts.iter().map(|part| self.receive_part(part)).collect::<Result<_>>()?;
            self.define_from_parts(argument, parts, &carriers)?;
            if is_returned {
                self.entry.result_pointer = Some(self.export(carriers[0]));
            }
        }
        if layout.signature.variadic && (self.plan.has_va_start || self.plan.has_musttail) {
            self.keep_unnamed_arguments()?;
        }
        Ok(())
    }

    fn keep_unnamed_arguments(&mut self) -> Result<()> {
        let conventions = self.lowering.conventions();
        let varargs = conventions.varargs(self.layout.signature.conv, &self.layout.assignment)?;
        // Even under `noimplicitfloat`, since `va_arg` may ask for a float.
        let vector_type = if self.legal_types.has_vectors() { Some(Vt::V4F32) } else { conventions.scalar_save_type() };
        let ints = varargs.int_registers.iter().map(|&saved| (saved, Vt::I64));
        let vectors = varargs.vector_registers.iter().filter_map(|&saved| Some((saved, vector_type?)));
        let values: SmallVec<[(SavedRegister, Val); 16]> =
            ints.chain(vectors).map(|(saved, vt)| (saved, self.read_physical(saved.register, vt))).collect();
        if self.plan.has_musttail {
            let count = conventions.vector_count_register(self.layout).map(|it| (it, self.read_physical(it, Vt::I32)));
            for (register, value) in values.iter().map(|&(saved, value)| (saved.register, value)).chain(count) {
                let kept = (register, self.dag.vt(value), self.export(value));
                self.entry.forwarded.push(kept);
            }
        }
        if self.plan.has_va_start {
            let save_area = match varargs.incoming_offset {
                Some(offset) => self.incoming_slot(offset.into(), varargs.save_area_size.into(), false),
                None => self.new_slot(varargs.save_area_size.max(1).into(), 4)?,
            };
            let start = self.dag.frame_index(save_area);
            for (saved, value) in values {
                let vt = self.dag.vt(value);
                let address = self.add_offset(start, saved.offset.into());
                self.write(value, address, MemRef::slot(vt, 16, save_area).part(vt, saved.offset.into()));
            }
            let stack = self.incoming_slot(self.layout.assignment.unnamed_stack_offset().into(), 8, false);
            self.entry.unnamed = Some((varargs, [save_area, stack]));
        }
        Ok(())
    }

    pub(super) fn va_start(&mut self, list: Value) -> Result<()> {
        let not_variadic = || Error::invalid("va_start in a function that is not variadic");
        let (varargs, slots) = self.entry.unnamed.clone().ok_or_else(not_variadic)?;
        let [save_area, stack] = slots.map(|slot| self.dag.frame_index(slot));
        let address = self.value(list)?;
        let mut chain = self.ordered_chain();
        let mut list = VaList { address, chain: &mut chain };
        for &(offset, field) in &varargs.fields {
            let value = match field {
                VaListField::I32(number) => self.dag.constant(Vt::I32, (number as u32).into()),
                VaListField::InSaveArea(offset) => self.dag.offset_address(save_area, offset.into()),
                VaListField::StackArguments => stack,
            };
            list.write(self.dag, value, offset);
        }
        self.chain = chain;
        Ok(())
    }

    pub(super) fn va_copy(&mut self, to: Value, from: Value) -> Result<()> {
        let (to, from) = (self.place(to, 8)?, self.place(from, 8)?);
        self.copy_bytes(to, from, self.lowering.conventions().va_list_size(self.layout.signature.conv).into())
    }

    /// The type whose register or stack slot an unnamed argument of type `ty` has.
    fn unnamed_type(&mut self, ty: Type) -> Result<Vt> {
        let vt = self.vt(ty)?;
        if !vt.is_vector() {
            return Ok(vt);
        }
        let layout = &mut self.tables.call_layout;
        layout.of_library_call(self.lowering.conventions(), self.types, Type::VOID, &[ty])?;
        match layout.assignment.parts[..] {
            [Part { piece, .. }] if piece.is_image && piece.kind == PartKind::Vector => {
                Ok(Vt::I8.vector(piece.register_size.into()))
            }
            [Part { piece, .. }] if piece.is_image => Ok(vt.element()),
            _ => Err(Error::unsupported(format!("va_arg of the type {vt}"))),
        }
    }

    pub(super) fn va_arg(&mut self, inst: Inst, data: &InstData, list: Value) -> Result<()> {
        if self.is_aggregate(data.ty) {
            return Err(Error::unsupported("va_arg of a structure or an array"));
        }
        let (list, vt, mut chain) = (self.value(list)?, self.unnamed_type(data.ty)?, self.ordered_chain());
        let list = VaList { address: list, chain: &mut chain };
        let address = self.lowering.conventions().va_arg(self.dag, self.layout.signature.conv, list, vt)?;
        self.chain = chain;
        self.load_aggregate(inst, (address, MemRef::new(Vt::I8, 8)), 0)
    }

    pub(super) fn return_from_function(&mut self, value: Option<Value>) -> Result<()> {
        self.call_hook(self.exit_hook)?;
        let assignment = &self.layout.assignment;
        let pointer = self.entry.result_pointer.map(|register| self.read_registers(register, Vt::PTR, 0));
        let mut carriers = Carriers::new();
        match (value, pointer.filter(|_| assignment.result_pointer.is_some())) {
            (Some(value), Some(pointer)) => self.store_value(value, (pointer, MemRef::new(Vt::I8, 1)), 0)?,
            (Some(value), None) => self.split_into_parts(value, &assignment.result, &mut carriers)?,
            (None, _) => {}
        }
        let mut site = Site { popped_bytes: assignment.callee_pops, ..Site::default() };
        let mut operands = Carriers::from_slice(&[self.final_chain()]);
        for (part, &carrier) in assignment.result.iter().zip(&carriers).rev() {
            match part.location {
                Location::Reg(register) => {
                    site.inputs.insert(0, register);
                    operands.insert(1, carrier);
                }
                _ => self.lowering.push_x87(self.dag, &mut operands[0], carrier)?,
            }
        }
        if let Some((register, pointer)) = assignment.returned_pointer.zip(pointer).filter(|_| assignment.result.is_empty()) {
            site.inputs.push(register);
            operands.push(pointer);
        }
        self.chain = self.dag.site_node(Op::RETURN, &[Vt::CHAIN], &operands, site).value();
        self.finish_dag()
    }
}
