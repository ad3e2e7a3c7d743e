//! The context, which owns everything else.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;

use super::attributes::AttributeTables;
use super::constant::ConstantTables;
use super::metadata::MetadataTables;
use super::module::{ComdatData, ModuleData, NamedMetadataData};
use super::pool::{Handle, Pool};
use super::print::SlotCache;
use super::types::TypeTables;
use super::uses::OperandPool;
use super::value::ValueData;

pub type Context = Handle<ContextData>;

#[derive(Default)]
pub struct ContextData {
    pub(super) types: TypeTables,
    pub(super) values: Pool<ValueData>,
    pub(super) operands: OperandPool,
    pub(super) constants: ConstantTables,
    pub(super) attributes: AttributeTables,
    pub(super) metadata: MetadataTables,
    pub(super) modules: Pool<ModuleData>,
    pub(super) comdats: Pool<ComdatData>,
    pub(super) named_metadata: Pool<NamedMetadataData>,
    pub(super) slots: SlotCache,
    /// Counts the changes that may renumber anything in printed text.
    pub(super) revision: Cell<u64>,
    /// Counts only those outside the bodies of functions.
    pub(super) table_revision: Cell<u64>,
    last_stamp: Cell<u64>,
    metadata_kinds: RefCell<Vec<Box<[u8]>>>,
    sync_scopes: RefCell<Vec<Box<[u8]>>>,
    /// Whether only globals keep their names.
    pub discards_names: Cell<bool>,
    pub diagnostic_handler: Cell<crate::api::core::LLVMDiagnosticHandler>,
    pub diagnostic_context: Cell<*mut c_void>,
}

/// The kinds of attachment that LLVM numbers in advance. Clients use these numbers without asking.
#[rustfmt::skip]
const METADATA_KINDS: &[&str] = &[
    "dbg", "tbaa", "prof", "fpmath", "range", "tbaa.struct", "invariant.load", "alias.scope", "noalias", "nontemporal",
    "llvm.mem.parallel_loop_access", "nonnull", "dereferenceable", "dereferenceable_or_null", "make.implicit",
    "unpredictable", "invariant.group", "align", "llvm.loop", "type", "section_prefix", "absolute_symbol", "associated",
    "callees", "irr_loop", "llvm.access.group", "callback", "llvm.preserve.access.index", "vcall_visibility", "noundef",
    "annotation", "nosanitize", "func_sanitize", "exclude", "memprof", "callsite", "kcfi_type", "pcsections",
    "DIAssignID", "coro.outside.frame", "mmra", "noalias.addrspace", "callee_type", "nofree", "captures", "alloc_token",
    "implicit.ref",
];

const SYNC_SCOPES: &[&str] = &["singlethread", ""];

impl Context {
    /// A context that lasts until its box is made again and dropped.
    pub fn create() -> Context {
        Handle(Box::leak(Box::default()))
    }

    /// A number that no object is marked with yet.
    pub(super) fn new_stamp(self) -> u64 {
        self.last_stamp.update(|last| last + 1);
        self.last_stamp.get()
    }

    #[inline]
    pub(super) fn touch_body(self) {
        self.revision.update(|count| count + 1);
    }

    pub(super) fn touch_tables(self) {
        self.touch_body();
        self.table_revision.update(|count| count + 1);
    }

    pub fn metadata_kind(self, name: &[u8]) -> u32 {
        number(METADATA_KINDS, &self.metadata_kinds, name)
    }

    pub fn metadata_kind_name(self, kind: u32) -> Vec<u8> {
        name(METADATA_KINDS, &self.metadata_kinds, kind)
    }

    pub fn sync_scope(self, name: &[u8]) -> u32 {
        number(SYNC_SCOPES, &self.sync_scopes, name)
    }

    pub fn sync_scope_name(self, scope: u8) -> Vec<u8> {
        name(SYNC_SCOPES, &self.sync_scopes, scope.into())
    }

    /// The names of the scopes that follow the two fixed ones.
    pub(super) fn own_sync_scopes(self) -> Vec<Box<[u8]>> {
        self.sync_scopes.borrow().clone()
    }
}

fn number(fixed: &[&str], added: &RefCell<Vec<Box<[u8]>>>, name: &[u8]) -> u32 {
    let mut added = added.borrow_mut();
    let known = fixed.iter().map(|it| it.as_bytes()).chain(added.iter().map(|it| &**it)).position(|it| it == name);
    known.unwrap_or_else(|| {
        added.push(name.into());
        fixed.len() + added.len() - 1
    }) as u32
}

fn name(fixed: &[&str], added: &RefCell<Vec<Box<[u8]>>>, number: u32) -> Vec<u8> {
    match fixed.get(number as usize) {
        Some(name) => name.as_bytes().to_vec(),
        None => added.borrow().get(number as usize - fixed.len()).map_or(b"unknown".to_vec(), |name| name.to_vec()),
    }
}
