//! Reads the rules in `rules/`, whose notation `docs/groove.md` describes.

use crate::rule::{Role, Rule};
use indexmap::IndexMap;
use scoopc_ir::Runtime;

const COMMON: [&str; 6] = [
    include_str!("../rules/patterns.rules"),
    include_str!("../rules/values.rules"),
    include_str!("../rules/calls.rules"),
    include_str!("../rules/reservations.rules"),
    include_str!("../rules/scheduling.rules"),
    include_str!("../rules/errors.rules"),
];
const FIFO: &str = include_str!("../rules/fifo.rules");

fn queueing(runtime: Runtime) -> &'static [&'static str] {
    match runtime {
        Runtime::Rq => &[FIFO, include_str!("../rules/rq.rules")],
        Runtime::Qoq => &[FIFO, include_str!("../rules/qoq.rules")],
        Runtime::Bag => &[include_str!("../rules/bag.rules")],
    }
}

/// All the rules of a run-time model.
pub(crate) fn rules(runtime: Runtime) -> Vec<Rule> {
    let texts = COMMON.iter().chain(queueing(runtime));
    parse(texts.flat_map(|text| text.lines()))
        .unwrap_or_else(|fault| panic!("the built-in rules are ill-formed: {fault}"))
}

/// A line, with the lines that are indented below it.
struct Block<'t> {
    words: Vec<&'t str>,
    body: Vec<Block<'t>>,
}

fn blocks<'t>(lines: &[&'t str]) -> Vec<Block<'t>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let outermost = lines.first().map_or(0, |line| indent(line));
    lines
        .chunk_by(|_, next| indent(next) > outermost)
        .map(|chunk| Block {
            words: chunk[0].split_whitespace().collect(),
            body: blocks(&chunk[1..]),
        })
        .collect()
}

fn parse<'t>(lines: impl Iterator<Item = &'t str>) -> Result<Vec<Rule>, String> {
    let is_content = |line: &&str| !matches!(line.trim_start().chars().next(), None | Some('#'));
    let blocks = blocks(&lines.filter(is_content).collect::<Vec<_>>());
    let mut priorities = &[][..];
    let mut patterns = Patterns::new();
    let mut rules = Vec::new();
    for Block { words, body } in &blocks {
        match &words[..] {
            ["priorities", names @ ..] => priorities = names,
            ["pattern", name, parameters @ ..] => {
                patterns.insert(name, (parameters, body));
            }
            ["rule", name, priority] => {
                let rank = priorities.iter().rev().position(|known| known == priority);
                let rank = rank.ok_or(format!("{name} has an unknown priority"))?;
                rules.push((Rule::new(name, Some(rank)), body));
            }
            ["condition", name] => rules.push((Rule::new(name, None), body)),
            _ => return Err(format!("cannot read `{}`", words.join(" "))),
        }
    }
    let build = |(mut rule, body): (Rule, &Vec<Block>)| {
        expand(&mut rule, body, &[], &patterns)
            .map_err(|fault| format!("in {}, {fault}", rule.name))
            .map(|()| rule)
    };
    rules.into_iter().map(build).collect()
}

/// The parameters and the body of each pattern.
type Patterns<'t> = IndexMap<&'t str, (&'t [&'t str], &'t [Block<'t>])>;

fn expand(
    rule: &mut Rule,
    body: &[Block],
    bindings: &[(&str, &str)],
    patterns: &Patterns,
) -> Result<(), String> {
    for block in body {
        let substitute = |line: String, (name, value): &(&str, &str)| line.replace(name, value);
        let line = bindings.iter().fold(block.words.join(" "), substitute);
        let words: Vec<&str> = line.split(' ').collect();
        match words[..] {
            ["use", name, ref arguments @ ..] => {
                let fitting = patterns
                    .get(name)
                    .filter(|(parameters, _)| parameters.len() == arguments.len());
                let (parameters, body) = fitting.ok_or(format!("no pattern fits `{line}`"))?;
                let pairs = parameters.iter().copied().zip(arguments.iter().copied());
                expand(rule, body, &pairs.collect::<Vec<_>>(), patterns)?;
            }
            [quantifier @ ("forall" | "forall+")] => {
                rule.quantify(quantifier == "forall+", |rule| {
                    expand(rule, &block.body, bindings, patterns)
                })?;
            }
            [prefix @ ("let" | "test"), node, ref expression @ ..] => {
                let label = format!("{prefix}:{}", expression.join(" "));
                rule.edge(Role::Keep, node, label, node)?;
            }
            ["del", node] if !node.contains(':') => rule.delete(node)?,
            ["del", ref path @ ..] => add_path(rule, Role::Delete, path)?,
            ["new", ref path @ ..] => add_path(rule, Role::Create, path)?,
            ["not", ref path @ ..] => add_path(rule, Role::Forbid, path)?,
            _ => add_path(rule, Role::Keep, &words)?,
        }
    }
    Ok(())
}

/// The role goes to the path's edges and flags, and to the nodes that it declares.
fn add_path(rule: &mut Rule, role: Role, path: &[&str]) -> Result<(), String> {
    let (mut last, mut arrow) = ("", None);
    for word in path {
        if let Some(flag) = word.strip_prefix('+') {
            rule.edge(role, last, format!("flag:{flag}"), last)?;
        } else if word.starts_with(['-', '<']) {
            arrow = Some(*word);
        } else {
            let node = match word.split_once(':') {
                Some((name, ty)) => rule.node(role, name, ty).map(|()| name)?,
                None => word,
            };
            if let Some(arrow) = arrow.take() {
                let between = |start, end| arrow.strip_prefix(start)?.strip_suffix(end);
                let (from, label, to) = match (between("-", "->"), between("<-", "-")) {
                    (Some(label), _) => (last, label, node),
                    (_, Some(label)) => (node, label, last),
                    _ => return Err(format!("`{arrow}` is no arrow")),
                };
                rule.edge(role, from, label.to_owned(), to)?;
            }
            last = node;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn mistakes_are_named() {
        for (line, fault) in [
            ("p -lock-> q", "in r, q is not declared"),
            ("p:Frame", "in r, p is declared twice"),
            ("use missing p", "in r, no pattern fits `use missing p`"),
            ("p -lock- p", "in r, `-lock-` is no arrow"),
        ] {
            let text = format!("priorities only\nrule r only\n  p:Processor\n  {line}");
            assert_eq!(super::parse(text.lines()).err().as_deref(), Some(fault));
        }
    }
}
