//! How code reaches a global. Both tiers ask here, and the rules are LLVM's.

use limpid_ir::{AttrKind, CallingConv, Global, GlobalId, Linkage, Module, TlsModel};
use limpid_object::is_large;

use crate::Options;

/// How a global's address is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalAccess {
    /// Relative to the program counter. Without PIC, an absolute 32-bit address would do too.
    Direct,
    /// In 64 bits: absolute, or with PIC from the global offset table's start. Only x86-64 has large data. An entry
    /// in that table would not do, since a linker may turn its load into a `lea` that does not reach.
    Large,
    /// Loaded from the global offset table.
    Got,
    ThreadLocal(TlsModel),
    /// Returned by `__emutls_get_address`, for the control variable that the global's symbol then names.
    EmulatedThreadLocal,
}

impl GlobalAccess {
    /// Whether it is a thread-local whose address takes a call.
    #[inline]
    pub fn is_dynamic(self) -> bool {
        matches!(self, GlobalAccess::ThreadLocal(TlsModel::GeneralDynamic | TlsModel::LocalDynamic))
    }
}

/// How a function is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallAccess {
    /// A direct call, which the linker sends through the PLT if it must.
    Plt,
    /// An indirect call through the global offset table: `nonlazybind`, `-fno-plt`, or an unusual convention.
    Got,
}

/// Whether the linker knows where a symbol is. A missing weak one is at 0, which may be out of a relative field's reach.
#[inline]
pub fn is_bound_locally(global: &Global) -> bool {
    global.dso_local && global.linkage != Linkage::ExternWeak
}

impl Options {
    #[inline]
    pub fn access(&self, module: &Module, id: GlobalId) -> GlobalAccess {
        let global = &module[id];
        match global.tls {
            Some(_) if self.platform.emulated_tls => GlobalAccess::EmulatedThreadLocal,
            Some(requested) => GlobalAccess::ThreadLocal(self.tls_model(requested, global.dso_local)),
            None if !is_bound_locally(global) => GlobalAccess::Got,
            None if is_large(module, id, self.platform.arch, self.large_data_threshold) => GlobalAccess::Large,
            None => GlobalAccess::Direct,
        }
    }

    #[inline]
    pub fn call_access(&self, module: &Module, callee: GlobalId) -> CallAccess {
        let global = &module[callee];
        let eager = |attrs| module.attributes.list(attrs).function().has(AttrKind::NonLazyBind);
        // Binding a symbol at its first call keeps only the registers that the usual convention needs.
        let is_usual = |conv| matches!(conv, CallingConv::C | CallingConv::FAST | CallingConv::TAIL);
        if !global.dso_local
            && global.as_function().is_some_and(|function| eager(function.attrs) || !is_usual(function.calling_conv))
        {
            CallAccess::Got
        } else {
            CallAccess::Plt
        }
    }

    /// How a routine such as `memcpy` is called.
    pub fn libcall_access(&self) -> CallAccess {
        if self.libcalls_through_got { CallAccess::Got } else { CallAccess::Plt }
    }

    /// The quicker of the model that was asked for and the one that the output allows.
    fn tls_model(&self, requested: TlsModel, dso_local: bool) -> TlsModel {
        let allowed = match (self.is_pic() && !self.executable, dso_local) {
            (true, false) => TlsModel::GeneralDynamic,
            (true, true) => TlsModel::LocalDynamic,
            (false, false) => TlsModel::InitialExec,
            (false, true) => TlsModel::LocalExec,
        };
        if requested as u8 > allowed as u8 { requested } else { allowed }
    }
}
