//! What differs when the JIT loads the code: which globals it reaches directly, and which functions come later.
//!
//! The JIT's memory may lie anywhere, so code reaches directly only what is sure to be in its own image. It takes all
//! else from the GOT, whatever the IR promises.

use limpid_ir::{
    ComdatKind, Const, ConstPool, Constant, Detail, Function, FunctionDecl, Global, GlobalId, GlobalKind, Intrinsic,
    Linkage, Module, Scope,
};
use limpid_platform::Platform;
use limpid_target::RelocationModel;
use rustc_hash::FxHashSet;

use super::demands::AttachmentKinds;
use super::inspect::Verifier;
use super::{Job, Source, target};
use crate::{Error, ErrorKind, Format};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// One image, which never changes.
    Whole,
    /// The same, with a stub at the start of each function.
    Replaceable,
    /// An image with data and stubs. Each function is an image of its own, from [`OnDemand`](super::OnDemand).
    Lazy,
    /// The code of `Lazy`, all at once, to be looked at.
    LazyAtOnce,
    /// New code for what [`keep_only`] has left.
    Replacement,
}

impl Job {
    /// Makes this a job for the JIT. Functions that name no processor get this machine's.
    pub fn set_loading(&mut self, loading: Loading) {
        self.loading = Some(loading);
        self.format = Format::Object;
        self.emulated_tls = Some(true);
        self.split_dwarf_file.clear();
        self.codegen.relocation_model = RelocationModel::Pic;
        if self.codegen.cpu.is_empty() {
            self.codegen.cpu = "native".to_owned();
        }
    }
}

impl Loading {
    pub fn has_stubs(self) -> bool {
        matches!(self, Loading::Replaceable | Loading::Lazy | Loading::LazyAtOnce)
    }

    pub(super) fn prepare(self, module: &mut Module) {
        for id in module.globals.keys() {
            let global = &module[id];
            let is_shared = global.linkage.is_weak_for_linker()
                || global.comdat.is_some_and(|comdat| module.comdats[comdat].kind != ComdatKind::NoDeduplicate);
            module.globals[id].dso_local = match self {
                Loading::Whole | Loading::Replaceable => global.linkage.is_local() || global.is_emitted() && !is_shared,
                Loading::Lazy | Loading::LazyAtOnce => false,
                Loading::Replacement => global.linkage.is_local(),
            };
            // Later code finds a global by its name.
            if self.has_stubs() && module.name(id).is_empty() {
                module.globals[id].name = module.add_text(format!("__unnamed.{}", id.0).as_bytes());
            }
        }
    }
}

pub(super) fn check_job(job: &Job, platform: &Platform, module: &Module) -> Result<(), Error> {
    if job.codegen.passes.stops_early() {
        return Err(Error::option("the JIT cannot stop at machine IR"));
    }
    check_platform(platform, &target::triple(job, module))
}

/// Whether the JIT can run code for `platform`, which `triple` names.
pub fn check_platform(platform: &Platform, triple: &str) -> Result<(), Error> {
    if platform.arch.name() == std::env::consts::ARCH && target::is_for_host_system(platform) {
        return Ok(());
    }
    let message = format!("the module is for {triple}, and the JIT runs code for {}", env!("HOST_TRIPLE"));
    Err(Error::new(ErrorKind::Unsupported, message))
}

/// The functions that a pool's `blockaddress` constants name.
fn with_block_addresses(pool: &ConstPool) -> impl Iterator<Item = GlobalId> {
    pool.handles()
        .filter_map(|it| if let Constant::BlockAddress(function, _) = pool.get(it) { Some(function) } else { None })
}

/// Removes the functions that can wait for their first call. One cannot if anything else depends on its code.
///
/// A first call has nobody to give an error to, so each body is read now, and verified if the job asks for that.
pub(super) fn take_deferred(source: &Source, job: &Job, functions: &mut Vec<GlobalId>) -> Result<Vec<GlobalId>, Error> {
    let module = source.module();
    if job.loading != Some(Loading::Lazy) || module.constants.has_inline_asm() {
        return Ok(Vec::new());
    }
    let makes_trampolines =
        |global: &Global| global.as_function().is_some_and(|it| it.intrinsic == Some(Intrinsic::InitTrampoline));
    if module.globals.values().any(makes_trampolines) {
        return Ok(Vec::new());
    }
    let mut urgent: FxHashSet<GlobalId> = with_block_addresses(&module.constants).collect();
    let mut decoder = source.decoder(if job.verifies(source) { Detail::ALL } else { Detail::default() });
    let mut verifier = Verifier::default();
    let mut attachments = AttachmentKinds::default();
    let mut body = Function::default();
    for &id in &*functions {
        let mut survey = || {
            decoder.decode(id, &mut body).map_err(Error::reading)?;
            let scope = Scope::new(module, &body);
            if job.verifies(source) {
                verifier.check(scope)?;
            }
            attachments.check(scope)
        };
        let signature = survey().map_err(|error| error.in_function(module.name(id)))?;
        let has_leading_data = signature.is_some() || module.function(id).prefix.is_some();
        if has_leading_data || body.constants.has_inline_asm() || !module[id].section.is_empty() {
            urgent.insert(id);
        }
        urgent.extend(with_block_addresses(&body.constants).flat_map(|labelled| [id, labelled]));
    }
    Ok(functions.extract_if(.., |&mut id| module[id].is_emitted() && !urgent.contains(&id)).collect())
}

/// Turns a copy of a loaded module into one that defines only `wanted`, and takes all else from the loaded one. Bodies
/// and constants stay available to the optimizer. Returns how many functions are left.
///
/// A function with `blockaddress` constants is never among them: the program may hold addresses in its old code.
pub fn keep_only(source: &mut Source, wanted: &[GlobalId]) -> Result<usize, Error> {
    let mut labelled: FxHashSet<GlobalId> = with_block_addresses(&source.module().constants).collect();
    let has_labelled_data = !labelled.is_empty();
    let mut decoder = source.decoder(Detail::default());
    let mut body = Function::default();
    for &id in wanted {
        decoder.decode(id, &mut body).map_err(Error::reading)?;
        labelled.extend(with_block_addresses(&body.constants));
    }
    drop(decoder);
    let kept: FxHashSet<GlobalId> = wanted.iter().copied().filter(|id| !labelled.contains(id)).collect();

    let module = &mut source.parsed.module;
    module.asm.clear();
    for id in module.globals.keys() {
        let global = &module[id];
        if global.is_declaration() {
            continue;
        }
        let is_known =
            !matches!(global.linkage, Linkage::LinkOnceAny | Linkage::WeakAny | Linkage::Common | Linkage::Appending);
        let is_function = module.types.as_function(global.value_type).is_some();
        let is_available = match &global.kind {
            GlobalKind::Function(_) => !labelled.contains(&id),
            GlobalKind::Variable(variable) => {
                let is_labelled = |value| has_labelled_data && holds_block_address(&module.constants, value);
                variable.is_constant && !variable.initializer.is_some_and(is_labelled)
            }
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        };
        if is_function && global.linkage.is_local() && module.name(id).first() != Some(&1) {
            // The same symbol, under a name that the optimizer cannot take for the C library's.
            module.globals[id].name = module.add_text(&[&[1], module.name(id)].concat());
        }
        let global = &mut module.globals[id];
        global.comdat = None;
        global.linkage = match (kept.contains(&id), is_known) {
            (true, true) => Linkage::External,
            (true, false) => Linkage::WeakAny,
            (false, true) if is_available => Linkage::AvailableExternally,
            (false, _) => {
                drop_definition(global, is_function);
                Linkage::External
            }
        };
    }
    Ok(kept.len())
}

fn holds_block_address(pool: &ConstPool, value: Const) -> bool {
    let mut pending = vec![value];
    let mut seen = FxHashSet::default();
    while let Some(constant) = pending.pop().map(|it| pool.get(it)) {
        if matches!(constant, Constant::BlockAddress(..)) {
            return true;
        }
        pending.extend(constant.operands().iter().filter(|&&operand| seen.insert(operand)));
    }
    false
}

fn drop_definition(global: &mut Global, is_function: bool) {
    match &mut global.kind {
        GlobalKind::Function(decl) => {
            *decl = FunctionDecl { calling_conv: decl.calling_conv, attrs: decl.attrs, ..FunctionDecl::default() };
        }
        GlobalKind::Variable(variable) => variable.initializer = None,
        kind if is_function => *kind = GlobalKind::Function(FunctionDecl::default()),
        kind => *kind = GlobalKind::Variable(Default::default()),
    }
}
