//! Seeded instruction words for every row, with the printer's text for them.

use limpid_aarch64::decode::Printer;
use limpid_aarch64::isa::{Features, Kind, Row, Usage, desc_of, opcodes};
use limpid_object::{Disassembler, FunctionCode, Operands};

pub fn samples(per_row: usize) -> Vec<(u32, String)> {
    let (mut rng, mut samples) = (fastrand::Rng::with_seed(1), Vec::new());
    let is_printed = |row: &Row| row.usage != Usage::Pseudo && row.requires != Features::WIDE_ATOMICS;
    for opcode in opcodes().filter(|&opcode| is_printed(Row::of(opcode))) {
        let row = Row::of(opcode);
        let sample = |_| {
            let mut word = row.bits | rng.u32(..) & !row.mask;
            for form in row.forms() {
                if let Kind::Named(names) = form.kind {
                    word = word & !form.field.scatter(!0) | form.field.scatter(rng.choice(names.words())?.1);
                }
            }
            let mut text = Vec::new();
            Printer.print(&word.to_le_bytes(), Operands { fields: &[], label: None }, &mut text);
            let text = String::from_utf8(text).unwrap();
            is_predictable(&text).then_some((word, text))
        };
        let before = samples.len();
        samples.extend((0..per_row * 200).filter_map(sample).take(per_row));
        assert!(samples.len() > before, "no word of {} decodes", desc_of(opcode).name);
    }
    // An assembler leaves a page's address to the linker.
    samples.retain(|(_, text)| !text.starts_with("adrp"));
    samples
}

/// Assemblers refuse some memory accesses that name a register twice, pairs that start with an odd one, and writes
/// to most system registers.
fn is_predictable(text: &str) -> bool {
    let number = |word: &str| word.strip_prefix(['w', 'x', 's', 'd', 'q'])?.replace("zr", "31").parse::<u8>().ok();
    let numbers: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).skip(1).filter_map(number).collect();
    let repeats = (1..numbers.len()).any(|at| numbers[..at].contains(&numbers[at]));
    let is_bad_pair = text.starts_with("casp") && [0, 2].iter().any(|&at| numbers[at] % 2 == 1 || numbers[at] == 30);
    let is_read_only =
        text.starts_with("msr") && !["nzcv", "fpcr", "fpsr", "tpidr_el0"].iter().any(|it| text.contains(it));
    !(text.is_empty() || is_read_only || repeats && text.contains('[') || is_bad_pair)
}

#[track_caller]
pub fn assembled(text: &str) -> FunctionCode {
    let mut code = FunctionCode::default();
    limpid_aarch64::asm::assemble_module(text.as_bytes(), &mut Default::default(), &mut code)
        .unwrap_or_else(|error| panic!("{error}"));
    code
}

/// Fails unless `bytes` are the samples' words.
#[track_caller]
pub fn assert_words(samples: &[(u32, String)], bytes: &[u8]) {
    assert_eq!(bytes.len(), samples.len() * 4);
    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let wrong = samples.iter().zip(words).filter(|(sample, word)| sample.0 != *word);
    let faults: Vec<_> = wrong.map(|((ours, text), word)| format!("{text}: {ours:08x} became {word:08x}")).collect();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(40)].join("\n"));
}

pub fn text_of(samples: &[(u32, String)]) -> String {
    samples.iter().map(|(_, line)| format!("{line}\n")).collect()
}
