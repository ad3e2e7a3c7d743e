//! Names, and the tables that keep them unique within a module or a function.

use std::ffi::c_char;

use hashbrown::HashTable;

use super::pool::hash;
use super::{Kind, Value};

/// Bytes with a zero after them, so that C can borrow them.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Text(Box<[u8]>);

impl Text {
    pub fn new(bytes: &[u8]) -> Text {
        if bytes.is_empty() { Text::default() } else { Text([bytes, b"\0"].concat().into()) }
    }

    pub fn as_ptr(&self) -> *const c_char {
        if self.0.is_empty() { c"".as_ptr() } else { self.0.as_ptr().cast() }
    }
}

impl std::ops::Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0[..self.0.len().saturating_sub(1)]
    }
}

#[derive(Default)]
pub struct Symbols {
    table: HashTable<Value>,
    last_suffix: u32,
}

/// LLVM cuts longer names of arguments, blocks and instructions.
const MAX_LOCAL_NAME: usize = 1024;

impl Symbols {
    pub fn find(&self, name: &[u8]) -> Option<Value> {
        self.table.find(hash(name), |value| *value.name() == *name).copied()
    }

    /// Adds a value that has a name. If that is taken, a number goes after it.
    pub fn insert(&mut self, value: Value) {
        if self.find(&value.name()).is_some() {
            let base = value.name().to_vec();
            let dot = if value.is_global() { "." } else { "" };
            let unique = loop {
                self.last_suffix += 1;
                let name = [&base, dot.as_bytes(), self.last_suffix.to_string().as_bytes()].concat();
                if self.find(&name).is_none() {
                    break name;
                }
            };
            value.name.replace(Text::new(&unique));
        }
        self.table.insert_unique(hash(&*value.name()), value, |value| hash(&*value.name()));
    }

    pub fn remove(&mut self, value: Value) {
        if let Ok(entry) = self.table.find_entry(hash(&*value.name()), |&other| other == value) {
            entry.remove();
        }
    }
}

impl Value {
    /// Constants have no names, and a name that is taken gets a number.
    #[inline]
    pub fn set_name(self, name: &[u8]) {
        if (!name.is_empty() || self.has_name()) && *self.name() != *name {
            self.rename(name);
        }
    }

    fn rename(self, name: &[u8]) {
        // The new name may be a part of the old one.
        let name = match self.kind() {
            _ if self.is_global() => Text::new(name),
            Kind::Argument | Kind::Block | Kind::Instruction if self.context().discards_names.get() => Text::default(),
            Kind::Argument | Kind::Block | Kind::Instruction => Text::new(&name[..name.len().min(MAX_LOCAL_NAME)]),
            _ => return,
        };
        self.unregister_name();
        self.name.replace(name);
        self.register_name();
        self.touch();
    }

    /// Enters the name in the table of the function or module that the value is in.
    #[inline]
    pub(super) fn register_name(self) {
        self.with_symbols(Symbols::insert);
    }

    #[inline]
    pub(super) fn unregister_name(self) {
        self.with_symbols(Symbols::remove);
    }

    #[inline]
    fn with_symbols(self, change: fn(&mut Symbols, Value)) {
        if !self.has_name() {
            return;
        }
        if self.is_global() {
            if let Some(module) = self.module() {
                change(&mut module.symbols.borrow_mut(), self);
            }
        } else if let Some(function) = self.function() {
            change(&mut function.global_data_mut().symbols, self);
        }
    }
}
