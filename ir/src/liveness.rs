//! Which variables may still be read.

use crate::{Loc, PersistentMap, Proc, Var};
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap, entity_impl};
use smallvec::SmallVec;
use std::sync::OnceLock;

/// The ways into each location: where from, and the variable that is assigned on the way.
pub type Predecessors = SecondaryMap<Loc, SmallVec<[(Loc, Option<Var>); 1]>>;

impl Proc {
    /// The inverse of [`Proc::successors`]. An edge that raises assigns nothing.
    pub fn predecessors(&self) -> Predecessors {
        let mut predecessors = Predecessors::new();
        predecessors.resize(self.locations.len());
        for (loc, edge) in self.edges() {
            if edge.action.continues() {
                predecessors[edge.target].push((loc, edge.action.defined()));
            }
            if let Some(handler) = self.locations[loc].handler
                && edge.action.may_raise()
            {
                predecessors[handler.target].push((loc, None));
            }
        }
        predecessors
    }
}

/// 64 variables in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Group(u32);
entity_impl!(Group);

/// Most procedures have only the variables of `first`, and so need no allocation.
#[derive(Clone, Debug, Default)]
struct VarSet {
    first: [u64; 2],
    rest: PersistentMap<Group, u64>,
}

impl VarSet {
    fn bits(&self, group: Group) -> u64 {
        let bits = self
            .first
            .get(group.index())
            .or_else(|| self.rest.get(group));
        bits.copied().unwrap_or(0)
    }

    fn position(var: Var) -> (Group, u64) {
        (Group::new(var.index() / 64), 1 << (var.index() % 64))
    }

    fn contains(&self, var: Var) -> bool {
        let (group, bit) = VarSet::position(var);
        self.bits(group) & bit != 0
    }

    fn set(&mut self, var: Var, is_member: bool) {
        let (group, bit) = VarSet::position(var);
        let bits = self.bits(group);
        match (self.first.get_mut(group.index()), bits ^ bit) {
            _ if (bits & bit != 0) == is_member => {}
            (Some(first), changed) => *first = changed,
            (None, 0) => self.rest.remove(group),
            (None, changed) => self.rest.insert(group, changed),
        }
    }

    /// Returns whether the set has grown.
    fn include(&mut self, other: &VarSet) -> bool {
        let before = self.first;
        self.first = [0, 1].map(|index| before[index] | other.first[index]);
        self.rest.union_with(&other.rest, |a, b| a | b) || self.first != before
    }

    fn iter(&self) -> impl Iterator<Item = Var> {
        let first = (0..).map(Group).zip(&self.first);
        first.chain(self.rest.iter()).flat_map(|(group, &bits)| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
            let rests = rests.take_while(|&rest| rest != 0);
            rests.map(move |rest| Var::new(group.index() * 64 + rest.trailing_zeros() as usize))
        })
    }
}

/// The variables that are live on entry to each location of a procedure. Neighbouring locations
/// share their sets, so the cost does not grow with the number that are live together.
#[derive(Clone, Debug)]
pub struct Liveness {
    live: SecondaryMap<Loc, VarSet>,
    lists: Vec<OnceLock<SmallVec<[Var; 4]>>>,
}

impl Liveness {
    pub fn of(proc: &Proc) -> Liveness {
        let (count, predecessors) = (proc.locations.len(), proc.predecessors());
        let mut order = proc.reverse_postorder();
        let mut is_stale = EntitySet::with_capacity(count);
        is_stale.extend(order.iter().copied());
        order.reverse();
        order.extend(
            proc.locations
                .keys()
                .rev()
                .filter(|&loc| is_stale.insert(loc)),
        );
        let mut live = SecondaryMap::<Loc, VarSet>::with_capacity(count);
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &loc in &order {
                if !is_stale.contains(loc) {
                    continue;
                }
                is_stale.remove(loc);
                let before = live_before(proc, loc, &live);
                if live[loc].include(&before) {
                    is_stale.extend(predecessors[loc].iter().map(|way| way.0));
                    has_grown = true;
                }
            }
        }
        let lists = vec![OnceLock::new(); count];
        Liveness { live, lists }
    }

    /// Can the value that `var` has on entry to `loc` be read, in a handler or as the result too?
    pub fn is_live(&self, loc: Loc, var: Var) -> bool {
        self.live[loc].contains(var)
    }

    /// The variables that are live on entry to `loc`, in ascending order.
    pub fn live_at(&self, loc: Loc) -> &[Var] {
        match self.lists.get(loc.index()) {
            Some(list) => list.get_or_init(|| self.live[loc].iter().collect()),
            None => &[],
        }
    }
}

fn live_before(proc: &Proc, loc: Loc, live: &SecondaryMap<Loc, VarSet>) -> VarSet {
    let (location, mut before) = (&proc.locations[loc], VarSet::default());
    for edge in &location.edges {
        if edge.action.continues() {
            let mut after = live[edge.target].clone();
            edge.action
                .defined()
                .into_iter()
                .for_each(|var| after.set(var, false));
            before.include(&after);
        }
        if let Some(handler) = location.handler.filter(|_| edge.action.may_raise()) {
            before.include(&live[handler.target]);
        }
    }
    for operand in location
        .edges
        .iter()
        .flat_map(|edge| edge.action.operands())
    {
        operand.for_each_var(&mut |var| before.set(var, true));
    }
    if let Some(result) = proc.result.filter(|_| loc == proc.exit) {
        before.set(result, true);
    }
    before
}
