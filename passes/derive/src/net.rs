//! The abstraction α, which forgets what is to the right of each dot.

use cranelift_entity::EntityRef;
use scoopc_ir::net::{Marking, Net, Place, Places, Transition};
use scoopc_ir::prs::{Atom, Item, Prs, Term};

/// The (P,P)-PRS. Its points and rules have the same numbers.
pub fn forget_stacks(prs: &Prs) -> Prs {
    let forget = |term: &mut Term| *term = term.active().into_iter().map(Item::Atom).collect();
    let mut flat = prs.clone();
    forget(&mut flat.initial);
    for rule in flat.rules.values_mut() {
        forget(&mut rule.left);
        forget(&mut rule.right);
    }
    flat
}

/// Whether each step of the system is a step of its net. That fails only where a process ends
/// and uncovers one that α has forgotten.
pub fn is_simulated_by_its_net(prs: &Prs) -> bool {
    let rights = || prs.rules.values().map(|rule| &rule.right);
    !rights().any(Term::is_empty) || rights().chain([&prs.initial]).all(|t| t.depth() == 0)
}

/// A place for each point and a transition for each rule. Each of `targets` is to be covered.
pub fn to_net(prs: &Prs, targets: &[Atom]) -> Net {
    let marking = |term: &Term| -> Marking {
        let places = term.active().into_iter().map(|q| Place::new(q.index()));
        places.map(|place| (place, 1)).collect()
    };
    let transitions = prs.rules.values().map(|rule| Transition {
        line: rule.span.line,
        ..Transition::plain(marking(&rule.left), marking(&rule.right))
    });
    Net {
        places: Places::Named(prs.points.values().map(|p| p.name.clone()).collect()),
        transitions: transitions.collect(),
        initial: marking(&prs.initial).into(),
        targets: targets.iter().map(|&q| marking(&q.into()).into()).collect(),
        notes: Default::default(),
    }
}
