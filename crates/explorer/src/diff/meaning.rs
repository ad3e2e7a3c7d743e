//! Assembly that says what the code means, whatever else is in the module.
//!
//! Labels of constants are numbered across a module, so they differ where nothing has changed and agree where a value
//! has. Here a private constant is named by its contents, and the function's own constants follow its code.

use std::cell::OnceCell;
use std::hash::{BuildHasher, Hash};

use limpid_ir::{Constants, GlobalId, Linkage, Module, print};
use limpid_object::{FunctionCode, Target};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::AssemblyLine;

/// How far constants that point to others are followed.
const MAX_DEPTH: u32 = 4;
/// Longer contents are cut, and told apart by a hash.
const SHOWN_LETTERS: usize = 40;

/// The descriptions of one module's private constants.
pub struct Meanings<'m> {
    module: &'m Module,
    /// As the IR spells them, without the `@`.
    names: OnceCell<FxHashMap<String, GlobalId>>,
    known: FxHashMap<(GlobalId, u32), Option<String>>,
}

impl<'m> Meanings<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, names: OnceCell::new(), known: FxHashMap::default() }
    }

    pub fn listing(&mut self, assembly: Vec<AssemblyLine>, code: &FunctionCode) -> Vec<String> {
        let mut relocs = Vec::from_iter(&code.relocs);
        relocs.sort_by_key(|reloc| reloc.offset);
        let mut lines: Vec<String> = Vec::new();
        for line in assembly.into_iter().rev() {
            let mut text = line.text;
            while let Some(reloc) = relocs.pop_if(|reloc| reloc.offset >= line.offset) {
                let name = match reloc.target {
                    Target::Global(global) => self.of(global, MAX_DEPTH).map(|contents| format!("<{contents}>")),
                    Target::Data => Some("<data>".to_owned()),
                    Target::External(_) => None,
                    Target::Code | Target::BlockAddress(..) | Target::Section(..) => Some("<label>".to_owned()),
                };
                if let Some((name, start)) = name.zip(text.find(".L")) {
                    text.replace_range(start..start + word_length(&text[start..]), &name);
                }
            }
            lines.extend((!line.is_padding).then_some(text));
        }
        lines.reverse();
        lines.extend(data_lines(code));
        lines
    }

    /// The contents of a private constant.
    fn of(&mut self, global: GlobalId, depth: u32) -> Option<String> {
        if let Some(known) = self.known.get(&(global, depth)) {
            return known.clone();
        }
        let module = self.module;
        let variable = module[global].as_variable().filter(|it| it.is_constant);
        let contents = variable.and_then(|it| it.initializer).filter(|_| module[global].linkage == Linkage::Private);
        let description = contents.map(|contents| match depth {
            0 => "…".to_owned(),
            _ => abridged(self.expand(&print::constant(Constants::of_module(module), contents), depth - 1)),
        });
        self.known.insert((global, depth), description.clone());
        description
    }

    /// Puts the contents of private constants in place of their names.
    fn expand(&mut self, text: &str, depth: u32) -> String {
        // Only a member is printed with its type.
        let text = if text.starts_with('@') { &format!("ptr {text}") } else { text };
        let mut pieces = text.split("ptr @");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_at(name_length(piece));
            let names = self.names.get_or_init(|| {
                let spellings = print::global_names(self.module).into_iter().map(|name| name[1..].to_owned());
                spellings.zip(self.module.globals.keys()).collect()
            });
            let contents = names.get(name).copied().and_then(|global| self.of(global, depth));
            expanded += &format!("&{}{rest}", contents.as_deref().unwrap_or(name));
        }
        expanded
    }
}

/// Of a name in IR, which may be quoted.
fn name_length(text: &str) -> usize {
    match text.strip_prefix('"').and_then(|rest| rest.find('"')) {
        Some(end) => end + 2,
        None => text.find(|it: char| !it.is_ascii_alphanumeric() && !"_.$-".contains(it)).unwrap_or(text.len()),
    }
}

fn word_length(text: &str) -> usize {
    text.find(|letter: char| !letter.is_ascii_alphanumeric() && !"_.$".contains(letter)).unwrap_or(text.len())
}

fn abridged(contents: String) -> String {
    match contents.char_indices().nth(SHOWN_LETTERS) {
        Some((end, _)) => format!("{}… #{:08x}", &contents[..end], hash(&contents)),
        None => contents,
    }
}

fn hash(value: &impl Hash) -> u32 {
    FxBuildHasher.hash_one(value) as u32
}

/// The function's constants and jump tables, eight bytes or one entry to a line.
fn data_lines(code: &FunctionCode) -> Vec<String> {
    let entries: FxHashMap<usize, i64> = code.data_relocs.iter().map(|it| (it.offset as usize, it.addend)).collect();
    let mut lines = Vec::new();
    let mut offset = 0;
    while offset < code.data.len() {
        let is_word = offset % 8 != 0 || entries.contains_key(&offset) || entries.contains_key(&(offset + 4));
        let bytes = &code.data[offset..code.data.len().min(offset + if is_word { 4 } else { 8 })];
        let bits = bytes.iter().rev().fold(0_u64, |bits, &byte| bits << 8 | u64::from(byte));
        lines.push(match entries.get(&offset) {
            Some(addend) => format!("<data>+{offset}:\t.long <code>{addend:+}"),
            None if bytes.len() <= 4 => {
                format!("<data>+{offset}:\t.long {bits:#x}  # {:?}", f32::from_bits(bits as u32))
            }
            None => format!("<data>+{offset}:\t.quad {bits:#x}  # {}", likeliest_reading(bits)),
        });
        offset += bytes.len();
    }
    lines
}

/// As one `double` or as two `float`s, whichever is shorter.
fn likeliest_reading(bits: u64) -> String {
    let double = format!("{:?}", f64::from_bits(bits));
    let floats = format!("{:?}, {:?}", f32::from_bits(bits as u32), f32::from_bits((bits >> 32) as u32));
    if double.len() <= floats.len() { double } else { floats }
}
