//! Predicates as users write them: a formula on each line, and comments after `#` or `//`.

use crate::learn::normal_forms;
use crate::vocabulary::Predicate;
use scoopc_flat::{Model, TemplateId};
use scoopc_smt::{Set, Symbol, SyntaxError, Term};
use std::cell::Cell;

/// A local variable needs no `routine::` before its name, and stands for that of every thread
/// that has one. A formula gives a predicate for each of its comparisons, but one between two
/// threads is kept whole.
pub fn parse_predicates(model: &Model, text: &str) -> Result<Vec<Term>, SyntaxError> {
    let (mut predicates, mut start) = (Vec::new(), 0);
    let live = model.locations.values().flat_map(|location| &location.live);
    let live: Set<Symbol> = live.copied().collect();
    for line in text.split_inclusive('\n') {
        // A `#` within a name numbers an object.
        let starts_comment =
            |&(at, _): &(usize, &str)| !line[..at].ends_with(char::is_alphanumeric);
        let comment = line
            .match_indices('#')
            .find(starts_comment)
            .map(|(start, _)| start);
        let code = &line[..comment
            .into_iter()
            .chain(line.find("//"))
            .min()
            .unwrap_or(line.len())];
        if !code.trim().is_empty() {
            let found =
                parse_line(model, &live, code).map_err(|SyntaxError { message, range }| {
                    let range = start + range.start..start + range.end;
                    SyntaxError { message, range }
                })?;
            predicates.extend(found);
        }
        start += line.len();
    }
    let mut seen = Set::default();
    predicates.retain(|&predicate| seen.insert(predicate));
    Ok(predicates)
}

fn parse_line(model: &Model, live: &Set<Symbol>, code: &str) -> Result<Vec<Term>, SyntaxError> {
    let terms = &model.terms;
    let mut found = Vec::new();
    let mut errors = Vec::new();
    let mut is_read = false;
    for template in model.templates.keys() {
        // Inlining may have made several variables of one name. Each reading takes the next.
        let readings = Cell::new(1);
        for reading in (0..).take_while(|&reading| reading < readings.get()) {
            let resolve = |name: &str| {
                let all = variables_named(model, live, template, name);
                readings.set(readings.get().max(all.len()));
                let chosen = all.get(reading).or(all.last()).copied();
                chosen.ok_or_else(|| format!("no check depends on a variable `{name}`"))
            };
            let formula = match terms.parse_with(code, &resolve) {
                Ok(formula) => formula,
                Err(error) => {
                    errors.push(error);
                    break;
                }
            };
            is_read = true;
            for predicate in terms
                .conjuncts(formula)
                .into_iter()
                .flat_map(|part| normal_forms(model, part))
            {
                Predicate::new(model, predicate).map_err(|why| SyntaxError {
                    message: format!("this is no predicate: {why}"),
                    range: code.len() - code.trim_start().len()..code.trim_end().len(),
                })?;
                found.push(predicate);
            }
        }
    }
    match errors.into_iter().max_by_key(|error| error.range.start) {
        Some(furthest) if !is_read => Err(furthest),
        _ => Ok(found),
    }
}

/// The best matches among the shared variables and those of one template.
fn variables_named(
    model: &Model,
    live: &Set<Symbol>,
    template: TemplateId,
    name: &str,
) -> Vec<Symbol> {
    let last_part = name.rsplit("::").next().unwrap_or(name);
    let rank = |symbol: Symbol| {
        let full = model.terms.name(symbol);
        let numbered = full
            .rsplit_once('$')
            .filter(|(_, number)| number.parse::<u32>().is_ok());
        let plain = numbered.map_or(&*full, |(plain, _)| plain);
        let is_short = plain
            .strip_suffix(name)
            .is_some_and(|rest| rest.ends_with("::") || rest.ends_with('.'));
        let is_short = is_short || model.aliases.contains(&(last_part.to_owned(), symbol));
        let is_visible = model
            .template_of(symbol)
            .is_none_or(|owner| owner == template);
        let is_dead = !model.is_shared(symbol) && !live.contains(&symbol);
        let is_exact = &*full == name || plain == name;
        (is_visible && (is_exact || is_short)).then_some((is_dead, !is_exact))
    };
    let mut all = Vec::from_iter(model.owners.keys().filter_map(|&s| Some((rank(s)?, s))));
    all.sort_unstable();
    let best = all.first().map(|&(rank, _)| rank);
    all.iter()
        .filter(|&&(rank, _)| Some(rank) == best)
        .map(|&(_, symbol)| symbol)
        .collect()
}
