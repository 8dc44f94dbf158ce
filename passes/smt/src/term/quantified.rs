//! Formulas about all cells of an array, without a quantifier for the solver.
//!
//! One variable stands for every index, and no command mentions it. A conclusion that is proved with it left free holds
//! for all its values. A premise may be used with any terms in its place.

use super::{Bounds, Operator, Sort, Symbol, Term, Terms};
use indexmap::IndexSet;

const MAX_INSTANCES: usize = 8;

impl Terms {
    pub fn any_index(&self) -> Symbol {
        let known = self.0.borrow().any_index;
        known.unwrap_or_else(|| {
            let symbol = self.declare("$index", Sort::Int, Bounds::NONE);
            *self.0.borrow_mut().any_index.insert(symbol)
        })
    }

    pub fn is_quantified(&self, formula: Term) -> bool {
        let known = self.0.borrow().any_index;
        known.is_some_and(|index| self.mentions(formula, index))
    }

    /// The arrays that the terms read, each with an address.
    pub fn cells_read(&self, terms: impl IntoIterator<Item = Term>) -> IndexSet<[Term; 2]> {
        let parts = terms.into_iter().flat_map(|term| self.subterms(term));
        let cells = parts.filter_map(|part| self.operands(part, Operator::Select));
        cells.map(|cell| [cell[0], cell[1]]).collect()
    }

    /// A premise, and what it says of these cells.
    pub fn with_instances(&self, premise: Term, cells: &IndexSet<[Term; 2]>) -> Term {
        if !self.is_quantified(premise) {
            return premise;
        }
        let (index, mut values) = (self.any_index(), IndexSet::new());
        for [array, pattern] in self.cells_read([premise]) {
            let addresses = cells.iter().filter(|cell| cell[0] == array);
            values.extend(addresses.filter_map(|&[_, address]| self.index_at(pattern, address)));
        }
        let instance =
            |value| self.substitute(premise, |symbol| (symbol == index).then_some(value));
        self.and(
            values
                .into_iter()
                .take(MAX_INSTANCES)
                .map(instance)
                .chain([premise]),
        )
    }

    /// A guess at the index for which the pattern is this address.
    fn index_at(&self, pattern: Term, address: Term) -> Option<Term> {
        let index = self.var(self.any_index());
        let stride = Some(self.linear(pattern).coefficient(index)).filter(|&stride| stride != 0)?;
        let start = self.sub(pattern, self.scale(index, stride));
        let distance = self.linear(self.sub(address, start));
        let whole = distance
            .summands
            .iter()
            .filter(|(_, factor)| factor % stride == 0);
        let elements = whole.map(|&(part, factor)| (part, factor / stride));
        Some(self.sum(elements, distance.constant / stride))
    }
}
