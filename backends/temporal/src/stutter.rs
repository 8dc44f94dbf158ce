//! Decides whether a small automaton is blind to repeated states, as reductions need.
//!
//! It is, exactly if a letter and the same letter twice can replace each other in every context:
//! in the prefix of a lasso, and in its cycle. Words act on the automaton in finitely many ways,
//! so all contexts can be tried.

use crate::Automaton;
use indexmap::IndexSet;
use scoopc_ir::cap_reached;
use std::hash::Hash;

const MAX_ATOMS: usize = 8;
/// The most products that building one closure may take.
const MAX_EFFORT: usize = 50_000;

type States = u64;

/// How a word acts. Per state: where it can lead, and where it can through an accepting edge.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Profile(Vec<(States, States)>);

impl Profile {
    fn from(&self, states: States) -> (States, States) {
        let rows = self
            .0
            .iter()
            .enumerate()
            .filter(|(state, _)| states >> state & 1 == 1);
        rows.fold((0, 0), |all, (_, row)| (all.0 | row.0, all.1 | row.1))
    }

    fn then(&self, next: &Profile) -> Profile {
        let row = |&(reached, accepted): &(States, States)| {
            let onward = next.from(reached);
            (onward.0, onward.1 | next.from(accepted).0)
        };
        Profile(self.0.iter().map(row).collect())
    }

    fn states_where(&self, test: impl Fn(usize, (States, States)) -> bool) -> States {
        self.0
            .iter()
            .enumerate()
            .map(|(state, &row)| States::from(test(state, row)) << state)
            .sum()
    }

    fn leading_to(&self, targets: States) -> States {
        self.states_where(|_, row| row.0 & targets != 0)
    }

    /// The states that accept the word repeated for ever.
    fn accepting_for_ever(&self) -> States {
        let mut powers = self.clone();
        loop {
            let longer = powers.then(&powers).0.into_iter().zip(&powers.0);
            let more = Profile(
                longer
                    .map(|(new, old)| (new.0 | old.0, new.1 | old.1))
                    .collect(),
            );
            if more == powers {
                return powers
                    .leading_to(powers.states_where(|state, row| row.1 >> state & 1 == 1));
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
    let profile = |letter| {
        let add = |row: (States, States), (target, promises): (u32, u64)| {
            (
                row.0 | 1 << target,
                row.1 | States::from(promises == 0) << target,
            )
        };
        Profile(
            (0..automaton.states.len() as u32)
                .map(|state| automaton.moves(state, letter).fold((0, 0), add))
                .collect(),
        )
    };
    let letters: IndexSet<Profile> = (0..1 << automaton.atoms.len()).map(profile).collect();
    let words = closure(letters.iter().cloned(), &letters, Profile::then)?;
    let pasts = closure([1_u64], &letters, |&states, letter| letter.from(states).0)?;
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
