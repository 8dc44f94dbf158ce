//! Place/transition nets in PNML. Places and transitions are known by their `id`, and also by their
//! `name`.

mod markup;

use crate::builder::{Arc, Builder};
use crate::scanner::Scanner;
use crate::xml::{self, MAX_DEPTH, child, fault, text_of};
use crate::{NOT_UTF8, Result};
use foldhash::HashMap;
use roxmltree::Node;
use scoopc_ir::net::{Count, Net, Notes, Place};

#[derive(Clone, Copy)]
enum Named<'d> {
    Place(Place),
    Transition(usize),
    Reference(&'d str),
}

pub fn read(text: &str) -> Result<Net> {
    let document = xml::parse(text)?;
    let mut notes = Notes::default();
    let mut net = Builder::default();
    let mut nodes = HashMap::default();
    let mut arcs = Vec::new();
    let (mut line, mut counted) = (1, 0);
    let net_element = the_net(document.root_element())?;
    markup::check_object(document.root_element())?;
    for node in objects(net_element) {
        line += text[counted..node.range().start].matches('\n').count() as u32;
        counted = node.range().start;
        let named = match node.tag_name().name() {
            "place" => {
                let place = net.place(attribute(node, "id")?);
                net.places[place.index()] = number(node, &["initialMarking"])?.unwrap_or(0);
                Named::Place(place)
            }
            "transition" => Named::Transition(net.transition(attribute(node, "id")?, line)),
            "referencePlace" | "referenceTransition" => Named::Reference(attribute(node, "ref")?),
            name if markup::is_arc(name) => {
                arcs.push(node);
                continue;
            }
            _ => continue,
        };
        match (named, alias(node)) {
            (Named::Place(place), Some(name)) => notes.place_aliases.push((name, place)),
            (Named::Transition(index), Some(name)) => notes.transition_aliases.push((name, index)),
            _ => {}
        }
        if nodes.insert(attribute(node, "id")?, named).is_some() {
            return Err(fault(node, "this id is used twice"));
        }
    }
    for arc in arcs {
        let ends = (end(arc, "source", &nodes)?, end(arc, "target", &nodes)?);
        let (kind, place, transition) = match (ends, arc_kind(arc)?) {
            ((Named::Place(p), Named::Transition(t)), kind) => (kind.unwrap_or(Arc::Input), p, t),
            ((Named::Transition(t), Named::Place(p)), None) => (Arc::Output, p, t),
            (_, None) => return Err(fault(arc, "an arc must join a place and a transition")),
            _ => {
                return Err(fault(
                    arc,
                    "this kind of arc must lead from a place to a transition",
                ));
            }
        };
        let wanted = match arc.tag_name().name() {
            "inputArc" => Some(Arc::Input),
            "outputArc" => Some(Arc::Output),
            _ => None,
        };
        if wanted.is_some_and(|wanted| wanted != kind) {
            return Err(fault(arc, "this arc is not of the kind that its tag says"));
        }
        let weight = number(arc, &["inscription", "weight"])?.unwrap_or(1);
        net.arc(kind, place, transition, weight)
            .map_err(|message| fault(arc, message))?;
    }
    Ok(Net {
        notes,
        ..net.finish()
    })
}

/// Its `name`, where that differs from its `id`.
fn alias(node: Node) -> Option<String> {
    let name = node.attribute("name").map(str::to_owned);
    let name = name.or_else(|| child(node, "name").map(content))?;
    (node.attribute("id") != Some(&name) && !name.contains(char::REPLACEMENT_CHARACTER))
        .then_some(name)
}

fn attribute<'d>(node: Node<'d, 'd>, name: &str) -> Result<&'d str> {
    match node.attribute(name) {
        Some(value) if value.contains(char::REPLACEMENT_CHARACTER) => Err(fault(node, NOT_UTF8)),
        Some(value) => Ok(value),
        None => Err(fault(node, format!("the attribute `{name}` is missing"))),
    }
}

fn the_net<'d>(root: Node<'d, 'd>) -> Result<Node<'d, 'd>> {
    let mut nets = root.children().filter(|node| node.has_tag_name("net"));
    let (Some(net), None) = (nets.next(), nets.next()) else {
        return Err(fault(root, "expected exactly one `net` in here"));
    };
    let kind = net.attribute("type").unwrap_or("").to_lowercase();
    if ["symmetric", "highlevel", "hlpn"]
        .iter()
        .any(|k| kind.contains(k))
    {
        Err(fault(
            net,
            "coloured nets are not supported: unfold it first",
        ))
    } else {
        Ok(net)
    }
}

/// The children of a net and of its pages, in the order of the text.
fn objects<'d>(net: Node<'d, 'd>) -> impl Iterator<Item = Node<'d, 'd>> {
    net.descendants().skip(1).filter(move |node| {
        let mut containers = node.ancestors().skip(1).take_while(|&outer| outer != net);
        node.is_element() && containers.all(|outer| outer.has_tag_name("page"))
    })
}

/// What an annotation says. Editors put it in `text` or in `value`.
fn content(annotation: Node) -> String {
    let holder = child(annotation, "text").or(child(annotation, "value"));
    let stated = annotation.attribute("value").map(str::to_owned);
    stated.unwrap_or_else(|| text_of(holder.unwrap_or(annotation)))
}

/// All that the node states under these names, as attributes or as children, must agree.
fn stated<'d>(node: Node<'d, 'd>, names: &[&str]) -> Result<Option<(Node<'d, 'd>, String)>> {
    let mut found = Vec::new();
    for &name in names {
        found.extend(
            node.attribute(name)
                .map(|value| (node, value.trim().to_owned())),
        );
        found.extend(child(node, name).map(|annotation| (annotation, content(annotation))));
    }
    if found.iter().any(|(_, value)| *value != found[0].1) {
        return Err(fault(
            node,
            format!("`{}` has two different values", names[0]),
        ));
    }
    Ok(found.pop())
}

fn number(node: Node, names: &[&str]) -> Result<Option<Count>> {
    let Some((holder, text)) = stated(node, names)? else {
        return Ok(None);
    };
    let digits = text.strip_prefix("Default,").unwrap_or(&text).trim();
    let digits = digits.strip_prefix('+').unwrap_or(digits);
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(fault(holder, "expected a number"));
    }
    let count = Scanner::new(digits, false).number();
    count
        .map(Some)
        .map_err(|error| fault(holder, error.message))
}

/// None for an ordinary arc.
fn arc_kind(arc: Node) -> Result<Option<Arc>> {
    let kind = stated(arc, &["type", "arctype"])?.map(|(_, kind)| kind);
    match (arc.tag_name().name(), kind.as_deref()) {
        ("inhibitorArc", None) | (_, Some("inhibitor")) => Ok(Some(Arc::Inhibitor)),
        ("inhibitorArc", Some(_)) => {
            Err(fault(arc, "this arc is not of the kind that its tag says"))
        }
        (_, None | Some("normal")) => Ok(None),
        (_, Some("test" | "read")) => Ok(Some(Arc::Test)),
        (_, Some("reset")) => Ok(Some(Arc::Reset)),
        (_, Some(other)) => Err(fault(
            arc,
            format!("arcs of type `{other}` are not supported"),
        )),
    }
}

fn end<'d>(arc: Node<'d, 'd>, side: &str, nodes: &HashMap<&str, Named<'d>>) -> Result<Named<'d>> {
    let mut id = attribute(arc, side)?;
    for _ in 0..MAX_DEPTH {
        match nodes.get(id) {
            Some(Named::Reference(next)) => id = next,
            Some(&named) => return Ok(named),
            None => return Err(fault(arc, format!("there is no node `{id}`"))),
        }
    }
    Err(fault(arc, "its references lead to no place or transition"))
}
