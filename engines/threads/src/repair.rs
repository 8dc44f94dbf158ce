//! Looks for one or two memory orders whose strengthening rules out every violation.

use crate::states::Ending;
use crate::weak::{ViewSubject, with_races};
use scoopc_engine::{Limits, Query, ThreadsInput};
use scoopc_ir::*;
use scoopc_search::Monitor;
use scoopc_threads::Prepared;
use scoopc_weak::Model;
use std::ops::ControlFlow;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_millis(1500);
const MAX_CHANGES: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Load,
    Store,
    Update,
}

/// A new order for what is written at one place.
#[derive(Clone, Copy, PartialEq)]
struct Change {
    span: Span,
    sort: Sort,
    order: Order,
}

fn joined(order: Order, other: Order) -> Order {
    match (
        order.acquires() || other.acquires(),
        order.releases() || other.releases(),
    ) {
        _ if order == Order::SeqCst || other == Order::SeqCst => Order::SeqCst,
        (true, true) => Order::AcqRel,
        (true, false) => Order::Acquire,
        (false, true) => Order::Release,
        (false, false) => order,
    }
}

fn strengthen(action: &mut MemoryAction, stronger: Order) {
    use MemoryAction::*;
    let for_read = match stronger {
        Order::Release => Order::Relaxed,
        Order::AcqRel => Order::Acquire,
        other => other,
    };
    match action {
        Read(.., order) => *order = joined(*order, for_read),
        Write(.., order) | Update { order, .. } => *order = joined(*order, stronger),
        CompareSwap {
            success, failure, ..
        } => (*success, *failure) = (joined(*success, stronger), joined(*failure, for_read)),
        _ => {}
    }
}

/// The changes to these orders that would make some access stronger.
fn candidates(program: &Program, orders: &[Order]) -> Vec<Change> {
    let mut accesses = Vec::from_iter(program.procs.values().flat_map(Proc::edges).filter_map(
        |(_, edge)| match &edge.action {
            Action::Memory(action) if action.is_weak_access() => Some((edge.span, action)),
            _ => None,
        },
    ));
    // A weak compare-and-swap also has a load, for its spurious failure.
    accesses.sort_by_key(|(span, action)| {
        (
            span.file,
            span.line,
            span.column,
            matches!(action, MemoryAction::Read(..)),
        )
    });
    accesses.dedup_by_key(|(span, _)| *span);
    let mut changes = Vec::new();
    for (span, action) in accesses {
        let (sort, unfit) = match action {
            MemoryAction::Read(..) => (Sort::Load, Some(Order::Release)),
            MemoryAction::Write(..) => (Sort::Store, Some(Order::Acquire)),
            _ => (Sort::Update, None),
        };
        for &order in orders.iter().filter(|&&order| Some(order) != unfit) {
            let mut stronger = action.clone();
            strengthen(&mut stronger, order);
            changes.extend((stronger != *action).then_some(Change { span, sort, order }));
        }
    }
    changes
}

struct Repair<'r> {
    prepared: Prepared,
    original: Program,
    kinds: &'r [Kind],
    limits: Limits,
}

impl Repair<'_> {
    /// None if the search has no answer.
    fn is_safe_with(&mut self, changes: &[Change]) -> Option<bool> {
        self.prepared.program.clone_from(&self.original);
        for edge in self
            .prepared
            .program
            .procs
            .values_mut()
            .flat_map(|proc| proc.locations.values_mut())
            .flat_map(|at| &mut at.edges)
        {
            if let Action::Memory(action) = &mut edge.action
                && action.order().is_atomic()
            {
                changes
                    .iter()
                    .filter(|change| change.span == edge.span)
                    .for_each(|change| strengthen(action, change.order));
            }
        }
        let subject = ViewSubject {
            prepared: &self.prepared,
            kinds: self.kinds,
            model: Model::Rc11,
            favoured: &[],
            reduces: true,
            jobs: 1,
            is_eager: false,
        };
        match subject.search(&self.limits, &mut Default::default(), |_| None::<()>) {
            Ending::Exhausted { .. } => Some(true),
            Ending::Violated(_) => Some(false),
            Ending::Open(_) | Ending::Unproved | Ending::Overtaken(()) => None,
        }
    }

    /// The fewest of the changes that are enough, if those are few.
    fn minimise(&mut self, changes: Vec<Change>) -> Option<Vec<Change>> {
        // A search that ends at a violation is short, so small sets come first.
        let singles = changes.iter().map(|&change| vec![change]);
        let pairs = (0..changes.len())
            .flat_map(|index| changes[..index].iter().map(move |&first| (first, index)));
        let pairs = pairs.map(|(first, second)| vec![first, changes[second]]);
        for set in singles.chain(pairs).filter(|set| set.len() <= MAX_CHANGES) {
            if self.is_safe_with(&set)? {
                return Some(set);
            }
        }
        None
    }
}

/// A sentence, for a program that has a violation under RC11.
pub fn repair(threads: &ThreadsInput, query: &Query, limits: &Limits) -> Option<String> {
    let (limits, kinds) = (limits.for_at_most(PATIENCE), &query.safety_kinds());
    let specialised = threads.with_atomics(&mut |_| {
        limits
            .poll()
            .map_or_else(ControlFlow::Break, ControlFlow::Continue)
    });
    let prepared = specialised
        .continue_value()?
        .sliced_with_shared_code(&with_races(kinds));
    let mut repair = Repair {
        original: prepared.program.clone(),
        prepared,
        kinds,
        limits,
    };
    let subject = ViewSubject {
        prepared: &repair.prepared,
        kinds,
        model: Model::Sc,
        favoured: &[],
        reduces: true,
        jobs: 1,
        is_eager: false,
    };
    let Ending::Exhausted { .. } =
        subject.search(&repair.limits, &mut Default::default(), |_| None::<()>)
    else {
        return None;
    };
    let mut changes = candidates(&repair.original, &[Order::Release, Order::Acquire]);
    if !repair.is_safe_with(&changes)? {
        changes = candidates(
            &repair.original,
            &[Order::Release, Order::Acquire, Order::SeqCst],
        );
    }
    let mut changes = repair.minimise(changes)?;
    if let [first, second] = changes[..]
        && first.span == second.span
    {
        changes = vec![Change {
            order: joined(first.order, second.order),
            ..first
        }];
    }
    let describe = |&Change { span, sort, order }: &Change| {
        let noun = match sort {
            Sort::Load => "load",
            Sort::Store => "store",
            Sort::Update => "update",
        };
        let had = repair
            .original
            .procs
            .values()
            .flat_map(Proc::edges)
            .filter_map(|(_, edge)| match &edge.action {
                Action::Memory(action) if edge.span == span && action.order().is_atomic() => {
                    Some(action.order())
                }
                _ => None,
            });
        format!(
            "the {noun} at {} `{}`",
            repair.original.position(span).short(),
            had.fold(order, joined)
        )
    };
    Some(format!(
        "The program is safe if you make {}.",
        Vec::from_iter(changes.iter().map(describe)).join(" and ")
    ))
}
