//! A comparison as a table, as JSON, and as a page with the assembly side by side.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{Change, Comparison, FunctionChange, Parting, side_by_side, weight};
use crate::{Names, Notice, Page};

const JSON_VERSION: u32 = 1;
/// The most functions that a table shows. A page and JSON have them all.
const SHOWN_FUNCTIONS: usize = 20;

/// The counter, its two values, the difference and the percentage.
fn cells(change: Change) -> [String; 5] {
    let percent = if change.before == 0 { "new".to_owned() } else { format!("{:+.1}%", change.percent()) };
    let difference = format!("{:+}", change.difference());
    [change.counter.to_owned(), change.before.to_string(), change.after.to_string(), difference, percent]
}

const HEADINGS: [&str; 5] = ["Counter", "Before", "After", "Change", "%"];

impl FunctionChange<'_> {
    fn write_partings(&self, out: &mut String) {
        let printable = |text: &str| text.replace(char::is_control, " ");
        for (index, Parting { place, lines, .. }) in self.partings.iter().enumerate() {
            let lead = if index == 0 { "The runs part at" } else { "They also differ at" };
            let _ = writeln!(out, "  {lead} {}", printable(place));
            for (sign, line) in ['-', '+'].iter().zip(lines).filter(|(_, line)| !line.is_empty()) {
                let _ = writeln!(out, "    {sign} {}", printable(line));
            }
        }
    }

    /// The counters that say most about the code, or failing those, the first few.
    fn highlights(&self) -> Vec<Change<'_>> {
        let weighty: Vec<Change> = self.changes.iter().copied().filter(|change| weight(change.counter) > 0).collect();
        if weighty.is_empty() { self.changes.iter().copied().take(3).collect() } else { weighty }
    }
}

impl Comparison<'_> {
    fn shown_functions(&self) -> (&[FunctionChange<'_>], String) {
        let all = self.functions.len();
        let shown = self.functions.len().min(SHOWN_FUNCTIONS);
        let heading = if shown < all {
            format!("Functions that changed most ({shown} of {all}; a page or JSON has them all)")
        } else {
            "Functions that changed".into()
        };
        (&self.functions[..shown], heading)
    }

    pub fn to_table(&self) -> String {
        let mut out = format!("Before: {}\nAfter:  {}\n\n", self.before.label, self.after.label);
        let width = self.counters.iter().map(|change| change.counter.len() + 2).max().unwrap_or(0).max(28);
        let row = |out: &mut String, indent: &str, [name, before, after, difference, percent]: [String; 5]| {
            let name = format!("{indent}{}", name.escape_debug());
            let _ = writeln!(out, "{name:width$} {before:>10} {after:>10} {difference:>10} {percent:>9}");
        };
        if self.counters.is_empty() {
            out += "No counter changed.\n";
        } else {
            row(&mut out, "", HEADINGS.map(String::from));
            self.counters.iter().for_each(|&change| row(&mut out, "", cells(change)));
        }
        let (functions, heading) = self.shown_functions();
        if !functions.is_empty() {
            let _ = writeln!(out, "\n{heading}");
        }
        for (function, title) in functions.iter().zip(self.names().titles()) {
            let _ = writeln!(out, "{}", title.escape_debug());
            function.write_partings(&mut out);
            if function.changes.is_empty() && function.partings.is_empty() {
                function.listings.iter().for_each(|(title, _)| _ = writeln!(out, "  {title} changed, but no counter"));
            }
            function.highlights().into_iter().for_each(|change| row(&mut out, "  ", cells(change)));
        }
        out
    }

    pub fn to_json(&self) -> String {
        let list = |changes: &[Change]| {
            Value::from_iter(
                changes.iter().map(|it| json!({"name": it.counter, "before": it.before, "after": it.after})),
            )
        };
        let parting = |Parting { stage, pass, place, lines: [before, after] }: &Parting| json!({"stage": stage, "pass": pass, "place": place, "before": before, "after": after});
        let functions = self.functions.iter().map(|it| {
            let differences = Value::from_iter(it.partings.iter().map(parting));
            json!({"name": it.name, "counters": list(&it.changes), "differences": differences})
        });
        let all = json!({
            "format": "limpid-diff",
            "version": JSON_VERSION,
            "before": self.before.label,
            "after": self.after.label,
            "counters": list(&self.counters),
            "functions": Value::from_iter(functions),
        "notices": Value::from_iter(self.notices().map(|notice| notice.text.as_str())),
        });
        format!("{all:#}\n")
    }

    pub fn to_html(&self) -> String {
        let mut page = Page::new("Comparison", "");
        page.add_data("comparison", &self.for_page(true));
        page.finish_comparison()
    }

    /// The JSON text of the page's `Comparison`. A live page asks for each function's listings when it shows them.
    pub fn for_page(&self, with_listings: bool) -> String {
        let list =
            |changes: &[Change]| Value::from_iter(changes.iter().map(|it| json!([it.counter, it.before, it.after])));
        let names = self.names();
        let functions = self.functions.iter().enumerate().map(|(index, function)| {
            let listings = function.listings.iter().map(
                |&(title, [old, new])| json!({"title": title, "rows": with_listings.then(|| side_by_side(old, new))}),
            );
            let mut row = json!({"counters": list(&function.highlights()), "listings": Value::from_iter(listings)});
            row["partsAt"] = function.partings.first().map(|it| it.place.as_str()).into();
            names.describe(index, &mut row);
            row.to_string()
        });
        let runs = json!({
            "before": self.before.label,
            "after": self.after.label,
            "counters": list(&self.counters),
            "notices": Value::from_iter(self.notices().map(|it| json!({"text": it.text, "lines": it.lines}))),
        });
        format!(r#"{{"functions":[{}],{}"#, Vec::from_iter(functions).join(","), &runs.to_string()[1..])
    }

    pub fn notices(&self) -> impl Iterator<Item = &Notice> {
        self.before.notices.iter().chain(&self.after.notices)
    }

    fn names(&self) -> Names {
        Names::new(self.functions.iter().map(|function| function.name))
    }
}
