//! A trace as a program: heads of loops, and the stretches between them.

use indexmap::IndexSet;
use scoopc_smt::{Command, Refutation, Set, Symbol, Term, Terms};
use std::collections::BTreeSet;
use std::hash::Hash;
use std::ops::Range;

pub struct Stretch {
    /// None for the start of the trace, and for its end.
    pub from: Option<usize>,
    pub to: Option<usize>,
    /// Where the trace first takes it.
    pub steps: Range<usize>,
    /// All its steps in one.
    pub command: Command,
}

#[derive(Default)]
pub struct Head {
    /// The positions of the commands before which the trace is here.
    pub visits: Vec<usize>,
    pub live: BTreeSet<Symbol>,
    /// The variables that are written between its visits.
    pub changing: BTreeSet<Symbol>,
}

pub struct Loops<'c> {
    pub commands: &'c [Command],
    pub heads: Vec<Head>,
    pub stretches: Vec<Stretch>,
    /// Cells of arrays that count as variables.
    pub fixed_cells: Vec<Term>,
}

impl Head {
    pub fn span(&self) -> Range<usize> {
        self.visits[0]..self.visits[self.visits.len() - 1]
    }
}

/// Each step has inputs of its own.
fn compose(terms: &Terms, commands: &[Command]) -> Command {
    let steps = commands.iter().zip(0..);
    steps.fold(Command::default(), |all, (next, step)| {
        let own = |symbol| {
            if next.inputs.contains(&symbol) {
                terms.copy(symbol, step)
            } else {
                symbol
            }
        };
        all.then(terms, &next.renamed(terms, own))
    })
}

impl<'c> Loops<'c> {
    /// None if no state recurs.
    pub fn of<S: Eq + Hash>(terms: &Terms, commands: &'c [Command], states: &[S]) -> Option<Self> {
        let (mut heads, mut since_head) = (IndexSet::new(), Set::default());
        for state in states {
            if heads.contains(state) || !since_head.insert(state) {
                heads.insert(state);
                since_head.clear();
            }
        }
        (!heads.is_empty()).then(|| Loops::with_heads(terms, commands, states, &heads))
    }

    /// With every state as a head, so that each stretch is one command.
    pub fn in_single_steps<S: Eq + Hash>(
        terms: &Terms,
        commands: &'c [Command],
        states: &[S],
    ) -> Self {
        Loops::with_heads(terms, commands, states, &IndexSet::from_iter(&states[1..]))
    }

    fn with_heads<S: Eq + Hash>(
        terms: &Terms,
        commands: &'c [Command],
        states: &[S],
        heads: &IndexSet<&S>,
    ) -> Self {
        let mut loops = Loops {
            commands,
            heads: heads.iter().map(|_| Head::default()).collect(),
            stretches: Vec::new(),
            fixed_cells: Vec::new(),
        };
        let visits = states.iter().enumerate();
        let visits = visits.filter_map(|(at, state)| Some((at, Some(heads.get_index_of(state)?))));
        let mut start = 0;
        let mut from = None;
        let mut seen = Set::default();
        for (end, to) in visits.chain([(commands.len(), None)]) {
            for &head in to.iter() {
                loops.heads[head].visits.push(end);
            }
            if seen.insert((from, to, &commands[start..end])) {
                loops.stretches.push(Stretch {
                    from,
                    to,
                    steps: start..end,
                    command: compose(terms, &commands[start..end]),
                });
            }
            (start, from) = (end, to);
        }
        for head in &mut loops.heads {
            head.changing = commands[head.span()]
                .iter()
                .flat_map(Command::writes)
                .collect();
        }
        loops.find_live_variables(terms);
        loops
    }

    fn find_live_variables(&mut self, terms: &Terms) {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for Stretch {
                from, to, command, ..
            } in self.stretches.iter().rev()
            {
                let Some(from) = *from else { continue };
                let later = to.iter().flat_map(|&to| &self.heads[to].live);
                let values = later.map(|&symbol| command.after(terms, terms.var(symbol)));
                for term in Vec::from_iter(values.chain(command.guard.iter().copied())) {
                    for symbol in terms
                        .symbols(term)
                        .iter()
                        .filter(|symbol| !command.inputs.contains(symbol))
                    {
                        has_grown |= self.heads[from].live.insert(*symbol);
                    }
                }
            }
        }
    }

    /// Whether the refutation needs a value that a loop computes.
    pub fn matter_to(&self, terms: &Terms, refutation: &Refutation) -> bool {
        let steps = self.heads.iter().flat_map(Head::span);
        steps.map(|step| &refutation.commands[step]).any(|weak| {
            let is_input = |value| {
                terms
                    .as_symbol(value)
                    .is_some_and(|symbol| weak.inputs.contains(&symbol))
            };
            weak.updates.iter().any(|&(_, value)| !is_input(value))
        })
    }
}
