//! Emulated thread-locals. The C library has no way to give a block of real ones to anything but a shared library.
//!
//! Each variable gets an index at its first use, and each thread has a table of its copies by index. A copy is made at
//! the thread's first use, and is freed with the thread or with the module. A thread reads its own table without a
//! lock. All changes happen under the registry's.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};

use crate::system::library::is_in_image;
use crate::system::process::{ThreadKey, keeping_errno};
use crate::{Library, lock};

/// What starts the name of a thread-local's control variable.
pub const THREAD_LOCAL_PREFIX: &[u8] = b"__emutls_v.";

/// A control variable, as the object has it.
#[repr(C)]
struct Control {
    size: usize,
    /// Zero for a library's variable, whose template is then a [`Foreign`].
    align: usize,
    /// Zero until the first use.
    index: AtomicUsize,
    /// The address of the initial value, or zero for zeros.
    template: usize,
}

struct Foreign {
    library: Library,
    name: Box<[u8]>,
}

/// The address of one thread's copy of each variable, or zero.
#[derive(Default)]
struct Table {
    copies: Vec<AtomicUsize>,
    exit_rounds: u32,
}

struct Registry {
    /// By index: how each copy was allocated, unless a library owns it. Index 0 is never used.
    layouts: Vec<Option<Layout>>,
    free_indices: Vec<usize>,
    /// The address of each thread's table.
    tables: BTreeSet<usize>,
    /// The control variable of each library's thread-local, once a module has named it.
    foreign: BTreeMap<(Library, Box<[u8]>), usize>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    layouts: Vec::new(),
    free_indices: Vec::new(),
    tables: BTreeSet::new(),
    foreign: BTreeMap::new(),
});
static EXIT: LazyLock<ThreadKey> = LazyLock::new(|| ThreadKey::new(at_thread_exit));

thread_local! {
    static TABLE: Cell<*mut Table> = const { Cell::new(ptr::null_mut()) };
}

/// The calling thread's copy of a variable: `__emutls_get_address`.
///
/// # Safety
/// `control` is the address of a control variable of a linked module.
pub unsafe extern "C" fn thread_local_address(control: usize) -> usize {
    let control = unsafe { &*(control as *const Control) };
    let index = control.index.load(Ordering::Acquire);
    let copy = unsafe { TABLE.get().as_ref() }.and_then(|table| table.copies.get(index));
    match copy.map_or(0, |copy| copy.load(Ordering::Relaxed)) {
        0 => keeping_errno(|| unsafe { first_use(control) }),
        address => address,
    }
}

#[cold]
unsafe fn first_use(control: &Control) -> usize {
    let layout = Layout::from_size_align(control.size.max(1), control.align).ok();
    let address = match layout {
        Some(layout) => unsafe {
            let copy = if control.template == 0 { alloc::alloc_zeroed(layout) } else { alloc::alloc(layout) };
            if copy.is_null() {
                alloc::handle_alloc_error(layout);
            } else if control.template != 0 {
                ptr::copy_nonoverlapping(control.template as *const u8, copy, control.size);
            }
            copy as usize
        },
        None => {
            let Foreign { library, name } = unsafe { &*(control.template as *const Foreign) };
            library.find(name).expect("the library had it when the module was linked")
        }
    };
    let registry = &mut *lock(&REGISTRY);
    let mut index = control.index.load(Ordering::Relaxed);
    if index == 0 {
        index = registry.free_indices.pop().unwrap_or(registry.layouts.len().max(1));
        registry.layouts.resize(registry.layouts.len().max(index + 1), None);
        registry.layouts[index] = layout;
        control.index.store(index, Ordering::Release);
    }
    if TABLE.get().is_null() {
        TABLE.set(Box::into_raw(Box::default()));
        registry.tables.insert(TABLE.get() as usize);
        unsafe { EXIT.set(TABLE.get().cast()) };
    }
    let copies = unsafe { &mut (*TABLE.get()).copies };
    copies.resize_with(copies.len().max(index + 1), AtomicUsize::default);
    copies[index].store(address, Ordering::Relaxed);
    address
}

impl Registry {
    unsafe fn free_copy(&self, table: &Table, index: usize) {
        let address = table.copies.get(index).map_or(0, |copy| copy.swap(0, Ordering::Relaxed));
        if let Some(layout) = self.layouts[index].filter(|_| address != 0) {
            unsafe { alloc::dealloc(address as *mut u8, layout) };
        }
    }
}

unsafe extern "C" fn at_thread_exit(address: *mut c_void) {
    let mut registry = lock(&REGISTRY);
    let table = unsafe { &mut *address.cast::<Table>() };
    table.exit_rounds += 1;
    // Other keys' destructors may still use thread-locals. One round is spare, in case the first use was in one of them.
    if table.exit_rounds < ThreadKey::ROUNDS - 1 {
        return unsafe { EXIT.set(address) };
    }
    (0..table.copies.len()).for_each(|index| unsafe { registry.free_copy(table, index) });
    registry.tables.remove(&(address as usize));
    TABLE.set(ptr::null_mut());
    drop(unsafe { Box::from_raw(table) });
}

/// Frees every thread's copies of the variables with these control variables.
///
/// # Safety
/// Nothing uses them any more.
pub unsafe fn free(controls: &[usize]) {
    for &control in controls {
        let index = unsafe { &*(control as *const Control) }.index.swap(0, Ordering::Relaxed);
        if index != 0 {
            let mut registry = lock(&REGISTRY);
            registry.tables.iter().for_each(|&table| unsafe { registry.free_copy(&*(table as *const Table), index) });
            registry.free_indices.push(index);
        }
    }
}

/// A control variable that stands for a real thread-local of a library, if that has one of this name.
pub fn foreign_control(library: Library, name: &[u8]) -> Option<usize> {
    library.find(name).filter(|&address| !is_in_image(address))?;
    Some(*lock(&REGISTRY).foreign.entry((library, name.into())).or_insert_with(|| {
        let template = Box::into_raw(Box::new(Foreign { library, name: name.into() })) as usize;
        Box::into_raw(Box::new(Control { size: 0, align: 0, index: AtomicUsize::new(0), template })) as usize
    }))
}
