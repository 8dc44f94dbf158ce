//! A text form for many terms, in which a large part stands once however often it occurs.

use super::SyntaxError;
use crate::{Bounds, Map, Set, Symbol, Term, Terms};
use serde::{Deserialize, Serialize};

/// A part of a larger size gets a name.
const MAX_INLINE: u32 = 100;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    /// Names, and what they stand for in the texts after them.
    pub parts: Vec<(String, String)>,
    pub terms: Vec<String>,
}

impl Terms {
    pub fn list(&self, terms: &[Term]) -> Listing {
        let is_large = |&part: &Term| self.size(part) > MAX_INLINE;
        let large = terms
            .iter()
            .flat_map(|&term| self.subterms(term))
            .filter(is_large);
        let mut large = Vec::from_iter(Set::from_iter(large));
        // A term is made after its parts.
        large.sort_unstable();
        let (mut listing, mut names) = (Listing::default(), Map::<Term, Term>::default());
        let show = |term, names: &Map<Term, Term>| {
            let name = |part| {
                names
                    .get(&part)
                    .copied()
                    .or((!is_large(&part)).then_some(part))
            };
            self.show(self.rewrite(term, &name))
        };
        for part in large {
            let name = self.declare("$part", self.sort(part), Bounds::NONE);
            listing
                .parts
                .push((self.name(name).to_string(), show(part, &names)));
            names.insert(part, self.var(name));
        }
        listing.terms = terms.iter().map(|&term| show(term, &names)).collect();
        listing
    }

    /// The inverse of [`Terms::list`]. An error comes with the text that has it.
    pub fn read<'l>(&self, listing: &'l Listing) -> Result<Vec<Term>, (&'l str, SyntaxError)> {
        // The texts may speak of it.
        self.any_index();
        let (mut names, mut values) = (Map::<&str, Symbol>::default(), Map::default());
        let read = |text: &'l str, names: &Map<&str, Symbol>, values: &Map<Symbol, Term>| {
            let resolve = |name: &str| {
                names
                    .get(name)
                    .map_or_else(|| self.variable(name), |&term| Ok(term))
            };
            let term = self
                .parse_as(None, text, &resolve)
                .map_err(|error| (text, error))?;
            Ok(self.substitute(term, |symbol| values.get(&symbol).copied()))
        };
        for (name, text) in &listing.parts {
            let value = read(text, &names, &values)?;
            let symbol = self.declare("$read", self.sort(value), Bounds::NONE);
            names.insert(name, symbol);
            values.insert(symbol, value);
        }
        listing
            .terms
            .iter()
            .map(|text| read(text, &names, &values))
            .collect()
    }
}
