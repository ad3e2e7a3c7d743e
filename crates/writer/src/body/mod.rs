//! Writes one function block: its constants, its own metadata, the instructions, and their names and attachments.
//!
//! Values are numbered on from the module's: the arguments, the constants, and the instructions that have a result.

mod details;
mod instructions;
mod survey;

pub use survey::survey;

use crate::abbreviations::BodyFormats;
use crate::constants::{Refusal, Slot};
use crate::module::Tables;
use crate::numbering::Numbering;
use crate::stream::Block;
use details::OwnNode;
use limpid_ir::{Const, Constant, Inst, Scope, Type, Value, ValueKind};
use limpid_reader::format::function_code as code;

/// Buffers that are reused from body to body.
pub struct BodyWriter<'f> {
    formats: &'f BodyFormats,
    numbers: Vec<u32>,
    record: Vec<u64>,
    own_nodes: Numbering<OwnNode>,
    debug_operands: Vec<[u64; 2]>,
}

/// The body being written.
struct Body<'w, 'a> {
    scope: Scope<'a>,
    tables: &'w mut Tables<'a>,
    /// By instruction: its number, or the one that it would have if it had a result.
    numbers: &'w mut Vec<u32>,
    /// The number that operands are relative to.
    base: u32,
    record: &'w mut Vec<u64>,
    own_nodes: &'w mut Numbering<OwnNode>,
    /// For each debug record, its operands that may be the function's own nodes: the location and the value.
    debug_operands: &'w mut Vec<[u64; 2]>,
}

impl<'f> BodyWriter<'f> {
    pub fn new(formats: &'f BodyFormats) -> Self {
        let (numbers, record, own_nodes, debug_operands) = Default::default();
        BodyWriter { formats, numbers, record, own_nodes, debug_operands }
    }

    pub fn write<'a>(&mut self, scope: Scope<'a>, tables: &mut Tables<'a>, outer: &mut Block) -> Result<(), Refusal> {
        let Self { formats, numbers, record, own_nodes, debug_operands } = self;
        let mut body = Body { scope, tables, numbers, base: 0, record, own_nodes, debug_operands };
        let mut block = outer.enter(&formats.function);
        block.record(code::DECLARE_BLOCKS, &[scope.function.block_count() as u64]);

        let metadata_operands = body.add_constants()?;
        let Tables { constants, types, .. } = body.tables;
        let slots = constants.close_block(constants.shared_count() + scope.function.arg_count, types);
        constants.write(&slots, types, &mut block, &formats.constants);
        body.number_instructions(slots.len() as u32);
        body.write_own_metadata(&metadata_operands, &mut block, &formats.metadata);
        body.write_instructions(&mut block);
        body.write_block_address_users(&mut block);
        body.write_names(&mut block, &formats.names);
        body.write_attachments(&mut block, &formats.attachments);
        block.end();
        tables.constants.forget_function();
        Ok(())
    }
}

impl Body<'_, '_> {
    /// Adds every constant that the body names, and gives its operands of type `metadata`.
    fn add_constants(&mut self) -> Result<Vec<Const>, Refusal> {
        let (scope, function) = (self.scope, self.scope.function);
        let mut metadata_operands = Vec::new();
        let mut has_asm = false;
        for constant in survey::operands(function).filter_map(Value::as_const) {
            match self.tables.constants.add(scope.constants(), constant) {
                Ok(_) => {}
                Err(_) if scope.constants().ty(constant) == Type::METADATA => metadata_operands.push(constant),
                Err(_) if matches!(scope.constant(constant), Constant::InlineAsm(_)) => has_asm = true,
                Err(refusal) => return Err(refusal),
            }
        }
        if has_asm || !metadata_operands.is_empty() {
            function.body().try_for_each(|inst| self.add_asm_and_check_placement(inst))?;
        }
        let described = function.debug.records.iter().flat_map(|record| function.debug.values_of(record)).copied();
        let wrapped = metadata_operands.iter().flat_map(|&operand| details::wrapped_values(scope, operand));
        for constant in described.chain(wrapped).filter_map(Value::as_const) {
            self.described_constant(constant);
        }
        Ok(metadata_operands)
    }

    /// Records have room for inline assembly only as a callee, and for metadata only as a fixed argument or in a bundle.
    fn add_asm_and_check_placement(&mut self, inst: Inst) -> Result<(), Refusal> {
        let (scope, function) = (self.scope, self.scope.function);
        let mut operands = function.operands(inst);
        let mut fixed_arguments: &[Value] = &[];
        if function[inst].opcode.is_call() {
            self.inline_asm(inst);
            (fixed_arguments, operands) = operands[1..].split_at(scope.call(inst).signature().params.len());
        }
        let bundled = function.bundles_of(inst).iter().flat_map(|each| &function.operand_pool[each.operands.range()]);
        let is_asm =
            |value: &Value| value.as_const().is_some_and(|it| matches!(scope.constant(it), Constant::InlineAsm(_)));
        let is_misplaced = operands.iter().any(|&value| scope.ty(value) == Type::METADATA)
            || operands.iter().chain(fixed_arguments).chain(bundled).any(is_asm);
        if is_misplaced { Err(Refusal::Misplaced) } else { Ok(()) }
    }

    /// The callee, if it is inline assembly. Its record has the type of the call.
    fn inline_asm(&mut self, inst: Inst) -> Option<Slot> {
        let (scope, call) = (self.scope, self.scope.call(inst));
        let asm = call.inline_asm()?;
        Some(self.tables.constants.inline_asm(scope.ty(call.callee), asm, scope.function[inst].source_type))
    }

    fn number_instructions(&mut self, constant_count: u32) {
        let function = self.scope.function;
        let first_argument = self.tables.constants.shared_count();
        self.numbers.clear();
        self.numbers.extend(function.args().map(|arg| first_argument + arg.0));
        let mut next = first_argument + function.arg_count + constant_count;
        self.numbers.extend(function.body().map(|inst| {
            let number = next;
            next += u32::from(function[inst].ty != Type::VOID);
            number
        }));
    }

    /// The number of the first value that is defined after `inst`.
    fn number_after(&self, inst: Inst) -> u32 {
        self.numbers[inst.0 as usize] + u32::from(self.scope.function[inst].ty != Type::VOID)
    }

    #[inline]
    fn number(&self, value: Value) -> u32 {
        match value.kind() {
            ValueKind::Inst(inst) => self.numbers[inst.0 as usize],
            ValueKind::Const(constant) => self.tables.constants.number_of(constant),
            ValueKind::Block(block) => block.0,
            ValueKind::Index(index) => index,
        }
    }

    fn write_instructions(&mut self, block: &mut Block) {
        let function = self.scope.function;
        let mut last_location = None;
        let mut debug_records = function.debug.records.iter().enumerate().peekable();
        for inst in function.body() {
            self.base = self.numbers[inst.0 as usize];
            for bundle in function.bundles_of(inst) {
                self.write_bundle(bundle, block);
            }
            self.record.clear();
            let code = self.instruction(inst);
            block.record(code, self.record);
            // The location and the records come after the instruction, although records stand before it.
            match function.debug.location(inst) {
                Some(location) if last_location.replace(location) != Some(location) => {
                    self.write_location(location, block)
                }
                Some(_) => block.record(code::SAME_LOCATION, &[]),
                None => {}
            }
            while let Some((index, record)) = debug_records.next_if(|(_, record)| record.before <= inst) {
                self.write_debug_record(record, self.debug_operands[index], block);
            }
        }
    }

    fn write_block_address_users(&mut self, block: &mut Block) {
        let Tables { constants, block_address_users, .. } = &*self.tables;
        if let Some(users) = block_address_users.get(&self.scope.function.id) {
            let slots = users.iter().filter_map(|&user| constants.global(user).ok());
            block.record(
                code::BLOCK_ADDRESS_USERS,
                &slots.map(|slot| constants.number(slot).into()).collect::<Vec<_>>(),
            );
        }
    }
}
