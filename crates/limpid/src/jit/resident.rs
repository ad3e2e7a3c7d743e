//! A module whose IR stays, so that its functions can be compiled on their first call, or again.

use std::ptr::NonNull;
use std::sync::{Arc, Mutex, OnceLock};

use limpid_ir::GlobalId;
use limpid_jit::{FirstCall, Object, Stubs};
use limpid_platform::ObjectFormat;
use limpid_target::OptLevel;
use rustc_hash::{FxHashMap, FxHashSet};

use super::input::Form;
use super::link_error;
use super::record::{Record, lock};
use crate::Error;
use crate::driver::{self, Job, Loading, OnDemand, Optimizer, Source};

/// A box that a neighbouring field borrows from.
struct Lender<T: ?Sized>(NonNull<T>);

impl<T: ?Sized> Lender<T> {
    fn new(value: Box<T>) -> Self {
        Self(Box::leak(value).into())
    }

    fn get(&self) -> &T {
        // SAFETY: it is freed only with `self`.
        unsafe { self.0.as_ref() }
    }

    /// # Safety
    /// The borrower is dropped first.
    unsafe fn lend(&self) -> &'static T {
        unsafe { self.0.as_ref() }
    }
}

impl<T: ?Sized> Drop for Lender<T> {
    fn drop(&mut self) {
        // SAFETY: it came from a box.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

/// Each field borrows only from those after it, which are dropped later.
pub struct Resident {
    /// Only for a lazy module. The lock also keeps a first call from undoing a recompilation.
    on_demand: Mutex<Option<OnDemand<'static>>>,
    settings: Lender<(Job, limpid_target::Options)>,
    source: Lender<Source<'static>>,
    _input: Option<Lender<[u8]>>,
    /// The module as it was loaded, of which each recompilation reads a copy to change.
    bitcode: OnceLock<Result<Vec<u8>, Error>>,
    /// The symbols that its code names.
    needed: OnceLock<Option<FxHashSet<Vec<u8>>>>,
    record: Arc<Mutex<Record>>,
}

// SAFETY: a source is shared among the driver's threads anyway, and the rest is behind locks. Their trait objects only
// lack the bound `Send`: none is tied to a thread.
unsafe impl Send for Resident {}
unsafe impl Sync for Resident {}

type Placed = Result<(Object, limpid_target::Options), Error>;

impl Resident {
    /// `place` compiles the module for the first time.
    pub fn new(
        input: Form,
        job: &Job,
        record: Arc<Mutex<Record>>,
        place: &mut dyn FnMut(&mut Source) -> Placed,
    ) -> Result<(Object, Arc<Resident>), Error> {
        // These are declared in the reverse of the fields' order, so that they too are dropped as they must be.
        let mut copy = None;
        let mut source = match input {
            // SAFETY: as said.
            Form::Bytes(bytes) => {
                Box::new(Source::read_lasting(unsafe { copy.insert(Lender::<[u8]>::new(bytes.into())).lend() })?)
            }
            Form::Built(source) => source,
        };
        let (mut object, options) = place(&mut source)?;
        let source = Lender::new(source);
        let settings = Lender::new(Box::new((job.clone(), options)));
        // SAFETY: as said.
        let (lent_source, (job, options)) = unsafe { (source.lend(), settings.lend()) };
        let on_demand = (job.loading == Some(Loading::Lazy)).then(|| OnDemand::new(lent_source, job, options));
        let resident = Arc::new(Resident {
            on_demand: Mutex::new(on_demand.transpose()?),
            settings,
            source,
            _input: copy,
            bitcode: OnceLock::new(),
            needed: OnceLock::new(),
            record,
        });
        object.set_first_call(resident.clone());
        Ok((object, resident))
    }

    fn job(&self) -> &Job {
        &self.settings.get().0
    }

    /// `None` stands for every function. A module without functions has no stubs.
    pub fn recompile(&self, stubs: Option<&Stubs>, functions: Option<&[&str]>) -> Result<usize, Error> {
        let bitcode = self.bitcode.get_or_init(|| self.source.get().to_bitcode()).as_ref().map_err(Error::clone)?;
        let mut source = Source::read(bitcode)?;
        let module = source.module();
        let defined = module.definitions().filter(|&id| module[id].is_emitted());
        let wanted: Vec<GlobalId> = match functions {
            None => defined.collect(),
            Some(names) => {
                let by_name: FxHashMap<_, _> =
                    defined.map(|id| (ObjectFormat::Elf.mangle(module.name(id)), id)).collect();
                let unknown = |name: &str| Error::option(format!("the module defines no function named {name:?}"));
                let find = |name: &&str| by_name.get(name.as_bytes()).copied().ok_or_else(|| unknown(name));
                names.iter().map(find).collect::<Result<_, _>>()?
            }
        };
        let count = driver::keep_only(&mut source, &wanted)?;
        let Some(stubs) = stubs.filter(|_| count > 0) else { return Ok(0) };

        let first = self.job();
        let optimizer = Optimizer { is_enabled: true, pipeline: None, ..first.optimizer.clone() };
        let mut job = Job { optimizer, loading: Some(Loading::Replacement), abort_on_miss: 0, ..first.clone() };
        job.codegen.level = job.codegen.level.max(OptLevel::O2);
        job.codegen.fast_isel = None;
        let record = || lock(&self.record);
        driver::optimize(&mut source, &job, &mut |report| record().add_events(&report.name, &report.events))?;
        let mut compiled =
            driver::compile(&source, &job, &mut |report| record().add_events(report.name, &report.events))?;
        let _no_first_calls = lock(&self.on_demand);
        stubs.load(&mut compiled.image).map_err(link_error)?;
        record().add(&compiled.statistics, compiled.warnings);
        Ok(count)
    }

    fn compile_once(&self, stubs: &Stubs, id: GlobalId) -> Result<(), Error> {
        let name = self.source.get().module().name(id);
        let mut on_demand = lock(&self.on_demand);
        let symbol = self.settings.get().1.platform.object_format.mangle(name);
        let Some(on_demand) = on_demand.as_mut().filter(|_| stubs.is_waiting(&symbol)) else { return Ok(()) };
        let mut compiled = on_demand.compile(id)?;
        stubs.load(&mut compiled.image).map_err(|error| link_error(error).in_function(name))?;
        let mut record = lock(&self.record);
        record.add(&compiled.statistics, compiled.warnings);
        record.add_events(&String::from_utf8_lossy(name), &compiled.events);
        Ok(())
    }

    /// Only the code shows what it names. `None` if that does not compile.
    fn find_needed(&self) -> Option<FxHashSet<Vec<u8>>> {
        let job = Job { loading: Some(Loading::LazyAtOnce), watch: Default::default(), ..self.job().clone() };
        let image = driver::compile(self.source.get(), &job, &mut |_| {}).ok()?.image;
        let relocations = image.sections.values().flat_map(|section| &section.relocations);
        let symbols: FxHashSet<_> = relocations.map(|relocation| relocation.symbol).collect();
        Some(symbols.into_iter().map(|symbol| image.symbols[symbol].name.to_vec()).collect())
    }
}

impl FirstCall for Resident {
    fn supply(&self, stubs: &Stubs, symbol: u32) {
        if let Err(error) = driver::guarded(|| self.compile_once(stubs, GlobalId(symbol))) {
            eprintln!("limpid: error: cannot compile a function on its first call: {error}");
            std::process::abort();
        }
    }

    fn needs(&self, name: &[u8]) -> bool {
        self.job().loading == Some(Loading::Lazy)
            && self.needed.get_or_init(|| self.find_needed()).as_ref().is_none_or(|needed| needed.contains(name))
    }
}
