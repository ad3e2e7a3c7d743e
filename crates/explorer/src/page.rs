//! Puts a page together: styles, data and code in one file.
//!
//! Data is JSON in inert `script` elements. A function's detail is parsed only when someone opens it.

use std::fmt::Write;

macro_rules! modules {
    ($($name:literal)*) => { [$(include_str!(concat!("../web/", $name, ".js"))),*] };
}

/// Each after those that it imports.
const SHARED_MODULES: &[&str] = &modules!("dom" "route" "theme" "changes");
const REPORT_MODULES: &[&str] = &modules!(
    "data" "charts" "layout" "graph" "lines" "values" "costs" "heat" "log" "overview" "misses" "summary" "code" "passes"
    "history"
    "flow" "dag" "reasons" "schedule" "live" "main"
);
const COMPARISON_MODULES: &[&str] = &modules!("comparison");

/// A page that is being put together.
pub struct Page(String);

impl Page {
    /// The page may load nothing, and connect only where `policy` allows.
    pub(crate) fn new(title: &str, policy: &str) -> Page {
        let title = title.replace('&', "&amp;").replace('<', "&lt;");
        Page(format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; {policy}\
             script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n\
             <link rel=\"icon\" href=\"data:,\">\n<title>{title} · limpid</title>\n<style>\n{}</style>\n<body>\n\
             <noscript>This page needs JavaScript.</noscript>\n",
            include_str!("../web/style.css"),
        ))
    }

    /// Adds the result of [`crate::detail`] for the function at `index`.
    pub fn add_detail(&mut self, index: usize, json: &str) {
        self.add_data(&format!("detail-{index}"), json);
    }

    /// Adds the result of [`crate::history`].
    pub fn add_history(&mut self, index: usize, json: &str) {
        self.add_data(&format!("history-{index}"), json);
    }

    pub(crate) fn add_data(&mut self, id: &str, json: &str) {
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
        self.with_code(REPORT_MODULES)
    }

    pub(crate) fn finish_comparison(self) -> String {
        self.with_code(COMPARISON_MODULES)
    }

    fn with_code(self, modules: &[&str]) -> String {
        let mut html = self.0;
        // The modules share one scope, so their top-level names differ.
        html += "<script type=\"module\">\n";
        let mut in_import = false;
        for line in SHARED_MODULES.iter().chain(modules).flat_map(|module| module.lines()) {
            if in_import || line.starts_with("import ") {
                in_import = !line.ends_with(';');
            } else {
                let _ = writeln!(html, "{}", line.strip_prefix("export ").unwrap_or(line));
            }
        }
        html + "</script>\n"
    }
}

/// A report without data, which asks the server that it came from. `flags` are those that it starts with.
pub fn live_page(input: &str, flags: &str) -> String {
    let mut page = Page::new(input, "connect-src 'self'; ");
    page.add_data("live", &serde_json::json!({"flags": flags}).to_string());
    page.finish()
}
