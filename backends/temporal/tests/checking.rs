//! The translation and both checkers against naive twins, on seeded random input.

mod common;

use common::{Graph, Tree};
use fastrand::Rng;
use scoopc_search::{Limit, Monitor, Statistics};
use scoopc_temporal::*;

#[test]
fn the_automaton_and_the_evaluator_agree_with_the_definitions() {
    let mut rng = Rng::with_seed(1);
    for round in 0..3000 {
        let tree = Tree::random(&mut rng, 2 + round % 4, &[""]);
        let formula = Ltl::parse(&tree.to_string()).unwrap();
        let violations = formula.violations().unwrap();
        for _ in 0..8 {
            let mut run = Graph::random(&mut rng, 1);
            let moves: Vec<Move> = (0..run.steps.len() as u32)
                .map(|state| (state, 0))
                .collect();
            let word = run.observe(formula.atoms()).word(&moves);
            let (prefix, cycle) = word.split_at(run.walk(0, &moves) as usize);
            let expected = tree.truth(&run, false)[0];
            assert_eq!(formula.holds_on(prefix, cycle), expected, "{tree}");
            assert_eq!(violations.accepts(prefix, cycle), !expected, "{tree}");
        }
    }
}

/// Tries every lasso that extends `path` by at most `room` moves.
fn has_violation(
    graph: &Graph,
    formula: &Ltl,
    fair: bool,
    path: &mut Vec<Move>,
    room: u32,
) -> bool {
    let end = graph.walk(0, path);
    let violates = |knot: usize| {
        let (prefix, cycle) = path.split_at(knot);
        path[knot].0 == end
            && (!fair || graph.is_fair(cycle))
            && !formula.holds_on(&graph.word(prefix), &graph.word(cycle))
    };
    if (0..path.len()).any(violates) {
        return true;
    }
    room > 0
        && (0..graph.steps[end as usize].len()).any(|index| {
            path.push((end, index));
            let found = has_violation(graph, formula, fair, path, room - 1);
            path.pop();
            found
        })
}

#[test]
fn ltl_lassos_are_real_and_no_short_one_is_missed() {
    let mut rng = Rng::with_seed(2);
    let mut verdicts = [0; 2];
    for _ in 0..3000 {
        let tree = Tree::random(&mut rng, 3, &[""]);
        let formula = Ltl::parse(&tree.to_string()).unwrap();
        let (mut graph, fair) = (Graph::random(&mut rng, 2), rng.bool());
        let found = check_ltl(
            graph.observe(formula.atoms()),
            &formula.violations().unwrap(),
            fair,
        )
        .unwrap();
        verdicts[usize::from(found.is_some())] += 1;
        match found {
            Some(Lasso { prefix, cycle }) => {
                graph.assert_lasso(&prefix, &cycle, fair);
                assert!(
                    !formula.holds_on(&graph.word(&prefix), &graph.word(&cycle)),
                    "{tree}"
                );
            }
            None => assert!(
                !has_violation(&graph, &formula, fair, &mut Vec::new(), 9),
                "{tree}"
            ),
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}

#[test]
fn ltl_agrees_with_ctl_where_both_can_say_it() {
    let mut rng = Rng::with_seed(3);
    for ctl in [
        "AG AF in(p0)",
        "AG (in(p0) -> AF in(p1))",
        "A(in(p0) U in(p1))",
        "AG (in(p0) -> AX A(in(p1) W in(p2)))",
    ] {
        let ltl = Ltl::parse(&ctl.replace('A', ""))
            .unwrap()
            .violations()
            .unwrap();
        let ctl = Ctl::parse(ctl).unwrap();
        for _ in 0..2000 {
            let (mut graph, fair) = (Graph::random(&mut rng, 3), rng.bool());
            let lasso = check_ltl(graph.observe(ltl.atoms()), &ltl, fair).unwrap();
            assert_eq!(
                lasso.is_none(),
                check_ctl(&mut graph, &ctl, fair).unwrap().holds
            );
        }
    }
}

#[test]
fn ctl_agrees_with_naive_fixpoints_and_shows_why() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..10_000 {
        let tree = Tree::random(&mut rng, 3, &["A", "E"]);
        let formula = Ctl::parse(&tree.to_string()).unwrap();
        let (mut graph, fair) = (Graph::random(&mut rng, 3), rng.bool());
        let answer = check_ctl(graph.observe(formula.atoms()), &formula, fair).unwrap();
        assert_eq!(answer.holds, tree.truth(&graph, fair)[0], "{tree}");
        if let Tree::Unary(paths, ..) | Tree::Binary(paths, ..) = tree {
            assert_eq!(
                answer.witness.is_some(),
                answer.holds == (paths == "E"),
                "{tree}"
            );
        }
        let Some(Witness { prefix, cycle }) = answer.witness else {
            continue;
        };
        let end = graph.walk(0, &prefix);
        cycle
            .iter()
            .for_each(|cycle| graph.assert_lasso(&prefix, cycle, fair));
        if let Tree::Unary(_, operator, operand) = &tree {
            let truth = operand.truth(&graph, fair);
            let states = prefix
                .iter()
                .chain(cycle.iter().flatten())
                .map(|&(state, _)| state);
            let mut shows = states
                .chain([end])
                .map(|state| truth[state as usize] == answer.holds);
            let shown = match (operator, answer.holds) {
                ('G', true) | ('F', false) => cycle.is_some() && shows.all(|holds| holds),
                _ => shows.any(|holds| holds),
            };
            assert!(shown, "{tree}");
        }
    }
}

/// A long chain, on which `p0` holds only at the end. The start has a shortcut to the end.
fn chain(length: u32) -> Graph {
    let step = |target| Step {
        target,
        neglected: 0,
    };
    let mut graph = Graph {
        labels: (1..=length).map(|number| [number == length; 3]).collect(),
        steps: (1..=length)
            .map(|next| vec![step(next.min(length - 1))])
            .collect(),
        neglected: vec![Vec::new()],
        atoms: vec![0],
        memory_limit: None,
    };
    graph.steps[0].push(step(length - 1));
    graph
}

#[test]
fn a_deep_graph_needs_no_stack_and_gives_a_short_run() {
    let mut graph = chain(200_000);
    let (prefix, cycle) = (vec![(0, 1)], vec![(199_999, 0)]);
    let ltl = Ltl::parse("G !in(p0)").unwrap().violations().unwrap();
    let lasso = check_ltl(&mut graph, &ltl, true).unwrap().unwrap();
    assert_eq!((&lasso.prefix, &lasso.cycle), (&prefix, &cycle));
    let ctl = Ctl::parse("AG (in(p0) -> AF !in(p0))").unwrap();
    let witness = check_ctl(&mut graph, &ctl, true).unwrap().witness;
    assert_eq!(
        witness,
        Some(Witness {
            prefix,
            cycle: Some(cycle)
        })
    );
}

#[test]
fn a_limit_stops_both_checks() {
    let mut graph = chain(50_000);
    graph.memory_limit = Some(100_000);
    let ltl = Ltl::parse("F in(p0)").unwrap().violations().unwrap();
    assert_eq!(check_ltl(&mut graph, &ltl, false), Err(()));
    assert_eq!(
        check_ctl(&mut graph, &Ctl::parse("AF in(p0)").unwrap(), false),
        Err(())
    );
}

fn joined(count: usize, operator: &str, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(operator)
}

#[test]
fn automata_are_small() {
    let fairness = joined(40, " && ", |n| format!("G F in(p{n})"));
    for (text, size) in [
        ("G in(p)", (2, 3)),
        ("G (in(p) -> F in(q))", (2, 3)),
        ("G in(p) || F !in(p)", (1, 0)),
        (&format!("!({fairness})"), (1, 1)),
        (&format!("{fairness} -> G (in(p) -> F in(q))"), (2, 3)),
        (&joined(40, " || ", |n| format!("G F in(p{n})")), (2, 3)),
    ] {
        let automaton = Ltl::parse(text).unwrap().violations().unwrap();
        assert_eq!(
            (automaton.state_count(), automaton.edge_count()),
            size,
            "{text}"
        );
    }
}

#[test]
fn a_huge_automaton_is_refused() {
    let refusal = |text: String| Ltl::parse(&text).unwrap().violations().err();
    let delay = format!("F (in(p) && {} in(q))", "X".repeat(20));
    assert_eq!(refusal(delay), Some(TooLarge::States));
    assert_eq!(
        refusal(joined(30, " || ", |n| format!("G in(p{n})"))),
        Some(TooLarge::Effort)
    );
    let many = joined(65, " && ", |n| {
        format!("G F (in(p{}) && in(q{}))", n / 8, n % 8)
    });
    assert_eq!(refusal(format!("!({many})")), Some(TooLarge::Eventualities));
}

/// Two chains that end in loops. It forgets its numbers once, when it is asked for the nth time.
struct Forgetful {
    /// The node of each state: 0 leads to 1 and 2, and n to n + 2, up to 5 and 6.
    nodes: Vec<u32>,
    until_forgetting: i32,
}

impl Model for Forgetful {
    fn successors(&mut self, state: u32, out: &mut Vec<u32>) -> Result<Option<Limit>, Limit> {
        let targets = match self.nodes[state as usize] {
            0 => vec![1, 2],
            node @ (5 | 6) => vec![node],
            node => vec![node + 2],
        };
        for target in targets {
            if !self.nodes.contains(&target) {
                self.nodes.push(target);
            }
            out.extend(
                self.nodes
                    .iter()
                    .position(|&node| node == target)
                    .map(|index| index as u32),
            );
        }
        Ok(None)
    }

    fn neglected(&mut self, _: u32) -> Result<Vec<Vec<u32>>, Limit> {
        Ok(Vec::new())
    }

    fn holds(&mut self, state: u32, _: usize) -> Result<bool, Limit> {
        Ok(self.nodes[state as usize] > 6)
    }

    fn reduce_further(&mut self, _: &dyn Monitor) -> Result<bool, Limit> {
        self.until_forgetting -= 1;
        if self.until_forgetting == 0 {
            self.nodes.truncate(1);
        }
        Ok(self.until_forgetting == 0)
    }

    fn statistics(&self) -> Statistics {
        Statistics::default()
    }
}

#[test]
fn a_model_may_number_its_states_anew_while_a_lasso_is_shortened() {
    let property = Property::parse(PropertyText::Ltl("F in(p)".to_owned()), None).unwrap();
    for until_forgetting in 1..10 {
        let mut model = Forgetful {
            nodes: vec![0],
            until_forgetting,
        };
        let decision = decide(&mut model, &property, false, &()).unwrap();
        let path = decision.path.unwrap();
        assert_eq!(
            (decision.holds, path.loop_start, path.moves.len()),
            (false, Some(3), 4)
        );
    }
}
