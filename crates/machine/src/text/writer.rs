//! Writes a function's section. What has its default value is left out.

use std::fmt::{self, Display, Write};

use limpid_mc::RegSet;
use limpid_mir::{MBlock, MInst, MachineFunction, ObjectKind, Printer, Unwind, VariableValue, quoted};
use limpid_object::TypeInfo;
use rustc_hash::FxHashSet;

use super::GlobalNames;
use super::file::SEPARATOR;
use super::properties::{EXPOSURES, FRAME_SWITCHES, INFO_SWITCHES, OBJECT_KINDS};
use super::reader::{BLOCK_SWITCHES, Switch};
use crate::passes::verify::Form;
use crate::passes::{Context, FunctionInfo};
use crate::pipeline::Progress;

struct Writer<'a> {
    function: &'a MachineFunction,
    printer: Printer<'a>,
    names: &'a GlobalNames,
    progress: Progress,
    /// The instructions that variables name.
    labelled: FxHashSet<MInst>,
    out: &'a mut String,
}

pub fn write(cx: &Context, names: &GlobalNames, progress: Progress, out: &mut String) {
    let function = &*cx.function;
    let global_name = |global| names.name(global)[1..].to_owned();
    let printer = Printer { function, global_name: &global_name, is_exact: true };
    let mut writer = Writer { function, printer, names, progress, labelled: FxHashSet::default(), out };
    writer.section(names.name(cx.scope.function.id), cx.info).expect("a string takes all that is written to it");
}

fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The words of the switches that are on.
fn switches<T: Clone>(all: &[Switch<T>], owner: &T) -> Vec<&'static str> {
    let mut owner = owner.clone();
    all.iter().filter(|switch| *switch.1(&mut owner)).map(|switch| switch.0).collect()
}

fn word_for<T: PartialEq>(words: &[(&'static str, T)], value: T) -> Option<&'static str> {
    words.iter().find(|entry| entry.1 == value).map(|entry| entry.0)
}

impl Writer<'_> {
    fn section(&mut self, name: &str, info: FunctionInfo) -> fmt::Result {
        let function = self.function;
        writeln!(self.out, "\n{SEPARATOR}{name}")?;
        write!(self.out, "numbered: {} blocks, {} instructions", function.blocks.len(), function.inst_count())?;
        writeln!(self.out, ", {} registers", function.reg_count())?;
        self.info(info)?;
        self.frame()?;
        self.tables()?;
        self.exceptions()?;
        self.variables()?;
        function.layout.iter().try_for_each(|&block| self.block(block))
    }

    /// Writes nothing if there are no items.
    fn property(&mut self, key: &str, items: impl IntoIterator<Item = impl Display>) -> fmt::Result {
        match joined(items).as_str() {
            "" => Ok(()),
            text => writeln!(self.out, "{key}: {text}"),
        }
    }

    fn info(&mut self, info: FunctionInfo) -> fmt::Result {
        let function = self.function;
        let printer = self.printer;
        let words = [switches(&INFO_SWITCHES, &info), switches(&FRAME_SWITCHES, &function.frame)].concat();
        self.property("has", words.into_iter().chain(function.has_freeze.then_some("freeze")))?;
        self.property("outgoing-bytes", Some(info.outgoing_bytes).filter(|&bytes| bytes != 0))?;
        self.property("frame-pointer", info.frame_pointer.map(|register| printer.reg(register.into())))?;
        self.property("base-pointer", info.base_pointer.map(|register| printer.reg(register.into())))?;
        let reserves_more = !info.reserved.without(function.registers().stack_pointer).is_empty();
        self.property("reserved", reserves_more.then(|| printer.register_set(info.reserved)))?;
        let kept = Some(info.kept_by_calls).filter(|set| !set.is_empty());
        self.property("kept-by-calls", kept.map(|set| printer.register_set(set)))
    }

    fn frame(&mut self) -> fmt::Result {
        let frame = &self.function.frame;
        let printer = self.printer;
        for (object, data) in frame.objects.iter() {
            match data.kind {
                ObjectKind::Shared(other) => write!(self.out, "{object}: shares {other}")?,
                kind => write!(self.out, "{object}: {}", word_for(&OBJECT_KINDS, kind).expect("it is listed"))?,
            }
            write!(self.out, ", size {}, align {}", data.size, 1u64 << data.align_log2)?;
            if data.offset != -1 {
                write!(self.out, ", offset {}", data.offset)?;
            }
            if let Some(exposure) = word_for(&EXPOSURES, data.exposure) {
                write!(self.out, ", exposure {exposure}")?;
            }
            writeln!(self.out)?;
        }
        self.property("stack-guard", frame.guard)?;
        self.property("tail-call-room", Some(frame.tail_call_room).filter(|&bytes| bytes != 0))?;
        if self.progress.form < Some(Form::Framed) || frame.unwind.frame_address == Unwind::default().frame_address {
            return Ok(());
        }
        let with_offset = |(register, offset): (u16, i32)| format!("{} {offset}", printer.dwarf_register(register));
        self.property("stack-size", [frame.stack_size])?;
        self.property("cfa-at-entry", [with_offset(frame.unwind.frame_address[0])])?;
        self.property("cfa-in-frame", [with_offset(frame.unwind.frame_address[1])])?;
        let (base, offset) = frame.unwind.bottom;
        self.property("frame-bottom", [base.map_or(format!("cfa {offset}"), |base| with_offset((base, offset)))])?;
        self.property("saves", frame.unwind.saves.iter().copied().map(with_offset))
    }

    fn tables(&mut self) -> fmt::Result {
        let function = self.function;
        let printer = self.printer;
        self.property("externals", (0..function.externals.len() as u32).map(|index| printer.external(index)))?;
        for index in 0..function.constants.len() as u32 {
            let bytes: String = function.constants.bytes(index).iter().map(|byte| format!("\\{byte:02X}")).collect();
            writeln!(self.out, "%const.{index}: \"{bytes}\", align {}", 1u64 << function.constants.align_log2(index))?;
        }
        for (index, table) in function.jump_tables.iter().enumerate() {
            writeln!(self.out, "%jump-table.{index}: {}", joined(table))?;
        }
        for (index, &(owner, block)) in function.block_addresses.iter().enumerate() {
            writeln!(self.out, "%block-address.{index}: {} ir-block {}", self.names.name(owner), block.as_u32())?;
        }
        let laid_out: FxHashSet<MBlock> = function.layout.iter().copied().collect();
        for (block, data) in function.blocks.iter().filter(|(block, _)| !laid_out.contains(block)) {
            let named = data.address_taken.map(|named| format!("{block} ir-block {}", named.as_u32()));
            self.property("removed-address-taken", named)?;
        }
        for (index, asm) in function.inline_asm.iter().enumerate() {
            let syntax = if asm.intel_syntax { ", alternate-syntax" } else { "" };
            write!(self.out, "%asm.{index}: {}{syntax}", quoted(&asm.template))?;
            for argument in &asm.arguments {
                write!(self.out, ", (operand {} size {}", argument.operand, argument.size)?;
                if argument.allowed != RegSet::ALL {
                    write!(self.out, " {}", printer.register_set(argument.allowed))?;
                }
                self.out.push(')');
            }
            writeln!(self.out)?;
        }
        Ok(())
    }

    fn exceptions(&mut self) -> fmt::Result {
        let exceptions = &self.function.exceptions;
        let names = self.names;
        let name = |type_info: TypeInfo| type_info.map_or("null", |global| names.name(global));
        self.property("type-infos", exceptions.types().iter().copied().map(name))?;
        for (index, pad) in exceptions.pads.iter().enumerate() {
            let clauses = exceptions.selectors(pad).iter().map(|&selector| match selector {
                1.. => format!("catch {}", name(exceptions.types()[selector as usize - 1])),
                _ => format!("filter({})", joined(exceptions.filter(selector).map(name))),
            });
            let clauses = pad.cleanup.then(|| "cleanup".to_owned()).into_iter().chain(clauses);
            writeln!(self.out, "%pad.{index}: {}", joined(clauses))?;
        }
        Ok(())
    }

    fn variables(&mut self) -> fmt::Result {
        let printer = self.printer;
        for variable in &self.function.variables {
            if let VariableValue::ResultOf(inst) | VariableValue::After(inst, _) = variable.value {
                if !self.function.is_linked(inst) {
                    continue;
                }
                self.labelled.insert(inst);
            }
            let value = match variable.value {
                VariableValue::Frame(object) => object.to_string(),
                VariableValue::Reg(reg) => printer.reg(reg).to_string(),
                VariableValue::ResultOf(inst) => format!("result-of {}", inst.as_u32()),
                VariableValue::After(inst, register) => {
                    format!("after {} {}", inst.as_u32(), printer.reg(register.into()))
                }
                VariableValue::AtStart(block, reg) => format!("at-start {block} {}", printer.reg(reg)),
            };
            writeln!(self.out, "variable: record {}, size {}, {value}", variable.record, variable.size)?;
        }
        Ok(())
    }

    fn block(&mut self, block: MBlock) -> fmt::Result {
        let data = &self.function[block];
        let is_estimated = self.progress.has_frequencies;
        let mut notes = Vec::new();
        notes.extend(data.origin.map(|origin| format!("ir-block {}", origin.as_u32())));
        notes.extend(data.address_taken.map(|named| format!("address-taken {}", named.as_u32())));
        notes.extend(data.landing_pad.map(|pad| format!("landing-pad {pad}")));
        notes.extend(data.jump_table.map(|table| format!("jump-table {table}")));
        notes.extend((data.align_log2 > 0).then(|| format!("align {}", 1u64 << data.align_log2)));
        notes.extend((is_estimated && data.frequency != 1.0).then(|| format!("frequency {:?}", data.frequency)));
        notes.extend(switches(&BLOCK_SWITCHES, data).into_iter().map(str::to_owned));
        let notes = if notes.is_empty() { String::new() } else { format!(" ({})", joined(notes)) };
        writeln!(self.out, "bb.{}{notes}:", block.as_u32())?;
        let default = if is_estimated { 1.0 / data.successors.len() as f32 } else { 0.0 };
        let edges = data.successors.iter().map(|edge| match edge.weight == default {
            true => edge.to.to_string(),
            false => format!("{}({:?})", edge.to, edge.weight),
        });
        self.property("  successors", edges)?;
        self.function.insts(block).try_for_each(|inst| self.instruction(inst))
    }

    fn instruction(&mut self, inst: MInst) -> fmt::Result {
        let data = &self.function[inst];
        write!(self.out, "  {}", self.printer.inst(inst))?;
        for (name, _) in (data.flags ^ self.function.implied_flags(inst, data.opcode)).iter_names() {
            write!(self.out, " !toggle {name}")?;
        }
        if let Some(origin) = data.origin.expand() {
            write!(self.out, " !ir {}", origin.as_u32())?;
        }
        if self.labelled.contains(&inst) {
            write!(self.out, " !label {}", inst.as_u32())?;
        }
        writeln!(self.out)
    }
}
