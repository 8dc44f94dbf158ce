//! The variables and conditions of an `.ecf`.

use super::element::Element;
use super::normalized;
use crate::Files;
use crate::error::{Error, Result as Outcome, bail};
use foldhash::HashMap;
use regex_lite::Regex;
use std::path::{Path, PathBuf};

/// The release of EiffelStudio that conditions are read for.
const COMPILER_VERSION: [u32; 4] = [25, 2, 0, 0];

/// What the application decides for the conditions of all its libraries.
#[derive(Clone, Default)]
pub struct Build {
    pub platform: String,
    pub void_safety: String,
    pub variables: HashMap<String, String>,
}

pub struct Variables<'f> {
    /// By name in lower case. They come before the application's, and those before the environment's.
    pub declared: HashMap<String, String>,
    pub build: &'f Build,
    pub files: &'f dyn Files,
}

pub fn regex(pattern: &str, element: &Element) -> Outcome<Regex> {
    let invalid = |error| Error::at(element.pos, format!("invalid regular expression: {error}"));
    Regex::new(pattern).map_err(invalid)
}

impl Variables<'_> {
    fn value(&self, name: &str) -> Option<String> {
        let key = name.to_lowercase();
        let declared = self.declared.get(&key).or(self.build.variables.get(&key));
        let own_folder = (key == "ecf_config_path").then(|| ".".to_owned());
        own_folder
            .or(declared.cloned())
            .or_else(|| self.files.variable(name))
            .or_else(|| {
                // As in EiffelStudio, each of these stands in for the one before.
                let next = match key.as_str() {
                    "eiffel_library" => "ISE_LIBRARY",
                    "ise_library" => "ISE_EIFFEL",
                    _ => return None,
                };
                self.value(next)
            })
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

    /// The path in an attribute. `$|` stands for `parent`, the folder of the enclosing cluster.
    pub fn path(&self, element: &Element, attribute: &str, parent: &Path) -> Outcome<PathBuf> {
        let written = element.get(attribute).unwrap_or(".");
        let (base, rest) = match written.strip_prefix("$|") {
            Some(rest) => (parent, rest.trim_start_matches(['/', '\\'])),
            None => (element.folder.as_path(), written),
        };
        match self.expand(rest) {
            Ok(path) => Ok(normalized(&base.join(path.replace('\\', "/")))),
            Err(name) => bail!(element.pos, "the variable `{name}` has no value"),
        }
    }

    /// Does an element apply? With conditions, one of them must hold.
    pub fn enables(&self, element: &Element) -> Outcome<bool> {
        let mut enables = None;
        for condition in element.all("condition") {
            let mut holds = true;
            for part in &condition.children {
                holds &= self.holds(part)?;
            }
            enables = enables.max(Some(holds));
        }
        Ok(enables.unwrap_or(true))
    }

    /// Conditions are read for a SCOOP workbench build, whatever the host.
    fn holds(&self, part: &Element) -> Outcome<bool> {
        let actual = match part.name.as_str() {
            "platform" => &self.build.platform,
            "void_safety" => &self.build.void_safety,
            "build" => "workbench",
            "concurrency" => "scoop",
            "multithreaded" => "true",
            "dotnet" | "dynamic_runtime" => "false",
            "version" => return is_in_range(part),
            "custom" => return self.holds_custom(part),
            _ => return Ok(true),
        };
        let lists = |all: &str| {
            all.split_whitespace()
                .any(|it| it.eq_ignore_ascii_case(actual))
        };
        Ok(part.get("value").is_none_or(lists) && !part.get("excluded_value").is_some_and(lists))
    }

    fn holds_custom(&self, part: &Element) -> Outcome<bool> {
        let applications = self.build.variables.get(&part.word("name")).cloned();
        let actual = applications.or_else(|| self.value(part.get("name")?));
        let actual = actual.unwrap_or_default();
        let matches = |pattern: &str| match part.get("match") {
            None | Some("case-sensitive") => Ok(pattern == actual),
            Some("case-insensitive") => Ok(pattern.to_lowercase() == actual.to_lowercase()),
            Some("regexp") => Ok(regex(pattern, part)?.is_match(&actual)),
            Some("wildcard") => {
                let literal = regex_lite::escape(pattern);
                let pattern = literal.replace("\\*", ".*").replace("\\?", ".");
                Ok(regex(&format!("^{pattern}$"), part)?.is_match(&actual))
            }
            Some(other) => bail!(part.pos, "there is no `match` of the kind `{other}`"),
        };
        Ok(part.get("value").map_or(Ok(true), matches)?
            && !part.get("excluded_value").map_or(Ok(false), matches)?)
    }
}

fn is_in_range(condition: &Element) -> Outcome<bool> {
    let bound = |attribute| -> Outcome<Option<[u32; 4]>> {
        let Some(text) = condition.get(attribute) else {
            return Ok(None);
        };
        let mut version = [0; 4];
        for (number, part) in version.iter_mut().zip(text.split('.')) {
            let invalid = |_| Error::at(condition.pos, format!("`{text}` is no version"));
            *number = part.parse().map_err(invalid)?;
        }
        Ok(Some(version))
    };
    Ok(condition.get("type") == Some("compiler")
        && bound("min")?.is_none_or(|min| min <= COMPILER_VERSION)
        && bound("max")?.is_none_or(|max| COMPILER_VERSION <= max))
}
