//! Definition generators. Each is asked about one name at a time.

use std::io::Read;
use std::sync::{Arc, Mutex, mpsc};

use limpid_jit::{Library, Object};
use limpid_object::image::Definition;
use rustc_hash::FxHashMap;

use super::client_error;
use super::dylibs::LLVMOrcJITDylibRef;
use super::layers::LLVMOrcObjectLayerRef;
use super::symbols::*;
use super::units::Disposable;
use crate::api::error::{LLVMErrorRef, give, import_error};
use crate::api::prelude::*;

pub type LLVMOrcDefinitionGeneratorRef = Owned<Generator>;
/// Hears how a lookup that the client has suspended is to go on.
pub type LLVMOrcLookupStateRef = Owned<mpsc::Sender<Result<(), String>>>;
pub type LLVMOrcCAPIDefinitionGeneratorTryToGenerateFunction = Option<
    unsafe extern "C" fn(
        generator: LLVMOrcDefinitionGeneratorRef,
        context: *mut c_void,
        state: *mut Option<LLVMOrcLookupStateRef>,
        kind: LLVMOrcLookupKind,
        dylib: LLVMOrcJITDylibRef,
        flags: LLVMOrcJITDylibLookupFlags,
        names: LLVMOrcCLookupSet,
        count: usize,
    ) -> LLVMErrorRef,
>;
pub type LLVMOrcDisposeCAPIDefinitionGeneratorFunction = Option<unsafe extern "C" fn(context: *mut c_void)>;
pub type LLVMOrcSymbolPredicate =
    Option<unsafe extern "C" fn(context: *mut c_void, name: LLVMOrcSymbolStringPoolEntryRef) -> c_int>;

pub enum Generator {
    Custom(LLVMOrcCAPIDefinitionGeneratorTryToGenerateFunction, Disposable),
    Library {
        library: Library,
        prefix: u8,
        filter: LLVMOrcSymbolPredicate,
        context: Opaque,
    },
    /// The members that are not yet added, and which of them defines each name.
    Archive(Mutex<Vec<Option<Vec<u8>>>>, FxHashMap<Vec<u8>, usize>),
}

impl Generator {
    unsafe fn generate(&self, dylib: LLVMOrcJITDylibRef, name: &[u8]) -> Result<(), String> {
        let jit = dylib.jit;
        match self {
            Generator::Custom(generate, context) => {
                let entry = jit.pool.intern(name);
                let flags = LLVMOrcSymbolLookupFlagsRequiredSymbol;
                let mut wanted = LLVMOrcCLookupSetElement { Name: Arc::as_ptr(&entry), LookupFlags: flags };
                let (sender, continued) = mpsc::channel();
                let mut state = Some(Owned::new(sender));
                let outcome = import_error(generate.ok_or("the generator has no function")?(
                    Owned::lent(self.into()),
                    context.0.get(),
                    &mut state,
                    LLVMOrcLookupKindStatic,
                    dylib,
                    LLVMOrcJITDylibLookupFlagsMatchAllSymbols,
                    &mut wanted,
                    1,
                ));
                Owned::dispose(state);
                outcome.and_then(|()| continued.recv().unwrap_or(Ok(())))
            }
            &Generator::Library { library, prefix, filter, context } => {
                let is_allowed =
                    filter.is_none_or(|filter| filter(context.get(), Arc::as_ptr(&jit.pool.intern(name))) != 0);
                let plain = if prefix == 0 { Some(name) } else { name.strip_prefix(&[prefix]) };
                let Some(address) = plain.filter(|_| is_allowed).and_then(|plain| library.find_import(plain)) else {
                    return Ok(());
                };
                let declaration = LLVMJITSymbolFlags::EXPORTED.declare(&jit.pool.intern(name));
                dylib.default_tracker().add(Object::absolute(vec![(declaration, address)])).map(drop)
            }
            Generator::Archive(members, index) => {
                match index.get(name).and_then(|&member| lock(members)[member].take()) {
                    Some(bytes) => dylib.default_tracker().add(jit.layers().load(&bytes)?).map(drop),
                    None => Ok(()),
                }
            }
        }
    }

    fn of_archive(path: &std::path::Path) -> Result<Generator, Box<dyn std::error::Error>> {
        let platform = limpid::driver::host_platform()?;
        let mut archive = ar::Archive::new(std::fs::File::open(path)?);
        let mut members = Vec::new();
        let mut index = FxHashMap::default();
        while let Some(member) = archive.next_entry() {
            let mut bytes = Vec::new();
            member?.read_to_end(&mut bytes)?;
            if bytes.starts_with(b"\x7fELF") {
                let image = limpid_object::elf::read(&bytes, platform)?;
                for symbol in
                    image.symbols.values().filter(|it| !it.is_local() && it.definition != Definition::Undefined)
                {
                    index.entry(symbol.name.to_vec()).or_insert(members.len());
                }
                drop(image);
                members.push(Some(bytes));
            }
        }
        Ok(Generator::Archive(Mutex::new(members), index))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcJITDylibAddGenerator(
    dylib: LLVMOrcJITDylibRef,
    generator: LLVMOrcDefinitionGeneratorRef,
) {
    // It stays where it is, since a callback gets its handle.
    let generator = generator.into_box();
    dylib
        .jit
        .session
        .add_generator(dylib.id, Arc::new(move |name| generator.generate(dylib, name).map_err(client_error)));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeDefinitionGenerator(generator: Option<LLVMOrcDefinitionGeneratorRef>) {
    Owned::dispose(generator);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateCustomCAPIDefinitionGenerator(
    generate: LLVMOrcCAPIDefinitionGeneratorTryToGenerateFunction,
    context: *mut c_void,
    dispose: LLVMOrcDisposeCAPIDefinitionGeneratorFunction,
) -> LLVMOrcDefinitionGeneratorRef {
    Owned::new(Generator::Custom(generate, Disposable(Opaque::new(context), dispose)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcLookupStateContinueLookup(state: LLVMOrcLookupStateRef, error: LLVMErrorRef) {
    drop(state.take().send(import_error(error)));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(
    out_generator: *mut LLVMOrcDefinitionGeneratorRef,
    prefix: c_char,
    filter: LLVMOrcSymbolPredicate,
    context: *mut c_void,
) -> LLVMErrorRef {
    LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(out_generator, std::ptr::null(), prefix, filter, context)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(
    out_generator: *mut LLVMOrcDefinitionGeneratorRef,
    path: *const c_char,
    prefix: c_char,
    filter: LLVMOrcSymbolPredicate,
    context: *mut c_void,
) -> LLVMErrorRef {
    let library = if path.is_null() { Ok(Library::PROCESS) } else { Library::open(c_path(path).as_os_str(), true) };
    let prefix = prefix.to_ne_bytes()[0];
    let generator = |library| Owned::new(Generator::Library { library, prefix, filter, context: Opaque::new(context) });
    give(out_generator, library.map(generator).map_err(|error| error.to_string()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateStaticLibrarySearchGeneratorForPath(
    out_generator: *mut LLVMOrcDefinitionGeneratorRef,
    _layer: LLVMOrcObjectLayerRef,
    path: *const c_char,
) -> LLVMErrorRef {
    let path = c_path(path);
    give(
        out_generator,
        Generator::of_archive(path).map(Owned::new).map_err(|cause| format!("{}: {cause}", path.display())),
    )
}
