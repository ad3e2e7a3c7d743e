//! From a line of the table to its rows: choices in braces, sizes, and register-or-memory operands.

use crate::derive;
use crate::row::Row;

pub fn rows_of(file: &str, text: &str, rows: &mut Vec<Row>) {
    let (mut sizes, mut features, mut common) = (Vec::new(), Vec::new(), String::new());
    for (number, line) in text.lines().enumerate() {
        let mut words = line.split_whitespace();
        match words.next() {
            None | Some("#") => {}
            Some("sizes") => sizes = words.map(|size| size.parse().expect("a size is a number")).collect(),
            Some("feature") => features = words.collect(),
            Some("with") => common = words.collect::<Vec<_>>().join(" "),
            Some(_) => {
                let result = family(&format!("{line} {common}"), &sizes, &features, rows);
                result.unwrap_or_else(|cause| panic!("{file}:{}: {cause}", number + 1));
            }
        }
    }
}

fn family(line: &str, sizes: &[u32], features: &[&str], rows: &mut Vec<Row>) -> Result<(), String> {
    for line in choices(line)? {
        let sizes = if line.contains('%') { sizes } else { &[0] };
        for &size in sizes {
            let columns: Vec<&str> = line.split_whitespace().collect();
            let forms: &[bool] = if columns[0].contains('*') { &[false, true] } else { &[false] };
            for &memory in forms {
                derive::add_with_twins(Row::parse(&columns, size, memory)?, features, rows);
            }
        }
    }
    Ok(())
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
