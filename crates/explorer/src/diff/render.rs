//! A comparison as a table, as JSON, and as a page with the assembly side by side.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{Change, Comparison, FunctionChange, side_by_side, weight};
use crate::{Names, Page};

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
            if function.changes.is_empty() {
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
        let functions = self.functions.iter().map(|it| json!({"name": it.name, "counters": list(&it.changes)}));
        let all = json!({
            "format": "limpid-diff",
            "version": JSON_VERSION,
            "before": self.before.label,
            "after": self.after.label,
            "counters": list(&self.counters),
            "functions": Value::from_iter(functions),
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
            names.describe(index, &mut row);
            row.to_string()
        });
        let runs = json!({"before": self.before.label, "after": self.after.label, "counters": list(&self.counters)});
        format!(r#"{{"functions":[{}],{}"#, Vec::from_iter(functions).join(","), &runs.to_string()[1..])
    }

    fn names(&self) -> Names {
        Names::new(self.functions.iter().map(|function| function.name))
    }
}
