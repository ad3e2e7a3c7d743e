//! The stack frame, which always has a frame pointer.
//!
//! From the frame pointer down: the callee-saved registers, the allocas, the values' homes, and at the stack pointer
//! the arguments of calls. Offsets are handed out as the body is emitted; the prologue is written last.

use limpid_ir::{Align, limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::values::Source;

const STACK_ALIGN: Align = Align::from_log2(4);
/// Slots of up to this many words are reused through a plain array.
const SMALL_WORDS: usize = 8;

#[derive(Default)]
pub struct Frame {
    /// How many of the pinnable registers are saved: the first at offset -8, the next at -16, and so on.
    pub saved_registers: usize,
    /// The bytes below the frame pointer that are given out.
    used: u64,
    /// The most bytes that any call passes on the stack, and their strictest alignment.
    pub outgoing: u32,
    pub outgoing_align: Align,
    /// Whether anything below the stack pointer may be overwritten.
    pub has_calls: bool,
    pub has_dynamic_allocas: bool,
    /// Where the pointer is kept that the result is stored through, or that must be returned.
    pub(crate) result_pointer: Option<i32>,
    pub(crate) stack_guard: Option<i32>,
    /// In a variadic function: the offset and the value of each field that `va_start` writes.
    pub(crate) va_list: SmallVec<[(u32, Source); 5]>,
    shares_slots: bool,
    free_small: [Vec<i32>; SMALL_WORDS + 1],
    free_large: FxHashMap<u32, Vec<i32>>,
    /// Offsets and sizes of slots that the current instruction may still read.
    pending: Vec<(i32, u32)>,
}

impl Frame {
    pub(crate) fn start(&mut self, saved_registers: usize, shares_slots: bool) {
        self.saved_registers = saved_registers;
        self.used = saved_registers as u64 * 8;
        self.outgoing = 0;
        self.outgoing_align = Align::ONE;
        self.has_calls = false;
        self.has_dynamic_allocas = false;
        self.shares_slots = shares_slots;
        self.result_pointer = None;
        self.stack_guard = None;
        self.free_small.iter_mut().for_each(Vec::clear);
        if !self.free_large.is_empty() {
            self.free_large = FxHashMap::default();
        }
        self.pending.clear();
    }

    /// Sets bytes aside for good. `align` is at most 16. Past the limit, offsets are meaningless but harmless.
    #[inline]
    pub fn reserve(&mut self, size: u64, align: Align) -> i32 {
        self.used = align.round_up(self.used + size.min(1 << 32));
        -(self.used.min(limits::MAX_FRAME_SIZE) as i32)
    }

    /// The bytes from the frame pointer down to the stack pointer, before any dynamic alloca.
    pub fn size(&self) -> u64 {
        STACK_ALIGN.round_up(self.used) + self.outgoing_size()
    }

    /// The bytes at the stack pointer that are kept for arguments.
    pub fn outgoing_size(&self) -> u64 {
        STACK_ALIGN.round_up(self.outgoing.into())
    }

    /// A slot of whole words, so that its last bytes may be read or written a word at a time.
    pub(crate) fn new_slot(&mut self, size: u32) -> i32 {
        let words = size.div_ceil(8);
        let free = match self.free_small.get_mut(words as usize) {
            Some(free) => free.pop(),
            None => self.free_large.get_mut(&words).and_then(Vec::pop),
        };
        free.unwrap_or_else(|| self.reserve(u64::from(words) * 8, Align::from_log2(3)))
    }

    pub(crate) fn temp_slot(&mut self, size: u32) -> i32 {
        let slot = self.new_slot(size);
        self.free_later(slot, size);
        slot
    }

    pub(crate) fn free_later(&mut self, slot: i32, size: u32) {
        if self.shares_slots {
            self.pending.push((slot, size));
        }
    }

    #[inline]
    pub(crate) fn free_pending(&mut self) {
        if !self.pending.is_empty() {
            self.free_all_pending();
        }
    }

    #[inline(never)]
    fn free_all_pending(&mut self) {
        for (slot, size) in self.pending.drain(..) {
            let words = size.div_ceil(8);
            match self.free_small.get_mut(words as usize) {
                Some(free) => free.push(slot),
                None => self.free_large.entry(words).or_default().push(slot),
            }
        }
    }
}
