//! The simplex method against Fourier and Motzkin's elimination, and traps against a trial of all
//! sets.

use super::simplex::{Answer, Simplex};
use super::traps::Traps;
use crate::evidence::keeps_marked;
use crate::reduce::Core;
use crate::work_counter::WorkCounter;
use fastrand::Rng;
use scoopc_ir::net::{Marking, Place, Transfer, Transition};

const PLACES: u32 = 5;

fn tokens(random: &mut Rng) -> Marking {
    let entries = 0..random.usize(1..4);
    entries
        .map(|_| (Place(random.u32(..PLACES)), random.u32(1..4)))
        .collect()
}

fn core(random: &mut Rng) -> Core {
    let transitions = (0..3).map(|_| Transition::plain(tokens(random), tokens(random)));
    Core {
        place_count: PLACES as usize,
        shared_count: 0,
        transitions: transitions.collect(),
        drains: Vec::new(),
        initial: tokens(random),
        targets: Vec::new(),
    }
}

fn is_feasible(core: &Core, goal: &Marking) -> bool {
    // Each row says that a constant and multiples of the three firing counts add up to at least 0.
    let difference = |a: &Marking, b: &Marking, p| i64::from(a.get(p)) - i64::from(b.get(p));
    let by_place = (0..PLACES).map(Place).map(|place| {
        let effect =
            |t: usize| difference(&core.transitions[t].post, &core.transitions[t].pre, place);
        [
            effect(0),
            effect(1),
            effect(2),
            difference(&core.initial, goal, place),
        ]
    });
    let mut rows: Vec<_> = by_place
        .chain([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]])
        .collect();
    for x in 0..3 {
        let mut without: Vec<_> = rows.iter().copied().filter(|row| row[x] == 0).collect();
        for up in rows.iter().filter(|row| row[x] > 0) {
            let downs = rows.iter().filter(|row| row[x] < 0);
            without.extend(
                downs.map(|down| std::array::from_fn(|i| up[x] * down[i] - down[x] * up[i])),
            );
        }
        rows = without;
    }
    rows.iter().all(|row| row[3] >= 0)
}

#[test]
fn the_simplex_method_agrees_with_elimination_from_any_basis() {
    let random = &mut Rng::with_seed(1);
    let mut work_counter = WorkCounter::new(&());
    let mut refuted = 0;
    work_counter.start_turn(u64::MAX / 2);
    for _ in 0..500 {
        let core = core(random);
        let mut simplex = Simplex::new(&core);
        for goal in (0..8).map(|_| tokens(random)) {
            match simplex.solve(&goal, &mut work_counter) {
                Ok(Answer::Feasible) => assert!(is_feasible(&core, &goal)),
                Ok(Answer::Refuted(bound)) => {
                    assert!(!is_feasible(&core, &goal) && bound.weigh(&goal) > bound.limit.into());
                    refuted += 1;
                }
                _ => panic!("no answer"),
            }
        }
    }
    assert!((500..3500).contains(&refuted), "{refuted}");
}

#[test]
fn shrinking_gives_the_union_of_all_traps_inside() {
    let random = &mut Rng::with_seed(2);
    for _ in 0..2000 {
        let mut core = core(random);
        core.transitions[0].transfers.push(Transfer {
            source: Place(random.u32(..PLACES)),
            destinations: tokens(random).places().skip(random.usize(..2)).collect(),
        });
        let start = random.u32(..1 << PLACES);
        let has = |set: u32, p: u32| set >> p & 1 == 1;
        let is_trap = |set| {
            core.transitions
                .iter()
                .all(|t| keeps_marked(t, |p| has(set, p.0)))
        };
        let traps = (0..1 << PLACES).filter(|&set| set & !start == 0 && is_trap(set));
        let union = traps.fold(0, |union, set| union | set);
        let members = |set| (0..PLACES).map(|place| has(set, place)).collect::<Vec<_>>();
        let mut inside = members(start);
        Traps::new(&core).shrink(&mut inside);
        assert_eq!(inside, members(union));
    }
}
