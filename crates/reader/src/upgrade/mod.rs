//! Brings the intrinsics of older LLVMs up to date, for both readers.
//!
//! [`module`] renames declarations and changes their types; [`Upgrades::body`] then changes the calls to match. Calls of
//! `llvm.dbg.*` become debug records. A module with nothing old in it pays a few tests for each function.

mod asm_goto;
mod assignments;
mod debug_calls;
mod expressions;
mod lifetimes;

use crate::Error;
use limpid_ir::{
    Attr, AttrKind, AttrListId, Function, GlobalId, GlobalKind, Inst, Intrinsic, Module, Opcode, Scope, Span, Type,
    Value, verify,
};
use rustc_hash::FxHashMap;

/// Old names, and their replacements. Type suffixes stay.
const RENAMED: &[(&str, &str)] = &[
    ("llvm.flt.rounds", "llvm.get.rounding"),
    ("llvm.invariant.group.barrier", "llvm.launder.invariant.group"),
    ("llvm.experimental.stepvector", "llvm.stepvector"),
    ("llvm.experimental.vector.reduce.v2.", "llvm.vector.reduce."),
    ("llvm.experimental.vector.reduce.", "llvm.vector.reduce."),
    ("llvm.experimental.vector.partial.reduce.", "llvm.vector.partial.reduce."),
    ("llvm.experimental.vector.reverse", "llvm.vector.reverse"),
    ("llvm.experimental.vector.insert", "llvm.vector.insert"),
    ("llvm.experimental.vector.extract.v", "llvm.vector.extract.v"),
    ("llvm.experimental.vector.extract.nx", "llvm.vector.extract.nx"),
    ("llvm.experimental.vector.interleave2", "llvm.vector.interleave2"),
    ("llvm.experimental.vector.deinterleave2", "llvm.vector.deinterleave2"),
];

/// How the calls of one function change.
#[derive(Clone, Copy)]
enum Change {
    /// The argument at this index goes.
    Drop(usize),
    /// The argument at `index` is an alignment, and becomes an attribute of the `pointers`.
    Align { index: usize, pointers: &'static [usize] },
    /// Arguments of this type and value are added until there are `count`.
    Pad { count: usize, ty: Type, value: i64 },
}

/// What has to be done to each body of a module.
#[derive(Default)]
pub struct Upgrades {
    /// With the function's old type.
    changes: FxHashMap<GlobalId, (Type, Change)>,
    has_debug_calls: bool,
    has_dropped_expressions: bool,
}

fn change_for(intrinsic: Intrinsic, params: usize) -> Option<Change> {
    use Intrinsic::*;
    Some(match (intrinsic, params) {
        (LifetimeStart | LifetimeEnd, 2) => Change::Drop(0),
        (MaskedLoad | MaskedGather, 4) => Change::Align { index: 1, pointers: &[0] },
        (MaskedStore | MaskedScatter, 4) => Change::Align { index: 2, pointers: &[1] },
        (Memcpy | Memmove, 5) => Change::Align { index: 3, pointers: &[0, 1] },
        (Memset, 5) => Change::Align { index: 3, pointers: &[0] },
        (Ctlz | Cttz, 1) => Change::Pad { count: 2, ty: Type::I1, value: 0 },
        (ObjectSize, 2 | 3) => Change::Pad { count: 4, ty: Type::I1, value: 0 },
        (Prefetch, 3) => Change::Pad { count: 4, ty: Type::I32, value: 1 },
        _ => return None,
    })
}

impl Change {
    fn apply<T: Copy>(self, items: &[T], padding: T) -> Vec<T> {
        let mut items = items.to_vec();
        match self {
            Change::Drop(index) | Change::Align { index, .. } if index < items.len() => _ = items.remove(index),
            Change::Pad { count, .. } => items.resize(count, padding),
            _ => {}
        }
        items
    }

    fn attributes(self, module: &Module, list: AttrListId, align: Option<u64>) -> AttrListId {
        let (attributes, list) = (&module.attributes, module.attributes.list(list));
        let mut params = self.apply(list.param_ids(), Default::default());
        if let (Change::Align { pointers, .. }, Some(align)) = (self, align) {
            params.resize(params.len().max(2), Default::default());
            for &pointer in pointers {
                let attrs =
                    [attributes.set(params[pointer]).attrs(), &[Attr::Int(AttrKind::Alignment, align)]].concat();
                params[pointer] = attributes.intern_set(attrs);
            }
        }
        attributes.intern_list(list.function_id(), list.result_id(), &params)
    }
}

/// Gives the types the module's layout, which may be an old one, and upgrades the declarations. A reader calls this
/// just before [`Module::finish`].
pub fn module(module: &mut Module) -> Result<Upgrades, Error> {
    module.types.set_data_layout(limpid_ir::DataLayout::parse(module.text(module.data_layout)))?;
    let has_dropped_expressions = expressions::has_dropped(&module.constants);
    let mut upgrades = Upgrades { has_dropped_expressions, ..Upgrades::default() };
    for id in module.globals.keys() {
        if !module.name(id).starts_with(b"llvm.") || module[id].as_function().is_none_or(|function| function.has_body) {
            continue;
        }
        let rename =
            |(old, new): &(&str, &str)| Some([new.as_bytes(), module.name(id).strip_prefix(old.as_bytes())?].concat());
        if let Some(name) = RENAMED.iter().find_map(rename).or_else(|| verify::corrected_name(module, id)) {
            module.globals[id].name = module.add_text(&name);
        }
        upgrades.has_debug_calls |= module.name(id).starts_with(b"llvm.dbg.");
        let signature = module.function_type(id);
        let change =
            Intrinsic::from_name(module.name(id)).and_then(|intrinsic| change_for(intrinsic, signature.params.len()));
        let Some(change) = change.filter(|_| !signature.variadic) else { continue };
        let padding = if let Change::Pad { ty, .. } = change { ty } else { Type::VOID };
        let ty = module.types.function(signature.result, &change.apply(&signature.params, padding), false)?;
        let attrs = change.attributes(module, module.function(id).attrs, None);
        let global = &mut module.globals[id];
        upgrades.changes.insert(id, (std::mem::replace(&mut global.value_type, ty), change));
        if let GlobalKind::Function(function) = &mut global.kind {
            function.attrs = attrs;
        }
    }
    Ok(upgrades)
}

impl Upgrades {
    /// Upgrades a body that has just been decoded.
    #[inline]
    pub fn body(&self, module: &Module, function: &mut Function) -> Result<(), Error> {
        if !self.changes.is_empty() {
            for inst in function.body() {
                if matches!(function[inst].opcode, Opcode::Call | Opcode::Invoke) {
                    self.change_call(module, function, inst);
                }
            }
            lifetimes::point_at_allocas(module, function);
        }
        if function.constants.has_inline_asm() || module.constants.has_inline_asm() {
            for block in function.blocks() {
                let last = function.terminator(block);
                if function[last].opcode == Opcode::CallBr {
                    asm_goto::drop_label_arguments(module, function, last)?;
                }
            }
        }
        if self.has_debug_calls {
            debug_calls::to_records(module, function)?;
        }
        if !function.debug.assignments.is_empty() {
            assignments::to_plain_records(module, function);
        }
        Ok(())
    }

    /// The last step, which adds instructions, and so comes after any check that names them by number.
    #[inline]
    pub fn expand_constants(&self, module: &Module, function: &mut Function) {
        if self.has_dropped_expressions || expressions::has_dropped(&function.constants) {
            expressions::to_instructions(module, function);
        }
    }

    fn change_call(&self, module: &Module, function: &mut Function, inst: Inst) {
        let (scope, data) = (Scope::new(module, function), function[inst]);
        let operands = function.operands(inst);
        let Some(callee) = scope.as_global(operands[0]) else { return };
        let Some(&(_, change)) = self.changes.get(&callee).filter(|change| change.0 == data.source_type) else {
            return;
        };
        let arguments = function.call_args(inst);
        let (callee_operand, blocks) = (operands[0], operands[1 + arguments.len()..].to_vec());
        let align = match change {
            Change::Align { index, .. } => scope.as_int(arguments[index]).and_then(limpid_ir::Align::from_bytes),
            _ => None,
        };
        let arguments = arguments.to_vec();
        let padding: Value = match change {
            Change::Pad { ty, value, .. } => function.constants.push_int(&module.types, ty, value).into(),
            _ => callee_operand,
        };
        let attrs = change.attributes(module, data.attrs(), align.map(|align| align.bytes()));
        let mut data = data.with_call(module[callee].value_type, data.calling_conv, attrs);
        let operands = [&[callee_operand][..], &change.apply(&arguments, padding), &blocks].concat();
        data.operands = Span::push(&mut function.operand_pool, &operands);
        function.insts[inst.0 as usize] = data;
    }
}
