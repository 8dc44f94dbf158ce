//! The types that `typedef` defines: grammars of connected graphs, after Yoshimoto and Ueda's
//! CSLMNtal.

use super::Compiled;
use crate::World;
use crate::symbols::{Datum, Functor};
use foldhash::HashMap;
use scoopc_ir::graph::{self, Item, Typedef};

pub struct Shape {
    pub name: String,
    pub arity: usize,
    pub productions: Vec<Production>,
}

/// Its first links are those of the type.
pub struct Production {
    pub links: usize,
    pub parts: Vec<Part>,
}

/// Link `n` has the ends `2n` and `2n + 1`. A link of the type has only the first in a production.
#[derive(Clone)]
pub struct Part {
    pub form: Form,
    pub ends: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Atom(Datum),
    /// Any atom with one link, or any with this functor.
    Unary(Option<Functor>),
    Ground,
    /// Its two links are one.
    Wire,
    Shape(usize),
}

fn built_in(name: &str) -> Option<Form> {
    Some(match name {
        "int" => Form::Unary(Some(Functor::INT)),
        "float" => Form::Unary(Some(Functor::FLOAT)),
        "string" => Form::Unary(Some(Functor::TEXT)),
        "hlink" => Form::Unary(Some(Functor::HYPERLINK)),
        "unary" => Form::Unary(None),
        "ground" => Form::Ground,
        _ => return None,
    })
}

/// A checker's types hide those of its model.
pub fn find(shapes: &[Shape], name: &str) -> Option<usize> {
    shapes.iter().rposition(|shape| shape.name == name)
}

pub fn define(world: &mut World, types: &[Typedef]) -> Compiled<()> {
    let first = world.shapes.len();
    for Typedef { head, .. } in types {
        let name = head.symbol();
        let is_reserved = built_in(name).is_some() || ["new", "uniq"].contains(&name);
        if is_reserved || find(&world.shapes[first..], name).is_some() {
            return Err(head.place.error(format!("`{name}` is already a guard")));
        }
        world.shapes.push(Shape {
            name: name.to_owned(),
            arity: head.links.len(),
            productions: Vec::new(),
        });
    }
    for (index, typedef) in (first..).zip(types) {
        for written in &typedef.productions {
            let production = production(world, &typedef.head.links, written)?;
            world.shapes[index].productions.push(production);
        }
    }
    Ok(())
}

/// Each part with the names of its links.
fn parts<'r>(world: &mut World, written: &'r graph::Rule) -> Compiled<Vec<(Form, &'r [String])>> {
    let (mut parts, mut contexts) = (Vec::new(), HashMap::default());
    for item in &written.head {
        match item {
            Item::Atom(atom) if atom.symbol() == "=" && atom.links.len() == 2 => {
                parts.push((Form::Wire, &atom.links[..]))
            }
            Item::Atom(atom) => {
                let datum = world.symbols.datum(&atom.name, atom.links.len());
                parts.push((Form::Atom(datum), &atom.links[..]));
            }
            Item::Context(context) if contexts.insert(&context.name, context).is_none() => {}
            _ => {
                let message = "a type holds only atoms, and contexts of different names";
                return Err(written.place.error(message));
            }
        }
    }
    for atom in &written.guard {
        let name = atom.symbol();
        let links = match &atom.links[..] {
            [only] if let Some(context) = contexts.remove(only) => &context.links,
            _ => &atom.links,
        };
        let defined = find(&world.shapes, name).map(|it| (Form::Shape(it), world.shapes[it].arity));
        match defined.or(built_in(name).map(|form| (form, 1))) {
            Some((form, arity)) if arity == links.len() => parts.push((form, links)),
            _ => {
                return Err(atom
                    .place
                    .error(format!("`{name}/{}` is no type", links.len())));
            }
        }
    }
    match contexts.values().min_by_key(|context| context.place.start) {
        Some(context) => Err(context.place.error("this context needs a type after `:-`")),
        None => Ok(parts),
    }
}

fn production(world: &mut World, own: &[String], written: &graph::Rule) -> Compiled<Production> {
    // Each link with its number, and how often it has occurred. The type itself counts once.
    let mut links: HashMap<&str, (usize, usize)> = HashMap::default();
    links.extend(
        own.iter()
            .enumerate()
            .map(|(number, name)| (name.as_str(), (number, 1))),
    );
    let mut all = Vec::new();
    for (form, names) in parts(world, written)? {
        let mut ends = Vec::new();
        for name in names {
            let next = links.len();
            let (number, count) = links.entry(name).or_insert((next, 0));
            *count += 1;
            ends.push(2 * *number + usize::from(*count == 1));
        }
        all.push(Part { form, ends });
    }
    let takes_atom = |part: &Part| !matches!(part.form, Form::Shape(_) | Form::Wire);
    let is_wire = own.len() == 2 && all.iter().all(|part| part.form == Form::Wire);
    let fault = if links.values().any(|&(_, count)| count != 2) {
        "each link of the type must occur once in here, and each other link twice"
    } else if !is_connected(&all) {
        "the parts of a type must be connected"
    } else if !is_wire && !all.iter().any(takes_atom) {
        "this needs an atom, unless it only joins the two links of the type"
    } else {
        let links = links.len();
        return Ok(Production { links, parts: all });
    };
    Err(written.place.error(fault))
}

fn is_connected(parts: &[Part]) -> bool {
    let mut owners = HashMap::default();
    for (index, part) in parts.iter().enumerate() {
        owners.extend(part.ends.iter().map(|&end| (end, index)));
    }
    let (mut pending, mut is_met) = (vec![0], vec![false; parts.len().max(1)]);
    while let Some(index) = pending.pop().filter(|_| !parts.is_empty()) {
        if !std::mem::replace(&mut is_met[index], true) {
            pending.extend(
                parts[index]
                    .ends
                    .iter()
                    .filter_map(|end| owners.get(&(end ^ 1))),
            );
        }
    }
    !is_met.contains(&false)
}
