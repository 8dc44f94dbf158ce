//! The markup that the reader knows. Skipping any other could change what the net does.

use super::content;
use crate::Result;
use crate::xml::{child, fault};
use roxmltree::Node;

const ARCS: [&str; 4] = ["arc", "inputArc", "outputArc", "inhibitorArc"];
/// Its attributes, such as `xml:lang` and `xsi:schemaLocation`, are about the document.
const W3C: &str = "http://www.w3.org/";

/// What a child or an attribute is to the reader.
enum Markup {
    /// It is read, and has markup of its own.
    Object,
    /// It is read, and may stand only once.
    Value,
    /// It is read, and is never a child.
    Attribute,
    /// Nothing in it bears on which markings can be reached.
    Ignored,
    /// An extension, with the value that switches it off.
    Off(&'static str),
    Unknown,
}

/// The standard's names, then those of TAPAAL and PIPE. TAPAAL has attributes where others have
/// children, so both are looked up here.
fn markup(element: &str, name: &str) -> Markup {
    let element = if is_arc(element) { "arc" } else { element };
    match (element, name) {
        (_, "name" | "graphics" | "toolspecific") => Markup::Ignored,
        ("pnml", "net") => Markup::Object,
        ("net" | "page", "page" | "place" | "transition") => Markup::Object,
        ("net" | "page", "referencePlace" | "referenceTransition") => Markup::Object,
        ("net" | "page", _) if is_arc(name) => Markup::Object,
        (_, "id") | ("net", "type") | ("arc", "source" | "target") => Markup::Attribute,
        ("place", "initialMarking") => Markup::Value,
        ("referencePlace" | "referenceTransition", "ref") => Markup::Attribute,
        ("arc", "inscription" | "weight" | "type" | "arctype") => Markup::Value,
        ("initialMarking" | "inscription" | "weight" | "type" | "arctype", "text" | "value") => {
            Markup::Value
        }

        (_, "positionX" | "positionY" | "nameOffsetX" | "nameOffsetY") => Markup::Ignored,
        (_, "displayName") | ("transition", "angle" | "player") => Markup::Ignored,
        ("place", "invariant") => Markup::Off("< inf"),
        ("transition", "urgent") => Markup::Off("false"),

        ("net", "labels" | "token") | ("arc", "arcpath") => Markup::Ignored,
        ("transition", "orientation" | "rate" | "infiniteServer") => Markup::Ignored,
        ("place", "capacity") => Markup::Off("0"),
        ("transition", "priority") => Markup::Off("1"),
        ("transition", "timed") | ("arc", "tagged") => Markup::Off("false"),
        _ => Markup::Unknown,
    }
}

pub fn is_arc(element: &str) -> bool {
    ARCS.contains(&element)
}

fn own_text<'d>(node: Node<'d, 'd>) -> Option<Node<'d, 'd>> {
    let is_blank = |text: &Node| text.text().is_none_or(|it| it.trim().is_empty());
    node.children()
        .filter(Node::is_text)
        .find(|it| !is_blank(it))
}

/// Refuses all that is unknown in the element or below it.
pub fn check_object(node: Node) -> Result<()> {
    match own_text(node) {
        Some(text) => Err(fault(
            text,
            format!("text in `{}` is not supported", node.tag_name().name()),
        )),
        None => check(node),
    }
}

/// Of the ways to state a value, only one is read.
fn check_single_value(annotation: Node) -> Result<()> {
    let holders = ["text", "value"].into_iter();
    let children = holders.clone().filter_map(|name| child(annotation, name));
    let mut values = Vec::from_iter(children.map(content));
    values.extend(
        holders
            .filter_map(|name| annotation.attribute(name))
            .map(str::to_owned),
    );
    values.extend(
        own_text(annotation)
            .and_then(|it| it.text())
            .map(|it| it.trim().to_owned()),
    );
    if values.iter().any(|value| *value != values[0]) {
        let name = annotation.tag_name().name();
        return Err(fault(
            annotation,
            format!("`{name}` has two different values"),
        ));
    }
    Ok(())
}

fn check(node: Node) -> Result<()> {
    let element = node.tag_name().name();
    let unsupported = |name: &str| format!("`{name}` in `{element}` is not supported");
    for attribute in node.attributes() {
        match markup(element, attribute.name()) {
            _ if attribute.namespace().is_some_and(|it| it.starts_with(W3C)) => {}
            _ if attribute.namespace().is_some() => {
                return Err(fault(node, unsupported(attribute.name())));
            }
            Markup::Attribute | Markup::Value | Markup::Ignored => {}
            Markup::Off(value) if attribute.value().trim() == value => {}
            _ => return Err(fault(node, unsupported(attribute.name()))),
        }
    }
    let mut values = Vec::new();
    for child in node.children().filter(Node::is_element) {
        let name = child.tag_name().name();
        match markup(element, name) {
            Markup::Object => check_object(child)?,
            Markup::Value if values.contains(&name) => {
                return Err(fault(child, format!("`{name}` is given twice")));
            }
            Markup::Value => {
                values.push(name);
                check(child)?;
                check_single_value(child)?;
            }
            Markup::Ignored => {}
            Markup::Off(value) if content(child) == value => check_single_value(child)?,
            Markup::Attribute | Markup::Off(_) | Markup::Unknown => {
                return Err(fault(child, unsupported(name)));
            }
        }
    }
    Ok(())
}
