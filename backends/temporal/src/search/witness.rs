//! Follows the labels of a CTL formula to a run that shows why it is true or false.

use super::labelling::{Labels, Subgraph};
use super::paths::{Limits, good_lasso, shortest_path};
use crate::formula::{Id, Node};
use crate::{Ctl, Kripke, Move};

/// A run from the initial state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Witness {
    /// Empty if the initial state, or the cycle, shows it all.
    pub prefix: Vec<Move>,
    /// The moves that then repeat for ever, if it takes an infinite run.
    pub cycle: Option<Vec<Move>>,
}

/// Shows the outermost claim that some run exists, then from where that run ends the next such
/// claim, and so on. So for a false `AG (p -> AF q)` it goes to a `p`, and then loops without `q`.
pub fn witness<K: Kripke>(
    kripke: &mut K,
    formula: &Ctl,
    labels: &Labels,
    initial: u32,
) -> Result<Option<Witness>, K::Stop> {
    const LABELLED: &str = "the labels say that there is such a run";
    let mut found: Option<Witness> = None;
    let (mut id, mut state) = (formula.root, initial);
    while let Some(claim) = true_existential(formula, labels, id, state) {
        let witness = found.get_or_insert_default();
        let holds = |id: Id, state: u32| labels.truth[id][state as usize];
        let (meanwhile, goal) = match formula.formulas.nodes[claim] {
            Node::Next(goal) => (None, goal),
            Node::Until(meanwhile, goal) => (Some(meanwhile), goal),
            _ => {
                let mut graph = Subgraph::new(kripke, &labels.truth[claim], labels);
                let lasso = good_lasso(&mut graph, state)?.expect(LABELLED);
                witness.prefix.extend(lasso.prefix);
                witness.cycle = Some(lasso.cycle);
                break;
            }
        };
        if meanwhile.is_none() || !holds(goal, state) {
            let mut graph = Subgraph::new(kripke, &labels.has_run, labels);
            let admits = |state| meanwhile.is_some_and(|id| holds(id, state));
            let path = shortest_path(&mut graph, state, Limits::Heed, admits, |arc, _| {
                holds(goal, arc.target)
            })?;
            let path = path.expect(LABELLED);
            witness.prefix.extend(path.moves(&graph));
            state = path.end;
        }
        id = goal;
    }
    Ok(found)
}

/// A temporal subformula that is true in the state, and on which the value of `root` rests.
fn true_existential(formula: &Ctl, labels: &Labels, root: Id, state: u32) -> Option<Id> {
    let holds = |id: Id| labels.truth[id][state as usize];
    let mut seen = vec![false; labels.truth.len()];
    let mut pending = vec![root];
    while let Some(id) = pending.pop() {
        match formula.formulas.nodes[id] {
            _ if std::mem::replace(&mut seen[id], true) => {}
            Node::Not(p) => pending.push(p),
            Node::And(p, q) => pending.extend(
                [q, p]
                    .into_iter()
                    .filter(|&operand| holds(operand) == holds(id)),
            ),
            Node::Next(_) | Node::Until(..) | Node::Always(_) if holds(id) => return Some(id),
            _ => {}
        }
    }
    None
}
