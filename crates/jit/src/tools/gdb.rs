//! gdb's JIT interface: a list of object files in memory, and a function on which the debugger keeps a breakpoint.
//!
//! Each file is the module's ordinary object, with its sections' addresses filled in. The debugger relocates it.

use std::ptr::null_mut;
use std::sync::Mutex;

use limpid_object::image::Image;
use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, SectionHeader64};

use super::SectionAddresses;
use crate::lock;

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut Entry,
    first: *mut Entry,
}

#[unsafe(export_name = "__jit_debug_descriptor")]
static mut DESCRIPTOR: Descriptor = Descriptor { version: 1, action: 0, relevant: null_mut(), first: null_mut() };
static DESCRIPTOR_LOCK: Mutex<()> = Mutex::new(());

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn __jit_debug_register_code() {
    // SAFETY: it is empty. It keeps the call, and the stores before it.
    unsafe { std::arch::asm!("/* {} */", in(reg) &raw const DESCRIPTOR, options(nostack, preserves_flags)) };
}

pub fn symbol_file(image: &mut Image, addresses: SectionAddresses) -> Vec<u8> {
    let mut file = Vec::new();
    image.write_object(None, &mut file).expect("a vector takes any bytes");
    let start = object::from_bytes::<FileHeader64<LE>>(&file).expect("it is ELF").0.e_shoff.get(LE) as usize;
    let headers = object::slice_from_all_bytes_mut::<SectionHeader64<LE>>(&mut file[start..]).expect("they are last");
    // The image's sections are in their order, among those that the writer adds.
    let is_images =
        |header: &&mut SectionHeader64<LE>| !matches!(header.sh_type.get(LE), elf::SHT_GROUP | elf::SHT_RELA);
    for (header, id) in headers[1..].iter_mut().filter(is_images).zip(image.sections.keys()) {
        header.sh_addr.set(LE, addresses(id).unwrap_or(0) as u64);
    }
    file
}

pub struct Registration {
    /// The address of a boxed [`Entry`].
    entry: usize,
    _file: Vec<u8>,
}

/// # Safety
/// The lock is held.
unsafe fn notify(action: u32, entry: *mut Entry) {
    unsafe {
        DESCRIPTOR.action = action;
        DESCRIPTOR.relevant = entry;
    }
    __jit_debug_register_code();
}

impl Registration {
    pub fn new(file: Vec<u8>) -> Registration {
        let _guard = lock(&DESCRIPTOR_LOCK);
        // SAFETY: the list is changed only under the lock, and has only live entries.
        unsafe {
            let next = DESCRIPTOR.first;
            let entry = Entry { next, previous: null_mut(), file: file.as_ptr(), size: file.len() as u64 };
            let entry = Box::into_raw(Box::new(entry));
            if !next.is_null() {
                (*next).previous = entry;
            }
            DESCRIPTOR.first = entry;
            notify(REGISTER, entry);
            Registration { entry: entry as usize, _file: file }
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _guard = lock(&DESCRIPTOR_LOCK);
        let entry = self.entry as *mut Entry;
        // SAFETY: as above.
        unsafe {
            let Entry { next, previous, .. } = *entry;
            if !next.is_null() {
                (*next).previous = previous;
            }
            if previous.is_null() {
                DESCRIPTOR.first = next;
            } else {
                (*previous).next = next;
            }
            notify(UNREGISTER, entry);
            drop(Box::from_raw(entry));
        }
    }
}
