//! The properties against known values, and the updater against a fresh analysis.

mod definitions;
mod generate;
mod inliner;
mod updater;

use limpid_properties::{Inliner, Property, Rows, Set, Thresholds, analyse};

fn read(text: &str) -> limpid_reader::Parsed<'_> {
    limpid_reader::read(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Text is verified as it is read, so this also shows that it is valid.
fn fresh(text: &str, thresholds: &Thresholds) -> Rows {
    analyse(&read(text), Set::Extended, thresholds, 1).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn open(text: &str, thresholds: Thresholds) -> Inliner {
    Inliner::new(read(text), thresholds).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[track_caller]
fn assert_properties(rows: &Rows, function: &str, expected: &[(&str, u32)]) {
    let (_, values) = rows.iter().find(|row| row.0 == function.as_bytes()).expect("the function has a row");
    let value = |name| values[Property::find(name).expect("the property exists").index()];
    assert_eq!(expected.iter().map(|&(name, _)| (name, value(name))).collect::<Vec<_>>(), expected);
}
