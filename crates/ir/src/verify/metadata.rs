//! The rules for module flags and for what is attached to instructions and globals.
//!
//! Debug info is not checked: LLVM only warns of faults there. Nor are kinds of attachment that LLVM does not check.

use rustc_hash::FxHashSet;

use super::operations::holds_floats;
use super::{Checked, tbaa};
use crate::metadata::{Node, NodeKind, kinds};
use crate::{Attachment, Const, Constant, GlobalAttachment, Md, Module, Opcode, Scope, Type};

/// The behaviours of module flags that say something of the value.
const REQUIRE: u64 = 3;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAX: u64 = 7;
const MIN: u64 = 8;

/// Nodes that are known to be sound as attachments of a kind, whatever they are attached to.
pub(super) type Sound = FxHashSet<(u32, Md)>;

/// The length of a tuple.
pub(super) fn arity(node: Node<'_>) -> Option<usize> {
    (node.kind() == NodeKind::Tuple).then(|| node.operands().len())
}

pub(super) fn tuple_at(node: Node<'_>, index: usize) -> Option<Node<'_>> {
    node.element(index).filter(|element| element.kind() == NodeKind::Tuple)
}

fn string_at(node: Node<'_>, index: usize) -> Option<&[u8]> {
    node.element(index)?.as_string()
}

/// The integer at `index`, of any width.
pub(super) fn integer_at(module: &Module, node: Node<'_>, index: usize) -> Option<Const> {
    let constant = node.element(index)?.as_value()?;
    matches!(module.constants.get(constant), Constant::Int(_) | Constant::WideInt(_)).then_some(constant)
}

/// Whether every element of a tuple is there and is sound.
fn is_list_of<'m>(node: Node<'m>, is_sound: impl Fn(Node<'m>) -> bool) -> bool {
    arity(node).is_some_and(|len| (0..len).all(|index| node.element(index).is_some_and(&is_sound)))
}

/// Checks the named metadata that LLVM gives a meaning. An error comes with the node that is at fault.
pub fn named_metadata(module: &Module) -> Result<(), (Md, crate::Invalid)> {
    let mut keys = FxHashSet::default();
    for flag in module.metadata.named("llvm.module.flags") {
        module_flag(module, flag, &mut keys).map_err(|invalid| (flag.id(), invalid))?;
    }
    let mut texts = module.metadata.named("llvm.ident").chain(module.metadata.named("llvm.commandline"));
    match texts.find(|&entry| arity(entry) != Some(1) || string_at(entry, 0).is_none()) {
        Some(entry) => Err((entry.id(), crate::Invalid::new("this node must hold one string"))),
        None => Ok(()),
    }
}

fn module_flag<'m>(module: &Module, flag: Node<'m>, keys: &mut FxHashSet<&'m [u8]>) -> Checked {
    let behaviour = flag.element(0).and_then(|it| module.metadata_int(it));
    let (Some(3), Some(behaviour @ 1..=MIN), Some(key)) = (arity(flag), behaviour, string_at(flag, 1)) else {
        return Err(super::invalid(format_args!("a module flag is a behaviour from 1 to 8, a string and a value")));
    };
    let is_suited = match (behaviour, key) {
        (MAX | MIN, _) | (_, b"wchar_size" | b"SemanticInterposition") => integer_at(module, flag, 2).is_some(),
        (REQUIRE, _) => tuple_at(flag, 2).is_some_and(|pair| arity(pair) == Some(2) && string_at(pair, 0).is_some()),
        (APPEND | APPEND_UNIQUE, _) => tuple_at(flag, 2).is_some(),
        _ => true,
    };
    require!(is_suited, "the module flag '{}' cannot have this value", key.escape_ascii());
    require!(behaviour == REQUIRE || keys.insert(key), "the module flag '{}' is given twice", key.escape_ascii());
    Ok(())
}

pub(super) fn on_global(module: &Module, attachment: &GlobalAttachment) -> Checked {
    let (node, name) = (module.metadata.node(attachment.node), module.metadata.kind_name(attachment.kind));
    let is_other_pointer = |value: Node<'_>| {
        let is_sound = |it| module.types.is_pointer(module.constants.ty(it)) && it != module[attachment.global].address;
        value.as_value().is_some_and(is_sound)
    };
    let is_sound = match name {
        // Before LLVM 17 it became null when its global went away.
        b"associated" => arity(node) == Some(1) && node.element(0).is_none_or(is_other_pointer),
        b"absolute_symbol" => are_ranges(module, node, Type::I64, true),
        _ => true,
    };
    require!(is_sound, "this '!{}' is malformed", name.escape_ascii());
    Ok(())
}

pub(super) fn on_instruction(scope: Scope<'_>, attachment: &Attachment, sound: &mut Sound) -> Checked {
    use Opcode::*;
    let (module, data) = (scope.module, &scope.function[attachment.inst]);
    let (types, opcode, node) = (&module.types, data.opcode, module.metadata.node(attachment.node));
    let name = module.metadata.kind_name(attachment.kind);
    let is_access = matches!(opcode, Load | Store | AtomicRMW | AtomicCmpXchg | Call);
    let is_suited = match name {
        b"tbaa" => is_access || opcode == VAArg,
        b"range" => matches!(opcode, Load | Call | Invoke),
        b"nonnull" | b"align" => opcode == Load && types.is_pointer(data.ty),
        b"dereferenceable" | b"dereferenceable_or_null" => {
            matches!(opcode, Load | IntToPtr) && types.is_pointer(data.ty)
        }
        b"fpmath" => holds_floats(types, data.ty),
        b"invariant.group" => matches!(opcode, Load | Store),
        b"noalias.addrspace" => is_access,
        _ => true,
    };
    require!(is_suited, "'!{}' does not apply to this '{}'", name.escape_ascii(), opcode.spelling());
    let is_sound = match attachment.kind {
        kinds::RANGE => are_ranges(module, node, types.scalar(data.ty), false),
        kinds::PROF => is_profile(scope, attachment, node),
        kind => !sound.insert((kind, node.id())) || is_sound(module, name, node),
    };
    if !is_sound {
        sound.clear();
    }
    require!(is_sound, "this '!{}' is malformed", name.escape_ascii());
    Ok(())
}

/// The rules that do not depend on the instruction.
fn is_sound(module: &Module, name: &[u8], node: Node<'_>) -> bool {
    let only = node.element(0).filter(|_| arity(node) == Some(1)).and_then(Node::as_value);
    let size = only.filter(|&it| module.constants.ty(it) == Type::I64).and_then(|it| module.constants.as_int(it));
    let is_group = |node: Node<'_>| arity(node) == Some(0) && node.is_distinct();
    let is_text = |node: Node<'_>| node.as_string().is_some();
    match name {
        b"tbaa" => tbaa::is_tag(module, node),
        b"alias.scope" | b"noalias" => is_list_of(node, is_scope),
        b"nonnull" => arity(node) == Some(0),
        b"align" => size.and_then(crate::Align::from_bytes).is_some(),
        b"dereferenceable" | b"dereferenceable_or_null" => size.is_some(),
        b"fpmath" => only.is_some_and(|it| {
            matches!(module.constants.get(it), Constant::Float(1..0x7f80_0000))
                && module.constants.ty(it) == Type::FLOAT
        }),
        b"noalias.addrspace" => are_ranges(module, node, Type::I32, false),
        b"llvm.access.group" => is_group(node) || is_list_of(node, is_group),
        b"annotation" => arity(node) > Some(0) && is_list_of(node, |it| is_text(it) || is_list_of(it, is_text)),
        _ => true,
    }
}

/// A scope is a name, a domain and maybe a description. A domain is the same without the domain.
fn is_scope(scope: Node<'_>) -> bool {
    let is_named = |node: Node<'_>, len: usize| {
        node.element(0).is_some_and(|name| name.id() == node.id() || name.as_string().is_some())
            && (arity(node) == Some(len) || arity(node) == Some(len + 1) && string_at(node, len).is_some())
    };
    arity(scope).is_some() && is_named(scope, 2) && tuple_at(scope, 1).is_some_and(|domain| is_named(domain, 1))
}

/// Pairs of bounds of type `ty`, in ascending signed order, that neither touch nor are empty.
fn are_ranges(module: &Module, node: Node<'_>, ty: Type, may_be_full: bool) -> bool {
    let (Some(len @ 2..), Some(bits)) = (arity(node), module.types.int_bits(ty)) else { return false };
    let bound = |index| integer_at(module, node, index).filter(|&it| module.constants.ty(it) == ty);
    let is_pair = |index| match (bound(index), bound(index + 1)) {
        (Some(low), Some(high)) => may_be_full || module.constants.get(low) != module.constants.get(high),
        _ => false,
    };
    if !(0..len).step_by(2).all(is_pair) {
        return false;
    }
    if len == 2 || bits > 64 {
        return true;
    }
    // Seen from the first bound, with wrapping, they all ascend.
    let value = |index| bound(index).and_then(|it| module.constants.as_int(it)).unwrap_or(0) << (64 - bits);
    (1..len).map(|index| value(index).wrapping_sub(value(0))).is_sorted_by(|a, b| a < b)
        && (0..len).step_by(2).map(|index| value(index) as i64).is_sorted()
}

fn is_profile(scope: Scope<'_>, attachment: &Attachment, node: Node<'_>) -> bool {
    let (Some(len @ 2..), Some(name)) = (arity(node), string_at(node, 0)) else { return false };
    if name != b"branch_weights" {
        return true;
    }
    let first = 1 + usize::from(string_at(node, 1) == Some(b"expected"));
    let (count, operands) = (len - first, scope.function.operands(attachment.inst));
    let is_counted = match scope.function[attachment.inst].opcode {
        Opcode::Call => count == 1,
        Opcode::Invoke => matches!(count, 1 | 2),
        Opcode::Select => count == 2,
        Opcode::Br | Opcode::Switch | Opcode::IndirectBr | Opcode::CallBr => {
            count == operands.iter().filter(|it| it.as_block().is_some()).count()
        }
        _ => false,
    };
    is_counted && (first..len).all(|index| integer_at(scope.module, node, index).is_some())
}
