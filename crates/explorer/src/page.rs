//! Puts the page together: styles, data and code in one file.
//!
//! Data is JSON in inert `script` elements. A function's detail is parsed only when someone opens it.

use std::fmt::Write;

use limpid_observe::{Statistics, Timings};
use serde_json::json;

use crate::Summary;
use crate::names::escape_html;

macro_rules! modules {
    ($($name:literal)*) => { [$(include_str!(concat!("../web/", $name, ".js"))),*] };
}

/// Each after those that it imports.
const MODULES: &[&str] = &modules!("dom" "route" "data" "charts" "layout" "graph" "lines" "overview" "misses" "summary" "code" "history" "flow" "dag" "reasons" "schedule" "main");

pub struct Report<'a> {
    /// The input's name.
    pub input: &'a str,
    /// The flags that it was compiled with.
    pub flags: &'a str,
    pub statistics: &'a Statistics,
    pub timings: &'a Timings,
    pub functions: &'a [Summary],
    /// The indices of the functions that get detail, sorted.
    pub chosen: &'a [usize],
    /// The budget that chose them; `None` if the user did.
    pub budget: Option<usize>,
}

impl Report<'_> {
    /// The page up to its details.
    pub fn start(&self) -> Page {
        let rows = self.statistics.rows();
        let counters = rows.iter().map(|row| json!([row.key(), row.value, row.description]));
        let functions =
            self.functions.iter().enumerate().map(|(index, it)| it.to_json(self.chosen.binary_search(&index).is_ok()));
        let properties =
            self.functions.first().iter().flat_map(|it| &it.properties).map(|&(name, _)| name).collect::<Vec<_>>();
        let overview = json!({
            "input": self.input,
            "flags": self.flags,
            "version": env!("CARGO_PKG_VERSION"),
            "budget": self.budget,
            "counters": counters.collect::<Vec<_>>(),
            "passes": self.timings.rows().iter().map(|(pass, time)| json!([pass, time.as_secs_f64()])).collect::<Vec<_>>(),
            "propertyNames": properties,
            "functions": functions.collect::<Vec<_>>(),
        });

        let mut page = Page(head(self.input, "script-src 'unsafe-inline'; "));
        page.0 += "<noscript>This report needs JavaScript.</noscript>\n";
        page.add_data("overview", &overview.to_string());
        page
    }
}

/// A report that is being put together.
pub struct Page(String);

impl Page {
    /// Adds the result of [`crate::detail`] for the function at `index`.
    pub fn add_detail(&mut self, index: usize, json: &str) {
        self.add_data(&format!("detail-{index}"), json);
    }

    fn add_data(&mut self, id: &str, json: &str) {
        let _ = write!(self.0, "<script type=\"application/json\" id=\"{id}\">");
        // No name can end the element, or start a comment in it.
        for piece in json.split_inclusive('<') {
            let is_risky = self.0.ends_with('<') && piece.starts_with(['/', '!']);
            if is_risky {
                self.0.replace_range(self.0.len() - 1.., "\\u003c");
            }
            self.0 += piece;
        }
        self.0 += "</script>\n";
    }

    pub fn finish(self) -> String {
        let mut html = self.0;
        // The modules share one scope, so their top-level names differ.
        html += "<script type=\"module\">\n";
        let mut in_import = false;
        for line in MODULES.iter().flat_map(|module| module.lines()) {
            if in_import || line.starts_with("import ") {
                in_import = !line.ends_with(';');
            } else {
                let _ = writeln!(html, "{}", line.strip_prefix("export ").unwrap_or(line));
            }
        }
        html + "</script>\n"
    }
}

/// Everything before the content. The page may load nothing, and run only what `policy` allows.
pub(crate) fn head(title: &str, policy: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; {policy}style-src 'unsafe-inline'; img-src data:\">\n\
         <link rel=\"icon\" href=\"data:,\">\n<title>{} · limpid</title>\n<style>\n{}</style>\n<body>\n",
        escape_html(title),
        include_str!("../web/style.css"),
    )
}
