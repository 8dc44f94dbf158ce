//! The markup that the reader knows. Skipping any other could change what the net does.

use super::{content, fault};
use crate::Result;
use roxmltree::Node;

const ARCS: [&str; 4] = ["arc", "inputArc", "outputArc", "inhibitorArc"];

/// What a child or an attribute is to the reader.
enum Markup {
    /// It is read, and has markup of its own.
    Object,
    /// It is read, and may stand only once.
    Value,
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
        (_, "id") | ("net", "type") | ("place", "initialMarking") => Markup::Value,
        ("referencePlace" | "referenceTransition", "ref") => Markup::Value,
        ("arc", "source" | "target" | "inscription" | "weight" | "type" | "arctype") => {
            Markup::Value
        }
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

/// Refuses all that is unknown in the element or below it.
pub fn check(node: Node) -> Result<()> {
    let element = node.tag_name().name();
    let unsupported = |name: &str| format!("`{name}` in `{element}` is not supported");
    for attribute in node
        .attributes()
        .filter(|attribute| attribute.namespace().is_none())
    {
        match markup(element, attribute.name()) {
            Markup::Value | Markup::Ignored => {}
            Markup::Off(value) if attribute.value().trim() == value => {}
            _ => return Err(fault(node, unsupported(attribute.name()))),
        }
    }
    let mut values = Vec::new();
    for child in node.children().filter(Node::is_element) {
        let name = child.tag_name().name();
        match markup(element, name) {
            Markup::Object => check(child)?,
            Markup::Value if values.contains(&name) => {
                return Err(fault(child, format!("`{name}` is given twice")));
            }
            Markup::Value => {
                values.push(name);
                check(child)?;
            }
            Markup::Ignored => {}
            Markup::Off(value) if content(child) == value => {}
            Markup::Off(_) | Markup::Unknown => return Err(fault(child, unsupported(name))),
        }
    }
    Ok(())
}
