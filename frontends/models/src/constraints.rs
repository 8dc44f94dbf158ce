//! Bounds on named places, such as `p>=2,q=0`: MIST's notation, and that of `--init`.

use crate::Result;
use crate::names::Names;
use crate::scanner::Scanner;
use scoopc_ir::net::{Count, Initial, Marking, Net, OMEGA, Place, Target};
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
            interval(scanner)?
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

/// What a name may have besides letters and digits, outside braces.
pub(crate) const NAME_MARKS: &[u8] = b"_'.-";

/// Reads `[least,most]`.
pub(crate) fn interval(scanner: &mut Scanner) -> Result<(Count, Count)> {
    scanner.expect("[")?;
    let least = scanner.number()?;
    scanner.expect(",")?;
    let most = scanner.number()?;
    scanner.expect("]")?;
    Ok((least, most))
}

/// The net's initial markings, changed for the places that the text mentions.
pub fn initial(text: &str, net: &Net) -> Result<Initial> {
    let (scanner, names) = (&mut Scanner::new(text, false), Names::new(net));
    let mut bounds = Bounds::default();
    loop {
        let start = scanner.position();
        let place = names.place(&scanner.name(NAME_MARKS)?);
        bounds.read(
            place.map_err(|fault| scanner.error_since(start, fault))?,
            scanner,
        )?;
        if !scanner.eat(",") {
            break;
        }
    }
    scanner.expect_end()?;
    bounds
        .into_initial(net.initial.clone())
        .ok_or_else(|| scanner.error_since(0, NO_MARKING))
}
