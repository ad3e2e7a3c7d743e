//! Calls of the runtime library, and of profiling hooks.

use std::borrow::Cow;

use limpid_ir::Inst;
use limpid_lowering::Hook;
use limpid_lowering::libcalls::Libcall;

use super::tail_calls;
use crate::builder::{Builder, Result, constants};
use crate::call::{Outgoing, lay_out_library_call};
use crate::{Op, Site, Val, Vals, Vt};

/// Calls a function of the runtime library, with all its arguments in registers, after every earlier access.
pub fn call(cx: &mut Builder, name: impl Into<Cow<'static, str>>, arguments: &[Val], results: &[Vt]) -> Result<Vals> {
    let callee = cx.dag.external_symbol(name);
    let mut chain = cx.ordered_chain();
    let layout = &mut *cx.libcall_layout;
    lay_out_library_call(layout, cx.dag, cx.lowering, arguments, results)?;
    let outgoing = Outgoing { assignment: &layout.assignment, callee, carriers: arguments, site: Site::default() };
    let values = outgoing.call(cx.dag, cx.lowering, &mut chain, results)?;
    cx.chain.set_root(chain);
    Ok(values)
}

/// As [`call`], in place of the `void` call `inst`, which may be in tail position.
pub fn call_as(cx: &mut Builder, inst: Inst, name: Libcall, arguments: &[Val]) -> Result<()> {
    if tail_calls::returned_by_tail_call(cx, inst) == Some(false) {
        let mut layout = std::mem::take(cx.libcall_layout);
        lay_out_library_call(&mut layout, cx.dag, cx.lowering, arguments, &[])?;
        if cx.layout.assignment.can_hand_return_to(&layout.assignment, false) {
            let callee = cx.dag.external_symbol(name);
            tail_calls::emit(
                cx,
                Outgoing { assignment: &layout.assignment, callee, carriers: arguments, site: Site::default() },
                &[],
            )?;
        }
        *cx.libcall_layout = layout;
    }
    if cx.has_left { Ok(()) } else { call(cx, name, arguments, &[]).map(drop) }
}

pub fn call_hook(cx: &mut Builder, hook: Option<Hook>) -> Result<()> {
    let Some(hook) = hook else { return Ok(()) };
    let mut arguments = Vals::new();
    arguments.extend(hook.takes_function.then(|| constants::global_address(cx, cx.function.id)).transpose()?);
    arguments.extend(hook.takes_return_address.then(|| cx.dag.node(Op::RETURNADDR, Vt::PTR, &[])));
    call(cx, hook.name, &arguments, &[]).map(drop)
}
