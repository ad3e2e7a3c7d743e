//! The inliner: a module with all its bodies open for editing, each with an updater of its properties.
//!
//! [`legality`] says whether a call may be inlined, [`copy`] copies the callee's instructions, and [`splice`] joins
//! them to the caller. Nothing is simplified, and no function or block is removed: what becomes unreachable stays.

mod copy;
mod legality;
mod locations;
mod splice;

use cranelift_entity::SecondaryMap;
use limpid_ir::analysis::Cfg;
use limpid_ir::edit::{Editor, Renumbering};
use limpid_ir::print::ModulePrinter;
use limpid_ir::verify::{self, Verifier};
use limpid_ir::{ConstPool, Constant, Detail, Function, GlobalId, GlobalKind, Inst, Module, Opcode, Scope, Type};
use limpid_reader::{Error, Parsed};
use rustc_hash::FxHashMap;

use crate::analysis::Rows;
use crate::count::{Counts, Thresholds};
use crate::table::Set;
use crate::update::{Context, Updater};
use crate::uses::{Finder, UseCounts};

pub use legality::Refusal;

/// A direct call of a function that has a body. It stays valid until it is inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite {
    pub caller: GlobalId,
    pub callee: GlobalId,
    pub call: Inst,
}

#[derive(Default)]
struct Body {
    editor: Editor,
    updater: Updater,
    /// The type of its landing pads and of what it resumes with, if it has either.
    exception_type: Option<Type>,
}

pub struct Inliner {
    module: Module,
    thresholds: Thresholds,
    /// By global; empty for those that have no body.
    bodies: Vec<Option<Box<Body>>>,
    uses: UseCounts,
    /// Whether any `blockaddress` names one of the function's blocks, which must then keep their numbers.
    has_addressed_blocks: SecondaryMap<GlobalId, bool>,
    /// Every intrinsic's declaration, by name.
    intrinsics: FxHashMap<Box<[u8]>, GlobalId>,
}

impl Inliner {
    /// Decodes, verifies and analyses every body.
    pub fn new(parsed: Parsed<'_>, thresholds: Thresholds) -> Result<Inliner, Error> {
        let Parsed { module, bodies: source } = parsed;
        let invalid = |id, why| Error::new(format!("in @{}: {why}", String::from_utf8_lossy(module.name(id))));
        verify::module(&module).map_err(|(id, why)| invalid(id, why))?;
        let mut uses = UseCounts::of_tables(&module);
        let mut has_addressed_blocks = SecondaryMap::new();
        note_block_addresses(&module.constants, &mut has_addressed_blocks);
        let mut bodies: Vec<Option<Box<Body>>> = module.globals.keys().map(|_| None).collect();
        let mut decoder = source.decoder(&module, Detail::ALL);
        let mut function = Function::default();
        let mut verifier = Verifier::default();
        for id in module.definitions() {
            decoder.decode(id, &mut function)?;
            let scope = Scope::new(&module, &function);
            verifier.function(scope).map_err(|(_, why)| invalid(id, why))?;
            note_block_addresses(&function.constants, &mut has_addressed_blocks);
            bodies[id.0 as usize] = Some(Box::new(Body::new(scope, &thresholds, &mut uses)));
        }
        drop(decoder);
        let declared = module.globals.keys().filter(|&id| module.name(id).starts_with(b"llvm."));
        let intrinsics = declared.map(|id| (module.name(id).into(), id)).collect();
        Ok(Inliner { module, thresholds, bodies, uses, has_addressed_blocks, intrinsics })
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    fn body(&self, function: GlobalId) -> Option<&Body> {
        self.bodies.get(function.0 as usize)?.as_deref()
    }

    /// The number of instructions in a function, those of unreachable blocks included.
    pub fn size(&self, function: GlobalId) -> usize {
        self.body(function).map_or(0, |body| body.updater.size())
    }

    fn site(&self, caller: GlobalId, call: Inst) -> Option<CallSite> {
        let editor = &self.body(caller)?.editor;
        let is_there = (call.0 as usize) < editor.inst_limit() && editor.block_of(call).is_some();
        let site = (is_there && editor[call].opcode.is_call()).then(|| editor.scope(&self.module).call(call))?;
        site.decl?.has_body.then_some(CallSite { caller, callee: site.global?, call })
    }

    /// The direct calls of functions with bodies that `caller` makes, in order.
    pub fn call_sites(&self, caller: GlobalId) -> Vec<CallSite> {
        let Some(Body { editor, .. }) = self.body(caller) else { return Vec::new() };
        editor.blocks().flat_map(|block| editor.block_insts(block)).filter_map(|inst| self.site(caller, inst)).collect()
    }

    /// Inlines one call and updates the properties, or changes nothing and says why not.
    pub fn inline(&mut self, site: CallSite) -> Result<(), Refusal> {
        self.check(site)?;
        let helpers = self.declare_helpers(site);
        self.adopt_personality(site);
        let mut caller = self.bodies[site.caller.0 as usize].take().expect("the check found the caller");
        let callee = self.bodies[site.callee.0 as usize].as_deref().expect("the check found the callee");
        caller.exception_type = caller.exception_type.or(callee.exception_type);
        let keeps_block_numbers = self.has_addressed_blocks[site.caller];
        let splice = splice::inline(
            &mut self.module,
            &mut caller.editor,
            &callee.editor,
            site.call,
            helpers,
            keeps_block_numbers,
        );
        let touched = caller.editor.take_journal();
        let mut context = Context {
            module: &self.module,
            editor: &caller.editor,
            thresholds: &self.thresholds,
            uses: &mut self.uses,
        };
        caller.updater.update(&mut context, &touched, splice);
        self.bodies[site.caller.0 as usize] = Some(caller);
        Ok(())
    }

    /// A caller that has no personality takes its callee's.
    fn adopt_personality(&mut self, site: CallSite) {
        if let Some(personality) = self.module.function(site.callee).personality
            && let GlobalKind::Function(caller) = &mut self.module.globals[site.caller].kind
            && caller.personality.is_none()
        {
            caller.personality = Some(personality);
            let mention = Finder::new(limpid_ir::Constants::of_module(&self.module)).direct(personality);
            mention.into_iter().for_each(|mention| self.uses.add(mention));
        }
    }

    /// Inlines each call that may be, if its callee then has at most `max_size` instructions. Callees come before their
    /// callers, and calls that arrive with a callee are left. Returns how many were inlined.
    pub fn inline_small_callees(&mut self, max_size: usize) -> usize {
        let mut inlined = 0;
        for caller in self.callees_first() {
            // From the last, so that splitting a long block moves each of its instructions once.
            for site in self.call_sites(caller).into_iter().rev() {
                inlined += usize::from(self.size(site.callee) <= max_size && self.inline(site).is_ok());
            }
        }
        inlined
    }

    /// A postorder of the call graph. Node 0 is a root that calls everything.
    fn callees_first(&self) -> Vec<GlobalId> {
        let mut graph = Cfg::default();
        graph.compute(self.bodies.len() + 1, |node, out| match node.checked_sub(1) {
            None => out.extend(self.module.definitions().map(|function| function.0 + 1)),
            Some(caller) => out.extend(self.call_sites(GlobalId(caller)).iter().map(|site| site.callee.0 + 1)),
        });
        graph.reverse_postorder()[1..].iter().rev().map(|node| GlobalId(node - 1)).collect()
    }

    /// The updater's figures for a function; `None` if it has no body.
    pub fn properties(&mut self, function: GlobalId) -> Option<Counts> {
        let Body { editor, updater, .. } = self.bodies.get_mut(function.0 as usize)?.as_deref_mut()?;
        Some(updater.properties(&mut Context {
            module: &self.module,
            editor,
            thresholds: &self.thresholds,
            uses: &mut self.uses,
        }))
    }

    /// The updater's figures for every function.
    pub fn rows(&mut self, set: Set) -> Rows {
        let mut rows = Rows::new(set);
        for function in self.module.globals.keys() {
            if let Some(counts) = self.properties(function) {
                rows.push(self.module.name(function), &counts);
            }
        }
        rows
    }

    /// The module as it stands, as textual IR.
    pub fn to_text(&self) -> String {
        let mut printer = ModulePrinter::new(&self.module);
        let mut function = Function::default();
        let mut numbers = Renumbering::default();
        while let Some(body) = printer.next_definition().and_then(|id| self.body(id)) {
            body.editor.finish(&mut function, &mut numbers);
            printer.definition(&function);
        }
        printer.finish()
    }
}

impl Body {
    fn new(scope: Scope<'_>, thresholds: &Thresholds, uses: &mut UseCounts) -> Body {
        let function = scope.function;
        let mut editor = Editor::default();
        editor.load(function);
        editor.start_journal();
        // A constant that only a debug record holds still exists, and so still uses what it names.
        let mut finder = Finder::new(scope.constants());
        for constant in function.debug.values.iter().filter_map(|value| value.as_const()) {
            finder.inside(constant, &mut |mention| uses.add(mention));
        }
        let updater = Updater::new(&mut Context { module: scope.module, editor: &editor, thresholds, uses });
        let exception_type = function.body().find_map(|inst| match function[inst].opcode {
            Opcode::LandingPad => Some(function[inst].ty),
            Opcode::Resume => Some(scope.ty(function.operands(inst)[0])),
            _ => None,
        });
        Body { editor, updater, exception_type }
    }
}

fn note_block_addresses(pool: &ConstPool, has_addressed_blocks: &mut SecondaryMap<GlobalId, bool>) {
    for constant in pool.handles() {
        if let Constant::BlockAddress(function, _) = pool.get(constant) {
            has_addressed_blocks[function] = true;
        }
    }
}
