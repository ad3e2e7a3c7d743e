//! One instruction: its mnemonic, the rows that it may mean, and the shorthands that stand for other instructions.

use std::sync::LazyLock;

use limpid_mc::Opcode;
use limpid_mc::asm::{AsmError, Assembler, Cursor, Value, quoted};
use rustc_hash::FxHashMap;

use super::argument::{self, Argument};
use super::matcher::fit;
use crate::encode::Emit;
use crate::isa::{Cond, Row, Shape, Usage, op, opcodes, reg};

static ROWS: LazyLock<FxHashMap<&str, Vec<Opcode>>> = LazyLock::new(|| {
    let mut rows: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for opcode in opcodes().filter(|&opcode| Row::of(opcode).usage >= Usage::Parsed) {
        rows.entry(Row::of(opcode).mnemonic()).or_default().push(opcode);
    }
    rows
});

/// Other names, each tried after the name itself.
const SYNONYMS: [(&str, &str); 9] = [
    ("mov", "umov"),
    ("ins", "mov"),
    ("dup", "mov"),
    ("not", "mvn"),
    ("lslv", "lsl"),
    ("lsrv", "lsr"),
    ("asrv", "asr"),
    ("rorv", "ror"),
    ("rev64", "rev"),
];

/// With a negative immediate, each of these means the other.
const OPPOSITES: [(&str, &str); 3] = [("add", "sub"), ("adds", "subs"), ("cmp", "cmn")];

pub(super) fn instruction(assembler: &mut Assembler, cursor: &mut Cursor) -> Result<(), AsmError> {
    let word = cursor.word();
    let mut mnemonic = String::from_utf8_lossy(word).to_ascii_lowercase();
    let mut arguments = Vec::new();
    if let Some(cond) = mnemonic.strip_prefix('b').and_then(|rest| Cond::parse(rest.trim_start_matches('.').as_bytes()))
    {
        arguments.push(Argument::Expression((Value::of(0), ""), cond.name().into()));
        mnemonic = "b.".into();
    }
    // Apple's syntax, which LLVM takes everywhere, gives the vectors' shape once: `add.4s v0, v1, v2`.
    let implied =
        mnemonic.split_once('.').and_then(|(name, rest)| Some((name.len(), argument::shape(rest.as_bytes())?)));
    let implied = implied.map(|(dot, shape)| {
        mnemonic.truncate(dot);
        shape
    });
    if mnemonic == "ldr" && load_literal(assembler, cursor)? {
        return Ok(());
    }
    let synonyms = SYNONYMS.iter().filter(|pair| pair.0 == mnemonic).map(|pair| pair.1);
    let names: Vec<&str> = std::iter::once(mnemonic.as_str()).chain(synonyms).collect();
    if !names.iter().any(|name| ROWS.contains_key(name)) {
        return Err(format!("the instruction {} is unknown or unsupported", quoted(word)));
    }
    assembler.each(cursor, |assembler, cursor| argument::parse(assembler, cursor, implied, &mut arguments))?;
    let agrees = |implied: Shape| {
        let mut shapes = arguments.iter().filter_map(Argument::shape).peekable();
        shapes.peek().is_some() && shapes.all(|it| it.lane == implied.lane && [0, implied.lanes].contains(&it.lanes))
    };
    if !implied.is_none_or(agrees) {
        return Err(format!("no form of {} takes these operands", quoted(word)));
    }
    respell(&mnemonic, implied.is_some(), &mut arguments);
    let opposite = OPPOSITES.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == mnemonic);
    let negative = arguments.iter().enumerate().find_map(|(at, a)| Some((at, a.constant().filter(|&n| n < 0)?)));
    let names = match opposite.zip(negative) {
        Some(((_, opposite), (at, value))) => {
            arguments[at] = Argument::number(value.wrapping_neg());
            vec![opposite]
        }
        None => names,
    };
    for &opcode in names.iter().filter_map(|name| ROWS.get(name)).flatten() {
        if let Some(word) = fit(assembler, opcode, &arguments)? {
            word.append_to(assembler.buffer());
            return Ok(());
        }
    }
    Err(format!("no form of {} takes these operands", quoted(word)))
}

/// Rewrites vector registers that LLVM takes in another shape than the instruction's own.
fn respell(mnemonic: &str, is_apple: bool, arguments: &mut [Argument]) {
    match (mnemonic, arguments) {
        ("mov", [Argument::Vector(_, to), Argument::Vector(_, from)]) if to == from && to.lane <= 8 => {
            *to = Shape { lane: 1, lanes: to.lane.saturating_mul(to.lanes) };
            *from = *to;
        }
        ("sha256h" | "sha256h2" | "sha512h" | "sha512h2", [whole @ .., _]) if is_apple => {
            for argument in whole {
                if let Argument::Vector(register, _) = *argument {
                    *argument = Argument::Reg(register, 16);
                }
            }
        }
        _ => {}
    }
}

/// `ldr x0, =value`: one instruction, which loads from a literal pool unless it can be a `movz`. False if the instruction is another `ldr`.
fn load_literal(assembler: &mut Assembler, cursor: &mut Cursor) -> Result<bool, AsmError> {
    let start = cursor.attempt(|ahead| reg::parse(ahead.word()).filter(|_| ahead.eat(",") && ahead.eat("=")));
    let Some((register, size)) = start else { return Ok(false) };
    let value = assembler.expression(cursor)?;
    if register >= reg::SP {
        return Err("only a general register can be loaded with `=`".into());
    }
    let is_one_part = |number: &i64| (0..size / 2).any(|part| number & !(0xFFFF << (16 * part)) == 0);
    if let Some(number) = value.constant().filter(is_one_part) {
        assembler.buffer().mov_imm(register, number);
        return Ok(true);
    }
    let literal = Argument::Expression((assembler.literal(value, size), ""), Vec::new());
    let opcode = if size == 8 { op::LDRXl } else { op::LDRWl };
    let word = fit(assembler, opcode, &[Argument::Reg(register, size), literal])?;
    word.ok_or("the literal cannot be loaded")?.append_to(assembler.buffer());
    Ok(true)
}
