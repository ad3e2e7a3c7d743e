//! What goes with an instruction: flags, alignment, attributes, metadata, a name, and its place in the source.

use limpid_ir as ir;
use limpid_ir::metadata::{DebugLoc, RecordKind};
use limpid_ir::{Access, Attachment, Bundle, CallingConv, Inst, InstData, InstFlags, Opcode, Span, TailKind};

use super::FunctionBuilder;
use super::draft::Cursor;
use crate::debug::fitted_column;
use crate::globals::{alignment, valid_convention};
use crate::{Attribute, Checked, DebugScope, DebugVariable, Metadata, Slot, Value, Variable};

macro_rules! flags {
    ($($name:ident $doc:literal;)*) => {
        bitflags::bitflags! {
            /// The flags of instructions. Most are promises, and the result is poison if one is broken.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct Flags: u32 {
                $(
                    #[doc = $doc]
                    const $name = InstFlags::$name.bits();
                )*
            }
        }
    };
}

flags! {
    NUW "No unsigned overflow: on `add`, `sub`, `mul`, `shl`, `trunc` and `getelementptr`.";
    NSW "No signed overflow: on `add`, `sub`, `mul`, `shl` and `trunc`.";
    EXACT "Nothing is left over by a division, or shifted out to the right.";
    DISJOINT "The operands of `or` have no bit in common.";
    NNEG "The operand of `zext` or `uitofp` is not negative.";
    SAMESIGN "The operands of `icmp` have the same sign.";
    INBOUNDS "A `getelementptr` stays within its object.";
    NUSW "The signed offset of a `getelementptr` does not wrap the address around.";
    VOLATILE "An access is made exactly as written.";
    WEAK "A `cmpxchg` may fail for no reason.";
    NNAN "No operand or result is a NaN.";
    NINF "No operand or result is infinite.";
    NSZ "The sign of a zero does not matter.";
    ARCP "A division may multiply by the reciprocal.";
    CONTRACT "A multiplication and an addition may be fused.";
    AFN "A function may be approximated.";
    REASSOC "Operations may be regrouped.";
    FAST "All seven fast-math flags.";
}

/// # Flags, attributes, metadata and names
///
/// Each of these returns the instruction that it was given.
impl FunctionBuilder<'_> {
    /// Adds flags to an instruction.
    #[track_caller]
    pub fn add_flags(&self, instruction: Value, flags: Flags) -> Value {
        self.change(instruction, |_, _, data| {
            let mut allowed = InstFlags::allowed_on(data.opcode) & InstFlags::from_bits_retain(Flags::all().bits());
            // Only later versions of LLVM read these.
            if matches!(data.opcode, Opcode::UIToFP | Opcode::SIToFP) {
                allowed.remove(InstFlags::FAST);
            }
            let mut added = InstFlags::from_bits_retain(flags.bits());
            require!(allowed.contains(added), "'{}' does not take {flags:?}", data.opcode.spelling());
            if added.contains(InstFlags::INBOUNDS) {
                added |= InstFlags::NUSW;
            }
            Ok(data.with_flags(data.flags | added))
        })
    }

    /// Sets the alignment of an `alloca` or an access, in bytes.
    #[track_caller]
    pub fn set_alignment(&self, instruction: Value, bytes: u64) -> Value {
        self.change(instruction, |_, _, data| {
            require!(
                is_access(data.opcode) || data.opcode == Opcode::Alloca,
                "'{}' has no alignment",
                data.opcode.spelling()
            );
            Ok(data.with_access(Access { align: alignment(bytes)?, ..data.access() }))
        })
    }

    /// Orders an atomic or a fence only against this thread's signal handlers: `syncscope("singlethread")`.
    #[track_caller]
    pub fn set_single_thread(&self, instruction: Value) -> Value {
        self.change(instruction, |_, _, data| {
            require!(
                (is_access(data.opcode) || data.opcode == Opcode::Fence) && data.is_atomic(),
                "this is not atomic"
            );
            Ok(data.with_access(Access { sync_scope: Access::SINGLE_THREAD, ..data.access() }))
        })
    }

    /// Marks a call `tail`, `musttail` or `notail`.
    #[track_caller]
    pub fn set_tail_kind(&self, call: Value, kind: TailKind) -> Value {
        self.change(call, |cursor, inst, data| {
            require!(data.opcode == Opcode::Call, "'{}' cannot be a tail call", data.opcode.spelling());
            // Such a call must itself say how it passes its arguments.
            let callee = ir::Scope::new(&cursor.tables.ir, &cursor.draft.function).call(inst).decl;
            let attrs = match callee {
                Some(callee) if kind == TailKind::MustTail && data.attrs() == Default::default() => {
                    let (attributes, list) =
                        (&cursor.tables.ir.attributes, cursor.tables.ir.attributes.list(callee.attrs));
                    attributes.intern_list(Default::default(), list.result_id(), list.param_ids())
                }
                _ => data.attrs(),
            };
            Ok(data.with_detail(kind as u8).with_call(data.source_type, data.calling_conv, attrs))
        })
    }

    /// Sets the convention of a call through a pointer.
    #[track_caller]
    pub fn set_call_convention(&self, call: Value, convention: CallingConv) -> Value {
        self.change_call(call, |cursor, inst, data| {
            let callee = ir::Scope::new(&cursor.tables.ir, &cursor.draft.function).call(inst).decl;
            require!(callee.is_none_or(|it| it.calling_conv == convention), "the callee has another convention");
            Ok(data.with_call(data.source_type, valid_convention(convention)?, data.attrs()))
        })
    }

    /// Gives a call, its result or an argument an attribute.
    #[track_caller]
    pub fn add_call_attribute(&self, call: Value, slot: Slot, attribute: Attribute<'_>) -> Value {
        self.change_call(call, |cursor, inst, data| {
            let count = cursor.draft.function.call_args(inst).len();
            let attrs = cursor.tables.with_attribute(data.attrs(), count, slot, attribute)?;
            Ok(data.with_call(data.source_type, data.calling_conv, attrs))
        })
    }

    /// Gives a call an operand bundle.
    #[track_caller]
    pub fn add_bundle(&self, call: Value, tag: &str, inputs: &[Value]) -> Value {
        self.change_call(call, |cursor, inst, data| {
            let inputs = inputs.iter().map(|&input| Ok(cursor.value(input)?.raw)).collect::<Checked<Vec<_>>>()?;
            let (tag, function) = (cursor.name(tag)?, &mut cursor.draft.function);
            function.bundles.push(Bundle { inst, tag, operands: Span::push(&mut function.operand_pool, &inputs) });
            Ok(data.with_flags(data.flags | InstFlags::HAS_BUNDLES))
        })
    }

    /// Attaches a tuple to an instruction. `kind` comes without its `!`, as in `"range"` or `"llvm.loop"`.
    #[track_caller]
    pub fn attach(&self, instruction: Value, kind: &str, node: Metadata) -> Value {
        self.change(instruction, |cursor, inst, data| {
            let (kind, node) = cursor.tables.attachment(kind, node)?;
            cursor.draft.function.attachments.push(Attachment { inst, kind, node });
            Ok(data)
        })
    }

    /// Says how often a branch takes each of its targets, in their order, compared with the others.
    #[track_caller]
    pub fn set_branch_weights(&self, branch: Value, weights: &[u32]) -> Value {
        let mut members = vec![self.md_string("branch_weights")];
        members.extend(weights.iter().map(|&weight| self.md_constant(self.int(crate::Type::I32, weight))));
        self.attach(branch, "prof", self.md_tuple(&members))
    }

    /// Names an argument or a result for those who read the IR. A name that is taken gets a suffix. What has no name
    /// in IR, such as a constant or what a variable holds, is passed over.
    #[track_caller]
    pub fn set_name(&self, value: Value, name: &str) -> Value {
        self.build("", |cursor| {
            let inst = if value.ty == ir::Type::VOID { None } else { cursor.value(value)?.raw.as_inst() };
            if let Some(inst) = inst.filter(|&inst| !cursor.draft.variables.is_read(inst)) {
                let (name, names) = (cursor.name(name)?, &mut cursor.draft.function.inst_names);
                names.resize(names.len().max(inst.0 as usize + 1), Span::EMPTY);
                names[inst.0 as usize] = name;
            }
            Ok(value)
        })
    }

    #[track_caller]
    fn change(&self, value: Value, change: impl FnOnce(&mut Cursor<'_>, Inst, InstData) -> Checked<InstData>) -> Value {
        self.build("", |cursor| {
            let inst = cursor.instruction(value)?;
            let data = cursor.draft.function[inst];
            cursor.draft.function.insts[inst.0 as usize] = change(cursor, inst, data)?;
            Ok(value)
        })
    }

    #[track_caller]
    fn change_call(
        &self,
        call: Value,
        change: impl FnOnce(&mut Cursor<'_>, Inst, InstData) -> Checked<InstData>,
    ) -> Value {
        self.change(call, |cursor, inst, data| {
            require!(data.opcode.is_call(), "a call is needed here, not '{}'", data.opcode.spelling());
            change(cursor, inst, data)
        })
    }
}

fn is_access(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Load | Opcode::Store | Opcode::AtomicRMW | Opcode::AtomicCmpXchg)
}

/// # Debug info
///
/// Scopes and variables come from the module's [`DebugInfo`](crate::DebugInfo).
impl FunctionBuilder<'_> {
    /// Gives the instructions from here on this place in the source. Lines and columns count from 1.
    #[track_caller]
    pub fn set_location(&self, scope: DebugScope, line: u32, column: u32) {
        self.build("", |cursor| {
            let (scope, column) = (cursor.scope(scope)?, fitted_column(column));
            cursor.draft.location = Some(DebugLoc { line, column, scope, inlined_at: None.into() });
            Ok(())
        })
    }

    /// Has a debugger show `variable` as `source`. Call it before the variable is first set.
    #[track_caller]
    pub fn describe_variable(&self, variable: Variable, source: DebugVariable) {
        self.build("", |cursor| {
            let index = cursor.variable(variable)?;
            cursor.scope(source.scope).map(|_| cursor.draft.variables.describe(index, source))
        })
    }

    /// Says that a variable of the source lives at `address`, usually an `alloca`: `#dbg_declare`.
    #[track_caller]
    pub fn debug_declare(&self, source: DebugVariable, address: Value) {
        self.build("#dbg_declare", |cursor| {
            require!(cursor.tables.ir.types.is_pointer(cursor.value(address)?.ty), "an address is needed here");
            cursor.record(RecordKind::Declare, source, address.raw)
        })
    }

    /// Says that a variable of the source has this value from here on: `#dbg_value`.
    #[track_caller]
    pub fn debug_value(&self, source: DebugVariable, value: Value) {
        self.build("#dbg_value", |cursor| {
            cursor.tables.sized(cursor.value(value)?.ty())?;
            cursor.record(RecordKind::Value, source, value.raw)
        })
    }
}
