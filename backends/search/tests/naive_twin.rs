//! The checker, with all its caches and reductions, against a plain search of random systems.

mod peers;

use fastrand::Rng;
use scoopc_search::*;
use std::collections::{HashMap, HashSet};

/// Actors that step through small programs over the cells that they link to.
struct Automata {
    /// Per program and place: what to do.
    programs: Vec<Vec<Instruction>>,
    parts: Vec<Component<Part>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Part {
    Cell(u8),
    /// It has finished once its place is past its program.
    Actor {
        program: usize,
        place: usize,
    },
}

struct Instruction {
    link: usize,
    /// Per value of the cell: the alternatives.
    cases: Vec<Vec<Reaction>>,
}

#[derive(Clone, Copy)]
enum Reaction {
    Set { value: u8, place: usize },
    Fail,
}

fn random_instruction(random: &mut Rng, values: u8, place: usize, length: usize) -> Instruction {
    let next = if values == 3 && random.u8(..8) == 0 {
        random.usize(..length)
    } else {
        place + 1
    };
    let (shape, constant) = (random.u8(..12), random.u8(..values.min(5)));
    let set = |value| Reaction::Set { value, place: next };
    let case = |value: u8| match shape {
        0..=3 => vec![set((value + 1) % values)],
        4..=5 => vec![set(value)],
        6 => vec![set(constant)],
        7 if value == constant => vec![],
        8 if value == constant => vec![Reaction::Fail],
        9 => vec![set(value), set(constant)],
        10 if value == constant => vec![Reaction::Set {
            value,
            place: length,
        }],
        _ => vec![set(value)],
    };
    Instruction {
        link: random.usize(..2),
        cases: (0..values).map(case).collect(),
    }
}

fn random_system(random: &mut Rng) -> Automata {
    // With many values, counting cells outgrow what pairs of facts can bound.
    let values = [3, 3, 40][random.usize(..3)];
    let random_program = |random: &mut Rng| {
        let length = random.usize(1..=3);
        (0..length)
            .map(|place| random_instruction(random, values, place, length))
            .collect()
    };
    let programs: Vec<Vec<Instruction>> = (0..random.usize(1..=3))
        .map(|_| random_program(random))
        .collect();
    let cells = random.u32(1..=4);
    let mut parts = vec![
        Component {
            body: Part::Cell(0),
            links: vec![]
        };
        cells as usize
    ];
    for _ in 0..random.usize(2..=4) {
        let links = (0..2)
            .map(|_| Slot::from_u32(random.u32(..cells)).into())
            .collect();
        let fresh = Component {
            body: Part::Actor {
                program: random.usize(..programs.len()),
                place: 0,
            },
            links,
        };
        let twin = parts
            .last()
            .filter(|last| !last.links.is_empty() && random.bool())
            .cloned();
        parts.push(twin.unwrap_or(fresh));
    }
    Automata { programs, parts }
}

/// An actor, and which of its alternatives it takes.
type Label = (usize, usize);

impl Automata {
    fn instruction(&self, part: Part) -> Option<&Instruction> {
        let Part::Actor { program, place } = part else {
            return None;
        };
        self.programs[program].get(place)
    }

    /// The moves of a plain state; a fault has no successor.
    fn successors(&self, state: &[Part]) -> Vec<(Label, Option<Vec<Part>>)> {
        let mut all = Vec::new();
        for (actor, &part) in state.iter().enumerate() {
            let (Some(instruction), Part::Actor { program, .. }) = (self.instruction(part), part)
            else {
                continue;
            };
            let cell = self.parts[actor].links[instruction.link].slot.as_u32() as usize;
            let Part::Cell(value) = state[cell] else {
                unreachable!()
            };
            for (rank, reaction) in instruction.cases[value as usize].iter().enumerate() {
                let mut next = state.to_vec();
                if let Reaction::Set { value, place } = *reaction {
                    next[cell] = Part::Cell(value);
                    next[actor] = Part::Actor { program, place };
                }
                all.push((
                    (actor, rank),
                    matches!(reaction, Reaction::Set { .. }).then_some(next),
                ));
            }
        }
        all
    }

    fn reachable(&self, start: Vec<Part>) -> HashSet<Vec<Part>> {
        let (mut seen, mut pending) = (HashSet::new(), vec![start]);
        while let Some(state) = pending.pop() {
            if seen.insert(state.clone()) {
                pending.extend(
                    self.successors(&state)
                        .into_iter()
                        .filter_map(|(_, next)| next),
                );
            }
        }
        seen
    }

    /// The states in which an actor is busy and can never move again. A fault ends every wait.
    fn stuck_states(&self, states: &HashSet<Vec<Part>>, actor: usize) -> HashSet<Vec<Part>> {
        let moves: HashMap<_, _> = states
            .iter()
            .map(|state| (state, self.successors(state)))
            .collect();
        let mut stuck: HashSet<_> = states
            .iter()
            .filter(|state| self.instruction(state[actor]).is_some())
            .cloned()
            .collect();
        loop {
            let before = stuck.clone();
            let stays = |(label, next): &(Label, Option<Vec<Part>>)| {
                label.0 != actor && next.as_ref().is_some_and(|next| before.contains(next))
            };
            stuck.retain(|state| moves[state].iter().all(stays));
            if stuck.len() == before.len() {
                return stuck;
            }
        }
    }
}

impl TransitionSystem for Automata {
    type Body = Part;
    type Label = Label;
    type Fault = ();

    fn initial(&self) -> Vec<Component<Part>> {
        self.parts.clone()
    }

    fn role(&self, part: &Part) -> Role {
        match (*part, self.instruction(*part)) {
            (Part::Actor { program, place }, Some(_)) => Role::of(Activity::Ready {
                site: (8 * program + place) as u64,
            }),
            _ => Role {
                pinned: true,
                ..Role::of(Activity::Idle)
            },
        }
    }

    fn moves(&self, actor: Slot, view: &mut View<Self>) -> Moves<Self> {
        let (&part, links) = view.read(actor).unwrap();
        let (Some(instruction), Part::Actor { program, .. }) = (self.instruction(part), part)
        else {
            unreachable!()
        };
        let cell = links[instruction.link].slot;
        let Some((&Part::Cell(value), _)) = view.read(cell) else {
            return vec![].into();
        };
        let to_move = |(rank, reaction): (usize, &Reaction)| {
            let effect = match *reaction {
                Reaction::Fail => Effect::Fault(()),
                Reaction::Set { value, place } => Effect::Write(vec![
                    (
                        cell,
                        Component {
                            body: Part::Cell(value),
                            links: vec![],
                        },
                    ),
                    (
                        actor,
                        Component {
                            body: Part::Actor { program, place },
                            links: links.to_vec(),
                        },
                    ),
                ]),
            };
            Move {
                label: (actor.as_u32() as usize, rank),
                effect,
                progress: vec![actor],
            }
        };
        instruction.cases[value as usize]
            .iter()
            .enumerate()
            .map(to_move)
            .collect::<Vec<_>>()
            .into()
    }
}

#[test]
fn verdicts_counts_and_traces_match_a_plain_search() {
    let mut safe = 0;
    let mut reduced = 0;
    let mut symmetric = 0;
    for seed in 0..1500 {
        let system = random_system(&mut Rng::with_seed(seed));
        let start: Vec<Part> = system.parts.iter().map(|part| part.body).collect();
        let states = system.reachable(start.clone());
        let can_fail = states.iter().any(|state| {
            system
                .successors(state)
                .iter()
                .any(|(_, next)| next.is_none())
        });
        let stuck: Vec<_> = (0..start.len())
            .map(|actor| system.stuck_states(&states, actor))
            .collect();
        for (reduce, finds_deadlocks) in [
            (Reduce::Never, true),
            (Reduce::Always, true),
            (Reduce::Always, false),
        ] {
            let is_bad =
                can_fail || finds_deadlocks && stuck.iter().any(|states| !states.is_empty());
            let options = Options {
                reduce,
                finds_deadlocks,
                jobs: 1 + seed as usize % 2,
                ..Options::default()
            };
            // Without random runs, it is the spread search that has to find a violation.
            let members = [1, 1, 2, 3][seed as usize / 2 % 4];
            let runs_at_random = members == 1 || seed % 5 == 0;
            let mut answers = peers::check(
                &vec![&system; members],
                Options {
                    runs_at_random,
                    ..options
                },
            );
            let (outcome, statistics) = answers.swap_remove(seed as usize % members);
            match outcome {
                Outcome::Exhausted => {
                    assert!(!is_bad, "seed {seed}: wrongly safe under {options:?}");
                    assert!(
                        reduce != Reduce::Never || statistics.states == states.len() as u64,
                        "seed {seed}"
                    );
                    safe += 1;
                    reduced += u32::from(statistics.partial_order);
                    symmetric += u32::from(statistics.symmetry);
                }
                Outcome::Violated(Trace { labels, violation }) => {
                    let take = |state: Option<Vec<Part>>, label: &Label| {
                        system
                            .successors(&state.unwrap())
                            .into_iter()
                            .find(|(step, _)| *step == *label)
                            .unwrap()
                            .1
                    };
                    match (violation, labels.iter().fold(Some(start.clone()), take)) {
                        (Violation::Fault(()), None) => {}
                        (Violation::Deadlock(slots), Some(end)) => {
                            assert!(
                                slots
                                    .iter()
                                    .all(|slot| stuck[slot.as_u32() as usize].contains(&end)),
                                "seed {seed}"
                            );
                        }
                        _ => panic!("seed {seed}: the trace does not end as it says"),
                    }
                }
                Outcome::Incomplete(limit) => panic!("seed {seed}: {limit:?}"),
            }
        }
    }
    assert!(
        safe > 1000 && reduced > 300 && symmetric > 300,
        "{safe} {reduced} {symmetric}"
    );
}

/// Large enough to fill tables, widen layouts and start threads.
#[test]
fn a_large_space_has_the_count_that_arithmetic_gives() {
    let counter = |place: usize| Instruction {
        link: 0,
        cases: vec![vec![Reaction::Set {
            value: 0,
            place: place + 1,
        }]],
    };
    for (actors, length, idle, jobs, members) in [
        (5, 9, 0, 1, 1),
        (5, 9, 0, 2, 1),
        (3, 40, 70, 2, 1),
        (5, 9, 0, 1, 3),
        (3, 40, 70, 2, 2),
    ] {
        let mut parts = vec![
            Component {
                body: Part::Cell(0),
                links: vec![]
            };
            1 + idle
        ];
        let actor = Component {
            body: Part::Actor {
                program: 0,
                place: 0,
            },
            links: vec![Slot::from_u32(0).into()],
        };
        parts.extend(vec![actor; actors]);
        let system = Automata {
            programs: vec![(0..length).map(counter).collect()],
            parts,
        };
        let options = Options {
            reduce: Reduce::Never,
            jobs,
            ..Options::default()
        };
        let (outcome, statistics) = peers::check(&vec![&system; members], options).remove(0);
        assert!(matches!(outcome, Outcome::Exhausted));
        let Statistics {
            states,
            transitions,
            final_states,
            ..
        } = statistics;
        let (places, actors) = (length as u64 + 1, actors as u32);
        assert_eq!(states, places.pow(actors));
        assert_eq!(
            transitions,
            u64::from(actors) * (places - 1) * places.pow(actors - 1)
        );
        assert_eq!(final_states, 1);
    }
}

#[test]
fn members_with_different_systems_prove_nothing() {
    let counter = |first: u8| Automata {
        programs: Vec::new(),
        parts: vec![Component {
            body: Part::Cell(first),
            links: vec![],
        }],
    };
    for (outcome, _) in peers::check(&[&counter(0), &counter(1)], Options::default()) {
        assert!(matches!(outcome, Outcome::Incomplete(_)));
    }
}
