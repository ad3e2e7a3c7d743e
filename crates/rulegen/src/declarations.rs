//! The lines of a rule file that are not rules: families, target nodes, matchers, immediates and commutativity.

use crate::families::Families;
use crate::syntax::parse_integer;

/// A name that becomes a Rust item, and the comment that documents it.
pub struct Item {
    pub name: String,
    pub doc: String,
}

#[derive(Default)]
pub struct Declarations {
    pub families: Families,
    pub nodes: Vec<Item>,
    pub matchers: Vec<Item>,
    /// Named ranges of constants, both ends included.
    pub immediates: Vec<(String, i64, i64)>,
    pub commutative: Vec<String>,
}

fn add(items: &mut Vec<Item>, names: &str, doc: &str) -> Result<(), String> {
    for name in names.split_whitespace() {
        if items.iter().any(|item| item.name == name) {
            return Err(format!("`{name}` is declared twice"));
        }
        items.push(Item { name: name.to_owned(), doc: doc.to_owned() });
    }
    Ok(())
}

impl Declarations {
    /// Takes in a line, and returns whether it was a declaration or blank.
    pub fn read(&mut self, line: &str, comment: &str) -> Result<bool, String> {
        let (keyword, rest) = line.split_once(' ').unwrap_or((line, ""));
        match keyword {
            "" => {}
            "family" => self.families.declare(rest)?,
            "node" => add(&mut self.nodes, rest, comment)?,
            "matcher" => add(&mut self.matchers, rest, comment)?,
            "commutative" => self.commutative.extend(rest.split_whitespace().map(str::to_owned)),
            "immediate" => {
                let read = || {
                    let (name, range) = rest.split_once('=')?;
                    let (low, high) = range.split_once("..=")?;
                    Some((name.trim().to_owned(), parse_integer(low.trim())?, parse_integer(high.trim())?))
                };
                self.immediates.push(read().ok_or("expected `immediate NAME = LOW..=HIGH`")?);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn immediate(&self, name: &str) -> Option<(i64, i64)> {
        self.immediates.iter().find(|(known, ..)| known == name).map(|&(_, low, high)| (low, high))
    }
}
