//! A body while it is being made, and the checks that everything passes on its way in.

use limpid_ir as ir;
use limpid_ir::metadata::{DebugLoc, DebugRecord, NodeKind, RecordKind};
use limpid_ir::{Const, Inst, InstData, Opcode, Span, limits};

use super::Fault;
use super::ssa::Variables;
use crate::handles::Owner;
use crate::module::Tables;
use crate::{Block, Caller, Checked, DebugScope, DebugVariable, Error, Operand, Value, Variable};

/// The parts of a block, in their order.
#[derive(Clone, Copy)]
pub(super) enum Part {
    /// Phis; or in the entry block, the `alloca`s of fixed size.
    Head,
    /// The landing pad.
    Pad,
    /// The debug records for the phis of variables.
    PhiRecords,
    Body,
}

impl Part {
    pub const COUNT: u32 = 4;
}

#[derive(Clone, Copy)]
pub(super) enum Item {
    Inst(Inst),
    /// In the draft's `function.debug.records`.
    Record(u32),
}

/// Something that goes at the end of a part of a block.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub block: ir::Block,
    pub part: Part,
    pub item: Item,
    pub caller: Caller,
}

pub(super) struct DraftBlock {
    pub name: Span,
    pub terminator: Option<Inst>,
    /// Whether it holds anything, or anything names it.
    is_used: bool,
    is_in_layout: bool,
    caller: Caller,
}

pub(super) struct Draft {
    pub owner: Owner,
    /// Stores the instructions and their side tables in the order of their making. Its `block_ends` mean nothing.
    pub function: ir::Function,
    pub steps: Vec<Step>,
    pub blocks: Vec<DraftBlock>,
    /// The blocks that were switched to.
    pub layout: Vec<ir::Block>,
    pub current: ir::Block,
    pub location: Option<DebugLoc>,
    /// The operands of the user's own phis.
    pub incoming: Vec<(Inst, ir::Value, ir::Block)>,
    pub block_addresses: Vec<(Const, ir::Block)>,
    pub personality: Option<Const>,
    pub variables: Variables,
    pub error: Option<Error>,
}

impl Draft {
    pub fn new(owner: Owner, caller: Caller) -> Draft {
        // Enough for most functions, which then never grow these.
        const USUAL_SIZE: usize = 64;
        let mut function = ir::Function::default();
        function.insts.reserve(USUAL_SIZE);
        function.operand_pool.reserve(2 * USUAL_SIZE);
        Draft {
            owner,
            function,
            steps: Vec::with_capacity(USUAL_SIZE),
            blocks: vec![DraftBlock { name: Span::EMPTY, terminator: None, is_used: true, is_in_layout: true, caller }],
            layout: vec![ir::Block::ENTRY],
            current: ir::Block::ENTRY,
            location: None,
            incoming: Vec::new(),
            block_addresses: Vec::new(),
            personality: None,
            variables: Variables::default(),
            error: None,
        }
    }

    pub fn add_block(&mut self, name: Span, caller: Caller) -> ir::Block {
        self.blocks.push(DraftBlock { name, terminator: None, is_used: false, is_in_layout: false, caller });
        ir::Block(self.blocks.len() as u32 - 1)
    }

    pub fn switch_to(&mut self, block: ir::Block) {
        self.current = block;
        if !std::mem::replace(&mut self.blocks[block.0 as usize].is_in_layout, true) {
            self.layout.push(block);
        }
    }

    #[inline]
    pub fn is_terminated(&self) -> bool {
        self.blocks[self.current.0 as usize].terminator.is_some()
    }

    #[inline]
    pub fn place(&mut self, step: Step) {
        self.blocks[step.block.0 as usize].is_used = true;
        self.steps.push(step);
    }

    /// A debug record that is yet to be placed. It has its variable's own line and scope, which are right anywhere.
    pub fn new_record(&mut self, tables: &mut Tables, kind: RecordKind, of: DebugVariable, value: ir::Value) -> Item {
        let debug = &mut self.function.debug;
        debug.records.push(DebugRecord {
            before: Inst(0),
            kind,
            is_list: false,
            location: DebugLoc { line: of.line, column: 0, scope: of.scope.node.raw, inlined_at: None.into() },
            variable: of.node,
            expression: tables.node(NodeKind::Expression, &[]).into(),
            values: Span::push(&mut debug.values, &[value]),
        });
        Item::Record(debug.records.len() as u32 - 1)
    }

    pub fn check_terminators(&self) -> Result<(), Fault> {
        let Some(index) = self.blocks.iter().position(|it| it.is_used && it.terminator.is_none()) else {
            return Ok(());
        };
        let block = &self.blocks[index];
        let which = match &self.function.text[block.name.range()] {
            [] if index == 0 => "the entry block".to_owned(),
            [] => "a block".to_owned(),
            name => format!("the block '{}'", name.escape_ascii()),
        };
        Err(Fault::new(format!("{which} needs a terminator, such as 'br' or 'ret'"), block.caller))
    }
}

/// A draft with its module, for the length of one call.
pub(super) struct Cursor<'a> {
    pub tables: &'a mut Tables,
    pub draft: &'a mut Draft,
}

impl Cursor<'_> {
    #[inline]
    pub fn handle(&self, raw: ir::Value) -> Value {
        match raw.as_inst() {
            Some(inst) => Value { owner: self.draft.owner, raw, ty: self.draft.function[inst].ty },
            None => self.tables.constant_handle(raw.to_const()),
        }
    }

    #[inline]
    fn owned(&self, owner: Owner, what: &str) -> Checked {
        require!(owner.module == self.draft.owner.module, "this {what} belongs to another module");
        require!(owner.body == self.draft.owner.body || owner.body == 0, "this {what} belongs to another function");
        Ok(())
    }

    /// A value that can be used here.
    #[inline]
    pub fn value(&self, value: Value) -> Checked<Value> {
        self.owned(value.owner, "value")?;
        require!(value.ty != ir::Type::VOID, "this uses an instruction that has no result");
        Ok(value)
    }

    /// The same, where a number is to get the type `wanted`.
    pub fn operand(&mut self, operand: Operand, wanted: Option<ir::Type>) -> Checked<Value> {
        self.tables.typed(operand, wanted).and_then(|value| self.value(value))
    }

    /// Two operands, of which a number is to get the other's type.
    pub fn pair(&mut self, left: Operand, right: Operand) -> Checked<(Value, Value)> {
        let wanted = right.fixed_type().and_then(|ty| self.tables.ty(ty).ok());
        let left = self.operand(left, wanted)?;
        Ok((left, self.operand(right, Some(left.ty))?))
    }

    /// An instruction that the user made.
    pub fn instruction(&self, value: Value) -> Checked<Inst> {
        self.owned(value.owner, "instruction")?;
        let is_made = |&inst: &Inst| inst.0 >= self.draft.function.arg_count && !self.draft.variables.is_read(inst);
        value.raw.as_inst().filter(is_made).ok_or_else(|| ir::Invalid::new("an instruction is needed here"))
    }

    #[inline]
    pub fn own_block(&self, block: Block) -> Checked<ir::Block> {
        self.owned(block.owner, "block").map(|()| block.raw)
    }

    /// A block as an operand.
    #[inline]
    pub fn target(&mut self, block: Block) -> Checked<ir::Value> {
        let block = self.own_block(block)?;
        self.draft.blocks[block.0 as usize].is_used = true;
        Ok(block.into())
    }

    #[inline]
    pub fn variable(&self, variable: Variable) -> Checked<u32> {
        self.owned(variable.owner, "variable").map(|()| variable.index)
    }

    pub fn scope(&self, scope: DebugScope) -> Checked<ir::Md> {
        let node = self.tables.metadata(scope.node)?;
        require!(scope.function == Some(self.draft.function.id), "this scope is not part of this function");
        Ok(node)
    }

    pub fn name(&mut self, name: &str) -> Checked<Span> {
        require!(!name.contains('\0'), "a name cannot hold a zero byte");
        Ok(Span::push(&mut self.draft.function.text, name.as_bytes()))
    }

    #[inline]
    pub fn value_type(&self, ty: ir::Type) -> Checked<ir::Type> {
        let most = limits::MAX_VALUE_SIZE;
        require!(self.tables.ir.types.store_size(ty) <= most, "a value is larger than the limit of {most} bytes");
        Ok(ty)
    }

    #[inline]
    pub fn require_open(&self) -> Checked {
        require!(!self.draft.is_terminated(), "the block has its terminator already; switch to another");
        Ok(())
    }

    /// Appends an instruction to the current block.
    pub fn push(&mut self, data: InstData, operands: &[ir::Value]) -> Checked<Value> {
        self.require_open()?;
        let (block, value) = (self.draft.current, self.push_to(self.draft.current, Part::Body, data, operands)?);
        if data.opcode.is_terminator() {
            self.draft.blocks[block.0 as usize].terminator = value.raw.as_inst();
        }
        Ok(value)
    }

    #[inline]
    pub fn push_to(&mut self, block: ir::Block, part: Part, data: InstData, operands: &[ir::Value]) -> Checked<Value> {
        self.value_type(data.ty)?;
        let (function, most) = (&mut self.draft.function, limits::MAX_ENTITIES);
        require!(function.insts.len() < most as usize, "a function is past the limit of {most} instructions");
        let inst = function.push(data, operands);
        // A line for a hoisted `alloca` would end the prologue there.
        if let Some(location) =
            self.draft.location.filter(|_| !matches!((data.opcode, part), (Opcode::Alloca, Part::Head)))
        {
            function.debug.set_location(inst, location);
        }
        self.draft.place(Step { block, part, item: Item::Inst(inst), caller: self.tables.caller });
        Ok(Value { owner: self.draft.owner, raw: inst.into(), ty: data.ty })
    }

    /// Appends a debug record to the current block.
    pub fn record(&mut self, kind: RecordKind, variable: DebugVariable, value: ir::Value) -> Checked {
        self.scope(variable.scope)?;
        self.require_open()?;
        let item = self.draft.new_record(self.tables, kind, variable, value);
        self.draft.place(Step { block: self.draft.current, part: Part::Body, item, caller: self.tables.caller });
        Ok(())
    }
}
