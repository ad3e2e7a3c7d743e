//! The tour of the language prints what it should.

use std::fs::File;
use std::process::Command;

#[test]
fn the_tour_prints_what_is_expected() {
    let tour = File::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../tour.pebble")).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_pebble-inkwell")).stdin(tour).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(String::from_utf8_lossy(&output.stdout), include_str!("../../tour.expected"));
}
