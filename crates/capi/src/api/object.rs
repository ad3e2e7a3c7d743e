//! `Object.h`: the sections, symbols and relocations of an ELF file.

use super::core::LLVMDisposeMemoryBuffer;
use super::prelude::*;
use crate::object_file::{ObjectFile, Relocation, Section, Symbol};

pub type LLVMBinaryRef = *mut ObjectFile;
pub type LLVMObjectFileRef = *mut ObjectFile;
pub type LLVMSectionIteratorRef = *mut Cursor<Section>;
pub type LLVMSymbolIteratorRef = *mut Cursor<Symbol>;
pub type LLVMRelocationIteratorRef = *mut Cursor<Relocation>;

c_enum! {
    /// The format of a file.
    LLVMBinaryType {
        LLVMBinaryTypeArchive = 0, LLVMBinaryTypeMachOUniversalBinary = 1, LLVMBinaryTypeCOFFImportFile = 2,
        LLVMBinaryTypeIR = 3, LLVMBinaryTypeWinRes = 4, LLVMBinaryTypeCOFF = 5, LLVMBinaryTypeELF32L = 6,
        LLVMBinaryTypeELF32B = 7, LLVMBinaryTypeELF64L = 8, LLVMBinaryTypeELF64B = 9, LLVMBinaryTypeMachO32L = 10,
        LLVMBinaryTypeMachO32B = 11, LLVMBinaryTypeMachO64L = 12, LLVMBinaryTypeMachO64B = 13, LLVMBinaryTypeWasm = 14,
        LLVMBinaryTypeOffload = 15, LLVMBinaryTypeDXcontainer = 16,
    }
}

/// A place in one of a file's lists. The file outlives it.
pub struct Cursor<T: 'static> {
    file: &'static ObjectFile,
    items: &'static [T],
    index: usize,
}

impl<T> Cursor<T> {
    /// Without an index, it is at the end.
    fn export(file: &'static ObjectFile, items: &'static [T], index: Option<usize>) -> *mut Self {
        Box::into_raw(Box::new(Cursor { file, items, index: index.unwrap_or(items.len()) }))
    }

    fn move_to(&mut self, index: Option<usize>) {
        self.index = index.unwrap_or(self.items.len());
    }

    fn item(&self) -> &'static T {
        self.items.get(self.index).unwrap_or_else(|| fatal("an iterator of an object file is used at its end"))
    }

    fn is_at_end(&self) -> LLVMBool {
        (self.index >= self.items.len()).into()
    }
}

unsafe fn dispose<T>(pointer: *mut T) {
    if !pointer.is_null() {
        drop(Box::from_raw(pointer));
    }
}

/// Reads a 64-bit little-endian ELF file. Any other is an error. The buffer stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateBinary(
    buffer: LLVMMemoryBufferRef,
    _context: Option<LLVMContextRef>,
    error: *mut *mut c_char,
) -> LLVMBinaryRef {
    let file = ObjectFile::read((*buffer).bytes()).map(|file| Box::into_raw(Box::new(file)));
    file.unwrap_or_else(|cause| failure(&cause, error))
}

unsafe fn failure(cause: &str, error: *mut *mut c_char) -> LLVMBinaryRef {
    if !error.is_null() {
        *error = message(cause);
    }
    std::ptr::null_mut()
}

/// As `LLVMCreateBinary`, but it takes the buffer and gives no message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateObjectFile(buffer: LLVMMemoryBufferRef) -> LLVMObjectFileRef {
    let file = LLVMCreateBinary(buffer, None, std::ptr::null_mut());
    LLVMDisposeMemoryBuffer(buffer);
    file
}

/// Always an error, since no Mach-O file is read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMMachOUniversalBinaryCopyObjectForArch(
    _file: LLVMBinaryRef,
    _arch: *const c_char,
    _arch_len: usize,
    error: *mut *mut c_char,
) -> LLVMBinaryRef {
    failure("this is no universal binary", error)
}

family! {
    fn(file: LLVMBinaryRef) -> ();
    LLVMDisposeBinary => dispose(file),
}

family! {
    fn(file: LLVMObjectFileRef) -> ();
    LLVMDisposeObjectFile => dispose(file),
}

family! {
    fn(_file: LLVMBinaryRef) -> LLVMBinaryType;
    LLVMBinaryGetType => LLVMBinaryTypeELF64L,
}

family! {
    fn(file: LLVMBinaryRef) -> LLVMMemoryBufferRef;
    LLVMBinaryCopyMemoryBuffer => MemoryBuffer::export((*file).bytes.clone(), b""),
}

family! {
    fn(file: LLVMBinaryRef) -> LLVMSectionIteratorRef;
    LLVMObjectFileCopySectionIterator => LLVMGetSections(file),
}

family! {
    fn(file: LLVMObjectFileRef) -> LLVMSectionIteratorRef;
    LLVMGetSections => Cursor::export(&*file, &(*file).sections, Some(0)),
}

family! {
    fn(_file: LLVMBinaryRef, section: LLVMSectionIteratorRef) -> LLVMBool;
    LLVMObjectFileIsSectionIteratorAtEnd => (*section).is_at_end(),
}

family! {
    fn(_file: LLVMObjectFileRef, section: LLVMSectionIteratorRef) -> LLVMBool;
    LLVMIsSectionIteratorAtEnd => (*section).is_at_end(),
}

family! {
    fn(section: LLVMSectionIteratorRef) -> ();
    LLVMMoveToNextSection => (*section).index += 1,
    LLVMDisposeSectionIterator => dispose(section),
}

family! {
    fn(section: LLVMSectionIteratorRef) -> *const c_char;
    LLVMGetSectionName => (*section).item().name.as_ptr(),
    /// A section that starts as zeros has none.
    LLVMGetSectionContents => (*section).file.contents((*section).item()).as_ptr().cast(),
}

family! {
    fn(section: LLVMSectionIteratorRef) -> u64;
    LLVMGetSectionSize => (*section).item().size,
    LLVMGetSectionAddress => (*section).item().address,
}

family! {
    fn(section: LLVMSectionIteratorRef, symbol: LLVMSymbolIteratorRef) -> LLVMBool;
    LLVMGetSectionContainsSymbol => ((*symbol).item().section == Some((*section).index)).into(),
}

family! {
    fn(section: LLVMSectionIteratorRef, symbol: LLVMSymbolIteratorRef) -> ();
    LLVMMoveToContainingSection => (*section).move_to((*symbol).item().section),
}

family! {
    fn(file: LLVMBinaryRef) -> LLVMSymbolIteratorRef;
    LLVMObjectFileCopySymbolIterator => LLVMGetSymbols(file),
}

family! {
    fn(file: LLVMObjectFileRef) -> LLVMSymbolIteratorRef;
    LLVMGetSymbols => Cursor::export(&*file, &(*file).symbols, Some(0)),
}

family! {
    fn(_file: LLVMBinaryRef, symbol: LLVMSymbolIteratorRef) -> LLVMBool;
    LLVMObjectFileIsSymbolIteratorAtEnd => (*symbol).is_at_end(),
}

family! {
    fn(_file: LLVMObjectFileRef, symbol: LLVMSymbolIteratorRef) -> LLVMBool;
    LLVMIsSymbolIteratorAtEnd => (*symbol).is_at_end(),
}

family! {
    fn(symbol: LLVMSymbolIteratorRef) -> ();
    LLVMMoveToNextSymbol => (*symbol).index += 1,
    LLVMDisposeSymbolIterator => dispose(symbol),
}

family! {
    fn(symbol: LLVMSymbolIteratorRef) -> *const c_char;
    LLVMGetSymbolName => (*symbol).item().name.as_ptr(),
}

family! {
    fn(symbol: LLVMSymbolIteratorRef) -> u64;
    LLVMGetSymbolAddress => (*symbol).item().address,
    LLVMGetSymbolSize => (*symbol).item().size,
}

family! {
    fn(section: LLVMSectionIteratorRef) -> LLVMRelocationIteratorRef;
    /// The relocations that a section such as `.rela.text` holds.
    LLVMGetRelocations => Cursor::export((*section).file, &(*section).item().relocations, Some(0)),
}

family! {
    fn(_section: LLVMSectionIteratorRef, relocation: LLVMRelocationIteratorRef) -> LLVMBool;
    LLVMIsRelocationIteratorAtEnd => (*relocation).is_at_end(),
}

family! {
    fn(relocation: LLVMRelocationIteratorRef) -> ();
    LLVMMoveToNextRelocation => (*relocation).index += 1,
    LLVMDisposeRelocationIterator => dispose(relocation),
}

family! {
    fn(relocation: LLVMRelocationIteratorRef) -> u64;
    LLVMGetRelocationOffset => (*relocation).item().offset,
    LLVMGetRelocationType => (*relocation).item().kind.into(),
}

family! {
    fn(relocation: LLVMRelocationIteratorRef) -> LLVMSymbolIteratorRef;
    LLVMGetRelocationSymbol => {
        let (file, symbol) = ((*relocation).file, (*relocation).item().symbol);
        Cursor::export(file, &file.symbols, symbol)
    },
}

family! {
    fn(relocation: LLVMRelocationIteratorRef) -> *const c_char;
    /// The caller frees it.
    LLVMGetRelocationTypeName => message((*relocation).file.relocation_name((*relocation).item().kind)),
}

family! {
    fn(_relocation: LLVMRelocationIteratorRef) -> *const c_char;
    /// Empty, as in LLVM. The caller frees it.
    LLVMGetRelocationValueString => message(""),
}
