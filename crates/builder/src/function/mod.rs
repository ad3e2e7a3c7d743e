//! Building one function.
//!
//! `draft` holds the body in the order in which it was made. `operations`, `memory`, `control` and `calls` add
//! instructions to it, and `annotations` what goes with them. At the end `ssa` resolves the variables, and `layout`
//! makes the dense function that the verifier checks. So type rules are not repeated here.

mod annotations;
mod calls;
mod control;
mod draft;
mod layout;
mod memory;
mod operations;
mod ssa;

use std::cell::RefCell;
use std::panic::Location;

use limpid_ir as ir;
use limpid_ir::metadata::kinds;
use limpid_ir::{Constant, Inst, Invalid, Scope, print};

pub use annotations::Flags;
pub use calls::InlineAsm;

use crate::handles::{Outcome, Owner};
use crate::module::Tables;
use crate::{Block, Caller, Checked, Error, Function, Module, Operand, Type, Value, Variable};
use draft::{Cursor, Draft};

/// Builds the body of one function. It starts in the entry block, and dereferences to its [`Module`].
///
/// Its methods take `&self` and return no errors, so that calls nest: [`finish`](Self::finish) reports the first
/// mistake. If that fails, or the builder is dropped, the function stays a declaration and can be defined again.
#[must_use = "a function has no body until its builder is finished"]
pub struct FunctionBuilder<'m> {
    module: &'m Module,
    function: Function,
    draft: RefCell<Draft>,
}

/// # Bodies
impl Module {
    /// Starts the body of a function. Any number of bodies can be under way at once.
    #[track_caller]
    pub fn define(&self, function: Function) -> FunctionBuilder<'_> {
        let tables = &mut *self.0.borrow_mut();
        tables.builders_started += 1;
        let mut draft = Draft::new(Owner { module: tables.stamp, body: tables.builders_started }, Location::caller());
        match tables.global(function.0) {
            Ok(id) => draft.function.reset(id, &tables.ir.function_type(id).params),
            Err(cause) => draft.error = tables.error.clone().or(Some(Error::new(cause, Some(Location::caller())))),
        }
        FunctionBuilder { module: self, function, draft: RefCell::new(draft) }
    }
}

impl std::ops::Deref for FunctionBuilder<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.module
    }
}

impl std::fmt::Debug for FunctionBuilder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("FunctionBuilder").field(&self.function).finish()
    }
}

impl<'m> FunctionBuilder<'m> {
    pub fn module(&self) -> &'m Module {
        self.module
    }

    /// The function that is being built.
    pub fn function(&self) -> Function {
        self.function
    }

    /// The argument at `index`, from 0.
    #[track_caller]
    pub fn param(&self, index: usize) -> Value {
        self.build("", |cursor| {
            let count = cursor.draft.function.arg_count as usize;
            require!(index < count, "there is no parameter {index} of {count}");
            Ok(cursor.handle(Inst(index as u32).into()))
        })
    }

    pub fn params(&self) -> Vec<Value> {
        let count = self.draft.borrow().function.arg_count as usize;
        (0..count).map(|index| self.param(index)).collect()
    }

    /// Checks the body, and gives it to the function.
    #[track_caller]
    pub fn finish(self) -> Result<(), Error> {
        let (tables, mut draft) = (&mut *self.module.0.borrow_mut(), self.draft.into_inner());
        if let Some(error) = draft.error.take().or_else(|| tables.error.clone()) {
            return Err(error);
        }
        let id = draft.function.id;
        let outcome = define(tables, draft, Location::caller());
        outcome.map_err(|fault| Error::new(fault.cause, Some(fault.caller)).in_function(tables.ir.name(id), fault.text))
    }

    /// Does some work on the body, and keeps its error. `opcode` names the instruction that it makes, if any.
    #[track_caller]
    #[inline]
    fn build<T: Outcome>(&self, opcode: &'static str, work: impl FnOnce(&mut Cursor<'_>) -> Checked<T>) -> T {
        let (tables, draft) = (&mut *self.module.0.borrow_mut(), &mut *self.draft.borrow_mut());
        if draft.error.is_some() {
            return T::FAILED;
        }
        tables.caller = Location::caller();
        work(&mut Cursor { tables, draft }).unwrap_or_else(|cause| {
            record_error(tables, draft, opcode, cause);
            T::FAILED
        })
    }
}

#[cold]
fn record_error(tables: &Tables, draft: &mut Draft, opcode: &str, cause: Invalid) {
    let (name, opcode) = (tables.ir.name(draft.function.id), (!opcode.is_empty()).then(|| opcode.to_owned()));
    // An error of the module's came first, and may be the cause of this one.
    draft.error = tables.error.clone().or(Some(Error::new(cause, Some(tables.caller)).in_function(name, opcode)));
}

/// Why a draft is no valid body.
struct Fault {
    cause: Invalid,
    caller: Caller,
    text: Option<String>,
}

impl Fault {
    fn new(message: impl Into<String>, caller: Caller) -> Fault {
        Fault { cause: Invalid::new(message), caller, text: None }
    }
}

fn define(tables: &mut Tables, mut draft: Draft, caller: Caller) -> Result<(), Fault> {
    let id = draft.function.id;
    if tables.ir.function(id).has_body || tables.ir.function(id).intrinsic.is_some() {
        return Err(Fault::new("this function is already defined", caller));
    }
    draft.check_terminators()?;
    let replacements = ssa::resolve(tables, &mut draft)?;
    let subprogram = tables.debug.subprograms.get(&id).copied();
    let mut laid_out = layout::lay_out(&mut draft, &replacements, subprogram);
    laid_out.function.own_attachments.extend(subprogram.map(|node| (kinds::DBG, node)));

    // The verifier asks whether the function of a block's address has a body, and which block that is.
    tables.ir.types.settle();
    tables.function_mut(id).has_body = true;
    for &(constant, block) in &draft.block_addresses {
        tables.ir.constants.replace(constant, ir::Type::PTR, Constant::BlockAddress(id, laid_out.block(block)));
    }
    let scope = Scope::new(&tables.ir, &laid_out.function);
    if let Err((inst, cause)) = tables.verifier.function_with(scope, draft.personality.is_some()) {
        let fault = Fault { cause, caller: laid_out.caller(inst), text: Some(print::instruction(scope, inst)) };
        tables.function_mut(id).has_body = false;
        return Err(fault);
    }
    tables.function_mut(id).personality = draft.personality;
    tables.open_block_addresses -= draft.block_addresses.len();
    tables.bodies.push(laid_out.function);
    Ok(())
}

/// # Blocks
///
/// Blocks can be filled in any order, and come in the code in the order in which they were first switched to. A block
/// that stays empty, and that nothing branches to, is left out.
impl FunctionBuilder<'_> {
    /// A new block. Its name is only for reading the IR, and may be empty or taken.
    #[track_caller]
    pub fn block(&self, name: &str) -> Block {
        self.build("", |cursor| {
            let name = cursor.name(name)?;
            Ok(Block { owner: cursor.draft.owner, raw: cursor.draft.add_block(name, cursor.tables.caller) })
        })
    }

    /// Goes on at the end of `block`.
    #[track_caller]
    pub fn switch_to(&self, block: Block) {
        self.build("", |cursor| cursor.own_block(block).map(|block| cursor.draft.switch_to(block)))
    }

    pub fn current_block(&self) -> Block {
        let draft = self.draft.borrow();
        Block { owner: draft.owner, raw: draft.current }
    }

    /// Whether the current block has its terminator, after which nothing can be added to it.
    pub fn is_terminated(&self) -> bool {
        self.draft.borrow().is_terminated()
    }
}

/// # Variables
///
/// These spare a front end both phis and `alloca`s. Nothing has to be sealed: reads are resolved when the function is
/// finished.
impl FunctionBuilder<'_> {
    /// A new variable, which is zero until it is set.
    #[track_caller]
    pub fn variable(&self, ty: Type) -> Variable {
        self.build("", |cursor| {
            let ty = cursor.value_type(cursor.tables.sized(ty)?)?;
            Ok(Variable { owner: cursor.draft.owner, index: cursor.draft.variables.add(ty, cursor.tables.caller) })
        })
    }

    /// The value that a variable has here.
    #[track_caller]
    pub fn get(&self, variable: Variable) -> Value {
        self.build("", |cursor| {
            let (index, draft) = (cursor.variable(variable)?, &mut *cursor.draft);
            let value = draft.variables.read(&mut draft.function, index, draft.current);
            Ok(cursor.handle(value))
        })
    }

    /// Gives a variable a value from here on.
    #[track_caller]
    pub fn set(&self, variable: Variable, value: impl Into<Operand>) {
        let value = value.into();
        self.build("", |cursor| {
            let index = cursor.variable(variable)?;
            let (ty, description) = cursor.draft.variables.info(index);
            let (value, spell) = (cursor.operand(value, Some(ty))?, |ty| cursor.tables.spell(ty));
            require!(value.ty == ty, "the variable holds '{}', not '{}'", spell(ty), spell(value.ty));
            cursor.require_open()?;
            cursor.draft.variables.write(index, cursor.draft.current, value.raw, cursor.tables.caller);
            description.map_or(Ok(()), |variable| cursor.record(ir::metadata::RecordKind::Value, variable, value.raw))
        })
    }
}
