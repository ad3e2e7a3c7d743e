//! The verifier. Most rules are those of [`limpid_ir::verify`], which sees the lowered form.

use limpid_ir::metadata::{Field, NodeKind, kinds};
use limpid_ir::{self as dense, Function, GlobalId, Scope, verify};

use super::lower::{Lowering, Options, in_global};
use super::{Kind, Md, Module, Value};

const OPTIONS: Options = Options { names: true, debug: false };

impl Module {
    /// The error is about the first fault.
    pub fn verify(self) -> Result<(), String> {
        let mut lowering = Lowering::new(self, OPTIONS);
        let bodies = lowering.everything()?;
        verify::module(&lowering.out)
            .map_err(|(id, invalid)| in_global(lowering.globals[id.0 as usize], &invalid.message))?;
        let describe =
            |(id, invalid): (dense::Md, _)| format!("{invalid}\n{}", lowering.nodes[id.0 as usize].as_value());
        verify::named_metadata(&lowering.out).map_err(describe)?;
        let mut verifier = verify::Verifier::default();
        bodies.iter().try_for_each(|body| check_body(&mut verifier, &lowering, body))
    }
}

impl Value {
    /// This takes time for the function alone, however large its module is.
    pub fn verify_function(self) -> Result<(), String> {
        let module =
            self.module().filter(|_| self.kind() == Kind::Function).ok_or("this is no function of a module")?;
        let mut lowering = Lowering::new(module, OPTIONS);
        let body = lowering.one_function(self)?;
        if let Err((GlobalId(0), invalid)) = verify::module(&lowering.out) {
            return Err(in_global(self, &invalid.message));
        }
        body.map_or(Ok(()), |body| check_body(&mut verify::Verifier::default(), &lowering, &body))
    }
}

fn check_body(verifier: &mut verify::Verifier, lowering: &Lowering, body: &Function) -> Result<(), String> {
    let function = lowering.globals[body.id.0 as usize];
    let fault = |inst: Value, message: &str| in_global(function, &format!("{message}\n{inst}"));
    verifier.function(Scope::new(&lowering.out, body)).map_err(|(inst, invalid)| {
        let inst = function.instructions().nth(inst.0.saturating_sub(body.arg_count) as usize);
        fault(inst.unwrap_or(function), &invalid.message)
    })?;
    let subprogram = function.attachment(kinds::DBG);
    function
        .instructions()
        .try_for_each(|inst| check_instruction(inst, subprogram).map_err(|message| fault(inst, message)))
}

/// The rules for what the lowered form does not keep.
fn check_instruction(inst: Value, subprogram: Option<Md>) -> Result<(), &'static str> {
    if inst.has_name() && inst.ty().is_void() {
        return Err("an instruction that has no result cannot have a name");
    }
    let records = inst.records().into_iter().map(|record| record.fields().location);
    for location in inst.location().map(Some).into_iter().chain(records) {
        let location =
            location.filter(|it| it.kind == NodeKind::Location).ok_or("a source location must be a 'DILocation'")?;
        let outermost = std::iter::successors(Some(location), |it| it.node(Field::InlinedAt)).take(1 << 16).last();
        let own = outermost.and_then(|it| it.node(Field::Scope)?.subprogram());
        if own.is_none() {
            return Err("the scope of a source location must be in a subprogram");
        } else if subprogram.is_some() && own != subprogram {
            return Err("this source location is in another subprogram than the function's");
        }
    }
    let is_inlinable = |callee: Value| {
        callee.kind() == Kind::Function && !callee.is_declaration() && callee.attachment(kinds::DBG).is_some()
    };
    if subprogram.is_some()
        && inst.location().is_none()
        && inst.opcode().is_call()
        && inst.callee().is_some_and(is_inlinable)
    {
        return Err("in a function with debug info, a call that could be inlined needs a source location");
    }
    Ok(())
}
