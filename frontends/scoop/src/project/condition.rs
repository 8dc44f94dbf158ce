//! The variables and conditions of an `.ecf`.

use crate::Files;
use foldhash::HashMap;
use roxmltree::Node;

pub fn children<'x>(
    parent: Node<'x, 'x>,
    name: &'static str,
) -> impl Iterator<Item = Node<'x, 'x>> {
    parent
        .children()
        .filter(move |child| child.tag_name().name() == name)
}

pub struct Variables<'f> {
    /// By name in lower case. They come before the environment's.
    pub declared: HashMap<String, String>,
    pub files: &'f dyn Files,
}

impl Variables<'_> {
    fn value(&self, name: &str) -> Option<String> {
        self.declared
            .get(&name.to_lowercase())
            .cloned()
            .or_else(|| self.files.variable(name))
    }

    /// Replaces `$NAME`, `${NAME}` and `$(NAME)`. The error is a name without a value.
    pub fn expand(&self, mut text: &str) -> Result<String, String> {
        let mut expanded = String::new();
        while let Some((before, after)) = text.split_once('$') {
            let (name, rest) = match after.strip_prefix(['{', '(']) {
                Some(inner) => inner.split_once(['}', ')']).unwrap_or((inner, "")),
                None => after.split_at(
                    after
                        .find(|c: char| !c.is_alphanumeric() && c != '_')
                        .unwrap_or(after.len()),
                ),
            };
            expanded += before;
            expanded += &self.value(name).ok_or(name)?;
            text = rest;
        }
        Ok(expanded + text)
    }

    /// Does an element apply? With conditions, one of them must hold.
    pub fn enables(&self, element: Node) -> bool {
        let mut conditions = children(element, "condition").peekable();
        conditions.peek().is_none()
            || conditions.any(|condition| condition.children().all(|part| self.holds(part)))
    }

    /// Conditions are read for a SCOOP workbench build on Unix, whatever the host.
    fn holds(&self, part: Node) -> bool {
        let actual = match part.tag_name().name() {
            "platform" => "unix".into(),
            "build" => "workbench".into(),
            "concurrency" => "scoop".into(),
            "multithreaded" => "true".into(),
            "dotnet" | "dynamic_runtime" => "false".into(),
            "custom" => part
                .attribute("name")
                .and_then(|name| self.value(name))
                .unwrap_or_default(),
            _ => return true,
        };
        let lists = |values: &str| {
            values == actual
                || values
                    .split_whitespace()
                    .any(|value| value.eq_ignore_ascii_case(&actual))
        };
        part.attribute("value").is_none_or(lists)
            && !part.attribute("excluded_value").is_some_and(lists)
    }
}
