//! Counter values, and LLVM's two ways to print them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;

use crate::counter::{Counter, TABLE};

/// Counters that are named after something in the input, and so have no row each in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Family {
    MissedOpcode,
    MissedIntrinsic,
    MissCause,
}

/// One counter that is not zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub group: &'static str,
    pub name: Cow<'static, str>,
    pub description: Cow<'static, str>,
    pub value: u64,
}

impl Row {
    /// The counter's name in `-stats-json`.
    pub fn key(&self) -> String {
        format!("{}.{}", self.group, self.name)
    }
}

/// Whether `key` can be a [`Row::key`].
pub fn is_counter(key: &str) -> bool {
    let is_family = |start| key.strip_prefix(start).is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let is_opcode = key.strip_prefix("isel.NumFastIselFail").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    is_opcode
        || ["isel-intrinsic.", "isel-cause."].into_iter().any(is_family)
        || TABLE.iter().any(|&(group, name, _)| key.split_once('.') == Some((group, name)))
}

/// A value for every counter. Sums do not depend on the order of their terms, nor on the number of threads.
#[derive(Clone, Debug)]
pub struct Statistics {
    fixed: [u64; TABLE.len()],
    keyed: BTreeMap<(Family, Cow<'static, str>), u64>,
}

impl Default for Statistics {
    fn default() -> Self {
        Self { fixed: [0; TABLE.len()], keyed: BTreeMap::new() }
    }
}

impl Statistics {
    #[inline]
    pub fn add(&mut self, counter: Counter, amount: u64) {
        self.fixed[counter as usize] += amount;
    }

    pub fn get(&self, counter: Counter) -> u64 {
        self.fixed[counter as usize]
    }

    pub(crate) fn count_keyed(&mut self, family: Family, key: Cow<'static, str>) {
        *self.keyed.entry((family, key)).or_default() += 1;
    }

    pub fn merge(&mut self, other: &Self) {
        for (sum, value) in self.fixed.iter_mut().zip(&other.fixed) {
            *sum += value;
        }
        for (key, value) in &other.keyed {
            *self.keyed.entry(key.clone()).or_default() += value;
        }
    }

    /// The counters that are not zero, by group and then by name.
    pub fn rows(&self) -> Vec<Row> {
        let fixed = TABLE.iter().zip(self.fixed).filter(|&(_, value)| value != 0).map(
            |(&(group, name, description), value)| Row {
                group,
                name: name.into(),
                description: description.into(),
                value,
            },
        );
        let keyed = self.keyed.iter().map(|((family, key), &value)| {
            let (group, name, description) = match family {
                Family::MissedOpcode => {
                    ("isel", format!("NumFastIselFail{key}").into(), format!("Fast isel fails on {key}"))
                }
                Family::MissedIntrinsic => ("isel-intrinsic", key.clone(), format!("Fast isel fails on {key}")),
                Family::MissCause => ("isel-cause", key.clone(), format!("Fast isel fails because of: {key}")),
            };
            Row { group, name, description: description.into(), value }
        });
        let mut rows: Vec<Row> = fixed.chain(keyed).collect();
        rows.sort_by(|a, b| (a.group, &a.name).cmp(&(b.group, &b.name)));
        rows
    }
}

/// The heading that LLVM puts above statistics and timings.
pub(crate) fn banner(title: &str, out: &mut String) {
    let rule = format!("==={}===", "-".repeat(73));
    let indent = 80_usize.saturating_sub(title.len()) / 2;
    let _ = writeln!(out, "{rule}\n{:indent$}{title}\n{rule}", "");
}

/// Appends rows as `llc -stats` prints them, under `title`.
pub fn write_table(title: &str, rows: &[Row], out: &mut String) {
    banner(title, out);
    out.push('\n');
    let digits = rows.iter().map(|row| row.value.to_string().len()).max().unwrap_or(0);
    let width = rows.iter().map(|row| row.group.len()).max().unwrap_or(0);
    for Row { group, description, value, .. } in rows {
        let _ = writeln!(out, "{value:digits$} {group:width$} - {description}");
    }
    out.push('\n');
}
