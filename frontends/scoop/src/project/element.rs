//! The XML of an `.ecf`, held to its schema.

use crate::error::{Error, Pos, Result, bail};
use crate::model::{Origin, System};
use roxmltree::{Document, Node};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The XML parser recurses on elements.
const MAX_NESTING: usize = 64;

const OPTION: &str = "cat_call_detection class debug full_class_checking is_attached_by_default \
    is_obsolete_iteration is_obsolete_routine_type is_void_safe manifest_array_type \
    msil_application_optimize namespace optimize profile syntax syntax_level trace void_safety warning";
const CLUSTER: &str = "class_option cluster condition file_rule mapping option override overrides \
    renaming tests uses visible";
const TARGET: &str = "assembly capability cluster external_cflag external_include external_library \
    external_linker_flag external_make external_object external_resource file_rule library mapping \
    namespace option override post_compile_action pre_compile_action precompile root setting tests \
    variable version";
const CONDITION: &str = "build concurrency custom dotnet dynamic_runtime multithreaded platform \
    version void_safety";

/// The attributes and the children that an element may have, in any version of the format. None
/// for one that cannot change which classes there are or what they do.
fn schema(element: &str) -> Option<(&'static str, &'static str)> {
    Some(match element {
        "system" => ("library_target name readonly uuid", "target"),
        "redirection" => ("location message uuid", ""),
        "target" => ("abstract extends extends_location name", TARGET),
        "root" => ("all_classes class cluster feature", ""),
        "cluster" | "override" | "tests" => {
            ("hidden location name prefix readonly recursive", CLUSTER)
        }
        "library" => (
            "location name prefix readonly use_application_options",
            "class_option condition option renaming visible",
        ),
        "option" | "class_option" => (OPTION, "assertions debug warning"),
        "debug" => ("enabled name", ""),
        "file_rule" => ("", "condition exclude include"),
        "exclude" | "include" => ("", ""),
        "setting" | "variable" => ("name value", ""),
        "mapping" | "renaming" => ("new_name old_name", ""),
        "overrides" | "uses" => ("group", ""),
        "capability" => ("", "catcall_detection code concurrency void_safety"),
        "condition" => ("", CONDITION),
        "concurrency" | "void_safety" => ("excluded_value support use value", ""),
        "build" | "dotnet" | "dynamic_runtime" | "multithreaded" | "platform" => {
            ("excluded_value value", "")
        }
        "custom" => ("excluded_value match name value", ""),
        "version" => (
            "build company copyright major max min minor product release trademark type",
            "",
        ),
        _ => return None,
    })
}

pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Rc<Element>>,
    pub text: String,
    pub pos: Pos,
    /// That of its file, which its locations start from.
    pub folder: PathBuf,
    /// The `N` of its file's format `1-N-0`.
    pub version: u32,
}

impl Element {
    /// The root element of a file.
    pub fn read(path: &Path, system: &mut System) -> Result<Rc<Element>> {
        let (text, file) = system.read_file(path, Origin::User)?;
        let at = |offset: usize| Pos {
            file,
            offset: offset as u32,
            ..Pos::default()
        };
        if nesting(text) > MAX_NESTING {
            bail!(at(0), "elements nest over {MAX_NESTING} deep");
        }
        let document = Document::parse(text).map_err(|error| {
            let lines = text
                .split_inclusive('\n')
                .take(error.pos().row as usize - 1);
            let start: usize = lines.map(str::len).sum();
            let column = text[start..]
                .char_indices()
                .nth(error.pos().col as usize - 1);
            let offset = start + column.map_or(0, |(index, _)| index);
            Error::at(at(offset), format!("malformed XML: {error}"))
        })?;
        let root = document.root_element();
        if !matches!(root.tag_name().name(), "system" | "redirection") {
            bail!(
                at(root.range().start),
                "expected a `system` or a `redirection`"
            );
        }
        Element::of(root, path.parent().unwrap_or(Path::new("")), &at)
    }

    fn of(node: Node, folder: &Path, at: &dyn Fn(usize) -> Pos) -> Result<Rc<Element>> {
        let namespace = node.tag_name().namespace();
        let version = namespace.and_then(|name| name.rsplit('-').nth(1)?.parse().ok());
        let mut element = Element {
            name: node.tag_name().name().to_owned(),
            attributes: Vec::new(),
            children: Vec::new(),
            text: node.text().unwrap_or_default().trim().to_owned(),
            pos: at(node.range().start),
            folder: folder.to_owned(),
            version: version.unwrap_or(0),
        };
        let Some((attributes, children)) = schema(&element.name) else {
            return Ok(Rc::new(element));
        };
        let (parent, lists) = (&element.name, |all: &str, name| {
            all.split(' ').any(|it| it == name)
        });
        for attribute in node.attributes().filter(|it| it.namespace().is_none()) {
            let name = attribute.name();
            if !lists(attributes, name) {
                bail!(element.pos, "`{parent}` has no attribute `{name}`");
            }
            element
                .attributes
                .push((name.to_owned(), attribute.value().to_owned()));
        }
        for child in node.children().filter(Node::is_element) {
            let name = child.tag_name().name();
            if !lists(children, name) && !lists("description note", name) {
                bail!(
                    at(child.range().start),
                    "`{parent}` has no element `{name}`"
                );
            }
            element.children.push(Element::of(child, folder, at)?);
        }
        Ok(Rc::new(element))
    }

    pub fn get(&self, attribute: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|(name, _)| name == attribute);
        found.map(|(_, value)| value.as_str())
    }

    /// In lower case, and empty if it is absent.
    pub fn word(&self, attribute: &str) -> String {
        self.get(attribute).unwrap_or_default().to_lowercase()
    }

    pub fn flag(&self, attribute: &str) -> Option<bool> {
        self.get(attribute)
            .map(|value| value.eq_ignore_ascii_case("true") || value == "1")
    }

    pub fn all(&self, name: &'static str) -> impl DoubleEndedIterator<Item = &Rc<Element>> {
        self.children.iter().filter(move |child| child.name == name)
    }
}

/// How deeply the elements of a text nest, judging by its tags alone.
fn nesting(text: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for tag in text
        .split('<')
        .skip(1)
        .map(|rest| rest.split('>').next().unwrap_or(rest))
    {
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !tag.ends_with('/') {
            depth += 1;
        }
        deepest = deepest.max(depth);
    }
    deepest
}
