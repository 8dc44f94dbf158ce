//! What a language or an engine adds to a report.

use indicatif::HumanCount;
use serde::Serialize;
use serde_json::{Map, Value};

/// It serialises as its sections.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Details {
    /// Objects for the JSON report, by name.
    #[serde(flatten)]
    pub sections: Map<String, Value>,
    /// For the text report: the state that the trace starts from.
    #[serde(skip)]
    pub start: Option<String>,
    /// Paragraphs that follow the trace.
    #[serde(skip)]
    pub remarks: Vec<String>,
    /// Lines among the statistics.
    #[serde(skip)]
    pub figures: Vec<String>,
}

impl Details {
    /// Adds the fields of an object to the section of this name.
    pub fn with_section(mut self, name: &str, fields: impl Serialize) -> Details {
        self.extend_section(name.to_owned(), serde_json::json!(fields));
        self
    }

    pub fn with_figure(mut self, line: String) -> Details {
        self.figures.push(line);
        self
    }

    pub fn merge(&mut self, later: Details) {
        for (name, fields) in later.sections {
            self.extend_section(name, fields);
        }
        self.start = later.start.or(self.start.take());
        self.remarks.extend(later.remarks);
        self.figures.extend(later.figures);
    }

    fn extend_section(&mut self, name: String, fields: Value) {
        match (self.sections.entry(name).or_insert(Value::Null), fields) {
            (Value::Object(section), Value::Object(fields)) => section.extend(fields),
            (section, fields) => *section = fields,
        }
    }
}

/// Such as "1 rule" or "1,024 rules".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", HumanCount(count as u64))
}
