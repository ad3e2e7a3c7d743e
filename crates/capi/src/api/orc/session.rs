//! The execution session: its dylibs, its lookups, and who hears of errors.

use std::ffi::CString;
use std::sync::{Arc, Mutex};

use limpid::driver::Job;
use limpid_jit::{Error, Session};

use super::describe;
use super::dylibs::{Dylib, LLVMOrcJITDylibRef};
use super::layers::Layers;
use super::symbols::*;
use crate::api::error::{LLVMErrorRef, export_error, give};
use crate::api::prelude::*;
use crate::codegen::machine::Machine;
use crate::ir::DataLayout;

pub type LLVMOrcExecutionSessionRef = &'static Jit;
pub type LLVMOrcErrorReporterFunction = Option<unsafe extern "C" fn(context: *mut c_void, error: LLVMErrorRef)>;
pub type LLVMOrcExecutionSessionLookupHandleResultFunction = Option<
    unsafe extern "C" fn(error: LLVMErrorRef, result: LLVMOrcCSymbolMapPairs, count: usize, context: *mut c_void),
>;
pub type LLVMOrcCJITDylibSearchOrder = *mut LLVMOrcCJITDylibSearchOrderElement;

#[repr(C)]
#[expect(non_snake_case)]
pub struct LLVMOrcCJITDylibSearchOrderElement {
    pub JD: LLVMOrcJITDylibRef,
    pub JDLookupFlags: LLVMOrcJITDylibLookupFlags,
}

/// References to it are `'static`, since only the client knows when it ends.
pub struct Jit {
    pub session: Arc<Session>,
    pub job: Job,
    pub triple: CString,
    pub layout: DataLayout,
    pub pool: StringPool,
    pub layers: Mutex<Layers>,
    /// The main one is first.
    dylibs: Mutex<Vec<Arc<Dylib>>>,
    reporter: Mutex<(LLVMOrcErrorReporterFunction, Opaque)>,
}

impl Jit {
    pub fn create(machine: &Machine) -> Result<&'static Jit, String> {
        let jit = Box::leak(Box::new(Jit {
            job: machine.jit_job_for_host()?,
            session: Arc::default(),
            triple: CString::new(&*machine.triple).unwrap_or_default(),
            layout: machine.data_layout(),
            pool: StringPool::default(),
            layers: Mutex::default(),
            dylibs: Mutex::default(),
            reporter: Mutex::default(),
        }));
        jit.add_dylib(b"main", true);
        Ok(jit)
    }

    pub unsafe fn dispose(&'static self) {
        self.session.clear();
        drop(Box::from_raw(std::ptr::from_ref(self).cast_mut()));
    }

    fn add_dylib(&'static self, name: &[u8], searches_process: bool) -> LLVMOrcJITDylibRef {
        let dylib = Dylib::new(self, name, self.session.add_dylib(&[], searches_process));
        let lent = dylib.lend();
        lock(&self.dylibs).push(dylib);
        lent
    }

    pub fn main(&self) -> LLVMOrcJITDylibRef {
        lock(&self.dylibs)[0].lend()
    }

    pub fn report(&self, text: String) {
        let (reporter, context) = *lock(&self.reporter);
        match reporter {
            Some(reporter) => unsafe { reporter(context.get(), export_error(Err(text))) },
            None => eprintln!("JIT session error: {text}"),
        }
    }

    /// The cause of a failure is reported, as in LLVM, and is in the error too.
    pub fn lookup(&self, dylib: &Dylib, name: &[u8], sees_hidden: bool) -> Result<Option<u64>, String> {
        let found = guard(|| self.session.lookup(dylib.id, name, sees_hidden).map_err(describe));
        found.map(|found| found.map(|(_, address)| address as u64)).map_err(|cause| {
            self.report(cause.clone());
            let [dylib, name] = [&*dylib.name, name].map(String::from_utf8_lossy);
            format!("Failed to materialize symbols: {{ ({dylib}, {{ {name} }}) }}: {cause}")
        })
    }

    pub fn not_found(names: &[&[u8]]) -> String {
        describe(Error::Unresolved(names.iter().map(|&name| name.into()).collect()))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcExecutionSessionSetErrorReporter(
    jit: LLVMOrcExecutionSessionRef,
    reporter: LLVMOrcErrorReporterFunction,
    context: *mut c_void,
) {
    *lock(&jit.reporter) = (reporter, Opaque::new(context));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcExecutionSessionGetSymbolStringPool(
    jit: LLVMOrcExecutionSessionRef,
) -> LLVMOrcSymbolStringPoolRef {
    &jit.pool
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcExecutionSessionIntern(
    jit: LLVMOrcExecutionSessionRef,
    name: *const c_char,
) -> LLVMOrcSymbolStringPoolEntryRef {
    Arc::into_raw(jit.pool.intern(c_str(name)))
}

/// `handle_result` is called before this returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcExecutionSessionLookup(
    jit: LLVMOrcExecutionSessionRef,
    _kind: LLVMOrcLookupKind,
    order: LLVMOrcCJITDylibSearchOrder,
    order_len: usize,
    symbols: LLVMOrcCLookupSet,
    count: usize,
    handle_result: LLVMOrcExecutionSessionLookupHandleResultFunction,
    context: *mut c_void,
) {
    let wanted: Vec<_> = slice(symbols, count).iter().map(|it| (adopt(it.Name), it.LookupFlags)).collect();
    let mut found = Vec::new();
    let mut missing = Vec::new();
    let searched = wanted.iter().try_for_each(|(name, flags)| {
        let sees_hidden =
            |it: &LLVMOrcCJITDylibSearchOrderElement| it.JDLookupFlags == LLVMOrcJITDylibLookupFlagsMatchAllSymbols;
        let mut hits = slice(order, order_len)
            .iter()
            .filter_map(|it| jit.lookup(it.JD, name.to_bytes(), sees_hidden(it)).transpose());
        match hits.next().transpose()? {
            Some(address) => {
                let symbol = LLVMJITEvaluatedSymbol { Address: address, Flags: LLVMJITSymbolFlags::EXPORTED };
                found.push(LLVMOrcCSymbolMapPair { Name: Arc::as_ptr(name), Sym: symbol });
            }
            None => missing.extend((*flags == LLVMOrcSymbolLookupFlagsRequiredSymbol).then(|| name.to_bytes())),
        }
        Ok(())
    });
    let handle_result = handle_result.expect("a lookup needs its callback");
    match searched.and_then(|()| if missing.is_empty() { Ok(()) } else { Err(Jit::not_found(&missing)) }) {
        Ok(()) => handle_result(std::ptr::null_mut(), found.as_mut_ptr(), found.len(), context),
        failed => handle_result(export_error(failed), std::ptr::null_mut(), 0, context),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcExecutionSessionCreateBareJITDylib(
    jit: LLVMOrcExecutionSessionRef,
    name: *const c_char,
) -> LLVMOrcJITDylibRef {
    jit.add_dylib(c_str(name), false)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcExecutionSessionCreateJITDylib(
    jit: LLVMOrcExecutionSessionRef,
    out_dylib: *mut LLVMOrcJITDylibRef,
    name: *const c_char,
) -> LLVMErrorRef {
    give(out_dylib, Ok(jit.add_dylib(c_str(name), false)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMOrcExecutionSessionGetJITDylibByName(
    jit: LLVMOrcExecutionSessionRef,
    name: *const c_char,
) -> Option<LLVMOrcJITDylibRef> {
    lock(&jit.dylibs).iter().find(|dylib| dylib.name == c_str(name)).map(Dylib::lend)
}
