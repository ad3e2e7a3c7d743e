//! Compiles modules into this process, and finds their symbols. It runs on x86-64 and AArch64 Linux with glibc.
//!
//! ```
//! use limpid::jit::Jit;
//!
//! let jit = Jit::new();
//! let ir = "define i32 @square(i32 %x) {\n %product = mul i32 %x, %x\n ret i32 %product\n}";
//! let module = unsafe { jit.add(ir)? };
//! let symbol = jit.lookup("square")?;
//! let square: extern "C" fn(i32) -> i32 = unsafe { symbol.cast() };
//! assert_eq!(square(7), 49);
//! module.remove();
//! # Ok::<(), limpid::Error>(())
//! ```
//!
//! [`Jit::add`] compiles a module. It is linked when one of its symbols is first needed, so modules may name each
//! other in any order. A name is sought in the JIT's modules and definitions, then in its libraries, and then in the
//! process.

#![expect(unsafe_code, reason = "it runs the caller's code")]

mod input;
mod module;
mod options;
mod record;
mod resident;

use std::ffi::OsStr;
use std::sync::Arc;

use limpid_jit::{Arguments, Declaration, DylibId, Library, Object, Pin, Session, Strength, THREAD_LOCAL_PREFIX};

pub use input::Input;
pub use module::Module;
pub use options::Options;

use crate::driver::{self, Compiled, Source};
use crate::{Error, ErrorKind};
use record::Record;
use resident::Resident;

/// A set of modules that share their names. Any number of threads may use it at once.
///
/// Dropping it removes every module.
pub struct Jit {
    session: Arc<Session>,
    dylib: DylibId,
    options: Options,
}

/// An address. While this lives, so does the module that it is in, and all that the module uses.
#[derive(Clone)]
pub struct Symbol {
    address: usize,
    _pin: Option<Pin>,
}

/// Runs the optimizer and the code generator on a module, and hears what they say.
pub(crate) type Compiler<'c> = &'c mut dyn for<'m> FnMut(&'m mut Source, &mut Record) -> Result<Compiled<'m>, Error>;

impl Default for Jit {
    fn default() -> Jit {
        Jit::new()
    }
}

impl Jit {
    pub fn new() -> Jit {
        Jit::with_options(Options::new())
    }

    /// `options` are those that [`Jit::add`] uses.
    pub fn with_options(options: Options) -> Jit {
        let session = Arc::new(Session::default());
        Jit { dylib: session.add_dylib(&[], true), session, options }
    }

    /// Compiles a module, and defines its symbols. It is an error if one that is not weak is defined already.
    ///
    /// # Safety
    /// The module's constructors and ifunc resolvers will run when it is linked, and its destructors when it goes.
    pub unsafe fn add<'a>(&self, module: impl Into<Input<'a>>) -> Result<Module, Error> {
        unsafe { self.add_with(module, &self.options) }
    }

    /// As [`Jit::add`], with other options for this module.
    ///
    /// # Safety
    /// As for [`Jit::add`].
    pub unsafe fn add_with<'a>(&self, module: impl Into<Input<'a>>, options: &Options) -> Result<Module, Error> {
        let job = &options.job;
        unsafe {
            self.add_through(module.into(), options, &mut |source, record| {
                driver::optimize(source, job, &mut |report| record.add_events(&report.name, &report.events))?;
                driver::compile(source, job, &mut |report| record.add_events(report.name, &report.events))
            })
        }
    }

    /// `compile` must use the job of `options`.
    pub(crate) unsafe fn add_through(
        &self,
        input: Input,
        options: &Options,
        compile: Compiler,
    ) -> Result<Module, Error> {
        let input = input.0?;
        let record = Arc::default();
        let explained = if options.is_explainable { Some((input.to_bytes()?, options.job.clone())) } else { None };
        let mut place = |source: &mut Source| {
            let mut record = record::lock(&record);
            let mut compiled = compile(source, &mut record)?;
            record.add(&compiled.statistics, std::mem::take(&mut compiled.warnings));
            Ok((Object::place(&mut compiled.image, options.tools).map_err(link_error)?, compiled.options))
        };
        let (object, resident) = if options.job.loading.is_some_and(driver::Loading::has_stubs) {
            let (object, resident) = Resident::new(input, &options.job, record.clone(), &mut place)?;
            (object, Some(resident))
        } else {
            (place(&mut input.into_source()?)?.0, None)
        };
        let unit = unsafe { self.session.add(self.dylib, object) }.map_err(link_error)?;
        Ok(Module { session: self.session.clone(), unit, record, resident, explained })
    }

    /// Adds a relocatable ELF file. Its code must be position-independent, and have no thread-locals.
    ///
    /// # Safety
    /// As for [`Jit::add`].
    pub unsafe fn add_object(&self, bytes: &[u8]) -> Result<Module, Error> {
        let mut image = limpid_object::elf::read(bytes, driver::host_platform()?).map_err(Error::invalid)?;
        let object = Object::place(&mut image, self.options.tools).map_err(link_error)?;
        let unit = unsafe { self.session.add(self.dylib, object) }.map_err(link_error)?;
        Ok(Module { session: self.session.clone(), unit, record: Arc::default(), resident: None, explained: None })
    }

    /// Gives modules a function or a variable of the caller's. It stays for as long as the JIT does.
    pub fn define(&self, name: &str, address: *const ()) -> Result<(), Error> {
        // `lookup` would write through the address.
        if name.as_bytes().starts_with(THREAD_LOCAL_PREFIX) {
            return Err(Error::option("only a module can define a thread-local"));
        }
        let declaration = Declaration { name: name.as_bytes().into(), strength: Strength::Strong, is_hidden: false };
        let object = Object::absolute(vec![(declaration, address as usize)]);
        // SAFETY: it has no code.
        unsafe { self.session.add(self.dylib, object) }.map(drop).map_err(link_error)
    }

    /// Gives modules the symbols of a shared library, which is found as `dlopen` finds it and is never unloaded.
    ///
    /// # Safety
    /// The library's constructors run.
    pub unsafe fn load_library(&self, path: impl AsRef<OsStr>) -> Result<(), Error> {
        let library = unsafe { Library::open(path.as_ref(), false) }.map_err(link_error)?;
        self.session.add_library(self.dylib, library);
        Ok(())
    }

    /// Finds a symbol as a module would. Its module, and all that this uses, is linked and has its constructors run.
    /// For a module's thread-local, the address is that of the calling thread's copy.
    ///
    /// If a symbol is undefined, the error names it and nothing is linked. The lookup may be tried again.
    pub fn lookup(&self, name: &str) -> Result<Symbol, Error> {
        let name = name.as_bytes();
        let find = |name: &[u8]| {
            let found = self.session.lookup(self.dylib, name, true).map_err(link_error)?;
            // SAFETY: the callers of `add` have vouched for the constructors.
            Ok::<_, Error>(found.inspect(|(pin, _)| unsafe { pin.initialize(Arguments::NONE) }))
        };
        if let Some((pin, address)) = find(name)? {
            return Ok(Symbol { address, _pin: Some(pin) });
        }
        if let Some((pin, control)) = find(&[THREAD_LOCAL_PREFIX, name].concat())? {
            // SAFETY: only control variables have such names.
            return Ok(Symbol { address: unsafe { limpid_jit::thread_local_address(control) }, _pin: Some(pin) });
        }
        match self.session.find_in_libraries(self.dylib, name) {
            Some(address) => Ok(Symbol { address, _pin: None }),
            None => Err(link_error(limpid_jit::Error::Unresolved(vec![name.into()]))),
        }
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        self.session.clear();
    }
}

impl Symbol {
    pub fn address(&self) -> *const () {
        self.address as *const ()
    }

    /// The address as a function pointer, such as `extern "C" fn(i32) -> i32`, or as any other pointer. A function
    /// that lets a panic or an exception through needs `extern "C-unwind"`.
    ///
    /// # Safety
    /// The type is right, and the pointer is not used once the module has been removed and this is gone.
    pub unsafe fn cast<T: Copy>(&self) -> T {
        const { assert!(size_of::<T>() == size_of::<usize>(), "the type must be a pointer") };
        unsafe { std::mem::transmute_copy(&self.address) }
    }
}

impl std::fmt::Debug for Symbol {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Symbol").field(&self.address()).finish()
    }
}

pub(crate) fn link_error(error: limpid_jit::Error) -> Error {
    use limpid_jit::Error::*;
    let kind = match error {
        Unresolved(_) | Duplicate(_) | Client(_) => ErrorKind::Link,
        Unsupported(_) => ErrorKind::Unsupported,
        System(_) => ErrorKind::Io,
    };
    Error::new(kind, error)
}
