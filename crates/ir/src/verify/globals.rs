//! The rules for a module's globals.

use super::operations::{is_sized, is_value};
use super::{Checked, attributes, intrinsics};
use crate::{
    AttrKind, Block, Const, Constant, FunctionDecl, Global, GlobalId, GlobalKind, Invalid, Linkage, Module, Type,
    TypeKind, Variable, Visibility, fold,
};

/// Checks everything but the bodies. An error comes with the global that is at fault.
pub fn module(module: &Module) -> Result<(), (GlobalId, Invalid)> {
    for (id, global) in &module.globals {
        check(module, id, global).map_err(|invalid| (id, invalid))?;
    }
    for constant in module.constants.handles() {
        let value = module.constants.get(constant);
        if let Constant::BlockAddress(function, block) = value {
            block_address(module, function, block).map_err(|invalid| (function, invalid))?;
        }
        for named in value.operands().iter().filter_map(|&operand| module.constants.as_global(operand)) {
            address(module, named).map_err(|invalid| (named, invalid))?;
        }
    }
    alias_cycles(module)
}

/// Checks that a global has an address to take.
#[inline]
pub(super) fn address(module: &Module, global: GlobalId) -> Checked {
    require!(module[global].as_function().is_none_or(|decl| decl.intrinsic.is_none()), "an intrinsic has no address");
    Ok(())
}

pub(super) fn block_address(module: &Module, function: GlobalId, block: Block) -> Checked {
    require!(
        module[function].as_function().is_some_and(|decl| decl.has_body),
        "'blockaddress' needs a defined function"
    );
    require!(block != Block::ENTRY, "'blockaddress' cannot name the entry block");
    Ok(())
}

fn check(module: &Module, id: GlobalId, global: &Global) -> Checked {
    let linkage = global.linkage.spelling();
    if global.is_declaration() {
        require!(
            matches!(global.linkage, Linkage::External | Linkage::ExternWeak),
            "a declaration cannot be '{linkage}'"
        );
        require!(global.comdat.is_none(), "a declaration cannot be in a comdat");
    } else {
        require!(global.linkage != Linkage::ExternWeak, "a definition cannot be '{linkage}'");
    }
    let is_for_variables = matches!(global.linkage, Linkage::Appending | Linkage::Common);
    require!(!is_for_variables || global.as_variable().is_some(), "only a variable can be '{linkage}'");
    require!(
        !global.linkage.is_local() || global.visibility == Visibility::Default,
        "'{linkage}' needs default visibility"
    );
    require!(!module.name(id).contains(&0), "a name cannot hold a zero byte");
    match global.kind {
        GlobalKind::Function(ref decl) => function(module, id, decl),
        GlobalKind::Variable(ref own) => variable(module, global, own),
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
            require!(module.types.is_pointer(module.constants.ty(target)), "an alias or ifunc needs a pointer");
            let is_defined = base(module, target).is_some_and(|base| !module[base].is_declaration());
            let is_computed =
                matches!(module.constants.get(target), Constant::Expr(_)) && base(module, target).is_none();
            require!(is_defined || is_computed, "an alias or ifunc must refer to a definition");
            let is_data = base(module, target).is_some_and(|base| module[base].as_variable().is_some());
            require!(!is_data || matches!(global.kind, GlobalKind::Alias(_)), "an ifunc's resolver must be a function");
            Ok(())
        }
    }
}

/// The global that an address is an offset from.
fn base(module: &Module, mut address: Const) -> Option<GlobalId> {
    while let Constant::Expr(expr) = module.constants.get(address) {
        address = *expr.operands.first()?;
    }
    module.constants.as_global(address)
}

fn alias_cycles(module: &Module) -> Result<(), (GlobalId, Invalid)> {
    // Each alias is marked by the first walk that reaches it, so a walk that meets its own mark has gone round.
    let mut marks = vec![None; module.globals.len()];
    for start in module.globals.keys() {
        let mut next = Some(start);
        while let Some((id, &GlobalKind::Alias(target))) = next.map(|id| (id, &module[id].kind)) {
            match marks[id.0 as usize].replace(start) {
                Some(mark) if mark == start => return Err((id, Invalid::new("these aliases form a cycle"))),
                Some(_) => break,
                None => next = base(module, target),
            }
        }
    }
    Ok(())
}

fn function(module: &Module, id: GlobalId, decl: &FunctionDecl) -> Checked {
    let (types, signature, attrs) = (&module.types, module.function_type(id), module.attributes.list(decl.attrs));
    attributes::check(types, attrs, signature.result, &signature.params)?;
    let has = |kind| attrs.function().has(kind);
    require!(!has(AttrKind::OptimizeNone) || has(AttrKind::NoInline), "'optnone' needs 'noinline'");
    require!(decl.has_body || decl.personality.is_none(), "a declaration cannot have a personality");
    if let Some(intrinsic) = decl.intrinsic {
        require!(!decl.has_body, "an intrinsic cannot be defined");
        return intrinsics::check_declaration(types, intrinsic, signature);
    }
    let is_passable = |&ty: &Type| is_value(types, ty) && ty != Type::TOKEN;
    require!(signature.params.iter().all(is_passable), "only an intrinsic may take a label, a token or metadata");
    require!(signature.result != Type::TOKEN, "only an intrinsic may return a token");
    Ok(())
}

fn variable(module: &Module, global: &Global, variable: &Variable) -> Checked {
    let (types, ty) = (&module.types, global.value_type);
    require!(
        is_value(types, ty) && ty != Type::TOKEN && (types[ty].sized || !types.is_vector(ty)),
        "a variable cannot have this type"
    );
    let Some(initializer) = variable.initializer else { return Ok(()) };
    require!(module.constants.ty(initializer) == ty, "the initializer does not have the variable's type");
    module.constants.as_global(initializer).map_or(Ok(()), |named| address(module, named))?;
    require!(is_sized(types, ty), "a variable that is defined needs a type that has a size");
    if global.linkage == Linkage::Common {
        let is_plain =
            fold::is_zero(module.constants.get(initializer)) && !variable.is_constant && global.comdat.is_none();
        require!(is_plain, "a 'common' variable starts as zeros, is not constant, and is in no comdat");
    }
    let element = if let TypeKind::Array { element, .. } = *types.kind(ty) { Some(element) } else { None };
    let is_appending = global.linkage == Linkage::Appending;
    require!(!is_appending || element.is_some(), "an 'appending' variable must be an array");
    let is_entry = |entry: Type| match module.text(global.name) {
        b"llvm.used" | b"llvm.compiler.used" => types.is_pointer(entry),
        _ => matches!(types.kind(entry), TypeKind::Struct(entry)
            if matches!(*entry.fields, [Type::I32, function, _] if types.is_pointer(function))),
    };
    if matches!(
        module.text(global.name),
        b"llvm.used" | b"llvm.compiler.used" | b"llvm.global_ctors" | b"llvm.global_dtors"
    ) {
        require!(
            is_appending && element.is_some_and(is_entry),
            "this list must be an 'appending' array of its usual entries"
        );
    }
    Ok(())
}
