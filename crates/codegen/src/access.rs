//! How code reaches a global. Both tiers ask here, and the rules are LLVM's.

use limpid_ir::{AttrKind, CallingConv, GlobalId, Linkage, Module, TlsModel};

use crate::Options;

/// How a global's address is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalAccess {
    /// Relative to the program counter. Without PIC, an absolute 32-bit address would do too.
    Direct,
    /// Loaded from the global offset table.
    Got,
    ThreadLocal(TlsModel),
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

impl Options {
    #[inline]
    pub fn access(&self, module: &Module, global: GlobalId) -> GlobalAccess {
        let global = &module[global];
        match global.tls {
            Some(requested) => GlobalAccess::ThreadLocal(self.tls_model(requested, global.dso_local)),
            // A missing weak symbol is at 0, which may be out of a relative field's reach.
            None if global.dso_local && global.linkage != Linkage::ExternWeak => GlobalAccess::Direct,
            None => GlobalAccess::Got,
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
