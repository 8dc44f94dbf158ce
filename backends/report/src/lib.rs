//! A [`Report`] in its formats: text, JSON, HTML and SARIF. Also state graphs.

mod escape;
mod finding;
mod fingerprint;
mod fold;
mod graph;
mod page;
mod quote;
mod report;
mod rules;
mod sarif;
mod set_aside;
mod snippet;
mod text;

pub use escape::{escape_line, escape_lines};
pub use finding::{Finding, Party};
pub use graph::{GraphFormat, write_graph};
pub use report::{Report, Subject};
pub use set_aside::{Filter, SetAsideBy};

/// Whether a text is a page or a SARIF log that some version of scoopc has written.
pub fn is_report(text: &str) -> bool {
    page::is_page(text) || sarif::is_log(text)
}
