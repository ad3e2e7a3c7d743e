//! A module's way down: the client's transform of IR, the compiler, its transform of objects, and the loader.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use limpid_jit::{Allocator, Object, Placement, Tools};
use limpid_object::image::Image;

use super::dylibs::{LLVMOrcJITDylibRef, LLVMOrcResourceTrackerRef, Tracker};
use super::modules::{LLVMOrcThreadSafeModuleRef, SharedModule};
use super::responsibilities::{LLVMOrcMaterializationResponsibilityRef, Responsibility};
use super::symbols::LLVMJITSymbolFlags;
use super::{Jit, client_error, describe};
use crate::api::error::{LLVMErrorRef, export_error, import_error};
use crate::api::prelude::*;
use crate::api::target_machine::{compile, telling_warnings};

pub type LLVMOrcObjectLayerRef = &'static Jit;
pub type LLVMOrcObjectLinkingLayerRef = &'static Jit;
pub type LLVMOrcIRTransformLayerRef = &'static Jit;
pub type LLVMOrcObjectTransformLayerRef = &'static Jit;
pub type LLVMOrcDumpObjectsRef = Owned<ObjectDumper>;
pub type LLVMOrcIRTransformLayerTransformFunction = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        module: *mut Option<LLVMOrcThreadSafeModuleRef>,
        responsibility: LLVMOrcMaterializationResponsibilityRef,
    ) -> LLVMErrorRef,
>;
pub type LLVMOrcObjectTransformLayerTransformFunction =
    Option<unsafe extern "C" fn(context: *mut c_void, object: *mut LLVMMemoryBufferRef) -> LLVMErrorRef>;

/// Gives each object an allocator of its own.
pub type MemorySource = Arc<dyn Fn() -> Arc<dyn Allocator> + Send + Sync>;

#[derive(Clone, Default)]
pub struct Layers {
    ir_transform: (LLVMOrcIRTransformLayerTransformFunction, Opaque),
    object_transform: (LLVMOrcObjectTransformLayerTransformFunction, Opaque),
    pub tools: Tools,
    pub memory: Option<MemorySource>,
}

impl Layers {
    fn place(&self, image: &mut Image) -> Result<Object, String> {
        let placement =
            Placement { tools: self.tools, allocator: self.memory.as_ref().map(|make| make()), keeps_names: false };
        Object::place_with(image, &placement).map_err(describe)
    }

    pub fn load(&self, bytes: &[u8]) -> Result<Object, String> {
        let platform = limpid::driver::host_platform().map_err(|error| error.to_string())?;
        guard(|| self.place(&mut limpid_object::elf::read(bytes, platform)?))
    }

    unsafe fn transform_and_load(&self, mut buffer: LLVMMemoryBufferRef) -> Result<Object, String> {
        if let (Some(transform), context) = self.object_transform {
            import_error(transform(context.get(), &mut buffer))?;
        }
        self.load(Box::from_raw(buffer).bytes())
    }
}

impl Jit {
    pub fn layers(&self) -> Layers {
        lock(&self.layers).clone()
    }

    /// `responsibility` is made only if the client is to see it.
    unsafe fn emit(
        &self,
        mut module: SharedModule,
        responsibility: impl FnOnce(&SharedModule) -> LLVMOrcMaterializationResponsibilityRef,
    ) -> Result<Object, String> {
        let layers = self.layers();
        if let (Some(transform), context) = layers.ir_transform {
            module.give_layout(&self.layout);
            let responsibility = responsibility(&module);
            let mut handle = Some(Owned::new(module));
            let outcome = import_error(transform(context.get(), &mut handle, responsibility));
            let transformed = handle.map(|handle| handle.take());
            outcome?;
            module = transformed.ok_or("the transform has left no module")?;
        }
        let mut source = guard(|| module.lower())?;
        let mut compiled = compile(&mut source, &self.job)?;
        telling_warnings(&compiled).for_each(|warning| eprintln!("warning: {warning}"));
        if layers.object_transform.0.is_none() {
            return layers.place(&mut compiled.image);
        }
        let mut bytes = Vec::new();
        compiled.write(&mut bytes).map_err(|error| error.to_string())?;
        layers.transform_and_load(MemoryBuffer::export(bytes, b"jitted-objectbuffer"))
    }

    pub unsafe fn add_module(&'static self, tracker: &Tracker, module: SharedModule) -> Result<(), String> {
        let dylib = tracker.dylib()?;
        let declarations = module.declarations();
        let materialize = move || {
            let mut shown = None;
            let emitted = self.emit(module, |module| {
                let declarations = module.declarations();
                let symbols = declarations.iter().map(|it| (self.pool.intern(&it.name), LLVMJITSymbolFlags::of(it)));
                let responsibility = shown.insert(Responsibility::new(dylib, symbols.collect(), None).0);
                Owned::lent(responsibility.into())
            });
            emitted.map_err(client_error)
        };
        tracker.add_deferred(declarations, Box::new(materialize)).map(drop)
    }

    pub unsafe fn add_object(&self, tracker: &Tracker, buffer: LLVMMemoryBufferRef) -> Result<(), String> {
        tracker.add(self.layers().transform_and_load(buffer)?).map(drop)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcObjectLayerAddObjectFile(
    jit: LLVMOrcObjectLayerRef,
    dylib: LLVMOrcJITDylibRef,
    buffer: LLVMMemoryBufferRef,
) -> LLVMErrorRef {
    LLVMOrcObjectLayerAddObjectFileWithRT(jit, &*Arc::as_ptr(&dylib.default_tracker()), buffer)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcObjectLayerAddObjectFileWithRT(
    jit: LLVMOrcObjectLayerRef,
    tracker: LLVMOrcResourceTrackerRef,
    buffer: LLVMMemoryBufferRef,
) -> LLVMErrorRef {
    export_error(jit.layers().load(Box::from_raw(buffer).bytes()).and_then(|object| tracker.add(object)).map(drop))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcObjectLayerEmit(
    jit: LLVMOrcObjectLayerRef,
    responsibility: LLVMOrcMaterializationResponsibilityRef,
    buffer: LLVMMemoryBufferRef,
) {
    responsibility.take().fulfil(jit.layers().load(Box::from_raw(buffer).bytes()));
}

/// Does nothing: the layer is a part of its JIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeObjectLayer(_layer: Option<LLVMOrcObjectLayerRef>) {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcIRTransformLayerEmit(
    jit: LLVMOrcIRTransformLayerRef,
    responsibility: LLVMOrcMaterializationResponsibilityRef,
    module: LLVMOrcThreadSafeModuleRef,
) {
    let mut responsibility = responsibility.take();
    let emitted = jit.emit(module.take(), |_| Owned::lent((&mut responsibility).into()));
    responsibility.fulfil(emitted);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcIRTransformLayerSetTransform(
    jit: LLVMOrcIRTransformLayerRef,
    transform: LLVMOrcIRTransformLayerTransformFunction,
    context: *mut c_void,
) {
    lock(&jit.layers).ir_transform = (transform, Opaque::new(context));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcObjectTransformLayerSetTransform(
    jit: LLVMOrcObjectTransformLayerRef,
    transform: LLVMOrcObjectTransformLayerTransformFunction,
    context: *mut c_void,
) {
    lock(&jit.layers).object_transform = (transform, Opaque::new(context));
}

pub struct ObjectDumper {
    folder: PathBuf,
    name: String,
}

impl ObjectDumper {
    /// No file is overwritten: a second of the same name gets a number.
    fn dump(&self, buffer: &MemoryBuffer) -> std::io::Result<()> {
        let own = String::from_utf8_lossy(buffer.name());
        let stem = if self.name.is_empty() { own.trim_end_matches(".o").replace('/', "_") } else { self.name.clone() };
        let create = |number: u32| {
            let ending = if number == 1 { "o".to_owned() } else { format!("{number}.o") };
            std::fs::File::create_new(self.folder.join(format!("{stem}.{ending}")))
        };
        let is_taken = |error: &std::io::Error| error.kind() == std::io::ErrorKind::AlreadyExists;
        (1..)
            .map(create)
            .find(|file| !file.as_ref().is_err_and(is_taken))
            .expect("there is no end")?
            .write_all(buffer.bytes())
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcCreateDumpObjects(folder: *const c_char, name: *const c_char) -> LLVMOrcDumpObjectsRef {
    Owned::new(ObjectDumper { folder: c_path(folder).into(), name: c_text(name) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDisposeDumpObjects(dumper: Option<LLVMOrcDumpObjectsRef>) {
    Owned::dispose(dumper);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcDumpObjects_CallOperator(
    dumper: LLVMOrcDumpObjectsRef,
    buffer: *mut LLVMMemoryBufferRef,
) -> LLVMErrorRef {
    export_error(dumper.dump(&**buffer).map_err(|cause| {
        drop(Box::from_raw(buffer.replace(std::ptr::null_mut())));
        format!("cannot write an object to {}: {cause}", dumper.folder.display())
    }))
}
