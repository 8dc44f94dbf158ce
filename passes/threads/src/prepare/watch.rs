//! Turns the races that the analysis cannot exclude into checks, for engines that know no races.
//!
//! Once in a run, a thread may stop for good before a plain access, and post what it was about to
//! do. An access that conflicts with the posted one fails its check.

use super::chain::Chain;
use crate::analysis::{Access, Analysis, Site, Touch};
use scoopc_ir::*;
use std::collections::BTreeMap;

/// An edge, and the position of one of its addresses.
type Operand = (Site, usize);

/// One operand of an edge that may race, with all that it may touch.
struct Watched<'a> {
    accesses: Vec<&'a Access>,
    address: Expr,
    /// What it posts, unless it is always in an atomic region.
    number: Option<i64>,
}

impl Watched<'_> {
    fn overlapping<'s>(&'s self, other: &'s Watched) -> impl Iterator<Item = [&'s Access; 2]> {
        let pairs = self
            .accesses
            .iter()
            .flat_map(|&own| other.accesses.iter().map(move |&it| [own, it]));
        pairs.filter(|[a, b]| a.touch.races_with(b.touch) && a.overlaps(b))
    }

    fn is_like(&self, other: &Watched) -> bool {
        let outline = |it: &&Access| (it.touch, it.target, it.size);
        self.address.constant() == other.address.constant()
            && self
                .accesses
                .iter()
                .map(outline)
                .eq(other.accesses.iter().map(outline))
    }
}

fn watched<'a>(
    program: &Program,
    analysis: &'a Analysis,
) -> (BTreeMap<Operand, Watched<'a>>, Vec<Operand>) {
    let mut all = BTreeMap::<Operand, Watched>::new();
    let is_data = |it: &&Access| it.touch.races_with(Touch::Write);
    for access in analysis
        .accesses()
        .filter(|it| analysis.may_race(it.site))
        .filter(is_data)
    {
        let action = &program.procs[access.site.0].locations[access.site.1].edges[0].action;
        let address = action.operands()[access.operand].clone();
        let new = Watched {
            accesses: Vec::new(),
            address,
            number: None,
        };
        all.entry((access.site, access.operand))
            .or_insert(new)
            .accesses
            .push(access);
    }
    // Accesses that are alike post the same number, which keeps proofs small.
    let mut posters = Vec::new();
    for key in Vec::from_iter(all.keys().copied().filter(|key| !analysis.is_atomic(key.0))) {
        let known = posters.iter().position(|it| all[it].is_like(&all[&key]));
        posters.extend(known.is_none().then_some(key));
        let number = known.map_or(posters.len(), |index| index + 1);
        all.entry(key)
            .and_modify(|it| it.number = Some(number as i64));
    }
    (all, posters)
}

/// Lets each attempt to take a lock fail, even if the lock is free. A failure orders nothing, and
/// so a race that lies across one also shows as two accesses side by side (Boehm and Adve,
/// "Foundations of the C++ concurrency memory model", PLDI 2008).
fn fail_spuriously(program: &mut Program) {
    let input = program.inputs.push(Input {
        description: "whether a free lock is found busy".to_owned(),
        kind: InputKind::Spurious,
        ty: Type::Bool,
        range: None,
    });
    for proc in program.procs.values_mut() {
        for loc in proc.locations.keys() {
            let Some(&Edge {
                action: Action::Thread(ThreadAction::TryLock(is_taken, ..)),
                target,
                span,
            }) = proc.locations[loc].edges.first()
            else {
                continue;
            };
            let attempt = move_aside(proc, loc);
            let mut chain = Chain::at(proc, loc, span);
            let fails = chain.compute(Type::Bool, |var| Action::Havoc(Some(var), input));
            chain.leave_if(fails, Action::Assign(is_taken, Expr::bool(false)), target);
            chain.lead(Action::Skip, attempt);
        }
    }
}

/// Moves what a location does to a new one, and leaves a ghost without edges.
fn move_aside(proc: &mut Proc, loc: Loc) -> Loc {
    let ghost = Location {
        origin: Some(Origin::GHOST),
        ..Location::default()
    };
    let moved = std::mem::replace(&mut proc.locations[loc], ghost);
    proc.locations.push(moved)
}

pub fn watch_races(original: &Program, analysis: &Analysis) -> Program {
    let mut program = original.clone();
    let (all, posters) = watched(original, analysis);
    let [posted, posted_address] = [
        ("the posted access", Type::I32),
        ("the posted address", Type::Addr),
    ]
    .map(|(name, ty)| {
        let storage = Storage::Static {
            size: original.size_of(ty),
            read_only: false,
            initial: Vec::new(),
        };
        let block = program.blocks.push(Block {
            name: name.to_owned(),
            storage,
            shape: Shape::Plain.into(),
            alignment: 1,
        });
        Expr::Const(Type::Addr, block.address(0))
    });
    let description = "whether an access waits".to_owned();
    let input = program.inputs.push(Input {
        description,
        kind: InputKind::Arbitrary,
        ty: Type::Bool,
        range: None,
    });
    let number_of = |number: i64| Expr::Const(Type::I32, Value::Bits(number));
    let mut moved = BTreeMap::new();
    for (&(site @ (id, loc), _), own) in &all {
        let origin = original.origin(id, loc);
        // An edge with two addresses is watched twice.
        let (proc, here) = (
            &mut program.procs[id],
            moved.get(&site).copied().unwrap_or(loc),
        );
        let span = proc.locations[here].edges[0].span;
        let rest = move_aside(proc, here);
        proc.locations[rest].origin = Some(origin);
        moved.insert(site, rest);
        let check = program.checks.push(Check {
            kind: Kind::DataRace,
            description: "a data race".to_owned(),
            span,
        });
        let mut chain = Chain::at(proc, here, span);
        let read = |address: &Expr| {
            let address = address.clone();
            |var| Action::Memory(MemoryAction::Read(var, address, Order::Plain))
        };
        chain.then(Action::Thread(ThreadAction::Begin));
        let number = chain.compute(Type::I32, read(&posted));
        let is_posted =
            |wanted: i64| Expr::apply(Op::Eq, Type::I32, [number.clone(), number_of(wanted)]);
        let both = |a: Expr, b: Expr| Expr::apply(Op::And, Type::Bool, [a, b]);
        for (other, wanted) in posters
            .iter()
            .map(|key| &all[key])
            .zip(1..)
            .filter(|it| own.overlapping(it.0).next().is_some())
        {
            let mut conflicts = is_posted(wanted);
            if own.address.constant().is_none() || other.address.constant().is_none() {
                let address = match other.address.constant() {
                    Some(_) => other.address.clone(),
                    None => chain.compute(Type::Addr, read(&posted_address)),
                };
                let is_aligned = own
                    .overlapping(other)
                    .all(|[a, b]| a.target.is_aligned_with(a.size, &b.target, b.size));
                let meets = Expr::apply(
                    if is_aligned { Op::Eq } else { Op::SameBlock },
                    Type::Addr,
                    [address, own.address.clone()],
                );
                conflicts = both(conflicts, meets);
            }
            chain.end_if(conflicts, origin, [Action::Check(Expr::bool(false), check)]);
        }
        if let Some(own_number) = own.number {
            let waits = chain.compute(Type::Bool, |var| Action::Havoc(Some(var), input));
            let post = MemoryAction::Write(
                posted.clone(),
                Type::I32,
                number_of(own_number),
                Order::Plain,
            );
            let place = MemoryAction::Write(
                posted_address.clone(),
                Type::Addr,
                own.address.clone(),
                Order::Plain,
            );
            let posts = [
                Some(post),
                own.address.constant().is_none().then_some(place),
            ];
            let actions = posts
                .into_iter()
                .flatten()
                .map(Action::Memory)
                .chain([Action::Thread(ThreadAction::End)]);
            chain.end_if(both(waits, is_posted(0)), origin, actions);
        }
        chain.lead(Action::Thread(ThreadAction::End), rest);
    }
    fail_spuriously(&mut program);
    let all = program.procs.keys();
    super::clean_all(&mut program, all);
    crate::debug_verify(&program, "watching races");
    program
}
