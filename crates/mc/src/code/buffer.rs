//! [`CodeBuffer`]: a function's bytes, labels and references while it is being emitted.
//!
//! Code may still move (a prologue goes in front, branches shrink or grow), so whatever points into it must be known
//! here: a [`Label`], or an offset in one of the tables of [`CodeBuffer::code`], all of which are kept up to date.

use limpid_object::{FunctionCode, Reloc, RelocKind, Target};

/// A place in the code, which may be used before it is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub(super) u32);

impl Label {
    /// The label `n` after this one, within a run from [`CodeBuffer::new_labels`].
    #[inline]
    pub fn nth(self, n: u32) -> Label {
        Label(self.0 + n)
    }
}

/// What an instruction or a datum may point at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Target(Target),
    Label(Label),
}

impl From<Target> for Referent {
    fn from(target: Target) -> Self {
        Referent::Target(target)
    }
}

impl From<Label> for Referent {
    fn from(label: Label) -> Self {
        Referent::Label(label)
    }
}

/// A branch with a short and a long form.
#[derive(Debug)]
pub struct BranchKind {
    pub short_size: u8,
    pub long_size: u8,
    /// The least and greatest distance, from the branch's first byte, that the short form spans.
    pub short_reach: (i64, i64),
    /// Writes the form that fills `out`. `code` is what was given to [`CodeBuffer::branch`]. False if out of reach.
    pub write: fn(code: u32, distance: i64, out: &mut [u8]) -> bool,
}

/// A field of fixed size that holds a distance.
#[derive(Debug)]
pub struct Field {
    /// Stores `value` in the field at the start of `bytes`. False if it does not fit.
    pub write: fn(bytes: &mut [u8], value: i64) -> bool,
}

/// What fills the gap before an aligned place.
#[derive(Clone, Copy, Debug)]
pub enum Padding {
    Byte(u8),
    /// These bytes, over and over.
    Pattern([u8; 4]),
    /// The target's no-operation instructions.
    Code(fn(&mut [u8])),
}

impl Padding {
    pub fn fill(self, gap: &mut [u8]) {
        match self {
            Padding::Byte(byte) => gap.fill(byte),
            Padding::Pattern(bytes) => gap.chunks_mut(4).for_each(|chunk| chunk.copy_from_slice(&bytes[..chunk.len()])),
            Padding::Code(fill) => fill(gap),
        }
    }
}

/// An entry of [`CodeBuffer::code`] that is relative to `Target::Code`, by its index.
#[derive(Clone, Copy, Debug)]
pub enum Site {
    Reloc(usize),
    DataReloc(usize),
    SectionReloc(usize, usize),
    Symbol(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    pub offset: u32,
    /// How many fragments come first. This orders a label and an empty gap at one offset.
    pub fragments: u32,
}

pub(super) const UNBOUND: Position = Position { offset: u32::MAX, fragments: 0 };

/// A run of bytes whose size depends on where things end up. Its bytes are written last.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fragment {
    pub offset: u32,
    pub size: u32,
    pub kind: FragmentKind,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum FragmentKind {
    Branch { kind: &'static BranchKind, code: u32, label: Label },
    Align { log2: u8, max_skip: u32, padding: Padding },
}

/// A field that gets `label + addend`, less `origin` or else less its own offset.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fixup {
    pub offset: u32,
    pub field: &'static Field,
    pub label: Label,
    pub origin: Option<Label>,
    pub addend: i64,
}

/// A [`Writer`] takes fewer than this many bytes.
const WRITER_LIMIT: usize = 32;
const WINDOW: usize = WRITER_LIMIT + 8;

/// Appends one instruction with no further capacity checks. The bytes count once it is dropped.
pub struct Writer<'a> {
    window: &'a mut [u8; WINDOW],
    written: usize,
    len: &'a mut usize,
}

impl Writer<'_> {
    /// Appends the low `count` bytes of `bytes`, least significant first.
    #[inline(always)]
    pub fn put(&mut self, bytes: u64, count: usize) {
        debug_assert!(self.written + count < WRITER_LIMIT);
        // The mask proves the bounds to the compiler.
        let at = self.written & (WRITER_LIMIT - 1);
        self.window[at..at + 8].copy_from_slice(&bytes.to_le_bytes());
        self.written += count;
    }

    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.window[self.written & (WRITER_LIMIT - 1)] = byte;
        self.written += 1;
    }

    /// The offset of the next byte in the function.
    #[inline(always)]
    pub fn offset(&self) -> u32 {
        (*self.len + self.written) as u32
    }
}

impl Drop for Writer<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.len += self.written;
    }
}

/// One function's code. It is reused: [`CodeBuffer::clear`], emit, [`CodeBuffer::finish`].
#[derive(Debug, Default)]
pub struct CodeBuffer {
    /// Everything but the bytes: names, data, unwind rules, call sites, origins. Add to it directly, with offsets from
    /// [`CodeBuffer::offset`]. A relocation against `Target::Code` must come from a label, so that it can follow it.
    pub code: FunctionCode,
    /// The bytes that assembly has asked for so far, in any section.
    pub assembled: usize,
    /// Only the first `len` bytes are code. The rest is room to write in.
    pub(super) bytes: Vec<u8>,
    pub(super) len: usize,
    pub(super) labels: Vec<Position>,
    pub(super) fragments: Vec<Fragment>,
    pub(super) fixups: Vec<Fixup>,
    pub(super) label_sites: Vec<(Site, Label)>,
    pub(super) shifts: Vec<i64>,
    pub(super) sizes: Vec<u32>,
}

impl CodeBuffer {
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts a new function, and keeps the memory.
    pub fn clear(&mut self) {
        self.code.clear();
        self.len = 0;
        self.assembled = 0;
        self.labels.clear();
        self.fragments.clear();
        self.fixups.clear();
        self.label_sites.clear();
    }

    /// The offset of the next byte.
    #[inline]
    pub fn offset(&self) -> u32 {
        self.len as u32
    }

    /// The code so far. Branches, padding and references to labels are not filled in yet.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    #[inline(always)]
    pub fn writer(&mut self) -> Writer<'_> {
        // As a loop over a narrow offset, this one test proves the bounds to the compiler. Longer code is an error anyway.
        let start = self.len as u32 as usize;
        while start + WINDOW > self.bytes.len() {
            self.grow(WINDOW);
        }
        let window = (&mut self.bytes[start..start + WINDOW]).try_into().expect("it is that long");
        Writer { window, written: 0, len: &mut self.len }
    }

    /// Appends the low `count` bytes of `bytes`. Unlike with a [`Writer`], a caller that ends with this saves no registers.
    #[inline(always)]
    pub fn put_short(&mut self, bytes: u64, count: usize) {
        let start = self.len as u32 as usize;
        match self.bytes.get_mut(start..start + 8) {
            Some(window) => {
                window.copy_from_slice(&bytes.to_le_bytes());
                self.len += count;
            }
            None => self.grow_and_put(bytes, count),
        }
    }

    #[cold]
    #[inline(never)]
    fn grow_and_put(&mut self, bytes: u64, count: usize) {
        self.writer().put(bytes, count);
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        // Unlike `resize`, this leaves the new pages untouched, which counts for a large fill.
        let old = std::mem::take(&mut self.bytes);
        self.bytes = vec![0; (self.len + room).max(old.len() * 2).max(4096)];
        self.bytes[..old.len()].copy_from_slice(&old);
    }

    /// Appends `count` bytes of no particular value, for the caller to fill.
    #[inline]
    pub fn extend(&mut self, count: usize) -> &mut [u8] {
        if self.bytes.len() - self.len < count {
            self.grow(count);
        }
        self.len += count;
        &mut self.bytes[self.len - count..self.len]
    }

    #[inline]
    pub fn put_bytes(&mut self, bytes: &[u8]) {
        self.extend(bytes.len()).copy_from_slice(bytes);
    }

    #[inline]
    pub fn put_u32(&mut self, word: u32) {
        self.put_bytes(&word.to_le_bytes());
    }

    #[inline]
    pub fn patch_u32(&mut self, offset: u32, word: u32) {
        self.patch(offset, &word.to_le_bytes());
    }

    #[inline]
    pub fn patch(&mut self, offset: u32, bytes: &[u8]) {
        self.bytes[..self.len][offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    #[inline]
    pub fn new_label(&mut self) -> Label {
        self.labels.push(UNBOUND);
        Label(self.labels.len() as u32 - 1)
    }

    /// Makes `count` labels, and returns the first; see [`Label::nth`].
    pub fn new_labels(&mut self, count: usize) -> Label {
        let first = self.labels.len();
        self.labels.resize(first + count, UNBOUND);
        Label(first as u32)
    }

    /// Places `label` at the next byte.
    #[inline]
    pub fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = Position { offset: self.len as u32, fragments: self.fragments.len() as u32 };
    }

    /// A new label at the next byte.
    #[inline]
    pub fn here(&mut self) -> Label {
        let label = self.new_label();
        self.bind(label);
        label
    }

    /// Where `label` is now, if it is bound. Labels keep their final offsets after [`CodeBuffer::finish`].
    #[inline]
    pub fn label_offset(&self, label: Label) -> Option<u32> {
        let offset = self.labels[label.0 as usize].offset;
        (offset != UNBOUND.offset).then_some(offset)
    }

    /// How many branches and gaps there are so far, each of which may yet change its size.
    pub(crate) fn fragment_count(&self) -> usize {
        self.fragments.len()
    }

    /// Appends a branch to `label`. One that goes backwards takes the form that reaches; one that goes forwards takes
    /// the long form if `assume_far`. [`CodeBuffer::relax`] chooses again.
    #[inline]
    pub fn branch(&mut self, kind: &'static BranchKind, code: u32, label: Label, assume_far: bool) {
        let far = match self.label_offset(label) {
            Some(target) => i64::from(target) - (self.len as i64) < kind.short_reach.0,
            None => assume_far,
        };
        let size = if far { kind.long_size } else { kind.short_size };
        self.push_fragment(size.into(), FragmentKind::Branch { kind, code, label });
    }

    /// Pads to a multiple of `1 << log2`, unless that takes more than `max_skip` bytes.
    pub fn align(&mut self, log2: u8, max_skip: u32, padding: Padding) {
        self.code.align_log2 = self.code.align_log2.max(log2);
        let size = padding_size(self.len as i64, log2, max_skip);
        self.push_fragment(size, FragmentKind::Align { log2, max_skip, padding });
    }

    #[inline]
    fn push_fragment(&mut self, size: u32, kind: FragmentKind) {
        self.fragments.push(Fragment { offset: self.len as u32, size, kind });
        self.extend(size as usize);
    }

    /// Has the field at `offset` filled with `label + addend - offset`.
    #[inline]
    pub fn fixup(&mut self, offset: u32, field: &'static Field, label: Label, addend: i64) {
        self.fixups.push(Fixup { offset, field, label, origin: None, addend });
    }

    /// Has the field at `offset` filled with `label + addend - origin`.
    pub fn difference(&mut self, offset: u32, field: &'static Field, label: Label, origin: Label, addend: i64) {
        self.fixups.push(Fixup { offset, field, label, origin: Some(origin), addend });
    }

    /// Leaves the field at `offset` to the linker.
    #[inline]
    pub fn reloc(&mut self, offset: u32, kind: RelocKind, referent: impl Into<Referent>, addend: i64) {
        let target = self.target_at(Site::Reloc(self.code.relocs.len()), referent.into());
        self.code.relocs.push(Reloc { offset, kind, target, addend });
    }

    /// The same for a field in the function's read-only data.
    pub fn data_reloc(&mut self, offset: u32, kind: RelocKind, referent: impl Into<Referent>, addend: i64) {
        let target = self.target_at(Site::DataReloc(self.code.data_relocs.len()), referent.into());
        self.code.data_relocs.push(Reloc { offset, kind, target, addend });
    }

    /// The target to store at `site` so that it means `referent`. A label's offset joins the addend when it is final.
    #[inline]
    pub fn target_at(&mut self, site: Site, referent: Referent) -> Target {
        match referent {
            Referent::Target(target) => target,
            Referent::Label(label) => {
                self.label_sites.push((site, label));
                Target::Code
            }
        }
    }

    /// Adds a table of 32-bit distances from its own start to each label, and returns its offset from `Target::Data`.
    pub fn jump_table(&mut self, labels: impl IntoIterator<Item = Label>) -> u32 {
        let start = self.code.add_data(&[], 2);
        for label in labels {
            let entry = self.code.add_data(&[0; 4], 2);
            self.data_reloc(entry, RelocKind::PcRel32, label, i64::from(entry - start));
        }
        start
    }
}

pub(super) fn padding_size(offset: i64, log2: u8, max_skip: u32) -> u32 {
    let size = (-offset & ((1 << log2) - 1)) as u32;
    if size > max_skip { 0 } else { size }
}
