//! The generated Rust: static tables with one entry a row.

use limpid_rulegen::table::{self, Access, Description, Pool};

use crate::kind::{Kind, Slot};
use crate::row::{Encoding, Operand, Row};

pub fn tables(rows: &[Row]) -> String {
    let (mut mnemonics, mut forms) = (Pool::default(), Pool::default());
    let syntax = rows.iter().map(|row| syntax(row, &mut mnemonics, &mut forms)).collect();
    let intrinsics = rows.iter().filter_map(|row| Some((row.intrinsic.as_deref()?, row.name.as_str())));
    table::statics([
        ("DESCS", "InstrDesc", rows.iter().map(description).collect()),
        ("ENCODINGS", "Encoding", rows.iter().map(encoding).collect()),
        ("ROWS", "Row", syntax),
        ("MNEMONICS", "&str", mnemonics.into_items()),
        ("FORMS", "&[Form]", forms.into_items()),
        ("INTRINSICS", "(&str, Opcode)", table::intrinsic_items(intrinsics)),
    ])
}

fn accesses(row: &Row) -> Vec<Access> {
    row.operands.iter().map(Operand::access).collect()
}

fn register_number(name: &str) -> u32 {
    const GPRS: [&str; 8] = ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"];
    let numbered = |prefix: &str, first: u32| Some(first + name.strip_prefix(prefix)?.parse::<u32>().ok()?);
    let number = GPRS.iter().position(|&gpr| gpr == name).map(|number| number as u32);
    let number = number.or(numbered("r", 0)).or(numbered("xmm", 16)).or(numbered("st", 48));
    number.unwrap_or_else(|| panic!("unknown register {name}"))
}

fn implicit(row: &Row, key: &str, flag: &str, applies: impl Fn(&Operand) -> bool) -> u128 {
    let fixed = row.operands.iter().filter_map(|operand| match operand.kind {
        Kind::Fixed(register, _) if applies(operand) && register != "st0" => Some(register),
        _ => None,
    });
    let names = row.attributes.values(key).flat_map(|names| names.split(',')).chain(fixed);
    let bits = |name| if name == "vectors" { 0xFFFF_0000 } else { 1 << register_number(name) };
    names.fold(u128::from(row.has(flag)) << 32, |set, name| set | bits(name))
}

fn description(row: &Row) -> String {
    let description = Description {
        name: &row.name,
        operands: &accesses(row),
        attributes: &row.attributes,
        is_pseudo: row.encoding.is_none(),
        class: &row.class,
        implicit: [implicit(row, "d", "F", |operand| operand.written), implicit(row, "u", "f", |operand| operand.read)],
        folds: &row.folds,
    };
    description.to_rust()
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
    let is_byte = |slot| in_slot(slot).is_some_and(|at| row.operands[at].kind == Kind::Gpr(1));
    let immediate = row.operands.iter().find_map(|operand| match operand.kind {
        Kind::Imm(size) | Kind::Rel(size) => Some(size),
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
            Kind::Fixed(register, size) => format!("Fixed(PhysReg({}), {size})", register_number(register)),
            kind => format!("{kind:?}"),
        };
        format!(
            "Form {{ kind: Kind::{kind}, slot: Slot::{:?}, index: {} }},",
            operand.slot,
            table::explicit_index(&accesses(row), at)
        )
    };
    let twin = |name: &Option<String>| format!("op::{}", name.as_ref().unwrap_or(&row.name));
    let legacy = row.encoding.as_ref().is_some_and(|encoding| !encoding.vex);
    let wide_memory = row.memory().is_some_and(|memory| matches!(memory.kind, Kind::Mem(16 | 32)));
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
