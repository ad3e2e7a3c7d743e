//! What the targets' instruction tables have in common: their lines, their attributes, and the Rust for an `InstrDesc`.
//!
//! These functions run in build scripts, so a fault in a table is a panic that names the line.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

/// One choice of a line's braces, with the settings that are in force there.
pub struct Line<'a> {
    pub columns: Vec<&'a str>,
    pub variants: &'a [&'a str],
    pub features: &'a [&'a str],
}

/// Gives `add` each line of each `.tbl` file. `keyword` starts the lines that set the variants.
pub fn read(directory: &Path, keyword: &str, mut add: impl FnMut(Line) -> Result<(), String>) {
    let entries = fs::read_dir(directory).expect("the directory is readable");
    let mut files: Vec<_> = entries.map(|entry| entry.expect("the entry is readable").path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "tbl"));
    files.sort();
    for file in files {
        let text = fs::read_to_string(&file).expect("the table is readable");
        let (mut variants, mut features, mut common) = (Vec::new(), Vec::new(), String::new());
        for (number, line) in text.lines().enumerate() {
            let mut words = line.split_whitespace();
            match words.next() {
                None | Some("#") => {}
                Some("feature") => features = words.collect(),
                Some("with") => common = words.collect::<Vec<_>>().join(" "),
                Some(word) if word == keyword => variants = words.collect(),
                Some(_) => {
                    let (variants, features) = (&variants[..], &features[..]);
                    let each =
                        |line: &String| add(Line { columns: line.split_whitespace().collect(), variants, features });
                    let result = choices(&format!("{line} {common}")).and_then(|lines| lines.iter().try_for_each(each));
                    result.unwrap_or_else(|cause| panic!("{}:{}: {cause}", file.display(), number + 1));
                }
            }
        }
    }
}

/// The lines that `{a,b}` groups stand for.
fn choices(line: &str) -> Result<Vec<String>, String> {
    let pieces: Vec<&str> = line.split(['{', '}']).collect();
    let count = pieces.get(1).map_or(1, |group| group.split(',').count());
    if pieces.iter().skip(1).step_by(2).any(|group| group.split(',').count() != count) {
        return Err("the braces hold different numbers of choices".into());
    }
    let choose = |choice: usize| {
        let pieces = pieces.iter().enumerate();
        pieces.map(|(at, piece)| if at % 2 == 0 { piece } else { piece.split(',').nth(choice).unwrap_or("") }).collect()
    };
    Ok((0..count).map(choose).collect())
}

/// The words at the end of a line.
#[derive(Clone, Debug, Default)]
pub struct Attributes(pub Vec<String>);

impl Attributes {
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|found| found == word)
    }

    /// What follows each `key=`.
    pub fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(move |word| word.strip_prefix(key)?.strip_prefix('='))
    }
}

/// What the shared passes see of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A register, with the name of a constant in the target's module `class`.
    Reg(&'static str),
    /// So many bytes, or 0 for an address alone.
    Mem(u32),
    Imm,
    Target,
    /// Only assembly spells it.
    Implied,
}

/// An operand as assembly writes it.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub class: Class,
    pub read: bool,
    pub written: bool,
    pub early: bool,
}

impl Access {
    fn is_register(&self) -> bool {
        matches!(self.class, Class::Reg(_))
    }
}

/// The explicit operands, each with the written one that it comes from: definitions, tied inputs, other inputs.
fn explicit(operands: &[Access]) -> Vec<(usize, String)> {
    let operands = operands.iter().enumerate().filter(|(_, operand)| operand.class != Class::Implied);
    let (mut results, inputs): (Vec<_>, Vec<_>) =
        operands.partition(|(_, operand)| operand.is_register() && operand.written);
    // The n-th tied input goes with the n-th definition.
    results.sort_by_key(|(_, operand)| !operand.read);
    let role = |role: &str, &(at, operand): &(usize, &Access)| match operand.class {
        Class::Reg(name) => (at, format!("Role::{role}(class::{name})")),
        Class::Mem(_) => (at, "Role::Mem".into()),
        class => (at, format!("Role::{class:?}")),
    };
    let definitions = results.iter().map(|entry| role(if entry.1.early { "EarlyDef" } else { "Def" }, entry));
    let tied = results.iter().filter(|entry| entry.1.read).map(|entry| role("Tied", entry));
    definitions.chain(tied).chain(inputs.iter().map(|entry| role("Use", entry))).collect()
}

/// Where a written operand first is among the explicit ones.
pub fn explicit_index(operands: &[Access], written: usize) -> usize {
    explicit(operands).iter().position(|&(at, _)| at == written).unwrap_or(0)
}

/// The attribute for each bit of `InstrFlags`, from the lowest.
const FLAGS: &str = "load store effects branch barrier indirect call return commute remat pseudo trap variadic meta";

/// The makings of an `InstrDesc`.
pub struct Description<'a> {
    pub name: &'a str,
    pub operands: &'a [Access],
    pub attributes: &'a Attributes,
    pub is_pseudo: bool,
    pub class: &'a str,
    /// The sets of implicit definitions and uses.
    pub implicit: [u128; 2],
    /// Which written operand folds into which opcode.
    pub folds: &'a [(usize, String)],
}

impl Description<'_> {
    pub fn to_rust(&self) -> String {
        let memory = self.operands.iter().find(|operand| matches!(operand.class, Class::Mem(1..)));
        let register_inputs = self.operands.iter().filter(|operand| operand.is_register() && operand.read).count();
        let is_set = |flag: &str| match flag {
            "load" if memory.is_some_and(|memory| memory.read) => true,
            "store" if memory.is_some_and(|memory| memory.written) => true,
            "commute" if register_inputs < 2 => false,
            "pseudo" => self.is_pseudo,
            _ => self.attributes.has(flag),
        };
        let flags = FLAGS.split(' ').enumerate().fold(0, |flags, (bit, flag)| flags | u32::from(is_set(flag)) << bit);
        let class = match (self.class, memory) {
            ("Move" | "VecMove" | "Transfer", Some(memory)) if memory.written => "Store",
            ("Move" | "VecMove" | "Transfer", Some(_)) => "Load",
            (class, _) => class,
        };
        let mem_size = memory.map_or(0, |memory| if let Class::Mem(size) = memory.class { size } else { 0 });
        let roles: Vec<String> = explicit(self.operands).into_iter().map(|(_, role)| role).collect();
        let fold = |(at, twin): &(usize, String)| {
            format!("Fold {{ operand: {}, opcode: op::{twin} }},", explicit_index(self.operands, *at))
        };
        format!(
            "InstrDesc::from_table({:?}, &[{}], {:?}, {flags:#x}, SchedClass::{class}, {mem_size}, &[{}])",
            self.name,
            roles.join(", "),
            self.implicit,
            self.folds.iter().map(fold).collect::<String>(),
        )
    }
}

/// A constant for each row, in order.
pub fn opcode_constants<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    let constant = |(index, name): (usize, &'a str)| {
        assert!(seen.insert(name), "{name} is defined twice");
        format!("pub const {name}: Opcode = Opcode::of_row({index});\n")
    };
    names.enumerate().map(constant).collect()
}

/// A static array for each name, item type and list of items.
pub fn statics<const N: usize>(tables: [(&str, &str, Vec<String>); N]) -> String {
    let array = |(name, kind, items): (&str, &str, Vec<String>)| {
        format!("static {name}: [{kind}; {}] = [\n{}\n];\n", items.len(), items.join(",\n"))
    };
    tables.map(array).concat()
}

/// Pairs of an intrinsic's name and an opcode's, as items sorted for a binary search.
pub fn intrinsic_items<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<String> {
    let sorted: BTreeMap<_, _> = pairs.collect();
    sorted.iter().map(|(name, opcode)| format!("({name:?}, op::{opcode})")).collect()
}

/// Numbers distinct texts, so that rows share them.
#[derive(Default)]
pub struct Pool(BTreeMap<String, usize>);

impl Pool {
    pub fn index(&mut self, text: String) -> usize {
        let next = self.0.len();
        *self.0.entry(text).or_insert(next)
    }

    pub fn into_items(self) -> Vec<String> {
        let mut items: Vec<_> = self.0.into_iter().collect();
        items.sort_by_key(|item| item.1);
        items.into_iter().map(|item| item.0).collect()
    }
}
