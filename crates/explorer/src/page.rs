//! Puts the page together: styles, data and code in one file.
//!
//! Data is JSON in inert `script` elements. A function's detail is parsed only when someone opens it.

use std::collections::BTreeMap;
use std::fmt::Write;

use limpid_observe::{Statistics, Timings};
use serde_json::json;

use crate::Summary;
use crate::names::escape_html;

macro_rules! modules {
    ($($name:literal)*) => { [$(include_str!(concat!("../web/", $name, ".js"))),*] };
}

/// Each after those that it imports.
const MODULES: &[&str] = &modules!("dom" "route" "data" "charts" "layout" "graph" "lines" "overview" "misses" "summary" "code" "flow" "dag" "reasons" "schedule" "main");

pub struct Report<'a> {
    /// The input's name.
    pub input: &'a str,
    /// The flags that it was compiled with.
    pub flags: &'a str,
    pub statistics: &'a Statistics,
    pub timings: &'a Timings,
    pub functions: &'a [Summary],
    /// The result of [`crate::detail`] for some of the functions, by index.
    pub details: &'a BTreeMap<usize, String>,
    /// The budget that chose them; `None` if the user did.
    pub budget: Option<usize>,
}

impl Report<'_> {
    pub fn to_html(&self) -> String {
        let rows = self.statistics.rows();
        let counters = rows.iter().map(|row| json!([row.key(), row.value, row.description]));
        let functions =
            self.functions.iter().enumerate().map(|(index, it)| it.to_json(self.details.contains_key(&index)));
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

        let mut html = head(self.input, "script-src 'unsafe-inline'; ");
        html += "<noscript>This report needs JavaScript.</noscript>\n";
        let details = self.details.iter().map(|(index, json)| (format!("detail-{index}"), json));
        for (id, json) in [("overview".to_owned(), &overview.to_string())].into_iter().chain(details) {
            // No name can end the element, or start a comment in it.
            let json = json.replace("</", "<\\/").replace("<!", "\\u003c!");
            let _ = writeln!(html, "<script type=\"application/json\" id=\"{id}\">{json}</script>");
        }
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
