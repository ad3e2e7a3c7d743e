//! The function's own side of the calling convention: arguments, variable argument lists and returns.

use limpid_ir::{AttrKind, Inst, InstData, Type, Value};
use limpid_lowering::abi::{Location, Part, PartKind, SavedRegister, VaListField, VarArgs};
use limpid_mc::PhysReg;
use limpid_target::Error;
use smallvec::SmallVec;

use super::{libcalls, parts};
use crate::builder::values::Storage;
use crate::builder::{Builder, Result, aggregates, bytes, memory};
use crate::call::Carriers;
use crate::prepare::Placement;
use crate::{MemFlags, MemRef, Op, Site, VaList, Val, Vt};

/// What the entry block keeps for later.
#[derive(Default)]
pub struct FunctionEntry {
    /// The register that holds the address of a result in memory, or of an `sret` argument that must be returned.
    result_pointer: Option<u32>,
    /// What `va_start` writes, with the slots of the save area and of the first unnamed stack argument.
    unnamed: Option<(VarArgs, [u32; 2])>,
    /// What a variadic function's `musttail` call passes on, and the virtual registers that keep it.
    forwarded: SmallVec<[(PhysReg, Vt, u32); 2]>,
}

impl FunctionEntry {
    pub fn result_pointer(&self) -> Option<u32> {
        self.result_pointer
    }

    pub fn forwarded(&self) -> &[(PhysReg, Vt, u32)] {
        &self.forwarded
    }

    pub fn receive_arguments(&mut self, cx: &mut Builder) -> Result<()> {
        let layout = cx.layout;
        let assignment = &cx.layout.assignment;
        if let Some(register) = assignment.result_pointer {
            let pointer = cx.read_physical(register, Vt::PTR);
            self.result_pointer = Some(cx.export(pointer));
        }
        for (index, argument) in cx.function.args().enumerate() {
            let is_returned =
                assignment.returned_pointer.is_some() && layout.signature.params[index].has(AttrKind::StructRet);
            if !is_returned && !cx.prepared.placement(argument).contains(Placement::BUILT) {
                continue;
            }
            if let Some(copy) = assignment.args[index].byval {
                let slot = cx.incoming_slot(copy.offset.into(), copy.size.into(), false);
                cx.values.set_storage(argument, Storage::SlotAddress(slot));
                continue;
            }
            let parts = assignment.parts_of(index);
            let carriers: Carriers = parts.iter().map(|part| receive_part(cx, part)).collect::<Result<_>>()?;
            parts::define_from_parts(cx, argument, parts, &carriers)?;
            if is_returned {
                self.result_pointer = Some(cx.export(carriers[0]));
            }
        }
        if layout.signature.variadic && (cx.prepared.info.has_va_start() || cx.prepared.info.has_musttail()) {
            self.keep_unnamed_arguments(cx)?;
        }
        Ok(())
    }

    fn keep_unnamed_arguments(&mut self, cx: &mut Builder) -> Result<()> {
        let conventions = cx.lowering.conventions();
        let varargs = conventions.varargs(cx.layout.signature.conv, &cx.layout.assignment)?;
        // Even under `noimplicitfloat`, since `va_arg` may ask for a float.
        let vector_type = if cx.legal_types.has_vectors() { Some(Vt::V4F32) } else { conventions.scalar_save_type() };
        let ints = varargs.int_registers.iter().map(|&saved| (saved, Vt::I64));
        let vectors = varargs.vector_registers.iter().filter_map(|&saved| Some((saved, vector_type?)));
        let values: SmallVec<[(SavedRegister, Val); 16]> =
            ints.chain(vectors).map(|(saved, vt)| (saved, cx.read_physical(saved.register, vt))).collect();
        if cx.prepared.info.has_musttail() {
            let count = conventions.vector_count_register(cx.layout).map(|it| (it, cx.read_physical(it, Vt::I32)));
            for (register, value) in values.iter().map(|&(saved, value)| (saved.register, value)).chain(count) {
                let kept = (register, cx.dag.vt(value), cx.export(value));
                self.forwarded.push(kept);
            }
        }
        if cx.prepared.info.has_va_start() {
            let save_area = match varargs.incoming_offset {
                Some(offset) => cx.incoming_slot(offset.into(), varargs.save_area_size.into(), false),
                None => cx.new_slot(varargs.save_area_size.max(1).into(), 4)?,
            };
            let start = cx.dag.frame_index(save_area);
            for (saved, value) in values {
                let vt = cx.dag.vt(value);
                let address = cx.add_offset(start, saved.offset.into());
                cx.write(value, address, MemRef::slot(vt, 16, save_area).part(vt, saved.offset.into()));
            }
            let stack = cx.incoming_slot(cx.layout.assignment.unnamed_stack_offset().into(), 8, false);
            self.unnamed = Some((varargs, [save_area, stack]));
        }
        Ok(())
    }

    pub fn va_start(&mut self, cx: &mut Builder, list: Value) -> Result<()> {
        let not_variadic = || Error::invalid("va_start in a function that is not variadic");
        let (varargs, slots) = self.unnamed.as_ref().ok_or_else(not_variadic)?;
        let [save_area, stack] = slots.map(|slot| cx.dag.frame_index(slot));
        let address = cx.value(list)?;
        let mut chain = cx.ordered_chain();
        let mut list = VaList { address, chain: &mut chain };
        for &(offset, field) in &varargs.fields {
            let value = match field {
                VaListField::I32(number) => cx.dag.constant(Vt::I32, (number as u32).into()),
                VaListField::InSaveArea(offset) => cx.dag.offset_address(save_area, offset.into()),
                VaListField::StackArguments => stack,
            };
            list.write(cx.dag, value, offset);
        }
        cx.chain.set_root(chain);
        Ok(())
    }

    pub fn lower_return(&mut self, cx: &mut Builder, value: Option<Value>) -> Result<()> {
        libcalls::call_hook(cx, cx.exit_hook)?;
        let assignment = &cx.layout.assignment;
        let pointer = self.result_pointer.map(|register| cx.read_registers(register, Vt::PTR, 0));
        let mut carriers = Carriers::new();
        match (value, pointer.filter(|_| assignment.result_pointer.is_some())) {
            (Some(value), Some(pointer)) => aggregates::store_value(cx, value, (pointer, MemRef::new(Vt::I8, 1)), 0)?,
            (Some(value), None) => parts::split_into_parts(cx, value, &assignment.result, &mut carriers)?,
            (None, _) => {}
        }
        let mut site = Site { popped_bytes: assignment.callee_pops, ..Site::default() };
        let mut operands = Carriers::from_slice(&[cx.final_chain()]);
        for (part, &carrier) in assignment.result.iter().zip(&carriers).rev() {
            match part.location {
                Location::Reg(register) => {
                    site.inputs.insert(0, register);
                    operands.insert(1, carrier);
                }
                _ => cx.lowering.send_special(cx.dag, &mut operands[0], carrier)?,
            }
        }
        if let Some((register, pointer)) =
            assignment.returned_pointer.zip(pointer).filter(|_| assignment.result.is_empty())
        {
            site.inputs.push(register);
            operands.push(pointer);
        }
        cx.chain.set_root(cx.dag.site_node(Op::RETURN, &[Vt::CHAIN], &operands, site).value());
        cx.finish_dag()
    }
}

fn receive_part(cx: &mut Builder, part: &Part) -> Result<Val> {
    let vt = parts::carrier_type(cx, part)?;
    match part.location {
        Location::Reg(register) => Ok(cx.read_physical(register, vt)),
        Location::Stack(offset) => {
            let immutable = !cx.prepared.info.has_musttail() && cx.layout.assignment.callee_pops == 0;
            let slot = cx.incoming_slot(offset.into(), vt.bytes().into(), immutable);
            let mut mem = MemRef::slot(vt, 1 << (offset | 16).trailing_zeros(), slot);
            mem.flags.set(MemFlags::INVARIANT, immutable);
            let address = cx.dag.frame_index(slot);
            Ok(cx.read(address, mem))
        }
        Location::Special(_) => Err(Error::internal("an argument is in a special location")),
    }
}

pub fn va_copy(cx: &mut Builder, to: Value, from: Value) -> Result<()> {
    let to = memory::mem_operand(cx, to, 8)?;
    let from = memory::mem_operand(cx, from, 8)?;
    bytes::copy_bytes(cx, to, from, cx.lowering.conventions().va_list_size(cx.layout.signature.conv).into())
}

/// The type whose register or stack slot an unnamed argument of type `ty` has.
fn unnamed_type(cx: &mut Builder, ty: Type) -> Result<Vt> {
    let vt = cx.vt(ty)?;
    if !vt.is_vector() {
        return Ok(vt);
    }
    let layout = &mut *cx.libcall_layout;
    layout.of_library_call(cx.lowering.conventions(), cx.types, Type::VOID, &[ty])?;
    match layout.assignment.parts[..] {
        [Part { piece, .. }] if piece.is_image && piece.kind == PartKind::Vector => {
            Ok(Vt::I8.vector(piece.register_size.into()))
        }
        [Part { piece, .. }] if piece.is_image => Ok(vt.element()),
        _ => Err(Error::unsupported(format!("va_arg of the type {vt}"))),
    }
}

pub fn va_arg(cx: &mut Builder, inst: Inst, data: &InstData, list: Value) -> Result<()> {
    if cx.is_aggregate(data.ty) {
        return Err(Error::unsupported("va_arg of a structure or an array"));
    }
    let list = cx.value(list)?;
    let vt = unnamed_type(cx, data.ty)?;
    let mut chain = cx.ordered_chain();
    let list = VaList { address: list, chain: &mut chain };
    let address = cx.lowering.conventions().va_arg(cx.dag, cx.layout.signature.conv, list, vt)?;
    cx.chain.set_root(chain);
    aggregates::load_aggregate(cx, inst, (address, MemRef::new(Vt::I8, 8)), 0)
}
