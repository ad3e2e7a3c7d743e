//! The text so far, the numbers that it has given out, and how names and strings are spelled.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::{AttrSetId, Block, Constants, Function, GlobalId, Md, Scope, Type, Value, ValueKind};

/// Things numbered in the order in which they were first seen.
pub(super) struct Numbering<T> {
    pub order: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Numbering { order: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    pub fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with(|| {
            self.order.push(item);
            self.order.len() - 1
        })
    }
}

/// Text, with the spellings that need no module. The C API's printer shares those.
#[derive(Default)]
pub struct Writer {
    pub out: String,
    /// Whether the text is a whole module, which defines what it numbers. If not, it is a piece for people to read.
    pub(super) is_module: bool,
    pub(super) named_structs: Numbering<Type>,
    pub(super) numbered_structs: Numbering<Type>,
    pub(super) numbered_globals: Numbering<GlobalId>,
    pub(super) groups: Numbering<AttrSetId>,
    pub(super) nodes: Numbering<Md>,
    /// Where in `out` a label of another function belongs, which is not known until that has been printed.
    pub(super) missing_labels: Vec<(usize, GlobalId, Block)>,
}

impl Writer {
    pub fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// A word and a space, unless the word is empty.
    pub fn word(&mut self, word: &str) {
        if !word.is_empty() {
            put!(self, "{word} ");
        }
    }

    pub fn escape(&mut self, bytes: &[u8], is_plain: impl Fn(u8) -> bool) {
        for &byte in bytes {
            if is_plain(byte) { self.out.push(byte.into()) } else { put!(self, "\\{byte:02X}") }
        }
    }

    pub fn string(&mut self, bytes: &[u8]) {
        self.put("\"");
        self.escape(bytes, |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\'));
        self.put("\"");
    }

    /// A name after its sigil, in quotes if it needs them.
    pub fn name(&mut self, sigil: &str, name: &[u8]) {
        self.put(sigil);
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-._".contains(byte);
        if name.iter().all(is_plain) && name.first().is_some_and(|first| !first.is_ascii_digit()) {
            self.escape(name, |_| true);
        } else {
            self.string(name);
        }
    }

    /// Puts `", "` before every item but the first.
    pub fn separate(&mut self, index: usize) {
        if index > 0 {
            self.put(", ");
        }
    }
}

/// The numbers of a function's unnamed values.
#[derive(Default)]
pub(super) struct Slots {
    insts: Vec<u32>,
    blocks: Vec<u32>,
}

impl Slots {
    pub fn number(&mut self, function: &Function) {
        let mut next = 0;
        let mut slot = |takes_one: bool| {
            next += u32::from(takes_one);
            next - u32::from(takes_one)
        };
        let is_numbered = |inst| function[inst].ty != Type::VOID && function.inst_name(inst).is_empty();
        self.blocks.clear();
        self.insts.clear();
        self.insts.extend(function.args().map(|arg| slot(is_numbered(arg))));
        for block in function.blocks() {
            self.blocks.push(slot(function.block_name(block).is_empty()));
            self.insts.extend(function.block_insts(block).map(|inst| slot(is_numbered(inst))));
        }
    }
}

/// A writer with the context that values need.
pub(super) struct Printer<'a> {
    pub writer: &'a mut Writer,
    pub constants: Constants<'a>,
    pub body: Option<(&'a Function, &'a Slots)>,
}

impl std::ops::Deref for Printer<'_> {
    type Target = Writer;

    fn deref(&self) -> &Writer {
        self.writer
    }
}

impl std::ops::DerefMut for Printer<'_> {
    fn deref_mut(&mut self) -> &mut Writer {
        self.writer
    }
}

impl Printer<'_> {
    pub fn ty(&mut self, ty: Type) {
        self.writer.ty(&self.constants.module.types, ty);
    }

    pub fn global(&mut self, global: GlobalId) {
        let module = self.constants.module;
        if !module.name(global).is_empty() {
            return self.name("@", module.name(global));
        }
        if self.numbered_globals.order.is_empty() {
            for unnamed in super::module::in_print_order(module).filter(|&each| module.name(each).is_empty()) {
                self.numbered_globals.number(unnamed);
            }
        }
        let number = self.numbered_globals.number(global);
        put!(self, "@{number}");
    }

    /// The name or number of an instruction or block.
    pub fn local(&mut self, sigil: &str, value: Value) {
        let (name, slot) = match (self.body, value.kind()) {
            (Some((function, slots)), ValueKind::Inst(inst)) => {
                (function.inst_name(inst), slots.insts.get(inst.0 as usize))
            }
            (Some((function, slots)), ValueKind::Block(block)) => {
                (function.block_name(block), slots.blocks.get(block.0 as usize))
            }
            _ => (&[][..], None),
        };
        match slot {
            Some(slot) if name.is_empty() => put!(self, "{sigil}{slot}"),
            Some(_) => self.name(sigil, name),
            None => put!(self, "{sigil}<unknown>"),
        }
    }

    pub fn value(&mut self, value: Value) {
        match value.kind() {
            ValueKind::Const(constant) => self.constant(constant),
            ValueKind::Index(index) => put!(self, "{index}"),
            ValueKind::Inst(_) | ValueKind::Block(_) => self.local("%", value),
        }
    }

    pub fn type_of(&self, value: Value) -> Type {
        match (self.body, value.as_const()) {
            (Some((function, _)), _) => Scope::new(self.constants.module, function).ty(value),
            (None, constant) => constant.map_or(Type::VOID, |constant| self.constants.ty(constant)),
        }
    }

    /// A value after its type. A plain index has none.
    pub fn typed_value(&mut self, value: Value) {
        if !matches!(value.kind(), ValueKind::Index(_)) {
            self.ty(self.type_of(value));
            self.put(" ");
        }
        self.value(value);
    }

    pub fn typed_values(&mut self, values: impl IntoIterator<Item = Value>) {
        for (index, value) in values.into_iter().enumerate() {
            self.separate(index);
            self.typed_value(value);
        }
    }
}
