//! Decides whether a small automaton is blind to repeated states, as reductions need.
//!
//! It is, exactly if a letter and the same letter twice can replace each other in every context:
//! in the prefix of a lasso, and in its cycle. Words act on the automaton in finitely many ways,
//! so all contexts can be tried.

use crate::Automaton;
use crate::atom::Valuation;
use indexmap::IndexSet;
use scoopc_ir::cap_reached;
use std::hash::Hash;

const MAX_ATOMS: usize = 8;
/// The most products that building one closure may take.
const MAX_EFFORT: usize = 50_000;

type States = u64;

/// Where a word can lead from some states.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Targets {
    all: States,
    /// Through an accepting edge.
    accepted: States,
}

impl Targets {
    fn union(self, other: Targets) -> Targets {
        Targets {
            all: self.all | other.all,
            accepted: self.accepted | other.accepted,
        }
    }
}

/// How a word acts on each state.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Profile {
    rows: Vec<Targets>,
}

impl Profile {
    fn of_letter(automaton: &Automaton, letter: Valuation) -> Profile {
        let mut rows = vec![Targets::default(); automaton.states.len()];
        for (state, row) in (0..).zip(&mut rows) {
            for (target, promises) in automaton.moves(state, letter) {
                row.all |= 1 << target;
                row.accepted |= States::from(promises == 0) << target;
            }
        }
        Profile { rows }
    }

    fn from(&self, states: States) -> Targets {
        let mut targets = Targets::default();
        for (state, &row) in self.rows.iter().enumerate() {
            if states >> state & 1 == 1 {
                targets = targets.union(row);
            }
        }
        targets
    }

    fn then(&self, next: &Profile) -> Profile {
        let go_on = |row: &Targets| {
            let mut onward = next.from(row.all);
            onward.accepted |= next.from(row.accepted).all;
            onward
        };
        Profile {
            rows: self.rows.iter().map(go_on).collect(),
        }
    }

    fn states_where(&self, test: impl Fn(usize, Targets) -> bool) -> States {
        let rows = self.rows.iter().enumerate();
        rows.map(|(state, &row)| States::from(test(state, row)) << state)
            .sum()
    }

    fn leading_to(&self, targets: States) -> States {
        self.states_where(|_, row| row.all & targets != 0)
    }

    /// The states that accept the word repeated for ever.
    fn accepting_for_ever(&self) -> States {
        let mut powers = self.clone();
        loop {
            let mut more = powers.then(&powers);
            for (new, &old) in more.rows.iter_mut().zip(&powers.rows) {
                *new = new.union(old);
            }
            if more == powers {
                let on_cycles = powers.states_where(|state, row| row.accepted >> state & 1 == 1);
                return powers.leading_to(on_cycles);
            }
            powers = more;
        }
    }
}

/// All that `starts` lead to by steps on letters, unless that is too much.
fn closure<T: Eq + Hash>(
    starts: impl IntoIterator<Item = T>,
    letters: &IndexSet<Profile>,
    step: impl Fn(&T, &Profile) -> T,
) -> Option<IndexSet<T>> {
    let mut all = IndexSet::from_iter(starts);
    let mut done = 0;
    while done < all.len() {
        if all.len() * letters.len() > MAX_EFFORT {
            cap_reached(
                MAX_EFFORT,
                "steps to tell whether a never claim allows reductions",
            );
            return None;
        }
        let next: Vec<T> = letters
            .iter()
            .map(|letter| step(&all[done], letter))
            .collect();
        all.extend(next);
        done += 1;
    }
    Some(all)
}

/// None if the automaton is too large to tell, or has several acceptance sets.
pub(crate) fn is_invariant(automaton: &Automaton) -> Option<bool> {
    let promises = automaton
        .states
        .iter()
        .flatten()
        .fold(0_u64, |all, edge| all | edge.promises);
    if automaton.atoms.len() > MAX_ATOMS {
        cap_reached(MAX_ATOMS, "atoms in a never claim that allows reductions");
        return None;
    }
    if automaton.states.len() > States::BITS as usize {
        cap_reached(
            States::BITS,
            "states in a never claim that allows reductions",
        );
        return None;
    }
    if promises.count_ones() > 1 {
        return None;
    }
    let profile = |letter| Profile::of_letter(automaton, letter);
    let letters: IndexSet<Profile> = (0..1 << automaton.atoms.len()).map(profile).collect();
    let words = closure(letters.iter().cloned(), &letters, Profile::then)?;
    let pasts = closure([1_u64], &letters, |&states, letter| letter.from(states).all)?;
    let futures = closure(
        words.iter().map(Profile::accepting_for_ever),
        &letters,
        |&states, letter| letter.leading_to(states),
    )?;
    let alike = |a: States, b: States| {
        a == b || pasts.iter().all(|past| (past & a == 0) == (past & b == 0))
    };
    Some(letters.iter().all(|once| {
        let twice = once.then(once);
        let alike_for_ever =
            |a: &Profile, b: &Profile| alike(a.accepting_for_ever(), b.accepting_for_ever());
        futures
            .iter()
            .all(|&future| alike(once.leading_to(future), twice.leading_to(future)))
            && words
                .iter()
                .all(|rest| alike_for_ever(&once.then(rest), &twice.then(rest)))
    }))
}
