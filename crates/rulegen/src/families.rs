//! Families: small tables whose cells are pasted into rules, so that one line stands for many.
//!
//! `{int}` is the first column of the family `int`, and `{int.n}` its column `n`. A line is repeated for every
//! combination of the rows of the families that it mentions.

use std::collections::BTreeMap;

struct Family {
    /// The names of the columns after the first.
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
}

#[derive(Default)]
pub struct Families(BTreeMap<String, Family>);

impl Families {
    /// Reads `NAME COLUMN… = CELL CELL… | CELL CELL…`. A cell of `-` is empty.
    pub fn declare(&mut self, text: &str) -> Result<(), String> {
        let (head, body) = text.split_once('=').ok_or("a family needs `=` before its rows")?;
        let mut head = head.split_whitespace().map(str::to_owned);
        let name = head.next().ok_or("a family needs a name")?;
        let columns: Vec<String> = head.collect();
        let cell = |cell: &str| if cell == "-" { String::new() } else { cell.to_owned() };
        let rows: Vec<Vec<String>> = body.split('|').map(|row| row.split_whitespace().map(cell).collect()).collect();
        if let Some(row) = rows.iter().find(|row| row.len() != columns.len() + 1) {
            return Err(format!("the row `{}` of `{name}` needs {} cells", row.join(" "), columns.len() + 1));
        }
        match self.0.insert(name.clone(), Family { columns, rows }) {
            Some(_) => Err(format!("the family `{name}` is declared twice")),
            None => Ok(()),
        }
    }

    /// Every line that `line` stands for.
    pub fn expand(&self, line: &str) -> Result<Vec<String>, String> {
        let Some((_, rest)) = line.split_once('{') else { return Ok(vec![line.to_owned()]) };
        let (reference, _) = rest.split_once('}').ok_or("`{` is never closed")?;
        let name = reference.split_once('.').map_or(reference, |(name, _)| name);
        let family = self.0.get(name).ok_or_else(|| format!("there is no family `{name}`"))?;
        let mut lines = Vec::new();
        for row in &family.rows {
            let mut text = line.replace(&format!("{{{name}}}"), &row[0]);
            for (column, cell) in family.columns.iter().zip(&row[1..]) {
                text = text.replace(&format!("{{{name}.{column}}}"), cell);
            }
            if text.contains(&format!("{{{name}.")) {
                return Err(format!("the family `{name}` has only the columns: {}", family.columns.join(" ")));
            }
            lines.extend(self.expand(&text)?);
        }
        Ok(lines)
    }
}
