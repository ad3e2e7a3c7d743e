//! Whether a call may be inlined without changing what the program does.

use limpid_ir::{AttrKind, Constant, Inst, InstFlags, Intrinsic, Linkage, Opcode, Scope, TailKind, Type};

use super::{CallSite, Inliner};

/// Why a call is not inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal(pub &'static str);

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.0)
    }
}

impl std::error::Error for Refusal {}

fn first_of(reasons: &[(bool, &'static str)]) -> Result<(), Refusal> {
    reasons.iter().find(|reason| reason.0).map_or(Ok(()), |reason| Err(Refusal(reason.1)))
}

impl Inliner {
    /// Says why [`inline`](Self::inline) would refuse. Takes time in proportion to the callee.
    pub fn check(&self, site: CallSite) -> Result<(), Refusal> {
        let (Some(caller), Some(callee)) = (self.body(site.caller), self.body(site.callee)) else {
            return Err(Refusal("the call is not in this module"));
        };
        first_of(&[(self.site(site.caller, site.call) != Some(site), "the call is no longer there")])?;
        let outer = caller.editor.scope(&self.module);
        let inner = callee.editor.scope(&self.module);
        let types = caller.exception_type.zip(callee.exception_type);
        first_of(&[
            (site.caller == site.callee, "the function calls itself"),
            (self.has_addressed_blocks[site.callee], "a blockaddress names one of the callee's blocks"),
            (types.is_some_and(|(outer, inner)| outer != inner), "the functions' landing pads differ in type"),
        ])?;
        check_call(outer, site.call, inner)?;
        check_functions(outer, inner)?;
        if outer.function[site.call].opcode == Opcode::Invoke {
            let unwind = outer.function.operands(site.call).last().map(|block| block.to_block());
            let mut pad = unwind.into_iter().flat_map(|block| caller.editor.block_insts(block));
            let first = pad.find(|&inst| caller.editor[inst].opcode != Opcode::PHI);
            first_of(&[(
                first.is_none_or(|inst| caller.editor[inst].opcode != Opcode::LandingPad),
                "the call unwinds to a funclet",
            )])?;
        }
        let mut insts = callee.editor.blocks().flat_map(|block| callee.editor.block_insts(block));
        insts.try_for_each(|inst| check_instruction(inner, inst))
    }
}

fn check_call(caller: Scope<'_>, inst: Inst, callee: Scope<'_>) -> Result<(), Refusal> {
    let call = caller.call(inst);
    let data = &caller.function[inst];
    let special = AttrKind::InAlloca.bit() | AttrKind::Preallocated.bit() | AttrKind::SwiftError.bit();
    let is_odd_copy = |(index, &arg)| call.param_with(index, AttrKind::ByVal).is_some() && caller.ty(arg) != Type::PTR;
    first_of(&[
        (call.has_attr(AttrKind::NoInline), "the call or the callee is noinline"),
        (data.calling_conv != callee.decl().calling_conv, "the call has the wrong calling convention"),
        (data.opcode == Opcode::CallBr, "the call is a callbr"),
        (data.opcode == Opcode::Call && data.tail_kind() == TailKind::MustTail, "the call is musttail"),
        (data.flags.contains(InstFlags::HAS_BUNDLES), "the call has operand bundles"),
        (callee.attrs().value_kinds() & special != 0, "an argument is inalloca, preallocated or swifterror"),
        (call.args().iter().enumerate().any(is_odd_copy), "a byval argument is in another address space"),
    ])
}

fn check_functions(caller: Scope<'_>, callee: Scope<'_>) -> Result<(), Refusal> {
    let module = caller.module;
    let outer = caller.attrs().function();
    let inner = callee.attrs().function();
    let differs = |kind| outer.has(kind) != inner.has(kind);
    let is_replaceable = matches!(module[callee.function.id].linkage, Linkage::WeakAny | Linkage::LinkOnceAny);
    let personality = |scope: Scope<'_>| scope.decl().personality.map(|personality| module.constants.get(personality));
    let outer_features = outer.string("target-features");
    let inner_features = inner.string("target-features");
    let features = |list: Option<_>| list.into_iter().flat_map(|list: &[u8]| list.split(|&byte| byte == b','));
    let has_features = outer_features == inner_features
        || features(inner_features).all(|needed| features(outer_features).any(|feature| feature == needed));
    let has_cpu = inner.string("target-cpu").is_none_or(|cpu| outer.string("target-cpu") == Some(cpu));
    first_of(&[
        (is_replaceable, "the linker may replace the callee"),
        (outer.has(AttrKind::OptimizeNone) && !inner.has(AttrKind::AlwaysInline), "the caller is optnone"),
        (outer.has(AttrKind::Naked) || inner.has(AttrKind::Naked), "a function is naked"),
        (
            inner.has(AttrKind::ReturnsTwice) || inner.has(AttrKind::PresplitCoroutine),
            "the callee returns more than once",
        ),
        (
            differs(AttrKind::StrictFP) || differs(AttrKind::NullPointerIsValid),
            "the functions differ in strictfp or null_pointer_is_valid",
        ),
        (!has_features || !has_cpu, "the callee is for another processor"),
        (module.text(caller.decl().gc) != module.text(callee.decl().gc), "the functions have different collectors"),
        (
            personality(caller).zip(personality(callee)).is_some_and(|(a, b)| a != b),
            "the functions have different personalities",
        ),
        (callee.decl().prologue.is_some(), "the callee has prologue data"),
    ])
}

fn check_instruction(callee: Scope<'_>, inst: Inst) -> Result<(), Refusal> {
    use Intrinsic::*;
    let data = &callee.function[inst];
    match data.opcode {
        Opcode::IndirectBr | Opcode::CallBr => Err(Refusal("the callee has an indirectbr or a callbr")),
        Opcode::CatchSwitch | Opcode::CatchPad | Opcode::CleanupPad => Err(Refusal("the callee has funclets")),
        Opcode::Call | Opcode::Invoke => {
            let call = callee.call(inst);
            let names_frame = matches!(
                call.intrinsic(),
                Some(VaStart | FrameAddress | ReturnAddress | AddressOfReturnAddress | Sponentry)
            ) || matches!(
                call.intrinsic(),
                Some(EhSjljSetjmp | EhReturn | EhUnwindInit | EhDwarfCfa | StackProtector | Unknown)
            );
            let constants = call.args().iter().filter_map(|arg| Some(callee.constant(arg.as_const()?)));
            first_of(&[
                (names_frame, "the callee has an intrinsic that may depend on its frame"),
                (call.has_attr(AttrKind::ReturnsTwice), "the callee calls a function that returns twice"),
                (call.has_attr(AttrKind::NoDuplicate), "the callee has a call that is noduplicate"),
                (
                    data.opcode == Opcode::Call && data.tail_kind() == TailKind::MustTail,
                    "the callee has a musttail call",
                ),
                (
                    { constants }.any(|arg| matches!(arg, Constant::LocalMetadata(_))),
                    "the callee passes a value as metadata",
                ),
            ])
        }
        _ => Ok(()),
    }
}
