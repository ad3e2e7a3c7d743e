//! The generated Rust: opcode constants, and static tables with one entry a row.

use std::collections::{BTreeMap, HashSet};

use crate::row::{Encoding, Kind, Operand, Row, Slot};

const FLAGS: [(&str, u32); 13] = [
    ("load", 0),
    ("store", 1),
    ("effects", 2),
    ("branch", 3),
    ("barrier", 4),
    ("indirect", 5),
    ("call", 6),
    ("return", 7),
    ("commute", 8),
    ("remat", 9),
    ("trap", 11),
    ("variadic", 12),
    ("meta", 13),
];
const PSEUDO: u32 = 10;

pub fn opcodes(rows: &[Row]) -> String {
    let mut seen = HashSet::new();
    let constant = |(index, row): (usize, &Row)| {
        assert!(seen.insert(row.name.clone()), "{} is defined twice", row.name);
        format!("pub const {}: Opcode = row({index});\n", row.name)
    };
    rows.iter().enumerate().map(constant).collect()
}

/// Numbers distinct texts, so that rows share them.
#[derive(Default)]
struct Pool(BTreeMap<String, usize>);

impl Pool {
    fn index(&mut self, text: String) -> usize {
        let next = self.0.len();
        *self.0.entry(text).or_insert(next)
    }

    fn into_items(self) -> Vec<String> {
        let mut items: Vec<_> = self.0.into_iter().collect();
        items.sort_by_key(|item| item.1);
        items.into_iter().map(|item| item.0).collect()
    }
}

pub fn tables(rows: &[Row]) -> String {
    let (mut mnemonics, mut forms) = (Pool::default(), Pool::default());
    let syntax = rows.iter().map(|row| syntax(row, &mut mnemonics, &mut forms)).collect();
    let mut intrinsics: Vec<_> = rows.iter().filter_map(|row| Some((row.intrinsic.as_ref()?, &row.name))).collect();
    intrinsics.sort();
    [
        ("DESCS", "InstrDesc", rows.iter().map(description).collect()),
        ("ENCODINGS", "Encoding", rows.iter().map(encoding).collect()),
        ("ROWS", "Row", syntax),
        ("MNEMONICS", "&str", mnemonics.into_items()),
        ("FORMS", "&[Form]", forms.into_items()),
        (
            "INTRINSICS",
            "(&str, Opcode)",
            intrinsics.iter().map(|(name, row)| format!("({name:?}, op::{row})")).collect(),
        ),
    ]
    .map(|(name, kind, items): (_, _, Vec<String>)| {
        format!("pub(super) static {name}: [{kind}; {}] = [\n{}\n];\n", items.len(), items.join(",\n"))
    })
    .concat()
}

/// The explicit operands, as indices of written ones: definitions, tied inputs, other inputs.
fn explicit_order(row: &Row) -> Vec<(usize, String)> {
    let class = |operand: &Operand| if matches!(operand.kind, Kind::Gpr(_)) { "Int" } else { "Vector" };
    let operands = || row.operands.iter().enumerate().filter(|(_, operand)| operand.is_explicit());
    let is_result = |operand: &Operand| operand.is_register() && operand.written;
    let results = operands().filter(|(_, operand)| is_result(operand));
    let definitions =
        results.clone().map(|(at, o)| (at, format!("{}({})", if o.early { "EarlyDef" } else { "Def" }, class(o))));
    let tied = results.filter(|(_, operand)| operand.read).map(|(at, o)| (at, format!("Tied({})", class(o))));
    let inputs = operands().filter(|(_, operand)| !is_result(operand)).map(|(at, operand)| match operand.kind {
        Kind::Mem(_) | Kind::Vsib { .. } => (at, "Role::Mem".into()),
        Kind::Rel(_) => (at, "Role::Target".into()),
        _ if operand.is_register() => (at, format!("Use({})", class(operand))),
        _ => (at, "Role::Imm".into()),
    });
    definitions.chain(tied).chain(inputs).collect()
}

fn explicit_index(row: &Row, written: usize) -> usize {
    explicit_order(row).iter().position(|&(at, _)| at == written).unwrap_or(0)
}

fn register_number(name: &str) -> u32 {
    const GPRS: [&str; 8] = ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"];
    let numbered = |prefix: &str, first: u32| Some(first + name.strip_prefix(prefix)?.parse::<u32>().ok()?);
    let number = GPRS.iter().position(|&gpr| gpr == name).map(|number| number as u32);
    let number = number.or(numbered("r", 0)).or(numbered("xmm", 16)).or(numbered("st", 48));
    number.unwrap_or_else(|| panic!("unknown register {name}"))
}

fn implicit(row: &Row, key: &str, flag: &str, applies: impl Fn(&Operand) -> bool) -> u64 {
    let fixed = row.operands.iter().filter_map(|operand| match operand.kind {
        Kind::Fixed { register, .. } if applies(operand) && register != "st0" => Some(register),
        _ => None,
    });
    let names = row.values(key).flat_map(|names| names.split(',')).chain(fixed);
    let bits = |name| if name == "vectors" { 0xFFFF_0000 } else { 1 << register_number(name) };
    names.fold(u64::from(row.has(flag)) << 32, |set, name| set | bits(name))
}

fn description(row: &Row) -> String {
    let mut flags = FLAGS.iter().filter(|(name, _)| row.has(name)).fold(0, |flags, (_, bit)| flags | 1 << bit);
    flags |= u32::from(row.encoding.is_none()) << PSEUDO;
    let (mut class, mut mem_size) = (row.class.as_str(), 0);
    for memory in &row.operands {
        let (Kind::Mem(size @ 1..) | Kind::Vsib { size, .. }) = memory.kind else { continue };
        mem_size = size / 8;
        flags |= u32::from(memory.read) | u32::from(memory.written) << 1;
        // An input in memory cannot change places, unless two registers come before it.
        if row.operands.iter().filter(|operand| operand.is_register() && operand.read).count() < 2 {
            flags &= !(1 << 8);
        }
        if matches!(class, "Move" | "VecMove" | "Transfer") {
            class = if memory.written { "Store" } else { "Load" };
        }
    }
    let roles: Vec<String> = explicit_order(row).into_iter().map(|(_, role)| role).collect();
    let fold =
        |(at, twin): &(usize, String)| format!("Fold {{ operand: {}, opcode: op::{twin} }},", explicit_index(row, *at));
    format!(
        "desc({:?}, &[{}], [{:#x}, {:#x}], {flags:#x}, SchedClass::{class}, {mem_size}, &[{}])",
        row.name,
        roles.join(", "),
        implicit(row, "d", "F", |operand| operand.written),
        implicit(row, "u", "f", |operand| operand.read),
        row.folds.iter().map(fold).collect::<String>(),
    )
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
}

fn encoding(row: &Row) -> String {
    let pseudo = Encoding::default();
    let encoding = row.encoding.as_ref().unwrap_or(&pseudo);
    let escape: &[u8] = [&[][..], &[0x0F], &[0x0F, 0x38], &[0x0F, 0x3A]][usize::from(encoding.map)];
    let opcode = [escape, &encoding.opcode].concat();
    let in_slot = |slot| row.operands.iter().position(|operand| operand.slot == slot && operand.kind != Kind::Cond);
    let is_byte = |slot| in_slot(slot).is_some_and(|at| row.operands[at].kind == Kind::Gpr(8));
    let immediate = row.operands.iter().find_map(|operand| match operand.kind {
        Kind::Imm(size) | Kind::Rel(size) => Some(size / 8),
        Kind::Byte => Some(1),
        _ => None,
    });
    let hex = |key| row.value(key).map(|text| u8::from_str_radix(text, 16).expect("an opcode is hexadecimal"));
    let general = encoding.vex || row.encoding.is_none() || in_slot(Slot::All).is_some() || row.has("exchange");
    let traits = [
        ("VEX", encoding.vex),
        ("L", encoding.l),
        ("GENERAL", general),
        ("DIGIT", encoding.digit.is_some()),
        ("RM_FIRST", in_slot(Slot::Rm) == Some(0)),
        ("IN_OPCODE", in_slot(Slot::Opcode).is_some()),
        ("BYTE_REG", is_byte(Slot::Reg)),
        ("BYTE_RM", is_byte(Slot::Rm) || is_byte(Slot::Opcode)),
        ("IMM8", row.has("imm8") && row.size != 8),
        ("ONE", row.has("one")),
        ("EXCHANGE", row.has("exchange") && row.size != 8),
        ("GOT", row.has("got")),
    ];
    let traits = traits.iter().enumerate().fold(0, |bits, (bit, &(_, set))| bits | u32::from(set) << bit);
    let accumulator = hex("acc").map(|opcode| opcode & !u8::from(row.size == 8));
    format!(
        "encoding([{:#x}, {:#x}], [{}, {}, {}, {}, {:#x}, {}, {:#x}], {traits:#x})",
        little_endian(&encoding.prefixes),
        little_endian(&opcode),
        encoding.prefixes.len(),
        opcode.len(),
        encoding.map,
        encoding.digit.unwrap_or(0),
        if encoding.w { 0x48 } else { 0 },
        immediate.unwrap_or(0),
        accumulator.or(hex("swap").filter(|_| encoding.vex)).unwrap_or(0),
    )
}

fn syntax(row: &Row, mnemonics: &mut Pool, forms: &mut Pool) -> String {
    let form = |(at, operand): (usize, &Operand)| {
        let kind = match operand.kind {
            Kind::Gpr(size) => format!("Gpr({})", size / 8),
            Kind::Mem(size) => format!("Mem({})", size / 8),
            Kind::Imm(size) => format!("Imm({})", size / 8),
            Kind::Rel(size) => format!("Rel({})", size / 8),
            Kind::Vsib { ymm, size } => format!("Vsib {{ ymm: {ymm}, size: {} }}", size / 8),
            Kind::Fixed { register, size } => format!("Fixed(PhysReg({}), {})", register_number(register), size / 8),
            kind => format!("{kind:?}"),
        };
        format!("Form {{ kind: Kind::{kind}, slot: Slot::{:?}, index: {} }},", operand.slot, explicit_index(row, at))
    };
    let twin = |name: &Option<String>| format!("op::{}", name.as_ref().unwrap_or(&row.name));
    let legacy = row.encoding.as_ref().is_some_and(|encoding| !encoding.vex);
    let wide_memory = row.memory().is_some_and(|memory| matches!(memory.kind, Kind::Mem(128 | 256)));
    let always_aligned = ["vmova", "vmovdqa", "vmovnt"].iter().any(|stem| row.intel.starts_with(stem));
    format!(
        "row([{}, {}, {}], [{}, {}], Features::{}, {}, {})",
        mnemonics.index(format!("{:?}", row.intel)),
        mnemonics.index(format!("{:?}", row.att)),
        forms.index(format!("&[{}]", row.operands.iter().enumerate().map(form).collect::<String>())),
        twin(&row.vex_twin),
        twin(&row.wide_twin),
        if row.feature.is_empty() { "empty()".into() } else { row.feature.to_uppercase().replace('.', "") },
        row.has("alias") || row.encoding.is_none(),
        wide_memory && (always_aligned || legacy && !row.has("unaligned")),
    )
}
