//! A comparison as a table, as JSON, and as a page with the assembly side by side.

use std::fmt::Write;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline, group_diff_ops};

use super::{Change, Comparison, FunctionChange, SHOWN_FUNCTIONS, weight};
use crate::names::{escape_html, title};

const JSON_VERSION: u32 = 1;
/// Unchanged lines shown around a change.
const CONTEXT: usize = 4;
/// After this long, a function's remaining lines are paired roughly.
const PATIENCE: Duration = Duration::from_secs(1);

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
            format!("Functions that changed most ({shown} of {all})")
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
        for function in functions {
            let _ = writeln!(out, "{}", title(function.name).escape_debug());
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
        let [before, after] = [self.before, self.after].map(|run| escape_html(&run.label));
        let mut html = crate::page::head("Comparison", "");
        let _ = write!(html, "<main class=\"document\"><h1>Comparison</h1><p>Before: <code>{before}</code><br>");
        let _ = write!(html, "After: <code>{after}</code></p><section><h2>Counters</h2>");
        html +=
            &if self.counters.is_empty() { "<p>No counter changed.</p>".into() } else { html_table(&self.counters) };
        let (functions, heading) = self.shown_functions();
        let _ = write!(html, "</section>");
        if !functions.is_empty() {
            let _ = write!(html, "<h2>{heading}</h2>");
        }
        for (index, function) in functions.iter().enumerate() {
            let open = if index == 0 { " open" } else { "" };
            let name = escape_html(&title(function.name));
            let _ = write!(html, "<section id=\"f{index}\"><h3><a href=\"#f{index}\">{name}</a></h3>");
            html += &html_table(&function.highlights());
            let [old, new] =
                [self.before, self.after].map(|run| run.assembly.get(function.name).map_or(&[][..], Vec::as_slice));
            if old != new {
                let _ = write!(html, "<details{open}><summary>Assembly</summary>{}</details>", side_by_side(old, new));
            }
            html += "</section>\n";
        }
        html + "</main>\n"
    }
}

fn html_table(changes: &[Change]) -> String {
    let row = |tag: &str, cells: &[String]| {
        let cell = |(index, text): (usize, &String)| {
            format!("<{tag}{}>{}</{tag}>", if index > 0 { " class=\"number\"" } else { "" }, escape_html(text))
        };
        format!("<tr>{}</tr>", cells.iter().enumerate().map(cell).collect::<String>())
    };
    let rows: String = changes.iter().map(|&change| row("td", &cells(change))).collect();
    format!("<table>{}{rows}</table>", row("th", &HEADINGS.map(String::from)))
}

fn side_by_side(old: &[String], new: &[String]) -> String {
    let changes = capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(Instant::now() + PATIENCE));
    let mut html = String::from("<table class=\"pairs\"><tr><th>Before</th><th>After</th></tr>");
    for (index, group) in group_diff_ops(changes, CONTEXT).into_iter().enumerate() {
        html += if index > 0 { "<tr><td colspan=\"2\" class=\"muted\">⋯</td></tr>" } else { "" };
        for (tag, left, right) in group.iter().map(|change| change.as_tag_tuple()) {
            for row in 0..left.len().max(right.len()) {
                let cell = |lines: &[String], class| match lines.get(row) {
                    Some(line) if tag == DiffTag::Equal => format!("<td>{}</td>", escape_html(line)),
                    Some(line) => format!("<td class=\"{class}\">{}</td>", escape_html(line)),
                    None => "<td></td>".to_owned(),
                };
                let _ = writeln!(
                    html,
                    "<tr>{}{}</tr>",
                    cell(&old[left.clone()], "removed"),
                    cell(&new[right.clone()], "added")
                );
            }
        }
    }
    html + "</table>"
}
