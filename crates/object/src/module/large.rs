//! Which globals may lie beyond the reach of a 32-bit displacement on x86-64. The rules are LLVM's, since the object
//! that defines a variable and those that use it must agree.

use limpid_ir::limits::MAX_NESTING;
use limpid_ir::{Constants, GlobalId, GlobalKind, Module};
use limpid_platform::Arch;

use crate::constant::global_offset;

/// The values of [`Variable::code_model`](limpid_ir::Variable::code_model).
const UNSTATED: u8 = 0;
const SMALL: u8 = 2;
const LARGE: u8 = 5;

/// `threshold` is the medium code model's, and `None` in the small one.
#[inline(always)]
pub fn is_large(module: &Module, id: GlobalId, arch: Arch, threshold: Option<u64>) -> bool {
    let is_plain = match &module[id].kind {
        GlobalKind::Variable(variable) => variable.code_model == UNSTATED && threshold.is_none(),
        GlobalKind::Alias(_) => false,
        GlobalKind::Function(_) | GlobalKind::IFunc(_) => true,
    };
    !(is_plain && module[id].section.is_empty()) && arch == Arch::X86_64 && decide(module, id, threshold)
}

#[cold]
fn decide(module: &Module, id: GlobalId, threshold: Option<u64>) -> bool {
    let aliasee = |&id: &GlobalId| match module[id].kind {
        GlobalKind::Alias(aliasee) => Some(global_offset(Constants::of_module(module), aliasee)?.0),
        _ => None,
    };
    let id = std::iter::successors(Some(id), aliasee).take(MAX_NESTING as usize).last().unwrap_or(id);
    let global = &module[id];
    let section = module.text(global.section);
    let is_in = |stem: &str| matches!(section.strip_prefix(stem.as_bytes()), Some([] | [b'.', ..]));
    let Some(variable) = global.as_variable().filter(|_| global.tls.is_none()) else { return is_in(".ltext") };
    match variable.code_model {
        SMALL => false,
        LARGE => true,
        _ if !section.is_empty() => [".lbss", ".ldata", ".lrodata"].into_iter().any(is_in),
        _ => threshold.is_some_and(|threshold| {
            // A declaration without a size, and a symbol that the linker defines, may stand for anything.
            let name = module.name(id);
            let is_linkers = name == b"__ehdr_start" || name.starts_with(b"__start_") || name.starts_with(b"__stop_");
            !(1..=threshold).contains(&module.types.alloc_size(global.value_type))
                || is_linkers && global.is_declaration()
        }),
    }
}
