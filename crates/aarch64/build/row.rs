//! One instruction form: parsed from a line and a variant, and written as Rust.

use limpid_rulegen::table::{Access, Attributes, Class, Description, Line, Pool, explicit_index};

use crate::operand::Operand;
use crate::variant::Variant;

const NZCV: u32 = 64;

pub struct Row {
    pub name: String,
    mnemonic: String,
    operands: Vec<Operand>,
    bits: Option<u32>,
    class: String,
    pub attributes: Attributes,
    feature: Option<String>,
}

impl Row {
    pub fn parse(line: &Line, variant: &Variant) -> Result<Row, String> {
        let [name, mnemonic, operands, bits, class, attributes @ ..] = &line.columns[..] else {
            return Err("a line needs a name, a mnemonic, operands, bits and a class".into());
        };
        let operand = |text| Operand::parse(text, variant).ok_or(format!("bad operand {text}"));
        let attribute =
            |text: &&str| variant.substitute(&text.replace("int0", if variant.is_full() { "" } else { "int" }));
        let row = Row {
            name: variant.substitute(name),
            mnemonic: mnemonic.replace('%', variant.mnemonic_suffix()),
            operands: operands.split(',').filter(|&text| text != "-").map(operand).collect::<Result<_, _>>()?,
            bits: (*bits != "-").then(|| parse_bits(bits, variant)).transpose()?,
            class: class.to_string(),
            attributes: Attributes(attributes.iter().map(attribute).collect()),
            feature: variant
                .is_half_precision()
                .then_some(&"fullfp16")
                .or(line.features.first())
                .map(|f| f.to_uppercase()),
        };
        match row.bits.unwrap_or(0) & !row.mask() {
            0 => Ok(row),
            overlap => Err(format!("{} has fixed bits {overlap:#x} in its operands' fields", row.name)),
        }
    }

    /// The bits that no operand takes.
    fn mask(&self) -> u32 {
        let taken = |operand: &Operand| {
            let base = if matches!(operand.access.class, Class::Mem(_)) { 31 << 5 } else { 0 };
            operand.field.iter().fold(base, |bits, &(at, length)| bits | ((1 << length) - 1) << at)
        };
        !self.operands.iter().map(taken).fold(0, |all, bits| all | bits)
    }

    fn accesses(&self) -> Vec<Access> {
        self.operands.iter().map(|operand| operand.access).collect()
    }

    pub fn description(&self) -> String {
        let implicit = [("d", "F"), ("u", "f")].map(|(key, flag)| {
            let names = self.attributes.values(key).flat_map(|names| names.split(','));
            let numbers = names.map(|name| name[1..].parse::<u32>().expect("a register's number"));
            numbers.chain(self.attributes.has(flag).then_some(NZCV)).fold(0, |set, number| set | 1 << number)
        });
        let description = Description {
            name: &self.name,
            operands: &self.accesses(),
            attributes: &self.attributes,
            is_pseudo: self.bits.is_none() && !self.attributes.has("expands"),
            class: &self.class,
            implicit,
            folds: &[],
        };
        description.to_rust()
    }

    pub fn to_rust(&self, mnemonics: &mut Pool, forms: &mut Pool) -> String {
        let form = |(at, operand): (usize, &Operand)| {
            let mut field = operand.field.clone();
            field.resize(3, (0, 0));
            let index = explicit_index(&self.accesses(), at);
            format!("Form {{ kind: Kind::{}, field: Field({field:?}), index: {index} }},", operand.kind)
        };
        let usage = match self.bits {
            None => "Pseudo",
            Some(_) if self.attributes.has("alias") => "Internal",
            Some(_) if self.attributes.has("parse") => "Parsed",
            Some(_) => "Printed",
        };
        format!(
            "Row {{ bits: {:#x}, mask: {:#x}, mnemonic: {}, forms: {}, requires: Features::{}, usage: Usage::{usage} }}",
            self.bits.unwrap_or(0),
            self.mask(),
            mnemonics.index(format!("{:?}", self.mnemonic)),
            forms.index(format!("&[{}]", self.operands.iter().enumerate().map(form).collect::<String>())),
            self.feature.as_deref().unwrap_or("empty()"),
        )
    }
}

fn parse_bits(text: &str, variant: &Variant) -> Result<u32, String> {
    let (terms, mode) = text.split_once('/').unwrap_or((text, ""));
    let term = |term| u32::from_str_radix(term, 16).map_err(|_| format!("bad bits {text}"));
    Ok(terms.split('+').map(term).sum::<Result<u32, _>>()? + variant.bits(mode)?)
}
