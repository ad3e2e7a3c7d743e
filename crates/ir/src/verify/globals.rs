//! The rules for a module's globals.

use super::operations::is_value;
use super::{Checked, attributes, metadata};
use crate::{
    AttrKind, Block, CallingConv, Const, Constant, Constants, DllStorage, FunctionDecl, Global, GlobalId, GlobalKind,
    Invalid, Linkage, Module, Type, TypeKind, UnnamedAddr, Variable, Visibility, fold,
};

/// Checks everything but the bodies. An error comes with the global that is at fault.
pub fn module(module: &Module) -> Result<(), (GlobalId, Invalid)> {
    let mut seen = rustc_hash::FxHashSet::default();
    for (id, global) in &module.globals {
        check(module, id, global).map_err(|invalid| (id, invalid))?;
        let attrs = global.as_function().map(|decl| module.attributes.list(decl.attrs));
        if let Some(attrs) = attrs.filter(|attrs| seen.insert(attrs.function_id())) {
            attributes::check_declared(attrs.function()).map_err(|invalid| (id, invalid))?;
        }
    }
    for handle in module.constants.handles() {
        constant(Constants::of_module(module), module.constants.get(handle))?;
    }
    for attachment in &module.attachments {
        metadata::on_global(module, attachment).map_err(|invalid| (attachment.global, invalid))?;
    }
    alias_cycles(module)
}

/// Checks what a constant says of the globals that it names directly.
pub(super) fn constant(constants: Constants<'_>, value: Constant<'_>) -> Result<(), (GlobalId, Invalid)> {
    let module = constants.module;
    match value {
        Constant::BlockAddress(id, block) => block_address(module, id, block).map_err(|invalid| (id, invalid)),
        Constant::DsoLocalEquivalent(id) if module.types.as_function(module[id].value_type).is_none() => {
            Err((id, Invalid::new("'dso_local_equivalent' needs a function")))
        }
        Constant::DsoLocalEquivalent(id) | Constant::NoCfi(id) => address(module, id).map_err(|invalid| (id, invalid)),
        _ => (value.operands().iter().filter_map(|&operand| constants.as_global(operand)))
            .try_for_each(|id| address(module, id).map_err(|invalid| (id, invalid))),
    }
}

fn is_special_list(name: &[u8]) -> bool {
    matches!(name, b"llvm.used" | b"llvm.compiler.used" | b"llvm.global_ctors" | b"llvm.global_dtors")
}

/// Checks that a global has an address to take.
#[inline]
pub(super) fn address(module: &Module, global: GlobalId) -> Checked {
    let has_none = match &module[global].kind {
        GlobalKind::Function(decl) => decl.intrinsic.is_some(),
        _ => module[global].linkage == Linkage::Appending && is_special_list(module.name(global)),
    };
    require!(!has_none, "'@{}' has no address", module.name(global).escape_ascii());
    Ok(())
}

/// The same for a constant that may be a global.
fn maybe_address(module: &Module, constant: Const) -> Checked {
    module.constants.as_global(constant).map_or(Ok(()), |global| address(module, global))
}

fn block_address(module: &Module, function: GlobalId, block: Block) -> Checked {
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
    let is_foreign = !global.is_emitted() && !global.dso_local;
    require!(global.dll_storage != DllStorage::Import || is_foreign, "what is 'dllimport' must be defined elsewhere");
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
            maybe_address(module, target)?;
            let Some(base) = base(module, target).map(|base| &module[base]) else { return Ok(()) };
            if matches!(global.kind, GlobalKind::IFunc(_)) {
                let resolver = module.types.as_function(base.value_type).filter(|_| base.as_variable().is_none());
                let is_sound = resolver.is_some_and(|resolver| module.types.is_pointer(resolver.result));
                require!(is_sound, "an ifunc's resolver must be a function that returns a pointer");
            } else {
                let is_replaceable = matches!(base.linkage, Linkage::WeakAny | Linkage::LinkOnceAny);
                let is_alias = matches!(base.kind, GlobalKind::Alias(_));
                require!(!(is_alias && is_replaceable), "an alias cannot refer to an alias that may be replaced");
                require!(base.is_emitted() || !global.is_emitted(), "an alias must refer to a definition");
            }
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
    let is_unnamed = module[id].unnamed_addr == UnnamedAddr::Global;
    require!(is_unnamed || !attrs.function().has(AttrKind::JumpTable), "'jumptable' needs 'unnamed_addr'");
    let is_own_convention = [CallingConv::FAST, CallingConv::COLD].contains(&decl.calling_conv);
    require!(!is_own_convention || !signature.variadic, "a function with this calling convention cannot be variadic");
    [decl.personality, decl.prefix, decl.prologue]
        .into_iter()
        .flatten()
        .try_for_each(|it| maybe_address(module, it))?;
    require!(decl.has_body || decl.personality.is_none(), "a declaration cannot have a personality");
    if decl.intrinsic.is_some() {
        require!(!decl.has_body, "an intrinsic cannot be defined");
        return Ok(());
    }
    attributes::check_ordinary(attrs, false)?;
    let is_passable = |&ty: &Type| is_value(types, ty) && !matches!(ty, Type::TOKEN | Type::X86_AMX);
    require!(
        signature.params.iter().all(is_passable),
        "only an intrinsic may take a label, a token, a tile or metadata"
    );
    require!(
        !matches!(signature.result, Type::TOKEN | Type::X86_AMX),
        "only an intrinsic may return a token or a tile"
    );
    Ok(())
}

fn variable(module: &Module, global: &Global, variable: &Variable) -> Checked {
    let (types, ty) = (&module.types, global.value_type);
    require!(
        is_value(types, ty) && ty != Type::TOKEN && (types[ty].sized || !types.is_vector(ty)),
        "a variable cannot have this type"
    );
    attributes::check_global(module.attributes.set(variable.attrs))?;
    let Some(initializer) = variable.initializer else { return Ok(()) };
    require!(module.constants.ty(initializer) == ty, "the initializer does not have the variable's type");
    maybe_address(module, initializer)?;
    require!(
        types[ty].sized || matches!(types.kind(ty), TypeKind::Target(_)),
        "a variable that is defined needs a type that has a size"
    );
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
    if is_special_list(module.text(global.name)) {
        require!(
            is_appending && element.is_some_and(is_entry),
            "this list must be an 'appending' array of its usual entries"
        );
    }
    Ok(())
}
