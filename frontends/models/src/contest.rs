//! The property files of the Model Checking Contest: deadlock, cardinality, fireability and upper
//! bounds.

use crate::names::Names;
use crate::xml::{self, child, fault, text_of};
use crate::{Error, Result};
use roxmltree::Node;
use scoopc_ir::net::{Condition, Formula, Goal, Net, Place, Question};

pub fn read(text: &str, net: &Net) -> Result<Vec<Formula>> {
    let (document, names) = (xml::parse(text)?, Names::new(net));
    let root = document.root_element();
    if !root.has_tag_name("property-set") {
        return Err(fault(root, "expected a `property-set`"));
    }
    let properties = all_called(root, "property")?.into_iter();
    properties.map(|node| formula(node, &names)).collect()
}

fn elements<'d>(node: Node<'d, 'd>) -> Vec<Node<'d, 'd>> {
    node.children().filter(Node::is_element).collect()
}

fn unsupported(node: Node) -> Error {
    let name = node.tag_name().name();
    let known = "scoopc reads deadlock, cardinality, fireability and upper bounds";
    fault(node, format!("`{name}` is not supported here: {known}"))
}

fn operands<'d, const N: usize>(node: Node<'d, 'd>) -> Result<[Node<'d, 'd>; N]> {
    let name = node.tag_name().name();
    let wrong = |_| fault(node, format!("`{name}` takes exactly {N} of its operands"));
    elements(node).try_into().map_err(wrong)
}

/// The children, of which there must be some, and all with this name.
fn all_called<'d>(node: Node<'d, 'd>, name: &str) -> Result<Vec<Node<'d, 'd>>> {
    let all = elements(node);
    let stray = all.iter().copied().find(|it| !it.has_tag_name(name));
    match stray.or(all.is_empty().then_some(node)) {
        Some(stray) => Err(fault(stray, format!("expected a `{name}` here"))),
        None => Ok(all),
    }
}

fn formula(property: Node, names: &Names) -> Result<Formula> {
    let id = child(property, "id").map(text_of).unwrap_or_default();
    if id.is_empty() || id.contains(|c: char| c.is_whitespace() || c.is_control()) {
        return Err(fault(property, "a property needs an `id` of one word"));
    }
    let mut formulas = property.children().filter(|it| it.has_tag_name("formula"));
    let (Some(formula), None) = (formulas.next(), formulas.next()) else {
        return Err(fault(property, "a property needs exactly one `formula`"));
    };
    let [formula] = operands(formula)?;
    let question = question(formula, names)?;
    Ok(Formula { id, question })
}

fn question(node: Node, names: &Names) -> Result<Question> {
    let (is_existential, modality) = match node.tag_name().name() {
        "place-bound" => return places(node, names).map(Question::Bound),
        "exists-path" => (true, "finally"),
        "all-paths" => (false, "globally"),
        _ => return Err(unsupported(node)),
    };
    let [path] = operands(node)?;
    if !path.has_tag_name(modality) {
        return Err(unsupported(path));
    }
    let [state] = operands(path)?;
    let goal = goal(state, is_existential, names)?;
    Ok(match is_existential {
        true => Question::Reachable(goal),
        false => Question::Unreachable(goal),
    })
}

/// The markings in which the formula has this truth.
fn goal(node: Node, truth: bool, names: &Names) -> Result<Goal> {
    Ok(match node.tag_name().name() {
        "negation" => goal(operands::<1>(node)?[0], !truth, names)?,
        "deadlock" if truth => Goal::Deadlock,
        _ if truth => Goal::Condition(condition(node, names)?),
        _ => Goal::Condition(condition(node, names)?.negated()),
    })
}

fn condition(node: Node, names: &Names) -> Result<Condition> {
    let parts = || -> Result<Vec<Condition>> {
        let all = elements(node).into_iter();
        all.map(|part| condition(part, names)).collect()
    };
    let transitions = &names.net.transitions;
    Ok(match node.tag_name().name() {
        "true" => Condition::TRUE,
        "false" => Condition::FALSE,
        "negation" => condition(operands::<1>(node)?[0], names)?.negated(),
        "conjunction" => Condition::all(parts()?),
        "disjunction" => Condition::any(parts()?),
        "deadlock" => Condition::any(transitions.iter().map(Condition::enabled)).negated(),
        "is-fireable" => {
            let mut enabled = Vec::new();
            for named in all_called(node, "transition")? {
                let found = names.transition(&text_of(named));
                let index = found.map_err(|message| fault(named, message))?;
                enabled.push(Condition::enabled(&transitions[index]));
            }
            Condition::any(enabled)
        }
        "integer-le" => {
            let [smaller, larger] = operands(node)?;
            let ((less, low), (more, high)) = (sum(smaller, names)?, sum(larger, names)?);
            let terms = more.iter().map(|&place| (place, 1));
            let terms = terms.chain(less.iter().map(|&place| (place, -1)));
            Condition::at_least(terms, i128::from(low) - i128::from(high))
        }
        _ => return Err(unsupported(node)),
    })
}

/// The places that an integer counts, and its constant.
fn sum(node: Node, names: &Names) -> Result<(Vec<Place>, i64)> {
    match node.tag_name().name() {
        "tokens-count" => Ok((places(node, names)?, 0)),
        "integer-constant" => match text_of(node).parse() {
            Ok(constant) => Ok((Vec::new(), constant)),
            Err(_) => Err(fault(node, "expected a number of at most 63 bits")),
        },
        _ => Err(unsupported(node)),
    }
}

fn places(node: Node, names: &Names) -> Result<Vec<Place>> {
    let place = |named| (names.place(&text_of(named))).map_err(|message| fault(named, message));
    all_called(node, "place")?.into_iter().map(place).collect()
}
