//! Bounds on named places, such as `p>=2,q=0`: MIST's notation, and that of the command line.

use crate::Result;
use crate::scanner::Scanner;
use scoopc_ir::net::{Count, Initial, Marking, OMEGA, Place, Places, Target};
use std::collections::BTreeMap;

/// The least and the most that each mentioned place may hold.
#[derive(Default)]
pub(crate) struct Bounds(BTreeMap<Place, (Count, Count)>);

impl Bounds {
    /// Reads the relation and the numbers that follow the name of `place`.
    pub fn read(&mut self, place: Place, scanner: &mut Scanner) -> Result<()> {
        let (least, most) = if scanner.eat(">=") {
            (scanner.number()?, OMEGA)
        } else if scanner.eat("<=") {
            (0, scanner.number()?)
        } else if scanner.eat("=") {
            scanner.number().map(|count| (count, count))?
        } else if scanner.eat_word("in") {
            scanner.expect("[")?;
            let least = scanner.number()?;
            scanner.expect(",")?;
            let most = scanner.number()?;
            scanner.expect("]")?;
            (least, most)
        } else {
            return Err(scanner.expected("`>=`, `<=`, `=` or `in`"));
        };
        let (lower, upper) = self.0.entry(place).or_insert((0, OMEGA));
        *lower = least.max(*lower);
        *upper = most.min(*upper);
        Ok(())
    }

    pub fn into_target(self) -> Target {
        let ceilings = self.0.iter().map(|(&place, &(_, most))| (place, most));
        Target {
            at_least: self.0.iter().map(|(&p, &(least, _))| (p, least)).collect(),
            at_most: ceilings.filter(|&(_, most)| most != OMEGA).collect(),
        }
    }

    /// `base` with these bounds in place of its own, unless they contradict each other.
    pub fn into_initial(self, base: Initial) -> Option<Initial> {
        let merged = |old: &Marking, side: fn(&(Count, Count)) -> Count| -> Marking {
            let kept = old.iter().filter(|(place, _)| !self.0.contains_key(place));
            kept.chain(self.0.iter().map(|(&place, bounds)| (place, side(bounds))))
                .collect()
        };
        let least = merged(&base.least, |&(least, _)| least);
        let most = merged(&base.most, |&(_, most)| most);
        most.covers(&least).then_some(Initial { least, most })
    }
}

pub(crate) const NO_MARKING: &str = "no marking meets these constraints";

fn conjunction(scanner: &mut Scanner, find: &impl Fn(&str) -> Option<Place>) -> Result<Bounds> {
    let mut bounds = Bounds::default();
    loop {
        let start = scanner.position();
        let name = scanner.name(b"_'.-")?;
        let unknown = || scanner.error_since(start, format!("there is no place `{name}`"));
        bounds.read(find(&name).ok_or_else(unknown)?, scanner)?;
        if !scanner.eat(",") {
            return Ok(bounds);
        }
    }
}

/// Alternatives, separated by `;` or by line breaks.
pub fn targets(text: &str, places: &Places) -> Result<Vec<Target>> {
    let (scanner, find) = (&mut Scanner::new(text, true), places.finder());
    let mut targets = Vec::new();
    while scanner.next_line() || targets.is_empty() {
        targets.push(conjunction(scanner, &find)?.into_target());
        if !scanner.eat(";") && !scanner.at_line_end() {
            return Err(scanner.expected("`,` or `;`"));
        }
    }
    Ok(targets)
}

/// `base`, changed for the places that the text mentions.
pub fn initial(text: &str, places: &Places, base: Initial) -> Result<Initial> {
    let scanner = &mut Scanner::new(text, false);
    let bounds = conjunction(scanner, &places.finder())?;
    scanner.expect_end()?;
    bounds
        .into_initial(base)
        .ok_or_else(|| scanner.error_since(0, NO_MARKING))
}
